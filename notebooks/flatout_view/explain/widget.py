"""The explainer's frame, as a widget. contract.ts says what a panel is given.

To add a panel called `bench`:

1. Add `"bench": "Engine bench"` to `PANELS`.
2. Add `"on-demand/bench": "explain/bench/index.ts"` to the entry points in bundle.mjs. That module
   exports `mount(explainer): HTMLElement`, which is called when the panel is first opened.

Any other file in static/on-demand/ is shipped too, and `explainer.asset(name)` gives its URL. A
file made when the site is built is added in flatout_site/on_demand.py. `explainer.ask("bench",
request)` imports `flatout_view.explain.bench`, and calls its `answer(view, request)`.
"""

import importlib
from typing import Any

from flatout_view.bridge.build_files import bundle
from flatout_view.bridge.part import OpenLog, Part
from flatout_view.bridge.widget import trait

PANELS = {
    "how": "How it works",
    "bench": "Engine bench",
    "salabim": "salabim, the other architecture",
}


class Explainer(Part):
    _esm = bundle("explain")

    panels = trait([list(each) for each in PANELS.items()])
    runs_seen = trait(0)
    """Goes up with each run on screen, once a panel has asked anything."""

    def __init__(self, open_log: OpenLog) -> None:
        super().__init__()
        self.open_log = open_log
        self._is_used = False
        self.on_show(lambda: self.set_trait("runs_seen", self.runs_seen + self._is_used))

    def do_ask(self, module: str, request: dict[str, Any], **content: bytes) -> object:
        self._is_used = True
        panel = importlib.import_module(f"{__package__}.{module}")
        return panel.answer(self, request | content)
