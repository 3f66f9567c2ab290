from typing import Annotated

import typer

import albumtool
from albumtool.album.options import Options
from albumtool.cli.console import Console
from albumtool.cli.frame import command, library_of
from albumtool.cli.shared_options import LibraryPaths, PageOptions, page_options
from albumtool.errors import UsageError


@command(without=("model",), page=page_options)
def people(
    paths: LibraryPaths = None,
    name: Annotated[
        list[str] | None,
        typer.Option(metavar="ID=NAME", help="Name someone. Repeats; one name for two joins them."),
    ] = None,
    review: Annotated[
        bool, typer.Option("--review", help="Name, join, correct and hide people in a browser.")
    ] = False,
    forget: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Remove this name and its faces.")
    ] = None,
    forget_all: Annotated[
        bool, typer.Option("--forget-all", help="Remove every name, and every face in the cache.")
    ] = False,
    *,
    page: PageOptions,
    console: Console,
    options: Options,
) -> None:
    """List who is in the photos, and give them names."""
    if forget or forget_all:
        if paths or name or review:
            raise UsageError("forgetting holds for every album; give it no folder or other task")
        albumtool.forget_people(*forget or (), everyone=forget_all)
        if console.json:
            console.print_json({"forgotten": "all" if forget_all else forget})
        console.note(f"Forgot {'every name and face' if forget_all else ', '.join(forget or ())}")
        return
    if review and (name or console.json):
        raise UsageError("--review cannot be given with --name or --json")
    album = library_of(paths, console)
    if review:
        from albumtool.api.people import open_people
        from albumtool.web.people_page import PeoplePage

        state = PeoplePage(console)
        with page.serving(state, console):
            state.load(opened := open_people(album, options, state))
            console.count_files(**opened.album.result_fields)
        return
    result = albumtool.people(album, name=map(_pair, name or ()), options=options, progress=console)
    rows = [(each.id, each.name or "", len(each.photos)) for each in result.people]
    if console.json:
        listed = [
            {"id": each.id, "name": each.name, "photos": [photo.path for photo in each.photos]}
            for each in result.people
        ]
        console.print_result(result, {"people": listed})
    elif not console.wants_table:
        for row in rows:
            console.print_fields(*row)
    elif rows:
        firsts = (each.photos[0].path for each in result.people)
        table = [(*row, first) for row, first in zip(rows, firsts, strict=True)]
        console.print_table(("Id", "Name", "Photos", "First seen in"), table)
    console.count_files_of(result)
    if not rows:
        console.note("Nobody is in two or more photos")


def _pair(given: str) -> tuple[str, str]:
    id, sign, name = given.partition("=")
    if not sign:
        raise UsageError(f"--name needs ID=NAME, with an id that `people` lists; not {given!r}")
    return id, name
