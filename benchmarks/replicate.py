"""Replications: against the published engine, on two workers, on larger models, and in memory."""

import json
import statistics
import subprocess
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import Executor

import flatout
from benchmarks.measuring import CHECKOUT, Result, median_seconds, published_run
from flatout.engines.running import choose_engine
from flatout.log.schema_1 import params_of
from flatout.spec.durations import Duration
from flatout.spec.examples import example_paths
from flatout_app.workers import worker_pool

_AGENTS = 1000
# Examples without pools, routes, trains or defects have the higher target.
_LINES = {"factory", "agent-flood", "flaky-ci", "merge-queue", "office-hours", "wip-limit"}

_WITH_AGENTS = 0.7  # of the speed without own people, interruptions and sizes


def measure(runs: int = 1000, rounds: int = 15) -> Iterator[Result]:
    factory = flatout.load()
    yield _against_published(factory, runs, rounds)
    yield from _each_example(factory, runs, rounds)
    yield _agents_against_engineers(factory, runs, rounds)
    yield _on_two_workers(factory, 6 * runs, rounds)
    yield from _time_per_event(factory, runs, rounds)
    yield _memory(5 * runs, 50 * runs)


def _replicating(
    model: flatout.Model, runs: int, executor: Executor | None = None
) -> Callable[[int], object]:
    # The intervals are computed on demand, so `to_data` is part of the work.
    return lambda turn: flatout.replicate(
        model, runs=runs, seed=turn * runs, executor=executor
    ).to_data()


def _against_published(factory: flatout.Model, runs: int, rounds: int) -> Result:
    baseline, ours = median_seconds(published_run, _replicating(factory, runs), rounds=rounds)
    detail = f"{runs / ours:,.0f} runs a second against {1 / baseline:.0f}"
    return Result("one thread against published", baseline * runs / ours, detail, at_least=150)


def _each_example(factory: flatout.Model, runs: int, rounds: int) -> Iterator[Result]:
    """`published` runs only the factory, so the others are compared with it event for event."""
    factory_events = _mean_events(factory)
    for name in example_paths():
        model = flatout.load(name)
        each = _mean_events(model)
        its_runs = round(runs * factory_events / each)
        works = published_run, _replicating(model, its_runs)
        baseline, taken = median_seconds(*works, rounds=rounds)
        baseline_ns, ns = 1e9 * baseline / factory_events, 1e9 * taken / (its_runs * each)
        detail = f"{ns:.1f} ns against {baseline_ns:,.0f} ns"
        target = 110 if name in _LINES else 80 * (_WITH_AGENTS if name == "agent-team" else 1)
        yield Result(
            f"{name}, per event against published", baseline_ns / ns, detail, at_least=target
        )


def _agents_against_engineers(factory: flatout.Model, runs: int, rounds: int) -> Result:
    events = runs * _mean_events(factory)
    models = [flatout.load(name) for name in ("shared-engineers", "agent-team")]
    each = [_mean_events(model) for model in models]
    counts = [round(events / own) for own in each]
    taken = median_seconds(*map(_replicating, models, counts), rounds=rounds)
    engineers_ns, agents_ns = (
        1e9 * t / (n * e) for t, n, e in zip(taken, counts, each, strict=True)
    )
    detail = f"{agents_ns:.1f} ns against {engineers_ns:.1f} ns"
    what = "agent-team, speed per event against shared-engineers"
    return Result(what, engineers_ns / agents_ns, detail, at_least=_WITH_AGENTS)


def _on_two_workers(factory: flatout.Model, runs: int, rounds: int) -> Result:
    engine = choose_engine(None)
    with worker_pool(engine, 1) as single, worker_pool(engine, 2) as pair:
        works = (_replicating(factory, runs, pool) for pool in (single, pair))
        one, two = median_seconds(*works, rounds=rounds)
    detail = f"{runs / two:,.0f} runs a second against {runs / one:,.0f}"
    return Result("two workers against one", one / two, detail, at_least=1.7)


def _time_per_event(factory: flatout.Model, runs: int, rounds: int) -> Iterator[Result]:
    cases = [
        ("at 10 times the horizon", _lengthened(factory, 10), 1.5),
        ("at 100 times the horizon", _lengthened(factory, 100), 1.5),
        (f"with {_AGENTS:,} agents", _widened(factory), 2),
    ]
    events = runs * _mean_events(factory)
    for what, model, most in cases:
        # About as many events on each side, so that the cost of a call weighs the same.
        each = _mean_events(model)
        its_runs = max(1, round(events / each))
        works = _replicating(factory, runs), _replicating(model, its_runs)
        baseline, taken = median_seconds(*works, rounds=rounds)
        baseline_ns, ns = 1e9 * baseline / events, 1e9 * taken / (its_runs * each)
        detail = f"{ns:.1f} ns against the factory's {baseline_ns:.1f} ns"
        yield Result(f"time per event {what}", ns / baseline_ns, detail, at_most=most)


def _lengthened(factory: flatout.Model, times: int) -> flatout.Model:
    return flatout.load(factory, {"horizon": str(Duration(factory.horizon * times))})


def _widened(factory: flatout.Model) -> flatout.Model:
    """Reviewers and arrivals grow with the agents, so each station keeps its load."""
    params = params_of(factory)
    times = _AGENTS / params.agents
    settings = {
        "code.servers": _AGENTS,
        "review.servers": round(params.reviewers * times),
        "arrivals.every": {"exponential": f"{60 * params.arrival_mean / times:g}s"},
    }
    return flatout.load(factory, settings)


def _mean_events(model: flatout.Model) -> float:
    """Counted from logs, until there are enough events for a steady mean."""
    counts: list[int] = []
    while sum(counts) < 500_000:
        counts.append(len(flatout.run(model, seed=len(counts))))
    return statistics.fmean(counts)


def _memory(few: int, many: int) -> Result:
    (low, low_kept), (high, high_kept) = _peak_and_kept_bytes(few), _peak_and_kept_bytes(many)
    detail = (
        f"peaks of {high / 1e6:.0f} MB and {low / 1e6:.0f} MB, "
        f"of which metrics are {high_kept / 1e6:.1f} MB and {low_kept / 1e6:.1f} MB"
    )
    what = f"peak memory beyond the metrics, {many:,} runs against {few:,}"
    # Flat, but for what the allocator holds back.
    return Result(what, (high - high_kept) / (low - low_kept), detail, at_most=1.25)


def _peak_and_kept_bytes(runs: int) -> list[int]:
    command = [sys.executable, "-m", "benchmarks.peak_memory", str(runs)]
    return json.loads(subprocess.check_output(command, cwd=CHECKOUT))
