"""The faces in an album's photos, and what they say about each photo."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from albumtool.arrays import Floats, Indices, Mask, Ragged
from albumtool.indexing.face_rows import BOX, LANDMARKS, PIXELS, ROW_WIDTH, SCORE, SHARPNESS, VECTOR

NOBODY = -1
_CLEAR_SCORE, _CLEAR_PIXELS = 0.85, 32
_MAIN_WIDTH = 0.5  # of the photo's widest face; smaller ones are in the background
_SAME_IN_A_RETAKE = 0.33  # the cosine that one pair of strangers in 200 reaches
_USUAL_SHARPNESS = 0.4
_AROUND = np.array([-0.15, -0.3, 1.15, 1.1])  # the hair, ears and chin, in units of the box

Box = tuple[float, float, float, float]  # left, top, right and bottom, as shares of the picture


@dataclass(frozen=True, eq=False)
class Faces:
    """A photo's faces are the rows from `starts[photo]` to `starts[photo + 1]`."""

    rows: Floats  # (faces, ROW_WIDTH)
    starts: Indices  # (photos + 1,)
    persons: Indices  # (faces,) a number for each person, or NOBODY

    @classmethod
    def of(cls, each_photo: Sequence[Floats]) -> Self:
        rows = np.concatenate([np.zeros((0, ROW_WIDTH), np.float16), *each_photo])
        return cls.unnamed(Ragged(rows, np.cumsum([0, *map(len, each_photo)])))

    @classmethod
    def unnamed(cls, found: Ragged) -> Self:
        return cls(found.rows, found.starts, np.full(len(found.rows), NOBODY))

    @classmethod
    def none(cls, photos: int) -> Self:
        return cls(np.zeros((0, ROW_WIDTH)), np.zeros(photos + 1, np.intp), np.zeros(0, np.intp))

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, photos: Indices | Sequence[int]) -> Self:
        own = Ragged(np.arange(len(self)), self.starts)[photos]
        return type(self)(self.rows[own.rows], own.starts, self.persons[own.rows])

    def within(self, photo: int) -> slice:
        return slice(self.starts[photo], self.starts[photo + 1])

    def column(self, number: int) -> Floats:
        return self.rows[:, number].astype(np.float32)

    def vectors(self, faces: Indices | slice) -> Floats:
        return self.rows[faces, VECTOR].astype(np.float32)

    def per_photo(self, values: Floats | Mask) -> Floats:
        """The sum over each photo's faces."""
        return np.bincount(self.photos, values, len(self.starts) - 1).astype(float)

    @cached_property
    def photos(self) -> Indices:
        return np.repeat(np.arange(len(self.starts) - 1), np.diff(self.starts))

    @cached_property
    def has_vector(self) -> Mask:
        return np.count_nonzero(self.rows[:, VECTOR][:, :4], axis=1) > 0

    @cached_property
    def is_clear(self) -> Mask:
        is_sure = self.column(SCORE) >= _CLEAR_SCORE
        return is_sure & (self.column(PIXELS) >= _CLEAR_PIXELS) & self.has_vector

    @cached_property
    def widest(self) -> Floats:
        """In each photo, as a share of its width; 0 without a face."""
        widths = np.zeros(len(self.starts) - 1, np.float32)
        np.maximum.at(widths, self.photos, self.column(2))
        return widths

    @cached_property
    def is_main(self) -> Mask:
        return self.column(2) >= _MAIN_WIDTH * self.widest[self.photos]

    @cached_property
    def turned(self) -> Floats:
        """0 if it faces the camera and 1 in profile, by where the nose lies between the eyes."""
        marks = self.rows[:, LANDMARKS].astype(np.float32)
        left, right, nose = (marks[:, at] + 1j * marks[:, at + 1] for at in (0, 2, 4))
        eyes = right - left
        along = ((nose - left) * eyes.conj()).real / (np.abs(eyes) ** 2 + 1e-12)
        return np.abs(along - 0.5).clip(0, 1)

    @cached_property
    def merit(self) -> Floats:
        """How sharp and turned to the camera each photo's main faces are. It compares retakes."""
        is_seen = self.is_main & self.has_vector
        sharp = np.log2(self.column(SHARPNESS).clip(0.02) / _USUAL_SHARPNESS)
        each = (1 + 0.4 * sharp - 0.7 * self.turned).clip(0) * is_seen
        return self.per_photo(each) / np.sqrt(self.per_photo(is_seen).clip(1))

    def extent(self, photo: int) -> Box | None:
        """The part of a photo that holds all its heads."""
        boxes = self.rows[self.within(photo), BOX].astype(float)
        if not len(boxes):
            return None
        edges = (np.tile(boxes[:, :2], 2) + np.tile(boxes[:, 2:], 2) * _AROUND).clip(0, 1)
        (left, top), (right, bottom) = edges[:, :2].min(axis=0), edges[:, 2:].max(axis=0)
        return float(left), float(top), float(right), float(bottom)

    def show_others(self, photo: int, others: Self, other: int) -> bool:
        """Whether this photo and one of `others` are of different people.

        One face that has no match may be someone who turned away, so that alone is not enough.
        """
        ours, theirs = self.within(photo), others.within(other)
        if ours.start == ours.stop or theirs.start == theirs.stop:
            return False
        is_match = self.vectors(ours) @ others.vectors(theirs).T >= _SAME_IN_A_RETAKE
        only_ours = (self.is_clear[ours] & self.is_main[ours] & ~is_match.any(axis=1)).sum()
        only_theirs = (others.is_clear[theirs] & others.is_main[theirs] & ~is_match.any(0)).sum()
        is_seen = self.is_clear[ours].any() and others.is_clear[theirs].any()
        is_mostly = is_seen and only_ours + only_theirs > is_match.any(axis=1).sum()
        return bool((only_ours and only_theirs) or is_mostly)
