"""People's names and `clean`'s journal, as earlier releases stored them."""

import shutil
from pathlib import Path

from support.command import run

from albumtool.persons.known import Known, Sighting, Spot, read_known

HERE = Path(__file__).parent


def test_names_faces_and_corrections_are_there(monkeypatch):
    monkeypatch.setenv("ALBUMTOOL_DATA_DIR", str(HERE / "people-1"))
    some, none = (0.125,) * 64, (0.0,) * 64
    named = Sighting((Spot("a" * 64, 0.25, 0.5),), some + none)
    tagged = Sighting((Spot("b" * 64, 0.5, 0.5),), none + some, is_from_tags=True)
    assert read_known() == (
        Known("Zoë", False, (named, tagged), (Spot("c" * 64, 0.75, 0.5),)),
        Known(None, True, (Sighting((Spot("d" * 64, 0.5, 0.25),)),)),
    )


def test_what_was_set_aside_comes_back(tmp_path):
    album = shutil.copytree(HERE / "clean-1", tmp_path / "album")
    run("clean", album, "--undo")
    files = {path.relative_to(album).as_posix() for path in album.rglob("*") if path.is_file()}
    assert files == {"IMG_0003.jpg", "old/IMG_0003.jpg"}
