"""Seeded histories of whole `organize` runs, checked against a plain comparison of hashes."""

import errno
import hashlib
import os
import random
import shutil
import subprocess
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path

import pytest
from support.folders import outcome, stamps
from support.pictures import encode, picture, save_takeout, xmp_packet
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


@contextmanager
def failing_at(number):
    """That call to write, rename, remove or sync fails. Yields the calls that there were."""
    calls = []

    def failing(name, real):
        def call(*arguments, **more):
            if name != "open" or ".albumtool" in str(arguments[0]):
                calls.append(name)
                if len(calls) == number:
                    raise OSError(errno.EIO, os.strerror(errno.EIO))
            return real(*arguments, **more)

        return call

    with pytest.MonkeyPatch.context() as patch:
        for name in ("open", "fsync", "rename", "replace", "unlink", "mkdir"):
            patch.setattr(os, name, failing(name, getattr(os, name)))
        yield calls


class History:
    def __init__(self, folder, seed, videos, exiftool):
        self.videos, self.exiftool = videos, exiftool
        self.tagged = {}  # the hash of each file that was tagged, and the one that it had
        self.rng = random.Random(seed)
        self.out, self.sources = (
            folder / "events",
            [folder / n for n in ("card", "phone", "camera")],
        )
        self.out.mkdir()
        for first, source in zip((0, 6, 10), self.sources, strict=True):
            self.card = source
            self.card.mkdir()
            for number, content in enumerate(PICTURES[first : first + 8 - first // 3]):
                (self.card / f"IMG_{number}.jpg").write_bytes(content)
            for _ in range(4):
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
        self.card = rng.choice(self.sources)
        side = rng.choice([self.card, self.out, self.out])
        paths = sorted(path for path in side.rglob("*") if path.name[0] != ".")
        action = rng.choice(["add", "add", "edit", "cut", "rename", "move", "delete", "delete"])
        if rng.random() < 0.4:
            chores = self.tag, self.split, self.merge, self.wipe, self.hide, self.delete_extras
            return rng.choice(chores)()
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
            if action == "edit" and content.startswith(b"ftyp", 4):  # a video ends in its tags
                self.tagged[hashes(side)[path]] = hashlib.sha256(content).hexdigest()

    def wipe(self):
        shutil.rmtree(self.card)
        self.card.mkdir()
        (self.card / "IMG_0.jpg").write_bytes(self.rng.choice(PICTURES))

    def hide(self):
        for path in sorted(self.card.glob("*.jpg"))[:2]:
            save_takeout(f"{path}.json", inLockedFolder=self.rng.random() < 0.7)

    def delete_extras(self):
        """Or, as other tools do, the copies that have a highlight."""
        before = set(hashes(self.out).values())
        with suppress(albumtool.AlbumtoolError):  # there is no photo yet
            for group in albumtool.duplicates(self.out).groups:
                for path in group.extras if group.kind == "exact" else ():
                    path.unlink()
        assert set(hashes(self.out).values()) == before
        for path in sorted(self.out.glob("*/Highlights/*.jpg"))[:1]:
            (path.parents[1] / path.name).unlink(missing_ok=True)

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
        self.tagged |= {after[path]: before[path] for path in paths if before[path] != after[path]}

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

    def organizer(self):
        rng = self.rng
        self.given = rng.sample(self.sources, rng.choice([1, 1, 2, 3]))
        for source in self.given:
            if not any(path.read_bytes() in PICTURES for path in hashes(source)):
                (source / "last.jpg").write_bytes(PICTURES[0])
        options = {"link": rng.random() < 0.25, "regroup": rng.random() < 0.2}
        options |= {"xmp": rng.choice([None, None, "full"]), "videos": rng.random() < 0.5}
        options["k"] = rng.choice([None, None, 1, 4])
        given = self.given if len(self.given) > 1 else self.given[0]
        return partial(albumtool.organize, given, out=self.out, **options)

    @contextmanager
    def losing_nothing(self):
        """What the library held stays in it, whatever the sources still have."""
        originals = [*map(stamps, self.sources)]
        precious = {c for path, c in hashes(self.out).items() if not self.is_replaceable(path)}
        yield
        assert [*map(stamps, self.sources)] == originals
        kept = set(hashes(self.out).values())
        for content in precious - kept:  # it may give way to the same picture with other tags
            assert self.untagged(content) in map(self.untagged, kept)

    def untagged(self, content):
        while self.tagged.get(content, content) != content:
            content = self.tagged[content]
        return content

    def run(self):
        organize, chance, result = self.organizer(), self.rng.random(), None
        with self.losing_nothing():
            if chance < 0.1:
                outcome(organize, stop_at=self.rng.randrange(1, 60))
            elif chance < 0.3:
                with failing_at(self.rng.randrange(1, 80)), suppress(albumtool.AlbumtoolError):
                    organize()
            else:
                before = stamps(self.out)
                foreseen = organize(dry_run=True)
                assert stamps(self.out) == before
                result = organize()
                assert (foreseen.changes, foreseen.not_copied) == (
                    result.changes,
                    result.not_copied,
                )
                self.check_the_changes(result.changes, before)
        if result:
            self.check_the_account(result, organize.keywords)
            settled = stamps(self.out)
            again = organize()
            assert (again.changes, again.not_copied) == ((), result.not_copied)
            assert stamps(self.out) == settled

    def check_the_changes(self, changes, before):
        after = stamps(self.out)
        paths = {path for path in before | after if before.get(path) != after.get(path)}
        files = {path for path in paths if path.suffix and path.name[0] != "."}
        assert {change.path for change in changes} == files

    def is_replaceable(self, path):
        """A sidecar as albumtool makes it, or a copy that is only the start of an original."""
        content = path.read_bytes()
        is_made = b"lr:hierarchicalSubject" in content and content.endswith(b">\n")
        originals = (p.read_bytes() for source in self.sources for p in hashes(source))
        return is_made or any(each != content and each.startswith(content) for each in originals)

    def lacking(self):
        copies = set(hashes(self.out).values())
        originals = (each for source in self.given for each in hashes(source).items())
        return {path for path, content in originals if content not in copies}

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
                    or each.why in (albumtool.WhyMissing.DELETED, albumtool.WhyMissing.TAGGED)
                    or (is_declined_video and each.path.suffix != ".jpg")
                )

    def check_verify(self):
        self.given = [source for source in self.sources if hashes(source)]
        missing = albumtool.verify(self.given, out=self.out).missing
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


def test_a_failure_of_each_write_rename_and_sync_in_turn_loses_nothing(tmp_path, videos, exiftool):
    history = History(tmp_path, 0, videos, exiftool)
    card, out = history.sources[0], history.out
    history.given = [card]
    (sidecar := card / "IMG_7.jpg.xmp").write_bytes(xmp_packet(xmp_Rating=1))
    albumtool.organize(history.sources[1], out=out, k=1)
    albumtool.organize(card, out=out, k=3)
    sidecar.write_bytes(xmp_packet(xmp_Rating=2))
    history.card = card
    history.hide(), history.delete_extras(), shutil.rmtree(history.sources[1])
    (card / "new.jpg").write_bytes(PICTURES[15])
    start, organize = (
        shutil.copytree(out, tmp_path / "start"),
        partial(albumtool.organize, card, out=out, k=1),
    )
    with failing_at(0) as calls:
        assert {change.action for change in organize().changes} == {"add", "update", "remove"}
    whole = sorted(hashes(out).values())
    for number in range(1, len(calls) + 1):
        shutil.rmtree(out), shutil.copytree(start, out)
        with history.losing_nothing(), failing_at(number), suppress(albumtool.AlbumtoolError):
            organize()
        with history.losing_nothing():
            organize()
        assert sorted(hashes(out).values()) == whole
