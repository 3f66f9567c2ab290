import dataclasses
import inspect
import re
from pathlib import Path

import pytest
from support.command import run

import albumtool
from albumtool.cli.learn import learn
from albumtool.cli.train import train


def test_everyday_commands_come_first_and_research_ones_apart():
    everyday, research = run("--help").out.split("Commands:")[1].split("Training and research:")
    assert re.findall(r"^  (\w+)", everyday, re.MULTILINE)[:2] == ["summarize", "review"]
    assert re.findall(r"^  (\w+)", research, re.MULTILINE) == ["train", "learn", "evaluate"]


def test_help_shows_no_python_types_or_braces():
    reference = Path(__file__).parents[2] / "docs/commands.md"  # CI checks that it is current
    for text in (reference.read_text("utf-8"), run("classify", "--help").out):
        assert any(line.endswith("[OPTIONS] DIR...") for line in text.splitlines())
        assert not re.search(r"<(str|int|float|path|list)|[{}]", text)


@pytest.mark.parametrize(
    "arguments", ["scan . --exact", "scan . --model m", "index . --shift a=1h", "cache clear -0"]
)
def test_an_option_that_would_do_nothing_is_refused(tmp_path, arguments):
    assert "No such option" in run(*arguments.split(), status=2, cwd=tmp_path).err


@pytest.mark.parametrize(("command", "settings"), [(train, "Recipe"), (learn, "Settings")])
def test_the_defaults_that_help_shows_are_the_apis(command, settings):
    flags = inspect.signature(command).parameters
    defaults = dataclasses.asdict(getattr(albumtool, settings)())
    shown = {name: flags[name].default for name in defaults if name in flags}
    assert len(shown) >= 4
    assert shown.items() <= defaults.items()


def test_rare_options_have_a_panel_of_their_own():
    usual, rare = run("summarize", "--help").out.split("Rarely needed:")
    assert "--out" in usual and "--exact" not in usual
    assert "--exact" in rare
