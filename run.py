"""Run albumtool from a clone with nothing but Python: the first run installs it into .venv.

python run.py summarize FOLDER    any albumtool command
python run.py test                the tests; --quick for the fast ones, and other pytest options
"""

import hashlib
import os
import platform
import shutil
import subprocess
import sys
import urllib.request
import venv
from pathlib import Path

CLONE = Path(__file__).resolve().parent
ENVIRONMENT = CLONE / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
CPU_TORCH = "https://download.pytorch.org/whl/cpu"
# Or the maths libraries, waiting in loops, fight the other test workers for their cores.
ONE_CORE_EACH = {"OMP_WAIT_POLICY": "PASSIVE", "OPENBLAS_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}


def has_nvidia_gpu() -> bool:
    return os.path.exists("/dev/nvidiactl") or bool(shutil.which("nvidia-smi"))


def wants_cpu_torch() -> bool:
    """On Linux PyPI's torch brings some 5 GB of CUDA, which is of no use without a GPU."""
    has_torch = any(ENVIRONMENT.glob("lib/*/site-packages/torch"))
    if sys.platform != "linux" or has_nvidia_gpu() or has_torch:
        return False
    try:
        urllib.request.urlopen(f"{CPU_TORCH}/torch/", timeout=5).close()
    except OSError:
        return False
    return True


def pip_install(*arguments: str) -> bool:
    pip = [PROGRAMS / "python", "-m", "pip", "install", *arguments]
    if not sys.dont_write_bytecode:  # Python then compiles the few modules that are ever imported
        pip.append("--no-compile")
    return not subprocess.call(pip, cwd=CLONE, stdin=subprocess.DEVNULL, stdout=sys.stderr)


def install(extras: str) -> None:
    """Install once, and again when the dependencies change."""
    wanted = hashlib.sha256((CLONE / "pyproject.toml").read_bytes()).hexdigest()
    receipt = ENVIRONMENT / f"installed{extras}"
    if receipt.exists() and receipt.read_text() == wanted:
        return
    print(f"Installing albumtool into {ENVIRONMENT}, once", file=sys.stderr)
    if not any(PROGRAMS.glob("pip*")):
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    if wants_cpu_torch():  # if this fails, the next step takes PyPI's
        pip_install("torch", "torchvision", "--index-url", CPU_TORCH)
    if not pip_install("--editable", f".{extras}"):
        sys.exit("The install failed; pip's messages above say why.")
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
        pytest = [PROGRAMS / "python", "-m", "pytest", "-n", "logical", *arguments[1:]]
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
