from pathlib import Path

import pytest

from albumtool import Options, UsageError, classify
from albumtool.events.model_file import load_model
from albumtool.indexing.cache import Cache
from albumtool.indexing.sentences import embed_sentences
from albumtool.training.evaluate_events import evaluate_events
from albumtool.training.events.bank_extension import extend_bank, sentences_to_embed
from albumtool.training.events.caption_bank import load_bank
from albumtool.training.events.events_file import NewEvent, read_new_events
from albumtool.training.events.recipe import Recipe
from albumtool.training.train import train

pytestmark = pytest.mark.slow

FILES = Path(__file__).parent / "new_events"


def extended(events):
    bank, sentences = load_bank(), sentences_to_embed(events)
    vectors = dict(zip(bank.sentences, load_model().weights["scene_keys"], strict=True))
    with Cache() as cache:
        vectors |= zip(sentences, embed_sentences(sentences, cache=cache), strict=True)
    return extend_bank(bank, events, vectors)


def test_two_albums_get_the_new_events_and_the_other_four_keep_their_labels(shared, tmp_path):
    trained = train(FILES / "terse-among-others.toml", tmp_path / "m")

    assert trained.labels[:23] == load_model().config.labels
    options = Options(model=trained.path)
    renamed = {"PersonalSports": "skateboarding", "Show": "rock concert"}
    albums = sorted((shared / "albums").glob("*/*/"))
    expected = [renamed.get(album.parent.name) or classify(album).label for album in albums]
    assert [classify(album, options=options).label for album in albums] == expected
    assert len(evaluate_events(shared / "albums", options=options).albums[0].baseline) == 28


def test_only_a_narrower_name_takes_over_old_kinds_and_nothing_is_lost():
    events = read_new_events(FILES / "vague-and-absent.toml")
    extension = extended(events)
    assert extension.parents == {"safari": "NatureTrip", "ski trip": "PersonalSports"}
    assert extension.bank.labels == (*load_bank().labels, *(event.name for event in events))
    assert {*extension.bank.sentences} > {*load_bank().sentences}


def test_an_old_label_under_another_spelling_gains_a_kind():
    bank = extended([NewEvent("city trip", ("a tram in Lisbon",))]).bank
    assert bank.labels == load_bank().labels
    assert [k.label for k in bank.kinds if k.decisive == ("a tram in Lisbon",)] == ["UrbanTrip"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"recipe": Recipe(backbone="resnet50.a1_in1k")}, "reads no text"),
        ({"recipe": Recipe(from_scratch=True)}, "--from-scratch is for training on albums"),
        ({"split": "train.txt"}, "a split list is for training on albums"),
        ({"options": Options(model="mine")}, "added to the shipped model"),
    ],
)
def test_options_for_albums_are_refused_not_ignored(tmp_path, arguments, cause):
    with pytest.raises(UsageError, match=cause):
        train(FILES / "plain.toml", tmp_path / "m", **arguments)
