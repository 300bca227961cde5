"""Someone's own programs on the same seeds, to be judged as a model's options are."""

from collections.abc import Mapping
from concurrent.futures import Executor
from functools import cached_property, partial

import numpy as np

from flatout import limits
from flatout.engines.running import Progress
from flatout.errors import InputError, quoted
from flatout.experiments.compare.options import Variant
from flatout.experiments.runs.programs import (
    ALL_ALIKE,
    Program,
    ProgramReplications,
    ProgramReplicator,
)
from flatout.experiments.runs.replicator import DEFAULT_RUNS, check_runs
from flatout.experiments.runs.trials import Setup, Trial
from flatout.log.claims import Claim
from flatout.log.metric_table import COST
from flatout.spec.durations import SECOND, Duration
from flatout.spec.loading import load
from flatout.spec.model import Model

_EXAMPLE = 'compare({"Today": today, "One more": one_more})'


class _ProgramTrial(Trial):
    def __init__(self, found: ProgramReplications, period: Model) -> None:
        self.replications, self.seed, self.runs = found, found.seed, found.runs
        self.model = period
        self.values = {COST: np.full(found.runs, np.nan)} | found.values
        self._estimates = {}

    @cached_property
    def overloaded(self) -> bool:
        return self.replications.overloaded


def program_trials(
    baseline: object,
    options: object,
    *,
    runs: int | None,
    seed: int,
    engine: str | None,
    warmup: str,
    executor: Executor | None,
    progress: Progress | None,
) -> tuple[Setup, Trial, list[tuple[Variant, Trial]], tuple[Claim, ...]]:
    """The last is what the verdict must add."""
    first, named = _baseline_and_options(baseline, options)
    programs, count = [first, *named.values()], check_runs(runs, DEFAULT_RUNS)
    if count < 2:
        raise InputError("runs: 1 gives no interval; give at least 2")

    def tell(done: int, share: float) -> None:
        if progress:
            progress((done + share) / len(programs))

    start = partial(ProgramReplicator, seed=seed, engine=engine, warmup=warmup)
    found = [start(p).run(count, executor, partial(tell, at)) for at, p in enumerate(programs)]
    # Programs that each run until their work is done are like for like, however long that takes.
    periods = [_period_of(each if each.has_one_horizon else found[0]) for each in found]
    before, *after = map(_ProgramTrial, found, periods)
    setup = Setup(before.model, found[0].engine, seed, count, found[0].warmup_us)
    trials: list[tuple[Variant, Trial]] = [
        (Variant(name, name, {}, each.model), each) for name, each in zip(named, after, strict=True)
    ]
    return setup, before, trials, (Claim(ALL_ALIKE),) * any(each.ignores_seed for each in found)


def _baseline_and_options(baseline: object, options: object) -> tuple[Program, dict[str, Program]]:
    if callable(baseline) and isinstance(options, Mapping):
        given = [("the baseline", baseline), *options.items()]
    elif isinstance(baseline, Mapping) and not options:
        given = list(baseline.items())
    else:
        raise InputError(f"give functions by name, with the baseline first: {_EXAMPLE}")
    for name, program in given:
        if not callable(program):
            raise InputError(
                f"{quoted(name)} is not a function from a seed to a log; for a model, give "
                "`lambda seed: flatout.run(model, seed=seed)`"
            )
    if not 1 <= len(given) - 1 <= limits.OPTIONS:
        raise InputError(f"give a baseline and 1 to {limits.OPTIONS} more functions: {_EXAMPLE}")
    return given[0][1], {str(name): program for name, program in given[1:]}


def _period_of(found: ProgramReplications) -> Model:
    """A verdict asks a model how long it ran, and for shifts, kinds and a backlog. It has none."""
    horizon = Duration(max(round(found.outline.horizon_us / SECOND), 1) * SECOND)
    return load(
        {
            "name": "The period of a program's runs, and no model of it",
            "horizon": str(horizon),
            "arrivals": {"every": str(horizon)},
            "stations": [{"name": "program", "servers": "unlimited", "time": "1s"}],
        }
    )
