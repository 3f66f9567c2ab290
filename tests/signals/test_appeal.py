import subprocess
import sys
import tomllib

import numpy as np
import pytest
from PIL import Image, ImageFilter
from skimage import data
from support.faces import faces_of

from albumtool.arrays import standardised
from albumtool.backbone import vector_file
from albumtool.errors import AlbumtoolError
from albumtool.indexing.cache import Cache
from albumtool.indexing.quality import measure_quality
from albumtool.indexing.sentences import embed_sentences
from albumtool.signals.appeal import AppealModel, load_appeal, whiten
from albumtool.system.spreadsheet import read_rows
from albumtool.system.storage import shipped
from albumtool.training.summaries.appeal_fit import RatedAlbum, fit_appeal
from albumtool.training.summaries.summary_measures import spearman

WIDTH = 768


def unit(vectors):
    return (vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)).astype(np.float16)


def random_album(count, seed=0):
    rng = np.random.default_rng(seed)
    scenes = rng.normal(size=(5, WIDTH))
    return unit(scenes[np.arange(count) % 5] + 0.6 * rng.normal(size=(count, WIDTH)))


@pytest.mark.parametrize("count", [2, 50, 5000])
def test_scores_are_standardised_and_ignore_order(count):
    album = random_album(count)
    scores = load_appeal().score(album)
    assert (scores.mean(), scores.std()) == pytest.approx((0, 1), abs=1e-4)
    assert load_appeal().score(album[::-1])[::-1] == pytest.approx(scores, abs=1e-3)


@pytest.mark.parametrize("count", [0, 1, 3, 1000])
def test_identical_photos_all_score_zero(count):
    album = random_album(1).repeat(count, axis=0)
    quality = measure_quality(Image.new("RGB", (8, 8)))[None].repeat(count, axis=0)
    assert load_appeal().score(album, quality).tolist() == [0] * count


@pytest.mark.parametrize("times", [20, 200])
def test_scores_mean_the_same_in_an_album_many_times_the_size(times):
    album = random_album(50)
    large = load_appeal().score(album.repeat(times, axis=0))
    assert large[::times] == pytest.approx(load_appeal().score(album), abs=1e-3)


def test_whitening_weakens_what_varies_most_in_the_album():
    scene, detail, absent = np.eye(WIDTH)[:3]
    album = np.outer([1, 1, -1, -1], scene) + np.outer([0.1, -0.1, 0.1, -0.1], detail)
    kept = [whiten(direction, album) @ direction for direction in (scene, detail, absent)]
    assert kept == pytest.approx([1 / 3, 0.98, 1], abs=0.01)


def test_blur_and_bad_exposure_cost_appeal():
    sound = Image.fromarray(data.astronaut())
    spoilt = [
        sound.filter(ImageFilter.GaussianBlur(2)),
        sound.point(lambda level: level // 4),
        sound.point(lambda level: level * 4),
    ]
    quality = np.array([measure_quality(image) for image in (sound, *spoilt)])
    scores = load_appeal().score(random_album(1).repeat(4, axis=0), quality)
    assert (scores[0] > scores[1:]).all()


def test_fitting_learns_a_taste_that_no_prompt_names():
    taste = unit(np.random.default_rng(99).normal(size=WIDTH))

    def rated(seed):
        liking = np.random.default_rng(seed).normal(size=60)
        return RatedAlbum(unit(random_album(60, seed + 50) + 0.1 * np.outer(liking, taste)), liking)

    unseen = rated(10)
    unvoted = RatedAlbum(random_album(9), np.zeros(9))
    fitted = fit_appeal([*map(rated, range(10)), unvoted])
    assert spearman(fitted.score(unseen.embeddings), unseen.votes) > 0.6
    assert spearman(fit_appeal([unvoted]).score(unseen.embeddings), unseen.votes) < 0.4


def test_the_probe_beats_its_prompts_on_albums_that_it_has_not_seen(shared):
    rows = read_rows(shared / "embeddings/picks.csv", {"album": (), "photo": ()})
    albums = []
    for name in sorted({row.cells["album"] for row in rows}):
        embeddings = np.load(shared / f"embeddings/{name}.npz")["embeddings"]
        picks = [int(row.cells["photo"]) for row in rows if row.cells["album"] == name]
        albums.append(RatedAlbum(embeddings, np.bincount(picks, minlength=len(embeddings))))

    def ranking(model_for):
        return np.mean([spearman(model_for(a).score(a.embeddings), a.votes) for a in albums])

    held_out = ranking(lambda album: fit_appeal([other for other in albums if other is not album]))
    assert held_out > ranking(lambda _: fit_appeal([])) > 0.25


@pytest.mark.slow
def test_the_shipped_vectors_are_those_of_the_prompts():
    traits = tomllib.loads(shipped("appeal-prompts.toml").read_text("utf-8"))["traits"]
    assert len(load_appeal().traits) == len(traits)
    with Cache() as cache:
        pairs = [embed_sentences(pair, cache=cache) for pair in [*traits.values()][-1]]
    expected = np.mean([good - bad for good, bad in pairs], axis=0)
    assert load_appeal().traits[-1] == pytest.approx(expected, abs=1e-3)


def test_the_second_probe_scores_an_album_as_it_was_fitted():
    random = np.random.default_rng(0)
    albums = []
    for count in (40, 60, 50):
        middle, faces = (
            random.normal(size=(count, 768)),
            faces_of([[0] * (n % 3) for n in range(count)]),
        )
        embeddings = (rows := random.normal(size=(count, 768))) / np.linalg.norm(rows, axis=1)[
            :, None
        ]
        albums.append(RatedAlbum(embeddings, middle[:, 0] + np.diff(faces.starts), middle, faces))
    model, album = fit_appeal(albums), albums[0]
    weights = model.second / np.append(np.ones(2 * 768), np.full(9, 0.3))
    expected = standardised(model.score(album.embeddings) + standardised(album.seen @ weights))
    assert model.score(album.embeddings, None, album.middle, album.faces) == pytest.approx(
        expected, abs=1e-3
    )


def test_a_saved_model_loads_and_a_bad_file_is_named(tmp_path, monkeypatch):
    model = AppealModel(random_album(3), random_album(1)[0], np.ones(5))
    model.save(tmp_path / "good")
    assert np.array_equal(load_appeal(tmp_path / "good").probe, model.probe)
    (tmp_path / "cut").write_bytes((tmp_path / "good").read_bytes()[:-9])
    with monkeypatch.context() as patch:
        patch.setattr(vector_file, "FORMAT_VERSION", 99)
        model.save(tmp_path / "new")
    for name, cause in (("cut", "damaged"), ("gone", "missing"), ("new", "newer albumtool")):
        with pytest.raises(AlbumtoolError, match=f"{name} .*{cause}"):
            load_appeal(tmp_path / name)


def test_scoring_needs_no_torch():
    script = """
import sys, numpy
from albumtool.signals import appeal
from albumtool.signals import junk
appeal.load_appeal().score(numpy.eye(3, 768))
junk.find_junk(numpy.eye(3, 768), None, numpy.zeros(3, bool))
assert not {"torch", "transformers", "sklearn", "scipy"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_the_moments_are_the_traits_of_their_names():
    names = [*tomllib.loads(shipped("appeal-prompts.toml").read_text("utf-8"))["traits"]]
    traits = load_appeal().traits
    moments = load_appeal().trait_scores(traits / np.linalg.norm(traits, axis=1, keepdims=True))
    assert [names[scores.argmax()] for scores in moments.values()] == [*moments]
