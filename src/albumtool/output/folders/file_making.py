"""Which files stand for a photo in an output folder, and how each is made."""

import hashlib
import os
import posixpath
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Literal

from albumtool.errors import PhotoError
from albumtool.output import sidecars
from albumtool.output.folders.file_names import folded, names_under, stem_of
from albumtool.output.folders.manifest import File, Form, Source
from albumtool.paths import real_path
from albumtool.photos.photo import Photo
from albumtool.progress import Progress
from albumtool.rights import Rights, created

Mode = Literal["copy", "link", "jpeg"]
SidecarStyle = Literal["full", "short"]

_CHUNK = 2**20
_GONE_OR_FORBIDDEN = (FileNotFoundError, NotADirectoryError, PermissionError)


@dataclass(frozen=True, slots=True)
class Wanted:
    """A file to be made. The digest of a companion or a JPEG is empty until it has been."""

    file: File
    rights: Rights
    content: bytes = b""  # of a sidecar

    def named(self, name: str) -> "Wanted":
        return replace(self, file=replace(self.file, name=name))


def own_names(wanted: Sequence[Wanted]) -> list[str]:
    return [each.file.name for each in wanted]


def renamed(wanted: Sequence[Wanted], names: Sequence[str], folder: str = "") -> list[Wanted]:
    pairs = zip(wanted, names, strict=True)
    return [each.named(posixpath.join(folder, name)) for each, name in pairs]


@dataclass(frozen=True)
class CopyOptions:
    mode: Mode
    sidecars: SidecarStyle | None
    companions: bool
    progress: Progress
    longest_side: int = 0  # of a JPEG; 0 leaves its size

    def files(self, photo: Photo, keywords: Sequence[str], *, highlight: bool) -> list[Wanted]:
        """The picture, then its companions, under the names that they would like to have."""
        companions = photo.companions if self.companions else ()
        stem = stem_of(photo.path.name)
        preferred = f"{stem}.jpg" if self.mode == "jpeg" else photo.path.name
        picture, *names = names_under(stem, [preferred, *(path.name for path in companions)])
        wanted = [from_original(photo.path, picture, self.mode, photo.digest)]
        if 0 < self.longest_side < max(photo.width, photo.height):
            wanted[0] = replace(wanted[0], file=replace(wanted[0].file, side=self.longest_side))
        own = {}
        for path, name in zip(companions, names, strict=True):
            if path.suffix.lower() == ".xmp":
                own[folded(name)] = path
            # Photo managers rewrite sidecars, and through a link would rewrite the original.
            form: Form = "link" if self.mode == "link" and folded(name) not in own else "copy"
            try:
                wanted.append(from_original(path, name, form))
            except PhotoError as error:
                self.progress.warn(f"{path} was not copied: {error}.")
        if self.sidecars is None or not (keywords or highlight):
            return wanted

        name = f"{picture if self.sidecars == 'full' else stem}.xmp"
        choices = (name, f"{photo.path.name}.xmp", f"{stem}.xmp", *own)
        base = next((own[key] for key in map(folded, choices) if key in own), None)
        compose = partial(
            sidecars.sidecar,
            keywords=tuple(keywords),
            stars=photo.stars or -photo.rejected,
            highlight=highlight,
            upright=self.mode == "jpeg",
        )
        try:
            sidecar = _sidecar(name, base, compose, wanted[0].rights)
        except (PhotoError, ValueError) as error:
            self.progress.warn(f"No keyword or stars were added to {base}: {error}.")
            return wanted
        return [each for each in wanted if folded(each.file.name) != folded(name)] + [sidecar]


def make(wanted: Wanted, path: Path, progress: Progress) -> File:
    """Write `wanted` to the unused `path`. Raises PhotoError if its original is not as it was."""
    file, source = wanted.file, wanted.file.source
    if source is None or file.form == "xmp":
        with created(path, wanted.rights) as target:
            target.write(wanted.content)
        return file
    if file.form == "link":
        _status(Path(source.path))
        path.symlink_to(source.path)
        return file

    with _explained():
        original = open(source.path, "rb")  # noqa: SIM115
    with original, created(path, wanted.rights) as target:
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

            name = Path(source.path)
            jpeg = as_jpeg(
                b"".join(chunks),
                name.suffix,
                lambda why: progress.warn(f"{name}: {why}"),
                file.side,
            )
            target.write(jpeg)
            size, digest = len(jpeg), hashlib.sha256(jpeg).hexdigest()
    with suppress(OSError):  # some shares set their own times
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    return File(file.name, file.form, source, size, digest, file.side)


def from_original(path: Path, name: str, form: Form, digest: str = "") -> Wanted:
    status = _status(path)
    source = Source(real_path(path), status.st_size, digest)
    file = File(name, form, source, source.size, "" if form == "jpeg" else digest)
    return Wanted(file, Rights.of(status))


def _sidecar(
    name: str, base: Path | None, compose: Callable[[bytes | None], bytes], rights: Rights
) -> Wanted:
    own = source = None
    if base is not None:
        status = _status(base)
        if status.st_size > sidecars.MAX_SIDECAR_BYTES:
            raise PhotoError(f"it is larger than {sidecars.MAX_SIDECAR_BYTES >> 20} MB")
        with _explained():
            own = base.read_bytes()
        source = Source(real_path(base), len(own), hashlib.sha256(own).hexdigest())
        rights &= Rights.of(status)
    content = compose(own)
    file = File(name, "xmp", source, len(content), hashlib.sha256(content).hexdigest())
    return Wanted(file, rights, content)


def _status(path: Path) -> os.stat_result:
    with _explained():
        status = path.stat()
    if not os.access(path, os.R_OK):
        raise PhotoError("permission denied")
    return status


@contextmanager
def _explained() -> Iterator[None]:
    """A file that is gone or forbidden is one file's trouble; an I/O error is the run's."""
    try:
        yield
    except _GONE_OR_FORBIDDEN as error:
        forbidden = isinstance(error, PermissionError)
        raise PhotoError("permission denied" if forbidden else "it has vanished") from error
