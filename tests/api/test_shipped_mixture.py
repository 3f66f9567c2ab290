"""The shipped mixture and its rules on the development albums, which it has seen."""

import csv

import pytest
from support.planted import plant

import albumtool

pytestmark = pytest.mark.slow


def test_no_pick_is_a_photo_that_three_references_reject(shared):
    with (shared / "albums/rejects.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if int(row["votes"]) >= 3]
    assert rows
    for album in sorted({row["album"] for row in rows}):
        picked = {pick.path.name for pick in albumtool.summarize(shared / "albums" / album).picks}
        assert len(picked) == 10
        assert not picked & {row["photo"] for row in rows if row["album"] == album}


def test_planted_junk_is_not_picked_and_a_burst_only_once(shared, tmp_path):
    (album,) = shared.glob("albums/ThemePark/*")
    favourites = sorted(pick.path for pick in albumtool.summarize(album).picks)
    junk, bursts = plant(favourites, tmp_path)
    summary = albumtool.summarize([*album.iterdir(), *tmp_path.iterdir()], 20)
    picked = {pick.path for pick in summary.picks}
    assert not picked & set(junk)
    assert [len(picked & set(burst)) for burst in bursts] == [1, 1]
