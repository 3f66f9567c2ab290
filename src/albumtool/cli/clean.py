import os
from typing import Annotated

import typer

import albumtool
from albumtool.album.options import Options
from albumtool.cli.console import Console
from albumtool.cli.frame import command, library_of, outliving_the_pipe
from albumtool.cli.shared_options import PageOptions, page_options
from albumtool.errors import UsageError
from albumtool.output.wording import counted


@command(without=("model", "shift"), page=page_options)
def clean(
    folders: Annotated[
        list[str] | None,
        typer.Argument(metavar="[DIR...]", help="Folders of photos.  [default: ALBUMTOOL_LIBRARY]"),
    ] = None,
    yes: Annotated[
        bool, typer.Option("--yes", help="No page: set aside what `duplicates --extras` lists.")
    ] = False,
    undo: Annotated[bool, typer.Option("--undo", help="Move the last batch back.")] = False,
    *,
    page: PageOptions,
    console: Console,
    options: Options,
) -> None:
    """Look at copies, retakes and junk in a browser, and set some aside. Deletes nothing."""
    album = library_of(folders, console)
    if not (yes or undo):
        from albumtool.album.cleaning.session import folders_to_clean
        from albumtool.api.clean import open_cleaner
        from albumtool.web.clean_page import CleanPage

        if console.json:
            raise UsageError("--json needs --yes or --undo")
        folders_to_clean(album)
        state = CleanPage(console)
        with page.serving(state, console):
            state.load(cleaner := open_cleaner(album, options, state))
            console.name_skipped(cleaner.catalog.skipped)
        return
    result = albumtool.clean(album, yes=yes, undo=undo, options=options, progress=console)
    with outliving_the_pipe():
        if console.json:
            moved = [{"from": move.source, "to": move.target} for move in result.moved]
            console.print_json({"album": result.album, "moved": moved}, result.skipped)
        elif not console.wants_table:
            console.print_paths(move.target for move in result.moved)
        elif result.moved:
            console.print_table(("From", "To"), [(m.source, m.target) for m in result.moved])
    console.name_skipped(result.skipped)
    done = "moved back" if undo else "set aside; `clean --undo` moves them back"
    console.note(
        f"{result.album}: {counted(len(result.moved), 'file')} {done}"
        if result.moved
        else "Nothing was moved"
    )
    if undo and any(os.path.lexists(each.path) for each in result.skipped):
        raise typer.Exit(1)
