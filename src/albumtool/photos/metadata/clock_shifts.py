"""Corrections to a camera's clock."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import timedelta

from albumtool.errors import UsageError

_UNITS = {  # spellings, and seconds in one
    "weeks": ("w|weeks?", 604800),
    "days": ("d|days?", 86400),
    "hours": ("h|hrs?|hours?", 3600),
    "minutes": ("m|mins?|minutes?", 60),
    "seconds": ("s|secs?|seconds?", 1),
}
_WITH_UNITS = re.compile(
    "".join(rf"(?:(?P<{name}>\d+(?:\.\d+)?)(?:{unit}))?" for name, (unit, _) in _UNITS.items())
)
_AS_CLOCK = re.compile(r"(?P<hours>\d+)[:h](?P<minutes>[0-5]\d)(?::(?P<seconds>[0-5]\d))?")
_CENTURY = 36525 * 86400


@dataclass(frozen=True)
class Shift:
    camera: str
    amount: timedelta


def parse_shift(text: str) -> Shift:
    """From CAMERA=+1h, CAMERA=-30m, CAMERA=+1d2h, CAMERA=+1:30 and the like."""
    camera, _, amount = text.rpartition("=")
    amount = "".join(amount.lower().split()).replace("\N{MINUS SIGN}", "-").replace(",", ".")
    length = amount[1:] if amount.startswith(("+", "-")) else amount
    match = _WITH_UNITS.fullmatch(length) or _AS_CLOCK.fullmatch(length)
    if not camera.strip() or not length or not match:
        raise UsageError(
            f"cannot read the shift {text!r}: write a camera and an amount with its unit, "
            "such as 'Canon EOS R6=+1h', 'iPhone=-30m' or 'D750=+1d2h'"
        )
    seconds = sum(float(n) * _UNITS[unit][1] for unit, n in match.groupdict().items() if n)
    if seconds > _CENTURY:
        raise UsageError(f"the shift {text!r} is over the limit of 100 years")
    return Shift(camera.strip(), timedelta(seconds=-seconds if amount.startswith("-") else seconds))


def shifts_by_camera(shifts: Sequence[Shift], cameras: Collection[str]) -> dict[str, timedelta]:
    """Each camera's correction, from shifts that `resolve_shifts` gave."""
    amounts: dict[str, timedelta] = {}
    for shift in shifts:
        for camera in cameras:
            if camera.casefold() == shift.camera.casefold():
                amounts[camera] = amounts.get(camera, timedelta()) + shift.amount
    return amounts


def resolve_shifts(shifts: Sequence[Shift], cameras: Collection[str]) -> list[Shift]:
    """`shifts` with their cameras' whole names. Each must name exactly one."""
    resolved = []
    for shift in shifts:
        matches = _matching(shift.camera, cameras)
        if len({camera.casefold() for camera in matches}) != 1:
            problem = "matches more than one camera" if matches else "matches no camera"
            known = ", ".join(sorted(matches or cameras)) or "none is named in the photos"
            raise UsageError(f"--shift for {shift.camera!r} {problem}. Cameras: {known}")
        resolved.append(Shift(matches[0], shift.amount))
    return resolved


def _matching(text: str, cameras: Collection[str]) -> list[str]:
    """By the whole name, else by its end ("iPhone 12" is not the 12 Pro), else by any part."""
    wanted = " ".join(text.casefold().split())
    return (
        [camera for camera in cameras if camera.casefold() == wanted]
        or [camera for camera in cameras if camera.casefold().endswith(" " + wanted)]
        or [camera for camera in cameras if wanted in camera.casefold()]
    )
