"""What the owner's stars, favourites and rejections say of a photo."""

from albumtool.photos.photo import Photo

_PRAISE_OF_STARS = {1: 0.3, 2: 0.45, 3: 0.6, 4: 0.85, 5: 1.0}


def praise(photo: Photo) -> float:
    """From 0 for an unmarked photo to 1 for five stars or a favourite."""
    return 1.0 if photo.favourite else _PRAISE_OF_STARS.get(photo.stars, 0.0)


def is_ruled_out(photo: Photo) -> bool:
    return photo.stars < 0 or photo.archived
