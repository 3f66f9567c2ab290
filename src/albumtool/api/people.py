from collections.abc import Iterable, Mapping

from albumtool.album.files import find_files
from albumtool.album.loader import AlbumLoader
from albumtool.album.options import DEFAULTS, AlbumSource, Options
from albumtool.album.people_of import AlbumPeople
from albumtool.errors import UsageError
from albumtool.indexing.cache_care import forget_faces
from albumtool.persons.corrections import checked_name
from albumtool.persons.known import changing, read_known, write_known
from albumtool.progress import SILENT, Progress
from albumtool.results import People


def people(
    album: AlbumSource,
    *,
    name: Mapping[str, str] | Iterable[tuple[str, str]] = (),
    options: Options = DEFAULTS,
    progress: Progress = SILENT,
) -> People:
    """Everyone who is in two or more photos.

    `name` gives names to ids first. One name for two ids joins them, and holds in every album.
    """
    pairs = name.items() if isinstance(name, Mapping) else name
    names = [(who, checked_name(given)) for who, given in pairs]
    found = open_people(album, options, progress)
    if names:
        found.name(names)
    return found.result()


def open_people(album: AlbumSource, options: Options, progress: Progress) -> AlbumPeople:
    with AlbumLoader(options, progress) as loader:
        loader.require_faces()
        return AlbumPeople(find_files(album), loader)


def forget_people(*names: str, everyone: bool = False) -> None:
    """Remove these names and their faces or, with `everyone`, every name and every cached face."""
    with changing():
        known = () if everyone else read_known()
        for name in names:
            if not (everyone or any(each.is_called(name) for each in known)):
                raise UsageError(f"nobody has the name {name!r}")
        write_known([each for each in known if not any(map(each.is_called, names))])
    if everyone:
        forget_faces()
