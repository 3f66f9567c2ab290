"""The cache's files of arrays. They only save time: one that cannot be used counts as missing."""

import io
import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar
from zipfile import BadZipFile, ZipFile

import msgspec
import numpy as np
from numpy.typing import NDArray

import albumtool
from albumtool.indexing.cache import SNAPSHOTS
from albumtool.indexing.survey import Survey, state_of
from albumtool.system.rights import Rights, created
from albumtool.system.storage import atomic_path, cache_folder

VERSION = 2
_MOST_KEPT = 32  # those of about four libraries
_DAMAGE = (OSError, ValueError, KeyError, EOFError, BadZipFile, RuntimeError, msgspec.DecodeError)

Arrays = Callable[[str], NDArray[Any]]  # by name
_T = TypeVar("_T")


class ArrayFile:
    """Only the code that wrote it reads it."""

    def __init__(self, *name: object) -> None:
        self._path = cache_folder() / SNAPSHOTS.replace("*", state_of(ascii(name)).digest[:32])

    def read(self, make: Callable[[Arrays], _T]) -> _T | None:
        with suppress(*_DAMAGE), ZipFile(self._path) as file:
            if _array_in(file, "version").tobytes() == _version():
                with suppress(OSError):
                    os.utime(self._path)  # it is in use
                return make(partial(_array_in, file))
        return None

    def write(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        every: dict[str, Any] = {"version": np.frombuffer(_version(), np.uint8), **arrays}
        with suppress(OSError):
            with atomic_path(self._path) as partial, created(partial, Rights(0o600)) as file:
                np.savez(file, **every)
            newest = sorted(cache_folder().glob(SNAPSHOTS), key=os.path.getmtime, reverse=True)
            for old in newest[_MOST_KEPT:]:
                old.unlink()


def encoded(value: object) -> NDArray[np.uint8]:
    """Raises UnicodeError for a name that is no text."""
    return np.frombuffer(msgspec.json.encode(value, enc_hook=str), np.uint8)


def decoded(array: NDArray[Any], kind: Any, path_of: Callable[[str], Path] = Path) -> Any:
    return msgspec.json.decode(array.data, type=kind, dec_hook=lambda _, text: path_of(text))


def _array_in(file: ZipFile, name: str) -> NDArray[Any]:
    """Checked and read-only. `np.load` would copy it in small steps."""
    stream = io.BytesIO(content := file.read(f"{name}.npy"))
    np.lib.format.read_magic(stream)
    shape, _, dtype = np.lib.format.read_array_header_1_0(stream)
    return np.frombuffer(content, dtype, offset=stream.tell()).reshape(shape)


@cache
def _version() -> bytes:
    code = Survey().of_tree(Path(albumtool.__file__).parent, "__pycache__".__eq__)
    return f"{VERSION} {code.digest}".encode()
