import itertools
import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.pictures import catalogue, save_photo, xmp_packet

from albumtool.output.folders.file_names import MAX_NAME_BYTES, Names, safe_name
from albumtool.output.folders.pick_numbers import number_picks


@given(st.text(st.characters(exclude_categories=()), max_size=200))
def test_any_text_becomes_a_name_that_windows_takes(text):
    name = safe_name(text)
    assert 0 < len(name.encode()) <= MAX_NAME_BYTES + 1
    assert not re.search(r'[\x00-\x1f<>:"/\\|?*]|^[. ]|[. ]$', name)


def test_device_names_are_avoided():
    assert [safe_name(name) for name in ("CON", "nul.x", "Concert")] == [
        "_CON",
        "_nul.x",
        "Concert",
    ]


def test_names_differ_by_more_than_case_or_composition():
    names = Names(["cafe\u0301.JPG.xmp"])
    wishes = ("CAF\u00c9", "caf\u00e9", "caf\u00e9 (2)", "tea")
    expected = ["CAF\u00c9 (2)", "caf\u00e9 (3)", "caf\u00e9 (2) (2)", "tea"]
    assert [names.claim(wish) for wish in wishes] == expected


LONG = "a" * 50
SHOTS = [
    "a.b.JPG a.b.dng A.B.jpg.xmp",
    "a-edited.jpg a.jpg a.jpg.json a.mov",
    "a-bearbeitet(1).jpg a(1).jpg a.jpg(1).json",
    "a(1).jpg a.jpg.supplemental-metadata(1).json",
    "IMG_E1234.JPG IMG_1234.HEIC IMG_1234.MOV IMG_O1234.AAE",
    "PXL_1.RAW-01.MP.COVER.jpg PXL_1.RAW-02.ORIGINAL.dng",
    f"{LONG}.jpg {LONG[:46]}.json",
]


@pytest.mark.parametrize("shot", SHOTS)
def test_a_photos_files_keep_their_own_names(shot):
    assert Names().claim_files(shot.split()) == shot.split()


@pytest.mark.parametrize("prefix", ["", "03b_"])
@pytest.mark.parametrize("shot", [*SHOTS, "a.jpg copy.mov copy.jpg.json", "a?b-edited.jpg a?b.jpg"])
def test_namesakes_in_one_folder_still_read_as_their_own_photos(tmp_path, shot, prefix):
    names, seeds, expected = Names(), itertools.count(), {}
    title = json.dumps({"title": shot.split()[0]}).encode()
    for _ in range(3):
        picture, *companions = (tmp_path / n for n in names.claim_files(shot.split(), prefix))
        expected[picture] = set(companions)
        for path in (picture, *companions):
            if path.suffix.lower() in (".jpg", ".heic", ".dng"):
                save_photo(path, seed=next(seeds), size=(64, 48))
            else:
                path.write_bytes(xmp_packet() if path.suffix == ".xmp" else title)
    assert {p.path: set(p.companions) for p in catalogue(tmp_path).photos} == expected


def test_takeouts_namesakes_do_not_rename_each_other():
    names, shots = Names(), [["a(1).jpg", "a.jpg(1).json"], ["a.jpg", "a.jpg.json"]]
    assert [names.claim_files(shot) for shot in shots] == shots


def test_companions_that_differ_only_in_case_get_a_number():
    assert Names().claim_files(["a.jpg", "a.mov", "a.MOV"]) == ["a.jpg", "a.mov", "a.2.MOV"]


@given(st.integers(1, 120), st.randoms(use_true_random=False))
def test_picks_sort_in_order_over_any_refills_and_the_kept_keep_their_numbers(count, rng):
    numbers = number_picks([None] * count)
    assert [int(number[:-1]) for number in numbers] == [*range(1, count + 1)]
    for _ in range(6):
        kept = [number for number in numbers if rng.random() < 0.8]
        for _ in range(rng.randrange(40)):
            kept.insert(rng.choice([0, len(kept), rng.randint(0, len(kept))]), None)
        numbers = number_picks(kept)
        assert numbers == sorted(set(numbers))
        assert all(old in (None, new) for old, new in zip(kept, numbers, strict=True))
