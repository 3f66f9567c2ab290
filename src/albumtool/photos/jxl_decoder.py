"""JPEG XL through libjxl. Samples come as they are stored, so their colours are named here."""

from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

import imagecodecs
import numpy as np
from PIL import Image

from albumtool.photos import colour
from albumtool.photos.formats import jxl

_ROWS = 256
_GAMMA = 2.2


def unpack(data: bytes) -> Image.Image | bytes:
    """The JPEG that was packed, or else the first frame: upright, in 8 bits, with its profile."""
    coding = jxl.read_coding(data)
    if coding.is_packed_jpeg:
        return bytes(imagecodecs.jpegxl_decode_jpeg(data, numthreads=1))
    own_profile = None
    if coding.colours is None and hasattr(imagecodecs, "jpegxl_info"):  # from Python 3.12
        own_profile = imagecodecs.jpegxl_info(data)["iccprofile"]
    elif coding.colours is None:
        with suppress(ImportError):  # it has no wheel for Linux arm64
            return _by_pylibjxl(data)
    samples = imagecodecs.jpegxl_decode(data, index=0, numthreads=1)
    if samples.shape[:2] not in (coding.size, coding.size[::-1]):  # grey, then other planes
        samples = samples[0]
    white = 1.0 if samples.dtype.kind == "f" else 2.0**coding.bits - 1
    colours = coding.colours or jxl.Colours()
    if is_linear := colours.gamma == 1:  # 8 bits of linear light would band the shadows
        colours = replace(colours, gamma=_GAMMA)
    if is_linear or white != 255:
        deep, samples = np.atleast_3d(samples), np.empty(samples.shape, np.uint8)
        channels = 3 if deep.shape[2] >= 3 else 1
        for top in range(0, len(deep), _ROWS):
            rows = deep[top : top + _ROWS].astype(np.float32) / white
            if is_linear:
                rows[..., :channels] = rows[..., :channels].clip(0, 1) ** (1 / _GAMMA)
            np.atleast_3d(samples)[top : top + _ROWS] = colour.to_8_bits(rows, 1)
    image = Image.fromarray(samples)
    image.info["icc_profile"] = own_profile or _profile(colours, image.mode == "L")
    return image


def _by_pylibjxl(data: bytes) -> Image.Image:
    import pylibjxl

    samples, metadata = pylibjxl.decode(data, metadata=True)
    image = Image.fromarray(samples)
    image.info["icc_profile"] = metadata.get("icc")
    return image


@lru_cache(maxsize=16)
def _profile(colours: jxl.Colours, is_grey: bool) -> bytes | None:
    """None for sRGB, and for HDR, which the layout names for tone mapping."""
    if colours == jxl.Colours() or colours.transfer in jxl.HDR:
        return None
    signal = np.linspace(0, 1, 1024, dtype=np.float32)
    if colours.gamma:
        light = signal**colours.gamma
    elif colours.transfer == jxl.BT709:
        light = np.where(signal < 0.081, signal / 4.5, ((signal + 0.099) / 1.099) ** (1 / 0.45))
    else:
        light = np.where(signal <= 0.04045, signal / 12.92, ((signal + 0.055) / 1.055) ** 2.4)
    return imagecodecs.cms_profile(
        "gray" if is_grey else "rgb",
        whitepoint=colours.white,
        primaries=None if is_grey else colours.primaries,
        transferfunction=light,
    )
