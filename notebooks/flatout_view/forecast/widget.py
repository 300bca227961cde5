"""The section as a widget. `Traits` in contract.ts is the same type."""

from collections.abc import Callable
from functools import cached_property

from flatout import Log
from flatout.scenario import Scenario
from flatout_view.bridge import Source
from flatout_view.bridge.build_files import bundle
from flatout_view.bridge.part import OpenLog, Part
from flatout_view.bridge.widget import trait


class Forecasts(Part):
    _esm = bundle("forecast")

    is_opened = trait(False)
    kept = trait("")
    subject = trait(None)
    answer = trait("")
    epics = trait("")
    open_now = trait("")
    timeline = trait("")

    def __init__(self, seek: Callable[[float], None], open_log: OpenLog) -> None:
        super().__init__()
        self._seek, self.open_log = seek, open_log
        self.time_us = 0.0

    @cached_property
    def actions(self) -> object:
        from flatout_view.forecast.asking import Asking

        return Asking(self)

    def show(
        self, scenario: Scenario, log: Log, source: Source = Part.source, time_us: float = 0
    ) -> None:
        self.time_us = time_us
        with self.hold_sync():
            self.is_opened = source.is_opened
            super().show(scenario, log, source)

    def seek(self, time_us: float) -> None:
        """The cell that shows this part may be the caller, and marimo would not run it again."""
        self.time_us = time_us
        self._seek(time_us)
