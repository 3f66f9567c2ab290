"""The command line: each command parses, calls the API and prints."""

import os
import sys

INTERRUPTED = 130


def main() -> None:
    # Pillow reads this as it is imported. glibc keeps freed blocks of up to 32 MiB for each
    # thread, so with smaller ones large photos would pile up.
    os.environ.setdefault("PILLOW_BLOCK_SIZE", "64m")
    try:
        from albumtool.cli.app import app

        app(prog_name="albumtool")
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
