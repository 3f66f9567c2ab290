"""Picking an album's summary: from photos to the arrays that `summary` works on, and back."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np

from albumtool.api.album import Album
from albumtool.api.checks import check_room, note_undated
from albumtool.api.loader import AlbumLoader, UnusableAlbum
from albumtool.arrays import Floats
from albumtool.events.peta import EventModel
from albumtool.indexing.quality import Quality
from albumtool.indexing.sentences import embed_sentences
from albumtool.output.pick_reasons import reason_in_words
from albumtool.progress import Progress
from albumtool.results import Pick, Summary
from albumtool.signals.album_signals import Signals
from albumtool.signals.appeal import load_appeal
from albumtool.signals.marks import is_ruled_out, praise
from albumtool.summary.mixture import Mixture
from albumtool.summary.preferences import Preferences
from albumtool.summary.select import select

DEFAULT_K = 10


@dataclass(frozen=True)
class Request:
    """The summary that is asked for. Photos are named by digest."""

    k: int
    mixture: Mixture
    keep: Collection[str] = ()
    exclude: Collection[str] = ()
    dismissed: Collection[str] = ()  # these stay out with their near-copies
    about: str | None = None


def summary_of(album: Album, model: EventModel, request: Request, loader: AlbumLoader) -> Summary:
    check_room(len(request.keep), request.k)
    note_undated(album.name, album.catalog.photos, loader.progress)
    picks = pick_photos(album, model, request, loader)
    _explain_shortfall(album, len(picks), request.k, loader.progress)
    return Summary(**album.named_fields(model), picks=picks)


def pick_photos(
    album: Album, model: EventModel, request: Request, loader: AlbumLoader
) -> tuple[Pick, ...]:
    """In the order taken."""
    photos = album.photos
    preferences = Preferences(
        keep=[row for row, photo in enumerate(photos) if photo.digest in request.keep],
        exclude=[
            row
            for row, photo in enumerate(photos)
            if photo.digest in request.exclude or is_ruled_out(photo)
        ],
        dismissed=[row for row, photo in enumerate(photos) if photo.digest in request.dismissed],
        junk=album.junk != "",
        days=album.days,
        sharpness=album.quality[:, Quality.SHARPNESS],
        marks=np.array([praise(photo) for photo in photos]),
        about=album.embeddings @ _subject(request.about, loader) if request.about else None,
    )
    # Attention is a third of a cached run's time, so it waits for a mixture that weighs it.
    attending = model if "attention" in request.mixture.rewards else None
    signals = signals_of(album, attending, _words_for(request.mixture, album, loader))
    picks = [
        Pick(
            photos[choice.index],
            number,
            choice.gain,
            tuple(reason_in_words(*reason) for reason in choice.reasons),
            tuple(photos[row] for row in choice.stands_for),
        )
        for number, choice in enumerate(
            select(signals, request.mixture, request.k, preferences), start=1
        )
    ]
    return tuple(sorted(picks, key=lambda pick: album.places[pick.photo.digest]))


def signals_of(
    album: Album, model: EventModel | None, words: Mapping[str, Floats] | None = None
) -> Signals:
    return Signals(
        embeddings=album.embeddings,
        appeal=album.appeal,
        attention=album.attention(model) if model else np.ones(len(album.photos), np.float32),
        seconds=np.array([p.moment if p.is_timed else None for p in album.photos], float),
        positions=np.array([(photo.latitude, photo.longitude) for photo in album.photos], float),
        words=words or {},
        moments=load_appeal().moments(album.embeddings),
    )


def _words_for(mixture: Mixture, album: Album, loader: AlbumLoader) -> dict[str, Floats]:
    """The kinds of visual words that the mixture uses; usually none."""
    if not mixture.word_kinds:
        return {}
    from albumtool.signals.visual_words import visual_words

    return visual_words(
        album.photos,
        mixture.word_kinds,
        embedder=loader.embedder(),
        cache=loader.cache,
        progress=loader.progress,
    )


def _subject(about: str, loader: AlbumLoader) -> Floats:
    sentence = f"a photo of {about}"
    return embed_sentences([sentence], loader.weights, loader.progress, loader.cache)[0]


def _explain_shortfall(album: Album, picked: int, k: int, progress: Progress) -> None:
    count = len(album.photos)
    if picked == 0:
        raise UnusableAlbum(
            f"every photo in {album.name} is excluded, rejected, private or archived",
            album.result_fields,
        )
    if picked == count < k:
        progress.warn(f"--k is {k}, but the album has only {count} photos: returning all of them")
    elif picked < k:
        progress.warn(
            f"--k is {k}, but only {picked} of the album's {count} photos may be picked; "
            "the rest are excluded, rejected, private, archived or were deleted from the summary"
        )
