from pathlib import Path
from typing import Unpack

from albumtool.album.checks import check_top, check_words
from albumtool.album.files import find_files
from albumtool.album.filters import Filter, Filters
from albumtool.album.loader import AlbumLoader
from albumtool.album.matches import best_matches, named_by
from albumtool.album.options import DEFAULTS, AlbumSource, Options, PathLike
from albumtool.album.picking import sentence_vector
from albumtool.errors import UsageError
from albumtool.progress import SILENT, Progress
from albumtool.results import Found, Match

DEFAULT_TOP = 20


def find(
    text: str | None,
    album: AlbumSource,
    *,
    like: PathLike | None = None,
    top: int | None = None,
    all: bool = False,
    html: PathLike | None = None,
    title: str | None = None,
    options: Options = DEFAULTS,
    progress: Progress = SILENT,
    **filters: Unpack[Filters],
) -> Found:
    """The photos that `text` names or describes or, if that is None, that are `like` a photo.

    With `all`, the nearest come back whether or not they match. `top` is 20 by default. Given
    only `person` or `without`, it is all the photos that pass, in the order taken.
    """
    only = Filter.of(filters)
    is_only_who = text is None and like is None
    if (text is not None and like is not None) or (is_only_who and not (only and only.asks_who)):
        raise UsageError("give a few words, --like PHOTO or --person WHO, but not the first two")
    check_words(text, "the search")
    check_top(top)
    if like is not None and not Path(like).is_file():
        raise UsageError(f"--like needs a photo, and {like} is no file")
    if html is not None:
        from albumtool.output.pages import album_pages, page

        page.check_page_target(Path(html))
    with AlbumLoader(options, progress) as loader:
        files = find_files(album)
        own, columns = (None, {}) if like is None else loader.example(Path(like))
        loaded = loader.load(files, only=only, for_picking=False)
        if is_only_who:
            every = [Match(photo, 1.0) for photo in loaded.catalog.photos if not photo.is_withheld]
            matches, total = tuple(every[:top]), len(every)
        else:
            vector = columns["embeddings"][0] if columns else sentence_vector(text or "", loader)
            is_named = named_by(text or "", loaded, loader.cache)
            matches, total = best_matches(loaded, vector, top or DEFAULT_TOP, all, own, is_named)
    found = Found(**loaded.result_fields, matches=matches, total=total)
    if html is not None:
        heading = title or text or (f"Like {Path(like).name}" if like else "People")
        album_pages.write_matches_page(found, Path(html), heading, progress)
    return found
