from albumtool.api.loader import AlbumLoader
from albumtool.api.options import DEFAULTS, AlbumSource, Options
from albumtool.photos.photo import Omission
from albumtool.progress import SILENT, Progress
from albumtool.results import JunkList
from albumtool.signals.marks import FAVOURITE, praise


def junk(
    album: AlbumSource, *, options: Options = DEFAULTS, progress: Progress = SILENT
) -> JunkList:
    """Screenshots, memes, documents, and black, blank or badly blurred frames. Deletes nothing."""
    with AlbumLoader(options, progress) as loader:
        loaded = loader.load(loader.find(album))
    reasons = dict(
        zip((photo.digest for photo in loaded.photos), loaded.junk.tolist(), strict=True)
    )
    found = (p for p in loaded.catalog.photos if reasons[p.digest] and praise(p) < FAVOURITE)
    return JunkList(
        **loaded.result_fields, junk=tuple(Omission(p.path, reasons[p.digest]) for p in found)
    )
