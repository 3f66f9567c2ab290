"""One writer per output folder. The operating system drops the lock when its process dies."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from albumtool.errors import AlbumtoolError


def _busy(folder: Path) -> AlbumtoolError:
    return AlbumtoolError(
        f"Another albumtool run is writing to {folder}. Wait for it, or choose another folder."
    )


if sys.platform == "win32":
    import filelock

    @contextmanager
    def locked(folder: Path) -> Iterator[None]:
        lock = filelock.FileLock(folder / ".albumtool.lock")
        try:
            lock.acquire(blocking=False)
        except filelock.Timeout:
            raise _busy(folder) from None
        try:
            yield
        finally:
            lock.release()

else:
    import fcntl

    @contextmanager
    def locked(folder: Path) -> Iterator[None]:
        # Locking the folder itself leaves not even an empty file behind.
        descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
        try:
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise _busy(folder) from None
            # The last holder may have removed the folder, and a third run made it again.
            if not os.path.samestat(os.fstat(descriptor), folder.stat()):
                raise _busy(folder)
            yield
        finally:
            os.close(descriptor)
