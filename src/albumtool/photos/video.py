"""What a video's container says, and its poster frame. Reads only the parts that it needs."""

import hashlib
import re
import struct
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

from PIL import Image

from albumtool.errors import PhotoError
from albumtool.photos import video_colour
from albumtool.photos.decode import turned
from albumtool.photos.files import reason_for
from albumtool.photos.header import Header
from albumtool.photos.limits import check_size
from albumtool.photos.metadata.dates import parse_stamp
from albumtool.photos.metadata.exif import camera_name
from albumtool.photos.metadata.facts import DateSource, Position, Stamp, position_of, stated
from albumtool.photos.picture_data import DIGITS

# A playlist named .mp4 would have FFmpeg open other files, or the network.
_OPTIONS = {
    "format_whitelist": "mov,avi,matroska,mpegts,mpeg,asf,flv,dv,ogg,mxf",
    "protocol_whitelist": "none",
}
_APPLE = "com.apple.quicktime."
_CAMERA = (
    (_APPLE + "make", "com.android.manufacturer", "make"),
    (_APPLE + "model", "com.android.model", "model"),
)
# The signs of a display matrix's four turning entries, as EXIF's orientations from 2 on.
_TURNS = ("-00+", "-00-", "+00-", "0++0", "0+-0", "0--0", "0-+0")
_ISO_6709 = re.compile(r"([-+])(\d+)(\.\d*)?([-+])(\d+)(\.\d*)?", re.ASCII)
_POSTER_SECONDS = 2  # into the video, past a fade from black
_OPENING_PACKETS = 60  # enough to know a video again, without reading it all
_DAMAGED = Header(0, 0, seconds=0.0)


def read_video_header(path: Path) -> Header:
    """Of a video that cannot be read, a header with no size and no date."""
    with suppress(_Unreadable), _opened(path) as (container, stream):
        tags = {key.lower(): text for key, text in (stream.metadata | container.metadata).items()}
        width, height = stream.codec_context.width, stream.codec_context.height
        frame = _first_frame(container, stream)
        if frame is not None and _turn_of(frame) >= 5:
            width, height = height, width
        return Header(
            width,
            height,
            _stamps(tags, is_avi=container.format.name == "avi"),
            position_in(tags.get(_APPLE + "location.iso6709") or tags.get("location", "")),
            camera_name(*(next(filter(None, map(tags.get, keys)), "") for keys in _CAMERA)),
            seconds=max(container.duration or 0, 0) / 1e6,
            picture=streams_digest(path, _OPENING_PACKETS),
            live_id=tags.get(_APPLE + "content.identifier", ""),
        )
    return _DAMAGED


def poster(path: Path, min_side: int) -> Image.Image:
    """An upright frame from near the start, with a short side of `min_side` at most."""
    with suppress(_Unreadable), _opened(path) as (container, stream):
        frame = _first_frame(container, stream)
        with suppress(_ffmpeg_error()):
            start = min((container.duration or 0) // 3, _POSTER_SECONDS * 1_000_000)
            container.seek((container.start_time or 0) + start)
            frame = _first_frame(container, stream) or frame
        if frame is not None:
            width = frame.width * float(stream.sample_aspect_ratio or 1)
            scale = min(1, min_side / min(width, frame.height))
            size = (max(2, round(side * scale)) for side in (width, frame.height))
            image = frame.to_image(**dict(zip(("width", "height"), size, strict=True)))
            colours = stream.codec_context.color_primaries, stream.codec_context.color_trc
            return turned(video_colour.to_srgb(image, *colours), _turn_of(frame))
    raise PhotoError("no frame of it can be decoded")


def _turn_of(frame: Any) -> int:
    """`frame.rotation` takes a mirror for half a turn."""
    matrix = frame.side_data.get("DISPLAYMATRIX")
    a, b, _, c, d = struct.unpack_from("5i", bytes(matrix)) if matrix else (1, 0, 0, 0, 1)
    half = max(map(abs, (a, b, c, d))) / 2
    signs = "".join("0" if abs(each) <= half else "+-"[each < 0] for each in (a, b, c, d))
    return _TURNS.index(signs) + 2 if signs in _TURNS else 1


def streams_digest(path: Path, packets: int | None = None) -> str:
    """Of the length, picture and sound, which tagging leaves alone. Empty if it is unreadable."""
    with suppress(_Unreadable), _opened(path) as (container, _):
        digests = {stream.index: hashlib.sha256() for stream in container.streams}
        for packet in islice(container.demux(), packets):
            digests[packet.stream.index].update(bytes(packet))
        parts = [str(container.duration), *(each.hexdigest() for each in digests.values())]
        return hashlib.sha256(" ".join(parts).encode()).hexdigest()[:DIGITS]
    return ""


def position_in(text: str) -> Position | None:
    """From ISO 6709: degrees, or with more digits, degrees and minutes and perhaps seconds."""
    match = _ISO_6709.match(text.strip())
    if match is None:
        return None
    return position_of(_degrees(2, *match.groups()[:3]), _degrees(3, *match.groups()[3:]))


def _degrees(digits: int, sign: str, whole: str, fraction: str | None) -> float:
    sixtieths = max(len(whole) - digits, 0) // 2
    first = len(whole) - 2 * sixtieths
    parts = [whole[:first], *(whole[at : at + 2] for at in range(first, len(whole), 2))]
    parts[-1] += fraction or ""
    return int(sign + "1") * sum(float(part) / 60**at for at, part in enumerate(parts[:3]))


def _stamps(tags: Mapping[str, str], is_avi: bool) -> tuple[Stamp, ...]:
    """FFmpeg has already moved a header time that was counted from 1970 instead of 1904."""
    header = parse_stamp(DateSource.VIDEO, tags.get("creation_time", ""))
    if header and is_avi:  # its IDIT chunk is the camera's own clock
        header = replace(header, time=header.time.replace(tzinfo=None), is_utc=False)
    return stated(parse_stamp(DateSource.QUICKTIME, tags.get(_APPLE + "creationdate", "")), header)


def _first_frame(container: Any, stream: Any) -> Any:
    with suppress(_ffmpeg_error()):
        return next(container.decode(stream), None)
    return None


class _Unreadable(Exception):
    pass


def _ffmpeg_error() -> type[Exception]:
    import av

    return av.FFmpegError


@contextmanager
def _opened(path: Path) -> Iterator[tuple[Any, Any]]:
    """The container and its video stream."""
    import av

    try:
        file = path.open("rb")
    except OSError as error:
        raise PhotoError(reason_for(path, error)) from error
    try:
        with file, av.open(file, "r", options=_OPTIONS, metadata_errors="replace") as container:
            stream = container.streams.video[0]
            check_size(stream.codec_context.width, stream.codec_context.height)
            yield container, stream
    except (av.FFmpegError, PhotoError, LookupError, AttributeError, ValueError) as error:
        raise _Unreadable from error
    except OSError as error:  # a seek to where a damaged index points, unless the disk is failing
        reason_for(path, error)
        raise _Unreadable from error
