"""Reading photos in a process that may crash, and finding the photo that made it.

Ray retries the batch of a worker that dies without limit, so a worker must outlive its photos.
"""

from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np

from albumtool.backbone.embedder import Embedder
from albumtool.errors import AlbumtoolError
from albumtool.indexing.cache import Cache
from albumtool.indexing.extract import Extractor
from albumtool.indexing.face_finder import FaceFinder
from albumtool.indexing.reading import Reading
from albumtool.system.processes import OtherProcess, ProcessLost


class GuardedReader:
    def __init__(self, embedder: Embedder | None, faces: FaceFinder | None = None) -> None:
        self._process = OtherProcess(partial(_read, embedder, faces))

    def read(self, paths: Sequence[Path]) -> list[Reading]:
        with suppress(ProcessLost):
            return self._ask(paths)
        try:
            self._ask([])
        except ProcessLost:
            raise AlbumtoolError("albumtool crashes there even without a photo") from None
        return [self._alone(path) for path in paths]

    def _alone(self, path: Path) -> Reading:
        with suppress(ProcessLost):
            return self._ask([path])[0]
        return Reading(path, failure="it crashed the worker, both in a batch and alone")

    def _ask(self, paths: Sequence[Path]) -> list[Reading]:
        answer = self._process.ask(paths)
        if isinstance(answer, str):
            raise AlbumtoolError(answer)
        return answer


def _read(
    embedder: Embedder | None, faces: FaceFinder | None, paths: Sequence[Path]
) -> list[Reading] | str:
    """The readings, or an error's message. Given no photo, it tries the model on a blank one."""
    readings: list[Reading] = []
    try:
        if embedder and not paths:
            side = embedder.backbone.side
            deque(embedder.embed([np.zeros((side, side, 3), np.uint8)]))
        extractor = Extractor(embedder, Cache(enabled=False), faces=faces)
        extractor.get_ready()
        extractor.read(paths, set(paths) if embedder else (), readings.append)
    except (AlbumtoolError, RuntimeError, ImportError) as error:  # the node's fault, not a photo's
        return str(error) or type(error).__name__
    return readings
