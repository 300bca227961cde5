"""Writes what is on screen into a notebook's code, so that its reader gets the same run."""

import ast
import inspect
import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from textwrap import dedent
from typing import Any

import marimo as mo
from marimo._plugins.ui._core.ui_element import UIElement

from flatout import InputError
from flatout.engines.runtime import DEFAULT_SEED
from flatout.scenario import Scenario
from flatout_view.editor.model_cell import after_edit
from flatout_view.editor.source import Source, block

# A press is not a value, and a widget's state is its own.
_WITHOUT_A_VALUE = (mo.ui.anywidget, mo.ui.button, mo.ui.run_button, mo.ui.refresh)
_GIVEN_AS_SHOWN = (mo.ui.multiselect, mo.ui.radio, mo.ui.date, mo.ui.datetime, mo.ui.tabs)
_GIVEN_AS_VALUED = (
    *(mo.ui.slider, mo.ui.range_slider, mo.ui.number, mo.ui.checkbox, mo.ui.switch),
    *(mo.ui.text, mo.ui.text_area, mo.ui.code_editor, mo.ui.matrix),
)


def kept(code: str, names: Mapping[str, Any]) -> dict[str, object]:
    """Gives the `code`, and what is `lost`. `names` are the running notebook's."""
    source, lost = Source(code), []
    if (call := source.call_of("start_from")) and hasattr(names.get("player"), "shown"):
        player = names["player"]
        _write_scenario(source, call, player.scenario, names.get("FACTORY"))
        lost += ["the opened log"] * player.source.is_opened
    elif call:
        lost.append("the scenario, whose cell has not run")
    assigned = dict(source.assignments())
    for name, value in names.items():
        if name[0] != "_":
            lost += _write_values(source, assigned.get(name), value, name)
    return {"code": source.code, "lost": lost}


def _write_scenario(source: Source, call: ast.Call, scenario: Scenario, factory: object) -> None:
    model, literal = source.text_of(call.args[0]), source.assigned("FACTORY")
    text = ran = dedent(factory) if model == "FACTORY" and isinstance(factory, str) else ""
    if not (text and isinstance(literal, ast.Constant) and isinstance(literal.value, str)):
        literal = None
    elif (text := dedent(literal.value)) != ran:
        try:  # what was typed, and has yet to run, must not be overwritten
            scenario = after_edit(scenario, ran, text)
        except InputError:
            return
    settings = _over(text, scenario)
    # A cell that works a setting out from the model must find that model as it was.
    is_computed = any(getattr(node, "id", "") == "set_scenario" for node in _calls(source))
    if settings is None or (literal and settings != scenario.unwritten and not is_computed):
        written = replace(scenario, settings={}) if is_computed else scenario
        settings = scenario.settings if is_computed else scenario.unwritten
        if literal:
            source.replace(literal, block(written.text))
        else:
            model = block(written.text)
    rest = [f"seed={scenario.seed}"] * (scenario.seed != DEFAULT_SEED)
    rest += [f"run={scenario.run}"] * bool(scenario.run)
    rest += [f"settings={json.dumps(settings, ensure_ascii=False)}"] * bool(settings)
    source.replace(call, f"{source.text_of(call.func)}({', '.join([model, *rest])})")


def _calls(source: Source) -> Iterator[ast.expr]:
    return (node.func for node in ast.walk(source.tree) if isinstance(node, ast.Call))


def _over(text: str, scenario: Scenario) -> dict[str, str] | None:
    """The settings that make the scenario's model of this text, if its own do."""
    for settings in (scenario.unwritten, scenario.settings):
        with suppress(InputError):
            if Scenario(edited=text, settings=settings).model == scenario.model:
                return settings
    return None


def _write_values(source: Source, node: ast.AST | None, value: Any, name: str) -> Iterator[str]:
    """Yields the name of each control that has changed, and that no one call makes."""
    if isinstance(value, _WITHOUT_A_VALUE):
        return
    if (members := _members(node, value)) is not None:
        for key, (its_node, member) in members.items():
            yield from _write_values(
                source, its_node, member, f"{name}[{key!r}]" if key != "" else name
            )
    elif isinstance(value, UIElement) and value._value_frontend != value._initial_value_frontend:
        is_its_call = isinstance(node, ast.Call) and _called(node) == type(value).__name__
        if not (is_its_call and isinstance(node, ast.Call) and _write_value(source, node, value)):
            yield name


def _called(call: ast.Call) -> str:
    return ast.unparse(call.func).rpartition(".")[2]


def _members(node: ast.AST | None, group: Any) -> dict[Any, tuple[ast.AST | None, Any]] | None:
    """The controls in a group, each with the code that makes it, if that is written out."""
    if isinstance(group, mo.ui.array | mo.ui.dictionary | mo.ui.batch):
        group = group.elements
        if isinstance(node, ast.Call):
            node = node if _called(node) == "batch" and node.keywords else (*node.args, None)[0]
    elif type(group) not in (list, tuple, dict):
        return None
    pairs = group.items() if isinstance(group, dict) else enumerate(group)
    nodes: dict[Any, ast.AST] = {}
    match node:
        case ast.List(items) | ast.Tuple(items) if len(items) == len(group):
            nodes = dict(enumerate(items))
        case ast.Dict(keys, items):
            nodes = {
                k.value: v for k, v in zip(keys, items, strict=True) if isinstance(k, ast.Constant)
            }
        case ast.Call(keywords=keywords):
            nodes = {each.arg: each.value for each in keywords}
    return {key: (nodes.get(key), each) for key, each in pairs if isinstance(each, UIElement)}


def _write_value(source: Source, call: ast.Call, control: Any) -> bool:
    shown = control._value_frontend
    if isinstance(control, mo.ui.dropdown):
        value = shown[0] if shown else None
    elif isinstance(control, mo.ui.date_range):
        value = tuple(shown)
    elif isinstance(control, _GIVEN_AS_SHOWN):
        value = control._value if isinstance(control, mo.ui.tabs) else shown
    elif isinstance(control, _GIVEN_AS_VALUED):
        value = control._value
    else:
        return False
    place = list(inspect.signature(type(control)).parameters).index("value")
    given = [each.value for each in call.keywords if each.arg == "value"] + call.args[place:]
    if any(isinstance(each, ast.Starred) for each in call.args):
        return False
    if given:
        source.replace(given[0], repr(value))
    elif arguments := call.keywords or call.args:
        source.add_after(arguments[-1], f", value={value!r}")
    else:
        source.replace(call, f"{source.text_of(call.func)}(value={value!r})")
    return True
