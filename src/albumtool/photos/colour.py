"""From any pixel format to 8-bit sRGB that looks like the picture."""

import io
import struct
from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any

import numpy as np
from PIL import Image, ImageCms

_WHITE = (255, 255, 255)  # what transparent parts are shown on
_P3_TAGS = {  # the length of each one's head, and its numbers
    b"rXYZ": (8, (0.51512, 0.24120, -0.00105)),
    b"gXYZ": (8, (0.29198, 0.69225, 0.04189)),
    b"bXYZ": (8, (0.15710, 0.06657, 0.78407)),
    b"chrm": (12, (0.68, 0.32, 0.265, 0.69, 0.15, 0.06)),
}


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


def is_p3(profile: object) -> bool:
    """Display P3, as phones shoot it, and not its linear or HDR kin."""
    try:
        source = (
            ImageCms.ImageCmsProfile(io.BytesIO(profile)) if isinstance(profile, bytes) else None
        )
    except (OSError, ValueError, ImageCms.PyCMSError):
        return False
    name = ((source and source.profile.profile_description) or "").lower()
    return "p3" in name and not any(word in name for word in ("linear", "g10", "pq", "hlg"))


@cache
def p3_profile() -> bytes:
    """Display P3 is sRGB with other primaries, so this is that profile with them written in."""
    old, new = (name.ljust(13).encode("utf-16-be") for name in ("sRGB built-in", "Display P3"))
    profile = bytearray(srgb_profile().replace(old, new))
    for tag, (skip, numbers) in _P3_TAGS.items():
        (start,) = struct.unpack_from(">I", profile, profile.index(tag) + 4)
        fixed = [round(number * 65536) for number in numbers]
        struct.pack_into(f">{len(fixed)}i", profile, start + skip, *fixed)
    return bytes(profile)


@cache
def _srgb() -> ImageCms.ImageCmsProfile:
    return ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB"))


def srgb_profile() -> bytes:
    """Without the time at which it was made, so that the same photo gives the same file."""
    profile = _srgb().tobytes()
    return profile[:24] + b"\x07\xd0\0\1\0\1" + bytes(6) + profile[36:]
