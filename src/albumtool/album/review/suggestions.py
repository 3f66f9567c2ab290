"""What a review offers of its album: further picks, alternatives and matches."""

import os
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from albumtool.album.album import Album
from albumtool.album.checks import check_words
from albumtool.album.grouping import Per
from albumtool.album.loader import AlbumLoader
from albumtool.album.matches import best_matches, named_by
from albumtool.album.pick_reasons import people_in
from albumtool.album.picking import Request, sentence_vector
from albumtool.album.review.choices import Choices, Chosen
from albumtool.album.summary_of import summary_of
from albumtool.album.titles import title_of
from albumtool.output.pick_reasons import reason_in_words
from albumtool.photos.photo import Photo
from albumtool.progress import SILENT
from albumtool.signals.matching import cosines_to
from albumtool.signals.near_copies import same_moment

_ALTERNATIVES, _MOST_OF_A_MOMENT, _MATCHES = 12, 60, 60
_IN_RESERVE = 50  # picks made ahead, so that asking for more is answered at once


class Suggestions:
    def __init__(self, album: Album, loader: AlbumLoader, request: Request) -> None:
        self._album, self._options, self._request = album, loader.options, request
        self._model = loader.model()
        self.named = album.classification(self._model)
        self.title = title_of(album, self._model, loader.cache)
        self._rows, self.catalog = album.row_of, album.catalog
        # In the order taken. No other photo is ever shown.
        self.photos = {p.digest: p for p in album.catalog.photos if not p.is_withheld}
        self._is_shown = np.array([not photo.is_withheld for photo in album.photos])
        self._copies = album.near_copies
        self.reserve: list[Chosen] = []

    def chosen(self, photo: Photo, reasons: tuple[str, ...] = (), by_hand: bool = False) -> Chosen:
        return Chosen(photo.digest, self.name_of(photo.path), reasons, by_hand)

    def who_is_in(self, digest: str) -> list[str]:
        """As a reason. Stored reasons hold no names, so that forgetting one leaves none behind."""
        return [*map(reason_in_words, people_in(self._album, self._rows[digest]))]

    def name_of(self, path: Path) -> str:
        return Path(os.path.relpath(path, self._album.top)).as_posix()

    def in_order(self, picks: Sequence[Chosen]) -> list[Chosen]:
        """As taken, less those that the album lacks for now."""
        there = (pick for pick in picks if pick.digest in self.photos)
        return sorted(there, key=lambda pick: self._album.places[pick.digest])

    def found_again(self, stored: Sequence[Chosen]) -> tuple[Chosen, ...]:
        """A photo that was retagged, edited or outdone by its original is known by its path."""
        owners = self._album.catalog.owners
        versions = self._album.catalog.unused_versions
        now = {self.name_of(path): photo.digest for path, photo in owners.items()}
        now |= {self.name_of(p): owners[own].digest for p, own in versions.items() if own in owners}
        each = (
            one if one.digest in self._rows else replace(one, digest=now.get(one.path, one.digest))
            for one in stored
        )
        return tuple({one.digest: one for one in each}.values())

    def after(self, choices: Choices, count: int) -> list[Chosen]:
        """`count` picks to go with those there are, in the order chosen."""
        staying = {pick.digest for pick in choices.picks} & self.photos.keys()
        removed = {each.digest for each in choices.removed}
        left = self.photos.keys() - staying - removed - {*self._request.exclude}
        if count < 1 or (not left and (staying or removed)):
            return []
        picks = self._picks(len(staying) + count, staying, removed)
        return [each for each in picks if each.digest not in staying][:count]

    def of_each(self, choices: Choices, per: Per, k: int) -> list[Chosen]:
        staying = {pick.digest for pick in choices.picks} & self.photos.keys()
        picks = self._picks(k, staying, {each.digest for each in choices.removed}, per)
        return [each for each in picks if each.digest not in staying]

    def as_picks(self, digests: set[str]) -> list[Chosen]:
        """These very photos, with their reasons."""
        return self._picks(len(digests), digests, set()) if digests else []

    def _picks(
        self, k: int, staying: set[str], removed: set[str], per: Per | None = None
    ) -> list[Chosen]:
        """In the order chosen."""
        request = replace(
            self._request, k=k, staying=staying, exclude=removed.union(self._request.exclude)
        )
        with AlbumLoader(self._options, SILENT) as loader:
            picks = summary_of(self._album, self._model, request, loader, per).picks
        return [self.chosen(p.photo, p.reasons) for p in sorted(picks, key=lambda pick: pick.pick)]

    def stock(self, choices: Choices) -> None:
        self.reserve = self.after(choices, _IN_RESERVE)

    def more(self, choices: Choices, count: int) -> list[Chosen]:
        """From the reserve, less what has come to look like a pick or a removed photo."""
        is_taken = np.zeros(len(self._rows), bool)
        for each in (*choices.picks, *choices.removed):
            if (row := self._rows.get(each.digest)) is not None:
                is_taken[row] = True
        new: list[Chosen] = []
        for each in self.reserve:
            row = self._rows[each.digest]
            if len(new) < count and not is_taken[self._copies.look_alikes(row)].any():
                new.append(each)
                is_taken[row] = True
        if len(new) < count:
            self.reserve = self.after(choices.adding(new), count - len(new) + _IN_RESERVE)
            new += self.reserve[: count - len(new)]
        return new

    def alternatives(self, digest: str, picked: Collection[str]) -> list[tuple[Photo, bool]]:
        """Each with whether it is of the same moment. Those come first, best first."""
        album, row = self._album, self._rows[digest]
        # A folder of scans has nothing but junk to offer.
        is_offered = self._is_shown & ((album.junk == "") | (album.junk == album.junk[row]))
        is_offered[[self._rows[each] for each in picked]] = False
        cosines = cosines_to(album.embeddings[row], album.embeddings)
        is_near = same_moment(cosines, album.seconds - album.seconds[row]) & is_offered
        near = sorted(np.flatnonzero(is_near), key=lambda at: -cosines[at])[:_MOST_OF_A_MOMENT]
        order = np.argsort(-cosines, kind="stable")
        others = order[(is_offered & ~is_near)[order]][:_ALTERNATIVES]
        rows = (*sorted(near, key=lambda at: -album.appeal[at]), *others)
        return [(album.photos[int(at)], bool(is_near[at])) for at in rows]

    def matching(self, words: str) -> list[Photo]:
        check_words(words, "the search")
        with AlbumLoader(self._options, SILENT) as loader:
            vector, is_named = (
                sentence_vector(words, loader),
                named_by(words, self._album, loader.cache),
            )
        matches, _ = best_matches(self._album, vector, _MATCHES, is_named=is_named)
        return [match.photo for match in matches]
