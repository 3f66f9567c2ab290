import dataclasses
import io
import os
import shutil

import pytest
from PIL import Image
from support.folders import (
    Warnings,
    album_of,
    contents,
    photo_at,
    put,
    stamps,
    summarize,
    summary_folder,
)
from support.systems import HAS_LINKS, linux_only, needs_links, with_links

from albumtool.errors import AlbumtoolError, UsageError
from albumtool.output.folders.manifest import written_files


@pytest.fixture
def album(tmp_path):
    return tmp_path / "trip"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "best"


@pytest.fixture
def photos(album):
    return album_of(album, 6)


def with_companions(photo, *names):
    return dataclasses.replace(photo, companions=tuple(put(photo.path.with_name(n)) for n in names))


def test_copies_have_the_bytes_times_and_companions_of_their_originals(album, out, photos):
    raw = with_companions(photos[4], "IMG_4.CR2", "IMG_4.jpg.xmp")
    before = contents(album), stamps(album)
    copies = summarize(out, album, [raw, photos[1]])
    assert copies == [out / "01_IMG_4.jpg", out / "02_IMG_1.jpg"]
    assert sorted(contents(out)) == [
        *("01_IMG_4.CR2", "01_IMG_4.jpg", "01_IMG_4.jpg.xmp", "02_IMG_1.jpg")
    ]
    for name, content in contents(out).items():
        assert content == (album / name[3:]).read_bytes()
        assert (out / name).stat().st_mtime == 1.5e9
    assert written_files(out) == set(out.iterdir())
    assert (contents(album), stamps(album)) == before


def test_more_than_99_copies_sort_in_the_order_given(album, out):
    copies = summarize(out, album, album_of(album, 101)[::-1])
    assert copies == sorted(copies)


@linux_only
def test_awkward_names_do_not_collide(album, out):
    names = ["a/x.jpg", "b/X.JPG", 'new\nline: "?".jpg', "é" * 120 + ".jpg", "bad\udcff.jpg"]
    photos = [photo_at(album / name) for name in names]
    photos[0] = with_companions(photos[0], "x.mov", "x.MOV")
    copies = summarize(out, album, photos)
    assert [copy.read_bytes() for copy in copies] == [photo.path.read_bytes() for photo in photos]
    assert len({name.lower() for name in contents(out)}) == 7
    summarize(out, album, photos[:1])
    assert len(contents(out)) == 3


@pytest.mark.parametrize("options", [{}, with_links({"mode": "link"}), {"xmp": "full"}])
def test_a_second_run_changes_nothing(album, out, photos, options):
    picks = [with_companions(photos[0], "IMG_0.mov"), photos[1]]
    first = summarize(out, album, picks, options)
    before = stamps(out)
    assert summarize(out, album, picks, options) == first
    assert stamps(out) == before


def test_a_new_summary_replaces_the_old_and_reuses_its_copies(album, out, photos):
    inode = summarize(out, album, photos[1:4])[0].stat().st_ino
    put(out / "notes.txt")
    copies = summarize(out, album, photos[:2])
    assert sorted(contents(out)) == ["01_IMG_0.jpg", "02_IMG_1.jpg", "notes.txt"]
    assert (copies[1].stat().st_ino, copies[1].stat().st_nlink) == (inode, 1)


def test_namesakes_can_swap_places(album, out):
    photos = [photo_at(album / folder / "IMG.jpg") for folder in "abc"]
    summarize(out, album, photos)
    copies = summarize(out, album, photos[::-1])
    assert [copy.read_bytes() for copy in copies] == [p.path.read_bytes() for p in photos[::-1]]
    assert len(contents(out)) == 3


@needs_links
def test_modes_replace_each_other_without_writing_through_links(album, out, photos):
    picks = [with_companions(photos[0], "IMG_0.mov", "IMG_0.xmp")]
    before = contents(album), stamps(album)
    for mode in ("copy", "link", "copy"):
        summarize(out, album, picks, {"mode": mode})
        links = {path.suffix for path in out.iterdir() if path.is_symlink()}
        assert links == ({".jpg", ".mov"} if mode == "link" else set())
        assert len(contents(out)) == 3
    assert (contents(album), stamps(album)) == before


def test_jpeg_mode_makes_upright_jpegs_without_companions(album, out):
    exif = Image.Exif()
    exif[274] = 6
    Image.new("RGB", (60, 40), "red").save(buffer := io.BytesIO(), "PNG", exif=exif)
    photo = with_companions(photo_at(put(album / "a.png", buffer.getvalue())), "a.mov")
    [copy] = summarize(out, album, [photo], {"mode": "jpeg", "companions": False})
    with Image.open(copy) as image:
        assert (image.format, image.size) == ("JPEG", (40, 60))
    assert list(contents(out)) == ["01_a.jpg"]
    before = stamps(out)
    summarize(out, album, [photo], {"mode": "jpeg", "companions": False})
    assert stamps(out) == before
    summarize(out, album, [photo])
    assert sorted(contents(out)) == ["01_a.mov", "01_a.png"]


@pytest.mark.parametrize("fate", ["edited", "gone", "changed", "link to the copy", "in the bin"])
def test_a_copy_that_may_be_the_last_stays_with_its_companions(album, out, photos, fate):
    original = photos[0].path
    [copy] = summarize(out, album, [with_companions(photos[0], "IMG_0.mov")])
    if fate in ("edited", "changed"):
        put(copy if fate == "edited" else original, b"x" * 3000)  # same size, same time
    elif fate == "in the bin":
        put(album / "#recycle" / original.name, original.read_bytes())
    if fate not in ("edited", "changed"):
        original.unlink()
    if fate == "link to the copy":
        original.symlink_to(copy)
    before = contents(out)
    for pick in photos[1:3]:
        summarize(out, album, [pick], {"progress": (warnings := Warnings())})
        assert contents(out) == before | {f"01_{pick.path.name}": pick.path.read_bytes()}
        assert all(name in warnings.text for name in before)


def test_an_edited_copy_of_a_photo_picked_again_gets_a_fresh_one_beside_it(album, out, photos):
    [edited] = summarize(out, album, photos[:1])
    edited.write_bytes(b"cropped")
    for _ in range(2):
        [fresh] = summarize(out, album, photos[:1])
        assert contents(out) == {edited.name: b"cropped", fresh.name: photos[0].path.read_bytes()}


def test_an_edited_sidecar_is_not_rewritten(album, out, photos):
    summarize(out, album, photos[:1], {"xmp": "full"})
    sidecar = put(out / "01_IMG_0.jpg.xmp", b"hours in darktable")
    for options, picks in [({"xmp": "full"}, photos[:1]), ({}, photos[:1]), ({}, photos[1:2])]:
        summarize(out, album, picks, options)
        assert sidecar.read_bytes() == b"hours in darktable"
        assert (out / "01_IMG_0.jpg").exists()


@pytest.mark.parametrize(
    "obstacle", ["file", with_links("link"), with_links("dangling link"), "folder"]
)
def test_what_already_has_a_name_keeps_it(tmp_path, album, out, photos, obstacle):
    victim, taken = put(tmp_path / "victim", b"mine"), out / "01_img_0.JPG"
    out.mkdir()
    if obstacle == "file":
        put(taken, b"mine")
    elif obstacle == "folder":
        taken.mkdir()
    else:
        taken.symlink_to(victim if obstacle == "link" else tmp_path / "nowhere")
    before = stamps(out)
    assert summarize(out, album, photos[:1]) == [out / "01_IMG_0 (2).jpg"]
    assert before.items() <= stamps(out).items()
    assert victim.read_bytes() == b"mine"
    assert not (tmp_path / "nowhere").exists()


@pytest.mark.parametrize("same_mount_point", [True, False])
def test_a_second_card_spares_the_only_copies_of_the_first(tmp_path, out, same_mount_point):
    card = tmp_path / "card"
    summarize(out, card, album_of(card, 3))
    first = contents(out)
    shutil.rmtree(card)
    card = card if same_mount_point else tmp_path / "card2"
    second = [photo_at(put(card / f"IMG_{n}.jpg", bytes([n]) * 3000)) for n in range(3)]
    copies = summarize(out, card, second, {"replace": not same_mount_point})
    assert [copy.read_bytes() for copy in copies] == [p.path.read_bytes() for p in second]
    summarize(out, card, second[:1])
    assert contents(out) == first | {copies[0].name: second[0].path.read_bytes()}


def test_another_albums_summary_needs_replace(tmp_path, album, out, photos):
    summarize(out, album, photos[:2])
    other = album_of(tmp_path / "other", 1, first=7)
    for name in (tmp_path / "other", [other[0].path]):
        with pytest.raises(AlbumtoolError, match="--replace"):
            summarize(out, name, other)
    with summary_folder(out, tmp_path / "other", replace=True) as folder:
        assert not (folder.state.present or folder.state.deleted)
        assert folder.state.size == 0
        folder.write(other, "")
    assert list(contents(out)) == ["01_IMG_7.jpg"]


def test_an_albums_parent_is_another_album(album, out):
    photos = album_of(album / "day 1", 2)
    summarize(out, album / "day 1", photos)
    with pytest.raises(AlbumtoolError, match="--replace"):
        summarize(out, album, photos)


@pytest.mark.parametrize("mode", ["copy", with_links("link")])
def test_a_renamed_album_with_renamed_photos_is_the_same(tmp_path, album, out, photos, mode):
    summarize(out, album, photos[:3], {"mode": mode})
    moved = album.rename(tmp_path / "Italy")
    renamed = [photo_at(p.rename(moved / f"it{p.name}")) for p in sorted(moved.iterdir())]
    summarize(out, moved, renamed[2:4], {"mode": mode})
    assert sorted(os.listdir(out)) == [".albumtool.json", "01_itIMG_2.jpg", "02_itIMG_3.jpg"]


def test_a_list_of_the_same_photos_is_the_same_album(album, out, photos):
    paths = [photo.path for photo in photos]
    copies = summarize(out, paths, photos[:2])
    summarize(out, [*paths, *copies, put(out / "mine.jpg")], photos[2:3])
    assert sorted(contents(out)) == ["01_IMG_2.jpg", "mine.jpg"]


def test_an_output_that_is_or_contains_the_album_is_refused(tmp_path, album, photos):
    alias = tmp_path / "alias" if HAS_LINKS else album
    if HAS_LINKS:
        alias.symlink_to(album)
    for out in (album, tmp_path, alias, album / "new" / ".."):
        for name in (album, alias, [photo.path for photo in photos]):
            with pytest.raises(UsageError):
                summarize(out, name, photos)
    assert len(os.listdir(album)) == 6


def test_a_copy_inside_the_album_does_not_count_as_its_own_original(album, photos):
    [copy] = summarize(album / "best", album, photos[:1])
    photos[0].path.unlink()
    summarize(album / "best", album, photos[1:2])
    assert copy.exists()


@pytest.mark.parametrize("dry_run", [False, True])
def test_an_output_that_cannot_be_made_is_refused_at_once(tmp_path, album, photos, dry_run):
    for out in (put(tmp_path / "file"), tmp_path / "file" / "best"):
        with pytest.raises(AlbumtoolError, match="not a folder"):
            summary_folder(out, album, dry_run=dry_run).__enter__()


def test_a_dry_run_or_a_failure_leaves_nothing(tmp_path, album, out, photos):
    deep = out / "a" / "b"
    foreseen = summarize(deep, album, photos[:2], {"dry_run": True})
    with pytest.raises(KeyboardInterrupt), summary_folder(deep, album):
        raise KeyboardInterrupt
    assert not out.exists()
    assert summarize(deep, album, photos[:2]) == foreseen
    before = stamps(tmp_path)
    summarize(deep, album, photos[3:], {"dry_run": True})
    assert stamps(tmp_path) == before


def test_space_is_checked_before_anything_is_embedded(album, out, photos):
    free = shutil.disk_usage(album).free
    with summary_folder(out, album) as folder:
        folder.require_space([1, 2, 2 * free], k=2)
        with pytest.raises(AlbumtoolError, match="Not enough space"):
            folder.require_space([1, 2, 2 * free], k=3)


@needs_links
def test_links_need_no_space(album, out, photos):
    with summary_folder(out, album, mode="link") as folder:
        folder.require_space([2 * shutil.disk_usage(album).free], k=1)


@pytest.mark.parametrize("fate", ["changed", "vanished"])
def test_an_original_lost_during_the_run_leaves_the_old_summary(album, out, photos, fate):
    summarize(out, album, photos[:2])
    before = stamps(out)
    put(photos[3].path, b"other") if fate == "changed" else photos[3].path.unlink()
    with pytest.raises(AlbumtoolError, match=rf"IMG_3\.jpg.*{fate}"):
        summarize(out, album, photos[2:4])
    assert stamps(out) == before


def test_deletions_are_remembered_over_refills_until_a_plain_run(album, out, photos):
    def state():
        with summary_folder(out, album, dry_run=True) as folder:
            sets = folder.state.present, folder.state.deleted
        return [[n for n, photo in enumerate(photos) if photo.digest in s] for s in sets]

    summarize(out, album, photos[:3])[0].unlink()
    assert state() == [[1, 2], [0]]
    summarize(out, album, photos[1:4], refill=True)[1].unlink()
    assert state() == [[1, 3], [0, 2]]
    summarize(out, album, photos[:2])
    assert state() == [[0, 1], []]


def test_a_refill_takes_edited_and_renamed_picks_as_they_are(album, out, photos):
    first, second, third = summarize(out, album, photos[:3])
    first.unlink()
    second.write_bytes(b"cropped")
    cover = third.rename(out / "cover.jpg")
    for _ in range(2):
        with summary_folder(out, album) as folder:
            assert (folder.state.deleted, folder.state.size) == ({photos[0].digest}, 3)
            copies = folder.write(photos[1:4], "", refill=True)
        assert copies == [second, cover, out / "03_IMG_3.jpg"]
        assert len(contents(out)) == 3
        assert second.read_bytes() == b"cropped"
