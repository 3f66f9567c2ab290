# ruff: noqa: F811
import io
import json
import os
import shutil
import signal
import socket
import sys
from pathlib import Path
from urllib.request import urlopen

import pytest
from PIL import Image
from support.command import contents, digest, run, run_json, start
from support.pictures import save_photo
from support.reviewing import Running, album, park, review, serve  # noqa: F401

pytestmark = pytest.mark.slow


def test_only_the_page_itself_is_answered(review, album):
    running = review()
    own, port = running.id_of("phone.heic"), running.parts.port
    status, picture = running.request(f"photo/{own}/large", Origin=f"http://127.0.0.1:{port}")
    assert (status, Image.open(io.BytesIO(picture)).format) == (200, "JPEG")
    assert b"Exif" not in picture
    for path in ("/", "/state", f"/photo/{own}/large", f"/{'x' * 32}/state", "/%C3%A9/state"):
        assert running.request(path)[0] == 403
    before = running.names()
    change = json.dumps({"action": "resize", "k": 1, "revision": running.state()["revision"]})
    for foreign in ({"Host": f"example.test:{port}"}, {"Origin": "http://example.test"}):
        assert running.request("", **foreign)[0] == 403
        assert running.request("change", change, **foreign)[0] == 403
    for unknown in ("0" * 64, digest(album / "rejected.jpg"), "IMG_0.jpg", "..%2FIMG_0.jpg"):
        assert running.request(f"photo/{unknown}/large")[0] == 404
    assert running.request("../routes.py")[0] == 404
    for malformed in ("", "[]", '{"revision": 1, "action": "add", "id": 3}'):
        assert running.request("change", malformed)[0] == 400
    assert running.names() == before
    assert running.end() == 130


def test_choices_outlive_a_kill_new_photos_and_new_tags(review, album):
    running = review("--k", 4)
    first, second, *_ = running.state()["picks"]
    running.change("remove", id=first["id"])
    running.change("pin", id=second["id"], pinned=True)
    running.change("title", title="Our day")
    chosen = running.names()
    running.end(signal.SIGKILL)

    save_photo(album / "new.jpg", seed=5, taken="2024-05-01T12:00:00")
    with open(album / second["name"], "ab") as retagged:
        retagged.write(b"new tags")
    away = shutil.move(album / chosen[-1], album.parent)
    running = review()
    state = running.state()
    assert (running.names(), state["absent"]) == (chosen[:-1], chosen[-1:])
    assert (state["title"], state["picks"][0]["pinned"]) == ("Our day", True)
    running.change("resize", k=99)
    assert "new.jpg" in running.names()
    assert not {first["name"], "rejected.jpg"} & set(running.names())
    running.change("undo")
    running.end()
    shutil.move(away, album)
    assert review().names() == chosen


def test_save_writes_a_summary_that_a_refill_respects(review, album, tmp_path):
    before, out = contents(album), tmp_path / "best"
    expected = [Path(p["path"]).name for p in run_json("summarize", album, "--k", 4)["summary"]]
    running = review("--k", 4, "--out", out)
    assert running.names() == expected
    removed = running.state()["picks"][0]
    running.change("remove", id=removed["id"])
    assert "Saved 3 photos" in running.change("save")["message"]
    saved = sorted(out.glob("[0-9]*"))
    assert [*map(digest, saved)] == [digest(album / name) for name in expected[1:]]
    assert run("summarize", album, "--out", out, "--refill").out.splitlines() == [*map(str, saved)]
    more = run_json("summarize", album, "--out", out, "--refill", "--k", 9)["summary"]
    assert set(expected) - {Path(pick["path"]).name for pick in more} == {removed["name"]}
    assert contents(album) == before


def test_a_fault_is_named_and_no_choice_is_lost(review, album, tmp_path):
    running = review(
        "--k", 3, "--out", tmp_path / "best", env={"ALBUMTOOL_DATA_DIR": tmp_path / "d"}
    )
    running.change("resize", k=4)
    names = running.names()
    assert (
        "another review"
        in run(
            "review", album, "--no-browser", status=1, env={"ALBUMTOOL_DATA_DIR": tmp_path / "d"}
        ).err
    )
    (tmp_path / "best").write_text("mine")
    assert "best" in running.change("save")["error"]
    assert "another tab" in running.change("resize", k=1, revision=0)["error"]
    assert "1 or more" in running.change("resize", k=0)["error"]
    (tmp_path / "best").unlink()
    (album / names[0]).unlink()
    assert names[0] in running.change("save")["error"]
    assert names[0] in running.json("slideshow")["error"]
    (tmp_path / "d").rename(tmp_path / "elsewhere")
    assert "cannot store your choices" in running.change("resize", k=2)["error"]
    assert running.names() == names
    running.end()

    [stored] = tmp_path.glob("elsewhere/reviews/*.json")
    for content, cause in (("{", "damaged"), ('{"version": 2}', "newer albumtool")):
        stored.write_text(content)
        env = {"ALBUMTOOL_DATA_DIR": tmp_path / "elsewhere"}
        assert cause in run("review", album, "--no-browser", status=1, env=env).err
        assert stored.read_text() == content


def test_a_taken_port_and_a_wrong_output_stop_it_at_once(album):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"port {port}" in run("review", album, "--no-browser", "--port", port, status=1).err
    assert run("review", album, "--no-browser", "--out", album, status=2).out == ""


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in browser is a shell script")
def test_the_browser_is_given_an_address_that_works_once(album, tmp_path):
    os.mkfifo(told := tmp_path / "told")
    (program := tmp_path / "browser").write_text(f'#!/bin/sh\necho "$1" > "{told}"\n')
    program.chmod(0o700)
    running = Running(start("review", album, env={"BROWSER": program}))
    try:
        ticket = "/" + told.read_text().strip().rpartition("/")[2]
        assert ticket not in running.address
        assert [running.request(ticket)[0] for _ in range(2)] == [303, 403]
    finally:
        running.end()


def test_the_same_command_again_changes_nothing(review):
    options = "--k", 4, "--title", "Ours", "--keep", "IMG_8.jpg", "--exclude", "IMG_[0-2].jpg"
    running = review(*options)
    assert [p["name"] for p in running.state()["picks"] if p["pinned"]] == ["IMG_8.jpg"]
    running.change("resize", k=7)
    running.change("title", title="Our day")
    chosen = running.names()
    assert not {"IMG_0.jpg", "IMG_1.jpg", "IMG_2.jpg"} & set(chosen)
    running.end()
    running = review(*options)
    assert (running.names(), running.state()["title"]) == (chosen, "Our day")
    running.end()
    assert len(review("--k", 5, *options[2:]).names()) == 5


def test_it_starts_from_a_curated_folder_and_follows_it(review, album, tmp_path):
    out = tmp_path / "best"
    first, *_ = run_json("summarize", album, "--k", 4, "--out", out)["summary"]
    os.unlink(first["copy"])
    refilled = run_json("summarize", album, "--out", out, "--refill")["summary"]
    running = review("--out", out)
    assert running.names() == [Path(pick["path"]).name for pick in refilled]
    assert running.state()["isSaved"]
    os.unlink(refilled[0]["copy"])
    running.change("save")
    assert [*map(digest, sorted(out.glob("[0-9]*")))] == [digest(p["path"]) for p in refilled[1:]]
    running.change("resize", k=99)
    assert not {Path(p["path"]).name for p in (first, refilled[0])} & set(running.names())


def test_it_takes_a_subject_and_groups_and_states_the_types(review):
    running = review("--k", 1, "--about", "bottles on a shelf")
    assert running.names() == ["IMG_7.jpg"]
    with urlopen(running.address + "review.js") as script:
        assert script.headers.get_content_type() == "text/javascript"
    running.end()
    assert len(review("--per", "day", "--k", 2).names()) == 2
