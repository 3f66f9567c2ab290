"""Installed outside the checkout. Dependencies are borrowed; `.ci/run` installs them for real."""

import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

CLONE = Path(__file__).parents[1]


def call(*command, **more):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **more).stdout


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_it_summarizes_a_real_album(source, shared, tmp_path):
    if source == "wheel":
        call(sys.executable, "-m", "build", "--wheel", "--outdir", tmp_path, CLONE)
        (requirement,) = tmp_path.glob("*.whl")
    else:
        requirement = f"git+{CLONE.as_uri()}"
    folder = tmp_path / "venv"
    venv.create(folder, symlinks=sys.platform != "win32")
    paths = sysconfig.get_paths("venv", {"base": str(folder)})
    python = shutil.which("python", path=paths["scripts"])
    call(sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", requirement)
    Path(paths["purelib"], "borrowed.pth").write_text(sysconfig.get_path("purelib"))

    where = "from albumtool.system.storage import shipped; print(shipped(''))"
    assert call(python, "-c", where, cwd=tmp_path).startswith(str(folder))
    album = next((shared / "albums" / "Graduation").iterdir())
    command = shutil.which("albumtool", path=paths["scripts"])
    picks = call(command, "summarize", album, cwd=tmp_path).splitlines()
    assert len({Path(pick) for pick in picks} & set(album.iterdir())) == 10
