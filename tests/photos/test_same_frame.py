import io

import numpy as np
import pytest
from PIL import Image
from skimage import data
from support import planted
from support.pictures import encode
from support.resaves import other_frames, resave

from albumtool.photos.formats.jpeg import picture_alone
from albumtool.photos.frame_verdict import Verdict
from albumtool.photos.retakes import is_retake
from albumtool.photos.same_frame import Comparer, agrees_in_detail, shows_one_frame

PHOTOS = [Image.fromarray(each()) for each in (data.astronaut, data.chelsea, data.coffee)]


@pytest.mark.parametrize("seed", range(12))
def test_a_copy_is_the_same_frame_and_a_next_frame_or_an_edit_is_not(seed):
    rng, photo = np.random.default_rng(seed), PHOTOS[seed % 3]
    copy = Image.open(io.BytesIO(resave(photo, rng)[1])).convert("RGB")
    assert shows_one_frame(photo, copy) and agrees_in_detail(photo, copy)
    assert [
        n for n, frame in other_frames(photo, rng).items() if shows_one_frame(photo, frame)
    ] == []


@pytest.mark.parametrize(("suffix", "quality"), [(".jpg", 50), (".jpg", 95), (".png", 0)])
def test_the_source_is_known_even_where_its_copy_is_the_larger_file(tmp_path, suffix, quality):
    (source := tmp_path / "a.jpg").write_bytes(encode(PHOTOS[0], options={"quality": 80}))
    content = encode(Image.open(source), suffix, options={"quality": quality})
    (copy := tmp_path / f"b{suffix}").write_bytes(content)
    assert Comparer().compare(source, copy) is Verdict.FIRST_IS_SOURCE
    assert Comparer().compare(copy, source) is Verdict.SECOND_IS_SOURCE


def test_equal_pixels_name_a_source_only_if_they_were_saved_differently(tmp_path):
    (source := tmp_path / "a.jpg").write_bytes(encode(PHOTOS[0], options={"quality": 80}))
    (tagged := tmp_path / "b.jpg").write_bytes(source.read_bytes() + b"a trailer")
    Image.open(source).save(lossless := tmp_path / "c.png")
    comparer = Comparer()
    assert comparer.compare(source, tagged) is Verdict.EQUAL
    tags = Image.Exif()
    tags[0x0112] = 3  # upside down
    (turned := tmp_path / "d.jpg").write_bytes(picture_alone(source.read_bytes(), tags.tobytes()))
    assert comparer.compare(source, turned) is Verdict.SECOND_IS_SOURCE  # the other lost its tag
    assert comparer.compare(lossless, source) is Verdict.SECOND_IS_SOURCE
    assert comparer.compare(tagged, lossless) is Verdict.FIRST_IS_SOURCE


@pytest.mark.parametrize("seed", range(3))
def test_a_retake_may_move_but_shows_nobody_else(tmp_path, seed):
    rng, photo = np.random.default_rng(seed), PHOTOS[seed]
    [again] = planted.burst(photo, rng, 1)
    other = again.copy()
    other.paste(PHOTOS[seed - 1].resize((70, 70)), (200, 100))
    for name, image in {"a": photo, "again": again, "other": other}.items():
        image.save(tmp_path / f"{name}.jpg")
    assert is_retake(tmp_path / "a.jpg", tmp_path / "again.jpg")
    assert not is_retake(tmp_path / "a.jpg", tmp_path / "other.jpg")
