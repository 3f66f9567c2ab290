from typing import Annotated

import typer

import albumtool
from albumtool.album.options import Options
from albumtool.cli.console import Console, omissions
from albumtool.cli.frame import command, library_of
from albumtool.cli.shared_options import LibraryPaths


@command(without=("model", "shift"))
def junk(
    paths: LibraryPaths = None,
    documents: Annotated[
        bool, typer.Option("--documents", help="Add receipts, letters and other pages.")
    ] = False,
    *,
    console: Console,
    options: Options,
) -> None:
    """List screenshots, memes, and black or badly blurred shots. Deletes nothing."""
    album = library_of(paths, console)
    result = albumtool.junk(album, documents=documents, options=options, progress=console)
    if console.json:
        console.print_result(result, {"junk": omissions(result.junk)})
    elif not console.wants_table:
        console.print_paths(each.path for each in result.junk)
    elif result.junk:
        console.print_table(("Photo", "Why"), [(each.path, each.reason) for each in result.junk])
    console.count_files_of(result)
    console.note(f"Junk: {len(result.junk) or 'none'}")
