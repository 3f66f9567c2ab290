"""What a photo is: its files, its exact, retagged and re-saved copies, and the marks of them all.

The catalog knows a shot's files and their exact copies. The rest is decided here, for every
command, before any filter.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter

import numpy as np

from albumtool.photos import names
from albumtool.photos.columns import column, some
from albumtool.photos.companions import LONGEST_LIVE
from albumtool.photos.export_parts import as_one_export
from albumtool.photos.find import in_path_order
from albumtool.photos.frame_verdict import Verdict
from albumtool.photos.marks import marks_of, merged
from albumtool.photos.metadata.facts import DateSource
from albumtool.photos.photo import (
    Catalog,
    Omission,
    Photo,
    Video,
    order_taken,
    stills_of,
    videos_of,
)
from albumtool.photos.shots import Shot, Still
from albumtool.signals.copies.candidates import are_two_frames, candidates
from albumtool.signals.copies.evidence import Evidence, Pair

_ROUNDS = 3
_GUESSED = (None, DateSource.NAME, DateSource.FOLDER)


@dataclass(slots=True, eq=False)
class _Twins:
    """Photos that share picture data, and so need no comparing."""

    photos: list[Photo]
    still: Still  # which stands for their picture
    is_derived: bool = False  # it was made from another photo's picture


def identified(catalog: Catalog, evidence: Evidence, among: Iterable[Photo] = ()) -> Catalog:
    """`catalog` with its `resaves`, and with each photo as its copies mark it.

    If only some photos are `among` those to be used, the others are not looked at.
    """
    shots = catalog.shots
    twins = _by_picture_data([*among] or [*catalog.media], shots)
    pictures = {still: each for each in twins for still in _pictures(each, shots)}
    families, alike = _families(pictures, shots, evidence)
    related = {each for family in families for each in family}
    families += ([each] for each in twins if len(each.photos) > 1 and each not in related)

    now: dict[str, Photo] = {}
    resaves: dict[str, str] = {}
    for family in families:
        members = [(photo, each) for each in family for photo in each.photos]
        members.sort(key=lambda member: _standing(member[0], member[1], shots), reverse=True)
        original, *copies = (photo for photo, _ in members)
        now |= {photo.digest: photo for photo in _as_one(original, copies, shots)}
        resaves |= {copy.digest: original.digest for copy in copies}

    # In doubt a photo is hidden: also if a hidden one only comes close to being its copy.
    hidden = {p.digest for a, b in alike if _is_hidden(a, shots) for p in b.photos}
    hidden = {resaves.get(digest, digest) for digest in hidden}
    if not (now or hidden or catalog.videos):
        return catalog
    media = [now.get(each.digest, each) for each in catalog.media]
    media = [
        replace(p, private=True) if resaves.get(p.digest, p.digest) in hidden else p for p in media
    ]
    media = sorted(_with_their_videos_hidden(media, shots), key=order_taken)
    return replace(catalog, photos=stills_of(media), videos=videos_of(media), resaves=resaves)


def without_resaves(catalog: Catalog) -> Catalog:
    """The original wins: the files of its copies are left out, and name it."""
    if not catalog.resaves:
        return catalog
    involved = {*catalog.resaves, *catalog.resaves.values()}
    rows = [row for row, each in enumerate(column(catalog.media, "digest")) if each in involved]
    every = {photo.digest: photo for photo in some(catalog.media, rows)}
    originals = [row for digest, row in catalog.places.items() if digest not in catalog.resaves]
    kept_for = {every[copy].path: every[own].path for copy, own in catalog.resaves.items()}
    files = {p: kept_for[own] for p, own in catalog.unused_versions.items() if own in kept_for}
    for copy in map(every.__getitem__, catalog.resaves):
        files |= dict.fromkeys((copy.path, *copy.companions), kept_for[copy.path])
    unused = (
        Omission(path, f"{'a' if path in kept_for else 'belongs to a'} re-saved copy of {own}")
        for path, own in files.items()
        if path not in catalog.unused_versions
    )
    return replace(
        catalog,
        photos=some(catalog.photos, originals),
        videos=tuple(video for video in catalog.videos if video.digest not in catalog.resaves),
        left_out=in_path_order((*catalog.left_out, *unused)),
        unused_versions={**catalog.unused_versions, **files},
        resaves={},
    )


Shots = Mapping[str, Sequence[Shot]]


def _by_picture_data(photos: list[Photo], shots: Shots) -> list[_Twins]:
    """In an order that no name affects. A retagged copy of a photo's RAW file is that photo too."""
    by_picture: dict[object, _Twins] = {}
    every = []
    photos.sort(key=attrgetter("digest"))
    for photo in sorted(photos, key=lambda photo: len(shots[photo.digest][0].stills), reverse=True):
        main, *others = shots[photo.digest][0].stills
        if (twins := by_picture.get(picture := _picture(main))) is None:
            every.append(twins := by_picture.setdefault(picture, _Twins([], main)))
        elif picture == _picture(twins.still) and main.header.turn > twins.still.header.turn:
            twins.still = main
        twins.photos.append(photo)
        for still in others:
            by_picture.setdefault(_picture(still), twins)
    return every


def _picture(still: Still) -> object:
    return still.header.picture or still.digest, still.header.width * still.header.height


def _pictures(twins: _Twins, shots: Shots) -> Iterator[Still]:
    """Those that a re-save could have been made from: its own, and that before an edit."""
    if not isinstance(twins.photos[0], Video):
        yield twins.still
        if twins.still.name.edited:
            stills = shots[twins.photos[0].digest][0].stills
            yield from [still for still in stills if not still.name.edited][:1]


def _families(
    pictures: Mapping[Still, _Twins], shots: Shots, evidence: Evidence
) -> tuple[list[list[_Twins]], list[tuple[_Twins, _Twins]]]:
    """Those that hold one frame; and in both orders, all pairs that look alike.

    Each copy is joined to an original that it was compared with, and so never by a chain.
    """
    if len(pictures) < 2:
        return [], []
    is_hidden = np.array([_is_hidden(twins, shots) for twins in pictures.values()])
    pairs = candidates([*pictures], is_hidden, evidence)
    verdicts: dict[Pair, Verdict] = {}
    asked: set[frozenset[Still]] = set()
    originals: dict[_Twins, _Twins] = {}
    for _ in range(_ROUNDS):
        pairs = [(a, b) for a, b in pairs if pictures[a] is not pictures[b]]
        asked.update(map(frozenset, pairs))
        verdicts |= {pair: said for pair, said in evidence.verdicts(pairs).items() if said}
        matches = _matches(verdicts, pictures)
        originals = _originals(matches, shots)
        # A photo with many copies was compared with only the nearest of them.
        ends = (
            (originals[a], end) for a in matches for b in matches[a] for end in (b, originals[b])
        )
        new = {
            frozenset((a.still, b.still)): (a.still, b.still)
            for a, b in ends
            if originals[b] is not a
        }
        pairs = [p for key, p in new.items() if key not in asked and not are_two_frames(*p)]
        if not pairs:
            break
    families = defaultdict(list)
    for each, original in originals.items():
        families[original].append(each)
    alike = [(pictures[a], pictures[b]) for a, b in verdicts]
    return [*families.values()], alike + [(b, a) for a, b in alike]


def _matches(
    verdicts: Mapping[Pair, Verdict], pictures: Mapping[Still, _Twins]
) -> dict[_Twins, list[_Twins]]:
    """Also notes which were made from another. A copy with its frame's time is of no other."""
    same = [pair for pair, verdict in verdicts.items() if verdict.is_one_frame]
    timed = [pair for pair in same if all(still.header.taken for still in pair)]
    retimed = {pair for pair in timed if len({_second(still) for still in pair}) > 1}
    settled = {still for pair in timed if pair not in retimed for still in pair}
    matches = defaultdict(list)
    for pair in same:
        if pair in retimed and not settled.isdisjoint(pair):
            continue
        for (a, b), verdict in ((pair, verdicts[pair]), (pair[::-1], verdicts[pair].swapped)):
            matches[pictures[a]].append(pictures[b])
            if b is pictures[b].still and (
                verdict is Verdict.FIRST_IS_SOURCE or a is not pictures[a].still
            ):
                pictures[b].is_derived = True
    return matches


def _second(still: Still) -> tuple[int, ...]:
    return still.header.taken.timetuple()[:6] if still.header.taken else ()


def _originals(matches: Mapping[_Twins, list[_Twins]], shots: Shots) -> dict[_Twins, _Twins]:
    def standing(twins: _Twins) -> tuple[object, ...]:
        return max(_standing(photo, twins, shots) for photo in twins.photos)

    originals: dict[_Twins, _Twins] = {}
    for twins in sorted(matches, key=standing, reverse=True):
        if originals.setdefault(twins, twins) is twins:
            originals |= {other: twins for other in matches[twins] if other not in originals}
    return originals


def _standing(photo: Photo, twins: _Twins, shots: Shots) -> tuple[object, ...]:
    """The highest of a photo's copies stands for it."""
    own = shots[photo.digest]
    header = own[0].main.header
    is_native = any(still.name.suffix in names.RAW | names.HEIF for still in own[0].stills)
    return (
        not marks_of(own).withdrawn,
        not twins.is_derived and _picture(own[0].main) == _picture(twins.still),
        own[0].main.name.edited,
        is_native,
        photo.camera is not None or header.taken is not None,
        photo.width * photo.height,
        header.turn > 1,
        (header.taken is not None) + (photo.latitude is not None) + len(photo.companions),
        photo.digest,
    )


def _is_hidden(twins: _Twins, shots: Shots) -> bool:
    return any(photo.private and marks_of(shots[photo.digest]).hidden for photo in twins.photos)


def _as_one(original: Photo, copies: Sequence[Photo], shots: Shots) -> Iterator[Photo]:
    """The original gains what its copies know, and all are withheld if one is."""
    own = [marks_of(shots[photo.digest]) for photo in (original, *copies)]
    # People archive a chat app's copy because they have the photo.
    marks = replace(merged(own), archived=original.archived)
    dated = next((p for p in (original, *copies) if p.dated_by not in _GUESSED), None)
    dated = dated or next((p for p in (original, *copies) if p.taken), original)
    placed = next((p for p in (original, *copies) if p.latitude is not None), original)
    yield replace(
        original,
        **{name: getattr(dated, name) for name in ("taken", "moment", "dated_by", "known_to")},
        latitude=placed.latitude,
        longitude=placed.longitude,
        **marks.fields,
    )
    for copy, said in zip(copies, own[1:], strict=True):
        yield replace(
            copy, **replace(marks, archived=said.archived, withdrawn=said.withdrawn).fields
        )


def _with_their_videos_hidden(media: list[Photo], shots: Shots) -> Iterator[Photo]:
    """A short video that no still has claimed is private if it may be a private Live Photo's."""

    def keys(still: Still) -> Collection[object]:
        name = as_one_export(still.folder), names.unnumbered(still.name.shot)
        return {name, still.header.live_id, still.header.picture} - {""}

    private = [shot for photo in stills_of(media) if photo.private for shot in shots[photo.digest]]
    suspect = {key for shot in private for still in shot.media for key in keys(still)}
    for each in media:
        is_short = suspect and isinstance(each, Video) and each.seconds <= LONGEST_LIVE
        if is_short and any(not suspect.isdisjoint(keys(shot.main)) for shot in shots[each.digest]):
            each = replace(each, private=True)
        yield each
