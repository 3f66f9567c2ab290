"""A summary as a book or a calendar."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import IO, get_args

import numpy as np

from albumtool.album.album import Album
from albumtool.album.grouping import groups_of
from albumtool.errors import UsageError
from albumtool.events.peta import EventModel
from albumtool.indexing.cache import Cache
from albumtool.library.folder_titles import title_in
from albumtool.output.paper.book import Chapter, book_sheets
from albumtool.output.paper.pdf import write_pdf
from albumtool.output.paper.sheets import WHOLE, Paper, Print
from albumtool.output.paper.wall_calendar import YEARS, WeekStart, calendar_sheets, local_week_start
from albumtool.output.wording import date_span
from albumtool.photos.photo import Photo
from albumtool.progress import Progress
from albumtool.results import Pick
from albumtool.signals.marks import ranked

MOST_PICKS = 2000


@dataclass(frozen=True)
class Printing:
    paper: Paper = "a4"
    size: int | None = None  # each picture's long side, at most
    year: int | None = None  # of a calendar
    week_start: WeekStart | None = None

    def __post_init__(self) -> None:
        if self.paper not in get_args(Paper):
            raise UsageError(f"--paper must be {', '.join(get_args(Paper))}")
        if self.week_start not in (None, *get_args(WeekStart)):
            raise UsageError(f"--week-start must be {', '.join(get_args(WeekStart))}")
        if self.year is not None and self.year not in YEARS:
            raise UsageError(
                f"--calendar needs a year from {YEARS[0]} to {YEARS[-1]}, not {self.year}"
            )

    def write_calendar(
        self, album: Album, picks: Sequence[Pick], title: str, file: IO[bytes], progress: Progress
    ) -> None:
        assert self.year
        months = [
            self._print(album, pick.photo) for pick in sorted(picks, key=lambda p: p.group or "")
        ]
        start = self.week_start or local_week_start()
        write_pdf(
            title, *calendar_sheets(title, self.year, months, start, self.paper), file, progress
        )

    def write_book(
        self,
        album: Album,
        photos: Sequence[Photo],
        names: Sequence[str],
        title: str,
        file: IO[bytes],
        progress: Progress,
    ) -> None:
        """`photos` are in the order taken, and `names` has each one's chapter."""
        check_length(len(photos))
        prints = [self._print(album, photo) for photo in photos]
        appeal = album.appeal[[album.row_of[photo.digest] for photo in photos]]
        best = [prints[at] for at in ranked(photos, np.exp(appeal / 2))]
        worth = {each: 1 - place / len(best) for place, each in enumerate(best)}
        runs = [
            (name, [p for _, p in run])
            for name, run in groupby(zip(names, prints, strict=True), lambda each: each[0])
        ]
        spare = {each for _, run in runs for each in run if len(run) > 1}

        def as_a_cover(each: Print) -> tuple[bool, float]:
            has_faces = each.faces not in (None, WHOLE)
            return each in spare, worth[each] + 0.3 * (1 < each.shape < 2) + 0.2 * has_faces

        cover = max(best, key=as_a_cover)
        chapters = []
        for name, run in runs:
            dates = date_span(each.photo for each in run)
            heading = "" if len(runs) == 1 else title_in(name) or dates or name or "Other photos"
            chapters.append(
                Chapter(
                    heading, dates if dates != heading else "", [p for p in run if p is not cover]
                )
            )
        dates = date_span(photo for photo in album.photos if not photo.is_withheld)
        sheets = book_sheets(
            title, "" if dates in title else dates, cover, chapters, worth, self.paper
        )
        write_pdf(title, *sheets, file, progress)

    def _print(self, album: Album, photo: Photo) -> Print:
        """Where faces were not looked for, nothing is cropped."""
        are_known = len(album.faces) and photo.turn == 1  # they are looked for as it is stored
        faces = album.faces.extent(album.row_of[photo.digest]) if are_known else WHOLE
        return Print(photo, faces, self.size)


def check_length(picks: int) -> None:
    if picks > MOST_PICKS:
        raise UsageError(f"{picks:,} picks are over the limit of {MOST_PICKS:,} for a book")


def chapter_names(
    album: Album, photos: Sequence[Photo], model: EventModel, cache: Cache
) -> list[str]:
    """Each photo's event, or nothing."""
    groups = groups_of(album, "event", model, cache) if album.classification(model).several else {}
    names = {row: name for name, rows in groups.items() for row in rows}
    return [names.get(album.row_of[photo.digest], "") for photo in photos]
