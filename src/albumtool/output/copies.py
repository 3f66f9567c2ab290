"""Which files stand for a photo in an output folder, and how each is made."""

import hashlib
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import BinaryIO, Literal

from albumtool.errors import PhotoError
from albumtool.output import xmp
from albumtool.output.file_names import endings, folded
from albumtool.output.manifest import File, Form, Source
from albumtool.photos.records import Photo
from albumtool.progress import Progress

Mode = Literal["copy", "link", "jpeg"]
SidecarStyle = Literal["full", "short"]

_CHUNK = 2**20
_GONE_OR_FORBIDDEN = (FileNotFoundError, NotADirectoryError, PermissionError)


@dataclass(frozen=True, slots=True)
class Wanted:
    """A file to be made. The digest of a companion or a JPEG is empty until it has been."""

    file: File
    content: bytes = b""  # of a sidecar

    def under(self, stem: str) -> "Wanted":
        return Wanted(replace(self.file, name=stem + self.file.name), self.content)


@dataclass(frozen=True)
class Recipe:
    mode: Mode
    sidecars: SidecarStyle | None
    progress: Progress

    def files(self, photo: Photo, keywords: Sequence[str], *, highlight: bool) -> list[Wanted]:
        """The picture, then its companions, each named by what follows their shared stem."""
        ending = endings(photo)
        picture = ".jpg" if self.mode == "jpeg" else ending[photo.path]
        wanted = [_from_original(photo.path, picture, self.mode, photo.digest)]
        own = [path for path in photo.companions if path.suffix.lower() == ".xmp"]
        for path in () if self.mode == "jpeg" else photo.companions:
            # Photo managers rewrite sidecars, and through a link would rewrite the original.
            form = "copy" if path in own else self.mode
            try:
                wanted.append(_from_original(path, ending[path], form))
            except PhotoError as error:
                self.progress.warn(f"{path} was not copied: {error}.")
        if self.sidecars is None or not (keywords or highlight):
            return wanted

        name = f"{picture}.xmp" if self.sidecars == "full" else ".xmp"
        by_ending = {folded(ending[path]): path for path in own}
        choices = (name, f"{ending[photo.path]}.xmp", ".xmp", *by_ending)
        base = next((by_ending[key] for key in map(folded, choices) if key in by_ending), None)
        compose = partial(
            xmp.sidecar,
            keywords=tuple(keywords),
            stars=photo.stars,
            highlight=highlight,
            upright=self.mode == "jpeg",
        )
        try:
            sidecar = _sidecar(name, base, compose)
        except (PhotoError, ValueError) as error:
            self.progress.warn(f"No keyword or stars were added to {base}: {error}.")
            return wanted
        return [each for each in wanted if folded(each.file.name) != folded(name)] + [sidecar]


def make(wanted: Wanted, path: Path) -> File:
    """Write `wanted` to the unused `path`. Raises PhotoError if its original is not as it was."""
    file, source = wanted.file, wanted.file.source
    if source is None or file.form == "xmp":
        with _created(path) as target:
            target.write(wanted.content)
        return file
    if file.form == "link":
        _size(Path(source.path))
        path.symlink_to(source.path)
        return file

    with _explained():
        original = open(source.path, "rb")  # noqa: SIM115
    with original, _created(path) as target:
        before = os.fstat(original.fileno())
        read, chunks = hashlib.sha256(), []
        while chunk := original.read(_CHUNK):
            read.update(chunk)
            if file.form == "jpeg":
                chunks.append(chunk)
            else:
                target.write(chunk)
        size, digest = original.tell(), read.hexdigest()
        rewritten = os.fstat(original.fileno()).st_mtime_ns != before.st_mtime_ns
        if rewritten or source.digest not in ("", digest):
            raise PhotoError("it changed while albumtool was running")
        source = Source(source.path, size, digest)
        if file.form == "jpeg":
            from albumtool.photos.sharing import as_jpeg

            jpeg = as_jpeg(b"".join(chunks), Path(source.path).suffix)
            target.write(jpeg)
            size, digest = len(jpeg), hashlib.sha256(jpeg).hexdigest()
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    return File(file.name, file.form, source, size, digest)


def _from_original(path: Path, name: str, form: Form, digest: str = "") -> Wanted:
    source = Source(os.path.realpath(path), _size(path), digest)
    return Wanted(File(name, form, source, source.size, "" if form == "jpeg" else digest))


def _sidecar(name: str, base: Path | None, compose: Callable[[bytes | None], bytes]) -> Wanted:
    own = source = None
    if base is not None:
        if _size(base) > xmp.MAX_SIDECAR_BYTES:
            raise PhotoError(f"it is larger than {xmp.MAX_SIDECAR_BYTES >> 20} MB")
        with _explained():
            own = base.read_bytes()
        source = Source(os.path.realpath(base), len(own), hashlib.sha256(own).hexdigest())
    content = compose(own)
    file = File(name, "xmp", source, len(content), hashlib.sha256(content).hexdigest())
    return Wanted(file, content)


def _size(path: Path) -> int:
    with _explained():
        size = path.stat().st_size
    if not os.access(path, os.R_OK):
        raise PhotoError("permission denied")
    return size


@contextmanager
def _explained() -> Iterator[None]:
    """A file that is gone or forbidden is one file's trouble; an I/O error is the run's."""
    try:
        yield
    except _GONE_OR_FORBIDDEN as error:
        forbidden = isinstance(error, PermissionError)
        raise PhotoError("permission denied" if forbidden else "it has vanished") from error


@contextmanager
def _created(path: Path) -> Iterator[BinaryIO]:
    with path.open("xb") as file:
        yield file
        file.flush()
        os.fsync(file.fileno())
