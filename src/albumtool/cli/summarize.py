from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Literal

import typer

import albumtool
from albumtool.album.options import Options
from albumtool.cli.console import Console
from albumtool.cli.frame import command, one_album_of
from albumtool.cli.shared_options import (
    AboutOption,
    DryRun,
    ExcludeOption,
    HtmlOption,
    Jpeg,
    KeepOption,
    Link,
    MixtureOption,
    PaperOption,
    PathsArgument,
    PerOption,
    Replace,
    SidecarStyle,
    TitleOption,
    filter_options,
    sidecar_options,
)
from albumtool.output.wording import heading, when


@command(xmp=sidecar_options, filters=filter_options)
def summarize(
    paths: PathsArgument,
    k: Annotated[
        int | None,
        typer.Option("--k", "-k", "--top", metavar="N", help="How many photos.  [default: 10]"),
    ] = None,
    out: Annotated[
        str | None, typer.Option("--out", "-o", metavar="FOLDER", help="Copy the picks here.")
    ] = None,
    html: HtmlOption = None,
    share: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Also write a slideshow of the picks alone, to send."),
    ] = None,
    pdf: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write a photo book, to print.")
    ] = None,
    calendar: Annotated[
        int | None, typer.Option(metavar="YEAR", help="With --pdf: a wall calendar instead.")
    ] = None,
    paper: PaperOption = None,
    week_start: Annotated[
        Literal["monday", "saturday", "sunday"] | None,
        typer.Option(metavar="DAY", help="monday, saturday or sunday.  [default: your locale's]"),
    ] = None,
    title: TitleOption = None,
    per: PerOption = None,
    keep: KeepOption = None,
    exclude: ExcludeOption = None,
    about: AboutOption = None,
    mixture: MixtureOption = None,
    refill: Annotated[
        bool, typer.Option("--refill", help="Replace only the picks that you deleted from --out.")
    ] = False,
    link: Link = False,
    jpeg: Jpeg = False,
    size: Annotated[
        int | None,
        typer.Option(metavar="PIXELS", help="With --jpeg or --pdf: the long side at most."),
    ] = None,
    companions: Annotated[
        bool,
        typer.Option(
            "--companions",
            help="Also write RAW files, Live Photo videos, sidecars and unedited originals.",
        ),
    ] = False,
    replace: Replace = False,
    dry_run: DryRun = False,
    *,
    xmp: SidecarStyle,
    filters: "albumtool.Filters",
    console: Console,
    options: Options,
) -> None:
    """Pick the photos that tell an album's story."""
    result = albumtool.summarize(
        one_album_of(paths, console),
        k,
        keep=keep or (),
        exclude=exclude or (),
        about=about,
        mixture=mixture,
        per=per,
        out=out,
        link=link,
        jpeg=jpeg,
        size=size,
        companions=companions,
        xmp=xmp,
        replace=replace,
        refill=refill,
        dry_run=dry_run,
        html=html,
        share=share,
        pdf=pdf,
        paper=paper,
        calendar=calendar,
        week_start=week_start,
        title=title,
        options=options,
        progress=console,
        **filters,
    )
    # A dry run has no copies, and a printed path must open.
    shown = [pick.path if dry_run else pick.copy or pick.path for pick in result.picks]
    if console.json:
        picks = [
            _fields(pick) | ({"group": pick.group} if per or calendar else {})
            for pick in result.picks
        ]
        named = {"event": result.event, "occasion": result.occasion, "several": result.several}
        changes = {"changes": [*map(asdict, result.changes)]} if out is not None else {}
        console.print_result(result, {**named, "summary": picks, **changes})
    elif console.wants_table:
        rows = [
            (
                path,
                when(pick.photo.taken, pick.photo.known_to),
                pick.group or pick.pick,
                "; ".join(pick.reasons),
            )
            for path, pick in zip(shown, result.picks, strict=True)
        ]
        console.print_table(
            ("Photo", "Taken", (per or ("month" if calendar else "pick")).capitalize(), "Why"),
            rows,
            heading(result, (pick.photo for pick in result.picks)),
        )
    else:
        console.print_paths(shown)
    if dry_run:
        console.foretell(result.changes)
    console.count_files_of(result)


def _fields(pick: "albumtool.Pick") -> dict[str, object]:
    copy = {"copy": pick.copy} if pick.copy else {}
    gain = round(pick.gain, 6)
    return {"path": pick.path, **copy, "pick": pick.pick, "gain": gain, "reasons": pick.reasons}
