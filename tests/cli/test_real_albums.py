"""The three verbs on real photos."""

import shutil

import numpy as np
import pytest
from PIL import Image
from support import planted
from support.command import digest, run, run_json
from support.pictures import save_photo
from support.vectors import embed_images

import albumtool
from albumtool.backbone.embedder import choose_embedder
from albumtool.indexing.sentences import embed_sentences

pytestmark = pytest.mark.slow


@pytest.fixture
def graduation(shared):
    return next((shared / "albums" / "Graduation").iterdir())


def test_the_event_comes_from_the_pixels_and_is_the_same_for_every_verb(graduation, tmp_path):
    album = shutil.copytree(graduation, tmp_path / "Wedding")
    assert run("classify", album).out.split("\t")[1] == "Graduation"
    assert run_json("summarize", album)["event"] == "Graduation"
    assert albumtool.rank(album).event == "Graduation"
    assert len(albumtool.summarize(list(album.iterdir()), 5).picks) == 5


def test_scans_and_screenshots_are_no_event(tmp_path):
    rng = np.random.default_rng(0)
    for number in range(8):
        (planted.receipt if number % 2 else planted.chat)(rng).save(tmp_path / f"{number}.png")
    assert run("classify", tmp_path).out.split("\t")[1] == "Unsure"
    assert len(run("summarize", tmp_path, "--k", 3).out.splitlines()) == 3


def test_clutter_does_not_change_the_summary(graduation, tmp_path):
    album = shutil.copytree(graduation, tmp_path / "album", copy_function=shutil.copyfile)
    album.chmod(0o755)
    first, second, third = sorted(album.iterdir())[:3]
    for folder in (".thumbnails", "@eaDir", "#recycle", "$RECYCLE.BIN", "copies", "folder.jpg"):
        (album / folder).mkdir()
        if folder not in ("copies", "folder.jpg"):
            save_photo(album / folder / "hidden.jpg", seed=1)
    (album / f"._{first.name}").write_bytes(b"\0\5\26\7")
    (album / "half.jpg").write_bytes(first.read_bytes()[:9000])
    (album / "empty.jpg").touch()
    (album / "clip.mov").write_bytes(b"video")
    (album / "notes.txt").write_text("hello")
    (album / "link.jpg").symlink_to(second)
    (album / "loop").symlink_to(album)
    (album / "dangling.jpg").symlink_to("nowhere")
    shutil.copyfile(second, album / "copies" / second.name)
    first.with_suffix(".MOV").write_bytes(b"live")
    save_photo(third.with_suffix(".dng"), Image.open(third))
    save_photo(album / "binned.jpg", seed=2)
    (album / "binned.jpg.json").write_text('{"title": "binned.jpg", "trashed": true}')

    def picks(folder):
        result = run_json("summarize", folder)
        return result["count"], {(digest(p["path"]), p["gain"]) for p in result["summary"]}

    assert picks(album) == picks(graduation)


def test_about_leans_toward_the_subject(shared):
    album = next((shared / "albums" / "ThemePark").iterdir())
    (subject,) = embed_sentences(["a sports car"])

    def likeness(*arguments):
        paths = run("summarize", album, "--k", 6, *arguments).out.splitlines()
        photos = (Image.open(path).convert("RGB") for path in paths)
        return (embed_images(choose_embedder(), photos) @ subject).mean()

    assert likeness("--about", "sports cars") > likeness() + 0.01


def test_a_folder_of_several_events_gets_no_name_and_no_keyword(shared, tmp_path):
    year = tmp_path / "2024"
    for month, label in enumerate(("Graduation", "ThemePark", "Birthday"), start=3):
        (year / label).mkdir(parents=True)
        album = sorted((shared / "albums" / label).iterdir())[0]
        # The graduation's first photos show only its band.
        for minute, photo in enumerate(sorted(album.glob("*.jpg"))[-12:]):
            taken = f"2024-{month:02}-10T14:{4 * minute:02}:00"
            save_photo(year / label / photo.name, Image.open(photo), taken=taken)

    one = run_json("classify", year / "Graduation")
    assert (one["labels"], one["occasion"], one["several"]) == (["Graduation"], "Graduation", False)
    whole = run_json("classify", year)
    assert (whole["labels"], whole["occasion"], whole["several"]) == ([], None, True)
    done = run("classify", year)
    assert done.out.split("\t")[1] == "Unsure"
    assert "albumtool organize" in done.err

    for album, is_several in ((year, True), (year / "Graduation", False)):
        out = tmp_path / f"best of {album.name}"
        assert run_json("summarize", album, "--out", out, "--xmp")["several"] == is_several
        has_keyword = {"dc:subject" in sidecar.read_text() for sidecar in out.glob("*.xmp")}
        assert has_keyword == {not is_several}


@pytest.mark.parametrize("is_dated", [False, True])
def test_tickets_and_bookings_are_no_second_event(shared, tmp_path, is_dated):
    trip, rng = tmp_path / "trip", np.random.default_rng(0)
    (trip / "tickets").mkdir(parents=True)
    photos = sorted(next((shared / "albums" / "ThemePark").iterdir()).glob("*.jpg"))[::3]
    for minute, photo in enumerate(photos):
        taken = f"2024-06-10T14:{4 * minute:02}:00" if is_dated else None
        save_photo(trip / photo.name, Image.open(photo), taken=taken)
    for day, draw in enumerate((*planted.SCREENSHOTS, *planted.DOCUMENTS), start=10):
        name = f"Screenshot_2024-04-{day}-10-00-00" if is_dated else draw.__name__
        draw(rng).save(trip / "tickets" / f"{name}.png")

    for verb in ("classify", "summarize"):
        result = run_json(verb, trip)
        assert (result["occasion"], result["several"]) == ("Theme park", False)
