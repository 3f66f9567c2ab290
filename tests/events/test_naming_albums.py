"""Occasions and labels, on the shipped model. Albums are made of its own captions."""

from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from albumtool.album.mixed_events import holds_several
from albumtool.errors import AlbumtoolError
from albumtool.events.labels import everyday
from albumtool.events.model_file import load_model, save_model
from albumtool.events.naming import SURE, name_album, naming_from
from albumtool.events.occasions import Occasion, log_odds_by_date
from albumtool.training.events.caption_bank import load_bank

MODEL, BANK = load_model(), load_bank()
CONFIG = MODEL.config
NAMES = [occasion.name for occasion in CONFIG.occasions]
VECTORS = dict(zip(BANK.sentences, MODEL.weights["scene_keys"], strict=True))


def album_of(occasion):
    kinds = [kind for kind in BANK.kinds if kind.occasion == occasion]
    return np.stack([VECTORS[s] for kind in kinds for s in kind.decisive + kind.typical][:24])


def named(config, logits, times):
    return naming_from(config, logits, log_odds_by_date(config.occasions, times))


def logits_for(*occasions):
    """Torn evenly among these."""
    logits = np.zeros(len(CONFIG.labels) + len(NAMES) + 1)
    logits[[len(CONFIG.labels) + NAMES.index(name) for name in occasions]] = 15
    return logits


def dated(start, count=10, hours=0.2):
    return [datetime.fromisoformat(start) + timedelta(hours=hours * n) for n in range(count)]


TREE = {each.name for each in CONFIG.occasions}


def branch(name):
    names = {name}
    for occasion in CONFIG.occasions:
        if occasion.parent in names:
            names.add(occasion.name)
    return [occasion for occasion in CONFIG.occasions if occasion.name in names]


def test_the_model_has_the_banks_occasions_and_most_are_named_within_their_branch():
    assert CONFIG.occasions == BANK.occasions
    taught = {kind.occasion for kind in BANK.kinds}
    assert len(taught) > 100
    named = {name: name_album(MODEL, album_of(name)).occasion for name in taught}
    right = [own for own, name in named.items() if name in {o.name for o in branch(own)}]
    assert len(right) > 0.9 * len(taught)


def test_an_occasion_outside_the_labels_has_none():
    naming = name_album(MODEL, album_of("Renovation"))
    assert naming.occasion == "Renovation"
    assert naming.scores.max() < CONFIG.threshold


@pytest.mark.parametrize(
    ("torn", "expected"),
    [
        (["Ski trip"], "Ski trip"),
        (["Ski trip", "Snow day"], "Winter trip"),
        (["Ski trip", "City trip"], "Trip"),
        (["Ski trip", "Wedding"], None),
    ],
)
def test_the_name_is_as_exact_as_the_evidence(torn, expected):
    assert named(CONFIG, logits_for(*torn), ()).occasion == expected


@pytest.mark.parametrize(
    ("torn", "times", "expected"),
    [
        (["Christmas", "Snow day"], dated("2024-02-17T10:00"), "Snow day"),
        (["Christmas", "Snow day"], dated("2024-12-25T10:00"), "Christmas"),
        (["Christmas", "Snow day"], dated("2024-01-07T10:00"), "Christmas"),
        (["Christmas"], dated("2024-07-25T10:00"), "Christmas"),
        (["Architecture tour", "City trip"], dated("2024-06-01T10:00", hours=18), "City trip"),
        (["Beach holiday", "Day at the beach"], dated("2024-06-01T10:00"), "Day at the beach"),
    ],
)
def test_the_date_and_length_are_evidence_but_no_proof(torn, times, expected):
    assert named(CONFIG, logits_for(*torn), times).occasion == expected


@given(st.integers(0, 10**6), st.floats(1, 12))
def test_no_label_contradicts_the_occasion(seed, spread):
    logits = np.random.default_rng(seed).normal(0, spread, len(logits_for()))
    naming = named(CONFIG, logits, ())
    assert ((naming.scores >= 0) & (naming.scores <= 1)).all()
    assert (naming.occasion is not None) == (naming.occasion_score >= SURE)
    assert naming.occasion or naming.scores.max() < SURE
    if (
        naming.occasion == everyday(CONFIG.labels[naming.scores.argmax()])
        and naming.occasion not in TREE
    ):
        assert (naming.scores > CONFIG.threshold).sum() == 1
    elif naming.occasion:
        allowed = {label for each in branch(naming.occasion) for label in each.labels + each.also}
        assert {*np.array(CONFIG.labels)[naming.scores > CONFIG.threshold]} <= allowed


def test_an_event_that_the_user_added_takes_its_albums_and_no_others():
    config = replace(CONFIG, labels=(*CONFIG.labels, "half-term camp"))
    plain = logits_for("Camping trip")
    for own, expected in ((5, "Half-term camp"), (-9, "Camping trip")):
        naming = named(config, np.insert(plain, len(CONFIG.labels), own), ())
        assert naming.occasion == expected
    assert naming.scores[:-1] == pytest.approx(named(CONFIG, plain, ()).scores, abs=1e-3)


@pytest.mark.parametrize(
    "change",
    [
        {"occasions": (Occasion("Hike", parent="Nowhere"), *CONFIG.occasions[1:])},
        {"occasions": (replace(CONFIG.occasions[0], labels=("Picnic",)), *CONFIG.occasions[1:])},
        {"calibration": CONFIG.calibration._replace(temperature=0)},
    ],
)
def test_a_file_with_impossible_occasions_is_refused(change, tmp_path):
    save_model(replace(MODEL, config=replace(CONFIG, **change)), tmp_path / "model")
    with pytest.raises(AlbumtoolError, match="its configuration is impossible"):
        load_model(tmp_path / "model")


def several(*parts):
    """Each part is embeddings, a first time, and the hours between its photos."""
    times = [time for rows, start, hours in parts for time in dated(start, len(rows), hours)]
    return holds_several(MODEL, np.concatenate([rows for rows, _, _ in parts]), times)


def test_a_long_trip_a_wrong_clock_and_a_renovation_are_one_event_each():
    city, beach, work = album_of("City trip"), album_of("Beach holiday"), album_of("Renovation")
    assert not several((city, "2024-06-01", 8), (beach, "2024-06-11", 8))
    assert not several((city, "2024-06-01", 1), (city[::2], "2001-01-01", 1))
    assert not several((city, "2024-06-01", 1), (beach[:1], "2001-01-01", 1))
    assert not several((work, "2024-01-01", 24 * 7))


@pytest.mark.parametrize(
    ("starts", "is_several"),
    [
        (["2024-06-01"] * 5, True),
        ([None] * 5, True),
        (["2024-06-01"] * 3 + [None] * 2, True),
        (["2024-06-01", "2024-06-02", "2024-06-03", "2024-06-04", None], False),  # a trip's days
    ],
)
def test_unlike_folders_are_several_events_where_dates_cannot_tell(starts, is_several):
    names = "Ski trip", "Wedding", "Zoo", "Graduation", "Protest"
    embeddings = np.concatenate([album_of(name)[:10] for name in names])
    times = [time for start in starts for time in (dated(start) if start else [None] * 10)]
    folders = [Path(name) for name in names for _ in range(10)]
    assert holds_several(MODEL, embeddings, times, folders) == is_several
