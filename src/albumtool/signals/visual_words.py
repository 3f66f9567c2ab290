"""Bags of visual words, of the three kinds in Tschiatschek et al. (2014), section 5."""

import zlib
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from safetensors.numpy import load as unpack
from safetensors.numpy import save as pack

from albumtool.backbone.embedder import Embedder
from albumtool.errors import AlbumtoolError, PhotoError
from albumtool.indexing.cache import Cache
from albumtool.indexing.kinds import descriptors
from albumtool.photos.decode import load
from albumtool.photos.photo import Photo
from albumtool.progress import SILENT, Progress
from albumtool.signals import word_descriptors as parts
from albumtool.signals.word_descriptors import Descriptors

VOCABULARY_SIZES = {"colour": 128, "superpixel": 200, "deep": 300}
WORD_KINDS = tuple(VOCABULARY_SIZES)

VOCABULARY_PHOTOS = 200  # only these photos' descriptors are ever in memory together
_VOCABULARY_POINTS = 12_000
_SIFT_WORDS = 200
_SOFT_NEIGHBOURS = 5

Floats = NDArray[np.float32]
Encoder = Callable[[Descriptors], NDArray[Any]]  # one photo's word counts


def visual_words(
    photos: Sequence[Photo],
    kinds: Collection[str] = WORD_KINDS,
    *,
    embedder: Embedder | None = None,
    cache: Cache | None = None,
    progress: Progress = SILENT,
    seed: int = 0,
) -> dict[str, Floats]:
    """For each kind, photos x words with rows that sum to 1, in this album's own vocabulary.

    A photo that can no longer be read is reported, and has no words.
    """
    if not kinds:
        return {}
    check_words_available(kinds)
    describer = _Describer(tuple(kinds), embedder or Embedder(), cache or Cache(False), progress)
    words = {kind: np.zeros((len(photos), VOCABULARY_SIZES[kind]), np.float32) for kind in kinds}
    # In order of content, so that neither names nor listing order choose the vocabulary.
    order = sorted(range(len(photos)), key=lambda at: photos[at].digest)
    encoders: dict[str, Encoder] = {}
    progress.advance("Finding visual words", 0, len(photos))
    for start in range(0, len(order), VOCABULARY_PHOTOS):
        described = {}
        for done, at in enumerate(order[start : start + VOCABULARY_PHOTOS], start + 1):
            if descriptors := describer.describe(photos[at]):
                described[at] = descriptors
            progress.advance("Finding visual words", done, len(photos))
        for kind in kinds if described else ():
            if kind not in encoders:
                encoders[kind] = _LEARNERS[kind]([one[kind] for one in described.values()], seed)
            for at, descriptors in described.items():
                counts = encoders[kind](descriptors[kind])
                words[kind][at, : len(counts)] = counts / counts.sum()
    return words


def check_words_available(kinds: Collection[str]) -> None:
    """Fails at once if `visual_words` could not make these kinds."""
    if unknown := sorted(set(kinds) - set(WORD_KINDS)):
        raise AlbumtoolError(f"no visual words are called {unknown[0]}: {', '.join(WORD_KINDS)}")
    modules = ["sklearn", *(("skimage", "cv2") if "superpixel" in kinds else ())]
    if kinds and not all(map(find_spec, modules)):
        raise AlbumtoolError("visual words need an extra: pip install '.[words]' in the clone")


@dataclass(frozen=True)
class _Describer:
    kinds: tuple[str, ...]
    embedder: Embedder
    cache: Cache
    progress: Progress

    def describe(self, photo: Photo) -> dict[str, Descriptors] | None:
        described, image = {}, None
        for kind in self.kinds:
            key = descriptors(kind)
            if stored := self.cache.get(key, [photo.digest]):
                described[kind] = unpack(zlib.decompress(stored[photo.digest]))
                continue
            try:
                image = image or load(photo.path, parts.DECODE_SIDE)
            except PhotoError as error:
                self.progress.warn(f"no visual words for {photo.path}: {error}")
                return None
            described[kind] = self._compute(kind, image)
            self.cache.put(key, photo.digest, zlib.compress(pack(described[kind])))
        return described

    def _compute(self, kind: str, image: Image.Image) -> Descriptors:
        if kind == "colour":
            return parts.colour_patches(image)
        if kind == "superpixel":
            return parts.superpixels(image)
        # Always the default backbone in fp32: only that tower gives out its patch tokens.
        exact = Embedder(device=self.embedder.device, weights=self.embedder.weights)
        tower: Any = exact.tower(self.progress)
        return parts.deep_blocks(tower.patch_tokens(exact.backbone.prepare(image)))


def _learn_colour(sample: Sequence[Descriptors], seed: int) -> Encoder:
    centres = _cluster([one["colours"] for one in sample], VOCABULARY_SIZES["colour"], seed)
    return lambda one: np.bincount(_squared_distances(one["colours"], centres).argmin(axis=1))


def _learn_superpixel(sample: Sequence[Descriptors], seed: int) -> Encoder:
    """A segment is its bag of SIFT words beside its colour histogram, quantised by L1 distance."""
    from scipy.spatial.distance import cdist

    sift_centres = _cluster([one["sift"] for one in sample], _SIFT_WORDS, seed)

    def segments(one: dict[str, NDArray[Any]]) -> NDArray[Any]:
        sift_words = _squared_distances(one["sift"], sift_centres).argmin(axis=1)
        bags = parts.count_pairs(one["segment_of"], sift_words, (len(one["colours"]), _SIFT_WORDS))
        return np.hstack([h / h.sum(axis=1, keepdims=True) for h in (bags, one["colours"])])

    centres = _cluster([segments(one) for one in sample], VOCABULARY_SIZES["superpixel"], seed)
    return lambda one: np.bincount(cdist(segments(one), centres, "cityblock").argmin(axis=1))


def _learn_deep(sample: Sequence[Descriptors], seed: int) -> Encoder:
    """Kernel codebook: a block is shared among its nearest words by a Gaussian kernel."""
    centres = _cluster([one["blocks"] for one in sample], VOCABULARY_SIZES["deep"], seed)
    errors = [_squared_distances(one["blocks"], centres).min(axis=1) for one in sample]
    bandwidth = max(float(np.mean(errors)), 1e-4)

    def encode(one: Descriptors) -> NDArray[Any]:
        distances = _squared_distances(one["blocks"], centres)
        nearest = distances.argsort(axis=1, kind="stable")[:, :_SOFT_NEIGHBOURS]
        near = np.take_along_axis(distances, nearest, axis=1)
        shares = np.exp((near[:, :1] - near) / bandwidth)
        return np.bincount(nearest.ravel(), (shares / shares.sum(axis=1, keepdims=True)).ravel())

    return encode


_LEARNERS = {"colour": _learn_colour, "superpixel": _learn_superpixel, "deep": _learn_deep}


def _cluster(groups: Sequence[NDArray[Any]], count: int, seed: int) -> Floats:
    """k-means centres; fewer than `count` if the points do not differ that much."""
    from sklearn.cluster import KMeans
    from threadpoolctl import threadpool_limits

    points = np.concatenate(groups)
    chosen = np.random.default_rng(seed).permutation(len(points))[:_VOCABULARY_POINTS]
    distinct, repeats = np.unique(points[chosen].astype(np.float32), axis=0, return_counts=True)
    if len(distinct) <= count:
        return distinct
    with threadpool_limits(1):  # threads add up in any order, which would move the centres
        means = KMeans(count, n_init=1, max_iter=25, random_state=seed)
        return means.fit(distinct, sample_weight=repeats).cluster_centers_


def _squared_distances(points: NDArray[Any], centres: Floats) -> Floats:
    points = points.astype(np.float32)
    return (points**2).sum(axis=1)[:, None] - 2 * points @ centres.T + (centres**2).sum(axis=1)
