"""What the page shows, from a link to the view's traits. It needs neither marimo nor a widget."""

import time
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from flatout import InputError, Log, limits
from flatout.engines.runtime import check_size
from flatout.errors import quoted
from flatout.scenario import Address, Link, Scenario, read_link
from flatout.spec.durations import HOUR
from flatout.spec.hours import ALWAYS
from flatout_view.bridge import Source
from flatout_view.player.panel import PlayerPanel, with_scenario
from flatout_view.player.simulating import Simulate, is_changed, run_model, run_of
from flatout_view.replay.packing import pack
from flatout_view.replay.panel import Notice, panel_of
from flatout_view.replay.runs import Ensemble, pack_runs
from flatout_view.replay.scene import pack_scene

_OF_A_HISTORY = "A history has no parameters, forks or link. Fit a model to it to ask what-if."


@dataclass(frozen=True)
class Shown:
    scenario: Scenario
    simulate: Simulate
    run: Log
    """What `simulate` gave for the scenario."""
    ghost: Log | None = None
    """The same run without its forks."""
    opened: Log | None = None
    """A saved log or a history, which is on screen in place of the run."""
    title: str = ""
    """Of that log."""

    @property
    def log(self) -> Log:
        return self.run if self.opened is None else self.opened

    @property
    def source(self) -> Source:
        return Source(None if self.opened is None else self.title, is_changed(self.simulate))

    @property
    def replicated(self) -> object:
        """All that its replications depend on, if it has any. Which run is replayed is not."""
        if self.opened is not None:
            return None
        if is_changed(self.simulate):
            return self.simulate, replace(self.scenario, run=0).query
        return self.scenario.model, self.scenario.unforked.model, self.scenario.seed

    def ensemble(self) -> Ensemble:
        """The kernel runs a model many times in one call. A changed function has to be called."""
        scenario = self.scenario

        def called(seed: int) -> Log:
            another = replace(scenario, run=seed - scenario.seed)
            return self.run if another == scenario else run_of(another, self.simulate)

        source = called if is_changed(self.simulate) else scenario.model
        return Ensemble(source, scenario.seed, scenario.unforked.model)

    def panel(self) -> PlayerPanel:
        own = panel_of(self.log)
        panel = with_scenario(own, self.scenario)
        panel = replace(panel, hash=self.run.hash, needs_code=is_changed(self.simulate))
        if not self.source.is_model:
            panel = replace(panel, no_effect="")
        if self.opened is None:
            return panel
        # The address and the list of models stay those of the scenario.
        question = _OF_A_HISTORY if self.opened.header.history else own.question
        return replace(
            panel, title=self.title, question=question, controls=[], forks=own.forks, opened=True
        )


def shown_of(scenario: Scenario, simulate: Simulate, last: Shown | None = None) -> Shown:
    """Runs nothing that `last` holds, so a fork costs one run, and its removal none."""

    def run(wanted: Scenario) -> Log:
        if last and last.simulate is simulate:
            for made_of, log in ((last.scenario, last.run), (last.scenario.unforked, last.ghost)):
                # Settings apply in order, which equality ignores.
                is_same = made_of == wanted and list(made_of.settings) == list(wanted.settings)
                if is_same and log is not None:
                    return log
        return run_of(wanted, simulate)

    past = scenario.unforked
    return Shown(scenario, simulate, run(scenario), None if past is scenario else run(past))


def linked_scenario(address: Address, home: str | None = None) -> Scenario:
    """That which `open_link` will run."""
    try:
        scenario = read_link(address, home).scenario
        check_size(scenario.model, limits.EVENTS_IN_PAGE)
    except InputError:
        return read_link("", home).scenario
    return scenario


def open_link(
    address: Address, home: str | None = None, simulate: Simulate = run_model
) -> tuple[Shown, int, list[Notice]]:
    """A link's run, its playhead and what to say of it. A damaged link gives the default run."""
    try:
        link = read_link(address, home)
        shown = shown_of(link.scenario, simulate)
        notices = list(_notices_of(link, shown.run))
    except InputError as error:
        link = read_link("", home)
        shown = shown_of(link.scenario, simulate)
        text = f"This link is damaged, so you see the default run instead. {error}"
        notices = [Notice("error", text)]
    horizon_us = shown.run.header.horizon_us
    time_us = middle_us(shown.run) if link.time_us is None else min(link.time_us, horizon_us)
    return shown, time_us, notices


def middle_us(log: Log) -> int:
    """Half of whole weeks is often a midnight, whose floor is idle. Then it is the next shift."""
    end_us = log.header.horizon_us
    shifts = [pool.hours for pool in log.header.pools if pool.hours != ALWAYS]
    if not shifts or any(hours.next_open(end_us // 2) == end_us // 2 for hours in shifts):
        return end_us // 2
    at_work_us = min(hours.after(end_us // 2, 2 * HOUR) for hours in shifts)
    return at_work_us if at_work_us < end_us else end_us // 2


def first_view(address: Address, seconds: float = 0) -> dict[str, Any]:
    """The player's traits for a link. Replications, beyond the quick ones, get `seconds`."""
    shown, time_us, notices = open_link(address)
    ensemble = shown.ensemble()
    until = time.monotonic() + seconds
    while ensemble.done < ensemble.total and time.monotonic() < until:
        ensemble.advance()
    return {
        "scene": pack_scene(shown.run),
        "ghost": b"" if shown.ghost is None else pack_scene(shown.ghost),
        "runs": pack_runs(ensemble),
        "panel": asdict(replace(shown.panel(), step="link", notices=notices)),
        "time_us": time_us,
    }


def pack_view(view: dict[str, Any]) -> bytes:
    """A first view in one piece, for site/first-view.ts to read."""
    parts = {name: np.frombuffer(view[name], np.uint8) for name in ("scene", "ghost", "runs")}
    return pack({name: view[name] for name in ("panel", "time_us")}, {"parts": parts})


def _notices_of(link: Link, log: Log) -> Iterator[Notice]:
    if link.hash and not log.hash.startswith(link.hash):
        yield Notice(
            "warning",
            f"This is a different run from the one that was shared: the link names "
            f"{link.hash[:12]}, and this is {log.hash[:12]}. "
            "The link was edited, or made by another version.",
        )
    if link.ignored:
        keys = ", ".join(quoted(key) for key in link.ignored[:5])
        yield Notice(
            "warning", f"The link holds {keys}, which this page does not know, and ignores."
        )
