"""Running replications, a batch at a time, so that any number of workers gives the same result."""

import math
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from dataclasses import replace
from datetime import UTC, datetime
from itertools import islice
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from flatout import limits
from flatout.engines.batches import Batch, Outcome, run_batch
from flatout.engines.running import RUST, choose_engine
from flatout.engines.runtime import DEFAULT_SEED, check_seed, check_size
from flatout.errors import InputError, quoted, suggestion
from flatout.experiments.runs.intervals import estimate
from flatout.experiments.runs.programs import Call, Called, Program, run_call
from flatout.experiments.runs.replications import Replications
from flatout.experiments.runs.settling import Settling, over_the_horizon, time_to_fill_us
from flatout.experiments.runs.sound_work import sound_work
from flatout.log.course import (
    SAMPLED_DEPLOYED,
    SAMPLED_DOOR,
    SAMPLED_WIP,
    Course,
    Period,
    periods_of,
    times_of,
)
from flatout.log.diagnosis import UNKNOWN, LongRun
from flatout.log.header import RECORDED, Header, History
from flatout.log.metric_table import SOUND_WORK, THROUGHPUT, WORK
from flatout.log.metrics import Values, metrics_of_runs, on_time_shares, parse_warmup
from flatout.log.summary import summary_type
from flatout.spec.model import Model
from flatout.spec.traffic import outgrows_capacity

Source = Model | Program
"""What can be replicated."""

DEFAULT_RUNS = 200
SAMPLE_STEPS = 200
FEWEST_LONG_RUNS = 40
"""They put a settled figure within about 7%."""

# A batch takes some tens of milliseconds, or one run if that is longer: Ctrl-C waits for no more.
_EVENTS_IN_A_BATCH = {RUST: 1_500_000}
_EVENTS_IN_A_SLOW_BATCH = 20_000
_MOST_RUNS_IN_A_BATCH = 1000
_MOST_SUMMARY_BYTES = 2_000_000
_RUNS_THAT_ALWAYS_FIT = 100_000
_EVENTS_IN_A_TRIALS_RUN = 60_000
_FIRST_ROUND = 30
_BATCHES_AHEAD = 512  # two for each of the most workers


class Replicator:
    """Hands out batches and takes their outcomes in order, so that a caller can pace the work.

    With `settling`, the runs are longer ones that measure the model's settled state.
    """

    def __init__(
        self,
        source: Source,
        *,
        seed: int = DEFAULT_SEED,
        engine: str | None = None,
        warmup: str = "0",
        max_events: int = limits.EVENTS,
        always_sample: bool = False,
        sample_steps: int = SAMPLE_STEPS,
        within_us: int = 0,
        is_a_trial: bool = False,
        long_run: LongRun = UNKNOWN,
        settling: Settling | None = None,
    ) -> None:
        self.runs, self.long_run, self.settling = 0, long_run, settling
        self.events_in_a_run = 0.0
        self.sample_times_us: tuple[int, ...] = ()
        """For a function, those of its first run."""
        self._is_a_trial = is_a_trial
        self._periods: list[Period] = []
        self._pending: list[NDArray[np.void]] = []
        """Summaries of the latest runs, whose metrics have yet to be worked out."""
        self._values: dict[str, list[Values]] = {}
        self._reduced = self._filled_us = 0
        self._deployed_early: list[Values] = []
        """By `_filled_us`, in each of the pending runs."""
        self._has_one_horizon, self._hashes = True, set[str]()
        self._first: Batch | Call
        if callable(source):
            if engine is not None:
                raise InputError(
                    f"engine: {quoted(engine)} runs models; leave it out for a function"
                )
            self._first = Call(source, check_seed(seed), warmup, SAMPLE_STEPS, within_us)
            self._even: Any = slice(None)
            return
        name, self.events_in_a_run = choose_engine(engine), check_size(source, max_events)
        self._header = Header(name, check_seed(seed), source)
        self._warmup_us = parse_warmup(warmup, source.horizon, source.start)
        model, from_us = source, self._warmup_us
        if settling:
            model, from_us = settling.stretched(source), settling.warmup_us
            self._events_in_a_trials_run = max(2 * self.events_in_a_run, _EVENTS_IN_A_TRIALS_RUN)
            # `max_events` guards what a log would hold, and these runs keep none.
            self.events_in_a_run, max_events = settling.events_in_a_run(source), limits.EVENTS
            even_us = settling.sample_times_us(source, finely=True)
        else:
            # Samples serve the warm-up, which an overloaded model cannot have, and the bands.
            is_sampled = sample_steps and (always_sample or not outgrows_capacity(model))
            steps = range(sample_steps + 1 if is_sampled else 0)
            even_us = [model.horizon * step // sample_steps for step in steps]
            self._periods = periods_of(model, from_us, model.horizon) if sample_steps else []
            self._filled_us = time_to_fill_us(model) if long_run.overloaded and not from_us else 0
        course_us = times_of(self._periods)
        times_us = self.sample_times_us = tuple(
            sorted({*even_us, *course_us.ravel().tolist(), *filter(None, [self._filled_us])})
        )
        self._even, self._course = (np.searchsorted(times_us, at) for at in (even_us, course_us))
        budget = _EVENTS_IN_A_BATCH.get(name, _EVENTS_IN_A_SLOW_BATCH)
        size = min(math.ceil(budget / (self.events_in_a_run + 1)), _MOST_RUNS_IN_A_BATCH)
        self._first = Batch(model, name, int(seed), size, from_us, times_us, max_events, within_us)
        self._run_as = Header(name, None, model), from_us
        """What the pending summaries are of, and their warm-up."""

    def share_of(self, runs: int) -> int:
        """How many of them to make. A study of a line near its limit would take minutes."""
        if not (self.settling and self._is_a_trial):
            return runs
        share = self._events_in_a_trials_run / (self.events_in_a_run + 1)
        return min(runs, max(math.ceil(runs * share), FEWEST_LONG_RUNS))

    def has(self, runs: int) -> bool:
        return self.runs >= self.share_of(runs)

    def check_room(self, runs: int, variants: int = 1) -> None:
        """A result holds every metric of every run. Only a run can tell a function's metrics."""
        if runs * variants <= _RUNS_THAT_ALWAYS_FIT or not hasattr(self, "_run_as"):
            return
        metrics = len(self._metrics(np.zeros(0, summary_type(self._run_as[0]))))
        if runs > (most := limits.VALUES_KEPT // (metrics * variants)):
            each = f" of each of {variants:,} variants" * (variants > 1)
            raise InputError(
                f"runs: {runs:,}{each} would keep {8e-9 * runs * variants * metrics:,.1f} GB, "
                f"since a run of this {'function' if isinstance(self._first, Call) else 'model'} "
                f"has {metrics:,} metrics; give at most {most:,}"
            )

    def batches(self, up_to: int) -> Iterator[Batch | Call]:
        """Those that take the runs so far to `up_to`. `make` runs one."""
        first, size = self._first.first_seed, self._first.runs
        if first + up_to - 1 > limits.SEED:
            raise InputError(f"seed: {first} leaves no room for {up_to:,} runs; give a smaller one")
        self.check_room(up_to)
        self._wanted = up_to
        if isinstance(self._first, Batch):
            self._first = self._first.planned()
        starts = range(self.runs, up_to, size)
        return (
            replace(self._first, first_seed=first + n, runs=min(size, up_to - n)) for n in starts
        )

    def add(self, outcome: Outcome) -> None:
        samples = outcome.samples
        if isinstance(outcome, Called):
            self._meet(outcome)
            samples = samples[:, :, : SAMPLED_DOOR + 1]  # its stations may differ by seed
        self._sums: NDArray[np.float64] = samples.sum(axis=0) + (self._sums if self.runs else 0)
        self.runs += len(outcome.summaries)
        self._pending.append(outcome.summaries)
        if self._filled_us:
            at = self.sample_times_us.index(self._filled_us)
            self._deployed_early.append(samples[:, at, SAMPLED_DEPLOYED])
        if len(self._pending) * outcome.summaries.nbytes > _MOST_SUMMARY_BYTES:
            self._reduce()

    def result(self) -> Replications:
        means = self._sums / self.runs
        self._reduce()
        for parts in self._values.values():
            parts[:] = [np.concatenate(parts)] if parts[1:] else parts
        values = {name: parts[0] for name, parts in self._values.items()}
        mean_wip = means[self._even][:, [SAMPLED_WIP, SAMPLED_DOOR]].sum(axis=1)
        return Replications(
            self._header,
            self._warmup_us,
            values,
            mean_wip,
            Course(self._periods, means[self._course], self.runs) if self._periods else None,
            self.settling,
            self.settling.time_taken(self.sample_times_us, mean_wip) if self.settling else "",
            self._has_one_horizon,
            ignores_seed=self.runs > 1 and len(self._hashes) == 1,
        )

    def _meet(self, run: Called) -> None:
        """Learns from a function's log what a model would have said beforehand."""
        header = run.header
        if not self.runs:
            self._warmup_us, self.sample_times_us = run.warmup_us, run.sample_times_us
            outline = History(RECORDED, datetime.min.replace(tzinfo=UTC), header.horizon_us, ())
        else:
            assert isinstance(self._header.origin, History)
            outline = self._header.origin
            if self._run_as != (replace(header, seed=None), run.warmup_us):
                self._reduce()
        self._run_as = replace(header, seed=None), run.warmup_us
        names = {
            "stations": tuple(dict.fromkeys([*outline.stations, *header.stations])),
            "kinds": tuple(dict.fromkeys([*outline.kinds, *header.kinds])),
        }
        outline = msgspec.structs.replace(outline, **names)
        self._header = Header(RECORDED, self._first.first_seed, outline)
        # An event at the very end adds a microsecond.
        self._has_one_horizon &= abs(header.horizon_us - outline.horizon_us) <= 1
        if len(self._hashes) < 2:
            self._hashes.add(run.hash)
        if not self.runs:
            self.check_room(self._wanted)

    def _metrics(self, summaries: NDArray[np.void]) -> dict[str, Values]:
        header, warmup_us = self._run_as
        values = metrics_of_runs(summaries, header, warmup_us)
        if self._is_a_trial and (model := header.model) and any(k.defects for k in model.kinds):
            values[SOUND_WORK] = sound_work(summaries, model, warmup_us)
        if self._first.within_us:
            values |= on_time_shares(summaries, header)
        if self.settling:
            return over_the_horizon(values, self._run_as, (self._header, self._warmup_us))
        return values

    def _reduce(self) -> None:
        """Summaries take several times the room of their metrics."""
        if not self._pending:
            return
        found, count = self._metrics(np.concatenate(self._pending)), self.runs - self._reduced
        if self._filled_us:
            found |= self._rates_once_filled(found)
        # Some of a function's runs may lack a station or a kind that others have.
        for name in self._values | found:
            if name not in self._values:
                self._values[name] = [np.full(self._reduced, np.nan)] if self._reduced else []
            # A copy, since a view would hold on to the summaries.
            self._values[name].append(
                found[name].copy() if name in found else np.full(count, np.nan)
            )
        self._pending, self._deployed_early, self._reduced = [], [], self.runs

    def _rates_once_filled(self, values: dict[str, Values]) -> dict[str, Values]:
        deploys, early = values["deployed"], np.concatenate(self._deployed_early)
        share = 1 - self._filled_us / self._header.horizon_us
        factor = (deploys - early) / np.maximum(deploys, 1) / share
        rates = (THROUGHPUT, WORK, SOUND_WORK)
        return {k: each * factor for k, each in values.items() if k.rpartition(".")[2] in rates}


def make(batch: Batch | Call) -> Outcome:
    return run_call(batch) if isinstance(batch, Call) else run_batch(batch)


def outcomes_of(
    batches: Iterator[Batch | Call], executor: Executor | None, work: Callable[[Any], Any] = make
) -> Iterator[Any]:
    """In order. `Executor.map` would queue a million batches before it yielded the first."""
    if executor is None:
        yield from map(work, batches)
        return
    ahead = deque(executor.submit(work, each) for each in islice(batches, _BATCHES_AHEAD))
    while ahead:
        yield ahead.popleft().result()
        ahead.extend(executor.submit(work, each) for each in islice(batches, 1))


def rounds(
    replicator: Replicator,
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
