"""Which of a photo's copies could be deleted without loss. In doubt, both stay."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path

from albumtool.photos.describing import camera_of, timing_of
from albumtool.photos.frame_verdict import Verdict
from albumtool.photos.marks import marks_of
from albumtool.photos.metadata.dates import seconds_between
from albumtool.photos.metadata.facts import DateSource, KnownTo, Stamp
from albumtool.photos.metadata.folder_names import in_folder
from albumtool.photos.shots import Shot, Still
from albumtool.signals.copies.evidence import Evidence
from albumtool.signals.copies.whereabouts import Whereabouts

_SAME_PLACE = 1e-4  # degrees, or 11 metres; apps round a position
_BEST_TRIED, _TWINS_TRIED = 2, 20  # as keepers for one file; only the first need their pixels
_PARTS = {KnownTo.TIME: 6, KnownTo.DAY: 3, KnownTo.MONTH: 2}


@dataclass
class Copies:
    """The shots that hold one photo."""

    staying: list[Shot] = field(default_factory=list)  # the best first
    # Each extra, with the file that stays for each of its pictures and clips.
    extras: dict[Shot, dict[Still, Still]] = field(default_factory=dict)


class ExtraFinder:
    def __init__(
        self, evidence: Evidence, places: Whereabouts, digest: Callable[[Path], str | None]
    ) -> None:
        self._evidence, self._places, self._digest = evidence, places, digest

    def sort(self, families: Sequence[Sequence[Sequence[Shot]]]) -> Iterator[Copies]:
        """A family is a photo's sets of exact copies, with the original's first."""
        mixed = [[copies[0].main for copies in family] for family in families if len(family) > 1]
        self._evidence.holdings(still for stills in mixed for still in stills if _is_a_still(still))
        return map(self._sorted, families)

    def _sorted(self, family: Sequence[Sequence[Shot]]) -> Copies:
        best = family[0][0].main.header
        shots = self._places.taking_part([shot for copies in family for shot in copies])
        movable = self._places.free_to_go(shots)

        def worth(shot: Shot) -> tuple[object, ...]:
            header, marks = shot.main.header, marks_of([shot])
            stamp, known = timing_of([shot])
            facts = stamp, known.position, marks.stars > 0, marks.favourite, marks.hidden
            held = self._evidence.holdings(
                [shot.main] if len(family) > 1 and _is_a_still(shot.main) else []
            )
            return (
                not (marks.withdrawn or marks.rejected or self._places.is_linked(shot)),
                (header.picture, header.turn) == (best.picture, best.turn),
                header.width * header.height,
                len(shot.files) + sum(map(bool, facts)) + sum(len(h.notes) for h in held.values()),
                shot not in movable,
                any(map(in_folder, Path(shot.main.folder, "x").parents[:2])),
            )

        copies, staying_by_picture = Copies(), defaultdict[str, list[Shot]](list)
        for shot in sorted(shots, key=worth, reverse=True):
            twins = staying_by_picture[shot.main.header.picture]
            keepers = [*dict.fromkeys(copies.staying[:_BEST_TRIED] + twins[:_TWINS_TRIED])]
            keepers = keepers if shot in movable else []
            if files := next(filter(None, (self._kept_for(k, shot) for k in keepers)), None):
                copies.extras[shot] = files
            else:
                copies.staying.append(shot)
                twins.append(shot)
        return copies

    def _kept_for(self, keeper: Shot, extra: Shot) -> dict[Still, Still] | None:
        """The keeper's file for each of the extra's, if it has all that the extra has."""
        if not (self._places.may_stay_for(keeper, extra) and _knows_as_much(keeper, extra)):
            return None
        if extra.extras:  # sidecars and a Live Photo's video
            digests = set(map(self._digest, extra.extras))
            if None in digests or not digests <= set(map(self._digest, keeper.extras)):
                return None
        files = {}
        for still in (*extra.stills, *extra.clips):
            same = (each for each in (*keeper.stills, *keeper.clips) if each.digest == still.digest)
            better = (each for each in keeper.stills if self._has_all_of(each, still))
            if (kept := next(same, None) or next(better, None)) is None:
                return None
            files[still] = kept
        return files

    def _has_all_of(self, keeper: Still, extra: Still) -> bool:
        held = self._evidence.holdings(filter(_is_a_still, (keeper, extra)))
        if len(held) < 2 or not held[extra].are_within(held[keeper]):
            return False
        ours, theirs = keeper.header, extra.header
        if ours.picture == theirs.picture:
            has_colours = held[extra].profile in ("", held[keeper].profile)
            return has_colours and theirs.turn in (1, ours.turn)
        if not held[extra].is_plain or ours.width * ours.height < theirs.width * theirs.height:
            return False
        verdict = self._evidence.verdicts([(keeper, extra)]).get((keeper, extra))
        return verdict in (Verdict.EQUAL, Verdict.FIRST_IS_SOURCE)


def _is_a_still(still: Still) -> bool:
    return still.header.seconds is None


def _knows_as_much(keeper: Shot, extra: Shot) -> bool:
    """Its marks, camera, position and date."""
    ours, theirs = marks_of([keeper]), marks_of([extra])
    (date, known), (other_date, other) = timing_of([keeper]), timing_of([extra])
    places = zip(known.position or (1e3, 1e3), other.position or (), strict=False)
    return (
        not (ours.deleted or theirs.unread)
        and ours.withdrawn <= theirs.withdrawn
        and ours.rejected == theirs.rejected  # people delete what they have rejected
        and theirs.stars in (0, ours.stars)
        and theirs.favourite <= ours.favourite
        and theirs.archived <= ours.archived
        and theirs.hidden <= ours.hidden
        and camera_of([extra]) in (None, camera_of([keeper]))
        and all(abs(a - b) <= _SAME_PLACE for a, b in places)
        and (other_date is None or (date is not None and _tells(date, other_date)))
    )


def _tells(ours: Stamp, theirs: Stamp) -> bool:
    """Whether `theirs` adds nothing to `ours`."""
    if theirs.source is DateSource.NAME and ours.source not in (DateSource.NAME, DateSource.FOLDER):
        # A chat app names its copy for the day on which it arrived.
        return timedelta(seconds=seconds_between(theirs.time, ours.time)) > -timedelta(days=1)
    parts = _PARTS[theirs.known_to]
    return (
        _PARTS[ours.known_to] >= parts
        and ours.time.timetuple()[:parts] == theirs.time.timetuple()[:parts]
        and theirs.time.utcoffset() in (None, ours.time.utcoffset())
    )
