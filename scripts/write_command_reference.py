"""Write docs/commands.md from the commands' own --help. With --check, fail if it is out of date."""

import sys
from pathlib import Path

from typer.main import get_command

from albumtool.cli.app import app

PAGE = Path(__file__).parents[1] / "docs" / "commands.md"
HEAD = "# Commands\n\nWritten from `--help` by `scripts/write_command_reference.py`.\n"


def sections(command, name):
    context = command.context_class(command, info_name=name, terminal_width=100)
    if not (children := getattr(command, "commands", {})):
        yield f"\n## {name}\n\n```text\n{command.get_help(context)}\n```\n"
    for child_name, child in children.items():
        yield from sections(child, f"{name} {child_name}")


if __name__ == "__main__":
    page = HEAD + "".join(sections(get_command(app), "albumtool"))
    if "--check" not in sys.argv:
        PAGE.write_text(page, encoding="utf-8")
    elif PAGE.read_text(encoding="utf-8") != page:
        sys.exit(f"{PAGE} is out of date; run scripts/write_command_reference.py")
