"""Settings that every verb shares."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

PathLike: TypeAlias = str | os.PathLike[str]
AlbumSource: TypeAlias = PathLike | Iterable[PathLike]  # a folder, or the photos' paths

_FALSE = ("", "0", "false", "no", "off")


class PipedPaths(tuple[Path, ...]):
    """A list from stdin. It is one album, even if it names only folders."""


class SeveralPaths(tuple[Path, ...]):
    """Folders and files that were named as one album, which goes by the folder that holds them."""

    @property
    def name(self) -> str:
        folders = [os.fspath(path if path.is_dir() else path.parent) for path in self]
        try:
            return os.path.commonpath(folders) or os.curdir
        except ValueError:  # some are absolute and some not, or they are on different drives
            return folders[0]


@dataclass(frozen=True, kw_only=True)
class Options:
    device: str = "auto"  # or cpu, cuda, cuda:N, mps
    exact: bool = False  # fp32, instead of int8 on a CPU and fp16 on a GPU
    cache: bool = True
    model: PathLike | None = None  # an event model from `train`
    weights: PathLike | None = None  # a folder that holds the default backbone
    strict: bool = False  # fail if a photo is skipped
    shifts: Sequence[str] = ()  # clock corrections such as "Canon=+1h"
    faces: bool = True  # ALBUMTOOL_NO_FACES turns them off too
    face_weights: PathLike | None = None  # a folder with the two models; or ALBUMTOOL_FACE_WEIGHTS

    @property
    def uses_faces(self) -> bool:
        is_off = os.environ.get("ALBUMTOOL_NO_FACES", "").strip().lower() not in _FALSE
        return self.faces and not is_off

    @property
    def face_folder(self) -> Path | None:
        return optional_path(self.face_weights or os.environ.get("ALBUMTOOL_FACE_WEIGHTS") or None)


DEFAULTS = Options()


def optional_path(path: PathLike | None) -> Path | None:
    return None if path is None else Path(path)
