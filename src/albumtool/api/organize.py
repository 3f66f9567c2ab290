from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Literal

from albumtool.album.checks import check_k_and_out, file_sizes, note_undated, usable_mixture
from albumtool.album.earlier_outputs import with_last_copies, without_copies
from albumtool.album.event_maker import EventMaker
from albumtool.album.files import find_files
from albumtool.album.library_filing import file_library, other_folders
from albumtool.album.library_writing import as_written, to_write, unreadable
from albumtool.album.loader import AlbumLoader
from albumtool.album.not_copied import find_not_copied
from albumtool.album.options import (
    DEFAULTS,
    AlbumSource,
    Options,
    PathLike,
    PipedPaths,
    SeveralPaths,
    optional_path,
)
from albumtool.errors import AlbumtoolError, UsageError
from albumtool.output.folders.file_names import Names, safe_name
from albumtool.output.folders.library_folder import (
    earlier_sources,
    open_library_folder,
)
from albumtool.output.folders.sources import folders_in, holds_anything
from albumtool.photos.photo import stills_of, videos_of
from albumtool.progress import SILENT, Progress
from albumtool.results import IncompleteCopy, Organization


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
        found = find_files(_known_sources(out, progress) if library is None else library)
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
                [*map(to_write, events), *rest], unreadable(album.catalog), album.catalog.digests
            )
            result = as_written(result, filing, changes)
            missing = find_not_copied(
                found.source, result, folder, changes.uncopied, derived, link=link, videos=videos
            )
            result = replace(result, not_copied=missing)
    if html is not None and not dry_run:
        timeline.write_timeline(result, Path(html), progress, title, optional_path(out))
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
