"""The splitter's rules, on embeddings with the cosines of real albums: 0.7 within, 0.47 between."""

import dataclasses
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from albumtool.library.split import LONGEST_EVENT_DAYS, split_roll
from albumtool.photos.photo import Photo, Video

START = datetime(2023, 1, 2)
BERLIN, POTSDAM, LEIPZIG = (52.52, 13.40), (52.40, 13.06), (51.34, 12.37)
ROSTOCK, LISBON, PORTO, OSLO = (54.09, 12.10), (38.72, -9.14), (41.15, -8.61), (59.91, 10.75)


def direction(random):
    vector = random.normal(size=768)
    return vector / np.linalg.norm(vector)


class Roll:
    def __init__(self):
        self.random = np.random.default_rng(0)
        self.common = direction(self.random)
        self.scenes = {}
        self.shots = []

    def add(self, tag, day, hour, place=None, *, count=12, minutes=4, scene=None, **fields):
        """`count` photos, `minutes` apart, that show `scene`, or else the scene called `tag`."""
        look = self.scenes.setdefault(scene or tag, direction(self.random))
        junk, camera = fields.get("junk", ""), fields.get("camera")
        for number in range(count):
            embedding = 0.69 * self.common + 0.48 * look + 0.55 * direction(self.random)
            if fields.get("burst") and number:
                embedding = self.shots[-1][1]
            since = timedelta(days=day, hours=hour, minutes=number * minutes)
            when = START + since, since.total_seconds()
            photo = Photo(
                Path(tag), str(len(self.shots)), 4, 3, *when, *place or (None, None), camera
            )
            self.shots.append((photo, embedding / np.linalg.norm(embedding), junk))
        return self

    def live(self, place, days):
        """One everyday photo on each of `days`."""
        for day in days:
            self.add("stray", day, 8, place, count=1, scene=f"stray {day}")
        return self

    def split(self):
        shots = sorted(self.shots, key=lambda shot: shot[0].moment)
        photos, embeddings, junk = zip(*shots, strict=True)
        events = split_roll(photos, np.array(embeddings, np.float16), np.array(junk))
        return [[photos[row] for row in rows] for rows in events]

    def tags(self):
        """For each event, how many photos it has of each tag."""
        names = [[photo.path.name for photo in event] for event in self.split()]
        return [{tag: tags.count(tag) for tag in tags} for tags in names]


def at_home():
    """Half a year in Berlin, with days 61 to 79 free."""
    return Roll().live(BERLIN, [*range(0, 61, 5), *range(80, 180, 5)])


def test_everyday_shots_make_no_event():
    roll = at_home().add("lunch", 62, 12, BERLIN, count=3)
    roll.add("cat", 64, 12, BERLIN, count=30, minutes=0.02, burst=True)
    roll.add("now and then", 66, 8, BERLIN, count=6, minutes=130)
    assert roll.tags() == []


def test_a_trip_is_one_event_whatever_its_days_show():
    roll = at_home().add("town", 62, 11, LISBON).add("beach", 63, 15, LISBON)
    roll.add("dinner", 63, 21, LISBON, count=1).add("river", 66, 10, PORTO)
    assert roll.tags() == [{"town": 12, "beach": 12, "dinner": 1, "river": 12}]


def test_the_trip_is_not_taken_for_home_because_it_has_most_of_the_photos():
    roll = Roll().live(BERLIN, [0, 30, 55, 90])
    for day in range(60, 80):
        roll.add("trip", day, 11, LISBON, scene=f"day {day}")
    assert roll.tags() == [{"trip": 240}]


@pytest.mark.parametrize("place", [BERLIN, None])
def test_a_morning_and_an_evening_are_two_events(place):
    roll = at_home().add("zoo", 62, 10, place).add("party", 62, 14, place)
    assert roll.tags() == [{"zoo": 12}, {"party": 12}]


@pytest.mark.parametrize("place", [BERLIN, None])
def test_the_same_pause_within_one_event_does_not_split_it(place):
    roll = at_home().add("wedding", 62, 10, place).add("wedding", 62, 14, place)
    assert roll.tags() == [{"wedding": 24}]


def test_a_party_goes_on_past_midnight():
    assert at_home().add("party", 62, 22, BERLIN, minutes=25).tags() == [{"party": 12}]


def test_days_at_home_stay_apart_however_alike():
    roll = at_home()
    for day in (62, 63, 64):
        roll.add("match", day, 15, POTSDAM)
    assert roll.tags() == [{"match": 12}] * 3


def test_days_out_in_opposite_directions_are_two():
    roll = at_home().add("south", 62, 11, LEIPZIG).add("north", 63, 11, ROSTOCK)
    assert roll.tags() == [{"south": 12}, {"north": 12}]


def test_coming_home_ends_a_trip_but_a_photo_by_somebody_at_home_does_not():
    def roll(camera_at_home):
        roll = at_home().add("away", 62, 11, LEIPZIG, camera="mine")
        roll.add("home", 62, 20, BERLIN, count=1, camera=camera_at_home)
        return roll.add("away", 63, 11, LEIPZIG, camera="mine")

    assert roll("mine").tags() == [{"away": 12}, {"away": 12}]
    assert roll("theirs").tags() == [{"away": 24}]


def test_a_camera_without_gps_joins_the_trip_of_a_phone_with_it():
    roll = at_home().add("phone", 62, 11, LISBON, count=2).add("phone", 65, 18, LISBON, count=2)
    roll.add("camera", 63, 10, scene="a").add("camera", 64, 10, scene="b")
    assert roll.tags() == [{"phone": 4, "camera": 24}]


def test_home_moves_and_the_old_home_becomes_a_place_to_visit():
    roll = Roll().live(BERLIN, range(0, 200, 6)).live(OSLO, range(205, 600, 6))
    for first, place, tag in ((219, OSLO, "new home"), (501, BERLIN, "back")):
        roll.add(tag, first, 12, place, scene=f"{first}a")
        roll.add(tag, first + 1, 12, place, scene=f"{first}b")
    assert roll.tags() == [{"new home": 12}, {"new home": 12}, {"back": 24}]


def test_a_short_roll_finds_its_home_too():
    roll = Roll().live(BERLIN, [0, 9]).add("town", 3, 11, LISBON).add("beach", 4, 11, LISBON)
    assert roll.tags() == [{"town": 12, "beach": 12}]


def test_without_gps_days_that_look_alike_are_a_trip_and_others_are_not():
    roll = Roll().add("beach", 0, 11).add("dinner", 0, 20, count=2).add("beach", 2, 10)
    roll.add("zoo", 20, 11).add("party", 21, 15)
    assert roll.tags() == [{"beach": 24, "dinner": 2}, {"zoo": 12}, {"party": 12}]


def test_without_gps_a_spell_of_busy_days_is_a_trip_unless_most_days_are_busy():
    roll = Roll().live(None, range(0, 60, 9))
    for day in (30, 31, 32, 33):
        roll.add("trip", day, 11, scene=f"day {day}")
    assert roll.tags() == [{"trip": 48}]
    for day in (*range(0, 28, 2), *range(36, 60, 2)):
        roll.add("job", day, 11, scene=f"day {day}")
    assert {"trip": 12} in roll.tags()


@pytest.mark.parametrize("days", [range(120), [day for day in range(120) if day % 7 < 3]])
def test_the_baby_photographed_for_months_without_gps_is_no_trip(days):
    roll = Roll()
    for day in days:
        roll.add("baby", day, 11)
    assert roll.tags() == [{"baby": 12}] * len(days)


def test_a_long_video_fills_the_pause_that_it_spans():
    roll = at_home().add("stage", 62, 10, BERLIN).add("foyer", 62, 13, BERLIN)
    assert len(roll.tags()) == 2
    photo, *rest = roll.shots.pop(-13)
    fields = {field.name: getattr(photo, field.name) for field in dataclasses.fields(photo)}
    roll.shots.append((Video(**fields, seconds=2.2 * 3600), *rest))
    assert roll.tags() == [{"stage": 12, "foyer": 12}]


def test_a_real_week_with_a_few_photos_a_day_is_a_trip_and_a_week_of_odd_shots_is_not(shared):
    def events(*albums):
        each = [np.load(shared / f"embeddings/{album}-1.npz")["embeddings"] for album in albums]
        embeddings = np.array([each[n % len(each)][n] for n in range(18)])
        hours = [24 * (number // 3) + 9 + 5 * (number % 3) for number in range(18)]
        times = [(START + timedelta(hours=hour), hour * 3600.0) for hour in hours]
        photos = [Photo(Path("a"), str(n), 4, 3, *time) for n, time in enumerate(times)]
        return [*map(len, split_roll(photos, embeddings, np.full(18, "")))]

    assert events("UrbanTrip") == [18]
    assert events("Christmas", "Show", "BusinessActivity", "Graduation", "Protest") == []


def test_no_event_lasts_months():
    roll = Roll().live(BERLIN, range(0, 100, 4))
    for day in range(100, 200):
        roll.add("tour", day, 11, (10.0, day * 0.6), count=3, scene=f"day {day}")
    roll.add("time lapse", 300, 0, BERLIN, count=6000, minutes=19)
    events = roll.split()
    assert sum(map(len, events)) >= 6290
    assert max((event[-1].taken - event[0].taken).days for event in events) <= LONGEST_EVENT_DAYS


def test_a_trip_across_the_date_line_is_one():
    roll = at_home().add("isles", 62, 11, (-16.8, 179.99), scene="a")
    assert roll.add("isles", 63, 11, (-16.8, -179.99), scene="b").tags() == [{"isles": 24}]


def test_screenshots_and_documents_make_no_event_and_bridge_none():
    roll = at_home().add("screens", 64, 10, junk="screenshot", count=30)
    roll.add("scans", 66, 10, BERLIN, junk="document", count=30)
    roll.add("zoo", 62, 10, BERLIN).add("party", 62, 16, BERLIN)
    roll.add("screens", 62, 10.5, junk="screenshot", count=30, minutes=12)
    roll.add("menu", 62, 16.3, BERLIN, junk="document", count=1)
    assert roll.tags() == [{"zoo": 12}, {"party": 12, "menu": 1}]


def test_a_library_with_nothing_dated_has_no_event():
    photos = [Photo(Path("a"), str(number), 4, 3) for number in range(20)]
    assert split_roll(photos, np.ones((20, 768), np.float16), np.full(20, "")) == []


outings = st.tuples(
    st.integers(0, 60),
    st.integers(0, 23),
    st.sampled_from([None, BERLIN, LEIPZIG, LISBON]),
    st.integers(1, 14),
    st.sampled_from(["a", "b", "c"]),
    st.sampled_from(["", "", "", "document", "screenshot"]),
)


@settings(max_examples=60)
@given(st.lists(outings, min_size=1, max_size=25))
def test_no_photo_is_in_two_events_and_a_later_month_changes_none(plans):
    roll = Roll().live(BERLIN, range(-150, 90, 6))
    for day, hour, place, count, scene, junk in plans:
        roll.add(scene, day, hour, place, count=count, junk=junk)
    before = roll.split()
    digests = [photo.digest for event in before for photo in event]
    assert len(digests) == len(set(digests))
    assert all(event == sorted(event, key=lambda photo: photo.moment) for event in before)

    roll.live(BERLIN, range(110, 140, 6)).add("new", 117, 11, OSLO).add("new", 118, 11, OSLO)
    *earlier, new = roll.split()
    assert earlier == before
    assert len(new) == 24
