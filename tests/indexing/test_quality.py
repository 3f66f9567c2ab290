import numpy as np
import pytest
from PIL import Image, ImageFilter
from skimage import data
from support.planted import as_jpeg, chat, defocused, shaken

from albumtool.indexing.quality import Quality, measure_quality

PORTRAIT = Image.fromarray(data.astronaut())


def sharpness(image):
    return measure_quality(as_jpeg(image))[Quality.SHARPNESS]


def test_sharpness_falls_with_each_step_of_blur():
    steps = [sharpness(PORTRAIT.filter(ImageFilter.GaussianBlur(r))) for r in (0, 1, 2, 4)]
    assert steps[0] > 0.6
    assert all(np.diff(steps) < -0.1)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("blur", [shaken, defocused])
def test_neither_grain_nor_the_angle_of_a_shake_hides_blur(blur, seed):
    assert sharpness(blur(PORTRAIT, np.random.default_rng(seed))) < 0.4


def test_darkness_a_soft_background_and_a_plain_sky_are_not_blur():
    subject = PORTRAIT.crop((140, 40, 320, 220))
    portrait = PORTRAIT.filter(ImageFilter.GaussianBlur(9))
    sky = Image.new("RGB", PORTRAIT.size, "skyblue")
    for scene in (portrait, sky):
        scene.paste(subject, (140, 40))
    for scene in (PORTRAIT.point(lambda level: level // 4), portrait, sky):
        assert sharpness(scene) > 0.75 * sharpness(PORTRAIT)


def test_the_size_of_the_decode_hardly_matters():
    sizes = [PORTRAIT.resize((side, side), Image.Resampling.LANCZOS) for side in (240, 400, 670)]
    assert np.ptp([measure_quality(image) for image in sizes], axis=0).max() < 0.08


def test_exposure_and_colour_of_a_known_picture():
    image = Image.new("RGB", (448, 448), "black")
    image.paste("white", (0, 0, 112, 448))
    image.paste("red", (112, 0, 224, 448))
    lumas = np.array([1, 0.299, 0, 0])
    expected = [lumas.mean(), 1, lumas.std(), 0.5, 0.25, 0.25, 0.5]
    assert measure_quality(image)[Quality.BRIGHTNESS :] == pytest.approx(expected, abs=0.02)


def test_a_screen_is_flatter_than_a_photo():
    screen = as_jpeg(chat(np.random.default_rng(0)))
    assert measure_quality(screen)[Quality.FLAT] > 0.6
    assert measure_quality(PORTRAIT)[Quality.FLAT] < 0.1


@pytest.mark.parametrize("size", [(1, 1), (3, 5000), (9000, 224), (33, 31)])
def test_any_shape_gives_values_in_range(size):
    noise = np.random.default_rng(0).integers(0, 256, (*size[::-1], 3), np.uint8)
    for image in (Image.fromarray(noise), Image.new("RGB", size)):
        values = measure_quality(image)
        assert (values.dtype, values.shape) == (np.float32, (len(Quality),))
        assert ((values >= 0) & (values <= 1)).all()
