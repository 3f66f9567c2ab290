"""Rows of a CSV file, as spreadsheets really save it."""

import csv
import io
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from albumtool.errors import AlbumtoolError

SIZE_LIMIT = 64 * 2**20  # about a million rows
_SEPARATORS = ",;\t|"
_HEADER_WITHIN = 100  # rows
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # .xlsx, .ods, .numbers; .xls
_NO_VALUE = re.compile(r"NaN|#?(?i:n/a)|#[A-Z/0]+[!?]")  # a failed formula, such as #REF!

Synonyms = Mapping[str, Sequence[str]]


@dataclass(frozen=True, slots=True)
class Row:
    file: Path
    line: int
    cells: Mapping[str, str]  # stripped; an optional column that the file lacks is absent
    spill: tuple[str, ...] = ()  # filled cells to the right of the last heading

    def error(self, cause: str) -> AlbumtoolError:
        return AlbumtoolError(f"{self.file}, line {self.line}: {cause}")


def read_rows(file: Path, columns: Synonyms, optional: Collection[str] = ()) -> list[Row]:
    """The filled rows under the header. `columns` gives each column's name and other headings.

    Titles above the header, other columns, empty rows and repeats of the header are passed over.
    Every column that is not `optional` must be there, and filled in on every row.
    """
    text = read_text(file)
    required = [name for name in columns if name not in optional]
    separator, header_line, header = _find_header(file, text, columns, required)
    places = _place_columns(Row(file, header_line, {}), header, columns)
    headings = {name: header[place] for name, place in places.items()}
    width = 1 + max(at for at, heading in enumerate(header) if heading)
    rows = []
    for line, record in _records(file, text, separator):
        cells = {name: record[at] if at < len(record) else "" for name, at in places.items()}
        cells = {name: "" if _NO_VALUE.fullmatch(cell) else cell for name, cell in cells.items()}
        if line <= header_line or not any(cells.values()) or cells == headings:
            continue
        row = Row(file, line, cells, tuple(filter(None, record[width:])))
        if any("\n" in cells[name] or "\r" in cells[name] for name in required):
            raise row.error("a cell runs over several lines; is a quote left open?")
        for name in required:
            if not cells[name]:
                raise row.error(f"the {name} is missing; fill it in, or delete the row")
        rows.append(row)
    if not rows:
        raise AlbumtoolError(f"{file} has no rows under its header")
    return rows


def plain_number(cell: str) -> str:
    """`1` for the ways a spreadsheet shows that number (`1.0`, `1,00`, `01`); else unchanged."""
    number = re.fullmatch(r"'?(\d{1,30})(?:[.,]0{1,2})?", cell)
    return str(int(number[1])) if number else cell


def read_text(file: Path) -> str:
    """A text file in UTF-8, in UTF-16 with a byte-order mark, or in Windows' western code page."""
    from bs4.dammit import UnicodeDammit

    try:
        with file.open("rb") as stream:
            content = stream.read(SIZE_LIMIT + 1)
    except OSError as error:
        raise AlbumtoolError(f"cannot read {file}: {error.strerror}") from error
    if len(content) > SIZE_LIMIT:
        raise AlbumtoolError(f"{file} is larger than the limit of {SIZE_LIMIT >> 20} MB for a CSV")
    if content.startswith(_WORKBOOK_SIGNATURES):
        raise AlbumtoolError(f"{file} is a workbook; save it as CSV first")
    if not content:
        raise AlbumtoolError(f"{file} is empty")
    return UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""


def _records(file: Path, text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    """Each record with the line it starts on."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for record in reader:
            yield line, [cell.strip() for cell in record]
            line = reader.line_num + 1
    except csv.Error as error:
        raise Row(file, line, {}).error(f"not CSV ({error}); is a quote left open?") from error


def _find_header(
    file: Path, text: str, columns: Synonyms, required: Sequence[str]
) -> tuple[str, int, list[str]]:
    """The separator is the one under which some row names every required column."""
    declared = re.match(r'"?sep=([^\r\n"])', text, re.IGNORECASE)
    wanted = {name: set(map(_fold, (name, *columns[name]))) for name in required}
    fewest_missing = list(required)
    for separator in (declared[1] if declared else "") + _SEPARATORS:
        for line, record in islice(_records(file, text, separator), _HEADER_WITHIN):
            headings = set(map(_fold, record))
            missing = [name for name in required if not wanted[name] & headings]
            if not missing:
                return separator, line, record
            fewest_missing = min(fewest_missing, missing, key=len)
    raise AlbumtoolError(
        f"{file} has no column headed {' or '.join(fewest_missing)}; "
        f"start it with a header row: {','.join(columns)}"
    )


def _place_columns(row: Row, header: Sequence[str], columns: Synonyms) -> dict[str, int]:
    """Where each column is. Its own name beats a synonym; two equal claims are refused."""
    places = {}
    for name, synonyms in columns.items():
        for accepted in ({_fold(name)}, set(map(_fold, synonyms))):
            found = [at for at, heading in enumerate(header) if _fold(heading) in accepted]
            if len(found) > 1:
                rivals = " and ".join(repr(header[at]) for at in found)
                raise row.error(f"{rivals} could each be the {name}; head only one {name!r}")
            if found:
                places[name] = found[0]
                break
    return places


def _fold(heading: str) -> str:
    """`File name`, `file_name` and `FileNames:` are one heading."""
    return re.sub(r"[\W_]+", "", heading.casefold()).removesuffix("s")
