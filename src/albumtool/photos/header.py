"""What a file says about its picture, read without decoding it."""

import json
from dataclasses import dataclass
from datetime import datetime
from itertools import starmap
from typing import TYPE_CHECKING

from albumtool.photos.metadata.facts import DateSource, Facts, KnownTo, Position, Region, Stamp
from albumtool.photos.metadata.precedence import CAMERA

if TYPE_CHECKING:
    from albumtool.photos.formats.identify import Format
    from albumtool.photos.formats.layout import Layout

HEADER_VERSION = 6  # raise it when the same bytes would give another Header
REGIONS_KEY = "named faces"  # marks the stored headers that `people --forget-all` removes
# Calling an enumeration takes ten times as long.
_SOURCES = {each.value: each for each in DateSource}
_KNOWN_TO = {each.value: each for each in KnownTo}


@dataclass(frozen=True, slots=True)
class Header:
    width: int  # upright
    height: int
    stamps: tuple[Stamp, ...] = ()
    position: Position | None = None
    camera: str | None = None
    stars: int = 0
    rejected: bool = False
    seconds: float | None = None  # a video's length
    picture: str = ""  # the digest of its picture data, which retagged copies share
    turn: int = 1  # the EXIF orientation that makes it upright
    live_id: str = ""  # Apple's content identifier, which a Live Photo's two files share
    regions: tuple[Region, ...] = ()
    words: tuple[str, ...] = ()

    @property
    def taken(self) -> datetime | None:
        """The camera's wall time, with its offset if stated."""
        for stamp in self.stamps:
            if stamp.source in CAMERA and stamp.known_to is KnownTo.TIME:
                return stamp.time
        return None

    def to_bytes(self) -> bytes:
        stamps = [(s.source, s.time.isoformat(), s.known_to, s.is_utc) for s in self.stamps]
        fields = [self.width, self.height, stamps, self.position, self.camera, self.stars]
        fields += self.rejected, self.seconds, self.picture, self.turn, self.live_id
        fields += self.words, {REGIONS_KEY: self.regions} if self.regions else {}
        return json.dumps(fields, separators=(",", ":")).encode()

    @classmethod
    def from_bytes(cls, stored: bytes) -> "Header":
        """Raises ValueError for anything that `to_bytes` did not write."""
        try:
            fields = json.loads(stored.decode())
            width, height, stamps, position, camera, stars, rejected, seconds, *more = fields
            picture, turn, live_id, words, named = more
            return cls(
                int(width),
                int(height),
                tuple(starmap(_stamp, stamps)),
                None if position is None else (float(position[0]), float(position[1])),
                None if camera is None else str(camera),
                int(stars),
                bool(rejected),
                None if seconds is None else float(seconds),
                str(picture),
                int(turn),
                str(live_id),
                tuple(starmap(Region, named[REGIONS_KEY])) if named else (),
                tuple(words),
            )
        except (TypeError, LookupError, OverflowError) as error:
            raise ValueError("not a stored header") from error


def _stamp(source: str, time: str, known_to: str, is_utc: bool) -> Stamp:
    return Stamp(_SOURCES[source], datetime.fromisoformat(time), _KNOWN_TO[known_to], is_utc)


def read_header(data: bytes, suffix: str) -> Header:
    """Raises PhotoError for what is no picture, is over the limit, or is visibly cut short."""
    from albumtool.photos.formats.identify import inspect  # a cached run needs none of it

    return header_of(data, *inspect(data, suffix))


def header_of(data: bytes, kind: "Format", layout: "Layout") -> Header:
    from albumtool.photos.metadata.iptc import iptc_captions, iptc_stamps
    from albumtool.photos.picture_data import picture_data

    exif, xmp = layout.exif.facts(), _embedded_xmp(layout.xmp)
    words = *xmp.words, *exif.words, *(iptc_captions(data) if layout.has_iptc else ())
    stamps: dict[tuple[datetime, bool], Stamp] = {}  # a camera repeats its time in several tags
    every = (*exif.stamps, *xmp.stamps, *(iptc_stamps(data) if layout.has_iptc else ()))
    for stamp in sorted(every, key=lambda stamp: stamp.source not in CAMERA):
        stamps.setdefault((stamp.time, stamp.is_utc), stamp)
    return Header(
        *layout.upright_size,
        tuple(stamps.values()),
        position=exif.position or xmp.position,
        camera=exif.camera,
        stars=(exif.stars or 0) if xmp.stars is None else xmp.stars,
        rejected=bool(xmp.rejected),
        picture=picture_data(kind, data)[0],
        turn=layout.orientation,
        live_id=layout.exif.live_id,
        regions=xmp.regions,
        words=tuple(dict.fromkeys(filter(None, words))),
    )


def _embedded_xmp(packet: bytes) -> Facts:
    from albumtool.photos.metadata.xmp import parse_xmp

    try:
        return parse_xmp(packet, embedded=True) if packet else Facts()
    except ValueError:
        return Facts()  # a metadata fault never drops the photo
