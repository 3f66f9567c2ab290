"""Synthetic albums: which captions each shows, and how a photo of a caption would score."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import TypeVar

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from albumtool.training.events.caption_bank import Bank, Kind

Rows = NDArray[np.intp]
T = TypeVar("T")


class Role(IntEnum):
    DECISIVE = 0
    TYPICAL = 1
    ORDINARY = 2
    STRAY = 3  # from another event
    CLUTTER = 4  # a screenshot, a receipt, a pocket shot


# The log of the attention that a photo deserves: by its role, plus this much per unit of appeal.
ROLE_IMPORTANCE = torch.tensor([0.25, 0.15, 0.0, -0.4, -1.2])
APPEAL_IMPORTANCE = 0.55

NO_EVENT_SHARE = 0.08
TWO_EVENT_SHARE = 0.12
NO_LABEL_SHARE = 0.2  # of the events: occasions outside the labels
FEW_DECIDE_SHARE = 0.4  # of the albums whose event allows it
DETOUR_SHARE = 0.4  # albums with a few photos of some other outing, which earn no label

# How a photo differs from its caption. Similarities are cosines between centred captions.
SHARPNESS = (16.0, 30.0)  # logits per unit of similarity
PHOTO_NOISE = 0.22
ALBUM_NOISE = 0.18
CAPTION_NOISE = 0.06
NEAREST = 32  # captions beyond these hold next to none of a photo's weight


@dataclass(frozen=True)
class Batch:
    scenes: Tensor  # (albums, photos, NEAREST) caption numbers
    shares: Tensor  # (albums, photos, NEAREST) the photo's weight on each
    appeal: Tensor  # (albums, photos)
    importance: Tensor  # (albums, photos)
    labels: Tensor  # (albums, labels)
    occasions: Tensor  # (albums, occasions + 1), summing to 1; the last is no occasion


class AlbumMaker:
    def __init__(self, bank: Bank, vectors: NDArray[np.float32], size: int, seed: int) -> None:
        self.bank = bank
        self.size = size
        self.rng = np.random.default_rng(seed)
        self.generator = torch.Generator().manual_seed(seed)
        self._row = {sentence: row for row, sentence in enumerate(bank.sentences)}
        self._kinds = {
            label: [kind for kind in bank.kinds if kind.label == label]
            for label in (*bank.labels, "")
        }
        self._occasion_place = {each.name: at for at, each in enumerate(bank.occasions)}
        self._clutter = self._rows([s for group in bank.no_event.values() for s in group])
        self._clutter = np.r_[self._clutter, self._rows(bank.ordinary["accidents"])]
        centred = torch.nn.functional.normalize(torch.from_numpy(vectors - vectors.mean(0)))
        self._similarity = (centred @ centred.T).fill_diagonal_(0)
        # No real photo is word for word a caption: its own is only as near as the next best.
        self._similarity += self._similarity.amax(1).diag()
        self._jitter = CAPTION_NOISE * torch.randn(256, len(vectors), generator=self.generator)
        self._table = torch.cat([self._similarity, self._jitter])

    def batch(self, albums: int) -> Batch:
        made = [self.album() for _ in range(albums)]
        captions, roles, labels, occasions = (
            torch.from_numpy(np.stack(p)) for p in zip(*made, strict=True)
        )
        scenes, shares = self._photograph(captions)
        appeal = torch.randn(captions.shape, generator=self.generator)
        appeal *= self._uniform(0, 1, albums, 1) > 0.3  # naming the event is done without it
        importance = ROLE_IMPORTANCE[roles] + APPEAL_IMPORTANCE * appeal
        return Batch(scenes, shares, appeal, importance, labels, occasions)

    def album(self) -> tuple[Rows, Rows, NDArray[np.float32], NDArray[np.float32]]:
        """One sample's captions and their roles, and the album's labels and occasions."""
        rng = self.rng
        labels = np.zeros(len(self.bank.labels), np.float32)
        occasions = np.zeros(len(self.bank.occasions) + 1, np.float32)
        if rng.random() < NO_EVENT_SHARE:
            photos, occasions[-1] = self._no_event(), 1
        else:
            kinds = [self._any_kind() for _ in range(1 + (rng.random() < TWO_EVENT_SHARE))]
            split = int(self.size * rng.uniform(0.3, 0.7))
            sizes = [self.size] if len(kinds) == 1 else [split, self.size - split]
            photos = np.concatenate([*map(self._event, kinds, sizes)])
            for kind in kinds:
                for label in kind.also:
                    index = self.bank.labels.index(label)
                    labels[index] = max(labels[index], 0.3)
                if kind.label:
                    labels[self.bank.labels.index(kind.label)] = 1
                occasions[self._occasion_place.get(kind.occasion, -1)] += 1 / len(kinds)
        photos = rng.permutation(photos)
        if rng.random() < 0.1:  # a short album, padded by repetition
            telling = photos[photos[:, 1].argmin(), None]
            photos = np.r_[telling, photos[: rng.integers(2, max(3, self.size // 2))]]
            photos = rng.permutation(np.resize(photos, (self.size, 2)))
        return photos[:, 0], photos[:, 1], labels, occasions

    def _event(self, kind: Kind, size: int) -> Rows:
        rng = self.rng
        if kind.few_decide and rng.random() < FEW_DECIDE_SHARE:
            decisive, typical = int(rng.integers(2, 4)), rng.binomial(size, 0.08)
        else:
            decisive, typical, _ = rng.multinomial(size, rng.dirichlet([1.6, 1.8, 1.4]))
            decisive = max(decisive, 2)
        strays, clutter = rng.binomial(size, rng.beta([0.5, 0.2], [10, 8]))
        sibling = self._pick(self._kinds[kind.label]) if kind.label else kind
        groups = [name for name in kind.ordinary if rng.random() < 0.7]
        groups += [self._pick([*self.bank.ordinary]), self._pick(["portraits", "group photos"])]
        ordinary = [sentence for name in groups for sentence in self.bank.ordinary[name]]
        others = [s for _ in range(3) for other in [self._any_kind()] for s in other.typical]
        outing = self._any_kind()
        has_detour = not outing.few_decide and rng.random() < DETOUR_SHARE
        detour = rng.binomial(size, rng.uniform(0.03, 0.18)) if has_detour else 0
        borrows = kind.borrowed and rng.random() < 0.6
        borrowed = rng.binomial(size, rng.uniform(0, 0.6)) if borrows else 0
        parts = [
            (Role.DECISIVE, decisive, self._rows(3 * kind.decisive + sibling.decisive)),
            (Role.STRAY, strays, self._rows([*others, self._pick(self._any_kind().decisive)])),
            (Role.STRAY, detour, self._rows(outing.decisive + outing.typical)),
            (Role.CLUTTER, clutter, self._clutter),
            (Role.TYPICAL, borrowed, self._rows(kind.borrowed or kind.decisive)),
            (
                Role.TYPICAL,
                typical,
                self._rows(3 * kind.typical + sibling.typical or kind.decisive),
            ),
            (Role.ORDINARY, size, self._rows(ordinary)),
        ]
        return np.concatenate([self._shoot(*part) for part in parts])[:size]

    def _no_event(self) -> Rows:
        groups = [*self.bank.no_event.values()]
        chosen = [s for _ in range(self.rng.integers(1, 4)) for s in self._pick(groups)]
        return self._shoot(Role.ORDINARY, self.size, self._rows(chosen))

    def _shoot(self, role: Role, count: int, captions: Rows) -> Rows:
        """People dwell on a few subjects, so some captions come up again and again."""
        if role in (Role.STRAY, Role.CLUTTER):
            chosen = self.rng.choice(captions, count)
        else:
            interest = self.rng.dirichlet(np.full(len(captions), 6 / len(captions)))
            chosen = self.rng.choice(captions, count, p=interest)
        return np.stack([chosen, np.full(count, role)], axis=1)

    def _photograph(self, captions: Tensor) -> tuple[Tensor, Tensor]:
        """Each photo's softmax over the bank. Its logits are a blend of captions' similarities."""
        albums, photos = captions.shape
        count = len(self._similarity)

        def any_of(high: int, *shape: int) -> Tensor:
            return torch.randint(high, shape, generator=self.generator).expand(albums, photos, -1)

        def noise(scale: float, *shape: int) -> Tensor:
            return (scale * torch.randn(shape, generator=self.generator)).expand(albums, photos, -1)

        blend = [
            (captions[..., None], torch.ones(albums, photos, 1)),
            # Something else of the album is in the frame too, and one setting is in every frame.
            (captions.roll(1, 1)[..., None], self._uniform(0, 0.5, albums, photos, 1)),
            (captions[:, :1, None], self._uniform(0, 0.3, albums, 1, 1)),
            (any_of(count, albums, photos, 2), noise(PHOTO_NOISE, albums, photos, 2)),
            (any_of(count, albums, 1, 2), noise(ALBUM_NOISE, albums, 1, 2)),
            (count + any_of(len(self._jitter), albums, photos, 1), torch.ones(1, 1, 1)),
            (count + any_of(len(self._jitter), albums, 1, 1), torch.ones(1, 1, 1)),
        ]
        rows, weights = (
            torch.cat([part.expand(albums, photos, -1) for part in parts], -1).flatten(0, 1)
            for parts in zip(*blend, strict=True)
        )
        logits = torch.nn.functional.embedding_bag(
            rows, self._table, mode="sum", per_sample_weights=weights
        )
        nearest, scenes = logits.view(albums, photos, -1).topk(min(NEAREST, count), sorted=False)
        return scenes, (nearest * self._uniform(*SHARPNESS, albums, 1, 1)).softmax(-1)

    def _uniform(self, low: float, high: float, *shape: int) -> Tensor:
        return torch.empty(shape).uniform_(low, high, generator=self.generator)

    def _any_kind(self) -> Kind:
        if self._kinds[""] and self.rng.random() < NO_LABEL_SHARE:
            return self._pick(self._kinds[""])
        return self._pick(self._kinds[self._pick(self.bank.labels)])

    def _pick(self, options: Sequence[T]) -> T:
        return options[int(self.rng.integers(len(options)))]

    def _rows(self, sentences: Sequence[str]) -> Rows:
        return np.array([self._row[sentence] for sentence in sentences], np.intp)
