import os

from albumtool.album.cleaning.session import Cleaner, folders_to_clean
from albumtool.album.loader import AlbumLoader
from albumtool.album.options import DEFAULTS, AlbumSource, Options, SeveralPaths
from albumtool.errors import UsageError
from albumtool.output.set_aside import holding, move_back
from albumtool.progress import SILENT, Progress
from albumtool.results import Cleaning


def clean(
    album: AlbumSource,
    *,
    yes: bool = False,
    undo: bool = False,
    options: Options = DEFAULTS,
    progress: Progress = SILENT,
) -> Cleaning:
    """With `yes`, move the extras of `duplicates` to `Set aside` in their folder. Deletes nothing.

    With `undo`, move the last batch back. `album` is one or several folders.
    """
    if yes == undo:
        raise UsageError("give either --yes, to set the extras aside, or --undo")
    folders = SeveralPaths(folders_to_clean(album))
    name = os.fspath(album) if isinstance(album, str | os.PathLike) else folders.name
    if undo:
        with holding(folders):
            moves, skipped = move_back(folders)
    else:
        cleaner = open_cleaner(folders if len(folders) > 1 else folders[0], options, progress, True)
        moves, refused = cleaner.set_aside(progress)
        skipped = [*cleaner.catalog.skipped, *refused]
    return Cleaning(album=name, moved=tuple(moves), skipped=tuple(skipped))


def open_cleaner(
    album: AlbumSource, options: Options, progress: Progress, only_copies: bool = False
) -> Cleaner:
    with AlbumLoader(options, progress) as loader:
        return Cleaner(album, loader, only_copies)
