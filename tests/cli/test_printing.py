"""Books and calendars, read back with poppler."""

import calendar
import re
import shutil
import subprocess
from datetime import datetime, timedelta

import numpy as np
import pytest
from PIL import Image, ImageOps
from support.command import own_cache, run, run_json
from support.pictures import picture, save_photo

from albumtool.output.paper.sheets import Print
from albumtool.photos.photo import Photo

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs poppler"),
]
SIZES = ((1600, 1200), (1200, 1600), (1800, 1200), (500, 400))


@pytest.fixture(scope="module")
def album(tmp_path_factory):
    folder = tmp_path_factory.mktemp("secret-folder")
    for seed in range(16):
        taken = datetime(2024, 1, 5, 10) + timedelta(days=40 * (seed // 4), minutes=20 * seed)
        image = picture(seed).resize(SIZES[seed % 4])
        save_photo(folder / f"private{seed}.jpg", image, taken=taken, position=(48.2, 16.4))
    return folder


def poppler(tool, *arguments):
    done = subprocess.run([tool, *map(str, arguments)], capture_output=True, check=True, text=True)
    assert not done.stderr
    return done.stdout


def shown(pdf, album):
    """The name of the photo that each picture in the PDF is most like."""

    def middle(path, shape):
        return np.asarray(ImageOps.fit(Image.open(path), shape).resize((12, 12)), int)

    poppler("pdfimages", "-j", pdf, pdf.with_suffix(""))
    names = []
    for each in sorted(pdf.parent.glob(f"{pdf.stem}-*.jpg")):
        size = tuple(side // 8 for side in Image.open(each).size)
        assert not Image.open(each).getexif()
        own = middle(each, size)
        names.append(min(album.iterdir(), key=lambda p: np.abs(middle(p, size) - own).mean()).name)
    return names


@pytest.mark.parametrize("paper", ["a4", "letter", "square"])
def test_a_book_holds_each_pick_once_and_nothing_private(album, tmp_path, paper):
    pdf, title = tmp_path / "book.pdf", "#Ünï *Лето* $x$ <b>"
    options = "--k", 11, "--pdf", pdf, "--paper", paper, "--title", title
    picks = run_json("summarize", album, *options)["summary"]
    assert sorted(shown(pdf, album)) == sorted(p["path"].rpartition("/")[2] for p in picks)
    assert title in " ".join(poppler("pdftotext", pdf, "-").split())
    assert not re.search(rb"private\d|secret-folder", pdf.read_bytes())
    rows = [line.split() for line in poppler("pdfimages", "-list", pdf).splitlines()[2:]]
    assert all(row[5] == "icc" and 149 <= int(row[12]) <= 300 for row in rows)
    assert {line.split()[-5] for line in poppler("pdffonts", pdf).splitlines()[2:]} == {"yes"}


@pytest.mark.parametrize("start", ["monday", "sunday"])
def test_a_calendar_has_twelve_photos_and_the_right_days(album, tmp_path, start):
    pdf = tmp_path / "wall.pdf"
    run("summarize", album, "--calendar", 2028, "--week-start", start, "--pdf", pdf)
    assert len(set(shown(pdf, album)[-12:])) == 12
    assert re.search(r"Pages:\s+13\n", poppler("pdfinfo", pdf))
    page = poppler("pdftotext", "-bbox", "-f", 3, "-l", 3, pdf, "-")
    words = {w: float(x) for x, w in re.findall(r'xMin="([\d.]+)".*?>(\w+)<', page)}
    heads = [
        next(x for w, x in words.items() if w.title().startswith(d)) for d in calendar.day_abbr
    ]
    assert "February" in words
    assert np.argmin(heads) == (0 if start == "monday" else 6)
    columns = {d: sum(x < words[str(d)] + 8 for x in heads) for d in range(1, 30)}
    order = np.argsort(heads)
    assert {d: order[column - 1] for d, column in columns.items()} == {
        d: calendar.weekday(2028, 2, d) for d in columns
    }
    assert "30" not in words


def test_no_crop_cuts_a_face():
    rng = np.random.default_rng(0)
    for _ in range(500):
        (left, right), (top, bottom) = np.sort(rng.random((2, 2)))
        each = Print(Photo("a", "", *rng.integers(500, 4000, 2)), (left, top, right, bottom), None)
        window = each.window(each.stretched(rng.uniform(0.3, 3)))
        assert np.all(np.subtract((left, top, *window[2:]), (*window[:2], right, bottom)) > -1e-9)


@pytest.mark.parametrize(
    ("options", "said"),
    [(("--calendar", 99999, "--pdf", "a.pdf"), "year"), (("--pdf", "missing/x/a.pdf"), "a.pdf")],
)
def test_bad_input_costs_no_embedding(album, tmp_path, options, said):
    (tmp_path / "missing").write_text("a file")
    env, status = own_cache(tmp_path / "cache"), 2 if said == "year" else 1
    [line] = run(
        "summarize", album, *options, status=status, cwd=tmp_path, env=env
    ).err.splitlines()
    assert said in line


def test_a_very_long_title_stays_on_its_cover(album, tmp_path):
    run("summarize", album, "--k", 2, "--title", "Summer " * 400, "--pdf", tmp_path / "a.pdf")
    assert "…" in poppler("pdftotext", "-l", 1, tmp_path / "a.pdf", "-")


def test_someone_elses_pdf_is_not_replaced(album, tmp_path):
    (pdf := tmp_path / "a.pdf").write_bytes(b"%PDF-1.4 mine")
    run("summarize", album, "--pdf", pdf, status=1)
    assert pdf.read_bytes() == b"%PDF-1.4 mine"
