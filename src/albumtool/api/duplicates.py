from albumtool.album.album import result_fields
from albumtool.album.duplicate_groups import duplicate_groups
from albumtool.album.files import find_files
from albumtool.album.loader import AlbumLoader
from albumtool.album.options import DEFAULTS, AlbumSource, Options
from albumtool.progress import SILENT, Progress
from albumtool.results import Duplicates


def duplicates(
    album: AlbumSource,
    *,
    bursts: bool = False,
    options: Options = DEFAULTS,
    progress: Progress = SILENT,
) -> Duplicates:
    """Exact copies, re-saves and, with `bursts`, retakes. Deletes nothing.

    Without `bursts`, deleting every group's `extras` loses nothing.
    """
    with AlbumLoader(options, progress) as loader:
        found = find_files(album).read_with(with_videos=True)
        catalog = loader.catalog(found)
        groups = tuple(duplicate_groups(found, catalog, loader, bursts))
    return Duplicates(**result_fields(found.name, catalog), groups=groups)
