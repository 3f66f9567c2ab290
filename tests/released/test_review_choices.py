"""Today's `review` goes on from the choices that earlier releases stored."""

import shutil
from pathlib import Path

import pytest
from support.systems import posix_only

from albumtool.album.files import AlbumFiles
from albumtool.album.filters import Filter
from albumtool.album.review.choices_file import choices_path
from albumtool.album.review.session import ReviewSettings
from albumtool.api.review import open_review
from albumtool.progress import SILENT

HERE = Path(__file__).parent
[STORED] = HERE.glob("review-1/*.json")


def path_for(album):
    return choices_path(AlbumFiles("", None, album), Filter.of({"since": 2024}))


@posix_only
def test_an_albums_choices_are_looked_for_under_the_same_name():
    assert path_for(Path("/photos/trip")).name == STORED.name


@pytest.mark.slow
def test_picks_pins_removals_and_the_title_are_there(tmp_path):
    album = shutil.copytree(HERE / "version-1/trip", tmp_path / "trip")
    path_for(album).parent.mkdir(exist_ok=True)
    shutil.copy(STORED, path_for(album))
    with open_review(album, ReviewSettings(filters={"since": 2024}), SILENT) as review:
        review.load()
        assert [(pick.path, pick.pinned) for pick in review.picks] == [
            ("IMG_0001-edited.jpg", False),
            ("IMG_0003.jpg", True),
            ("IMG_0004.jpg", False),
            ("IMG_0006.jpg", False),
        ]
        review.resize(1000)
        assert len(review.picks) == len(review.offers.photos) - 1
        assert review.title == "Berlin"
