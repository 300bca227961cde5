"""The smallest WIP limit that costs under 1% of throughput."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from flatout import limits
from flatout.experiments.advise.bisection import least
from flatout.experiments.levers.inputs import with_texts
from flatout.experiments.levers.overrides import held
from flatout.experiments.runs.trials import Setup, Simulator, Trial, Work
from flatout.log.metric_table import LEAD_TIME, THROUGHPUT, describe
from flatout.spec.durations import DAY
from flatout.spec.traffic import final_era, traffic

CYCLE_TIME = "cycle_time_p85_hours"
_KEPT = 0.99
_LEVELLED_OFF = 1.002
_SCOUTING_RUNS, _LONG_SCOUTING_RUNS = 10, 3

_Tried = Callable[[int | None], Work[Trial]]


@dataclass(frozen=True, eq=False)
class WipAdvice:
    limit: int
    settings: dict[str, str]
    trial: Trial
    unlimited: Trial
    """Without a limit; for an endless backlog, with one so high that more adds nothing."""
    today: Trial

    @property
    def verdict(self) -> str:
        def shown(trial: Trial, metric: str) -> str:
            return describe(metric).text(
                trial.mean(metric), [self.today.mean(metric), self.trial.mean(metric)]
            )

        text = (
            f"The smallest WIP limit that costs under 1% of throughput is {self.limit:,}. "
            f"With it, p85 cycle time is {shown(self.trial, CYCLE_TIME)}, "
            f"against {shown(self.today, CYCLE_TIME)} as modelled."
        )
        if not self.trial.model.arrivals.backlog:
            text += (
                " The wait moves to the door: counting that, p85 lead time is "
                f"{shown(self.trial, LEAD_TIME)}, against {shown(self.today, LEAD_TIME)}."
            )
        return f"{text} Context switching is not modelled, so a real team may gain more."

    def to_data(self) -> dict[str, Any]:
        metrics = [THROUGHPUT, "cycle_time_mean_hours", CYCLE_TIME, LEAD_TIME]
        own = {"limit": self.limit, "verdict": self.verdict}
        return own | self.trial.to_data(metrics) | {"unlimited": self.unlimited.to_data(metrics)}


class WipSearch:
    def __init__(self, simulator: Simulator, setup: Setup) -> None:
        self._simulator, self._setup = simulator, setup
        self._trials: dict[int | None, Trial] = {}
        self._scouts: dict[int | None, Trial] = {}
        simulator.expect(4 * setup.runs)

    def work(self, today: Trial) -> Work[WipAdvice | None]:
        """None where little new work ships, or where no station limits an endless backlog."""
        model = self._setup.model
        flow, scout = traffic(final_era(model)), partial(self._scout, today)
        # Initial tickets are past the door already, so no limit acts on a run that is mostly them.
        if (today.mean(THROUGHPUT) or 0) * self._setup.days <= 2 * sum(model.initial.values()):
            return None
        if model.arrivals.backlog and math.isinf(min(flow.capacity_per_us)):
            return None
        if model.wip_limit is None and not model.changes:
            self._trials[None] = today
        # Little's law gives the tickets that are being worked on; the limit is no lower.
        guess = math.ceil(min(2 * (today.mean(THROUGHPUT) or 0) / DAY * sum(flow.work_us), 1e6))
        ample = (yield from _levelled(scout, guess)) if model.arrivals.backlog else None
        most = ample or limits.TICKETS_AT_ONCE
        for tried in (scout, self._trial):
            if (
                found := (yield from least(partial(_is_harmless, tried, ample), guess, most))
            ) is None:
                return None
            guess = found
        trials = (self._trials[guess], self._trials[ample], today)
        return WipAdvice(guess, self._settings(guess), *trials)

    def _scout(self, today: Trial, limit: int | None) -> Work[Trial]:
        """Only to find where to look, so it is run for as long as `today`, without a pilot."""
        if limit not in self._scouts:
            simulator, settling = self._simulator, today.replicator.settling
            model = with_texts(self._setup.model, self._settings(limit))
            replicator = simulator.plain_replicator(model, is_a_trial=True, settling=settling)
            runs = min(_LONG_SCOUTING_RUNS if settling else _SCOUTING_RUNS, self._setup.runs)
            (self._scouts[limit],) = yield from simulator.advanced([replicator], runs)
        return self._scouts[limit]

    def _trial(self, limit: int | None) -> Work[Trial]:
        if limit not in self._trials:
            model = with_texts(self._setup.model, self._settings(limit))
            self._trials[limit] = yield from self._simulator.trial(model, self._setup.runs)
        return self._trials[limit]

    def _settings(self, limit: int | None) -> dict[str, str]:
        return held(self._setup.model, {"wip_limit": str(limit or "none")})


def _is_harmless(tried: _Tried, ample: int | None, limit: int) -> Work[bool]:
    free, trial = (yield from tried(ample)), (yield from tried(limit))
    keeps = (trial.mean(THROUGHPUT) or 0) > _KEPT * (free.mean(THROUGHPUT) or 0)
    return keeps and (free.overloaded or not trial.overloaded)


def _levelled(tried: _Tried, limit: int) -> Work[int]:
    before = yield from tried(limit)
    while (limit := 2 * limit) < limits.TICKETS_AT_ONCE:
        after = yield from tried(limit)
        if (after.mean(THROUGHPUT) or 0) <= _LEVELLED_OFF * (before.mean(THROUGHPUT) or 0):
            return limit
        before = after
    return limits.TICKETS_AT_ONCE
