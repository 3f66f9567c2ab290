"""A single file that is written for the user: a page, a slideshow or a PDF."""

import os
import secrets
import stat
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from albumtool.errors import AlbumtoolError
from albumtool.photos.photo import Photo
from albumtool.progress import Progress
from albumtool.system.rights import common_rights, created
from albumtool.system.storage import PARTIAL_PREFIX, atomic_path


@dataclass(frozen=True)
class FileKind:
    name: str
    is_one: Callable[[BinaryIO], bool]  # that albumtool wrote, and so may replace

    def check(self, target: Path) -> None:
        """Fails if it could not be written there, or would replace anything but an earlier one."""
        with self._explained(target):
            if not self._is_free_or_own(target):
                raise AlbumtoolError(
                    f"{target} exists and is not a {self.name} that albumtool wrote; "
                    "choose another name"
                )
            folder = next(parent for parent in target.absolute().parents if os.path.lexists(parent))
            # Not tempfile, which on Windows retries a refused folder two billion times.
            probe = folder / (PARTIAL_PREFIX + secrets.token_hex(8))
            probe.touch(exist_ok=False)
            probe.unlink()

    @contextmanager
    def writing(
        self, target: Path, photos: Iterable[Photo], progress: Progress
    ) -> Iterator[BinaryIO]:
        """Only those who may read all of `photos` may read the file."""
        self.check(target)
        with self._explained(target):
            target.parent.mkdir(parents=True, exist_ok=True)
            rights = common_rights(photo.path for photo in photos)
            with atomic_path(target) as partial, created(partial, rights) as file:
                yield file
        progress.note(f"wrote the {self.name} {target}")

    def _is_free_or_own(self, path: Path) -> bool:
        try:
            if not stat.S_ISREG(path.lstat().st_mode):
                return False
        except FileNotFoundError:
            return True
        with path.open("rb") as file:
            return self.is_one(file)

    @contextmanager
    def _explained(self, target: Path) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise AlbumtoolError(
                f"cannot write the {self.name} {target}: {error.strerror}"
            ) from error


def tell_title(title: str, progress: Progress) -> None:
    """Of a file for others, as it may hold a folder's name or a place."""
    progress.note(f"Its title is “{title}”; --title gives another")
