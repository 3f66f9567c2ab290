"""`summarize --out`: a new summary takes the place of the old one, and nothing is lost.

Every new file is first finished under a hidden name, so a failure leaves the old summary whole.
Then the manifest announces them, they get their names, the old files go, and the manifest is
written again. A run that is killed in between leaves a manifest that covers both summaries.
"""

import dataclasses
import heapq
import os
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from albumtool.errors import AlbumtoolError, PhotoError
from albumtool.indexing.cache import Cache
from albumtool.output.folders.contents import Reusable
from albumtool.output.folders.destination import Destination
from albumtool.output.folders.file_making import CopyOptions, Mode, SidecarStyle
from albumtool.output.folders.file_names import folded
from albumtool.output.folders.manifest import Item, Manifest, Source
from albumtool.output.folders.opening import explained, open_destination
from albumtool.output.folders.originals import real
from albumtool.output.folders.summary_plan import PickPlan, SummaryPlanner
from albumtool.output.folders.summary_state import look_at_summary, with_files
from albumtool.photos.photo import Photo
from albumtool.progress import SILENT, Progress
from albumtool.rights import UNLIMITED, Rights


@contextmanager
def open_summary_folder(
    out: Path,
    album: Path | Sequence[Path],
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
    link = mode == "link"
    with open_destination(out, album, "summary", cache, link=link, dry_run=dry_run) as output:
        with explained(out):
            same_album = _holds_summary_of(output, album)
            if output.manifest and not same_album and not replace:
                which = f" ({output.manifest.album})" if output.manifest.album else ""
                raise AlbumtoolError(
                    f"{out} holds the summary of another album{which}. "
                    "Choose another folder, or add --replace."
                )
            options = CopyOptions(mode, xmp, companions, progress, size or 0)
            folder = SummaryFolder(output, options, same_album, dry_run)
        yield folder


class SummaryFolder:
    def __init__(
        self, output: Destination, options: CopyOptions, same_album: bool, dry_run: bool
    ) -> None:
        self._output = output
        self._options = options
        self._progress = options.progress
        self._dry_run = dry_run
        self.state = look_at_summary(output, same_album)

    def moved_in(self) -> list[Path]:
        """Photos that the user dragged in from the album, where dragging moved them."""
        output = self._output
        adopted = (
            {item.photo for item in output.manifest.items if not item.files}
            if output.manifest
            else ()
        )
        moved = []
        for name in self.state.others:
            path = output.path / name
            if digest := output.digests.of(path):
                was_in_album = digest in adopted or any(
                    output.album and real(earlier).is_relative_to(output.album)
                    for earlier in output.cache.paths(digest)
                )
                source = Source(name, path.stat().st_size, digest)
                if was_in_album and not output.originals.in_album(source):
                    moved.append(path)
        return moved

    def adopt(self, photos: Mapping[str, str]) -> None:
        """Count the user's own files as picks. `photos` maps a file's digest to its photo's."""
        state = self.state
        for name in state.others:
            photo = photos.get(self._output.digests.remembered(self._output.path / name) or "")
            if photo and photo not in state.present:
                state.added[photo] = name
                state.present.add(photo)
                state.deleted.discard(photo)

    def require_space(self, sizes: Sequence[int], k: int) -> None:
        """Fail now if not even the `k` smallest of the album's files could fit."""
        if self._options.mode == "copy":
            files = (file for item in self.state.old for file in item.files)
            reusable = sum(file.size for file in files if file.form == "copy")
            with explained(self._output.path):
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
        output = self._output
        deleted = {*dismissed, *(self.state.deleted if refill else ())}
        deleted -= {photo.digest for photo in photos}
        with explained(output.path):
            picks, rights = [], UNLIMITED
            for photo in photos:
                with _about(photo.path):
                    wanted = self._options.files(photo, [event], highlight=True)
                picks.append((photo.digest, wanted))
                for each in wanted:
                    rights &= each.rights
            plans, former = SummaryPlanner(output, self.state, self._progress).plan(picks, refill)
            reusable = output.reusable(former)
            new = [each for plan in plans for each in plan.wanted]
            output.require_space(output.space_for(new, reusable))
            if self._dry_run:
                for item in former:
                    output.must_stay(item, self._progress)
            else:
                self._carry_out(plans, former, reusable, tuple(sorted(deleted)), rights)
        return [output.path / plan.name for plan in plans]

    def _carry_out(
        self,
        plans: list[PickPlan],
        former: list[Item],
        reusable: Reusable,
        deleted: tuple[str, ...],
        rights: Rights,
    ) -> None:
        output = self._output
        partials: dict[str, Path] = {}
        picks = []
        for done, plan in enumerate(plans):
            self._progress.advance("Copying", done, len(plans))
            made = []
            for wanted in plan.wanted:
                partial = partials[wanted.file.name] = output.partial()
                with _about(wanted.file.source.path if wanted.file.source else plan.name):
                    made.append(output.prepare(wanted, partial, reusable, self._progress))
            for each in plan.unchanged:
                output.narrow(each.file.name, each.rights)
            picks.append(dataclasses.replace(plan.item, pending=tuple(made)))
        self._progress.advance("Copying", len(plans), len(plans))

        if partials or any(not output.reasons_to_stay(item) for item in former):
            output.save(Manifest("summary", output.album, (*picks, *former), deleted), rights)
        in_the_way = {folded(file.name): file for item in former for file in item.files}
        for name, partial in partials.items():
            if file := in_the_way.get(folded(name)):
                output.remove(file)
            output.put_in_place(partial, name)

        overwritten = set(map(folded, partials))
        staying = []
        for item in former:
            item = with_files(item, [f for f in item.files if folded(f.name) not in overwritten])
            if not output.must_stay(item, self._progress):
                item = with_files(item, [file for file in item.files if not output.remove(file)])
            if item.files:
                staying.append(item)
        picks = [with_files(item, item.files + item.pending) for item in picks]
        output.save(Manifest("summary", output.album, (*picks, *staying), deleted), rights)


def _holds_summary_of(output: Destination, album: Path | Sequence[Path]) -> bool:
    """Whether the old summary came from this path, or most of its originals are in this album."""
    manifest = output.manifest
    if manifest is None:
        return False
    if manifest.album and manifest.album == output.album:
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
            output.originals.is_at(album / Path(source.path).relative_to(manifest.album), source)
            for source in sources
            if Path(source.path).is_relative_to(manifest.album)
        )
    else:
        found = sum(map(output.originals.in_album, sources))
    return 2 * found > len(sources) or not sources


@contextmanager
def _about(original: Path | str) -> Iterator[None]:
    try:
        yield
    except PhotoError as error:
        raise AlbumtoolError(
            f"Cannot copy {original}: {error}. The output is as it was; run the command again."
        ) from error
