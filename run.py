"""Run albumtool from a clone with nothing but Python: the first run installs it into .venv.

python run.py summarize FOLDER    any albumtool command
python run.py test                the tests; --quick for the fast ones, and other pytest options
"""

from __future__ import annotations  # so that an old Python gets as far as being told

import hashlib
import os
import platform
import re
import shutil
import subprocess
import sys
import urllib.request
import venv
from pathlib import Path

CLONE = Path(__file__).resolve().parent
ENVIRONMENT = CLONE / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
PYTHON = PROGRAMS / ("python.exe" if os.name == "nt" else "python")
MAKER = ENVIRONMENT / "made-by-run.py.txt"  # names the Python; a .venv without it is never removed
CPU_TORCH = "https://download.pytorch.org/whl/cpu"
OLDEST_CARD, OLDEST_DRIVER = 7.5, 580  # PyPI's torch is built with CUDA 13, for sm_75 and later
# Or the maths libraries, waiting in loops, fight the other test workers for their cores.
ONE_CORE_EACH = {"OMP_WAIT_POLICY": "PASSIVE", "OPENBLAS_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}


def has_usable_gpu() -> bool:
    query = ["nvidia-smi", "--query-gpu=compute_cap,driver_version", "--format=csv,noheader"]
    try:
        answer = subprocess.run(query, capture_output=True, timeout=30).stdout
    except (OSError, subprocess.TimeoutExpired):
        return False
    # A driver that is old or out of order answers in words.
    cards = re.findall(rb"^(\d+\.\d+), *(\d+)", answer, re.MULTILINE)
    if any(float(card) >= OLDEST_CARD and int(driver) >= OLDEST_DRIVER for card, driver in cards):
        return True
    print(
        f"albumtool will use the CPU: torch needs an NVIDIA card of compute capability "
        f"{OLDEST_CARD} or more, with driver {OLDEST_DRIVER} or newer.",
        file=sys.stderr,
    )
    return False


def wants_cpu_torch() -> bool:
    """On Linux PyPI's torch brings some 5 GB of CUDA, which is of no use without a GPU."""
    has_torch = any(ENVIRONMENT.glob("lib/*/site-packages/torch"))
    if sys.platform != "linux" or has_torch or has_usable_gpu():
        return False
    try:
        urllib.request.urlopen(f"{CPU_TORCH}/torch/", timeout=5).close()
    except OSError:
        return False
    return True


def succeeds(*arguments: str) -> bool:
    """Runs the environment's Python, silently."""
    try:
        done = subprocess.run([PYTHON, *arguments], stdin=subprocess.DEVNULL, capture_output=True)
    except OSError:
        return False
    return not done.returncode


def pip_install(*arguments: str) -> bool:
    pip = [str(PYTHON), "-m", "pip", "install", *arguments]
    if not sys.dont_write_bytecode:  # Python then compiles the few modules that are ever imported
        pip.append("--no-compile")
    return not subprocess.call(pip, cwd=CLONE, stdin=subprocess.DEVNULL, stdout=sys.stderr)


def prepare_environment() -> None:
    """Starts afresh if ours is broken, or if another Python began it and never finished."""
    this_python = f"{sys.base_prefix} {sys.version}".encode()
    if MAKER.exists():
        was_finished = any(ENVIRONMENT.glob("installed*"))
        if not (was_finished or MAKER.read_bytes() == this_python) or not succeeds("-m", "pip"):
            shutil.rmtree(ENVIRONMENT.resolve())
    if not any(ENVIRONMENT.glob("*")):
        ENVIRONMENT.resolve().mkdir(exist_ok=True)
        MAKER.write_bytes(this_python)
        venv.create(ENVIRONMENT, symlinks=os.name != "nt")
    if not (succeeds("-m", "pip") or succeeds("-m", "ensurepip", "--default-pip")):
        sys.exit(
            f"{ENVIRONMENT} has no working Python with pip. Delete it and try again; "
            "on Debian and Ubuntu, install python3-venv first."
        )


def require_onnxruntime() -> None:
    """It has no source package, and its wheels lag behind new Pythons and drop old systems."""
    import tomllib  # which a Python that is too old lacks

    project = tomllib.loads((CLONE / "pyproject.toml").read_text("utf-8"))["project"]
    wanted = next(name for name in project["dependencies"] if name.startswith("onnxruntime"))
    ask = "-m", "pip", "install", "--dry-run", "--no-deps", "--only-binary", ":all:"
    if succeeds(*ask, wanted):
        return
    # pip says the same of an index that it cannot reach, so ask for a wheel that suits any Python.
    if not succeeds(*ask, "--ignore-installed", "--retries", "0", "pip"):
        sys.exit("pip cannot reach its package index. Check the network and try again.")
    is_replaceable = MAKER.exists() and not any(ENVIRONMENT.glob("installed*"))
    sys.exit(
        f"albumtool needs {wanted}, which has no build for this Python on this system. "
        + ("Run" if is_replaceable else f"Delete {ENVIRONMENT} and run")
        + " run.py with another Python, usually an older 64-bit one."
    )


def install(extras: str) -> None:
    """Install once, and again when the dependencies change or the clone has moved."""
    wanted = hashlib.sha256(bytes(CLONE) + (CLONE / "pyproject.toml").read_bytes()).hexdigest()
    receipt = ENVIRONMENT / f"installed{extras}"
    if receipt.exists() and receipt.read_text() == wanted and PYTHON.exists():
        return
    print(f"Installing albumtool into {ENVIRONMENT}, once", file=sys.stderr)
    prepare_environment()
    require_onnxruntime()
    if wants_cpu_torch():  # if this fails, the next step takes PyPI's
        pip_install("torch", "torchvision", "--index-url", CPU_TORCH)
    if not pip_install("--editable", f".{extras}"):
        sys.exit("The install failed; pip's messages above say why.")
    for other in ENVIRONMENT.glob("installed*"):
        if other.read_text() != wanted:  # or it would count again once the clone is moved back
            other.unlink()
    receipt.write_text(wanted)


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 - this runs before pip checks it
        sys.exit("albumtool needs Python 3.11 or newer.")
    if sys.platform == "darwin" and platform.machine() != "arm64":
        sys.exit(
            "albumtool needs torch, which has no build for Intel Macs. "
            "On Apple silicon, use a Python that is built for arm64."
        )
    if arguments[:1] == ["test"]:
        install("[test]")
        pytest = [str(PYTHON), "-m", "pytest", "-n", "logical", *arguments[1:]]
        return subprocess.call(pytest, cwd=CLONE, env=ONE_CORE_EACH | os.environ)
    install("")
    command = [str(PROGRAMS / "albumtool"), *arguments]
    if os.name != "nt":  # signals and pipes then reach albumtool directly
        os.execv(command[0], command)
    return subprocess.call(command)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
    except OSError as error:  # such as a clone that is read-only
        sys.exit(f"run.py cannot use {ENVIRONMENT}: {error}")
