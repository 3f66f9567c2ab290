from albumtool.album.files import find_files
from albumtool.album.junk_list import junk_in
from albumtool.album.loader import AlbumLoader
from albumtool.album.options import DEFAULTS, AlbumSource, Options
from albumtool.photos.photo import Omission
from albumtool.progress import SILENT, Progress
from albumtool.results import JunkList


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
    found = (Omission(photo.path, reason) for photo, reason in junk_in(loaded, documents))
    return JunkList(**loaded.result_fields, junk=tuple(found))
