"""The replay as a widget. `Traits` in player/contract.ts is the same type."""

from dataclasses import asdict

import traitlets

from flatout import Log
from flatout_view.bridge.build_files import bundle
from flatout_view.bridge.widget import Bridge, trait
from flatout_view.replay.charts import chart_specs
from flatout_view.replay.panel import Panel, panel_of
from flatout_view.replay.scene import pack_scene


class Replay(Bridge):
    """The floor, timeline and charts of a log. Scrubbing never comes back to Python."""

    _esm = bundle("replay")

    scene = trait(b"")
    ghost = trait(b"")
    runs = trait(b"")
    panel = trait({})
    charts = trait({})
    time_us = traitlets.Float(0).tag(sync=True)

    def __init__(self, log: Log | None) -> None:
        super().__init__(charts=chart_specs())
        self._logs: dict[str, Log | None] = {}
        if log is not None:
            self.time_us = log.header.horizon_us // 2
            self.draw(log)

    def show(self, log: Log) -> Log:
        """Replaces the run, and keeps the playhead. Returns the log on screen."""
        self.draw(log)
        return log

    def draw(self, log: Log, panel: Panel | None = None, ghost: Log | None = None) -> None:
        """`ghost` is drawn faintly on the charts."""
        with self.hold_sync():
            for name, shown in (("scene", log), ("ghost", ghost)):
                if shown is not self._logs.get(name):
                    self.set_trait(name, b"" if shown is None else pack_scene(shown))
                    self._logs[name] = shown
            self.panel = asdict(panel or panel_of(log))
