import csv
from dataclasses import replace

import numpy as np
import pytest

from albumtool.events.model_file import load_model
from albumtool.events.naming import event_scores
from benchmarks.scene_centre import centred_on


def test_a_large_album_counts_no_more_than_a_small_one():
    small, large = np.random.default_rng(0).standard_normal((2, 5, 768))
    centres = [
        centred_on(load_model(), [small, np.tile(large, (times, 1))]).weights["scene_centre"]
        for times in (1, 40)
    ]
    assert centres[0].any() and centres[1] == pytest.approx(centres[0], abs=1e-5)


def test_the_shipped_centre_gives_better_scores_to_albums_that_are_not_in_it(shared):
    model = load_model()
    uncentred = replace(model, weights={**model.weights, "scene_centre": np.zeros(768, np.float32)})
    with (shared / "embeddings/labels.csv").open(encoding="utf-8") as file:
        labels = {row["album"]: row["labels"].split() for row in csv.DictReader(file)}
    albums = [np.load(shared / f"embeddings/{name}.npz")["embeddings"] for name in labels]
    truth = np.array([np.isin(model.config.labels, own) for own in labels.values()])

    def squared_error(model):
        return np.square([event_scores(model, album) for album in albums] - truth * 1.0).sum()

    assert squared_error(model) < squared_error(uncentred)
