"""A fingerprint of a picture's pixels, by which it is known again after its tags change."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

from albumtool.arrays import Floats
from albumtool.indexing.cache import Cache
from albumtool.indexing.extract import Extractor
from albumtool.indexing.quality import Quality


def fingerprint(quality: Floats) -> str:
    """The quality measures are exact functions of the pixels, and are cached for every photo.

    Plain frames, and videos with no poster, all measure the same, and so get none.
    """
    return hashlib.sha256(quality.tobytes()).hexdigest()[:16] if quality[Quality.CONTRAST] else ""


def fingerprints_at(paths: Sequence[Path], cache: Cache) -> dict[Path, str]:
    extractor = Extractor(None, cache)
    extractor.extract(paths, set(paths))
    lacking = extractor.lacking_pixels(extractor.digests.values())
    readable = {path: digest for path, digest in extractor.digests.items() if digest not in lacking}
    return {path: fingerprint(extractor.quality([digest])[0]) for path, digest in readable.items()}
