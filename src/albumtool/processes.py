"""Running work that holds Python's lock in other processes.

`multiprocessing` would import the caller's main module again on Windows and macOS, and so run a
user's script twice.
"""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable, Generator, Iterable
from contextlib import ExitStack, closing, suppress
from typing import TypeVar

from albumtool.workers import map_ahead

In = TypeVar("In")
Out = TypeVar("Out")

_ONE_CORE = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
_AHEAD = 64  # so that one long item does not leave the other processes idle


def map_in_processes(
    work: Callable[[In], Out], items: Iterable[In], count: int
) -> Generator[Out, None, None]:
    """`map` in order. What a process fails at is done here, so its error is raised as usual."""
    pickled_work, mine = pickle.dumps(work), threading.local()
    with ExitStack() as processes:

        def ask(item: In) -> Out:
            with suppress(OSError, ValueError, EOFError, pickle.UnpicklingError):
                if not hasattr(mine, "process"):
                    mine.process = _start()
                    processes.callback(_stop, mine.process)
                    mine.process.stdin.write(pickled_work)
                pickle.dump(item, mine.process.stdin)
                mine.process.stdin.flush()
                return pickle.load(mine.process.stdout)
            return work(item)

        with closing(map_ahead(ask, items, count, _AHEAD)) as results:
            yield from results


def _start() -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | _ONE_CORE | {"PYTHONPATH": os.pathsep.join(sys.path)},
    )


def _stop(process: subprocess.Popen[bytes]) -> None:
    process.kill()
    with suppress(OSError), process:  # closes the pipes and waits
        pass


def _serve() -> None:
    """Ends with an error when stdin closes, as it does if the caller is killed."""
    requests, replies, sys.stdout = sys.stdin.buffer, sys.stdout.buffer, sys.stderr
    work = pickle.load(requests)
    while True:
        replies.write(pickle.dumps(work(pickle.load(requests))))
        replies.flush()


if __name__ == "__main__":
    _serve()
