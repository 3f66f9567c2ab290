from pathlib import Path

import numpy as np

from albumtool.api.loader import Reader
from albumtool.api.options import DEFAULTS, AlbumSource, Options, PathLike
from albumtool.errors import UsageError
from albumtool.progress import SILENT, Progress
from albumtool.results import RankedPhoto, Ranking


def rank(
    album: AlbumSource,
    top: int | None = None,
    *,
    html: PathLike | None = None,
    options: Options = DEFAULTS,
    progress: Progress = SILENT,
) -> Ranking:
    """Order the album's photos, or its `top` best, by PETA's attention."""
    if top is not None and top < 1:
        raise UsageError(f"--top must be 1 or more, not {top}")
    with Reader(options, progress) as reader:
        found = reader.find(album)
        model = reader.model()
        if html is not None:
            from albumtool.output.pages import page

            page.check_page_target(Path(html))
        loaded = reader.load(found, model.config.backbone)
    scores = loaded.attention(model)
    best = np.argsort(-scores, kind="stable")[:top]
    photos = tuple(RankedPhoto(loaded.photos[row], float(scores[row])) for row in best)
    ranking = Ranking(**loaded.account, event=loaded.event(model), photos=photos)
    if html is not None:
        page.write_ranking_page(ranking, Path(html), progress)
    return ranking
