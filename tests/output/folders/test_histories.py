"""Seeded histories of whole `organize` runs, checked against a plain comparison of hashes."""

import hashlib
import os
import random
import shutil
import subprocess
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path

import pytest
from support.folders import stamps, start
from support.pictures import encode, picture, xmp_packet
from support.videos import save_video

import albumtool

pytestmark = pytest.mark.slow

MEDIA = (".jpg", ".mov", ".mp4")
PICTURES = [
    encode(picture(n), taken=datetime(2024, 5, 1 + n // 8 * 20, 10) + timedelta(minutes=9 * n))
    for n in range(16)
]


def hashes(folder):
    """Of the real files that a user can see."""
    files = (path for path in folder.rglob("*") if path.is_file() and not path.is_symlink())
    visible = (path for path in files if not path.name.startswith(".albumtool"))
    return {path: hashlib.sha256(path.read_bytes()).hexdigest() for path in visible}


class History:
    def __init__(self, folder, seed, videos, exiftool):
        self.videos, self.exiftool = videos, exiftool
        self.tagged = {}  # the hash of each original that was tagged, and the one that it got
        self.rng = random.Random(seed)
        self.card, self.out = folder / "card", folder / "events"
        self.out.mkdir()
        self.card.mkdir()
        for number, content in enumerate(PICTURES[:10]):
            (self.card / f"IMG_{number}.jpg").write_bytes(content)
        for _ in range(6):
            self.add()

    def add(self):
        rng = self.rng
        ending = rng.choice([".jpg", "-edited.jpg", ".mov", ".jpg.xmp", " clip.mp4", ".txt"])
        content = rng.randbytes(rng.randrange(20, 24))
        if ending.endswith(".jpg"):
            content = rng.choice([*PICTURES, PICTURES[0][: rng.randrange(2000)]])
        elif ending.endswith(MEDIA):
            content = rng.choice([content, *self.videos])
        elif ending.endswith(".xmp"):
            content = xmp_packet(xmp_Rating=rng.randrange(6))
        path = self.card / rng.choice(["", "", "other"]) / f"IMG_{rng.randrange(12)}{ending}"
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content)

    def meddle(self):
        rng = self.rng
        side = rng.choice([self.card, self.out, self.out])
        paths = sorted(path for path in side.rglob("*") if path.name[0] != ".")
        action = rng.choice(["add", "add", "edit", "cut", "rename", "move", "delete", "delete"])
        if rng.random() < 0.3:
            return rng.choice([self.tag, self.split, self.merge])()
        if action == "add" or not paths:
            return self.add()
        path = rng.choice(paths)
        if side is self.out and rng.random() < 0.04:
            for folder in self.out.glob("[!.]*"):
                shutil.rmtree(folder) if folder.is_dir() else folder.unlink()
        elif action == "rename":
            path.rename(path.with_name(f"mine {rng.getrandbits(24)}{path.suffix}"))
        elif path.is_dir():
            shutil.rmtree(path) if action == "delete" and side is self.out else None
        elif action == "move":
            target = rng.choice([side, *(p for p in paths if p.is_dir())]) / path.name
            None if os.path.lexists(target) else path.rename(target)
        elif action == "delete":
            path.unlink()
        elif not path.is_symlink():
            content = path.read_bytes()
            # An original's edit keeps its size at times. For a copy that is up to `verify`.
            more = rng.randbytes(1 if side is self.card else 9)
            path.write_bytes(
                content[: len(content) // 2] if action == "cut" else content[:-1] + more
            )

    def tag(self):
        side = self.rng.choice([self.card, self.card, self.out])
        before = {path: content for path, content in hashes(side).items() if path.suffix in MEDIA}
        paths = self.rng.sample(sorted(before), len(before) // 2)
        keyword = f"-XMP:Subject+={self.rng.random()}"
        subprocess.run(
            [self.exiftool, "-overwrite_original", keyword, *paths],
            capture_output=True,
            stdin=subprocess.DEVNULL,
        )
        after = hashes(side)
        self.tagged |= {before[path]: after[path] for path in paths if before[path] != after[path]}

    def events(self):
        return sorted(path for path in self.out.glob("[!.]*") if any(path.glob("*.jpg")))

    def split(self):
        for folder in self.events()[:1]:
            half = self.out / f"half {self.rng.getrandbits(24)}"
            half.mkdir()
            for path in sorted(folder.glob("*.*"))[::2]:
                path.rename(half / path.name)

    def merge(self):
        if len(events := self.events()) > 1:
            first, second = self.rng.sample(events, 2)
            for path in second.glob("*.*"):
                None if os.path.lexists(first / path.name) else path.rename(first / path.name)

    def run(self):
        rng = self.rng
        options = {"link": rng.random() < 0.25, "regroup": rng.random() < 0.2}
        options |= {"xmp": rng.choice([None, None, "full"]), "videos": rng.random() < 0.5}
        organize = partial(albumtool.organize, self.card, out=self.out, **options)
        originals, on_card, in_out = stamps(self.card), hashes(self.card), hashes(self.out)
        precious = {content for path, content in in_out.items() if not self.is_replaceable(path)}
        result = None
        if rng.random() < 0.25:
            start(organize, stop_at=rng.randrange(1, 60)).communicate()
        else:
            result = organize()
        assert stamps(self.card) == originals
        kept = {*on_card.values(), *hashes(self.out).values()}
        for content in precious:  # a copy may give way to the same picture with more tags
            while content not in kept and content in self.tagged:
                content = self.tagged[content]
            assert content in kept
        if result:
            self.check_the_account(result, options)
            settled = stamps(self.out)
            again = organize()
            assert (again.changes, again.not_copied) == ((), result.not_copied)
            assert stamps(self.out) == settled

    def is_replaceable(self, path):
        """A sidecar as albumtool makes it, or a copy that is only the start of an original."""
        content = path.read_bytes()
        is_made = b"lr:hierarchicalSubject" in content and content.endswith(b">\n")
        return is_made or any(p.read_bytes().startswith(content) for p in hashes(self.card))

    def lacking(self):
        copies = set(hashes(self.out).values())
        return {path for path, content in hashes(self.card).items() if content not in copies}

    def check_the_account(self, result, options):
        assert {each.path for each in result.not_copied} == self.lacking()
        assert albumtool.WhyMissing.CHANGED not in {each.why for each in result.not_copied}
        if result.is_complete and not options["link"]:
            media = (*result.photos, *result.videos)
            used = {path for photo in media for path in (photo.path, *photo.companions)}
            for each in result.not_copied:
                is_declined_video = not options["videos"] and each.path not in used
                assert (
                    each.path.suffix not in MEDIA
                    or each.why is albumtool.WhyMissing.DELETED
                    or (is_declined_video and each.path.suffix != ".jpg")
                )

    def check_verify(self):
        missing = albumtool.verify(self.card, out=self.out).missing
        assert {Path(each.path) for each in missing} == self.lacking()


@pytest.fixture(scope="module")
def videos(tmp_path_factory):
    folder = tmp_path_factory.mktemp("videos")
    times = ["2024-05-01T10:20:00", "2024-05-21T11:40:00", "2024-08-01T12:00:00"]
    paths = (
        save_video(folder / f"{n}.mov", n, seconds=2 + 9 * n, utc=t) for n, t in enumerate(times)
    )
    return [path.read_bytes() for path in paths]


@pytest.mark.parametrize("seed", range(int(os.environ.get("ALBUMTOOL_HISTORIES", 6))))
def test_no_history_loses_a_file_or_misreports_one(tmp_path, seed, videos, exiftool):
    history = History(tmp_path, seed, videos, exiftool)
    for _ in range(10):
        history.run()
        history.check_verify()
        for _ in range(3):
            history.meddle()
            history.check_verify()
