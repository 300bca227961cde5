"""Replications as a study, which a page or a job can pace, and as a function of the library."""

from concurrent.futures import Executor
from dataclasses import replace
from functools import partial

from flatout import limits
from flatout.engines.running import Progress
from flatout.engines.runtime import DEFAULT_SEED
from flatout.errors import InputError
from flatout.experiments.runs.outlook import affordable, looking_ahead
from flatout.experiments.runs.programs import Program
from flatout.experiments.runs.replications import Outlook, Replications
from flatout.experiments.runs.replicator import DEFAULT_RUNS, Source, check_runs, rounds
from flatout.experiments.runs.trials import Simulator, Work
from flatout.log.metric_table import THROUGHPUT
from flatout.spec.examples import DEFAULT
from flatout.spec.loading import ModelSource, load
from flatout.spec.model import Model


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
    An `executor` shares the work out, and does not change the result. The longer runs behind
    `settled` and `headline` are made when one of those is first read.

    In place of a model it takes a function from a seed to a log, such as a `Recorder` makes.
    """
    source = model if callable(model) else load(model)
    simulator = Simulator(seed=seed, engine=engine, warmup=warmup, executor=executor)
    found = simulator.finish(_to_the_horizon(simulator, source, runs, precision, metric), progress)
    return replace(found, look_ahead=partial(_outlook_of, found, warmup, precision is not None))


def replicating(
    simulator: Simulator,
    model: Source,
    *,
    runs: int | None = None,
    precision: float | None = None,
    metric: str = THROUGHPUT,
) -> Work[Replications]:
    if precision is None:
        if metric != THROUGHPUT:
            raise InputError("metric says what precision is about; give both, or neither")
        simulator.runs = check_runs(runs, DEFAULT_RUNS)
    found = yield from _to_the_horizon(simulator, model, runs, precision, metric)
    if callable(model):
        return found
    outlook = yield from looking_ahead(simulator, model, found.runs, makes_all=bool(precision))
    return found.with_outlook(outlook)


def beside_one_run(
    model: Model, seed: int, warmup: str, unforked: Model | None = None
) -> Replications | None:
    """A second's worth of runs, where one alone would mislead: None for a plain overloaded line."""
    simulator = Simulator(seed=min(seed, limits.SEED - DEFAULT_RUNS), warmup=warmup)
    outlook = simulator.finish(looking_ahead(simulator, model, None, unforked=unforked))
    if outlook.settled:
        return outlook.settled.with_outlook(outlook)
    is_plain = outlook.long_run.overloaded and outlook.long_run.grows_at is None
    if is_plain and len(model.kinds) < 2:
        return None
    replicator = simulator.plain_replicator(model)
    count = affordable([replicator], simulator.engine, None)
    simulator.finish(simulator.advanced([replicator], count))
    return replicator.result().with_outlook(outlook)


def _to_the_horizon(
    simulator: Simulator, source: Source, runs: int | None, precision: float | None, metric: str
) -> Work[Replications]:
    replicator = simulator.plain_replicator(source)
    for up_to in rounds(replicator, runs, precision, metric):
        simulator.expect(up_to - replicator.runs)
        for _ in simulator.each(iter([replicator]), up_to):
            yield
    return replicator.result()


def _outlook_of(found: Replications, warmup: str, makes_all: bool) -> Outlook:
    if found.model is None:
        return Outlook()
    simulator = Simulator(seed=found.seed, engine=found.engine, warmup=warmup)
    return simulator.finish(looking_ahead(simulator, found.model, found.runs, makes_all=makes_all))
