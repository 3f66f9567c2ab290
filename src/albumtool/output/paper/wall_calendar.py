"""A wall calendar's pages: a cover, and each month's photo over its grid."""

import calendar
import locale
import os
import re
import sys
from collections.abc import Sequence
from typing import Literal

from albumtool.output.paper.arrangements import GAP, best_arrangement
from albumtool.output.paper.sheets import (
    ACCENT,
    FAINT,
    INK,
    LINE,
    MARGIN,
    PAPERS,
    Paper,
    Print,
    Rect,
    Shape,
    Sheet,
    Text,
    short_rule,
)

WeekStart = Literal["monday", "saturday", "sunday"]
YEARS = range(1900, 2201)
_FIRST_DAYS = {"monday": calendar.MONDAY, "saturday": calendar.SATURDAY, "sunday": calendar.SUNDAY}
# The countries whose week does not start on Monday, as in Unicode's CLDR.
_COUNTRIES: dict[WeekStart, str] = {
    "sunday": "AG AS BD BR BS BT BW BZ CA CO DM DO ET GT GU HK HN ID IL IN JM JP KE KH KR LA "
    "MH MM MO MT MX MZ NI NP PA PE PH PK PR PT PY SA SG SV TH TT TW UM US VE VI WS YE ZA ZW",
    "saturday": "AF BH DJ DZ EG IQ IR JO KW LY OM QA SD SY",
}
_BINDING = 6.0  # more at the top, for the wire and the hole
_GRID_SHARE, _NAME, _WEEKDAYS = 0.36, 20.0, 7.0
_WEEKEND = "#f7f3ec"


def local_week_start() -> WeekStart:
    name = next(filter(None, map(os.environ.get, ("LC_ALL", "LC_TIME", "LANG"))), "")
    if sys.platform == "win32" and not name:
        import ctypes

        name = locale.windows_locale.get(ctypes.windll.kernel32.GetUserDefaultLCID(), "")
    country = re.search(r"[_-]([A-Z]{2})\b", name)
    starts = (day for day, codes in _COUNTRIES.items() if country and country[1] in codes.split())
    return next(starts, "monday")


def calendar_sheets(
    title: str, year: int, months: Sequence[Print], start: WeekStart, paper: Paper
) -> tuple[tuple[float, float], list[Sheet]]:
    width, height = PAPERS[paper]
    room = Rect(MARGIN, MARGIN + _BINDING, width - 2 * MARGIN, height - 2 * MARGIN - _BINDING)
    weeks = calendar.Calendar(_FIRST_DAYS[start])
    pages = (_month(year, month, each, weeks, room) for month, each in enumerate(months, 1))
    return (width, height), [_cover(title, year, months, room), *pages]


def _cover(title: str, year: int, months: Sequence[Print], room: Rect) -> Sheet:
    top = room.top + 62
    columns = 3 if room.height > 1.2 * room.width else 4
    width, height = (
        (room.width + GAP) / columns,
        (room.top + room.height - top + GAP) * columns / 12,
    )
    pictures = []
    for at, each in enumerate(months):
        cell = Rect(
            room.left + at % columns * width,
            top + at // columns * height,
            width - GAP,
            height - GAP,
        )
        shape = each.stretched(cell.width / cell.height / each.shape)
        own = min(cell.width, cell.height * shape, max(each.widest(shape), 0.1))
        corner = cell.left + (cell.width - own) / 2, cell.top + (cell.height - own / shape) / 2
        pictures.append((each, Rect(*corner, own, own / shape)))
    texts = [
        Text(str(year), room._replace(height=30), 76),
        Text(title, room._replace(top=room.top + 38, height=16), 22, FAINT, is_italic=True),
    ]
    return Sheet(pictures, texts, [short_rule(room.width + 2 * MARGIN, room.top + 34)])


def _month(year: int, month: int, photo: Print, weeks: calendar.Calendar, room: Rect) -> Sheet:
    grid_height = _GRID_SHARE * room.height
    top = room.top + room.height - grid_height
    above = room._replace(height=top - _WEEKDAYS - _NAME - room.top)
    sheet = Sheet([(photo, best_arrangement([photo], [1], above).rects[0])])
    line = room._replace(top=top - _WEEKDAYS - _NAME + 5, height=_NAME - 6)
    sheet.texts += [
        Text(calendar.month_name[month], line, 28, align="left"),
        Text(str(year), line, 28, LINE, "right"),
    ]
    rows, width = weeks.monthdays2calendar(year, month), room.width / 7
    height = grid_height / len(rows)
    for column, weekday in enumerate(weeks.iterweekdays()):
        head = Rect(room.left + column * width + 1.8, top - _WEEKDAYS, width - 3, _WEEKDAYS)
        sheet.texts.append(Text(calendar.day_name[weekday], head, 9.5, FAINT, "left"))
        for row, week in enumerate(rows):
            cell = Rect(room.left + column * width, top + row * height, width, height)
            sheet.shapes.append(
                Shape(cell, _WEEKEND if weekday >= calendar.SATURDAY else None, LINE)
            )
            if day := week[column][0]:
                colour = ACCENT if weekday == calendar.SUNDAY else INK
                sheet.texts.append(
                    Text(str(day), head._replace(top=cell.top + 0.6, height=6), 12, colour, "left")
                )
    return sheet
