"""Made-up libraries of tiny real JPEGs, to time all that comes after decoding."""

import hashlib
import io
import json
from datetime import datetime, timedelta

import numpy as np
from PIL import Image
from PIL.TiffImagePlugin import IFDRational

from albumtool.backbone.embedder import choose_embedder, middle_kind
from albumtool.indexing.cache import Cache, stamp_of
from albumtool.indexing.face_rows import ROW_WIDTH, VECTOR
from albumtool.indexing.kinds import FACES, HEADER, OUTLINE, QUALITY
from albumtool.indexing.quality import Quality
from albumtool.photos.header import Header
from albumtool.photos.metadata.facts import DateSource, Stamp

HOME = np.array([48.14, 11.58])
START = datetime(2003, 1, 6)


def shots(random):
    """Endless (hours, position, embedding), with the cosines of real albums."""

    def directions(count):
        return random.standard_normal((count, 768), np.float32) / 768**0.5

    common = 0.69 * directions(1)
    for week in range(10**9):
        count = int(np.clip(random.lognormal(4.1, 0.9), 10, 1500))
        is_trip = week % 5 == 0
        place = HOME + (
            random.uniform((-8, -12), (4, 12)) if is_trip else random.normal(0, 0.05, 2)
        )
        days = random.integers(0, 3 if is_trip else 1, count)
        hours = (week * 7 + days) * 24 + random.uniform(11, 15, count)
        scenes = directions(count // 8 + 1)[np.arange(count) // 8]
        looks = common + 0.48 * directions(1) + 0.42 * scenes + 0.35 * directions(count)
        places = place + random.normal(0, 0.002, (count, 2))
        yield from zip(np.sort(hours), places, looks, strict=True)
        for hour in (week * 7 + 4) * 24 + random.uniform(8, 68, 10):
            yield hour, HOME, (common + 0.72 * directions(1))[0]


def jpeg(plain, taken, position):
    """`plain` with an EXIF segment after its start marker."""

    def degrees(value):
        return IFDRational(round(abs(value) * 1e6), 10**6), 0, 0

    tags = Image.Exif()
    tags[272] = "Phone"
    tags[0x8769] = {36867: f"{taken:%Y:%m:%d %H:%M:%S}", 37521: f"{taken:%f}"}
    north, east = position
    tags[0x8825] = {1: "N", 2: degrees(north), 3: "E" if east > 0 else "W", 4: degrees(east)}
    exif = tags.tobytes()
    return plain[:2] + b"\xff\xe1" + (len(exif) + 2).to_bytes(2) + exif + plain[2:]


def outline(random):
    """Light and dark patches about a brightness, spread as those of real photos are."""
    patches = np.kron(random.normal(0, 35, (4, 4)), np.ones((2, 2))) + random.normal(0, 15, (8, 8))
    return (random.normal(110, 35) + patches).clip(0, 255).astype(np.uint8).tobytes()


def faces_of_photos(random):
    """Endless, with a face a photo on average: six of the family, 300 friends, and strangers."""
    people = random.standard_normal((306, 128))
    while True:
        rows = np.zeros((random.choice((0, 0, 0, 1, 2, 3)), ROW_WIDTH))
        for at, row in enumerate(rows):
            who = random.choice((random.integers(6), random.integers(306), -1))
            own = people[who] if who >= 0 else random.standard_normal(128)
            row[VECTOR] = own + 0.8 * random.standard_normal(128)
            row[VECTOR] /= np.linalg.norm(row[VECTOR])
            marks = np.array([3, 4, 7, 4, 5, 6, 4, 8, 6, 8]) / 50 + [at / 4, 0.3] * 5
            row[: VECTOR.start] = at / 4, 0.3, 0.2, 0.2, *marks, 0.92, 90, 0.4
        yield rows.astype(np.float16)


def make_library(folder, size, every_undated=None, plain=None, shape=(32, 32)):
    """An event a week of about 90 photos, every fifth a trip, and everyday shots between.

    All have the picture `plain`, of that `shape`. Their features go straight into the cache.
    """
    random = np.random.default_rng(0)
    outlines, tiny = np.random.default_rng(1), io.BytesIO()
    Image.fromarray(random.integers(0, 256, (32, 32, 3), np.uint8)).save(tiny, "JPEG")
    faces = faces_of_photos(np.random.default_rng(2))
    kind = choose_embedder(device="cpu").kind
    with Cache() as cache:
        for number, (hours, position, look) in zip(range(size), shots(random), strict=False):
            taken, position = START + timedelta(hours=float(hours)), tuple(position.tolist())
            path = folder / f"{taken:%Y/%m}" / f"IMG_{number:06}.jpg"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content := jpeg(plain or tiny.getvalue(), taken, position))
            digest = hashlib.sha256(content).hexdigest()
            quality = random.uniform(0.5, 0.9, len(Quality)).astype(np.float32)
            quality[[Quality.FLAT, Quality.DARK]] = 0.05
            cache.remember(path, stamp_of(path.stat()), digest)
            is_undated = every_undated and number % every_undated == 0
            stamps = () if is_undated else (Stamp(DateSource.EXIF, taken),)
            header = Header(*shape, stamps, position, "Phone", picture=digest[:32])
            cache.put(HEADER, digest, header.to_bytes())
            cache.put(OUTLINE, digest, outline(outlines))
            cache.put(QUALITY, digest, quality.tobytes())
            look = (look / np.linalg.norm(look)).astype(np.float16)
            cache.put(kind, digest, look.tobytes())
            cache.put(middle_kind(kind), digest, look[::-1].tobytes())
            cache.put(FACES, digest, next(faces).tobytes())


def make_takeout(folder, size, parts=10, years=5):
    """Each sidecar lies in another part than its photo. Nothing is cached."""
    random = np.random.default_rng(0)
    for number in range(size):
        name, year = f"IMG_{number:06}.jpg", f"Photos from {2015 + number * years // size}"
        picture = io.BytesIO()
        patches = Image.fromarray(random.integers(0, 256, (6, 8, 3), np.uint8))
        patches.resize((64, 48)).save(picture, "JPEG")
        record = {
            "title": name,
            "photoTakenTime": {"timestamp": str(1_420_100_000 + 3000 * number)},
            "geoData": {"latitude": 38 + number % 97 / 10, "longitude": -8 + number % 89 / 10},
        }
        files = {
            name: picture.getvalue(),
            f"{name}.supplemental-metadata.json": json.dumps(record).encode(),
        }
        for later, (file, content) in enumerate(files.items()):
            path = folder / f"Takeout {(number + later) % parts + 1}/Google Photos" / year / file
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
