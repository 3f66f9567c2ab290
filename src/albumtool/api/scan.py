from datetime import datetime

from albumtool.api.album import account_of
from albumtool.api.loader import Reader
from albumtool.api.options import DEFAULTS, AlbumSource, Options
from albumtool.indexing.extract import Extractor
from albumtool.photos.photo import Catalog
from albumtool.progress import SILENT, Progress
from albumtool.results import Camera, Scan


def scan(album: AlbumSource, *, options: Options = DEFAULTS, progress: Progress = SILENT) -> Scan:
    """What albumtool sees in the album, and what it leaves out. Loads no model."""
    with Reader(options, progress) as reader:
        found = reader.find(album)
        catalog, _ = reader.extract(found, [Extractor(None, reader.cache, progress)])
    return Scan(**account_of(found.name, catalog), photos=catalog.photos, cameras=_cameras(catalog))


def _cameras(catalog: Catalog) -> tuple[Camera, ...]:
    times: dict[str, list[datetime | None]] = {}
    for photo in catalog.photos:
        if photo.camera:
            times.setdefault(photo.camera, []).append(photo.taken)
    return tuple(
        Camera(name, len(taken), taken[0], next(filter(None, reversed(taken)), None))
        for name, taken in times.items()
    )
