"""What every command shares: the common options, and how a failure becomes an exit status."""

import functools
import inspect
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer

from albumtool.api.options import AlbumSource, Options
from albumtool.cli import INTERRUPTED
from albumtool.cli.console import Console
from albumtool.errors import AlbumtoolError, UsageError

AlbumArgument = Annotated[
    str, typer.Argument(metavar="DIR", help="A folder of photos, or - for paths on stdin.")
]
LibraryArgument = Annotated[
    str, typer.Argument(metavar="LIBRARY", help="A folder of photos, or - for paths on stdin.")
]
HtmlOption = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Also write a web page to look at.")
]
_Null = Annotated[
    bool, typer.Option("--null", "-0", help="Paths on stdin and stdout end with NUL.")
]


def _console(
    json: Annotated[bool, typer.Option("--json", help="Print JSON, an object a line.")] = False,
    null: _Null = False,
    quiet: Annotated[bool, typer.Option("--quiet", "-q", help="Only results and faults.")] = False,
) -> Console:
    return Console(json=json, null=null, quiet=quiet)


def _options(
    device: Annotated[str, typer.Option(help="auto, cpu, cuda, cuda:N or mps.")] = "auto",
    exact: Annotated[
        bool, typer.Option("--exact", help="Run the backbone in fp32, which is slower.")
    ] = False,
    model: Annotated[
        Path | None, typer.Option(metavar="FILE", help="An event model from `train`.")
    ] = None,
    weights: Annotated[
        Path | None,
        typer.Option(
            metavar="FOLDER",
            envvar="ALBUMTOOL_WEIGHTS",
            help="Read the backbone from here instead of downloading it.",
        ),
    ] = None,
    no_cache: Annotated[
        bool, typer.Option("--no-cache", help="Neither read nor store embeddings.")
    ] = False,
    strict: Annotated[bool, typer.Option("--strict", help="Fail if a photo is skipped.")] = False,
    shift: Annotated[
        list[str] | None,
        typer.Option(metavar="CAMERA=+1h", help="Correct a camera's clock. Repeats."),
    ] = None,
) -> Options:
    return Options(
        device=device,
        exact=exact,
        model=model,
        weights=weights,
        cache=not no_cache,
        strict=strict,
        shifts=tuple(shift or ()),
    )


_MAKERS: dict[str, Callable[..., Any]] = {"console": _console, "options": _options}


def command(function: Callable[..., None]) -> Callable[..., None]:
    """Turn the parameters `console` and `options` into their flags, and failures into messages."""
    own = inspect.signature(function).parameters
    flags = {name: inspect.signature(_MAKERS[name]).parameters for name in _MAKERS if name in own}

    @functools.wraps(function)
    def run(**arguments: Any) -> None:
        for name, parameters in flags.items():
            arguments[name] = _MAKERS[name](**{flag: arguments.pop(flag) for flag in parameters})
        raise typer.Exit(_status_of(lambda: function(**arguments), arguments["console"]))

    parameters = [parameter for name, parameter in own.items() if name not in flags]
    parameters += [parameter for group in flags.values() for parameter in group.values()]
    run.__signature__ = inspect.Signature(  # type: ignore[attr-defined]
        [parameter.replace(kind=inspect.Parameter.KEYWORD_ONLY) for parameter in parameters]
    )
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


def _status_of(work: Callable[[], None], console: Console) -> int:
    try:
        try:
            work()
        finally:
            console.stop_bar()
    except AlbumtoolError as error:
        console.fail(error)
        return error.status
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        _drop_stdout()
        return 0
    except OSError as error:
        _drop_stdout()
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
        _drop_stdout()


def _drop_stdout() -> None:
    """Python flushes stdout once more on exit, and would complain a second time."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def album_source(album: str, console: Console) -> AlbumSource:
    """The folder, or for `-` the paths on stdin."""
    console.album = album
    if album != "-":
        return album
    listed = sys.stdin.buffer.read()
    if not console.null and b"\0" in listed:
        raise UsageError("the paths on stdin end with NUL; add -0")
    names = listed.split(b"\0") if console.null else listed.splitlines()
    return [Path(os.fsdecode(name)) for name in names if name]
