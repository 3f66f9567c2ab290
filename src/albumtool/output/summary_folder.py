"""`summarize --out`: a new summary takes the place of the old one, and nothing is lost.

Every new file is first finished under a hidden name, so a failure leaves the old summary whole.
Then the manifest announces them, they get their names, the old files go, and the manifest is
written again. A run that is killed in between leaves a manifest that covers both summaries.
"""

import dataclasses
import heapq
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from albumtool.errors import AlbumtoolError, PhotoError
from albumtool.output.copies import Mode, Recipe, SidecarStyle, Wanted
from albumtool.output.destination import (
    Destination,
    Reusable,
    explained,
    open_destination,
)
from albumtool.output.file_names import Names, folded, safe_name
from albumtool.output.manifest import File, Item, Manifest
from albumtool.photos.records import Photo
from albumtool.progress import SILENT, Progress


@contextmanager
def open_summary_folder(
    out: Path,
    album: Path | Sequence[Path],
    *,
    mode: Mode = "copy",
    xmp: SidecarStyle | None = None,
    replace: bool = False,
    dry_run: bool = False,
    progress: Progress = SILENT,
) -> Iterator["SummaryFolder"]:
    """Check and lock `out` for the summary of `album`, a folder or a list of files."""
    with open_destination(out, album, "summary", link=mode == "link", dry_run=dry_run) as place:
        with explained(out):
            same_album = _holds_summary_of(place, album)
            if place.manifest and not same_album and not replace:
                raise AlbumtoolError(
                    f"{out} holds the summary of another album "
                    f"({place.manifest.album or 'a list of paths'}). "
                    "Choose another folder, or add --replace."
                )
            folder = SummaryFolder(place, Recipe(mode, xmp, progress), same_album, dry_run)
        yield folder


@dataclass(frozen=True)
class _Plan:
    """One pick: the files that it already has, and those to be made."""

    photo: Photo
    item: Item
    wanted: tuple[Wanted, ...]
    path: Path


class SummaryFolder:
    present: frozenset[str]  # digests of the earlier picks that are still in the folder
    deleted: frozenset[str]  # and of those that the user took out, over successive refills
    size: int  # how many picks the album's last summary had, or 0

    def __init__(self, place: Destination, recipe: Recipe, same_album: bool, dry_run: bool) -> None:
        self._place = place
        self._recipe = recipe
        self._progress = recipe.progress
        self._dry_run = dry_run
        self._look(same_album)

    def require_space(self, sizes: Sequence[int], k: int) -> None:
        """Fail now if not even the `k` smallest of the album's files could fit."""
        if self._recipe.mode == "copy":
            reusable = sum(f.size for item in self._old for f in item.files if f.form == "copy")
            with explained(self._place.path):
                self._place.require_space(sum(heapq.nsmallest(k, sizes)) - reusable)

    def write(self, photos: Sequence[Photo], event: str, *, refill: bool = False) -> list[Path]:
        """Make `photos`, given in the order taken, the folder's summary. Returns their copies.

        `event` is the sidecars' keyword. With `refill`, `deleted` is remembered, and a pick that
        the user edited or renamed stands for its photo as it is.
        """
        deleted = self.deleted - {photo.digest for photo in photos} if refill else frozenset()
        with explained(self._place.path):
            plans, former = self._plan(photos, event, refill)
            reusable = self._place.reusable(former)
            self._place.require_space(
                self._place.space_for([each for plan in plans for each in plan.wanted], reusable)
            )
            if self._dry_run:
                for item in former:
                    self._place.must_stay(item, self._progress)
            else:
                self._carry_out(plans, former, reusable, tuple(sorted(deleted)))
                self._look(same_album=True)
        return [plan.path for plan in plans]

    def _look(self, same_album: bool) -> None:
        """Compare the manifest with what the folder holds now."""
        place = self._place
        manifest = place.manifest or Manifest("summary", "")
        items = [place.arrived(item) for item in manifest.items]
        # After a kill one name can be listed twice; the newer file has it if it arrived.
        current = {file.name for item in items if item.role == "pick" for file in item.files}
        self._old: list[Item] = []
        self._renamed: dict[str, tuple[Item, Path]] = {}
        present, deleted = set(), set(manifest.deleted)
        pictures = (item.picture for item in items if item.role == "pick")
        lost = [file for file in pictures if file and not place.status(file.name)]
        listed_names = {file.name for item in items for file in item.files}
        others = (name for name in self._names() if name not in listed_names and name[0] != ".")
        renamed = place.by_content(others, lost)
        for listed, item in zip(manifest.items, items, strict=True):
            pick = item.role == "pick"
            files = [file for file in item.files if pick or file.name not in current]
            there = _with(item, [file for file in files if place.status(file.name)])
            if there.files:
                self._old.append(there)
            if not pick:
                continue
            if there.picture or any(file.name == item.main for file in listed.pending):
                present.add(item.photo)
            elif item.picture and (names := renamed.get(item.picture.content)):
                present.add(item.photo)
                self._renamed[item.photo] = (item, place.path / names[0])
            else:
                deleted.add(item.photo)
        self.size = sum(item.role == "pick" for item in items) if same_album else 0
        self.present = frozenset(present if same_album else ())
        self.deleted = frozenset(deleted - present if same_album else ())

    def _names(self) -> list[str]:
        return os.listdir(self._place.path) if self._place.path.exists() else []

    def _plan(
        self, photos: Sequence[Photo], event: str, refill: bool
    ) -> tuple[list[_Plan], list[Item]]:
        """What each pick needs, and the old files that belong to no pick."""
        place = self._place
        old = list(self._old)
        leaving = {f.name for item in old if not place.reasons_to_stay(item) for f in item.files}
        names = Names(name for name in self._names() if name not in leaving)
        earlier: dict[str, list[Item]] = {}
        for item in old:
            earlier.setdefault(item.photo, []).append(item)

        width = max(2, len(str(len(photos))))
        plans = []
        taken_over: set[str] = set()
        for number, photo in enumerate(photos, 1):
            wish = safe_name(f"{number:0{width}}_{photo.path.stem}")
            with _about(photo.path):
                wanted = self._recipe.files(photo, [event], highlight=True)
            candidates = earlier.get(photo.digest, [])
            plan = self._as_the_user_left_it(photo, candidates) if refill else None
            plan = plan or self._in_place(photo, wish, wanted, candidates)
            if plan:
                names.add(plan.item.stem)
            else:
                stem = names.claim(wish)
                item = Item(photo.digest, "pick", stem, stem + wanted[0].file.name, ())
                named = tuple(each.under(stem) for each in wanted)
                plan = _Plan(photo, item, named, place.path / item.main)
            taken_over.update(file.name for file in plan.item.files)
            plans.append(plan)

        rest = (_with(item, [f for f in item.files if f.name not in taken_over]) for item in old)
        return plans, [dataclasses.replace(item, role="former") for item in rest if item.files]

    def _as_the_user_left_it(self, photo: Photo, earlier: list[Item]) -> _Plan | None:
        if photo.digest in self._renamed:
            item, path = self._renamed[photo.digest]
            return _Plan(photo, item, (), path)
        for item in earlier:
            edited = not all(map(self._place.is_unedited, item.files))
            if item.role == "pick" and item.picture and edited:
                return _Plan(photo, item, (), self._place.path / item.main)
        return None

    def _in_place(
        self, photo: Photo, wish: str, wanted: list[Wanted], earlier: list[Item]
    ) -> _Plan | None:
        """The plan for a photo whose unedited copy already has the right name."""
        place = self._place
        for item in earlier:
            named = [each.under(item.stem) for each in wanted]
            if (
                (item.stem == wish or item.stem.startswith(f"{wish} ("))
                and item.main == named[0].file.name
                and item.picture
                and item.picture.content == named[0].file.content
                and place.is_unedited(item.picture)
            ):
                break
        else:
            return None
        have = {folded(file.name): file for file in item.files}
        keep, missing = [], []
        for each in named:
            file = have.pop(folded(each.file.name), None)
            if file and place.is_unedited(file) and file.content == place.content(each.file):
                keep.append(file.standing_for(each.file))
            elif file and (reason := place.reason_to_stay(file)):
                self._progress.warn(f"Kept {place.path / file.name}: {reason}.")
                keep.append(file)
            elif not file and place.status(each.file.name):
                self._progress.warn(f"Kept {place.path / each.file.name}: it is not albumtool's.")
            else:
                missing.append(each)
        for file in have.values():
            if reason := place.reason_to_stay(file):
                self._progress.warn(f"Kept {place.path / file.name}: {reason}.")
                keep.append(file)
        item = dataclasses.replace(item, role="pick", files=tuple(keep))
        return _Plan(photo, item, tuple(missing), place.path / item.main)

    def _carry_out(
        self,
        plans: list[_Plan],
        former: list[Item],
        reusable: Reusable,
        deleted: tuple[str, ...],
    ) -> None:
        place = self._place
        partials: dict[str, Path] = {}
        picks = []
        for done, plan in enumerate(plans):
            self._progress.advance("Copying", done, len(plans))
            made = []
            for wanted in plan.wanted:
                partial = partials[wanted.file.name] = place.partial()
                with _about(wanted.file.source.path if wanted.file.source else plan.photo.path):
                    made.append(place.prepare(wanted, partial, reusable))
            picks.append(dataclasses.replace(plan.item, pending=tuple(made)))
        self._progress.advance("Copying", len(plans), len(plans))

        if partials or any(not place.reasons_to_stay(item) for item in former):
            place.save(Manifest("summary", place.album, (*picks, *former), deleted))
        in_the_way = {folded(file.name): file for item in former for file in item.files}
        for name, partial in partials.items():
            if file := in_the_way.get(folded(name)):
                place.remove(file)
            place.place(partial, name)

        overwritten = set(map(folded, partials))
        staying = []
        for item in former:
            item = _with(item, [f for f in item.files if folded(f.name) not in overwritten])
            if not place.must_stay(item, self._progress):
                item = _with(item, [file for file in item.files if not place.remove(file)])
            if item.files:
                staying.append(item)
        picks = [_with(item, item.files + item.pending) for item in picks]
        place.save(Manifest("summary", place.album, (*picks, *staying), deleted))


def _holds_summary_of(place: Destination, album: Path | Sequence[Path]) -> bool:
    """Whether the old summary came from this path, or most of its originals are in this album."""
    manifest = place.manifest
    if manifest is None:
        return False
    if manifest.album and manifest.album == place.album:
        return True
    picks = [item for item in manifest.items if item.role == "pick"]
    sources = [
        file.source
        for item in picks
        for file in item.files + item.pending
        if file.name == item.main and file.source
    ]
    if isinstance(album, Path) and manifest.album and os.path.exists(manifest.album):
        # The old album is still there: this is the same only if it is a copy, not its parent.
        found = sum(
            place.originals.is_at(album / Path(source.path).relative_to(manifest.album), source)
            for source in sources
            if Path(source.path).is_relative_to(manifest.album)
        )
    else:
        found = sum(map(place.originals.in_album, sources))
    return 2 * found > len(sources) or not manifest.items


def _with(item: Item, files: Sequence[File]) -> Item:
    in_order = sorted(files, key=lambda file: file.name)
    return dataclasses.replace(item, files=tuple(in_order), pending=())


@contextmanager
def _about(original: Path | str) -> Iterator[None]:
    try:
        yield
    except PhotoError as error:
        raise AlbumtoolError(
            f"Cannot copy {original}: {error}. The output is as it was; run the command again."
        ) from error
