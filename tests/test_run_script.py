"""run.py's choice of what to install. pip is recorded, and a local server is torch's index."""

import importlib.util
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path
from types import SimpleNamespace

import pytest


@pytest.fixture
def script(tmp_path):
    """On Linux with no GPU. `asked` collects pip's arguments."""
    spec = importlib.util.spec_from_file_location("run", Path(__file__).parents[1] / "run.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.ENVIRONMENT = module.PROGRAMS = tmp_path
    (tmp_path / "pip").touch()
    module.sys = SimpleNamespace(**vars(module.sys) | {"platform": "linux"})
    module.has_nvidia_gpu = lambda: False
    module.asked = []
    module.pip_install = lambda *arguments: module.asked.append(arguments) or True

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


@pytest.mark.parametrize("why", ["gpu", "no index", "windows"])
def test_otherwise_torch_comes_from_pypi(script, why):
    script.has_nvidia_gpu = lambda: why == "gpu"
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
