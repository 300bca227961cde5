"""A job, as a worker does it: first checked and resolved, and later run to its artifact."""

import contextlib
import json
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from typing import Any, NoReturn, TypeVar

from flatout.engines.batches import Batch
from flatout.engines.running import PUBLISHED, Progress, choose_engine
from flatout.errors import InputError
from flatout.experiments.levers.overrides import texts_of, warned, warnings_of
from flatout.experiments.registry import STUDIES
from flatout.experiments.runs.replicator import Replicator
from flatout.experiments.runs.trials import Simulator, Work
from flatout.log.diagnosis import LongRun
from flatout.log.metrics import parse_warmup
from flatout.log.schema_1 import params_of
from flatout.spec.durations import Duration
from flatout.spec.model import Model
from flatout.spec.run_size import expected_events
from flatout_app.api.bounds import Bounds
from flatout_app.api.running import model_of, runtime_of
from flatout_app.workers import worker_pool

ARTIFACT_VERSION = 1

Request = Mapping[str, Any]


def resolve(request: Request, most_events: int) -> tuple[dict[str, Any], dict[str, str]]:
    """All that decides a result: the request in full, and the runtime."""
    resolved = _in_full(request, most_events)
    return resolved, runtime_of(resolved["engine"])


def _in_full(request: Request, most_events: int) -> dict[str, Any]:
    """The request with nothing left to an example or a default, once the library has taken it."""
    model = model_of(request)
    resolved = {key: value for key, value in request.items() if key not in ("set", "applied")}
    applied = texts_of(request.get("applied", ())) | texts_of(request.get("set", ()))
    if warnings_of(model, applied):
        resolved["applied"] = [f"{path}={text}" for path, text in applied.items()]
    resolved |= {"model": model.to_data(), "engine": choose_engine(request["engine"])}
    resolved["warmup"] = str(Duration(parse_warmup(request["warmup"], model.horizon, model.start)))
    if resolved["engine"] == PUBLISHED:
        params_of(model)  # refuses now what its first run would
    study = STUDIES[request["kind"]]
    resolved |= (asked := study.request(request))
    dry = DryRun(seed=request["seed"], engine=resolved["engine"], warmup=request["warmup"])
    with contextlib.suppress(AboutToRun):
        dry.finish(study.work(dry, model, asked))
    check_events(dry.events, most_events)
    return resolved | {"runs": dry.runs or asked["runs"]}


def artifact_of(request: Request, bounds: Bounds, scheduler: str | None, progress: Progress) -> str:
    """It holds no time and no address, so the same request gives the same text."""
    model, engine = model_of(request), request["engine"]
    with worker_pool(engine, None if scheduler else bounds.cores, scheduler) as pool:
        own = ThreadPoolExecutor(1)  # it starts no thread unless it is used
        try:
            meter, study = Meter(pool or own, bounds.job_events), STUDIES[request["kind"]]
            simulator = Simulator(
                seed=request["seed"], engine=engine, warmup=request["warmup"], executor=meter
            )
            result = simulator.finish(
                study.work(simulator, model, study.request(request)), progress
            )
        finally:
            own.shutdown(cancel_futures=True)
    warnings = warnings_of(model, texts_of(request.get("applied", ())))
    artifact = {
        "version": ARTIFACT_VERSION,
        "request": request,
        "runtime": runtime_of(engine),
        "result": warned(result.to_data(), warnings),
    }
    return json.dumps(artifact, separators=(",", ":"), allow_nan=False)


T = TypeVar("T")


class AboutToRun(Exception):  # noqa: N818
    """The study has checked its question, and was about to run."""


def check_events(events: float, most: int) -> None:
    if events > most:
        raise InputError(
            f"this job takes {events:,.0f} events or more, over the limit of {most:,} a job; "
            "ask for fewer runs or a shorter horizon"
        )


class DryRun(Simulator):
    """Stops a study before its first run, having weighed the first round of them."""

    events = 0.0

    def look_ahead(self, model: Model) -> Work[tuple[LongRun, None]]:
        """It would take runs. So this weighs runs to the horizon, and the meter weighs the rest."""
        yield
        return LongRun(), None

    def each(self, replicators: Iterator[Replicator], runs: int) -> NoReturn:
        for replicator in replicators:
            replicator.batches(runs)  # refuses a seed that leaves no room
            self.events += runs * replicator.events_in_a_run
        raise AboutToRun

    def gathered(self, model: Model, runs: int, work: object) -> NoReturn:
        self.each(iter([self.replicator(model)]), runs)


class Meter(Executor):
    """Counts the batches that pass: a search cannot know beforehand how many it will need."""

    def __init__(self, executor: Executor, most_events: int) -> None:
        self._executor, self._most_events = executor, most_events
        self._model: Model | None = None
        self._events = self._events_in_a_run = 0.0

    def submit(self, fn: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        batch: Batch = args[0]
        if batch.model is not self._model:
            self._model, self._events_in_a_run = batch.model, expected_events(batch.model)
        self._events += batch.runs * self._events_in_a_run
        check_events(self._events, self._most_events)
        return self._executor.submit(fn, *args, **kwargs)
