import os
from itertools import filterfalse
from pathlib import Path

from albumtool.album.options import AlbumSource, PathLike, SeveralPaths
from albumtool.errors import AlbumtoolError, UsageError
from albumtool.output.folders.comparison import without_copy
from albumtool.output.folders.digests import read_digest
from albumtool.output.folders.opening import refuse_overlap
from albumtool.output.folders.sources import folders_in, holds_anything
from albumtool.photos.files import reason_for
from albumtool.photos.find import require_folder
from albumtool.photos.inventory import LEADS_UP, every_file
from albumtool.photos.metadata.apple_photos import absent_originals
from albumtool.photos.names import natural_key
from albumtool.photos.photo import Omission
from albumtool.photos.set_aside import lies_aside
from albumtool.progress import SILENT, Progress
from albumtool.results import MissingCopy, Verification, WhyMissing
from albumtool.system.storage import sync_folder


def verify(library: AlbumSource, *, out: PathLike, progress: Progress = SILENT) -> Verification:
    """Find the library's files that have no identical real copy in `out`, under any name.

    Both sides are read now, the copies from the disk itself: neither a manifest nor the cache is
    trusted. Nothing is written.
    """
    if library == "" or out == "":
        raise UsageError("a folder's name is empty; give the library and --out FOLDER")
    source: Path | list[Path]
    if isinstance(library, str | os.PathLike):
        name, source = os.fspath(library), Path(library)
        require_folder(source)
    else:
        name = library.name if isinstance(library, SeveralPaths) else "-"
        source = [*map(Path, library)]
        for folder in filterfalse(holds_anything, folders_in(source)):
            raise AlbumtoolError(f"{folder} holds no file to verify; check that it is connected")
    require_folder(Path(out))
    refuse_overlap(Path(out), source)

    originals = every_file(source, apart=Path(out))
    if not originals.files and not originals.unreadable:  # as a card looks that is not mounted
        raise AlbumtoolError(f"{name} holds no file to verify; check that it is connected")
    copies = every_file(Path(out), follow_links=False)
    copies.files = [each for each in copies.files if not lies_aside(each.path.relative_to(out))]
    copy_paths = {copy.path for copy in copies.files}
    parents = {path.parent for path in copy_paths}
    for folder in {f for each in parents for f in (each, *each.parents) if f.is_relative_to(out)}:
        sync_folder(folder)
    failures: dict[Path, str] = {}

    def digest(path: Path) -> str | None:
        try:
            return read_digest(path, from_the_disk=path in copy_paths)
        except OSError as error:
            failures[path] = reason_for(path, error)
            return None

    lacking = [file.path for file in without_copy(originals.files, copies.files, digest, progress)]
    for each in copies.unreadable:
        progress.warn(f"cannot look for copies in {each.path}: {each.reason}")
    skipped = [*originals.unreadable, *(Omission(p, failures[p]) for p in lacking if p in failures)]
    absent = absent_originals(file.path for file in originals.files)
    missing = [
        *(MissingCopy(path, WhyMissing.IN_THE_CLOUD) for path in absent),
        *(MissingCopy(path, WhyMissing.NO_COPY) for path in lacking if path not in failures),
        *(MissingCopy(each.path, WhyMissing.UNREADABLE, each.reason) for each in skipped),
        *(MissingCopy(path, WhyMissing.LEFT_OUT, LEADS_UP) for path in originals.upward_links),
    ]
    return Verification(
        library=name,
        count=len(originals.files),
        missing=tuple(sorted(missing, key=lambda each: natural_key(str(each.path)))),
        skipped=tuple(skipped),
    )
