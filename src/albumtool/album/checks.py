"""Checks of the arguments, made before any photo is embedded."""

from collections.abc import Sequence
from contextlib import suppress
from typing import get_args

from albumtool.album.files import AlbumFiles
from albumtool.album.grouping import Per
from albumtool.album.options import PathLike, optional_path
from albumtool.errors import UsageError
from albumtool.photos.photo import Photo
from albumtool.progress import Progress
from albumtool.summary.mixture import Mixture, load_mixture

_LONGEST_QUERY = 300  # about as much as the text model reads


def check_k_and_out(k: int | None, out: PathLike | None, **needing_out: bool) -> None:
    if k is not None and k < 1:
        raise UsageError(f"--k must be 1 or more, not {k}")
    if out == "":
        raise UsageError("--out is empty; give a folder")
    check_needs("--out FOLDER", out, **needing_out)


def check_needs(needed: str, given: object, **options: object) -> None:
    for name, value in options.items():
        if value is not None and value is not False and (given is None or given is False):
            raise UsageError(f"--{name.replace('_', '-')} needs {needed}")


def check_words(words: str | None, what: str = "--about") -> None:
    if words is not None and not any(map(str.isalnum, words)):
        raise UsageError(f'{what} needs a few words, such as "the children"')
    if words is not None and len(words) > _LONGEST_QUERY:
        raise UsageError(
            f"{what} is over the limit of {_LONGEST_QUERY} characters; use fewer words"
        )


def check_per(per: str | None) -> None:
    if per not in (None, *get_args(Per)):
        raise UsageError(f"--per must be {', '.join(get_args(Per))}")


def check_top(top: int | None) -> None:
    if top is not None and top < 1:
        raise UsageError(f"--top must be 1 or more, not {top}")


def check_room(kept: int, k: int) -> None:
    if kept > k:
        raise UsageError(f"{kept} photos are to be kept, but --k is {k}; raise --k or keep fewer")


def usable_mixture(file: PathLike | None) -> Mixture:
    mixture = load_mixture(optional_path(file))
    if mixture.word_kinds:
        from albumtool.signals.visual_words import check_words_available

        check_words_available(mixture.word_kinds)
    return mixture


def file_sizes(found: AlbumFiles) -> list[int]:
    """Less likely exact copies: the check must not refuse an album that fits."""
    files = set()
    for path in (*found.listing.stills, *found.listing.videos):
        with suppress(OSError):  # reading the album reports it
            files.add((path.name, path.stat().st_size))
    return [size for _, size in files]


def note_undated(album: str, photos: Sequence[Photo], progress: Progress) -> None:
    undated = sum(photo.taken is None for photo in photos)
    if 10 * undated > len(photos):
        progress.note(
            f"{album}: {undated:,} of {len(photos):,} photos have no date. To date them, put it in "
            "their folder's name, as in '2015-08-14 Lake', or keep an export's JSON or CSV files"
        )
