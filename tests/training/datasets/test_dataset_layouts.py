import json
import shutil

import pytest
from support.systems import TELLS_CASE, with_links

from albumtool.errors import AlbumtoolError
from albumtool.progress import SILENT
from albumtool.training.datasets.cufed import read_importance
from albumtool.training.datasets.dataset_layouts import read_dataset
from albumtool.training.datasets.held_out import entries_to_test
from albumtool.training.datasets.split_lists import read_parts


def make(root, *albums):
    """Nothing here opens a photo, so any distinct bytes serve."""
    for album in albums:
        (root / album).mkdir(parents=True)
        (root / album / "1.jpg").write_text(album)
    return root


def labelled(dataset, root):
    entries = read_dataset(dataset).entries
    return {e.folder.relative_to(root).as_posix(): sorted(e.labels) for e in entries}


def test_folders_give_labels_and_clutter_gives_none(tmp_path):
    make(tmp_path, "Zoo/2019", "Diwali/2019", ".git/objects", "Zoo/@eaDir", "__MACOSX/Zoo")
    (tmp_path / "README.txt").touch()
    assert labelled(tmp_path, tmp_path) == {"Diwali/2019": ["Diwali"], "Zoo/2019": ["Zoo"]}


def test_spellings_of_a_label_are_one_label(tmp_path):
    make(tmp_path, "Beach Trip/a", "Beach Trip/b", "beach_trip/c", "C/d", "C++/e")
    assert read_dataset(tmp_path).labels == {"Beach Trip", "C", "C++"}


@pytest.mark.parametrize(
    "again", [shutil.copytree, with_links(lambda album, link: link.symlink_to(album))]
)
def test_an_album_filed_under_two_labels_has_both(tmp_path, again):
    make(tmp_path, "Cruise/a", "Wedding/b")
    again(tmp_path / "Cruise/a", tmp_path / "Wedding/a")
    expected = {"Cruise/a": ["Cruise", "Wedding"], "Wedding/b": ["Wedding"]}
    assert labelled(tmp_path, tmp_path) == expected


def test_a_label_with_no_album_is_named(tmp_path):
    make(tmp_path, "Zoo/a", "Diwali")
    with pytest.raises(AlbumtoolError, match="label Diwali has no album"):
        read_dataset(tmp_path)


@pytest.mark.parametrize(
    "content",
    [
        "album,label\nx/a,Zoo\nx/a,rock concert\n7,Zoo\n",
        'album,labels\nx/a,"Zoo, rock concert"\n7,Zoo\n',
        "album,labels\nx/a,Zoo,rock concert\n7,Zoo\n",
        "album,label 1,label 2,note\nx/a,Zoo,rock concert,good\n7,Zoo,,\n",
        "album,labels\nx/a,\"['Zoo', 'rock concert']\"\n7,['Zoo']\n",
        "\ufeffOur albums\r\n\r\nEvent;Folder\r\nZoo|rock  concert;X\\A\r\n;\r\nzoo ;7,0\r\n",
    ],
)
def test_a_csv_as_people_save_it(tmp_path, content):
    (make(tmp_path, "x/a", "7") / "albums.csv").write_bytes(content.encode())
    expected = {"x/a": ["Zoo", "rock concert"], "7": ["Zoo"]}
    found = labelled(tmp_path / "albums.csv", tmp_path)
    assert {name if TELLS_CASE else name.lower(): found[name] for name in found} == expected


def test_a_space_parts_only_the_models_own_labels(tmp_path):
    rows = "album,labels\na,Christmas Show\nb,Beach trip\nc,Christmas party\nd,party\n"
    (make(tmp_path, *"abcd") / "albums.csv").write_text(rows)
    assert [*labelled(tmp_path / "albums.csv", tmp_path).values()] == [
        ["Christmas", "Show"],
        ["Beach trip"],
        ["Christmas party"],
        ["party"],
    ]


def test_a_csv_names_the_line_of_a_missing_album(tmp_path):
    (make(tmp_path, "a") / "albums.csv").write_text("album,label\na,Zoo\ngone,Zoo\n")
    with pytest.raises(AlbumtoolError, match="line 3: there is no folder 'gone'"):
        read_dataset(tmp_path / "albums.csv")


def test_a_csv_may_hold_its_own_split(tmp_path):
    file = make(tmp_path, "a", "b") / "albums.csv"
    file.write_text("album,label,split\na,Zoo,Train\nb,Zoo,test\n")
    assert [e.folder.name for e in entries_to_test(read_dataset(file), None, SILENT)] == ["b"]
    file.write_text("album,label,split\na,Zoo,train\na,Show,test\n")
    with pytest.raises(AlbumtoolError, match="both sides"):
        read_parts(read_dataset(file), {})


def test_ml_cufed(tmp_path):
    make(tmp_path, "images/0_1@N00", "images/1_2@N01")
    types = {"0_1@N00": ["Zoo", "Show"], "1_2@N01": ["Zoo"]}
    (tmp_path / "event_type.json").write_text(json.dumps(types))
    rows = [["id", "0_1@N00/11", 1.5], [2, "0_1@N00/12.JPG", -1]]
    (tmp_path / "image_importance.json").write_text(json.dumps({"0_1@N00": rows}))
    assert labelled(tmp_path, tmp_path / "images") == {k: sorted(v) for k, v in types.items()}
    assert read_importance(tmp_path) == {tmp_path / "images/0_1@N00": {"11": 1.5, "12": -1}}


@pytest.mark.parametrize("content", ["", "[]", "{}", '{"a": []}', '{"a": [[1, "a/b", null]]}'])
@pytest.mark.parametrize(
    ("name", "read"),
    [("event_type.json", read_dataset), ("image_importance.json", read_importance)],
)
def test_a_damaged_ml_cufed_file_is_named(tmp_path, name, read, content):
    (tmp_path / name).write_text(content.replace("[]}", "3}"))
    with pytest.raises(AlbumtoolError, match=name):
        read(tmp_path)


@pytest.fixture
def pec(tmp_path):
    return read_dataset(
        make(tmp_path / "pec", "Road Trip/12", "easter/my day", "easter/3", "ski/3")
    )


def listed(dataset, content, encoding="utf-8"):
    file = dataset.path.parent / "list.txt"
    file.write_bytes(content.encode(encoding))
    return [entry.folder.name for entry in read_parts(dataset, {"test": file})["test"].entries]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "content",
    [
        "12\nmy day",
        "road_trip/12\r\n\r\neaster/my day\r\n12\r\n",
        "# fold 1\n./Road Trip/12/ 0\npec\\easter\\My Day 1\n",
        'album,label\n12.0,Road Trip\n,\n"my day",easter\n',
        "12\t0\t57\nmy day\t1\t80\n",
    ],
)
def test_a_split_list_as_people_save_it(pec, content, encoding):
    assert listed(pec, content, encoding) == ["12", "my day"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("12\n13\n", "line 2: there is no album '13'"),
        ("ski/12\n", "no album 'ski/12'"),
        ("12 b\n", "no album '12 b'"),
        ("3\n", "could be .*easter.* or .*ski"),
        ("\n\n", "names no album"),
    ],
)
def test_a_fault_in_a_split_list_is_named(pec, content, cause):
    with pytest.raises(AlbumtoolError, match=cause):
        listed(pec, content)


def test_a_data_sets_own_lists_are_found_and_may_not_overlap(pec):
    (pec.path / "train.txt").write_text("12\nski/3\n")
    assert {e.folder.name for e in entries_to_test(pec, None, SILENT)} == {"my day", "3"}
    (pec.path / "val_split.txt").write_text("my day\n")
    assert [e.folder.name for e in entries_to_test(pec, None, SILENT)] == ["my day"]
    (pec.path / "test.txt").write_text("road_trip/12\n")
    with pytest.raises(AlbumtoolError, match="12 is on both sides of the split"):
        read_parts(pec, {})
