"""Kills, full disks, damaged caches and runs at once, through the installed command."""

import os
import shutil
import signal
import socket
import sqlite3
import time
from contextlib import closing

import pytest
from support.command import contents, digest, make_album, own_cache, run, run_json, start
from support.pictures import save_photo
from support.stored import ENOUGH_TO_INTERRUPT, stored, wait_for_an_embedding
from support.systems import posix_only

from albumtool.backbone.backbones import SIGLIP
from albumtool.backbone.embedder import Embedder
from albumtool.backbone.weights import weights_folder
from albumtool.indexing.cache import Cache
from albumtool.indexing.cache_care import prune_cache
from albumtool.indexing.kinds import SENTENCE, descriptors
from albumtool.progress import SILENT

pytestmark = pytest.mark.slow


@pytest.fixture
def album(tmp_path):
    return make_album(tmp_path / "trip", 4)


@pytest.fixture
def cache(album, tmp_path):
    """The environment for an empty cache, with the backbone already downloaded and converted."""
    run("rank", album)
    return own_cache(tmp_path / "cache")


def database_of(cache):
    return cache["ALBUMTOOL_CACHE_DIR"] / "features.sqlite"


def embedded(cache):
    return run_json("cache", "info", env=cache)["embeddings"]


def picks(done):
    return [digest(path) for path in done.out.splitlines()]


@pytest.mark.parametrize(("stop", "status"), [(signal.SIGINT, 130), (9, -9)])
@posix_only
def test_a_stopped_run_keeps_what_it_embedded(cache, tmp_path, stop, status):
    album = make_album(tmp_path / "long", ENOUGH_TO_INTERRUPT)
    before = contents(album)
    arguments = "summarize", album, "--k", 3, "--device", "cpu", "--out", tmp_path / "best"
    with start(*arguments, env=cache) as process:
        wait_for_an_embedding(process, cache)
        process.send_signal(stop)
        out, err = process.communicate()
    assert (process.returncode, out) == (status, b"")
    assert b"Traceback" not in err
    assert 0 < embedded(cache) < ENOUGH_TO_INTERRUPT
    assert not list(tmp_path.glob("best/*.jpg"))
    assert len(picks(run(*arguments, env=cache))) == 3
    assert embedded(cache) == ENOUGH_TO_INTERRUPT
    assert contents(album) == before


def test_four_runs_share_one_new_cache(album, cache):
    runs = [start("rank", album, "--json", "--quiet", env=cache) for _ in range(4)]
    assert {process.communicate() for process in runs} == {
        (run("rank", album, "--json").stdout, b"")
    }
    assert embedded(cache) == 4


def test_a_full_disk_costs_the_cache_or_the_output_but_no_original(album, cache, tmp_path):
    resource = pytest.importorskip("resource")

    def full():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

    before = contents(album)
    done = run("rank", album, env=cache, preexec_fn=full)
    assert done.out == run("rank", album).out
    assert "cache" in done.err
    run("summarize", album, "--out", tmp_path / "best", env=cache, preexec_fn=full, status=1)
    assert not list(tmp_path.glob("best/*.jpg"))
    assert contents(album) == before


def test_a_damaged_cache_costs_a_warning_once(album, cache):
    database_of(cache).write_bytes(os.urandom(9000))
    done = run("rank", album, "--json", env=cache)
    assert "damaged" in done.err
    assert done.out == run("rank", album, "--json").out
    assert "warning" not in run("rank", album, env=cache).err
    assert embedded(cache) == 4


def test_flipped_bits_in_the_cache_never_reach_the_result(album, cache):
    expected = run_json("rank", album, env=cache)
    with closing(sqlite3.connect(database_of(cache))) as database, database:
        database.execute("UPDATE features SET value = randomblob(length(value))")
    assert run_json("rank", album, env=cache) == expected


def test_the_conversion_happens_once_or_again_when_damaged(album, tmp_path):
    def rank():
        env = {"HF_ASSETS_CACHE": tmp_path / "assets", "ALBUMTOOL_CACHE_DIR": tmp_path / "cache"}
        done = run("rank", album, "--json", "--no-cache", "--device", "cpu", env=env)
        return "Converting" in done.err, done.out

    (folder := tmp_path / "assets/albumtool").mkdir(parents=True)
    (folder / "siglip-int8-1-0123abcd.onnx").write_bytes(b"an earlier release's")
    (mine := folder / "siglip-int8-1-mine.onnx").write_bytes(b"the user's own")
    announced, expected = rank()
    assert announced
    assert rank() == (False, expected)
    assert mine.exists()
    (converted,) = {*folder.glob("siglip*")} - {mine}
    with converted.open("r+b") as file:
        file.seek(50_000_000)
        file.write(bytes(100_000))
    assert rank() == (True, expected)
    assert not (tmp_path / "cache").exists()


def test_only_the_embeddings_of_an_outdated_conversion_are_replaced(album, cache, monkeypatch):
    def rank(*options):
        return run_json("rank", album, "--device", "cpu", *options, env=cache)

    expected = rank()
    rank("--exact")
    current = stored(cache)
    monkeypatch.setenv("ALBUMTOOL_CACHE_DIR", str(cache["ALBUMTOOL_CACHE_DIR"]))
    with closing(sqlite3.connect(database_of(cache))) as database, database:
        database.execute("DELETE FROM features WHERE kind LIKE '%/int8/%'")
    with Cache() as older:
        for (content, kind), value in current.items():
            if "/int8/" in kind:
                older.put(kind.rsplit("/", 1)[0], content, value[2:] + value[:2])
    assert rank() == expected
    assert embedded(cache) == 12
    run("cache", "prune", env=cache)
    assert stored(cache) == current


def test_prune_drops_the_kinds_of_value_that_are_no_longer_made(album, cache, monkeypatch):
    run("summarize", album, "--k", 1, "--out", album.with_name("best"), env=cache)
    content, _ = next(iter(stored(cache, "embedding")))
    monkeypatch.setenv("ALBUMTOOL_CACHE_DIR", str(cache["ALBUMTOOL_CACHE_DIR"]))
    with Cache() as filled:
        for kind in (Embedder("resnet50.a1_in1k").kind, descriptors("colour")):
            filled.put(kind, content, b"value")
        filled.put(SENTENCE, "a sentence's digest", b"value")
    current = stored(cache)
    with Cache() as filled:
        for kind in ("embedding/x/1/int8", "embedding/x/0/fp32", "header/1", "words/colour/0/1"):
            filled.put(kind, content, b"value")
    prune_cache()
    assert stored(cache) == current


def test_a_newer_cache_is_left_alone(album, cache):
    with closing(sqlite3.connect(database_of(cache))) as database:
        database.execute("PRAGMA user_version = 99")
    before = database_of(cache).read_bytes()
    assert "newer albumtool" in run("rank", album, env=cache).err
    assert database_of(cache).read_bytes() == before


def test_an_unwritable_cache_costs_a_warning(album):
    done = run("rank", album, env={"ALBUMTOOL_CACHE_DIR": album / "p01.jpg" / "cache"})
    assert "warning" in done.err
    assert done.out == run("rank", album).out


def test_a_read_only_album(album, tmp_path):
    for path in (*album.iterdir(), album):
        path.chmod(0o555)
    before = {path: path.stat().st_ctime_ns for path in (album, *album.iterdir())}
    for k in (3, 1):
        assert len(picks(run("summarize", album, "--k", k, "--out", tmp_path / "best"))) == k
    assert {path: path.stat().st_ctime_ns for path in (album, *album.iterdir())} == before


def test_a_second_card_never_costs_the_only_copies_of_the_first(album, tmp_path):
    first = picks(run("summarize", album, "--k", 2, "--out", tmp_path / "best"))
    shutil.rmtree(album)
    make_album(album, 4, first_seed=4)
    done = run("summarize", album, "--k", 2, "--out", tmp_path / "best")
    assert set(first) | set(picks(done)) <= set(contents(tmp_path / "best").values())
    assert "warning" in done.err


def test_prune_spares_unreachable_folders_and_clear_only_its_own_files(album, cache, tmp_path):
    card = make_album(tmp_path / "card", 2, first_seed=4)
    time.sleep(0.05)
    run("classify", album, card, env=cache)
    card.rename(tmp_path / "unplugged")
    (album / "p01.jpg").unlink()
    run("cache", "prune", env=cache)
    assert embedded(cache) == 5
    mine = save_photo(cache["ALBUMTOOL_CACHE_DIR"] / "mine.jpg")
    run("cache", "clear", env=cache)
    assert list(cache["ALBUMTOOL_CACHE_DIR"].iterdir()) == [mine]


@pytest.fixture
def no_hub():
    """A hub on this computer that refuses every connection."""
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        yield {"HF_ENDPOINT": f"http://127.0.0.1:{unused.getsockname()[1]}"}


def test_a_first_run_without_network_says_what_to_do_and_weights_serve(album, tmp_path, no_hub):
    fresh = no_hub | {"HF_HUB_CACHE": tmp_path / "hub", "ALBUMTOOL_CACHE_DIR": tmp_path / "cache"}
    (tmp_path / "sitecustomize.py").write_text("import time; time.sleep = lambda _: None")
    impatient = fresh | {"PYTHONPATH": tmp_path}  # the hub waits 23 s between its tries
    (message,) = run("classify", album, env=impatient, status=1).err.splitlines()
    assert "813 MB" in message
    assert "--weights" in message
    folder = weights_folder(SIGLIP, None, SILENT)
    assert run("rank", album, "--weights", folder, env=fresh).out == run("rank", album).out


def test_after_the_download_no_run_asks_the_hub(album, tmp_path):
    weights_folder(SIGLIP, None, SILENT)
    with socket.create_server(("127.0.0.1", 0)) as hub:
        env = {
            "HF_ENDPOINT": f"http://127.0.0.1:{hub.getsockname()[1]}",
            "HF_HUB_ETAG_TIMEOUT": 1,
            "ALBUMTOOL_CACHE_DIR": tmp_path / "cache",
        }
        run("summarize", album, "--about", "a dog", "--exact", env=env)
        hub.setblocking(False)
        with pytest.raises(BlockingIOError):
            hub.accept()


# The maths library of Apple's M4 raises the processor's flags in products that are sound.
FALSE_ALARM = """
import atexit, numpy
huge = numpy.full((20, 20), 1e300)
atexit.register(lambda: print((huge @ huge).max()))
"""


def test_a_false_alarm_of_the_maths_library_is_not_printed(album, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(FALSE_ALARM)
    done = run("scan", album, "--quiet", env={"PYTHONPATH": tmp_path})
    assert (done.out.split()[-1], done.err) == ("inf", "")
