"""Copies of a photo that were saved again: resized, recompressed, stripped or converted.

Cached measures propose pairs, an outline of each picture sifts them, and the pixels decide.
"""

import functools
import hashlib
import itertools
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from albumtool.arrays import Floats, widened
from albumtool.backbone.backbones import SIGLIP
from albumtool.errors import PhotoError
from albumtool.indexing.cache import Cache
from albumtool.indexing.kinds import OUTLINE, SAME_FRAME
from albumtool.indexing.quality import Quality, outline
from albumtool.photos import names
from albumtool.photos.frame_verdict import Verdict
from albumtool.photos.metadata.facts import DateSource
from albumtool.photos.photo import Photo, Video
from albumtool.progress import Progress
from albumtool.workers import map_ahead

if TYPE_CHECKING:
    from albumtool.photos.same_frame import Comparer

# How far saving again can move each of these, with a margin.
_SLACK = {Quality.BRIGHTNESS: 0.02, Quality.CONTRAST: 0.03, Quality.COLOURFULNESS: 0.06}
_SHAPE_SLACK = 0.015
_LEAST_COSINE = 0.8
# A small, much compressed copy embeds further off, and must then be this close in the measures.
_FAR_COSINE, _FAR_SHARE_OF_SLACK = 0.65, 0.2
_OUTLINE_SLACK = 14
_MOST_CANDIDATES = 12  # for one photo, so that a thousand like screenshots make no million pairs
_BLOCK, _WIDEST = 512, 8192

Pair = tuple[int, int]
_K = TypeVar("_K")


def find_resaves(
    photos: Sequence[Photo], embeddings: Floats, quality: Floats, cache: Cache, progress: Progress
) -> dict[int, int]:
    """Each re-save's row, with its original's."""
    pairs = sorted(set(_candidates(photos, embeddings, quality)))
    if not pairs:
        return {}
    rows = {row: photos[row].digest for pair in pairs for row in pair}
    outlines = _cached(OUTLINE, rows, lambda row: _outline(photos[row]), cache, progress)
    close = [
        (a, b) if photos[a].digest <= photos[b].digest else (b, a)
        for a, b in _with_like_outlines(pairs, outlines)
    ]
    keys = {
        (a, b): hashlib.sha256(f"{photos[a].digest} {photos[b].digest}".encode()).hexdigest()
        for a, b in _family_by_family(close)
    }
    verdicts = _cached(SAME_FRAME, keys, _pair_comparer(photos), cache, progress)
    return _by_original(
        {pair: Verdict(said[0]) for pair, said in verdicts.items() if said[0]}, photos
    )


def _with_like_outlines(pairs: Sequence[Pair], outlines: Mapping[int, bytes]) -> Iterator[Pair]:
    known = [(a, b) for a, b in pairs if a in outlines and b in outlines]
    for start in range(0, len(known), _BLOCK):
        block = known[start : start + _BLOCK]
        joined = b"".join(outlines[row] for pair in block for row in pair)
        levels = np.frombuffer(joined, np.uint8).reshape(len(block), 2, -1).astype(np.int16)
        apart = np.abs(levels[:, 0] - levels[:, 1]).max(axis=1)
        yield from itertools.compress(block, apart <= _OUTLINE_SLACK)


def _family_by_family(pairs: Sequence[Pair]) -> list[Pair]:
    """The pairs among one photo's copies in a run, so that each is decoded once."""
    eldest: dict[int, int] = {}
    for pair in pairs:
        for row in pair:
            eldest[row] = min(eldest.get(row, row), *pair)
    return sorted(pairs, key=lambda pair: min(eldest[row] for row in pair))


def _outline(photo: Photo) -> bytes:
    from albumtool.photos.decode import load  # a cached run decodes nothing

    return outline(load(photo.path, SIGLIP.side))


def _pair_comparer(photos: Sequence[Photo]) -> Callable[[Pair], bytes]:
    @functools.cache
    def comparer() -> "Comparer":
        from albumtool.photos.same_frame import Comparer

        return Comparer()

    def compare(pair: Pair) -> bytes:
        first, second = (photos[row] for row in pair)
        is_one_size = (first.width, first.height) == (second.width, second.height)
        return bytes([comparer().compare(first.path, second.path, is_one_size)])

    return compare


def _cached(
    kind: str, keys: Mapping[_K, str], make: Callable[[_K], bytes], cache: Cache, progress: Progress
) -> dict[_K, bytes]:
    """Less those of a photo that can no longer be read."""

    def attempt(each: _K) -> bytes:
        try:
            return make(each)
        except PhotoError:
            return b""

    known = cache.get(kind, [*keys.values()])
    new = [each for each, key in keys.items() if key not in known]
    with closing(map_ahead(attempt, new)) as values:
        for done, (each, value) in enumerate(zip(new, values, strict=True), 1):
            if value:
                known[keys[each]] = value
                cache.put(kind, keys[each], value)
            progress.advance("Comparing similar photos", done, len(new))
    return {each: known[key] for each, key in keys.items() if key in known}


def _shutter_time(photo: Photo) -> tuple[int, ...] | None:
    time = photo.taken if photo.dated_by is DateSource.EXIF and photo.is_timed else None
    return (time.toordinal(), time.hour, time.minute, time.second) if time else None


def _candidates(photos: Sequence[Photo], embeddings: Floats, quality: Floats) -> Iterator[Pair]:
    """Two photos that a camera stamped with different times are two frames."""
    shapes = np.log([max(photo.width, 1) / max(photo.height, 1) for photo in photos])
    measures = np.column_stack(
        [*(quality[:, c] / s for c, s in _SLACK.items()), shapes / _SHAPE_SLACK]
    )
    by_time = defaultdict(list)
    for row, photo in enumerate(photos):
        if not isinstance(photo, Video) and quality[row, Quality.CONTRAST]:
            by_time[_shutter_time(photo)].append(row)
    stills = [row for rows in by_time.values() for row in rows]
    measures = measures.astype(np.float32)
    searches = [(by_time.pop(None, []), stills)]
    searches += ((rows, rows) for rows in by_time.values() if len(rows) > 1)
    for sought, among in searches:
        for a, b in _near(sought, among, measures, embeddings):
            if not _are_two_frames(photos[a], photos[b]):
                yield min(a, b), max(a, b)


def _are_two_frames(first: Photo, second: Photo) -> bool:
    """Of one second, by their sub-seconds. A copy may have lost those."""
    times = [photo.taken for photo in (first, second) if photo.taken and _shutter_time(photo)]
    return len({time.microsecond for time in times} - {0}) > 1


def _near(
    sought: list[int], among: list[int], measures: Floats, embeddings: Floats
) -> Iterator[Pair]:
    """Sorted by brightness, a block of photos need only meet a window of the others."""
    if not sought:
        return
    rows, others = (np.array(each)[np.argsort(measures[each, 0])] for each in (sought, among))
    brightness = measures[others, 0]
    for block in np.array_split(rows, len(rows) // _BLOCK + 1):
        edges = measures[block[0], 0] - 1, measures[block[-1], 0] + 1
        first, last = (
            np.searchsorted(brightness, edges[0]),
            np.searchsorted(brightness, edges[1], "right"),
        )
        own = widened(embeddings[block])
        for start in range(first, last, _WIDEST):
            window = others[start : min(start + _WIDEST, last)]
            cosines = own @ widened(embeddings[window]).T
            at, to = np.nonzero(cosines >= _FAR_COSINE)
            apart = np.abs(measures[block[at]] - measures[window[to]]).max(axis=1)
            slack = np.where(cosines[at, to] >= _LEAST_COSINE, 1, _FAR_SHARE_OF_SLACK)
            fits = (apart <= slack) & (block[at] != window[to])
            at, to, apart = at[fits], to[fits], apart[fits]
            order = np.lexsort((apart, at))
            rank = np.arange(len(at)) - np.searchsorted(at[order], at[order])
            kept = order[rank < _MOST_CANDIDATES]
            yield from zip(block[at[kept]].tolist(), window[to[kept]].tolist(), strict=True)


def _by_original(verdicts: Mapping[Pair, Verdict], photos: Sequence[Photo]) -> dict[int, int]:
    """Each copy is joined to an original that it was compared with, and so never by a chain."""
    twins = defaultdict(set)
    derived: set[int] = set()
    for (a, b), verdict in verdicts.items():
        twins[a].add(b)
        twins[b].add(a)
        derived.update(
            {Verdict.FIRST_IS_SOURCE: [b], Verdict.SECOND_IS_SOURCE: [a]}.get(verdict, ())
        )

    def standing(row: int) -> tuple[object, ...]:
        photo = photos[row]
        is_native = names.split_suffix(photo.path.name)[1] in names.RAW | names.HEIF
        has_tags = photo.camera is not None or _shutter_time(photo) is not None
        pixels = photo.width * photo.height
        return pixels, has_tags, is_native, row not in derived, _size(photo), photo.digest

    originals: dict[int, int] = {}
    for row in sorted(twins, key=standing, reverse=True):
        if originals.setdefault(row, row) == row:
            originals |= dict.fromkeys(
                itertools.filterfalse(originals.__contains__, twins[row]), row
            )
    return {row: original for row, original in originals.items() if row != original}


def _size(photo: Photo) -> int:
    try:
        return photo.path.stat().st_size
    except OSError:
        return 0
