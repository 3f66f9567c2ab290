import os
import shutil

import pytest
from support.command import run, run_json
from support.folders import put, stamps
from support.systems import needs_links, posix_only


@pytest.fixture(autouse=True)
def folders(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("a.jpg", "day 2/b.mov", "notes.txt", ".hidden/c.jpg"):
        put(tmp_path / "card" / name)
    shutil.copytree("card", "out")


def missing(*arguments, **more):
    return run("verify", *(arguments or ["card"]), "--out", "out", status=1, **more).out.split(
        "\n"
    )[:-1]


def test_copies_count_under_any_name_and_nothing_is_written(tmp_path):
    os.renames("out/a.jpg", "out/Zoo/lion.jpeg")
    put(tmp_path / "card/.DS_Store")
    put(tmp_path / "out/.albumtool.json", b"damaged")
    before = stamps(tmp_path)
    result = run_json("verify", "card", "--out", "out", env={"ALBUMTOOL_CACHE_DIR": "cache"})
    assert result == {"version": 1, "library": "card", "count": 4, "missing": [], "skipped": []}
    assert stamps(tmp_path) == before


def test_one_flipped_bit_is_found_though_size_and_time_are_the_same(tmp_path):
    content = bytearray((tmp_path / "out/a.jpg").read_bytes())
    content[-1] ^= 1
    put(tmp_path / "out/a.jpg", content)
    assert missing() == [os.path.join("card", "a.jpg")]
    (entry,) = run_json("verify", "card", "--out", "out", status=1)["missing"]
    assert entry == {"path": missing()[0], "reason": "it has no identical real copy"}


@needs_links
def test_links_and_waste_baskets_hold_no_copies(tmp_path):
    os.remove("out/a.jpg")
    os.symlink(tmp_path / "card/a.jpg", "out/a.jpg")
    shutil.rmtree("out/day 2")
    os.symlink(tmp_path / "card/day 2", "out/day 2")
    os.renames("out/notes.txt", "out/.Trash-1000/notes.txt")
    assert missing() == [
        *map(os.path.normpath, ["card/a.jpg", "card/day 2/b.mov", "card/notes.txt"])
    ]


def test_an_output_inside_the_library_is_not_part_of_it(tmp_path):
    os.rename("out", "card/out")
    assert run_json("verify", "card", "--out", "card/out")["count"] == 4


@posix_only
def test_a_list_of_paths(tmp_path):
    put(tmp_path / "card/new\nline.jpg")
    listed = b"card/a.jpg\0card/new\nline.jpg\0card/gone.jpg\0"
    done = run("verify", "-", "-0", "--out", "out", input=listed, status=1)
    assert done.out == "card/gone.jpg\0card/new\nline.jpg\0"


@pytest.mark.parametrize(
    ("library", "out", "status"),
    [("card", "card", 2), ("card", ".", 2), ("card", "absent", 2), ("absent", "out", 2)],
)
def test_a_folder_never_vouches_for_itself(library, out, status):
    assert run("verify", library, "--out", out, status=status).err.startswith("error")


def test_an_empty_mount_point_is_not_verified():
    os.mkdir("unplugged")
    assert "holds no file" in run("verify", "unplugged", "--out", "out", status=1).err
