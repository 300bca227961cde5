"""A forecast from the spread of a model's runs."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from flatout.engines.batches import Batch
from flatout.engines.running import run
from flatout.errors import InputError
from flatout.experiments.forecast.ask import FURTHEST_US, LEVELS, Ask
from flatout.experiments.forecast.result import (
    Forecast,
    OpenTicket,
    counting_note,
    deadline_of,
    fan_times,
)
from flatout.experiments.runs.trials import Setup, Simulator, Work
from flatout.log.calendar import Calendar, When
from flatout.log.claims import guess_claims
from flatout.log.events import EventType
from flatout.log.header import Header
from flatout.log.log import Log
from flatout.spec.durations import DAY, Duration
from flatout.spec.loading import load
from flatout.spec.model import Model
from flatout.spec.reader import located
from flatout.spec.run_size import expected_events
from flatout.spec.typed_dates import is_date, read_date

DEFAULT_RUNS = 200
_FEWEST_RUNS = 19  # fewer cannot hold a 5% quantile
_MOST_RUNS = 10_000
_MOST_TIMES_KEPT = 50_000_000
_YEAR_US = 364 * DAY
_NEVER = np.iinfo(np.int64).max

Times = NDArray[np.int64]


@dataclass(frozen=True)
class _Runs:
    """What a forecast keeps of each run."""

    deploys_us: list[Times]
    """Of the tickets that count, in order, from now on."""
    initial_us: Times
    """By run and initial ticket, when it deployed."""
    initial_stations: list[str]

    def counts(self, times_us: Times) -> Times:
        """By level and time."""
        counts = np.sort([np.searchsorted(each, times_us) for each in self.deploys_us], axis=0)
        return np.asarray(counts[self._ranks], dtype=np.int64)

    def reached(self, tickets: int) -> list[int | None]:
        """By level, the first moment at which the opposite level of `counts` has so many."""
        latest_first = sorted(
            (
                int(each[tickets - 1]) if len(each) >= tickets else _NEVER
                for each in self.deploys_us
            ),
            reverse=True,
        )
        times_us = (latest_first[rank] for rank in reversed(self._ranks))
        return [None if t_us == _NEVER else t_us + 1 for t_us in times_us]

    @property
    def _ranks(self) -> list[int]:
        """A further run falls below the k-th of n with a chance of k / (n + 1)."""
        count = len(self.deploys_us)
        lower = [int(level * (count + 1) + 1e-9) - 1 for level in LEVELS[:3]]
        return [*lower, count - 1 - lower[1], count - 1 - lower[0]]


def forecasting(
    simulator: Simulator,
    model: Model,
    *,
    now: When | None = None,
    by: When | None = None,
    tickets: int | None = None,
    share: float = 1.0,
    runs: int | None = None,
) -> Work[Forecast]:
    setup = simulator.setup(model, runs, DEFAULT_RUNS)
    if not _FEWEST_RUNS <= setup.runs <= _MOST_RUNS:
        raise InputError(
            f"runs: {setup.runs:,} is not valid here; give {_FEWEST_RUNS} to {_MOST_RUNS:,}"
        )
    if setup.warmup_us:
        raise InputError("warmup: a forecast has none; to count from later, give now")
    with located("now"):
        model, calendar, now_us = _placed(model, now)
    if by and is_date(by) and not model.start:
        raise InputError(
            "by: the model's time 0 has no date; give the model a start, such as "
            "start: 2027-01-04, or give a duration such as 4w"
        )
    ask = Ask.checked(calendar, now_us, by, tickets, share)
    until_us = ask.by_us or min(now_us + model.horizon, FURTHEST_US)
    if until_us > FURTHEST_US:
        raise InputError("by: a model runs for at most 10 years; give an earlier moment")
    while True:
        found = yield from _run(simulator, setup, load(model, {"horizon": Duration(until_us)}), ask)
        if ask.tickets is None:
            answers: tuple[int | None, ...] = tuple(
                found.counts(np.array([until_us]))[:, 0].tolist()
            )
            break
        answers = tuple(t_us and ask.promised(t_us) for t_us in found.reached(ask.tickets))
        further_us = _further(model, ask, found, until_us, answers, simulator.max_events)
        if further_us <= until_us:
            break
        until_us = further_us

    by_us, fan_us = deadline_of(ask, answers, until_us), fan_times(ask, answers, until_us)
    chances = (found.initial_us < by_us).mean(axis=0).tolist()
    open_tickets = tuple(
        OpenTicket(number, station, 0.0, chance, False, number)
        for number, (station, chance) in enumerate(
            zip(found.initial_stations, chances, strict=True), start=1
        )
    )
    notes = (counting_note(share), *_notes(setup, ask))
    fan = found.counts(fan_us)
    doubts = tuple(guess_claims(model))
    return Forecast(
        ask, answers, until_us, by_us, open_tickets, fan_us, fan, notes, setup=setup, _doubts=doubts
    )


def _placed(model: Model, now: When | None) -> tuple[Model, Calendar, int]:
    if now and is_date(now) and not model.start:
        model = load(model, {"start": f"{read_date(now):%Y-%m-%d}"})
    calendar = Calendar.of(Header("", None, model))
    now_us = 0 if now is None else calendar.time_of(now)
    if not 0 <= now_us < FURTHEST_US:
        raise InputError(
            f"give a moment in the 10 years from {calendar.words(0)}, the model's start"
        )
    return model, calendar, now_us


def _run(simulator: Simulator, setup: Setup, model: Model, ask: Ask) -> Work[_Runs]:
    runs, kept = [], 0
    simulator.expect(setup.runs)
    for each in simulator.gathered(model, setup.runs, partial(_one_run, ask=ask)):
        runs.append(each)
        kept += len(each.deploys_us[0]) + each.initial_us.size
        if kept / len(runs) * setup.runs > _MOST_TIMES_KEPT:
            raise InputError(
                f"a forecast keeps each deploy, and {setup.runs:,} runs would have over "
                f"{_MOST_TIMES_KEPT:,}; give fewer runs, or look less far ahead"
            )
        yield
    initial_us = np.vstack([each.initial_us for each in runs])
    return _Runs([each.deploys_us[0] for each in runs], initial_us, runs[0].initial_stations)


def _one_run(batch: Batch, ask: Ask) -> _Runs:
    seed = batch.first_seed
    log = run(batch.model, seed=seed, engine=batch.engine, max_events=batch.max_events)
    is_deploy = log.type == EventType.DEPLOY
    times_us, numbers = log.t_us[is_deploy], log.id[is_deploy]
    stations = [] if ask.now_us else _initial_stations(log, batch.model)
    initial_us, is_initial = np.full((1, len(stations)), _NEVER, np.int64), numbers <= len(stations)
    initial_us[0, numbers[is_initial] - 1] = times_us[is_initial]
    is_theirs = np.random.default_rng(seed).random(len(times_us)) < ask.share
    return _Runs([times_us[is_theirs & (times_us >= ask.now_us)]], initial_us, stations)


def _initial_stations(log: Log, model: Model) -> list[str]:
    """Initial tickets are the first to arrive."""
    arrivals = np.flatnonzero(log.type == EventType.ARRIVE)[: sum(model.initial.values())]
    return [log.header.stations[station] for station in log.station[arrivals].tolist()]


def _further(
    model: Model,
    ask: Ask,
    found: _Runs,
    until_us: int,
    answers: tuple[int | None, ...],
    max_events: int,
) -> int:
    """How long to run next for a number of tickets: up to a year, if there is hope of it."""
    if (last_us := answers[-1]) is not None:
        return min(last_us, FURTHEST_US)  # a date takes in the rest of its day
    span_us, limit_us = until_us - ask.now_us, max(_YEAR_US, model.horizon)
    fewest, *_, most = found.counts(np.array([until_us]))[:, 0].tolist()
    wanted = ask.tickets or 0
    if most >= 100 and span_us * wanted / most > 2 * limit_us:
        return until_us
    growth = max(1.3 * wanted / fewest, 2) if fewest else 4
    further_us = min(ask.now_us + min(round(span_us * growth), limit_us), FURTHEST_US)
    events = expected_events(load(model, {"horizon": Duration(further_us)}))
    return further_us if events < max_events / 20 else until_us


def _notes(setup: Setup, ask: Ask) -> Iterator[str]:
    yield (
        f"The range is that of {setup.runs:,} runs, so it takes the model to be right. "
        "A real team's pace also drifts, which a forecast from its history allows for."
    )
    if ask.now_us:
        yield "The runs differ by then in what is open, so no ticket is listed."
    elif not setup.model.initial:
        yield "The model starts empty. To start from today's open tickets, set initial."
