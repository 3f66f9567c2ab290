"""From a folder or a list of paths to an `Album`."""

import copy
import os
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import cache, partial
from itertools import compress
from pathlib import Path
from typing import Any, Self

import numpy as np

from albumtool.album.album import Album, UnusableAlbum, result_fields
from albumtool.album.cataloguing import Cataloguer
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
from albumtool.indexing.array_file import ArrayFile
from albumtool.indexing.cache import Cache
from albumtool.indexing.extract import Extractor
from albumtool.indexing.face_finder import FaceFinder
from albumtool.indexing.kinds import OUTLINE
from albumtool.indexing.packs import Pack
from albumtool.indexing.survey import Survey
from albumtool.photos.catalog import in_content_order
from albumtool.photos.columns import column, some
from albumtool.photos.metadata.clock_shifts import parse_shift, resolve_shifts
from albumtool.photos.photo import Catalog, Photo
from albumtool.progress import SILENT, OnceEach, Progress
from albumtool.signals.copies.evidence import Evidence
from albumtool.signals.copies.identity import identified, without_resaves
from albumtool.signals.faces import Faces
from albumtool.system.memory import rare_collections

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
        self._closing = ExitStack()
        self.cache = Cache(options.cache, progress)
        self.evidence = Evidence(self.cache, progress)
        self.faces = (
            FaceFinder(options.face_folder, False, progress) if options.uses_faces else None
        )

    def __enter__(self) -> Self:
        self._closing.enter_context(rare_collections())
        return self

    def __exit__(self, *_: object) -> None:
        with self._closing:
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

    def extractor(
        self, backbone: str = SIGLIP_NAME, for_picking: bool = False, of: AlbumFiles | None = None
    ) -> Extractor:
        embedder, pack_of = self.embedder(backbone), partial(self._pack, of)
        return Extractor(embedder, self.cache, self.progress, self.faces, for_picking, pack_of)

    def _survey(self, found: AlbumFiles) -> Survey | None:
        """If what is worked out from it is to be kept."""
        return found.survey() if self.cache.is_enabled else None

    def _pack(self, found: AlbumFiles | None, kind: str) -> Pack:
        return Pack(ArrayFile(kind, found.top) if found and self._survey(found) else None)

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
        reader = extractor or Extractor(None, self.cache, self.progress)
        catalogs = [Cataloguer(a, [reader], None, False).catalog((), SILENT) for a in albums]
        photos = [photo for catalog in catalogs for photo in catalog.media]
        if photos:  # or else that is the error to report
            self._shifts = resolve_shifts(self._shifts, {p.camera for p in photos if p.camera})
            self._shifts_are_checked = True

    def catalog(self, found: AlbumFiles) -> Catalog:
        """Every photo and copy, decoded but not embedded."""
        extractor = Extractor(None, self.cache, self.progress, pack_of=partial(self._pack, found))
        return self.extract(found, [extractor], lambda whole: whole)[0]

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
        places = map(album.places.__getitem__, compress(roster.digests, is_in))
        catalog = filtered(album.catalog, only, sorted(places))
        rows = [*map(album.row_of.__getitem__, column(catalog.photos, "digest"))]
        return peopled(album, roster).subset(rows, catalog=catalog)

    def _faces_of_file(self, path: Path) -> tuple[str, Faces]:
        digest, columns = self.example(path, for_picking=True)
        return digest, Faces.unnamed(columns["faces"])

    def example(self, path: Path, for_picking: bool = False) -> tuple[str, dict[str, Any]]:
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
            return filtered(catalog, only) if only and catalog.photos else catalog

        backbones = dict.fromkeys((SIGLIP_NAME, backbone))
        extractors = [self.extractor(name, for_picking, found) for name in backbones]
        catalog, photos = self.extract(found, extractors, narrowed, _all_rows if only else None)
        if len(photos) > _LARGE_ALBUM:
            unload_towers()
        return _album(found, catalog, photos, extractors)

    def embedded(self, found: AlbumFiles, catalog: Catalog) -> Album:
        """Of photos that have been read already."""
        extractor = self.extractor(for_picking=True)
        paths = [photo.path for photo in catalog.photos]
        extractor.extract(paths, set(paths))
        photos = [p for p in catalog.photos if extractor.digests.get(p.path) == p.digest]
        if not photos:
            raise AlbumtoolError(f"{found.name} changed while it was being read; run again")
        return _album(found, catalog, in_content_order(photos), [extractor])

    def load_for_events(self, found: AlbumFiles, backbone: str, whole: bool = False) -> Album:
        """Only `backbone`'s embeddings, and unless `whole`, only of the photos that name it."""
        extractor = self.extractor(backbone)
        catalog, photos = self.extract(found, [extractor], choose=None if whole else spread)
        if not whole:  # looking at the rest would take longer than naming the event
            self.evidence.learn(extractor.outlines, Pack())
            catalog = identified(catalog, self.evidence, among=photos)
            now = {photo.digest: photo for photo in catalog.photos}
            originals = [now[p.digest] for p in photos if p.digest not in catalog.resaves]
            catalog = without_resaves(catalog)
            photos = in_content_order(originals)
        return _album(found, catalog, photos, [extractor])

    def extract(
        self,
        found: AlbumFiles,
        extractors: Sequence[Extractor],
        narrow: Callable[[Catalog], Catalog] | None = None,
        choose: Callable[[Sequence[Photo]], Sequence[int]] | None = None,
    ) -> tuple[Catalog, Sequence[Photo]]:
        """Given `narrow`, re-saved copies are found, and the photos are those that it leaves.

        All are decoded or, given `choose`, only those that it chooses. One that fails changes the
        catalog, and the choice.
        """
        first, heard, survey = extractors[0], OnceEach(self._once), self._survey(found)
        cataloguer = Cataloguer(found, extractors, survey, decodes_all=not choose)

        def worked_out() -> Catalog:
            self.check_shifts([found], first)
            catalog = cataloguer.catalog(self._shifts, heard)
            if narrow is None:
                return catalog
            self.evidence.learn(first.outlines, self._pack(found, OUTLINE))
            return identified(catalog, self.evidence)

        snapshot = None
        if survey and narrow and found.is_whole_folder:
            snapshot = Snapshot(found, survey, self.options.shifts)
        whole = (restored := snapshot and snapshot.open(first, heard)) or worked_out()
        while True:
            catalog = narrow(whole) if narrow else whole
            photos = in_content_order(catalog.media)
            if choose:
                photos = some(photos, sorted(choose(photos)))
            if cataloguer.decode(photos):
                break
            whole = worked_out()
        if whole is not restored and cataloguer.finish(catalog) and snapshot:
            snapshot.save(whole, cataloguer.failures, [*heard.said])
        self._check(found, catalog)
        for video in catalog.videos:
            if not video.width:
                heard.warn(f"{video.path} is damaged or of an unknown kind, so it is undated")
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


def _all_rows(photos: Sequence[Photo]) -> range:
    return range(len(photos))


def _album(
    found: AlbumFiles, catalog: Catalog, photos: Sequence[Photo], extractors: Sequence[Extractor]
) -> Album:
    default, for_events = extractors[0], extractors[-1]
    digests = column(photos, "digest")
    columns = default.columns(digests) if digests else {}
    faces = Faces.unnamed(columns.pop("faces")) if "faces" in columns else Faces.none(len(photos))
    if for_events is not default:
        columns["event_embeddings"] = for_events.embeddings(digests)
    return Album(found.name, catalog, photos, columns, found.top, faces)
