"""The development albums that have labels, and what the event model fits to them."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta

import numpy as np
from rated import rows, shared
from scene_centre import centred_on
from scipy.optimize import minimize

from albumtool.album.files import find_files
from albumtool.album.loader import AlbumLoader
from albumtool.album.options import Options
from albumtool.events.naming import naming_from
from albumtool.events.occasions import log_odds_by_date
from albumtool.events.peta import Calibration
from albumtool.events.predict import album_logits
from albumtool.progress import SILENT

START = Calibration(temperature=1.0, label_weight=0.5, occasion_weight=0.5, shift=0.0)
INT8_COSINE = 0.996  # between a photo's embeddings in int8 and in fp32


@dataclass(frozen=True, eq=False)
class Named:
    name: str
    owner: str
    embeddings: np.ndarray
    seconds: np.ndarray  # from the first photo; the files hold no dates
    labels: tuple[str, ...]
    occasion: str = ""  # the album's own name

    def times(self, start=datetime(2020, 1, 1)):
        return [None if np.isnan(s) else start + timedelta(seconds=float(s)) for s in self.seconds]


def new_albums():
    """The 73 that have their owners' names."""
    return [_stored("labelled", row, row["owner"]) for row in rows("labelled/albums.csv")]


def first_albums():
    """The 29 that were in view when the captions were first written."""
    albums = []
    with AlbumLoader(Options(), SILENT) as loader:
        for folder in sorted(shared().glob("albums/*/*/")):
            embeddings, label = loader.load(find_files(folder)).embeddings, folder.parent.name
            undated, name = np.full(len(embeddings), np.nan), f"{label}/{folder.name}"
            albums.append(Named(name, name, embeddings, undated, (label,)))
    listed = rows("embeddings/labels.csv")
    return albums + [_stored("embeddings", row, row["source"].split("/")[0]) for row in listed]


def _stored(folder, row, owner):
    stored = np.load(shared() / folder / f"{row['album']}.npz")
    arrays, labels = (stored["embeddings"], stored["seconds"]), tuple(row["labels"].split())
    return Named(row["album"], owner, *arrays, labels, row.get("occasion", ""))


def without_seasons(config):
    """For albums whose length is known and whose date is not."""
    return replace(config, occasions=tuple(replace(each, dates=()) for each in config.occasions))


def rounded_otherwise(embeddings, rng):
    """As another processor might embed the same photos."""
    spread = ((1 / INT8_COSINE**2 - 1) / embeddings.shape[1]) ** 0.5
    moved = embeddings + rng.normal(0, spread, embeddings.shape)
    return (moved / np.linalg.norm(moved, axis=1, keepdims=True)).astype(np.float32)


def fitted(model, new, first):
    """Centred on the new albums, and calibrated on all, with the noise of another processor."""
    model, rng = centred_on(model, [album.embeddings for album in new]), np.random.default_rng(0)
    logits = {a: album_logits(model, rounded_otherwise(a.embeddings, rng)) for a in new + first}
    calibration = fit_calibration(model.config, logits)
    return replace(model, config=replace(model.config, calibration=calibration))


def fit_calibration(config, logits):
    """The least cross-entropy between the labels' scores and the labels of `logits`' albums."""
    config = without_seasons(config)
    truth = np.array([[label in album.labels for label in config.labels] for album in logits])
    examples = [(row, log_odds_by_date(config.occasions, a.times())) for a, row in logits.items()]

    def cost(numbers):
        tried = replace(config, calibration=Calibration(*numbers))
        scores = np.array([naming_from(tried, *example).scores for example in examples])
        # The floor keeps one label that no occasion explains from deciding the fit.
        likelihoods = np.where(truth, scores, 1 - scores) + 0.002
        return -np.log(likelihoods).sum() + np.square(numbers - START).sum()

    bounds = [(0.3, 5), (0, 3), (0, 3), (-5, 5)]
    return Calibration(*minimize(cost, START, bounds=bounds, tol=1e-5).x.round(3).tolist())
