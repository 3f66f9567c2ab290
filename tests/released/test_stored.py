"""Today's code carries on from what earlier releases stored."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest
from support.command import contents, digest, run, run_json
from support.pictures import save_photo
from support.stored import stored

from albumtool import Options
from albumtool.summary.mixture import load_mixture

pytestmark = pytest.mark.slow

EVENT = "2024-05-01 Berlin"


@pytest.fixture(params=["in place", "moved"])
def home(request, tmp_path, monkeypatch):
    """The stored files, with the album where the manifests say or somewhere else."""
    home = shutil.copytree(Path(__file__).with_name("version-1"), tmp_path / "photos")
    if request.param == "in place":
        for manifest in home.glob("*/.albumtool.json"):
            manifest.write_text(manifest.read_text().replace('"/photos/', f'"{home.as_posix()}/'))
    monkeypatch.setenv("ALBUMTOOL_CACHE_DIR", str(home / "cache"))
    monkeypatch.chdir(home)
    return home


once = pytest.mark.parametrize("home", ["moved"], indirect=True)


def classified_by(model):
    result = run_json("classify", "trip", "--model", model, "--device", "cpu")
    return result, {event["label"]: event["score"] for event in result["events"]}


def visible(folder):
    return {path: content for path, content in contents(folder).items() if path.name[0] != "."}


@once
def test_the_cache_spares_every_embedding(home):
    cache = {"ALBUMTOOL_CACHE_DIR": home / "cache"}
    before = stored(cache)
    done = run("junk", "trip", "--device", "cpu", env={"PYTHONPROFILEIMPORTTIME": 1})
    assert " numpy\n" in done.err and "onnxruntime" not in done.err
    assert len(run("rank", "trip", "--device", "cpu").out.splitlines()) == 14
    assert len(stored(cache, "middle")) == 14
    assert len(stored(cache, "faces/1")) == (14 if Options().uses_faces else 0)
    assert before.items() <= stored(cache).items()


def test_a_summary_is_refilled(home):
    (home / "best/01_IMG_0000.jpg").unlink()
    save_photo(home / "trip/new.jpg", seed=1)  # the others are near-copies of the deleted one
    summary = run_json("summarize", "trip", "--out", "best", "--refill")["summary"]
    picked = {Path(pick["path"]).stem for pick in summary}
    assert len(picked) == 4
    assert {"IMG_0001-edited", "IMG_0002", "IMG_0003"} < picked
    assert not picked & {"IMG_0000", "IMG_0012"}  # the second was deleted before the upgrade
    assert all(digest(pick["copy"]) == digest(pick["path"]) for pick in summary)
    copies = {Path(pick["copy"]).name for pick in summary}
    assert {"02_IMG_0001-edited.jpg", "03_IMG_0002.jpg", "04_IMG_0003.jpg"} < copies
    assert {path.name for path in visible(home / "best")} == copies
    assert b"photos" not in (home / "best/.albumtool.json").read_bytes()


def test_earlier_prints_lose_their_position(home):
    keep = "--keep", "IMG_0003.jpg", "--keep", "IMG_0012.jpg"
    assert run_json("scan", "prints")["photos"][0]["latitude"]
    run("summarize", "trip", "--k", 2, *keep, "--out", "prints", "--jpeg")
    assert [photo["latitude"] for photo in run_json("scan", "prints")["photos"]] == [None, None]


def test_an_organized_library_is_carried_on(home):
    before = visible(home / "events")
    result = run_json("organize", "trip", "--out", "events")
    assert result["changes"] == result["not_copied"] == []
    assert visible(home / "events") == before

    (home / "events" / EVENT).rename(home / "events/Picnic")
    (home / "events/Picnic/IMG_0005.jpg").unlink()
    new = save_photo(home / "trip/IMG_0020.jpg", seed=7, taken="2024-05-01T10:45:00")
    (event,) = run_json("organize", "trip", "--out", "events")["events"]
    assert (event["name"], len(event["photos"])) == ("Picnic", 13)
    assert digest(home / "events/Picnic/IMG_0020.jpg") == digest(new)
    assert not (home / "events/Picnic/IMG_0005.jpg").exists()


def test_a_library_gains_its_videos_and_dates_with_nothing_copied_twice(home):
    """It has a dated folder, an `_edited` copy, a locked photo and a long namesake of a photo."""
    out = home / "export-events"
    folders = {path for path in out.iterdir() if path.is_dir()}
    result = run_json("organize", "export", "--out", out)
    assert result["not_copied"] == [] and all(folder.is_dir() for folder in folders)
    copies = {
        path: content for path, content in visible(out).items() if "Highlights" not in path.parts
    }
    assert sorted(copies.values()) == sorted(contents(home / "export").values())
    places = {path.name: path.parent.name for path in copies}
    assert (places["IMG_0020.mp4"], places["IMG_0005.jpg"]) == (places["IMG_0000.jpg"], "Private")
    assert places["IMG_0001.mov"] == "2022-07" and not [*out.glob("*/Highlights/IMG_0005.jpg")]
    assert run_json("organize", "export", "--out", out)["changes"] == []


@once
def test_a_trained_model_gives_the_scores_that_it_gave(home):
    result, scores = classified_by("model.safetensors")
    assert scores == pytest.approx({"Diwali": 0.5952, "Zoo": 0.3404}, abs=2e-3)
    assert (result["labels"], result["occasion"]) == (["Diwali"], "Diwali")


@once
def test_a_learned_mixture_keeps_its_weights(home):
    def gains(*options):
        summary = run_json("summarize", "trip", "--k", 4, "--device", "cpu", *options)["summary"]
        return {Path(pick["path"]).stem: pick["gain"] for pick in summary}

    record = json.loads((home / "mixture.json").read_text())
    assert record["version"] == 1
    assert load_mixture(home / "mixture.json").weights == pytest.approx(record["components"])
    # The other two gains depend on which shot of a burst the shipped appeal prefers.
    expected = {"IMG_0000": 0.125, "IMG_0003": 0.465}
    own, shipped = gains("--mixture", "mixture.json"), gains()
    assert {name: own[name] for name in expected} == pytest.approx(expected, abs=1e-3)
    assert shipped != pytest.approx(own, abs=1e-3)


@pytest.fixture
def version_2(home):
    for name in ("best", "events"):
        shutil.rmtree(home / name)
        shutil.copytree(Path(__file__).with_name("version-2") / name, home / name)
    return home


@once
def test_a_summary_of_version_2_is_refilled(version_2):
    before = visible(version_2 / "best")
    summary = run_json("summarize", "trip", "--out", "best", "--refill")["summary"]
    assert {version_2 / pick["copy"] for pick in summary} == set(before)
    assert visible(version_2 / "best") == before


@once
def test_a_library_of_version_2_is_carried_on(version_2):
    """The album has its first sidecar again, and no damaged photo."""
    before = set(visible(version_2 / "events").values())
    result = run_json("organize", "trip", "--out", "events")
    assert {Path(change["path"]).name for change in result["changes"]} == {
        "IMG_0003.jpg.xmp",
        "IMG_0003.jpg (2).xmp",  # under Earlier versions
    }
    assert result["not_copied"] == []
    assert set(visible(version_2 / "events").values()) == before


@once
def test_a_model_of_version_2_gives_the_scores_and_occasion_that_it_gave(home):
    model = Path(__file__).with_name("version-2") / "model.safetensors"
    result, scores = classified_by(model)
    assert scores == pytest.approx({"Diwali": 0.3529, "Zoo": 0.2066}, abs=2e-3)
    assert (result["labels"], result["occasion"]) == ([], "Trip")


@once
def test_a_model_of_version_3_gives_the_scores_that_it_gave(home):
    model = Path(__file__).with_name("version-3") / "model.safetensors"
    _, scores = classified_by(model)
    assert scores == pytest.approx({"Zoo": 0.6319, "Diwali": 0.6192}, abs=2e-3)


@pytest.fixture(params=["in place", "moved"])
def at_4d9d9d1(request, tmp_path, monkeypatch):
    home = shutil.copytree(
        Path(__file__).with_name("version-2") / "at-4d9d9d1", tmp_path / "photos"
    )
    for manifest in home.glob("*/.albumtool.json") if request.param == "in place" else ():
        manifest.write_text(manifest.read_text().replace('"/photos/', f'"{home.as_posix()}/'))
    monkeypatch.chdir(home)
    return home


def test_a_library_with_every_optional_field_is_carried_on(at_4d9d9d1, exiftool):
    before = visible(at_4d9d9d1 / "events")
    result = run_json("organize", "roll", "--out", "events")
    assert result["changes"] == [] and visible(at_4d9d9d1 / "events") == before
    assert [each["reason"] for each in result["not_copied"]] == ["you deleted its copy"]
    subprocess.run(
        [exiftool, "-q", "-overwrite_original", "-Artist=A", "roll/IMG_0003.jpg"], check=True
    )
    changes = run_json("organize", "--out", "events")["changes"]
    assert changes == [{"action": "update", "path": str(Path("events/Picnic/IMG_0003.jpg"))}]


def test_an_original_that_was_tagged_before_the_upgrade_is_not_copied_twice(at_4d9d9d1, exiftool):
    subprocess.run(
        [exiftool, "-q", "-overwrite_original", "-Artist=A", "roll/IMG_0003.jpg"], check=True
    )
    changes = run_json("organize", "roll", "--out", "events")["changes"]
    assert [change["action"] for change in changes] == ["update"]


def test_a_run_that_was_killed_is_finished(at_4d9d9d1):
    before = visible(at_4d9d9d1 / "killed")
    assert run_json("organize", "roll", "--out", "killed")["not_copied"] == []
    after = visible(at_4d9d9d1 / "killed")
    copies = [content for path, content in after.items() if "Highlights" not in path.parts]
    assert before.items() < after.items()
    assert sorted(copies) == sorted(contents(at_4d9d9d1 / "roll").values())


def test_reduced_prints_are_refilled_with_nothing_changed(at_4d9d9d1):
    before = visible(at_4d9d9d1 / "prints")
    run("summarize", "roll", "--refill", "--jpeg", "--size", 48, "--xmp", "--out", "prints")
    assert visible(at_4d9d9d1 / "prints") == before
