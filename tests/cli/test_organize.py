"""The whole command, on real photos stamped with invented times and places."""

import json
import shutil
import subprocess
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from support import planted
from support.browser import browser, open_page, picture_sizes  # noqa: F401
from support.command import contents, digest, make_album, run, run_json
from support.folders import outcome, stamps
from support.pictures import save_photo

import albumtool
from albumtool.album import event_jobs, event_maker
from albumtool.system.processes import map_in_processes

pytestmark = pytest.mark.slow

BERLIN, BOSTON, ORLANDO = (52.52, 13.40), (42.355, -71.066), (28.538, -81.379)
GRADUATION = "2024-05-18 Graduation, Berlin"
SHOW = "2024-05-18 Gig, Berlin"
TRIP = "2024-07-02 to 2024-07-04 Theme park, Orlando"
BIRTHDAY = "2024-08-10 Birthday, Boston"


def stamp(folder, name, sources, first, place, minutes=9, **tags):
    paths = []
    for number, source in enumerate(sources):
        taken = datetime.fromisoformat(first) + timedelta(minutes=number * minutes)
        with Image.open(source) as image:
            path = folder / f"{name}{number}.jpg"
            paths.append(
                save_photo(path, image.convert("RGB"), taken=taken, position=place, **tags)
            )
    return paths


@pytest.fixture(scope="module")
def sources(shared):
    def spread(album, count):
        photos = sorted((shared / "albums").glob(f"{album}*/*.jpg"))
        return [photos[step * len(photos) // count] for step in range(count)]

    albums = {"Graduation/0": 10, "Show/456": 8, "ThemePark/6": 12, "Birthday/0": 10}
    return {name.split("/")[0]: spread(name, count) for name, count in albums.items()} | {
        "stray": spread("PersonalSports/44", 6)
    }


@pytest.fixture(scope="module")
def original(tmp_path_factory, sources):
    """The roll, and the names of the files that belong under each heading."""
    roll = tmp_path_factory.mktemp("original") / "roll"
    graduation, park, strays = sources["Graduation"], sources["ThemePark"], sources["stray"]
    phone = {"camera": "Phone", "offset": "+02:00"}
    expected = {
        # The second camera knows neither its time zone nor its place.
        GRADUATION: stamp(roll, "g", graduation[::2], "2024-05-18T10:00", BERLIN, 18, **phone)
        + stamp(roll / "canon", "g", graduation[1::2], "2024-05-18T10:09", None, 18, camera="EOS"),
        SHOW: stamp(roll, "s", sources["Show"], "2024-05-18T16:00", BERLIN, **phone),
        TRIP: [
            path
            for day in range(3)
            for path in stamp(roll, f"t{day}", park[day::3], f"2024-07-0{day + 2}T11:00", ORLANDO)
        ],
        "loose": stamp(roll, "l", strays[:5], "2024-03-01T09:00", BERLIN, 40 * 24 * 60, **phone),
    }
    for number in range(6):
        chat = planted.chat(np.random.default_rng(number))
        name = f"Screenshot_20240601-12{number}000.png"
        expected["loose"].append(save_photo(roll / name, chat))
    expected["undated"] = [shutil.copy(strays[5], roll / "scan.jpg")]
    expected["left_out"] = [shutil.copy(roll / "s0.jpg", roll / "s0 (1).jpg")]
    expected["loose_videos"] = [roll / "clip.mp4"]
    expected["companions"] = [roll / "s1.aae"]
    expected["skipped"] = [roll / "cut.jpg"]
    for name in ("clip.mp4", "s1.aae", "cut.jpg"):
        (roll / name).write_bytes(name.encode())
    return roll, {
        heading: sorted(path.relative_to(roll).as_posix() for path in paths)
        for heading, paths in expected.items()
    }


@pytest.fixture
def roll(original, tmp_path):
    return Path(shutil.copytree(original[0], tmp_path / "roll"))


def headings(result):
    lists = {event["name"]: event["photos"] for event in result["events"]}
    lists |= {
        key: result[key] for key in ("loose", "undated", "loose_videos", "left_out", "companions")
    }
    lists["skipped"] = [each["path"] for each in result["skipped"]]
    return {
        heading: sorted(Path(path).relative_to(result["library"]).as_posix() for path in paths)
        for heading, paths in lists.items()
    }


def tree(folder):
    return {
        path.relative_to(folder).as_posix(): content
        for path, content in contents(folder).items()
        if not path.name.startswith(".albumtool")
    }


def test_other_processes_name_and_pick_as_this_one_does(roll, monkeypatch):
    alone, counts = albumtool.organize(roll), []

    def counted(work, jobs, count):
        counts.append(count)
        return map_in_processes(work, jobs, count)

    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    monkeypatch.setattr(event_maker, "_EVENTS_PER_PROCESS", 1)
    monkeypatch.setattr(event_maker, "map_in_processes", counted)
    monkeypatch.setattr(event_jobs, "Picker", None)  # so that no job can fall back to here
    assert albumtool.organize(roll) == alone
    assert counts == [2]


def test_the_plan_has_the_right_events_and_every_file_once(roll, original):
    before = stamps(roll.parent)
    result = run_json("organize", roll)
    assert headings(result) == original[1]
    assert sum(map(len, original[1].values())) == len(contents(roll))
    graduation, _, trip = result["events"]
    assert (graduation["label"], graduation["place"]) == ("Graduation", "Berlin")
    assert graduation["start"] == "2024-05-18T10:00:00+02:00"
    assert (trip["start"], trip["end"]) == ("2024-07-02T11:00:00", "2024-07-04T11:27:00")
    for event in result["events"]:
        assert len(event["summary"]) == 3
        assert set(event["summary"]) < set(event["photos"])
    assert run("organize", roll).out == f"{GRADUATION}\t10\n{SHOW}\t8\n{TRIP}\t12\n"
    assert stamps(roll.parent) == before


def test_the_files_names_and_order_change_nothing(roll, tmp_path):
    def by_content(result):
        return [
            (event.name, [p.digest for p in event.photos], [p.digest for p in event.highlights])
            for event in result.events
        ]

    (tmp_path / "flat").mkdir()
    renamed = [shutil.copy(p, tmp_path / "flat" / f"x{digest(p)}.jpg") for p in roll.rglob("*.jpg")]
    assert by_content(albumtool.organize(renamed[::-1])) == by_content(albumtool.organize(roll))


def test_out_files_everything_and_a_second_run_changes_nothing(roll, original, tmp_path):
    out, originals = tmp_path / "events", contents(roll)
    rehearsal = run("organize", roll, "--out", out, "--k", 2, "--dry-run")
    assert not out.exists()
    done = run("organize", roll, "--out", out, "--k", 2)
    assert done.out == rehearsal.out
    foreseen = [line[10:] for line in rehearsal.err.splitlines() if line.startswith("would add ")]
    assert sorted(foreseen) == sorted(str(out / name) for name in tree(out))
    closing = done.err.splitlines()[-1]
    assert closing == "Not copied: nothing"

    expected = original[1]
    folders = {
        GRADUATION: expected[GRADUATION],
        SHOW: expected[SHOW] + expected["companions"],
        TRIP: expected[TRIP],
        "Everyday/*": [name for name in expected["loose"] if name.endswith(".jpg")],
        "Screenshots and receipts": [name for name in expected["loose"] if name.endswith(".png")],
        "Undated": expected["undated"] + expected["loose_videos"],
        "Unreadable": expected["skipped"],
    }
    for folder, names in folders.items():
        copies = [path for path in out.glob(f"{folder}/*") if path.is_file()]
        assert sorted(map(digest, copies)) == sorted(digest(roll / name) for name in names)
    assert len([*out.glob("*/Highlights/*.jpg")]) == 3 * 2
    assert (out / "Everyday" / "2024-03" / "l0.jpg").exists()

    written = stamps(out)
    again = run_json("organize", roll, "--out", out)
    assert (again["changes"], headings(again)) == ([], expected)
    assert stamps(out) == written
    assert contents(roll) == originals
    run("organize", roll, "--out", out, "--k", 4)
    assert len([*out.glob("*/Highlights/*.jpg")]) == 3 * 4


def test_a_killed_run_finishes_on_the_next(roll, tmp_path):
    albumtool.organize(roll, out=tmp_path / "whole")
    out = tmp_path / "events"
    assert outcome(partial(albumtool.organize, out=out), roll, stop_at=60) == "killed"
    assert 0 < len(tree(out)) < len(tree(tmp_path / "whole"))
    run("organize", roll, "--out", out)
    assert tree(out) == tree(tmp_path / "whole")


@pytest.mark.parametrize("inside", [False, True])
def test_next_month_adds_to_what_the_user_made_of_it(roll, sources, tmp_path, inside):
    out = (roll if inside else tmp_path) / "events"
    late = Path(shutil.move(roll / "t23.jpg", tmp_path))
    albumtool.organize(roll, out=out)
    (out / TRIP).rename(out / "Florida")
    deleted = min((out / GRADUATION / "Highlights").iterdir())
    deleted.unlink()
    shutil.move(late, roll)
    stamp(roll, "b", sources["Birthday"], "2024-08-10T15:00", BOSTON)

    foreseen = albumtool.organize(roll, out=out, dry_run=True)
    result = albumtool.organize(roll, out=out)
    assert foreseen == result
    assert [(e.name, len(e.photos), len(e.highlights)) for e in result.events] == [
        (GRADUATION, 10, 2),
        (SHOW, 8, 3),
        ("Florida", 12, 3),
        (BIRTHDAY, 10, 3),
    ]
    assert len(result.left_out) == 1
    assert (out / "Florida" / "t23.jpg").exists()
    assert not (out / TRIP).exists()
    assert not deleted.exists()


def test_only_regroup_renames_a_folder_that_has_outgrown_its_name(roll, tmp_path):
    out, last_day = tmp_path / "events", tmp_path / "101CANON"
    last_day.mkdir()
    for path in roll.glob("t2*"):
        shutil.move(path, last_day)
    short = albumtool.organize(roll, out=out).events[-1].name
    assert short.startswith("2024-07-02 to 2024-07-03")
    shutil.move(last_day, roll)
    assert albumtool.organize(roll, out=out).events[-1].name == short
    regrouped = run_json("organize", roll, "--out", out, "--regroup")
    assert regrouped["events"][-1]["name"] == TRIP
    assert len([*(out / TRIP).glob("*.jpg")]) == 12
    assert not (out / short).exists()


def test_exiftool_reads_the_sidecars_beside_the_links(roll, tmp_path):
    if not shutil.which("exiftool"):
        pytest.skip("exiftool is not installed")
    out = tmp_path / "events"
    done = run("organize", roll, "--out", out, "--link", "--xmp", "--json")
    assert "links, not copies" in done.err
    trip = json.loads(done.out)["events"][-1]
    command = ["exiftool", "-json", "-ext", "xmp", out / TRIP]
    sidecars = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    assert len(sidecars) == 12
    starred = []
    for tags in sidecars:
        sidecar = Path(tags["SourceFile"])
        assert not sidecar.is_symlink()
        assert sorted(tags["Subject"]) == [TRIP, "Theme park"]
        assert TRIP in str(tags["HierarchicalSubject"])
        if tags.get("Rating"):
            starred.append(str(sidecar.with_suffix("").readlink()))
    assert sorted(starred) == sorted(trip["summary"])


def test_the_timeline_shows_each_event(roll, tmp_path, open_page):  # noqa: F811
    run("organize", roll, "--html", tmp_path / "timeline.html")
    page, others = (
        open_page(tmp_path / "timeline.html"),
        ("Everyday photos of 2024", "Undated photos"),
    )
    assert page.locator(".name").all_text_contents() == [GRADUATION, SHOW, TRIP, *others]
    assert [width > 200 for width, _ in picture_sizes(page, "summary img")][:3] == [True] * 3


def test_two_events_never_share_a_name(tmp_path):
    for seed in range(16):
        taken = f"2024-05-01T{9 + seed // 8 * 9:02}:{seed % 8 * 5:02}:00"
        save_photo(tmp_path / f"{seed}.jpg", seed=seed % 8 * 2 + seed // 8, taken=taken)
    first, second = (event.name for event in albumtool.organize(tmp_path).events)
    assert first.startswith("2024-05-01")
    assert second == f"{first} (2)"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--k", "0"], "--k must be 1 or more"),
        (["--link"], "--link needs --out"),
        (["--regroup"], "--regroup needs --out"),
        (["--out", ""], "--out is empty"),
        (["--out", "."], "album"),
    ],
)
def test_wrong_usage(tmp_path, arguments, message):
    library = make_album(tmp_path / "roll", 1)
    assert message in run("organize", library, *arguments, status=2, cwd=tmp_path).err
