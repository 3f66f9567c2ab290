from datetime import date, datetime
from pathlib import Path

import pytest

from albumtool import KnownTo, Photo, UsageError
from albumtool.album.filters import Filter


def photo(width=400, height=300, taken="2024-06-15T23:59", **fields):
    return Photo(Path("a"), "", width, height, taken and datetime.fromisoformat(taken), **fields)


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        (2024, "2024-01-01", "2024-12-31"),
        ("2024-02", "2024-02-01", "2024-02-29"),
        ("June 2024", "2024-06-01", "2024-06-30"),
        ("2024/6/15", "2024-06-15", "2024-06-15"),
        ("15.06.2024", "2024-06-15", "2024-06-15"),
        (date(2024, 6, 15), "2024-06-15", "2024-06-15"),
    ],
)
def test_both_ends_of_a_date_count(text, first, last):
    only = Filter.of({"since": text, "until": text})
    assert (str(only.since), str(only.until)) == (first, last)
    assert only.passes(photo(taken=f"{last}T23:59")) and not only.passes(photo(taken=None))


@pytest.mark.parametrize(
    ("filters", "cause"),
    [
        ({"since": "2024-13"}, "no date"),
        ({"since": "31 June 2024"}, "no date"),
        ({"until": ""}, "no date"),
        ({"until": "03/04/2024"}, "either of two"),
        ({"since": "2024-07", "until": "2024-06"}, "is after"),
        ({"min_stars": 6}, "0 to 5"),
    ],
)
def test_a_bad_filter_names_its_cause(filters, cause):
    with pytest.raises(UsageError, match=cause):
        Filter.of(filters)


def test_shapes_sizes_stars_and_photos_known_only_to_the_month():
    shapes = {
        "landscape": (600, 300),
        "panorama": (601, 300),
        "square": (300, 301),
        "portrait": (2, 9),
    }
    for wanted in shapes:
        only = Filter.of({"orientation": wanted})
        assert [name for name, size in shapes.items() if only.passes(photo(*size))] == [wanted]
    only = Filter.of({"min_size": 300, "min_stars": 3})
    tried = photo(stars=3), photo(favourite=True), photo(stars=2), photo(900, 299, stars=5)
    assert [*map(only.passes, tried)] == [True, True, False, False]
    june = photo(known_to=KnownTo.MONTH)
    assert [Filter.of({"since": day}).passes(june) for day in ("2024-06", "2024-06-02")] == [
        True,
        False,
    ]
