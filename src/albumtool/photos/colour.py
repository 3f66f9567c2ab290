"""From any pixel format to 8-bit sRGB that looks like the picture."""

import io
from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any

import numpy as np
from PIL import Image, ImageCms

_WHITE = (255, 255, 255)  # what transparent parts are shown on


def flattener(image: Image.Image) -> Callable[[Image.Image], Image.Image]:
    """Turns any part of `image` into opaque 8-bit L, RGB or CMYK, all parts on one scale."""
    if image.mode in ("I", "F") or image.mode.startswith("I;16"):
        white = _white_level(image)
        return lambda part: _from_deep_grey(part, white)
    return _flatten


def _white_level(image: Image.Image) -> float:
    if image.mode.startswith("I;16"):
        bits = getattr(image, "tag_v2", {}).get(258, (16,))[0]  # TIFF has 12-bit samples too
        return float(2**bits - 1)
    return white_level(np.asarray(image.resize((256, 256), Image.Resampling.NEAREST)))


def white_level(samples: np.ndarray[Any, Any]) -> float:
    """Floats and 32-bit integers state no range: take the usual one that the values fit."""
    finite = samples[np.isfinite(samples)]
    bright = float(np.percentile(finite, 99)) if finite.size else 0.0
    if bright <= 4 and samples.dtype.kind == "f":  # with room for HDR highlights
        return 1.0
    return next((level for level in (255.0, 65535.0) if bright <= level), bright)


def to_8_bits(samples: np.ndarray[Any, Any], white: float) -> np.ndarray[Any, np.dtype[np.uint8]]:
    with np.errstate(all="ignore"):
        scaled = np.nan_to_num(samples.astype(np.float32) * np.float32(255 / white))
        return (scaled.clip(0, 255) + 0.5).astype(np.uint8)


def _from_deep_grey(part: Image.Image, white: float) -> Image.Image:
    samples = np.asarray(part)
    grey = to_8_bits(samples, white)
    if isinstance(hidden := part.info.get("transparency"), int):
        grey[samples == hidden] = 255
    return Image.fromarray(grey)


def _flatten(part: Image.Image) -> Image.Image:
    if part.has_transparency_data:
        layer = part.convert("LA" if part.mode == "La" else "RGBA").convert("RGBA")
        page = Image.new("RGB", part.size, _WHITE)
        page.paste(layer, mask=layer)
        return page
    if part.mode in ("L", "RGB", "CMYK"):
        return part
    return part.convert("L" if part.mode == "1" else "RGB")


def to_srgb(image: Image.Image, profile: object) -> Image.Image:
    """A profile that is missing, damaged or for another kind of pixel is taken to be sRGB."""
    transform = _transform(profile, image.mode) if isinstance(profile, bytes) else None
    if transform is not None:
        return transform.apply(image)
    return image if image.mode == "RGB" else image.convert("RGB")


@lru_cache(maxsize=16)
def _transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    try:
        source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        name = (source.profile.profile_description or "").lower()
        if name.startswith("srgb") and not ("linear" in name or "g10" in name):
            return None
        return ImageCms.buildTransform(source, _srgb(), mode, "RGB")
    except (OSError, ValueError, ImageCms.PyCMSError):
        return None


@cache
def _srgb() -> ImageCms.ImageCmsProfile:
    return ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB"))


def srgb_profile() -> bytes:
    """Without the time at which it was made, so that the same photo gives the same file."""
    profile = _srgb().tobytes()
    return profile[:24] + b"\x07\xd0\0\1\0\1" + bytes(6) + profile[36:]
