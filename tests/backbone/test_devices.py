"""`--device auto` on a computer with a GPU, for which a stand-in fails as torch does."""

from collections import Counter
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from support.command import make_album, own_cache, run
from support.stored import stored

import albumtool
from albumtool.backbone import devices, embedder, onnx_tower, torch_tower
from albumtool.indexing import device_timing

pytestmark = pytest.mark.slow


class Warnings(albumtool.Progress):
    def __init__(self):
        self.said = []

    def warn(self, message):
        self.said.append(message)


@pytest.fixture
def gpu(monkeypatch, tmp_path):
    """Gives the computer a GPU whose model is the function given, and an empty cache."""
    cache = own_cache(tmp_path / "cache")
    monkeypatch.setenv("ALBUMTOOL_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr(devices, "_may_have_gpu", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(embedder, "_settled", {})
    monkeypatch.setattr(embedder, "_loaded", dict(embedder._loaded))

    def install(model):
        class Tower:
            def __init__(self, *_, **__):
                pass

            def embed(self, photos):
                return (np.tile(model(each), 2) for each in photos)  # the second half is `middle`

        monkeypatch.setattr(torch_tower, "TorchTower", Tower)
        return cache

    return install


def precisions(cache):
    return [kind.split("/")[4] for _, kind in stored(cache, "embedding")]


def too_old(_):
    raise RuntimeError(
        "CUDA error: no kernel image is available for execution on the device\nCUDA kernel errors"
    )


def full(_):
    raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 20.00 MiB")


@pytest.mark.parametrize(
    ("model", "cause"),
    [(too_old, "no kernel"), (full, "out of memory"), (lambda _: np.full(768, np.nan), "number")],
)
def test_a_gpu_that_fails_costs_one_line(gpu, tmp_path, model, cause):
    album, cache, warnings = make_album(tmp_path / "trip", 3), gpu(model), Warnings()
    ranking = albumtool.rank(album, progress=warnings)
    [line] = warnings.said
    assert cause in line
    assert "\n" not in line
    assert ranking == albumtool.rank(album, options=albumtool.Options(device="cpu", cache=False))
    assert precisions(cache) == ["int8"] * 3


def test_what_a_gpu_embedded_serves_the_cpu_and_needs_no_torch(gpu, tmp_path):
    album = make_album(tmp_path / "trip", 3)
    cache = gpu(lambda pixels: pixels[::14, ::14].ravel() - 100.0)
    assert albumtool.index(album).embedded == 3
    assert precisions(cache) == ["fp16"] * 3
    assert albumtool.index(album, options=albumtool.Options(device="cpu")).embedded == 0

    (driver := tmp_path / "nvidia-smi").touch(0o700)
    env = cache | {"PATH": driver.parent, "PYTHONPROFILEIMPORTTIME": 1}
    imports = run("summarize", album, "--k", 2, env=env).err
    assert " numpy\n" in imports
    assert not any(f" {heavy}\n" in imports for heavy in ("onnxruntime", "torch"))


@pytest.mark.parametrize(("seconds", "faster"), [(0.01, "fp16"), (1.0, "int8")])
def test_a_mac_times_its_gpu_once_and_only_for_a_long_job(
    gpu, tmp_path, monkeypatch, seconds, faster
):
    clock, on_gpu = SimpleNamespace(now=0.0), []

    def model(pixels, cost):
        clock.now += cost
        return pixels[::14, ::14].ravel() - 100.0

    def gpu_model(pixels):
        on_gpu.append(pixels)
        return model(pixels, seconds if on_gpu[1:] else 0.2)  # the first photo waits for the load

    cache = gpu(gpu_model)
    cpu = SimpleNamespace(embed=lambda photos: (np.tile(model(each, 0.1), 2) for each in photos))
    monkeypatch.setattr(onnx_tower, "OnnxTower", lambda *_: cpu)
    monkeypatch.setattr(embedder, "_loaded", {})
    monkeypatch.setattr(devices, "is_apple_silicon", lambda: True)
    monkeypatch.setattr(device_timing, "time", SimpleNamespace(perf_counter=lambda: clock.now))
    monkeypatch.setattr(device_timing, "LONG_JOB", 6)

    def index(count):
        """The precisions of the new embeddings, and how many pictures the GPU was given."""
        before, given = Counter(precisions(cache)), len(on_gpu)
        albumtool.index(make_album(tmp_path / str(count), count, first_seed=10 * count))
        return Counter(precisions(cache)) - before, len(on_gpu) - given

    assert index(5) == ({"int8": 5}, 0)
    assert index(6)[0] == {faster: 6}
    assert index(4) == ({faster: 4}, 4 if faster == "fp16" else 0)
    assert index(1) == ({"int8": 1}, 0)  # too few to repay the GPU's start
