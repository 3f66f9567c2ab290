import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter, ImageFont
from skimage import data
from support import planted
from support.pictures import xmp_packet
from support.vectors import embed_images

import albumtool
from albumtool.album.files import find_files
from albumtool.album.loader import AlbumLoader
from albumtool.album.options import Options
from albumtool.backbone.embedder import choose_embedder
from albumtool.indexing.quality import measure_quality
from albumtool.progress import SILENT
from albumtool.signals.junk import find_junk

pytestmark = pytest.mark.slow

PORTRAIT, CAT = Image.fromarray(data.astronaut()), Image.fromarray(data.chelsea())


def scorer(*images, from_camera=False):
    images = [planted.as_jpeg(image) for image in images]
    quality = np.array([measure_quality(image) for image in images])
    embeddings = embed_images(choose_embedder(), images)
    return find_junk(embeddings, quality, np.full(len(images), from_camera)).tolist()


@pytest.fixture
def rng():
    return np.random.default_rng(7)


def test_screenshots(rng):
    screens = [make(rng) for make in planted.SCREENSHOTS] + [planted.web_page(rng, CAT)]
    assert scorer(*screens) == ["screenshot"] * 6


def test_a_camera_takes_no_screenshots_but_does_photograph_paper(rng):
    pictures = [planted.street_map(rng), planted.receipt(rng), planted.letter(rng)]
    assert scorer(*pictures, from_camera=True) == ["", "document", "document"]


def test_memes_are_junk_and_a_menu_is_not(rng):
    memes = [planted.meme(rng, photo) for photo in (CAT, PORTRAIT) * 3]
    assert scorer(*memes).count("meme") >= 5  # the benchmark finds four in five
    assert scorer(planted.menu(rng), from_camera=True) == [""]


def test_empty_frames(rng):
    plain = [Image.new("RGB", (640, 480), colour) for colour in ("black", "white")]
    assert scorer(planted.black_frame(rng), *plain) == ["black frame", "black frame", "blank frame"]


def test_blurred_shots(rng):
    blurs = (planted.defocused, planted.shaken)
    assert scorer(*(blur(p, rng) for blur in blurs for p in (PORTRAIT, CAT))) == ["blurred"] * 4


def test_darkness_writing_and_a_soft_background_are_no_fault():
    moon = Image.new("RGB", (800, 600), "black")
    ImageDraw.Draw(moon).circle((500, 200), 18, "#eeeedd")
    sign = Image.fromarray(data.rocket())
    draw = ImageDraw.Draw(sign)
    draw.rectangle((80, 80, 560, 300), "#554433")
    draw.text((320, 190), "WELCOME TO\nTHE CAPE", "white", ImageFont.load_default(52), "mm")
    bokeh = PORTRAIT.filter(ImageFilter.GaussianBlur(9))
    bokeh.paste(PORTRAIT.crop((160, 60, 290, 200)), (160, 60))
    dim = PORTRAIT.point(lambda level: level // 5)
    assert scorer(moon, sign, bokeh, dim, CAT) == [""] * 5


def test_no_photo_of_a_dark_concert_is_junk(shared):
    with AlbumLoader(Options(), SILENT) as loader:
        reasons = loader.load(find_files(shared / "albums/Show")).junk
    assert set(reasons) == {""}


def test_false_alarms_are_rare_on_real_albums(shared):
    embeddings = np.concatenate([np.load(f)["embeddings"] for f in shared.glob("embeddings/*.npz")])
    reasons = find_junk(embeddings, None, np.zeros(len(embeddings), bool))
    assert (reasons != "").mean() < 0.003


def test_no_photos():
    assert find_junk(np.empty((0, 768), np.float16), None, np.empty(0, bool)).shape == (0,)


def test_junk_lists_no_keepers(tmp_path, rng):
    pages = {
        f"page {n}": make(rng) for n, make in enumerate([planted.contract, planted.diary_page] * 3)
    }
    keepers = {f"sky {n}": planted.starry_sky(rng) for n in range(4)}
    keepers |= {f"soft {n}": CAT.filter(ImageFilter.GaussianBlur(n)) for n in (2, 4)}
    keepers["starred"] = planted.chat(rng)
    junk = {
        "black": planted.black_frame(rng),
        "white": Image.new("RGB", (640, 480), "white"),
        "screen": planted.settings(rng),
        "smear": PORTRAIT.filter(ImageFilter.GaussianBlur(20)),
    }
    for name, image in (pages | keepers | junk).items():
        image.save(tmp_path / f"{name}.jpg", quality=90)
    (tmp_path / "starred.xmp").write_bytes(xmp_packet(xmp_Rating=1))

    def listed(**more):
        return {each.path.stem for each in albumtool.junk(tmp_path, **more).junk}

    assert listed() == {*junk} and {*junk, "page 0", "page 1"} <= listed(documents=True)
