"""A running page. Import `serve`, and for a review `album` and `review`, into a test module."""

import http.client
import json
import shutil
import signal
from urllib.parse import urlsplit

import numpy as np
import pytest
from PIL import Image
from support import planted
from support.command import start
from support.pictures import save_photo, xmp_packet

MARKUP = "<img src=x onerror=alert(1)>&amp;.jpg"


class Running:
    def __init__(self, process):
        self.process = process
        self.address = process.stdout.readline().decode().strip()
        assert self.address.startswith("http://127.0.0.1:"), process.stderr.read()
        self.parts = urlsplit(self.address)

    def request(self, path, body=None, **headers):
        """The status and content. A path that starts with / lacks the token."""
        connection = http.client.HTTPConnection(self.parts.netloc, timeout=120)
        whole = path if path.startswith("/") else self.parts.path + path
        connection.request("GET" if body is None else "POST", whole, body, headers)
        with connection.getresponse() as response:
            return response.status, response.read()

    def json(self, path, body=None):
        return json.loads(self.request(path, body)[1])

    def state(self):
        state = {"stamp": ""}
        while "revision" not in state:
            state = self.json(f"state?after={state['stamp'].replace(' ', '+')}")
        return state

    def names(self):
        return [pick["name"] for pick in self.state()["picks"]]

    def id_of(self, name):
        self.state()
        return next(p["id"] for p in self.json("photos/0")["photos"] if p["name"] == name)

    def change(self, action, **more):
        request = {"action": action, "revision": self.state()["revision"], **more}
        return self.json("change", json.dumps(request))

    def end(self, how=signal.SIGINT):
        self.process.send_signal(how)
        errors = self.process.communicate(timeout=60)[1].decode()
        assert "Traceback" not in errors, errors
        return self.process.returncode


@pytest.fixture(scope="session")
def park(shared, tmp_path_factory):
    """Twelve real photos, a second shot of one, a HEIC, an odd name and a rejected photo."""
    folder = tmp_path_factory.mktemp("review") / "Our secret folder"
    sources = sorted(shared.glob("albums/ThemePark/*/*.jpg"))
    names = [*(f"IMG_{n}.jpg" for n in range(9)), "phone.heic", MARKUP, "rejected.jpg"]
    for minute, at in enumerate((0, 2, 4, 6, 7, 8, 11, 12, 13, 20, 27, 34)):
        photo, taken = Image.open(sources[at]).convert("RGB"), f"2024-05-01T10:{5 * minute:02}"
        save_photo(folder / names[minute], photo, taken=f"{taken}:00", position=(28.37, -81.55))
        if minute == 4:
            [again] = planted.burst(photo, np.random.default_rng(0), 1)
            save_photo(folder / "again.jpg", again, taken=f"{taken}:02")
    (folder / "rejected.xmp").write_bytes(xmp_packet(xmp_Rating=-1))
    return folder


@pytest.fixture
def album(park, tmp_path):
    return shutil.copytree(park, tmp_path / park.name)


@pytest.fixture
def review(album, serve):
    return lambda *options, env=None: serve("review", album, *options, env=env)


@pytest.fixture
def serve():
    started = []

    def serve_(*arguments, env=None):
        started.append(start(*arguments, "--no-browser", env=env))
        return Running(started[-1])

    yield serve_
    for process in started:
        process.kill()
        process.communicate()
