"""Running replications, a batch at a time, so that any number of workers gives the same result."""

import math
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from dataclasses import replace
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from flatout import limits
from flatout.engines.batches import Batch, Outcome, run_batch
from flatout.engines.running import RUST, Progress, choose_engine
from flatout.engines.runtime import DEFAULT_SEED, check_seed, check_size
from flatout.errors import InputError, quoted, suggestion
from flatout.experiments.runs.intervals import estimate
from flatout.experiments.runs.programs import Program, ProgramReplicator
from flatout.experiments.runs.replications import Replications
from flatout.experiments.runs.sound_work import sound_work
from flatout.log.course import (
    SAMPLED_DOOR,
    SAMPLED_QUEUES,
    SAMPLED_WIP,
    Course,
    periods_of,
    times_of,
)
from flatout.log.header import Header
from flatout.log.metric_table import SOUND_WORK
from flatout.log.metrics import Values, metrics_of_runs, on_time_shares, parse_warmup
from flatout.log.summary import summary_type
from flatout.spec.examples import DEFAULT
from flatout.spec.loading import ModelSource, load
from flatout.spec.traffic import outgrows_capacity

DEFAULT_RUNS = 200
SAMPLE_STEPS = 200

# A batch takes some tens of milliseconds, or one run if that is longer: Ctrl-C waits for no more.
_EVENTS_IN_A_BATCH = {RUST: 1_500_000}
_EVENTS_IN_A_SLOW_BATCH = 20_000
_MOST_RUNS_IN_A_BATCH = 1000
_MOST_SUMMARY_BYTES = 2_000_000
_RUNS_THAT_ALWAYS_FIT = 100_000
_FIRST_ROUND = 30
_BATCHES_AHEAD = 512  # two for each of the most workers


class Replicator:
    """Hands out batches and takes their outcomes in order, so that a caller can pace the work."""

    def __init__(
        self,
        model: ModelSource = DEFAULT,
        *,
        seed: int = DEFAULT_SEED,
        engine: str | None = None,
        warmup: str = "0",
        max_events: int = limits.EVENTS,
        always_sample: bool = False,
        sample_steps: int = SAMPLE_STEPS,
        within_us: int = 0,
        weighs_defects: bool = False,
    ) -> None:
        checked, name = load(model), choose_engine(engine)
        self._weighs_defects = weighs_defects and any(kind.defects for kind in checked.kinds)
        self.events_in_a_run = check_size(checked, max_events)
        # Samples serve the warm-up, which an overloaded model cannot have, and the page's bands.
        is_sampled = sample_steps and (always_sample or not outgrows_capacity(checked))
        steps = range(sample_steps + 1 if is_sampled else 0)
        even_us = [checked.horizon * step // sample_steps for step in steps]
        warmup_us = parse_warmup(warmup, checked.horizon, checked.start)
        self._periods = periods_of(checked, warmup_us, checked.horizon) if sample_steps else []
        course_us = times_of(self._periods)
        self.sample_times_us = tuple(sorted({*even_us, *course_us.ravel().tolist()}))
        self._even, self._course = (
            np.searchsorted(self.sample_times_us, times_us) for times_us in (even_us, course_us)
        )
        budget = _EVENTS_IN_A_BATCH.get(name, _EVENTS_IN_A_SLOW_BATCH)
        size = min(math.ceil(budget / (self.events_in_a_run + 1)), _MOST_RUNS_IN_A_BATCH)
        self._first = Batch(
            checked,
            name,
            check_seed(seed),
            size,
            warmup_us,
            self.sample_times_us,
            max_events,
            within_us,
        )
        self.runs = 0
        self._summaries: list[NDArray[np.void]] = []
        """Of the latest runs, whose metrics have yet to be worked out."""
        self._values: dict[str, list[Values]] = {}
        self._sums = np.zeros((len(self.sample_times_us), SAMPLED_QUEUES + len(checked.stations)))

    def check_room(self, runs: int, variants: int = 1) -> None:
        """A result holds every metric of every run."""
        if runs * variants <= _RUNS_THAT_ALWAYS_FIT:
            return
        metrics = len(self._metrics(np.zeros(0, summary_type(self._header))))
        if runs > (most := limits.VALUES_KEPT // (metrics * variants)):
            each = f" of each of {variants:,} variants" * (variants > 1)
            raise InputError(
                f"runs: {runs:,}{each} would keep {8e-9 * runs * variants * metrics:,.1f} GB, "
                f"since a run of this model has {metrics:,} metrics; give at most {most:,}"
            )

    def batches(self, up_to: int) -> Iterator[Batch]:
        """Those that take the runs so far to `up_to`."""
        first, size = self._first.first_seed, self._first.runs
        if first + up_to - 1 > limits.SEED:
            raise InputError(f"seed: {first} leaves no room for {up_to:,} runs; give a smaller one")
        self.check_room(up_to)
        self._first = self._first.planned()
        starts = range(self.runs, up_to, size)
        return (
            replace(self._first, first_seed=first + n, runs=min(size, up_to - n)) for n in starts
        )

    def add(self, outcome: Outcome) -> None:
        self.runs += len(outcome.summaries)
        self._summaries.append(outcome.summaries)
        self._sums += outcome.samples.sum(axis=0)
        if len(self._summaries) * outcome.summaries.nbytes > _MOST_SUMMARY_BYTES:
            self._reduce()

    def run(self, up_to: int, executor: Executor | None, progress: Progress | None) -> Replications:
        for outcome in outcomes_of(self.batches(up_to), executor):
            self.add(outcome)
            if progress:
                progress(self.runs / up_to)
        return self.result()

    def result(self) -> Replications:
        batch, means = self._first, self._sums / self.runs
        self._reduce()
        for parts in self._values.values():
            parts[:] = [np.concatenate(parts)] if parts[1:] else parts
        values = {name: parts[0] for name, parts in self._values.items()}
        mean_wip = means[self._even][:, [SAMPLED_WIP, SAMPLED_DOOR]].sum(axis=1)
        course = Course(self._periods, means[self._course], self.runs) if self._periods else None
        return Replications(
            batch.model, batch.engine, batch.first_seed, batch.warmup_us, values, mean_wip, course
        )

    @cached_property
    def _header(self) -> Header:
        return Header(self._first.engine, self._first.first_seed, self._first.model)

    def _metrics(self, summaries: NDArray[np.void]) -> dict[str, Values]:
        values = metrics_of_runs(summaries, self._header, self._first.warmup_us)
        if self._weighs_defects:
            values[SOUND_WORK] = sound_work(summaries, self._first.model, self._first.warmup_us)
        return values | (on_time_shares(summaries, self._header) if self._first.within_us else {})

    def _reduce(self) -> None:
        """Summaries take several times the room of their metrics."""
        if self._summaries:
            for name, values in self._metrics(np.concatenate(self._summaries)).items():
                # A copy, since a view would hold on to the summaries.
                self._values.setdefault(name, []).append(values.copy())
            self._summaries = []


def outcomes_of(
    batches: Iterator[Batch], executor: Executor | None, work: Callable[[Batch], Any] = run_batch
) -> Iterator[Any]:
    """In order. `Executor.map` would queue a million batches before it yielded the first."""
    if executor is None:
        yield from map(work, batches)
        return
    ahead = deque(executor.submit(work, each) for each in islice(batches, _BATCHES_AHEAD))
    while ahead:
        yield ahead.popleft().result()
        ahead.extend(executor.submit(work, each) for each in islice(batches, 1))


def replicate(
    model: ModelSource | Program = DEFAULT,
    *,
    runs: int | None = None,
    seed: int = DEFAULT_SEED,
    engine: str | None = None,
    warmup: str = "0",
    precision: float | None = None,
    metric: str = "deploys_per_day",
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> Replications:
    """Runs the model on consecutive seeds, and estimates every metric with its 95% interval.

    There are `runs` runs, 200 unless given. With `precision`, such as 0.01, there are as many as
    it takes for `metric`'s interval to lie within that share of its mean, and at most `runs`.
    An `executor` shares the work out, and does not change the result.

    In place of a model it takes a function from a seed to a log, such as a `Recorder` makes.
    """
    replicator = (
        ProgramReplicator(model, seed=seed, engine=engine, warmup=warmup)
        if callable(model)
        else Replicator(model, seed=seed, engine=engine, warmup=warmup)
    )
    for up_to in rounds(replicator, runs, precision, metric):
        found = replicator.run(up_to, executor, progress)
    return found


def rounds(
    replicator: Replicator | ProgramReplicator,
    runs: int | None,
    precision: float | None,
    metric: str,
) -> Iterator[int]:
    """How many runs there must be by the end of each round. The caller makes them in between."""
    most = check_runs(runs, DEFAULT_RUNS if precision is None else limits.RUNS)
    if precision is None:
        yield most
        return
    if not 0 < precision < 1:
        raise InputError(f"precision: {quoted(precision)} is not valid; give a share such as 0.01")
    if most < 2:
        raise InputError("runs: 1 gives no interval; a precision needs at least 2")
    yield min(_FIRST_ROUND, most)
    while (needed := runs_needed(replicator.result(), metric, precision)) > replicator.runs:
        if runs is None and needed > most:
            raise InputError(
                f"precision: {precision:g} of {metric} would take about {needed:,} runs, "
                f"over the limit of {most:,}; ask for less"
            )
        if replicator.runs == most:
            break
        yield min(needed, most)


def check_runs(runs: int | None, default: int) -> int:
    if runs is None:
        return default
    if isinstance(runs, bool) or not isinstance(runs, int) or not 1 <= runs <= limits.RUNS:
        raise InputError(f"runs: {quoted(runs)} is not valid; give 1 to {limits.RUNS:,}")
    return runs


def runs_needed(found: Replications, metric: str, precision: float) -> int:
    """At most `found.runs` once the precision has been reached."""
    if metric not in found.values:
        raise InputError(f"unknown metric {quoted(metric)}; {suggestion(metric, found.values)}")
    so_far = estimate(found.values[metric])
    if not so_far.mean or so_far.half_width is None:
        raise InputError(
            f"{metric} is zero or undefined in {found.runs:,} runs, so it has no relative "
            "precision; give a number of runs instead"
        )
    too_wide = min(so_far.half_width / abs(so_far.mean) / precision, 1e9)  # no overflow
    return math.ceil(found.runs * too_wide**2)
