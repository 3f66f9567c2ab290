import copy
import json
import os
import shutil
from contextlib import suppress

import pytest
from support.folders import album_of, contents, organize, stamps, summarize
from support.systems import with_links

from albumtool.errors import AlbumtoolError
from albumtool.output.folders.manifest import MAX_BYTES, written_files
from albumtool.photos.names import MANIFEST_NAME


def places(record, path=()):
    """The path to every value in a JSON record."""
    if isinstance(record, dict | list):
        for key in record if isinstance(record, dict) else range(len(record)):
            yield (*path, key)
            yield from places(record[key], (*path, key))


@pytest.mark.parametrize("kind", ["summary", "library"])
def test_no_edit_of_one_field_crashes_or_reaches_outside(tmp_path, kind):
    album, out, template = tmp_path / "trip", tmp_path / "out", tmp_path / "template"
    photos = album_of(album, 2)

    def run(folder, picks):
        if kind == "summary":
            summarize(folder, album, picks, {"replace": True})
        else:
            organize(folder, album, {f"Zoo {len(picks)}": picks}, options={"regroup": True})

    run(template, photos[:1])
    record = json.loads((template / MANIFEST_NAME).read_text())
    record["items"] = record["items"][:1]
    before = contents(album), stamps(album)
    for *parents, key in places(record):
        for value in (None, -1, [], "", "../trip", str(album), "a\0", "\ud800", "C:\\x", "x" * 999):
            edited = holder = copy.deepcopy(record)
            for parent in parents:
                holder = holder[parent]
            holder[key] = value
            shutil.rmtree(out, ignore_errors=True)
            shutil.copytree(template, out)
            (out / MANIFEST_NAME).write_text(json.dumps(edited))
            assert all(path.resolve().is_relative_to(out) for path in written_files(out))
            with suppress(AlbumtoolError):
                run(out, photos[::-1])
    assert (contents(album), stamps(album)) == before
    assert sorted(os.listdir(tmp_path)) == ["out", "template", "trip"]


@pytest.mark.parametrize("way", ["../backup", "a/../../backup", "absolute", "door"])
def test_a_listed_file_outside_the_folder_is_not_removed(tmp_path, way):
    album, out = tmp_path / "trip", tmp_path / "out"
    photos = album_of(album, 2)
    summarize(out, album, photos[:1])
    backup = shutil.copytree(out, tmp_path / "backup")
    (out / "a").mkdir()
    (out / "door").symlink_to(backup)
    way = backup.as_posix() if way == "absolute" else way
    manifest = out / MANIFEST_NAME
    manifest.write_text(manifest.read_text().replace('"01_', f'"{way}/01_'))
    with suppress(AlbumtoolError):
        summarize(out, album, photos[1:])
    assert (backup / "01_IMG_0.jpg").exists()


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda path: path.write_text('{"version": 1, "ki'), "damaged"),
        (lambda path: path.write_bytes(b"\xff\xfe\xfd"), "damaged"),
        (lambda path: path.write_text("[" * 100_000), "damaged"),
        (lambda path: path.write_text('{"version": 3}'), "newer albumtool"),
        (lambda path: (path.touch(), os.truncate(path, MAX_BYTES + 1)), "larger than"),
        with_links(lambda path: path.symlink_to("elsewhere"), "not a plain file"),
        (lambda path: path.mkdir(), "not a plain file"),
    ],
)
def test_an_unusable_manifest_gets_a_message_and_lists_nothing(tmp_path, damage, message):
    out = tmp_path / "out"
    out.mkdir()
    damage(out / MANIFEST_NAME)
    before = stamps(out)
    assert written_files(out) == set()
    with pytest.raises(AlbumtoolError, match=message):
        summarize(out, tmp_path / "trip", album_of(tmp_path / "trip", 1), {"replace": True})
    assert stamps(out) == before


def test_one_kind_of_output_is_never_replaced_by_the_other(tmp_path):
    album = tmp_path / "trip"
    photos = album_of(album, 2)
    organize(tmp_path / "events", album, {"Zoo": photos})
    with pytest.raises(AlbumtoolError, match="albumtool organize"):
        summarize(tmp_path / "events", album, photos, {"replace": True})
