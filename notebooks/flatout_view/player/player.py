"""The notebook's replay, which has controls. A change that fails leaves the last good run.

An edit calls the notebook's `simulate` and is drawn at once, since marimo's dataflow would slow a
dragged slider. When the edits rest, the notebook's state is set, and its cells get that same log.
"""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from textwrap import dedent

from flatout import InputError, Log, Replications
from flatout.engines.runtime import DEFAULT_SEED, check_seed
from flatout.scenario import Address, Scenario, pairs_of
from flatout_view.bridge import Source
from flatout_view.bridge.runner import PAINT, Delayed, Rest, Steps
from flatout_view.bridge.widget import trait
from flatout_view.editor.model_cell import after_cells, with_own_scenario
from flatout_view.player.shown import Shown, linked_scenario, middle_us, open_link, shown_of
from flatout_view.player.simulating import Simulate, run_model
from flatout_view.replay.panel import Notice
from flatout_view.replay.runs import Ensemble, pack_runs
from flatout_view.replay.widget import Replay

# Enough for the view to draw an answer, and for a dragged slider to send its next edit.
_REST_SECONDS = 0.25
_SEND_RUNS_EVERY_SECONDS = 0.3
_MOST_CHANGES_IN_A_ROW = 10
_ENDLESS = (
    "set_scenario() gives another scenario each time that its cell runs again, so it would never "
    "end; work the value out from something that it does not change, such as scenario.base"
)


class Player(Replay):
    """Made once, so that the playhead, the focus and an opened log outlive every rerun."""

    has_views = trait(False)
    """Whether the other widgets leave their cells for the app's three views."""

    shown: Shown

    def __init__(self, address: Address = "", *, has_views: bool = False) -> None:
        super().__init__(None)
        self.has_views = has_views
        self._address = pairs_of(address)
        self._simulate: Simulate = run_model
        self._own: Scenario | None = None
        """The scenario that the notebook's code holds."""
        self._told: Scenario | None = None
        """The scenario that the cells have."""
        self._run_time_us = 0
        self._history: tuple[str, Log, float] | None = None
        """The team's, with its title and playhead, while the scenario's run is in its place."""
        self._ensemble: Ensemble | None = None
        self._replicated: object = None
        self._rest = Rest(self._tell, _REST_SECONDS)
        self._changes_in_a_row = 0
        self._cells_done = Delayed(lambda: setattr(self, "_changes_in_a_row", 0), 0)
        self.connect()
        self.observe(lambda change: self._on_time(change["new"]), "time_us")

    @property
    def scenario(self) -> Scenario:
        return self.shown.scenario

    @property
    def source(self) -> Source:
        return self.shown.source

    @property
    def replications(self) -> Replications | None:
        """Those done so far. An opened log has none."""
        return self._ensemble.found if self._ensemble else None

    def start_from(
        self,
        text: str,
        *,
        seed: int = DEFAULT_SEED,
        run: int = 0,
        settings: Mapping[str, object] | None = None,
    ) -> Scenario:
        """The link's scenario, on this model if it names none. Without a link, the notebook's own.

        A later call brings in what has changed since the last.
        """
        text = dedent(text)
        own = Scenario(edited=text, seed=check_seed(seed), run=run).with_settings(settings or {})
        own.model  # noqa: B018 (it raises what is wrong)
        earlier, self._own = self._own, own
        if not self._has_run:
            return linked_scenario(with_own_scenario(self._address, own), text)
        if earlier and earlier != own:
            self._change(after_cells(self.scenario, earlier, own))
        return self.scenario

    def connect(
        self,
        on_edit: Callable[[Scenario], object] = lambda _: None,
        on_time: Callable[[float], object] = lambda _: None,
        on_replications: Callable[[Replications | None], object] = lambda _: None,
    ) -> None:
        """Takes the setters of the notebook's states. Each is called when its value rests."""
        self._on_edit, self._on_time, self._on_replications = on_edit, on_time, on_replications

    def run_with(self, simulate: Simulate, scenario: Scenario | None = None) -> Log:
        """Draws what `simulate` gives for `scenario`, and calls it for every later edit.

        Returns the log on screen, which may be an opened one.
        """
        self._simulate, was = simulate, self.replications
        if not self._has_run:
            own = self._own or Scenario()
            self._open(with_own_scenario(self._address, own), own.edited)
        # While an edit has yet to rest, the cell has an older scenario.
        if scenario is None or self._rest.is_pending or scenario == self._told:
            scenario = self.scenario
        if simulate is not self.shown.simulate or scenario != self.scenario:
            self._change(scenario)
        self._told = scenario
        if self.replications is not was:
            self._on_replications(self.replications)
        return self.shown.log

    def set_scenario(self, scenario: Scenario) -> None:
        """For a cell. One that also reads the scenario runs again, and then changes nothing."""
        if not isinstance(scenario, Scenario):
            raise InputError("set_scenario() takes a scenario, such as scenario.with_settings({…})")
        if not self._has_run:
            self._on_edit(scenario)
        elif scenario not in (self._told, self.scenario):
            self._changes_in_a_row += 1
            self._cells_done.soon()
            if self._changes_in_a_row > _MOST_CHANGES_IN_A_ROW:
                raise InputError(_ENDLESS)
            self.load(scenario, "cell")

    def load(self, scenario: Scenario, step: str = "") -> None:
        """Raises what is wrong. Quick changes with one `step` are undone together."""
        self._change(scenario, step)
        self._rest.now()

    def open_log(self, title: str, log: Log) -> None:
        """A history starts from its middle, since a time in another run means nothing in it."""
        with self.hold_sync():
            if self.shown.opened is None:
                self._run_time_us = int(self.time_us)
            self._put(replace(self.shown, opened=log, title=title))
            if log.header.history and len(log):
                self.time_us = int(log.t_us[len(log) // 2])
        self._rest.now()

    def close_log(self) -> None:
        """For good, as when its files are forgotten."""
        self.do_close_log()
        self._history = None

    def seek(self, time_us: float) -> None:
        self.time_us = time_us

    def do_edit(self, query: str, step: str = "") -> None:
        if step == "link":
            self._open(query)
        else:
            self._change(Scenario.from_link(query), step)
        self._rest.soon()

    def do_close_log(self) -> None:
        self._put(replace(self.shown, opened=None, title=""), "back")
        self._rest.now()

    def do_reopen_history(self, run_time_us: float) -> None:
        """The view gives its playhead, which may have moved too lately for `time_us` to know."""
        if self._history and self.shown.opened is None:
            title, log, time_us = self._history
            self._run_time_us = int(run_time_us)
            self._put(replace(self.shown, opened=log, title=title), "back")
            self.time_us = time_us
            self._rest.now()

    def do_rest(self) -> None:
        """marimo runs the cells before it takes the next call, which so finds them up to date."""
        if self._rest.is_pending:
            self._rest.now()

    @property
    def _has_run(self) -> bool:
        return hasattr(self, "shown")

    def _change(self, scenario: Scenario, step: str = "") -> None:
        self._put(shown_of(scenario, self._simulate, self.shown), step)

    def _open(self, address: Address, home: str | None = None) -> None:
        shown, time_us, notices = open_link(address, home, self._simulate)
        with self.hold_sync():
            self._put(shown, "link", notices)
            self.time_us = time_us

    def _put(self, shown: Shown, step: str = "", notices: Sequence[Notice] = ()) -> None:
        panel = replace(shown.panel(), step=step, notices=list(notices))
        before, self.shown = self.shown if self._has_run else shown, shown
        left = before.opened
        if left is not None and left.header.history and not left.header.is_recorded:
            self._history = (before.title, left, self.time_us) if shown.opened is None else None
        with self.hold_sync():
            self._replicate()
            self.draw(shown.log, panel, shown.ghost if shown.opened is None else None)
            if shown.opened is None:
                was_history = before.opened is not None and before.opened.header.history
                time_us = self._run_time_us if was_history else self.time_us
                self.time_us = _carried_time_us(time_us, before.run, shown.run)

    def _tell(self) -> None:
        self._told = self.scenario
        self._on_edit(self.scenario)
        self._on_replications(self.replications)

    def _replicate(self) -> None:
        if (wanted := self.shown.replicated) == self._replicated:
            return
        self.stop()
        self._ensemble = ensemble = self.shown.ensemble() if wanted else None
        self._replicated = wanted
        self.runs = pack_runs(ensemble) if ensemble else b""
        if ensemble and ensemble.done < ensemble.total:
            self.work(self._replicating(ensemble))

    def _replicating(self, ensemble: Ensemble) -> Steps:
        while ensemble.done < ensemble.total:
            yield PAINT
            until = time.monotonic() + _SEND_RUNS_EVERY_SECONDS
            while ensemble.done < ensemble.total and time.monotonic() < until:
                ensemble.advance()
                yield None
            self.runs = pack_runs(ensemble)
        if not self._rest.is_pending:
            self._on_replications(ensemble.found)


def _carried_time_us(time_us: float, old: Log, new: Log) -> float:
    """Another model opens at its own middle, unless the reader has moved the playhead."""
    names = {log.header.model and log.header.model.name for log in (old, new)}
    if len(names) > 1 and time_us == middle_us(old):
        return middle_us(new)
    return min(time_us, new.header.horizon_us)
