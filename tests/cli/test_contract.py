"""What scripts may rely on, through the installed command and with the real weights."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from support.command import ALBUMTOOL, contents, digest, environment, make_album, run, run_json
from support.pictures import save_photo

import albumtool

pytestmark = pytest.mark.slow


@pytest.fixture
def album(tmp_path):
    return make_album(tmp_path / "trip")


def on_terminal(*arguments, **env):
    ours, theirs = pytest.importorskip("pty", exc_type=ImportError).openpty()
    with subprocess.Popen(
        [ALBUMTOOL, *map(str, arguments)],
        stdout=theirs,
        stderr=theirs,
        env=environment(TERM="xterm", COLUMNS=200, **env),
    ):
        os.close(theirs)
        shown = b""
        with open(ours, "rb", buffering=0) as screen:
            try:
                while chunk := screen.read(4096):
                    shown += chunk
            except OSError:  # how Linux reports that the other end has closed
                pass
    return shown.decode()


def test_version_and_help_load_nothing_heavy():
    assert run("--version").out == f"albumtool {albumtool.__version__}\n"
    helped = run("--help", env={"PYTHONPROFILEIMPORTTIME": 1})
    assert "summarize" in helped.out
    assert "typer" in helped.err
    assert "numpy" not in helped.err


def test_a_cached_summary_loads_no_model(album):
    run("rank", album, "--device", "cpu")
    imports = run("summarize", album, "--device", "cpu", env={"PYTHONPROFILEIMPORTTIME": 1}).err
    modules = {line.split("|")[-1].strip() for line in imports.splitlines()}
    assert "numpy" in modules
    assert not modules & {"torch", "timm", "transformers", "onnxruntime", "huggingface_hub"}


@pytest.mark.parametrize(
    "command",
    [
        "summarize trip --out best --xmp --html a.html",
        "classify trip",
        "rank trip --html a.html",
        "organize trip --out events --html a.html",
        "verify trip --out backup",
        "scan trip",
        "index trip",
        "cache info",
        "--help",
    ],
)
def test_an_everyday_command_imports_nothing_from_training(album, command):
    shutil.copytree(album, album.with_name("backup"))
    imports = run(*command.split(), cwd=album.parent, env={"PYTHONVERBOSE": 1}).err
    assert "import 'albumtool.cli.train'" in imports
    assert "albumtool.training" not in imports


def test_shell_completion_offers_the_commands():
    asked = {"_ALBUMTOOL_COMPLETE": "complete_bash", "COMP_WORDS": "albumtool su", "COMP_CWORD": 1}
    assert run(env=asked).out.split() == ["summarize"]


def test_classify(album):
    result = run_json("classify", album)
    assert (result["version"], result["album"], result["count"]) == (1, str(album), 8)
    scores = [event["score"] for event in result["events"]]
    assert len(scores) == 23
    assert scores == sorted(scores, reverse=True)
    assert result["skipped"] == []
    name, label, score = run("classify", album).out.rstrip("\n").split("\t")
    assert (name, label) == (str(album), [*result["labels"], "Unsure"][0])
    assert float(score) == pytest.approx(scores[0], abs=1e-3)


def test_one_failing_album_does_not_stop_the_others(album, tmp_path):
    (tmp_path / "empty").mkdir()
    done = run("classify", tmp_path / "empty", tmp_path / "absent", album, "--json", status=1)
    empty, absent, good = map(json.loads, done.out.splitlines())
    assert "no usable photo" in empty["error"]
    assert (absent["album"], absent["skipped"]) == (str(tmp_path / "absent"), [])
    assert good["count"] == 8


def test_rank(album):
    photos = run_json("rank", album)["photos"]
    scores = [photo["score"] for photo in photos]
    assert scores == sorted(scores, reverse=True)
    assert sum(scores) / 8 == pytest.approx(1, abs=1e-4)
    assert run("rank", album, "--top", 3).out.splitlines() == [p["path"] for p in photos[:3]]


def test_summarize_lists_the_picks_in_the_order_taken(album):
    summary = run_json("summarize", album, "--k", 4)["summary"]
    paths = [pick["path"] for pick in summary]
    assert paths == sorted(paths, reverse=True)
    assert sorted(pick["pick"] for pick in summary) == [1, 2, 3, 4]
    done = run("summarize", "trip", "--k", 4, "-0", cwd=album.parent)
    assert done.out == "".join(f"trip/{Path(path).name}\0" for path in paths)
    assert done.err == "trip: 8 photos\n"
    assert run("summarize", album, "--k", 4, "--quiet").err == ""


def test_k_past_the_album_returns_it_and_says_so(album):
    done = run("summarize", album, "--k", 20)
    assert len(done.out.splitlines()) == 8
    assert "only 8 photos" in done.err


def test_a_single_photo(tmp_path):
    album = make_album(tmp_path / "one", 1)
    assert run_json("rank", album)["photos"][0]["score"] == 1
    assert run("summarize", album, "--k", 1).out == f"{album / 'p01.jpg'}\n"


def test_results_follow_content_not_names_order_or_cache(album, tmp_path):
    def ranked(*arguments, **more):
        photos = run_json("rank", *arguments, **more)["photos"]
        return [(digest(photo["path"]), photo["score"]) for photo in photos]

    renamed = tmp_path / "Wedding"
    renamed.mkdir()
    for path in album.iterdir():
        shutil.copy(path, renamed / f"x{digest(path)[::-1][:6]}.JPG")
    listed = sorted(map(bytes, renamed.iterdir()))
    expected = ranked(album)
    assert ranked(renamed, "--no-cache") == expected
    assert ranked("-", input=b"\r\n".join(listed) + b"\r\n\r\n") == expected
    assert ranked("-", "-0", input=b"\0".join(reversed(listed))) == expected


def test_odd_names_open_and_stay_text(tmp_path):
    names = ["-rf.jpg", "a\nb.jpg", "[red]x\x1b[31m.jpg", os.fsdecode(b"caf\xe9.jpg")]
    for seed, name in enumerate(names):
        save_photo(tmp_path / name, seed=seed)
    printed = run("rank", ".", "-0", cwd=tmp_path).out.split("\0")[:-1]
    assert sorted(printed) == sorted(["./-rf.jpg", *names[1:]])
    assert [p["path"] for p in run_json("rank", ".", cwd=tmp_path)["photos"]] == printed
    table = on_terminal("rank", tmp_path)
    assert r"[red]x\x1b[31m.jpg" in table
    assert "\x1b[31m" not in table


def test_a_terminal_gets_a_table_and_a_bar_without_colour_if_asked(album):
    shown = on_terminal("summarize", album, "--k", 3, "--no-cache", "--exact", NO_COLOR=1)
    assert "Why" in shown
    assert "Embedding photos" in shown or shutil.which("nvidia-smi")
    assert "\x1b[3" not in shown


def test_a_closed_pipe_ends_quietly(album):
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([ALBUMTOOL, "rank", album, "-q"], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (done.returncode, done.stderr) == (0, b"")


def test_a_damaged_photo_is_named_and_skipped_unless_strict(album):
    (album / "broken.jpg").write_bytes(b"not a picture")
    (album / "clip.mp4").write_bytes(b"video")
    done = run("rank", album, "--json")
    assert [entry["path"] for entry in json.loads(done.out)["skipped"]] == [f"{album}/broken.jpg"]
    assert "broken.jpg" in done.err
    assert done.err.endswith("8 photos, 1 skipped, 1 left out\n")
    strict = run_json("rank", album, "--strict", status=1)
    assert "--strict" in strict["error"]
    assert len(strict["skipped"]) == 1


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        ("rank absent", 2, "absent"),
        ("rank trip --top 0", 2, "--top"),
        ("summarize trip --k 0", 2, "--k must be 1 or more"),
        ("summarize trip --device cuda:99", 1, "--device auto"),
        ("summarize trip --device tpu", 2, "unknown device"),
        ("summarize trip --out trip", 2, "trip"),
        ("summarize trip --out .", 2, "album"),
        ("summarize trip --out trip/p01.jpg/best", 1, "p01.jpg"),
        ("summarize trip --link", 2, "--out"),
        ("summarize trip --out best --link --jpeg", 2, "contradict"),
        ("summarize trip --keep absent.jpg", 2, "absent.jpg"),
        ("summarize trip --keep trip/p01.jpg --exclude P01.*", 2, "both"),
        ("summarize trip --k 1 --keep p01.jpg --keep p02.jpg", 2, "raise --k"),
        ("summarize trip --exclude p1.jpg", 2, "p1.jpg"),
        ("summarize trip --companions", 2, "--out"),
        ("summarize trip --shift nonsense", 2, "nonsense"),
        ("summarize trip --shift Nikon=+1h", 2, "matches no camera"),
        ("organize trip --shift Nikon=+1h --out events", 2, "matches no camera"),
        ("summarize trip --model trip/p01.jpg", 1, "not a model"),
        ("summarize trip --mixture trip/p01.jpg", 1, "p01.jpg"),
        ("summarize trip --html trip/p01.jpg", 1, "p01.jpg"),
        ("summarize trip --weights trip", 1, "model.safetensors"),
    ],
)
def test_bad_input_gets_one_message_before_any_embedding(album, arguments, status, words):
    before = contents(album)
    cache = {"ALBUMTOOL_CACHE_DIR": album.parent / "cache"}
    done = run(*arguments.split(), status=status, cwd=album.parent, env=cache)
    (message,) = done.err.splitlines()
    assert words in message
    assert done.out == ""
    assert contents(album) == before
    assert run_json("cache", "info", env=cache)["embeddings"] == 0


def test_keep_and_exclude_are_absolute(album):
    picks = run("summarize", album, "--k", 3).out.splitlines()
    unpicked = next(path for path in map(str, album.iterdir()) if path not in picks)
    banned = Path(picks[0])
    (album / "sub").mkdir()
    shutil.copy(banned, album / "sub" / "twin [1].jpg")
    for glob in (banned.name.upper(), "sub/*", "twin [1].jpg"):
        done = run("summarize", album, "--k", 3, "--keep", unpicked, "--exclude", glob)
        assert unpicked in done.out.splitlines()
        assert digest(banned) not in map(digest, done.out.splitlines())
    assert "matches no photo" in run("summarize", album, "--exclude", "*.png").err


def test_stars_count_at_once_and_a_rejected_photo_stays_out(album):
    def rate(path, stars):
        Path(f"{path}.xmp").write_text(
            '<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF '
            'xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"><rdf:Description '
            f'xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmp:Rating="{stars}"/></rdf:RDF></x:xmpmeta>'
        )

    picks = run("summarize", album, "--k", 4).out.splitlines()
    starred = next(p for p in run("rank", album).out.splitlines() if p not in picks)
    rate(starred, 5)
    assert starred in run("summarize", album, "--k", 4).out.splitlines()
    rate(picks[0], -1)
    assert picks[0] not in run("summarize", album, "--k", 8).out.splitlines()


def test_out_copies_links_and_dry_runs(album, tmp_path):
    before = contents(album)
    run("summarize", album, "--k", 3, "--out", tmp_path / "best", "--dry-run")
    assert not (tmp_path / "best").exists()
    summary = run_json("summarize", album, "--k", 3, "--out", tmp_path / "best")["summary"]
    assert [Path(pick["copy"]) for pick in summary] == sorted((tmp_path / "best").glob("*.jpg"))
    assert all(digest(pick["copy"]) == digest(pick["path"]) for pick in summary)
    links = run("summarize", album, "--k", 2, "--out", tmp_path / "best", "--link").out.split()
    assert sorted(map(str, (tmp_path / "best").glob("*.jpg"))) == links
    assert all(map(os.path.islink, links))
    assert contents(album) == before


def test_an_output_inside_the_album_is_not_read_back(album):
    first = run_json("summarize", album, "--k", 3, "--out", album / "best", "--jpeg")
    again = run_json("summarize", album, "--k", 3, "--out", album / "best", "--jpeg")
    assert again == first | {"changes": []}


def test_refill_swaps_only_what_was_deleted(album, tmp_path):
    first = run("summarize", album, "--k", 4, "--out", tmp_path / "best").out.splitlines()
    deleted, *others = map(digest, first)
    os.remove(first[0])
    second = run("summarize", album, "--out", tmp_path / "best", "--refill").out.splitlines()
    assert len(second) == 4
    assert set(others) < set(map(digest, second))
    assert deleted not in map(digest, second)


def test_scan_shows_cameras_shifts_clocks_and_loads_no_model(tmp_path):
    phone = {"offset": "+02:00", "position": (43.77, 11.25), "camera": "Phone"}
    save_photo(tmp_path / "a.jpg", seed=1, taken="2024-05-01T10:00:00", **phone)
    save_photo(tmp_path / "b.jpg", seed=2, taken="2024-05-01T09:30:00", camera="Canon R6")
    (tmp_path / "clip.mp4").write_bytes(b"video")
    done = run("scan", tmp_path, "--json", env={"PYTHONPROFILEIMPORTTIME": 1})
    canon, phone = json.loads(done.out)["photos"]
    assert (canon["taken"], canon["latitude"]) == ("2024-05-01T09:30:00", None)
    assert phone["taken"] == "2024-05-01T10:00:00+02:00"
    assert phone["latitude"] == pytest.approx(43.77)
    assert "Canon R6: 1 of the photos, 2024-05-01 09:30" in done.err
    assert "clip.mp4" in done.err
    assert "onnxruntime" not in done.err
    shifted = run("scan", tmp_path, "--shift", "canon=+1h").out.split()
    assert [Path(path).name for path in shifted] == ["a.jpg", "b.jpg"]
