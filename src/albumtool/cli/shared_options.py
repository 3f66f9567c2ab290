"""The arguments and options that several commands take."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from albumtool.album.options import Options
from albumtool.cli.console import Console

if TYPE_CHECKING:
    from albumtool.album.filters import Filters
    from albumtool.web.page import Page

AlbumArgument = Annotated[
    str, typer.Argument(metavar="DIR", help="A folder of photos, or - for paths on stdin.")
]
PathsArgument = Annotated[
    list[str],
    typer.Argument(
        metavar="PATH...", help="Folders or photos, as one album; - for paths on stdin."
    ),
]
LibraryPaths = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="[PATH...]",
        help="Folders or photos, as one album; - for paths on stdin.  [default: ALBUMTOOL_LIBRARY]",
    ),
]
TitleOption = Annotated[
    str | None, typer.Option(metavar="TEXT", help="The heading of the page or book.")
]
LibraryArgument = Annotated[
    str, typer.Argument(metavar="LIBRARY", help="A folder of photos, or - for paths on stdin.")
]
HtmlOption = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Also write a web page to look at.")
]
_Null = Annotated[
    bool, typer.Option("--null", "-0", help="Paths on stdin and stdout end with NUL.")
]


def console_options(
    json: Annotated[bool, typer.Option("--json", help="Print JSON, an object a line.")] = False,
    null: _Null = False,
    quiet: Annotated[bool, typer.Option("--quiet", "-q", help="Only results and faults.")] = False,
) -> Console:
    return Console(json=json, null=null, quiet=quiet)


def album_options(
    device: Annotated[
        str, typer.Option(metavar="NAME", help="auto, cpu, cuda, cuda:N or mps.")
    ] = "auto",
    exact: Annotated[
        bool, typer.Option("--exact", help="Run the backbone in fp32, which is slower.")
    ] = False,
    model: Annotated[
        Path | None, typer.Option(metavar="FILE", help="An event model from `train`.")
    ] = None,
    weights: Annotated[
        Path | None,
        typer.Option(
            metavar="FOLDER",
            envvar="ALBUMTOOL_WEIGHTS",
            help="Read the backbone from here instead of downloading it.",
        ),
    ] = None,
    no_faces: Annotated[
        bool,
        typer.Option(
            "--no-faces", help="Neither look for faces nor use them.  [env var: ALBUMTOOL_NO_FACES]"
        ),
    ] = False,
    face_weights: Annotated[
        Path | None,
        typer.Option(
            metavar="FOLDER",
            help="Read the face models from here.  [env var: ALBUMTOOL_FACE_WEIGHTS]",
        ),
    ] = None,
    no_cache: Annotated[
        bool, typer.Option("--no-cache", help="Neither read nor store embeddings.")
    ] = False,
    strict: Annotated[bool, typer.Option("--strict", help="Fail if a photo is skipped.")] = False,
    shift: Annotated[
        list[str] | None,
        typer.Option(metavar="CAMERA=+1h", help="Correct a camera's clock. Repeats."),
    ] = None,
) -> Options:
    return Options(
        device=device,
        exact=exact,
        model=model,
        weights=weights,
        cache=not no_cache,
        strict=strict,
        shifts=tuple(shift or ()),
        faces=not no_faces,
        face_weights=face_weights,
    )


def filter_options(
    since: Annotated[
        str | None, typer.Option(metavar="DATE", help="Only from this year, month or day on.")
    ] = None,
    until: Annotated[
        str | None, typer.Option(metavar="DATE", help="Only to the end of this one.")
    ] = None,
    orientation: Annotated[
        Literal["landscape", "portrait", "square", "panorama"] | None,
        typer.Option(metavar="SHAPE", help="Only landscape, portrait, square or panorama."),
    ] = None,
    min_stars: Annotated[
        int | None, typer.Option(metavar="N", help="Only with this many of your stars.")
    ] = None,
    min_size: Annotated[
        int | None, typer.Option(metavar="PIXELS", help="Only with a short side of this much.")
    ] = None,
    person: Annotated[
        list[str] | None,
        typer.Option(metavar="WHO", help="Only with this name, id or face in a photo. Repeats."),
    ] = None,
    without: Annotated[
        list[str] | None, typer.Option(metavar="WHO", help="Only without this person. Repeats.")
    ] = None,
) -> "Filters":
    return {
        "since": since,
        "until": until,
        "orientation": orientation,
        "min_stars": min_stars,
        "min_size": min_size,
        "person": person,
        "without": without,
    }


@dataclass(frozen=True)
class PageOptions:
    port: int
    opens_browser: bool

    @contextmanager
    def serving(self, page: "Page", console: Console) -> Iterator[None]:
        """The page shows the block's progress, and is then served until Ctrl-C."""
        from albumtool.web.server import serving

        with serving(page, self.port) as server:
            console.print_fields(server.address)
            if self.opens_browser:
                server.open_browser()
            yield
            console.end_warnings()
            console.note(f"{page.promise} Press Ctrl-C to end.")
            server.wait()


def page_options(
    port: Annotated[
        int | None, typer.Option(metavar="N", help="Listen on this port.  [default: a free one]")
    ] = None,
    no_browser: Annotated[
        bool, typer.Option("--no-browser", help="Only print the page's address.")
    ] = False,
) -> PageOptions:
    return PageOptions(port or 0, not no_browser)


MODEL_OPTIONS = ("device", "exact", "model", "weights", "no_faces", "face_weights")

Link = Annotated[bool, typer.Option("--link", help="Make symbolic links instead of copies.")]
PerOption = Annotated[
    Literal["year", "month", "day", "folder", "event"] | None,
    typer.Option(
        metavar="GROUP", help="Pick --k, or one, from each year, month, day, folder or event."
    ),
]
KeepOption = Annotated[
    list[str] | None, typer.Option(metavar="PATH", help="Always pick this photo. Repeats.")
]
ExcludeOption = Annotated[
    list[str] | None, typer.Option(metavar="GLOB", help="Never pick these. Repeats.")
]
AboutOption = Annotated[
    str | None, typer.Option(metavar="TEXT", help="Lean toward a subject, in English.")
]
PaperOption = Annotated[
    Literal["a4", "letter", "square"] | None,
    typer.Option(metavar="SIZE", help="For the PDF: a4, letter or square.  [default: a4]"),
]
MixtureOption = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Use weights from `learn`.")
]
Jpeg = Annotated[bool, typer.Option("--jpeg", help="Write upright JPEGs with no position.")]
Replace = Annotated[
    bool, typer.Option("--replace", help="Replace another album's summary in --out.")
]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Write nothing; say what would change.")]


SidecarStyle = Literal["full", "short"] | None


def sidecar_options(
    xmp: Annotated[
        bool, typer.Option("--xmp", help="Add photo.ext.xmp sidecars with the event and stars.")
    ] = False,
    xmp_short: Annotated[
        bool, typer.Option("--xmp-short", help="The same, named photo.xmp as Lightroom expects.")
    ] = False,
) -> SidecarStyle:
    return "short" if xmp_short else "full" if xmp else None
