"""The rules, and the user's preferences, that apply on top of the mixture."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from albumtool.arrays import Floats, Indices, Mask
from albumtool.signals.marks import FAVOURITE, FIVE_STARS
from albumtool.signals.near_copies import NearCopies

# In units of an average pick's gain.
_MARK_BONUS = 0.6
_SUBJECT_BONUS = 1.0
# In standard deviations of appeal, when near-copies compete.
_MARK_OVER_COPIES = 20.0
_TWICE_AS_SHARP = 1.5
_BETTER_FACES = 6.0
_POOR_SHARE = 0.25


@dataclass(frozen=True, kw_only=True, eq=False)
class Preferences:
    """Indices are rows of `Signals`, and an array has one entry per row."""

    keep: Sequence[int] = ()  # always in, whatever the other rules say
    exclude: Sequence[int] = ()  # never in
    dismissed: Sequence[int] = ()  # never in, nor their near-copies
    junk: Mask | None = None  # in only when no other photos remain
    sharpness: Floats | None = None  # 0 or more; only ratios between near-copies count
    faces: Floats | None = None  # `Faces.merit`, which also counts only between near-copies
    people: Sequence[Mask] = ()  # the photos of each main person, in the order of their claims
    praise: Floats | None = None  # 0 to 1, from stars and favourites
    about: Floats | None = None  # cosine to a sentence; 0 for a photo that does not show it
    shown: NearCopies | None = None  # other parts' picks, whose look-alikes wait

    def unpraised_junk(self, count: int) -> Mask:
        junk = np.zeros(count, bool) if self.junk is None else self.junk
        return junk if self.praise is None else junk & (self.praise < FAVOURITE)

    def best_marked(self, wanted: Mask, k: int) -> list[Mask]:
        """Those of five stars, and then the favourites, as long as they leave half the places."""
        if self.praise is None:
            return []
        tiers = (wanted & (self.praise >= least) for least in (FIVE_STARS, FAVOURITE))
        return [tier for tier in tiers if 0 < tier.sum() <= max(1, k // 2)]

    def poor(self, appeal: Floats, wanted: Mask) -> Mask:
        """The album's worst, unless the owner praised them or asked for what they show."""
        ordered = np.sort(appeal[wanted])
        is_poor = appeal < ordered[int(_POOR_SHARE * len(ordered))]
        for favour in (self.praise, self.about):
            is_poor &= True if favour is None else favour == 0
        return is_poor

    def subject_match(self, rows: Indices) -> Floats:
        """0 for the photos that do not show the subject, and up to 1 for those that do best."""
        if self.about is None or not self.about[rows].any():
            return np.zeros(len(rows))
        return (self.about[rows] / self.about[rows].max()) ** 2

    def bonus(self, rows: Indices) -> Floats:
        """What marks and the subject add to each photo's gain, in average picks."""
        marks = 0 if self.praise is None else self.praise[rows]
        return _MARK_BONUS * marks + _SUBJECT_BONUS * self.subject_match(rows)

    def standing(self, appeal: Floats) -> Floats:
        """Among near-copies, the highest is the one to show."""
        standing = appeal.astype(np.float64)
        if self.praise is not None:
            standing += _MARK_OVER_COPIES * self.praise
        if self.sharpness is not None:
            standing += _TWICE_AS_SHARP * np.log2(np.fmax(self.sharpness, 1e-6))
        if self.faces is not None:
            standing += _BETTER_FACES * self.faces
        return standing
