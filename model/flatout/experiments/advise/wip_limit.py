"""The smallest WIP limit that costs under 1% of throughput."""

import math
from dataclasses import dataclass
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
_SCOUTING_RUNS = 10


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
        self._trials: dict[tuple[int | None, int], Trial] = {}
        simulator.expect(4 * setup.runs)

    def work(self, today: Trial) -> Work[WipAdvice | None]:
        """None where little new work ships, or where no station limits an endless backlog."""
        model, runs = self._setup.model, self._setup.runs
        flow, scouts = traffic(final_era(model)), min(_SCOUTING_RUNS, runs)
        # Initial tickets are past the door already, so no limit acts on a run that is mostly them.
        if (today.mean(THROUGHPUT) or 0) * self._setup.days <= 2 * sum(model.initial.values()):
            return None
        if model.arrivals.backlog and math.isinf(min(flow.capacity_per_us)):
            return None
        if model.wip_limit is None and not model.changes:
            self._trials[None, runs] = today
        # Little's law gives the tickets that are being worked on; the limit is no lower.
        guess = math.ceil(min(2 * (today.mean(THROUGHPUT) or 0) / DAY * sum(flow.work_us), 1e6))
        ample = (yield from self._levelled(guess, scouts)) if model.arrivals.backlog else None
        most = ample or limits.TICKETS_AT_ONCE
        for count in dict.fromkeys([scouts, runs]):

            def passes(limit: int, count: int = count) -> Work[bool]:
                free = yield from self._trial(ample, count)
                trial = yield from self._trial(limit, count)
                keeps = (trial.mean(THROUGHPUT) or 0) > _KEPT * (free.mean(THROUGHPUT) or 0)
                return keeps and (free.overloaded or not trial.overloaded)

            if (found := (yield from least(passes, guess, most))) is None:
                return None
            guess = found
        trials = (self._trials[guess, runs], self._trials[ample, runs], today)
        return WipAdvice(guess, self._settings(guess), *trials)

    def _levelled(self, limit: int, runs: int) -> Work[int]:
        before = yield from self._trial(limit, runs)
        while (limit := 2 * limit) < limits.TICKETS_AT_ONCE:
            after = yield from self._trial(limit, runs)
            if (after.mean(THROUGHPUT) or 0) <= _LEVELLED_OFF * (before.mean(THROUGHPUT) or 0):
                return limit
            before = after
        return limits.TICKETS_AT_ONCE

    def _trial(self, limit: int | None, runs: int) -> Work[Trial]:
        if (limit, runs) not in self._trials:
            model = with_texts(self._setup.model, self._settings(limit))
            self._trials[limit, runs] = yield from self._simulator.trial(model, runs)
        return self._trials[limit, runs]

    def _settings(self, limit: int | None) -> dict[str, str]:
        return held(self._setup.model, {"wip_limit": str(limit or "none")})
