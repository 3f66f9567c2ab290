"""Each everyday command once, on what trips systems up. It needs no development album."""

import json
import signal
import subprocess
from pathlib import Path

import pytest
from PIL import Image
from support.command import ALBUMTOOL, contents, digest, make_album, start
from support.pictures import picture, save_photo
from support.reviewing import Running
from support.systems import WINDOWS

pytestmark = pytest.mark.slow

TRIP = "Ferien in Łódź 東京 [2024]"
DEEP = Path(*["a long folder name, as people give them " + "x" * 20] * 5)  # over 260 characters


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("everyday")
    make_album(folder / TRIP, 8)
    save_photo(folder / TRIP / DEEP / "Zoë.heic", picture(8))
    save_photo(folder / TRIP / "später" / "ä.dng", seed=9, preview=picture(9))
    save_photo(folder / TRIP / "später" / "rot.jpg", Image.new("RGB", (320, 240), "red"))
    (folder / TRIP / "später" / "kaputt-猫.jpg").write_bytes(b"no picture")
    return folder


@pytest.fixture
def call(home):
    """Both streams must be UTF-8, and no original may change."""

    def call_(*arguments, status=0, given=""):
        done = subprocess.run(
            [ALBUMTOOL, *map(str, arguments)],
            cwd=home,
            input=given,
            capture_output=True,
            encoding="utf-8",
            timeout=600,
        )
        assert done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr
        return done

    before = contents(home / TRIP)
    yield call_
    assert contents(home / TRIP) == before


def test_summarize_copies_its_picks_and_writes_a_page(call, home):
    options = "--k", 11, "--out", DEEP / "bäst", "--xmp", "--html", "sida.html"
    done = call("summarize", TRIP, *options, "--exclude", "später/*.*", "--keep", DEEP / "Zoë.heic")
    copies = [home / line for line in done.stdout.splitlines()]
    assert {copy.parent for copy in copies} == {home / DEEP / "bäst"}
    wanted = {
        path: each for path, each in contents(home / TRIP).items() if "später" not in path.parts
    }
    assert sorted(map(digest, copies)) == sorted(wanted.values())
    assert "kaputt-猫.jpg" in done.stderr
    assert "Łódź 東京" in (home / "sida.html").read_text("utf-8")


def test_organize_copies_everything_once_and_verify_sees_a_loss(call, home):
    call("organize", TRIP, "--out", "bibliothèque")
    copies = contents(home / "bibliothèque")
    call("organize", TRIP, "--out", "bibliothèque")
    assert contents(home / "bibliothèque") == copies
    call("verify", TRIP, "--out", "bibliothèque")
    for copy in (home / "bibliothèque").rglob("*Zoë.heic"):
        copy.unlink()
    assert "Zoë.heic" in call("verify", TRIP, "--out", "bibliothèque", status=1).stdout


def test_a_failed_run_leaves_no_folder_behind(call, home):
    (home / "leer").mkdir()
    call("summarize", "leer", "--out", "neu/tief", status=1)
    assert not (home / "neu").exists()


def test_find_takes_paths_from_another_command(call):
    ranked = call("rank", TRIP, "--json").stdout
    paths = "\n".join(photo["path"] for photo in json.loads(ranked)["photos"])
    found = call("find", "a plain red background", "-", "--all", "--top", 1, given=paths)
    assert found.stdout.startswith(str(Path(TRIP, "später", "rot.jpg")))


@pytest.mark.parametrize("command", ["classify", "scan", "index", "duplicates", "junk"])
def test_a_command_reads_every_photo(call, command):
    assert json.loads(call(command, TRIP, "--json").stdout)["count"] == 11


def test_wildcards_are_expanded_only_where_no_shell_does_it(call):
    done = call("rank", f"{TRIP}/p*.jpg", "--json", status=0 if WINDOWS else 2)
    assert json.loads(done.stdout)["count"] == 8 if WINDOWS else "no such" in done.stderr


def test_a_closed_pipe_ends_the_run_quietly(home):
    with start("scan", home / TRIP / DEEP, "--quiet") as process:
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode in (0, 141)


def test_review_serves_the_picks(home):
    running = Running(start("review", home / TRIP, "--k", 3, "--no-browser"))
    try:
        assert len(running.names()) == 3
    finally:
        running.end(signal.SIGTERM)
