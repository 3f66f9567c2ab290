"""The package as a program sees it."""

import dataclasses
import inspect
import typing

import albumtool


def types_in(annotation):
    yield annotation
    for argument in typing.get_args(annotation):
        yield from types_in(argument)


def test_every_type_that_the_api_takes_or_returns_is_exported():
    exported = [getattr(albumtool, name) for name in albumtool.__all__]
    annotated = [
        each for each in exported if inspect.isfunction(each) or dataclasses.is_dataclass(each)
    ]
    for kind in filter(inspect.isclass, exported):
        members = (member for name, member in vars(kind).items() if not name.startswith("_"))
        annotated += filter(inspect.isfunction, (getattr(m, "fget", m) for m in members))
    used = {
        kind
        for each in annotated
        for hint in typing.get_type_hints(each).values()
        for kind in types_in(hint)
        if inspect.isclass(kind) and kind.__module__.startswith("albumtool")
    }
    assert {albumtool.Settings, albumtool.Confusion, albumtool.Photo} <= used
    assert {kind.__qualname__ for kind in used if kind not in exported} == set()
