"""Checks of the arguments, made before any photo is embedded."""

from collections.abc import Sequence
from contextlib import suppress

from albumtool.api.loader import AlbumFiles, optional_path
from albumtool.api.options import PathLike
from albumtool.errors import UsageError
from albumtool.photos.photo import Photo
from albumtool.progress import Progress
from albumtool.summary.mixture import Mixture, load_mixture


def check_k_and_out(k: int | None, out: PathLike | None, **needing_out: bool) -> None:
    if k is not None and k < 1:
        raise UsageError(f"--k must be 1 or more, not {k}")
    if out == "":
        raise UsageError("--out is empty; give a folder")
    for name, given in needing_out.items():
        if given and out is None:
            raise UsageError(f"--{name} needs --out FOLDER")


def check_about(about: str | None) -> None:
    if about is not None and not about.strip():
        raise UsageError('--about needs a few words, such as --about "the children"')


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
