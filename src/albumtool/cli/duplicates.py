from dataclasses import asdict
from typing import Annotated

import typer

import albumtool
from albumtool.album.options import Options
from albumtool.cli.console import Console
from albumtool.cli.frame import command, library_of
from albumtool.cli.shared_options import LibraryPaths
from albumtool.output.wording import counted


@command(without=("model", "shift"))
def duplicates(
    paths: LibraryPaths = None,
    extras: Annotated[
        bool, typer.Option("--extras", help="List only the files that can go without loss.")
    ] = False,
    bursts: Annotated[bool, typer.Option("--bursts", help="Add retakes of one shot.")] = False,
    *,
    console: Console,
    options: Options,
) -> None:
    """List exact and re-saved copies, each group with the one to keep first. Deletes nothing."""
    album = library_of(paths, console)
    result = albumtool.duplicates(album, bursts=bursts, options=options, progress=console)
    copies = [path for group in result.groups for path in group.extras]
    if console.json:
        console.print_result(result, {"groups": [*map(asdict, result.groups)]})
    elif extras:
        console.print_paths(copies)
    elif not console.wants_table:
        # Scripts delete all but a group's first line, so what stays too is not in it.
        for group in (group for group in result.groups if group.extras):
            console.print_paths((group.keep, *group.extras))
            console.print_fields()
    elif result.groups:
        rows = [
            (group.keep, path, group.kind if path in group.extras else "stays too")
            for group in result.groups
            for path in (*group.extras, *group.also)
        ]
        console.print_table(("Keep", "Copy", "Kind"), rows)
    console.name_skipped(result.skipped)
    megabytes = sum(group.bytes for group in result.groups) / 1e6
    console.note(f"{result.album}: {counted(len(copies), 'extra file')}, {megabytes:,.1f} MB")
    if also := sum(len(group.also) for group in result.groups):
        console.note(f"{counted(also, 'other file')} may hold something more; --json lists each")
