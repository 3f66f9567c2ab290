"""The original wins: a re-saved copy is one photo with it."""

from collections import defaultdict
from dataclasses import replace

from albumtool.api.album import Album
from albumtool.api.loader import AlbumLoader
from albumtool.photos.find import in_path_order
from albumtool.photos.photo import Omission, Photo
from albumtool.signals.resaves import find_resaves


def resaves_in(album: Album, loader: AlbumLoader) -> dict[int, int]:
    return find_resaves(
        album.photos, album.embeddings, album.quality, loader.cache, loader.progress
    )


def originals_of(album: Album, loader: AlbumLoader) -> Album:
    """`album` with its re-saves left out, and their marks on their originals."""
    resaves = resaves_in(album, loader)
    if not resaves:
        return album
    copies = defaultdict(list)
    for row, original in resaves.items():
        copies[album.photos[original].digest].append(album.photos[row])
    marked = {
        p.digest: _with_marks(p, copies[p.digest]) for p in album.photos if p.digest in copies
    }
    kept_for = {album.photos[row].path: album.photos[own].path for row, own in resaves.items()}

    catalog = album.catalog
    files = {p: kept_for[own.path] for p, own in catalog.owners.items() if own.path in kept_for}
    unused = (
        Omission(path, f"{'a' if path in kept_for else 'belongs to a'} re-saved copy of {own}")
        for path, own in files.items()
        if path not in catalog.unused_versions
    )
    photos = tuple(marked.get(p.digest, p) for p in catalog.photos if p.path not in kept_for)
    rest = album.subset([row for row in range(len(album.photos)) if row not in resaves])
    return replace(
        rest,
        photos=tuple(marked.get(photo.digest, photo) for photo in rest.photos),
        places={photo.digest: place for place, photo in enumerate(photos)},
        catalog=replace(
            catalog,
            photos=photos,
            left_out=in_path_order((*catalog.left_out, *unused)),
            unused_versions={**catalog.unused_versions, **files},
        ),
    )


def _with_marks(original: Photo, copies: list[Photo]) -> Photo:
    """Praise and privacy carry over. Rejecting a poor copy says nothing of its original."""
    return replace(
        original,
        stars=original.stars or max(0, *(copy.stars for copy in copies)),
        favourite=original.favourite or any(copy.favourite for copy in copies),
        private=original.private or any(copy.private for copy in copies),
    )
