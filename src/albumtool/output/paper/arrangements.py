"""Fitting a few photos into a rectangle, in their order, as rows and columns within each other."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import combinations, pairwise, product
from typing import NamedTuple, TypeAlias

from albumtool.output.paper.sheets import Print, Rect

GAP = 4.0
_MOST_CROP = 1.14  # in shape; an eighth of the picture
_COST_OF_CROP = 0.9

# A photo's number, or (whether side by side, the parts).
Tree: TypeAlias = "int | tuple[bool, tuple[Tree, ...]]"


class Arrangement(NamedTuple):
    merit: float  # about the share of the rectangle that it fills
    rects: list[Rect]


def best_arrangement(prints: Sequence[Print], worth: Sequence[float], room: Rect) -> Arrangement:
    """Photos of higher `worth`, which is from 0 to 1, are made the larger ones."""
    each = (_arranged(tree, prints, worth, room) for tree in _trees(0, len(prints)))
    return max(each, key=lambda arrangement: arrangement.merit)


def _arranged(
    tree: Tree, prints: Sequence[Print], worth: Sequence[float], room: Rect
) -> Arrangement:
    slope, offset = _line(tree, [each.shape for each in prints])
    wanted = min(max((room.width - offset) / (slope * room.height), 1 / _MOST_CROP), _MOST_CROP)
    for stretch in (wanted, 1):  # a photo too small to fill its place is not cropped for it
        shapes = [each.stretched(stretch) for each in prints]
        slope, offset = _line(tree, shapes)
        height = min(room.height, (room.width - offset) / slope)
        rects = [*_rects(tree, shapes, Rect(0, 0, slope * height + offset, height))]
        limits = zip(prints, shapes, rects, strict=True)
        scale = min(1, *(max(p.widest(shape), 0.1) / max(r.width, 1e-6) for p, shape, r in limits))
        if scale == 1:
            break
    if min(min(rect.width, rect.height) for rect in rects) <= 0:  # a thin strip, lost in the gaps
        return Arrangement(-1, rects)
    left = room.left + (room.width - scale * (slope * height + offset)) / 2
    top = room.top + (room.height - scale * height) / 2
    rects = [Rect(left + scale * x, top + scale * y, scale * w, scale * h) for x, y, w, h in rects]
    shares = [rect.width * rect.height / (room.width * room.height) for rect in rects]
    cropped = max(abs(shape / each.shape - 1) for shape, each in zip(shapes, prints, strict=True))
    mean = sum(worth) / len(worth)
    favour = sum(share * (own - mean) for share, own in zip(shares, worth, strict=True))
    evenness = min(1, 3 * min(shares) / max(shares))
    return Arrangement(sum(shares) * evenness**0.5 + favour - _COST_OF_CROP * cropped, rects)


@cache
def _trees(first: int, end: int, outer: bool | None = None) -> list[Tree]:
    if end - first == 1:
        return [first]
    inner = range(first + 1, end)
    cuts = [cut for count in range(1, len(inner) + 1) for cut in combinations(inner, count)]
    return [
        (is_row, parts)
        for is_row, cut in product({True, False} - {outer}, cuts)
        for parts in product(*(_trees(a, b, is_row) for a, b in pairwise((first, *cut, end))))
    ]


def _line(tree: Tree, shapes: Sequence[float]) -> tuple[float, float]:
    """Its width is slope * its height + offset."""
    if isinstance(tree, int):
        return shapes[tree], 0
    is_row, parts = tree
    lines, gaps = [_line(part, shapes) for part in parts], GAP * (len(parts) - 1)
    if is_row:
        return sum(slope for slope, _ in lines), sum(offset for _, offset in lines) + gaps
    slope = 1 / sum(1 / each for each, _ in lines)
    return slope, slope * (sum(offset / each for each, offset in lines) - gaps)


def _rects(tree: Tree, shapes: Sequence[float], rect: Rect) -> Iterator[Rect]:
    if isinstance(tree, int):
        yield rect
        return
    (is_row, parts), (left, top, width, height) = tree, rect
    for part in parts:
        slope, offset = _line(part, shapes)
        size = (slope * height + offset, height) if is_row else (width, (width - offset) / slope)
        yield from _rects(part, shapes, Rect(left, top, *size))
        left, top = (left + size[0] + GAP, top) if is_row else (left, top + size[1] + GAP)
