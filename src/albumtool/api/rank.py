from pathlib import Path
from typing import Unpack

from albumtool.album.checks import check_top
from albumtool.album.filters import Filters
from albumtool.album.options import DEFAULTS, AlbumSource, Options, PathLike
from albumtool.api.load import load
from albumtool.progress import SILENT, Progress
from albumtool.results import Ranking


def rank(
    album: AlbumSource,
    top: int | None = None,
    *,
    html: PathLike | None = None,
    title: str | None = None,
    options: Options = DEFAULTS,
    progress: Progress = SILENT,
    **filters: Unpack[Filters],
) -> Ranking:
    """Order the album's photos, or its `top` best, by PETA's attention."""
    check_top(top)
    if html is not None:
        from albumtool.output.pages import album_pages, page

        page.check_page_target(Path(html))
    loaded = load(album, options=options, progress=progress, **filters)
    ranking = loaded.rank(top)
    if html is not None:
        album_pages.write_ranking_page(ranking, Path(html), title or loaded.title, progress)
    return ranking
