"""Self-contained web pages: one file with its pictures inside, which loads nothing else."""

import base64
import hashlib
import os
import re
import secrets
import stat
from collections.abc import Iterable
from pathlib import Path

from albumtool.errors import AlbumtoolError
from albumtool.output.wording import counted, date_span
from albumtool.photos.photo import Photo
from albumtool.progress import Progress
from albumtool.system.rights import common_rights
from albumtool.system.storage import PARTIAL_PREFIX, write_atomically

# How every page starts, by which a later run knows that it may replace the file.
SIGNATURE = "<!doctype html>\n<!-- albumtool page"
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


def check_page_target(target: Path) -> None:
    """Fails if a page could not be written there, or would replace anything but an earlier one."""
    try:
        if not _is_free_or_page(target):
            raise AlbumtoolError(
                f"{target} exists and is not a page that albumtool wrote; choose another name"
            )
        folder = next(parent for parent in target.absolute().parents if os.path.lexists(parent))
        # Not tempfile, which on Windows retries a refused folder two billion times.
        probe = folder / (PARTIAL_PREFIX + secrets.token_hex(8))
        probe.touch(exist_ok=False)
        probe.unlink()
    except OSError as error:
        raise _unwritable(target, error) from error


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


def write_page(page: bytes, target: Path, photos: Iterable[Photo], progress: Progress) -> None:
    """Only those who may read all of `photos` may read the page."""
    check_page_target(target)
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(target, page, common_rights(photo.path for photo in photos))
    except OSError as error:
        raise _unwritable(target, error) from error
    progress.note(f"wrote the page {target}")


def _is_free_or_page(path: Path) -> bool:
    try:
        if not stat.S_ISREG(path.lstat().st_mode):
            return False
    except FileNotFoundError:
        return True
    with path.open("rb") as file:
        return file.read(len(SIGNATURE)) == SIGNATURE.encode()


def _unwritable(target: Path, error: OSError) -> AlbumtoolError:
    return AlbumtoolError(f"cannot write the page {target}: {error.strerror}")


def taken_in_words(photo: Photo) -> str:
    return date_span([photo]) + (f", {photo.taken:%H:%M}" if photo.is_timed else "")


def legible(name: str) -> str:
    """Control characters, those that would reverse the text, and stray bytes become visible."""
    return re.sub("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]", "\ufffd", name)
