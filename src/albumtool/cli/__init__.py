"""The command line: each command parses, calls the API and prints."""

import gc
import os
import sys
import warnings

from albumtool.system.memory import rare_collections
from albumtool.system.paths import allow_long_paths

INTERRUPTED = 130


@rare_collections()
def main() -> None:
    # Pillow reads this as it is imported. glibc keeps freed blocks of up to 32 MiB for each
    # thread, so with smaller ones large photos would pile up.
    os.environ.setdefault("PILLOW_BLOCK_SIZE", "64m")
    # On Apple's M4, numpy reports overflows in sound products (numpy's issue 28687).
    warnings.filterwarnings("ignore", ".* encountered in (matmul|dot)", RuntimeWarning)
    _stand_in_for_closed_streams()
    allow_long_paths()
    try:
        from albumtool.cli.app import app

        arguments = sys.argv[1:]
        if sys.platform == "win32":
            arguments = [*map(os.path.expanduser, arguments)]  # which no shell there has done
            sys.stderr.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
        # Given its arguments, Typer does not expand quoted patterns, as it would on Windows.
        app(arguments, prog_name="albumtool")
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    finally:
        gc.freeze()  # or Python goes through every object once more as it exits


def _stand_in_for_closed_streams() -> None:
    """Or a file that is opened later would get a stream's number, and all that is printed to it."""
    while (spare := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(spare, True)
    os.close(spare)
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, "w", encoding="utf-8"))  # noqa: SIM115
