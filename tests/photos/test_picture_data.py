import subprocess

import pytest
from support.pictures import save_photo
from support.videos import save_video

from albumtool.photos.retagged import fingerprint_at, is_retagged


@pytest.mark.parametrize(
    "suffix", [".jpg", ".png", ".webp", ".tif", ".heic", ".avif", ".dng", ".mp4"]
)
def test_tags_leave_the_picture_data_alone(tmp_path, exiftool, suffix):
    save = save_video if suffix == ".mp4" else save_photo
    old, new, other = (save(tmp_path / f"{n}{suffix}", seed=n // 2) for n in range(3))
    tags = "-XMP:Subject=Lake", "-XMP:Rating=3", "-Artist=A", "-GPSLatitude=5"
    subprocess.run([exiftool, "-q", "-overwrite_original", *tags, new], check=True)
    assert old.read_bytes() != new.read_bytes()
    assert fingerprint_at(old) == fingerprint_at(new) != fingerprint_at(other)
    assert is_retagged(old, new) and not is_retagged(old, other)
