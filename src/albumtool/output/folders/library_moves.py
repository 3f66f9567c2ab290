"""Following what the user renamed or moved inside an organized library."""

import os
import posixpath
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from albumtool.output.folders.contents import Contents
from albumtool.output.folders.destination import Destination
from albumtool.output.folders.file_names import names_under, stem_of
from albumtool.output.folders.library_by_hand import merged, rehomed
from albumtool.output.folders.manifest import File, Folder, Item, Manifest
from albumtool.photos.inventory import is_plain_folder
from albumtool.photos.names import HIGHLIGHTS, is_clutter
from albumtool.photos.retagged import fingerprint_at


@dataclass(frozen=True)
class OutputListing:
    """Everything in the output by its name there. Links and hidden folders are not entered."""

    files: frozenset[str]
    folders: frozenset[str]

    @classmethod
    def of(cls, output: Contents) -> "OutputListing":
        files, folders = set(), set()
        waiting = [""] if output.path.exists() else []
        while waiting:
            folder = waiting.pop()
            try:
                entries = list(os.scandir(output.path / folder))
            except PermissionError:  # lost+found, or System Volume Information
                continue
            for entry in entries:
                name = posixpath.join(folder, entry.name)
                if is_clutter(entry.name):
                    continue
                if entry.is_dir() and is_plain_folder(entry.stat(follow_symlinks=False)):
                    folders.add(name)
                    waiting.append(name)
                else:
                    files.add(name)
        return cls(frozenset(files), frozenset(folders))


def follow(output: Destination, manifest: Manifest, listing: OutputListing) -> Manifest:
    """`manifest` with each folder and photo where it is now. What is nowhere stays listed."""
    found = _find_pictures(output, manifest.items, listing)
    found |= _find_tagged(output, manifest.items, listing, found)
    renames = _folder_renames(manifest, found, listing)
    items = []
    for index, item in enumerate(manifest.items):
        if renames:
            item = _renamed(item, {name: _after(renames, name) for name in _names(item)})
            item = replace(item, home=renames.get(item.home, item.home))
        if index in found and found[index] != item.main:
            item = _moved_to(item, found[index], listing)
        items.append(item)
    # Where the user merged two events, the one that did not move names the result.
    folders: dict[str, Folder] = {}
    for folder in sorted(manifest.folders, key=lambda folder: folder.path not in renames):
        path = renames.get(folder.path, folder.path)
        folders[path] = (
            merged(replace(folder, path=path), folders[path])
            if path in folders
            else replace(folder, path=path)
        )
    return rehomed(replace(manifest, items=tuple(items), folders=tuple(folders.values())))


def _find_pictures(
    output: Contents, items: Sequence[Item], listing: OutputListing
) -> dict[int, str]:
    """For items whose picture is not under its listed name, the name that it has instead."""
    lost = [
        (index, item, file)
        for index, item in enumerate(items)
        if item.main not in listing.files
        for file in item.files or item.pending
        if file.name == item.main
    ]
    if not lost:
        return {}
    listed = {file.name for item in items for file in item.files + item.pending}
    unlisted = output.by_content(listing.files - listed, [file for _, _, file in lost])

    found = {}
    # A highlight has the bytes of its photo, so each first looks in its own kind of folder.
    for strict in (True, False):
        for index, item, file in sorted(lost, key=lambda each: each[1].role == "highlight"):
            names = [] if index in found else unlisted.get(file.content, [])
            for name in names:
                if not strict or _in_highlights(name) == _in_highlights(item.main):
                    found[index] = name
                    names.remove(name)
                    break
    return found


def _find_tagged(
    output: Destination, items: Sequence[Item], listing: OutputListing, found: dict[int, str]
) -> dict[int, str]:
    """Lost pictures that are elsewhere under their own name, with the same pixels."""
    lost = {
        index: item
        for index, item in enumerate(items)
        if item.picture and item.main not in listing.files and index not in found
    }
    if not lost:
        return {}
    listed = {file.name for item in items for file in item.files + item.pending}
    namesakes = defaultdict(list)
    for name in sorted(listing.files - listed - set(found.values())):
        namesakes[posixpath.basename(name), _in_highlights(name)].append(name)
    known = {item.photo: item.fingerprint for item in items if len(item.fingerprint) > 16}
    candidates = {
        index: names
        for index, item in lost.items()
        if (names := namesakes.get((posixpath.basename(item.main), _in_highlights(item.main))))
    }
    originals = {
        index: Path(picture.source.path)
        for index in candidates
        if lost[index].photo not in known and (picture := lost[index].picture) and picture.source
    }
    paths = {output.path / name for names in candidates.values() for name in names}
    measured = {path: fingerprint_at(path) for path in paths.union(originals.values())}
    tagged = {}
    for index, names in candidates.items():
        wanted = (
            measured.get(originals[index]) if index in originals else known.get(lost[index].photo)
        )
        if name := next(
            (n for n in names if wanted and measured.get(output.path / n) == wanted), ""
        ):
            tagged[index] = name
            names.remove(name)
    return tagged


def _folder_renames(
    manifest: Manifest, found: dict[int, str], listing: OutputListing
) -> dict[str, str]:
    """A folder that is gone has become the one that holds most of what is left of its photos."""
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    for index, name in found.items():
        item = manifest.items[index]
        if item.home not in listing.folders and not item.moved and item.role != "former":
            parent = posixpath.dirname(name)
            votes[item.home][posixpath.dirname(parent) if _in_highlights(name) else parent] += 1

    known: dict[str, Folder] = {folder.path: folder for folder in manifest.folders}
    renames = {}
    for folder in manifest.folders:
        for path, _ in votes[folder.path].most_common(1):
            other = known.get(path)
            if path and (other is None or other.holds == folder.holds == "event"):
                renames[folder.path] = path
                known[path] = other or folder
    return renames


def _after(renames: dict[str, str], name: str) -> str:
    folder = posixpath.dirname(name)
    while folder and folder not in renames:
        folder = posixpath.dirname(folder)
    return renames[folder] + name[len(folder) :] if folder else name


def _names(item: Item) -> list[str]:
    return [*dict.fromkeys([item.main, *(file.name for file in item.files + item.pending)])]


def _renamed(item: Item, names: dict[str, str]) -> Item:
    def rename(files: tuple[File, ...]) -> tuple[File, ...]:
        return tuple(replace(file, name=names[file.name]) for file in files)

    return replace(
        item, main=names[item.main], files=rename(item.files), pending=rename(item.pending)
    )


def _moved_to(item: Item, picture: str, listing: OutputListing) -> Item:
    """A companion stayed behind, or went along under its own name or the picture's new one."""
    folder, base = posixpath.split(picture)
    old = _names(item)
    own = [posixpath.basename(name) for name in old]
    names = {item.main: picture}
    for name, *new in [*zip(old, names_under(stem_of(base), own), own, strict=True)][1:]:
        places = [name, *(posixpath.join(folder, each) for each in new)]
        free = [each for each in places if each not in names.values()]
        names[name] = next((each for each in free if each in listing.files), name)
    return replace(_renamed(item, names), moved=True)


def _in_highlights(name: str) -> bool:
    return posixpath.basename(posixpath.dirname(name)) == HIGHLIGHTS
