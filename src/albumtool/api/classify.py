from albumtool.album.checks import note_undated
from albumtool.album.files import find_files
from albumtool.album.loader import AlbumLoader
from albumtool.album.options import DEFAULTS, AlbumSource, Options
from albumtool.progress import SILENT, Progress
from albumtool.results import Classification


def classify(
    album: AlbumSource, *, options: Options = DEFAULTS, progress: Progress = SILENT
) -> Classification:
    """Name the album's event, from at most 128 photos spread over it."""
    with AlbumLoader(options, progress) as loader:
        found = find_files(album)
        model = loader.model()
        loaded = loader.load_for_events(found, model.config.backbone)
    note_undated(loaded.name, loaded.catalog.photos, progress)
    return loaded.classification(model)
