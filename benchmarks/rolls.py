"""How well `organize` splits a real camera roll and simulated ones, against a fixed time gap.

    ALBUMTOOL_SHARED=../shared python benchmarks/rolls.py [--seeds 100-139]

A roll is the 29 development albums, each used once, on an invented calendar and map. Seeds 0 to 39
were used to set the thresholds; the default seeds were not. The baseline cuts at every pause over
a fixed length, and is given the length that does best on the very rolls on which it is scored.
"""

import argparse
import os
from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np

from albumtool.album.files import find_files
from albumtool.album.loader import AlbumLoader
from albumtool.album.options import Options
from albumtool.library.split import LEAST_SHOTS, split_roll
from albumtool.photos.photo import Photo
from albumtool.progress import SILENT
from albumtool.signals.junk import find_junk

HOUR, DAY = 3600, 86400
GAPS = [0.5, 1, 2, 3, 4, 6, 8, 12, 16, 20, 24, 30, 36, 48, 72]  # hours
GPS = ("all", "some", "none")
START = datetime(2023, 1, 1)
LARGE_EVENT = 8
STRAY_ALBUMS = 4  # lend their photos to everyday shots, and are no event


@dataclass(frozen=True)
class Album:
    embeddings: np.ndarray  # in the order taken
    seconds: np.ndarray | None  # as really taken, if nearly all are known


def load_albums(shared):
    albums = []
    for file in sorted((shared / "embeddings").glob("*.npz")):
        stored = np.load(file)
        embeddings, seconds = stored["embeddings"], stored["seconds"]
        known = np.flatnonzero(~np.isnan(seconds))
        known = known[np.argsort(seconds[known], kind="stable")]
        # One album's times span 100 days, which is a season's matches and no event.
        if len(known) > 0.7 * len(seconds) and seconds[known[-1]] < 30 * DAY:
            albums.append(Album(embeddings[known], seconds[known]))
        else:
            albums.append(Album(embeddings, None))
    with AlbumLoader(Options(), SILENT) as loader:
        for folder in sorted((shared / "albums").glob("*/*/")):
            album = loader.load(find_files(folder))
            order = np.argsort([album.places[photo.digest] for photo in album.photos])
            albums.append(Album(album.embeddings[order], None))
    return albums


class Simulation:
    """A year or so of one person's photos. Positions are km east and north of the first home."""

    def __init__(self, albums, seed):
        self.random = random = np.random.default_rng(seed)
        self.shots = []  # (seconds, position, embedding, event or -1, from the phone)
        self.events = 0
        self.home = np.zeros(2)
        albums = [albums[index] for index in random.permutation(len(albums))]
        long = [album for album in albums if is_long(album)]
        self.albums = [album for album in albums if not is_long(album)]
        strays = np.concatenate([self.albums.pop().embeddings for _ in range(STRAY_ALBUMS)])
        self.strays = list(strays[random.permutation(len(strays))])

        plans = [lambda day, album=album: self.real_trip(day, album) for album in long]
        plans += [self.one_album_trip, self.mixed_trip, self.day_out, self.weekend]
        plans += [self.two_in_a_day] * 3
        moves_at = len(plans) // 2 if random.random() < 0.3 else -1
        plans += [self.at_home] * 3
        day = 0
        for number, index in enumerate(random.permutation(len(plans))):
            if number == moves_at:
                self.home = self.somewhere(300, 1500)
            for _ in range(1 + int(random.exponential(16))):
                self.everyday(day, chance=0.3)
                day += 1
            day += plans[index](day)
        for album in self.albums:  # what the plans left over
            day += 1 + int(random.exponential(10))
            self.outing(album.embeddings, album.seconds, day * DAY + 14 * HOUR, self.near())
            self.events += 1

    def somewhere(self, least, most, around=None):
        """Log-uniformly far from home."""
        distance = np.exp(self.random.uniform(np.log(least), np.log(most)))
        angle = self.random.uniform(0, 2 * np.pi)
        centre = self.home if around is None else around
        return centre + distance * np.array([np.cos(angle), np.sin(angle)])

    def near(self):
        return self.home if self.random.random() < 0.3 else self.somewhere(0.5, 25)

    def outing(self, embeddings, seconds, start, place):
        """Returns when it ends. Invented pauses are heavy-tailed, as the albums' real ones are."""
        random = self.random
        if seconds is None:
            pauses = random.lognormal(0, 1.8, len(embeddings))
            pauses[0] = 0
            seconds = np.cumsum(pauses) / max(pauses.sum(), 1) * random.uniform(0.7, 5) * HOUR
        # Half of the outings are shot on the phone, the rest on a camera or on both.
        phone_share = random.choice([1, 1, 0.3, 0])
        for index, (embedding, second) in enumerate(zip(embeddings, seconds, strict=True)):
            pause = second - seconds[max(index - 1, 0)]
            place = place + random.normal(0, 0.03 + min(pause / HOUR, 8) * 1.5, 2)
            on_phone = random.random() < phone_share
            self.shots.append((start + second, place, embedding, self.events, on_phone))
        return start + seconds[-1]

    def event(self, start, place):
        album = self.albums.pop()
        end = self.outing(album.embeddings, album.seconds, start, place)
        self.events += 1
        return end

    def at_home(self, day):
        self.event(day * DAY + self.random.uniform(10, 20) * HOUR, self.near())
        self.everyday(day, chance=0.3)
        return 1

    def two_in_a_day(self, day):
        end = self.event(day * DAY + self.random.uniform(8, 11) * HOUR, self.near())
        self.event(end + self.random.uniform(1, 7) * HOUR, self.near())
        return 1

    def weekend(self, day):
        """Events at home on two days running, or one time in four on three."""
        return sum(self.at_home(day + n) for n in range(3 if self.random.random() < 0.25 else 2))

    def day_out(self, day):
        self.event(day * DAY + self.random.uniform(10, 13) * HOUR, self.somewhere(50, 200))
        return 1

    def real_trip(self, day, album):
        start = day * DAY + self.random.uniform(10, 17) * HOUR
        end = self.outing(album.embeddings, album.seconds, start, self.somewhere(80, 3000))
        self.events += 1
        return int(end // DAY) - day + 1

    def one_album_trip(self, day):
        return self.trip(day, self.pieces(self.albums.pop(), self.random.integers(2, 6)))

    def mixed_trip(self, day):
        """Days that have nothing in common but the trip: a wedding, then a zoo, then a show."""
        albums = [self.albums.pop() for _ in range(self.random.integers(2, 4))]
        parts = [self.pieces(album, self.random.integers(1, 3)) for album in albums]
        return self.trip(day, [piece for pieces in parts for piece in pieces])

    def pieces(self, album, count):
        cuts = self.random.choice(np.arange(1, len(album.embeddings)), count - 1, replace=False)
        return np.split(album.embeddings, np.sort(cuts))

    def trip(self, first_day, days):
        place, day = self.somewhere(80, 3000), first_day
        for embeddings in days:
            start = day * DAY + self.random.uniform(9, 18) * HOUR
            self.outing(embeddings, None, start, self.somewhere(0.5, 15, place))
            if self.random.random() < 0.3:
                place = self.somewhere(20, 60, place)
            day += 2 if self.random.random() < 0.15 else 1  # a day without photos
        self.events += 1
        return day - first_day

    def everyday(self, day, chance):
        while self.strays and self.random.random() < chance:
            second, place = day * DAY + self.random.uniform(7, 23) * HOUR, self.near()
            for _ in range(min(self.random.geometric(0.6), len(self.strays))):
                second += self.random.exponential(40)
                self.shots.append((second, place, self.strays.pop(), -1, True))

    def roll(self, gps):
        """The photos in order, their embeddings and their true events."""
        shots = sorted(self.shots, key=lambda shot: shot[0])
        photos = []
        for number, (second, (east, north), _, _, on_phone) in enumerate(shots):
            located = gps == "all" or (gps == "some" and on_phone)
            latitude = 20 + north / 111
            position = latitude, east / 111 / np.cos(np.radians(latitude))
            when = START + timedelta(seconds=float(second))
            fields = (when, float(second), *(position if located else (None, None)))
            camera = "phone" if on_phone else "camera"
            photos.append(Photo(Path(f"{number}.jpg"), str(number), 4, 3, *fields, camera))
        return photos, np.array([shot[2] for shot in shots]), np.array([shot[3] for shot in shots])


def is_long(album):
    return album.seconds is not None and album.seconds[-1] > 12 * HOUR


def pairwise(truth, found):
    """Precision, recall and F1 over the pairs of photos that share an event. -1 is in none."""

    def pairs(labels):
        return sum(count * (count - 1) / 2 for count in Counter(labels).values())

    both = pairs((a, b) for a, b in zip(truth, found, strict=True) if a >= 0 and b >= 0)
    true, claimed = pairs(truth[truth >= 0]), pairs(found[found >= 0])
    return both / max(claimed, 1), both / true, 2 * both / (true + claimed)


def by_albumtool(photos, embeddings):
    junk = find_junk(embeddings, None, np.ones(len(photos), bool))
    labels = np.full(len(photos), -1)
    for number, rows in enumerate(split_roll(photos, embeddings, junk)):
        labels[rows] = number
    return labels


def by_gap(photos, hours):
    """Like albumtool, it may leave the smallest groups loose."""
    moments = np.array([photo.moment for photo in photos])
    labels = np.cumsum(np.diff(moments, prepend=moments[0]) > hours * HOUR)
    return np.where(np.bincount(labels)[labels] >= LEAST_SHOTS, labels, -1)


def journey(shared):
    """A real year of travel without positions, and the owner's folder of each photo."""
    stored = np.load(shared / "rolls/journey.npz")
    order = np.argsort(stored["taken"], kind="stable")
    photos = [
        Photo(Path(f"{number}.jpg"), str(number), 4, 3, time, (time - START).total_seconds())
        for number, time in enumerate(stored["taken"][order].tolist())
    ]
    return photos, stored["embeddings"][order], stored["event"][order]


def report_journey(shared):
    photos, embeddings, truth = journey(shared)
    large = np.bincount(truth)[truth] >= LARGE_EVENT
    found = {"albumtool": by_albumtool(photos, embeddings), "A 48 h gap": by_gap(photos, 48)}
    for name, labels in found.items():
        precision, recall, f1 = pairwise(truth, labels)
        print(
            f"{name}, real roll: precision {precision:.3f}, recall {recall:.3f}, F1 {f1:.3f}; "
            f"{np.sum(labels[large] < 0)} of the {large.sum()} photos of larger events left loose"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", default="100-139")
    first, last = map(int, parser.parse_args().seeds.split("-"))
    report_journey(Path(os.environ["ALBUMTOOL_SHARED"]))
    albums = load_albums(Path(os.environ["ALBUMTOOL_SHARED"]))
    simulations = [Simulation(albums, seed) for seed in range(first, last + 1)]
    photos = np.mean([len(simulation.shots) for simulation in simulations])
    events = np.mean([simulation.events for simulation in simulations])
    print(f"{len(simulations)} simulated rolls of about {photos:.0f} photos, {events:.0f} events")

    print("GPS   precision  recall  F1     worst F1  strays left loose")
    means = []
    for gps in GPS:
        scores = []
        for simulation in simulations:
            photos, embeddings, truth = simulation.roll(gps)
            found = by_albumtool(photos, embeddings)
            scores.append((*pairwise(truth, found), np.mean(found[truth < 0] < 0)))
        precision, recall, f1, loose = np.mean(scores, axis=0)
        worst = np.min(scores, axis=0)[2]
        print(f"{gps:5} {precision:<10.3f} {recall:<7.3f} {f1:<6.3f} {worst:<9.3f} {loose:.0%}")
        means.append(f1)

    rolls = [simulation.roll("none") for simulation in simulations]
    baseline = {
        hours: np.mean([pairwise(truth, by_gap(photos, hours))[2] for photos, _, truth in rolls])
        for hours in GAPS
    }
    hours = max(baseline, key=baseline.get)
    print(f"mean F1 {np.mean(means):.3f}; best fixed gap ({hours} h) {baseline[hours]:.3f}")


if __name__ == "__main__":
    main()
