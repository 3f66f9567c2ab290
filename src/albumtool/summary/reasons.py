"""Why each pick won, and which photos it stands for."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from albumtool.signals.album_signals import Floats, Mask, Signals
from albumtool.signals.geometry import nearest
from albumtool.summary.mixture import Mixture
from albumtool.summary.preferences import Wishes

_TOP = 0.8  # the quantile above which a photo counts as one of the album's best
_SIMILAR = 0.8  # the cosine above which people would call two photos similar
_FITS = 0.65


def stand_ins(embeddings: Floats, picks: Sequence[int], shown: Mask) -> list[tuple[int, ...]]:
    """For each pick, the other photos of `shown` that are nearest to it, nearest first."""
    others = np.setdiff1d(np.flatnonzero(shown), picks)
    centres = embeddings[list(picks)]
    groups: list[list[tuple[float, int]]] = [[] for _ in picks]
    for block in np.array_split(others, len(others) // 2048 + 1):
        photos = embeddings[block]
        owners = nearest(photos, centres)
        cosines = np.einsum("ij,ij->i", photos, centres[owners])
        for owner, cosine, index in zip(owners, cosines.tolist(), block.tolist(), strict=True):
            groups[owner].append((-cosine, index))
    return [tuple(index for _, index in sorted(group)) for group in groups]


class Explainer:
    """Gives only reasons that the mixture or a wish really weighed."""

    def __init__(
        self,
        signals: Signals,
        mixture: Mixture,
        wishes: Wishes,
        wanted: Mask,
        picks: Sequence[int],
        rivals: Mapping[int, int],
    ) -> None:
        self._embeddings = signals.embeddings
        self._kept = set(wishes.keep)
        self._rivals = rivals
        self._facts: list[tuple[Mask, str]] = []
        if wishes.marks is not None:
            self._facts.append((wishes.marks > 0, "you starred it or made it a favourite"))
        match = np.zeros(len(signals))
        match[wanted] = wishes.subject_match(np.flatnonzero(wanted), len(picks))
        self._facts.append((match > _FITS, "it fits the subject that you asked for"))
        pretty = np.zeros(len(signals), bool)
        if mixture.rewards & {"appeal", "high_appeal"}:
            pretty = signals.appeal > np.quantile(signals.appeal[wanted], _TOP)
            self._facts.append((pretty, "one of the best-looking photos"))
        if "attention" in mixture.rewards:
            top = signals.attention > np.quantile(signals.attention[wanted], _TOP)
            # Attention follows appeal, so of a pretty photo this would say nothing new.
            self._facts.append((top & ~pretty, "a key moment of the event"))
        if wishes.days is not None and len(np.unique(wishes.days[wishes.days >= 0])) > 1:
            counts = Counter(wishes.days[list(picks)].tolist())
            lone = [day for day, count in counts.items() if count == 1 and day >= 0]
            self._facts.append((np.isin(wishes.days, lone), "the only pick from its day"))

    def reasons(self, index: int, stands_for: Sequence[int]) -> tuple[str, ...]:
        if index in self._kept:
            return ("you chose to keep it",)
        if index not in self._rivals:
            return ("no other photos were left to choose from",)
        reasons = [text for holds, text in self._facts if holds[index]]
        if self._rivals[index]:
            reasons.append(f"the best of {self._rivals[index] + 1} near-identical shots")
        cosines = self._embeddings[list(stands_for)] @ self._embeddings[index]
        similar = int((cosines >= _SIMILAR).sum())
        if similar > max(1, self._rivals[index]):
            reasons.append(f"it speaks for {similar} similar photos")
        return tuple(reasons) or ("it adds most to what the earlier picks show",)
