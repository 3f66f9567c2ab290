from dataclasses import asdict
from typing import Annotated

import typer

import albumtool
from albumtool.api.options import Options
from albumtool.cli.console import Console
from albumtool.cli.frame import command, one_album_of
from albumtool.cli.shared_options import PathsArgument
from albumtool.output.wording import counted


@command(without=("model", "shift"))
def duplicates(
    paths: PathsArgument,
    extras: Annotated[
        bool, typer.Option("--extras", help="List only the copies, not the photos to keep.")
    ] = False,
    bursts: Annotated[bool, typer.Option("--bursts", help="Add near-identical shots.")] = False,
    *,
    console: Console,
    options: Options,
) -> None:
    """List exact and re-saved copies, each group with the one to keep first. Deletes nothing."""
    album = one_album_of(paths, console)
    result = albumtool.duplicates(album, bursts=bursts, options=options, progress=console)
    copies = [path for group in result.groups for path in group.extras]
    if console.json:
        console.print_result(result, {"groups": [*map(asdict, result.groups)]})
    elif extras:
        console.print_paths(copies)
    elif not console.wants_table:
        for group in result.groups:
            console.print_paths((group.keep, *group.extras))
            console.print_fields()
    elif copies:
        rows = [(g.keep, path, g.kind) for g in result.groups for path in g.extras]
        console.print_table(("Keep", "Extra", "Kind"), rows)
    console.name_skipped(result.skipped)
    megabytes = sum(group.bytes for group in result.groups) / 1e6
    console.note(f"{result.album}: {counted(len(copies), 'extra file')}, {megabytes:,.1f} MB")
