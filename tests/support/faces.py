"""Made-up faces as numbers, and real ones pasted into made-up photos."""

import numpy as np
from PIL import Image

from albumtool.indexing.face_rows import BOX, LANDMARKS, PIXELS, ROW_WIDTH, SCORE, SHARPNESS, VECTOR
from albumtool.signals.faces import Faces

DINNER, PARTY, PARK = (
    "Birthday/4_79178880@N00",
    "Birthday/0_55737440@N02",
    "ThemePark/6_27874898@N00",
)


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def faces_of(casts, seed=0, noise=0.75):
    """`casts` has the persons of each photo. One person's faces have cosines of about 0.65."""
    random = np.random.default_rng(seed)
    photos = []
    for cast in casts:
        rows = np.zeros((len(cast), ROW_WIDTH))
        for place, (row, person) in enumerate(zip(rows, cast, strict=True)):
            left, width = place / len(cast), min(0.2, 1 / len(cast))
            row[BOX] = left, 0.3, width, width
            row[LANDMARKS] = (np.array([3, 4, 7, 4, 5, 6, 3, 8, 7, 8]) * width / 10) + [
                left,
                0.3,
            ] * 5
            row[[SCORE, PIXELS, SHARPNESS]] = 0.92, 80, 0.4
            own = unit(np.random.default_rng([1, person]).normal(size=128))
            row[VECTOR] = unit(own + noise * unit(random.normal(size=128)))
        photos.append(rows.astype(np.float16))
    return Faces.of(photos)


def portraits(people, count, side=200):
    """For each of an album's most photographed people, the best crop of their head."""
    roster, heads = people.roster, []
    for faces in [*roster.listed.values()][:count]:
        face = max(
            faces, key=lambda f: roster.found.column(PIXELS)[f] * (1 - 2 * roster.found.turned[f])
        )
        image = Image.open(people.album.photos[roster.found.photos[face]].path).convert("RGB")
        left, top, width, height = roster.found.rows[face, BOX].astype(float) * [*image.size * 2]
        x, y, reach = left + width / 2, top + height / 2, 0.65 * height
        heads.append(image.crop((x - reach, y - reach, x + reach, y + reach)).resize((side, side)))
    return heads
