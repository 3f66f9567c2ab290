import hashlib
import shutil
from datetime import datetime

import pytest

from albumtool.errors import AlbumtoolError, UsageError
from albumtool.photos.photo import Photo
from albumtool.progress import Progress
from albumtool.training.datasets.picks import read_picks

NAMES = ("a.jpg", "Café.JPG", "0042.jpg", "day 1/b.jpg", "day 1/same.jpg", "day 2/same.jpg")


class Warnings(Progress):
    def __init__(self):
        self.messages = []

    def warn(self, message):
        self.messages.append(message)


def write(path, content=None):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes((str(path) if content is None else content).encode())
    return path


def photo(path, **facts):
    return Photo(path, hashlib.sha256(path.read_bytes()).hexdigest(), 4, 3, **facts)


@pytest.fixture
def album(tmp_path):
    for name in NAMES:
        write(tmp_path / "Trips/Rome" / name)
    return tmp_path / "Trips/Rome"


def read(album, rows, header="album,picker,photo"):
    return read_picks(write(album.parents[1] / "picks.csv", f"{header}\n{rows}\n"))


def test_rows_gather_by_album_and_picker(album):
    rows = "Trips/Rome,1,a.jpg\ntrips\\ROME\\,2,a.jpg\nTrips/Rome,1.0,0042.jpg\nTrips/Rome,1,a.jpg"
    (rome,) = read(album, rows)
    assert rome.folder.samefile(album)
    assert [[path.name for path in paths] for paths in rome.references] == [
        ["0042.jpg", "a.jpg"],
        ["a.jpg"],
    ]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("A.JPG", "a.jpg"),
        ("cafe\u0301.jpg", "Café.JPG"),
        ("Day 2\\same.jpg", "day 2/same.jpg"),
        ("day\xa01/b.jpg", "day 1/b.jpg"),
        ("b.jpg", "day 1/b.jpg"),
        ("42.0", "0042.jpg"),
        ("Trips/Rome/a.jpg", "a.jpg"),
        ("{album}/a.jpg", "a.jpg"),
    ],
)
def test_a_photo_is_found_as_people_type_it(album, typed, meant):
    (rome,) = read(album, f"Trips/Rome,{typed.format(album=album)}", "Folder,File name")
    ((path,),) = rome.references
    assert path.samefile(album / meant)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("Trips/Rome,1,gone.jpg", "no photo 'gone.jpg'"),
        ("Trips/Rome,1,day 2/b.jpg", "no photo 'day 2/b.jpg'"),
        ("Trips/Rome,1,a\0.jpg", "no photo"),
        ("Trips/Rome,1,same.jpg", "could be .*day 1.* or .*day 2"),
        ("Trips/Rome,1,b.jpg,0042.jpg", "more than one photo"),
        ("Trips/Paris,1,a.jpg", "no folder 'Trips/Paris'"),
        ("Trips/Rome,,b.jpg", "picker is missing"),
        ("Trips/Rome,#N/A,b.jpg", "picker is missing"),
    ],
)
def test_a_bad_row_is_named_by_its_line(album, row, cause):
    with pytest.raises(AlbumtoolError, match=rf"picks\.csv, line 4: .*{cause}"):
        read(album, f"Trips/Rome,1,a.jpg\n\n{row}")


def test_pickers_under_an_unknown_heading_are_not_merged(album):
    with pytest.raises(AlbumtoolError, match=r"line 3: a\.jpg is picked twice"):
        read(album, "Trips/Rome,Ann,a.jpg\nTrips/Rome,Bob,a.jpg", "album,juror,photo")


def test_picks_match_by_companion_and_content_and_an_unusable_one_is_reported(album):
    raw, twin = write(album / "a.dng"), shutil.copy(album / "0042.jpg", album / "twin.jpg")
    (rome,) = read(album, f"Trips/Rome,1,a.dng\nTrips/Rome,1,{twin.name}\nTrips/Rome,1,b.jpg")
    photos = [photo(album / "Café.JPG"), photo(album / "a.jpg", companions=(raw,))]
    warnings = Warnings()
    assert rome.match([*photos, photo(album / "0042.jpg")], warnings) == ([0, 1, 2], [[1, 2]])
    assert len(warnings.messages) == 1
    assert "line 4" in warnings.messages[0]
    with pytest.raises(AlbumtoolError, match="none of the picks"):
        rome.match(photos[:1])


def test_favourites_may_be_copied_renamed_resized_or_moved(album):
    best = album / "Anna's Favourites"
    resized = write(best / "B.jpeg")
    moved = write(best / "moved.jpg")
    other_camera = write(best / "0042.jpg")
    shutil.copy(album / "a.jpg", best / "renamed.jpg")
    for clutter in (best / "._a.jpg", best / "notes.txt", album / "Best man/x.jpg"):
        write(clutter)
    (rome,) = read_picks(album.parents[1])
    assert (rome.name, rome.favourites) == ("Trips/Rome", (best,))
    photos = [
        photo(resized),
        photo(album / "a.jpg"),
        photo(album / "day 1/b.jpg"),
        photo(album / "0042.jpg", taken=datetime(2024, 5, 1)),
        photo(other_camera, taken=datetime(2024, 5, 2)),
        photo(moved),
    ]
    warnings = Warnings()
    assert rome.match(photos, warnings) == ([1, 2, 3, 4, 5], [[0, 1, 3, 4]])
    assert warnings.messages == []


def test_each_favourites_folder_is_a_reference_and_one_album_will_do(album):
    first, second = write(album / "_best/x.jpg"), write(album / "favorites/y.jpg")
    (album / "picks").mkdir()
    (rome,) = read_picks(album)
    assert (rome.name, rome.references) == ("Rome", ((first,), (second,)))


def test_favourites_of_the_whole_library_do_not_hide_its_albums(album):
    write(album / "favs/x.jpg")
    write(album.parent / "Favourites/y.jpg")
    warnings = Warnings()
    assert [found.name for found in read_picks(album.parent, warnings)] == ["Rome"]
    assert "Favourites is not used" in warnings.messages[0]


def test_nothing_to_read(album):
    with pytest.raises(AlbumtoolError, match="called 'favourites'"):
        read_picks(album)
    with pytest.raises(UsageError, match="does not exist"):
        read_picks(album / "gone.csv")


def test_the_development_picks(shared):
    albums = read_picks(shared / "albums/picks.csv")
    assert [[len(paths) for paths in album.references] for album in albums] == [[10] * 5] * 6
