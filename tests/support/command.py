"""Running the installed command as a user would."""

import hashlib
import json
import os
import shutil
import subprocess
import sysconfig
from datetime import datetime, timedelta

from support.in_process import run_here
from support.pictures import save_photo

ALBUMTOOL = shutil.which("albumtool", path=sysconfig.get_path("scripts"))
_READ_AT_EACH_RUN = {"ALBUMTOOL_CACHE_DIR", "ALBUMTOOL_DATA_DIR", "ALBUMTOOL_LIBRARY"}


def environment(**changes):
    return os.environ | {name: str(value) for name, value in changes.items()}


def run(*arguments, status=0, env=None, **more):
    """The finished command, with `out` and `err` as text. Checks the status and for tracebacks.

    It runs in this process, which is twenty times sooner, unless it needs its own.
    """
    words, env = [*map(str, arguments)], environment(**(env or {}))
    changed = {name for name in env if env[name] != os.environ.get(name)}
    if not (changed <= _READ_AT_EACH_RUN and more.keys() <= {"cwd", "input"}):
        done = subprocess.run(
            [ALBUMTOOL, *words], capture_output=True, env=env, timeout=600, **more
        )
    else:
        done = run_here(words, env, **more)
    done.out, done.err = os.fsdecode(done.stdout), os.fsdecode(done.stderr)
    assert "Traceback" not in done.err, done.err
    assert done.returncode == status, done.err
    return done


def run_json(*arguments, **more):
    (line,) = run(*arguments, "--json", **more).out.splitlines()
    return json.loads(line)


def start(*arguments, env=None):
    return subprocess.Popen(
        [ALBUMTOOL, *map(str, arguments)],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env=environment(**(env or {})),
    )


def make_album(folder, count=8, first_seed=0):
    """Made-up JPEGs, ten minutes apart, whose names sort against the order taken."""
    folder.mkdir(parents=True)
    for number in range(count):
        taken = datetime(2024, 5, 1, 10) + timedelta(minutes=10 * number)
        save_photo(folder / f"p{count - number:02}.jpg", seed=first_seed + number, taken=taken)
    return folder


def digest(path):
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def contents(folder):
    return {path: digest(path) for path in folder.rglob("*") if path.is_file()}


def own_cache(folder):
    """The environment for an empty cache."""
    folder.mkdir()
    return {"ALBUMTOOL_CACHE_DIR": folder}
