"""Running work in other processes: to use every core, or so that a crash costs only that work.

`multiprocessing` would import the caller's main module again on Windows and macOS, and so run a
user's script twice.
"""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable, Generator, Iterable, Mapping
from contextlib import ExitStack, closing, suppress
from typing import Generic, TypeVar

from albumtool.system.workers import map_ahead

In = TypeVar("In")
Out = TypeVar("Out")

_ONE_CORE = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
# Or glibc gives each large array's memory back, and the next one waits for fresh pages.
_REUSING_MEMORY = {
    "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(256 << 20),
}
_AHEAD = 16  # so that one long item does not leave the other processes idle


class ProcessLost(Exception):
    """It crashed, was killed, or met an error that its work did not catch."""


class OtherProcess(Generic[In, Out]):
    """Does `work` for one item after another. It starts when asked, and again after a loss."""

    def __init__(self, work: Callable[[In], Out], variables: Mapping[str, str] | None = None):
        self._work = work
        self._variables = {"PYTHONPATH": os.pathsep.join(map(str, sys.path)), **(variables or {})}
        self._process: subprocess.Popen[bytes] | None = None

    def ask(self, item: In) -> Out:
        try:
            messages = [item] if self._process else [self._work, item]
            process = self._process = self._process or self._start()
            assert process.stdin and process.stdout
            for message in messages:
                pickle.dump(message, process.stdin)
            process.stdin.flush()
            return pickle.load(process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError) as error:
            self.close()
            raise ProcessLost from error
        except BaseException:  # or its answer would be taken for the next one
            self.close()
            raise

    def kill(self) -> None:
        """May be called from another thread, to end an `ask`."""
        if process := self._process:
            process.kill()

    def close(self) -> None:
        self.kill()
        if self._process:
            with suppress(OSError), self._process:  # closes the pipes and waits
                self._process = None

    def _start(self) -> subprocess.Popen[bytes]:
        return subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | self._variables,
            start_new_session=True,  # Ctrl-C must not look like a crash
        )


def map_in_processes(
    work: Callable[[In], Out],
    items: Iterable[In],
    count: int,
    here: Callable[[In], Out | None] = lambda item: None,
) -> Generator[Out, None, None]:
    """`map` in order. What a process fails at is done here, so its error is raised as usual.

    `here` may answer for an item in this process.
    """
    mine = threading.local()
    with ExitStack() as processes:

        def ask(item: In) -> Out:
            if (answer := here(item)) is not None:
                return answer
            if not hasattr(mine, "process"):
                process = OtherProcess(work, _ONE_CORE | _REUSING_MEMORY)
                mine.process = processes.enter_context(closing(process))
            with suppress(ProcessLost):
                return mine.process.ask(item)
            return work(item)

        with closing(map_ahead(ask, items, count, max(_AHEAD, 4 * count))) as results:
            yield from results


def _serve() -> None:
    """Ends with an error when stdin closes, as it does if the caller is killed."""
    with os.fdopen(os.dup(1), "wb") as replies:
        os.dup2(2, 1)  # what a library prints must not land among the replies
        work = pickle.load(sys.stdin.buffer)
        while True:
            pickle.dump(work(pickle.load(sys.stdin.buffer)), replies)
            replies.flush()


if __name__ == "__main__":
    _serve()
