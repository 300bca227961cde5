"""Many runs of one model, reduced to summaries. Every engine gives the same numbers."""

from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from flatout.engines.kernel import Kernel, Request
from flatout.engines.plan import compile_plan
from flatout.engines.plan_words import plan_words
from flatout.engines.running import RUST, run
from flatout.engines.runtime import check_keys
from flatout.log.course import SAMPLED_QUEUES, samples
from flatout.log.header import Header
from flatout.log.log import Log
from flatout.log.summary import PERCENTILES, summarise, summary_type
from flatout.spec.keys import Reader
from flatout.spec.model import Model


@dataclass(frozen=True)
class Batch:
    """Runs on consecutive seeds. It can be pickled, and so sent to a worker."""

    model: Model
    engine: str
    first_seed: int
    runs: int
    warmup_us: int
    sample_times_us: tuple[int, ...]
    max_events: int
    within_us: int = 0
    """A deadline for each ticket, from its arrival; 0 for none."""
    plan: tuple[float, ...] = ()
    """The kernel's words for `model`, if `planned` has compiled them for many batches."""

    def planned(self) -> "Batch":
        if self.plan or self.engine != RUST:
            return self
        check_keys(self.model, Reader.RUST)
        return replace(self, plan=tuple(plan_words(compile_plan(self.model))))


@dataclass(frozen=True)
class Outcome:
    summaries: NDArray[np.void]
    samples: NDArray[np.float64]
    """Counts by run, sample time and column."""


def run_batch(batch: Batch, build: Path | None = None) -> Outcome:
    """`build` names another build of the Rust kernel than the one installed."""
    if batch.engine == RUST:
        return _in_the_kernel(batch, build)
    outcomes = []
    for seed in range(batch.first_seed, batch.first_seed + batch.runs):
        log = run(batch.model, seed=seed, engine=batch.engine, max_events=batch.max_events)
        outcomes.append(outcome_of_log(log, batch))
    summaries = np.concatenate([outcome.summaries for outcome in outcomes])
    return Outcome(summaries, np.concatenate([outcome.samples for outcome in outcomes]))


def outcome_of_log(log: Log, batch: Batch) -> Outcome:
    """By Python's fold, which a kernel's summariser must equal."""
    counts = samples(log, np.array(batch.sample_times_us, dtype=np.int64))
    summaries = summarise(log, log.fold, log.tickets, batch.warmup_us, batch.within_us)
    return Outcome(summaries, np.array([counts], dtype=np.float64))


def _in_the_kernel(batch: Batch, build: Path | None) -> Outcome:
    model, times_us = batch.model, batch.sample_times_us
    kernel = Kernel(build, batch.max_events)
    words = [batch.first_seed, batch.runs, kernel.max_events, batch.warmup_us, batch.within_us]
    request = [*words, len(model.kinds), len(times_us), *times_us, *batch.planned().plan]
    shape = (len(times_us), SAMPLED_QUEUES + len(model.stations))
    summary = summary_type(Header(RUST, None, model))
    row = np.dtype([("samples", "f8", shape), ("summary", summary)])
    reply = kernel.ask(Request.REPLICATE, request)
    theirs, ours = kernel.ask(Request.LAYOUT, []), bytes(PERCENTILES) + _layout(summary).encode()
    # Doubles that are read in the wrong places still look like figures.
    if theirs != ours or len(reply) != batch.runs * row.itemsize:
        raise RuntimeError(
            f"the Rust kernel's summary is not laid out as log/summary.py expects: {len(reply)} "
            f"bytes of {theirs!r}, against {batch.runs * row.itemsize} of {ours!r}. "
            "Make summariser.rs agree, and run ./dev wasm"
        )
    rows = np.frombuffer(reply, dtype=row)
    return Outcome(rows["summary"].copy(), rows["samples"])


@lru_cache(maxsize=16)
def _layout(fields: np.dtype[np.void]) -> str:
    """The names in order, each with those that it holds: "kinds(deploys arrived) pools(...)"."""
    inner = ((name, _layout(fields[name].base)) for name in fields.names or ())
    return " ".join(f"{name}({names})" if names else name for name, names in inner)
