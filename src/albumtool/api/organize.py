from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Literal, TypeVar

from albumtool.api.checks import check_k_and_out, file_sizes, note_undated, usable_mixture
from albumtool.api.earlier_outputs import with_last_copies, without_copies
from albumtool.api.event_maker import EventMaker
from albumtool.api.library_filing import file_library, other_folders
from albumtool.api.loader import AlbumLoader, optional_path
from albumtool.api.not_copied import find_not_copied
from albumtool.api.options import DEFAULTS, AlbumSource, Options, PathLike, PipedPaths, SeveralPaths
from albumtool.errors import AlbumtoolError, UsageError
from albumtool.library.filing import (
    Filing,
    FolderContents,
)
from albumtool.library_results import Event, IncompleteCopy, Organization
from albumtool.output.folders.file_names import Names, safe_name
from albumtool.output.folders.library_folder import (
    Changes,
    earlier_sources,
    open_library_folder,
)
from albumtool.output.folders.sources import folders_in, holds_anything
from albumtool.photos.names import UNSUPPORTED, split_suffix
from albumtool.photos.photo import Catalog, Omission, Photo, stills_of, videos_of
from albumtool.progress import SILENT, Progress
from albumtool.results import UNSURE

_P = TypeVar("_P", bound=Photo)


def organize(
    library: AlbumSource | None = None,
    *,
    k: int | None = None,
    highlights: bool = True,
    mixture: PathLike | None = None,
    out: PathLike | None = None,
    link: bool = False,
    xmp: Literal["full", "short"] | None = None,
    regroup: bool = False,
    videos: bool = True,
    ignore_folders: bool = False,
    dry_run: bool = False,
    html: PathLike | None = None,
    title: str | None = None,
    options: Options = DEFAULTS,
    progress: Progress = SILENT,
) -> Organization:
    """Find the events in a camera roll, name and summarize each, and file them in `out` if given.

    `library` may be several folders. With none, it is those of the earlier runs into `out`.

    Each event gets `k` highlights, or by default more the larger it is. Without `highlights`
    none are picked, which halves the time. `videos=False` is `--no-videos`, and the other
    arguments are the command's options of the same names.

    Check the result's `is_complete` before you delete an original.
    """
    check_k_and_out(k, out, link=link, xmp=bool(xmp), regroup=regroup)
    with AlbumLoader(options, progress) as loader, ExitStack() as stack:
        found = loader.find(_known_sources(out, progress) if library is None else library)
        model = loader.model()
        weights = usable_mixture(mixture)
        if html is not None:
            from albumtool.output.pages import page, timeline

            page.check_page_target(Path(html))
        found, derived = with_last_copies(found, optional_path(out), loader)
        is_one_album = found.folder or isinstance(library, PipedPaths)
        sources = () if is_one_album else tuple(folders_in(found.source))
        found = found.read_with(with_videos=videos, ignores_folders=ignore_folders, sources=sources)
        folder = None
        if out is not None:
            folder = stack.enter_context(
                open_library_folder(
                    Path(out),
                    found.folder or sources or (*found.listing.stills, *found.listing.videos),
                    loader.cache,
                    link=link,
                    xmp=xmp,
                    regroup=regroup,
                    dry_run=dry_run,
                    progress=progress,
                )
            )
            found = without_copies(found, folder)
            folder.require_space(file_sizes(found))

        album = loader.load(found, model.config.backbone, with_resaves=True)
        note_undated(album.name, album.catalog.photos, progress)
        filing = file_library(album, found.listing, folder, regroup, loader)
        names = Names()
        unique = (
            folder.unique_name if folder else lambda preferred: names.claim(safe_name(preferred))
        )
        maker = EventMaker(album, loader, model, weights, k if highlights else 0, unique)
        events = maker.events(filing.events)
        result = Organization(
            library=found.name,
            events=events,
            loose=stills_of(filing.loose),
            undated=stills_of(filing.undated),
            loose_videos=videos_of((*filing.loose, *filing.undated)),
            skipped=album.catalog.skipped,
            left_out=album.catalog.left_out,
        )
        if folder:
            rest = other_folders(filing, album, found.listing)
            changes = folder.write(
                [*map(_to_write, events), *rest], _unreadable(album.catalog), album.digests
            )
            result = _as_written(result, filing, changes)
            missing = find_not_copied(
                found.source, result, folder, changes.uncopied, derived, link=link, videos=videos
            )
            result = replace(result, not_copied=missing)
    if html is not None and not dry_run:
        timeline.write_timeline(result, Path(html), progress, title)
    if result.not_copied and options.strict:
        raise IncompleteCopy(result)
    return result


def _known_sources(out: PathLike | None, progress: Progress) -> AlbumSource:
    """Those of the earlier runs that are present."""
    if out is None:
        raise UsageError("give the folders to organize, or --out FOLDER of an earlier run")
    known = earlier_sources(Path(out))
    present = [*filter(holds_anything, known)]
    if not present:
        raise AlbumtoolError(f"no source of {out} is there; connect {' or '.join(map(str, known))}")
    for source in known:
        progress.note(f"{'reading' if source in present else 'not there:'} {source}")
    return present[0] if len(present) == 1 else SeveralPaths(present)


def _unreadable(catalog: Catalog) -> list[Path]:
    """Damaged files, and pictures in a format that albumtool does not decode."""
    unsupported = (
        each.path for each in catalog.left_out if split_suffix(each.path.name)[1] in UNSUPPORTED
    )
    return [*(each.path for each in catalog.skipped), *unsupported]


def _to_write(event: Event) -> FolderContents:
    label = None if event.label == UNSURE else event.label
    return FolderContents(
        event.name, "event", (*event.photos, *event.videos), event.highlights, label, event.occasion
    )


def _as_written(result: Organization, filing: Filing, changes: Changes) -> Organization:
    """What could not be copied moves to `skipped`, and a deleted highlight is one no more."""
    lost = {omission.path for omission in changes.skipped}

    def kept(photos: Iterable[_P]) -> tuple[_P, ...]:
        return tuple(
            photo
            if lost.isdisjoint(photo.companions)
            else replace(photo, companions=tuple(p for p in photo.companions if p not in lost))
            for photo in photos
            if photo.path not in lost
        )

    events = []
    for event, group in zip(result.events, filing.events, strict=True):
        photos, videos = kept(event.photos), kept(event.videos)
        if photos or videos:
            highlights = kept(p for p in event.highlights if p.digest not in group.deleted)
            new = sum(each.digest in changes.new for each in (*photos, *videos))
            events.append(
                replace(event, photos=photos, videos=videos, highlights=highlights, new=new)
            )
    stranded = [
        Omission(companion, f"belongs to {photo.path}, which was not copied")
        for photo in (*result.photos, *result.videos)
        if photo.path in lost
        for companion in photo.companions
        if companion not in lost
    ]
    return replace(
        result,
        events=tuple(events),
        loose=kept(result.loose),
        undated=kept(result.undated),
        loose_videos=kept(result.loose_videos),
        skipped=(*result.skipped, *changes.skipped, *stranded),
        changes=changes.files,
    )
