"""The one rule by which a file in an output folder may be removed or replaced.

It must be albumtool's own and unedited, and have a witness: a real file that is identical or only
retagged. In a library the witness stays elsewhere in that output. In a summary it is the original.
"""

import os
import stat
from contextlib import suppress
from enum import Enum
from pathlib import Path

from albumtool.output.folders.disk import Disk
from albumtool.output.folders.manifest import File, Item
from albumtool.output.folders.observe import Ledger
from albumtool.photos.names import is_photo_or_video
from albumtool.photos.retagged import fingerprint_at, is_retagged
from albumtool.system.paths import link_target, real_path


class WhyStaying(Enum):
    EDITED = "it was edited"
    LAST_COPY = "it may be the last copy"
    TOGETHER = "it belongs with a file that stays"


def may_destroy(ledger: Ledger, item: Item, file: File, witness: Path | None) -> bool:
    """By the disk at this moment: neither the listing nor the cache is asked."""
    disk = ledger.disk
    path = disk.path / file.name
    if not disk.is_reachable(file.name):
        return False
    if file.form == "link":
        return link_target(path) == file.content[1]
    if disk.digests.of(path, file.size) != file.digest:
        return False
    if not needs_witness(file):
        return True
    if witness is None or not _may_bear_witness(ledger, witness, path):
        return False
    return vouches(disk, item, file, witness, disk.digests.of(Path(real_path(witness))))


def needs_witness(file: File) -> bool:
    """A link holds nothing, nor does a sidecar that albumtool made from nothing."""
    return file.form != "link" and file.source is not None


def vouches(disk: Disk, item: Item, file: File, witness: Path, digest: str | None) -> bool:
    """Whether `witness`, which has that `digest`, holds all that the unedited `file` does."""
    if digest is None or file.source is None:
        return False
    if digest in (file.digest, file.source.digest):
        return True
    if file.form == "jpeg":  # which has little in common with its original's bytes
        return item.has_fingerprint and fingerprint_at(witness) == item.fingerprint
    return is_photo_or_video(file.name) and is_retagged(disk.path / file.name, witness)


def original_of(ledger: Ledger, item: Item, file: File) -> Path | None:
    """The witness for a file in a summary."""
    sources, source = ledger.sources, file.source
    if source is None:
        return None
    if found := sources.find(source):
        return found
    places = [Path(source.path)] if os.path.isabs(source.path) else []
    for path in filter(sources.is_outside, (*places, *sources.namesakes(source))):
        if vouches(ledger.disk, item, file, path, ledger.disk.digests.remembered(path)):
            return path
    return None


def is_start_of(part: Path, whole: Path) -> bool:
    """Whether `part` holds nothing but the first bytes of `whole`, as a cut-off copy does."""
    with suppress(OSError):
        if stat.S_ISREG(part.lstat().st_mode):
            with part.open("rb") as some, whole.open("rb") as every:
                chunks = iter(lambda: some.read(2**20), b"")
                return all(chunk == every.read(len(chunk)) for chunk in chunks)
    return False


def _may_bear_witness(ledger: Ledger, witness: Path, path: Path) -> bool:
    disk = ledger.disk
    if ledger.manifest.kind == "summary":
        is_placed = ledger.sources.is_outside(witness) or witness.parent == disk.path
    else:
        is_inside = witness.is_relative_to(disk.path) and not witness.is_symlink()
        is_placed = is_inside and disk.is_reachable(witness.relative_to(disk.path).as_posix())
    with suppress(OSError):  # a second mount can show the very same file
        return is_placed and not (witness.samefile(path) and path.stat().st_nlink == 1)
    return False
