"""Which groups of faces are the people that the owner knows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from albumtool.arrays import Floats, Indices
from albumtool.persons.linkage import looks, sums_by, top_two
from albumtool.signals.faces import NOBODY, Faces

# The least likeness among few groups. Among many, more strangers come close by chance.
_LEAST, _FEW, _PER_LOG_GROUPS = 0.44, 200, 0.03
_LEAD = 0.04  # over the next person, as relatives are alike
_LIKE_AN_OTHER = 0.15  # so much nearer to a face that was taken out, and a face goes too
_MOST_SHARED = 0.25  # of a group's photos may show its person already, as in a mirror or a collage


@dataclass(frozen=True, eq=False)
class Clues:
    """What is known of one person. Faces are those of the album; vectors are from anywhere."""

    faces: Indices
    looks: Floats
    other_faces: Indices  # not this person
    other_vectors: Floats


def recognise(faces: Faces, groups: Indices, people: Sequence[Clues]) -> Indices:
    """Each face's person: its place in `people`, or `len(people)` plus its group's first face."""
    owners = np.full(len(faces), NOBODY)
    for number, clues in enumerate(people):
        owners[clues.faces] = number
    groups = _split(faces, groups, owners, people)
    if not people or (groups == NOBODY).all():
        return np.where(groups == NOBODY, owners, len(people) + groups)
    firsts, places, look, sizes = described(faces, groups)
    person_of = np.full(len(firsts), NOBODY)
    person_of[places[(owners >= 0) & (places >= 0)]] = owners[(owners >= 0) & (places >= 0)]

    scores = np.zeros((len(firsts), len(people)), np.float32)
    for number, clues in enumerate(people):
        likeness = _nearest(look, np.vstack([clues.looks, look[person_of == number]]))
        scores[:, number] = np.where(likeness > _nearest(look, clues.other_vectors), likeness, 0)
        scores[[at for at in places[clues.other_faces] if at >= 0], number] = 0
    second, best = top_two(scores)
    likely = np.flatnonzero((best >= least_likeness(sizes)) & (best - second >= _LEAD))
    order = np.argsort(places, kind="stable")[np.count_nonzero(places < 0) :]
    photos_of = np.split(faces.photos[order], np.cumsum(sizes)[:-1])
    shown = np.zeros((len(people), len(faces.starts)), bool)
    for group in np.flatnonzero(person_of >= 0):
        shown[person_of[group], photos_of[group]] = True
    for group in likely[np.argsort(-best[likely], kind="stable")]:
        person, photos = int(scores[group].argmax()), photos_of[group]
        if person_of[group] == NOBODY and shown[person, photos].mean() <= _MOST_SHARED:
            person_of[group], shown[person, photos] = person, True
    numbers = np.where(person_of == NOBODY, len(people) + firsts, person_of)
    return np.where(places >= 0, numbers[places], owners)


def described(faces: Faces, groups: Indices) -> tuple[Indices, Indices, Floats, Indices]:
    """The groups' labels, each face's place among those or NOBODY, and their looks and sizes."""
    known = np.flatnonzero((groups != NOBODY) & faces.has_vector)
    labels, inverse, sizes = np.unique(groups[known], return_inverse=True, return_counts=True)
    places = np.full(len(faces), NOBODY)
    places[known] = inverse
    return labels, places, looks(sums_by(inverse, faces.vectors(known), len(labels)), sizes), sizes


def least_likeness(sizes: Indices) -> Floats:
    """For each group, by how many are as large."""
    as_large = len(sizes) - np.searchsorted(np.sort(sizes), sizes)
    return _LEAST + _PER_LOG_GROUPS * np.log(as_large / _FEW).clip(0)


def _split(faces: Faces, groups: Indices, owners: Indices, people: Sequence[Clues]) -> Indices:
    """So that no group holds two people's faces, or someone's and one that is not theirs."""
    split = groups.copy()
    for group in np.unique(groups[(owners != NOBODY) & (groups != NOBODY)]):
        members = np.flatnonzero(groups == group)
        own, vectors = owners[members], faces.vectors(members)
        there = np.unique(own[own != NOBODY])
        look = np.stack([looks(vectors[own == p].sum(axis=0), (own == p).sum()) for p in there])
        own = np.where(own == NOBODY, there[(vectors @ look.T).argmax(axis=1)], own)
        for person, look_of in zip(there, look, strict=True):
            _set_apart(split, members[own == person], faces, people[person], look_of, owners)
    # A group that is yet to be recognised leaves those faces behind too.
    for clues in people:
        for face in clues.other_faces[owners[clues.other_faces] == NOBODY]:
            if split[face] != NOBODY and len(rest := np.flatnonzero(split == split[face])) > 1:
                kept = np.setdiff1d(rest, clues.other_faces)
                split[kept], split[np.setdiff1d(rest, kept)] = kept[:1], face
    return split


def _set_apart(
    split: Indices, members: Indices, faces: Faces, clues: Clues, look: Floats, owners: Indices
) -> None:
    """Makes `members` a group, but for those that are plainly one of the faces taken out."""
    vectors = faces.vectors(members)
    is_other = _nearest(vectors, clues.other_vectors) > vectors @ look + _LIKE_AN_OTHER
    is_other |= np.isin(members, clues.other_faces)
    for part in (members[is_other], members[~is_other]):
        split[part] = part[:1]
    owners[members[is_other]] = NOBODY


def _nearest(vectors: Floats, others: Floats) -> Floats:
    return (vectors @ others.T).max(axis=1, initial=0)
