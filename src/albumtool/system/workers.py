"""Running work on threads, a bounded distance ahead of whoever consumes it."""

import os
import threading
from collections import deque
from collections.abc import Callable, Collection, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

In = TypeVar("In")
Out = TypeVar("Out")

_MOST_ARITHMETIC = 8  # threads; each holds its own matrices
_LIMITING = threading.Lock()  # the limit is the whole process's, so one caller sets and lifts it


def map_ahead(
    work: Callable[[In], Out], items: Iterable[In], threads: int | None = None, ahead: int = 0
) -> Generator[Out, None, None]:
    """`map` in order. Unlike an executor's own, it takes items only as results are consumed."""
    threads = threads or core_count()
    pool = ThreadPoolExecutor(threads)
    running: deque[Future[Out]] = deque()
    try:
        for item in items:
            running.append(pool.submit(work, item))
            if len(running) > max(ahead, 2 * threads):
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def map_arithmetic(work: Callable[[In], Out], items: Collection[In]) -> list[Out]:
    """For work that is mostly numpy's. A core each beats sharing out only its matrix products."""
    threads = min(core_count(), len(items), _MOST_ARITHMETIC)
    if threads < 2 or not _LIMITING.acquire(blocking=False):
        return [*map(work, items)]
    try:
        from threadpoolctl import threadpool_limits

        with threadpool_limits(core_count() // threads, "blas"):
            return [*map_ahead(work, items, threads, len(items))]
    finally:
        _LIMITING.release()


def core_count() -> int:
    """The cores that this process may use. Clusters set OMP_NUM_THREADS to a worker's share."""
    if (share := os.environ.get("OMP_NUM_THREADS", "")).isdecimal() and int(share) > 0:
        return int(share)
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
