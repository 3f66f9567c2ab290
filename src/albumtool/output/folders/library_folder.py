"""`organize --out`: a folder per event, fed by any sources and kept up to date from run to run."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache
from pathlib import Path

from msgspec.structs import replace

from albumtool.errors import UsageError
from albumtool.indexing.cache import Cache
from albumtool.library.filing import (
    EVERYDAY,
    SCREENSHOTS,
    UNDATED,
    FolderContents,
    Written,
    WrittenFolder,
)
from albumtool.output.folders.adoption import adopt
from albumtool.output.folders.apply import changes_of
from albumtool.output.folders.comparison import without_copy
from albumtool.output.folders.desire_library import EARLIER, UNREADABLE, LibraryDesire
from albumtool.output.folders.diff import Plan
from albumtool.output.folders.disk import Disk
from albumtool.output.folders.file_names import Names, safe_name
from albumtool.output.folders.manifest import VERSION, Folder, Manifest, read_manifest, spanning
from albumtool.output.folders.observe import follow_retagged
from albumtool.output.folders.opening import explained
from albumtool.output.folders.origins import remember_library
from albumtool.output.folders.output import Output, open_output
from albumtool.output.folders.sources import Given
from albumtool.output.folders.wanted import CopyOptions, FileChooser, SidecarStyle
from albumtool.photos.inventory import Entry, every_file
from albumtool.photos.names import PRIVATE_FOLDER
from albumtool.photos.photo import Omission, Photo
from albumtool.progress import SILENT, Progress
from albumtool.results import FileChange, WhyMissing
from albumtool.system.paths import folder_of, real_prefix
from albumtool.system.spelling import folded

_RESERVED = (EVERYDAY, UNDATED, SCREENSHOTS, PRIVATE_FOLDER, UNREADABLE, EARLIER)
_NEAR_DAYS = range(-3, 4)


@dataclass(frozen=True)
class Changes:
    """What a run did, or in a dry run would do. Contents are named by digest."""

    files: tuple[FileChange, ...]
    new: frozenset[str]  # the photos and videos that it added
    skipped: tuple[Omission, ...]  # originals that could not be copied
    uncopied: Mapping[str, WhyMissing]  # those whose copy the user changed


def earlier_sources(out: Path) -> list[Path]:
    """The folders that were organized into `out`."""
    manifest = read_manifest(out)
    if manifest is None or manifest.kind != "library" or not manifest.all_sources:
        raise UsageError(f"{out} knows of no source yet; give the folders to organize")
    return [*map(Path, manifest.all_sources)]


@contextmanager
def open_library_folder(
    out: Path,
    library: Given,
    cache: Cache,
    *,
    link: bool = False,
    xmp: SidecarStyle | None = None,
    regroup: bool = False,
    dry_run: bool = False,
    progress: Progress = SILENT,
) -> Iterator["LibraryFolder"]:
    """Check and lock `out`. Read the library afterwards: the manifest now lists moved copies."""
    options = CopyOptions("link" if link else "copy", xmp, True, progress)
    with open_output(out, library, "library", cache, options, dry_run) as output:
        if not dry_run:
            remember_library(output.path, cache, progress)
            if not output.is_new:
                with explained(out):
                    output.save(output.ledger.manifest)
        yield LibraryFolder(output, regroup)


class LibraryFolder:
    def __init__(self, output: Output, regroup: bool) -> None:
        self._output, self._ledger, self._regroup = output, output.ledger, regroup
        self._disk = disk = output.ledger.disk
        self.path, self.digests = output.path, disk.digests
        self._fingerprints: Mapping[str, str] = {}
        self._hidden_elsewhere: dict[str, tuple[str, ...]] = {}
        self._done = Plan()  # or in a dry run, foreseen

        folders = self._manifest.folders
        events = (folder for folder in folders if folder.holds == "event" and not folder.by_hand)
        ours = [folder.path for folder in events if regroup and folder.path == folder.name]
        top = {name.partition("/")[0] for name in (*disk.files, *(each.path for each in folders))}
        empty = [name for name in disk.folders if "/" not in name and name not in top]
        self._reusable_names = {folded(name): name for name in (*empty, *ours)}
        self._names = Names((*_RESERVED, *top.difference(ours)))

    @property
    def _manifest(self) -> Manifest:
        return self._ledger.manifest

    def written_files(self) -> set[Path]:
        """Their real paths, after the user's moves."""
        return {
            Path(self._disk.inside, f.name) for item in self._manifest.items for f in item.files
        }

    def require_space(self, sizes: Collection[int]) -> None:
        """Fail now if the files cannot fit. Until they are read, only its size tells an exact copy,
        or a file that is written already."""
        if self._output.options.mode == "copy":
            files = (file for item in self._manifest.items for file in item.files)
            self._output.require_space(sum({*sizes} - {f.size for f in files if f.form != "link"}))

    def written(self, photos: Sequence[Photo], fingerprints: Mapping[str, str]) -> Written:
        """What is filed here. Given the run's `photos`, and their fingerprints by digest, it knows
        those that were retagged."""
        ledger, self._fingerprints = self._ledger, fingerprints
        with explained(self.path):
            if self._output.is_new or any(item.adopted for item in self._manifest.items):
                adopt(ledger, photos)
            follow_retagged(ledger, photos, fingerprints)
        dated = {photo.digest for photo in photos if photo.taken}
        if (
            self._manifest.version < VERSION
        ):  # their dates come from reading more, not from the user
            items = (
                replace(item, dated=item.photo in dated and ledger.is_filed_as_undated(item))
                for item in self._manifest.items
            )
            ledger.manifest = replace(self._manifest, items=tuple(items))
        self._hidden_elsewhere = self._hidden_by_other_sources(photos)
        folders = {
            f.path: WrittenFolder(
                f.path,
                f.holds == "event",
                f.path != f.name,
                f.label or None,
                f.occasion or None,
                f.by_hand,
            )
            for f in self._manifest.folders
            if f.name != PRIVATE_FOLDER  # a photo that is private no more is filed afresh
        }
        filed = [item for item in self._manifest.items if item.role == "photo"]
        highlights = [item for item in self._manifest.items if item.role == "highlight"]
        present = {photo.digest for photo in photos}
        others, theirs = (
            Counter(
                item.home
                for item in items
                if item.photo not in present and item.main in self._disk.files
            )
            for items in (filed, highlights)
        )
        return Written(
            homes={
                item.photo: folders[item.home]
                for item in filed
                if item.home in folders
                and not (item.photo in dated and ledger.is_filed_as_undated(item))
            },
            highlights=frozenset((item.photo, item.home) for item in highlights),
            deleted=frozenset(i.photo for i in (*filed, *highlights) if ledger.is_deleted(i)),
            private=frozenset(self._hidden_elsewhere),
            absent={home: (others[home], theirs[home]) for home in others | theirs},
        )

    def _hidden_by_other_sources(self, photos: Sequence[Photo]) -> dict[str, tuple[str, ...]]:
        """Only the sources that hid a photo can show it again, whatever the others say."""
        ours = set(self._ledger.sources.folders)
        hidden = {
            key: item.hidden_by
            for item in self._manifest.items
            if not ours.issuperset(item.hidden_by)
            for key in filter(None, (item.photo, item.fingerprint))
        }
        return {
            photo.digest: by
            for photo in (photos if hidden else ())
            if not photo.private
            and (
                by := hidden.get(photo.digest)
                or hidden.get(self._fingerprints.get(photo.digest, ""))
            )
        }

    def copies_around(self, days: Collection[date], present: Collection[str]) -> list[Path]:
        """In the events on or near `days`, the copies of photos that are not `present`."""
        near = sorted({(day + timedelta(step)).isoformat() for day in days for step in _NEAR_DAYS})
        homes = set()
        for folder in self._manifest.folders:
            first, _, last = folder.days.partition("/")
            if folder.holds == "event" and bisect_left(near, first) < bisect_right(near, last):
                homes.add(folder.path)
        return [
            self.path / item.main
            for item in self._manifest.items
            if item.role == "photo" and item.home in homes and item.photo not in present
            if item.main in self._disk.files
        ]

    def unique_name(self, preferred: str) -> str:
        """A valid folder name for a new event. Call it once for each, in the order taken."""
        name = self._names.claim(safe_name(preferred))
        return self._reusable_names.get(folded(name), name)

    def write(
        self,
        folders: Sequence[FolderContents],
        unreadable: Sequence[Path] = (),
        read: Mapping[Path, str] | None = None,
    ) -> Changes:
        """`read` has the digests of the files that the run has read."""
        output, ledger = self._output, self._ledger
        filed = {item.photo for item in self._manifest.items if item.role == "photo"}
        with explained(self.path):
            desire = self._desire(folders, unreadable, read or {})
            if desire.skipped:
                ledger.sources.require()
            head = replace(
                self._manifest,
                album=ledger.sources.album,
                sources=tuple(
                    dict.fromkeys((*self._manifest.all_sources, *ledger.sources.folders))
                ),
                folders=tuple(desire.folders.values()),
            )
            plan = output.plan(desire.places({*(read or {}).values()}))
            uncopied = self._why_uncopied(plan) | desire.uncopied
            self._done = done = output.carry_out(plan, head)
        skipped = desire.skipped
        for place, wanted, reason in done.failed:
            is_picture = wanted.file.name == place.item.main and place.original
            source = Path(wanted.file.source.path if wanted.file.source else wanted.file.name)
            skipped.append(Omission(is_picture or desire.as_given(place, source), reason))
        added = (place.item for place, wanted in done.adds if wanted.file.name == place.item.main)
        return Changes(
            changes_of(done, self.path),
            frozenset(item.photo for item in added if item.role == "photo") - filed,
            tuple(dict.fromkeys(skipped)),
            uncopied,
        )

    def without_copy(self, originals: Sequence[Entry]) -> list[Entry]:
        """Those that have no identical real file here now, or would have none after a dry run."""
        is_foreseen = self._output.dry_run
        has_written = not is_foreseen and changes_of(self._done, self.path)
        there = (Disk(self.path, self.digests, deep=True) if has_written else self._disk).files
        copied, digests = set(), set()
        for wanted in (*self._done.current, *self._done.to_write):
            file, status = wanted.file, there.get(wanted.file.name)
            is_there = is_foreseen or (status and status.st_size == file.size)
            if is_there and file.form == "copy" and file.source and not wanted.is_as_it_is:
                copied.add((file.source.path, file.size, wanted.mtime_ns))
                digests.add(file.digest)
        # An original that is as it was when this run copied or checked it is not read again.
        real = cache(real_prefix)
        sizes = {size for _, size, _ in copied}
        rest = [
            each
            for each in originals
            if (real(folder_of(each.path)) + each.path.name, *each[1:]) not in copied
            and not (each.size in sizes and self.digests.remembered(each.path) in digests)
        ]
        going = [each.old for each in self._done.removes] + [
            each.old for each in self._done.replaces
        ]
        gone = {self.path / file.name for file in going if is_foreseen}
        copies = every_file(self.path, follow_links=False).files if rest else []
        copies = [copy for copy in copies if copy.path not in gone]
        return without_copy(rest, copies, self.digests.remembered, self._output.options.progress)

    def _desire(
        self,
        folders: Sequence[FolderContents],
        unreadable: Sequence[Path],
        read: Mapping[Path, str],
    ) -> LibraryDesire:
        present = {photo.digest: photo for each in folders for photo in each.photos}
        chooser = FileChooser(self._output.options, self.digests, read)
        desire = LibraryDesire(
            self._ledger,
            chooser,
            self._regroup,
            present,
            self._fingerprints,
            self._hidden_elsewhere,
        )
        for each in folders:
            path = each.name if each.holds == "event" else desire.path_of(each.name)
            folder = Folder(path, each.name, each.holds, each.label or "", each.occasion or "")
            if each.holds == "event":
                days = {photo.taken.date() for photo in each.photos if photo.taken}
                folder = replace(folder, days=spanning(*map(date.isoformat, days)))
            desire.add(folder, each.photos, each.highlights)
        for file in unreadable:
            desire.add_unreadable(file)
        return desire

    def _why_uncopied(self, plan: Plan) -> dict[str, WhyMissing]:
        reasons = {}
        for place, wanted, why in plan.unmet:
            if place.item.role != "highlight" and wanted.file.source:
                is_tagged = why is WhyMissing.EDITED and self._ledger.is_only_tagged(wanted)
                reasons[wanted.file.source.digest] = WhyMissing.TAGGED if is_tagged else why
        return reasons
