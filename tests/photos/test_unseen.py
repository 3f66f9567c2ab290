"""A run never passes for complete while photos are out of its sight."""

import errno
import os
import sqlite3
from contextlib import closing
from types import SimpleNamespace

import pytest
from support.command import run, run_json

from albumtool.photos import files


@pytest.mark.slow
def test_originals_that_are_only_in_icloud_are_not_copied(tmp_path, add):
    add("My.photoslibrary/originals/A/AA.jpg")
    file = add("My.photoslibrary/database/Photos.sqlite", b"")
    rows = [("AA.jpg", "A", 0), ("BB.heic", "B", 0), ("CC.jpg", "C", 1), ("DD.jpg", "12/shared", 0)]
    with closing(sqlite3.connect(file, isolation_level=None)) as database:
        database.execute(
            "CREATE TABLE ZASSET (ZFILENAME, ZDIRECTORY, ZTRASHEDSTATE, ZFAVORITE, ZHIDDEN)"
        )
        database.executemany("INSERT INTO ZASSET VALUES (?, ?, ?, 0, 0)", rows)
    both = tmp_path / "My.photoslibrary", "--out", tmp_path / "out"
    assert run("organize", *both, status=1).err.count("Download Originals") == 1
    missing = [each["path"] for each in run_json("organize", *both, status=1)["not_copied"]]
    assert [
        os.path.basename(path) for path in missing if "/originals/" in path.replace(os.sep, "/")
    ] == ["BB.heic"]
    assert "BB.heic" in run("verify", *both, status=1).out


@pytest.mark.slow
def test_a_placeholder_is_a_missing_photo(tmp_path, add):
    add("album/a.jpg"), add("album/.b.heic.icloud", b"bplist00")
    assert (
        "Only in iCloud"
        in run("organize", tmp_path / "album", "--out", tmp_path / "o", status=1).err
    )


def test_a_zipped_takeout_gets_advice_until_it_is_unpacked(tmp_path, add):
    add("takeout-20240115T101500Z-001.zip", b"PK")
    assert "Unpack all parts" in run("scan", tmp_path, status=1).err
    add("Takeout/Google Photos/a.jpg")
    assert "Unpack" not in run("scan", tmp_path).err


def test_a_lightroom_catalog_gets_one_line(tmp_path, add):
    add("a.jpg"), add("Mine.lrcat", b"SQLite")
    assert run("scan", tmp_path).err.count("Save Metadata") == 1


@pytest.mark.parametrize("flags", [{"st_file_attributes": 0x400020}, {"st_flags": 0x40000000}])
def test_online_files_are_announced_and_one_that_fails_is_skipped(
    tmp_path, add, monkeypatch, flags
):
    add("here.jpg")
    online = [add("far.jpg"), add("gone.jpg")]

    def stat(path):
        return SimpleNamespace(**flags) if path in online else os.stat(path)

    def opened(path, mode):
        if path == online[1]:
            raise OSError(errno.ETIMEDOUT, "Operation timed out")
        return open(path, mode)

    monkeypatch.setattr(files, "os", SimpleNamespace(**vars(os) | {"stat": stat}))
    monkeypatch.setattr(files, "open", opened, raising=False)
    notice, *others = run("scan", tmp_path).err.splitlines()
    assert ("far.jpg" in notice, "gone.jpg" in notice, "here.jpg" in notice) == (True, True, False)
    assert any("gone.jpg" in line and "online only" in line for line in others)


def test_a_file_too_large_for_memory_is_named_and_skipped(tmp_path, add, monkeypatch):
    add("a.jpg"), add("huge.jpg")

    def opened(path, mode):
        if path.name == "huge.jpg":
            raise MemoryError
        return open(path, mode)

    monkeypatch.setattr(files, "open", opened, raising=False)
    [skipped] = run_json("scan", tmp_path)["skipped"]
    assert ("huge.jpg" in skipped["path"], "memory" in skipped["reason"]) == (True, True)
