"""A summary folder is sent to others, and no output is open to more users than its originals."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from support.command import contents, digest, make_album, own_cache, run, run_json
from support.folders import stamps
from support.pictures import save_photo, save_takeout, xmp_packet

pytestmark = pytest.mark.slow

HOME = 52.5163, 13.3777
FILES = ["x.jpg", "x-edited.jpg", "x.dng", "x.mov", "x.jpg.json", "x.xmp"]


@pytest.fixture
def album(tmp_path):
    """With one cropped photo, `x`, that has every kind of companion."""
    album = make_album(tmp_path / "home/alice/trip")
    tags = {"taken": "2024-05-01T10:35:00", "position": HOME, "camera": "Phone"}
    save_photo(album / "x.jpg", seed=20, **tags)
    save_photo(album / "x-edited.jpg", seed=21, **tags)
    save_photo(album / "x.dng", seed=20, taken=tags["taken"])
    (album / "x.mov").write_bytes(b"what was said")
    save_takeout(album / "x.jpg.json", position=HOME, people=[{"name": "Uncle Bob"}])
    place = {"exif_GPSLatitude": "52,30.978N", "exif_GPSLongitude": "13,22.662E"}
    (album / "x.xmp").write_bytes(xmp_packet(xmp_Rating=5, **place))
    return album


@pytest.fixture
def out(tmp_path):
    return tmp_path / "best"


@pytest.fixture(autouse=True)
def usual_umask():
    mask = os.umask(0o022)
    yield
    os.umask(mask)


def summarize(album, out, *options, **more):
    summary = run_json("summarize", album, "--out", out, *options, **more)["summary"]
    return {Path(pick["path"]).name: Path(pick["copy"]) for pick in summary}


def assert_tells_nothing(out, album, picks, searched):
    unpicked = [path for path in album.iterdir() if path.name not in picks]
    secrets = [b"alice", b"home", album.parents[2].name.encode(), b"Uncle", b"52.51", b"52,30"]
    secrets += [path.read_bytes()[-200:] for path in unpicked]
    secrets += [f'"{path.name}"'.encode() for path in unpicked]
    for path in searched:
        assert [secret for secret in secrets if secret in path.read_bytes()] == [], path


@pytest.mark.parametrize("before", [[], ["--companions", "--xmp"], ["--link"]])
def test_a_summary_folder_holds_the_picks_and_nothing_else(album, out, before):
    if before:
        summarize(album, out, "--k", 3, "--keep", "x.jpg", *before)
    picks = summarize(album, out, "--k", 3, "--keep", "x.jpg")
    assert set(out.iterdir()) == {*picks.values(), out / ".albumtool.json"}
    assert digest(picks["x-edited.jpg"]) == digest(album / "x-edited.jpg")
    assert_tells_nothing(out, album, picks, [out / ".albumtool.json"])


def test_jpegs_and_their_sidecars_hold_no_position(album, out, exiftool):
    picks = summarize(album, out, "--k", 3, "--keep", "x.jpg", "--jpeg", "--xmp")
    assert len([*out.iterdir()]) == 3 + 3 + 1
    assert_tells_nothing(out, album, picks, out.iterdir())
    read = subprocess.run([exiftool, "-json", "-ee", out], capture_output=True, check=True)
    files = {Path(tags["SourceFile"]): tags for tags in json.loads(read.stdout)}
    assert [name for tags in files.values() for name in tags if "GPS" in name] == []
    picture = picks["x-edited.jpg"]
    assert files[picture]["Model"] == "Phone"
    assert files[picture]["DateTimeOriginal"] == "2024:05:01 10:35:00"
    assert files[Path(f"{picture}.xmp")]["Rating"] == 5


def test_companions_come_on_request_and_read_as_one_photo(album, out):
    summarize(album, out, "--k", 1, "--keep", "x.jpg", "--companions")
    assert {path.name for path in out.glob("0*")} == {f"01_{name}" for name in FILES}
    assert run_json("scan", out)["count"] == 1


def test_the_folder_is_known_again_with_or_without_the_cache(album, out, tmp_path):
    other = make_album(tmp_path / "other", 2, first_seed=4 + 30)
    summarize(album, out, "--k", 3)
    assert len(summarize(album, out, "--k", 2, "--no-cache")) == len([*out.glob("0*")]) == 2
    for cache in ({}, own_cache(tmp_path / "empty")):
        assert "--replace" in run("summarize", other, "--out", out, status=1, env=cache).err
    assert set(summarize(other, out, "--k", 1, "--replace").values()) == set(out.glob("0*"))


def test_a_refill_keeps_names_and_order(album, out):
    first = summarize(album, out, "--k", 5, "--keep", "p08.jpg")
    first.pop("p08.jpg").unlink()
    before = {path: stamp for path, stamp in stamps(out).items() if path in first.values()}
    second = summarize(album, out, "--refill")
    assert first.items() < second.items()
    assert before.items() < stamps(out).items()
    assert [*second.values()] == sorted(out.glob("0*"))


@pytest.mark.parametrize("drag", [shutil.copy, shutil.move])
@pytest.mark.parametrize("deleted", [0, 1])
def test_a_photo_dragged_into_the_folder_counts_as_kept(album, out, drag, deleted):
    first = summarize(album, out, "--k", 3)
    name = next(path.name for path in sorted(album.glob("p*")) if path.name not in first)
    dragged = Path(drag(album / name, out))
    stranger = save_photo(out / "from another album.jpg", seed=30)
    if deleted:
        first.popitem()[1].unlink()
    for _ in range(2):
        assert summarize(album, out, "--refill") == first | {name: dragged}
        assert set(out.glob("*.jpg")) == {*first.values(), dragged, stranger}
    dragged.rename(out.with_name("away.jpg"))
    third = summarize(album, out, "--refill")
    assert (len(third), name in third) == (4 - deleted, False)


def test_albumtool_never_removes_a_dragged_photo(album, out):
    summarize(album, out, "--k", 1, "--keep", "p01.jpg")
    dragged = Path(shutil.copy(album / "p02.jpg", out))
    summarize(album, out, "--refill")
    assert (
        "delete it yourself"
        in run("summarize", album, "--out", out, "--refill", "--exclude", "p02.jpg").err
    )
    summarize(album, out, "--k", 1, "--keep", "p03.jpg")
    assert dragged.exists()


@pytest.mark.parametrize("name", [*FILES, "twin/y.jpg", "twin/y.mov", "x.heic"])
def test_any_of_a_photos_files_names_it(album, name):
    (album / "twin").mkdir()
    shutil.copy(album / "x.jpg", album / "twin/y.jpg")
    (album / "twin/y.mov").write_bytes(b"its video")
    (album / "x.heic").write_bytes(b"a damaged version")
    rest = run("summarize", album, "--k", 9, "--exclude", name).out.splitlines()
    assert sorted(rest) == sorted(map(str, album.glob("p*")))
    assert run("summarize", album, "--k", 1, "--keep", name).out == f"{album / 'x-edited.jpg'}\n"


def test_an_excluded_path_may_be_spelled_from_anywhere(album):
    for spelling in (album / "x.jpg", "../alice/trip/x.jpg"):
        done = run("summarize", "trip", "--k", 9, "--exclude", spelling, cwd=album.parent)
        assert len(done.out.splitlines()) == 8
    assert "both" in run("summarize", album, "--keep", "x.mov", "--exclude", "x.dng", status=2).err


def rights(path):
    return path.stat().st_mode & 0o777


@pytest.mark.parametrize(
    "command",
    ["summarize --xmp --companions", "summarize --jpeg", "organize --xmp", "organize --link --xmp"],
)
@pytest.mark.parametrize("private", ["from the start", "later"])
def test_nothing_written_is_open_to_more_users_than_the_photos(album, out, command, private):
    arguments = [*command.split(), album, "--out", out, "--html", out.with_name("page.html")]
    if private == "later":
        run(*arguments)
        assert {rights(path) for path in contents(out)} == {0o644}
    for path in album.iterdir():
        path.chmod(0o600)
    run(*arguments)
    assert {rights(path) for path in (*contents(out), out.with_name("page.html"))} == {0o600}


def test_each_copy_follows_its_own_original(album, out):
    album.chmod(0o750)
    (album / "p01.jpg").chmod(0o600)
    (album / "p02.jpg").chmod(0o640)
    picks = summarize(album, out, "--k", 9)
    assert [rights(picks[f"p0{n}.jpg"]) for n in (1, 2, 3)] == [0o600, 0o640, 0o644]
    assert (rights(out), rights(out / ".albumtool.json")) == (0o750, 0o600)
    run("rank", album, "--html", out / "ranking.html")
    assert rights(out / "ranking.html") == 0o600


def test_one_groups_rights_do_not_pass_to_another(album, out):
    others = [1] if os.geteuid() == 0 else [g for g in os.getgroups() if g != os.getegid()]
    if not others:
        pytest.skip("this user is in one group only")
    os.chown(album / "p01.jpg", -1, others[0])
    (album / "p01.jpg").chmod(0o640)
    assert rights(summarize(album, out, "--k", 1, "--keep", "p01.jpg")["p01.jpg"]) == 0o600
