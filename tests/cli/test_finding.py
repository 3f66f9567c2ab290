"""`find`, `duplicates`, `junk`, filters and groups, on a year of real photos."""

import shutil
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from support import planted
from support.command import contents, own_cache, run, run_json
from support.pictures import save_photo, xmp_packet
from support.stored import stored

import albumtool

pytestmark = pytest.mark.slow

EVENTS = {
    "Graduation": ("2023-01-21", 6),
    "Show": ("2023-03-04", 6),
    "ThemePark": ("2023-04-10", 18),
}


@pytest.fixture(scope="module")
def year(shared, tmp_path_factory):
    """Three events, and in `chat` two copies, a meme and a photo that its owner rejected."""
    year = tmp_path_factory.mktemp("finding") / "year"
    for name, (day, count) in EVENTS.items():
        sources = sorted(shared.glob(f"albums/{name}/*/*.jpg"))[6:]
        for number, source in enumerate(sources[:count]):
            taken = f"{day[:-1]}{int(day[-1]) + number // 6}T14:{9 * (number % 6):02}:00"
            save_photo(
                year / name / f"{number}.jpg", Image.open(source).convert("RGB"), taken=taken
            )
    (year / "chat").mkdir()
    with Image.open(year / "Graduation/1.jpg") as helicopter:
        helicopter.resize([side * 3 // 4 for side in helicopter.size]).save(year / "chat/small.jpg")
    shutil.copy(year / "Show/2.jpg", year / "chat/same photo.jpg")
    source = Image.open(min(shared.glob("albums/Birthday/*/*.jpg"))).convert("RGB")
    planted.meme(np.random.default_rng(0), source).save(year / "chat/meme.jpg")
    (year / "ThemePark/0.xmp").write_bytes(xmp_packet(xmp_Rating=-1))  # a silver car
    return year


def names(paths, year):
    return [Path(path).relative_to(year).as_posix() for path in paths]


def test_find_gives_real_matches_only_and_needs_no_torch(year, tmp_path):
    page = tmp_path / "found.html"
    done = run("find", "a helicopter", year, "--html", page, env={"PYTHONPROFILEIMPORTTIME": 1})
    assert names(done.out.splitlines(), year) == ["Graduation/1.jpg"] and "| torch" not in done.err
    assert "<h1>a helicopter</h1>" in page.read_text()
    nothing = run("find", "a red tent", year / "Show", year / "Graduation")
    assert (nothing.out, len(nothing.err.splitlines())) == ("", 1)
    nearest = run_json("find", "a sports car", year, "--all", "--top", 40)["matches"]
    found = names((match["path"] for match in nearest), year)
    assert found[0] == "ThemePark/1.jpg" and "ThemePark/0.jpg" not in found and len(found) == 30


def test_find_like_a_photo(year):
    found = albumtool.find(None, year, like=year / "Show/0.jpg").matches
    assert {match.path.parent.name for match in found} == {"Show"}
    assert year / "Show/0.jpg" not in [match.path for match in found]


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (["find", " "], 2),
        (["find", "dog " * 99], 2),
        (["rank", "--since", "1 May"], 2),
        (["rank", "--since", 2030], 1),
    ],
    ids=["empty", "long", "no date", "nothing left"],
)
def test_bad_input_gets_one_line(year, arguments, status):
    assert len(run(*arguments, year, status=status).err.splitlines()) == 1


def test_about_leans_only_toward_what_is_there(year):
    def picks(**more):
        return {
            pick.path.name: pick.reasons
            for pick in albumtool.summarize(year / "ThemePark", 3, **more).picks
        }

    assert picks(about="a red tent") == picks()
    assert "Shows a red car" in picks(about="a red car")["1.jpg"]


def test_duplicates_and_junk_are_listed_and_left_alone(year):
    before = contents(year)
    listed = run("duplicates", year).out.replace(f"{year}/", "")
    assert listed == "Graduation/1.jpg\nchat/small.jpg\n\nShow/2.jpg\nchat/same photo.jpg\n\n"
    groups = run_json("duplicates", year, "--bursts")["groups"]
    assert {group["kind"] for group in groups} == {"exact", "resaved"}
    assert groups[0]["bytes"] == (year / "chat/small.jpg").stat().st_size
    files = [path for group in groups for path in (group["keep"], *group["extras"])]
    assert len(files) == len(set(files))
    assert run("duplicates", year, "--extras", "-0").out.count("\0") == 2
    assert run_json("junk", year)["junk"] == [
        {"path": str(year / "chat/meme.jpg"), "reason": "meme"}
    ]
    assert contents(year) == before


def test_the_original_wins_everywhere(year):
    copy, original = year / "chat/small.jpg", year / "Graduation/1.jpg"
    ranking = albumtool.rank(year)
    assert copy not in [each.path for each in ranking.photos]
    assert copy in [each.path for each in ranking.left_out] and ranking.count == len(ranking.photos)
    assert original in [pick.path for pick in albumtool.summarize(year, 1, keep=[copy]).picks]


def test_a_summary_of_a_year_is_about_all_of_it(year, tmp_path):
    page = tmp_path / "year.html"
    summary = albumtool.summarize(year, 7, html=page)
    counts = Counter(pick.path.parent.name for pick in summary.picks)
    assert summary.several and counts == {"Graduation": 3, "Show": 1, "ThemePark": 3}
    assert all("From an event of" in pick.reasons[-1] for pick in summary.picks)
    assert sorted(pick.pick for pick in summary.picks) == [*range(1, 8)]
    assert "<p>21 January to 12 April 2023</p>" in page.read_text()
    events = albumtool.summarize(year, per="event").picks
    assert [pick.group for pick in events] == [*EVENTS]


def test_a_chapter_with_nothing_new_to_show_passes_its_places_on(year, tmp_path):
    """In August, a burst of the subject of January's best photo."""
    library = Path(shutil.copytree(year, tmp_path / "library"))
    (best,) = albumtool.summarize(library / "Graduation", 1).picks
    shots = planted.burst(Image.open(best.path), np.random.default_rng(0), 30)
    for number, shot in enumerate(shots):
        save_photo(library / f"Again/{number}.jpg", shot, taken=f"2023-08-05T14:00:{number:02}")
    summary = albumtool.summarize(library, 12)
    alike = [p for p in summary.picks if p.path == best.path or p.path.parent.name == "Again"]
    assert summary.several and (len(summary.picks), len(alike)) == (12, 1)


def test_a_calendar(year, tmp_path):
    out = tmp_path / "calendar"
    calendar = (
        "summarize",
        year,
        "--per",
        "month",
        "--orientation",
        "landscape",
        "--jpeg",
        "--out",
        out,
    )
    done = run(*calendar)
    assert (
        "no photo to pick for 2023-02\n" in done.err
        and "print; so too for 2 other picks" in done.err
    )
    assert all(Image.open(path).width > Image.open(path).height for path in done.out.splitlines())
    picks = run_json(*calendar, "--size", 200)["summary"]
    assert [pick["group"] for pick in picks] == ["2023-01", "2023-03", "2023-04"]
    assert [Image.open(path).width for path in out.glob("*.jpg")] == [200] * 3


def test_filters_spare_the_rest_its_embedding_and_files_are_an_album(year, tmp_path):
    cache = own_cache(tmp_path / "cache")
    files = sorted(year.glob("[GS]*/*.jpg"))
    result = run_json("summarize", *files, "--since", "2023-03", "--k", 2, env=cache)
    assert (result["album"], result["event"], result["count"]) == (str(year), "Show", 6)
    assert len(stored(cache, "embedding")) == 6


def test_reasons_are_particular_and_never_absent(year, tmp_path):
    album = Path(shutil.copytree(year / "Graduation", tmp_path / "album"))
    (album / "0.xmp").write_bytes(xmp_packet(xmp_Rating=5))
    shutil.copy(year / "Show/0.jpg", album / "gig.jpg")
    [shot] = planted.burst(Image.open(album / "1.jpg"), np.random.default_rng(0), 1)
    save_photo(album / "again.jpg", shot, taken="2023-01-21T14:09:01")
    reasons = [pick.reasons for pick in albumtool.summarize(album, 7).picks]
    assert all(reasons)
    said = [reason for each in reasons for reason in each]
    for reason in ("You gave it 5 stars", "Best of 2 similar shots", "Stands for 4 March"):
        assert said.count(reason) == 1
