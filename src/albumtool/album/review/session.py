"""An open review: every change is stored before it counts."""

from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from pathlib import Path

from albumtool.album.checks import check_k_and_out, usable_mixture
from albumtool.album.files import AlbumFiles
from albumtool.album.filters import Filter, Filters
from albumtool.album.loader import AlbumLoader
from albumtool.album.options import DEFAULTS, Options, PathLike
from albumtool.album.picking import DEFAULT_K
from albumtool.album.review.choices import Choices, Chosen, first_to_go
from albumtool.album.review.choices_file import read_choices, write_choices
from albumtool.album.review.suggestions import Suggestions
from albumtool.errors import AlbumtoolError, UsageError
from albumtool.output.folders.summary_folder import SummaryFolder, open_summary_folder
from albumtool.output.pages import slideshow
from albumtool.photos.photo import Photo
from albumtool.progress import Progress

_LONGEST_TITLE = 200


@dataclass(frozen=True)
class ReviewSettings:
    """The command's options of the same names."""

    k: int | None = None
    out: PathLike | None = None
    jpeg: bool = False
    replace: bool = False
    title: str | None = None
    mixture: PathLike | None = None
    options: Options = DEFAULTS
    filters: Filters = field(default_factory=Filters)


class Review:
    """Not for two threads at once."""

    offers: Suggestions

    def __init__(
        self,
        found: AlbumFiles,
        only: Filter | None,
        path: Path,
        settings: ReviewSettings,
        loader: AlbumLoader,
    ) -> None:
        self.settings = settings
        self._found, self._only, self._path, self._loader = found, only, path, loader
        self._mixture = usable_mixture(settings.mixture)
        self._stored = read_choices(path)
        self.choices = Choices()
        self.history: list[Choices] = []
        if settings.out is not None:
            with self._folder(loader, dry_run=True):
                pass

    def load(self) -> None:
        loader, k = self._loader, self.settings.k
        album = loader.load(self._found, loader.model().config.backbone, self._only)
        offers = self.offers = Suggestions(album, loader, self._mixture)
        if stored := self._stored:
            picks, removed = map(offers.found_again, (stored.picks, stored.removed))
            self.choices = Choices((), removed, stored.title).adding(picks)
        else:
            self.choices = Choices(tuple(offers.after(Choices(), k or DEFAULT_K)))
        offers.stock(self.choices)
        if stored and k:
            self.resize(max(k, sum(pick.pinned for pick in self.picks)))
        if self.settings.title:
            self.retitle(self.settings.title)

    @property
    def picks(self) -> list[Chosen]:
        return self.offers.in_order(self.choices.picks)

    @property
    def title(self) -> str:
        return self.choices.title or self.offers.title

    def add(self, digest: str) -> None:
        slideshow.check_length(len(self.picks) + 1)
        self._change(self.choices.adding([self._unpicked(digest)]))

    def remove(self, digest: str) -> None:
        self._change(self.choices.removing(self._pick(digest)))

    def swap(self, digest: str, other: str) -> None:
        self._change(self.choices.swapping(self._pick(digest), self._unpicked(other)))

    def pin(self, digest: str, pinned: bool) -> None:
        self._change(self.choices.pinning(self._pick(digest), pinned))

    def retitle(self, title: str) -> None:
        self._change(replace(self.choices, title=title.strip()[:_LONGEST_TITLE]))

    def resize(self, k: int) -> None:
        check_k_and_out(k, None)
        slideshow.check_length(k)
        picks = [pick for pick in self.choices.picks if pick.digest in self.offers.photos]
        if k > len(picks):
            self._change(self.choices.adding(self.offers.more(self.choices, k - len(picks))))
        elif k < len(picks):
            if not (going := first_to_go(picks)[: len(picks) - k]):
                raise UsageError("every pick is pinned; unpin one to have fewer")
            self._change(self.choices.without({pick.digest for pick in going}))
            self.offers.reserve[:0] = reversed(going)

    def undo(self) -> None:
        if not self.history:
            raise UsageError("there is nothing to undo")
        write_choices(self._path, self.history[-1])
        self.choices = self.history.pop()

    def save(self, progress: Progress) -> None:
        """Make the picks the summary in `out`. A later `--refill` leaves the removed ones out."""
        if self.settings.out is None:
            raise UsageError("to copy the picks, start again with --out FOLDER; your choices stay")
        photos = self._some_photos()
        write_choices(self._path, self.choices)
        with AlbumLoader(self.settings.options, progress) as loader, self._folder(loader) as folder:
            removed = {each.digest for each in self.choices.removed}
            folder.recognise(self.offers.catalog.photos, self.offers.catalog.fingerprints)
            folder.write(photos, self.offers.named.occasion or "", dismissed=removed)

    def shared(self) -> bytes:
        return slideshow.slideshow_of(self._some_photos(), self.title)

    def _folder(
        self, loader: AlbumLoader, dry_run: bool = False
    ) -> AbstractContextManager[SummaryFolder]:
        return open_summary_folder(
            Path(self.settings.out or ""),
            self._found.folder or self._found.listing.stills,
            loader.cache,
            mode="jpeg" if self.settings.jpeg else "copy",
            replace=self.settings.replace,
            dry_run=dry_run,
            progress=loader.progress,
        )

    def _change(self, choices: Choices) -> None:
        if choices != self.choices:
            write_choices(self._path, choices)
            self.history.append(self.choices)
            self.choices = choices

    def _photos(self) -> list[Photo]:
        return [self.offers.photos[pick.digest] for pick in self.picks]

    def _some_photos(self) -> list[Photo]:
        if not self.picks:
            raise UsageError("there is no pick; add a photo first")
        return self._photos()

    def _pick(self, digest: str) -> Chosen:
        for pick in self.picks:
            if pick.digest == digest:
                return pick
        raise UsageError("that photo is not a pick")

    def _unpicked(self, digest: str) -> Chosen:
        photo = self.offers.photos.get(digest)
        if photo is None or any(pick.digest == digest for pick in self.choices.picks):
            raise UsageError("that photo is already a pick" if photo else "no such photo")
        if not photo.path.exists():
            raise AlbumtoolError(f"{self.offers.name_of(photo.path)} is no longer there")
        return self.offers.chosen(photo, ("You chose it",), by_hand=True)
