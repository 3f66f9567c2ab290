"""Which originals have no identical copy, by content alone."""

from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path

from albumtool.photos.inventory import Entry
from albumtool.progress import Progress
from albumtool.system.workers import core_count, map_ahead

_MOST_THREADS = 4  # more would only make a hard disk seek
_BATCH = 64  # small files go to a thread together, or handing them over would take longest
_BATCH_BYTES = 8 << 20


def without_copy(
    originals: Sequence[Entry],
    copies: Sequence[Entry],
    digest: Callable[[Path], str | None],
    progress: Progress,
) -> list[Entry]:
    """`digest` gives None for an unreadable file. It is asked only for sizes on both sides."""
    sizes = {copy.size for copy in copies}
    candidates = [original for original in originals if original.size in sizes]
    digests = _digests(candidates, digest, progress, "Checking the originals")
    sizes = {original.size for original in candidates}
    alike = [copy for copy in copies if copy.size in sizes]
    copied = set(_digests(alike, digest, progress, "Checking the copies").values()) - {None}
    return [original for original in originals if digests.get(original.path) not in copied]


def _digests(
    files: Sequence[Entry], digest: Callable[[Path], str | None], progress: Progress, task: str
) -> dict[Path, str | None]:
    batches: list[list[Path]] = []
    room = 0
    for file in files:
        if room <= 0 or len(batches[-1]) == _BATCH:
            batches.append([])
            room = _BATCH_BYTES
        batches[-1].append(file.path)
        room -= file.size
    digests: dict[Path, str | None] = {}
    threads = min(core_count(), _MOST_THREADS)
    with closing(map_ahead(lambda some: {p: digest(p) for p in some}, batches, threads)) as results:
        for result in results:
            digests |= result
            progress.advance(task, len(digests), len(files))
    return digests
