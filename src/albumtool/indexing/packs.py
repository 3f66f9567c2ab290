"""A library's values of one kind, end to end in a file: one read gets them all."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from itertools import count, filterfalse, pairwise, repeat
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from albumtool.arrays import Indices
from albumtool.indexing.array_file import ArrayFile, Arrays, decoded, encoded

FEW = 200  # so many are looked up in the database sooner than the file is written again


class Packed(NamedTuple):
    keys: list[str]
    data: NDArray[np.uint8]
    starts: Indices  # of each value, and then the end


_NOTHING = Packed([], np.zeros(0, np.uint8), np.zeros(1, np.intp))


class Pack:
    """A key must always stand for the same value. Without a file it is empty, and stays so."""

    def __init__(self, file: ArrayFile | None = None) -> None:
        self._file, self._reading = file, None
        if file:  # reading and checking it need no lock, and so go on beside other work
            self._reading = (pool := ThreadPoolExecutor(1)).submit(file.read, _packed_in)
            pool.shutdown(wait=False)

    def __getitem__(self, key: str) -> NDArray[np.uint8]:
        row, (_, data, starts) = self._rows[key], self._stored
        return data[starts[row] : starts[row + 1]]

    def __contains__(self, key: str) -> bool:
        return key in self._rows

    def lacking(self, keys: Sequence[str]) -> list[str]:
        return [] if keys == self._stored.keys else [*filterfalse(self._rows.__contains__, keys)]

    def packed(
        self, keys: Sequence[str], others: Mapping[str, bytes], always: bool = False
    ) -> Packed:
        """With `others` for those that it lacks. The file then holds all of `keys`, unless
        those are few or `keys` are a small part of the library."""
        stored = self._stored
        if keys == stored.keys:
            return stored
        rows = np.fromiter(map(self._rows.get, keys, repeat(-1)), np.intp, len(keys))
        sizes, is_new = np.append(np.diff(stored.starts), 0)[rows], rows < 0
        # Most values still follow each other, and are copied in long runs.
        edges = np.flatnonzero(is_new | (np.diff(rows, prepend=-2) != 1) | (rows == 0))
        pieces = [_NOTHING.data]
        for first, last in pairwise([*edges.tolist(), len(keys)]):
            if is_new[first]:
                pieces.append(np.frombuffer(others[keys[first]], np.uint8))
                sizes[first] = len(pieces[-1])
            else:
                begin, end = stored.starts[rows[first]], stored.starts[rows[last - 1] + 1]
                pieces.append(stored.data[begin:end])
        packed = Packed([*keys], np.concatenate(pieces), np.append(0, np.cumsum(sizes)))
        if self._file and (always or (is_new.sum() > FEW and 2 * len(keys) > len(stored.keys))):
            self._file.write({**packed._asdict(), "keys": encoded(packed.keys)})
        return packed

    @cached_property
    def _stored(self) -> Packed:
        return (self._reading and self._reading.result()) or _NOTHING

    @cached_property
    def _rows(self) -> dict[str, int]:
        return dict(zip(self._stored.keys, count()))


def _packed_in(array: Arrays) -> Packed:
    return Packed(decoded(array("keys"), list[str]), array("data"), array("starts"))
