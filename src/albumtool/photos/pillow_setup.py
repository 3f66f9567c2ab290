"""Settings that Pillow offers only for the whole process."""

import ctypes
import logging
import warnings
from contextlib import suppress

from PIL import Image, _imaging

from albumtool.photos.limits import MAX_PIXELS


def configure_pillow() -> None:
    """Fits Pillow to very large photos, and keeps its remarks on bad files off stderr."""
    if Image.MAX_IMAGE_PIXELS is not None:
        Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MAX_PIXELS)
    # glibc keeps freed blocks of up to 32 MiB for each thread, so large photos would pile up.
    _imaging.set_block_size(64 << 20)
    for category in (UserWarning, Image.DecompressionBombWarning):
        warnings.filterwarnings("ignore", category=category, module=r"PIL\.")
    for library in ("PIL", "tifffile"):
        logging.getLogger(library).addHandler(logging.NullHandler())
    # libtiff prints each error as well as returning it. A static build's is out of reach.
    with suppress(OSError, AttributeError):
        ctypes.CDLL(_imaging.__file__).TIFFSetErrorHandler(None)
