"""Half-copied and damaged files."""

import os
import random
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest
from support.pictures import FORMATS, difference, encode, encode_dng, picture, variants
from support.systems import WINDOWS

from albumtool.errors import PhotoError
from albumtool.photos.decode import decode
from albumtool.photos.header import read_header

PICTURE = picture(4, (96, 64))
JPEGS = [{}, {"progressive": True}, {"restart_marker_blocks": 2}, {"optimize": True}]


@pytest.mark.parametrize("suffix", [*FORMATS, ".gif", ".bmp", ".dng"])
def test_a_cut_file_is_refused_wherever_it_is_cut(suffix):
    is_raw = suffix == ".dng"
    data = encode_dng(PICTURE, preview=PICTURE) if is_raw else encode(PICTURE, suffix)
    for length in range(0, len(data) - 30, len(data) // 60):
        with pytest.raises(PhotoError):
            decode(data[:length], suffix, 32)


@pytest.mark.parametrize("suffix", [".png", ".webp", ".tif", ".heic", ".avif"])
def test_the_header_alone_shows_a_cut(suffix):
    data = encode(PICTURE, suffix)
    with pytest.raises(PhotoError, match="cut short"):
        read_header(data[:-40], suffix)


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".heic", ".avif"])
def test_a_file_made_at_full_size_and_half_filled_is_refused(suffix):
    data = encode(picture(4, (640, 480)), suffix)
    with pytest.raises(PhotoError):
        decode(data[: len(data) * 2 // 3].ljust(len(data), b"\0"), suffix, 32)


def test_a_heic_whose_last_box_states_no_length_is_still_checked():
    data = encode(PICTURE, ".heic")
    at = data.index(b"mdat") - 4
    open_ended = data[:at] + bytes(4) + data[at + 4 :]
    assert read_header(open_ended, ".heic").width == 96
    with pytest.raises(PhotoError, match="cut short"):
        read_header(open_ended[:-9], ".heic")


@pytest.mark.parametrize("options", JPEGS)
def test_a_jpeg_that_lacks_only_its_end_marker_is_whole(options):
    data = encode(PICTURE, options=options)
    for lacking in (1, 2):
        assert decode(data[:-lacking], ".jpg").tobytes() == decode(data, ".jpg").tobytes()


@pytest.mark.parametrize("options", JPEGS)
def test_a_jpeg_that_lacks_more_is_not(options):
    data = encode(PICTURE, options=options)
    at_markers = [at for at in range(3, len(data) - 12) if data[at] == 0xFF]
    for length in (*at_markers, *range(3, len(data) - 12, 29)):
        with pytest.raises(PhotoError, match="cut short"):
            decode(data[:length], ".jpg", 8)


def test_the_end_of_a_thumbnail_is_not_the_end_of_the_picture():
    data, thumbnail = encode(PICTURE), encode(PICTURE.reduce(4))
    both = data[:2] + b"\xff\xe5" + (len(thumbnail) + 2).to_bytes(2) + thumbnail + data[2:]
    assert decode(both, ".jpg").size == PICTURE.size
    with pytest.raises(PhotoError, match="cut short"):
        decode(both[:-200], ".jpg")


@pytest.mark.parametrize("suffix", [*FORMATS])
def test_a_trailer_such_as_a_motion_photos_video_is_no_damage(suffix):
    data = encode(PICTURE, suffix) + b"MotionPhoto_Data" + random.Random(0).randbytes(999)
    assert difference(decode(data, suffix), PICTURE) < 6


@pytest.mark.parametrize("data", [b"", b"<html>404</html>", bytes(5000)])
@pytest.mark.parametrize("suffix", [".jpg", ".heic", ".nef"])
def test_what_is_no_picture_is_refused(data, suffix):
    with pytest.raises(PhotoError):
        read_header(data, suffix)


def read_damaged_files(count):
    """Any exception but PhotoError ends the process with a traceback."""
    tags = {"taken": "2020-01-02T03:04:05+01:00", "position": (48.1, 11.5), "camera": "Camera"}
    files = [(Path(name).suffix, data) for name, data, _ in variants(PICTURE) if "turn" not in name]
    files += [(suffix, encode(PICTURE, suffix, orientation=6, **tags)) for suffix in FORMATS] * 5
    files.append((".dng", encode_dng(PICTURE, preview=PICTURE, taken=tags["taken"])))
    rng, outcomes = random.Random(0), Counter()
    for index in range(count):
        suffix, whole = files[index % len(files)]
        data = bytearray(whole)
        if rng.random() < 0.3:
            del data[rng.randrange(len(data)) :]
        else:
            reach = rng.choice([64, 700, len(data)])  # structure is mostly near the start
            for _ in range(rng.choice([1, 1, 3, 20])):
                data[rng.randrange(min(reach, len(data)))] ^= 1 << rng.randrange(8)
        try:
            read_header(bytes(data), suffix)
            outcomes[decode(bytes(data), suffix, 32).mode] += 1
        except PhotoError:
            outcomes["refused"] += 1
    return outcomes


def test_2000_cut_or_bit_flipped_photos_give_no_traceback_hang_or_noise():
    tests = str(Path(__file__).parents[1])
    run = subprocess.run(
        [sys.executable, __file__],
        env=os.environ | {"PYTHONPATH": tests},
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert run.returncode == 0
    # Pillow's Windows wheel has libtiff built in, where it cannot be told to keep quiet.
    assert "Traceback" not in run.stderr if WINDOWS else run.stderr == ""
    decoded, refused = map(int, run.stdout.split())
    assert decoded + refused == 2000
    assert min(decoded, refused) > 400


def test_damaged_sensor_data_is_refused_quietly(capfd):
    data = encode_dng(PICTURE)
    compression = b"\x03\x01\3\0\1\0\0\0"
    assert compression + b"\1\0" in data
    with pytest.raises(PhotoError, match="sensor data"):
        decode(data.replace(compression + b"\1\0", compression + b"\x08\0"), ".dng")
    assert capfd.readouterr() == ("", "")


if __name__ == "__main__":
    tally = read_damaged_files(2000)
    print(tally["RGB"], tally["refused"])
