"""HEIF and AVIF: one container, whose items are pictures, tiles, thumbnails and metadata."""

import io
from dataclasses import dataclass

from albumtool.photos.formats.boxes import Box, Cursor, boxes, children, top_level
from albumtool.photos.formats.layout import Layout, Span, cut_short
from albumtool.photos.limits import check_size
from albumtool.photos.metadata.exif import Exif

_CODED = (b"hvc1", b"av01")
_UNWRITTEN = bytes(64)  # coded data never ends so; a file made at full size and half filled does


@dataclass(frozen=True)
class _Item:
    kind: bytes
    kind_offset: int
    extents: list[tuple[int, int]]


def read_heic_layout(data: bytes) -> Layout:
    import pillow_heif

    _check_whole(data)
    picture = pillow_heif.open_heif(io.BytesIO(without_exif(data)))
    # libheif makes the container's turn itself.
    return _layout(data, picture.size, 1, picture.info.get("xmp"))


def read_avif_layout(data: bytes) -> Layout:
    from PIL.AvifImagePlugin import AvifImageFile

    _check_whole(data)
    with AvifImageFile(io.BytesIO(without_exif(data))) as picture:
        # Pillow reports the container's turn as an EXIF block of its own making.
        turn = Exif.parse(picture.info.get("exif", b"")).orientation or 1
        return _layout(data, picture.size, turn, picture.info.get("xmp"))


def without_exif(data: bytes) -> bytes:
    """The file with its EXIF items renamed, because a fault in one stops the decoders."""
    view = memoryview(data)
    parts: list[bytes | memoryview] = []
    position = 0
    for item in _items(data):
        if item.kind == b"Exif":
            parts += view[position : item.kind_offset], b"skip"
            position = item.kind_offset + 4
    return b"".join((*parts, view[position:])) if parts else data


def picture_spans(data: bytes) -> list[Span]:
    """Every item but the tags, how the picture is turned and cropped, and a motion photo's clip."""
    if b"moov" in top_level(data):  # a sequence, whose frames are no items
        return []
    items = (item for item in _items(data) if item.kind not in (b"Exif", b"mime"))
    turns = (box for box in _primary_properties(data) if box.kind in (b"irot", b"imir", b"clap"))
    clips = (box for box in boxes(data) if box.kind not in (b"ftyp", b"meta", b"mdat", b"free"))
    return [*(span for item in items for span in item.extents), *(b[1:] for b in (*turns, *clips))]


def _layout(data: bytes, size: tuple[int, int], turn: int, xmp: bytes | None) -> Layout:
    exif, properties = _exif(data), _primary_properties(data)
    # The container's turn is the one that counts, and EXIF repeats it. EXIF alone counts too,
    # unless its size tags show that a converter has turned the pixels and left the tag behind.
    if exif.orientation and not any(box.kind in (b"irot", b"imir") for box in properties):
        stale = exif.orientation >= 5 and size[0] != size[1] and exif.stated_size == size[::-1]
        turn = 1 if stale else exif.orientation
    colours = [data[start:end] for kind, start, end in properties if kind == b"colr"]
    codes = None
    if colours and all(colour.startswith(b"nclx") for colour in colours):
        codes = int.from_bytes(colours[0][4:6]), int.from_bytes(colours[0][6:8])
    return Layout(size, turn, exif, xmp or b"", codes)


def _check_whole(data: bytes) -> None:
    if not top_level(data).keys() & {b"meta", b"moov"}:
        raise cut_short()
    for box in _property_boxes(data):
        if box.kind == b"ispe":  # the decoders would call an oversized picture damaged
            cursor = Cursor(data, box)
            _version, width, height = cursor.take(4), cursor.take(4), cursor.take(4)
            check_size(width or 1, height or 1)
    for item in _items(data):
        for start, end in item.extents if item.kind in _CODED else ():
            if end > len(data) or data.endswith(_UNWRITTEN, start, end):
                raise cut_short()


def _meta(data: bytes) -> dict[bytes, Box]:
    return children(data, top_level(data).get(b"meta"), skip=4)


def _property_boxes(data: bytes) -> list[Box]:
    holder = children(data, _meta(data).get(b"iprp")).get(b"ipco")
    return list(boxes(data, holder.start, holder.end)) if holder else []


def _primary_properties(data: bytes) -> list[Box]:
    """Those of the main picture, not of its thumbnail or gain map (ISO/IEC 23008-12, 9.3)."""
    meta, properties = _meta(data), _property_boxes(data)
    links = children(data, meta.get(b"iprp")).get(b"ipma")
    if links is None or b"pitm" not in meta:
        return []
    cursor = Cursor(data, meta[b"pitm"])
    primary = cursor.take(4 if cursor.take(4) >> 24 else 2)
    cursor = Cursor(data, links)
    version, flags = cursor.take(1), cursor.take(3)
    size, mask = (2, 0x7FFF) if flags & 1 else (1, 0x7F)
    for _ in range(cursor.take(4)):
        item = cursor.take(4 if version else 2)
        numbers = [cursor.take(size) & mask for _ in range(cursor.take(1))]
        if item == primary:
            return [properties[n - 1] for n in numbers if 1 <= n <= len(properties)]
    return []


def _exif(data: bytes) -> Exif:
    item = next((item for item in _items(data) if item.kind == b"Exif"), None)
    block = b"".join(data[start:end] for start, end in item.extents[:16]) if item else b""
    # Four bytes give the distance to the TIFF header, but not every writer gets them right.
    starts = [at for mark in (b"II*\0", b"MM\0*") if (at := block.find(mark, 0, 256)) >= 0]
    return Exif.parse(block[min(starts) :] if starts else b"")


def _items(data: bytes) -> list[_Item]:
    meta = _meta(data)
    if b"iinf" not in meta or b"iloc" not in meta:
        return []
    index, extents = meta[b"iinf"], _extents(data, meta)
    count_size = 4 if Cursor(data, index).take(1) else 2
    items = []
    for entry in boxes(data, index.start + 4 + count_size, index.end):
        cursor = Cursor(data, entry)
        version = cursor.take(4) >> 24
        if entry.kind == b"infe" and version >= 2:
            id_size = 2 if version == 2 else 4
            at = entry.start + 4 + id_size + 2
            items.append(_Item(data[at : at + 4], at, extents.get(cursor.take(id_size), [])))
    return items


def _extents(data: bytes, meta: dict[bytes, Box]) -> dict[int, list[tuple[int, int]]]:
    """Where each item lies in the file (ISO/IEC 14496-12, 8.11.3)."""
    cursor = Cursor(data, meta[b"iloc"])
    version = cursor.take(4) >> 24
    offset_size, length_size = divmod(cursor.take(1), 16)
    base_size, index_size = divmod(cursor.take(1), 16)
    id_size = 2 if version < 2 else 4
    origins = {0: 0, 1: meta[b"idat"].start} if b"idat" in meta else {0: 0}
    found = {}
    for _ in range(cursor.take(id_size)):
        item = cursor.take(id_size)
        origin = origins.get(cursor.take(2) & 0x0F if version else 0)
        in_other_file, base, count = cursor.take(2), cursor.take(base_size), cursor.take(2)
        extents = []
        for _ in range(count if offset_size or length_size else min(count, 1)):
            cursor.take(index_size if version else 0)
            start = (origin or 0) + base + cursor.take(offset_size)
            extents.append((start, start + cursor.take(length_size)))
        if origin is not None and not in_other_file:
            found[item] = extents
    return found
