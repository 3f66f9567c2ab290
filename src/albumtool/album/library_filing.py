"""From a loaded library, and what its output already holds, to a folder for each photo."""

from collections.abc import Collection
from dataclasses import replace
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from albumtool.album.album import Album, UnusableAlbum
from albumtool.album.files import find_files
from albumtool.album.loader import AlbumLoader
from albumtool.library.filing import (
    Filing,
    FolderContents,
    folders_outside_events,
    join_written,
    regrouped,
)
from albumtool.library.owners_folders import folder_below, with_owners_folders
from albumtool.library.split import filing_by_split
from albumtool.output.folders.file_names import safe_name
from albumtool.output.folders.library_folder import LibraryFolder
from albumtool.photos.catalog import content_order
from albumtool.photos.columns import column
from albumtool.photos.find import Listing
from albumtool.photos.metadata.dates import seconds_between
from albumtool.photos.photo import Photo, Video
from albumtool.signals.junk import SCREENS_AND_PAPER

_DEEPEST = 3  # folders kept under Undated; more could pass Windows' limit on a path


def file_library(
    library: Album,
    listing: Listing,
    folder: LibraryFolder | None,
    regroup: bool,
    loader: AlbumLoader,
) -> Filing:
    photos, embeddings, junk = library.photos, library.embeddings, _junk(library)
    written, gone = None, set()
    if folder:
        written = folder.written(photos, library.catalog.fingerprints)
        photos = tuple(
            replace(p, private=True) if p.digest in written.private else p for p in photos
        )
        new = [photo for photo in photos if photo.digest not in written.homes]
        if not regroup and all(photo.private for photo in new):  # each keeps the folder that it has
            return join_written(Filing((), photos, ()), written)
        if not regroup and (earlier := _earlier_photos(library, new, folder, loader)):
            gone = {photo.digest for photo in earlier.photos}
            photos = (*photos, *earlier.photos)
            embeddings = np.concatenate([embeddings, earlier.embeddings])
            junk = np.concatenate([junk, _junk(earlier)])
            order = content_order(photos)
            photos, embeddings, junk = (
                tuple(photos[i] for i in order),
                embeddings[order],
                junk[order],
            )

    split = filing_by_split(photos, embeddings, junk)
    if not listing.ignores_folders:
        split = with_owners_folders(split, listing.tops, library.catalog.unused_versions, gone)
    if written is None:
        return split
    return regrouped(split, written) if regroup else join_written(split, written, gone)


def other_folders(filing: Filing, library: Album, listing: Listing) -> list[FolderContents]:
    """For the photos and videos that are in no event."""
    is_paper = np.isin(_junk(library), SCREENS_AND_PAPER)
    screenshots = set(compress(column(library.photos, "digest"), is_paper))

    def own_folder(photo: Photo) -> list[str]:
        parts = () if listing.ignores_folders else folder_below(listing.tops, photo.path)
        return [safe_name(part) for part in parts[-_DEEPEST:]]

    return folders_outside_events((*filing.loose, *filing.undated), screenshots, own_folder)


def _junk(album: Album) -> NDArray[np.str_]:
    """One dark or blurred frame says nothing of a video."""
    return np.where([isinstance(each, Video) for each in album.photos], "", album.junk)


def _earlier_photos(
    library: Album, new: Collection[Photo], folder: LibraryFolder, loader: AlbumLoader
) -> Album | None:
    """The copies from around the new photos' days whose originals are gone, as after a card was
    wiped. The new photos may be more of their events."""
    present = {photo.digest for photo in library.photos}
    dated = [(photo.taken, photo.moment) for photo in new if photo.taken and photo.moment]
    copies = folder.copies_around({taken.date() for taken, _ in dated}, present)
    if not copies:
        return None
    try:
        found = find_files(copies).read_with(with_videos=True)
        album = loader.quietly().load(found, with_resaves=True, for_picking=False)
    except UnusableAlbum:
        return None
    album = album.subset(
        [r for r, p in enumerate(album.photos) if p.taken and p.digest not in present]
    )
    walls = np.array([seconds_between(taken, dated[0][0]) for taken, _ in dated])

    def on_the_librarys_clock(photo: Photo) -> Photo:
        wall = seconds_between(photo.taken or dated[0][0], dated[0][0])
        nearest = int(np.abs(walls - wall).argmin())
        return replace(photo, moment=dated[nearest][1] + wall - float(walls[nearest]))

    return (
        replace(album, photos=tuple(map(on_the_librarys_clock, album.photos)))
        if album.photos
        else None
    )
