from datetime import datetime

from albumtool.album.album import result_fields
from albumtool.album.files import find_files
from albumtool.album.loader import AlbumLoader
from albumtool.album.options import DEFAULTS, AlbumSource, Options
from albumtool.photos.photo import Catalog
from albumtool.progress import SILENT, Progress
from albumtool.results import Camera, Scan


def scan(album: AlbumSource, *, options: Options = DEFAULTS, progress: Progress = SILENT) -> Scan:
    """What albumtool sees in the album, and what it leaves out. Loads no model."""
    with AlbumLoader(options, progress) as loader:
        found = find_files(album).read_with(with_videos=True)
        catalog = loader.catalog(found)
    return Scan(
        **result_fields(found.name, catalog),
        photos=tuple(catalog.photos),
        videos=catalog.videos,
        cameras=_cameras(catalog),
    )


def _cameras(catalog: Catalog) -> tuple[Camera, ...]:
    times: dict[str, list[datetime | None]] = {}
    for photo in catalog.photos:
        if photo.camera:
            times.setdefault(photo.camera, []).append(photo.taken)
    return tuple(
        Camera(name, len(taken), taken[0], next(filter(None, reversed(taken)), None))
        for name, taken in times.items()
    )
