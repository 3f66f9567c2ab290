"""Which files stand for a photo in an output folder, and how each is made."""

import hashlib
import os
import posixpath
import stat
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Literal, NamedTuple

from msgspec.structs import replace

from albumtool.errors import PhotoError
from albumtool.output import sidecars
from albumtool.output.folders.digests import Digests
from albumtool.output.folders.file_names import names_under, stem_of
from albumtool.output.folders.manifest import File, Form, Item, Source
from albumtool.photos.limits import MAX_SIDECAR_BYTES
from albumtool.photos.photo import Photo
from albumtool.progress import Progress
from albumtool.system.paths import folder_of, real_path, real_prefix
from albumtool.system.rights import UNLIMITED, Rights, created
from albumtool.system.spelling import folded

Mode = Literal["copy", "link", "jpeg"]
SidecarStyle = Literal["full", "short"]

_CHUNK = 2**20
_GONE_OR_FORBIDDEN = (FileNotFoundError, NotADirectoryError, PermissionError)


class Wanted(NamedTuple):
    """A file that is to be in the folder. The digest of a JPEG is unknown until it is made."""

    file: File
    rights: Rights = UNLIMITED
    mtime_ns: int = 0  # its original's
    content: bytes = b""  # of a sidecar
    old: File | None = None  # the listed file that has stood for it so far
    is_as_it_is: bool = False  # `old` is wanted, whatever has become of it

    def named(self, name: str, old: File | None = None) -> "Wanted":
        return Wanted(replace(self.file, name=name), self.rights, self.mtime_ns, self.content, old)


class Place(NamedTuple):
    """One photo in one folder."""

    item: Item  # how it is to be listed, but for its files
    wanted: Sequence[Wanted]
    original: Path | None = None  # None if it is not part of this run


def as_it_is(old: File, name: str | None = None) -> Wanted:
    return Wanted(replace(old, name=name) if name else old, old=old, is_as_it_is=True)


def untouched(item: Item) -> Place:
    return Place(item, [*map(as_it_is, item.files)])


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


class FileChooser:
    def __init__(self, options: CopyOptions, digests: Digests, known: Mapping[Path, str]) -> None:
        """`known` has the digests of the files that the run has read."""
        self.options, self._digests, self._known = options, digests, known
        self._real_folder = cache(real_prefix)

    def file(self, path: Path, name: str, form: Form, digest: str = "") -> Wanted:
        """Raises PhotoError."""
        with _explained():
            status = os.lstat(path)
            real = self._real_folder(folder_of(path)) + path.name
            if stat.S_ISLNK(status.st_mode):
                status, real = os.stat(path), real_path(path)
        if not (digest := digest or self._known.get(path) or self._digests.remembered(path) or ""):
            raise PhotoError("it cannot be read")
        file = File(name, form, Source(real, status.st_size, digest))
        return Wanted(file, Rights.of(status), status.st_mtime_ns)

    def files(self, photo: Photo, keywords: Sequence[str], *, highlight: bool) -> list[Wanted]:
        """The picture, then its companions, under the names that they would like to have."""
        options = self.options
        companions = photo.companions if options.companions else ()
        stem = stem_of(own_name := photo.path.name)
        if not (companions or options.sidecars or options.mode == "jpeg"):  # most of a library
            return [self.file(photo.path, own_name, options.mode, photo.digest)]
        preferred = f"{stem}.jpg" if options.mode == "jpeg" else own_name
        picture, *names = names_under(stem, [preferred, *(path.name for path in companions)])
        wanted = [self.file(photo.path, picture, options.mode, photo.digest)]
        if 0 < options.longest_side < max(photo.width, photo.height):
            wanted[0] = wanted[0]._replace(file=replace(wanted[0].file, side=options.longest_side))
        if options.mode == "jpeg":
            wanted[0] = wanted[0]._replace(file=replace(wanted[0].file, turn=photo.turn))
        own = {}
        for path, name in zip(companions, names, strict=True):
            if path.suffix.lower() == ".xmp":
                own[folded(name)] = path
            # Photo managers rewrite sidecars, and through a link would rewrite the original.
            form: Form = "link" if options.mode == "link" and folded(name) not in own else "copy"
            try:
                wanted.append(self.file(path, name, form))
            except PhotoError as error:
                options.progress.warn(f"{path} was not copied: {error}.")
        if options.sidecars is None or not (keywords or highlight):
            return wanted

        name = f"{picture if options.sidecars == 'full' else stem}.xmp"
        choices = (name, f"{photo.path.name}.xmp", f"{stem}.xmp", *own)
        base = next((own[key] for key in map(folded, choices) if key in own), None)
        compose = partial(
            sidecars.sidecar,
            keywords=tuple(keywords),
            stars=photo.stars or -photo.rejected,
            highlight=highlight,
            upright=options.mode == "jpeg",
        )
        try:
            sidecar = _sidecar(name, base, compose, wanted[0].rights)
        except (PhotoError, ValueError) as error:
            options.progress.warn(f"No keyword or stars were added to {base}: {error}.")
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
        with _explained():
            os.stat(source.path)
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
        rewritten = os.fstat(original.fileno()).st_mtime_ns != before.st_mtime_ns
        if rewritten or source.digest != read.hexdigest():
            raise PhotoError("it changed while albumtool was running")
        if file.form == "jpeg":
            from albumtool.photos.sharing import as_jpeg

            name = Path(source.path)
            jpeg = as_jpeg(
                b"".join(chunks),
                name.suffix,
                lambda why: progress.warn(f"{name}: {why}"),
                file.side,
                file.turn,
            )
            target.write(jpeg)
            file = replace(file, own_size=len(jpeg), own_digest=hashlib.sha256(jpeg).hexdigest())
    with suppress(OSError):  # some shares set their own times
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    return file


def _sidecar(
    name: str, base: Path | None, compose: Callable[[bytes | None], bytes], rights: Rights
) -> Wanted:
    own = source = None
    if base is not None:
        with _explained():
            status = base.stat()
        if status.st_size > MAX_SIDECAR_BYTES:
            raise PhotoError(f"it is larger than {MAX_SIDECAR_BYTES >> 20} MB")
        with _explained():
            own = base.read_bytes()
        source = Source(real_path(base), len(own), hashlib.sha256(own).hexdigest())
        rights &= Rights.of(status)
    content = compose(own)
    file = File(name, "xmp", source, len(content), hashlib.sha256(content).hexdigest())
    return Wanted(file, rights, content=content)


@contextmanager
def _explained() -> Iterator[None]:
    """A file that is gone or forbidden is one file's trouble; an I/O error is the run's."""
    try:
        yield
    except _GONE_OR_FORBIDDEN as error:
        forbidden = isinstance(error, PermissionError)
        raise PhotoError("permission denied" if forbidden else "it has vanished") from error
