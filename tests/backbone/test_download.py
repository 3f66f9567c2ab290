"""What the one download tells the hub, as heard by a hub on this computer."""

import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

from support.command import make_album, run


def test_the_download_sends_no_token_and_no_telemetry(tmp_path):
    heard = []

    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            heard.append((self.path, self.headers))
            self.send_error(404)

        do_GET = do_POST = do_HEAD

        def log_message(self, *_):
            pass

    (tmp_path / "hub").mkdir()
    (tmp_path / "hub/token").write_text("hf_made_up")
    with HTTPServer(("127.0.0.1", 0), Hub) as hub:
        threading.Thread(target=hub.serve_forever).start()
        env = {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}", "HF_HOME": tmp_path / "hub"}
        env |= {"HF_HUB_CACHE": tmp_path / "hub/models", "HF_HUB_OFFLINE": 0}
        try:
            run("rank", make_album(tmp_path / "trip", 1), "--no-cache", env=env, status=1)
        finally:
            hub.shutdown()
    assert heard
    for path, headers in heard:
        assert "/resolve/" in path
        assert "Authorization" not in headers
        programs = {part.split("/")[0].strip() for part in headers["User-Agent"].split(";")}
        assert programs <= {"unknown", "hf_hub", "python"}
