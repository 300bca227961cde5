"""The section as a widget. `Traits` in contract.ts is the same type."""

from collections.abc import Callable
from functools import cached_property

from flatout import limits
from flatout_view.bridge.build_files import bundle
from flatout_view.bridge.part import Load, OpenLog, Part
from flatout_view.bridge.widget import trait


class YourHistory(Part):
    _esm = bundle("history")

    most_bytes = trait(limits.IMPORT_BYTES_IN_PAGE)
    parts = trait({})
    fetch = trait(
        {"is_busy": False, "text": "", "share": None, "problem": "", "ended": 0, "link": ""}
    )

    def __init__(self, load: Load, open_log: OpenLog, close_log: Callable[[], None]) -> None:
        super().__init__()
        self._requests = load, open_log, close_log

    @cached_property
    def actions(self) -> object:
        from flatout_view.history.actions import Actions

        return Actions(self, *self._requests)
