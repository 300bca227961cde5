"""The code that the editor opens. It runs before marimo has loaded, and so cannot import it."""

import ast
from contextlib import suppress
from textwrap import dedent
from typing import TypedDict

from flatout import InputError, Model
from flatout.scenario import Scenario, pairs_of, read_link
from flatout.spec.loading import parse_model
from flatout_view.editor.source import Source, block, set_aside
from flatout_view.editor.upgrading import upgraded

_REPLACED = "What this notebook had before it was opened with another scenario:"


class Opening(TypedDict):
    """editor/opening.ts reads it."""

    own: str
    """The notebook, fit for this release."""
    linked: str
    """The same, with the link's model in its cell and the site's `simulate`."""
    model: str
    """That model's text."""
    is_a_choice: bool
    """Whether that takes the place of something that the reader wrote."""
    example: str
    """The link's, which the address must name now that the cell holds another model."""


def opening(code: str, site_code: str, query: str, came_with: str = "") -> Opening:
    """`code` is the reader's notebook, and `query` the scenario of the address.

    `came_with` is the `model` of the last opening, which the next may replace without asking.
    """
    found = Opening(own=code, linked=code, model=came_with, is_a_choice=False, example="")
    # The notebook itself says what is wrong with a link, and marimo what is wrong with the code.
    with suppress(InputError, SyntaxError):
        found["own"] = found["linked"] = upgraded(code, site_code)
        own, site = Source(found["own"]), Source(site_code)
        scenario = read_link(query, _model_text(site)).scenario
        if scenario.model and (query or code == site_code):
            found["is_a_choice"] = _put_in(own, site, scenario, came_with)
            found["linked"], found["model"] = own.code, scenario.text
        if query and scenario.edited is None and "example" not in dict(pairs_of(query)):
            found["example"] = scenario.example
    return found


def _put_in(own: Source, site: Source, scenario: Scenario, came_with: str) -> bool:
    """Returns whether the reader's own code had to be set aside."""
    aside = []
    cell, model = own.cell_defining("FACTORY"), _model_of(own)
    if cell and (value := own.assigned("FACTORY")) and model != scenario.unforked.model:
        own.replace(value, block(scenario.text))
        if (_model_text(own) or "?").split() not in (
            (_model_text(site) or "").split(),
            came_with.split(),
        ):
            aside.append(cell)
    mine, theirs = own.cell_defining("simulate"), site.cell_defining("simulate")
    if mine and theirs and _function(mine.statements) != _function(theirs.statements):
        own.replace(_simulate(mine.statements), site.text_of(_simulate(theirs.statements)))
        aside.append(mine)
    for cell in {each.node: each for each in aside}.values():
        own.add_after(cell.node, f"\n\n\n{set_aside(cell, _REPLACED)}")
    return bool(aside)


def _simulate(statements: list[ast.stmt]) -> ast.stmt:
    named = (each for each in statements if getattr(each, "name", "") == "simulate")
    return next(named, statements[-1])


def _function(statements: list[ast.stmt]) -> str:
    return ast.dump(_simulate(statements))


def _model_text(source: Source) -> str | None:
    value = source.assigned("FACTORY")
    return (
        dedent(value.value)
        if isinstance(value, ast.Constant) and isinstance(value.value, str)
        else None
    )


def _model_of(source: Source) -> Model | None:
    with suppress(InputError):
        return parse_model(_model_text(source) or "")
    return None
