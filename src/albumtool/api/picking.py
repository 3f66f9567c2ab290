"""Between an album and `summary`, which knows only arrays."""

from collections.abc import Collection, Mapping

import numpy as np
from numpy.typing import NDArray

from albumtool.api.album import Album
from albumtool.api.loader import Reader
from albumtool.events.model_file import EventModel
from albumtool.indexing.quality import Quality
from albumtool.photos.photo import Photo
from albumtool.results import Pick
from albumtool.signals.album_signals import Floats, Signals
from albumtool.signals.junk import find_junk
from albumtool.summary.mixture import Mixture
from albumtool.summary.select import Wishes, select

_MARK_OF_STARS = {1: 0.3, 2: 0.45, 3: 0.6, 4: 0.85, 5: 1.0}


def pick_photos(
    album: Album,
    model: EventModel,
    mixture: Mixture,
    k: int,
    *,
    keep: Collection[str] = (),
    exclude: Collection[str] = (),
    dismissed: Collection[str] = (),
    about: Floats | None = None,
    words: Mapping[str, Floats] | None = None,
) -> tuple[Pick, ...]:
    """The summary in the order taken. Photos are named by digest; `about` is a text's vector."""
    photos = album.photos
    wishes = Wishes(
        keep=[row for row, photo in enumerate(photos) if photo.digest in keep],
        exclude=[
            row
            for row, photo in enumerate(photos)
            if photo.digest in exclude or photo.stars < 0 or photo.archived
        ],
        dismissed=[row for row, photo in enumerate(photos) if photo.digest in dismissed],
        junk=junk_in(album) != "",
        days=np.array([photo.taken.toordinal() if photo.taken else -1 for photo in photos]),
        sharpness=album.quality[:, Quality.SHARPNESS],
        marks=np.array([_mark(photo) for photo in photos]),
        about=None if about is None else album.embeddings @ about,
    )
    picks = [
        Pick(
            photos[choice.index],
            number,
            choice.gain,
            choice.reasons,
            tuple(photos[row] for row in choice.stands_for),
        )
        for number, choice in enumerate(
            select(signals_of(album, model, words), mixture, k, wishes), start=1
        )
    ]
    return tuple(sorted(picks, key=lambda pick: album.places[pick.photo.digest]))


def signals_of(
    album: Album, model: EventModel, words: Mapping[str, Floats] | None = None
) -> Signals:
    return Signals(
        embeddings=album.embeddings,
        appeal=album.appeal,
        attention=album.attention(model),
        seconds=np.array([photo.moment for photo in album.photos], float),
        positions=np.array([(photo.latitude, photo.longitude) for photo in album.photos], float),
        words=words or {},
    )


def words_for(mixture: Mixture, album: Album, reader: Reader) -> dict[str, Floats]:
    """The kinds of visual words that the mixture uses; usually none."""
    if not mixture.word_kinds:
        return {}
    from albumtool.signals.visual_words import visual_words

    return visual_words(
        album.photos,
        mixture.word_kinds,
        embedder=reader.embedder(),
        cache=reader.cache,
        progress=reader.progress,
    )


def junk_in(album: Album) -> NDArray[np.str_]:
    """For each photo, why it is nothing to show, or an empty string."""
    from_camera = np.array([photo.camera is not None for photo in album.photos])
    return find_junk(album.embeddings, album.quality, from_camera)


def _mark(photo: Photo) -> float:
    return 1.0 if photo.favourite else _MARK_OF_STARS.get(photo.stars, 0.0)
