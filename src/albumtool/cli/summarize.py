from pathlib import Path
from typing import Annotated

import typer

import albumtool
from albumtool.api.options import Options
from albumtool.cli.console import Console
from albumtool.cli.frame import album_source, command
from albumtool.cli.shared_options import (
    AlbumArgument,
    DryRun,
    HtmlOption,
    Link,
    SidecarStyle,
    sidecar_options,
)
from albumtool.output.wording import heading, when


@command(xmp=sidecar_options)
def summarize(
    album: AlbumArgument,
    k: Annotated[
        int | None, typer.Option("--k", "-k", metavar="N", help="How many photos.  [default: 10]")
    ] = None,
    out: Annotated[
        str | None, typer.Option("--out", "-o", metavar="FOLDER", help="Copy the picks here.")
    ] = None,
    html: HtmlOption = None,
    keep: Annotated[
        list[str] | None, typer.Option(metavar="PATH", help="Always pick this photo. Repeats.")
    ] = None,
    exclude: Annotated[
        list[str] | None, typer.Option(metavar="GLOB", help="Never pick these. Repeats.")
    ] = None,
    about: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Lean toward a subject, in English.")
    ] = None,
    mixture: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Use weights from `learn`.")
    ] = None,
    refill: Annotated[
        bool, typer.Option("--refill", help="Replace only the picks that you deleted from --out.")
    ] = False,
    link: Link = False,
    jpeg: Annotated[
        bool, typer.Option("--jpeg", help="Write upright full-size JPEGs with no position.")
    ] = False,
    companions: Annotated[
        bool,
        typer.Option(
            "--companions",
            help="Also write RAW files, Live Photo videos, sidecars and unedited originals.",
        ),
    ] = False,
    replace: Annotated[
        bool, typer.Option("--replace", help="Replace another album's summary in --out.")
    ] = False,
    dry_run: DryRun = False,
    *,
    xmp: SidecarStyle,
    console: Console,
    options: Options,
) -> None:
    """Pick the photos that tell an album's story."""
    result = albumtool.summarize(
        album_source(album, console),
        k,
        keep=keep or (),
        exclude=exclude or (),
        about=about,
        mixture=mixture,
        out=out,
        link=link,
        jpeg=jpeg,
        companions=companions,
        xmp=xmp,
        replace=replace,
        refill=refill,
        dry_run=dry_run,
        html=html,
        options=options,
        progress=console,
    )
    # A dry run has no copies, and a printed path must open.
    shown = [pick.path if dry_run else pick.copy or pick.path for pick in result.picks]
    if console.json:
        picks = [_fields(pick) for pick in result.picks]
        named = {"event": result.event, "occasion": result.occasion, "several": result.several}
        console.print_result(result, {**named, "summary": picks})
    elif console.wants_table:
        rows = [
            (path, when(pick.photo.taken, pick.photo.known_to), pick.pick, "; ".join(pick.reasons))
            for path, pick in zip(shown, result.picks, strict=True)
        ]
        console.print_table(("Photo", "Taken", "Pick", "Why"), rows, heading(result))
    else:
        console.print_paths(shown)
    if dry_run:
        for pick in result.picks:
            if pick.copy:
                console.note(f"would write {pick.copy}")
    console.count_files_of(result)


def _fields(pick: "albumtool.Pick") -> dict[str, object]:
    copy = {"copy": pick.copy} if pick.copy else {}
    gain = round(pick.gain, 6)
    return {"path": pick.path, **copy, "pick": pick.pick, "gain": gain, "reasons": pick.reasons}
