"""The pairs of pictures that are worth comparing, by their headers and 8 x 8 outlines.

No embedding has a say, so the answer is the same under any filter, device or model.
"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from albumtool.arrays import Floats, Indices, Mask
from albumtool.photos.metadata.dates import EPOCH, seconds_between
from albumtool.photos.shots import Still
from albumtool.signals.copies.evidence import Evidence, Pair

# How far saving again can move these, with a margin. The levels are of 255.
_SHAPE_SLACK = 0.015
_BRIGHTNESS_SLACK, _OUTLINE_SLACK, _SLACK_PER_CONTRAST = 5.0, 0.9, 0.08
_LEAST_CORRECTION = 60  # seconds; a smaller gap between two camera times is another frame
# For one picture, so that a thousand like screenshots make no million pairs.
_NEAREST, _NEAREST_TO_A_HIDDEN = 3, 100
_BLOCK, _WIDEST = 256, 8192
_SIDE = 8
# By EXIF orientation: whether rows and columns swap on the way back to how a file is stored, and
# the step along each before that.
_AS_STORED = {2: (0, 1, -1), 3: (0, -1, -1), 4: (0, -1, 1), 5: (1, 1, 1), 6: (1, 1, -1)}
_AS_STORED |= {7: (1, -1, -1), 8: (1, -1, 1)}


class _Views(NamedTuple):
    """A row for each picture, and another for each turned one as it would lie without its tag."""

    still: Indices
    is_upright: Mask
    shape: Floats
    brightness: Floats
    pattern: Floats


def candidates(stills: Sequence[Still], is_hidden: Mask, evidence: Evidence) -> list[Pair]:
    """`stills` come in an order that no name affects, as that settles ties."""
    sizes = np.array([(still.header.width, still.header.height) for still in stills])
    pixels, shapes = sizes.prod(axis=1), np.log(sizes[:, 0] / sizes[:, 1])
    seconds = np.array([_shutter_time(still) for still in stills])
    shares_a_second, is_unusual = _shares_a_second(seconds), _is_unusual(seconds, pixels)
    is_sought = shares_a_second | is_unusual
    # The bulk of a camera roll can only be the original of an unusual picture of its shape.
    has_its_shape = _is_near(np.abs(shapes), np.abs(shapes[is_unusual]), _SHAPE_SLACK)
    rows = np.flatnonzero(is_sought | has_its_shape)
    if len(rows) < 2:
        return []
    has_outline, levels = evidence.outlines([stills[row] for row in rows.tolist()])
    if len(rows := rows[has_outline]) < 2:
        return []
    turns = np.array([still.header.turn for still in stills])
    views = _views(rows, levels.reshape(-1, _SIDE, _SIDE), turns[rows], shapes[rows])

    found: set[tuple[int, int]] = set()
    everything = np.ones(len(stills), bool)
    searches = (is_sought, everything, _NEAREST), (is_hidden, ~is_hidden, _NEAREST_TO_A_HIDDEN)
    for sought, among, most in searches:
        for at, to, gaps in _close(views, sought[views.still], among[views.still]):
            a, b = views.still[at], views.still[to]
            fits = (a != b) & ~_are_two_frames(seconds[a], seconds[b], pixels[a] == pixels[b])
            a, b, gaps = a[fits], b[fits], gaps[fits]
            # The largest is the likeliest original, however many copies lie nearer.
            kept = [*_first_of_each(a, most, gaps), *_first_of_each(a, 1, gaps, -pixels[b])]
            ends = np.minimum(a, b)[kept].tolist(), np.maximum(a, b)[kept].tolist()
            found.update(zip(*ends, strict=True))
    # Like brightness brings the copies of one photo together.
    brightness = dict(zip(views.still.tolist(), views.brightness.tolist(), strict=True))
    return [(stills[a], stills[b]) for a, b in sorted(found, key=lambda p: (brightness[p[0]], p))]


def _first_of_each(groups: Indices, most: int, *keys: Floats | Indices) -> Indices:
    """The `most` rows of each group that sort first. The last key counts most."""
    order = np.lexsort((*keys, groups))
    return order[np.arange(len(order)) - np.searchsorted(groups[order], groups[order]) < most]


def are_two_frames(first: Still, second: Still) -> bool:
    a, b = (np.array([_shutter_time(still)]) for still in (first, second))
    pixels = {still.header.width * still.header.height for still in (first, second)}
    return bool(_are_two_frames(a, b, np.array([len(pixels) == 1]))[0])


def _shutter_time(still: Still) -> float:
    taken = still.header.taken
    return np.nan if taken is None else seconds_between(taken, EPOCH)


def _are_two_frames(a: Floats, b: Floats, is_one_size: Mask) -> Mask:
    """By their camera times. A copy may have lost its sub-seconds, and an export may be of a photo
    whose clock was then corrected."""
    by_second = np.abs(np.floor(a) - np.floor(b))
    by_fraction = (a % 1 > 0) & (b % 1 > 0) & (np.abs(a - b) >= 0.01)
    is_near = (by_second <= _LEAST_CORRECTION) | is_one_size
    return is_near & ((by_second > 0) | by_fraction)


def _shares_a_second(seconds: Floats) -> Mask:
    _, second, counts = np.unique(np.floor(seconds), return_inverse=True, return_counts=True)
    return counts[second] > 1


def _is_unusual(seconds: Floats, pixels: Indices) -> Mask:
    """It has no camera time, or not the size that most of those have."""
    is_timed = ~np.isnan(seconds)
    sizes, counts = np.unique(pixels[is_timed], return_counts=True)
    return ~is_timed | (pixels != (sizes[counts.argmax()] if len(sizes) else 0))


def _is_near(values: Floats, others: Floats, slack: float) -> Mask:
    others = np.unique(others)
    return np.searchsorted(others, values - slack) < np.searchsorted(
        others, values + slack, "right"
    )


def _views(rows: Indices, outlines: Floats | Indices, turns: Indices, shapes: Floats) -> _Views:
    """By brightness."""
    parts = [(rows, outlines, shapes)]
    for turn, (swaps, down, across) in _AS_STORED.items():
        stored = outlines[turns == turn][:, ::down, ::across]
        shape = shapes[turns == turn] * (-1 if swaps else 1)
        parts.append((rows[turns == turn], stored.transpose(0, 2, 1) if swaps else stored, shape))
    still, levels, shape = map(np.concatenate, zip(*parts, strict=True))
    levels = levels.reshape(len(levels), -1).astype(np.float32)
    brightness = levels.mean(axis=1)
    views: tuple[Any, ...] = (
        still,
        np.arange(len(still)) < len(rows),
        shape,
        brightness,
        levels - brightness[:, None],
    )
    order = np.lexsort((still, brightness))
    return _Views(*(column[order] for column in views))


def _close(views: _Views, sought: Mask, among: Mask) -> Iterator[tuple[Indices, Indices, Floats]]:
    """Pairs of rows, with their distances. A block need only meet those of like brightness."""
    rows, others = np.flatnonzero(sought), np.flatnonzero(among)
    brightness, patterns = views.brightness[others], views.pattern[others]
    energy = np.einsum("ij,ij->i", views.pattern, views.pattern)
    reach = (_SIDE * _OUTLINE_SLACK + _SLACK_PER_CONTRAST * np.sqrt(energy)) ** 2
    for begin in range(0, len(rows), _BLOCK):
        block = rows[begin : begin + _BLOCK]
        first = np.searchsorted(brightness, views.brightness[block[0]] - _BRIGHTNESS_SLACK)
        last = np.searchsorted(brightness, views.brightness[block[-1]] + _BRIGHTNESS_SLACK, "right")
        for start in range(first, last, _WIDEST):
            window = slice(start, min(start + _WIDEST, last))
            gaps = -2 * views.pattern[block] @ patterns[window].T + energy[others[window]]
            near = np.flatnonzero(gaps <= (reach - energy)[block, None])
            at, to = block[near // gaps.shape[1]], others[window][near % gaps.shape[1]]
            lighter = views.brightness[at] - views.brightness[to]
            fits = np.abs(views.shape[at] - views.shape[to]) <= _SHAPE_SLACK
            fits &= (np.abs(lighter) <= _BRIGHTNESS_SLACK) & (
                views.is_upright[at] | views.is_upright[to]
            )
            distances = gaps.ravel()[near] + energy[at] + (_SIDE * lighter) ** 2
            yield at[fits], to[fits], np.rint(distances[fits])
