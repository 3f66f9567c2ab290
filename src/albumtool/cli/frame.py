"""Running a command: from its flags and stdin, to its exit status."""

import functools
import glob
import inspect
import itertools
import os
import sys
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import typer

from albumtool.album.options import AlbumSource, PipedPaths, SeveralPaths
from albumtool.cli import INTERRUPTED
from albumtool.cli.console import Console, discard
from albumtool.cli.path_list import read_path_list
from albumtool.cli.shared_options import album_options, console_options
from albumtool.errors import AlbumtoolError, UsageError

Command = Callable[..., None]
_COMMON: dict[str, Callable[..., Any]] = {"console": console_options, "options": album_options}


def command(
    without: Collection[str] = (), **groups: Callable[..., Any]
) -> Callable[[Command], Command]:
    """Make a function a command, whose failures become a message and an exit status.

    A parameter called `console`, `options` or after one of `groups` stands for a group of flags:
    the parameters of the group's function, less those named in `without`.
    """
    makers = _COMMON | groups

    def decorate(function: Command) -> Command:
        own = inspect.signature(function).parameters
        flags = {
            name: [
                p
                for p in inspect.signature(makers[name]).parameters.values()
                if p.name not in without
            ]
            for name in own
            if name in makers
        }

        @functools.wraps(function)
        def run(**arguments: Any) -> None:
            given = {name: {p.name: arguments.pop(p.name) for p in flags[name]} for name in flags}
            arguments |= {name: makers[name](**values) for name, values in given.items()}
            raise typer.Exit(_status_of(lambda: function(**arguments), arguments["console"]))

        parameters = [parameter for name, parameter in own.items() if name not in flags]
        parameters += [parameter for group in flags.values() for parameter in group]
        run.__signature__ = inspect.Signature(  # type: ignore[attr-defined]
            [parameter.replace(kind=inspect.Parameter.KEYWORD_ONLY) for parameter in parameters]
        )
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return run

    return decorate


def _status_of(work: Callable[[], None], console: Console) -> int:
    try:
        try:
            work()
        finally:
            console.stop_bar()
            console.end_warnings()
    except AlbumtoolError as error:
        console.fail(error)
        return error.status
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        discard(sys.stdout)
        return 0
    except OSError as error:
        discard(sys.stdout)
        console.fail(AlbumtoolError(f"{error.filename or 'input or output'}: {error.strerror}"))
        return 1
    except MemoryError:
        console.fail(AlbumtoolError("out of memory; close other programs and run again"))
        return 1
    return 0


@contextmanager
def outliving_the_pipe() -> Iterator[None]:
    """For results whose exit status matters even if nobody reads them to the end."""
    try:
        yield
    except BrokenPipeError:
        discard(sys.stdout)


def expanded(paths: Sequence[str]) -> Sequence[str]:
    """Windows' shells leave wildcards to the program. No name there can hold one."""
    if sys.platform != "win32":
        return paths
    patterns = ((path, path.replace("[", "[[]")) for path in paths)
    return [each for path, pattern in patterns for each in sorted(glob.glob(pattern)) or [path]]


def one_album_of(paths: Sequence[str], console: Console) -> AlbumSource:
    """Several folders or files, or what `album_source` takes."""
    from albumtool.photos.names import is_photo_or_video  # its patterns would slow --help

    paths = expanded(paths)
    if len(paths) == 1 and not (os.path.isfile(paths[0]) and is_photo_or_video(paths[0])):
        return album_source(paths[0], console)
    if "-" in paths:
        raise UsageError("- cannot be given with other paths")
    for path in itertools.filterfalse(os.path.lexists, paths):
        raise UsageError(f"no such file or folder: {path}")
    several = SeveralPaths(map(Path, paths))
    console.album = several.name
    return several


def library_of(paths: Sequence[str] | None, console: Console) -> AlbumSource:
    """What `one_album_of` takes or, given nothing, the folder in ALBUMTOOL_LIBRARY."""
    if not (paths or (library := os.environ.get("ALBUMTOOL_LIBRARY"))):
        raise UsageError("give a folder of photos, or set ALBUMTOOL_LIBRARY")
    return one_album_of(paths or [os.path.expanduser(library or "")], console)


def folders_of(sources: Sequence[str], console: Console) -> AlbumSource:
    """Several folders, or what `album_source` takes."""
    if len(sources := expanded(sources)) == 1:
        return album_source(sources[0], console)
    for source in filter(os.path.isfile, sources):
        raise UsageError(f"not a folder: {source}")
    return one_album_of(sources, console)


def album_source(album: str, console: Console) -> AlbumSource:
    """The folder, or for `-` the paths on stdin."""
    console.album = album
    return PipedPaths(read_path_list(console.null)) if album == "-" else album
