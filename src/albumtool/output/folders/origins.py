"""Where the owner's outputs came from. A summary gets passed on, so its manifest must not say."""

import hashlib
import json
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from albumtool.indexing.cache import ORIGINS, Cache
from albumtool.output.folders.manifest import File, Manifest, Source
from albumtool.progress import Progress
from albumtool.system.paths import link_target, real_path
from albumtool.system.rights import Rights
from albumtool.system.storage import data_folder, write_atomically

VERSION = 1
_LIBRARIES, _MOST_LIBRARIES = "libraries", 20


def hide_origins(manifest: Manifest, out: Path, progress: Progress) -> Manifest:
    """`manifest` with no album and bare names for paths, which go into the data folder."""
    paths = {}

    def hide(file: File, source: Source) -> str:
        paths[_key(file, source)] = source.path
        return os.path.basename(source.path)

    hidden = replace(_with_paths(manifest, hide), album="")
    _store(_folder_key(out), [manifest.album, paths], progress)
    return hidden


def restore_origins(manifest: Manifest, out: Path, cache: Cache) -> Manifest:
    """What is no longer known keeps its bare name, and is looked for by content."""
    album, paths = _stored(_folder_key(out), cache) or ("", dict[str, str]())

    def restore(file: File, source: Source) -> str:
        if os.path.isabs(source.path):
            return source.path
        target = link_target(out / file.name) if file.form == "link" else None
        if target and os.path.basename(target) == source.path:
            return target
        if path := paths.get(_key(file, source)):
            return path
        seen = (path for path in cache.paths(source.digest) if path.name == source.path)
        return next((real_path(path) for path in seen if path.exists()), source.path)

    return replace(_with_paths(manifest, restore), album=manifest.album or album)


def recent_libraries(cache: Cache) -> list[str]:
    """The latest first."""
    return _stored(_LIBRARIES, cache) or []


def remember_library(out: Path, cache: Cache, progress: Progress) -> None:
    paths = dict.fromkeys([real_path(out), *recent_libraries(cache)])
    _store(_LIBRARIES, [*paths][:_MOST_LIBRARIES], progress)


def _file(key: str) -> Path:
    return data_folder() / "origins" / f"{key}.json"


def _stored(key: str, cache: Cache) -> Any:
    """Earlier releases kept it in the cache. Losing it only makes albumtool more careful."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        if (record := json.loads(_file(key).read_bytes()))["version"] == VERSION:
            return record["origins"]
    return json.loads(cache.get(ORIGINS, [key]).get(key, b"null"))


def _store(key: str, origins: object, progress: Progress) -> None:
    file, content = _file(key), json.dumps({"version": VERSION, "origins": origins}).encode()
    try:
        if not (file.exists() and file.read_bytes() == content):
            file.parent.mkdir(0o700, parents=True, exist_ok=True)
            write_atomically(file, content, Rights(0o600))
    except OSError as error:
        progress.warn(f"cannot write {file}: {error.strerror}; going on")


def _with_paths(manifest: Manifest, path_of: Callable[[File, Source], str]) -> Manifest:
    def changed(files: tuple[File, ...]) -> tuple[File, ...]:
        return tuple(
            replace(file, source=replace(file.source, path=path_of(file, file.source)))
            if file.source
            else file
            for file in files
        )

    items = (replace(i, files=changed(i.files), pending=changed(i.pending)) for i in manifest.items)
    return replace(manifest, items=tuple(items))


def _key(file: File, source: Source) -> str:
    return f"{source.digest or file.name}/{os.path.basename(source.path)}"


def _folder_key(out: Path) -> str:
    return hashlib.sha256(os.fsencode(real_path(out))).hexdigest()
