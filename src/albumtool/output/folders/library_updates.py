"""What a photo that is already in an organized library needs now. Changes nothing."""

import os
import posixpath
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from albumtool.missing_copies import WhyMissing
from albumtool.output.folders.contents import Contents
from albumtool.output.folders.file_making import Wanted, own_names, renamed
from albumtool.output.folders.file_names import folded, names_under, stem_of
from albumtool.output.folders.library_moves import OutputListing
from albumtool.output.folders.manifest import File, Item, Manifest
from albumtool.paths import real_path
from albumtool.photos import names
from albumtool.photos.photo import Photo
from albumtool.photos.retagged import is_retagged
from albumtool.rights import Rights


@dataclass
class Update:
    item: Item  # with the paths that its originals have now
    wanted: list[Wanted] = field(default_factory=list)  # new, or in the place of a listed file
    retagged: set[str] = field(default_factory=set)  # listed files that only lack the new tags
    last_copies: list[File] = field(default_factory=list)  # to be set aside, then replaced
    rights: dict[str, Rights] = field(default_factory=dict)  # of the files that stay
    uncopied: dict[str, WhyMissing] = field(default_factory=dict)  # by the original's real path
    blocked: list[File] = field(default_factory=list)  # a file of the user's has the name


def follow_retagged(
    output: Contents, manifest: Manifest, photos: Sequence[Photo], fingerprints: Mapping[str, str]
) -> Manifest:
    """`manifest` with each original that only gained tags under its new digest.

    It has the same pixels, and is at the same path or, if it was moved too, has the same name.
    """
    written = [item for item in manifest.items if item.role == "photo"]
    known = {item.photo for item in written}
    present = {photo.digest for photo in photos}
    gone = [item for item in written if item.photo not in present and not item.adopted]
    new = {real_path(p.path): p for p in photos if p.digest not in known} if gone else {}
    namesakes = {(os.path.basename(at), fingerprints.get(p.digest)): at for at, p in new.items()}
    digests = {}
    for item in gone:
        source = item.picture.source if item.picture else None
        if source is None:
            continue
        place = namesakes.get((os.path.basename(source.path), item.fingerprint or "unknown"))
        if (
            source.path in new
            and fingerprints.get(new[source.path].digest) == item.fingerprint != ""
        ):
            place = source.path
        elif place not in new and source.path in new and output.status(item.main):
            place = source.path if is_retagged(output.path / item.main, Path(source.path)) else None
        if place in new:
            digests[item.photo] = new.pop(place).digest
    items = (
        replace(item, photo=digests[item.photo])
        if item.photo in digests and item.role in ("photo", "highlight")
        else item
        for item in manifest.items
    )
    return replace(manifest, items=tuple(items)) if digests else manifest


def release_former_companions(manifest: Manifest, photos: Sequence[Photo]) -> Manifest:
    """A file that was taken for a companion, such as a long video with a photo's name, and now
    stands alone: its copy is due to go, and so is moved to where it belongs."""
    alone = {photo.digest for photo in photos}
    alone -= {item.photo for item in manifest.items if item.role == "photo"}
    items: list[Item] = []
    for item in manifest.items:
        leaving = [f for f in item.files if f.digest in alone and f.name != item.main]
        if leaving and item.role in ("photo", "highlight") and not item.moved:
            items += (Item(f.digest, "former", f.name, (f,), home=item.home) for f in leaving)
            item = replace(item, files=tuple(f for f in item.files if f not in leaving))
        items.append(item)
    return replace(manifest, items=tuple(items))


def plan_update(
    output: Contents, listing: OutputListing, item: Item, wanted: list[Wanted]
) -> Update:
    """Late companions, copies for links, and new versions of what changed or was cut short."""
    update = Update(item)
    files = {file.name: file for file in item.files}
    for each, file in _pairs(item, wanted):
        source = each.file.source
        if source and output.holds(source):
            continue  # this "original" is a file in the output
        if file is None and output.status(each.file.name):
            update.blocked += [each.file] if each.file.form != "xmp" else []
        elif file is None:
            update.wanted.append(each)
        elif file.name not in listing.files:
            if each.file.form == "copy" and _has_other_original(output, file, each.file):
                update.wanted.append(each)  # the user deleted another version
                del files[file.name]
            elif source:
                update.uncopied[source.path] = WhyMissing.DELETED
        elif _is_current(output, file, each.file):
            update.rights[file.name] = each.rights
            if file.form == "copy" == each.file.form:
                files[file.name] = file.standing_for(each.file)
        elif item.adopted:
            update.uncopied |= {source.path: WhyMissing.EDITED} if source else {}
        else:
            _plan_replacement(output, update, file, each)
    update.item = replace(item, files=tuple(files.values()))
    return update


def _pairs(item: Item, wanted: list[Wanted]) -> Iterator[tuple[Wanted, File | None]]:
    """Each wanted file under its name in the output, with the listed file that stands for it."""
    folder, picture = posixpath.split(item.main)
    names_now = [picture, *names_under(stem_of(picture), own_names(wanted))[1:]]
    named = renamed(wanted, names_now, folder)
    by_name = {folded(file.name): file for file in item.files}
    found = [by_name.pop(folded(each.file.name), None) for each in named]
    # The rest were named by an earlier release, or stayed behind when the picture was moved.
    by_original = {_original_name(file): file for file in by_name.values()}
    for each, file in zip(named, found, strict=True):
        if file is None or (file.form, each.file.form) == ("xmp", "copy"):
            file = by_original.pop(_original_name(each.file), file)  # a plain copy comes first
        yield each.named(file.name) if file else each, file


def _original_name(file: File) -> tuple[bool, str]:
    return file.form == "xmp", Path(file.source.path).name if file.source else ""


def _has_other_original(output: Contents, file: File, wanted: File) -> bool:
    if not (file.source and file.source.digest and wanted.source):
        return False
    now = wanted.source.digest or output.digests.remembered(Path(wanted.source.path))
    return now not in (None, file.source.digest)


def _is_current(output: Contents, file: File, wanted: File) -> bool:
    if wanted.form == "link" and file.form != "link":
        return True  # a copy is never given up for a link
    if wanted.form != "copy" or file.form == "link":
        return file.content == wanted.content
    if _has_other_original(output, file, wanted):
        return False
    return (
        file.form == "xmp"  # what an earlier run with --xmp added stays
        or output.looks_intact(file.standing_for(wanted))
        or output.digests.remembered(output.path / file.name) == file.digest
    )


def _plan_replacement(output: Contents, update: Update, file: File, wanted: Wanted) -> None:
    source = wanted.file.source
    if not output.is_unedited(file):
        is_copy = source and wanted.file.form == "copy"
        if not (source and is_copy and output.is_start_of(file, Path(source.path))):
            update.rights[file.name] = wanted.rights
            if source:
                update.uncopied[source.path] = WhyMissing.EDITED
            return
    elif output.reason_to_stay(file):
        is_picture = names.is_photo_or_video(file.name)
        if source and is_picture and is_retagged(output.path / file.name, Path(source.path)):
            update.retagged.add(file.name)
        else:
            update.last_copies.append(file)
    update.wanted.append(wanted)
