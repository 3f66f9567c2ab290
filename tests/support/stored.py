"""Looking into the cache of a command that is running, or has run."""

import sqlite3
import time
from contextlib import closing

from albumtool.indexing.cache import FILE_NAME
from albumtool.system.workers import core_count

# The cache is written once a second, and a fast core embeds a dozen small photos in that time.
ENOUGH_TO_INTERRUPT = 30 * core_count()


def stored(env, kind=""):
    """The cached values whose kind starts with `kind`, by digest and kind."""
    file = env["ALBUMTOOL_CACHE_DIR"] / FILE_NAME
    if not file.exists():
        return {}
    with closing(sqlite3.connect(file, timeout=30)) as database:
        if not database.execute("SELECT 1 FROM sqlite_master WHERE name = 'features'").fetchone():
            return {}
        rows = database.execute("SELECT digest, kind, value FROM features")
        return {(digest, name): value for digest, name, value in rows if name.startswith(kind)}


def wait_for_an_embedding(process, env):
    deadline = time.monotonic() + 300
    while not stored(env, "embedding"):
        assert process.poll() is None, process.stderr.read()
        assert time.monotonic() < deadline
        time.sleep(0.05)
