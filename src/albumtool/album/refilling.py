"""`summarize --refill`: what stays in the folder, and what takes a deleted pick's place."""

from collections.abc import Collection
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from albumtool.album.album import Album
from albumtool.album.files import AlbumFiles
from albumtool.album.picking import Request
from albumtool.progress import Progress
from albumtool.signals.matching import cosines_to
from albumtool.signals.near_copies import same_moment
from albumtool.system.paths import real_path

if TYPE_CHECKING:
    from albumtool.output.folders.summary_folder import SummaryFolder

_LEAST_APPEAL = 0.0  # the album's average


def with_moved_in(found: AlbumFiles, folder: "SummaryFolder") -> AlbumFiles:
    paths = folder.moved_in()
    known = {real_path(path) for path in found.listing.stills} if paths else set()
    stills = (*found.listing.stills, *(p for p in paths if real_path(p) not in known))
    return found.read_with(stills=stills)


def staying_in(
    folder: "SummaryFolder", album: Album, excluded: set[str], progress: Progress
) -> set[str]:
    """The album's photos that are in the folder, whoever put them there."""
    owners, digests = album.catalog.owners, album.catalog.digests
    folder.adopt({digest: owners[p].digest for p, digest in digests.items() if p in owners})
    state = folder.state
    theirs = state.theirs
    for digest in sorted(excluded.intersection(theirs)):
        progress.warn(
            f"{theirs[digest]} is not to be picked, but it is your own file: delete it yourself"
        )
    return {digest for digest in state.present if digest in album.places} - excluded


def with_stand_ins(request: Request, album: Album, deleted: Collection[str]) -> Request:
    """Each deleted pick gives way to a good shot of its moment, while there is one and room."""
    if not deleted:
        return request
    copies = album.near_copies
    is_free = (album.junk == "") & (album.appeal >= _LEAST_APPEAL)
    for row, photo in enumerate(album.photos):
        if request.holds(photo):
            is_free[copies.of(row)] = is_free[copies.look_alikes(row)] = False
        elif photo.digest in request.dismissed:
            is_free[copies.of(row)] = False
        elif request.bars(photo):
            is_free[row] = False
    staying = set(request.staying)
    for row, photo in enumerate(album.photos):
        if photo.digest in deleted and len(staying.union(request.keep)) < request.k:
            cosines = cosines_to(album.embeddings[row], album.embeddings)
            shots = is_free & same_moment(cosines, album.seconds - album.seconds[row])
            if shots.any():
                best = int(np.where(shots, album.appeal, -np.inf).argmax())
                staying.add(album.photos[best].digest)
                is_free[copies.of(best)] = is_free[copies.look_alikes(best)] = False
    return replace(request, staying=staying)
