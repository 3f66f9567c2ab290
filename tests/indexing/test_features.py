import numpy as np
import pytest
from PIL import Image

from albumtool.album.files import find_files
from albumtool.album.loader import AlbumLoader
from albumtool.album.options import Options
from albumtool.indexing import extract
from albumtool.indexing.features import FEATURES, Feature
from albumtool.progress import SILENT


@pytest.mark.slow
def test_an_entry_in_the_list_is_measured_once_and_becomes_a_column(tmp_path, monkeypatch):
    monkeypatch.setenv("ALBUMTOOL_CACHE_DIR", str(tmp_path / ".cache"))
    sides = []

    def spots(picture):
        sides.append(min(picture.image.size))
        count = round(picture.image.getpixel((0, 0))[0] / 100)
        return np.full((count, 2), count, np.int32)

    feature = Feature("spots", "spots/1", 700, spots, np.int32, row_width=2)
    monkeypatch.setattr(extract, "FEATURES", [*FEATURES, feature])
    for count in range(3):
        Image.new("RGB", (2000, 1600), (100 * count, 77, 13)).save(tmp_path / f"{count}.jpg")
    for _ in ("measured", "cached"):
        with AlbumLoader(Options(), SILENT) as loader:
            album = loader.load(find_files(tmp_path))
        for part in (album, album.subset([0, 2])):
            for photo, rows in zip(part.photos, part.columns["spots"], strict=True):
                count = int(photo.path.stem)
                assert rows.shape == (count, 2) and (rows == count).all()
    assert len(sides) == 3 and all(side >= 700 for side in sides)
