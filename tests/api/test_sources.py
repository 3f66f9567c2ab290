"""A library is fed by several sources, most of which are absent from any one run."""

import os
import shutil
import subprocess

import pytest
from support.command import contents, digest, run, run_json
from support.folders import stamps
from support.pictures import save_photo, save_takeout, shoot, xmp_packet
from support.systems import linux_only, posix_only
from support.videos import save_video

import albumtool
from albumtool import WhyMissing, organize, summarize

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def own_data(tmp_path, monkeypatch):
    monkeypatch.setenv("ALBUMTOOL_DATA_DIR", str(tmp_path / "data"))


@pytest.fixture
def phone(tmp_path):
    shoot(folder := tmp_path / "Anna's phone", range(8))
    return folder


@pytest.fixture
def camera(tmp_path):
    shoot(folder := tmp_path / "camera", range(8, 14))
    shoot(folder, range(20, 26), day=20)
    return folder


@pytest.fixture
def out(tmp_path):
    return tmp_path / "ev"


@pytest.fixture
def tag(exiftool):
    command = [exiftool, "-q", "-r", "-overwrite_original"]
    return lambda path, what="-XMP:Subject=lions": subprocess.run(
        [*command, what, path], check=True
    )


def visible(out):
    return {path: content for path, content in contents(out).items() if path.name[0] != "."}


def places(out, name):
    return sorted(path.parent.name for path in out.rglob(name))


def test_one_source_takes_nothing_from_another(phone, camera, out):
    (first,) = organize(phone, out=out).events
    before = visible(out)
    same, other = organize(camera, out=out).events
    assert before.items() < visible(out).items()
    assert (first.new, same.name, same.new, other.new) == (8, first.name, 6, 6)
    settled = visible(out)
    for sources in (phone, camera, [camera, phone], None):
        result = organize(sources, out=out)
        assert (result.changes, {event.new for event in result.events}) == ((), {0})
    assert visible(out) == settled


def test_sources_are_named_together_or_not_at_all(phone, camera, out, tmp_path):
    save_photo(phone / "Scans/a.jpg", seed=30)
    assert "give the folders" in run("organize", "--out", out, status=2).err
    result = run_json("organize", phone, camera, "--out", out)
    assert [(e["name"][:10], e["new"]) for e in result["events"]] == [
        ("2024-05-01", 14),
        ("2024-05-20", 6),
    ]
    assert (out / "Undated/Scans/a.jpg").exists()
    run("verify", phone, camera, "--out", out)
    shutil.rmtree(phone), phone.mkdir(), shoot(camera, [26], day=20)
    assert [event["new"] for event in run_json("organize", "--out", out)["events"]] == [0, 1]
    run("verify", phone, camera, "--out", out, status=1)
    shutil.rmtree(camera)
    assert str(camera) in run("organize", "--out", out, status=1).err


def test_a_highlight_that_is_the_last_copy_outlasts_a_new_pick(phone, out):
    (event,) = organize(phone, out=out, k=4).events
    for photo in event.highlights:
        (out / event.name / photo.path.name).unlink()
    before = set(visible(out).values())
    organize(phone, out=out, k=1)
    assert set(visible(out).values()) == before
    save_takeout(f"{photo.path}.json", inLockedFolder=True)
    organize(phone, out=out, k=1)
    assert places(out, photo.path.name) == ["Private"]


def test_what_one_source_hides_no_other_shows(phone, out, tmp_path):
    backup = shutil.copytree(phone, tmp_path / "backup")
    sidecar = save_takeout(phone / "IMG_0003.jpg.json", inLockedFolder=True)
    for source in (phone, backup, phone):
        result = organize(source, out=out, k=8)
        assert places(out, "IMG_0003.jpg") == ["Private"] and len(result.events[0].photos) == 7
    save_takeout(sidecar)
    organize(phone, out=out)
    assert "Private" not in places(out, "IMG_0003.jpg")


def test_two_sources_tags_and_sidecars_do_not_take_turns(phone, out, tmp_path, tag):
    backup = shutil.copytree(phone, tmp_path / "backup")
    tag(backup / "IMG_0001.jpg")
    for stars, source in enumerate((phone, backup), 1):
        (source / "IMG_0002.xmp").write_bytes(xmp_packet(xmp_Rating=stars))
        organize(source, out=out)
    for source in (phone, backup):
        assert organize(source, out=out).changes == ()
        assert not albumtool.verify(source, out=out).missing


def test_a_live_photo_keeps_its_video_when_that_is_copied(phone, out):
    video = save_video(phone / "IMG_0003.mov")
    (event,) = organize(phone, out=out).events
    shutil.copy(video, phone / "for Ben.mov")
    assert {change.action for change in organize(phone, out=out).changes} == {"add"}
    assert digest(out / event.name / video.name) == digest(video)


@pytest.mark.parametrize("stars", [-1, 5])
@pytest.mark.parametrize("more", [{}, {"jpeg": True}, {"refill": True}], ids=str)
def test_a_pick_that_is_then_rated_inside_its_file_leaves_no_old_copy(phone, out, tag, stars, more):
    tag(pick := summarize(phone, 3, out=out, **more).picks[1].path, f"-XMP:Rating={stars}")
    picks = summarize(phone, 3, out=out, **more).picks
    assert set(visible(out)) == {each.copy for each in picks}
    assert (pick in [each.path for each in picks]) == (stars > 0)


@pytest.mark.parametrize("stars", [-1, 5])
def test_nor_does_such_a_highlight(phone, out, tag, stars):
    (event,) = organize(phone, out=out).events
    tag(path := event.highlights[0].path, f"-XMP:Rating={stars}")
    organize(phone, out=out)
    copies = [*out.rglob(f"{path.stem}*")]
    assert [*map(digest, copies)] == [digest(path)] * (2 if stars > 0 else 1)


def test_tagged_copies_are_no_failure(phone, out, tag):
    organize(phone, out=out)
    tag(out)
    result, before = organize(phone, out=out), stamps(out)
    assert result.is_complete and [m.why for m in result.not_copied] == [WhyMissing.TAGGED] * 8
    run("organize", phone, "--out", out, "--strict", status=1)
    run("verify", phone, "--out", out, status=1)
    assert stamps(out) == before


@posix_only
def test_a_file_that_is_too_large_for_the_disk_is_named_and_the_rest_copied(phone, out):
    import resource

    video = save_video(phone / "IMG_0001b.mp4", utc="2024-05-01T10:07:00", seconds=20)
    video.write_bytes(video.read_bytes() + bytes(3_000_000))
    organize(phone)
    done = run(
        *("organize", phone, "--out", out, "--no-cache"),
        status=1,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2_000_000, 2_000_000)),
    )
    assert f"not copied {video}: it could not be copied: it is too large" in done.err
    assert [each.path for each in albumtool.verify(phone, out=out).missing] == [video]


def test_a_photo_that_gains_a_date_leaves_undated_unless_the_owner_placed_it(phone, out):
    late = [save_photo(phone / f"Scans/{name}.jpg", seed=ord(name)) for name in "ab"]
    (event,) = organize(phone, out=out).events
    (out / "Undated/Scans/b.jpg").rename(out / "Undated/Scans/mine.jpg")
    for path in late:
        path.with_suffix(".xmp").write_bytes(
            xmp_packet(exif_DateTimeOriginal="2024-05-01T10:12:00")
        )
    organize(phone, out=out)
    assert (out / event.name / "a.jpg").exists() and places(out, "mine.jpg") == ["Scans"]
    assert not [*out.glob("Undated/*/a.*"), *out.glob("2*/b.*")]


def test_where_a_summary_came_from_outlasts_the_cache(phone, camera, out, tmp_path, monkeypatch):
    summarize(phone, 2, out=out)
    monkeypatch.setenv("ALBUMTOOL_CACHE_DIR", str(tmp_path / "cleared"))
    picks = summarize(camera, 1, out=out, replace=True).picks
    assert [*visible(out)] == [picks[0].copy]


def test_a_dry_run_of_a_summary_tells_what_the_run_then_does(phone, out):
    summarize(phone, 4, out=out, keep=["IMG_0007.jpg"])
    arguments = "summarize", phone, "--k", 2, "--keep", "IMG_0007.jpg", "--out", out
    foreseen = [
        line for line in run(*arguments, "--dry-run").err.splitlines() if line[:5] == "would"
    ]
    done = run_json(*arguments)["changes"]
    assert foreseen == [f"would {each['action']} {each['path']}" for each in done]
    assert {each["action"] for each in done} == {"add", "remove"}


@linux_only
def test_each_rename_is_synced_before_a_removal_and_before_the_end(phone, out, monkeypatch):
    organize(phone, out=out, k=4), shoot(phone, range(20, 26), day=20)
    unsynced, full_syncs = set(), []

    def watch(name, note):
        real = getattr(os, name)
        monkeypatch.setattr(
            os, name, lambda *given, **more: (note(*given), real(*given, **more))[1]
        )

    def removing(path):
        assert ".albumtool" in str(path) or not unsynced

    watch("rename", lambda _, target: unsynced.update([os.path.dirname(target)]))
    watch(
        "mkdir",
        lambda path, *_: (
            path.is_relative_to(out) and path != out and unsynced.add(str(path.parent))
        ),
    )
    watch("fsync", lambda descriptor: unsynced.discard(os.readlink(f"/proc/self/fd/{descriptor}")))
    watch("unlink", removing)
    monkeypatch.setattr("fcntl.F_FULLFSYNC", 51, raising=False)  # as on macOS
    monkeypatch.setattr("fcntl.fcntl", lambda _, command: full_syncs.append(command))
    assert {change.action for change in organize(phone, out=out, k=1).changes} == {"add", "remove"}
    assert not unsynced and 51 in full_syncs


@linux_only
def test_verify_reads_each_copy_from_the_disk(phone, out, monkeypatch):
    shutil.copytree(phone, out)
    dropped = []
    monkeypatch.setattr(
        os, "posix_fadvise", lambda file, *how: dropped.append((os.fstat(file).st_ino, how))
    )
    assert not albumtool.verify(phone, out=out).missing
    whole = 0, 0, os.POSIX_FADV_DONTNEED
    assert sorted(dropped) == sorted((path.stat().st_ino, whole) for path in out.iterdir())
