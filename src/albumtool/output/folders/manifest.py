"""The record of what albumtool wrote into an output folder.

Anyone can edit it, so every field is checked as it is read, and no name can leave the folder.
"""

import json
import re
import stat
import sys
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Literal, TypeVar, get_args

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
_NAME = re.compile(rf"{_PART}(?:/{_PART})*")
_DIGEST = re.compile(r"[0-9a-f]{64}|")
_DAY = r"[0-9]{4}-[0-9]{2}-[0-9]{2}"
_DAYS = re.compile(rf"(?:{_DAY}/{_DAY})?")
_TEXT = re.compile(r"[^\x00\ud800-\udc7f\udd00-\udfff]*")  # bytes that are not UTF-8 pass

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Source:
    """The original that a file was made from."""

    path: str  # absolute, links resolved; a summary's manifest stores only the file's name
    size: int
    digest: str  # empty if the file has not been read


@dataclass(frozen=True, slots=True)
class File:
    name: str  # inside the output folder, with forward slashes
    form: Form
    source: Source | None  # None for a sidecar made from nothing
    size: int
    digest: str  # a link has the size and digest of its source
    side: int = 0  # the long side that a JPEG was reduced to

    @property
    def content(self) -> tuple[str, str]:
        """Equal for files that can stand in for each other."""
        if self.form == "xmp" or self.source is None:
            return self.form, self.digest
        form = f"{self.form} {self.side}" if self.side else self.form
        return form, self.source.path if self.form == "link" else self.source.digest

    def standing_for(self, wanted: "File") -> "File":
        """This file under the name of one with the same content, and with its original's path."""
        source = wanted.source
        if source and self.source and not source.digest:
            source = replace(self.source, path=source.path)
        return replace(self, name=wanted.name, source=source)


@dataclass(frozen=True, slots=True)
class Item:
    """One photo in one place, with the files that travel with it."""

    photo: str  # the original's digest
    role: Role  # a "former" item is due to go, and is listed for as long as it has to stay
    main: str  # the name of the picture itself
    files: tuple[File, ...]  # none for a photo that the user put into a summary
    pending: tuple[File, ...] = ()  # announced by a run that may not have got as far as these
    home: str = ""  # in a library: the path of the Folder that it belongs to
    moved: bool = False  # the user gave it this name or place
    adopted: bool = False  # it was there before any manifest, so it is never replaced
    fingerprint: str = ""  # of the pixels, which tagging leaves as it is

    @property
    def picture(self) -> File | None:
        return next((file for file in self.files if file.name == self.main), None)


@dataclass(frozen=True, slots=True)
class Folder:
    """An event's folder in a library, or one for the photos of no event."""

    path: str  # where it is now
    name: str  # the path that albumtool gave it
    holds: Holds
    label: str = ""
    occasion: str = ""
    by_hand: bool = False  # the user made it by splitting or merging
    days: str = ""  # of an event: its first and last, as 2024-06-15/2024-06-17


@dataclass(frozen=True)
class Manifest:
    kind: Kind
    album: str  # absolute, links resolved; empty for a list of paths, and in a stored summary
    items: tuple[Item, ...] = ()
    deleted: tuple[str, ...] = ()  # digests of the photos that the user took out
    folders: tuple[Folder, ...] = ()
    version: int = VERSION  # as it was read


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
        record = json.loads(path.read_bytes())
        version = _field(record, "version", int)
        if version > VERSION:
            raise AlbumtoolError(
                f"{path} was written by a newer albumtool (format {version}). "
                "Upgrade albumtool, or choose another folder."
            )
        manifest = _manifest(record)
        return manifest if version == VERSION else _from_version_1(manifest)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise AlbumtoolError(f"Cannot read {path}: {error.strerror}.") from error
    except (ValueError, RecursionError) as error:
        raise AlbumtoolError(
            f"{path} is damaged: {error}. Choose another folder, or delete that one file: "
            "albumtool then treats everything in the folder as yours and leaves it alone."
        ) from error


def encode_manifest(manifest: Manifest) -> bytes:
    head = {
        "version": VERSION,
        "kind": manifest.kind,
        "album": manifest.album,
        "deleted": manifest.deleted,
        "folders": [asdict(folder) for folder in manifest.folders],
    }
    items = ",\n".join(json.dumps(_item_record(item)) for item in manifest.items)
    return f'{json.dumps(head)[:-1]}, "items": [\n{items}\n]}}\n'.encode()


def _item_record(item: Item) -> dict[str, Any]:
    record: dict[str, Any] = {
        "photo": item.photo,
        "role": item.role,
        "main": item.main,
        "files": [_file_record(file) for file in item.files],
    }
    if item.home:
        record["home"] = item.home
    if item.moved:
        record["moved"] = True
    if item.adopted:
        record["adopted"] = True
    if item.fingerprint:
        record["fingerprint"] = item.fingerprint
    if item.pending:
        record["pending"] = [_file_record(file) for file in item.pending]
    return record


def _file_record(file: File) -> dict[str, Any]:
    record: dict[str, Any] = {"name": file.name, "form": file.form}
    if source := file.source:
        record["source"] = {"path": source.path, "size": source.size, "sha256": source.digest}
    if file.form in ("jpeg", "xmp"):
        record |= {"size": file.size, "sha256": file.digest}
    if file.side:
        record["side"] = file.side
    return record


def _manifest(record: Any) -> Manifest:
    deleted = _field(record, "deleted", list)
    return Manifest(
        kind=_choice(record, "kind", Kind),
        album=_text(record, "album", _TEXT),
        items=tuple(map(_item, _field(record, "items", list))),
        deleted=tuple(_text({"deleted": digest}, "deleted", _DIGEST) for digest in deleted),
        folders=tuple(map(_folder, _field(record, "folders", list))),
    )


def _from_version_1(manifest: Manifest) -> Manifest:
    """Its `--jpeg` left an upright JPEG as it was, position and all: that is a plain copy."""

    def migrated(files: tuple[File, ...]) -> tuple[File, ...]:
        return tuple(
            replace(file, form="copy") if file.content == ("jpeg", file.digest) else file
            for file in files
        )

    items = (
        replace(i, files=migrated(i.files), pending=migrated(i.pending)) for i in manifest.items
    )
    return replace(manifest, items=tuple(items), version=1)


def _folder(record: Any) -> Folder:
    label = _text(record, "label", _TEXT)
    name = _text(record, "name", _NAME)
    return Folder(
        path=_text(record, "path", _NAME),
        name=name,
        holds=_choice(record, "holds", Holds),
        label=label,
        occasion=_text(record, "occasion", _TEXT) if "occasion" in record else everyday(label),
        by_hand="by_hand" in record and _field(record, "by_hand", bool),
        days=_text(record, "days", _DAYS) if "days" in record else days_in(name),
    )


def days_in(name: str) -> str:
    """`Folder.days`, from a name that albumtool gave."""
    match = re.match(rf"({_DAY})(?: to ({_DAY}))?", name)
    return f"{match[1]}/{match[2] or match[1]}" if match else ""


def _item(record: Any) -> Item:
    return Item(
        photo=_text(record, "photo", _DIGEST),
        role=_choice(record, "role", Role),
        main=_text(record, "main", _NAME),
        files=tuple(map(_file, _field(record, "files", list))),
        pending=tuple(map(_file, _field(record, "pending", list))) if "pending" in record else (),
        home=_text(record, "home", _NAME) if "home" in record else "",
        moved="moved" in record and _field(record, "moved", bool),
        adopted="adopted" in record and _field(record, "adopted", bool),
        fingerprint=_text(record, "fingerprint", _TEXT) if "fingerprint" in record else "",
    )


def _file(record: Any) -> File:
    name, form = _text(record, "name", _NAME), _choice(record, "form", Form)
    source = None
    if form != "xmp" or "source" in record:
        given = _field(record, "source", dict)
        source = Source(
            _text(given, "path", _TEXT), _field(given, "size", int), _text(given, "sha256", _DIGEST)
        )
        if form in ("copy", "link"):
            return File(name, form, source, source.size, source.digest)
    side = _field(record, "side", int) if "side" in record else 0
    size, digest = _field(record, "size", int), _text(record, "sha256", _DIGEST)
    return File(name, form, source, size, digest, side)


def _field(record: Any, key: str, kind: type[T]) -> T:
    if not isinstance(record, dict) or type(record.get(key)) is not kind:
        raise ValueError(f'"{key}" is missing or of the wrong type')
    return record[key]


def _text(record: Any, key: str, pattern: re.Pattern[str]) -> str:
    text = _field(record, key, str)
    if not pattern.fullmatch(text):
        raise ValueError(f'"{key}" cannot be {text[:80]!r}')
    return text


def _choice(record: Any, key: str, choices: Any) -> Any:
    text = _field(record, key, str)
    if text not in get_args(choices):
        raise ValueError(f'"{key}" cannot be {text[:80]!r}')
    return text
