"""A backbone on a device at a precision: the thing that turns pixels into embeddings."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import Literal, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from albumtool.arrays import Mask
from albumtool.backbone.backbones import SIGLIP_NAME, Backbone, Pixels, backbone_named
from albumtool.backbone.devices import choose_device, is_open_question
from albumtool.backbone.download import HubFile
from albumtool.backbone.siglip import WIDTH
from albumtool.backbone.weights import WEIGHTS_FILE, weights_folder
from albumtool.errors import AlbumtoolError
from albumtool.progress import SILENT, Progress

PREPROCESSING_VERSION = 1  # raise it when decoding or resizing gives other pixels
CONVERSION_VERSION = 2  # raise it when the int8 graph changes by more than its own rounding

Precision = Literal["fp32", "fp16", "int8"]


class Tower(Protocol):
    def embed(self, photos: Iterable[Pixels]) -> Iterator[NDArray[np.float32]]:
        """Each photo's pooled vector, in order. The default backbone's has `middle` behind it."""


class Outputs(NamedTuple):
    """Rounded as the cache stores them, so that cached and fresh runs agree."""

    embedding: NDArray[np.float16]  # of unit length
    middle: NDArray[np.float16]  # the mean token after `MIDDLE_BLOCKS`; empty for other backbones


@dataclass(frozen=True)
class Embedder:
    """Cheap to make and to pickle: the model loads when the first photo needs it."""

    backbone_name: str = SIGLIP_NAME
    device: str = "cpu"  # "auto" until a photo needs the model, so that cached runs need no torch
    precision: Precision = "fp32"
    weights: Path | None = None
    is_exact: bool = field(default=True, compare=False)  # if not, any device's embeddings will do

    @property
    def backbone(self) -> Backbone:
        return backbone_named(self.backbone_name)

    @property
    def is_default(self) -> bool:
        return self.backbone_name == SIGLIP_NAME

    @property
    def kind(self) -> str:
        """The embeddings' name in the cache: all that they depend on, besides the photo."""
        weights = self.backbone_name
        if self.is_default:
            weights += f"@{self.backbone.revision}"
        kind = f"embedding/{weights}/{PREPROCESSING_VERSION}/{self.precision}"
        return f"{kind}/{CONVERSION_VERSION}" if self.precision == "int8" else kind

    @property
    def usable_kinds(self) -> list[str]:
        """Its own, and then what another device would have made."""
        fastest: tuple[Precision, ...] = _fastest_on_cpu(self.backbone_name), "fp16"
        others = (replace(self, precision=each).kind for each in fastest if not self.is_exact)
        return [*dict.fromkeys((self.kind, *others))]

    @property
    def is_downloaded(self) -> bool:
        file = HubFile(self.backbone.repository, self.backbone.revision, WEIGHTS_FILE)
        return bool(self.weights or file.cached())

    @property
    def on_cpu(self) -> "Embedder":
        return choose_embedder(self.backbone_name, "cpu", self.is_exact, self.weights)

    def settled(self, progress: Progress = SILENT) -> "Embedder":
        """On a GPU that has just embedded a picture, or else on the CPU."""
        if self.device != "auto":
            return self
        if self not in _settled:
            _settled[self] = self._first_that_works(progress)
        return _settled[self]

    def _first_that_works(self, progress: Progress) -> "Embedder":
        device = choose_device("auto")
        if device == "cpu":
            return self.on_cpu
        weights_folder(self.backbone, self.weights, progress)  # a failure here is not the GPU's
        on_gpu = replace(self, device=device)
        try:
            trial = self.backbone.prepare(Image.radial_gradient("L").convert("RGB"))
            if all(map(is_direction, on_gpu.embed([trial], progress))):
                return on_gpu
            cause = "its result is not a number"
        except (RuntimeError, AlbumtoolError) as error:
            cause = str(error.__cause__ or error).strip().partition("\n")[0]
        on_gpu.unload()
        progress.warn(f"using the CPU, as {device} failed: {cause}")
        return self.on_cpu

    def embed(
        self, photos: Iterable[Pixels], progress: Progress = SILENT
    ) -> Iterator[NDArray[np.float16]]:
        return (each.embedding for each in self.outputs(photos, progress))

    def outputs(self, photos: Iterable[Pixels], progress: Progress = SILENT) -> Iterator[Outputs]:
        stream = iter(photos)
        if (first := next(stream, None)) is None:
            return
        for both in self.tower(progress).embed(chain([first], stream)):
            vector, middle = np.split(both, [WIDTH if self.is_default else len(both)])
            with np.errstate(invalid="ignore", over="ignore"):  # see `is_direction`
                unit = vector / max(float(np.linalg.norm(vector)), 1e-12)
                outputs = Outputs(unit.astype(np.float16), middle.astype(np.float16))
            yield outputs

    def tower(self, progress: Progress = SILENT) -> Tower:
        if (settled := self.settled(progress)) not in _loaded:
            _loaded[settled] = settled._load(progress)
        return _loaded[settled]

    def unload(self) -> None:
        _loaded.pop(_settled.get(self, self), None)

    def _load(self, progress: Progress) -> Tower:
        folder = weights_folder(self.backbone, self.weights, progress)
        if self.precision == "int8":
            from albumtool.backbone.onnx_tower import OnnxTower

            return OnnxTower(folder, progress)
        from albumtool.backbone.torch_tower import TorchTower

        return TorchTower(self.backbone, folder, self.device, half=self.precision == "fp16")


_loaded: dict[Embedder, Tower] = {}
_settled: dict[Embedder, Embedder] = {}


def unload_towers() -> None:
    _loaded.clear()


def middle_kind(kind: str) -> str:
    """In the cache, beside an embedding of this kind."""
    return kind.replace("embedding/", "middle/", 1)


def is_direction(embeddings: NDArray[np.float16]) -> Mask:
    """Of one, or of each row: False for what an overflow in the model leaves, NaN or all zeros."""
    # By the bits, which is many times faster than float16 arithmetic. 0x7C00 is infinity.
    largest = (embeddings.view(np.uint16) & 0x7FFF).max(axis=-1, initial=0)
    return (largest > 0) & (largest < 0x7C00)


def choose_embedder(
    backbone: str = SIGLIP_NAME,
    device: str = "auto",
    exact: bool = False,
    weights: Path | None = None,
) -> Embedder:
    """The fastest faithful way to run `backbone` here, or fp32 if `exact`."""
    device = "auto" if is_open_question(device) else choose_device(device)
    return embedder_on(device, backbone, exact, weights)


def embedder_on(device: str, backbone: str, exact: bool, weights: Path | None) -> Embedder:
    """For a device that may be another computer's, and so is not checked."""
    fastest = _fastest_on_cpu(backbone) if device == "cpu" else "fp16"
    return Embedder(backbone, device, "fp32" if exact else fastest, weights, exact)


def _fastest_on_cpu(backbone: str) -> Precision:
    return "int8" if backbone == SIGLIP_NAME else "fp32"
