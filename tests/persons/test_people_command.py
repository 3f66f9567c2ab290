import json
import shutil
import sqlite3
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageFilter
from support.command import contents, make_album, own_cache, run, run_json
from support.faces import DINNER, PARK, portraits
from support.pictures import save_photo, xmp_packet

import albumtool
from albumtool.api.people import open_people
from albumtool.backbone.face_models import FaceModels, aligned
from albumtool.backbone.face_weights import YUNET, face_weights
from albumtool.progress import SILENT

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def data(tmp_path, monkeypatch):
    monkeypatch.setenv("ALBUMTOOL_DATA_DIR", str(tmp_path / "data"))
    return tmp_path / "data"


@pytest.fixture
def dinner(shared, tmp_path):
    return shutil.copytree(
        shared / "albums" / DINNER, tmp_path / "dinner", copy_function=shutil.copyfile
    )


@pytest.fixture(scope="module")
def heads(shared):
    return portraits(open_people(shared / "albums" / DINNER, albumtool.Options(), SILENT), 4)


def paths(*arguments, **more):
    return run(*arguments, **more).out.splitlines()


def booth(shared, *guests):
    """Heads before a busy backdrop, which decides the embedding."""
    image = Image.open(sorted((shared / "albums/Show").glob("*/*.jpg"))[0]).convert("RGB")
    image = image.resize((1200, 800))
    for place, head in enumerate(guests):
        image.paste(head.resize((110, 110)), (60 + 140 * place, 640))
    return image


def test_the_models_give_what_opencv_gives(shared):
    import cv2

    files = face_weights(albumtool.Options().face_folder, SILENT, True)
    models, net = FaceModels(*files), cv2.dnn.readNet(str(files[1]))
    count = 0
    for path in sorted((shared / "albums" / DINNER).glob("*.jpg"))[8:14]:
        image = Image.open(path).convert("RGB")
        bgr, ours = np.asarray(image)[..., ::-1].copy(), models.detect(image)
        theirs = cv2.FaceDetectorYN.create(str(files[0]), "", image.size, 0.7, 0.3).detect(bgr)[1]
        np.testing.assert_allclose(ours, theirs, atol=0.01)
        crop = cv2.FaceRecognizerSF.create(str(files[1]), "").alignCrop(bgr, theirs[0])
        net.setInput(cv2.dnn.blobFromImage(crop, swapRB=True), "data")
        vector = net.forward()[0]
        assert models.vector(aligned(image, ours[0, 4:14])) @ vector > 0.99 * np.linalg.norm(vector)
        count += len(ours)
    assert count > 8


def test_a_name_finds_its_person_in_any_album(dinner, tmp_path, data):
    first, second, *_ = listed = run_json("people", dinner)["people"]
    assert len(first["photos"]) >= 14 and first["name"] is None
    assert paths("people", dinner) == [f"{p['id']}\t\t{len(p['photos'])}" for p in listed]
    assert paths("find", "--person", first["id"], dinner) == first["photos"]
    rest = paths("rank", dinner, "--without", first["id"])
    assert len(rest) + len(first["photos"]) == 47 and not set(rest) & set(first["photos"])

    later = tmp_path / "later"
    later.mkdir()
    for path in sorted(dinner.glob("*.jpg"))[30:]:
        shutil.move(path, later)
    id = run_json("people", dinner)["people"][0]["id"]
    name = "Zoë =\t<b>\x1b[2J"
    line = paths("people", dinner, "--name", f"{id}={name}")[0]
    assert line.startswith(f"{id}\tZoë =\\t<b>\\x1b[2J\t")
    found = {
        Path(path).name for path in paths("find", "--person", name.upper(), later, "--no-cache")
    }
    assert len(found) >= 4 and found <= {Path(path).name for path in first["photos"]}

    run(
        "summarize",
        later,
        "--person",
        name,
        "--out",
        tmp_path / "best",
        "--xmp",
        "--share",
        tmp_path / "best/s.html",
    )
    assert not any(b"Zo" in p.read_bytes() for p in (tmp_path / "best").glob("*.[xj][ms][po]*"))
    assert (data / "people.json").stat().st_mode & 0o077 == 0
    assert "nobody has" in run("people", "--forget", second["id"], status=2).err
    run("people", "--forget", name)
    assert "nobody has" in run("find", "--person", name, later, status=2).err


def test_one_name_joins_two_and_a_wrong_id_changes_nothing(dinner, data):
    first, second, *_ = albumtool.people(dinner).people
    for wrong in ("nobody=Al", f"{second.id}= ", second.id):
        run("people", dinner, "--name", f"{first.id}=Al", "--name", wrong, status=2)
    assert not (data / "people.json").exists()
    joined = albumtool.people(dinner, name={first.id: "Al", second.id: "al"}).people[0]
    assert set(joined.photos) == {*first.photos, *second.photos}
    assert {m.photo for m in albumtool.find(None, dinner, person=second.id).matches} == {
        *joined.photos
    }


def test_a_photo_stands_for_its_one_face(shared, dinner, heads, tmp_path):
    booth(shared, heads[0]).save(one := tmp_path / "one.jpg")
    booth(shared, *heads[:2]).save(two := tmp_path / "two.jpg")
    assert (
        paths("find", "--person", one, dinner) == run_json("people", dinner)["people"][0]["photos"]
    )
    assert "2 faces" in run("find", "--person", two, dinner, status=2).err
    assert (
        "no face" in run("rank", dinner, "--person", save_photo(tmp_path / "x.jpg"), status=2).err
    )
    assert "--no-faces" in run("people", dinner, "--no-faces", status=2).err


@pytest.mark.parametrize(("turn", "centre"), [(1, (0.096, 0.87)), (6, (0.87, 0.904))])
def test_names_come_from_face_regions(shared, dinner, heads, tmp_path, exiftool, turn, centre):
    image, tags = booth(shared, heads[0], heads[1]), Image.Exif()
    tags[274] = turn
    (album := tmp_path / "tagged").mkdir()
    image.rotate(90 * (turn == 6), expand=True).save(photo := album / "a.jpg", exif=tags)
    area = f"X={centre[0]},Y={centre[1]},W=0.08,H=0.08"
    regions = (
        f"{{Area={{{area}}},Name=Ada,Type=Face}},{{Area={{X=0.5,Y=0.5,W=0.1,H=0.1}},Name=Back}}"
    )
    target = ["-overwrite_original"] if turn == 1 else ["-o", album / "a.jpg.xmp"]
    subprocess.run(
        [exiftool, f"-RegionInfo={{RegionList=[{regions}]}}", *target, photo], check=True
    )
    assert paths("find", "--person", "Back", album) == [str(photo)]
    run("people", album)
    assert [each["name"] for each in run_json("people", dinner)["people"][:2]] == ["Ada", None]


def test_a_withheld_photo_gives_no_face(dinner):
    first = run_json("people", dinner)["people"][0]
    Path(first["photos"][3] + ".xmp").write_bytes(xmp_packet(xmp_Rating=-1))
    assert not any(
        first["photos"][3] in each["photos"] for each in run_json("people", dinner)["people"]
    )


def test_other_guests_are_other_shots_and_the_sharper_face_wins(shared, heads, tmp_path):
    soft = heads[0].filter(ImageFilter.GaussianBlur(4))
    for second, head in enumerate((soft, heads[0], soft.rotate(2), *heads[1:3])):
        save_photo(
            tmp_path / f"{second}.jpg", booth(shared, head), taken=f"2024-05-01T10:00:0{second}"
        )
    for number, path in enumerate(sorted((shared / "albums" / PARK).glob("*.jpg"))[:2]):
        save_photo(tmp_path / f"x{number}.jpg", Image.open(path), taken="2024-05-01T11:00:00")
    picked = {Path(path).stem for path in paths("summarize", tmp_path, "--k", 5)}
    assert picked == {"1", "3", "4", "x0", "x1"}
    for group in run_json("duplicates", tmp_path, "--bursts")["groups"]:
        assert {Path(path).stem for path in (group["keep"], *group["extras"])} <= {"0", "1", "2"}


def test_a_summary_shows_the_named_first(dinner):
    seldom = albumtool.people(dinner).people[3]
    albumtool.people(dinner, name={seldom.id: "Gran"})
    assert {pick.photo for pick in albumtool.summarize(dinner, 2).picks} & {*seldom.photos}


def test_a_crowd_of_500_is_read(heads, tmp_path):
    crowd = Image.new("RGB", (4000, 3200))
    for place in range(500):
        crowd.paste(heads[place % 4].resize((160, 160)), (place % 25 * 160, place // 25 * 160))
    crowd.save(tmp_path / "crowd.jpg")
    assert run_json("people", tmp_path)["people"] == []
    assert len(open_people(tmp_path, albumtool.Options(), SILENT).roster.found) == 200


def test_forgetting_and_pruning_leave_no_face_in_the_cache(shared, heads, tmp_path, data):
    env, cache = own_cache(tmp_path / "cache"), tmp_path / "cache/features.sqlite"
    (album := tmp_path / "album").mkdir()
    for number in range(3):
        booth(shared, heads[0], heads[number + 1]).save(album / f"{number}.jpg")
    without = run("rank", album, "--json", "--no-faces", env=env).out

    def faces():
        with sqlite3.connect(cache) as database:
            rows = database.execute("SELECT value FROM features WHERE kind GLOB 'faces/1/*'")
            return [value[40:72] for (value,) in rows]

    assert faces() == []
    [person] = run_json("people", album, env=env)["people"]
    assert run("rank", album, "--json", "--no-faces", env=env).out == without
    assert (
        run("rank", album, "--json", env=env).out == run("rank", album, "--json", "--no-cache").out
    )
    run("people", album, "--name", f"{person['id']}=Ada", env=env)
    assert json.loads((data / "people.json").read_text())["version"] == 1
    vectors = faces()
    (album / "0.jpg").unlink()
    run("cache", "prune", env=env)
    assert sum(vector in cache.read_bytes() for vector in vectors) == 2
    run("people", "--forget-all", env=env)
    assert not any(vector in cache.read_bytes() for vector in vectors)
    assert not any(path.stat().st_size for path in contents(data))


def test_without_the_models_other_commands_go_on(tmp_path):
    if YUNET.cached():
        pytest.skip("this computer has downloaded them")
    env = {"ALBUMTOOL_FACE_WEIGHTS": "", "ALBUMTOOL_NO_FACES": "", "HF_HUB_OFFLINE": 1}
    album = make_album(tmp_path / "trip", 3, first_seed=9100)
    done = run("summarize", album, "--k", 2, env=env)
    assert len(done.out.splitlines()) == 2 and done.err.count("without faces") == 1
    for command in (("people",), ("rank", "--person", "Ada")):
        assert "--face-weights" in run(*command, album, env=env, status=1).err
    assert "needs a folder" in run("rank", album, "--face-weights", tmp_path, env=env, status=1).err
