"""Reading and embedding photos on a Ray cluster, through Ray Data. Nothing else imports Ray."""

import importlib.util
import logging
import os
import pickle
import socket
import sys
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager, redirect_stdout
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from albumtool.backbone.embedder import Embedder, embedder_on
from albumtool.errors import AlbumtoolError, UsageError
from albumtool.indexing.face_finder import FaceFinder
from albumtool.indexing.guarded_reader import GuardedReader
from albumtool.indexing.reading import Reading

CONNECT_SECONDS = 30
_REACH_SECONDS = 10
_CORES_PER_CPU_WORKER = 4  # they share one copy of the model
_MOST_PER_BATCH = {"cpu": 64, "gpu": 512, "hash": 256}  # some seconds of work, to redo on a loss
_BATCHES_PER_WORKER = 4  # at least, so that a small job is spread too


@dataclass(frozen=True)
class Cluster:
    gpu: bool
    workers: int
    cores_each: int

    def embedder(self, backbone: str, exact: bool, weights: Path | None) -> Embedder:
        device = "cuda:0" if self.gpu else "cpu"  # Ray shows each worker only its own GPU
        return embedder_on(device, backbone, exact, weights and weights.absolute())

    def read(
        self, paths: Sequence[Path], embedder: Embedder | None, faces: FaceFinder | None = None
    ) -> Iterator[Reading]:
        """A reading of each file, in any order; without an embedder, its hash and header only."""
        if not paths:
            return
        import ray

        try:
            for batch in self._dataset(paths, embedder, faces).iter_batches(
                batch_size=None, batch_format="pyarrow", prefetch_batches=0
            ):
                for row in batch.to_pylist():
                    if row["error"]:
                        raise AlbumtoolError(f"on a worker: {os.fsdecode(row['error'])}")
                    yield replace(pickle.loads(row["reading"]), path=paths[row["number"]])
        except (ray.exceptions.RayError, ray.data.exceptions.SystemException) as error:
            cause = str(error).strip().splitlines()[-1:] or [type(error).__name__]
            raise AlbumtoolError(
                f"the Ray job failed: {cause[0]}. Every node needs this version of albumtool; "
                "the photos embedded so far are kept"
            ) from error

    def _dataset(
        self, paths: Sequence[Path], embedder: Embedder | None, faces: FaceFinder | None
    ) -> Any:
        import pyarrow
        import ray.data

        context = ray.data.DataContext.get_current()
        context.enable_progress_bars = context.print_on_execution_start = False
        most = _MOST_PER_BATCH["hash" if embedder is None else "gpu" if self.gpu else "cpu"]
        size = min(most, -(-len(paths) // (_BATCHES_PER_WORKER * self.workers)))
        names = [os.fsencode(path.absolute()) for path in paths]
        blocks = [
            pyarrow.table({"number": range(start, start + len(some)), "path": some})
            for start in range(0, len(names), size)
            if (some := names[start : start + size])
        ]
        files = ray.data.from_arrow(blocks)
        batches: dict[str, Any] = {"batch_size": size, "batch_format": "pyarrow"}
        if embedder is None:
            return files.map_batches(_hash_batch, **batches, num_cpus=1)
        workers = min(self.workers, len(blocks))
        return files.map_batches(
            _Worker,
            **batches,
            fn_constructor_args=(embedder, faces),
            # A cluster that others are using may have room for only some of the workers.
            compute=ray.data.ActorPoolStrategy(min_size=1, initial_size=workers, max_size=workers),
            num_cpus=self.cores_each,
            num_gpus=int(self.gpu),
        )


class _Worker:
    """A process of its own, in which the model loads once."""

    def __init__(self, embedder: Embedder, faces: FaceFinder | None) -> None:
        self._reader = GuardedReader(embedder, faces)

    def __call__(self, batch: Any) -> Any:
        return _read_batch(batch, self._reader)


def _hash_batch(batch: Any) -> Any:
    return _read_batch(batch, _hasher())


@cache
def _hasher() -> GuardedReader:
    """Kept between batches, since it starts a process. That ends with Ray's worker."""
    return GuardedReader(None)


def _read_batch(batch: Any, reader: GuardedReader) -> Any:
    import pyarrow

    paths = [Path(os.fsdecode(name)) for name in batch["path"].to_pylist()]
    numbers = dict(zip(paths, batch["number"].to_pylist(), strict=True))
    try:
        rows = [(numbers[each.path], pickle.dumps(each), b"") for each in reader.read(paths)]
    except AlbumtoolError as error:  # as a row, or Ray would bury the message in a traceback
        rows = [(0, b"", os.fsencode(str(error)))]
    return pyarrow.table([*map(list, zip(*rows, strict=True))], ["number", "reading", "error"])


@contextmanager
def connect(address: str, device: str) -> Iterator[Cluster]:
    """Join a running cluster as a driver. A caller that has already joined one keeps it."""
    if importlib.util.find_spec("ray") is None:
        raise AlbumtoolError("--ray needs Ray: run pip install '.[ray]' in albumtool's clone")
    device = device.strip().lower()
    if device not in ("auto", "cpu", "cuda"):
        raise UsageError(f"with --ray, --device is auto, cpu or cuda, not {device}")
    if address != "auto":
        _check_reachable(address)
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    # Ray's core logs a harmless remark about every Ray Data actor pool as an error.
    os.environ.setdefault("RAY_BACKEND_LOG_LEVEL", "fatal")
    os.environ.setdefault("RAY_ACCEL_ENV_VAR_OVERRIDE_ON_ZERO", "0")  # or Ray 2.50 prints a tip
    import ray
    import ray.data

    with ExitStack() as stack:
        if not ray.is_initialized():
            stack.enter_context(redirect_stdout(sys.stderr))  # Ray prints news of lost workers
            _join(address)
            stack.callback(ray.shutdown)
            logging.getLogger("ray.data").setLevel(logging.CRITICAL)  # failures are raised as well
        yield plan([node["Resources"] for node in ray.nodes() if node["Alive"]], device)


def plan(nodes: Sequence[dict[str, float]], device: str) -> Cluster:
    """A worker for each GPU if there are any, or else for every few cores."""
    cores = [int(node.get("CPU", 0)) for node in nodes]
    gpus = [int(node.get("GPU", 0)) for node in nodes]
    if any(gpus) and device != "cpu":
        each = min(count // cards for count, cards in zip(cores, gpus, strict=True) if cards)
        return Cluster(True, sum(gpus), each)
    if device == "cuda":
        raise AlbumtoolError("the Ray cluster has no GPU; use --device auto")
    if not any(cores):
        raise AlbumtoolError("the Ray cluster has no node with a free CPU; start a worker node")
    each = min(_CORES_PER_CPU_WORKER, *filter(None, cores))
    return Cluster(False, sum(count // each for count in cores), each)


def _check_reachable(address: str) -> None:
    """Ray itself retries a dead address for many minutes."""
    try:
        parts = urlsplit(f"//{address}")
        host, port = parts.hostname, parts.port
    except ValueError:
        host = port = None
    if not host or not port or "/" in address:
        raise UsageError(
            f"--ray needs the head node's HOST:PORT, such as head:6379, or auto; not {address!r}. "
            "Run it on a node of the cluster: Ray Data does not work through ray://"
        )
    try:
        socket.create_connection((host, port), _REACH_SECONDS).close()
    except (OSError, UnicodeError) as error:
        raise _unreachable(address, getattr(error, "strerror", None) or str(error)) from error


def _join(address: str) -> None:
    """On a thread that can be left behind, because `ray.init` has no time limit."""
    import ray

    joined: Future[object] = Future()

    def join() -> None:
        try:
            joined.set_result(ray.init(address, logging_level=logging.ERROR, log_to_driver=False))
        except Exception as error:  # of many kinds: versions that differ, a token, no cluster
            joined.set_exception(error)

    threading.Thread(target=join, daemon=True).start()
    try:
        joined.result(CONNECT_SECONDS)
    except Exception as error:
        cause = " ".join(str(error).split()) or f"no answer in {CONNECT_SECONDS} s"
        raise _unreachable(address, cause) from error


def _unreachable(address: str, cause: str) -> AlbumtoolError:
    return AlbumtoolError(
        f"cannot reach a Ray cluster at {address}: {cause.rstrip('.')}. Check the address, and "
        "that this machine is one of its nodes (ray start --address HOST:PORT)"
    )
