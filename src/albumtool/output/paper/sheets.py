"""What goes where on a sheet of paper. Lengths are in millimetres, from its top left corner."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from albumtool.photos.photo import Photo
from albumtool.signals.faces import Box

Paper = Literal["a4", "letter", "square"]
PAPERS: dict[Paper, tuple[float, float]] = {
    "a4": (210, 297),
    "letter": (215.9, 279.4),
    "square": (210, 210),
}
MARGIN = 16.0  # nothing lies nearer to an edge, so no bleed is needed and a binding hides nothing
INCH = 25.4
LEAST_PPI, MOST_PPI = 151, 299  # a pixel inside 150 and 300, for rounding
WHOLE: Box = (0, 0, 1, 1)
INK, FAINT, LINE, ACCENT = "#26221e", "#7a736a", "#cfc8bc", "#a3481f"


class Rect(NamedTuple):
    left: float
    top: float
    width: float
    height: float


@dataclass(frozen=True)
class Print:
    """A photo as it may be printed."""

    photo: Photo
    faces: Box | None  # a crop keeps this part
    long_side: int | None = None  # in pixels, at most

    @property
    def shape(self) -> float:
        return self.photo.width / self.photo.height

    @property
    def pixels(self) -> tuple[float, float]:
        size = self.photo.width, self.photo.height
        scale = min(1, (self.long_side or max(size)) / max(size))
        return size[0] * scale, size[1] * scale

    def stretched(self, wanted: float) -> float:
        """The shape nearest to `wanted` times its own that a crop with whole faces can give."""
        left, top, right, bottom = self.faces or (0, 0, 0, 0)
        return self.shape * min(max(wanted, right - left), 1 / max(bottom - top, 1e-9))

    def window(self, shape: float) -> Box:
        """The largest part of that shape: in the middle, as far as the faces allow."""
        sides = min(1, shape / self.shape), min(1, self.shape / shape)
        faces = self.faces or (0.5, 0.5, 0.5, 0.5)
        left, top = (
            min(max(min(max((1 - side) / 2, end - side), start), 0), 1 - side)
            for side, start, end in zip(sides, faces[:2], faces[2:], strict=True)
        )
        return left, top, left + sides[0], top + sides[1]

    def widest(self, shape: float) -> float:
        """In millimetres, at `LEAST_PPI`."""
        return int(self.pixels[0] * min(1, shape / self.shape) - 1) * INCH / LEAST_PPI


class Text(NamedTuple):
    """It is set smaller if it would not fit."""

    words: str
    rect: Rect
    points: float
    colour: str = INK
    align: Literal["left", "center", "right"] = "center"
    is_italic: bool = False


class Shape(NamedTuple):
    rect: Rect
    fill: str | None = None
    line: str | None = None


@dataclass
class Sheet:
    pictures: list[tuple[Print, Rect]] = field(default_factory=list)
    texts: list[Text] = field(default_factory=list)
    shapes: list[Shape] = field(default_factory=list)


def short_rule(width: float, top: float) -> Shape:
    return Shape(Rect(width / 2 - 9, top, 18, 0.35), ACCENT)
