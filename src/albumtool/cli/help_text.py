"""`--help` in plain text, which starts several times faster than rich's."""

from typing import Any

from typer.core import TyperArgument, TyperCommand, TyperGroup

_RESEARCH = ("train", "learn", "evaluate")
_RARE = {"device", "exact", "model", "weights", "no_cache", "strict", "shift", "mixture", "help"}
_RARE |= {"no_faces", "face_weights"}


class PlainCommand(TyperCommand):
    """Shows an argument as DIR, where Typer has {DIR} and DIR <str>."""

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return ["[OPTIONS]", *(name for name, _ in self._arguments())]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        _write_sections(formatter, self.sections(ctx))

    def sections(self, ctx: Any) -> dict[str, list[tuple[str, str]]]:
        sections = {"Arguments": self._arguments(), "Options": [], "Rarely needed": []}
        for each in self.get_params(ctx):
            if not isinstance(each, TyperArgument) and (record := each.get_help_record(ctx)):
                sections["Rarely needed" if each.name in _RARE else "Options"].append(record)
        return sections

    def _arguments(self) -> list[tuple[str, str]]:
        arguments = (each for each in self.params if isinstance(each, TyperArgument))
        return [(each.metavar or "", each.help or "") for each in arguments]


class EverydayFirst(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        rows = [(name, each.get_short_help_str(200)) for name, each in self.commands.items()]
        sections = {
            "Commands": [row for row in rows if row[0] not in _RESEARCH],
            "Training and research": [row for row in rows if row[0] in _RESEARCH],
        }
        _write_sections(formatter, sections)


def _write_sections(formatter: Any, sections: dict[str, list[tuple[str, str]]]) -> None:
    for title, rows in sections.items():
        if rows:
            with formatter.section(title):
                formatter.write_dl(rows)
