"""An output that holds a library's copies but no manifest, as `mv out/* new/` leaves it."""

import posixpath
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from albumtool.errors import AlbumtoolError
from albumtool.indexing.cache import Cache
from albumtool.library.filing import EVERYDAY, SCREENSHOTS, UNDATED
from albumtool.output.folders.disk import Disk
from albumtool.output.folders.manifest import (
    File,
    Folder,
    Holds,
    Item,
    Manifest,
    Role,
    Source,
    days_in,
    read_manifest,
)
from albumtool.output.folders.observe import Ledger
from albumtool.output.folders.origins import recent_libraries
from albumtool.photos.files import names_in
from albumtool.photos.inventory import Entry, every_file
from albumtool.photos.names import HIGHLIGHTS, PRIVATE_FOLDER, is_photo_or_video
from albumtool.photos.photo import Photo
from albumtool.system.paths import real_path

_NO_EVENT: dict[str, Holds] = dict.fromkeys((EVERYDAY, SCREENSHOTS, PRIVATE_FOLDER), "loose")
_NO_EVENT[UNDATED] = "undated"


def manifest_left_behind(disk: Disk, cache: Cache) -> Manifest | None:
    """That of an earlier output, if most of the pictures here are those that have left it."""
    if not (disk.files and (here := _pictures(every_file(disk.path).files))):
        return None
    parent = Path(real_path(disk.path)).parent
    beside = (parent / name for name in names_in(parent))
    for folder in (*map(Path, recent_libraries(cache)), parent, *beside):
        with suppress(AlbumtoolError):
            manifest = read_manifest(folder)
            if manifest is None or manifest.kind != "library":
                continue
            listed = [(item, _key(item)) for item in manifest.items]
            if 2 * len(here.intersection(key for _, key in listed)) <= len(here):
                continue
            stayed = _pictures(every_file(folder, apart=disk.path).files)
            if 2 * len(here & stayed) < len(here):
                # What stayed there was not deleted, and is copied here like any new photo.
                return replace(manifest, items=tuple(i for i, key in listed if key not in stayed))
    return None


def _pictures(files: Sequence[Entry]) -> set[tuple[str, int]]:
    return {(file.path.name, file.size) for file in files if is_photo_or_video(file.path.name)}


def _key(item: Item) -> tuple[str, int]:
    return posixpath.basename(item.main), item.picture.size if item.picture else -1


def adopt(ledger: Ledger, photos: Sequence[Photo]) -> None:
    """Lists the files here that are copies of new `photos`. They stay the user's own."""
    disk, manifest = ledger.disk, ledger.manifest
    listed = {file.name for item in manifest.items for file in item.files}
    unlisted = sorted(name for name in disk.files.keys() - listed if "/" in name)
    known = {item.photo for item in manifest.items}
    by_size: dict[int, dict[str | None, Photo]] = defaultdict(dict)
    for photo in (photo for photo in photos if unlisted and photo.digest not in known):
        with suppress(OSError):
            by_size[photo.path.stat().st_size][photo.digest] = photo
    items: dict[tuple[str, Role], Item] = {}
    folders = {folder.path: folder for folder in manifest.folders}
    for name in filter(is_photo_or_video, unlisted):
        size, home = disk.files[name].st_size, posixpath.dirname(name)
        if not (size in by_size and (original := by_size[size].get(disk.digest(name)))):
            continue
        role: Role = "highlight" if home.endswith(f"/{HIGHLIGHTS}") else "photo"
        home = home.removesuffix(f"/{HIGHLIGHTS}")
        file = File(name, "copy", Source(real_path(original.path), size, original.digest))
        item = Item(original.digest, role, name, (file,), home, moved=True, adopted=True)
        items.setdefault((original.digest, role), item)
        holds = _NO_EVENT.get(home.partition("/")[0], "event")
        folder = Folder(home, home, holds, by_hand=holds == "event", days=days_in(home))
        folders.setdefault(home, folder)
    every = (*manifest.items, *items.values())
    ledger.manifest = replace(manifest, items=every, folders=tuple(folders.values()))
