"""A large folder's snapshot gives what reading it would, and no change goes unnoticed."""

import json
import os
import random
import shutil

import pytest
from support.catalogs import Warnings
from support.command import make_album
from support.pictures import encode, picture, save_photo, save_takeout, xmp_packet
from support.videos import save_video

import albumtool
from albumtool.album import loader, snapshot
from albumtool.indexing.cache_care import clear_cache, forget_faces, prune_cache
from albumtool.photos import survey

pytestmark = pytest.mark.slow
AFRESH = albumtool.Options(cache=False)


@pytest.fixture
def album(tmp_path, monkeypatch):
    monkeypatch.setenv("ALBUMTOOL_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr(snapshot, "LEAST_FILES", 1)
    monkeypatch.setattr(survey, "_TICK_NS", 0)
    folder = make_album(tmp_path / "home/Takeout/Google Photos", 4)
    save_photo(
        folder / "2021-03/é.jpg", seed=8, position=(48.2, 16.4), taken="2021-03-04T05:06+09:00"
    )
    (folder / "small.jpg").write_bytes(encode(picture(0).resize((160, 120))))
    shutil.copy(folder / "p01.jpg", folder / "copy.jpg")
    (folder / "bad.jpg").write_bytes(b"no picture")
    (folder / "p02.xmp").write_bytes(b"<cut")
    (folder / "p03.xmp").write_bytes(xmp_packet(xmp_Rating=2))
    save_video(folder / "clip.mp4", utc="2024-05-01T10:00:00")
    return folder


def scanned(album, **more):
    return albumtool.scan(album, progress=(heard := Warnings()), **more), heard.messages


def snapshots(album):
    return [*album.parents[2].glob("cache/*.npz")]


def test_an_unchanged_folder_gives_the_same_without_being_read(album, monkeypatch):
    def answers():
        return (
            scanned(album),
            albumtool.duplicates(album),
            albumtool.summarize(album, 2),
            albumtool.summarize(album, 2, since=2024),
            albumtool.find(None, album, like=album / "p04.jpg", all=True),
            albumtool.junk(album),
        )

    with monkeypatch.context() as plain:
        plain.setattr(snapshot, "LEAST_FILES", 10**9)
        wanted = answers()
    assert answers() == wanted
    monkeypatch.setattr(loader, "build_catalog", None)
    assert answers() == wanted
    assert os.name == "nt" or {each.stat().st_mode & 0o77 for each in snapshots(album)} == {0}


def rated_in_place(album):
    before = (file := album / "p03.xmp").stat()
    file.write_bytes(xmp_packet(xmp_Rating=5))
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))


def locked_in_another_part(album):
    (other := album.parents[1] / "Takeout 2/Google Photos").mkdir(parents=True)
    save_takeout(other / "p04.jpg.json", inLockedFolder=True)


@pytest.mark.parametrize(
    "change",
    [
        rated_in_place,
        locked_in_another_part,
        lambda album: (album / "p04.jpg").unlink(),
        lambda album: (album / "2021-03").rename(album / "Locked Folder"),
        lambda album: (album / ".picasa.ini").write_text("[p04.jpg]\nhidden=yes"),
        lambda album: (album.parents[1] / ".nomedia").touch(),
        lambda album: (album / "p04.jpg.json").write_text(json.dumps({"favorited": True})),
        lambda album: save_photo(album / "bad.jpg", seed=20),
    ],
)
def test_a_change_counts_at_once(album, change):
    before = scanned(album)
    assert snapshots(album)
    change(album)
    assert before != scanned(album) == scanned(album, options=AFRESH)


def test_a_folder_that_has_only_just_changed_gets_none(album, monkeypatch):
    monkeypatch.setattr(survey, "_TICK_NS", 600 * 10**9)
    scanned(album)
    assert not snapshots(album)


def test_a_damaged_snapshot_is_passed_over(album):
    wanted, rng = scanned(album), random.Random(0)
    [file] = snapshots(album)
    whole = file.read_bytes()
    for _ in range(60):
        at = rng.randrange(len(whole))
        file.write_bytes(whole[:at] + rng.choice([b"", rng.randbytes(1) + whole[at + 1 :]]))
        assert scanned(album) == wanted


@pytest.mark.parametrize("care", [clear_cache, forget_faces, prune_cache])
def test_care_of_the_cache_removes_it(album, care):
    scanned(album)
    assert snapshots(album)
    care()
    assert not snapshots(album)
