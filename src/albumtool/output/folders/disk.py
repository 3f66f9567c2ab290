"""What an output folder holds. Changes nothing."""

import os
import stat
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from albumtool.output.folders.digests import Digests
from albumtool.output.folders.file_names import folded
from albumtool.output.folders.manifest import File
from albumtool.paths import link_target, real_path
from albumtool.photos.inventory import is_plain_folder
from albumtool.photos.names import is_clutter


class Disk:
    """The folder as it was when it was listed. Links and hidden folders are not entered."""

    def __init__(self, path: Path, digests: Digests, deep: bool) -> None:
        self.path, self.digests = path, digests
        self.inside = os.path.join(real_path(path), "")  # how the real paths in it begin
        self.files: dict[str, os.stat_result] = {}  # links too, by their names in the folder
        self.folders: set[str] = set()
        waiting = [""] if path.exists() else []
        while waiting:
            prefix = waiting.pop()
            # Such as lost+found, or a file that the user deletes meanwhile.
            with suppress(PermissionError), os.scandir(path / prefix) as entries:
                for entry in (entry for entry in entries if not is_clutter(entry.name)):
                    with suppress(FileNotFoundError):
                        if is_plain_folder(status := entry.stat(follow_symlinks=False)):
                            self.folders.add(prefix + entry.name)
                            waiting += [f"{prefix}{entry.name}/"] if deep else []
                        else:
                            self.files[prefix + entry.name] = status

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
