"""Albums with reference summaries, read for `learn` and `evaluate summaries`."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from albumtool.album.album import Album
from albumtool.album.files import AlbumFiles, find_files
from albumtool.album.loader import AlbumLoader
from albumtool.album.options import PathLike
from albumtool.album.picking import signals_of
from albumtool.arrays import Floats, Indices
from albumtool.backbone.backbones import SIGLIP_NAME
from albumtool.errors import AlbumtoolError, UsageError
from albumtool.events.peta import EventModel
from albumtool.events.predict import attention_scores
from albumtool.indexing.quality import Quality
from albumtool.photos.photo import Omission
from albumtool.signals.album_signals import Signals
from albumtool.signals.appeal import AppealModel, load_appeal
from albumtool.signals.faces import Faces
from albumtool.signals.visual_words import WORD_KINDS, visual_words
from albumtool.summary.preferences import Preferences
from albumtool.system.spreadsheet import Row, plain_number, read_rows
from albumtool.training.datasets.embedded_picks import holds_embedded_picks, read_embedded_picks
from albumtool.training.datasets.picked_album import PickedAlbum
from albumtool.training.datasets.picks import read_picks
from albumtool.training.datasets.picks_csv import find_folder
from albumtool.training.summaries.appeal_fit import RatedAlbum, fit_appeal
from albumtool.training.summaries.referenced_albums import ReferencedAlbum


@dataclass(frozen=True, eq=False)
class LoadedReferences:
    example: ReferencedAlbum
    rejects: Indices  # for each photo, how many references would never show it
    album: Album | None = None  # None if only embeddings are at hand

    @property
    def preferences(self) -> Preferences:
        """What `summarize` would apply, less the user's marks, which may be the references."""
        if self.album is None:
            return Preferences()
        return Preferences(
            junk=self.album.junk != "",
            sharpness=self.album.quality[:, Quality.SHARPNESS],
        )

    @property
    def middle_and_faces(self) -> tuple[Floats | None, Faces | None]:
        return (self.album.columns.get("middle"), self.album.faces) if self.album else (None, None)

    def subset(self, rows: Indices) -> "LoadedReferences":
        album = self.album and self.album.subset(rows.tolist())
        return LoadedReferences(self.example.subset(rows), self.rejects[rows], album)

    def with_pixel_words(self, loader: AlbumLoader) -> ReferencedAlbum:
        if self.album is None:
            return self.example
        words = visual_words(
            self.album.photos,
            WORD_KINDS,
            embedder=loader.embedder(),
            cache=loader.cache,
            progress=loader.progress,
        )
        return replace(self.example, signals=replace(self.example.signals, words=words))


def read_references(
    picks: PathLike | Iterable[PathLike], rejects: PathLike | None, loader: AlbumLoader
) -> list[LoadedReferences]:
    """Every album of every source. All sources are checked before any photo is embedded."""
    sources = [picks] if isinstance(picks, str | os.PathLike) else list(picks)
    if not sources or "" in sources:
        raise UsageError("give a CSV file of picks, or a folder of albums with favourites")
    model = loader.model()
    embedded, pictured = [], []
    for source in map(Path, sources):
        if holds_embedded_picks(source):
            embedded += read_embedded_picks(source)
        else:
            pictured += read_picks(source, loader.progress)
    _refuse_repeats([one.file for one in embedded] + [one.folder for one in pictured])
    if embedded and model.config.backbone != SIGLIP_NAME:
        raise UsageError(f"stored embeddings are {SIGLIP_NAME}'s, which --model does not use")
    rejected = _read_rejects(Path(rejects), pictured) if rejects is not None else {}

    found = [find_files(one.folder) for one in pictured]
    loader.check_shifts(found)
    albums = [
        _from_photos(one, files, rejected.get(one.folder, ()), model, loader)
        for one, files in zip(pictured, found, strict=True)
    ]
    for one in embedded:
        appeal = load_appeal().score(one.embeddings)
        signals = Signals(
            embeddings=one.embeddings,
            appeal=appeal,
            attention=attention_scores(model, one.embeddings, appeal),
            seconds=one.seconds,
            positions=np.full((len(appeal), 2), np.nan),
            traits=load_appeal().trait_scores(one.embeddings),
        )
        example = ReferencedAlbum(one.file.stem, signals, one.references)
        albums.append(LoadedReferences(example, np.zeros(len(appeal), int)))
    return _with_a_choice(albums, loader)


def skipped_in(albums: Iterable[LoadedReferences]) -> tuple[Omission, ...]:
    return tuple(file for one in albums if one.album for file in one.album.catalog.skipped)


def _refuse_repeats(places: Sequence[Path]) -> None:
    """A second copy of an album would train the fold that tests the first."""
    seen = set()
    for place in places:
        if place.resolve() in seen:
            raise UsageError(f"{place} is given twice; put all of its picks in one file")
        seen.add(place.resolve())


def _from_photos(
    picked: PickedAlbum,
    files: AlbumFiles,
    rejected: Iterable[Row],
    model: EventModel,
    loader: AlbumLoader,
) -> LoadedReferences:
    album = loader.load(files, model.config.backbone, with_resaves=True)
    rows, references = picked.match(album.photos, loader.progress)
    album = album.subset(rows)
    example = ReferencedAlbum(picked.name, signals_of(album, model), tuple(map(tuple, references)))
    rows_by_name: dict[str, set[int]] = {}
    for at, photo in enumerate(album.photos):
        for name in (photo.path.relative_to(picked.folder).as_posix(), photo.path.name):
            rows_by_name.setdefault(name.casefold(), set()).add(at)
    rejects = np.zeros(len(rows), int)
    for row in rejected:
        name = row.cells["photo"]
        found = rows_by_name.get(name.replace("\\", "/").casefold(), set())
        if len(found) != 1:
            how_many = "more than one" if found else "no usable"
            raise row.error(f"there is {how_many} photo {name!r} in {picked.folder}")
        rejects[list(found)] += _votes(row)
    return LoadedReferences(example, rejects, album)


def _read_rejects(file: Path, albums: Sequence[PickedAlbum]) -> Mapping[Path, list[Row]]:
    columns = {"album": ("folder",), "photo": ("file", "file name", "image"), "votes": ("count",)}
    known = {album.folder.resolve(): album.folder for album in albums}
    rows: dict[Path, list[Row]] = {}
    for row in read_rows(file, columns, optional=["votes"]):
        _votes(row)
        if folder := known.get(find_folder(row, row.cells["album"]).resolve()):
            rows.setdefault(folder, []).append(row)
    if not rows:
        raise AlbumtoolError(f"{file} names none of the albums that have picks")
    return rows


def _votes(row: Row) -> int:
    votes = plain_number(row.cells.get("votes") or "1")
    if not votes.isdecimal() or len(votes) > 6:
        raise row.error(f"the votes, {votes!r}, are not a small whole number")
    return int(votes)


def _with_a_choice(
    albums: Sequence[LoadedReferences], loader: AlbumLoader
) -> list[LoadedReferences]:
    useful = [one for one in albums if one.example.k < len(one.example.signals)]
    if not useful:
        raise AlbumtoolError("every photo is picked; an album must also hold those left out")
    for one in albums:
        if one not in useful:
            loader.progress.warn(f"{one.example.name} is not used: all of its photos are picked")
    return useful


class Refitter:
    """Signals from an appeal probe that has not seen an album's own votes.

    The shipped probe has seen the development albums. On those it is better than on any user's,
    so a mixture would trust it too much, and a score would flatter it.
    """

    def __init__(self, albums: Sequence[LoadedReferences], model: EventModel) -> None:
        self._albums = albums
        self._model = model
        self._probes: dict[frozenset[int | None], AppealModel] = {}  # by the albums left out
        self._rated = []
        for one in albums:
            picks = np.bincount(np.concatenate(one.example.references), minlength=len(one.rejects))
            self._rated.append(
                RatedAlbum(
                    one.example.signals.embeddings, picks - one.rejects, *one.middle_and_faces
                )
            )

    def refitted(
        self, examples: Sequence[ReferencedAlbum], held_out: int | None = None
    ) -> list[ReferencedAlbum]:
        """Each album's example, by a probe fitted without that album and without `held_out`."""
        refitted = []
        for at, (example, one) in enumerate(zip(examples, self._albums, strict=True)):
            probe = self._probe_without(frozenset((at, held_out)))
            embeddings = example.signals.embeddings
            appeal = probe.score(
                embeddings, one.album.quality if one.album else None, *one.middle_and_faces
            )
            for_events = one.album.event_embeddings if one.album else embeddings
            attention = attention_scores(self._model, for_events, appeal)
            signals = replace(example.signals, appeal=appeal, attention=attention)
            refitted.append(replace(example, signals=signals))
        return refitted

    def _probe_without(self, left_out: frozenset[int | None]) -> AppealModel:
        if left_out not in self._probes:
            rated = [album for at, album in enumerate(self._rated) if at not in left_out]
            self._probes[left_out] = fit_appeal(rated)
        return self._probes[left_out]
