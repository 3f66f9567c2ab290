"""The record of what albumtool wrote into an output folder.

Anyone can edit it, so every field is checked as it is read, and no name can leave the folder.
"""

import json
import re
import stat
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct, field
from msgspec.structs import replace

from albumtool.errors import AlbumtoolError
from albumtool.events.labels import everyday
from albumtool.photos.names import MANIFEST_NAME

VERSION = 2
MAX_BYTES = 512 * 2**20  # 100,000 photos take about 40 MB

Kind = Literal["summary", "library"]
Form = Literal["copy", "link", "jpeg", "xmp"]
Holds = Literal["event", "loose", "undated", "files"]
Role = Literal["pick", "photo", "highlight", "file", "former"]

# A user may rename a folder to anything that the system takes. Windows also reads a backslash or
# a colon as part of a path, and drops final dots and spaces.
if sys.platform == "win32":
    _PART = r"[^\x00/\\:]{0,254}[^\x00/\\:. ]"
else:
    _PART = r"(?!\.\.?(?:/|\Z))[^\x00/\ud800-\udc7f\udd00-\udfff]{1,255}"
_DAY = r"[0-9]{4}-[0-9]{2}-[0-9]{2}"

_Name = Annotated[str, Meta(pattern=rf"\A{_PART}(?:/{_PART})*\Z")]
_Home = Annotated[str, Meta(pattern=rf"\A(?:{_PART}(?:/{_PART})*)?\Z")]
_Digest = Annotated[str, Meta(pattern=r"\A(?:[0-9a-f]{64})?\Z")]
_Days = Annotated[str, Meta(pattern=rf"\A(?:{_DAY}/{_DAY})?\Z")]
_Text = Annotated[str, Meta(pattern=r"\A[^\x00\ud800-\udc7f\udd00-\udfff]*\Z")]  # any bytes pass


class Source(Struct, frozen=True, gc=False):
    """The original that a file was made from."""

    path: _Text  # absolute, links resolved; a summary's manifest stores only the file's name
    size: int
    digest: _Digest = field(name="sha256")  # release 0.1.0 left it empty for what it only linked


class File(Struct, frozen=True, omit_defaults=True, gc=False):
    name: _Name  # inside the output folder, with forward slashes
    form: Form
    source: Source | None = None  # None for a sidecar made from nothing
    # Of a JPEG or sidecar, once it is made. A copy or link has those of its source.
    own_size: int | None = field(name="size", default=None)
    own_digest: _Digest | None = field(name="sha256", default=None)
    side: int = 0  # the long side that a JPEG was reduced to
    turn: int = 1  # the sidecar's orientation that a JPEG was turned by

    def __post_init__(self) -> None:
        if self.source is None and self.form != "xmp":
            raise ValueError('"source" is missing')

    @property
    def size(self) -> int:
        return self.source.size if self.source and self.own_size is None else self.own_size or 0

    @property
    def digest(self) -> str:
        is_plain = self.form in ("copy", "link")
        return self.source.digest if self.source and is_plain else self.own_digest or ""

    @property
    def content(self) -> tuple[str, str]:
        """Equal for files that can stand in for each other."""
        if self.form == "xmp" or self.source is None:
            return self.form, self.digest
        form = f"{self.form} {self.side}" if self.side else self.form
        form += f" turned {self.turn}" if self.turn > 1 else ""
        return form, self.source.path if self.form == "link" else self.source.digest


class Item(Struct, frozen=True, omit_defaults=True, gc=False):
    """One photo in one place, with the files that travel with it."""

    photo: _Digest  # the original's
    role: Role  # a "former" item is due to go, and is listed for as long as it has to stay
    main: _Name  # of the picture itself
    files: tuple[File, ...]  # none for a photo that the user put into a summary
    home: _Home = ""  # in a library: the path of the Folder that it belongs to
    moved: bool = False  # the user gave it this name or place
    adopted: bool = False  # it was there before any manifest, so it is never replaced
    fingerprint: _Text = ""  # the digest of its picture data, which tagging leaves as it is
    hidden_by: tuple[_Text, ...] = ()  # the sources of the last run that found it private
    dated: bool = False  # it had its date already when release 0.1.0 filed it as undated
    pending: tuple[File, ...] = ()  # announced by a run that may not have got as far as these

    @property
    def has_fingerprint(self) -> bool:
        """Earlier ones have 16 digits, and hash measures that a change of decoder moves."""
        return len(self.fingerprint) > 16

    @property
    def picture(self) -> File | None:
        for file in self.files:
            if file.name == self.main:
                return file
        return None


class Folder(Struct, frozen=True):
    """An event's folder in a library, or one for the photos of no event."""

    path: _Name  # where it is now
    name: _Name  # the path that albumtool gave it
    holds: Holds
    label: _Text = ""
    occasion: _Text = ""
    by_hand: bool = False  # the user made it by splitting or merging
    days: _Days = ""  # of an event: its first and last, as 2024-06-15/2024-06-17


class Manifest(Struct, frozen=True, kw_only=True, omit_defaults=True):
    version: int  # as it was read
    kind: Kind
    album: _Text  # absolute, links resolved; empty for a list of paths, and in a stored summary
    sources: tuple[_Text, ...] = ()  # of a library: the folders of all its runs
    deleted: tuple[_Digest, ...]  # the photos that the user took out of a summary
    folders: tuple[Folder, ...]
    items: tuple[Item, ...]

    def with_items(self, items: Iterable[Item]) -> "Manifest":
        """And only with the folders that they belong to."""
        listed = tuple(items)
        homes = {item.home for item in listed}
        return replace(
            self, items=listed, folders=tuple(f for f in self.folders if f.path in homes)
        )

    @property
    def all_sources(self) -> tuple[str, ...]:
        """Earlier releases kept only the last."""
        return self.sources or tuple(filter(None, [self.album]))


def empty_manifest(kind: Kind) -> Manifest:
    return Manifest(version=VERSION, kind=kind, album="", deleted=(), folders=(), items=())


def written_items(folder: Path) -> tuple[Item, ...]:
    """What albumtool wrote under `folder`; nothing if it has no readable manifest."""
    try:
        manifest = read_manifest(folder)
    except AlbumtoolError:
        return ()
    return manifest.items if manifest else ()


def written_files(folder: Path) -> set[Path]:
    names = {file.name for item in written_items(folder) for file in item.files + item.pending}
    return {folder / name for name in names | {MANIFEST_NAME}} if names else set()


def picks_in(folder: Path) -> set[Path]:
    """The second copies that albumtool made under `folder`: picks and highlights."""
    items = (item for item in written_items(folder) if item.role in ("pick", "highlight", "former"))
    return {folder / file.name for item in items for file in item.files + item.pending}


def read_manifest(folder: Path) -> Manifest | None:
    path = folder / MANIFEST_NAME
    try:
        status = path.lstat()
        if not stat.S_ISREG(status.st_mode):
            raise ValueError("it is not a plain file")
        if status.st_size > MAX_BYTES:
            raise ValueError(f"it is larger than {MAX_BYTES >> 20} MB")
        record = json.loads(path.read_bytes())  # msgspec's parser refuses names that are not UTF-8
        if (version := msgspec.convert(record, _Versioned).version) > VERSION:
            raise AlbumtoolError(
                f"{path} was written by a newer albumtool (format {version}). "
                "Upgrade albumtool, or choose another folder."
            )
        return _migrated(msgspec.convert(record, Manifest), record["folders"])
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise AlbumtoolError(f"Cannot read {path}: {error.strerror}.") from error
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        cause = re.sub("matching regex '.*'", "of the right form", str(error), flags=re.DOTALL)
        raise AlbumtoolError(
            f"{path} is damaged: {cause}. Choose another folder, or delete that one file: "
            "albumtool then treats everything in the folder as yours and leaves it alone."
        ) from error


def encode_manifest(manifest: Manifest) -> bytes:
    """With a line for each item."""
    head = json.dumps(msgspec.to_builtins(replace(manifest, version=VERSION, items=())))
    items = ",\n".join(map(json.dumps, msgspec.to_builtins(manifest.items)))
    return f"{head.removesuffix(']}')}\n{items}\n]}}\n".encode()


def days_in(name: str) -> str:
    """`Folder.days`, from a name that albumtool gave."""
    match = re.match(rf"({_DAY})(?: to ({_DAY}))?", name)
    return f"{match[1]}/{match[2] or match[1]}" if match else ""


def spanning(*ranges: str) -> str:
    """`Folder.days` that cover all of `ranges`."""
    days = sorted(day for each in ranges if each for day in each.split("/"))
    return f"{days[0]}/{days[-1]}" if days else ""


class _Versioned(Struct):
    version: int


def _migrated(manifest: Manifest, stored_folders: list[dict[str, object]]) -> Manifest:
    """Version 1's `--jpeg` left an upright JPEG as it was, position and all: that is a copy."""

    def as_copies(files: tuple[File, ...]) -> tuple[File, ...]:
        return tuple(
            File(file.name, "copy", file.source) if file.content == ("jpeg", file.digest) else file
            for file in files
        )

    folders = tuple(
        replace(
            folder,
            occasion=folder.occasion if "occasion" in stored else everyday(folder.label),
            days=folder.days if "days" in stored else days_in(folder.name),
        )
        for folder, stored in zip(manifest.folders, stored_folders, strict=True)
    )
    items = manifest.items
    if manifest.version < VERSION:
        items = tuple(
            replace(i, files=as_copies(i.files), pending=as_copies(i.pending)) for i in items
        )
    return replace(manifest, folders=folders, items=items)
