"""What an album is called on a page or in a book."""

from albumtool.album.album import Album
from albumtool.album.files import FROM_LIST
from albumtool.events.peta import EventModel
from albumtool.indexing.cache import Cache
from albumtool.library.folder_titles import title_in
from albumtool.library.places import Gazetteer
from albumtool.output.wording import date_span


def title_of(album: Album, model: EventModel, cache: Cache) -> str:
    """The owner's name for its folder, else its occasion and place, else its dates."""
    if album.name != FROM_LIST and (own := title_in(album.top.name)):
        return own
    named, shown = album.classification(model), [p for p in album.photos if not p.is_withheld]
    if named.several:
        return date_span(shown) or "Photos"
    return ", ".join(filter(None, (named.occasion, Gazetteer(cache).place_of(shown)))) or "Photos"
