"""Output folders inside a library: their files are passed over, unless they are the last copies."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

from albumtool.album.files import AlbumFiles, find_files
from albumtool.album.loader import AlbumLoader
from albumtool.output.folders.digests import Digests
from albumtool.output.folders.library_folder import LibraryFolder
from albumtool.output.folders.manifest import File, written_files, written_items
from albumtool.photos.find import Listing
from albumtool.system.paths import folder_of, real_path, real_prefix


def with_last_copies(
    found: AlbumFiles, out: Path | None, loader: AlbumLoader
) -> tuple[AlbumFiles, set[Path]]:
    """`found` with the photos that only an earlier output still has, edited copies included.

    Also returns the JPEGs and sidecars there that albumtool made from files of the library.
    """
    outputs = found.listing.outputs
    earlier = [path for path in outputs if out is None or real_path(path) != real_path(out)]
    if not earlier:
        return found, set()
    digests, by_size = Digests(loader.cache), _by_size(found.listing)

    @cache
    def library_digests(size: int) -> set[str | None]:
        return set(map(digests.remembered, by_size[size]))

    def is_derived(file: File, digest: str) -> bool:
        source = file.source
        has_original = source is None or source.digest in library_digests(source.size)
        return file.form in ("jpeg", "xmp") and digest == file.digest and has_original

    last: set[Path] = set()
    derived: set[Path] = set()
    for folder in earlier:
        for item in written_items(folder):
            files = {folder / file.name: file for file in item.files + item.pending}
            for path, file in files.items():
                digest = digests.remembered(path)
                if digest is None or digest in library_digests(path.stat().st_size):
                    continue
                if is_derived(file, digest):
                    derived.add(path)
                else:
                    last.update(files)
    if last:
        again = find_files(found.source, lambda folder: written_files(folder) - last)
        found = replace(again, name=found.name)
    return found, derived - last


def without_copies(found: AlbumFiles, folder: LibraryFolder) -> AlbumFiles:
    """Copies that the user moved within an output inside the library are still not originals."""
    listing, real_folder = found.listing, cache(real_prefix)
    inside = real_folder(str(folder.path))
    omitted = (each.path for each in (*listing.skipped, *listing.left_out))
    files = (*listing.stills, *listing.extras, *omitted)
    if not (files_inside := [p for p in files if real_folder(folder_of(p)).startswith(inside)]):
        return found
    written = folder.written_files()
    ours = {p for p in files_inside if Path(real_folder(folder_of(p)), p.name) in written}
    return found.read_with(
        stills=tuple(path for path in listing.stills if path not in ours),
        extras=tuple(path for path in listing.extras if path not in ours),
        skipped=tuple(each for each in listing.skipped if each.path not in ours),
        left_out=tuple(each for each in listing.left_out if each.path not in ours),
    )


def _by_size(listing: Listing) -> dict[int, list[Path]]:
    by_size = defaultdict(list)
    for path in (*listing.stills, *listing.extras, *(each.path for each in listing.left_out)):
        with suppress(OSError):
            by_size[path.stat().st_size].append(path)
    return by_size
