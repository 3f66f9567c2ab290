from typing import Annotated

import typer

import albumtool
from albumtool.album.options import Options
from albumtool.cli.console import Console, omissions
from albumtool.cli.frame import album_source, command
from albumtool.cli.shared_options import LibraryArgument


@command(without=["no_cache", "shift"])
def index(
    library: LibraryArgument,
    ray: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="Embed on this Ray cluster: HOST:PORT or auto."),
    ] = None,
    *,
    console: Console,
    options: Options,
) -> None:
    """Fill the cache ahead of time. A stopped run carries on where it was."""
    result = albumtool.index(
        album_source(library, console), ray=ray, options=options, progress=console
    )
    if console.json:
        fields = {
            "library": result.library,
            "count": result.count,
            "embedded": result.embedded,
            "needs_exact": result.needs_exact,
            "left_out": omissions(result.left_out),
        }
        console.print_json(fields, result.skipped)
    elif console.wants_table:
        row = result.library, result.count, result.embedded
        console.print_table(("Library", "Photos", "Embedded now"), [row])
    else:
        console.print_fields(result.library, result.count, result.embedded)
    console.count_files(result.library, result.count, result.skipped, result.left_out)
