"""Answers `libraw.py`'s requests, in the process that loads LibRaw."""

import io
from typing import Any


def _bitmap(pixels: Any) -> tuple[str, tuple[int, int], bytes]:
    height, width, channels = pixels.shape
    return "L" if channels == 1 else "RGB", (width, height), pixels[..., :3].tobytes()


def _answer(job: str, data: bytes) -> Any:
    import rawpy

    with rawpy.RawPy() as raw:
        raw.open_buffer(io.BytesIO(data))
        if job == "sensor":
            return raw.sizes.width, raw.sizes.height, raw.sizes.pixel_aspect, raw.sizes.flip
        if job == "preview":
            picture = raw.extract_thumb().data
            return picture if isinstance(picture, bytes) else _bitmap(picture)
        raw.unpack()
        return _bitmap(raw.postprocess(use_camera_wb=True, half_size=job == "half", user_flip=0))


def reply(request: tuple[str, bytes]) -> tuple[str | None, Any]:
    """The name of the exception, if any, and the answer."""
    try:
        return None, _answer(*request)
    except ImportError as error:
        return "ImportError", str(error)
    except Exception as error:
        return type(error).__name__, None
