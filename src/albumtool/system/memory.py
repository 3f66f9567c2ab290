"""Sparing Python's garbage collector."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_RARELY = 20_000, 500, 1000


@contextmanager
def rare_collections() -> Iterator[None]:
    """A library is millions of objects that live to the end, so full collections are in vain."""
    before = gc.get_threshold()
    if not before[0] or before == _RARELY:  # turned off, or another caller will restore it
        yield
        return
    gc.set_threshold(*_RARELY)
    try:
        yield
    finally:
        gc.set_threshold(*before)
