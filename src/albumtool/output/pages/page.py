"""Self-contained web pages: one file with its pictures inside, which loads nothing else."""

import base64
import hashlib
import re
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import BinaryIO

from albumtool.errors import UsageError
from albumtool.output.target import FileKind
from albumtool.output.wording import counted, date_span
from albumtool.photos.photo import Photo
from albumtool.progress import Progress

# How every page starts, by which a later run knows that it may replace the file.
SIGNATURE = "<!doctype html>\n<!-- albumtool page"
_OF_A_SLIDESHOW, _HEAD_BYTES = b"\nmain { display: flex; overflow-x: auto;", 1 << 16
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


def _is_one(file: BinaryIO, slideshow: bool) -> bool:
    head = file.read(_HEAD_BYTES)
    return head.startswith(SIGNATURE.encode()) and (_OF_A_SLIDESHOW in head) == slideshow


# One names files and shows unpicked photos, and the other is sent: neither may become the other.
PAGE = FileKind("page", partial(_is_one, slideshow=False))
SLIDESHOW = FileKind("slideshow", partial(_is_one, slideshow=True))


def check_page_target(target: Path, kind: FileKind = PAGE) -> None:
    if target.suffix.lower() == ".pdf":
        raise UsageError(f"{target} would be a web page, not a PDF; `summarize --pdf` writes those")
    kind.check(target)


def rendered(template: str, script: str = "viewer.js", **context: object) -> bytes:
    """Every string in `context` stays text, and the browser runs no other script than `script`."""
    import jinja2
    import markupsafe

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("albumtool.output.pages"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(counted=counted, taken=taken_in_words, legible=legible)
    code = markupsafe.Markup(environment.get_template(script).render())
    digest = base64.b64encode(hashlib.sha256(code.encode()).digest()).decode()
    policy = f"{_POLICY}; script-src 'sha256-{digest}'"
    return environment.get_template(template).render(context, script=code, policy=policy).encode()


def write_page(
    page: bytes, target: Path, photos: Iterable[Photo], progress: Progress, kind: FileKind = PAGE
) -> None:
    with kind.writing(target, photos, progress) as file:
        file.write(page)


def taken_in_words(photo: Photo) -> str:
    return date_span([photo]) + (f", {photo.taken:%H:%M}" if photo.is_timed else "")


def legible(name: str) -> str:
    """Control characters, those that would reverse the text, and stray bytes become visible."""
    return re.sub("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]", "\ufffd", name)
