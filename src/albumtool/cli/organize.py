from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import albumtool
from albumtool.api.options import Options
from albumtool.cli.console import Console
from albumtool.cli.frame import HtmlOption, album_source, command
from albumtool.cli.output_options import DryRun, Link, Xmp, XmpShort, sidecar_style

if TYPE_CHECKING:
    from albumtool.library_results import Event, Organization
    from albumtool.photos.records import Omission, Photo

LibraryArgument = Annotated[
    str, typer.Argument(metavar="LIBRARY", help="A folder of photos, or - for paths on stdin.")
]


@command
def organize(
    library: LibraryArgument,
    out: Annotated[
        str | None,
        typer.Option("--out", "-o", metavar="FOLDER", help="Make a folder for each event here."),
    ] = None,
    k: Annotated[
        int | None,
        typer.Option(
            "--k", "-k", metavar="N", help="Highlights per event.  [default: grows with the event]"
        ),
    ] = None,
    html: HtmlOption = None,
    mixture: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Use weights from `learn`.")
    ] = None,
    link: Link = False,
    xmp: Xmp = False,
    xmp_short: XmpShort = False,
    regroup: Annotated[
        bool, typer.Option("--regroup", help="Allow renaming, merging and splitting folders.")
    ] = False,
    dry_run: DryRun = False,
    *,
    console: Console,
    options: Options,
) -> None:
    """Sort a camera roll into named events, each with its highlights."""
    result = albumtool.organize(
        album_source(library, console),
        k=k,
        highlights=console.json or out is not None or html is not None,
        mixture=mixture,
        out=out,
        link=link,
        xmp=sidecar_style(xmp, xmp_short),
        regroup=regroup,
        dry_run=dry_run,
        html=html,
        options=options,
        progress=console,
    )
    if console.json:
        console.print_json(_fields(result, with_changes=out is not None), result.skipped)
    elif console.wants_table:
        console.print_table(("Event", "Photos"), [(e.name, len(e.photos)) for e in result.events])
    else:
        for event in result.events:
            console.print_fields(event.name, len(event.photos))
    if dry_run:
        for change in result.changes:
            console.note(f"would {change.action} {change.path}")
    console.account(result.library, len(result.photos), result.skipped, result.left_out)
    console.note(
        f"{_counted(len(result.events), 'event')}, {_counted(len(result.loose), 'everyday photo')} "
        f"and {len(result.undated)} undated"
    )
    if out is None:
        console.note("No folders were written; add --out FOLDER to make them")
    else:
        _close(result, out, link, dry_run, console)


def _fields(result: "Organization", with_changes: bool) -> dict[str, object]:
    fields: dict[str, object] = {
        "library": result.library,
        "count": len(result.photos),
        "events": [_event_fields(event) for event in result.events],
        "loose": _paths(result.loose),
        "undated": _paths(result.undated),
        "companions": [path for photo in result.photos for path in photo.companions],
        "left_out": _paths(result.left_out),
    }
    if with_changes:
        fields["changes"] = [{"action": c.action, "path": c.path} for c in result.changes]
    return fields


def _event_fields(event: "Event") -> dict[str, object]:
    return {
        "name": event.name,
        "label": event.label,
        "start": event.start.isoformat(timespec="seconds"),
        "end": event.end.isoformat(timespec="seconds"),
        "place": event.place,
        "photos": _paths(event.photos),
        "summary": _paths(event.highlights),
    }


def _paths(files: "Iterable[Photo | Omission]") -> list[Path]:
    return [file.path for file in files]


def _close(result: "Organization", out: str, link: bool, dry_run: bool, console: Console) -> None:
    """Ends on what was not copied, even under --quiet: people delete the source after this."""
    actions = Counter(change.action for change in result.changes)
    would = "would be " if dry_run else ""
    console.note(
        f"{out}: {_counted(actions['add'], 'file')} {would}added, {actions['update']} updated, "
        f"{actions['remove']} removed"
    )
    if link:
        console.note(f"{out} holds links, not copies: keep the originals")
    kinds = Counter(_kind(omission.reason) for omission in result.left_out)
    kinds["skipped file"] = len(result.skipped)
    if missing := ", ".join(_counted(count, kind) for kind, count in kinds.items() if count):
        console.warn(
            f"not copied: {missing}. Keep these before you delete the originals; --json lists them"
        )
    elif not dry_run:
        console.note("Not copied: nothing but hidden and system files, and copies that you deleted")


def _kind(reason: str) -> str:
    if reason == "a video":
        return "video"
    return "exact duplicate" if reason.startswith("an exact copy") else "other file"


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
