"""Choosing between a Mac's GPU and its CPU, of which either may be the faster."""

import hashlib
import json
import platform
import time
from collections import deque
from typing import NamedTuple

from albumtool.backbone import devices
from albumtool.backbone.backbones import Pixels
from albumtool.backbone.embedder import Embedder
from albumtool.backbone.weights import weights_folder
from albumtool.indexing.cache import Cache
from albumtool.indexing.kinds import DEVICE_TIMING
from albumtool.progress import Progress
from albumtool.system.workers import core_count

LONG_JOB = 1000  # photos; a shorter one would not repay the timing
_TIMED_PHOTOS = 32  # one GPU batch


class Cost(NamedTuple):
    """In seconds."""

    start: float
    each_photo: float

    def of(self, photos: int) -> float:
        return self.start + photos * self.each_photo


def embedder_for_job(
    wanted: Embedder, photos: int, sample: Pixels, cache: Cache, progress: Progress
) -> Embedder:
    """The one that should finish `photos` sooner. Only `auto` on a Mac leaves a choice."""
    on_cpu = wanted.on_cpu
    if wanted.device != "auto" or on_cpu.precision != "int8" or not devices.is_apple_silicon():
        return wanted
    # A cache can move to another computer, and macOS's updates change its GPU library.
    computer = f"{platform.node()} {platform.release()} {core_count()} {on_cpu.kind}"
    key = hashlib.sha256(computer.encode()).hexdigest()
    if stored := cache.get(DEVICE_TIMING, [key]).get(key):
        gpu, cpu = (Cost(*each) for each in json.loads(stored))
        return wanted if gpu.of(photos) < cpu.of(photos) else on_cpu
    if photos < LONG_JOB:
        return on_cpu
    weights_folder(wanted.backbone, wanted.weights, progress)  # a download must not be timed
    progress.note("Timing this computer's GPU against its CPU, once")
    gpu, cpu = (_cost(each, sample, progress) for each in (wanted, on_cpu))
    if wanted.settled() == on_cpu:  # the GPU failed, which may pass
        return on_cpu
    # The CPU's start may have included the conversion, which happens only once.
    cache.put(DEVICE_TIMING, key, json.dumps([gpu, cpu._replace(start=0)]).encode())
    faster, slower = (wanted, on_cpu) if gpu.each_photo < cpu.each_photo else (on_cpu, wanted)
    slower.unload()
    return faster


def _cost(embedder: Embedder, sample: Pixels, progress: Progress) -> Cost:
    def seconds_for(count: int) -> float:
        started = time.perf_counter()
        deque(embedder.embed([sample] * count, progress), maxlen=0)
        return time.perf_counter() - started

    return Cost(seconds_for(1), seconds_for(_TIMED_PHOTOS) / _TIMED_PHOTOS)
