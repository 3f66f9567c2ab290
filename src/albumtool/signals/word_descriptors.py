"""What visual words are made from: small arrays that describe the parts of one photo.

They are cached: after a change here, raise `indexing.kinds.DESCRIPTOR_VERSION`.
"""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

DECODE_SIDE = 240

_PATCH = 10  # pixels
_SIFT_STEP = 8
_BLOCKS = 10  # a side
_DEEP_WIDTH = 192

Descriptors = dict[str, NDArray[np.generic]]


def colour_patches(image: Image.Image) -> Descriptors:
    """The most frequent colour of each 10 x 10 patch: the mean of its fullest of 512 bins."""
    pixels = np.asarray(_with_area(image, 320 * 240, _PATCH))
    rows, columns = pixels.shape[0] // _PATCH, pixels.shape[1] // _PATCH
    patches = pixels.reshape(rows, _PATCH, columns, _PATCH, 3).swapaxes(1, 2)
    patches = patches.reshape(rows * columns, _PATCH**2, 3)
    bins = _colour_bins(patches, 8)
    fullest = count_pairs(np.arange(len(bins))[:, None], bins, (len(bins), 8**3)).argmax(axis=1)
    inside = (bins == fullest[:, None])[..., None]
    return {"colours": np.rint((patches * inside).sum(1) / inside.sum(1)).astype(np.uint8)}


def superpixels(image: Image.Image) -> Descriptors:
    """Dense SIFT, the quick-shift segment under each descriptor, and each segment's colours."""
    import cv2
    from skimage.segmentation import quickshift

    image = _with_area(image, 224 * 168, _SIFT_STEP)
    half = np.asarray(image.reduce(2))  # quick shift is slow, and segments need no fine detail
    segments = quickshift(half, ratio=0.5, kernel_size=2, max_dist=8, rng=0)
    y, x = np.mgrid[
        _SIFT_STEP // 2 : image.height : _SIFT_STEP, _SIFT_STEP // 2 : image.width : _SIFT_STEP
    ].reshape(2, -1)
    # OpenCV's spatial bins are 1.5 keypoint sizes wide, so a descriptor spans 24 pixels.
    grid = [cv2.KeyPoint(float(a), float(b), 4, 0) for a, b in zip(x, y, strict=True)]
    _, sift = cv2.SIFT.create().compute(np.asarray(image.convert("L")), grid)
    described, segment_of = np.unique(segments[y // 2, x // 2], return_inverse=True)
    colours = count_pairs(segments, _colour_bins(half, 4), (segments.max() + 1, 4**3))
    return {
        "sift": sift.astype(np.uint8),
        "segment_of": segment_of.astype(np.uint16),
        "colours": colours[described].astype(np.uint16),
    }


def deep_blocks(tokens: NDArray[np.float32]) -> Descriptors:
    """A square grid of patch tokens, pooled into 10 x 10 blocks that overlap by half."""
    side = round(len(tokens) ** 0.5)
    # A few tokens have huge norms, and would otherwise be all that their blocks describe.
    grid = _unit(tokens).reshape(side, side, -1)
    stride = side / (_BLOCKS + 1)
    starts, cells = np.arange(_BLOCKS)[:, None] * stride, np.arange(side)
    cover = (np.minimum(starts + 2 * stride, cells + 1) - np.maximum(starts, cells)).clip(0)
    blocks = np.einsum("ay,bx,yxd->abd", cover, cover, grid, optimize=True)
    # A random projection keeps the distances in a quarter of the space. RandomState, because its
    # stream is the same in every numpy.
    projection = np.random.RandomState(0).standard_normal((grid.shape[-1], _DEEP_WIDTH))
    return {"blocks": _unit(blocks.reshape(_BLOCKS**2, -1) @ projection).astype(np.float16)}


def count_pairs(
    rows: NDArray[np.integer], columns: NDArray[np.integer], shape: tuple[int, int]
) -> NDArray[np.intp]:
    """How often each (row, column) occurs."""
    flat = np.ravel_multi_index((rows, columns), shape).ravel()
    return np.bincount(flat, minlength=shape[0] * shape[1]).reshape(shape)


def _colour_bins(pixels: NDArray[np.uint8], levels: int) -> NDArray[np.intp]:
    return (pixels // (256 // levels)) @ np.array([levels**2, levels, 1])


def _unit(vectors: NDArray[np.floating]) -> NDArray[np.floating]:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)


def _with_area(image: Image.Image, area: int, step: int) -> Image.Image:
    """About `area` pixels, so that each photo has as many words, and sides that `step` divides."""
    shape = min(max(image.width / image.height, 1 / 8), 8)
    width, height = (round((area * s) ** 0.5 / step) * step for s in (shape, 1 / shape))
    return image.resize((width, height), Image.Resampling.BICUBIC)
