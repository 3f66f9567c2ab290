import os
from typing import Annotated

import typer

import albumtool
from albumtool.album.options import Options
from albumtool.cli.console import Console
from albumtool.cli.frame import command, expanded, library_of
from albumtool.cli.shared_options import HtmlOption, TitleOption, filter_options
from albumtool.errors import UsageError
from albumtool.output.wording import counted, when


@command(without=("model",), filters=filter_options)
def find(
    arguments: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="TEXT [PATH...]",
            help="What to look for, in English, and then folders or photos; - for paths on stdin. "
            "With --person, TEXT may be left out.  [default PATH: ALBUMTOOL_LIBRARY]",
        ),
    ] = None,
    like: Annotated[
        str | None, typer.Option(metavar="PHOTO", help="Look for photos like this; give no TEXT.")
    ] = None,
    top: Annotated[
        int | None,
        typer.Option("--top", "--k", "-k", metavar="N", help="At most this many.  [default: 20]"),
    ] = None,
    nearest: Annotated[
        bool, typer.Option("--all", help="The nearest photos, whether or not they match.")
    ] = False,
    html: HtmlOption = None,
    title: TitleOption = None,
    *,
    filters: "albumtool.Filters",
    console: Console,
    options: Options,
) -> None:
    """Find photos by words, by who is in them, or by a photo like them."""
    paths = arguments or []
    is_about_people = filters["person"] or filters["without"]
    has_no_words = like or (
        is_about_people and all(p == "-" or os.path.exists(p) for p in expanded(paths))
    )
    text, paths = (None, paths) if has_no_words or not paths else (paths[0], paths[1:])
    if not (paths or os.environ.get("ALBUMTOOL_LIBRARY")):
        raise UsageError('give words and then a folder, as in: find "a red tent" ~/Pictures')
    result = albumtool.find(
        text,
        library_of(paths, console),
        like=like,
        top=top,
        all=nearest,
        html=html,
        title=title,
        options=options,
        progress=console,
        **filters,
    )
    if console.json:
        matches = [{"path": match.path, "score": round(match.score, 6)} for match in result.matches]
        console.print_result(result, {"matches": matches, "total": result.total})
    elif not console.wants_table:
        console.print_paths(match.path for match in result.matches)
    elif result.matches:
        rows = [
            (m.path, when(m.photo.taken, m.photo.known_to), "By name" if m.is_named else "")
            for m in result.matches
        ]
        console.print_table(("Photo", "Taken", "Match"), rows)
    if result.total > len(result.matches):
        console.note(
            f"Showing {len(result.matches):,} of {result.total:,} matches; --top shows more"
        )
    if result.matches:
        console.count_files_of(result)
    else:
        console.name_skipped(result.skipped)
        console.warn(f"no match among {counted(result.count, 'photo')}; --all shows the nearest")
