"""What an event is called."""

from collections.abc import Sequence
from datetime import date, datetime

from albumtool.library.roll import day_of


def event_name(times: Sequence[datetime], what: str | None, place: str | None) -> str:
    """`2024-06-15 Wedding, Florence`, or with a range of dates. Names sort by date."""
    first, last = days_of(times)
    dates = first.isoformat() if first == last else f"{first.isoformat()} to {last.isoformat()}"
    return f"{dates} {', '.join(filter(None, (what, place)))}".rstrip()


def days_of(times: Sequence[datetime]) -> tuple[date, date]:
    """The first and last day by the local time. Going on past midnight adds none."""
    first = min(time.toordinal() for time in times)
    return date.fromordinal(first), date.fromordinal(max(first, *map(day_of, times)))
