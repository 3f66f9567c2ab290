"""Following what the owner renamed, moved, split or merged inside an output folder."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from albumtool.output.folders.disk import Disk
from albumtool.output.folders.file_names import names_under, stem_of
from albumtool.output.folders.manifest import File, Folder, Item, Manifest, spanning
from albumtool.photos.names import HIGHLIGHTS, PRIVATE_FOLDER
from albumtool.system.paths import link_target

_LEAST_FOR_AN_EVENT = 2
_LEAST_FOR_A_MERGE = 3  # fewer are a correction, which says nothing of the whole event
_MOST_DONORS = 2  # a folder filled from more events is a collection, such as "To print"


def follow(disk: Disk, manifest: Manifest) -> Manifest:
    """`manifest` with each folder and photo where it is now. What is nowhere stays listed."""
    lost = {
        index: file
        for index, item in enumerate(manifest.items)
        if item.main not in disk.files
        for file in item.files or item.pending
        if file.name == item.main
    }
    if not lost:
        return manifest
    listed = {file.name for item in manifest.items for file in item.files + item.pending}
    unlisted = sorted(disk.files.keys() - listed, key=lambda name: (name.count("/"), name))
    found = _by_content(disk, manifest.items, lost, unlisted)
    taken = set(found.values())
    lost = {index: file for index, file in lost.items() if index not in found}
    found |= _by_picture_data(disk, manifest.items, lost, [n for n in unlisted if n not in taken])
    renames = _folder_renames(manifest, found, disk)
    items = []
    for index, item in enumerate(manifest.items):
        if renames:
            item = _renamed(item, {name: _after(renames, name) for name in _names(item)})
            item = replace(item, home=renames.get(item.home, item.home))
        if index in found and found[index] != item.main:
            item = _moved_to(item, found[index], disk)
        items.append(item)
    # Where the user merged two events, the one that did not move names the result.
    folders: dict[str, Folder] = {}
    for folder in sorted(manifest.folders, key=lambda folder: folder.path not in renames):
        path = renames.get(folder.path, folder.path)
        folders[path] = (
            _merged(replace(folder, path=path), folders[path])
            if path in folders
            else replace(folder, path=path)
        )
    return _rehomed(replace(manifest, items=tuple(items), folders=tuple(folders.values())))


def _by_content(
    disk: Disk, items: Sequence[Item], lost: dict[int, File], unlisted: list[str]
) -> dict[int, str]:
    """The name that each lost picture has now, by its item's index."""
    sizes = {file.size for file in lost.values() if file.form != "link"}
    names = defaultdict(list)
    for name in unlisted:
        digest = disk.digest(name) if disk.files[name].st_size in sizes else None
        names[digest or link_target(disk.path / name)].append(name)
    found: dict[int, str] = {}
    # A highlight has the bytes of its photo, so each first looks in its own kind of folder.
    for strict in (True, False):
        for index in sorted(lost.keys() - found, key=lambda i: (items[i].role == "highlight", i)):
            file = lost[index]
            alike = names.get(file.content[1] if file.form == "link" else file.digest, [])
            for name in alike:
                if not strict or _in_highlights(name) == _in_highlights(file.name):
                    found[index] = name
                    alike.remove(name)
                    break
    return found


def _by_picture_data(
    disk: Disk, items: Sequence[Item], lost: dict[int, File], unlisted: list[str]
) -> dict[int, str]:
    """Lost pictures that are elsewhere under their own name, and were tagged."""

    def fingerprint(path: Path) -> str:
        header = disk.digests.header(path)
        return header.picture if header else ""

    namesakes = defaultdict(list)
    for name in unlisted:
        namesakes[posixpath.basename(name), _in_highlights(name)].append(name)
    known = {item.photo: item.fingerprint for item in items if item.has_fingerprint}
    found = {}
    for index, file in lost.items():
        names = namesakes.get((posixpath.basename(file.name), _in_highlights(file.name)), [])
        if names and file.source:
            wanted = known.get(items[index].photo) or fingerprint(Path(file.source.path))
            if name := next(
                (n for n in names if wanted and fingerprint(disk.path / n) == wanted), ""
            ):
                found[index] = name
                names.remove(name)
    return found


def _folder_renames(manifest: Manifest, found: dict[int, str], disk: Disk) -> dict[str, str]:
    """A folder that is gone has become the one that holds most of what is left of its photos."""
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    for index, name in found.items():
        item = manifest.items[index]
        if item.home not in disk.folders and not item.moved and item.role != "former":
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


def _moved_to(item: Item, picture: str, disk: Disk) -> Item:
    """A companion stayed behind, or went along under its own name or the picture's new one."""
    folder, base = posixpath.split(picture)
    old = _names(item)
    own = [posixpath.basename(name) for name in old]
    names = {item.main: picture}
    for name, *new in [*zip(old, names_under(stem_of(base), own), own, strict=True)][1:]:
        places = [name, *(posixpath.join(folder, each) for each in new)]
        free = [each for each in places if each not in names.values()]
        names[name] = next((each for each in free if each in disk.files), name)
    return replace(_renamed(item, names), moved=True)


def _in_highlights(name: str) -> bool:
    return posixpath.basename(posixpath.dirname(name)) == HIGHLIGHTS


def _merged(folder: Folder, other: Folder) -> Folder:
    return replace(folder, by_hand=True, days=spanning(folder.days, other.days))


def _rehomed(manifest: Manifest) -> Manifest:
    """Each photo that the user moved to another event's folder, or to a new one, belongs there."""
    folders = {folder.path: folder for folder in manifest.folders}
    arrivals: dict[str, list[int]] = defaultdict(list)
    for index, item in enumerate(manifest.items):
        if item.moved and item.role == "photo" and item.home in folders:
            place = _place(item, folders)
            if place and place != item.home and folders[item.home].name != PRIVATE_FOLDER:
                arrivals[place].append(index)

    items = [*manifest.items]
    sizes = Counter(item.home for item in items if item.role == "photo") if arrivals else Counter()
    for place, indices in arrivals.items():
        donors = Counter(items[index].home for index in indices)
        events = [
            folders[path] for path, _ in donors.most_common() if folders[path].holds == "event"
        ]
        if place not in folders:
            if len(indices) < _LEAST_FOR_AN_EVENT or len(donors) > _MOST_DONORS:
                continue
            first = events[0] if events else Folder("", "", "event")
            folders[place] = replace(first, path=place, name=place, by_hand=True)
            folders |= {donor.path: replace(donor, by_hand=True) for donor in events}
        elif folders[place].holds == "event":
            for donor in events:
                if donors[donor.path] >= min(_LEAST_FOR_A_MERGE, sizes[donor.path]):
                    folders[place] = _merged(folders[place], donor)
        for index in indices:
            items[index] = replace(items[index], home=place)
    return replace(manifest, items=tuple(items), folders=tuple(folders.values()))


def _place(item: Item, folders: dict[str, Folder]) -> str:
    """The known folder that it lies in, at any depth, or else its own."""
    place = own = posixpath.dirname(item.main).removesuffix(f"/{HIGHLIGHTS}")
    while place and place not in folders:
        place = posixpath.dirname(place)
    is_apart = place and (folders[place].holds == "files" or folders[place].name == PRIVATE_FOLDER)
    return "" if is_apart else place or own
