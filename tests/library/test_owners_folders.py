from datetime import datetime, timedelta
from pathlib import Path

import pytest

from albumtool.library.filing import FiledEvent, Filing
from albumtool.library.folder_titles import is_a_title
from albumtool.library.owners_folders import with_owners_folders
from albumtool.photos.photo import Photo

TOP = Path("/roll").absolute()


@pytest.mark.parametrize(
    "name",
    ["2009-07-18 Lake picnic", "Anna's wedding", "Nana's 80th", "Greece", "結婚式", "Scandinavia"],
)
def test_titles(name):
    assert is_a_title(name)


@pytest.mark.parametrize(
    "name",
    [
        "DCIM",
        "100CANON",
        "101APPLE",
        "Camera Roll",
        "Photos from 2021",
        "2019",
        "2019-07",
        "07 July",
        "2011-03-26",
        "RAW",
        "New folder (2)",
        "Anna's iPhone",
        "Takeout 2",
        "WhatsApp Images",
        "Backup Dell",
        "202401__",
        "a",
    ],
)
def test_names_that_say_nothing(name):
    assert not is_a_title(name)


def shots(folder, day, numbers, hour=10):
    """A photo a minute; undated if `day` is None."""
    photos = []
    for number in numbers:
        since = None if day is None else timedelta(day, hours=hour, minutes=number)
        times = () if since is None else (datetime(2024, 1, 1) + since, since.total_seconds())
        photos.append(
            Photo(TOP / folder / f"IMG_{number:04}.jpg", f"{folder}{day}-{number}", 4, 3, *times)
        )
    return tuple(photos)


def events(split, loose=(), undated=(), twins=None):
    filing = Filing(tuple(map(FiledEvent, split)), loose, undated)
    result = with_owners_folders(filing, (TOP,), twins or {})
    assert sorted(p.digest for p in result.photos) == sorted(p.digest for p in filing.photos)
    return [(event.title, len(event.photos)) for event in result.events]


def test_a_named_folder_is_one_event_with_its_undated_and_with_what_was_shot_beside_it():
    first = sorted(
        shots("Family/Greece", 0, range(6)) + shots("DCIM", 0, [3]), key=lambda p: p.moment
    )
    split = [tuple(first), shots("Family/Greece", 4, range(6, 12)), shots("DCIM", 9, range(6))]
    loose, undated = shots("Family/Greece", 2, [20]), shots("Family/Greece", None, [30])
    assert events(split, loose, undated) == [("Greece", 15), (None, 6)]


def test_a_folder_of_many_occasions_or_of_none_is_no_event():
    split = [shots("Kids", day, range(day, day + 6)) for day in (0, 30, 200)]
    assert events(split, undated=shots("Grandpa's war", None, range(9))) == [(None, 6)] * 3


def test_inner_folders_are_events_unless_they_are_parts_of_one_day():
    wedding = shots("Wedding/Church", 0, range(6)), shots("Wedding/Party", 0, range(6), hour=19)
    tour = shots("Italy/Rome", 20, range(6)), shots("Italy/Florence", 24, range(6))
    assert events([*wedding, *tour]) == [("Wedding", 12), ("Rome", 6), ("Florence", 6)]


def test_an_albums_exact_copies_name_the_photos_that_were_kept_elsewhere():
    photos = shots("Photos from 2024", 0, range(6))
    assert events([photos], twins={TOP / "Zoo" / p.path.name: p.path for p in photos}) == [
        ("Zoo", 6)
    ]


def test_an_undated_photo_joins_only_between_two_of_one_event():
    split = [shots("DCIM", 0, [1, 2, 4, 5, 6]), shots("DCIM", 9, [8, 9, 10, 11, 12])]
    undated = shots("DCIM", None, [3, 7, 13]) + shots("Scans", None, [3])
    assert events(split, undated=undated) == [(None, 6), (None, 5)]
