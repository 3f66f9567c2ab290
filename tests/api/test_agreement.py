"""What one command or function takes or gives, the others do too."""

import pytest
from support.command import make_album, run

import albumtool

pytestmark = pytest.mark.slow


def test_results_and_loaded_albums_serve_as_albums(tmp_path):
    loaded = albumtool.load(make_album(tmp_path / "trip"))
    best = loaded.rank(5).photos
    picks = albumtool.summarize(best, 2, keep=[best[-1]]).picks
    assert best[-1].path in [pick.path for pick in picks]
    assert albumtool.scan(pick.photo for pick in picks).count == 2
    assert albumtool.classify(loaded).count == len(albumtool.organize(loaded).photos) == 8
    assert albumtool.find(None, loaded, like=picks[0], all=True).matches
    with pytest.raises(albumtool.UsageError, match="an album is"):
        albumtool.rank(loaded.classify())


def test_k_and_top_are_one_option(tmp_path):
    album = make_album(tmp_path / "trip")
    for command in (("rank",), ("summarize",), ("find", "shapes", "--all")):
        assert {run(*command, album, flag, 3).out.count("\n") for flag in ("-k", "--top")} == {3}


def test_many_like_warnings_become_one(tmp_path):
    album = make_album(tmp_path / "trip")
    assert (
        run("summarize", album, "--k", 8, "--jpeg", "--out", tmp_path / "best").err.count(
            "warning:"
        )
        == 1
    )
    for photo in album.glob("*.jpg"):
        photo.with_suffix(".xmp").write_text("<broken")
    errors = run("scan", album).err
    assert errors.count("warning:") == 2 and "7 more like it" in errors
