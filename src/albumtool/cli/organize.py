from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import albumtool
from albumtool.album.options import Options
from albumtool.cli.console import Console, omissions
from albumtool.cli.frame import command, folders_of, outliving_the_pipe
from albumtool.cli.shared_options import (
    DryRun,
    HtmlOption,
    Link,
    MixtureOption,
    SidecarStyle,
    TitleOption,
    sidecar_options,
)
from albumtool.output.wording import counted, iso

if TYPE_CHECKING:
    from albumtool.photos.photo import Omission, Photo
    from albumtool.results import Event, Organization

_MOST_NAMED = 10


@command(xmp=sidecar_options)
def organize(
    sources: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[SOURCE]...",
            help="Folders of photos, or - for paths on stdin.  [default: those of earlier runs]",
            show_default=False,
        ),
    ] = None,
    out: Annotated[
        str | None,
        typer.Option("--out", "-o", metavar="FOLDER", help="Make a folder for each event here."),
    ] = None,
    k: Annotated[
        int | None,
        typer.Option(
            "--k",
            "-k",
            "--top",
            metavar="N",
            help="Highlights per event.  [default: grows with the event]",
        ),
    ] = None,
    html: HtmlOption = None,
    title: TitleOption = None,
    mixture: MixtureOption = None,
    link: Link = False,
    regroup: Annotated[
        bool, typer.Option("--regroup", help="Allow renaming, merging and splitting folders.")
    ] = False,
    no_videos: Annotated[
        bool, typer.Option("--no-videos", help="Leave the videos behind.")
    ] = False,
    ignore_folders: Annotated[
        bool, typer.Option("--ignore-folders", help="Split as if all files lay in one folder.")
    ] = False,
    dry_run: DryRun = False,
    *,
    xmp: SidecarStyle,
    console: Console,
    options: Options,
) -> None:
    """Sort a camera roll into named events, each with its highlights."""
    refusal, console.album = None, out
    try:
        result = albumtool.organize(
            folders_of(sources, console) if sources else None,
            k=k,
            highlights=console.json or out is not None or html is not None,
            mixture=mixture,
            out=out,
            link=link,
            xmp=xmp,
            regroup=regroup,
            videos=not no_videos,
            ignore_folders=ignore_folders,
            dry_run=dry_run,
            html=html,
            title=title,
            options=options,
            progress=console,
        )
    except albumtool.IncompleteCopy as error:
        result, refusal = error.result, str(error)
    with outliving_the_pipe():
        if console.json:
            fields = _fields(result, with_changes=out is not None)
            console.print_json(fields | ({"error": refusal} if refusal else {}), result.skipped)
        elif console.wants_table:
            console.print_table(
                ("Event", "Photos", "Videos", "New"),
                [(e.name, len(e.photos), len(e.videos) or "", e.new or "") for e in result.events],
            )
        else:
            for event in result.events:
                console.print_fields(event.name, len(event.photos))
    if dry_run:
        console.foretell(result.changes)
    console.count_files(
        result.library, len(result.photos), result.skipped, result.left_out, result.videos
    )
    console.note(
        f"{counted(len(result.events), 'event')}, {counted(len(result.loose), 'everyday photo')} "
        f"and {len(result.undated)} undated"
    )
    if out is None:
        console.note("No folders were written; add --out FOLDER to make them")
    else:
        _close(result, out, link, dry_run, console)
    if refusal:
        console.warn(refusal)
    if refusal or not result.is_complete:
        raise typer.Exit(1)


def _fields(result: "Organization", with_changes: bool) -> dict[str, object]:
    fields: dict[str, object] = {
        "library": result.library,
        "count": len(result.photos),
        "events": [_event_fields(event) for event in result.events],
        "loose": _paths(result.loose),
        "undated": _paths(result.undated),
        "loose_videos": _paths(result.loose_videos),
        "companions": [
            path for photo in (*result.photos, *result.videos) for path in photo.companions
        ],
        "left_out": _paths(result.left_out),
    }
    if with_changes:
        fields["changes"] = [{"action": c.action, "path": c.path} for c in result.changes]
        fields["not_copied"] = omissions(result.not_copied)
    return fields


def _event_fields(event: "Event") -> dict[str, object]:
    return {
        "name": event.name,
        "label": event.label,
        "occasion": event.occasion,
        "start": iso(event.start, event.dated[0].known_to),
        "end": iso(event.end, event.dated[-1].known_to),
        "place": event.place,
        "photos": _paths(event.photos),
        "videos": _paths(event.videos),
        "summary": _paths(event.highlights),
        "new": event.new,
    }


def _paths(files: "Iterable[Photo | Omission]") -> list[Path]:
    return [file.path for file in files]


def _close(result: "Organization", out: str, link: bool, dry_run: bool, console: Console) -> None:
    """Ends on what was not copied, even under --quiet: people delete the source after this."""
    actions = Counter(change.action for change in result.changes)
    would = "would be " if dry_run else ""
    console.note(
        f"{out}: {counted(actions['add'], 'file')} {would}added, {actions['update']} updated, "
        f"{actions['remove']} removed"
    )
    if link:
        console.note(f"{out} holds links, not copies: keep the originals")
    faults = [each for each in result.not_copied if each.is_fault]
    for each in faults[:_MOST_NAMED]:
        console.warn(f"not copied {each.path}: {each.reason}")
    if result.not_copied:
        kinds = Counter(_kind(each) for each in result.not_copied)
        missing = ", ".join(counted(count, noun) + rest for (noun, rest), count in kinds.items())
        console.warn(
            f"not copied: {missing}. Keep these before you delete the originals; --json lists them"
        )
    elif not dry_run:
        console.note("Not copied: nothing")


def _kind(missing: "albumtool.MissingCopy") -> tuple[str, str]:
    """A noun to count, and the words that follow it."""
    why = albumtool.WhyMissing
    kinds = {
        why.VIDEO: ("video", ""),
        why.LINKED: ("linked file", ""),
        why.HIDDEN: ("hidden file", ""),
        why.DELETED: ("file", " whose copy you deleted"),
        why.EDITED: ("file", " whose copy was edited"),
        why.TAGGED: ("file", " whose copy has other tags"),
        why.UNREADABLE: ("path", " that could not be read"),
    }
    return kinds.get(missing.why, ("photo or video file" if missing.is_fault else "other file", ""))
