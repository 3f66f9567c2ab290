"""An album's people, while the owner names and corrects them."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from albumtool.album.files import AlbumFiles
from albumtool.album.loader import AlbumLoader
from albumtool.album.who import number_of, roster_of
from albumtool.errors import AlbumtoolError, UsageError
from albumtool.persons import corrections
from albumtool.persons.known import Known, changing, read_known, write_known
from albumtool.persons.roster import Roster
from albumtool.photos.columns import some
from albumtool.results import People, Person


class AlbumPeople:
    """Every change is stored before it counts. Not for two threads at once."""

    def __init__(self, found: AlbumFiles, loader: AlbumLoader) -> None:
        read_known()  # a damaged file must cost no embedding
        self.album = loader.read(found)
        self.roster = roster_of(self.album, loader.cache)
        self.history: list[tuple[Known, ...]] = []
        if tuple(corrections.with_tagged(self.roster)) != self.roster.stored:
            try:
                self.change(corrections.with_tagged)
            except AlbumtoolError as error:
                loader.progress.warn(f"the names in the tags hold in this album alone: {error}")
            self.history.clear()

    def change(self, correct: Callable[[Roster], Sequence[Known]]) -> None:
        """`correct` is given the roster as it is now, which another run may have changed."""
        with changing():
            if (stored := read_known()) != self.roster.stored:
                self.roster, self.history = replace(self.roster, stored=stored), []
            write_known(known := tuple(correct(self.roster)))
        self.history.append(stored)
        self.roster = replace(self.roster, stored=known)

    def name(self, names: Sequence[tuple[str, str]]) -> None:
        """All of them, or none."""

        def correct(roster: Roster) -> Sequence[Known]:
            for who, name in names:
                known = corrections.named(roster, number_of(roster, who, self.album.name), name)
                roster = replace(roster, stored=tuple(known))
            return roster.stored

        self.change(correct)

    def undo(self) -> None:
        def earlier(_: Roster) -> Sequence[Known]:
            if not self.history:
                raise UsageError("there is nothing to undo")
            return self.history[-1]

        self.change(earlier)
        del self.history[-2:]

    def result(self) -> People:
        album, roster, people = self.album, self.roster, []
        places = np.array([*map(album.places.__getitem__, roster.digests)], np.intp)
        for number, faces in roster.listed.items():
            if not (person := roster.person(number)).hidden:
                own = some(
                    album.catalog.photos, np.unique(places[roster.faces.photos[faces]]).tolist()
                )
                people.append(Person(roster.ids[number], person.name, tuple(own)))
        return People(**album.result_fields, people=tuple(people))
