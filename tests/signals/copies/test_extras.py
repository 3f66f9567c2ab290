"""`duplicates`: an extra is a file whose deletion loses nothing."""

import io
import json
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont
from skimage import data
from support import planted
from support.command import ALBUMTOOL, run
from support.pictures import encode, exif_tags, save_photo, save_takeout, xmp_packet
from support.videos import save_video

import albumtool
from albumtool.photos.formats.jpeg import picture_alone

PHOTO = Image.fromarray(data.coffee())
NOON = "2024-05-01T12:00:00"
CAMERA = {"taken": NOON, "camera": "Phone"}


@pytest.fixture
def put(tmp_path):
    """Writes bytes, or the photo with some tags, at some scale and quality."""

    def put(name, content=None, scale=1, quality=92, **tags):
        (path := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, Path):
            content = content.read_bytes()
        if not isinstance(content, bytes):
            image = content or PHOTO
            image = image.resize([round(side * scale) for side in image.size], Image.LANCZOS)
            options = {} if path.suffix == ".tif" else {"quality": quality}
            content = encode(image, path.suffix, options=options | tags.pop("options", {}), **tags)
        path.write_bytes(content)
        return path

    return put


def groups(album):
    found = albumtool.duplicates(album).groups
    return [(group.keep, [*group.extras], [*group.also]) for group in found]


def extras(album):
    return [path for _, paths, _ in groups(album) for path in paths]


def retagged(path, **tags):
    return picture_alone(path.read_bytes(), exif_tags(**tags).tobytes() if tags else b"")


def test_plain_copies_are_extras(tmp_path, put):
    original = put("z/IMG_1.jpg", **CAMERA, position=(1, 2))
    copies = [
        put("a/IMG-20240503-WA0001.jpg", Image.open(original), scale=0.6, quality=70),
        put("b/stripped.jpg", retagged(original)),
        put("c/as.png", Image.open(original)),
        put("z/IMG_1 copy.jpg", original),
    ]
    assert groups(tmp_path) == [(original, copies, [])]


def test_a_folder_that_is_mounted_twice_has_no_copies_of_its_own(tmp_path, put):
    put("album/only.jpg"), put("album/b.jpg", put("album/a.jpg", PHOTO.rotate(180)))
    (tmp_path / "again").mkdir()
    mount = ["unshare", "-rm", "sh", "-c", 'mount --bind album again && exec "$@"', "-"]
    if not shutil.which("unshare") or subprocess.run([*mount, "true"], cwd=tmp_path).returncode:
        pytest.skip("this user cannot make a bind mount")
    command = [*mount, ALBUMTOOL, "duplicates", "album", "again", "--extras"]
    listed = subprocess.check_output(command, cwd=tmp_path, text=True)
    assert [Path(line).name for line in listed.splitlines()] == ["b.jpg"]


@pytest.mark.parametrize("kind", ["file", "folder", "hard"])
def test_no_file_goes_in_favour_of_a_link(tmp_path, put, kind):
    real, card = put("album/a long name.jpg"), put("card/a.jpg")
    if kind == "hard":
        os.link(real, tmp_path / "album/a.jpg")
    elif kind == "file":
        (tmp_path / "album/a.jpg").symlink_to(card)
    else:
        (tmp_path / "album/a").symlink_to(card.parent)
    assert real not in extras(tmp_path / "album")


def test_what_a_link_leads_to_stays(tmp_path, put):
    plain, target = put("a.jpg"), put("further/away.jpg")
    (tmp_path / "link.jpg").symlink_to(target)
    assert groups(tmp_path) == [(target, [plain], [])]


def test_a_bin_keeps_nothing_for_others(tmp_path, put):
    larger = put("Recently Deleted/a.jpg", **CAMERA)
    survivor = put("a.jpg", Image.open(larger), scale=0.7)
    assert groups(tmp_path) == [(survivor, [], [larger])]
    kept = put("a very long name.jpg", larger)
    assert groups(tmp_path) == [(kept, [survivor, larger], [])]


def test_highlights_and_picks_neither_stay_nor_go(tmp_path, put):
    from support.folders import photo_at, summarize

    own = put("ev/2024-05-01 Zoo/zebra.jpg")
    put("ev/2024-05-01 Zoo/Highlights/zebra.jpg", own)
    summarize(tmp_path / "b", own.parent, [photo_at(own)])
    assert groups(tmp_path / "ev") == groups([tmp_path / "b", tmp_path / "ev"]) == []


@pytest.mark.parametrize("tags", [{}, CAMERA], ids=["stripped", "tagged"])
@pytest.mark.parametrize(("scale", "quality"), [(1.02, 60), (1.02, 95), (1.5, 85), (1, 98)])
def test_an_original_outranks_its_larger_export(tmp_path, put, scale, quality, tags):
    original = put("IMG_1.jpg", **tags)
    put("export.jpg", Image.open(original), scale, quality, **tags)
    ((keep, listed, _),) = groups(tmp_path)
    assert keep == original and original not in listed


def test_a_raw_file_is_no_extra_of_its_export(tmp_path, put):
    small = PHOTO.resize((384, 256))
    raw = save_photo(tmp_path / "IMG_1.dng", small, preview=small, taken=NOON)
    export = put("out/export.jpg", small, 1.02, 80, taken=NOON, camera="Test camera")
    assert groups(tmp_path) == [(raw, [], [export])]


@pytest.mark.parametrize("suffix", [".png", ".tif"])
@pytest.mark.parametrize("tags", [{}, CAMERA], ids=["stripped", "tagged"])
@pytest.mark.parametrize("scale", [1, 1.02])
def test_a_scan_is_no_extra_of_its_jpeg(tmp_path, put, suffix, tags, scale):
    scan = put(f"scan{suffix}")
    put("web.jpg", scale=scale, quality=95, **tags)
    assert groups(tmp_path)[0][0] == scan and scan not in extras(tmp_path)


def with_a_clip(path):
    path.write_bytes(path.read_bytes() + save_video(path.with_name(".clip.mp4")).read_bytes())


def in_place(**tags):
    return lambda path: path.write_bytes(encode(Image.open(path), **tags))


def moved_to(name):
    def move(path):
        (target := path.parents[1] / name).parent.mkdir(exist_ok=True)
        return path.rename(target)

    return move


SOMETHING_MORE = {
    "stars": in_place(options={"xmp": xmp_packet(xmp_Rating=4)}),
    "date": in_place(taken=NOON),
    "position": in_place(position=(48.1, 11.5)),
    "comment": in_place(options={"comment": "Granny's last summer"}),
    "label": in_place(options={"xmp": xmp_packet(xmp_Label="To print")}),
    "sidecar": lambda path: path.with_suffix(".xmp").write_bytes(xmp_packet(xmp_Label="Red")),
    "edits": lambda path: path.with_suffix(".aae").write_bytes(b"<plist/>"),
    "unknown sidecar": lambda path: path.with_suffix(".on1").write_bytes(b"{}"),
    "favourite": lambda path: save_takeout(f"{path}.json", favorited=True) and None,
    "Picasa's star": lambda p: p.with_name(".picasa.ini").write_text(f"[{p.name}]\nstar=yes"),
    "motion": with_a_clip,
    "live": lambda path: save_video(path.with_suffix(".mov")) and None,
    "raw": lambda path: save_photo(path.with_suffix(".dng")) and None,
    "dated folder": moved_to("2009-07-18 Lake/a long name.jpg"),
    "dated name": moved_to("z/IMG_20090718_120000.jpg"),
    "locked": moved_to("Locked Folder/a long name.jpg"),
}


@pytest.mark.parametrize("scale", [1, 0.7])
@pytest.mark.parametrize("what", SOMETHING_MORE)
def test_the_only_copy_with_something_stays(tmp_path, put, what, scale):
    plain = put("a/a.jpg")
    rich = put("z/a long name.jpg", plain if scale == 1 else Image.open(plain), scale)
    moved = SOMETHING_MORE[what](rich)
    rich = moved if isinstance(moved, Path) else rich
    ((keep, listed, also),) = groups(tmp_path)
    assert rich in (keep, *also) and (listed == [] or scale == 1)


def test_where_each_has_something_scripts_see_no_group(tmp_path, put):
    original = put("a.jpg", **CAMERA)
    small = put("b.jpg", Image.open(original), 0.7, position=(1, 2))
    (group,) = json.loads(run("duplicates", tmp_path, "--json").out)["groups"]
    assert (group["keep"], group["extras"], group["also"]) == (str(original), [], [str(small)])
    assert run("duplicates", tmp_path).out == ""


def test_a_copied_live_photo_goes_whole(tmp_path, put):
    for folder in "ab":
        put(f"{folder}/x.jpg"), save_video(tmp_path / folder / "x.mov")
        put(f"{folder}/x.xmp", xmp_packet(xmp_Rating=2))
    assert extras(tmp_path) == [tmp_path / "b/x.jpg", tmp_path / "b/x.mov"]


def test_a_corrected_time_makes_no_other_photo_and_is_not_lost(tmp_path, put):
    first = put("a.jpg", **CAMERA)
    second = put("b.jpg", retagged(first, taken="2024-05-01T19:00:00", camera="Phone"))
    ((keep, listed, also),) = groups(tmp_path)
    assert listed == [] and {keep, *also} == {first, second}


@pytest.mark.parametrize("turn", range(2, 9))
def test_a_copy_that_lost_its_turn_gives_way(tmp_path, put, turn):
    upright = put("z.jpg", orientation=turn, **CAMERA)
    copies = [put("a.jpg", retagged(upright)), put("b.jpg", Image.open(upright), 0.7, 80)]
    assert groups(tmp_path) == [(upright, copies, [])]


@pytest.mark.parametrize("suffix", [".png", ".jpg"])
@pytest.mark.parametrize("ink", ["black", "#777777"])
def test_screenshots_that_differ_in_a_digit_are_two(tmp_path, put, suffix, ink):
    for code in ("481516", "481518", "431516"):
        screen = planted.chat(np.random.default_rng(0)).resize((1170, 2532))
        ImageDraw.Draw(screen).text((301, 2200), f"Code {code}", ink, ImageFont.load_default(16))
        put(code + suffix, screen)
    assert groups(tmp_path) == []


@pytest.mark.parametrize("suffix", [".tif", ".png", ".webp"])
def test_files_that_share_only_their_first_page_both_stay(tmp_path, put, suffix):
    for turn in (90, 180):
        more = {"save_all": True, "append_images": [PHOTO.rotate(turn)], "lossless": True}
        PHOTO.save(saved := io.BytesIO(), Image.registered_extensions()[suffix], **more)
        put(f"{turn}{suffix}", saved.getvalue())
    put(f"first page{suffix}", options={"lossless": True})
    assert [path.stem for path in extras(tmp_path)] in ([], ["first page"])


def test_of_many_copies_of_one_photo_all_but_it_are_extras(tmp_path, put):
    original = put("original.jpg")
    copies = [put(f"{n}.jpg", Image.open(original), 0.5 + n / 100, 75) for n in range(30)]
    assert groups(tmp_path) == [(original, copies, [])]


def test_the_shared_cases(shared):
    cases = sorted(shared.glob("cases/duplicate-*"))
    for case in cases:
        expected = json.loads((case / "expected.json").read_text())["duplicates"]
        found = [[keep, *listed] for keep, listed, _ in groups(case / "input")]
        assert found == [[case / "input" / name for name in group] for group in expected]
    assert len(cases) >= 2
