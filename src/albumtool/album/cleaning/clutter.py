"""An album's copies, retakes and junk, in groups to look at."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum, StrEnum, auto
from itertools import groupby

from albumtool.album.duplicate_groups import CopySorter, bursts_in
from albumtool.album.files import AlbumFiles
from albumtool.album.junk_list import junk_in
from albumtool.album.loader import AlbumLoader
from albumtool.photos.marks import marks_of
from albumtool.photos.metadata.facts import DateSource
from albumtool.photos.photo import Catalog, Photo
from albumtool.photos.shots import Shot
from albumtool.signals.copies.extras import Copies
from albumtool.signals.marks import is_starred

_JUNK_IN_A_ROW = 4


class Kind(StrEnum):
    COPIES = "copies"
    RETAKES = "retakes"
    JUNK = "junk"


class Role(Enum):
    SAME_AS_OTHERS = auto()  # these stay, by what they have over the extras
    LARGEST = auto()
    MOST_COMPLETE = auto()
    SOURCE = auto()
    HAS_MORE = auto()
    EXACT_COPY = auto()
    LESSER_COPY = auto()
    BEST_RETAKE = auto()
    VALUED_RETAKE = auto()
    RETAKE = auto()
    JUNK = auto()


EXTRAS = (Role.EXACT_COPY, Role.LESSER_COPY)
_STAYING = (Role.SAME_AS_OTHERS, Role.LARGEST, Role.MOST_COMPLETE, Role.SOURCE, Role.HAS_MORE)


@dataclass(frozen=True, eq=False)
class Item:
    shot: Shot
    photo: Photo  # as this copy is
    role: Role
    keeper: Shot | None = None  # of an extra
    junk: str = ""

    @property
    def may_go(self) -> bool:
        return self.role not in _STAYING


@dataclass(frozen=True, eq=False)
class Group:
    kind: Kind
    items: tuple[Item, ...]


def copy_groups(sorter: CopySorter, catalog: Catalog) -> Iterator[Group]:
    for copies in (each for each in sorter.copied() if each.extras):
        first, *also = copies.staying
        items = [_item(catalog, first, _why_it_stays(first, copies))]
        items += (_item(catalog, shot, Role.HAS_MORE) for shot in also)
        for shot, kept in copies.extras.items():
            keeper = next(each for each in copies.staying if kept[shot.main] in each.stills)
            role = (
                Role.EXACT_COPY if kept[shot.main].digest == shot.main.digest else Role.LESSER_COPY
            )
            if sorter.places.is_listed(shot.main.path):
                items.append(replace(_item(catalog, shot, role), keeper=keeper))
        yield Group(Kind.COPIES, tuple(items))


def other_groups(
    found: AlbumFiles, sorter: CopySorter, catalog: Catalog, loader: AlbumLoader
) -> Iterator[Group]:
    """Retakes and junk. Neither holds a withheld photo, and no photo is in both."""
    album = loader.load(found.read_with(with_videos=False), with_resaves=True, for_picking=False)
    taken = set()
    for best, retakes in bursts_in(found, catalog, loader):
        items = []
        for photo, copies in zip((best, *retakes), sorter.of((best, *retakes)), strict=True):
            for shot in copies.staying[:1]:
                is_valued = is_starred(photo) or len(shot.stills) > 1
                role = (
                    Role.BEST_RETAKE
                    if photo is best
                    else Role.VALUED_RETAKE
                    if is_valued
                    else Role.RETAKE
                )
                items.append(_item(catalog, shot, role))
        if len(items) > 1:
            taken |= {item.shot for item in items}
            yield Group(Kind.RETAKES, tuple(items))
    junk = {p: why for p, why in junk_in(album) if not p.is_withheld and p.digest in catalog.shots}
    shots = {
        s: why
        for why, each in zip(junk.values(), sorter.of(junk), strict=True)
        for s in each.staying
    }
    for why, some in groupby(sorted(shots, key=shots.__getitem__), shots.__getitem__):
        items = [replace(_item(catalog, s, Role.JUNK), junk=why) for s in some if s not in taken]
        for at in range(0, len(items), _JUNK_IN_A_ROW):
            yield Group(Kind.JUNK, tuple(items[at : at + _JUNK_IN_A_ROW]))


def _item(catalog: Catalog, shot: Shot, role: Role) -> Item:
    main = shot.main
    width, height = main.header.width, main.header.height
    return Item(
        shot, replace(catalog.owners[main.path], path=main.path, width=width, height=height), role
    )


def _why_it_stays(keeper: Shot, copies: Copies) -> Role:
    def facts(shot: Shot) -> tuple[object, ...]:
        header = shot.main.header
        is_dated = any(stamp.source is DateSource.EXIF for stamp in header.stamps)
        return len(shot.files), is_dated, header.position, marks_of([shot])

    if all(shot.main.header.width < keeper.main.header.width for shot in copies.extras):
        return Role.LARGEST
    if any(facts(shot) != facts(keeper) for shot in copies.extras):
        return Role.MOST_COMPLETE
    is_same = all(shot.main.digest == keeper.main.digest for shot in copies.extras)
    return Role.SAME_AS_OTHERS if is_same else Role.SOURCE
