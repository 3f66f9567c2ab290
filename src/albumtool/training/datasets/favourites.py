"""Picks from albums that each hold a folder of favourites."""

import re
from pathlib import Path

from albumtool.errors import AlbumtoolError
from albumtool.photos.names import is_clutter
from albumtool.progress import Progress
from albumtool.system.spelling import as_typed
from albumtool.system.trees import walk
from albumtool.training.datasets.album_search import photo_files
from albumtool.training.datasets.picked_album import PickedAlbum

# "Anna's favourites" and "_best 2" are favourites; "Best man" is not.
_FAVOURITES = re.compile(
    r".*(?<![a-z])(favou?rites?|fave?s|picks|selects|keepers)(?![a-z]).*"
    r"|[^a-z]*(best|best.of|highlights|selected|selection|starred|chosen)[^a-z]*"
)


def picks_from_favourites(root: Path, progress: Progress) -> list[PickedAlbum]:
    albums = []
    for listed in walk(root, is_clutter):
        folder, entries = listed.path, (*listed.subfolders, *listed.others)
        names = [e.name for e in entries if _FAVOURITES.fullmatch(as_typed(e.name)) and e.is_dir()]
        listed.subfolders = [entry for entry in listed.subfolders if entry.name not in names]
        chosen = {folder / name: tuple(photo_files(folder / name)) for name in names}
        if chosen := {favourites: paths for favourites, paths in chosen.items() if paths}:
            name = folder.relative_to(root).as_posix() if folder != root else root.resolve().name
            albums.append(PickedAlbum(name, folder, tuple(chosen.values()), tuple(chosen)))
    if not albums:
        raise AlbumtoolError(
            f"no album in {root} holds a folder of photos called 'favourites'; "
            "make those, or give a CSV file with the columns album,picker,photo"
        )
    above = {parent for album in albums for parent in album.folder.parents}
    for album in albums:
        if album.folder in above:
            progress.warn(f"{album.favourites[0]} is not used: the albums beside it have their own")
    return [album for album in albums if album.folder not in above]
