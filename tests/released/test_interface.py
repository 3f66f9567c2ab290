"""The commands, flags, JSON fields and Python names that the released docs show."""

import dataclasses
import inspect
import re
import shutil
import tomllib
from pathlib import Path

import pytest
from support.command import run, run_json

import albumtool

HERE = Path(__file__).parent
SHOWN = tomllib.loads((HERE / "interface.toml").read_text())
ALBUM = "version skipped album count left_out"


@pytest.fixture
def home(tmp_path, monkeypatch):
    home = shutil.copytree(HERE / "version-1", tmp_path / "photos")
    monkeypatch.setenv("ALBUMTOOL_CACHE_DIR", str(home / "cache"))
    monkeypatch.chdir(home)
    return home


@pytest.mark.parametrize("command", SHOWN["flags"])
def test_a_command_keeps_its_flags(command):
    offered = re.findall(r"(?<![\w-])--?[\w-]+", run(*command.split(), "--help").out)
    assert set(SHOWN["flags"][command].split()) <= set(offered)


@pytest.mark.parametrize("name", SHOWN["functions"])
def test_a_function_keeps_its_parameters(name):
    parameters = inspect.signature(getattr(albumtool, name)).parameters
    shown = SHOWN["functions"][name].split()
    assert set(shown) <= set(parameters)
    positional = [p.name for p in parameters.values() if p.kind is p.POSITIONAL_OR_KEYWORD]
    assert positional == shown[: len(positional)]


@pytest.mark.parametrize("name", SHOWN["classes"])
def test_a_class_keeps_its_attributes(name):
    kind = getattr(albumtool, name)
    fields = dataclasses.fields(kind) if dataclasses.is_dataclass(kind) else ()
    assert set(SHOWN["classes"][name].split()) <= {*dir(kind), *(field.name for field in fields)}


@pytest.mark.parametrize(
    ("command", "fields", "lists"),
    [
        ("classify trip", f"{ALBUM} labels", {"events": "label score"}),
        ("rank trip", f"{ALBUM} event", {"photos": "path score"}),
        ("summarize trip --out new", f"{ALBUM} event", {"summary": "path pick gain reasons copy"}),
        (
            "scan trip",
            ALBUM,
            {
                "photos": "path width height taken latitude longitude camera companions",
                "cameras": "camera count first last",
            },
        ),
        (
            "organize trip --out new",
            "version library count loose undated companions left_out skipped",
            {"events": "name label start end place photos summary", "changes": "action path"},
        ),
        ("index trip", "version library needs_exact", {}),
    ],
)
def test_json_keeps_its_fields(home, command, fields, lists):
    result = run_json(*command.split())
    assert set(fields.split()) <= set(result)
    assert result["version"] == 1
    for name, inner in lists.items():
        assert set(inner.split()) <= set(result[name][0])


def test_the_python_example_of_the_docs(home):
    assert (
        albumtool.classify("trip").label
        == (run_json("classify", "trip")["labels"] or ["Unsure"])[0]
    )
    ranked = albumtool.rank("trip", top=5).photos
    assert [each.path.exists() and each.score > 0 for each in ranked] == [True] * 5
    options = albumtool.Options(device="cpu", strict=True)
    summary = albumtool.summarize("trip", k=12, exclude=["*.png"], out="new", options=options)
    assert [(pick.copy.exists(), type(pick.reasons)) for pick in summary.picks] == [
        (True, tuple)
    ] * 12
    assert summary.picks[0].photo.taken.year == 2024
