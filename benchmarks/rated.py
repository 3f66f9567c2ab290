"""The development albums that have ratings or picks, and fits that leave some owners out."""

import csv
import os
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
from scene_centre import centred_on

from albumtool.album.album import Album
from albumtool.album.files import find_files
from albumtool.album.loader import AlbumLoader
from albumtool.album.options import Options
from albumtool.events.model_file import load_model
from albumtool.events.predict import attention_scores
from albumtool.indexing.face_rows import ROW_WIDTH, VECTOR
from albumtool.persons.main_people import main_people
from albumtool.progress import SILENT
from albumtool.signals.album_signals import Signals
from albumtool.signals.days import day_members
from albumtool.signals.faces import Faces
from albumtool.signals.junk import find_junk
from albumtool.signals.moments import key_moments, moments_of
from albumtool.summary.components import BANK
from albumtool.summary.preferences import Preferences
from albumtool.training.datasets.picks import read_picks
from albumtool.training.summaries.appeal_fit import RatedAlbum, fit_appeal
from albumtool.training.summaries.large_margin import (
    Settings,
    learn_mixture,
    training_examples_from,
)
from albumtool.training.summaries.referenced_albums import ReferencedAlbum

# What being among the ten, or the next ten, adds to a photo's rating when appeal is fitted.
PICK_BONUS = {"1": 0.5, "2": 0.25, "": 0.0}
FOLDS = 8  # of the owners
SETTINGS = Settings(regularisation=0.3)
# The paper's other families reward a scene for having been photographed often, and did worse.
# Attention says little beyond appeal, and would slow every summary.
OFFERED = [
    name
    for name, component in BANK.items()
    if name.startswith(("importance", "distinctness", "presence"))
    and component.reward != "attention"
]
APPEAL_SHARE = 0.3  # the loss counts only shared picks, and this keeps the others good too


@dataclass(frozen=True, eq=False)
class Rated:
    name: str
    owner: str
    embeddings: np.ndarray
    seconds: np.ndarray
    quality: np.ndarray | None
    references: list[list[int]]
    ratings: np.ndarray  # 0 to 3; for the 20 albums, pick votes less reject votes
    target: np.ndarray  # the order that appeal is fitted to
    is_labelled: bool = False  # one of the 73
    album: Album | None = None  # only where there are photos
    middle: np.ndarray | None = None
    faces: Faces | None = None

    @cached_property
    def for_fitting(self):
        return RatedAlbum(self.embeddings, self.target, self.middle, self.faces)

    @cached_property
    def preferences(self):
        """The rules that `summarize` would apply."""
        from_camera = np.zeros(len(self.embeddings), bool)
        junk = (
            self.album.junk if self.album else find_junk(self.embeddings, self.quality, from_camera)
        )
        sharpness = None if self.quality is None else self.quality[:, 0]
        people = [*main_people(self.faces, (), junk == "").values()] if self.faces else []
        return Preferences(junk=junk != "", sharpness=sharpness, people=people)

    @cached_property
    def members(self):
        days = np.nan_to_num(self.seconds // 86400, nan=-1).astype(int)  # from the first photo
        people = np.array(self.preferences.people, bool).reshape(-1, len(days)).T
        moments = key_moments(moments_of(self.embeddings))
        return {"days": day_members(days, 10), "people": people, "moments": moments}

    def signals(self, probe, model):
        appeal = probe.score(self.embeddings, self.quality, self.middle, self.faces)
        return Signals(
            embeddings=self.embeddings,
            appeal=appeal,
            attention=attention_scores(model, self.embeddings, appeal),
            seconds=self.seconds,
            positions=np.full((len(appeal), 2), np.nan),
            traits=probe.trait_scores(self.embeddings),
            members=self.members,
        )


def shared():
    return Path(os.environ["ALBUMTOOL_SHARED"])


def rows(name):
    with (shared() / name).open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def labelled_albums():
    """The 73 albums in which every photo is rated."""
    photos = defaultdict(list)
    for row in rows("labelled/photos.csv"):
        photos[row["album"]].append(row)
    albums = []
    for row in rows("labelled/albums.csv"):
        own = sorted(photos[row["album"]], key=lambda photo: int(photo["photo"]))
        arrays = np.load(shared() / f"labelled/{row['album']}.npz")
        ratings = np.array([int(photo["rating"]) for photo in own])
        albums.append(
            Rated(
                row["album"],
                row["owner"],
                arrays["embeddings"],
                arrays["seconds"],
                arrays["quality"],
                [[at for at, photo in enumerate(own) if photo["pick"] == "1"]],
                ratings,
                ratings + [PICK_BONUS[photo["pick"]] for photo in own],
                is_labelled=True,
                middle=arrays["middle"],
                faces=_faces(arrays["faces"], len(ratings)),
            )
        )
    return albums


def _faces(stored, photos):
    """They have no vectors, but each has its person."""
    rows = np.zeros((len(stored), ROW_WIDTH), np.float32)
    rows[:, : VECTOR.start] = stored[:, 1:-1]
    return Faces(rows, np.searchsorted(stored[:, 0], range(photos + 1)), stored[:, -1].astype(int))


def picked_albums(exact=False):
    """The 20 albums with several summaries each: six with photos, then those with embeddings."""
    against = {(r["album"], r["photo"]): int(r["votes"]) for r in rows("albums/rejects.csv")}
    albums = []
    with AlbumLoader(Options(exact=exact), SILENT) as loader:
        for picked in read_picks(shared() / "albums/picks.csv"):
            album = loader.load(find_files(picked.folder))
            _, references = picked.match(album.photos)
            rejects = [against.get((picked.name, photo.path.name), 0) for photo in album.photos]
            votes = _votes(references, len(rejects)) - rejects
            arrays = album.embeddings, np.full(len(votes), np.nan), album.quality
            seen = {"album": album, "middle": album.columns["middle"], "faces": album.faces}
            albums.append(
                Rated(picked.name, picked.name, *arrays, references, votes, votes, **seen)
            )
    owners = {row["album"]: row["source"].split("/")[0] for row in rows("embeddings/labels.csv")}
    picks = defaultdict(lambda: defaultdict(list))
    for row in rows("embeddings/picks.csv"):
        picks[row["album"]][row["picker"]].append(int(row["photo"]))
    for name, by_picker in picks.items():
        stored, references = np.load(shared() / f"embeddings/{name}.npz"), [*by_picker.values()]
        votes = _votes(references, len(stored["seconds"]))
        arrays = stored["embeddings"], stored["seconds"], None
        albums.append(Rated(name, owners[name], *arrays, references, votes, votes))
    return albums


def _votes(references, count):
    return np.bincount(np.concatenate(references), minlength=count)


def probe_without(albums, owners):
    return fit_appeal([album.for_fitting for album in albums if album.owner not in owners])


def model_without(albums, owners):
    """The shipped model is centred on the labelled albums alone."""
    others = [
        album.embeddings for album in albums if album.is_labelled and album.owner not in owners
    ]
    return centred_on(load_model(), others)


def held_out_signals(albums):
    """Each album's signals, by a probe and an event model that saw no album of its owner."""
    owners, fits = sorted({album.owner for album in albums}), {}
    for left_out in (owners[fold::FOLDS] for fold in range(FOLDS)):
        fit = probe_without(albums, left_out), model_without(albums, left_out)
        fits |= dict.fromkeys(left_out, fit)
    return [album.signals(*fits[album.owner]) for album in albums]


def mixture_from(albums, progress=SILENT):
    """Appeal is held out here too, so the weights trust it as far as it deserves on new albums."""
    examples = [
        ReferencedAlbum(album.name, signals, tuple(map(tuple, album.references)))
        for album, signals in zip(albums, held_out_signals(albums), strict=True)
    ]
    learned = learn_mixture(training_examples_from(examples, progress, OFFERED), SETTINGS, progress)
    weights = {name: (1 - APPEAL_SHARE) * weight for name, weight in learned.weights.items()}
    weights["importance/appeal"] = weights.get("importance/appeal", 0) + APPEAL_SHARE
    return replace(learned, weights=dict(sorted(weights.items(), key=lambda item: -item[1])))
