"""The command line: each command parses, calls the API and prints."""

import sys

INTERRUPTED = 130


def main() -> None:
    try:
        from albumtool.cli.app import app

        app(prog_name="albumtool")
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
