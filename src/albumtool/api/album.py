"""An album with its features, and what PETA and the appeal probe make of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TypedDict

import numpy as np
from numpy.typing import NDArray

from albumtool.events.model_file import EventModel
from albumtool.events.predict import attention_scores, event_scores
from albumtool.events.sampling import spread
from albumtool.photos.photo import Catalog, Omission, Photo
from albumtool.results import UNSURE, EventScore
from albumtool.signals.appeal import load_appeal


class Account(TypedDict):
    """The fields that every result has."""

    album: str
    count: int
    skipped: tuple[Omission, ...]
    left_out: tuple[Omission, ...]


@dataclass(frozen=True, eq=False)
class Album:
    name: str
    catalog: Catalog
    digests: Mapping[Path, str]  # of every readable picture, exact copies and companions too
    places: Mapping[str, int]  # by digest: a photo's place in the catalog, which is the order taken
    photos: tuple[Photo, ...]  # those with features, in an order that file names do not change
    embeddings: NDArray[np.float16]  # a row for each of `photos`, from the default backbone
    quality: NDArray[np.float32]
    event_embeddings: NDArray[np.float16]  # from the event model's backbone; usually the same

    @property
    def account(self) -> Account:
        return account_of(self.name, self.catalog)

    def subset(self, rows: Sequence[int]) -> "Album":
        """Some of the photos, as an album of their own."""
        ordered = sorted(rows)
        embeddings = self.embeddings[ordered]
        same = self.event_embeddings is self.embeddings
        return replace(
            self,
            photos=tuple(self.photos[row] for row in ordered),
            embeddings=embeddings,
            quality=self.quality[ordered],
            event_embeddings=embeddings if same else self.event_embeddings[ordered],
        )

    @cached_property
    def appeal(self) -> NDArray[np.float32]:
        return load_appeal().score(self.embeddings, self.quality)

    def events(self, model: EventModel) -> tuple[EventScore, ...]:
        """Every label of the model, best first."""
        scores = event_scores(model, self.event_embeddings[spread(self.photos)])
        return tuple(
            EventScore(model.config.labels[index], float(scores[index]))
            for index in np.argsort(-scores, kind="stable")
        )

    def event(self, model: EventModel) -> str:
        best = self.events(model)[0]
        return best.label if best.score >= model.config.threshold else UNSURE

    def attention(self, model: EventModel) -> NDArray[np.float32]:
        return attention_scores(model, self.event_embeddings, self.appeal)


def account_of(name: str, catalog: Catalog) -> Account:
    return Account(
        album=name, count=len(catalog.photos), skipped=catalog.skipped, left_out=catalog.left_out
    )
