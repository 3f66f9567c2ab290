"""Where a photo is hidden, and what that says of its copies and its video."""

import json
import sqlite3
import struct
from contextlib import closing

import pytest
from PIL import Image
from support.pictures import encode, exif_tags, picture, save_photo, save_takeout, xmp_packet
from support.videos import save_video

import albumtool

NOON = "2024-05-01T12:00:00"


def withheld(album):
    found = albumtool.scan(album)
    return {each.path for each in (*found.photos, *found.videos) if each.is_withheld}


def resaved(original, path, **more):
    return save_photo(path, Image.open(original).resize((240, 180)), **more)


@pytest.mark.parametrize(
    ("folder", "beside"),
    [
        ("ev/Private", {}),
        ("ev/Private/Sorted by me", {"ev/2024-05-01 Zoo/x.txt": ""}),
        ("Phone/Mine/2020", {"Phone/Mine/.nomedia": ""}),
        ("Scans", {"Scans/.picasa.ini": "\ufeff[Picasa]\r\nP2category=Hidden Folders\r\n"}),
        ("Scans", {"Scans/Picasa.ini": "stray\n[A.JPG]\nfaces=x\n[b.jpg]\n[A.JPG]\nhidden=yes\n"}),
        ("Takeout/Google Fotos/Carpeta privada", {}),
        ("Takeout/Google フォト/ゴミ箱", {}),
    ],
)
def test_hidden_by_its_folder(tmp_path, folder, beside):
    hidden = save_photo(tmp_path / folder / "a.jpg")
    save_photo(tmp_path / "shown.jpg", seed=1)
    for name, text in beside.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text, "utf-8")
    assert withheld(tmp_path) == withheld(hidden.parent) == withheld([hidden]) == {hidden}


@pytest.mark.parametrize("folder", ["PRIVATE", "PRIVATE/M4ROOT", "Private/Pictures/trip"])
def test_a_cameras_or_a_homes_private_folder_hides_nothing(tmp_path, folder):
    save_photo(tmp_path / folder / "a.jpg")
    assert withheld(tmp_path) == set()


def test_a_locked_folder_in_any_language_is_known_by_its_sidecars(tmp_path):
    paths = [save_photo(tmp_path / f"Takeout/Google Photos/Kansio/{n}.jpg", seed=n) for n in (0, 1)]
    save_takeout(f"{paths[0]}.json", inLockedFolder=True)
    assert withheld(tmp_path) == {*paths}


def test_a_link_neither_reveals_a_hidden_photo_nor_loses_its_mark(tmp_path):
    locked, shown = (
        save_photo(tmp_path / "Locked Folder/a.jpg"),
        save_photo(tmp_path / "x/b.jpg", seed=1),
    )
    (link := tmp_path / "x/link.jpg").symlink_to(locked)
    assert withheld(tmp_path / "x") == {link}
    (tmp_path / "Locked Folder/link.jpg").symlink_to(shown)
    assert withheld(tmp_path) == {locked, shown}


def test_a_photos_library_from_before_catalina(tmp_path):
    bundle = tmp_path / "Old.photoslibrary"
    paths = [save_photo(bundle / f"Masters/2015/0{n}/IMG_1.JPG", seed=n) for n in range(3)]
    (bundle / "database").mkdir()
    with closing(sqlite3.connect(bundle / "database/photos.db", isolation_level=None)) as db:
        db.execute("CREATE TABLE RKMaster (uuid, imagePath)")
        db.execute("CREATE TABLE RKVersion (masterUuid, isFavorite, isHidden, isInTrash)")
        for n, marks in enumerate([(1, 0, 0), (0, 1, 0), (0, 0, 1)]):
            db.execute("INSERT INTO RKMaster VALUES (?, ?)", (n, f"2015/0{n}/IMG_1.JPG"))
            db.execute("INSERT INTO RKVersion VALUES (?, ?, ?, ?)", (n, *marks))
    assert withheld(tmp_path) == {*paths[1:]}
    (bundle / "database/photos.db").write_bytes(b"damaged" * 99)
    assert withheld(tmp_path) == {*paths}


@pytest.mark.parametrize("folder", ["Recently Deleted", "Sent"])
@pytest.mark.parametrize("exact", [True, False])
def test_a_deleted_or_sent_copy_withdraws_only_itself(tmp_path, folder, exact):
    original = save_photo(tmp_path / "a.jpg", taken=NOON)
    copy = resaved(original, tmp_path / folder / "b.jpg")
    (copy.parent / ".nomedia").touch() if folder == "Sent" else None
    copy.write_bytes(original.read_bytes()) if exact else None
    assert withheld(tmp_path) == (set() if exact else {copy})


def test_a_rejected_copy_withholds_the_photo_whatever_its_stars(tmp_path):
    original = save_photo(tmp_path / "a.jpg", taken=NOON)
    original.with_suffix(".xmp").write_bytes(xmp_packet(xmp_Rating=4))
    copy = resaved(original, tmp_path / "b.jpg", options={"xmp": xmp_packet(xmp_Rating=-1)})
    assert withheld(tmp_path) == {original, copy}


def test_a_hidden_resave_of_an_unedited_original_hides_the_edit(tmp_path):
    edit = save_photo(tmp_path / "a-edited.jpg", picture().convert("L"), taken=NOON)
    copy = resaved(save_photo(tmp_path / "a.jpg", taken=NOON), tmp_path / "Locked Folder/b.jpg")
    assert withheld(tmp_path) == {edit, copy}


def test_a_rejected_frame_of_a_burst_says_nothing_of_the_next(tmp_path):
    frames = [
        save_photo(tmp_path / f"{n}.jpg", taken=f"{NOON[:-1]}{n}", options={"quality": 90 + n})
        for n in (1, 2)
    ]
    frames[0].with_suffix(".xmp").write_bytes(xmp_packet(xmp_Rating=-1))
    assert withheld(tmp_path) == {frames[0]}


@pytest.mark.parametrize(
    ("ratings", "expected"),
    [((0, -1), False), ((-1, 1), False), ((None, -1), False), ((-1, -1), True)],
)
def test_only_rejecting_all_of_darktables_versions_withholds(tmp_path, ratings, expected):
    save_photo(tmp_path / "a.jpg")
    for name, stars in zip(("a.jpg.xmp", "a_01.jpg.xmp"), ratings, strict=True):
        if stars is not None:
            (tmp_path / name).write_bytes(xmp_packet(xmp_Rating=stars, darktable_history=1))
    assert bool(withheld(tmp_path)) == expected


def with_live_id(path, seed, identifier):
    entry = struct.pack(">HHHII", 1, 0x11, 2, len(identifier) + 1, 32) + bytes(4)
    tags = exif_tags(taken=NOON)
    tags[271], tags[34665][37500] = "Apple", b"Apple iOS\0\0\1MM" + entry + identifier + b"\0"
    path.write_bytes(encode(picture(seed), exif=tags))
    return path


@pytest.mark.parametrize("known_by", ["identifier", "time", "nothing"])
def test_a_hidden_live_photos_video_is_hidden_when_names_collide(tmp_path, known_by):
    hidden, shown = tmp_path / "IMG_1(1).JPG", tmp_path / "IMG_1.JPG"
    if known_by == "identifier":
        with_live_id(hidden, 0, b"AAAA-1"), with_live_id(shown, 1, b"BBBB-2")
        tags = {"com.apple.quicktime.content.identifier": "AAAA-1"}
        video = save_video(tmp_path / "IMG_1.MOV", tags=tags)
    else:
        save_photo(hidden, taken=NOON), save_photo(shown, seed=1, taken="2021-01-01T09:00:00")
        utc = "2024-05-01T09:59:58" if known_by == "time" else None
        video = save_video(tmp_path / ("IMG_1.MOV" if utc else "IMG_1(2).MOV"), utc=utc)
    save_takeout(f"{hidden}.json", inLockedFolder=True)
    found = albumtool.scan(tmp_path)
    private = [each for each in (*found.photos, *found.videos) if each.private]
    assert {path for each in private for path in (each.path, *each.companions)} - {
        tmp_path / "IMG_1(1).JPG.json"
    } == {hidden, video}


@pytest.mark.parametrize("case", ["nomedia-folder", "takeout-locked-spanish"])
def test_the_shared_cases(shared, case):
    folder = shared / "cases" / case
    expected = json.loads((folder / "expected.json").read_text())["never_picked"]
    assert withheld(folder / "input") == {folder / "input" / name for name in expected}
