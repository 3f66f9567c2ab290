"""From a folder or a list of paths to an `Album`."""

import copy
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np

from albumtool.api.album import Album, ResultFields, result_fields
from albumtool.api.filters import Filter
from albumtool.api.options import AlbumSource, Options, PathLike, SeveralPaths
from albumtool.backbone.backbones import SIGLIP_NAME
from albumtool.backbone.embedder import Embedder, choose_embedder, unload_towers
from albumtool.errors import AlbumtoolError, UsageError
from albumtool.events.model_file import load_model
from albumtool.events.peta import EventModel
from albumtool.events.sampling import spread
from albumtool.indexing.cache import Cache
from albumtool.indexing.extract import Extractor
from albumtool.output.folders.manifest import written_files
from albumtool.paths import folder_of
from albumtool.photos.catalog import build_catalog, content_order
from albumtool.photos.find import Listing, Written, find_photos, list_photos
from albumtool.photos.metadata.clock_shifts import parse_shift, resolve_shifts
from albumtool.photos.photo import Catalog, Omission, Photo
from albumtool.progress import SILENT, Progress
from albumtool.signals.copies.evidence import Evidence
from albumtool.signals.copies.identity import identified, without_resaves

FROM_LIST = "-"
# Past this many photos the backbone is unloaded, as the later steps need its memory.
_LARGE_ALBUM = 2000


class UnusableAlbum(AlbumtoolError):
    """The album was read, and cannot give a result. It carries what became of its files."""

    def __init__(self, message: str, result_fields: ResultFields) -> None:
        super().__init__(message)
        self.result_fields = result_fields


@dataclass(frozen=True)
class AlbumFiles:
    """An album's files, before any is opened."""

    name: str
    listing: Listing
    source: Path | tuple[Path, ...]  # the folder or the list

    @property
    def folder(self) -> Path | None:
        return self.source if isinstance(self.source, Path) else None

    def read_with(self, **changes: Any) -> "AlbumFiles":
        """With other fields in its listing."""
        return replace(self, listing=replace(self.listing, **changes))


class AlbumLoader:
    """Loads albums, using one run's options and cache."""

    def __init__(self, options: Options, progress: Progress) -> None:
        self.options = options
        self.progress = progress
        self.weights = optional_path(options.weights)
        self._shifts = [parse_shift(shift) for shift in options.shifts]
        self._shifts_are_checked = not self._shifts
        self.cache = Cache(options.cache, progress)
        self.evidence = Evidence(self.cache, progress)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.cache.__exit__()

    def quietly(self) -> "AlbumLoader":
        """With the same cache, for photos that are only looked at: their faults are no news."""
        other = copy.copy(self)
        other.options, other.progress = replace(self.options, strict=False), SILENT
        return other

    def model(self) -> EventModel:
        return load_model(optional_path(self.options.model))

    def embedder(self, backbone: str = SIGLIP_NAME) -> Embedder:
        return choose_embedder(backbone, self.options.device, self.options.exact, self.weights)

    def find(self, album: AlbumSource, written: Written = written_files) -> AlbumFiles:
        if not isinstance(album, str | os.PathLike):
            paths = tuple(map(Path, album))
            name = album.name if isinstance(album, SeveralPaths) else FROM_LIST
            return AlbumFiles(name, list_photos(paths, written), paths)
        if album == "":  # an unset shell variable must not mean the working directory
            raise UsageError("the album's name is empty; give a folder of photos")
        return AlbumFiles(os.fspath(album), find_photos(Path(album), written), Path(album))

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
        return self.extract(found, [extractor], lambda read: identified(read, self.evidence))[0]

    def load(
        self,
        found: AlbumFiles,
        backbone: str = SIGLIP_NAME,
        only: Filter | None = None,
        *,
        with_resaves: bool = False,
    ) -> Album:
        """Those that pass, with the default backbone's features and `backbone`'s embeddings."""

        def settle(catalog: Catalog) -> Catalog:
            catalog = identified(catalog, self.evidence)
            catalog = catalog if with_resaves else without_resaves(catalog)
            return _filtered(catalog, only) if only and catalog.photos else catalog

        names = dict.fromkeys((SIGLIP_NAME, backbone))
        extractors = [Extractor(self.embedder(name), self.cache, self.progress) for name in names]
        catalog, photos = self.extract(found, extractors, settle, _all_rows if only else None)
        if len(photos) > _LARGE_ALBUM:
            unload_towers()
        return _album(found, catalog, photos, extractors)

    def embedded(self, found: AlbumFiles, catalog: Catalog) -> Album:
        """Of photos that have been read already."""
        extractor = Extractor(self.embedder(), self.cache, self.progress)
        paths = [photo.path for photo in catalog.photos]
        extractor.extract(paths, set(paths))
        photos = [p for p in catalog.photos if extractor.digests.get(p.path) == p.digest]
        if not photos:
            raise AlbumtoolError(f"{found.name} changed while it was being read; run again")
        return _album(found, catalog, tuple(photos[i] for i in content_order(photos)), [extractor])

    def load_for_events(self, found: AlbumFiles, backbone: str, whole: bool = False) -> Album:
        """Only `event_embeddings`, and unless `whole`, only of the photos that name the event."""
        extractor = Extractor(self.embedder(backbone), self.cache, self.progress)
        catalog, photos = self.extract(found, [extractor], choose=None if whole else spread)
        if not whole:  # looking at the rest would take longer than naming the event
            catalog = identified(catalog, self.evidence, among=photos)
            now = {photo.digest: photo for photo in catalog.photos}
            originals = [now[p.digest] for p in photos if p.digest not in catalog.resaves]
            catalog = without_resaves(catalog)
            photos = tuple(originals[index] for index in content_order(originals))
        embeddings = extractor.embeddings([photo.digest for photo in photos])
        features = embeddings[:, :0], np.empty((len(photos), 0), np.float32), embeddings
        top = found.listing.top
        return Album(
            found.name, catalog, extractor.digests, _places(catalog), photos, *features, top
        )

    def extract(
        self,
        found: AlbumFiles,
        extractors: Sequence[Extractor],
        settle: Callable[[Catalog], Catalog] = lambda catalog: catalog,
        choose: Callable[[Sequence[Photo]], Sequence[int]] | None = None,
    ) -> tuple[Catalog, tuple[Photo, ...]]:
        """Decode all photos or, given `choose`, only those that it chooses of those that `settle`
        leaves. One that fails changes the catalog, and the choice."""
        listing, first = found.listing, extractors[0]
        anchors = _anchors(found)
        self.check_shifts([found], first)
        files = [*dict.fromkeys((*listing.stills, *listing.videos, *listing.maybe_live))]
        companions = listing.likely_companions.union(listing.maybe_live)
        first.extract(files, () if choose else set(files) - companions)
        warnings = _OnceEach(self.progress)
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
        if catalog.skipped and _anchors(found) != anchors:
            raise AlbumtoolError(
                f"{found.name} went away while it was being read. Reconnect it and run again; "
                "the photos embedded so far are kept"
            )
        self._check(found, catalog)
        for video in catalog.videos:
            if not video.width:
                self.progress.warn(
                    f"{video.path} is damaged or of an unknown kind, so it is undated"
                )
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


def optional_path(path: PathLike | None) -> Path | None:
    return None if path is None else Path(path)


def _filtered(catalog: Catalog, only: Filter) -> Catalog:
    passing = tuple(filter(only.passes, catalog.photos))
    if not passing:
        undated = sum(photo.taken is None for photo in catalog.photos)
        hint = f" ({undated:,} have no date)" if undated and (only.since or only.until) else ""
        raise AlbumtoolError(f"none of the {len(catalog.photos):,} photos passes the filters{hint}")
    others = tuple(photo for photo in catalog.photos if not only.passes(photo))
    return replace(catalog, photos=passing, filtered_out=others)


def _all_rows(photos: Sequence[Photo]) -> range:
    return range(len(photos))


def _album(
    found: AlbumFiles, catalog: Catalog, photos: tuple[Photo, ...], extractors: Sequence[Extractor]
) -> Album:
    default, digests = extractors[0], [photo.digest for photo in photos]
    embeddings = [extractor.embeddings(digests) for extractor in extractors]
    features = embeddings[0], default.quality(digests), embeddings[-1]
    top = found.listing.top
    return Album(found.name, catalog, default.digests, _places(catalog), photos, *features, top)


def _places(catalog: Catalog) -> dict[str, int]:
    return {photo.digest: place for place, photo in enumerate(catalog.photos)}


def _anchors(found: AlbumFiles) -> list[object]:
    """Changes when a share drops: its folders vanish, or show the mount point beneath them.

    A subfolder that is merely deleted does not count, unless it was a file system of its own.
    """
    parents = sorted({*map(folder_of, found.listing.stills)})
    if found.folder is None:
        return [*map(_device_of, parents)]
    is_gone = not os.path.isdir(found.folder) or not os.listdir(found.folder)
    return [is_gone, {_device_of(folder) for folder in (str(found.folder), *parents)} - {None}]


def _device_of(folder: PathLike) -> int | None:
    try:
        return os.stat(folder).st_dev
    except OSError:
        return None


class _OnceEach(Progress):
    """The catalog is built again after a failure, and would repeat its warnings."""

    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._said: set[str] = set()

    def warn(self, message: str) -> None:
        if message not in self._said:
            self._said.add(message)
            self._progress.warn(message)
