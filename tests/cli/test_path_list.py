"""Lists on stdin, and streams that are closed."""

import os
import subprocess

import pytest
from support.command import ALBUMTOOL, run
from support.pictures import save_photo
from support.systems import WINDOWS, posix_only

NAMES = ["trip/café 1.jpg", "trip/it's.jpg", "trip/q.jpg" if WINDOWS else 'trip/"q".jpg']


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("listed")
    for seed, name in enumerate(NAMES):
        save_photo(folder / name, seed=seed, taken=f"2020-06-01T1{seed}:00:00")
    return folder


@pytest.mark.parametrize(
    "listed",
    [
        "\n".join(NAMES).encode("utf-8-sig"),
        "\r\n".join([*NAMES, ""]).encode("utf-16"),
        f'"{NAMES[0]}"\r\n \r\n  "trip\\it\'s.jpg" \r\n\'{NAMES[2]}\''.encode(),
    ],
    ids=["byte-order mark", "PowerShell", "quoted"],
)
def test_a_list_as_people_make_it(folder, listed):
    assert run("scan", "-", "--strict", input=listed, cwd=folder).out.splitlines() == [
        *map(os.path.normpath, NAMES)
    ]


@pytest.mark.parametrize(
    ("encoding", "cause"), [("cp1252", "not UTF-8"), ("utf-16-le", "without a byte-order mark")]
)
def test_a_list_that_cannot_be_read_says_why(folder, encoding, cause):
    listed = "\n".join(NAMES).encode(encoding)
    assert cause in run("scan", "-", input=listed, cwd=folder, status=2).err


@posix_only
def test_closed_streams(folder):
    def closing(descriptor, album, **more):
        return run("scan", album, cwd=folder, preexec_fn=lambda: os.close(descriptor), **more)

    assert "stdin is closed" in closing(0, "-", status=2).err
    assert closing(1, "trip").err == "trip: 3 photos\n"
    assert closing(2, "trip").out.splitlines() == NAMES
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run(
        [ALBUMTOOL, "scan", "trip", "--json"], cwd=folder, stdout=subprocess.PIPE, stderr=writing
    )
    os.close(writing)
    assert (done.returncode, done.stdout.count(b"\n")) == (0, 1)
