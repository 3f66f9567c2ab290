"""Picking an album's summary: from photos to the arrays that `summary` works on, and back."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from albumtool.album.album import Album
from albumtool.album.loader import AlbumLoader
from albumtool.album.pick_reasons import merits
from albumtool.arrays import Floats
from albumtool.events.peta import EventModel
from albumtool.indexing.quality import Quality
from albumtool.indexing.sentences import embed_sentences
from albumtool.output.pick_reasons import reason_in_words
from albumtool.photos.photo import Photo
from albumtool.results import Pick
from albumtool.signals.album_signals import Signals
from albumtool.signals.appeal import load_appeal
from albumtool.signals.days import day_members
from albumtool.signals.marks import is_ruled_out, praise
from albumtool.signals.matching import cosines_to, matches_words
from albumtool.signals.moments import key_moments
from albumtool.signals.near_copies import NearCopies
from albumtool.summary.mixture import Mixture
from albumtool.summary.preferences import Preferences
from albumtool.summary.reasons import Reason, Why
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
    staying: Collection[str] = ()  # kept too, but as picks of an earlier run
    names_people: bool = True  # in the reasons

    def bars(self, photo: Photo) -> bool:
        is_barred = photo.digest in self.exclude or photo.digest in self.dismissed
        return (is_barred or is_ruled_out(photo)) and not self.holds(photo)

    def holds(self, photo: Photo) -> bool:
        return photo.digest in self.keep or photo.digest in self.staying


class Picker:
    """Picks from an album, or from parts of it."""

    def __init__(
        self, album: Album, model: EventModel, request: Request, loader: AlbumLoader
    ) -> None:
        self.album, self.request = album, request
        self._model, self._loader = model, loader
        self._subject: dict[str, float] = {}  # the photos that show it, with their cosines
        if request.about:
            cosines = cosines_to(sentence_vector(request.about, loader), album.embeddings)
            cosines[[*map(request.bars, album.photos)]] = 0
            rows = np.flatnonzero(matches_words(cosines)).tolist()
            self._subject = {album.photos[row].digest: float(cosines[row]) for row in rows}
            if not self._subject:
                loader.progress.warn(
                    f"no photo shows {request.about!r}, so --about changes nothing"
                )

    @property
    def has_subject(self) -> bool:
        return bool(self._subject)

    def pick(self, part: Album, k: int, *, shown: NearCopies | None = None) -> list[Pick]:
        """In the order chosen. `shown` are other parts' picks."""
        photos, request = part.photos, self.request

        def rows(test: Callable[[Photo], bool]) -> list[int]:
            return [row for row, photo in enumerate(photos) if test(photo)]

        preferences = Preferences(
            keep=rows(request.holds),
            exclude=rows(request.bars),
            dismissed=rows(lambda photo: photo.digest in request.dismissed),
            junk=part.junk != "",
            sharpness=part.quality[:, Quality.SHARPNESS],
            faces=part.faces.merit,
            people=[*part.main_people.values()],
            praise=np.array([praise(photo) for photo in photos]),
            about=np.array([self._subject.get(photo.digest, 0.0) for photo in photos]),
            shown=shown,
        )
        # Attention is a third of a cached run's time, so it waits for a mixture that weighs it.
        attending = self._model if "attention" in request.mixture.rewards else None
        signals = signals_of(part, attending, _words_for(request.mixture, part, self._loader), k)
        choices = select(signals, request.mixture, k, preferences, part.near_copies)
        return [
            Pick(
                photos[choice.index],
                number,
                choice.gain,
                tuple(
                    map(reason_in_words, (*self._owners_reasons(photos[choice.index]), *reasons))
                ),
                tuple(photos[row] for row in choice.stands_for),
            )
            for number, (choice, reasons) in enumerate(
                zip(choices, merits(part, choices, request.names_people), strict=True), 1
            )
        ]

    def _owners_reasons(self, photo: Photo) -> list[Reason]:
        holding = {
            Reason(Why.KEPT): photo.digest in self.request.keep,
            Reason(Why.STARS, photo.stars): photo.stars > 1,
            Reason(Why.FAVOURITE): photo.favourite,
            Reason(Why.FITS_SUBJECT, words=self.request.about or ""): photo.digest in self._subject,
        }
        return [reason for reason, holds in holding.items() if holds]


def as_taken(picks: Iterable[Pick], album: Album) -> tuple[Pick, ...]:
    """`picks` come in the order chosen, and are numbered by it."""
    numbered = (replace(pick, pick=number) for number, pick in enumerate(picks, 1))
    return tuple(sorted(numbered, key=lambda pick: album.places[pick.photo.digest]))


def signals_of(
    album: Album,
    model: EventModel | None,
    words: Mapping[str, Floats] | None = None,
    k: int = DEFAULT_K,
) -> Signals:
    return Signals(
        embeddings=album.embeddings,
        appeal=album.appeal,
        attention=album.attention(model) if model else np.ones(len(album.photos), np.float32),
        seconds=album.seconds,
        positions=np.array([(photo.latitude, photo.longitude) for photo in album.photos], float),
        words=words or {},
        traits=load_appeal().trait_scores(album.near_copies.embeddings),
        members={
            "days": day_members(album.days, k),
            "people": np.array([*album.main_people.values()], bool)
            .reshape(-1, len(album.photos))
            .T,
            "moments": key_moments(album.moments),
        },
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


def sentence_vector(words: str, loader: AlbumLoader) -> Floats:
    sentence = f"a photo of {words}"
    return embed_sentences([sentence], loader.weights, loader.progress, loader.cache)[0]
