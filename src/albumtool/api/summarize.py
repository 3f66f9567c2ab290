import os
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import replace as changed
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Unpack

from albumtool.api.album import Album
from albumtool.api.checks import (
    check_k_and_out,
    check_per,
    check_room,
    check_words,
    file_sizes,
    usable_mixture,
)
from albumtool.api.constraints import Constraints
from albumtool.api.filters import Filter, Filters
from albumtool.api.grouping import Per
from albumtool.api.loader import AlbumFiles, AlbumLoader
from albumtool.api.options import DEFAULTS, AlbumSource, Options, PathLike
from albumtool.api.originals import originals_of
from albumtool.api.picking import DEFAULT_K, Request
from albumtool.api.summary_of import summary_of
from albumtool.errors import UsageError
from albumtool.progress import SILENT, Progress
from albumtool.results import Summary

if TYPE_CHECKING:
    from albumtool.output.folders.summary_folder import SummaryFolder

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
        found = loader.find(album)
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
            found = _with_stills(found, refilled.moved_in())
        if folder:
            folder.require_space(file_sizes(found), k)
        if html is not None:
            from albumtool.output.pages import album_pages, page

            page.check_page_target(Path(html))

        loaded = originals_of(loader.load(found, model.config.backbone, only), loader)
        kept, excluded = constraints.digests(loaded)
        request = Request(k, weights, kept, excluded, about=about)
        if refilled:
            withheld = {photo.digest for photo in loaded.photos if photo.is_withheld} - kept
            staying = _staying(refilled, loaded, excluded | withheld, progress)
            k = max(k, len(kept | staying)) if grows else k
            request = changed(request, k=k, staying=staying, dismissed=refilled.state.deleted)
        summary = summary_of(loaded, model, request, loader, per, only)
        if jpeg and size is None:
            _name_small_prints(summary, progress)
        if folder:
            keyword = summary.occasion or ""
            copies = folder.write([pick.photo for pick in summary.picks], keyword, refill=refill)
            pairs = zip(summary.picks, copies, strict=True)
            summary = changed(summary, picks=tuple(changed(p, copy=copy) for p, copy in pairs))
    if html is not None and not dry_run:
        album_pages.write_summary_page(summary, Path(html), progress, title)
    return summary


def _name_small_prints(summary: Summary, progress: Progress) -> None:
    for photo in (pick.photo for pick in summary.picks):
        sides = sorted((photo.width, photo.height))
        if any(side < least for side, least in zip(sides, _SMALLEST_PRINT, strict=True)):
            size = f"{photo.width} x {photo.height}"
            progress.warn(f"{photo.path} is only {size} pixels, too few for a 10 x 15 cm print")


def _with_stills(found: AlbumFiles, paths: list[Path]) -> AlbumFiles:
    known = {os.path.realpath(path) for path in found.listing.stills} if paths else set()
    stills = (*found.listing.stills, *(p for p in paths if os.path.realpath(p) not in known))
    return found.read_with(stills=stills)


def _staying(
    folder: "SummaryFolder", album: Album, excluded: set[str], progress: Progress
) -> set[str]:
    """The album's photos that are in the folder, whoever put them there."""
    owners = album.catalog.owners
    folder.adopt({digest: owners[p].digest for p, digest in album.digests.items() if p in owners})
    state = folder.state
    theirs = state.added | {digest: name for digest, (_, name) in state.renamed.items()}
    for digest in sorted(excluded.intersection(theirs)):
        progress.warn(
            f"{theirs[digest]} is not to be picked, but it is your own file: delete it yourself"
        )
    return {digest for digest in state.present if digest in album.places} - excluded
