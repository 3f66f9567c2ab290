"""The stated limits. A file past one is skipped before any work is spent on it."""

from albumtool.errors import PhotoError

MAX_PIXELS = 300_000_000
MAX_PHOTO_BYTES = 2 << 30  # holds 300 MP of uncompressed 16-bit RGB
MAX_SIDECAR_BYTES = 16 << 20


def check_size(width: int, height: int) -> None:
    if width < 1 or height < 1:
        raise PhotoError(f"damaged: it claims to be {width} x {height} pixels")
    if width * height > MAX_PIXELS:
        raise PhotoError(
            f"too large: {width} x {height} pixels is over the limit of {MAX_PIXELS // 10**6} MP"
        )
