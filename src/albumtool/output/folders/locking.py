"""One writer per output folder. The lock of a process that has died does not count."""

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from albumtool.errors import AlbumtoolError

LOCK_FILE = ".albumtool.lock"


def _busy(folder: Path, remedy: str = "") -> AlbumtoolError:
    return AlbumtoolError(
        f"Another albumtool run is writing to {folder}. Wait for it, or choose another folder."
        + remedy
    )


@contextmanager
def _by_a_file(folder: Path, names_its_holder: bool) -> Iterator[None]:
    import filelock

    lock = (filelock.SoftFileLock if names_its_holder else filelock.FileLock)(folder / LOCK_FILE)
    try:
        lock.acquire(timeout=0.2)  # the first try only clears a dead run's lock
    except filelock.Timeout:
        remedy = f" If it was on another computer and has ended, delete {LOCK_FILE} there."
        raise _busy(folder, remedy if names_its_holder else "") from None
    try:
        yield
    finally:
        lock.release()


if sys.platform == "win32":

    @contextmanager
    def locked(folder: Path) -> Iterator[None]:
        with _by_a_file(folder, names_its_holder=False):
            yield

else:
    import fcntl

    @contextmanager
    def locked(folder: Path) -> Iterator[None]:
        with ExitStack() as stack:
            # Locking the folder itself leaves not even an empty file behind.
            descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
            stack.callback(os.close, descriptor)
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                needs_a_file = os.path.lexists(folder / LOCK_FILE)  # another computer's
            except BlockingIOError:
                raise _busy(folder) from None
            except OSError:  # a share that has no locks
                needs_a_file = True
            if needs_a_file:
                stack.enter_context(_by_a_file(folder, names_its_holder=True))
            # The last holder may have removed the folder, and a third run made it again.
            if not os.path.samestat(os.fstat(descriptor), folder.stat()):
                raise _busy(folder)
            yield
