"""A list of paths on stdin, as shells, editors and file managers write one."""

import os
import re
import sys
from pathlib import Path
from urllib.parse import urlsplit

from albumtool.errors import UsageError

_LARGEST = 256 << 20  # a million long paths
_QUOTED = re.compile(r"""(?:"([^"]+)"|'([^']+)')[ \t,;]*""")


def read_path_list(null: bool) -> list[Path]:
    from bs4.dammit import EncodingDetector

    if sys.stdin is None:
        raise UsageError("stdin is closed, so - has no paths to read")
    content = sys.stdin.buffer.read(_LARGEST + 1)
    if len(content) > _LARGEST:
        raise UsageError(f"the list on stdin is over the limit of {_LARGEST >> 20} MB")
    content, marked = EncodingDetector.strip_byte_order_mark(content)
    try:
        text = content.decode(marked or sys.getfilesystemencoding(), "surrogateescape")
    except UnicodeDecodeError as error:
        raise UsageError(f"the list on stdin is damaged {marked}: {error.reason}") from error
    if text.count("\0") > len(text) / 3 > 3:
        raise UsageError("the list on stdin is UTF-16 without a byte-order mark; save it as UTF-8")
    if null:
        return [Path(name) for name in text.split("\0") if name]
    if "\0" in text:
        raise UsageError("the paths on stdin end with NUL; add -0")
    paths = [Path(name) for line in re.split(r"\r\n?|\n", text) for name in _names_on(line)]
    for path in paths:
        if re.search("[\udc80-\udcff]", str(path)) and not os.path.lexists(path):
            raise UsageError(f"the list on stdin is not UTF-8, as {path} shows; save it as UTF-8")
    return paths


def _names_on(line: str) -> list[str]:
    """The line as it is, if a file has that very name."""
    if os.path.lexists(line):
        return [line]
    line = line.strip().strip("\ufeff\x1a\u202a\u202c")  # what Windows puts around a copied path
    is_quoted = not _QUOTED.sub("", line)
    names = [double or single for double, single in _QUOTED.findall(line)] if is_quoted else [line]
    return [next(filter(os.path.lexists, _spellings(name)), name) for name in names]


def _spellings(name: str) -> list[str]:
    if name.startswith("file:/"):
        from urllib.request import url2pathname

        return [url2pathname(urlsplit(name).path)]
    return [name, os.path.expanduser(name), name.replace("\\", "/"), re.sub(r"\\(.)", r"\1", name)]
