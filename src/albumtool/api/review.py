from collections.abc import Iterator
from contextlib import contextmanager

from albumtool.album.checks import check_k_and_out, check_per, check_words
from albumtool.album.files import find_files
from albumtool.album.filters import Filter
from albumtool.album.loader import AlbumLoader
from albumtool.album.options import AlbumSource
from albumtool.album.review.choices_file import choices_path, locked
from albumtool.album.review.session import Review, ReviewSettings
from albumtool.output.pages import slideshow
from albumtool.progress import Progress


@contextmanager
def open_review(
    album: AlbumSource, settings: ReviewSettings, progress: Progress
) -> Iterator[Review]:
    """Checks all that can be checked before any photo is read, which `Review.load` does."""
    check_k_and_out(settings.k, settings.out, jpeg=settings.jpeg, replace=settings.replace)
    check_words(settings.about)
    check_per(settings.per)
    slideshow.check_length(settings.k or 0)
    only = Filter.of(settings.filters)
    with AlbumLoader(settings.options, progress) as loader:
        found = find_files(album)
        with locked(path := choices_path(found, only), found.name):
            yield Review(found, only, path, settings, loader)
