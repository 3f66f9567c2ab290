"""Events that the user split or merged by moving photos between folders."""

import posixpath
from collections import Counter, defaultdict
from dataclasses import replace

from albumtool.output.folders.manifest import Folder, Item, Manifest
from albumtool.photos.names import HIGHLIGHTS, PRIVATE_FOLDER

_LEAST_FOR_AN_EVENT = 2
_LEAST_FOR_A_MERGE = 3  # fewer are a correction, which says nothing of the whole event
_MOST_DONORS = 2  # a folder filled from more events is a collection, such as "To print"


def merged(folder: Folder, other: Folder) -> Folder:
    return replace(folder, by_hand=True, days=spanning(folder.days, other.days))


def spanning(*ranges: str) -> str:
    """`Folder.days` that cover all of `ranges`."""
    days = sorted(day for each in ranges if each for day in each.split("/"))
    return f"{days[0]}/{days[-1]}" if days else ""


def rehomed(manifest: Manifest) -> Manifest:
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
                    folders[place] = merged(folders[place], donor)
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
