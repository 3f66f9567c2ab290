"""From an album's files to its catalog. Of a large album, only the changed folders are read."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path

from albumtool.album.files import AlbumFiles
from albumtool.album.kept_folders import KeptFolders
from albumtool.errors import AlbumtoolError
from albumtool.indexing.extract import Extractor
from albumtool.indexing.survey import Survey
from albumtool.photos.catalog import build_catalog
from albumtool.photos.columns import column
from albumtool.photos.gathering import FolderFiles, by_folder, gather
from albumtool.photos.metadata.clock_shifts import Shift
from albumtool.photos.photo import Catalog, Photo
from albumtool.photos.unseen import advice
from albumtool.progress import Progress


class Cataloguer:
    """Lists no file until it is asked for a catalog, or finds a photo to decode."""

    def __init__(
        self,
        found: AlbumFiles,
        extractors: Sequence[Extractor],
        survey: Survey | None,
        decodes_all: bool,
    ) -> None:
        """The first of the `extractors` reads the headers. Without a `survey`, nothing is kept."""
        self._found, self._extractors, self._survey = found, extractors, survey
        self._decodes_all = decodes_all
        self._anchors: list[object] = []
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

    def decode(self, photos: Sequence[Photo]) -> bool:
        """Those that need it. False if one has failed or been edited, which changes the catalog."""
        for extractor in self._extractors:
            while lacking := extractor.lacking_pixels(column(photos, "digest")):
                digests = {each.path: each.digest for each in photos if each.digest in lacking}
                if extractor.get_ready() and not self._decode_with(extractor, digests):
                    return False
        return True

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

    @cached_property
    def _folders(self) -> list[FolderFiles]:
        self._anchors = self._found.anchors()
        return by_folder(self._found.listing)

    @cached_property
    def _kept(self) -> KeptFolders | None:
        return KeptFolders(self._found, self._survey) if self._survey else None

    def _decode_with(self, extractor: Extractor, digests: Mapping[Path, str]) -> bool:
        folders, first = self._folders, self._extractors[0]  # listed first, as a share may drop
        extractor.extract([*digests], digests)
        others = {path for path, was in digests.items() if extractor.digests.get(path) != was}
        if extractor is not first:
            first.extract([*others - extractor.failures.keys()], ())
        self._outdated.update(f for f in folders if others and not others.isdisjoint(f.media))
        return not others

    def _not_all_decoded(self) -> set[FolderFiles]:
        first = self._extractors[0]
        digests = {f: [*filter(None, map(first.digests.get, f.likely_photos))] for f in self._read}
        undecoded = first.never_decoded([digest for each in digests.values() for digest in each])
        return {files for files, own in digests.items() if not undecoded.isdisjoint(own)}
