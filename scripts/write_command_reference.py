"""Write docs/commands.md from the commands' own --help. With --check, fail if it is out of date."""

import sys
from collections import Counter
from pathlib import Path

from typer.main import get_command

from albumtool.cli.app import app

PAGE = Path(__file__).parents[1] / "docs" / "commands.md"
HEAD = "# Commands\n\nWritten from `--help` by `scripts/write_command_reference.py`.\n"


def leaves(command, name):
    if not (children := getattr(command, "commands", {})):
        context = command.context_class(command, info_name=name)
        sections = command.sections(context)
        rows = [row for rows in sections.values() for row in rows if row[0] != "--help"]
        yield name, f"{command.get_usage(context)}\n{command.get_short_help_str(200)}\n", rows
    for child_name, child in children.items():
        yield from leaves(child, f"{name} {child_name}")


def listed(rows):
    width = max((len(name) for name, _ in rows), default=0)
    return "".join(f"  {name:{width}}  {text}\n" for name, text in rows)


def page():
    """An option that several commands take is explained once."""
    commands = [*leaves(get_command(app), "albumtool")]
    uses = Counter(row for *_, rows in commands for row in rows if row[0].startswith("-"))
    shared = [row for row, count in uses.items() if count > 1]
    blocks = {}
    for name, usage, rows in commands:
        names = [row[0].split(", ")[-1].split()[0] for row in rows if row in shared]
        own = listed([row for row in rows if row not in shared])
        blocks[name] = f"{usage}{own}  Shared: {' '.join(names)}\n"
    blocks["Shared options"] = listed(shared)
    return HEAD + "".join(f"\n## {name}\n\n```text\n{text}```\n" for name, text in blocks.items())


if __name__ == "__main__":
    if "--check" not in sys.argv:
        PAGE.write_text(page(), encoding="utf-8")
    elif PAGE.read_text(encoding="utf-8") != page():
        sys.exit(f"{PAGE} is out of date; run scripts/write_command_reference.py")
