from typing import Annotated

import typer

import albumtool
from albumtool.cli.console import Console, omissions
from albumtool.cli.frame import command, folders_of, outliving_the_pipe
from albumtool.output.wording import counted


@command()
def verify(
    sources: Annotated[
        list[str],
        typer.Argument(metavar="SOURCE...", help="Folders of photos, or - for paths on stdin."),
    ],
    out: Annotated[
        str, typer.Option("--out", "-o", metavar="FOLDER", help="Where the copies should be.")
    ],
    *,
    console: Console,
) -> None:
    """List the library's files that have no identical real copy in a folder."""
    result = albumtool.verify(folders_of(sources, console), out=out, progress=console)
    with outliving_the_pipe():
        if console.json:
            fields = {"library": result.library, "count": result.count}
            console.print_json({**fields, "missing": omissions(result.missing)}, result.skipped)
        elif not console.wants_table:
            console.print_paths(each.path for each in result.missing)
        elif result.missing:
            console.print_table(("File", "Why"), [(m.path, m.reason) for m in result.missing])
    for each in result.skipped:
        console.warn(f"cannot read {each.path}: {each.reason}")
    if result.missing:
        console.warn(f"no identical copy in {out} of {counted(len(result.missing), 'file')}")
        raise typer.Exit(1)
    console.note(f"{result.library}: {counted(result.count, 'file')}, all with a copy in {out}")
