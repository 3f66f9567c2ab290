"""An output that holds a library's copies but no manifest, as `mv out/* new/` leaves it."""

import json
import posixpath
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from albumtool.errors import AlbumtoolError
from albumtool.indexing.cache import ORIGINS, Cache
from albumtool.library.filing import EVERYDAY, SCREENSHOTS, UNDATED
from albumtool.output.folders.destination import Destination
from albumtool.output.folders.library_moves import OutputListing
from albumtool.output.folders.manifest import (
    File,
    Folder,
    Holds,
    Item,
    Manifest,
    Source,
    days_in,
    read_manifest,
)
from albumtool.output.folders.originals import real
from albumtool.paths import real_path
from albumtool.photos.files import names_in
from albumtool.photos.inventory import Entry, every_file
from albumtool.photos.names import HIGHLIGHTS, PRIVATE_FOLDER, is_photo_or_video
from albumtool.photos.photo import Photo

_KEY = "libraries"
_REMEMBERED = 20
_NO_EVENT: dict[str, Holds] = dict.fromkeys((EVERYDAY, SCREENSHOTS, PRIVATE_FOLDER), "loose")
_NO_EVENT[UNDATED] = "undated"


def remember_library(out: Path, cache: Cache) -> None:
    known = _remembered(cache)
    if (latest := real_path(out)) not in known[:1]:
        paths = [*dict.fromkeys([latest, *known])][:_REMEMBERED]
        cache.put(ORIGINS, _KEY, json.dumps(paths).encode())


def _remembered(cache: Cache) -> list[str]:
    return json.loads(cache.get(ORIGINS, [_KEY]).get(_KEY, b"[]"))


def manifest_left_behind(output: Destination, listing: OutputListing) -> Manifest | None:
    """That of an earlier output, if most of the pictures here are those that have left it."""
    here = _pictures(every_file(output.path).files) if listing.files else set()
    for folder in _earlier_outputs(output) if here else ():
        with suppress(AlbumtoolError):
            manifest = read_manifest(folder)
            if manifest is None or manifest.kind != "library":
                continue
            listed = [(item, _key(item)) for item in manifest.items]
            if 2 * len(here.intersection(key for _, key in listed)) <= len(here):
                continue
            stayed = _pictures(every_file(folder, apart=output.path).files)
            if 2 * len(here & stayed) < len(here):
                # What stayed there was not deleted, and is copied here like any new photo.
                return replace(manifest, items=tuple(i for i, key in listed if key not in stayed))
    return None


def _pictures(files: Sequence[Entry]) -> set[tuple[str, int]]:
    return {(file.path.name, file.size) for file in files if is_photo_or_video(file.path.name)}


def _key(item: Item) -> tuple[str, int]:
    return posixpath.basename(item.main), item.picture.size if item.picture else -1


def _earlier_outputs(output: Destination) -> Iterator[Path]:
    parent = real(output.path).parent
    yield from map(Path, _remembered(output.cache))
    yield from (parent, *(parent / name for name in names_in(parent)))


def adopt(output: Destination, listing: OutputListing, photos: Sequence[Photo]) -> Manifest:
    """A manifest for the files here that are copies of `photos`. They stay the user's own."""
    by_size: dict[int, dict[str, Photo]] = defaultdict(dict)
    for photo in photos if listing.files else ():
        with suppress(OSError):
            by_size[photo.path.stat().st_size][photo.digest] = photo
    items: dict[tuple[str, bool], Item] = {}
    folders = {}
    for name in sorted(filter(is_photo_or_video, listing.files)):
        status, home = output.status(name), posixpath.dirname(name)
        alike = (
            by_size.get(status.st_size)
            if status and not (output.path / name).is_symlink()
            else None
        )
        original = alike.get(output.digests.remembered(output.path / name) or "") if alike else None
        if not (status and original and home):
            continue
        is_highlight = posixpath.basename(home) == HIGHLIGHTS and "/" in home
        home = posixpath.dirname(home) if is_highlight else home
        source = Source(real_path(original.path), status.st_size, original.digest)
        file = File(name, "copy", source, source.size, source.digest)
        item = Item(source.digest, "photo", name, (file,), home=home, moved=True, adopted=True)
        item = replace(item, role="highlight") if is_highlight else item
        items.setdefault((source.digest, is_highlight), item)
        holds = _NO_EVENT.get(home.partition("/")[0], "event")
        folders[home] = Folder(home, home, holds, by_hand=holds == "event", days=days_in(home))
    return Manifest("library", "", tuple(items.values()), folders=tuple(folders.values()))
