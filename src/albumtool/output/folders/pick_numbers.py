"""The numbers that make a summary's files sort in the order taken."""

import re
from collections.abc import Sequence

_NUMBER = re.compile(r"([0-9]{2,9})([a-z]*)_")

_Number = tuple[int, str]  # (3, "b") is 03b, which sorts between 03 and 04


def number_picks(kept: Sequence[str | None]) -> list[str]:
    """A prefix for each pick. `kept` has the file names that stay, and None for a new pick."""
    matches = [_NUMBER.match(name or "") for name in kept]
    fixed = [match and (int(match[1]), match[2]) for match in matches]
    width = next((len(match[1]) for match in matches if match), max(2, len(str(len(kept)))))
    limits: list[_Number | None] = [None]
    for number in reversed(fixed[1:]):
        limits.append(number or limits[-1])

    prefixes, last = [], (0, "")
    for name, number, limit in zip(kept, fixed, reversed(limits), strict=False):
        last = number or (_after(last, limit, width) if name is None else last)
        prefixes.append(f"{last[0]:0{width}}{last[1]}_")
    return prefixes


def _after(last: _Number, limit: _Number | None, width: int) -> _Number:
    if limit and limit <= last:  # a clock was corrected since they were numbered
        limit = None
    whole = last[0] + 1, ""
    if whole[0] < 10**width and (limit is None or whole < limit):
        return whole
    letters = last[1]
    # No number ends in "a", so there is always room before one.
    for padded in (letters + "a" * count for count in range(len(limit[1]) + 1 if limit else 1)):
        for at, letter in enumerate(padded + "a"):
            number = last[0], padded[:at] + chr(ord(letter) + 1)
            if letter < "z" and (limit is None or number < limit):
                return number
    return last
