"""The single files that a summary can also be written to: `--html`, `--share` and `--pdf`."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from albumtool.album.album import Album
from albumtool.album.titles import title_of
from albumtool.errors import UsageError
from albumtool.events.peta import EventModel
from albumtool.indexing.cache import Cache
from albumtool.output.pages import album_pages, page, slideshow
from albumtool.output.target import tell_title
from albumtool.progress import Progress
from albumtool.results import Summary
from albumtool.system.paths import real_path

if TYPE_CHECKING:
    from albumtool.album.printing import Printing


@dataclass(frozen=True)
class SummaryFiles:
    html: Path | None
    share: Path | None
    pdf: Path | None
    printing: "Printing | None"
    title: str | None

    def check(self, picks: int, folder_title: str) -> None:
        """Before any photo is embedded."""
        targets = [each for each in (self.html, self.share, self.pdf) if each]
        if len({*map(real_path, targets)}) < len(targets):
            raise UsageError("two of --html, --share and --pdf name one file; give each its own")
        if self.html:
            page.check_page_target(self.html)
        if self.share:
            slideshow.check_length(picks)
            page.check_page_target(self.share, page.SLIDESHOW)
        if self.pdf:
            from albumtool.album.printing import check_length
            from albumtool.output.paper.pdf import PDF, check_fonts

            check_length(picks)
            PDF.check(self.pdf)
            check_fonts(self.title or folder_title)

    def write(
        self, summary: Summary, album: Album, model: EventModel, cache: Cache, progress: Progress
    ) -> None:
        title = self.title or title_of(album, model, cache)
        photos = [pick.photo for pick in summary.picks]
        if self.html:
            album_pages.write_summary_page(summary, self.html, title, progress)
        if self.share:
            slideshow.write_slideshow(photos, title, self.share, progress)
        if self.pdf and self.printing:
            from albumtool.album.printing import chapter_names
            from albumtool.output.paper.pdf import PDF

            with PDF.writing(self.pdf, photos, progress) as file:
                if self.printing.year:
                    self.printing.write_calendar(album, summary.picks, title, file, progress)
                else:
                    names = chapter_names(album, photos, model, cache)
                    self.printing.write_book(album, photos, names, title, file, progress)
            tell_title(title, progress)
