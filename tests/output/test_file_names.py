import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from albumtool.output.file_names import MAX_NAME_BYTES, Names, endings, safe_name
from albumtool.photos.records import Photo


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


def test_stems_differ_by_more_than_case_or_composition():
    names = Names(["cafe\u0301.JPG.xmp"])
    wishes = ("CAF\u00c9", "caf\u00e9", "caf\u00e9 (2)", "tea")
    expected = ["CAF\u00c9 (2)", "caf\u00e9 (3)", "caf\u00e9 (2) (2)", "tea"]
    assert [names.claim(wish) for wish in wishes] == expected


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("a.b.JPG a.b.CR2 A.B.jpg.xmp", ".JPG .CR2 .jpg.xmp"),
        ("a-edited.jpg a.jpg a.jpg.json", ".jpg .2.jpg .jpg.json"),
        ("a(1).jpg a.jpg(1).json", ".jpg .jpg.json"),
        ("a.jpg a.mov a.MOV", ".jpg .mov .2.MOV"),
    ],
)
def test_companions_share_their_photos_stem(names, expected):
    own, *companions = map(Path, names.split())
    photo = Photo(own, "", 1, 1, companions=tuple(companions))
    assert list(endings(photo).values()) == expected.split()
