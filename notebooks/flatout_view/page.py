"""The parts that factory.py lays out. Each is only a frame until it is used."""

import importlib
import inspect

import marimo as mo

from flatout_view.bridge import IN_BROWSER, on_demand
from flatout_view.bridge.build_files import CHART_SPECS, built_text
from flatout_view.describe.widget import Describe
from flatout_view.explain.widget import Explainer
from flatout_view.forecast.widget import Forecasts
from flatout_view.history.widget import YourHistory
from flatout_view.model_text.widget import ModelText
from flatout_view.player.player import Player
from flatout_view.questions.widget import Questions
from flatout_view.replay.folded_tables import Tables
from flatout_view.replay.log_files import LogFiles

__all__ = [
    "Describe",
    "Explainer",
    "Forecasts",
    "LogFiles",
    "ModelText",
    "Player",
    "Questions",
    "Tables",
    "YourHistory",
    "engine_source",
    "footer",
    "is_editing",
    "is_own_app",
    "narrate",
    "on_demand",
]

_CREDIT = "Flatout grows from Jacob Stephens's article “The Animation Is a Replay”."
_SHIPPED = (
    "It is under the MIT licence, and the software that it ships has "
    '<a href="licences/index.txt" target="_blank">its own licences</a>. '
    'For coding agents, there is <a href="public/agents.md" target="_blank">agents.md</a>.'
)


def is_editing() -> bool:
    """Whether the cells are in sight, as they are not in the app."""
    if not IN_BROWSER:
        return mo.app_meta().mode != "run"
    # In a browser marimo calls every page "edit". Of the site's pages, only the editors save.
    from marimo._runtime.context import get_context

    return get_context().marimo_config.save.autosave != "off"


def is_own_app() -> bool:
    """Not the editor, nor a notebook that someone published, which may have more cells."""
    return built_text(CHART_SPECS) is not None and not is_editing()


def narrate(markdown: str) -> mo.Html | None:
    """Words about the cells, which the app leaves out with them."""
    return mo.md(markdown) if is_editing() else None


def engine_source() -> mo.Html | None:
    """Only the editor's Python is shipped as source."""
    if not is_editing():
        return None
    parts = ("", ".factory", ".door", ".station", ".luck", ".tickets", ".clock")
    modules = (importlib.import_module(f"flatout.engines.simpy_factory{part}") for part in parts)
    source = "\n\n".join(map(inspect.getsource, modules))
    # Markdown would put blank lines into its docstrings, and take a second to colour it.
    return mo.accordion({"The SimPy engine's source": mo.ui.code_editor(source, disabled=True)})


def footer() -> mo.Html:
    # Only the built site has those files.
    more = _SHIPPED if IN_BROWSER else "It is under the MIT licence."
    return mo.Html(f'<footer class="colophon">{_CREDIT} {more}</footer>')
