"""What the user has made of a summary folder since it was written."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from albumtool.output.folders.contents import Contents
from albumtool.output.folders.destination import Destination
from albumtool.output.folders.manifest import File, Item, Manifest
from albumtool.photos import names


@dataclass
class SummaryState:
    """Photos are named by digest."""

    old: list[Item] = field(default_factory=list)  # with the files that they still have
    size: int = 0  # how many picks there were
    present: set[str] = field(default_factory=set)  # the picks that are still there
    deleted: set[str] = field(default_factory=set)  # those taken out, over successive refills
    just_deleted: set[str] = field(default_factory=set)  # those of them since the last run
    renamed: dict[str, tuple[Item, str]] = field(default_factory=dict)  # with the new name
    added: dict[str, str] = field(default_factory=dict)  # the user's own files of album photos
    others: list[str] = field(default_factory=list)  # pictures that albumtool did not write


def look_at_summary(output: Destination, same_album: bool) -> SummaryState:
    """Compare the manifest with what the folder holds now."""
    manifest = output.manifest or Manifest("summary", "")
    items = [output.arrived(item) for item in manifest.items]
    # After a kill one name can be listed twice; the newer file has it if it arrived.
    current = {file.name for item in items if item.role == "pick" for file in item.files}
    state = SummaryState(deleted=set(manifest.deleted))
    pictures = (item.picture for item in items if item.role == "pick")
    lost = [file for file in pictures if file and not output.status(file.name)]
    listed_names = {file.name for item in items for file in item.files}
    others = [n for n in names_in(output) if n not in listed_names and not names.is_clutter(n)]
    renamed = output.by_content(others, lost)
    for listed, item in zip(manifest.items, items, strict=True):
        pick = item.role == "pick"
        files = [file for file in item.files if pick or file.name not in current]
        there = with_files(item, [file for file in files if output.status(file.name)])
        if there.files:
            state.old.append(there)
        if not pick:
            continue
        state.size += 1
        if there.picture or any(file.name == item.main for file in listed.pending):
            state.present.add(item.photo)
        elif item.picture and (new_names := renamed.get(item.picture.content)):
            state.present.add(item.photo)
            state.renamed[item.photo] = item, new_names[0]
        else:
            state.deleted.add(item.photo)
    state.deleted -= state.present
    state.just_deleted = state.deleted - set(manifest.deleted)
    state.others = sorted(name for name in others if names.split_suffix(name)[1] in names.STILL)
    return state if same_album else SummaryState(state.old, others=state.others)


def names_in(output: Contents) -> list[str]:
    return os.listdir(output.path) if output.path.exists() else []


def with_files(item: Item, files: Sequence[File]) -> Item:
    return replace(item, files=tuple(sorted(files, key=lambda file: file.name)), pending=())
