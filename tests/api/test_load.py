import shutil

import pytest
from support.command import make_album

import albumtool

pytestmark = pytest.mark.slow


def test_a_loaded_album_answers_as_the_functions_do_without_its_files(tmp_path):
    folder = make_album(tmp_path / "trip")
    choices = {"keep": "p03.jpg", "exclude": ["p0[12].jpg"]}
    expected = [
        albumtool.classify(folder),
        albumtool.rank(folder, 3),
        albumtool.summarize(folder, 4),
        albumtool.summarize(folder, 4, **choices),
    ]
    album = albumtool.load(folder)
    assert album.photos == albumtool.scan(folder).photos
    shutil.rmtree(folder)
    for _ in range(2):
        answers = [
            album.classify(),
            album.rank(3),
            album.summarize(4),
            album.summarize(4, **choices),
        ]
        assert answers == expected
