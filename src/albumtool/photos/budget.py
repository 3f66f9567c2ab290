"""Lets many small photos be decoded at once, and very large ones few at a time."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager


class Budget:
    """A semaphore with weights. What is larger than the whole budget runs alone."""

    def __init__(self, total: int) -> None:
        self._total = self._free = total
        self._changed = threading.Condition()
        self._queue = threading.Lock()  # small claims must not overtake a large one for ever

    @contextmanager
    def claim(self, amount: int) -> Iterator[None]:
        amount = min(amount, self._total)
        with self._queue, self._changed:
            self._changed.wait_for(lambda: self._free >= amount)
            self._free -= amount
        try:
            yield
        finally:
            with self._changed:
                self._free += amount
                self._changed.notify_all()
