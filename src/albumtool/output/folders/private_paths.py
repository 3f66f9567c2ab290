"""Where a summary's originals are. The folder gets shared, so only the owner's cache is told."""

import hashlib
import json
import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from albumtool.indexing.cache import ORIGINS, Cache
from albumtool.output.folders.manifest import File, Manifest, Source
from albumtool.output.folders.originals import link_target
from albumtool.paths import real_path


def hide_origins(manifest: Manifest, out: Path, cache: Cache) -> Manifest:
    """`manifest` with no album and bare names for paths, which are put into the cache."""
    paths = {}

    def hide(file: File, source: Source) -> str:
        paths[_key(file, source)] = source.path
        return os.path.basename(source.path)

    hidden = replace(_with_paths(manifest, hide), album="")
    cache.put(ORIGINS, _folder_key(out), json.dumps([manifest.album, paths]).encode())
    cache.flush()
    return hidden


def restore_origins(manifest: Manifest, out: Path, cache: Cache) -> Manifest:
    """What the cache no longer knows keeps its bare name, and is looked for by content."""
    stored = cache.get(ORIGINS, [_folder_key(out)])
    album, paths = json.loads(next(iter(stored.values()), b'["", {}]'))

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
