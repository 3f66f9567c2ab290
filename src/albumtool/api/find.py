from pathlib import Path
from typing import Unpack

from albumtool.album.checks import check_top, check_words
from albumtool.album.files import find_files
from albumtool.album.filters import Filter, Filters
from albumtool.album.loader import AlbumLoader
from albumtool.album.matches import best_matches
from albumtool.album.options import DEFAULTS, AlbumSource, Options, PathLike
from albumtool.album.picking import sentence_vector
from albumtool.arrays import Floats
from albumtool.errors import AlbumtoolError, UsageError
from albumtool.indexing.extract import Extractor
from albumtool.progress import SILENT, Progress
from albumtool.results import Found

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
        files = find_files(album)
        own, vector = _example(Path(like), loader) if like is not None else (None, None)
        loaded = loader.load(files, only=only)
        vector = sentence_vector(text or "", loader) if vector is None else vector
    found = Found(**loaded.result_fields, matches=best_matches(loaded, vector, top, all, own))
    if html is not None:
        heading = title or text or f"Like {Path(like or '').name}"
        album_pages.write_matches_page(found, Path(html), heading, progress)
    return found


def _example(path: Path, loader: AlbumLoader) -> tuple[str, Floats]:
    if not path.is_file():
        raise UsageError(f"--like needs a photo, and {path} is no file")
    extractor = Extractor(loader.embedder(), loader.cache, loader.progress)
    extractor.extract([path], {path})
    if path in extractor.failures:
        raise AlbumtoolError(f"cannot use {path}: {extractor.failures[path]}")
    return extractor.digests[path], extractor.embeddings([extractor.digests[path]])[0]
