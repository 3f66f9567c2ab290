"""An album's embeddings, and what is worked out from them. Each is worked out once."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import Any, TypedDict

import numpy as np
from numpy.typing import NDArray

from albumtool.album.mixed_events import holds_several
from albumtool.arrays import Indices, Mask
from albumtool.errors import AlbumtoolError
from albumtool.events.naming import name_album
from albumtool.events.peta import EventModel
from albumtool.events.predict import attention_scores
from albumtool.events.sampling import spread
from albumtool.persons.known import Known
from albumtool.persons.main_people import main_people
from albumtool.photos.columns import column, some
from albumtool.photos.metadata.facts import KnownTo
from albumtool.photos.photo import Catalog, Omission, Photo
from albumtool.results import Classification, EventScore
from albumtool.signals.appeal import load_appeal
from albumtool.signals.faces import Faces
from albumtool.signals.junk import Junk, are_stickers, find_junk
from albumtool.signals.moments import moments_of
from albumtool.signals.near_copies import NearCopies


class ResultFields(TypedDict):
    """The fields that every result has."""

    album: str
    count: int
    skipped: tuple[Omission, ...]
    left_out: tuple[Omission, ...]


class NamedFields(ResultFields):
    """And those that a ranking and a summary share."""

    event: str
    occasion: str | None
    several: bool


class UnusableAlbum(AlbumtoolError):
    """The album was read, and cannot give a result. It carries what became of its files."""

    def __init__(self, message: str, result_fields: ResultFields) -> None:
        super().__init__(message)
        self.result_fields = result_fields


@dataclass(frozen=True, eq=False)
class Album:
    name: str
    catalog: Catalog
    photos: Sequence[Photo]  # those with features, in an order that file names do not change
    columns: Mapping[str, NDArray[Any]]  # by feature: an item for each of `photos`
    top: Path  # the absolute folder that holds it all
    faces: Faces  # none if they are turned off
    known: Sequence[Known] = ()  # by the numbers in `faces.persons`
    _named: dict[EventModel, Classification] = field(default_factory=dict, init=False)
    _attention: dict[EventModel, NDArray[np.float32]] = field(default_factory=dict, init=False)

    @property
    def places(self) -> Mapping[str, int]:
        return self.catalog.places

    @property
    def embeddings(self) -> NDArray[np.float16]:
        return self.columns["embeddings"]

    @property
    def event_embeddings(self) -> NDArray[np.float16]:
        """From the event model's backbone, which is usually the default one."""
        return self.columns.get("event_embeddings", self.embeddings)

    @property
    def quality(self) -> NDArray[np.float32]:
        return self.columns["quality"]

    @property
    def result_fields(self) -> ResultFields:
        return result_fields(self.name, self.catalog)

    def subset(self, rows: Sequence[int], **changes: Any) -> "Album":
        """Some of the photos, as an album of their own, with any other fields changed."""
        ordered = sorted(rows)
        photos = tuple(some(self.photos, ordered))
        columns = {name: each[ordered] for name, each in self.columns.items()}
        part = replace(self, photos=photos, columns=columns, faces=self.faces[ordered], **changes)
        if "junk" in vars(self):  # each photo is judged alone, so the verdicts hold
            vars(part)["junk"] = self.junk[ordered]
        return part

    @cached_property
    def row_of(self) -> dict[str, int]:
        """By digest."""
        return dict(zip(column(self.photos, "digest"), count()))

    @cached_property
    def appeal(self) -> NDArray[np.float32]:
        return load_appeal().score(
            self.embeddings, self.quality, self.columns.get("middle"), self.faces
        )

    @cached_property
    def junk(self) -> NDArray[np.str_]:
        """Each photo's `Junk` value, or an empty string."""
        from_camera = np.array([each is not None for each in column(self.photos, "camera")], bool)
        junk = find_junk(self.embeddings, self.quality, from_camera)
        return np.where(are_stickers(self.photos), Junk.STICKER, junk)

    @cached_property
    def seconds(self) -> NDArray[np.float64]:
        """On one clock; NaN unless the time of day is known."""
        moments = np.array(column(self.photos, "moment"), float)
        return np.where(column(self.photos, "is_timed"), moments, np.nan)

    @cached_property
    def is_shown(self) -> Mask:
        return ~np.array(column(self.photos, "is_withheld"), bool)

    @cached_property
    def near_copies(self) -> NearCopies:
        return NearCopies(self.embeddings, self.seconds, self.faces)

    @cached_property
    def days(self) -> Indices:
        """Each photo's local calendar day, or -1."""
        return np.array([time.toordinal() if (time := _day_known(p)) else -1 for p in self.photos])

    @cached_property
    def moments(self) -> Indices:
        return moments_of(self.embeddings)

    @cached_property
    def main_people(self) -> Mapping[int, Mask]:
        return main_people(self.faces, self.known, self.is_shown & (self.junk == ""))

    def classification(self, model: EventModel) -> Classification:
        if model not in self._named:
            named = self.as_one_event(model)
            embeddings, photos = self._sample
            if holds_several(
                model,
                embeddings,
                [photo.taken for photo in photos],
                [p.path.parent for p in photos],
            ):
                named = replace(named, labels=(), occasion=None, several=True)
            self._named[model] = named
        return self._named[model]

    def as_one_event(self, model: EventModel) -> Classification:
        embeddings, photos = self._sample
        naming, config = name_album(model, embeddings, [*map(_day_known, photos)]), model.config
        events = tuple(
            EventScore(config.labels[index], float(naming.scores[index]))
            for index in np.argsort(-naming.scores, kind="stable")
        )
        return Classification(
            **self.result_fields,
            labels=tuple(event.label for event in events if event.score >= config.threshold),
            events=events,
            occasion=naming.occasion,
            occasion_score=naming.occasion_score,
        )

    @cached_property
    def _sample(self) -> tuple[NDArray[np.float16], list[Photo]]:
        rows = spread(self.photos)
        return self.event_embeddings[rows], [self.photos[row] for row in rows]

    def named_fields(self, model: EventModel) -> NamedFields:
        named = self.classification(model)
        return NamedFields(
            **self.result_fields, event=named.label, occasion=named.occasion, several=named.several
        )

    def attention(self, model: EventModel) -> NDArray[np.float32]:
        if model not in self._attention:
            self._attention[model] = attention_scores(model, self.event_embeddings, self.appeal)
        return self._attention[model]


def _day_known(photo: Photo) -> datetime | None:
    return None if photo.known_to is KnownTo.MONTH else photo.taken


def result_fields(name: str, catalog: Catalog) -> ResultFields:
    return ResultFields(
        album=name, count=len(catalog.photos), skipped=catalog.skipped, left_out=catalog.left_out
    )
