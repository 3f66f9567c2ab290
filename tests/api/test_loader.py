"""What is opened, decoded and embedded, and files that change under a run."""

import errno
import os
import shutil
import time

import pytest
from support.command import make_album
from support.pictures import save_photo

import albumtool
from albumtool.album.files import find_files
from albumtool.album.loader import AlbumLoader
from albumtool.backbone.embedder import Embedder
from albumtool.indexing import reading
from albumtool.indexing.quality import Quality, measure_quality
from albumtool.photos import decode
from albumtool.progress import SILENT

pytestmark = pytest.mark.slow


@pytest.fixture
def work(monkeypatch):
    """The real work, counted."""
    counts = {"opened": 0, "decoded": 0, "embedded": 0}

    def counting(name, real):
        def counted(*arguments, **more):
            counts[name] += 1
            return real(*arguments, **more)

        return counted

    def embed(self, photos, progress, real=Embedder.outputs):
        return map(counting("embedded", lambda vector: vector), real(self, photos, progress))

    monkeypatch.setattr(reading, "read_photo", counting("opened", reading.read_photo))
    monkeypatch.setattr(decode, "decode", counting("decoded", decode.decode))
    monkeypatch.setattr(Embedder, "outputs", embed)

    def during(verb, *arguments):
        time.sleep(0.05)  # a file's times are trusted once its clock has ticked on
        counts.update(dict.fromkeys(counts, 0))
        verb(*arguments)
        return counts["opened"], counts["decoded"], counts["embedded"]

    return during


def unseen_seed():
    """For a picture that no cache has, even one kept between test runs."""
    return time.time_ns() % 2**31


class OnStart(albumtool.Progress):
    def __init__(self, action):
        self.action = action

    def advance(self, task, done, total):
        if done == 0:
            self.action()


def test_only_new_content_costs_anything(work, tmp_path):
    album = make_album(tmp_path / "a", 3, unseen_seed())
    assert work(albumtool.rank, album) == (3, 3, 3)
    assert work(albumtool.summarize, album) == (0, 0, 0)
    renamed = album.rename(tmp_path / "b")
    assert work(albumtool.rank, renamed) == (3, 0, 0)
    # Undated, it might be a re-save, and would at times be compared with a similar photo.
    save_photo(renamed / "new.jpg", seed=unseen_seed(), taken="2024-05-02T10:00:00")
    shutil.copy(renamed / "new.jpg", renamed / "copy.jpg")
    assert work(albumtool.rank, renamed) == (2, 1, 1)


def test_an_edit_that_keeps_size_and_time_is_noticed(work, tmp_path):
    path = save_photo(tmp_path / "a.jpg", seed=1)
    path.write_bytes(path.read_bytes().ljust(200_000, b"\0"))
    work(albumtool.rank, tmp_path)
    before = path.stat()
    save_photo(path, seed=unseen_seed())
    path.write_bytes(path.read_bytes().ljust(200_000, b"\0"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert path.stat().st_size == before.st_size
    assert work(albumtool.rank, tmp_path) == (1, 1, 1)


def test_classify_decodes_128_photos_of_many(work, tmp_path):
    for seed in range(400):
        save_photo(tmp_path / f"{seed}.jpg", seed=seed, size=(32, 24))

    def classify_afresh():
        result = albumtool.classify(tmp_path, options=albumtool.Options(cache=False))
        assert result.count == 400

    assert work(classify_afresh)[1:] == (128, 128)


def test_a_photo_that_vanishes_mid_run_is_skipped(tmp_path):
    album = make_album(tmp_path / "a", 3)
    result = albumtool.rank(album, progress=OnStart((album / "p02.jpg").unlink))
    assert [omission.path.name for omission in result.skipped] == ["p02.jpg"]
    assert result.count == 2


@pytest.mark.parametrize("mount_point_stays", [True, False])
def test_an_album_that_goes_away_is_a_failure(tmp_path, mount_point_stays):
    album = make_album(tmp_path / "share", 3)
    albumtool.summarize(album, 2, out=tmp_path / "best")
    written = sorted((tmp_path / "best").iterdir())
    save_photo(album / "new.jpg", seed=5)

    def drop():
        album.rename(tmp_path / "elsewhere")
        if mount_point_stays:
            album.mkdir()

    with pytest.raises(albumtool.AlbumtoolError, match="went away"):
        albumtool.summarize(album, 1, out=tmp_path / "best", progress=OnStart(drop))
    assert sorted((tmp_path / "best").iterdir()) == written


def test_an_io_error_is_a_failure(tmp_path, monkeypatch):
    album = make_album(tmp_path / "a", 3)

    def failing(path, *arguments, real=os.stat, **more):
        if str(path).endswith("p02.jpg"):
            raise OSError(errno.EIO, "Input/output error")
        return real(path, *arguments, **more)

    with pytest.raises(albumtool.AlbumtoolError, match="Input/output error"):
        albumtool.rank(album, progress=OnStart(lambda: monkeypatch.setattr(os, "stat", failing)))


def test_a_soft_thumbnail_does_not_make_its_photo_look_blurred(shared):
    path = shared / "formats" / "arrow.heic"
    with AlbumLoader(albumtool.Options(cache=False), SILENT) as loader:
        (found,) = loader.load(find_files([path])).quality[:, Quality.SHARPNESS]
    thumbnail, full = (measure_quality(decode.load(path, side))[0] for side in (224, None))
    assert thumbnail < full - 0.05
    assert found == pytest.approx(full, abs=0.04)
