import json

import pytest

from albumtool.errors import AlbumtoolError
from albumtool.summary.mixture import Mixture, load_mixture, save_mixture


def content(**changes):
    whole = {"format": "albumtool-mixture", "version": 1, "components": {"importance/appeal": 1}}
    return json.dumps(whole | changes).encode()


def test_the_shipped_mixture_is_learned_small_and_needs_no_pixels():
    mixture = load_mixture()
    assert mixture.training["albums"] == 93
    assert len(mixture.weights) <= 13 and mixture.word_kinds == ()


def test_a_saved_mixture_loads_and_names_its_words(tmp_path):
    weights = {"feature_coverage/deep/sqrt/plain": 0.25, "sum_coverage/colour/1/appeal": 0.75}
    save_mixture(Mixture(weights, {"seed": 3}), tmp_path / "mine.json")
    loaded = load_mixture(tmp_path / "mine.json")
    assert loaded == Mixture(weights, {"seed": 3})
    assert loaded.word_kinds == ("colour", "deep")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_edited_weights_are_scaled_to_sum_to_one(tmp_path, encoding):
    weights = {"importance/appeal": 3, "importance/attention": 1, "importance/high_appeal": 0}
    (tmp_path / "m.json").write_text(content(components=weights).decode(), encoding)
    assert load_mixture(tmp_path / "m.json").weights == {
        "importance/appeal": 0.75,
        "importance/attention": 0.25,
    }


@pytest.mark.parametrize(
    ("raw", "cause"),
    [
        (b"", "line 1 is not valid JSON"),
        (b'{\n"format": "albumtool-mixture",\n"version', "line 3 is not valid JSON"),
        (b"\xff\xd8\xff\xe0", "not a text file"),
        (b"[1]", "not a file that `albumtool learn` writes"),
        (b"[" * 100_000, "cannot use the mixture"),
        (b" " * 2_000_000, "over 1 MB"),
        (content(version=2), "version 2, is newer; upgrade"),
        (content(version="one"), "version is missing or damaged"),
        (content(components=[]), "lists no components"),
        (content(components={}), "no component has any weight"),
        (content(components={"magic": 1}), "unknown component, 'magic'"),
        (content(components={"importance/appeal": -1}), "weight of importance/appeal"),
        (content(components={"importance/appeal": float("nan")}), "weight of importance/appeal"),
        (content(components={"importance/appeal": "1"}), "weight of importance/appeal"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_damaged_file_gets_its_cause(tmp_path, raw, cause):
    (tmp_path / "bad.json").write_bytes(raw)
    with pytest.raises(AlbumtoolError, match=f"bad.json.*{cause}|{cause}.*bad.json"):
        load_mixture(tmp_path / "bad.json")


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(AlbumtoolError, match=r"cannot read the mixture .*gone\.json"):
        load_mixture(tmp_path / "gone.json")
