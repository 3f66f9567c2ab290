"""From a folder or a list of paths to an `Album`."""

import copy
import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from albumtool.album.album import Album, UnusableAlbum, result_fields
from albumtool.album.files import FROM_LIST, AlbumFiles
from albumtool.album.filters import Filter, filtered
from albumtool.album.options import Options, optional_path
from albumtool.album.snapshot import Snapshot
from albumtool.album.who import peopled, roster_of, showing
from albumtool.backbone.backbones import SIGLIP_NAME
from albumtool.backbone.embedder import Embedder, choose_embedder, unload_towers
from albumtool.errors import AlbumtoolError, UsageError
from albumtool.events.model_file import load_model
from albumtool.events.peta import EventModel
from albumtool.events.sampling import spread
from albumtool.indexing.cache import Cache
from albumtool.indexing.extract import Extractor
from albumtool.indexing.face_finder import FaceFinder
from albumtool.photos.catalog import build_catalog, content_order
from albumtool.photos.metadata.clock_shifts import parse_shift, resolve_shifts
from albumtool.photos.photo import Catalog, Omission, Photo
from albumtool.photos.unseen import advice
from albumtool.progress import SILENT, OnceEach, Progress
from albumtool.signals.copies.evidence import Evidence
from albumtool.signals.copies.identity import identified, without_resaves
from albumtool.signals.faces import Faces

# Past this many photos the backbone is unloaded, as the later steps need its memory.
_LARGE_ALBUM = 2000


class AlbumLoader:
    """Loads albums, using one run's options and cache."""

    def __init__(self, options: Options, progress: Progress) -> None:
        self.options = options
        self.progress = progress
        self.weights = optional_path(options.weights)
        self._shifts = [parse_shift(shift) for shift in options.shifts]
        self._once: Progress = OnceEach(self.progress)
        self._shifts_are_checked = not self._shifts
        self.cache = Cache(options.cache, progress)
        self.evidence = Evidence(self.cache, progress)
        self.faces = (
            FaceFinder(options.face_folder, False, progress) if options.uses_faces else None
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.cache.__exit__()

    def quietly(self) -> "AlbumLoader":
        """With the same cache, for photos that are only looked at: their faults are no news."""
        other = copy.copy(self)
        other.options, other.progress = replace(self.options, strict=False), SILENT
        other._once = SILENT
        return other

    def model(self) -> EventModel:
        return load_model(optional_path(self.options.model))

    def embedder(self, backbone: str = SIGLIP_NAME) -> Embedder:
        return choose_embedder(backbone, self.options.device, self.options.exact, self.weights)

    def extractor(self, backbone: str = SIGLIP_NAME, for_picking: bool = False) -> Extractor:
        return Extractor(
            self.embedder(backbone), self.cache, self.progress, self.faces, for_picking
        )

    def require_faces(self) -> None:
        if self.faces is None:
            raise UsageError("this needs faces, which --no-faces or ALBUMTOOL_NO_FACES turns off")
        self.faces.insists = True

    def check_shifts(
        self, albums: Sequence[AlbumFiles], extractor: Extractor | None = None
    ) -> None:
        """Match each shift to a camera of `albums`, from headers: a typo must cost no embedding."""
        if self._shifts_are_checked:
            return
        extractor = extractor or Extractor(None, self.cache, self.progress)
        files = (p for album in albums for p in (*album.listing.stills, *album.listing.videos))
        extractor.extract([*files], ())
        headers = extractor.headers()
        catalogs = [build_catalog(album.listing, headers, ()) for album in albums]
        photos = [photo for catalog in catalogs for photo in (*catalog.photos, *catalog.videos)]
        if photos:  # or else that is the error to report
            self._shifts = resolve_shifts(self._shifts, {p.camera for p in photos if p.camera})
            self._shifts_are_checked = True

    def catalog(self, found: AlbumFiles) -> Catalog:
        """Every photo and copy, decoded but not embedded."""
        extractor = Extractor(None, self.cache, self.progress)
        return self._whole(found, [extractor]).catalog

    def _whole(self, found: AlbumFiles, extractors: Sequence[Extractor]) -> Album:
        """With its re-saved copies, from the folder's snapshot if that holds."""
        snapshot, first = self._snapshot(found, extractors), extractors[0]
        if album := self._restored(found, snapshot, first):
            return album
        heard = OnceEach(self._once)
        catalog, photos = self.extract(
            found, extractors, lambda read: identified(read, self.evidence), warnings=heard
        )
        _make_room_for(photos)
        album = _album(found, catalog, photos if first.embedder else (), extractors)
        if snapshot:
            kinds = first.kinds_held_for([p.digest for p in photos]) if first.embedder else {}
            snapshot.save(album, kinds, first.failures, [*heard.said])
        return album

    def _snapshot(self, found: AlbumFiles, extractors: Sequence[Extractor]) -> Snapshot | None:
        if not (found.is_whole_folder and self.cache.is_enabled and len(extractors) == 1):
            return None
        snapshot = Snapshot(found, self.options.shifts)
        return snapshot if snapshot.is_wanted else None

    def _restored(
        self, found: AlbumFiles, snapshot: Snapshot | None, extractor: Extractor
    ) -> Album | None:
        def still_fail(failures: dict[Path, str]) -> bool:
            """What ran out of memory, or was online only, may be readable now."""
            extractor.extract([*failures], failures)
            return extractor.failures == failures

        opened = snapshot and snapshot.open(
            extractor.kinds if extractor.embedder else {}, still_fail
        )
        if not opened:
            return None
        album, warnings = opened
        for warning in warnings:
            self._once.warn(warning)
        self._check(found, album.catalog)
        return album

    def load(
        self,
        found: AlbumFiles,
        backbone: str = SIGLIP_NAME,
        only: Filter | None = None,
        *,
        with_resaves: bool = False,
        for_picking: bool = True,
    ) -> Album:
        """Those that pass, with the default backbone's features and `backbone`'s embeddings."""
        if only and only.asks_who:
            return self._of_people(found, backbone, only)
        album = self.read(found, backbone, only, with_resaves, for_picking)
        return peopled(album, roster_of(album, self.cache)) if len(album.faces) else album

    def _of_people(self, found: AlbumFiles, backbone: str, only: Filter) -> Album:
        """The other filters come last, so that who is who does not depend on them."""
        self.require_faces()
        example = cache(self._faces_of_file)
        for who in filter(os.path.isfile, (*only.person, *only.without)):
            example(Path(who))  # a bad one must cost no embedding
        album = self.read(found, backbone)
        roster, is_in = roster_of(album, self.cache), np.ones(len(album.photos), bool)
        for who in only.person:
            is_in &= showing(roster, who, found.name, example)
        for who in only.without:
            is_in &= ~showing(roster, who, found.name, example)
        catalog = filtered(
            album.catalog, lambda p: is_in[album.row_of[p.digest]] and only.passes(p), only
        )
        return _part_of(peopled(album, roster), catalog)

    def _faces_of_file(self, path: Path) -> tuple[str, Faces]:
        digest, columns = self.example(path, for_picking=True)
        return digest, Faces.of([*columns["faces"]])

    def example(self, path: Path, for_picking: bool = False) -> tuple[str, dict[str, NDArray[Any]]]:
        """The digest and features of a photo that need not be in the album."""
        extractor = self.extractor(for_picking=for_picking)
        extractor.extract([path], {path})
        if path in extractor.failures:
            raise AlbumtoolError(f"cannot use {path}: {extractor.failures[path]}")
        return extractor.digests[path], extractor.columns([extractor.digests[path]])

    def read(
        self,
        found: AlbumFiles,
        backbone: str = SIGLIP_NAME,
        only: Filter | None = None,
        with_resaves: bool = False,
        for_picking: bool = True,
    ) -> Album:
        """As `load`, but its faces are nobody's yet."""

        def narrowed(catalog: Catalog) -> Catalog:
            catalog = catalog if with_resaves else without_resaves(catalog)
            return filtered(catalog, only.passes, only) if only and catalog.photos else catalog

        backbones = dict.fromkeys((SIGLIP_NAME, backbone))
        extractors = [self.extractor(name, for_picking) for name in backbones]
        if not only:
            whole = self._whole(found, extractors)
        elif restored := self._restored(found, self._snapshot(found, extractors), extractors[0]):
            whole = restored
        else:  # only those that pass are decoded
            catalog, photos = self.extract(
                found, extractors, lambda read: narrowed(identified(read, self.evidence)), _all_rows
            )
            _make_room_for(photos)
            return _album(found, catalog, photos, extractors)
        return _part_of(whole, narrowed(whole.catalog))

    def embedded(self, found: AlbumFiles, catalog: Catalog) -> Album:
        """Of photos that have been read already."""
        extractor = self.extractor(for_picking=True)
        paths = [photo.path for photo in catalog.photos]
        extractor.extract(paths, set(paths))
        photos = [p for p in catalog.photos if extractor.digests.get(p.path) == p.digest]
        if not photos:
            raise AlbumtoolError(f"{found.name} changed while it was being read; run again")
        return _album(found, catalog, tuple(photos[i] for i in content_order(photos)), [extractor])

    def load_for_events(self, found: AlbumFiles, backbone: str, whole: bool = False) -> Album:
        """Only `backbone`'s embeddings, and unless `whole`, only of the photos that name it."""
        extractor = self.extractor(backbone)
        catalog, photos = self.extract(found, [extractor], choose=None if whole else spread)
        if not whole:  # looking at the rest would take longer than naming the event
            catalog = identified(catalog, self.evidence, among=photos)
            now = {photo.digest: photo for photo in catalog.photos}
            originals = [now[p.digest] for p in photos if p.digest not in catalog.resaves]
            catalog = without_resaves(catalog)
            photos = tuple(originals[index] for index in content_order(originals))
        return _album(found, catalog, photos, [extractor])

    def extract(
        self,
        found: AlbumFiles,
        extractors: Sequence[Extractor],
        settle: Callable[[Catalog], Catalog] = lambda catalog: catalog,
        choose: Callable[[Sequence[Photo]], Sequence[int]] | None = None,
        warnings: Progress | None = None,
    ) -> tuple[Catalog, tuple[Photo, ...]]:
        """Decode all photos or, given `choose`, only those that it chooses of those that `settle`
        leaves. One that fails changes the catalog, and the choice."""
        listing, first = found.listing, extractors[0]
        anchors = found.anchors()
        warnings = warnings or self._once
        others = [omission.path for omission in listing.left_out]
        for line in advice(listing.stills, listing.extras, others):
            warnings.warn(line)
        self.check_shifts([found], first)
        files = [*dict.fromkeys((*listing.stills, *listing.videos, *listing.maybe_live))]
        companions = listing.likely_companions.union(listing.maybe_live)
        first.extract(files, () if choose else set(files) - companions)
        while True:
            failures = {path: why for each in extractors for path, why in each.failures.items()}
            failed = [Omission(path, reason) for path, reason in failures.items()]
            catalog = build_catalog(listing, first.headers(), failed, self._shifts, warnings)
            self.evidence.learn(first.outlines)
            catalog = settle(catalog)
            media = (*catalog.photos, *catalog.videos)
            photos = tuple(media[index] for index in content_order(media))
            if choose:
                photos = tuple(photos[index] for index in sorted(choose(photos)))
            digests = [photo.digest for photo in photos]
            lacking = [(e, some) for e in extractors if (some := e.lacking_pixels(digests))]
            if not lacking:
                break
            extractor, some = lacking[0]
            paths = [photo.path for photo in photos if photo.digest in some]
            extractor.extract(paths, set(paths))
            first.digests |= extractor.digests  # a photo may have been edited in between
        if catalog.skipped and found.anchors() != anchors:
            raise AlbumtoolError(
                f"{found.name} went away while it was being read. Reconnect it and run again; "
                "the photos embedded so far are kept"
            )
        self._check(found, catalog)
        for video in catalog.videos:
            if not video.width:
                warnings.warn(f"{video.path} is damaged or of an unknown kind, so it is undated")
        return catalog, photos

    def _check(self, found: AlbumFiles, catalog: Catalog) -> None:
        where = "the list of paths" if found.name == FROM_LIST else found.name
        if not (catalog.photos or catalog.videos):
            raise UnusableAlbum(
                f"no usable photo in {where}; "
                "give a folder with JPEG, HEIC, AVIF, JPEG XL, WebP, PNG, TIFF or RAW files",
                result_fields(found.name, catalog),
            )
        if catalog.skipped and self.options.strict:
            raise UnusableAlbum(
                f"files in {where} were skipped, which --strict forbids",
                result_fields(found.name, catalog),
            )


def _make_room_for(photos: Sequence[Photo]) -> None:
    if len(photos) > _LARGE_ALBUM:
        unload_towers()


def _all_rows(photos: Sequence[Photo]) -> range:
    return range(len(photos))


def _part_of(album: Album, catalog: Catalog) -> Album:
    if catalog is album.catalog:
        return album
    rows = [album.row_of[each.digest] for each in (*catalog.photos, *catalog.videos)]
    return album.subset(rows, catalog=catalog)


def _album(
    found: AlbumFiles, catalog: Catalog, photos: tuple[Photo, ...], extractors: Sequence[Extractor]
) -> Album:
    default, for_events = extractors[0], extractors[-1]
    digests = [photo.digest for photo in photos]
    columns = default.columns(digests) if digests else {}
    faces = Faces.of([*columns.pop("faces")]) if "faces" in columns else Faces.none(len(photos))
    if for_events is not default:
        columns["event_embeddings"] = for_events.embeddings(digests)
    return Album(found.name, catalog, default.digests, photos, columns, found.top, faces)
