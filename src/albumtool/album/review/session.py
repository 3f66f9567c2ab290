"""An open review: every change is stored before it counts."""

import hashlib
import io
import os
from collections.abc import Collection, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from pathlib import Path

from albumtool.album.checks import check_k_and_out, usable_mixture
from albumtool.album.constraints import Constraints
from albumtool.album.files import AlbumFiles
from albumtool.album.filters import Filter, Filters
from albumtool.album.grouping import Per
from albumtool.album.loader import AlbumLoader
from albumtool.album.options import DEFAULTS, Options, PathLike
from albumtool.album.picking import DEFAULT_K, Request
from albumtool.album.refilling import staying_in
from albumtool.album.review.choices import Choices, Chosen, Start, first_to_go
from albumtool.album.review.choices_file import read_choices, write_choices
from albumtool.album.review.suggestions import Suggestions
from albumtool.errors import AlbumtoolError, UsageError
from albumtool.output.folders.summary_folder import SummaryFolder, open_summary_folder
from albumtool.output.pages import slideshow
from albumtool.output.paper.sheets import Paper
from albumtool.photos.photo import Photo
from albumtool.progress import SILENT, Progress
from albumtool.system.paths import real_path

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
    about: str | None = None
    per: Per | None = None
    keep: Sequence[str] = ()
    exclude: Sequence[str] = ()
    paper: Paper = "a4"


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
        self._constraints = Constraints(found, settings.keep, settings.exclude, loader.progress)
        self._stored = read_choices(path)
        self._start = Start()
        self._out = hashlib.sha256(os.fsencode(real_path(settings.out or ""))).hexdigest()[:16]
        self.choices = Choices()
        self.history: list[Choices] = []
        if settings.out is not None:
            with self._folder(loader, dry_run=True):
                pass

    def load(self) -> None:
        loader, settings = self._loader, self.settings
        self._album = album = loader.load(self._found, loader.model().config.backbone, self._only)
        kept, excluded = self._constraints.digests(album)
        request = Request(
            0, self._mixture, exclude=excluded, about=settings.about, names_people=False
        )
        offers = self.offers = Suggestions(album, loader, request)
        stored, start = self._stored or (Choices(), Start({}))
        picks, removed = map(offers.found_again, (stored.picks, stored.removed))
        self.choices = Choices((), removed, stored.title).adding(picks)
        options = {name: getattr(settings, name) for name in ("k", "title", "about", "per")}
        options |= {"keep": sorted(settings.keep), "exclude": sorted(settings.exclude)}
        before = options if start.options is None else start.options
        new = {name for name, value in options.items() if value and value != before.get(name)}
        self._start = replace(start, options={**before, **{name: options[name] for name in new}})
        if settings.out is not None:
            with self._folder(loader, dry_run=True) as folder:
                self._follow(folder, is_first=not self._stored)
        is_untouched = not (self._stored or self.choices.picks or self.choices.removed)
        if "exclude" in new:
            self.choices = self.choices.without(excluded)
        if "keep" in new:
            own = (
                offers.chosen(offers.photos[d], ("You chose to keep it",), True)
                for d in sorted(kept)
                if d in offers.photos
            )
            self.choices = self.choices.without(kept).adding(
                replace(each, pinned=True) for each in own
            )
        if is_untouched or (self._stored and new & {"about", "per"}):
            self._suggest_afresh(DEFAULT_K if is_untouched else len(self.picks))
        offers.stock(self.choices)
        if "k" in new and not (is_untouched or settings.per):
            self.resize(max(settings.k or 0, sum(pick.pinned for pick in self.picks)))
        if "title" in new:
            self.retitle(settings.title or "")
        if not is_untouched:
            write_choices(self._path, self.choices, self._start)

    def _suggest_afresh(self, count: int) -> None:
        """In place of all picks but those that the owner chose or pinned."""
        k, per = self.settings.k, self.settings.per
        own = self.choices.without({p.digest for p in self.picks if not (p.by_hand or p.pinned)})
        more = (
            self.offers.of_each(own, per, k or 1)
            if per
            else self.offers.after(own, (k or count) - len(own.picks))
        )
        slideshow.check_length(len(own.picks) + len(more))
        if self._stored:
            self.history.append(self.choices)
        self.choices = own.adding(more)

    def _follow(self, folder: SummaryFolder, is_first: bool = False) -> None:
        """Takes over what was deleted from the folder, or put into it, since it was last seen."""
        offers = self.offers
        folder.recognise(offers.catalog.photos, offers.catalog.fingerprints)
        there = staying_in(folder, self._album, set(), SILENT) & offers.photos.keys()
        seen = self._start.saved.get(self._out)
        if not (there or folder.state.deleted):  # a new or emptied folder says nothing
            added = gone = set()
        elif seen is None:
            added, gone = (
                there if is_first else set(),
                folder.state.deleted - {p.digest for p in self.picks if p.by_hand},
            )
        else:
            added, gone = there.difference(seen), set(seen) - there
        choices = self.choices.without(gone)
        known = {each.digest for each in choices.removed}
        removed = (
            offers.chosen(offers.photos[d]) for d in sorted(gone - known) if d in offers.photos
        )
        choices = replace(choices, removed=(*choices.removed, *removed))
        self.choices = choices.adding(
            offers.as_picks(added - {pick.digest for pick in choices.picks})
        )
        self._note_saved(there)

    def _note_saved(self, digests: Collection[str]) -> None:
        self._start = replace(self._start, saved={**self._start.saved, self._out: sorted(digests)})

    @property
    def is_saved(self) -> bool:
        return self._start.saved.get(self._out) == sorted(pick.digest for pick in self.picks)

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
        write_choices(self._path, self.history[-1], self._start)
        self.choices = self.history.pop()

    def save(self, progress: Progress) -> None:
        """Make the picks the summary in `out`. A later `--refill` leaves the removed ones out."""
        if self.settings.out is None:
            raise UsageError("to copy the picks, start again with --out FOLDER; your choices stay")
        with AlbumLoader(self.settings.options, progress) as loader, self._folder(loader) as folder:
            before = len(self.picks)
            self._follow(folder)
            if len(self.picks) != before:
                progress.warn("The picks now follow what you changed in that folder.")
            write_choices(self._path, self.choices, self._start)
            removed = {each.digest for each in self.choices.removed} | folder.state.deleted
            folder.write(self._some_photos(), self.offers.named.occasion or "", dismissed=removed)
        self._note_saved([pick.digest for pick in self.picks])
        write_choices(self._path, self.choices, self._start)

    def shared(self) -> bytes:
        return slideshow.slideshow_of(self._some_photos(), self.title)

    def book(self) -> bytes:
        from albumtool.album.printing import Printing, chapter_names

        photos, file = self._some_photos(), io.BytesIO()
        with AlbumLoader(self.settings.options, SILENT) as loader:
            names = chapter_names(self._album, photos, loader.model(), loader.cache)
        Printing(self.settings.paper).write_book(
            self._album, photos, names, self.title, file, SILENT
        )
        return file.getvalue()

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
            write_choices(self._path, choices, self._start)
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
