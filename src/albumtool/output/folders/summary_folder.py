"""`summarize --out`: a new summary takes the place of the old one, which stays whole until then."""

import heapq
import os
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import replace

from albumtool.errors import AlbumtoolError, PhotoError
from albumtool.indexing.cache import Cache
from albumtool.output.folders.apply import CopyError, changes_of
from albumtool.output.folders.desire_summary import SummaryDesire
from albumtool.output.folders.manifest import Item, Source, empty_manifest
from albumtool.output.folders.observe import Ledger, follow_retagged
from albumtool.output.folders.opening import explained
from albumtool.output.folders.output import Output, open_output
from albumtool.output.folders.sources import Given
from albumtool.output.folders.wanted import CopyOptions, FileChooser, Mode, Place, SidecarStyle
from albumtool.photos import names
from albumtool.photos.photo import Photo
from albumtool.progress import SILENT, Progress
from albumtool.results import FileChange
from albumtool.system.paths import real_path


@contextmanager
def open_summary_folder(
    out: Path,
    album: Given,
    cache: Cache,
    *,
    mode: Mode = "copy",
    size: int | None = None,
    xmp: SidecarStyle | None = None,
    companions: bool = False,
    replace: bool = False,
    dry_run: bool = False,
    progress: Progress = SILENT,
) -> Iterator["SummaryFolder"]:
    """Check and lock `out` for the summary of `album`, a folder or a list of files."""
    options = CopyOptions(mode, xmp, companions, progress, size or 0)
    with open_output(out, album, "summary", cache, options, dry_run) as output:
        with explained(out):
            same_album = not output.is_new and _holds_summary_of(output.ledger)
        if not (output.is_new or same_album or replace):
            which = f" ({output.ledger.manifest.album})" if output.ledger.manifest.album else ""
            raise AlbumtoolError(
                f"{out} holds the summary of another album{which}. "
                "Choose another folder, or add --replace."
            )
        yield SummaryFolder(output, same_album)


@dataclass
class SummaryState:
    """What the user has made of the summary. Photos are named by digest."""

    size: int = 0  # how many picks there were
    present: dict[str, str | None] = field(default_factory=dict)  # with their names, if they came
    theirs: dict[str, str] = field(default_factory=dict)  # those that the user put in or renamed
    deleted: set[str] = field(default_factory=set)  # those taken out, over successive refills
    just_deleted: set[str] = field(default_factory=set)  # those of them since the last run


class SummaryFolder:
    def __init__(self, output: Output, same_album: bool) -> None:
        self._output, self._ledger = output, output.ledger
        self._same_album = same_album
        self._fingerprints: Mapping[str, str] = {}
        self.changes: tuple[FileChange, ...] = ()  # by `write`
        self.state = self._look()

    def _look(self) -> SummaryState:
        manifest, disk = self._ledger.manifest, self._ledger.disk
        if not self._same_album:
            return SummaryState()
        picks = [item for item in manifest.items if item.role == "pick"]
        there = [item for item in picks if item.picture and item.main in disk.files]
        present: dict[str, str | None] = dict.fromkeys(self._output.unfinished)
        present |= {item.photo: item.main for item in there}
        theirs = {item.photo: item.main for item in there if item.moved}
        deleted = {*manifest.deleted, *(item.photo for item in picks)} - present.keys()
        return SummaryState(len(picks), present, theirs, deleted, deleted - {*manifest.deleted})

    def moved_in(self) -> list[Path]:
        """Photos that the user dragged in from the album, where dragging moved them."""
        disk, sources = self._ledger.disk, self._ledger.sources
        adopted = {item.photo for item in self._ledger.manifest.items if not item.files}
        moved = []
        for name in self._unlisted_pictures():
            if digest := disk.digest(name):
                earlier = (real_path(path) for path in self._output.cache.paths(digest))
                was_in_album = digest in adopted or any(
                    sources.album and sources.cover(at) and not at.startswith(disk.inside)
                    for at in earlier
                )
                source = Source(name, disk.files[name].st_size, digest)
                if was_in_album and not sources.in_album(source):
                    moved.append(disk.path / name)
        return moved

    def recognise(self, photos: Sequence[Photo], fingerprints: Mapping[str, str]) -> None:
        """Given the album's photos, it knows the picks that were retagged."""
        self._fingerprints = fingerprints
        if follow_retagged(self._ledger, photos, fingerprints):
            self.state = self._look()

    def adopt(self, photos: Mapping[str, str]) -> None:
        """Count the user's own files as picks. `photos` maps a file's digest to its photo's."""
        state, disk = self.state, self._ledger.disk
        for name in self._unlisted_pictures():
            photo = photos.get(disk.digests.remembered(disk.path / name) or "")
            if photo and photo not in state.present:
                state.present[photo] = state.theirs[photo] = name
                state.deleted.discard(photo)

    def require_space(self, sizes: Sequence[int], k: int) -> None:
        """Fail now if not even the `k` smallest of the album's files could fit."""
        if self._output.options.mode == "copy":
            files = (file for item in self._ledger.manifest.items for file in item.files)
            reusable = sum(file.size for file in files if file.form == "copy")
            self._output.require_space(sum(heapq.nsmallest(k, sizes)) - reusable)

    def write(
        self,
        photos: Sequence[Photo],
        event: str,
        *,
        refill: bool = False,
        dismissed: Collection[str] = (),
    ) -> list[Path]:
        """Make `photos`, given in the order taken, the folder's summary. Returns their copies.

        `event` is the sidecars' keyword. With `refill`, deletions are remembered, and the picks
        that are in the folder keep their names. A later refill leaves `dismissed` photos out too.
        """
        output, ledger, options = self._output, self._ledger, self._output.options
        deleted = {*dismissed, *(self.state.deleted if refill else ())}
        deleted -= {photo.digest for photo in photos}
        head = empty_manifest("summary")
        head = replace(head, album=ledger.sources.album, deleted=tuple(sorted(deleted)))
        ledger.manifest = replace(ledger.manifest, items=tuple(self._what_is_left()))
        chooser, picks = FileChooser(options, ledger.disk.digests, {}), []
        try:
            with explained(output.path):
                for photo in photos:
                    original = str(photo.path)
                    fingerprint = self._fingerprints.get(photo.digest, "")
                    item = Item(photo.digest, "pick", "", (), fingerprint=fingerprint)
                    picks.append(Place(item, chooser.files(photo, [event], highlight=True)))
                staying = self.state.present if refill else {}
                places = SummaryDesire(ledger, options.progress).places(picks, staying)
                done = output.carry_out(plan := output.plan(places), head)
        except PhotoError as error:
            original = error.original if isinstance(error, CopyError) else original
            raise AlbumtoolError(
                f"Cannot copy {original}: {error}. The output is as it was; run the command again."
            ) from error
        for _, wanted, _ in plan.unmet:
            options.progress.warn(f"Kept {output.path / wanted.file.name}: it was edited.")
        self.changes = changes_of(done, output.path)
        return [output.path / place.item.main for place in places]

    def _unlisted_pictures(self) -> list[str]:
        listed = {file.name for item in self._ledger.manifest.items for file in item.files}
        unlisted = self._ledger.disk.files.keys() - listed
        return sorted(name for name in unlisted if names.split_suffix(name)[1] in names.STILL)

    def _what_is_left(self) -> Iterator[Item]:
        """Unlike a library, a summary makes again what is picked again. Companions that stayed
        behind when their picture was renamed are still albumtool's."""
        for item in self._ledger.manifest.items:
            there = [file for file in item.files if file.name in self._ledger.disk.files]
            shot = names.shot_of(item.main)
            behind = [file for file in there if item.moved and names.shot_of(file.name) != shot]
            yield replace(item, files=tuple(file for file in there if file not in behind))
            if behind:
                yield replace(item, role="former", files=tuple(behind), moved=False)


def _holds_summary_of(ledger: Ledger) -> bool:
    """Whether the old summary came from this path, or most of its originals are in this album."""
    earlier, sources = ledger.manifest.album, ledger.sources
    if earlier and earlier == sources.album:
        return True
    pictures = (item.picture for item in ledger.manifest.items if item.role == "pick")
    originals = [file.source for file in pictures if file and file.source]
    if sources.album and earlier and os.path.exists(earlier):
        # The old album is still there: this is the same only if it is a copy, not its parent.
        found = sum(
            sources.is_at(Path(sources.album, Path(source.path).relative_to(earlier)), source)
            for source in originals
            if Path(source.path).is_relative_to(earlier)
        )
    else:
        found = sum(sources.in_album(source) is not None for source in originals)
    return 2 * found > len(originals) or not originals
