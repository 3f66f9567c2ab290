"""What an output folder holds. Changes nothing."""

import os
import stat
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from albumtool.output.folders.digests import Digests
from albumtool.output.folders.manifest import File
from albumtool.photos.names import is_clutter
from albumtool.photos.set_aside import skip_set_aside
from albumtool.system.paths import link_target, real_prefix
from albumtool.system.spelling import folded
from albumtool.system.trees import is_plain_folder, walk


class Disk:
    """The folder as it was when it was listed. Links and hidden folders are not entered."""

    def __init__(self, path: Path, digests: Digests, deep: bool) -> None:
        self.path, self.digests = path, digests
        self.inside = real_prefix(path)
        self.files: dict[str, os.stat_result] = {}  # links too, by their names in the folder
        self.folders: set[str] = set()
        for folder in walk(path, is_clutter):
            # Such as lost+found, or what the user deletes meanwhile.
            if folder.error and not isinstance(folder.error, PermissionError | FileNotFoundError):
                raise folder.error
            skip_set_aside(folder)
            prefix = "".join(f"{part}/" for part in folder.path.parts[len(path.parts) :])
            for entry in (*folder.subfolders, *folder.others):
                with suppress(PermissionError, FileNotFoundError):
                    if is_plain_folder(status := entry.stat(follow_symlinks=False)):
                        self.folders.add(prefix + entry.name)
                    else:
                        self.files[prefix + entry.name] = status
            plain = [entry for entry in folder.subfolders if prefix + entry.name in self.folders]
            folder.subfolders = plain if deep else []

    @cached_property
    def folded_files(self) -> set[str]:
        return set(map(folded, self.files))

    def has(self, name: str) -> bool:
        """In any letter case."""
        return folded(name) in self.folded_files or name in self.folders

    def digest(self, name: str, size: int | None = None) -> str | None:
        """None unless it is a real file, and of that `size`."""
        status = self.files.get(name)
        if status and stat.S_ISREG(status.st_mode) and size in (None, status.st_size):
            return self.digests.remembered(self.path / name)
        return None

    def is_unedited(self, file: File) -> bool:
        if file.form != "link":
            return self.digest(file.name, file.size) == file.digest
        return file.name in self.files and link_target(self.path / file.name) == file.content[1]

    def looks_intact(self, file: File, original_mtime_ns: int) -> bool:
        """Whether a copy has its size and its original's time, which spares reading it."""
        status = self.files.get(file.name)
        return (
            status is not None
            and stat.S_ISREG(status.st_mode)
            and (status.st_size, status.st_mtime_ns) == (file.size, original_mtime_ns)
        )

    def is_reachable(self, name: str) -> bool:
        """Whether, at this moment, it is there and no link lies on the way to it."""
        try:
            folders = (self.path / parent for parent in Path(name).parents[:-1])
            return all(is_plain_folder(f.lstat()) for f in folders) and os.path.lexists(
                self.path / name
            )
        except (FileNotFoundError, NotADirectoryError):
            return False
