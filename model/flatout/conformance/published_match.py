"""The `published` engine shares one random stream, so others can match it only statistically."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from flatout.conformance.corpus import FAILURE_CHANCES
from flatout.engines.running import PUBLISHED, Progress
from flatout.experiments.runs.intervals import t_quantile
from flatout.experiments.runs.replications import Replications
from flatout.experiments.runs.study import replicate
from flatout.spec.loading import load

RUNS = 40
METRICS = (
    "deploys_per_day",
    "lead_time_mean_hours",
    "code.utilization",
    "review.utilization",
    "review.wait_minutes",
)
# For the same work, many short runs tell a bias from noise as well as a few long ones.
_HORIZON = "horizon=3d"
_FALSE_ALARMS = 0.01


@dataclass(frozen=True)
class Match:
    engine: str
    failure_chance: float
    metric: str
    mean: float
    published: float
    margin: float
    """The widest difference that chance explains."""

    @property
    def holds(self) -> bool:
        return abs(self.mean - self.published) <= self.margin


def match_published(
    engines: Sequence[str], runs: int = RUNS, progress: Progress | None = None
) -> list[Match]:
    matches = []
    for index, chance in enumerate(FAILURE_CHANCES):
        model = load("factory", [_HORIZON, f"ci.rework.chance={chance}"])
        published = replicate(model, runs=runs, seed=index * runs, engine=PUBLISHED)
        for engine in engines:
            found = replicate(model, runs=runs, seed=index * runs, engine=engine)
            matches += [match(found, published, chance, metric) for metric in METRICS]
        if progress:
            progress((index + 1) / len(FAILURE_CHANCES))
    return matches


def match(found: Replications, published: Replications, chance: float, metric: str) -> Match:
    """Welch's test at its fewest degrees of freedom, with Bonferroni's bound over the sweep."""
    ours, theirs = found.metrics[metric], published.metrics[metric]
    error = math.hypot(ours.sd or 0, theirs.sd or 0) / math.sqrt(found.runs)
    tail = _FALSE_ALARMS / 2 / (len(FAILURE_CHANCES) * len(METRICS))
    margin = t_quantile(1 - tail, found.runs - 1) * error
    return Match(found.engine, chance, metric, ours.mean or 0, theirs.mean or 0, margin)
