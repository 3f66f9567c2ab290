"""Marks for tests that need what a system may lack."""

import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest

WINDOWS = sys.platform == "win32"

with tempfile.TemporaryDirectory() as _folder:
    Path(_folder, "file").touch()
    with suppress(OSError):
        Path(_folder, "link").symlink_to("file")
    HAS_LINKS = Path(_folder, "link").is_symlink()  # Wine 8 makes none, and reports no error
    TELLS_CASE = not Path(_folder, "FILE").exists()

posix_only = pytest.mark.skipif(WINDOWS, reason="needs POSIX's signals, pipes, rights or names")
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs names of any bytes")
needs_links = pytest.mark.skipif(not HAS_LINKS, reason="cannot make symbolic links here")
needs_case = pytest.mark.skipif(not TELLS_CASE, reason="names here ignore letter case")


def with_links(*values):
    """One case of a test."""
    return pytest.param(*values, marks=needs_links)
