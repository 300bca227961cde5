"""The frame of the interview, the team's form and the list of teams. All else loads when opened."""

import weakref
from functools import cached_property
from typing import TYPE_CHECKING

from flatout import Log
from flatout_view.bridge.build_files import bundle
from flatout_view.bridge.part import Load, Part
from flatout_view.bridge.widget import trait

if TYPE_CHECKING:
    from flatout_view.describe.actions import Actions


class Describe(Part):
    _esm = bundle("describe")

    query = trait("")

    def __init__(self, load: Load) -> None:
        super().__init__()
        self.load = load
        self._history: weakref.ref[Log] | None = None
        self.on_show(self._follow)

    @property
    def history(self) -> Log | None:
        """The last that was imported, unless the reader has had the page forget it."""
        return self._history() if self._history else None

    @cached_property
    def actions(self) -> "Actions":
        from flatout_view.describe.actions import Actions

        return Actions(self)

    def _follow(self) -> None:
        self.query, header = self.scenario.query, self.shown_log.header
        if header.history and not header.is_recorded:
            self._history = weakref.ref(self.shown_log)
