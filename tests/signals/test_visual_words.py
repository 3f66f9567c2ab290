import hashlib

import numpy as np
import pytest
from PIL import Image
from skimage import data
from support.planted import burst

from albumtool.errors import AlbumtoolError
from albumtool.indexing.cache import Cache
from albumtool.photos.photo import Photo
from albumtool.signals import visual_words as words
from albumtool.signals import word_descriptors
from albumtool.signals.visual_words import VOCABULARY_SIZES, WORD_KINDS, visual_words

pytestmark = pytest.mark.slow

QUICK = ("colour", "superpixel")


def save(folder, images):
    photos = []
    for at, image in enumerate(images):
        image.save(path := folder / f"{at}.png")
        photos.append(Photo(path, hashlib.sha256(path.read_bytes()).hexdigest(), *image.size))
    return photos


@pytest.fixture
def pairs(tmp_path):
    """Two shots each of three scenes."""
    rng = np.random.default_rng(0)
    scenes = [Image.fromarray(scene()) for scene in (data.astronaut, data.chelsea, data.coffee)]
    return save(tmp_path, [shot for scene in scenes for shot in burst(scene, rng, 2)])


def test_shots_of_one_scene_share_the_most_words(pairs):
    bags = visual_words(pairs)
    assert tuple(bags) == WORD_KINDS
    for kind, bag in bags.items():
        assert bag.shape == (6, VOCABULARY_SIZES[kind])
        assert bag.min() >= 0
        assert bag.sum(axis=1) == pytest.approx(1)
        shared = np.minimum(bag[:, None], bag).sum(axis=2) - np.eye(6)
        assert shared.argmax(axis=1).tolist() == [1, 0, 3, 2, 5, 4], kind


def test_words_ignore_order_and_come_back_from_the_cache(pairs, tmp_path, monkeypatch):
    monkeypatch.setenv("ALBUMTOOL_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr(words, "VOCABULARY_PHOTOS", 4)
    with Cache() as cache:
        fresh = visual_words(pairs, QUICK, cache=cache)
    for photo in pairs:
        photo.path.unlink()
    with Cache() as cache:
        cached = visual_words(pairs[::-1], QUICK, cache=cache)
    for kind in QUICK:
        assert fresh[kind].sum(axis=1) == pytest.approx(1)
        assert np.array_equal(cached[kind][::-1], fresh[kind])


def test_plain_tiny_and_vanished_photos(tmp_path):
    shapes = {"red": (1, 1), "blue": (3000, 2), "green": (50, 50)}
    photos = save(tmp_path, [Image.new("RGB", size, colour) for colour, size in shapes.items()])
    photos[2].path.unlink()
    for bag in visual_words(photos, QUICK).values():
        assert bag.sum(axis=1) == pytest.approx([1, 1, 0])
        assert bag[0] @ bag[1] == 0


def test_a_patch_gives_its_most_frequent_colour_and_not_its_mean():
    pixels = np.full((240, 320, 3), (200, 10, 10), np.uint8)
    pixels[:, np.arange(320) % 10 < 4] = (0, 0, 255)
    colours = word_descriptors.colour_patches(Image.fromarray(pixels))["colours"]
    assert colours.tolist() == [[200, 10, 10]] * (24 * 32)


def test_deep_blocks_overlap_their_neighbours():
    tokens = np.tile(np.eye(1, 768, dtype=np.float32), (196, 1))
    tokens[14 * 7 + 1] = np.eye(2, 768)[1]
    blocks = word_descriptors.deep_blocks(tokens)["blocks"].reshape(10, 10, -1)
    rows, columns = np.nonzero(np.abs(blocks - blocks[0, 9]).max(axis=2) > 1e-3)
    assert (set(rows), set(columns)) == ({4, 5, 6}, {0, 1})


def test_a_missing_library_names_the_extra(monkeypatch):
    monkeypatch.setattr(words, "find_spec", lambda name: name != "cv2")
    words.check_words_available(["colour"])
    with pytest.raises(AlbumtoolError, match=r"pip install .+\[words\]"):
        visual_words([], ["superpixel"])
    with pytest.raises(AlbumtoolError, match="no visual words are called texture"):
        visual_words([], ["texture"])
