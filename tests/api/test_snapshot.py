"""What is kept of a large folder gives what reading it would, and no change goes unnoticed."""

import json
import os
import pickle
import random
import shutil
import time

import pytest
from support.catalogs import Warnings
from support.command import make_album
from support.pictures import encode, picture, save_photo, save_takeout, xmp_packet
from support.videos import save_video

import albumtool
from albumtool.album import cataloguing, photo_table
from albumtool.album.files import find_files
from albumtool.album.loader import AlbumLoader
from albumtool.indexing import packs, survey
from albumtool.indexing.cache_care import clear_cache, forget_faces, prune_cache
from albumtool.progress import SILENT

pytestmark = pytest.mark.slow
AFRESH = albumtool.Options(cache=False)


@pytest.fixture
def album(tmp_path, monkeypatch):
    monkeypatch.setenv("ALBUMTOOL_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr(survey, "LEAST_FILES", 1)
    monkeypatch.setattr(packs, "FEW", 1)
    folder = make_album(tmp_path / "home/Takeout/Google Photos", 4)
    save_photo(
        folder / "2021-03/é.jpg", seed=8, position=(48.2, 16.4), taken="2021-03-04T05:06+09:00"
    )
    (folder / "small.jpg").write_bytes(encode(picture(0).resize((160, 120))))
    shutil.copy(folder / "p01.jpg", folder / "copy.jpg")
    (folder / "bad.jpg").write_bytes(b"no picture")
    (folder / "p02.xmp").write_bytes(b"<cut")
    (folder / "p03.xmp").write_bytes(xmp_packet(xmp_Rating=2))
    save_video(folder / "clip.mp4", utc="2024-05-01T10:00:00")
    return folder


@pytest.fixture
def gathered(monkeypatch):
    """The names of the folders that were read."""
    names, gather = [], cataloguing.gather

    def noting(files, *more):
        names.extend(map(os.path.basename, files.folders))
        return gather(files, *more)

    monkeypatch.setattr(cataloguing, "gather", noting)
    return names


def scanned(album, **more):
    time.sleep(0.03)  # nothing is kept of a file that is newer than a tick of the clock
    return albumtool.scan(album, progress=(heard := Warnings()), **more), heard.messages


def snapshots(album):
    return [*album.parents[2].glob("cache/*.npz")]


def test_an_unchanged_folder_gives_the_same_without_being_read(album, monkeypatch):
    def answers():
        return (
            scanned(album),
            albumtool.duplicates(album),
            albumtool.summarize(album, 2),
            albumtool.summarize(album, 2, since=2024),
            albumtool.find(None, album, like=album / "p04.jpg", all=True),
            albumtool.junk(album),
        )

    with monkeypatch.context() as plain:
        plain.setattr(survey, "LEAST_FILES", 10**9)
        wanted = answers()
    assert answers() == wanted
    monkeypatch.setattr(cataloguing, "build_catalog", None)
    assert answers() == wanted
    assert os.name == "nt" or {each.stat().st_mode & 0o77 for each in snapshots(album)} == {0}


def test_after_index_a_search_makes_objects_of_its_answer_alone(album, monkeypatch):
    time.sleep(0.03)
    albumtool.index(album)
    made, make = set(), photo_table._Stored.make
    monkeypatch.setattr(photo_table._Stored, "make", lambda *a: (made.update(a[1]), make(*a)))
    monkeypatch.setattr(cataloguing, "build_catalog", None)
    found = albumtool.find(None, album, like=album / "p02.jpg", all=True, top=1)
    assert len(found.matches) == 1 and found.count == 5
    assert len(made) == 3  # and a re-save with its original, to report it as left out


def test_a_loaded_album_can_be_sent_to_another_process(album):
    time.sleep(0.03)
    wanted = albumtool.load(album).photos
    with AlbumLoader(albumtool.Options(), SILENT) as loader:
        restored = loader.load(find_files(album))
    assert pickle.loads(pickle.dumps(restored)).catalog.photos == wanted
    assert [*restored.catalog.photos[1:]] == [*wanted[1:]]


def rated_in_place(album):
    before = (file := album / "p03.xmp").stat()
    file.write_bytes(xmp_packet(xmp_Rating=5))
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))


def locked_in_another_part(album):
    (other := album.parents[1] / "Takeout 2/Google Photos").mkdir(parents=True)
    save_takeout(other / "p04.jpg.json", inLockedFolder=True)


@pytest.mark.parametrize(
    "change",
    [
        rated_in_place,
        locked_in_another_part,
        lambda album: (album / "p04.jpg").unlink(),
        lambda album: (album / "2021-03").rename(album / "Locked Folder"),
        lambda album: (album / ".picasa.ini").write_text("[p04.jpg]\nhidden=yes"),
        lambda album: (album.parents[1] / ".nomedia").touch(),
        lambda album: (album / "p04.jpg.json").write_text(json.dumps({"favorited": True})),
        lambda album: save_photo(album / "bad.jpg", seed=20),
    ],
)
def test_a_change_counts_at_once(album, change):
    before = scanned(album)
    assert snapshots(album)
    change(album)
    assert before != scanned(album) == scanned(album, options=AFRESH)


def test_only_the_changed_folders_are_read_again(album, gathered):
    (album / "bad.jpg").unlink()
    (album / "new").mkdir()
    scanned(album), gathered.clear()
    (album / "2021-03/é.xmp").write_bytes(xmp_packet(xmp_Rating=4))
    save_photo(album / "new/a.jpg", seed=30)
    result = scanned(album)
    assert gathered == ["2021-03", "new"]
    assert result == scanned(album, options=AFRESH)


def test_browsing_a_folder_changes_nothing(album, monkeypatch):
    wanted = scanned(album)
    (album / ".DS_Store").write_bytes(b"view")
    monkeypatch.setattr(cataloguing, "build_catalog", None)
    assert scanned(album) == wanted


def test_nothing_is_kept_of_a_folder_that_changed_while_it_was_read(album, monkeypatch):
    (other := album.parents[1] / "Takeout 2/Google Photos").mkdir(parents=True)
    save_takeout(album / "p02.jpg.json")
    (album / "small.jpg").unlink()
    build = cataloguing.build_catalog

    def then_locked(*arguments):
        catalog = build(*arguments)
        save_takeout(other / "p04.jpg.json", inLockedFolder=True)
        time.sleep(0.03)
        return catalog

    with monkeypatch.context() as during:
        during.setattr(cataloguing, "build_catalog", then_locked)
        scanned(album)
    assert [p.path.name for p in scanned(album)[0].photos if p.private] == ["p04.jpg"]


def test_nothing_is_kept_of_files_whose_next_edit_could_keep_their_times(
    album, gathered, monkeypatch
):
    monkeypatch.setattr(survey, "is_settled", lambda *_: False)
    scanned(album), scanned(album)
    assert gathered.count("2021-03") == 2


def test_what_a_link_leads_to_counts_at_once(album, gathered):
    outside = save_photo(album.parents[2] / "elsewhere/a.jpg", seed=31).parent
    try:
        (album / "linked").symlink_to(outside)
    except OSError:
        pytest.skip("links are not allowed here")
    scanned(album), gathered.clear()
    (outside / "a.xmp").write_bytes(xmp_packet(xmp_Rating=-1))
    result = scanned(album)
    assert "linked" in gathered and "2021-03" not in gathered
    assert result == scanned(album, options=AFRESH)


def test_a_filter_keeps_no_folder_whose_damage_it_did_not_see(album):
    whole = encode(picture(40), ".png", taken="2019-01-05T10:00")
    save_photo(album / "pair/a.jpg", seed=40, taken="2019-01-05T10:00")
    (album / "pair/a.png").write_bytes(whole[:-3000] + bytes(2000) + whole[-1000:])
    time.sleep(0.03)
    albumtool.summarize(album, 1, since=2021)
    assert album / "pair/a.png" in [each.path for each in albumtool.junk(album).skipped]


def some_edit(album, rng):
    folders = [album / name for name in ("", "2021-03", "RAW", "Trash", "04-05-2020", "a/b")]
    folder, name = rng.choice(folders), f"IMG_{rng.randrange(4)}"
    files = sorted(path for path in album.rglob("*") if path.is_file())
    file, seed = rng.choice(files), rng.randrange(5)
    zone = rng.choice(["", "+09:00", "-05:00"])
    shot = {"seed": seed, "taken": f"2022-06-0{seed + 1}T10:00{zone}", "camera": "X"}
    folder.mkdir(parents=True, exist_ok=True)
    rng.choice(
        [
            lambda: save_photo(folder / f"{name}.jpg", **shot),
            lambda: save_photo(folder / f"{name}.dng", **shot),
            lambda: save_photo(folder / f"{name}.jpg", picture(seed).resize((200, 150))),
            lambda: (folder / file.name).write_bytes(file.read_bytes()),
            lambda: file.replace(folder / file.name),
            lambda: file.unlink(),
            lambda: file.with_suffix(".xmp").write_bytes(xmp_packet(xmp_Rating=seed - 1)),
            lambda: save_takeout(file.with_name(f"{file.name}.json"), inLockedFolder=seed > 2),
            lambda: (file.parent / ".picasa.ini").write_text(f"[{name}.jpg]\nhidden=yes"),
            lambda: (folder / ".nomedia").touch(),
        ]
    )()


@pytest.mark.parametrize("seed", range(2))
def test_any_run_of_edits_gives_what_reading_it_all_would(album, seed, monkeypatch):
    rng = random.Random(seed)

    def answers():
        nearest = albumtool.find(None, album, like=album.parent / "like.jpg", all=True)
        return scanned(album), nearest, albumtool.duplicates(album)

    save_photo(album.parent / "like.jpg", seed=1)
    for _ in range(12):
        for _ in range(3):
            some_edit(album, rng)
        time.sleep(0.03)
        given = answers()
        with monkeypatch.context() as plain:
            plain.setattr(survey, "LEAST_FILES", 10**9)
            assert given == answers()


def test_a_damaged_file_is_passed_over(album):
    rng = random.Random(0)
    scanned(album)
    whole = {file: file.read_bytes() for file in snapshots(album)}
    wanted = scanned(album)
    for _ in range(60):
        for file, content in whole.items():
            at = rng.randrange(len(content))
            file.write_bytes(content[:at] + rng.choice([b"", rng.randbytes(1) + content[at + 1 :]]))
        assert scanned(album) == wanted


@pytest.mark.parametrize("care", [clear_cache, forget_faces, prune_cache])
def test_care_of_the_cache_removes_it(album, care):
    scanned(album)
    assert snapshots(album)
    care()
    assert not snapshots(album)
