"""A part of the page beside the player. A cell shows it the scenario and the log."""

from collections.abc import Callable
from typing import Any, Protocol

from flatout import Log
from flatout.scenario import Scenario
from flatout_view.bridge import Source
from flatout_view.bridge.widget import Bridge


class Load(Protocol):
    """Changes the scenario, or raises what is wrong. Quick changes of one `step` undo together."""

    def __call__(self, scenario: Scenario, step: str = "") -> None: ...


OpenLog = Callable[[str, Log], None]
"""Puts a log on screen under a title, in place of the scenario's run."""


class Part(Bridge):
    """Made once, so that a draft, a file or an open tab outlives every rerun."""

    scenario: Scenario
    shown_log: Log
    source = Source()

    def __init__(self, **traits: Any) -> None:
        super().__init__(**traits)
        self._listeners: list[Callable[[], None]] = []

    def show(self, scenario: Scenario, log: Log, source: Source = source) -> None:
        self.scenario, self.shown_log, self.source = scenario, log, source
        with self.hold_sync():
            for listener in self._listeners:
                listener()

    def on_show(self, listener: Callable[[], None]) -> None:
        self._listeners.append(listener)
