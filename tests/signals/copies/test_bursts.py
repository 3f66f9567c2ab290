"""`duplicates --bursts`: a burst is a retake."""

from datetime import datetime, timedelta

import numpy as np
import pytest
from PIL import Image
from skimage import data
from support import planted
from support.pictures import save_photo, xmp_packet

import albumtool

pytestmark = pytest.mark.slow

NOON = datetime(2024, 5, 1, 12)
CAT = Image.fromarray(data.chelsea())


def shoot(folder, pictures, seconds, cameras="A" * 9):
    return [
        save_photo(
            folder / f"{n}.jpg",
            picture,
            camera=camera,
            taken=(at is not None and NOON + timedelta(seconds=at)) or None,
        )
        for n, (picture, at, camera) in enumerate(zip(pictures, seconds, cameras, strict=False))
    ]


def bursts(folder):
    return [g for g in albumtool.duplicates(folder, bursts=True).groups if g.kind == "burst"]


@pytest.fixture
def shots():
    return planted.burst(CAT, np.random.default_rng(0), 5)


def test_retakes_go_but_not_one_with_stars_or_a_raw_file(tmp_path, shots):
    paths = shoot(tmp_path, shots, range(5))
    for path, stars in zip(paths, (5, 1), strict=False):
        path.with_suffix(".xmp").write_bytes(xmp_packet(xmp_Rating=stars))
    save_photo(paths[2].with_suffix(".dng"), taken=NOON)
    (burst,) = bursts(tmp_path)
    assert [burst.keep, *burst.also, *burst.extras] == paths and len(burst.extras) == 2


@pytest.mark.parametrize(
    ("seconds", "cameras"),
    [((0, 11), "AA"), ((0, 5 * 365 * 86400), "AA"), ((None, None), "AA"), ((0, 1), "AB")],
    ids=["a pause", "years apart", "undated", "two cameras"],
)
def test_it_takes_one_camera_and_ten_seconds(tmp_path, shots, seconds, cameras):
    shoot(tmp_path, shots, seconds, cameras)
    assert bursts(tmp_path) == []


def test_other_guests_in_a_photo_booth_are_no_retakes(tmp_path):
    faces = data.lfw_subset()[:6]
    booth = [Image.fromarray(data.astronaut()) for _ in faces]
    for frame, face in zip(booth, faces, strict=True):
        frame.paste(Image.fromarray(np.uint8(255 * face)).resize((100, 110)), (175, 65))
    shoot(tmp_path, booth, range(0, 12, 2))
    assert bursts(tmp_path) == []


def test_bills_make_no_burst(tmp_path):
    rng = np.random.default_rng(0)
    shoot(tmp_path, planted.burst(planted.receipt(rng), rng), range(4))
    assert bursts(tmp_path) == []
