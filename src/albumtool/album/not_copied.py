"""After `organize --out`: the library's files that have no real copy, and why.

The list comes from comparing the two folders afresh. What the run knows only supplies the reasons.
"""

import os
from collections.abc import Collection, Mapping, Sequence
from functools import cache
from pathlib import Path

from albumtool.output.folders.library_folder import LibraryFolder
from albumtool.output.folders.sources import folders_in
from albumtool.photos import names
from albumtool.photos.bundles import holds_previews
from albumtool.photos.inventory import LEADS_UP, every_file
from albumtool.photos.metadata.apple_photos import absent_originals
from albumtool.photos.photo import Omission
from albumtool.photos.set_aside import lies_aside
from albumtool.photos.unseen import PLACEHOLDER
from albumtool.results import MissingCopy, Organization, WhyMissing

_INTENDED = (WhyMissing.DELETED, WhyMissing.DERIVED, WhyMissing.TAGGED, WhyMissing.SET_ASIDE)


def find_not_copied(
    library: Path | Sequence[Path],
    result: Organization,
    folder: LibraryFolder,
    uncopied: Mapping[str, WhyMissing],
    derived: Collection[Path],
    *,
    link: bool,
    videos: bool,
) -> tuple[MissingCopy, ...]:
    """`uncopied` has the writer's reasons by digest. Without `videos`, none is a fault."""
    media = (*result.photos, *result.videos)
    used = {path for photo in media for path in (photo.path, *photo.companions)}
    sources = folders_in(library)
    if not (sources or isinstance(library, Path)):
        library = [*library, *sorted(used)]
    inventory = every_file(library, apart=folder.path)
    lacking = folder.without_copy(inventory.files)
    skipped, left_out = _reasons(result.skipped), _reasons(result.left_out)

    def explained(path: Path) -> tuple[WhyMissing, str]:
        if uncopied and (why := uncopied.get(folder.digests.remembered(path) or "")):
            return why, ""
        if path in derived:
            return WhyMissing.DERIVED, ""
        if link and path in used:
            return WhyMissing.LINKED, ""
        if lies_aside(path) and path not in used:
            return WhyMissing.SET_ASIDE, ""
        if path in skipped:
            return WhyMissing.FAILED, skipped[path]
        if path in left_out:
            is_declined = not videos and names.is_video(path.name)
            return (WhyMissing.VIDEO, "") if is_declined else (WhyMissing.LEFT_OUT, left_out[path])
        below = next((path.relative_to(top) for top in sources if path.is_relative_to(top)), path)
        is_hidden = path not in used and any(map(names.is_hidden, below.parts))
        return WhyMissing.HIDDEN if is_hidden else WhyMissing.CHANGED, ""

    is_of_previews = cache(holds_previews)
    missing = [
        MissingCopy(path, WhyMissing.IN_THE_CLOUD, is_fault=not link)
        for path in absent_originals(file.path for file in inventory.files)
    ]
    for file in lacking:
        why, detail = explained(file.path)
        is_declined = why in _INTENDED or (
            not videos and names.is_video(file.path.name) and file.path not in used
        )
        name = file.path.name.removesuffix(PLACEHOLDER)
        is_own = names.is_photo_or_video(name) and not is_of_previews(file.path.parent)
        is_fault = is_own and not (link or is_declined)
        missing.append(MissingCopy(file.path, why, detail, is_fault))
    for each in inventory.unreadable:
        may_be_folder = os.path.isdir(each.path) or not each.path.suffix
        is_fault = not link and (may_be_folder or names.is_photo_or_video(each.path.name))
        missing.append(MissingCopy(each.path, WhyMissing.UNREADABLE, each.reason, is_fault))
    missing += (
        MissingCopy(p, WhyMissing.LEFT_OUT, LEADS_UP, False) for p in inventory.upward_links
    )
    return tuple(sorted(missing, key=lambda each: names.natural_key(str(each.path))))


def _reasons(omissions: Sequence[Omission]) -> dict[Path, str]:
    return {omission.path: omission.reason for omission in omissions}
