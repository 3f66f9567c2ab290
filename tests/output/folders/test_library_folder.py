import dataclasses
import os
import shutil

import pytest
from support.folders import (
    Warnings,
    album_of,
    contents,
    library_folder,
    organize,
    photo_at,
    put,
    stamps,
)
from support.systems import needs_links, with_links

from albumtool.errors import AlbumtoolError
from albumtool.output.folders.manifest import written_files

BOTH = pytest.mark.parametrize(
    "options", [{}, with_links({"link": True, "xmp": "full"})], ids=["copy", "link"]
)


@pytest.fixture
def library(tmp_path):
    return tmp_path / "roll"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "events"


@pytest.fixture
def photos(library):
    return album_of(library, 10)


def layout(out):
    """The pictures of each folder, without `IMG_` and `.jpg`."""
    folders = {}
    for path in sorted(out.rglob("*.jpg")):
        name = path.parent.relative_to(out).as_posix()
        folders[name] = f"{folders.get(name, '')} {path.stem.removeprefix('IMG_')}".strip()
    return folders


def test_every_photo_gets_one_place(library, out, photos):
    undated = [photo_at(library / folder / "scan.jpg", hour=None) for folder in "ab"]
    photos[1] = dataclasses.replace(photos[1], companions=(put(library / "IMG_1.mov"),))
    before = stamps(library)
    events = {"Zoo: day?": photos[:2], "zoo: DAY?": photos[2:4], "Undated": photos[4:5]}
    _, changes = organize(out, library, events, photos[5:], undated)
    assert layout(out) == {
        "Zoo_ day_": "0 1",
        "Zoo_ day_/Highlights": "1",
        "zoo_ DAY_ (2)": "2 3",
        "zoo_ DAY_ (2)/Highlights": "3",
        "Undated (2)": "4",
        "Undated (2)/Highlights": "4",
        "Everyday/2024-06": "5 6 7 8 9",
        "Undated": "scan (2) scan",
    }
    copies = [data for name, data in contents(out).items() if "Highlights" not in name]
    assert sorted(copies) == sorted(contents(library).values())
    assert {change.path for change in changes.files} == {out / name for name in contents(out)}
    assert len(changes.new) == 12
    assert stamps(library) == before


@BOTH
@pytest.mark.parametrize("regroup", [False, True])
def test_a_second_run_changes_nothing(library, out, photos, options, regroup):
    photos[0] = dataclasses.replace(photos[0], companions=(put(library / "IMG_0.mov"),))
    arguments = (out, library, {"Zoo": photos[:3], "ZOO": photos[3:5]}, photos[5:], ())
    organize(*arguments, options)
    before = stamps(out)
    settled, changes = organize(*arguments, options | {"regroup": regroup})
    assert stamps(out) == before
    assert not (changes.files or changes.new)
    if not regroup:
        zoo = settled.events[0]
        assert (zoo.name, zoo.label, zoo.changed) == ("Zoo", "BeachTrip", False)
        assert zoo.highlights == (photos[2],)


def test_a_dry_run_foresees_the_changes(library, out, photos):
    for events, regroup in [({"Zoo": photos[:2]}, False), ({"Zoo day": photos[:4]}, True)]:
        before = stamps(out.parent)
        options = {"regroup": regroup, "xmp": "short"}
        _, foreseen = organize(out, library, events, options=options | {"dry_run": True})
        assert stamps(out.parent) == before
        assert organize(out, library, events, options=options)[1] == foreseen


def test_written_folders_are_not_merged_split_or_renamed(library, out, photos):
    organize(out, library, {"A": photos[1:2], "B": photos[4:7]}, photos[8:9])
    events = {"merged": photos[:5], "split": photos[5:6], "late": photos[8:]}
    settled, _ = organize(out, library, events, photos[6:8])
    assert layout(out) == {
        "A": "0 1 2",
        "A/Highlights": "2",
        "B": "3 4 5 6",
        "B/Highlights": "6",
        "Everyday/2024-06": "7 8",
        "late": "9",
        "late/Highlights": "9",
    }
    assert settled.loose == tuple(photos[7:9])


def test_a_straggler_among_everyday_photos_starts_no_event(library, out, photos):
    organize(out, library, {}, photos[:3])
    organize(out, library, {"Walk": photos[:4]})
    assert layout(out) == {"Everyday/2024-06": "0 1 2 3"}


def test_a_new_event_keeps_out_of_the_users_folder(library, out, photos):
    put(out / "zoo" / "mine.jpg")
    organize(out, library, {"Zoo": photos[:1]})
    assert layout(out) == {"zoo": "mine", "Zoo (2)": "0", "Zoo (2)/Highlights": "0"}


@BOTH
@pytest.mark.parametrize("name", ["Anna's day", "zoo", "2024/Summer/Zoo"])
def test_new_photos_follow_a_renamed_folder(library, out, photos, name, options):
    organize(out, library, {"Zoo": photos[:3]}, options=options)
    os.renames(out / "Zoo", out / name)
    if "Zoo" in os.listdir(out):
        pytest.skip("Wine 8 ignores a rename that changes only the letter case")
    (out / name / "IMG_0.jpg").unlink()
    settled, _ = organize(out, library, {"Zoo": photos[:4]}, options=options)
    assert layout(out) == {name: "1 2 3", f"{name}/Highlights": "3"}
    assert settled.events[0].name == name
    assert {path for path in out.rglob("*") if path.is_file()} <= written_files(out)


def test_merged_events_and_renamed_months_stay_so(library, out, photos):
    organize(out, library, {"A": photos[:1], "B": photos[2:3]}, photos[8:9])
    shutil.copytree(out / "B", out / "A", dirs_exist_ok=True)
    shutil.rmtree(out / "B")
    (out / "Everyday").rename(out / "Misc")
    settled, _ = organize(out, library, {"A": photos[:1], "B": photos[2:4]}, photos[8:])
    assert layout(out) == {"A": "0 2 3", "A/Highlights": "3", "Misc/2024-06": "8 9"}
    assert len(settled.events) == 1


@BOTH
@pytest.mark.parametrize("regroup", [False, True])
def test_what_the_user_moved_renamed_or_deleted_stays_so(library, out, photos, options, regroup):
    events = {"A": photos[:4], "B": photos[4:6], "C": photos[6:8]}
    organize(out, library, events, options=options)
    (out / "A" / "IMG_0.jpg").unlink()
    (out / "A" / "IMG_1.jpg").rename(out / "A" / "lion.jpg")
    (out / "A" / "IMG_2.jpg").rename(out / "B" / "IMG_2.jpg")
    (out / "A" / "Highlights" / "IMG_3.jpg").unlink()
    (out / "B" / "Highlights" / "IMG_5.jpg").rename(out / "cover.jpg")
    shutil.rmtree(out / "C")
    before = layout(out)
    for _ in range(2):
        settled, _ = organize(out, library, events, options=options | {"regroup": regroup})
        assert settled.events[0].deleted == {photos[0].digest, photos[3].digest}
        # A regrouped event is picked again, from what was not deleted.
        assert layout(out) == before | ({"A/Highlights": "2"} if regroup else {})


def test_a_late_companion_is_added_and_a_deleted_one_is_not(library, out, photos):
    organize(out, library, {"Zoo": photos[:2]})
    (out / "Zoo" / "IMG_0.jpg").rename(out / "Zoo" / "lion.jpg")
    photos[0] = dataclasses.replace(photos[0], companions=(put(library / "IMG_0.CR2"),))
    _, changes = organize(out, library, {"Zoo": photos[:2]})
    assert [change.path for change in changes.files] == [out / "Zoo" / "lion.CR2"]
    (out / "Zoo" / "lion.CR2").unlink()
    assert organize(out, library, {"Zoo": photos[:2]})[1].files == ()


def test_a_companion_whose_name_is_taken_is_reported(library, out, photos):
    organize(out, library, {}, photos[:1])
    mine = put(out / "Everyday" / "2024-06" / "IMG_0.mov", b"mine")
    late = dataclasses.replace(photos[0], companions=(put(library / "IMG_0.mov"),))
    _, changes = organize(out, library, {}, [late])
    assert [omission.path.name for omission in changes.skipped] == ["IMG_0.mov"]
    assert mine.read_bytes() == b"mine"


@pytest.mark.parametrize("regroup", [False, True])
def test_copies_outlive_their_originals(library, out, photos, regroup):
    organize(out, library, {"Zoo": photos[:2]})
    before = contents(out)
    shutil.rmtree(library)
    card = [photo_at(put(library / "IMG_0.jpg", b"second card"))]
    organize(out, library, {"Zoo": card}, options={"regroup": regroup})
    assert before.items() < contents(out).items()
    assert b"second card" in contents(out).values()


def test_regrouping_moves_copies_but_spares_edited_ones(library, out, photos):
    organize(out, library, {"A": photos[:2], "B": photos[2:4], "C": photos[4:6]})
    inode = (out / "A" / "IMG_0.jpg").stat().st_ino
    (out / "B" / "IMG_2.jpg").write_bytes(b"cropped")
    (out / "C").rename(out / "Mine")
    options = {"regroup": True, "progress": Warnings()}
    organize(out, library, {"AB": photos[:4], "C2": photos[4:7]}, options=options)
    assert layout(out) == {
        "AB": "0 1 2 3",
        "AB/Highlights": "3",
        "B": "2",
        "Mine": "4 5 6",
        "Mine/Highlights": "6",
    }
    assert not (out / "A").exists()
    assert (out / "AB" / "IMG_0.jpg").stat().st_ino == inode
    assert "IMG_2.jpg: it was edited" in options["progress"].text

    (out / "B" / "IMG_2.jpg").write_bytes(photos[2].path.read_bytes())
    (out / "B" / "IMG_2.jpg").rename(out / "keep.jpg")
    organize(out, library, {"AB": photos[:4], "C2": photos[4:7]})
    assert (out / "keep.jpg").exists()


@needs_links
def test_links_follow_a_moved_library_and_an_edited_original(tmp_path, library, out, photos):
    organize(out, library, {"Zoo": photos[:2]}, options={"link": True})
    moved = library.rename(tmp_path / "moved")
    organize(out, moved, {"Zoo": album_of(moved, 2)}, options={"link": True})
    assert {path.resolve().parent for path in out.rglob("*.jpg")} == {moved}
    put(moved / "IMG_0.jpg", b"retouched")
    organize(out, moved, {"Zoo": album_of(moved, 2)}, options={"link": True})
    assert list(contents(out).values()).count(b"retouched") == 1


def test_a_photo_that_changes_or_vanishes_is_skipped_and_written_next_time(library, out, photos):
    put(photos[0].path, b"changed")
    photos[1].path.unlink()
    _, changes = organize(out, library, {"Zoo": photos[:3]})
    assert {omission.path for omission in changes.skipped} == {photos[0].path, photos[1].path}
    assert sorted(contents(out)) == ["Zoo/Highlights/IMG_2.jpg", "Zoo/IMG_2.jpg"]
    organize(out, library, {"Zoo": album_of(library, 3)})
    assert layout(out)["Zoo"] == "0 1 2"


@pytest.mark.parametrize("after", [None, 2])
def test_a_library_that_goes_away_is_a_failure(tmp_path, library, out, photos, after):
    class Unplug(Warnings):
        def advance(self, task, done, total):
            if done == after:
                library.rename(tmp_path / "unplugged")

    if after is None:
        library.rename(tmp_path / "unplugged")
    with pytest.raises(AlbumtoolError, match="went away"):
        organize(out, library, {"Zoo": photos[:4]}, options={"progress": Unplug()})
    (tmp_path / "unplugged").rename(library)
    organize(out, library, {"Zoo": photos[:4]})
    assert layout(out) == {"Zoo": "0 1 2 3", "Zoo/Highlights": "3"}


@needs_links
def test_nothing_is_written_through_a_linked_folder(tmp_path, library, out, photos):
    organize(out, library, {"Zoo": photos[:1]})
    elsewhere = (out / "Zoo").rename(tmp_path / "elsewhere")
    (out / "Zoo").symlink_to(elsewhere)
    before = stamps(elsewhere)
    with pytest.raises(AlbumtoolError, match="it is a link"):
        organize(out, library, {"Zoo": photos[:2]})
    assert stamps(elsewhere) == before


def test_a_renamed_folder_is_known_before_the_library_is_read(library, photos):
    out = library / "events"
    organize(out, library, {"Zoo": photos[:2]})
    (out / "Zoo").rename(out / "Lions")
    with library_folder(out, library, dry_run=True) as folder:
        assert folder.written_files() == set(out.rglob("*.jpg"))
    with library_folder(out, library):
        assert set(out.rglob("*.jpg")) < written_files(out)


def test_space_is_checked_early(library, out, photos):
    with library_folder(out, library) as folder, pytest.raises(AlbumtoolError, match="space"):
        folder.require_space([shutil.disk_usage(library).free * 2])
    assert not out.exists()
