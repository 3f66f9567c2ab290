"""Picks from albums that are at hand only as embeddings: `<album>.npz` beside the CSV."""

import os
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from albumtool.arrays import Floats
from albumtool.errors import AlbumtoolError
from albumtool.signals.appeal import load_appeal
from albumtool.system.spreadsheet import Row, plain_number, read_rows
from albumtool.training.datasets.picks_csv import COLUMNS


@dataclass(frozen=True, eq=False)
class EmbeddedAlbum:
    file: Path
    embeddings: Floats
    seconds: Floats
    references: tuple[tuple[int, ...], ...]


def holds_embedded_picks(source: Path) -> bool:
    if not os.path.isfile(source) or not (files := _files_beside(source)):
        return False
    return any(_album_name(row) in files for row in _rows(source))


def read_embedded_picks(source: Path) -> list[EmbeddedAlbum]:
    """`photo` is a row number, from 0."""
    files = _files_beside(source)
    rows_of: dict[Path, list[Row]] = {}
    for row in _rows(source):
        if _album_name(row) not in files:
            raise row.error(f"there is no {row.cells['album']}.npz in {source.parent.absolute()}")
        rows_of.setdefault(files[_album_name(row)], []).append(row)
    return [_album(file, rows_of[file]) for file in sorted(rows_of)]


def _rows(source: Path) -> list[Row]:
    return read_rows(source, COLUMNS, optional=["picker"])


def _files_beside(source: Path) -> dict[str, Path]:
    return {file.stem.casefold(): file for file in source.parent.glob("*.npz")}


def _album_name(row: Row) -> str:
    return row.cells["album"].casefold().removesuffix(".npz")


def _album(file: Path, rows: list[Row]) -> EmbeddedAlbum:
    embeddings, seconds = _arrays(file)
    named = any(row.cells.get("picker") for row in rows)
    references: dict[str, set[int]] = {}
    for row in rows:
        photo, picker = plain_number(row.cells["photo"]), row.cells.get("picker", "")
        if not photo.isdecimal() or len(photo) > 9 or int(photo) >= len(embeddings):
            raise row.error(
                f"{file.name} has no photo {photo!r}: its rows are 0 to {len(seconds) - 1}"
            )
        if named and not picker:
            raise row.error("the picker is missing; fill it in")
        references.setdefault(plain_number(picker).casefold(), set()).add(int(photo))
    ordered = tuple(tuple(sorted(references[picker])) for picker in sorted(references))
    return EmbeddedAlbum(file, embeddings, seconds, ordered)


def _arrays(file: Path) -> tuple[Floats, Floats]:
    try:
        with file.open("rb") as stream, np.lib.npyio.NpzFile(stream, allow_pickle=False) as stored:
            embeddings = stored["embeddings"].astype(np.float32)
            seconds = stored["seconds"].astype(float) if "seconds" in stored else None
    except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise AlbumtoolError(f"cannot read embeddings from {file}: {error}") from error
    width = len(load_appeal().probe)
    if embeddings.shape[1:] != (width,) or not np.allclose(
        np.linalg.norm(embeddings, axis=1), 1, atol=0.01
    ):
        raise AlbumtoolError(f"{file}: embeddings must be rows of {width} numbers, of length 1")
    if seconds is None:
        seconds = np.full(len(embeddings), np.nan)
    if seconds.shape != (len(embeddings),) or np.isinf(seconds).any():
        raise AlbumtoolError(f"{file}: seconds must hold a time, or NaN, for each photo")
    return embeddings, seconds
