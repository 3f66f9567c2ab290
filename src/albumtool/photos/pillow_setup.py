"""Settings that Pillow offers only for the whole process."""

import ctypes
import importlib.metadata
import logging
import warnings
from contextlib import suppress
from functools import cache

from PIL import Image

from albumtool.photos.limits import MAX_PIXELS


def configure_pillow() -> None:
    """Fits Pillow to very large photos, and keeps its remarks on bad files off stderr."""
    if Image.MAX_IMAGE_PIXELS is not None:
        Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MAX_PIXELS)
    for category in (UserWarning, Image.DecompressionBombWarning):
        warnings.filterwarnings("ignore", category=category, module=r"PIL\.")
    for library in ("PIL", "tifffile"):
        logging.getLogger(library).addHandler(logging.NullHandler())


@cache
def silence_libtiff() -> None:
    """It prints each error as well as returning it. Only the copy in Pillow's wheel is reached."""
    for file in importlib.metadata.files("pillow") or ():
        if file.name.startswith("libtiff"):
            with suppress(OSError, AttributeError):
                ctypes.CDLL(str(file.locate())).TIFFSetErrorHandler(None)
