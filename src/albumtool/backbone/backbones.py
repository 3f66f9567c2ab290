"""The frozen image models, as data."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from albumtool.errors import UsageError

SIGLIP_NAME = "google/siglip-base-patch16-224"
SIGLIP_REVISION = "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed"
SIGLIP_SHA256 = "2c63cb7d1f2e95ba501893cbb8faeb4ea9a3af295498d35097126228659c2af8"
SIGLIP_TOKENIZER_SHA256 = "1e5036bed065526c3c212dfbe288752391797c4bb1a284aa18c9a0b23fcaf8ec"

Pixels = NDArray[np.uint8]


@dataclass(frozen=True)
class Backbone:
    name: str
    architecture: str  # timm's name for it
    repository: str  # on the Hugging Face hub
    revision: str | None
    side: int
    mean: tuple[float, ...]
    std: tuple[float, ...]

    def prepare(self, image: Image.Image) -> Pixels:
        """Squeezed to a square rather than cropped, so that nobody at the edge is lost."""
        return np.asarray(image.resize((self.side, self.side), Image.Resampling.BICUBIC))


SIGLIP = Backbone(
    name=SIGLIP_NAME,
    architecture="vit_base_patch16_siglip_224",
    repository=SIGLIP_NAME,
    revision=SIGLIP_REVISION,
    side=224,
    mean=(0.5, 0.5, 0.5),
    std=(0.5, 0.5, 0.5),
)


@cache
def backbone_named(name: str) -> Backbone:
    """The default backbone, or any pretrained timm model under its full name, tag included."""
    if name == SIGLIP_NAME:
        return SIGLIP
    import timm

    bare = name.removeprefix("timm/")
    try:
        config = timm.models.get_pretrained_cfg(bare)
    except RuntimeError:  # an unknown tag
        config = None
    if config is None or not config.hf_hub_id:
        raise UsageError(
            f"timm has no pretrained backbone called {name}; "
            "give a name such as resnet50.a1_in1k (see https://huggingface.co/timm)"
        )
    full_name = f"{config.architecture}.{config.tag}" if config.tag else bare
    side = config.input_size[-1]
    return Backbone(full_name, full_name, config.hf_hub_id, None, side, config.mean, config.std)
