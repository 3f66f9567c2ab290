import os
from datetime import datetime

import pytest
from support.command import run_json
from support.pictures import save_photo

pytestmark = pytest.mark.slow


@pytest.fixture
def deep(tmp_path):
    folder = tmp_path / "album"
    folder.mkdir()
    for _ in range(1100):  # more than Python's stack has frames
        (folder := folder / "d").mkdir()
    for number in range(4):
        save_photo(folder / f"{number}.jpg", seed=number, taken=datetime(2024, 5, 1, 10, number))
    yield tmp_path / "album"
    for name in os.listdir(folder):  # pytest's own clean-up recurses
        os.remove(folder / name)
    os.removedirs(folder)


def test_no_depth_of_folders_is_too_great(deep, tmp_path):
    assert run_json("scan", deep)["count"] == 4
    assert len(run_json("summarize", deep, "--k", 2, "--out", tmp_path / "best")["summary"]) == 2
    assert run_json("organize", deep, "--out", tmp_path / "events")["count"] == 4
    assert len([*(tmp_path / "events").glob("*/*/?.jpg")]) == 4
    run_json("verify", deep, "--out", tmp_path / "events")
    run_json("duplicates", deep)
