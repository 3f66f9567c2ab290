"""Seeded libraries of copies. The oracle knows what it wrote, and asks albumtool nothing."""

import os
import random
import shutil
from dataclasses import dataclass, field, replace
from pathlib import Path

import pytest
from PIL import Image, ImageEnhance
from skimage import data
from support.pictures import encode, exif_tags, save_takeout, xmp_packet
from support.videos import save_video

import albumtool

SCENES = [
    Image.fromarray(scene()).resize((400, 300)).rotate(turn)
    for scene in (data.astronaut, data.chelsea, data.coffee, data.rocket)
    for turn in (0, 180)
]
SEEDS = int(os.environ.get("ALBUMTOOL_LIBRARIES", 12))


@dataclass(frozen=True)
class File:
    path: Path
    picture: str  # an edit is another picture
    losses: int  # how often it was compressed again since the camera
    has: frozenset = field(default_factory=frozenset)  # inside the file
    around: frozenset = field(default_factory=frozenset)  # by its folder and the files beside it
    is_link: bool = False


def with_segment(jpeg, content):
    return jpeg[:2] + b"\xff\xe1" + (len(content) + 2).to_bytes(2) + content + jpeg[2:]


class Library:
    def __init__(self, home, seed):
        self.rng, self.home, self.folder = random.Random(seed), home, home / "library"
        self.files, self.count = [], 0
        self.clip = save_video(home / "clip.mp4", seed).read_bytes()
        for number, scene in enumerate(SCENES):
            tags = {"taken": f"2024-05-{1 + number // 4:02}T12:{number:02}:00", "camera": "Phone"}
            tags = tags if self.rng.random() < 0.7 else {}
            has = frozenset([("date", tags["taken"])] if tags else ())
            self.place(encode(scene, **tags), ".jpg", File(None, str(number), 0, has))
        for _ in range(18):
            source = self.rng.choice([file for file in self.files if not file.is_link])
            steps = self.copy, self.copy, self.resave, self.resave, self.tag, self.edit, self.link
            self.rng.choice(steps)(source)

    def place(self, content, suffix, file):
        rng, around = self.rng, set()
        self.count += 1
        folders = ["Locked Folder", "Recently Deleted", "Sent", f"2009-07-1{rng.randrange(2)} Lake"]
        folder = self.folder / rng.choice(folders + ["a", "b", "c"] * 3)
        folder.mkdir(parents=True, exist_ok=True)
        (path := folder / f"{rng.choice('az')} {self.count:03}x{suffix}").write_bytes(content)
        if folder.name == "Sent":
            (folder / ".nomedia").touch()
        around |= {
            "Locked Folder": {"hidden"},
            "Recently Deleted": {"bin", "withdrawn"},
            "Sent": {"withdrawn"},
        }.get(folder.name, set())
        if folder.name[0] == "2":
            around.add(("folder", folder.name))
        extra = rng.random()
        if extra < 0.15:
            stars = rng.choice([-1, 2, 5, 5])
            path.with_suffix(".xmp").write_bytes(xmp_packet(xmp_Rating=stars))
            around.add("rejected" if stars < 0 else ("stars", stars))
        elif extra < 0.22:
            mark = rng.choice(["favorited", "inLockedFolder"])
            save_takeout(f"{path}.json", **{mark: True})
            around.add("hidden" if mark == "inLockedFolder" else mark)
        elif extra < 0.3:
            path.with_suffix(".mov").write_bytes(self.clip + str(self.count).encode())
            around.add(("video", self.count))
        self.files.append(replace(file, path=path, around=frozenset(around)))

    def copy(self, source):
        self.place(source.path.read_bytes(), source.path.suffix, source)

    def resave(self, source):
        if source.losses > 1:
            return
        image, scale = Image.open(source.path), self.rng.choice([1, 0.8, 0.65, 1.02])
        image = image.resize([round(side * scale) for side in image.size], Image.LANCZOS)
        suffix = self.rng.choice([".jpg", ".jpg", ".jpg", ".png"])
        content = encode(image, suffix, options={"quality": self.rng.randrange(65, 90)})
        losses = source.losses + (suffix == ".jpg" or scale != 1)
        self.place(content, suffix, File(None, source.picture, losses))

    def tag(self, source):
        content, has = source.path.read_bytes(), source.has
        if source.path.suffix != ".jpg":
            return
        if self.rng.random() < 0.3:
            content, has = content + self.clip, has | {"motion"}
        elif b"Exif" not in content[:40]:
            position = (self.count, 11.5)
            content = with_segment(content, exif_tags(position=position).tobytes())
            has |= {("position", position)}
        elif b"xmpmeta" not in content:
            packet = xmp_packet(xmp_Label=f"word {self.count}")
            content = with_segment(content, b"http://ns.adobe.com/xap/1.0/\0" + packet)
            has |= {("label", self.count)}
        self.place(content, ".jpg", replace(source, has=has))

    def edit(self, source):
        if "+" not in source.picture and not any(
            f.picture == source.picture + "+" for f in self.files
        ):
            image = ImageEnhance.Brightness(Image.open(source.path)).enhance(1.25)
            self.place(encode(image), ".jpg", File(None, source.picture + "+", 0))

    def link(self, source):
        self.count += 1
        target, around = source.path, source.around & {"withdrawn"}
        if self.rng.random() < 0.5:  # to a card, which is then taken out
            around = frozenset()
            target = Path(shutil.copy(target, self.home / f"card {self.count}{target.suffix}"))
        (path := self.folder / f"{self.count}{target.suffix}").symlink_to(target)
        self.files.append(replace(source, path=path, around=around, is_link=True))

    def real_files(self):
        return [file for file in self.files if file.path.exists() and not file.is_link]

    def all_that_is_there(self):
        """By picture: all that its files have, and its quality, in and out of the bin."""
        there = {}
        for file in self.real_files():
            facts = there.setdefault(file.picture, set())
            facts |= file.has | file.around - {"bin", "withdrawn"}
            places = {"anywhere"} | {"bin", "withdrawn"} - file.around
            facts |= {(place, losses) for place in places for losses in range(file.losses, 3)}
        for facts in there.values():  # a folder dates only what nothing else does
            if any(fact[0] == "date" for fact in facts):
                facts -= {fact for fact in facts if fact[0] == "folder"}
        return there

    def withheld(self):
        marked = {file.picture for file in self.files if file.around & {"hidden", "rejected"}}
        shown = {file.picture for file in self.files if "withdrawn" not in file.around}
        return {f.path for f in self.files if f.picture in marked or f.picture not in shown}


def extras_of(library):
    return [path for group in albumtool.duplicates(library.folder).groups for path in group.extras]


@pytest.mark.parametrize("seed", range(SEEDS))
def test_deleting_the_extras_loses_nothing(tmp_path, seed):
    library = Library(tmp_path, seed)
    before, links = library.all_that_is_there(), [f.path for f in library.files if f.is_link]
    extras = extras_of(library)
    assert extras
    for path in extras:
        path.unlink()
    assert library.all_that_is_there() == before and all(path.exists() for path in links)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(SEEDS // 4))
def test_no_withheld_picture_is_shown_and_each_is_still_copied(tmp_path, seed):
    library = Library(tmp_path, seed)
    folder, page, out = library.folder, tmp_path / "page.html", tmp_path / "out"
    withheld = library.withheld()
    assert withheld

    def check(photos):
        assert photos and withheld.isdisjoint(photo.path for photo in photos)
        assert not [
            path for path in withheld if path.name in page.read_text() and not path.is_symlink()
        ]

    for _ in range(2):
        for only in ({}, {"since": "2024-05-02"}, {"until": 2024}, {"min_size": 280}):
            ranked = albumtool.rank(folder, html=page, **only).photos
            is_withheld = [each.path in withheld for each in ranked]
            assert is_withheld == sorted(is_withheld)
            if shown := ranked[: is_withheld.count(False)]:
                check(shown)
                check(albumtool.summarize(folder, 30, html=page, **only).picks)
                check(albumtool.find("a cat", folder, all=True, html=page, **only).matches)
        for path in extras_of(library):
            path.unlink()
    result = albumtool.organize(folder, out=out, k=30, html=page)
    covers = [event.cover for event in result.events if event.cover]
    highlights = [photo for event in result.events for photo in event.highlights]
    assert withheld.isdisjoint(photo.path for photo in (*covers, *highlights))
    assert not [
        path for path in withheld if path.name in page.read_text() and not path.is_symlink()
    ]
    missing = {each.path for each in albumtool.verify(folder, out=out).missing}
    assert missing.isdisjoint(file.path for file in library.files)
    pictures = {file.path: file.picture for file in library.files}
    assert {pictures[photo.path] for photo in albumtool.scan(folder).photos} == {*pictures.values()}
