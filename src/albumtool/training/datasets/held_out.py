"""Which of a data set's albums a model is measured on."""

import numpy as np

from albumtool.album.album import Album
from albumtool.album.options import PathLike
from albumtool.errors import AlbumtoolError
from albumtool.events.peta import EventModel
from albumtool.progress import Progress
from albumtool.training.datasets.dataset_loading import SEEN, short_digests_of
from albumtool.training.datasets.entries import Dataset, ListedAlbum
from albumtool.training.datasets.split_lists import read_parts


def entries_to_test(
    dataset: Dataset, split: PathLike | None, progress: Progress
) -> tuple[ListedAlbum, ...]:
    """Those of the test list, or else the validation list, or else all not listed for training."""
    parts = read_parts(dataset, {"test": split})
    if part := parts.get("test") or parts.get("validation"):
        progress.note(f"{part.source} lists the albums to score: {len(part.entries)}")
        return part.entries
    if (part := parts.get("training")) is None:
        return dataset.entries
    progress.note(f"leaving out the albums that {part.source} lists for training")
    listed = set(part.entries)
    if rest := tuple(entry for entry in dataset.entries if entry not in listed):
        return rest
    raise AlbumtoolError(f"{part.source} lists every album for training; name some with --split")


class Novelty:
    """Counts the albums that a model was trained on, and if `unseen`, leaves them out."""

    def __init__(self, model: EventModel, unseen: bool) -> None:
        self._digests = set(np.ravel(model.extras.get(SEEN, ())).tolist())
        self._unseen = unseen
        self._admitted = self.seen = 0

    def admits(self, album: Album) -> bool:
        known = self._digests.intersection(short_digests_of(album.photos).tolist())
        is_seen = 2 * len(known) > len(album.photos)
        if is_seen and self._unseen:
            return False
        self._admitted += 1
        self.seen += is_seen
        return True

    def report(self, progress: Progress) -> None:
        if not self._admitted:
            raise AlbumtoolError("the model was trained on every album, so --unseen leaves none")
        if self.seen:
            progress.warn(
                f"{self.seen} of the {self._admitted} albums are on both sides of the split: the "
                "model was trained on their photos, which flatters it; --unseen leaves them out"
            )
