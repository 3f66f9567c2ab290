"""Results to stdout, everything else to stderr, and users' text as text on both."""

import errno
import json
import os
import re
import sys
import time
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

from albumtool.errors import AlbumtoolError
from albumtool.output.wording import counted, duration, openable, printable
from albumtool.progress import Progress

if TYPE_CHECKING:
    from albumtool.cli.bar import Bar
    from albumtool.photos.photo import Omission
    from albumtool.results import AlbumResult, FileChange, MissingCopy

JSON_VERSION = 1
_LIKE_ENDING, _FEW = 16, 2
_BAR_AFTER_SECONDS = 0.3
_ESTIMATE_AFTER_SECONDS = 2.0


class Console(Progress):
    def __init__(self, json: bool = False, null: bool = False, quiet: bool = False) -> None:
        self.json = json
        self.null = null
        self.quiet = quiet
        self.album: str | None = None  # the one being worked on, for a failure's JSON
        self._bar: Bar | None = None
        self._starts: dict[str, tuple[float, int]] = {}
        self._warnings: dict[str, list[str]] = {}
        self._estimated: set[str] = set()

    @property
    def wants_table(self) -> bool:
        return sys.stdout.isatty() and not self.json and not self.null

    def print_json(self, fields: Mapping[str, Any], skipped: "Iterable[Omission]" = ()) -> None:
        whole = {"version": JSON_VERSION, **fields, "skipped": omissions(skipped)}
        self._write(json.dumps(whole, default=openable, allow_nan=False).encode() + b"\n")

    def print_result(self, result: "AlbumResult", fields: Mapping[str, Any]) -> None:
        """An album's JSON object: `fields`, and those that every result has."""
        common = {"album": result.album, "count": result.count}
        left_out = {"left_out": omissions(result.left_out)}
        self.print_json({**common, **fields, **left_out}, result.skipped)

    def print_paths(self, paths: Iterable[Path]) -> None:
        names = [openable(path) for path in paths]
        if not self.null and any("\n" in name for name in names):
            self.warn("a path holds a line break; use -0 or --json to tell the paths apart")
        end = b"\0" if self.null else b"\n"
        self._write(b"".join(os.fsencode(name) + end for name in names))

    def print_fields(self, *fields: object) -> None:
        """One line of tab-separated fields."""
        escapes = str.maketrans({"\t": r"\t", "\n": r"\n", "\r": r"\r", "\x1b": r"\x1b"})
        line = "\t".join(str(field).translate(escapes) for field in fields)
        self._write(os.fsencode(line) + (b"\0" if self.null else b"\n"))

    def print_table(
        self, columns: Sequence[str], rows: Iterable[Sequence[object]], title: str | None = None
    ) -> None:
        import rich.box
        import rich.console
        from rich.table import Column, Table
        from rich.text import Text

        self.stop_bar()
        table = Table(
            *(Column(Text(printable(name)), overflow="fold") for name in columns),
            box=rich.box.SIMPLE_HEAD,
        )
        for row in rows:
            table.add_row(*(Text(printable(str(cell))) for cell in row))
        screen = rich.console.Console()
        if title:
            screen.print(Text(printable(title), style="bold"))
        screen.print(table)

    def foretell(self, changes: "Iterable[FileChange]") -> None:
        for change in changes:
            self.note(f"would {change.action} {change.path}")

    def name_skipped(self, skipped: "Iterable[Omission]") -> None:
        for omission in skipped:
            self._say(f"skipped {omission.path}: {omission.reason}")

    def count_files(
        self,
        album: str,
        count: int,
        skipped: "Sequence[Omission]",
        left_out: "Sequence[object]",
        videos: "Sequence[object]" = (),
    ) -> None:
        """Name each skipped file, and close with a line that counts all files."""
        self.end_warnings()
        self.name_skipped(skipped)
        unused = {"skipped": len(skipped), "left out": len(left_out)}
        counts = [counted(count, "photo"), *([counted(len(videos), "video")] if videos else [])]
        counts += (f"{n:,} {how}" for how, n in unused.items() if n)
        self.note(f"{album}: {', '.join(counts)}")

    def count_files_of(self, result: "AlbumResult") -> None:
        self.count_files(result.album, result.count, result.skipped, result.left_out)

    def fail(self, error: AlbumtoolError) -> None:
        files = getattr(error, "result_fields", None)
        self._say(f"error: {error}")
        if files and (files["skipped"] or files["left_out"]):
            self.count_files(**files)
        if self.json and self.album is not None:
            skipped = files["skipped"] if files else ()
            self.print_json({"album": self.album, "error": str(error)}, skipped)

    def note(self, message: str) -> None:
        if not self.quiet:
            self._say(message)

    def warn(self, message: str) -> None:
        """Those that end as an earlier one did wait for `end_warnings`."""
        alike = self._warnings.setdefault(re.sub(r"\d", "", message)[-_LIKE_ENDING:], [])
        alike.append(message)
        if len(alike) == 1:
            self._say(f"warning: {message}")

    def end_warnings(self) -> None:
        for _, *others in self._warnings.values():
            if len(others) > _FEW:
                self._say(f"warning: {len(others):,} more like it, such as: {others[-1]}")
            else:
                for message in others:
                    self._say(f"warning: {message}")
        self._warnings.clear()

    def advance(self, task: str, done: int, total: int) -> None:
        if self.quiet:
            return
        now = time.monotonic()
        # The clock restarts after the first unit, which also waits for a model to load.
        if done <= 1 or task not in self._starts:
            self._starts[task] = now, done
        started, done_before = self._starts[task]
        rate = (done - done_before) / max(now - started, 1e-9)
        if done >= total:
            del self._starts[task]
            self.stop_bar()
        elif sys.stderr.isatty():
            if self._bar is None and now - started > _BAR_AFTER_SECONDS:
                from albumtool.cli.bar import Bar

                self._bar = Bar()
            if self._bar:
                self._bar.show(task, done, total, rate)
        elif rate and now - started > _ESTIMATE_AFTER_SECONDS and task not in self._estimated:
            self._estimated.add(task)
            left = duration((total - done) / rate)
            self._say(f"{task}: {done} of {total}, {rate:.1f} a second, about {left} left")

    def stop_bar(self) -> None:
        if self._bar:
            self._bar.stop()
            self._bar = None

    def _say(self, message: str) -> None:
        self.stop_bar()
        try:
            print(printable(message), file=sys.stderr, flush=True)
        except OSError:  # nobody reads the notices, which is no reason to drop the results
            discard(sys.stderr)

    def _write(self, content: bytes) -> None:
        self.stop_bar()
        try:
            sys.stdout.buffer.write(content)
            sys.stdout.buffer.flush()
        except OSError as error:
            if sys.platform == "win32" and error.errno == errno.EINVAL:  # its word for it
                raise BrokenPipeError from error
            raise


def discard(stream: TextIO) -> None:
    """Python flushes a broken stream once more on exit, and would complain a second time."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def omissions(listed: "Iterable[Omission | MissingCopy]") -> list[dict[str, object]]:
    return [{"path": omission.path, "reason": omission.reason} for omission in listed]
