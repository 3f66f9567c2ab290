"""Windows' faults, by stand-ins that fail as Python's and Windows' docs say."""

import errno
import os
import time

import pytest
from support.folders import put

from albumtool.errors import AlbumtoolError
from albumtool.photos import files
from albumtool.system.paths import file_status, link_target, real_path


def test_an_edit_that_restores_the_time_moves_the_change_time(tmp_path):
    before = file_status(put(tmp_path / "a.jpg", b"one"))
    time.sleep(0.05)  # past the file system's tick
    after = file_status(put(tmp_path / "a.jpg", b"two"))
    assert (after.st_size, after.st_mtime_ns) == (before.st_size, before.st_mtime_ns)
    assert after.st_ctime_ns > before.st_ctime_ns


def test_a_drive_that_cannot_resolve_paths_still_has_them(tmp_path, monkeypatch):
    def failing(path, real=os.path.realpath):
        if "virtual" in os.path.relpath(path, tmp_path):
            raise OSError(errno.EINVAL, "The volume does not contain a recognized file system")
        return real(path)

    expected = os.path.join(os.path.realpath(tmp_path), "virtual", "a.jpg")
    monkeypatch.setattr(os.path, "realpath", failing)
    assert real_path(tmp_path / "virtual" / "a.jpg") == expected


@pytest.mark.parametrize(
    ("given", "target"),
    [(r"\\?\C:\a.jpg", r"C:\a.jpg"), (r"\\?\UNC\nas\photos\a.jpg", r"\\nas\photos\a.jpg")],
)
def test_a_links_target_is_read_as_it_was_written(tmp_path, monkeypatch, given, target):
    monkeypatch.setattr(os, "readlink", lambda _: given)
    assert link_target(tmp_path) == target


@pytest.mark.parametrize(("code", "is_back"), [(errno.ENOENT, False), (errno.EINVAL, True)])
def test_a_share_that_drops_in_mid_read_is_no_skipped_photo(tmp_path, monkeypatch, code, is_back):
    def unreachable(_):
        error = OSError(errno.ENOENT, "The network path was not found")
        error.winerror = 53
        raise error

    def dropping(*_):
        if not is_back:
            monkeypatch.setattr(files, "file_status", unreachable)
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr(files, "open", dropping, raising=False)
    with pytest.raises(AlbumtoolError, match="Check the disk or share"):
        files.read_photo(put(tmp_path / "a.jpg"))
