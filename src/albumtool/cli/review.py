from typing import Annotated

import typer

import albumtool
from albumtool.album.options import Options
from albumtool.cli.console import Console
from albumtool.cli.frame import album_source, command
from albumtool.cli.shared_options import (
    AlbumArgument,
    Jpeg,
    MixtureOption,
    Replace,
    TitleOption,
    filter_options,
)


@command(without=("json",), filters=filter_options)
def review(
    album: AlbumArgument,
    k: Annotated[
        int | None,
        typer.Option(
            "--k", "-k", metavar="N", help="How many photos.  [default: 10, or as you left it]"
        ),
    ] = None,
    out: Annotated[
        str | None,
        typer.Option("--out", "-o", metavar="FOLDER", help="Where Save copies the picks."),
    ] = None,
    title: TitleOption = None,
    mixture: MixtureOption = None,
    jpeg: Jpeg = False,
    replace: Replace = False,
    port: Annotated[
        int | None,
        typer.Option(metavar="N", help="Listen on this port.  [default: a free one]"),
    ] = None,
    no_browser: Annotated[
        bool, typer.Option("--no-browser", help="Only print the page's address.")
    ] = False,
    *,
    filters: "albumtool.Filters",
    console: Console,
    options: Options,
) -> None:
    """Look at the picks in a browser, and swap, add or remove some."""
    from albumtool.album.review.session import ReviewSettings
    from albumtool.api.review import open_review
    from albumtool.web.review_state import ReviewState
    from albumtool.web.server import serving

    settings = ReviewSettings(k, out, jpeg, replace, title, mixture, options, filters)
    state = ReviewState(console)
    with (
        open_review(album_source(album, console), settings, state) as opened,
        serving(state, port or 0) as server,
    ):
        console.print_fields(server.address)
        if not no_browser:
            server.open_browser()
        state.load(opened)
        console.count_files_of(opened.offers.named)
        console.note("Your choices are stored as you make them. Press Ctrl-C to end.")
        server.wait()
