"""Speed, memory and value of choosing a summary, on made-up albums.

    python benchmarks/selection_speed.py scale    # the default mixture, 1,000 to 100,000 photos
    python benchmarks/selection_speed.py peers    # needs apricot-select and submodlib-py

Add --unclustered for photos with no scenes or bursts among them. Needs only numpy and
platformdirs, so the peers can have an environment of their own, with PYTHONPATH=src.
"""

import argparse
import resource
import sys
import time
from dataclasses import replace

import numpy as np

from albumtool.arrays import standardised
from albumtool.signals.album_signals import Signals
from albumtool.summary.functions import Total
from albumtool.summary.greedy import lazy_greedy
from albumtool.summary.ground_set import GroundSet
from albumtool.summary.mixture import Mixture, load_mixture, weighted_components
from albumtool.summary.select import select

DIMENSIONS = 768


def made_up_album(count, clustered, seed=0):
    """Cosines as in real albums: about 0.45 between events, 0.65 within one, 0.87 within a scene
    and 0.97 within a burst. Sizes are heavy-tailed. Unclustered, every pair is near 0.45."""
    random = np.random.default_rng(seed)
    spectrum = np.arange(1, DIMENSIONS + 1, dtype=np.float32) ** (-0.35 if clustered else 0)
    spectrum /= np.linalg.norm(spectrum)
    embeddings = np.full((count, DIMENSIONS), (0.45 / DIMENSIONS) ** 0.5, np.float32)
    embeddings[:, ::2] *= -1
    appeal, gaps = np.zeros(count), np.zeros(count)
    # (photos in a group, its share of the variance, the seconds before it)
    levels = [(200, 0.2, 400_000), (12, 0.22, 600), (1.5, 0.1, 30), (1, 0.03, 0.5)]
    starts = np.zeros(count, bool)
    for size, share, pause in levels if clustered else [(1, 0.55, 60)]:
        starts[0] = True
        lengths = np.ceil(size * random.lognormal(-0.5, 1, count)).astype(int) if size > 1 else 1
        edges = np.cumsum(np.broadcast_to(lengths, count))
        starts[edges[edges < count]] = True
        group = np.cumsum(starts) - 1
        offsets = random.standard_normal((group[-1] + 1, DIMENSIONS), np.float32)
        offsets *= spectrum * np.float32(share**0.5)
        for block in np.array_split(np.arange(count), count // 2000 + 1):
            embeddings[block] += offsets[group[block]]
        appeal += random.normal(size=len(offsets))[group] * share**0.5
        gaps += starts * pause
    embeddings /= np.sqrt(np.einsum("ij,ij->i", embeddings, embeddings))[:, None]
    appeal = standardised(appeal)
    attention = np.exp(0.4 * appeal + 0.4 * random.normal(size=count))
    return Signals(
        embeddings=embeddings.astype(np.float16),
        appeal=appeal,
        attention=attention / attention.mean(),
        seconds=np.cumsum(gaps),
        positions=np.full((count, 2), np.nan),
    )


def timed(work, runs):
    """The result, and the least time of several runs."""
    seconds = []
    for _ in range(runs):
        start = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - start)
    return result, min(seconds)


def picked(signals, mixture, k):
    return [choice.index for choice in select(signals, mixture, k)]


def scale(clustered):
    mixture, seconds = load_mixture(), {}
    for count, k in ((1_000, 10), (10_000, 100), (100_000, 100)):
        album = made_up_album(count, clustered)
        _, seconds[count] = timed(lambda album=album, k=k: picked(album, mixture, k), 2)
        print(f"{count:>7,} photos, k = {k:<3}  {seconds[count]:6.2f} s")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    print(f"100,000 against 10,000: {seconds[100_000] / seconds[10_000]:.1f}x the time")
    print(f"peak memory of the process: {peak / (1e9 if sys.platform == 'darwin' else 1e6):.2f} GB")

    album = made_up_album(10_000, clustered)
    exact = Total(
        weighted_components(mixture, GroundSet(album, 100))
    )  # holds n x n matrices: about 7 GB
    best = exact.value(lazy_greedy(exact, 100))
    chance = exact.value(np.random.default_rng(0).choice(10_000, 100, replace=False))
    print(
        f"value at 10,000: {exact.value(picked(album, mixture, 100)) / best:.2%} of exact greedy's"
        f" (random photos: {chance / best:.2%})"
    )


def peers(clustered, count=10_000, k=50):
    from apricot import FacilityLocationSelection
    from submodlib import FacilityLocationFunction

    def cosines(album):
        embeddings = album.embeddings.astype(np.float32)
        return (embeddings @ embeddings.T).clip(0)

    def with_apricot(album):
        chooser = FacilityLocationSelection(k, metric="precomputed", optimizer="lazy")
        return chooser.fit(cosines(album)).ranking

    def with_submodlib(album):
        function = FacilityLocationFunction(len(album), "dense", False, sijs=cosines(album))
        return [row for row, _ in function.maximize(k, "LazyGreedy", show_progress=False)]

    def with_albumtool(album):
        return picked(album, Mixture({"facility_location/cosine/1/plain": 1.0}), k)

    # Like the peers, albumtool sees only embeddings: appeal would choose within each burst.
    album, results = replace(made_up_album(count, clustered), appeal=np.zeros(count)), {}
    embeddings = album.embeddings.astype(np.float32)
    for run in (with_apricot, with_submodlib, with_albumtool):
        run(made_up_album(200, clustered))  # start-up is left out
        rows, seconds = timed(lambda run=run: run(album), 2)
        value = (embeddings[rows] @ embeddings.T).clip(0).max(axis=0).sum(dtype=np.float64)
        results[run] = seconds, value
        print(f"{run.__name__.removeprefix('with_'):<10} {seconds:6.2f} s  value {value:.1f}")
    seconds, value = results.pop(with_albumtool)
    fastest, best = min(one[0] for one in results.values()), max(one[1] for one in results.values())
    print(f"{fastest / seconds:.1f}x the faster peer, at {value / best:.2%} of the better value")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("part", choices=["scale", "peers"])
    parser.add_argument("--unclustered", action="store_true")
    arguments = parser.parse_args()
    {"scale": scale, "peers": peers}[arguments.part](not arguments.unclustered)
