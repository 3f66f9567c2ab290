"""Other processes read what threads would."""

import shutil

import pytest
from support.command import make_album
from support.pictures import save_photo

from albumtool.backbone.embedder import choose_embedder
from albumtool.indexing import extract
from albumtool.indexing.cache import Cache


@pytest.mark.slow
def test_processes_give_what_threads_give(tmp_path, monkeypatch):
    album = make_album(tmp_path / "album", 5, first_seed=9000)
    shutil.copy(album / "p01.jpg", album / "copy.jpg")
    save_photo(album / "other.png")
    (album / "bad.jpg").write_bytes(b"no picture")

    def read(cache):
        paths = sorted(album.iterdir())
        with cache:
            extractor = extract.Extractor(choose_embedder(device="cpu"), cache)
            extractor.extract(paths, set(paths))
        columns = extractor.columns(sorted(extractor.digests.values()))
        headers = sorted(extractor.headers(paths).values(), key=lambda each: each[0])
        return headers, extractor.failures, {n: c.tobytes() for n, c in columns.items()}

    on_threads = read(Cache(enabled=False))
    monkeypatch.setattr(extract, "_MANY_JPEGS", 1)
    monkeypatch.setattr(extract, "_CORES_BESIDE_A_MODEL", 1)
    monkeypatch.setattr(extract, "_extractor_for", None)  # it must not run in this process
    assert read(Cache()) == on_threads
    (album / "p02.jpg").rename(album / "renamed.jpg")
    assert read(Cache()) == on_threads
