import io
from itertools import combinations

import numpy as np
import pytest
from PIL import Image
from skimage import data
from support.pictures import encode, exif_tags
from support.resaves import other_frames, resave

from albumtool.photos import same_frame
from albumtool.photos.decode import load
from albumtool.photos.formats.jpeg import picture_alone
from albumtool.photos.frame_verdict import Verdict
from albumtool.photos.same_frame import Comparer, shows_one_frame

PHOTOS = [Image.fromarray(each()) for each in (data.astronaut, data.chelsea, data.coffee)]


@pytest.mark.parametrize("seed", range(12))
def test_a_copy_is_the_same_frame_and_a_next_frame_or_an_edit_is_not(seed):
    rng, photo = np.random.default_rng(seed), PHOTOS[seed % 3]
    assert shows_one_frame(photo, Image.open(io.BytesIO(resave(photo, rng)[1])).convert("RGB"))
    assert [
        n for n, frame in other_frames(photo, rng).items() if shows_one_frame(photo, frame)
    ] == []


@pytest.mark.parametrize(("suffix", "quality"), [(".jpg", 50), (".jpg", 95), (".png", 0)])
def test_the_source_is_known_even_where_its_copy_is_the_larger_file(tmp_path, suffix, quality):
    (source := tmp_path / "a.jpg").write_bytes(encode(PHOTOS[0], options={"quality": 80}))
    content = encode(Image.open(source), suffix, options={"quality": quality})
    (copy := tmp_path / f"b{suffix}").write_bytes(content)
    assert Comparer().compare(source, copy, True) is Verdict.FIRST_IS_SOURCE
    assert Comparer().compare(copy, source, True) is Verdict.SECOND_IS_SOURCE


def test_equal_pixels_name_a_source_only_if_they_were_saved_differently(tmp_path):
    (source := tmp_path / "a.jpg").write_bytes(encode(PHOTOS[0], options={"quality": 80}))
    (tagged := tmp_path / "b.jpg").write_bytes(source.read_bytes() + b"a trailer")
    Image.open(source).save(lossless := tmp_path / "c.png")
    comparer = Comparer()
    assert comparer.compare(source, tagged, True) is Verdict.SAME
    tags = Image.Exif()
    tags[0x0112] = 3  # upside down
    (turned := tmp_path / "d.jpg").write_bytes(picture_alone(source.read_bytes(), tags.tobytes()))
    assert comparer.compare(source, turned, True) is Verdict.DIFFERENT
    assert comparer.compare(lossless, source, True) is Verdict.SECOND_IS_SOURCE
    assert comparer.compare(tagged, lossless, True) is Verdict.FIRST_IS_SOURCE


def test_copies_that_differ_only_in_their_tags_are_decoded_as_one(tmp_path, monkeypatch):
    original = encode(PHOTOS[0], options={"quality": 80})
    copies = [tmp_path / f"{number}.jpg" for number in range(4)]
    for copy in copies:
        copy.write_bytes(picture_alone(original, exif_tags(camera=copy.stem).tobytes()))
    (smaller := tmp_path / "small.jpg").write_bytes(encode(PHOTOS[0].reduce(2)))
    decoded = []
    monkeypatch.setattr(same_frame, "load", lambda *asked: decoded.append(asked[0]) or load(*asked))

    comparer = Comparer()
    for first, second in combinations([*copies, smaller], 2):
        assert comparer.compare(first, second, second != smaller) is Verdict.SAME
    assert decoded == [copies[0], smaller]
