import errno
import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support.pictures import catalogue, save_photo, save_takeout
from support.systems import WINDOWS, linux_only, needs_links

from albumtool.errors import AlbumtoolError, PhotoError, UsageError
from albumtool.photos import files
from albumtool.photos.files import read_photo, stat_photo
from albumtool.photos.find import find_photos, list_photos


def touch(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(b"x")
    return [folder / name for name in names]


def fail(monkeypatch, owner, function, name, code):
    """A disk cannot be made to fail on demand, and nothing is forbidden to root."""
    real = getattr(owner, function)

    def failing(path, *args, **kwargs):
        if str(path).endswith(name):
            raise OSError(code, os.strerror(code))
        return real(path, *args, **kwargs)

    monkeypatch.setattr(owner, function, failing)


def test_paths_open_from_the_working_directory(tmp_path, monkeypatch):
    touch(tmp_path, "trip/a.JPG", "trip/day 2/b.Heic", "trip/c.CR3")
    monkeypatch.chdir(tmp_path)
    found = find_photos(Path("trip")).stills
    assert found == (Path("trip/a.JPG"), Path("trip/c.CR3"), Path("trip/day 2/b.Heic"))


CLUTTER = [
    "._a.jpg",
    ".DS_Store",
    "Thumbs.db",
    ".thumbnails/a.jpg",
    "@eaDir/a.jpg/SYNOPHOTO_THUMB_XL.jpg",
    "#recycle/a.jpg",
    "$RECYCLE.BIN/a.jpg",
    "RECYCLER/S-1-5-21-1004-1003/Dc1.jpg",
    "sub/__MACOSX/a.jpg",
    "Catalog Previews.lrdata/a.jpg",
]


def test_clutter_is_passed_over_in_a_folder_and_in_a_list(tmp_path):
    album = tmp_path / ".hidden album"
    (photo,) = touch(album, "a.jpg")
    clutter = touch(album, *CLUTTER)
    (album / "folder.jpg").mkdir()
    listed = [photo, *clutter, album / "folder.jpg"]
    if not WINDOWS:
        os.mkfifo(album / "pipe.jpg")
        listed.append(album / "pipe.jpg")
    for listing in (find_photos(album), list_photos(listed)):
        assert (listing.stills, listing.skipped, listing.left_out) == ((photo,), (), ())


@needs_links
def test_links_are_followed_to_files_and_each_file_counts_once(tmp_path):
    album = tmp_path / "album"
    photo, outside, _ = touch(tmp_path, "album/z.jpg", "elsewhere/b.jpg", "elsewhere/c.jpg")
    for name, target in {
        "again.jpg": photo,
        "b1.jpg": outside,
        "b2.jpg": outside,
        "loop": album,
        "up": tmp_path,
        "self.jpg": "self.jpg",
        "broken.jpg": "nowhere",
    }.items():
        (album / name).symlink_to(target)
    listing = find_photos(album)
    assert listing.stills == (album / "b1.jpg", photo)
    assert [each.path.name for each in listing.skipped] == ["broken.jpg", "self.jpg"]
    assert [each.path.name for each in listing.left_out] == ["again.jpg", "b2.jpg", "up"]


@needs_links
def test_a_linked_folder_is_read_once(tmp_path):
    album = tmp_path / "album"
    touch(tmp_path, "album/own/a.jpg", "card/DCIM/b.jpg", "card/other.jpg")
    for name, target in {
        "album/DCIM": "card/DCIM",
        "album/again": "card/DCIM",
        "album/alias": "album/own",
        "card/DCIM/back": "album",
        "card/DCIM/up": "card",
    }.items():
        (tmp_path / name).symlink_to(tmp_path / target)
    listing = find_photos(album)
    assert listing.stills == (album / "DCIM/b.jpg", album / "own/a.jpg")
    assert [each.path for each in listing.left_out] == [album / "DCIM/up"]


@linux_only
def test_odd_names_open(tmp_path):
    odd = ["a b", "new\nline", "[red]x", "\x1b[31m", os.fsdecode(b"caf\xe9"), "x/same", "y/same"]
    odd += ["case", "CASE", "9" * 200]
    paths = {save_photo(tmp_path / f"{name}.jpg", seed=seed) for seed, name in enumerate(odd)}
    assert {photo.path for photo in catalogue(tmp_path).photos} == paths


def test_what_albumtool_wrote_into_a_subfolder_is_passed_over(tmp_path):
    photo, own, *_ = touch(tmp_path, "a.jpg", "best/own.jpg", "best/1.jpg", "best/deep/2.jpg")
    touch(tmp_path, "best/.albumtool.json")

    def written(folder):
        return {folder / "1.jpg", folder / "deep/2.jpg"}

    assert find_photos(tmp_path, written).stills == (photo, own)
    assert len(find_photos(tmp_path / "best", written).stills) == 3


def test_a_missing_folder_or_a_file_is_wrong_usage(tmp_path):
    for path in (tmp_path / "missing", *touch(tmp_path, "a.jpg")):
        with pytest.raises(UsageError, match=path.name):
            find_photos(path)


def test_a_forbidden_subfolder_is_skipped_and_a_forbidden_album_fails(tmp_path, monkeypatch):
    photo, _ = touch(tmp_path, "a.jpg", "private/b.jpg")
    fail(monkeypatch, os, "scandir", "private", errno.EACCES)
    listing = find_photos(tmp_path)
    assert listing.stills == (photo,)
    assert [(s.path.name, s.reason) for s in listing.skipped] == [("private", "permission denied")]
    with pytest.raises(AlbumtoolError, match="permission denied"):
        find_photos(tmp_path / "private")


@pytest.mark.parametrize("code", [errno.EIO, errno.ESTALE, errno.ENOTCONN, errno.ETIMEDOUT])
def test_a_failing_disk_is_a_failure_and_not_a_smaller_album(tmp_path, monkeypatch, code):
    photo, _ = touch(tmp_path, "a.jpg", "sub/b.jpg")
    fail(monkeypatch, os, "scandir", "sub", code)
    fail(monkeypatch, os, "stat", "a.jpg", code)
    for call, path in ((find_photos, tmp_path), (read_photo, photo), (stat_photo, photo)):
        with pytest.raises(AlbumtoolError, match="Check the disk"):
            call(path)


def test_an_album_that_goes_away_is_a_failure(tmp_path):
    touch(tmp_path, "album/sub/.albumtool.json", "album/sub/deep/a.jpg")

    def unplug(folder):
        shutil.rmtree(tmp_path / "album")
        return ()

    with pytest.raises(AlbumtoolError, match="went away"):
        find_photos(tmp_path / "album", unplug)


def test_a_list_counts_each_file_once_and_skips_what_is_missing(tmp_path):
    photo, other = touch(tmp_path, "a.jpg", "sub/b.jpg")
    missing = tmp_path / "gone.jpg"
    listing = list_photos([photo, photo, tmp_path / "sub/../a.jpg", other.parent, other, missing])
    assert listing.stills == (photo, other)
    assert [each.path for each in listing.skipped] == [missing]


def test_a_list_brings_companions_but_no_other_neighbours(tmp_path):
    photo = save_photo(tmp_path / "a.jpg", taken="2020-01-01T10:00:00")
    other = save_photo(tmp_path / "b.jpg", seed=1, taken="2020-01-01T11:00:00")
    raw = save_photo(tmp_path / "a.dng", taken="2020-01-01T10:00:00")
    save_photo(tmp_path / "b.dng", seed=2, taken="2015-01-01T10:00:00")
    save_photo(tmp_path / "c.jpg", seed=3)
    video, *_ = touch(tmp_path, "a.MOV", "c.mov", "c.xmp", "notes.txt")
    sidecar = save_takeout(tmp_path / "a.jpg.json", favorited=True)
    catalog = catalogue(list_photos([photo, other]))
    found = [(each.path, set(each.companions), each.favourite) for each in catalog.photos]
    assert found == [(photo, {raw, video, sidecar}, True), (other, set(), False)]
    assert catalog.skipped == catalog.left_out == ()


def test_likely_companions(tmp_path):
    likely = touch(tmp_path, "a.NEF", "b.jpg", "IMG_1234.HEIC")
    touch(tmp_path, "a.jpg", "b-edited.jpg", "IMG_E1234.JPG", "c.nef", "sub/a.nef")
    assert find_photos(tmp_path).likely_companions == set(likely)


def test_a_file_is_read_with_its_digest(tmp_path):
    (path,) = touch(tmp_path, "a.jpg")
    file = read_photo(path)
    assert (file.data, file.digest) == (b"x", hashlib.sha256(b"x").hexdigest())
    assert file.stat.st_mtime_ns == stat_photo(path).st_mtime_ns


def test_files_that_cannot_be_read(tmp_path):
    (os.mkdir if WINDOWS else os.mkfifo)(tmp_path / "pipe.jpg")
    os.truncate(*touch(tmp_path, "huge.tif"), (2 << 30) + 1)
    for name, reason in (
        ("gone.jpg", "no such file"),
        ("pipe.jpg", "not a regular file"),
        ("huge.tif", "over the limit of 2,048 MiB"),
    ):
        for read in (read_photo, stat_photo):
            with pytest.raises(PhotoError, match=reason):
                read(tmp_path / name)


def test_a_file_that_grows_while_it_is_read(tmp_path, monkeypatch):
    def open_as_it_grows(path, mode):
        path.write_bytes(b"longer")
        return path.open(mode)

    monkeypatch.setattr(files, "open", open_as_it_grows, raising=False)
    with pytest.raises(PhotoError, match="changed"):
        read_photo(*touch(tmp_path, "a.jpg"))


def test_listing_and_cataloguing_import_no_decoder():
    heavy = "{'PIL', 'numpy', 'rawpy', 'pillow_heif', 'tzfpy', 'zoneinfo', 'tifffile'}"
    code = f"import sys, albumtool.photos.catalog; print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
