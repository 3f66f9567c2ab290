"""The flags of the commands that write a folder of photos."""

from typing import Annotated, Literal

import typer

Link = Annotated[bool, typer.Option("--link", help="Make symbolic links instead of copies.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Write nothing; say what would change.")]
Xmp = Annotated[
    bool, typer.Option("--xmp", help="Add photo.ext.xmp sidecars with the event and stars.")
]
XmpShort = Annotated[
    bool, typer.Option("--xmp-short", help="The same, named photo.xmp as Lightroom expects.")
]


def sidecar_style(xmp: bool, short: bool) -> Literal["full", "short"] | None:
    return "short" if short else "full" if xmp else None
