"""Albums of small files for the output folders' tests, and a process that dies on cue."""

import errno
import hashlib
import itertools
import multiprocessing
import os
import random
import signal
import sys
from contextlib import contextmanager
from datetime import datetime, timedelta

from albumtool.photos.photo import Photo
from albumtool.progress import Progress

START = datetime(2024, 6, 15, 9)


class Warnings(Progress):
    def __init__(self):
        self.text = ""

    def warn(self, message):
        self.text += message + "\n"


def put(path, content=None):
    """A file of seeded bytes, with an old modification time."""
    path.parent.mkdir(parents=True, exist_ok=True)
    seed = os.fsencode(f"{path.parent.name}/{path.name}")
    path.write_bytes(content or random.Random(seed).randbytes(3000))
    os.utime(path, (1.5e9, 1.5e9))
    return path


def photo_at(path, hour=0, **fields):
    if not path.exists():
        put(path)
    return Photo(
        path,
        hashlib.sha256(path.read_bytes()).hexdigest(),
        width=4,
        height=3,
        taken=None if hour is None else START + timedelta(hours=hour),
        moment=None if hour is None else hour * 3600.0,
        **fields,
    )


def album_of(folder, count, first=0):
    return [photo_at(folder / f"IMG_{n}.jpg", hour=n) for n in range(first, first + count)]


def contents(folder):
    """Every file under `folder`, hidden ones too, except the manifest."""
    return {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file() and path.name != ".albumtool.json"
    }


def stamps(folder):
    """Changes if anything under `folder` is rewritten, even with the same bytes."""
    return {path: (path.lstat().st_ino, path.lstat().st_mtime_ns) for path in folder.rglob("*")}


if "forkserver" in multiprocessing.get_all_start_methods():
    _processes = multiprocessing.get_context("forkserver")  # which imports all this only once
    _processes.set_forkserver_preload(
        ["pytest", "albumtool.api.organize", "albumtool.api.summarize"]
    )
else:
    _processes = multiprocessing.get_context("spawn")


@contextmanager
def start(function, *arguments, stop_at=0, how="kill"):
    """Call `function` in a new process, which stops before its `stop_at`th change to the disk.

    Gives a function that waits for its next word: finished, went on, waiting, an error or killed.
    """
    ours, theirs = _processes.Pipe()
    job = theirs, dict(os.environ), function, arguments, stop_at, how
    (process := _processes.Process(target=_child, args=job)).start()
    theirs.close()

    def said():
        try:
            return ours.recv()
        except EOFError:
            return "killed"

    try:
        yield said
    finally:
        process.kill()
        process.join()


def outcome(*arguments, **more):
    with start(*arguments, **more) as said:
        return said()


def _child(pipe, environment, function, arguments, stop_at, how):
    os.environ.update(environment)
    changes = 0

    def hook(event, details):
        nonlocal changes
        creating = event == "open" and details[2] & os.O_CREAT and ".albumtool" in str(details[0])
        if creating or event in ("os.rename", "os.remove", "os.link", "os.symlink", "os.utime"):
            changes += 1
            if changes != stop_at:
                return
            if how == "full":
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            if how == "wait":
                pipe.send("waiting")
                pipe.recv()
            elif how == "interrupt":
                signal.raise_signal(signal.SIGINT)
            else:
                os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))

    sys.dont_write_bytecode = True
    signal.signal(signal.SIGINT, signal.default_int_handler)
    sys.addaudithook(hook)
    try:
        function(*arguments)
        pipe.send("finished" if changes < stop_at else "went on")
    except BaseException as error:
        pipe.send(f"{type(error).__name__}: {error}")


@contextmanager
def summary_folder(out, album, **options):
    from albumtool.indexing.cache import Cache
    from albumtool.output.folders.summary_folder import open_summary_folder

    with Cache() as cache, open_summary_folder(out, album, cache, **options) as folder:
        yield folder


@contextmanager
def library_folder(out, library, **options):
    from albumtool.indexing.cache import Cache
    from albumtool.output.folders.library_folder import open_library_folder

    with Cache() as cache, open_library_folder(out, library, cache, **options) as folder:
        yield folder


def summarize(out, album, photos, options=None, *, refill=False):
    with summary_folder(out, album, **{"companions": True} | (options or {})) as folder:
        return folder.write(photos, "Beach trip", refill=refill)


def organize(out, library, events, loose=(), undated=(), options=None, k=1):
    """`events` maps names to photos. An event's highlights are its `k` latest photos."""
    from albumtool.library import filing

    wishes = {photo.digest: name for name, photos in events.items() for photo in photos}
    with library_folder(out, library, **options or {}) as folder:
        split = filing.Filing(tuple(map(filing.FiledEvent, events.values())), loose, undated)
        written = folder.written([*itertools.chain(*events.values(), loose, undated)], {})
        regroup = options and options.get("regroup")
        settled = (filing.regrouped if regroup else filing.join_written)(split, written)
        named = []
        for group in settled.events:
            name = group.name or folder.unique_name(wishes[group.photos[0].digest])
            open_to_picking = [p for p in group.photos if p.digest not in group.deleted]
            highlights = tuple(open_to_picking[-k:]) if group.changed else group.highlights
            what = group.label or "BeachTrip", group.occasion or "Beach trip"
            named.append(filing.FolderContents(name, "event", group.photos, highlights, *what))
        return settled, folder.write(
            named + filing.folders_outside_events(settled.loose + settled.undated)
        )
