"""Replications of someone's own program: a function from a seed to a log."""

from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from flatout import limits
from flatout.engines.running import Progress
from flatout.engines.runtime import check_seed
from flatout.errors import InputError, quoted
from flatout.experiments.runs.replications import Replications
from flatout.log.claims import Claim, Says, worded
from flatout.log.course import keeps_growing
from flatout.log.fold import DEPLOYED, DROPPED
from flatout.log.header import RECORDED, Header, History
from flatout.log.log import Log
from flatout.log.metrics import Metrics, Values, parse_warmup
from flatout.log.verdict import diagnose, headline_claims

Program = Callable[[int], Log]

ALL_ALIKE = "Every seed gave the same run, so the intervals say nothing: does the program use it?"

_SAMPLES = 201
_RUNS_AHEAD = 512
_BYTES_A_METRIC = 150  # its name, its value and its place in a dict
# Steady growth from nothing gives 7/3, and a backlog that has levelled off gives 1.
_LAST_QUARTER_OVER_SECOND = 4 / 3


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ProgramReplications(Replications):
    """With no model to work loads out from, only the runs can tell of an overload."""

    model: None  # type: ignore[assignment]
    outline: History
    """The stations of all its runs, and the first one's horizon."""
    has_one_horizon: bool
    ignores_seed: bool

    @property
    def _header(self) -> Header:
        return Header(self.engine, self.seed, self.outline)

    @cached_property
    def overloaded(self) -> bool:
        _, second, _, last = (part.mean() for part in np.array_split(self._mean_wip, 4))
        is_rising = bool(last > _LAST_QUARTER_OVER_SECOND * second)
        return keeps_growing(self._mean_wip) or (self._has_piled_up and is_rising)

    def claims(self) -> list[Claim]:
        claims = headline_claims(self.means, self._header)
        if self.overloaded and not self._has_piled_up:
            claims.append(Claim("It keeps growing.", Says.OVERLOADED))
        elif self._has_piled_up and not self.overloaded:
            claims = [Claim(f"{worded(claims)} It levels off before the end.")]
        return claims + [Claim(ALL_ALIKE)] * self.ignores_seed

    @property
    def _has_piled_up(self) -> bool:
        return diagnose(self.means, self._header).overloaded


class _Run(NamedTuple):
    metrics: Metrics
    wip: Values
    stations: tuple[str, ...]
    horizon_us: int
    warmup_us: int
    hash: str


class ProgramReplicator:
    """As `Replicator` is for a model."""

    def __init__(self, program: Program, *, seed: int, engine: str | None, warmup: str) -> None:
        if engine is not None:
            raise InputError(f"engine: {quoted(engine)} runs models; leave it out for a function")
        self._measure = partial(_measure, program, warmup)
        self._seed = check_seed(seed)
        self._runs: list[_Run] = []

    @property
    def runs(self) -> int:
        return len(self._runs)

    def run(
        self, up_to: int, executor: Executor | None, progress: Progress | None
    ) -> ProgramReplications:
        if self._seed + up_to - 1 > limits.SEED:
            raise InputError(
                f"seed: {self._seed} leaves no room for {up_to:,} runs; give a smaller one"
            )
        for run in self._made(range(self._seed + self.runs, self._seed + up_to), executor):
            _check_room(run, up_to)
            self._runs.append(run)
            if progress:
                progress(self.runs / up_to)
        return self.result()

    def result(self) -> ProgramReplications:
        runs, first = self._runs, self._runs[0]
        names = dict.fromkeys(name for run in runs for name in run.metrics)
        stations = tuple(dict.fromkeys(name for run in runs for name in run.stations))
        return ProgramReplications(
            model=None,
            engine=RECORDED,
            seed=self._seed,
            warmup_us=first.warmup_us,
            values={
                name: np.array([run.metrics.get(name) for run in runs], float) for name in names
            },
            _mean_wip=np.mean([run.wip for run in runs], axis=0),
            outline=History(RECORDED, datetime.min.replace(tzinfo=UTC), first.horizon_us, stations),
            # An event at the very end adds a microsecond.
            has_one_horizon=all(abs(run.horizon_us - first.horizon_us) <= 1 for run in runs),
            ignores_seed=len(runs) > 1 and all(run.hash == first.hash for run in runs),
        )

    def _made(self, seeds: range, executor: Executor | None) -> Iterator[_Run]:
        for start in range(0, len(seeds), _RUNS_AHEAD):
            some = seeds[start : start + _RUNS_AHEAD]
            yield from (executor.map if executor else map)(self._measure, some)


def _check_room(run: _Run, runs: int) -> None:
    """Only a run can tell how many metrics the program has."""
    size = run.wip.nbytes + _BYTES_A_METRIC * len(run.metrics)
    if runs > (most := 8 * limits.VALUES_KEPT // size):
        raise InputError(
            f"runs: {runs:,} would keep {runs * size / 1e9:,.1f} GB, since a run of this function "
            f"has {len(run.metrics):,} metrics; give at most {most:,}"
        )


def _measure(program: Program, warmup: str, seed: int) -> _Run:
    try:
        log = program(seed)
    except Exception as error:
        error.add_note(f"This was the run with the seed {seed}.")
        raise
    if not isinstance(log, Log):
        raise InputError(
            f"the function gave {quoted(log)} for the seed {seed}, and not a log; "
            "end it with `return record.log()`"
        )
    header, fold = log.header, log.fold
    times_us = np.linspace(0, header.horizon_us, _SAMPLES).astype(np.int64)
    arrived = np.searchsorted(fold.arrivals, fold.replayed(times_us))
    wip = arrived - fold.count(DEPLOYED, times_us) - fold.count(DROPPED, times_us)
    metrics = log.metrics(warmup)
    warmup_us = parse_warmup(warmup, header.horizon_us, header.start)
    return _Run(metrics, wip.astype(float), header.stations, header.horizon_us, warmup_us, log.hash)
