"""`organize` takes the whole roll, and respects what its owner did before and after."""

import errno
import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
from support.command import run_json
from support.folders import stamps
from support.pictures import save_photo, shoot
from support.planted import chat
from support.systems import posix_only
from support.videos import save_video

import albumtool

pytestmark = pytest.mark.slow


def layout(out):
    """The numbers of the photos and videos in each folder, highlights aside."""
    folders = {}
    for path in sorted(out.rglob("IMG_*")):
        if path.parent.name != "Highlights":
            folders.setdefault(path.parent.relative_to(out).as_posix(), []).append(
                int(path.stem[4:])
            )
    return folders


@pytest.fixture(autouse=True)
def own_outputs(tmp_path, monkeypatch):
    """The tests share a cache and their pictures, but not the list of outputs that they wrote."""
    monkeypatch.setenv("ALBUMTOOL_DATA_DIR", str(tmp_path / "data"))


@pytest.fixture
def card(tmp_path):
    shoot(tmp_path / "card", range(8))
    return tmp_path / "card"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def zoo(card, out):
    """The card's one event, organized and renamed."""
    (event,) = albumtool.organize(card, out=out).events
    return (out / event.name).rename(out / "Zoo")


@pytest.fixture
def tag(exiftool):
    command = [exiftool, "-q", "-r", "-overwrite_original", "-XMP:Subject=lions"]
    return lambda folder: subprocess.run([*command, folder], check=True)


def test_videos_go_with_their_event_and_their_side_files(card, out, tmp_path):
    clip = save_video(card / "IMG_0008.mov", 8, utc="2024-05-01T10:40:00", seconds=20)
    (subtitles := card / "IMG_0008.srt").write_text("1")
    (broken := card / "IMG_0050.mp4").write_bytes(b"cut")
    (notes := card / "notes.txt").write_text("hello")
    page = tmp_path / "page.html"
    result = run_json("organize", card, "--out", out, "--html", page, "--k", 20)
    (event,) = result["events"]
    assert (event["videos"], result["loose_videos"]) == ([str(clip)], [str(broken)])
    assert (result["companions"], result["left_out"]) == ([str(subtitles)], [str(notes)])
    assert [each["path"] for each in result["not_copied"]] == [str(notes)]
    assert event["summary"] == event["photos"]
    assert layout(out) == {event["name"]: [*range(9), 8], "Undated": [50]}
    assert 'alt="IMG_0008.mov"' in page.read_text()
    scanned = run_json("scan", card)["videos"]
    assert [(video["width"], video["seconds"]) for video in scanned] == [(160, 20), (None, None)]


def test_videos_alone_make_an_event_and_can_be_left_behind(card, out):
    for n in range(20, 26):
        save_video(card / f"clips/IMG_{n:04}.mp4", n, utc=f"2024-07-01T10:{2 * n}:00")
    assert albumtool.organize(card, out=out, videos=False).is_complete
    before = layout(out)
    _, clips = albumtool.organize(card, out=out).events
    assert (clips.photos, clips.highlights, clips.cover in clips.videos) == ((), (), True)
    assert layout(out) == before | {clips.name: [*range(20, 26)]}
    assert len(albumtool.organize(card / "clips").videos) == 6


def test_the_owners_folders_undated_photos_and_screenshots(card, out):
    shoot(card / "Nana's 80th", range(10, 14), day=9)
    save_photo(card / "Scans/Box 1/IMG_0020.jpg", seed=20)
    save_photo(card / "IMG_0003.jpg", seed=3)
    save_photo(card / "IMG_0030.png", chat(np.random.default_rng(0)), taken="2024-05-20T10:00:00")
    first, _ = albumtool.organize(card, out=out).events
    assert layout(out) == {
        first.name: [*range(8)],
        "Nana's 80th": [10, 11, 12, 13],
        "Screenshots and receipts": [30],
        "Undated/Scans/Box 1": [20],
    }
    flat = albumtool.organize(card, ignore_folders=True)
    assert (len(flat.events), len(flat.loose), len(flat.undated)) == (1, 5, 2)


def test_tagged_originals_are_the_same_photos(card, out, tag):
    save_video(card / "IMG_0008.mov", 8, utc="2024-05-01T10:40:00")
    (event,) = albumtool.organize(card, out=out).events
    (out / event.name / "IMG_0002.jpg").unlink()
    before = layout(out)
    tag(card)
    (card / "sorted").mkdir()
    (card / "IMG_0004.jpg").rename(card / "sorted/IMG_0004.jpg")
    result = albumtool.organize(card, out=out)
    assert layout(out) == before
    assert [(m.path.name, m.is_fault) for m in result.not_copied] == [("IMG_0002.jpg", False)]


def test_a_renamed_folder_whose_copies_were_tagged_gets_the_new_photos(card, out, zoo, tag):
    tag(zoo)
    shoot(card, [8])
    albumtool.organize(card, out=out)
    assert layout(out) == {"Zoo": [*range(9)]}


def test_a_refilled_card_adds_to_its_event(card, out, zoo):
    shutil.rmtree(card)
    shoot(card, range(8, 14)), shoot(card, range(20, 26), day=20)
    first, second = albumtool.organize(card, out=out).events
    assert layout(out) == {"Zoo": [*range(14)], second.name: [*range(20, 26)]}
    assert len(first.photos) == 6


@pytest.mark.parametrize("has_manifest", [True, False])
def test_copies_that_moved_without_their_manifest_are_not_doubled(
    card, out, zoo, tmp_path, has_manifest
):
    (zoo / "IMG_0002.jpg").unlink()
    os.renames(zoo, (new := tmp_path / "disk/new") / "Zoo")
    if not has_manifest:
        shutil.rmtree(out)
    shoot(card, [8])
    before = {path: stamp for path, stamp in stamps(new).items() if path.is_file()}
    assert albumtool.organize(card, out=new).is_complete
    assert layout(new) == {"Zoo": [n for n in range(9) if n != 2 or not has_manifest]}
    assert has_manifest or before.items() <= stamps(new).items()


@pytest.mark.parametrize("regroup", [False, True])
def test_an_event_split_by_hand_is_two(card, out, zoo, regroup):
    for number in range(4, 8):
        os.renames(zoo / f"IMG_{number:04}.jpg", out / f"Picnic/IMG_{number:04}.jpg")
    shoot(card, [8])
    events = albumtool.organize(card, out=out, regroup=regroup).events
    assert [(event.name, len(event.photos)) for event in events] == [("Zoo", 4), ("Picnic", 5)]
    assert layout(out) == {"Zoo": [0, 1, 2, 3], "Picnic": [4, 5, 6, 7, 8]}


@pytest.mark.parametrize("tidy", [False, True])
def test_a_merge_by_hand_outlasts_a_regrouping(card, out, zoo, tidy):
    shoot(card, range(10, 16), day=20)
    second = out / albumtool.organize(card, out=out).events[1].name
    for path in second.glob("*.jpg"):
        path.rename(zoo / path.name)
    if tidy:
        shutil.rmtree(second)
    shoot(card, [16], day=20)
    for _ in range(2):
        (event,) = albumtool.organize(card, out=out, regroup=True).events
        assert layout(out) == {event.name: [*range(8), *range(10, 17)]} and event.name == "Zoo"


def refusing(*_, **__):
    raise OSError(errno.EOPNOTSUPP, "Operation not supported")


@posix_only
def test_a_share_without_times_or_locks_works_with_one_writer_at_a_time(card, out, monkeypatch):
    out.mkdir()
    monkeypatch.setattr("fcntl.flock", refusing)
    monkeypatch.setattr(os, "utime", refusing)
    script = (
        "import fcntl, pathlib, sys; from albumtool.output.folders.locking import locked\n"
        "def refuse(*_): raise OSError(95, '')\n"
        "fcntl.flock = refuse\n"
        "with locked(pathlib.Path(sys.argv[1])): print(flush=True); sys.stdin.read()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script, out], **pipes) as other:
        other.stdout.readline()
        with pytest.raises(albumtool.AlbumtoolError, match="Another albumtool run"):
            albumtool.organize(card, out=out)
        other.kill()
    assert albumtool.organize(card, out=out).is_complete
    assert albumtool.organize(card, out=out).changes == ()
    assert [path.name for path in out.glob(".*")] == [".albumtool.json"]
