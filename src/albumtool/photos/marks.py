"""What the owner said of a shot, and what that means for a photo that has several."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from albumtool.photos.metadata.facts import Facts
from albumtool.photos.shots import Shot


@dataclass(frozen=True, slots=True)
class Marks:
    stars: int = 0
    favourite: bool = False
    archived: bool = False
    rejected: bool = False
    hidden: bool = False
    unread: bool = False
    deleted: bool = False
    withdrawn: bool = False  # deleted, or kept out of the gallery; said of this copy alone

    @property
    def fields(self) -> dict[str, Any]:
        """Those of a `Photo`."""
        return {
            "stars": self.stars,
            "favourite": self.favourite,
            "archived": self.archived,
            "rejected": self.rejected,
            "private": self.hidden or self.withdrawn,
            "marks_unread": self.unread,
        }


UNMARKED = Marks()


def marks_of(shots: Sequence[Shot]) -> Marks:
    """Of the copies of one photo."""
    return _of_one(shots[0]) if len(shots) == 1 else merged([*map(_of_one, shots)])


def merged(copies: Sequence[Marks]) -> Marks:
    """What any copy says counts, but deleting one copy does not delete the photo."""
    return Marks(
        stars=max(filter(None, (each.stars for each in copies)), default=0),
        favourite=any(each.favourite for each in copies),
        archived=any(each.archived for each in copies),
        rejected=any(each.rejected for each in copies),
        hidden=any(each.hidden for each in copies),
        unread=any(each.unread for each in copies),
        deleted=all(each.deleted for each in copies),
        withdrawn=all(each.withdrawn for each in copies),
    )


def _of_one(shot: Shot) -> Marks:
    """A sidecar overrules what is embedded, and among its files the best rating counts."""
    headers = [still.header for still in shot.stills]
    if not shot.sidecars and not any(header.stars or header.rejected for header in headers):
        return UNMARKED
    # Rejecting one of a file's versions does not reject the file.
    spared = {facts.version_of for facts in shot.sidecars if not _rejects(facts)} - {""}
    said = [f for f in shot.sidecars if not (_rejects(f) and f.version_of in spared)]
    ratings = [facts.stars for facts in said if facts.stars is not None]
    stars = max(filter(None, ratings or (header.stars for header in headers)), default=0)
    flags = [facts.rejected for facts in said if facts.rejected is not None]
    deleted = any(facts.deleted or facts.trashed for facts in said)
    return Marks(
        stars=stars,
        favourite=any(facts.favourite for facts in said),
        archived=any(facts.archived for facts in said),
        rejected=stars < 0 or any(flags or (header.rejected for header in headers)),
        hidden=any(facts.hidden for facts in said),
        unread=any(facts.unread for facts in said),
        deleted=deleted,
        withdrawn=deleted or any(facts.no_media for facts in said),
    )


def _rejects(facts: Facts) -> bool:
    return facts.stars == -1 or bool(facts.rejected)
