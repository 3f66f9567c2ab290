from pathlib import Path
from typing import Unpack

import numpy as np

from albumtool.api.album import Album
from albumtool.api.checks import check_top, check_words
from albumtool.api.filters import Filter, Filters
from albumtool.api.loader import AlbumLoader
from albumtool.api.options import DEFAULTS, AlbumSource, Options, PathLike
from albumtool.api.picking import sentence_vector
from albumtool.arrays import Floats
from albumtool.errors import AlbumtoolError, UsageError
from albumtool.indexing.extract import Extractor
from albumtool.progress import SILENT, Progress
from albumtool.results import Found, Match
from albumtool.signals.matching import cosines_to, matches_a_photo, matches_words

DEFAULT_TOP = 20


def find(
    text: str | None,
    album: AlbumSource,
    *,
    like: PathLike | None = None,
    top: int = DEFAULT_TOP,
    all: bool = False,
    html: PathLike | None = None,
    title: str | None = None,
    options: Options = DEFAULTS,
    progress: Progress = SILENT,
    **filters: Unpack[Filters],
) -> Found:
    """The photos that show what `text` says or, if that is None, what the photo `like` shows.

    With `all`, the nearest come back whether or not they match.
    """
    if (text is None) == (like is None):
        raise UsageError("give either a few words or --like PHOTO")
    check_words(text, "the search")
    check_top(top)
    only = Filter.of(filters)
    if html is not None:
        from albumtool.output.pages import album_pages, page

        page.check_page_target(Path(html))
    with AlbumLoader(options, progress) as loader:
        files = loader.find(album)
        own, vector = _example(Path(like), loader) if like is not None else (None, None)
        loaded = loader.load(files, only=only)
        vector = sentence_vector(text or "", loader) if vector is None else vector
    found = Found(**loaded.result_fields, matches=best_matches(loaded, vector, top, all, own))
    if html is not None:
        heading = title or text or f"Like {Path(like or '').name}"
        album_pages.write_matches_page(found, Path(html), heading, progress)
    return found


def best_matches(
    album: Album, vector: Floats, top: int, nearest: bool = False, example: str | None = None
) -> tuple[Match, ...]:
    """`example` is the digest of the photo that `vector` is of, which is no match for itself."""
    rows = np.flatnonzero([not p.is_withheld and p.digest != example for p in album.photos])
    cosines = cosines_to(vector, album.embeddings)[rows]
    order = np.argsort(-cosines, kind="stable")
    if not nearest:
        order = order[(matches_a_photo if example else matches_words)(cosines)[order]]
    return tuple(Match(album.photos[rows[at]], float(cosines[at])) for at in order[:top])


def _example(path: Path, loader: AlbumLoader) -> tuple[str, Floats]:
    if not path.is_file():
        raise UsageError(f"--like needs a photo, and {path} is no file")
    extractor = Extractor(loader.embedder(), loader.cache, loader.progress)
    extractor.extract([path], {path})
    if path in extractor.failures:
        raise AlbumtoolError(f"cannot use {path}: {extractor.failures[path]}")
    return extractor.digests[path], extractor.embeddings([extractor.digests[path]])[0]
