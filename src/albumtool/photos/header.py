"""What a file says about its picture, read without decoding it."""

import json
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING

from albumtool.photos.metadata.facts import Facts, Position

if TYPE_CHECKING:
    from albumtool.photos.formats.layout import Layout

HEADER_VERSION = 2  # raise it when the same bytes would give another Header


@dataclass(frozen=True, slots=True)
class Header:
    width: int  # upright
    height: int
    taken: datetime | None = None  # the camera's wall time, with its offset if stated
    utc: datetime | None = None  # from the GPS receiver
    position: Position | None = None
    camera: str | None = None
    stars: int = 0

    def to_bytes(self) -> bytes:
        times = [time and time.isoformat() for time in (self.taken, self.utc)]
        fields = [self.width, self.height, *times, self.position, self.camera, self.stars]
        return json.dumps(fields, separators=(",", ":")).encode()

    @classmethod
    def from_bytes(cls, stored: bytes) -> "Header":
        """Raises ValueError for anything that `to_bytes` did not write."""
        try:
            width, height, taken, utc, position, camera, stars = json.loads(stored.decode())
            return cls(
                int(width),
                int(height),
                None if taken is None else datetime.fromisoformat(taken),
                None if utc is None else datetime.fromisoformat(utc),
                None if position is None else (float(position[0]), float(position[1])),
                None if camera is None else str(camera),
                int(stars),
            )
        except (TypeError, LookupError, OverflowError) as error:
            raise ValueError("not a stored header") from error


def read_header(data: bytes, suffix: str) -> Header:
    """Raises PhotoError for what is no picture, is over the limit, or is visibly cut short."""
    from albumtool.photos.formats.identify import inspect  # a cached run needs none of it

    return header_of(inspect(data, suffix)[1])


def header_of(layout: "Layout") -> Header:
    exif, xmp = layout.exif.facts(), _embedded_xmp(layout.xmp)
    return Header(
        *layout.upright_size,
        taken=exif.taken or xmp.taken,
        utc=exif.utc,
        position=exif.position or xmp.position,
        camera=exif.camera,
        stars=(exif.stars or 0) if xmp.stars is None else xmp.stars,
    )


def _embedded_xmp(packet: bytes) -> Facts:
    from albumtool.photos.metadata.xmp import parse_xmp

    try:
        return parse_xmp(packet, embedded=True) if packet else Facts()
    except ValueError:
        return Facts()  # a metadata fault never drops the photo
