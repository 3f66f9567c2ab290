from albumtool.album.files import find_files
from albumtool.album.loader import AlbumLoader
from albumtool.album.options import DEFAULTS, AlbumSource, Options
from albumtool.photos.photo import Omission
from albumtool.progress import SILENT, Progress
from albumtool.results import JunkList
from albumtool.signals.junk import Junk, fit_to_delete
from albumtool.signals.marks import is_starred


def junk(
    album: AlbumSource,
    *,
    documents: bool = False,
    options: Options = DEFAULTS,
    progress: Progress = SILENT,
) -> JunkList:
    """Screenshots, memes, and black, blank or badly blurred frames. Deletes nothing.

    With `documents`, also receipts and other pages. Never a photo that its owner starred.
    """
    with AlbumLoader(options, progress) as loader:
        loaded = loader.load(find_files(album), with_resaves=True, for_picking=False)
    reasons = fit_to_delete(loaded.junk, loaded.embeddings, loaded.quality).tolist()
    spared = ("",) if documents else ("", Junk.DOCUMENT)
    found = (
        Omission(photo.path, reason)
        for photo in loaded.catalog.photos
        if (reason := reasons[loaded.row_of[photo.digest]]) not in spared and not is_starred(photo)
    )
    return JunkList(**loaded.result_fields, junk=tuple(found))
