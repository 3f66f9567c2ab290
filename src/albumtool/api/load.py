from collections.abc import Iterable, Iterator
from typing import Unpack

from albumtool.album.checks import (
    check_k_and_out,
    check_per,
    check_top,
    check_words,
    usable_mixture,
)
from albumtool.album.constraints import Constraints
from albumtool.album.files import AlbumFiles, find_files
from albumtool.album.filters import Filter, Filters
from albumtool.album.grouping import Per
from albumtool.album.loader import AlbumLoader
from albumtool.album.options import DEFAULTS, AlbumSource, Options, PathLike
from albumtool.album.picking import DEFAULT_K, Request
from albumtool.album.summary_of import summary_of
from albumtool.album.titles import title_of
from albumtool.photos.photo import Photo
from albumtool.progress import SILENT, Progress
from albumtool.results import Classification, RankedPhoto, Ranking, Summary
from albumtool.signals.marks import ranked


def load(
    album: AlbumSource,
    *,
    options: Options = DEFAULTS,
    progress: Progress = SILENT,
    **filters: Unpack[Filters],
) -> "LoadedAlbum":
    """Read an album once, to ask it many things."""
    only = Filter.of(filters)
    with AlbumLoader(options, progress) as loader:
        return LoadedAlbum(find_files(album), loader, only)


class LoadedAlbum:
    """An album as it was when `load` read it. Its methods answer as the functions of their names.

    They open no photo again, other than for a mixture that uses visual words.
    """

    def __init__(self, files: AlbumFiles, loader: AlbumLoader, only: Filter | None) -> None:
        self._files, self._only = files, only
        self._options, self._progress = loader.options, loader.progress
        self._model = loader.model()
        self._album = loader.load(files, self._model.config.backbone, only)

    @property
    def photos(self) -> tuple[Photo, ...]:
        """In the order taken."""
        return tuple(self._album.catalog.photos)

    def __iter__(self) -> Iterator[Photo]:
        """So that any function takes it as the list of its photos."""
        return iter(self.photos)

    @property
    def title(self) -> str:
        """The folder's name without its date, or else the occasion and place."""
        with AlbumLoader(self._options, self._progress) as loader:
            return title_of(self._album, self._model, loader.cache)

    def classify(self) -> Classification:
        return self._album.classification(self._model)

    def rank(self, top: int | None = None) -> Ranking:
        check_top(top)
        album = self._album
        scores = album.attention(self._model)
        best = ranked(album.photos, scores)[:top]
        photos = tuple(RankedPhoto(album.photos[row], float(scores[row])) for row in best)
        return Ranking(**album.named_fields(self._model), photos=photos)

    def summarize(
        self,
        k: int | None = None,
        *,
        keep: Iterable[PathLike] = (),
        exclude: Iterable[PathLike] = (),
        about: str | None = None,
        mixture: PathLike | None = None,
        per: Per | None = None,
    ) -> Summary:
        check_k_and_out(k, None)
        check_words(about)
        check_per(per)
        k = k or (1 if per else DEFAULT_K)
        constraints = Constraints(self._files, keep, exclude, self._progress)
        request = Request(
            k, usable_mixture(mixture), *constraints.digests(self._album), about=about
        )
        with AlbumLoader(self._options, self._progress) as loader:
            return summary_of(self._album, self._model, request, loader, per, self._only)
