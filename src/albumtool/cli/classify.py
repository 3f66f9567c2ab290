from typing import Annotated

import typer

import albumtool
from albumtool.album.options import Options
from albumtool.cli.console import Console
from albumtool.cli.frame import album_source, command, expanded
from albumtool.errors import AlbumtoolError
from albumtool.events.labels import everyday
from albumtool.output.wording import heading


@command()
def classify(
    albums: Annotated[
        list[str], typer.Argument(metavar="DIR...", help="Albums, or - for paths on stdin.")
    ],
    *,
    console: Console,
    options: Options,
) -> None:
    """Name each album's event."""
    albums, results = [*expanded(albums)], []
    failed = False
    for album in albums:
        try:
            source = album_source(album, console)
            result = albumtool.classify(source, options=options, progress=console)
        except AlbumtoolError as error:
            if len(albums) == 1:
                raise
            console.fail(error)
            failed = True
            continue
        if console.wants_table:
            results.append(result)
            continue
        if console.json:
            events = [{"label": e.label, "score": round(e.score, 6)} for e in result.events]
            named = {"labels": result.labels, "occasion": result.occasion}
            console.print_result(result, {**named, "several": result.several, "events": events})
        else:
            console.print_fields(result.album, result.label, f"{result.events[0].score:.3f}")
        _close(result, console)
    if results:
        console.print_table(("Album", "Event", "Score", "Nearest labels"), map(_row, results))
    for result in results:
        _close(result, console)
    if failed:
        raise typer.Exit(1)


def _row(result: "albumtool.Classification") -> tuple[str, ...]:
    labels = () if result.several else result.events[:2]
    return (
        result.album,
        heading(result),
        f"{result.occasion_score:.2f}" if result.occasion else "",
        ", ".join(f"{everyday(event.label)} {event.score:.2f}" for event in labels),
    )


def _close(result: "albumtool.Classification", console: Console) -> None:
    if result.several:
        console.note(f"{result.album} holds several events; albumtool organize sorts them apart")
    console.count_files_of(result)
