"""The sources that lie outside a photo's own files and sidecars. `DateSource` ranks their dates."""

from collections.abc import Callable

from albumtool.photos.metadata import (
    apple_photos,
    facebook,
    file_names,
    flickr,
    folder_names,
    icloud,
    picasa,
    private_folders,
)
from albumtool.photos.metadata.surroundings import Findings, Surroundings

SOURCES: tuple[Callable[[Surroundings], Findings], ...] = (
    icloud.read,
    apple_photos.read,
    facebook.read,
    flickr.read,
    picasa.read,
    private_folders.read,
    file_names.read,
    folder_names.read,
)
