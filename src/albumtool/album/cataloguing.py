"""From an album's files to its catalog. Of a large album, only the changed folders are read."""

from collections.abc import Sequence
from pathlib import Path

from albumtool.album.files import AlbumFiles
from albumtool.album.kept_folders import KeptFolders
from albumtool.errors import AlbumtoolError
from albumtool.indexing.extract import Extractor
from albumtool.photos.catalog import build_catalog
from albumtool.photos.gathering import FolderFiles, by_folder, gather
from albumtool.photos.metadata.clock_shifts import Shift
from albumtool.photos.photo import Catalog, Photo
from albumtool.photos.unseen import advice
from albumtool.progress import Progress


class Cataloguer:
    def __init__(
        self,
        found: AlbumFiles,
        extractors: Sequence[Extractor],
        kept: KeptFolders | None,
        decodes_all: bool,
    ) -> None:
        """The first of the `extractors` reads the headers."""
        self._found, self._extractors, self._kept = found, extractors, kept
        self._decodes_all = decodes_all
        self._anchors = found.anchors()
        self._folders = by_folder(found.listing)
        self._read: set[FolderFiles] = set()
        self._outdated: set[FolderFiles] = set()  # since they were kept

    @property
    def failures(self) -> dict[Path, str]:
        return {path: why for each in self._extractors for path, why in each.failures.items()}

    def catalog(self, shifts: Sequence[Shift], warnings: Progress) -> Catalog:
        listing, kept, first = self._found.listing, self._kept, self._extractors[0]
        others = [omission.path for omission in listing.left_out]
        for line in advice(listing.stills, listing.extras, others):
            warnings.warn(line)
        gathered = {
            files: shots
            for files in self._folders
            if kept and files not in self._outdated and (shots := kept.get(files))
        }
        changed = [files for files in self._folders if files not in gathered]
        unread = [files for files in changed if files not in self._read]
        self._read.update(unread)
        decode = {p for each in unread for p in each.likely_photos} if self._decodes_all else ()
        first.extract([path for each in unread for path in each.media], decode)
        failures = self.failures
        for files in changed:
            gathered[files] = gather(files, first.headers(files.media), failures)
            if kept:
                kept.put(files, gathered[files])
        return build_catalog(listing, [*map(gathered.__getitem__, self._folders)], shifts, warnings)

    def decode(self, photos: Sequence[Photo], extractor: Extractor) -> bool:
        """False if one has failed or been edited, which changes the catalog."""
        paths = [photo.path for photo in photos]
        extractor.extract(paths, set(paths))
        self._extractors[0].digests |= extractor.digests
        others = {p.path for p in photos if extractor.digests.get(p.path) != p.digest}
        self._outdated.update(f for f in self._folders if others and not others.isdisjoint(f.media))
        return not others

    def finish(self, catalog: Catalog) -> bool:
        """Keeps the folders whose photos are known to decode. Returns whether all are."""
        has_moved = (catalog.skipped or self._kept) and self._found.anchors() != self._anchors
        if has_moved and catalog.skipped:
            raise AlbumtoolError(
                f"{self._found.name} went away while it was being read. Reconnect it and run "
                "again; the photos embedded so far are kept"
            )
        if has_moved or self._kept is None:
            return False
        unsure = set() if self._decodes_all else self._not_all_decoded()
        self._kept.save(files for files in self._folders if files not in unsure)
        return not unsure

    def _not_all_decoded(self) -> set[FolderFiles]:
        first = self._extractors[0]
        digests = {f: [*filter(None, map(first.digests.get, f.likely_photos))] for f in self._read}
        undecoded = first.never_decoded([digest for each in digests.values() for digest in each])
        return {files for files, own in digests.items() if not undecoded.isdisjoint(own)}
