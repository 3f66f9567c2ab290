import errno
import itertools
import os
import random
import shutil
from datetime import date
from pathlib import Path

import pytest
from support.command import contents, run, run_json
from support.pictures import save_photo, xmp_packet
from support.systems import needs_links

import albumtool
from albumtool.api.clean import open_cleaner
from albumtool.progress import SILENT

TODAY = Path("Set aside", str(date.today()))


class Killed(BaseException):
    pass


def tree(folder):
    return contents(folder), {path for path in folder.rglob("*") if path.is_dir()}


def with_copies(folder, seed=0):
    chance = random.Random(seed)
    for number in range(4):
        original = save_photo(folder / "camera" / f"IMG_{number}.jpg", seed=number)
        sidecar = xmp_packet(xmp_Rating=3) if number % 2 else None
        for place in (
            "camera",
            *chance.sample(["old", "old/older", "mail/sent"], chance.randint(1, 2)),
        ):
            (copy := folder / place / original.name).parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(original.read_bytes())
            if sidecar:
                Path(f"{copy}.xmp").write_bytes(sidecar)
    return folder


def test_the_extras_move_with_their_companions_and_come_back(tmp_path):
    album = with_copies(tmp_path / "album")
    before, extras = tree(album), run("duplicates", album, "--extras").out.splitlines()
    moved = run_json("clean", "--yes", env={"ALBUMTOOL_LIBRARY": album})["moved"]
    assert {each["from"] for each in moved} == {
        *extras,
        *(f"{p}.xmp" for p in extras if p[-5] in "13"),
    }
    assert all(Path(m["to"]) == album / TODAY / Path(m["from"]).relative_to(album) for m in moved)
    assert run("duplicates", album).out == run("clean", album, "--yes").out == ""
    assert run_json("scan", album)["count"] == 4
    assert run_json("scan", album / "Set aside")["count"] == 4
    assert sorted(run("clean", album, "--undo").out.splitlines()) == sorted(
        m["from"] for m in moved
    )
    assert tree(album) == before
    assert "nothing is set aside" in run("clean", album, "--undo", status=1).err


def test_nothing_is_overwritten_in_either_direction(tmp_path):
    album = with_copies(tmp_path / "album")
    first = albumtool.clean(album, yes=True).moved[0]
    shutil.copy(first.target, first.source)
    [second] = albumtool.clean(album, yes=True).moved
    assert second.target == album / f"{TODAY} (2)" / first.source.relative_to(album)
    assert albumtool.clean(album, undo=True).moved[0].target == first.source
    first.source.write_bytes(b"another file")
    assert "another file has that name" in run("clean", album, "--undo", status=1).err
    assert first.source.read_bytes() == b"another file" and first.target.exists()
    first.source.unlink()
    assert run("clean", album, "--undo").out == f"{first.source}\n"
    assert not (album / "Set aside").exists()


@pytest.mark.parametrize("change", ["keeper gone", "keeper edited", "extra edited", "new star"])
def test_a_file_stays_if_anything_changed_since_it_was_read(tmp_path, change):
    keeper = save_photo(tmp_path / "a.jpg")
    extra = Path(shutil.copy(keeper, tmp_path / "b longer.jpg"))
    cleaner = open_cleaner(tmp_path, albumtool.Options(), SILENT, only_copies=True)
    {
        "keeper gone": keeper.unlink,
        "keeper edited": lambda: save_photo(keeper, seed=5),
        "extra edited": lambda: save_photo(extra, seed=5),
        "new star": lambda: extra.with_suffix(".xmp").write_bytes(xmp_packet(xmp_Rating=5)),
    }[change]()
    moves, [refused] = cleaner.set_aside(SILENT)
    assert not moves and refused.path == extra and extra.exists()


@pytest.mark.parametrize("number", [errno.EXDEV, errno.EROFS, errno.ENOSPC])
def test_a_disk_that_refuses_leaves_all_as_it_was(tmp_path, monkeypatch, number):
    before, calls = tree(album := with_copies(tmp_path / "album")), itertools.count()

    def rename(source, target, real=os.rename):
        if next(calls) == 2:
            raise OSError(number, os.strerror(number), source)
        real(source, target)

    monkeypatch.setattr(os, "rename", rename)
    assert "Nothing was moved" in run("clean", album, "--yes", status=1).err
    assert tree(album) == before


@needs_links
def test_nothing_is_moved_through_a_link(tmp_path):
    album, elsewhere = with_copies(tmp_path / "album"), tmp_path / "elsewhere"
    elsewhere.mkdir()
    (album / "Set aside").symlink_to(elsewhere)
    assert "is a link" in run("clean", album, "--yes", status=1).err
    assert not [*elsewhere.iterdir()]


@pytest.mark.parametrize("seed", range(2))
def test_a_kill_at_any_step_loses_nothing_and_an_undo_restores_the_tree(tmp_path, seed):
    album, chance = with_copies(tmp_path / "album", seed), random.Random(seed)
    before = tree(album)

    def is_killed(at, **options):
        """From step `at` on, no call changes the disk, as after a kill."""
        steps = itertools.count()

        def dying(real):
            def step(*arguments, **more):
                if str(arguments[0]).startswith(str(album)) and next(steps) >= at:
                    raise Killed
                return real(*arguments, **more)

            return step

        with pytest.MonkeyPatch.context() as patch:
            for name in ("rename", "replace", "mkdir", "rmdir", "unlink"):
                patch.setattr(os, name, dying(getattr(os, name)))
            try:
                albumtool.clean(album, **options)
            except Killed:
                return True
            except albumtool.AlbumtoolError as error:
                assert "nothing is set aside" in str(error)
            finally:
                kept = [d for path, d in contents(album).items() if not path.name.startswith(".")]
                assert sorted(kept) == sorted(before[0].values())
        return False

    for step in itertools.count():
        was_killed = is_killed(step, yes=True)
        is_killed(chance.randrange(step + 1), undo=True)
        assert not is_killed(10**6, undo=True)
        assert tree(album) == before
        if not was_killed:
            break
    assert step > 8


@pytest.mark.slow
def test_organize_leaves_it_out_as_the_owners_choice_and_verify_counts_it(tmp_path):
    album, out = with_copies(tmp_path / "album"), tmp_path / "out"
    aside = save_photo(album / TODAY / "blurred.jpg", seed=9)
    own = save_photo(album / "Set aside/for Gran/x.jpg", seed=8)
    [missing] = run_json("organize", album, "--out", out)["not_copied"]
    assert missing == {"path": str(aside), "reason": "you set it aside"}
    assert [*out.rglob(own.name)]
    assert run("verify", album, "--out", out, status=1).out == f"{aside}\n"
