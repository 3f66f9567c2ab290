"""Naming, joining, hiding and correcting people. Each gives all that is known afterwards."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from albumtool.arrays import Indices
from albumtool.errors import UsageError
from albumtool.persons.known import Known, Sighting
from albumtool.persons.roster import Roster
from albumtool.signals.geometry import evenly_spaced

LONGEST_NAME = 200
_SPOTS = 60  # kept of a group: enough to find it again in a part of the album


def checked_name(name: str) -> str:
    if not 0 < len(name := name.strip()) <= LONGEST_NAME:
        raise UsageError(f"a name needs from 1 to {LONGEST_NAME} characters")
    return name


def named(roster: Roster, number: int, name: str) -> list[Known]:
    """A name that someone has already joins the two."""
    name, person = checked_name(name), roster.person(number)
    faces, known = roster.faces_of(number), [*roster.known]
    was_said = len(roster.faces_at(spot for each in person.sightings for spot in each.spots))
    if person.name and len(faces) and not (was_said or person.is_called(name)):
        # albumtool took them for someone of another album, who keeps their name.
        known[number] = replace(person, others=(*person.others, *_sighting(roster, faces).spots))
        person, number = Known(), len(known)
    same = [at for at, each in enumerate(known) if each.is_called(name) and at != number]
    for at in same:
        person = _joined(known[at], person)
    person = _confirmed(roster, replace(person, name=name), faces)
    return _storable(
        [*(each for at, each in enumerate(known) if at not in (number, *same)), person]
    )


def joined(roster: Roster, number: int, other: int) -> list[Known]:
    """The first one's name stays, if both have one."""
    if number == other:
        raise UsageError("they are one person already")
    person = _joined(roster.person(number), roster.person(other))
    for each in (number, other):
        person = _confirmed(roster, person, roster.faces_of(each))
    return _with(roster, person, number, other)


def hidden(roster: Roster, number: int, is_hidden: bool) -> list[Known]:
    person = replace(roster.person(number), hidden=is_hidden)
    return _with(roster, _confirmed(roster, person, roster.faces_of(number)), number)


def without_faces(roster: Roster, number: int, wrong: Indices) -> list[Known]:
    person, gone = roster.person(number), {roster.spot_of(face) for face in wrong}
    # A sighting that held a wrong face is made again from the right ones.
    sound = [s for s in person.sightings if not np.isin(roster.faces_at(s.spots), wrong).any()]
    absent = tuple(
        spot
        for each in person.sightings
        if each not in sound
        for spot in each.spots
        if not len(roster.faces_at([spot]))
    )
    sightings = (*sound, *([Sighting(absent)] if absent else []))
    person = replace(person, sightings=sightings, others=(*person.others, *sorted(gone)))
    return _with(
        roster, _confirmed(roster, person, np.setdiff1d(roster.faces_of(number), wrong)), number
    )


def with_tagged(roster: Roster) -> list[Known]:
    """So that a name from this album's tags holds in others. It follows their changes."""
    here, known = set(roster.digests), []
    for number, person in enumerate(roster.known):
        sightings = [
            each
            for each in person.sightings
            if not (each.is_from_tags and any(spot.digest in here for spot in each.spots))
        ]
        faces = np.array(roster.tagged_as(person), int)
        if len(faces := faces[roster.faces.persons[faces] == number]):
            sightings.append(replace(_sighting(roster, faces), is_from_tags=True))
        known.append(replace(person, sightings=tuple(sightings)))
    return _storable(known)


def _confirmed(roster: Roster, person: Known, faces: Indices) -> Known:
    """With a sighting for each group of `faces` that has none, as each may have its own look."""
    is_said = np.zeros(len(roster.found), bool)
    sightings = []
    for each in person.sightings:
        if len(own := roster.faces_at(each.spots)) and person.name and not each.look:
            each = replace(each, look=_sighting(roster, own).look)
        is_said[own] |= not each.is_from_tags
        sightings.append(each)
    for group in np.unique(roster.groups[faces]):
        if not is_said[members := faces[roster.groups[faces] == group]].any():
            sightings.append(_sighting(roster, members))
    others = (spot for spot in person.others if not np.isin(roster.faces_at([spot]), faces).any())
    return replace(person, sightings=tuple(sightings), others=tuple(others))


def _sighting(roster: Roster, faces: Indices) -> Sighting:
    spots = tuple(map(roster.spot_of, faces[evenly_spaced(len(faces), _SPOTS)].tolist()))
    return Sighting(spots, tuple(round(each, 4) for each in roster.look_of(faces).tolist()))


def _joined(first: Known, second: Known) -> Known:
    sightings, others = first.sightings + second.sightings, first.others + second.others
    return Known(first.name or second.name, first.hidden, sightings, others)


def _with(roster: Roster, person: Known, *replaced: int) -> list[Known]:
    return _storable(
        [*(each for at, each in enumerate(roster.known) if at not in replaced), person]
    )


def _storable(known: Sequence[Known]) -> list[Known]:
    """Nobody is left of whom nothing is known, and no vector of anyone without a name."""
    return [
        each
        if each.name
        else replace(each, sightings=tuple(replace(s, look=()) for s in each.sightings))
        for each in known
        if each.sightings or each.others
    ]
