from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import replace as changed
from pathlib import Path
from typing import Literal, Unpack

from albumtool.album.checks import (
    check_k_and_out,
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
from albumtool.album.options import DEFAULTS, AlbumSource, Options, PathLike
from albumtool.album.picking import DEFAULT_K, Request
from albumtool.album.refilling import staying_in, with_moved_in, with_stand_ins
from albumtool.album.summary_of import summary_of
from albumtool.album.titles import title_of
from albumtool.errors import UsageError
from albumtool.progress import SILENT, Progress
from albumtool.results import Summary
from albumtool.system.paths import real_path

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
    if size is not None and (size < 1 or not jpeg):
        raise UsageError(f"--size must be 1 or more, not {size}" if jpeg else "--size needs --jpeg")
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
                    size=size,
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
        if pages := [Path(each) for each in (html, share) if each is not None]:
            from albumtool.output.pages import album_pages, page, slideshow

            if len({*map(real_path, pages)}) < len(pages):
                raise UsageError("--html and --share name one file; give each its own")
            slideshow.check_length(0 if share is None else min(k, len(found.listing.stills)))
            for target in pages:
                page.check_page_target(target)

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
        summary = summary_of(loaded, model, request, loader, per, only)
        title = title or (title_of(loaded, model, loader.cache) if pages else "")
        photos = [pick.photo for pick in summary.picks]
        if jpeg and size is None:
            _name_small_prints(summary, progress)
        if folder:
            keyword = summary.occasion or ""
            copies = folder.write(photos, keyword, refill=refill)
            pairs = zip(summary.picks, copies, strict=True)
            picks = tuple(changed(pick, copy=copy) for pick, copy in pairs)
            summary = changed(summary, picks=picks, changes=folder.changes)
    if html is not None and not dry_run:
        album_pages.write_summary_page(summary, Path(html), title, progress)
    if share is not None and not dry_run:
        slideshow.write_slideshow(photos, title, Path(share), progress)
    return summary


def _name_small_prints(summary: Summary, progress: Progress) -> None:
    for photo in (pick.photo for pick in summary.picks):
        sides = sorted((photo.width, photo.height))
        if any(side < least for side, least in zip(sides, _SMALLEST_PRINT, strict=True)):
            size = f"{photo.width} x {photo.height}"
            progress.warn(f"{photo.path} is only {size} pixels, too few for a 10 x 15 cm print")
