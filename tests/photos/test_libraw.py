"""LibRaw runs apart from albumtool, so that its crash costs one photo."""

import os
import signal
import subprocess
import sys

import pytest
from support.command import run_json
from support.pictures import encode_dng, picture, save_photo
from support.systems import posix_only

from albumtool.errors import PhotoError
from albumtool.photos import libraw
from albumtool.photos.decode import decode

# No file is known to crash this LibRaw, so the real one is made to die on a marked file.
CRASHING = """
import os, signal, rawpy

class RawPy(rawpy.RawPy):
    def open_buffer(self, file):
        self.marked = file.getvalue().endswith(b"crash")
        if self.marked and {step!r} == "open":
            os.kill(os.getpid(), signal.SIGSEGV)
        return super().open_buffer(file)

    def extract_thumb(self):
        if self.marked:
            os.kill(os.getpid(), signal.SIGSEGV)
        return super().extract_thumb()

rawpy.RawPy = RawPy
"""


@pytest.mark.parametrize(("step", "skipped"), [("open", ["bad.dng"]), ("preview", [])])
def test_a_crash_costs_at_most_its_photo(tmp_path, step, skipped):
    (tmp_path / "sitecustomize.py").write_text(CRASHING.format(step=step))
    for seed, name in enumerate(["a.dng", "bad.dng", "c.dng"]):
        save_photo(tmp_path / "album" / name, seed=seed, preview=picture(seed))
    with open(tmp_path / "album/bad.dng", "ab") as file:
        file.write(b"crash")
    result = run_json("scan", tmp_path / "album", "--no-cache", env={"PYTHONPATH": tmp_path})
    assert [os.path.basename(each["path"]) for each in result["skipped"]] == skipped
    assert result["count"] == 3 - len(skipped)


def test_the_main_process_never_loads_libraw(tmp_path):
    save_photo(tmp_path / "a.dng", preview=picture())
    code = (
        "import sys, albumtool;"
        "scan = albumtool.scan(sys.argv[1], options=albumtool.Options(cache=False));"
        "print(scan.count, 'rawpy' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code, tmp_path]).split() == [
        b"1",
        b"False",
    ]


@pytest.mark.parametrize("stop", ["SIGTERM", pytest.param("SIGSTOP", marks=posix_only)])
def test_a_dead_process_is_replaced_and_a_stuck_one_given_up(monkeypatch, stop):
    data = encode_dng(picture())
    assert decode(data, ".dng").size == (320, 240)
    libraw._idle[-1]._process.send_signal(getattr(signal, stop))
    if stop == "SIGSTOP":
        with monkeypatch.context() as patch, pytest.raises(PhotoError, match="did not finish"):
            patch.setitem(libraw.PATIENCE, "sensor", 0.2)
            decode(data, ".dng")
    assert decode(data, ".dng").size == (320, 240)
