"""run.py's choice of what to install. pip is recorded, and a local server is torch's index."""

import importlib.util
import io
import os
import shutil
import sys
import threading
import zipfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path
from types import SimpleNamespace

import pytest

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the stand-ins are shell scripts")


def save_program(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)


def save_wheel(folder, name, version, tag="py3-none-any"):
    about = f"{name}-{version}.dist-info"
    with zipfile.ZipFile(folder / f"{name}-{version}-{tag}.whl", "w") as wheel:
        wheel.writestr(
            f"{about}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}"
        )
        wheel.writestr(f"{about}/WHEEL", f"Wheel-Version: 1.0\nTag: {tag}")


def load(clone, python="exit 0"):
    """On Linux. `asked` collects what pip is to install, and `python` is the one in a new .venv."""
    spec = importlib.util.spec_from_file_location("run", clone / "run.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.sys = SimpleNamespace(**vars(module.sys) | {"platform": "linux"})
    module.venv = SimpleNamespace(create=lambda *_, **__: save_program(module.PYTHON, python))
    module.CPU_TORCH = (clone / "no index").as_uri()
    module.asked = []
    module.pip_install = lambda *arguments: module.asked.append(arguments) or True
    return module


@pytest.fixture
def clone(tmp_path, monkeypatch):
    """On a machine with no GPU."""
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    (clone := tmp_path / "clone").mkdir()
    shutil.copy(Path(__file__).parents[1] / "run.py", clone)
    (clone / "pyproject.toml").write_text('[project]\ndependencies = ["onnxruntime>=900"]')
    return clone


@pytest.fixture
def script(clone, tmp_path):
    module = load(clone)
    (tmp_path / "index" / "torch").mkdir(parents=True)
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        module.CPU_TORCH = f"http://127.0.0.1:{server.server_port}/index"
        yield module
        server.shutdown()


def test_without_a_gpu_the_cpu_build_comes_first_and_all_is_installed_once(script):
    script.install("")
    script.install("")
    torch = "torch", "torchvision", "--index-url", script.CPU_TORCH
    assert script.asked == [torch, ("--editable", ".")]


@pytest.mark.parametrize("why", ["no index", "windows"])
def test_otherwise_torch_comes_from_pypi(script, why):
    script.CPU_TORCH += "/missing" * (why == "no index")
    script.sys.platform = "win32" if why == "windows" else "linux"
    script.install("")
    assert script.asked == [("--editable", ".")]


def test_an_intel_mac_is_told_before_anything_is_installed(script):
    script.sys.platform = "darwin"
    script.platform = SimpleNamespace(machine=lambda: "x86_64")
    with pytest.raises(SystemExit, match="Intel Macs"):
        script.main(["--help"])
    assert script.asked == []


@pytest.mark.parametrize(
    "answer, is_usable",
    [
        ("7.5, 580.65.06", True),
        ("6.1, 590.44\n12.0, 590.44", True),
        ("7.0, 580.65.06", False),
        ("8.6, 575.57.08", False),
        ("[N/A], 580.65.06", False),
        ('Field "compute_cap" is not a valid field to query.', False),
    ],
)
def test_cuda_is_only_for_a_card_that_torch_can_use(script, tmp_path, answer, is_usable):
    save_program(tmp_path / "bin" / "nvidia-smi", f"echo '{answer}'")
    script.sys.stderr = said = io.StringIO()
    script.install("")
    assert (script.asked == [("--editable", ".")]) == is_usable
    assert ("will use the CPU" in said.getvalue()) != is_usable


@pytest.mark.parametrize(
    "tag, refusal",
    [("py3-none-any", None), ("cp39-cp39-win32", "another Python"), (None, "cannot reach")],
)
def test_pip_is_asked_first_whether_onnxruntime_has_a_wheel(clone, tmp_path, tag, refusal):
    if tag:
        save_wheel(tmp_path, "onnxruntime", "900", tag)
        save_wheel(tmp_path, "pip", "1")
    only_here = f"PIP_NO_INDEX=1 PIP_FIND_LINKS='{tmp_path.as_uri()}'"
    script = load(clone, f"{only_here} exec '{sys.executable}' \"$@\"")
    if refusal:
        with pytest.raises(SystemExit, match=refusal):
            script.install("")
    else:
        script.install("")
    assert bool(script.asked) == (not refusal)


NO_WHEEL = 'case "$*" in *onnxruntime*) exit 1;; esac'


def test_a_failed_set_up_does_not_block_another_python(clone):
    first = load(clone, NO_WHEEL)
    first.sys.version = "3.99"
    with pytest.raises(SystemExit, match=r"Run run\.py with another Python"):
        first.install("")
    second = load(clone)
    second.install("")
    assert second.asked == [("--editable", ".")]


def test_a_finished_set_up_is_kept_under_another_python(clone):
    load(clone).install("")
    (kept := clone / ".venv" / "torch").touch()
    second = load(clone)
    second.sys.version = "3.99"
    second.install("[test]")
    assert kept.exists()


@pytest.mark.parametrize("python", [NO_WHEEL, "exit 1"])
def test_the_owners_venv_is_never_removed(clone, python):
    script = load(clone)
    save_program(script.PYTHON, python)
    with pytest.raises(SystemExit, match="Delete"):
        script.install("")
    assert python in script.PYTHON.read_text()


def test_a_venv_whose_python_is_gone_is_made_again(clone):
    (script := load(clone)).install("")
    script.PYTHON.unlink()
    script.install("")
    assert script.PYTHON.exists() and len(script.asked) == 2


def test_a_clone_is_installed_again_each_time_it_moves(clone):
    load(clone).install("[test]")
    moved = clone.rename(clone.with_name("moved"))
    (there := load(moved)).install("")
    (back := load(moved.rename(clone))).install("[test]")
    assert (there.asked, back.asked) == ([("--editable", ".")], [("--editable", ".[test]")])
