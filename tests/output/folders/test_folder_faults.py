"""Real processes, stopped before each change that they make to the disk."""

import dataclasses
import itertools
import os
import shutil
from contextlib import ExitStack

import pytest
from support.folders import (
    album_of,
    contents,
    organize,
    outcome,
    photo_at,
    put,
    stamps,
    start,
    summarize,
    summary_folder,
)

from albumtool.errors import AlbumtoolError
from albumtool.output.folders.manifest import written_files

pytestmark = pytest.mark.slow

WAYS = {"kill": "killed", "interrupt": "KeyboardInterrupt", "full": "AlbumtoolError: Cannot"}


@pytest.fixture(autouse=True)
def own_cache(tmp_path_factory, monkeypatch):
    """Other tests have files of the same bytes, which would pass for these tests' originals."""
    monkeypatch.setenv("ALBUMTOOL_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))


def stopped_runs(how, template, out, function, *arguments):
    """Yields each time that `out`, a copy of `template`, has been left by a run cut short."""
    # A kill runs none of our code, so it is tried everywhere; the others at every fifth point.
    for stop_at in itertools.count(1, 1 if how == "kill" else 5):
        shutil.rmtree(out, ignore_errors=True)
        shutil.copytree(template, out, symlinks=True)
        said = outcome(function, out, *arguments, stop_at=stop_at, how=how)
        if said == "finished":
            assert stop_at > 10
            return
        assert said.startswith((WAYS[how], "went on"))
        yield


def visible(out):
    return {name: data for name, data in contents(out).items() if not name.startswith(".")}


@pytest.mark.parametrize("how", WAYS)
def test_a_stopped_summary_loses_nothing_and_the_next_run_finishes(tmp_path, how):
    album, old, new, out = (tmp_path / name for name in ("trip", "old", "new", "out"))
    photos = album_of(album, 5)
    photos[3] = dataclasses.replace(photos[3], companions=(put(album / "IMG_3.mov"),))
    namesake = photo_at(album / "other camera" / "IMG_0.jpg")
    summarize(old, album, photos[:3])
    photos[1].path.unlink()
    picks = [namesake, photos[3], photos[4], photos[2]]
    shutil.copytree(old, new)
    summarize(new, album, picks)
    originals = contents(album)

    for _ in stopped_runs(how, old, out, summarize, album, picks):
        left = visible(out)
        assert left.items() <= contents(old).items() | contents(new).items()
        assert {out / name for name in left} <= written_files(out)
        assert "02_IMG_1.jpg" in left
        with summary_folder(out, album, dry_run=True) as folder:
            assert not folder.state.deleted
            if namesake.digest not in folder.state.present:
                assert left == contents(old)
        summarize(out, album, picks)
        assert contents(out) == contents(new)
        assert written_files(out) == set(out.iterdir())
    assert contents(album) == originals


@pytest.mark.parametrize("how", WAYS)
@pytest.mark.parametrize("regroup", [False, True])
def test_a_stopped_library_is_finished_by_the_next_run(tmp_path, how, regroup):
    library, old, new, out = (tmp_path / name for name in ("roll", "old", "new", "out"))
    photos = album_of(library, 5)
    photos[3] = dataclasses.replace(photos[3], companions=(put(library / "IMG_3.mov"),))
    organize(old, library, {"Zoo": photos[:1]}, options={"xmp": "full"})
    events = {"Zoo day": photos[:2], "Party": photos[3:4]}
    arguments = (library, events, photos[4:], (), {"regroup": regroup, "xmp": "full"})
    shutil.copytree(old, new)
    organize(new, *arguments)

    for _ in stopped_runs(how, old, out, organize, *arguments):
        assert visible(out).items() <= contents(old).items() | contents(new).items()
        organize(out, *arguments)
        assert contents(out) == contents(new)
        assert written_files(out) == {path for path in out.rglob("*") if path.is_file()}
        assert sorted(os.listdir(out)) == sorted(os.listdir(new))


def test_a_disk_that_fills_in_the_middle_of_a_file_leaves_the_old_summary(tmp_path):
    resource = pytest.importorskip("resource")
    album, out = tmp_path / "trip", tmp_path / "best"
    photos = [*album_of(album, 2), photo_at(put(album / "big.jpg", bytes(3_000_000)))]
    summarize(out, album, photos[:1])
    before = stamps(out)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2_000_000, limits[1]))
    try:
        with pytest.raises(AlbumtoolError, match=r"big\.jpg: it is too large"):
            summarize(out, album, photos[1:])
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert stamps(out) == before


def test_a_second_run_is_refused_until_the_first_is_killed(tmp_path):
    album, out = tmp_path / "trip", tmp_path / "best"
    photos = album_of(album, 4)
    with start(summarize, out, album, photos, stop_at=6, how="wait") as said:
        assert said() == "waiting"
        partials = contents(out)
        with pytest.raises(AlbumtoolError, match="Another albumtool run"):
            summarize(out, album, photos[:1])
        assert contents(out) == partials != {}
    summarize(out, album, photos[:1])
    assert list(contents(out)) == ["01_IMG_0.jpg"]


def test_of_four_runs_at_once_one_whole_summary_is_left(tmp_path):
    album, out = tmp_path / "trip", tmp_path / "best"
    photos = album_of(album, 40)
    summaries = [photos[n::4] for n in range(4)]
    with ExitStack() as stack:
        runs = [stack.enter_context(start(summarize, out, album, picks)) for picks in summaries]
        for said in runs:
            assert said().startswith(("went on", "AlbumtoolError: Another albumtool run"))
    left = [data for _, data in sorted(contents(out).items())]
    assert left in [[photo.path.read_bytes() for photo in picks] for picks in summaries]
