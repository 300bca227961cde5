"""What many runs of one model came to."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from flatout.experiments.runs.intervals import Estimate, estimate, nine_in_ten
from flatout.experiments.runs.lead_time_claims import fork_claims, lead_time_claims
from flatout.experiments.runs.programs import ALL_ALIKE
from flatout.experiments.runs.settling import Settling
from flatout.frames import Tabular, table_html
from flatout.log.calendar import Calendar
from flatout.log.claims import Claim, Says, standing_claims, worded
from flatout.log.course import Course, keeps_growing
from flatout.log.diagnosis import UNKNOWN, LongRun, diagnose
from flatout.log.header import Header
from flatout.log.metrics import Metrics, Values, counting_unfinished
from flatout.log.verdict import headline_claims, is_overloaded, train_claims
from flatout.spec.durations import DAY, HOUR, MINUTE, WEEK, Duration, rounded
from flatout.spec.model import Model

_BATCH = 5
# Steady growth from nothing gives 7/3, and a backlog that has levelled off gives 1.
_LAST_QUARTER_OVER_SECOND = 4 / 3


@dataclass(frozen=True)
class Outlook:
    """What runs to the horizon cannot tell of a model, from other runs."""

    long_run: LongRun = UNKNOWN
    settled: "Replications | None" = None
    fork: "tuple[Replications, Replications] | None" = None
    """Without a change and with it, both measured from its time."""


@dataclass(frozen=True, eq=False, repr=False)
class Replications(Tabular):
    """Runs of a model or a function on the seeds `seed`, `seed` + 1, and so on."""

    header: Header
    """For a function, it has no model, the stations of all runs, and the first one's horizon."""
    warmup_us: int
    values: dict[str, Values]
    """Each metric's value in each run; NaN where it is undefined."""
    _mean_wip: Values
    """With those at the door, at even steps from 0; empty for a model known to be overloaded."""
    _course: Course | None = None
    settling: Settling | None = None
    """If these are the longer runs that measure a settled state."""
    slow_to_settle: str = ""
    """Of those: such as "about 4 months", or empty where it takes under a month."""
    has_one_horizon: bool = True
    ignores_seed: bool = False
    look_ahead: Callable[[], Outlook] = Outlook
    """Called on first need, since it may cost more than these runs did."""

    @property
    def model(self) -> Model | None:
        return self.header.model

    @property
    def engine(self) -> str:
        return self.header.engine

    @property
    def seed(self) -> int:
        return self.header.seed or 0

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
    def outlook(self) -> Outlook:
        return self.look_ahead()

    def with_outlook(self, outlook: Outlook) -> "Replications":
        return replace(self, look_ahead=partial(replace, outlook))

    @property
    def settled(self) -> dict[str, Estimate] | None:
        """As `metrics`, once the line has settled. None where there is no such state."""
        return self.shown.metrics if self.shown.settling else None

    @cached_property
    def shown(self) -> "Replications":
        """The figures to show and judge: settled if they can be, and counting open tickets."""
        runs = self.outlook.settled or self
        return replace(
            runs, values=counting_unfinished(runs.values, self.header), look_ahead=Outlook
        )

    def spread(self, metric: str) -> tuple[float, float] | None:
        """The range that nine runs in ten fall in."""
        return nine_in_ten(self.values[metric])

    @cached_property
    def overloaded(self) -> bool:
        growing = keeps_growing(self._mean_wip)
        if self.model is None:  # there are no loads to work out, so only the runs can tell
            _, second, _, last = (part.mean() for part in np.array_split(self._mean_wip, 4))
            is_rising = bool(last > _LAST_QUARTER_OVER_SECOND * second)
            return growing or (is_rising and diagnose(self.means, self.header).overloaded)
        if (known := self.outlook.long_run.overloaded) is not None:
            return known
        return is_overloaded(self.means, self.header, still_growing=growing, course=self._course)

    @property
    def headline(self) -> str:
        return worded(self.claims())

    def claims(self) -> list[Claim]:
        """The headline's sentences, each with what it asserts."""
        shown, means = self.shown, self.shown.means
        claims = self._flow_claims(means)
        if fork := self.outlook.fork:
            without, with_it = (each.shown for each in fork)
            since = Calendar.of(self.header).words(with_it.warmup_us)
            claims += fork_claims(without.values, with_it.values, self.header, since)
        else:
            claims += lead_time_claims(
                means,
                self.header,
                is_settled=shown.settling is not None,
                slow_to_settle=shown.slow_to_settle,
                is_rising=self.overloaded,
            )
        claims += [*train_claims(means, self.model), *standing_claims(self.model)]
        return claims + [Claim(ALL_ALIKE)] * self.ignores_seed

    def _flow_claims(self, means: Metrics) -> list[Claim]:
        claims = headline_claims(
            means,
            self.header,
            still_growing=keeps_growing(self._mean_wip),
            course=self._course,
            long_run=self.outlook.long_run._replace(is_settled=self.shown.settling is not None),
        )
        if self.model or self.overloaded == diagnose(means, self.header).overloaded:
            return claims
        if self.overloaded:
            return [*claims, Claim("It keeps growing.", Says.OVERLOADED)]
        return [Claim(f"{worded(claims)} It levels off before the end.")]

    @property
    def basis(self) -> str:
        """Such as "200 runs of 14d"."""
        return f"{self.runs:,} run{'s' * (self.runs > 1)} {self.length}"

    @property
    def length(self) -> str:
        if not self.has_one_horizon:
            return "of differing lengths"
        if self.settling is None:
            return f"of {_in_words(self.header.horizon_us - self.warmup_us)}"
        return f"of {_in_words(self.settling.horizon_us - self.settling.warmup_us)}, once settled"

    @cached_property
    def suggested_warmup(self) -> str | None:
        """By MSER-5 on the runs' mean work in progress. None where no warm-up would settle it."""
        dropped = None if self.overloaded or not len(self._mean_wip) else mser_5(self._mean_wip)
        if dropped is None:
            return None
        end_us = self.header.horizon_us * dropped // (len(self._mean_wip) - 1)
        unit = next((unit for unit in (HOUR, MINUTE) if end_us >= 4 * unit), 1)
        return str(Duration(math.ceil(end_us / unit) * unit))

    def _repr_html_(self) -> str:
        return table_html(f"{self.headline} From {self.shown.basis}.", self.shown.rows())

    def rows(self) -> list[dict[str, Any]]:
        def row(name: str, found: Estimate) -> dict[str, Any]:
            low, high = found.ci95 or (None, None)
            p5, p95 = self.spread(name) or (None, None)
            doubt = {"sd": found.sd, "ci95_low": low, "ci95_high": high, "nulls": found.nulls}
            return {"metric": name, "mean": found.mean} | doubt | {"p5": p5, "p95": p95}

        return [row(name, found) for name, found in self.metrics.items()]

    def to_data(self) -> dict[str, Any]:
        """As `flatout replicate --json` prints it."""
        return {
            "headline": self.headline,
            "runs": self.runs,
            "seed": self.seed,
            "engine": self.engine,
            "warmup": str(Duration(self.warmup_us)),
            "overloaded": self.overloaded,
            "suggested_warmup": self.suggested_warmup,
            "metrics": {name: vars(found) for name, found in self.metrics.items()},
            "settled": self.settled and {name: vars(each) for name, each in self.settled.items()},
        }

    def __repr__(self) -> str:
        return f"<Replications of {self.runs:,} runs. {self.headline}>"


def _in_words(span_us: int) -> str:
    for name, unit, least in (("years", 365.25 * DAY, 3), ("weeks", WEEK, 8), ("days", DAY, 2)):
        if span_us >= least * unit:
            return f"{span_us / unit:,.0f} {name}"
    return rounded(span_us)


def mser_5(series: Values) -> int | None:
    """How many samples to drop: those whose removal leaves the surest mean.

    None if the series is still moving at half time, so that no warm-up would do.
    """
    batches = series[: len(series) // _BATCH * _BATCH].reshape(-1, _BATCH).mean(axis=1)
    half = len(batches) // 2
    errors = [batches[drop:].var() / (len(batches) - drop) for drop in range(half + 1)]
    best = int(np.argmin(errors))
    return None if best == half else best * _BATCH
