"""The cache among other runs and other users."""

import os
import sqlite3
from contextlib import closing

import numpy as np
import pytest
from support.command import make_album
from support.folders import Warnings
from support.stored import stored
from support.systems import posix_only

import albumtool
from albumtool.backbone.embedder import Embedder
from albumtool.indexing import cache as cache_module
from albumtool.indexing.cache import Cache, cache_file


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("ALBUMTOOL_CACHE_DIR", str(tmp_path / "cache"))
    mask = os.umask(0o022)
    yield tmp_path / "cache"
    os.umask(mask)


def rights(path):
    return path.stat().st_mode & 0o777


@posix_only
def test_the_cache_is_for_its_owner_alone(folder):
    for _ in ("new", "left by an earlier release"):
        with Cache() as cache:
            cache.put("kind", "a", b"value")
        assert (rights(folder), rights(cache_file())) == (0o700, 0o600)
        folder.chmod(0o755)
        cache_file().chmod(0o644)


@posix_only
def test_a_folder_with_other_files_keeps_its_rights(folder):
    folder.mkdir()
    (folder / "mine.txt").touch()
    with Cache():
        assert (rights(folder), rights(cache_file())) == (0o755, 0o600)


def test_an_error_that_is_no_damage_deletes_nothing():
    with Cache() as cache:
        cache.put("kind", "a", b"value")
    with closing(sqlite3.connect(cache_file())) as database, database:
        database.execute("ALTER TABLE files RENAME TO other")
    with Cache(progress=(warnings := Warnings())) as cache:
        assert cache.digests({cache_file(): "stamp"}) == {}
    assert "no such table" in warnings.text
    with Cache() as cache:
        assert cache.get("kind", ["a"]) == {"a": b"value"}


@posix_only
def test_a_run_spares_the_cache_that_another_started_anew():
    with Cache() as late:
        cache_file().write_bytes(os.urandom(9000))
        with Cache() as early:
            early.put("kind", "a", b"early")
        late.get("kind", ["a"])
        late.put("kind", "b", b"late")
    with Cache() as cache:
        assert cache.get("kind", ["a", "b"]) == {"a": b"early", "b": b"late"}


@pytest.mark.parametrize("meets_the_lock", ["opening", "reading", "writing"])
def test_caching_goes_on_after_a_lock_time_out(monkeypatch, meets_the_lock):
    monkeypatch.setattr(cache_module, "LOCK_WAIT_SECONDS", 0.05)
    with Cache() as cache:
        cache.put("kind", "old", b"value")
    warnings = Warnings()
    cache = None if meets_the_lock == "opening" else Cache(progress=warnings)
    with closing(sqlite3.connect(cache_file())) as other:
        other.execute("BEGIN EXCLUSIVE")
        cache = cache or Cache(progress=warnings)
        cache.put("kind", "during", b"value")
        for _ in range(2):
            cache.flush() if meets_the_lock == "writing" else cache.get("kind", ["old"])
    with cache:
        assert cache.get("kind", ["old"]) == {"old": b"value"}
        cache.put("kind", "after", b"value")
    assert warnings.text.count("locked") == 1
    with Cache() as cache:
        assert len(cache.get("kind", ["old", "during", "after"])) == 3


@pytest.mark.slow
@pytest.mark.parametrize("fault", [np.nan, np.inf, 0.0])
def test_an_overflow_in_the_model_is_neither_used_nor_cached(tmp_path, folder, monkeypatch, fault):
    class Overflowing:
        def __init__(self, tower):
            self.tower = tower

        def embed(self, photos):
            for number, vector in enumerate(self.tower.embed(photos)):
                yield vector if number else np.full_like(vector, fault)

    album = make_album(tmp_path / "trip", 3)
    with monkeypatch.context() as patch:
        real = Embedder.tower
        patch.setattr(Embedder, "tower", lambda *arguments: Overflowing(real(*arguments)))
        result = albumtool.rank(album)
    assert (result.count, len(result.skipped)) == (2, 1)
    assert len(stored({"ALBUMTOOL_CACHE_DIR": folder}, "embedding")) == 2
    assert albumtool.rank(album).count == 3


@pytest.mark.slow
def test_a_nan_that_is_already_cached_is_computed_again(tmp_path, folder):
    album = make_album(tmp_path / "trip", 3)
    expected = albumtool.rank(album)
    content, kind = next(iter(stored({"ALBUMTOOL_CACHE_DIR": folder}, "embedding")))
    with Cache() as cache:
        cache.put(kind, content, np.full(768, np.nan, np.float16).tobytes())
    assert albumtool.rank(album) == expected


@pytest.mark.parametrize("step", [1, 2, 4, 20])  # the first two read the whole table
def test_a_library_gets_its_own_values_whatever_share_of_the_cache_it_is(step):
    digests = [f"{number:04}" for number in range(2500)]
    with Cache() as cache:
        for digest in digests:
            for kind in "abc":
                cache.put(kind, digest, f"{kind} of {digest}".encode())
    with closing(sqlite3.connect(cache_file())) as database, database:
        database.execute("UPDATE features SET value = x'00' WHERE digest = '0020'")
        database.execute("UPDATE features SET digest = CAST(x'ff' AS TEXT) WHERE digest = '0040'")
    warnings, wanted = Warnings(), digests[::step]
    with Cache(progress=warnings) as cache:
        found = cache.get_each("ac", [*wanted, "unknown"])
    sound = {*wanted} - {"0020", "0040"}
    assert found == {kind: {d: f"{kind} of {d}".encode() for d in sound} for kind in "ac"}
    assert not warnings.text
