"""People wipe the card after `organize`: what it says it did not copy, and its status, are true."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from support.command import ALBUMTOOL, contents, digest, make_album, run, run_json
from support.folders import stamps
from support.pictures import save_photo, save_takeout, xmp_packet

import albumtool

pytestmark = pytest.mark.slow

NOON = "2024-05-01T12:00:00"


@pytest.fixture
def card(tmp_path):
    card = make_album(tmp_path / "card")
    (card / "p01.mov").write_bytes(b"a Live Photo's video")
    (card / "p02.jpg.xmp").write_bytes(xmp_packet(xmp_Rating=3))
    return card


@pytest.fixture
def out(tmp_path):
    return tmp_path / "events"


def real_copies(out):
    return {content for path, content in contents(out).items() if not path.is_symlink()}


def organize(card, out, *options, status=0):
    """The reasons by name, once `verify` and plain hashes have agreed with the list."""
    result = run_json("organize", card, "--out", out, *options, status=status)
    listed = {Path(each["path"]): each["reason"] for each in result["not_copied"]}
    files = {
        Path(folder, name)
        for folder, _, names in os.walk(card, followlinks=True)
        for name in names
        if name != ".albumtool.json" and not Path(folder).is_relative_to(out)
    }
    copies = real_copies(out)
    assert set(listed) == {path for path in files if digest(path) not in copies}
    assert set(listed) == {each.path for each in albumtool.verify(card, out=out).missing}
    return {path.relative_to(card).as_posix(): reason for path, reason in listed.items()}


def copy_of(out, name):
    (copy,) = (
        path for path in out.glob(f"*/{name}") if path.parent.name not in ("Earlier versions",)
    )
    return copy


def test_a_whole_copy_says_so(card, out):
    assert run("organize", card, "--out", out).err.endswith("Not copied: nothing\n")
    assert organize(card, out, "--strict") == {}


def test_links_become_copies_in_a_run_without_link(card, out):
    linked = organize(card, out, "--link")
    assert set(linked.values()) == {"it is linked, not copied"}
    assert len(linked) == 9
    names = set(out.rglob("*"))
    assert organize(card, out) == {}
    assert set(out.rglob("*")) == names
    assert not any(path.is_symlink() for path in names)
    assert organize(card, out, "--link") == {}


@pytest.mark.parametrize(
    ("name", "content"),
    [("p02.jpg.xmp", xmp_packet(xmp_Rating=5)), ("p01.mov", b"another video, longer")],
    ids=["sidecar of the same size", "video"],
)
def test_a_changed_companion_is_copied_and_the_old_version_kept(card, out, name, content):
    organize(card, out)
    old, times = digest(card / name), (card / name).stat()
    (card / name).write_bytes(content)
    os.utime(card / name, ns=(times.st_atime_ns, times.st_mtime_ns))
    assert organize(card, out) == {}
    assert copy_of(out, name).read_bytes() == content
    assert old in real_copies(out / "Earlier versions")
    before = stamps(out)
    organize(card, out)
    assert stamps(out) == before


@pytest.mark.parametrize(("name", "size"), [("p03.jpg", 900), ("p03.jpg", 0), ("p01.mov", 5)])
def test_a_truncated_copy_is_made_whole(card, out, name, size):
    organize(card, out)
    os.truncate(copy_of(out, name), size)
    assert organize(card, out) == {}
    assert digest(copy_of(out, name)) == digest(card / name)


def test_an_edited_copy_stays_and_its_original_is_listed(card, out):
    organize(card, out)
    copy_of(out, "p02.jpg.xmp").write_bytes(b"hours in darktable")
    shutil.rmtree(next(out.glob("*/Highlights")))
    assert organize(card, out) == {"p02.jpg.xmp": "its copy was edited"}
    copy_of(out, "p03.jpg").write_bytes(b"cropped")
    assert organize(card, out, status=1)["p03.jpg"] == "its copy was edited"
    assert copy_of(out, "p03.jpg").read_bytes() == b"cropped"


def test_a_deleted_copy_stays_deleted_and_is_listed(card, out):
    shutil.copy(card / "p01.jpg", card / "twin.jpg")
    organize(card, out)
    for path in out.rglob("p01.*"):
        path.unlink()
    deleted = dict.fromkeys(["p01.jpg", "p01.mov", "twin.jpg"], "you deleted its copy")
    assert organize(card, out) == deleted
    assert organize(card, out, "--strict", status=1) == deleted


@pytest.mark.parametrize("pattern", ["*", "*.jpg"])
def test_an_emptied_output_starts_over(card, out, pattern):
    organize(card, out)
    first = {path: content for path, content in contents(out).items() if path.name[0] != "."}
    for path in out.rglob(pattern):
        if path.is_file() and path.name[0] != ".":
            path.unlink()
    if pattern == "*":
        shutil.rmtree(next(path for path in out.iterdir() if path.is_dir()))
    assert organize(card, out) == {}
    assert {p: content for p, content in contents(out).items() if p.name[0] != "."} == first


@pytest.mark.parametrize("command", ["summarize", "organize"])
def test_last_copies_in_an_earlier_output_are_copied(card, out, command):
    run(command, card, "--out", card / "earlier")
    (card / "p03.jpg").unlink()
    (card / "p01.mov").unlink()
    save_photo(min((card / "earlier").rglob("*p05.jpg")), seed=40, taken=NOON)
    assert organize(card, out) == {}
    assert run_json("organize", card)["count"] == 9


def test_prints_in_the_library_are_not_filed_beside_their_originals(card, out):
    save_photo(card / "p04.png", seed=20, taken=NOON)
    run("summarize", card, "--k", 1, "--keep", "p04.png", "--jpeg", "--out", card / "prints")
    assert [*organize(card, out)] == ["prints/01_p04.jpg"]
    (card / "p04.png").unlink()
    assert organize(card, out) == {}


def test_photos_with_odd_names_and_behind_a_link_are_copied(card, out, tmp_path):
    for seed, name in enumerate(["Recycler/a.jpg", "...and then/b.jpg", "...and cake.jpg"], 20):
        save_photo(card / name, seed=seed, taken=NOON)
    save_photo(tmp_path / "phone/c.jpg", seed=23, taken=NOON)
    (card / "DCIM").symlink_to(tmp_path / "phone")
    assert organize(card, out) == {}
    assert run_json("scan", card)["count"] == 12


def test_hidden_photos_are_listed_and_litter_is_not(card, out):
    for name in (".DS_Store", "._p01.jpg", "@eaDir/p01.jpg/thumb.jpg", ".Trashes/501/a.jpg"):
        (card / name).parent.mkdir(parents=True, exist_ok=True)
        (card / name).write_bytes(name.encode())
    assert run_json("organize", card, "--out", out, "--strict")["not_copied"] == []
    hidden = save_photo(card / ".private/a.jpg", seed=20)
    done = run("organize", card, "--out", out, "--json", "--quiet", status=1)
    assert [each["path"] for each in json.loads(done.out)["not_copied"]] == [str(hidden)]
    assert str(hidden) in done.err


def test_a_link_to_an_unplugged_card_is_a_failure(card, out):
    (card / "DCIM").symlink_to(card.parent / "unplugged")
    (listed,) = run_json("organize", card, "--out", out, status=1)["not_copied"]
    assert listed == {"path": str(card / "DCIM"), "reason": "it could not be read: a broken link"}


def test_a_damaged_photo_gets_a_folder_of_its_own(card, out):
    whole = save_photo(card / "half.jpg", seed=20, taken=NOON).read_bytes()
    (card / "half.jpg").write_bytes(whole[:2000])
    (card / "layers.psd").write_bytes(b"8BPS")
    assert organize(card, out) == {}
    assert sorted(os.listdir(out / "Unreadable")) == ["half.jpg", "layers.psd"]
    (card / "half.jpg").write_bytes(whole)
    assert organize(card, out) == {}
    assert (out / "Unreadable/half.jpg").read_bytes() == whole[:2000]


def test_a_video_is_copied_unless_declined(card, out):
    (card / "notes.txt").write_text("no photo")
    (card / "clip.MTS").write_bytes(b"video")
    foreseen = run_json("organize", card, "--out", out.with_name("new"), "--dry-run")
    assert [Path(each["path"]).name for each in foreseen["not_copied"]] == ["notes.txt"]
    assert organize(card, out, "--no-videos")["clip.MTS"] == "a video"
    organize(card, out, "--no-videos", "--strict", status=1)
    assert [*organize(card, out)] == ["notes.txt"]
    with pytest.raises(albumtool.IncompleteCopy):
        albumtool.organize(card, out=out, options=albumtool.Options(strict=True))


@pytest.mark.parametrize("command", ["organize", "verify"])
def test_a_closed_pipe_does_not_hide_the_failure(card, out, command):
    save_photo(card / ".hidden.jpg", seed=30)
    out.mkdir()
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([ALBUMTOOL, command, card, "--out", out], stdout=writing)
    os.close(writing)
    assert done.returncode == 1


def test_a_sidecar_that_xmp_adds_to_still_has_an_identical_copy(card, out):
    for stars in (3, 5):
        (card / "p02.jpg.xmp").write_bytes(xmp_packet(xmp_Rating=stars))
        assert organize(card, out, "--xmp") == {}
        assert f">{stars}</xmp:Rating>".encode() in copy_of(out, "p02.jpg.xmp").read_bytes()


@pytest.mark.parametrize("suffix", [".jpg", ".png"])
def test_new_tags_refresh_an_unedited_copy_in_place(card, out, exiftool, suffix):
    save_photo(card / f"x{suffix}", seed=20, taken="2024-05-01T10:35:00")
    organize(card, out)
    names = set(out.rglob("*"))
    tag = [exiftool, "-q", "-overwrite_original", "-ext", suffix]
    subprocess.run([*tag, "-XMP:Subject=Anna", card], check=True)
    assert organize(card, out) == {}
    assert set(out.rglob("*")) == names

    for copy in out.rglob(f"x{suffix}"):
        subprocess.run([*tag, "-XMP:Title=Mine", copy], check=True)
    subprocess.run([*tag, "-XMP:Subject=Ben", card], check=True)
    assert organize(card, out) == {f"x{suffix}": "its copy has other tags"}
    assert set(out.rglob("*")) == names


def test_an_original_that_lost_its_tags_or_changed_its_pixels_costs_no_copy(card, out, exiftool):
    organize(card, out)
    before = {digest(card / name) for name in ("p03.jpg", "p04.jpg")}
    subprocess.run([exiftool, "-q", "-overwrite_original", "-all=", card / "p03.jpg"], check=True)
    save_photo(card / "p04.jpg", seed=20, taken="2024-05-01T10:40:00")
    assert organize(card, out) == {}
    assert before <= real_copies(out)


def test_an_event_scans_as_the_photos_that_went_into_it(card, out):
    for seed, folder in ((20, card), (22, card / "other phone")):
        save_photo(folder / "IMG_0001.jpg", seed=seed, taken=f"2024-05-01T10:{seed}:00")
        save_photo(folder / "IMG_0001-edited.jpg", seed=seed + 1)
        save_takeout(folder / "IMG_0001.jpg.json", title=str(seed))
    (event,) = run_json("organize", card, "--out", out)["events"]
    shutil.rmtree(out / event["name"] / "Highlights")
    photos = run_json("scan", out / event["name"])["photos"]
    assert len(photos) == len(event["photos"]) == 10
    companions = {Path(p["path"]).name: {Path(c).name for c in p["companions"]} for p in photos}
    assert companions["IMG_0001-edited.jpg"] == {"IMG_0001.jpg", "IMG_0001.jpg.json"}
    assert companions["IMG_0001 (2)-edited.jpg"] == {"IMG_0001 (2).jpg", "IMG_0001 (2).jpg.json"}
