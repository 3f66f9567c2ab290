"""Copies of a photo as apps save them again, and other frames that must not pass for copies."""

import io

import numpy as np
from PIL import Image, ImageEnhance, ImageFilter
from support.pictures import encode
from support.planted import burst

_FILTERS = (Image.Resampling.LANCZOS, Image.Resampling.BICUBIC, Image.Resampling.BILINEAR)


def resave(photo, rng):
    """A suffix and the bytes: resized, recompressed or both, and at times twice over."""
    suffix = str(rng.choice([".jpg"] * 8 + [".webp", ".png"]))
    for _ in range(1 + (rng.random() < 0.2)):
        scale = rng.choice([1, rng.uniform(0.45, 0.95), rng.uniform(0.45, 0.95)])
        size = [max(round(side * scale), 1) for side in photo.size]
        resized = photo.resize(size, _FILTERS[rng.integers(3)])
        data = encode(resized, suffix, options={"quality": int(rng.integers(35, 92))})
        photo = Image.open(io.BytesIO(data)).convert("RGB")
    return suffix, data


def other_frames(photo, rng):
    """By name: a hand-held burst, a tripod's next frame, and the owner's edits."""
    width, height = photo.size
    side = min(photo.size) // 12
    # The busiest of a few spots, as a face would be.
    corners = (rng.uniform(0.1, 0.8, (8, 2)) * photo.size).astype(int).tolist()
    x, y = max(
        corners, key=lambda c: np.std(photo.convert("L").crop((*c, c[0] + side, c[1] + side)))
    )
    moved = photo.copy()
    moved.paste(photo.crop((x + side // 4, y, x + side + side // 4, y + side)), (x, y))
    return {
        "burst": burst(photo, rng, 1)[0],
        "tripod": moved,
        "nudged": photo.resize(
            photo.size, Image.Resampling.BICUBIC, (width / 125, 0, width, height)
        ),
        "brighter": ImageEnhance.Brightness(photo).enhance(1.2),
        "grey": photo.convert("L").convert("RGB"),
        "blurred": photo.filter(ImageFilter.GaussianBlur(max(photo.size) / 150)),
    }
