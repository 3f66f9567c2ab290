"""The photos that are fit to delete."""

from albumtool.album.album import Album
from albumtool.photos.photo import Photo
from albumtool.signals.junk import Junk, fit_to_delete
from albumtool.signals.marks import is_starred


def junk_in(album: Album, documents: bool = False) -> list[tuple[Photo, str]]:
    """In the order taken, each with its reason."""
    reasons = fit_to_delete(album.junk, album.embeddings, album.quality)
    rows = ((reasons != "") & (documents | (reasons != Junk.DOCUMENT))).nonzero()[0].tolist()
    found = [(album.photos[row], str(reasons[row])) for row in rows]
    listed = (each for each in found if each[0].digest in album.places and not is_starred(each[0]))
    return sorted(listed, key=lambda each: album.places[each[0].digest])
