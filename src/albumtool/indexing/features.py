"""What is measured on each photo's pixels. A new feature is one entry in `FEATURES`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from albumtool.arrays import Ragged
from albumtool.backbone.backbones import SIGLIP
from albumtool.backbone.embedder import Embedder
from albumtool.indexing import kinds
from albumtool.indexing.packs import Packed
from albumtool.indexing.quality import Quality, measure_quality, outline

DETAILED_SIDE = 400  # a 12 MP JPEG then comes at a quarter, which costs little more than an eighth
_SOFT, _FAIR_SIDE = 0.5, 336


@dataclass(frozen=True)
class Picture:
    image: Image.Image  # upright RGB, with at least the feature's side if the photo has that much
    detailed: Callable[[], Image.Image]  # with `DETAILED_SIDE`; slow if `image` is from a thumbnail


@dataclass(frozen=True)
class Feature:
    name: str  # of its column in an album
    kind: str  # in the cache
    side: int  # the shorter side of the picture that it needs
    measure: Callable[[Picture], NDArray[Any]]
    dtype: type[np.generic]
    row_width: int | None = None  # given, a photo has any number of rows; otherwise one
    is_optional: bool = False  # kept when a photo is decoded anyway, and no column of an album
    # Asked before photos are decoded for it. If false, the album goes on without the feature.
    get_ready: Callable[[], bool] = lambda: True

    def column(self, values: Packed) -> NDArray[Any] | Ragged:
        """An item for each photo's stored value: its row, or its rows."""
        numbers = values.data.view(self.dtype)
        if self.row_width is None:
            return numbers.reshape(len(values.keys), -1)
        starts = values.starts // (self.row_width * numbers.itemsize)
        return Ragged(numbers.reshape(-1, self.row_width), starts)


def _quality(picture: Picture) -> NDArray[np.float32]:
    from albumtool.photos.decoders import shrunk  # a cached run needs no decoder

    quality = measure_quality(picture.image)
    # An iPhone's small thumbnail is softer than its photo, so look at a larger picture.
    if quality[Quality.SHARPNESS] < _SOFT and min(picture.image.size) < _FAIR_SIDE:
        return measure_quality(shrunk(picture.detailed(), _FAIR_SIDE))
    return quality


def _outline(picture: Picture) -> NDArray[np.uint8]:
    return np.frombuffer(outline(picture.image), np.uint8)


FEATURES = [
    Feature("quality", kinds.QUALITY, SIGLIP.side, _quality, np.float32),
    Feature("outline", kinds.OUTLINE, SIGLIP.side, _outline, np.uint8, is_optional=True),
]


def embedding_by(embedder: Embedder) -> Feature:
    """Its function only prepares the pixels: the model takes them in batches."""
    backbone = embedder.backbone
    return Feature(
        "embeddings", embedder.kind, backbone.side, lambda p: backbone.prepare(p.image), np.float16
    )
