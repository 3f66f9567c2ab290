"""A backbone run in timm: the exact path on a CPU, and the path on a GPU."""

from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import timm
import torch
from numpy.typing import NDArray
from safetensors import SafetensorError

from albumtool.backbone.backbones import SIGLIP, Backbone, Pixels
from albumtool.backbone.siglip import EPSILON, MIDDLE_BLOCKS, WIDTH, image_weights
from albumtool.backbone.weights import WEIGHTS_FILE, damaged_weights
from albumtool.errors import AlbumtoolError

GPU_BATCH = 32


class TorchTower:
    def __init__(self, backbone: Backbone, folder: Path, device: str, half: bool) -> None:
        self.device, self._has_middle = device, backbone == SIGLIP
        self.dtype = torch.float16 if half else torch.float32
        # One photo fills a CPU, and alone its embedding cannot depend on a batch.
        self.batch_size = 1 if device == "cpu" else GPU_BATCH
        try:
            self.model = _build(backbone, folder).eval().to(device, self.dtype)
        except torch.OutOfMemoryError as error:
            raise self._too_little_memory() from error
        self.mean = torch.tensor(backbone.mean, device=device).view(3, 1, 1)
        self.std = torch.tensor(backbone.std, device=device).view(3, 1, 1)

    def embed(self, photos: Iterable[Pixels]) -> Iterator[NDArray[np.float32]]:
        stream = iter(photos)
        while batch := list(islice(stream, self.batch_size)):
            yield from self._embed_what_fits(batch)

    @torch.inference_mode()
    def patch_tokens(self, photo: Pixels) -> NDArray[np.float32]:
        """The last layer's features before pooling: (patches, width) for SigLIP."""
        tokens = self.model.forward_features(self._input([photo]))  # type: ignore[operator]
        return tokens[0].float().cpu().numpy()

    def _embed_what_fits(self, photos: list[Pixels]) -> Iterator[NDArray[np.float32]]:
        while photos:
            batch = photos[: self.batch_size]
            # A GPU picks its kernels by shape, so a short batch is padded to round like the rest.
            padded = batch + batch[:1] * (self.batch_size - len(batch))
            try:
                with torch.inference_mode():
                    vectors = self._outputs(self._input(padded)).float().cpu().numpy()
            except RuntimeError as error:
                if "out of memory" not in str(error):  # MPS has no exception class for it
                    raise
                if self.batch_size == 1:
                    raise self._too_little_memory() from error
                self.batch_size //= 2
                continue
            yield from vectors[: len(batch)]
            photos = photos[len(batch) :]

    def _outputs(self, pixels: torch.Tensor) -> torch.Tensor:
        if not self._has_middle:
            return self.model(pixels)
        model: Any = self.model
        last, [middle] = model.forward_intermediates(pixels, [MIDDLE_BLOCKS - 1], output_fmt="NLC")
        middle = torch.nn.functional.layer_norm(middle.float(), [WIDTH], eps=EPSILON).mean(dim=1)
        return torch.hstack([model.forward_head(last).float(), middle])

    def _input(self, photos: list[Pixels]) -> torch.Tensor:
        pixels = torch.from_numpy(np.stack(photos)).to(self.device).permute(0, 3, 1, 2)
        return ((pixels / 255 - self.mean) / self.std).to(self.dtype)

    def _too_little_memory(self) -> AlbumtoolError:
        return AlbumtoolError(f"{self.device} is out of memory; free some, or use --device cpu")


def _build(backbone: Backbone, folder: Path) -> torch.nn.Module:
    if backbone != SIGLIP:
        try:
            overlay = {"file": str(folder / WEIGHTS_FILE)}
            return timm.create_model(
                backbone.architecture, True, pretrained_cfg_overlay=overlay, num_classes=0
            )
        except SafetensorError as error:
            raise damaged_weights(folder, error) from error
    with torch.device("meta"):  # skips seconds of random initialisation
        model = timm.create_model(backbone.architecture, num_classes=0, act_layer="gelu_tanh")
    weights = {name: torch.from_numpy(array) for name, array in image_weights(folder).items()}
    model.load_state_dict(weights, assign=True)
    return model
