"""Runs the models of one study on the same seeds, in steps that a caller can pace or abandon."""

import math
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import tee
from typing import Any, TypeVar

from flatout import limits
from flatout.engines.batches import Batch
from flatout.engines.running import PUBLISHED, Progress, choose_engine
from flatout.engines.runtime import DEFAULT_SEED, check_seed, check_size
from flatout.errors import InputError
from flatout.experiments.levers.inputs import with_texts
from flatout.experiments.runs.intervals import Estimate, estimate, nine_in_ten
from flatout.experiments.runs.replicator import Replicator, Source, check_runs, outcomes_of
from flatout.experiments.runs.settling import Settling, lengthened, look_ahead, may_settle
from flatout.log.diagnosis import UNKNOWN, LongRun
from flatout.log.header import Header, History
from flatout.log.metric_table import SOUND_WORK, WORK
from flatout.log.metrics import Values, counting_unfinished, parse_warmup
from flatout.spec.durations import DAY, Duration
from flatout.spec.model import Model
from flatout.spec.network import is_endless
from flatout.spec.traffic import may_hide_overload, outgrows_capacity

T = TypeVar("T")
Work = Generator[None, None, T]
"""Yields between batches of runs, and returns its result."""

VERSION = 1
"""Of what a study's `to_data` gives."""

_STEPS_THAT_SHOW_GROWTH = 20


def _model_in(header: Header) -> Model:
    if header.model is None:
        raise InputError("this needs a model, and a function from a seed to a log has none")
    return header.model


@dataclass(frozen=True)
class Setup:
    """What a study needs, beside its question, to be made again."""

    origin: Model | History
    """The model, or the outline of a function's logs."""
    engine: str
    seed: int
    runs: int
    warmup_us: int

    @cached_property
    def header(self) -> Header:
        return Header(self.engine, self.seed, self.origin)

    @property
    def model(self) -> Model:
        """Refuses a function."""
        return _model_in(self.header)

    @property
    def measured(self) -> Duration:
        """The period that a cost is for."""
        return Duration(self.header.horizon_us - self.warmup_us)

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
    """One variant's runs within a study. A study has hundreds, so nothing is worked out unasked.

    Its figures are settled if they can be, and its lead times count unfinished tickets.
    """

    def __init__(self, replicator: Replicator) -> None:
        self.replicator = replicator
        self.replications = runs = replicator.result()
        self.header, self.seed, self.runs = runs.header, runs.seed, runs.runs
        self.is_settled, self.slow_to_settle = runs.settling is not None, runs.slow_to_settle
        sound = runs.values.get(SOUND_WORK, runs.values[WORK])
        self.values: dict[str, Values] = counting_unfinished(runs.values, runs.header) | {
            SOUND_WORK: sound
        }
        self._estimates: dict[str, Estimate] = {}

    @property
    def model(self) -> Model:
        """Refuses a function."""
        return _model_in(self.header)

    @property
    def setup(self) -> Setup:
        header = self.header
        return Setup(
            header.origin, header.engine, self.seed, self.runs, self.replications.warmup_us
        )

    @property
    def is_endless(self) -> bool:
        """Whether there is always more to do, so that no demand bounds what ships."""
        return self.header.model is not None and is_endless(self.header.model)

    def is_like(self, other: "Trial") -> bool:
        """A run of another length, or from another start, differs for that reason alone.

        Programs that each run until their work is done are alike, however long that takes.
        """
        starts = [each.header.model.initial if each.header.model else {} for each in (self, other)]
        is_fixed = self.replications.has_one_horizon and other.replications.has_one_horizon
        # An event at the very end of a recorded log adds a microsecond.
        is_as_long = abs(self.header.horizon_us - other.header.horizon_us) <= 1
        return starts[0] == starts[1] and (is_as_long or not is_fixed)

    def has(self, runs: int) -> bool:
        """Whether asking for that many would add none. Very long runs are made in fewer numbers."""
        return self.runs >= self.replicator.share_of(runs)

    def spread(self, metric: str) -> tuple[float, float] | None:
        """The range that nine runs in ten fall in."""
        return nine_in_ten(self.values[metric])

    def estimate(self, metric: str) -> Estimate:
        if metric not in self._estimates:
            self._estimates[metric] = estimate(self.values[metric])
        return self._estimates[metric]

    def mean(self, metric: str) -> float | None:
        return self.estimate(metric).mean

    @cached_property
    def overloaded(self) -> bool:
        if (known := self.replicator.long_run.overloaded) is not None:
            return known
        model = self.header.model
        if model and outgrows_capacity(model):
            return True
        return (not model or may_hide_overload(model)) and self.replications.overloaded

    def to_data(self, metrics: Sequence[str]) -> dict[str, Any]:
        estimates = {name: vars(self.estimate(name)) for name in metrics}
        state = {"overloaded": self.overloaded, "is_settled": self.is_settled}
        return {"runs": self.runs, **state, "metrics": estimates}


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
        self._engine_given = engine
        self.warmup, self.max_events, self._executor = warmup, max_events, executor
        self._done = self._expected = 0.0
        self._outlooks: dict[str, tuple[LongRun, Settling | None]] = {}
        self.progress = 0.0
        """From 0 to 1. It never falls, though a search can only guess at its length."""
        self.runs: int | None = None
        """Of each variant, once the study has said."""
        self.draft: Callable[[], Any] | None = None
        """Set by a study once its result so far is worth drawing."""
        self.earlier: Any = None
        """The result that this study last gave, from which it may take runs that still hold."""

    def time_left(self, spent_seconds: float) -> str:
        """At the pace so far, and coarsely. Empty where it is unknown, or not worth telling."""
        if spent_seconds < 1 or self.progress < 0.02:
            return ""
        if (seconds := spent_seconds * (1 / self.progress - 1)) > 90:
            return f"About {round(seconds / 60)} minutes left."
        return f"About {5 * math.ceil(seconds / 5)} seconds left." if seconds >= 3 else ""

    def count(self, runs: int | None, default_runs: int) -> int:
        """How many runs each variant gets."""
        count = self.runs = check_runs(runs, default_runs)
        if count < 2:
            raise InputError("runs: 1 gives no interval; give at least 2")
        return count

    def setup(self, model: Model, runs: int | None, default_runs: int) -> Setup:
        count = self.count(runs, default_runs)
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

    def look_ahead(self, model: Model) -> Work[tuple[LongRun, Settling | None]]:
        """It may make a few runs, which count as no progress."""
        if self.engine == PUBLISHED:
            return UNKNOWN, None
        if (key := repr(model)) not in self._outlooks:
            check_size(model, self.max_events)
            self._outlooks[key] = yield from look_ahead(
                model, self.engine, lambda batches: outcomes_of(iter(batches), self._executor)
            )
        return self._outlooks[key]

    def plain_replicator(self, source: Source, *, skip: int = 0, **options: Any) -> Replicator:
        """Runs to the horizon, unless `options` say otherwise. Refuses too large a model."""
        engine = self._engine_given if callable(source) else self.engine
        usual: dict[str, Any] = {"warmup": self.warmup, "max_events": self.max_events}
        return Replicator(source, seed=self.seed + skip, engine=engine, **usual | options)

    def replicator(
        self,
        source: Source,
        *,
        skip: int = 0,
        within_us: int = 0,
        at_least: Settling | None = None,
        settles: bool = True,
    ) -> Replicator:
        """For a trial. `skip` passes over that many seeds."""
        options: dict[str, Any] = {"within_us": within_us, "is_a_trial": True}
        if not callable(source):
            options["sample_steps"] = _STEPS_THAT_SHOW_GROWTH if may_hide_overload(source) else 0
            if settles and may_settle(source):
                options["long_run"], own = self.finish(self.look_ahead(source))
                options["settling"] = lengthened(source, own, at_least) if own and at_least else own
        return self.plain_replicator(source, skip=skip, **options)

    def each(self, replicators: Iterator[Replicator], runs: int) -> Iterator[Trial | None]:
        """The trials in order, and None after any batch that does not end one."""
        owned, ahead = tee(
            (each, batch) for each in replicators for batch in each.batches(each.share_of(runs))
        )
        outcomes = outcomes_of((batch for _, batch in ahead), self._executor)
        for (replicator, batch), outcome in zip(owned, outcomes, strict=True):
            replicator.add(outcome)
            self._tally(batch.runs * runs / replicator.share_of(runs))
            yield Trial(replicator) if replicator.has(runs) else None

    def gathered(self, model: Model, runs: int, work: Callable[[Batch], T]) -> Iterator[T]:
        """For a study that needs more than metrics: what `work` makes of each run, in order."""
        seeds = (
            replace(batch, first_seed=batch.first_seed + run, runs=1)
            for batch in self.plain_replicator(model, sample_steps=0).batches(runs)
            for run in range(batch.runs)
        )
        for outcome in outcomes_of(seeds, self._executor, work):
            self._tally(1)
            yield outcome

    def trials(
        self, sources: Sequence[Source], runs: int, *, skip: int = 0, within_us: int = 0
    ) -> Work[list[Trial]]:
        """None is run for less long than the first, so that their differences stay paired.

        If one has a fork or a pile to start from, all are judged on their horizon, as it must be.
        """
        settles = not any(callable(each) or not may_settle(each) for each in sources)
        replicators: list[Replicator] = []
        for source in sources:
            at_least = replicators[0].settling if replicators else None
            if settles and not callable(source):
                yield from self.look_ahead(source)  # here, where a page can pause it
            replicators.append(
                self.replicator(
                    source, skip=skip, within_us=within_us, at_least=at_least, settles=settles
                )
            )
        return (yield from self.advanced(replicators, runs))

    def advanced(self, replicators: Sequence[Replicator], runs: int) -> Work[list[Trial]]:
        """Takes each up to `runs`, keeping the runs that it has made."""
        made = {}
        for each in replicators[:1]:
            each.check_room(runs, len(replicators))
        for trial in self.each((each for each in replicators if not each.has(runs)), runs):
            if trial:
                made[trial.replicator] = trial
            yield
        return [made.get(each) or Trial(each) for each in replicators]

    def trial(self, source: Source, runs: int, *, skip: int = 0, within_us: int = 0) -> Work[Trial]:
        return (yield from self.trials([source], runs, skip=skip, within_us=within_us))[0]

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

    def _tally(self, runs: float) -> None:
        self._done += runs
        share = self._done / max(self._expected, 1)
        # Past nine tenths of what was expected, it creeps up on 1.
        self.progress = max(
            self.progress, share if share < 0.9 else 1 - 0.1 * math.exp(0.9 - share)
        )
