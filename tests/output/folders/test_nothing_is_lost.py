"""Seeded histories of runs, between which a user edits, moves and deletes at random."""

import random

import pytest
from support.folders import contents, organize, photo_at, put, stamps, summarize
from support.systems import HAS_LINKS


def meddle(rng, album, out):
    files = sorted(
        path
        for path in rng.choice([album, out, out]).rglob("*")
        if not path.name.startswith(".") and not path.is_symlink()
    )
    if not files:
        return
    path, action = rng.choice(files), rng.choice(["edit", "delete", "rename"])
    if action == "rename":
        path.rename(path.with_name(f"mine {rng.getrandbits(24)}{path.suffix}"))
    elif path.is_file():
        path.unlink() if action == "delete" else path.write_bytes(rng.randbytes(20))


def read_album(album):
    return [
        photo_at(path, path.read_bytes()[0], companions=tuple(album.glob(f"{path.stem}.mov")))
        for path in sorted(album.glob("*.jpg"), key=lambda path: path.read_bytes())
    ]


def irreplaceable(folder):
    """The bytes of every real file, except sidecars as albumtool makes them from nothing."""
    files = contents(folder).items()
    real = (data for name, data in files if not (folder / name).is_symlink())
    return {data for data in real if not data.startswith(b"<x:xmpmeta")}


@pytest.mark.parametrize("kind", ["summary", "library"])
@pytest.mark.parametrize("seed", [*range(6), 13, 17, 36, 40])
def test_no_run_destroys_the_last_copy_of_anything(tmp_path, kind, seed):
    rng = random.Random(seed)
    album, out = tmp_path / "album", tmp_path / "out"
    for _ in range(12):
        for suffix in (".jpg", ".jpg", ".mov"):
            put(album / f"IMG_{rng.randrange(8)}{suffix}", rng.randbytes(20))
        photos = read_album(album)
        options = {"xmp": rng.choice([None, "full", "short"])}
        link, flag = rng.random() < 0.3 and HAS_LINKS, rng.random() < 0.4
        cut = rng.randrange(len(photos))

        def run(photos=photos, options=options, link=link, flag=flag, cut=cut):
            if kind == "summary":
                options = options | {"mode": "link" if link else "copy"}
                return summarize(out, album, photos[cut : cut + 3], options, refill=flag)
            events = {f"Day {cut % 2}": photos[: cut + 1], "Zoo": photos[cut + 2 :]}
            events = {name: members for name, members in events.items() if members}
            options = options | {"link": link, "regroup": flag}
            return organize(out, album, events, photos[cut + 1 : cut + 2], options=options)

        originals, before = stamps(album), irreplaceable(album) | irreplaceable(out)
        run()
        assert stamps(album) == originals
        assert irreplaceable(album) | irreplaceable(out) == before
        settled = stamps(out)
        run()
        assert stamps(out) == settled
        for _ in range(3):
            meddle(rng, album, out)
