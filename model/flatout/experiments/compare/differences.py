"""Paired differences between two trials on the same seeds, and what may be said of them."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any

import numpy as np

from flatout.errors import InputError, quoted
from flatout.experiments.answers import OF_THE_MEAN, interval
from flatout.experiments.runs.intervals import estimate
from flatout.experiments.runs.trials import Setup
from flatout.log.claims import days_per_working_day
from flatout.log.metric_table import Unit, describe
from flatout.log.metrics import Values


class Finding(StrEnum):
    BETTER = "better"
    WORSE = "worse"
    TOO_SMALL = "too small to matter"
    UNDETECTABLE = "no detectable difference"
    UNDEFINED = "undefined"


@dataclass(frozen=True)
class Difference:
    """An option's value less the baseline's, over the seeds on which both are defined."""

    metric: str
    baseline: float | None
    mean: float | None
    ci95: tuple[float, float] | None
    tolerance: float

    @property
    def is_detectable(self) -> bool:
        return self.ci95 is not None and not self.ci95[0] <= 0 <= self.ci95[1]

    @property
    def matters(self) -> bool:
        return self.finding in (Finding.BETTER, Finding.WORSE)

    @property
    def gain(self) -> float:
        """Above zero where the option is better. Only for the metrics that are judged."""
        return (self.mean or 0.0) * describe(self.metric).better

    @property
    def share(self) -> float | None:
        return self.mean / self.baseline if self.baseline and self.mean is not None else None

    @property
    def finding(self) -> Finding:
        if self.ci95 is None or self.baseline is None:
            return Finding.UNDEFINED
        if max(map(abs, self.ci95)) <= self.tolerance * abs(self.baseline):
            return Finding.TOO_SMALL
        if not self.is_detectable:
            return Finding.UNDETECTABLE
        return Finding.BETTER if self.gain > 0 else Finding.WORSE

    def phrase(self, setup: Setup, *, briefly: bool = False) -> str:
        """Such as "throughput rises by 9.4 a day (20%; 95% interval of the mean 9.0 to 9.8)"."""
        metric = describe(self.metric)
        if self.mean is None or self.ci95 is None:
            return f"{metric.label} cannot be compared"
        size, (low, high) = abs(self.mean), sorted(map(abs, self.ci95))
        amount, ends = metric.phrase(size), interval(metric, (low, high), [size])
        is_exact = metric.text(low, [size]) == metric.text(high, [size])
        notes = [] if is_exact or briefly else [f"{OF_THE_MEAN} {ends.replace('%', '')}"]
        if metric.unit is Unit.SHARE:
            amount = f"{amount.removesuffix('%')} points"
        elif self.share is not None:
            notes.insert(0, f"{abs(self.share):,.0%}")
        if metric.unit is Unit.MONEY:
            amount += f" over {setup.measured}"
        if metric.unit is Unit.PER_DAY and (days := days_per_working_day(setup.header.model)):
            notes.append(f"{metric.text(size * days)} a working day")
        way = "rises" if self.mean > 0 else "falls"
        return f"{metric.label} {way} by {amount}" + f" ({'; '.join(notes)})" * bool(notes)

    def to_data(self) -> dict[str, Any]:
        return {"mean": self.mean, "ci95": self.ci95}


def difference(
    metric: str, baseline: Values, option: Values, comparisons: int, tolerance: float
) -> Difference:
    """`comparisons` is how many intervals must hold together."""
    runs = min(len(baseline), len(option))  # an option's runs stop once its finding is clear
    baseline = baseline[:runs]
    changes = option[:runs] - baseline
    paired, found = baseline[~np.isnan(changes)], estimate(changes, comparisons)
    before = float(paired.sum()) / len(paired) if len(paired) else None
    return Difference(metric, before, found.mean, found.ci95, tolerance)


def check_tolerance(tolerance: float) -> float:
    if not 0 <= tolerance < 1:
        raise InputError(
            f"tolerance: {quoted(tolerance)} is not valid; give a share such as 2% or 0.02"
        )
    return tolerance
