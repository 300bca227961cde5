"""What many runs of one model came to."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from flatout.experiments.runs.intervals import NO_FORECAST, Estimate, estimate
from flatout.frames import Tabular
from flatout.log.claims import Claim, worded
from flatout.log.course import Course, keeps_growing
from flatout.log.header import Header
from flatout.log.metrics import Metrics, Values
from flatout.log.verdict import headline_claims, is_overloaded
from flatout.spec.durations import HOUR, MINUTE, Duration
from flatout.spec.model import Model

_BATCH = 5
_NO_STEADY_STATE = (
    "This model is overloaded, so it has no steady state and no warm-up helps. Throughput still "
    "measures its capacity, but queues, waits and lead times grow with the horizon, and the lead "
    "times of finished tickets understate them."
)


@dataclass(frozen=True, eq=False, repr=False)
class Replications(Tabular):
    """Runs of `model` on the seeds `seed`, `seed` + 1, and so on."""

    model: Model
    engine: str
    seed: int
    warmup_us: int
    values: dict[str, Values]
    """Each metric's value in each run; NaN where it is undefined."""
    _mean_wip: Values
    """With those at the door, at even steps from 0; empty for a model known to be overloaded."""
    _course: Course | None = None

    @property
    def runs(self) -> int:
        return len(self.values["arrived"])

    @cached_property
    def metrics(self) -> dict[str, Estimate]:
        return {name: estimate(values) for name, values in self.values.items()}

    @property
    def means(self) -> Metrics:
        return {name: found.mean for name, found in self.metrics.items()}

    @cached_property
    def overloaded(self) -> bool:
        growing = keeps_growing(self._mean_wip)
        return is_overloaded(self.means, self._header, still_growing=growing, course=self._course)

    @property
    def headline(self) -> str:
        return worded(self.claims())

    def claims(self) -> list[Claim]:
        """The headline's sentences, each with what it asserts."""
        growing = keeps_growing(self._mean_wip)
        return headline_claims(self.means, self._header, still_growing=growing, course=self._course)

    @property
    def _header(self) -> Header:
        return Header(self.engine, self.seed, self.model)

    @cached_property
    def suggested_warmup(self) -> str | None:
        """By MSER-5 on the runs' mean work in progress. None where no warm-up would settle it."""
        dropped = None if self.overloaded or not len(self._mean_wip) else mser_5(self._mean_wip)
        if dropped is None:
            return None
        end_us = self._header.horizon_us * dropped // (len(self._mean_wip) - 1)
        unit = next((unit for unit in (HOUR, MINUTE) if end_us >= 4 * unit), 1)
        return str(Duration(math.ceil(end_us / unit) * unit))

    @property
    def steady_state(self) -> str:
        """What the start and the horizon mean for these figures, in a sentence or two."""
        if self.overloaded:
            return _NO_STEADY_STATE
        if self.suggested_warmup is None:
            return (
                "Work in progress has not settled by half time, so figures depend on the horizon."
            )
        if Duration.parse(self.suggested_warmup) <= self.warmup_us:
            return "Work in progress has settled by the time that measuring starts."
        return (
            f"Work in progress settles after about {self.suggested_warmup}. "
            "The figures include that start, which --warmup leaves out."
        )

    @property
    def _caption(self) -> str:
        return f"{self.headline} {NO_FORECAST}"

    def rows(self) -> list[dict[str, Any]]:
        def row(name: str, found: Estimate) -> dict[str, Any]:
            low, high = found.ci95 or (None, None)
            spread = {"sd": found.sd, "ci95_low": low, "ci95_high": high, "nulls": found.nulls}
            return {"metric": name, "mean": found.mean} | spread

        return [row(name, found) for name, found in self.metrics.items()]

    def to_data(self) -> dict[str, Any]:
        """As `flatout replicate --json` prints it."""
        return {
            "runs": self.runs,
            "seed": self.seed,
            "engine": self.engine,
            "warmup": str(Duration(self.warmup_us)),
            "overloaded": self.overloaded,
            "suggested_warmup": self.suggested_warmup,
            "metrics": {name: vars(found) for name, found in self.metrics.items()},
        }

    def __repr__(self) -> str:
        return f"<Replications of {self.runs:,} runs. {self.headline}>"


def mser_5(series: Values) -> int | None:
    """How many samples to drop: those whose removal leaves the surest mean.

    None if the series is still moving at half time, so that no warm-up would do.
    """
    batches = series[: len(series) // _BATCH * _BATCH].reshape(-1, _BATCH).mean(axis=1)
    half = len(batches) // 2
    errors = [batches[drop:].var() / (len(batches) - drop) for drop in range(half + 1)]
    best = int(np.argmin(errors))
    return None if best == half else best * _BATCH
