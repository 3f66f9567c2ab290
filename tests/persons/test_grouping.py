from dataclasses import replace

import numpy as np
import pytest
from support.faces import faces_of

from albumtool.indexing.face_rows import VECTOR
from albumtool.persons import corrections, grouping
from albumtool.persons.grouping import group_faces
from albumtool.persons.known import Known
from albumtool.persons.linkage import link, looks
from albumtool.persons.main_people import main_people
from albumtool.persons.roster import Roster
from albumtool.signals.faces import NOBODY

DAY = 86400


def grouped(faces, seconds=None, is_shown=None):
    count = len(faces.starts) - 1
    seconds = np.arange(count) * DAY / 10 // DAY * DAY if seconds is None else seconds
    is_shown = np.ones(count, bool) if is_shown is None else is_shown
    return group_faces(faces, np.ones((count, 4)), seconds, is_shown)


def roster_of(faces, stored=(), album="a", elsewhere=None):
    count = len(faces.starts) - 1
    digests = [f"{album}{photo}" for photo in range(count)]
    lookup = elsewhere or (lambda _: {})
    return Roster(faces, digests, np.ones(count, bool), grouped(faces), {}, tuple(stored), lookup)


def after(roster, correct, *arguments):
    return replace(roster, stored=tuple(correct(roster, *arguments)))


def family(seed, photos):
    random = np.random.default_rng(seed)
    return [[*random.choice(5, random.integers(3), replace=False), 100 + n] for n in range(photos)]


@pytest.mark.parametrize("seed", range(8))
def test_linking_equals_joining_the_most_alike_pair_again_and_again(seed):
    faces = faces_of([[person % 4, 4 + person % 3] for person in range(12)], seed, noise=0.9)
    vectors, apart = faces.vectors(slice(None)), faces.photos[:, None] == faces.photos
    groups = [[face] for face in range(len(faces))]
    while True:
        look = np.array([looks(vectors[g].sum(axis=0), np.array(len(g))) for g in groups])
        is_apart = [[apart[np.ix_(a, b)].any() for a in groups] for b in groups]
        likeness = np.where(is_apart, -1, look @ look.T)
        if likeness.max() < 0.42:
            break
        first, second = sorted(np.unravel_index(likeness.argmax(), likeness.shape))
        groups[first] += groups.pop(second)
    labels = link(vectors, np.ones(len(faces), np.float32), apart, 0.42)
    assert all((labels[group] == min(group)).all() for group in groups)


@pytest.mark.parametrize("at_once", [40, 1500])
def test_a_family_is_found_across_occasions_and_strangers_stay_alone(monkeypatch, at_once):
    monkeypatch.setattr(grouping, "_AT_ONCE", at_once)
    casts = family(0, 400)
    truth, groups = np.concatenate(casts), grouped(faces_of(casts))
    for person in range(5):
        largest = groups == np.bincount(groups[truth == person]).argmax()
        assert (truth[largest] == person).mean() > 0.98 and largest[truth == person].mean() > 0.95


def test_twins_in_one_photo_are_two_people_and_a_withheld_photo_has_nobody():
    faces = faces_of([[0, 0]] * 6)
    groups = grouped(faces, is_shown=np.arange(6) > 0).reshape(6, 2)
    assert (groups[0] == NOBODY).all() and (groups[1:, 0] != groups[1:, 1]).all()


def test_ids_and_groups_stay_as_photos_are_added():
    faces = faces_of(family(1, 300))
    early, whole = roster_of(faces[np.arange(150)]), roster_of(faces)
    for number, own in [*early.listed.items()][:5]:
        assert whole.ids[whole.called(early.ids[number])] == early.ids[number]
        assert np.isin(own, whole.faces_of(whole.called(early.ids[number]))).mean() > 0.97


def test_a_name_holds_in_another_album_but_not_for_strangers():
    home = roster_of(faces_of([[0], [0, 1], [0], [1]]))
    home = after(home, corrections.named, home.faces.persons[0], "Ada")
    away = roster_of(faces_of([[2], [1, 0], [3], [2]], seed=5), home.stored, "b")
    assert away.faces_of(away.called("ADA")).tolist() == [2]
    # Naming someone whom albumtool mistook for her leaves her own album as it was.
    away = after(away, corrections.named, away.called("Ada"), "Bea")
    assert away.faces_of(away.called("Bea")).tolist() == [2]
    home = replace(home, stored=away.stored)
    assert home.faces_of(home.called("Ada")).tolist() == [0, 1, 3]


def test_a_face_taken_out_stays_out_and_takes_its_likes_along():
    faces = faces_of([[0]] * 8 + [[1]] * 2)
    sister = faces.vectors(slice(8, 10)) + 0.75 * faces.vectors(slice(0, 8)).mean(axis=0) / 0.8
    sister[1] = sister[0] + 0.01
    faces.rows[8:, VECTOR] = sister / np.linalg.norm(sister, axis=1, keepdims=True)
    roster = roster_of(faces)
    roster = after(roster, corrections.named, roster.faces.persons[0], "Ada")
    assert len(roster.faces_of(0)) == 10
    roster = after(roster, corrections.without_faces, 0, np.array([8]))
    assert roster.faces_of(0).tolist() == [*range(8)]
    roster = after(roster, corrections.joined, 0, roster.faces.persons[8])
    assert len(roster.faces_of(0)) == 10


def test_only_the_named_have_vectors_and_a_hidden_person_is_never_a_main_one():
    faces = faces_of([[0]] * 6 + [[1]] * 4 + [[2]] * 2)
    roster = roster_of(faces)
    roster = after(roster, corrections.hidden, roster.faces.persons[0], True)
    roster = after(roster, corrections.named, roster.faces.persons[10], "Cy")
    assert [bool(person.sightings[0].look) for person in roster.stored] == [False, True]
    main = main_people(roster.faces, roster.known, np.ones(12, bool))
    assert [np.flatnonzero(own).tolist() for own in main.values()] == [[10, 11], [6, 7, 8, 9]]

    cached = {f"a{photo}": faces.rows[faces.within(photo)] for photo in range(12)}
    away = roster_of(faces_of([[0]] * 5, seed=3), roster.stored, "b", lambda _: cached)
    assert not main_people(away.faces, away.known, np.ones(5, bool))
    assert main_people(away.faces, [Known()] * 2, np.ones(5, bool))
