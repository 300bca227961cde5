"""Runs the models of one study on the same seeds, in steps that a caller can pace or abandon."""

import math
import time
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import tee
from typing import Any, TypeVar

from flatout import limits
from flatout.engines.batches import Batch
from flatout.engines.running import Progress, choose_engine
from flatout.engines.runtime import DEFAULT_SEED, check_seed, check_size
from flatout.errors import InputError
from flatout.experiments.levers.inputs import with_texts
from flatout.experiments.runs.intervals import Estimate, estimate
from flatout.experiments.runs.replicator import SAMPLE_STEPS, Replicator, check_runs, outcomes_of
from flatout.log.metric_table import SOUND_WORK, WORK
from flatout.log.metrics import Values, parse_warmup
from flatout.spec.durations import DAY, Duration
from flatout.spec.model import Model
from flatout.spec.traffic import may_hide_overload, outgrows_capacity

T = TypeVar("T")
Work = Generator[None, None, T]
"""Yields between batches of runs, and returns its result."""

VERSION = 1
"""Of what a study's `to_data` gives."""

_STEPS_THAT_SHOW_GROWTH = 20


@dataclass(frozen=True)
class Setup:
    """What a study needs, beside its question, to be made again."""

    model: Model
    engine: str
    seed: int
    runs: int
    warmup_us: int

    @property
    def measured(self) -> Duration:
        """The period that a cost is for."""
        return Duration(self.model.horizon - self.warmup_us)

    @property
    def days(self) -> float:
        return self.measured / DAY

    def to_data(self) -> dict[str, Any]:
        return {
            "version": VERSION,
            "runs": self.runs,
            "seed": self.seed,
            "engine": self.engine,
            "warmup": str(Duration(self.warmup_us)),
        }


class Trial:
    """One model's runs within a study. A study has hundreds, so nothing is worked out unasked."""

    def __init__(self, replicator: Replicator) -> None:
        self.replicator = replicator
        self.replications = runs = replicator.result()
        self.model, self.seed, self.runs = runs.model, runs.seed, runs.runs
        sound = runs.values.get(SOUND_WORK, runs.values[WORK])
        self.values: dict[str, Values] = runs.values | {SOUND_WORK: sound}
        self._estimates: dict[str, Estimate] = {}

    def estimate(self, metric: str) -> Estimate:
        if metric not in self._estimates:
            self._estimates[metric] = estimate(self.values[metric])
        return self._estimates[metric]

    def mean(self, metric: str) -> float | None:
        return self.estimate(metric).mean

    @cached_property
    def overloaded(self) -> bool:
        if outgrows_capacity(self.model):
            return True
        return may_hide_overload(self.model) and self.replications.overloaded

    def to_data(self, metrics: Sequence[str]) -> dict[str, Any]:
        estimates = {name: vars(self.estimate(name)) for name in metrics}
        return {"runs": self.runs, "overloaded": self.overloaded, "metrics": estimates}


class Simulator:
    """Runs the models of one study, and knows how far the study has got."""

    def __init__(
        self,
        *,
        seed: int = DEFAULT_SEED,
        engine: str | None = None,
        warmup: str = "0",
        executor: Executor | None = None,
        max_events: int = limits.EVENTS,
    ) -> None:
        self.seed, self.engine = check_seed(seed), choose_engine(engine)
        self.warmup, self.max_events, self._executor = warmup, max_events, executor
        self._done = self._expected = 0
        self.progress = 0.0
        """From 0 to 1. It never falls, though a search can only guess at its length."""
        self.runs: int | None = None
        """Of each variant, once the study has said."""
        self.draft: Callable[[], Any] | None = None
        """Set by a study once its result so far is worth drawing."""
        self.earlier: Any = None
        """The result that this study last gave, from which it may take runs that still hold."""
        self._started = time.monotonic()

    @property
    def seconds_left(self) -> float:
        """At the pace so far; 0 until there is a pace to go by."""
        spent = time.monotonic() - self._started
        return spent * (1 / self.progress - 1) if spent >= 1 and self.progress >= 0.02 else 0

    @property
    def time_left(self) -> str:
        """Coarsely, since it is a guess. Empty where it is not worth telling."""
        if (seconds := self.seconds_left) > 90:
            return f"About {round(seconds / 60)} minutes left."
        return f"About {5 * math.ceil(seconds / 5)} seconds left." if seconds >= 3 else ""

    def setup(self, model: Model, runs: int | None, default_runs: int) -> Setup:
        count = self.runs = check_runs(runs, default_runs)
        if count < 2:
            raise InputError("runs: 1 gives no interval; give at least 2")
        warmup_us = parse_warmup(self.warmup, model.horizon, model.start)
        return Setup(model, self.engine, self.seed, count, warmup_us)

    def expect(self, runs: int) -> None:
        self._expected += runs

    def variant(self, model: Model, settings: Mapping[str, str]) -> Model | None:
        """For settings of a study's own making: None where they give a model that cannot run."""
        try:
            varied = with_texts(model, settings)
            check_size(varied, self.max_events)
        except InputError:
            return None
        return varied

    def replicator(
        self, model: Model, *, skip: int = 0, within_us: int = 0, finds_warmup: bool = False
    ) -> Replicator:
        """Refuses a model that is too large. `skip` passes over that many seeds."""
        steps = _STEPS_THAT_SHOW_GROWTH if may_hide_overload(model) else 0
        return Replicator(
            model,
            seed=self.seed + skip,
            engine=self.engine,
            warmup=self.warmup,
            max_events=self.max_events,
            sample_steps=SAMPLE_STEPS if finds_warmup else steps,
            within_us=within_us,
            weighs_defects=not finds_warmup,
        )

    def each(self, replicators: Iterator[Replicator], runs: int) -> Iterator[Trial | None]:
        """The trials in order, and None after any batch that does not end one."""
        owned, ahead = tee((each, batch) for each in replicators for batch in each.batches(runs))
        outcomes = outcomes_of((batch for _, batch in ahead), self._executor)
        for (replicator, batch), outcome in zip(owned, outcomes, strict=True):
            replicator.add(outcome)
            self._count(batch.runs)
            yield Trial(replicator) if replicator.runs == runs else None

    def gathered(self, model: Model, runs: int, work: Callable[[Batch], T]) -> Iterator[T]:
        """For a study that needs more than metrics: what `work` makes of each run, in order."""
        seeds = (
            replace(batch, first_seed=batch.first_seed + run, runs=1)
            for batch in self.replicator(model).batches(runs)
            for run in range(batch.runs)
        )
        for outcome in outcomes_of(seeds, self._executor, work):
            self._count(1)
            yield outcome

    def trials(
        self, models: Sequence[Model], runs: int, *, skip: int = 0, within_us: int = 0
    ) -> Work[list[Trial]]:
        replicators = [self.replicator(model, skip=skip, within_us=within_us) for model in models]
        return (yield from self.advanced(replicators, runs))

    def advanced(self, replicators: Sequence[Replicator], runs: int) -> Work[list[Trial]]:
        """Takes each up to `runs`, keeping the runs that it has made."""
        made = {}
        for each in replicators[:1]:
            each.check_room(runs, len(replicators))
        for trial in self.each((each for each in replicators if each.runs < runs), runs):
            if trial:
                made[trial.replicator] = trial
            yield
        return [made.get(each) or Trial(each) for each in replicators]

    def trial(self, model: Model, runs: int, *, skip: int = 0, within_us: int = 0) -> Work[Trial]:
        return (yield from self.trials([model], runs, skip=skip, within_us=within_us))[0]

    def finish(self, work: Work[T], progress: Progress | None = None) -> T:
        try:
            while True:
                next(work)
                if progress:
                    progress(self.progress)
        except StopIteration as end:
            result: T = end.value
        if progress:
            progress(1.0)
        return result

    def _count(self, runs: int) -> None:
        self._done += runs
        share = self._done / max(self._expected, 1)
        # Past nine tenths of what was expected, it creeps up on 1.
        self.progress = max(
            self.progress, share if share < 0.9 else 1 - 0.1 * math.exp(0.9 - share)
        )
