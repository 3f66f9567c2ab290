import os
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import replace as changed
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from albumtool.api.album import Album
from albumtool.api.checks import check_k_and_out, file_sizes, usable_mixture
from albumtool.api.constraints import Demands
from albumtool.api.loader import Found, Reader, UnusableAlbum
from albumtool.api.options import DEFAULTS, AlbumSource, Options, PathLike
from albumtool.api.picking import pick_photos, words_for
from albumtool.errors import UsageError
from albumtool.events.labels import everyday
from albumtool.indexing.sentences import embed_sentences
from albumtool.progress import SILENT, Progress
from albumtool.results import UNSURE, Summary
from albumtool.signals.album_signals import Floats

if TYPE_CHECKING:
    from albumtool.output.folders.summary_folder import SummaryFolder

DEFAULT_K = 10


def summarize(
    album: AlbumSource,
    k: int | None = None,
    *,
    keep: Iterable[PathLike] = (),
    exclude: Iterable[str] = (),
    about: str | None = None,
    mixture: PathLike | None = None,
    out: PathLike | None = None,
    link: bool = False,
    jpeg: bool = False,
    companions: bool = False,
    xmp: Literal["full", "short"] | None = None,
    replace: bool = False,
    refill: bool = False,
    dry_run: bool = False,
    html: PathLike | None = None,
    options: Options = DEFAULTS,
    progress: Progress = SILENT,
) -> Summary:
    """Pick the `k` photos that tell the album's story, and copy them to `out` if it is given.

    `k` is 10 by default, and with `refill` the size of the summary in `out`, or more if
    more photos are to be kept. The other arguments are the command's options of the same names.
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
    if about is not None and not about.strip():
        raise UsageError('--about needs a few words, such as --about "the children"')
    with Reader(options, progress) as reader, ExitStack() as stack:
        found = reader.find(album)
        demands = Demands(found, _several(keep), _several(exclude), progress)
        model = reader.model()
        weights = usable_mixture(mixture)
        folder = None
        if out is not None:
            from albumtool.output.folders.summary_folder import open_summary_folder

            folder = stack.enter_context(
                open_summary_folder(
                    Path(out),
                    found.folder or found.listing.stills,
                    reader.cache,
                    mode="link" if link else "jpeg" if jpeg else "copy",
                    xmp=xmp,
                    companions=companions,
                    replace=replace,
                    dry_run=dry_run,
                    progress=progress,
                )
            )
        refilled = folder if refill else None
        grows = refilled is not None and k is None
        k = k or (refilled and refilled.state.size) or DEFAULT_K
        if not grows:
            _check_room(demands.fewest_kept, k)
        if refilled:
            found = _with_stills(found, refilled.moved_in())
        if folder:
            folder.require_space(file_sizes(found), k)
        if html is not None:
            from albumtool.output.pages import page

            page.check_page_target(Path(html))

        loaded = reader.load(found, model.config.backbone)
        kept, excluded = demands.digests(loaded)
        kept |= _staying(refilled, loaded, excluded, progress) if refilled else set()
        k = max(k, len(kept)) if grows else k
        _check_room(len(kept), k)
        picks = pick_photos(
            loaded,
            model,
            weights,
            k,
            keep=kept,
            exclude=excluded,
            dismissed=refilled.state.deleted if refilled else (),
            about=_subject(about, reader),
            words=words_for(weights, loaded, reader),
        )
        _explain_shortfall(loaded, len(picks), k, progress)
        event = loaded.event(model)
        if folder:
            keyword = "" if event == UNSURE else everyday(event)
            copies = folder.write([pick.photo for pick in picks], keyword, refill=refill)
            picks = tuple(
                changed(pick, copy=copy) for pick, copy in zip(picks, copies, strict=True)
            )
    summary = Summary(**loaded.account, event=event, picks=picks)
    if html is not None and not dry_run:
        page.write_summary_page(summary, Path(html), progress)
    return summary


def _check_room(kept: int, k: int) -> None:
    if kept > k:
        raise UsageError(f"{kept} photos are to be kept, but --k is {k}; raise --k or keep fewer")


def _several(values: Iterable[PathLike]) -> list[str]:
    """A lone string is one value, not a run of letters."""
    several = [values] if isinstance(values, str | os.PathLike) else values
    return [os.fspath(value) for value in several]


def _with_stills(found: Found, paths: list[Path]) -> Found:
    known = {os.path.realpath(path) for path in found.listing.stills} if paths else set()
    stills = (*found.listing.stills, *(p for p in paths if os.path.realpath(p) not in known))
    return changed(found, listing=changed(found.listing, stills=stills))


def _staying(
    folder: "SummaryFolder", album: Album, excluded: set[str], progress: Progress
) -> set[str]:
    """The album's photos that are in the folder, whoever put them there."""
    owners = album.catalog.owners
    folder.adopt({digest: owners[p].digest for p, digest in album.digests.items() if p in owners})
    state = folder.state
    theirs = state.added | {digest: name for digest, (_, name) in state.renamed.items()}
    for digest in sorted(excluded.intersection(theirs)):
        progress.warn(f"{theirs[digest]} is excluded, but it is your own file: delete it yourself")
    return {digest for digest in state.present if digest in album.places} - excluded


def _subject(about: str | None, reader: Reader) -> Floats | None:
    if about is None:
        return None
    return embed_sentences([f"a photo of {about}"], reader.weights, reader.progress, reader.cache)[
        0
    ]


def _explain_shortfall(album: Album, picked: int, k: int, progress: Progress) -> None:
    count = len(album.photos)
    if picked == 0:
        raise UnusableAlbum(
            f"every photo in {album.name} is excluded, rejected or archived", album.account
        )
    if picked == count < k:
        progress.warn(f"--k is {k}, but the album has only {count} photos: returning all of them")
    elif picked < k:
        progress.warn(
            f"--k is {k}, but only {picked} of the album's {count} photos may be picked; "
            "the rest are excluded, rejected, archived or were deleted from the summary"
        )
