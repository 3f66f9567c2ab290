import operator
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import replace as changed
from pathlib import Path
from typing import Literal, Unpack

from albumtool.album.calendar_picks import MONTHS, check_twelve
from albumtool.album.checks import (
    check_k_and_out,
    check_needs,
    check_per,
    check_room,
    check_words,
    file_sizes,
    usable_mixture,
)
from albumtool.album.constraints import Constraints
from albumtool.album.files import find_files
from albumtool.album.filters import Filter, Filters
from albumtool.album.grouping import Per
from albumtool.album.loader import AlbumLoader
from albumtool.album.options import DEFAULTS, AlbumSource, Options, PathLike, optional_path
from albumtool.album.picking import DEFAULT_K, Request
from albumtool.album.refilling import staying_in, with_moved_in, with_stand_ins
from albumtool.album.summary_of import summary_of
from albumtool.errors import UsageError
from albumtool.library.folder_titles import title_in
from albumtool.output.wording import counted
from albumtool.progress import SILENT, Progress
from albumtool.results import Summary

_SMALLEST_PRINT = (787, 1181)  # 10 x 15 cm at 200 pixels an inch


def summarize(
    album: AlbumSource,
    k: int | None = None,
    *,
    keep: Iterable[PathLike] = (),
    exclude: Iterable[PathLike] = (),
    about: str | None = None,
    mixture: PathLike | None = None,
    per: Per | None = None,
    out: PathLike | None = None,
    link: bool = False,
    jpeg: bool = False,
    size: int | None = None,
    companions: bool = False,
    xmp: Literal["full", "short"] | None = None,
    replace: bool = False,
    refill: bool = False,
    dry_run: bool = False,
    html: PathLike | None = None,
    share: PathLike | None = None,
    pdf: PathLike | None = None,
    paper: Literal["a4", "letter", "square"] | None = None,
    calendar: int | None = None,
    week_start: Literal["monday", "saturday", "sunday"] | None = None,
    title: str | None = None,
    options: Options = DEFAULTS,
    progress: Progress = SILENT,
    **filters: Unpack[Filters],
) -> Summary:
    """Pick the `k` photos that tell the album's story, and copy them to `out` if it is given.

    `k` is 10 by default, and with `refill` the size of the summary in `out`, or more if
    more photos are to be kept. With `per` it is for each group, and 1 by default.
    The other arguments are the command's options of the same names.
    """
    check_k_and_out(
        k,
        out,
        link=link,
        jpeg=jpeg,
        companions=companions,
        xmp=bool(xmp),
        replace=replace,
        refill=refill,
    )
    if link and jpeg:
        raise UsageError("--link and --jpeg contradict each other; choose one")
    if size is not None and size < 1:
        raise UsageError(f"--size must be 1 or more, not {size}")
    check_needs("--jpeg or --pdf", jpeg or pdf, size=size)
    check_needs("--pdf FILE", pdf, paper=paper, calendar=calendar)
    check_needs("--calendar YEAR", calendar, week_start=week_start)
    if calendar is not None and (per or k not in (None, MONTHS)):
        raise UsageError("a calendar has one photo for each month; leave out --k and --per")
    k, printing = k if calendar is None else MONTHS, None
    if pdf is not None:
        from albumtool.album.printing import Printing

        printing = Printing(paper or "a4", size, calendar, week_start)
    check_words(about)
    check_per(per)
    only = Filter.of(filters)
    with AlbumLoader(options, progress) as loader, ExitStack() as stack:
        found = find_files(album)
        constraints = Constraints(found, keep, exclude, progress)
        model = loader.model()
        weights = usable_mixture(mixture)
        folder = None
        if out is not None:
            from albumtool.output.folders.summary_folder import open_summary_folder

            folder = stack.enter_context(
                open_summary_folder(
                    Path(out),
                    found.folder or found.listing.stills,
                    loader.cache,
                    mode="link" if link else "jpeg" if jpeg else "copy",
                    size=size if jpeg else None,
                    xmp=xmp,
                    companions=companions,
                    replace=replace,
                    dry_run=dry_run,
                    progress=progress,
                )
            )
        refilled = folder if refill else None
        grows = refilled is not None and k is None and per is None
        k = k or (1 if per else (refilled and refilled.state.size) or DEFAULT_K)
        if not grows and per is None:
            check_room(constraints.fewest_kept, k)
        if refilled:
            found = with_moved_in(found, refilled)
        if folder:
            folder.require_space(file_sizes(found), k)
        if calendar is not None:
            check_twelve(len(found.listing.stills), found.name)
        files = None
        if any(targets := [*map(optional_path, (html, share, pdf))]):
            from albumtool.album.summary_files import SummaryFiles

            files = SummaryFiles(targets[0], targets[1], targets[2], printing, title)
            files.check(min(k, len(found.listing.stills)), title_in(found.listing.top.name) or "")

        loaded = loader.load(found, model.config.backbone, only)
        kept, excluded = constraints.digests(loaded)
        request = Request(k, weights, kept, excluded, about=about)
        if folder:
            folder.recognise(loaded.photos, loaded.catalog.fingerprints)
        if refilled:
            withheld = {photo.digest for photo in loaded.photos if photo.is_withheld} - kept
            staying = staying_in(refilled, loaded, excluded | withheld, progress)
            k = max(k, len(kept | staying)) if grows else k
            request = changed(request, k=k, staying=staying, dismissed=refilled.state.deleted)
            if per is None and about is None:
                gone = refilled.state.just_deleted & refilled.state.deleted
                request = with_stand_ins(request, loaded, gone)
        summary = summary_of(loaded, model, request, loader, per, only, calendar)
        photos = [pick.photo for pick in summary.picks]
        if jpeg and size is None:
            _name_small_prints(summary, progress)
        if folder:
            keyword = summary.occasion or ""
            copies = folder.write(photos, keyword, refill=refill)
            pairs = zip(summary.picks, copies, strict=True)
            picks = tuple(changed(pick, copy=copy) for pick, copy in pairs)
            summary = changed(summary, picks=picks, changes=folder.changes)
        if files and not dry_run:
            files.write(summary, loaded, model, loader.cache, progress)
    return summary


def _name_small_prints(summary: Summary, progress: Progress) -> None:
    small = [
        f"{photo.path} is only {photo.width} x {photo.height} pixels"
        for photo in (pick.photo for pick in summary.picks)
        if any(map(operator.lt, sorted((photo.width, photo.height)), _SMALLEST_PRINT))
    ]
    if small:
        others = f"; so too for {counted(len(small) - 1, 'other pick')}" if small[1:] else ""
        progress.warn(f"{small[0]}, too few for a 10 x 15 cm print{others}")
