from typing import Annotated

import typer

import albumtool
from albumtool.album.options import Options
from albumtool.cli.console import Console
from albumtool.cli.frame import album_source, command
from albumtool.cli.shared_options import (
    AboutOption,
    AlbumArgument,
    ExcludeOption,
    Jpeg,
    KeepOption,
    MixtureOption,
    PageOptions,
    PaperOption,
    PerOption,
    Replace,
    TitleOption,
    filter_options,
    page_options,
)


@command(without=("json",), filters=filter_options, page=page_options)
def review(
    album: AlbumArgument,
    k: Annotated[
        int | None,
        typer.Option(
            "--k",
            "-k",
            "--top",
            metavar="N",
            help="How many photos.  [default: 10, or as you left it]",
        ),
    ] = None,
    out: Annotated[
        str | None,
        typer.Option("--out", "-o", metavar="FOLDER", help="Where Save copies the picks."),
    ] = None,
    title: TitleOption = None,
    per: PerOption = None,
    keep: KeepOption = None,
    exclude: ExcludeOption = None,
    about: AboutOption = None,
    paper: PaperOption = None,
    mixture: MixtureOption = None,
    jpeg: Jpeg = False,
    replace: Replace = False,
    *,
    page: PageOptions,
    filters: "albumtool.Filters",
    console: Console,
    options: Options,
) -> None:
    """Look at the picks in a browser, and swap, add or remove some."""
    from albumtool.album.review.session import ReviewSettings
    from albumtool.api.review import open_review
    from albumtool.web.review_page import ReviewPage

    settings = ReviewSettings(
        k,
        out,
        jpeg,
        replace,
        title,
        mixture,
        options,
        filters,
        about,
        per,
        keep or (),
        exclude or (),
        paper or "a4",
    )
    state = ReviewPage(console)
    with (
        open_review(album_source(album, console), settings, state) as opened,
        page.serving(state, console),
    ):
        state.load(opened)
        console.count_files_of(opened.offers.named)
