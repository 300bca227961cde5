"""A part of the page beside the player. A cell shows it the scenario and the log."""

from collections.abc import Callable
from typing import Any, Protocol

from flatout import InputError, Log
from flatout.errors import quoted
from flatout.scenario import Scenario
from flatout_view.bridge import Reply, Source
from flatout_view.bridge.build_files import on_demand_files, site_paths
from flatout_view.bridge.widget import Bridge, trait


class Load(Protocol):
    """Changes the scenario, or raises what is wrong. Quick changes of one `step` undo together."""

    def __call__(self, scenario: Scenario, step: str = "") -> None: ...


OpenLog = Callable[[str, Log], None]
"""Puts a log on screen under a title, in place of the scenario's run."""


class Part(Bridge):
    """Made once, so that a draft, a file or an open tab outlives every rerun."""

    paths = trait({})
    """Where on-demand.ts finds the files of a built site."""

    scenario: Scenario
    shown_log: Log
    source = Source()

    def __init__(self, **traits: Any) -> None:
        super().__init__(paths=site_paths(), **traits)
        self._listeners: list[Callable[[], None]] = []

    def show(self, scenario: Scenario, log: Log, source: Source = source) -> None:
        self.scenario, self.shown_log, self.source = scenario, log, source
        with self.hold_sync():
            for listener in self._listeners:
                listener()

    def on_show(self, listener: Callable[[], None]) -> None:
        self._listeners.append(listener)

    def do_asset(self, name: str) -> Reply:
        """Under `marimo run`, where no site holds the file."""
        if name not in (files := on_demand_files()):
            raise InputError(f"this copy of Flatout lacks {quoted(name)}")
        return Reply(content=files[name].read_bytes())
