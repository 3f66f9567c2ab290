from typing import Annotated

import typer

import albumtool
from albumtool.album.options import Options
from albumtool.cli.console import Console
from albumtool.cli.frame import command, one_album_of
from albumtool.cli.shared_options import HtmlOption, PathsArgument, TitleOption, filter_options
from albumtool.output.wording import heading


@command(filters=filter_options)
def rank(
    paths: PathsArgument,
    top: Annotated[
        int | None, typer.Option("--top", "--k", "-k", metavar="N", help="Only the best N.")
    ] = None,
    html: HtmlOption = None,
    title: TitleOption = None,
    *,
    filters: "albumtool.Filters",
    console: Console,
    options: Options,
) -> None:
    """List an album's photos, best first."""
    source = one_album_of(paths, console)
    result = albumtool.rank(
        source, top, html=html, title=title, options=options, progress=console, **filters
    )
    if console.json:
        photos = [{"path": photo.path, "score": round(photo.score, 6)} for photo in result.photos]
        console.print_result(
            result, {"event": result.event, "occasion": result.occasion, "photos": photos}
        )
    elif console.wants_table:
        rows = [(n, photo.path, f"{photo.score:.2f}") for n, photo in enumerate(result.photos, 1)]
        console.print_table(
            ("Rank", "Photo", "Score"),
            rows,
            heading(result, (each.photo for each in result.photos)),
        )
    else:
        console.print_paths(photo.path for photo in result.photos)
    console.count_files_of(result)
