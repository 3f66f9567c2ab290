from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal

import numpy as np

from albumtool.api.album import Album
from albumtool.api.loader import AlbumLoader
from albumtool.api.options import DEFAULTS, AlbumSource, Options
from albumtool.api.originals import resaves_in
from albumtool.indexing.quality import Quality
from albumtool.photos.names import natural_key
from albumtool.progress import SILENT, Progress
from albumtool.results import DuplicateGroup, Duplicates
from albumtool.signals.bursts import find_bursts
from albumtool.signals.marks import praise
from albumtool.summary.preferences import Preferences

_Kind = Literal["exact", "resaved", "burst"]


def duplicates(
    album: AlbumSource,
    *,
    bursts: bool = False,
    options: Options = DEFAULTS,
    progress: Progress = SILENT,
) -> Duplicates:
    """Exact copies, re-saves and, with `bursts`, near-identical shots. Deletes nothing."""
    with AlbumLoader(options, progress) as loader:
        loaded = loader.load(loader.find(album).read_with(with_videos=True))
        resaves = resaves_in(loaded, loader)
    paths = [photo.path for photo in loaded.photos]
    kept_for: dict[Path, tuple[Path, _Kind]] = {
        copy: (kept, "exact") for copy, kept in loaded.catalog.exact_copies.items()
    }
    kept_for |= {paths[row]: (paths[original], "resaved") for row, original in resaves.items()}
    for best, *others in _bursts(loaded, resaves) if bursts else ():
        kept_for |= {paths[row]: (paths[best], "burst") for row in others}

    # A copy of an extra is an extra of what that gives way to. The loosest likeness names a group.
    extras: dict[Path, list[Path]] = defaultdict(list)
    kinds: dict[Path, set[_Kind]] = defaultdict(set)
    for path, (keep, kind) in kept_for.items():
        while keep in kept_for:
            keep, kind = kept_for[keep]
        extras[keep].append(path)
        kinds[keep].add(kind)
    order: tuple[_Kind, ...] = ("burst", "resaved", "exact")
    groups = (
        DuplicateGroup(
            min(kinds[keep], key=order.index), keep, _in_order(extras[keep]), _size(extras[keep])
        )
        for keep in _in_order([*extras])
    )
    return Duplicates(**loaded.result_fields, groups=tuple(groups))


def _bursts(album: Album, resaves: dict[int, int]) -> Iterator[list[int]]:
    """Each with the shot to keep first."""
    stills = [
        r for r, p in enumerate(album.photos) if p.digest in album.places and r not in resaves
    ]
    rows = np.array(sorted(stills, key=lambda row: album.places[album.photos[row].digest]), int)
    marks = np.array([praise(photo) - photo.is_withheld for photo in album.photos])
    sharpness = album.quality[:, Quality.SHARPNESS]
    standing = Preferences(marks=marks, sharpness=sharpness).standing(album.appeal)
    for burst in find_bursts(album.embeddings[rows], album.seconds[rows]):
        yield sorted(rows[burst].tolist(), key=lambda row: -standing[row])


def _in_order(paths: Sequence[Path]) -> tuple[Path, ...]:
    return tuple(sorted(paths, key=lambda path: natural_key(str(path))))


def _size(paths: Sequence[Path]) -> int:
    total = 0
    for path in paths:
        with suppress(OSError):
            total += path.stat().st_size
    return total
