"""What a release's user docs showed is still there. surface.txt lists it."""

import inspect
import re
from pathlib import Path

import typer

import flatout
import flatout_view
from flatout_app.cli import app

RELEASED = set((Path(__file__).parents[1] / "fixtures/surface.txt").read_text().splitlines())


def arguments(name, function):
    yield name
    for place, each in enumerate(inspect.signature(function).parameters.values()):
        position = "" if each.kind is each.KEYWORD_ONLY else f" at {place}"
        yield f"{name}({each.name}{position}{' optional' * (each.default is not each.empty)})"


def members(name, kind):
    yield name
    fields = (field for base in kind.__mro__ for field in vars(base).get("__annotations__", ()))
    own = (
        key for base in kind.__mro__ if base.__module__.startswith("flatout") for key in vars(base)
    )
    for key in {*fields, *own}:
        if not key.startswith("_"):
            value = getattr(kind, key, None)
            yield from (
                arguments(f"{name}.{key}", value)
                if inspect.isfunction(value)
                else [f"{name}.{key}"]
            )


def surface():
    for package in (flatout, flatout_view):
        for name in package.__all__:
            value = getattr(package, name)
            describe = members if inspect.isclass(value) else arguments
            yield from describe(f"{package.__name__}.{name}", value)
    for name, command in typer.main.get_command(app).commands.items():
        yield f"flatout {name}"
        yield from (
            f"flatout {name} {flag}"
            for each in command.params
            for flag in each.opts
            if flag.startswith("-")
        )


def test_nothing_that_was_released_has_gone():
    assert sorted(RELEASED - set(surface())) == []


def test_each_function_command_and_flag_is_offered_on_purpose():
    # A result's other members are free to change, so only those that the docs show are listed.
    offered = {name for name in surface() if not re.match(r"flatout\.[A-Z]\w+\.", name)}
    assert sorted(offered - RELEASED) == []
