"""The downloads, from a hub on this computer."""

import hashlib
import shutil
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest
from support.command import make_album, own_cache, run

from albumtool.backbone.backbones import SIGLIP
from albumtool.backbone.face_weights import SFACE
from albumtool.backbone.runtime import derived_folder
from albumtool.backbone.weights import weights_folder
from albumtool.progress import SILENT


@pytest.fixture
def hub(tmp_path):
    """It serves the files in `hub.folder`, and refuses everything while that is None."""
    hub = SimpleNamespace(heard=[], folder=None, breaks=False, delay=0)

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            hub.heard.append((self.path, self.headers))
            time.sleep(hub.delay)
            if hub.folder is None:
                return self.send_error(403)
            file = hub.folder / Path(self.path).name
            start = int(self.headers.get("Range", "bytes=0-")[6:-1])
            if hub.breaks and start:
                return self.send_error(503)
            self.send_response(206 if start else 200)
            self.send_header("X-Repo-Commit", self.path.split("/")[-2])
            self.send_header("ETag", hashlib.sha256(file.name.encode()).hexdigest())
            self.send_header("Content-Length", file.stat().st_size - start)
            self.end_headers()
            if self.command == "GET":
                with file.open("rb") as content:
                    content.seek(start)
                    self.wfile.write(content.read(3_000_000 if hub.breaks else -1))

        do_GET = do_POST = do_HEAD

        def log_message(self, *_):
            pass

    (tmp_path / "hub").mkdir()
    (tmp_path / "hub/token").write_text("hf_made_up")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever).start()
        hub.env = {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "HF_HUB_OFFLINE": 0}
        hub.env |= {"HF_HOME": tmp_path / "hub", "HF_HUB_CACHE": tmp_path / "hub/models"}
        hub.env |= {"HF_HUB_ETAG_TIMEOUT": 60, "HF_ASSETS_CACHE": tmp_path / "hub/assets"}
        yield hub
        server.shutdown()
    shutil.rmtree(tmp_path / "hub")


def test_the_download_sends_no_token_and_no_telemetry_and_names_a_refusal(tmp_path, hub):
    done = run("rank", make_album(tmp_path / "trip", 1), "--no-cache", env=hub.env, status=1)
    assert "status 403" in done.err
    assert hub.heard
    for path, headers in hub.heard:
        assert "/resolve/" in path
        assert "Authorization" not in headers
        programs = {part.split("/")[0].strip() for part in headers["User-Agent"].split(";")}
        assert programs <= {"unknown", "hf_hub", "python"}


@pytest.mark.slow
def test_damaged_files_are_downloaded_again(tmp_path, hub):
    hub.folder = weights_folder(SIGLIP, None, SILENT)
    find = "find", "shapes", make_album(tmp_path / "trip", 1), "--all", "--json", "--no-cache"
    first = run(*find, env=hub.env)
    assert first.err.count(", once: 813 MB") == 1
    for name in ("model.safetensors", "spiece.model"):
        [file] = tmp_path.glob(f"hub/models/*/snapshots/*/{name}")
        with file.open("r+b") as cut:
            cut.truncate(500_000)
    second = run(*find, env=hub.env)
    assert (second.out, second.err.count("is damaged")) == (first.out, 2)


@pytest.mark.slow
def test_face_models_carry_on_after_a_break_and_a_slow_hub_is_left_alone(tmp_path, hub, shared):
    weights = weights_folder(SIGLIP, None, SILENT)
    env = hub.env | {"ALBUMTOOL_FACE_WEIGHTS": "", "ALBUMTOOL_WEIGHTS": weights}
    env["HF_ASSETS_CACHE"] = shutil.copytree(derived_folder(), tmp_path / "assets/albumtool").parent
    env |= own_cache(tmp_path / "cache")
    album = make_album(tmp_path / "trip", 1)
    hub.delay = 2
    for _ in range(2):
        assert run("rank", album, env=env).err.count("without faces") == 1
        assert len(hub.heard) == 1
    hub.folder, hub.breaks, hub.delay = shared / "face-models", True, 0
    assert "503" in run("people", album, env=env, status=1).err
    hub.breaks, hub.heard = False, []
    run("people", album, env=env)
    [start] = [headers["Range"] for _, headers in hub.heard if "Range" in headers]
    assert int(start[6:-1]) > 2_000_000
    assert all(SFACE.revision in path for path, _ in hub.heard)
    hub.heard = []
    assert "faces" not in run("rank", album, "--no-cache", env=env).err and not hub.heard
