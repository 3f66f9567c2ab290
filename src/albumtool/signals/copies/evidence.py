"""What takes opening a file to know. Each answer is worked out once, and cached by content."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing
from functools import cached_property
from itertools import compress
from typing import TYPE_CHECKING, TypeVar

import numpy as np
from numpy.typing import NDArray

from albumtool.arrays import Mask
from albumtool.backbone.backbones import SIGLIP
from albumtool.errors import PhotoError
from albumtool.indexing.cache import Cache
from albumtool.indexing.kinds import HOLDINGS, OUTLINE, RETAKE, SAME_FRAME
from albumtool.indexing.packs import Pack
from albumtool.indexing.quality import outline
from albumtool.photos.files import read_photo
from albumtool.photos.frame_verdict import Verdict
from albumtool.photos.holdings import Holdings, read_holdings
from albumtool.photos.shots import Still
from albumtool.progress import Progress
from albumtool.system.workers import map_ahead

if TYPE_CHECKING:
    from albumtool.photos.same_frame import Comparer

Pair = tuple[Still, Still]
_K = TypeVar("_K")


class Evidence:
    """Its answers leave out the files that can no longer be read."""

    def __init__(self, cache: Cache, progress: Progress) -> None:
        self._cache, self._progress = cache, progress
        self._known: dict[str, dict[str, bytes]] = defaultdict(dict)
        self._outlines = Pack()

    def learn(self, outlines: Mapping[str, bytes], kept: Pack) -> None:
        """Those that the pass over the photos has made, by digest, and those of earlier runs."""
        self._known[OUTLINE].update(outlines)
        self._outlines = kept

    def outlines(self, stills: Sequence[Still]) -> tuple[Mask, NDArray[np.uint8]]:
        """Which of them have one, and the levels of those, end to end."""

        def make(still: Still) -> bytes:
            from albumtool.photos.decode import load  # a cached run decodes nothing

            return outline(load(still.path, SIGLIP.side))

        digests = [still.digest for still in stills]
        lacking = {*self._outlines.lacking(digests)}
        wanted = {still: still.digest for still in stills if still.digest in lacking}
        failed = {wanted[each] for each in wanted.keys() - self._values(OUTLINE, wanted, make)}
        has_one = [digest not in failed for digest in digests]
        packed = self._outlines.packed([*compress(digests, has_one)], self._known[OUTLINE])
        return np.array(has_one, bool), packed.data

    def holdings(self, stills: Iterable[Still]) -> dict[Still, Holdings]:
        def make(still: Still) -> bytes:
            return read_holdings(read_photo(still.path).data, still.path.suffix).to_bytes()

        stored = self._values(HOLDINGS, {still: still.digest for still in stills}, make)
        return {still: Holdings.from_bytes(value) for still, value in stored.items()}

    def verdicts(self, pairs: Sequence[Pair]) -> dict[Pair, Verdict]:
        """Pairs that share a file should come together, so that it is decoded once."""
        ordered = {pair: _by_digest(pair) for pair in pairs}
        said = self._values(
            SAME_FRAME,
            {pair: _key(pair) for pair in ordered.values()},
            lambda pair: bytes([self._comparer.compare(pair[0].path, pair[1].path)]),
        )
        return {
            pair: Verdict(said[own][0]) if own == pair else Verdict(said[own][0]).swapped
            for pair, own in ordered.items()
            if own in said
        }

    def retakes(self, pairs: Sequence[Pair]) -> list[Pair]:
        """Those whose pixels show one shot taken again."""

        def make(pair: Pair) -> bytes:
            from albumtool.photos.retakes import is_retake

            return bytes([is_retake(*(still.path for still in _by_digest(pair)))])

        said = self._values(RETAKE, {pair: _key(_by_digest(pair)) for pair in pairs}, make)
        return [pair for pair, value in said.items() if value[0]]

    @cached_property
    def _comparer(self) -> "Comparer":
        from albumtool.photos.same_frame import Comparer

        return Comparer()

    def _values(
        self, kind: str, keys: Mapping[_K, str], make: Callable[[_K], bytes]
    ) -> dict[_K, bytes]:
        def attempt(each: _K) -> bytes:
            try:
                return make(each)
            except PhotoError:
                return b""

        known = self._known[kind]
        if lacking := [key for key in keys.values() if key not in known]:
            known |= self._cache.get(kind, lacking)
        new = {key: each for each, key in keys.items() if key not in known}
        with closing(map_ahead(attempt, new.values())) as values:
            for done, (key, value) in enumerate(zip(new, values, strict=True), 1):
                known[key] = value
                if value:
                    self._cache.put(kind, key, value)
                self._progress.advance("Comparing similar photos", done, len(new))
        return {each: value for each, key in keys.items() if (value := known[key])}


def _by_digest(pair: Pair) -> Pair:
    return pair if pair[0].digest <= pair[1].digest else (pair[1], pair[0])


def _key(pair: Pair) -> str:
    return hashlib.sha256(f"{pair[0].digest} {pair[1].digest}".encode()).hexdigest()
