"""Fits a model to what was known at a cut, and sees whether it foretells what came next."""

import math
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import Any

import msgspec
import numpy as np

from flatout import limits
from flatout.engines.running import Progress, run
from flatout.engines.runtime import DEFAULT_SEED
from flatout.errors import InputError, quoted
from flatout.experiments.runs.replicator import check_runs
from flatout.experiments.runs.trials import Simulator, Work
from flatout.history.fitting.draft import DRIFTING
from flatout.history.fitting.fit import Fit, Fitter, possible_model
from flatout.history.fitting.people import People
from flatout.history.fitting.window import FEWEST_FINISHED, QUARTER, Window, by_wall_clock, date_at
from flatout.history.oddities import without_oddities
from flatout.history.scores import MEASURES, Course, Numbers, typical, wasserstein
from flatout.log.claims import Claim, Verdict, listed
from flatout.log.log import Log
from flatout.log.metric_table import LEAD_TIME, describe
from flatout.log.tickets import Tickets
from flatout.spec.dates import parse_date
from flatout.spec.durations import DAY, HOUR, WEEK, Duration, rounded
from flatout.spec.portable_math import normal_quantile
from flatout.spec.reader import located
from flatout.spec.streams import Stream, stream_key
from flatout.spec.typed_dates import is_date

VERSION = 1
DEFAULT_RUNS = 60
_FEWEST_TO_SCORE = 5
_MOST_CUTS = 4
_MOST_RUNS = 1000
_CLEARLY_BETTER = 0.9
LABELS = dict(zip(MEASURES, ("throughput", "work in progress", "p50", "p85"), strict=True))


@dataclass(frozen=True, eq=False, repr=False)
class Backtest(Verdict):
    cut: str
    """A date or, for a log without dates, a duration."""
    fit: Fit
    seed: int
    actual: Course
    baseline: Course
    predictions: tuple[Course, ...]
    """One a run, each with its own draw of the inputs."""
    earlier: tuple["Backtest", ...] = ()
    """The cuts before this one, the oldest first. All else here is of this, the latest."""

    @cached_property
    def predicted_lead_hours(self) -> Numbers:
        return np.sort(np.concatenate([each.lead_hours for each in self.predictions]))

    @cached_property
    def distance_hours(self) -> tuple[float | None, float]:
        """How far the model's lead times are from the real ones, and how far the baseline's are."""
        real = self.actual.lead_hours
        runs = [each.lead_hours for each in self.predictions if len(each.lead_hours)]
        ours = wasserstein(real, typical(runs)) if runs else None
        return ours, wasserstein(real, self.baseline.lead_hours)

    @property
    def beats_baseline(self) -> bool:
        ours, theirs = self.distance_hours
        return ours is not None and ours < _CLEARLY_BETTER * theirs

    def claims(self) -> list[Claim]:
        latest = Claim(self._own_verdict, about=(self.cut,))
        if not self.earlier:
            return [latest]
        tests, (held, tried) = (*self.earlier, self), self._record
        better = sum(each.beats_baseline for each in tests)
        overall = (
            f"In {len(tests)} tests of 13 weeks each, {held} of {tried} real figures fell within "
            f"the model's 90% ranges, and in {better} of the tests it predicted lead times better "
            f"than reusing past ones. The latest test starts on {self.cut}."
        )
        return [Claim(overall, about=tuple(each.cut for each in tests)), latest]

    @property
    def _record(self) -> tuple[int, int]:
        held = [row["in_range"] for each in (*self.earlier, self) for row in each.rows()[:-1]]
        return sum(held), len(held)

    @property
    def _own_verdict(self) -> str:
        ours, theirs = self.distance_hours
        how = "better than" if self.beats_baseline else "no better than"
        is_close = ours is not None and ours < theirs and not self.beats_baseline
        off = "no ticket finishes in it" if ours is None else f"it is off by {rounded(ours * HOUR)}"
        text = (
            f"{'There the' if self.earlier else 'The'} model predicts lead times {how} reusing "
            f"past ones: {off}, against {rounded(theirs * HOUR)}, over "
            f"{len(self.actual.lead_hours):,} tickets{', which is too close to call' * is_close}."
        )
        *rows, _ = self.rows()
        if missed := [LABELS[row["measure"]] for row in rows if not row["in_range"]]:
            return f"{text} What happened is outside its 90% range for {listed(missed)}."
        # A range that holds may do so by being wide.
        ends = [rows[-1]["model_low"], rows[-1]["model_high"]]
        low, high = (describe(LEAD_TIME).text(end, ends) for end in ends)
        return (
            f"{text} What happened is within its 90% range on every measure; for p85, that is "
            f"{low} to {high}."
        )

    def rows(self) -> list[dict[str, Any]]:
        def row(name: str, real: float, past: float, values: Numbers) -> dict[str, Any]:
            values = values[~np.isnan(values)]
            low, middle, high = range_of(values).tolist() if len(values) else [None] * 3
            return {
                "measure": name,
                "actual": float(real),
                "model": middle,
                "model_low": low,
                "model_high": high,
                "in_range": low is not None and high is not None and bool(low <= real <= high),
                "baseline": float(past),
            }

        predicted = np.array([each.measures for each in self.predictions]).T
        columns = zip(
            MEASURES, self.actual.measures, self.baseline.measures, predicted, strict=True
        )
        rows = [row(*each) for each in columns]
        ours, theirs = self.distance_hours
        distance = {"measure": "wasserstein_hours", "model": ours, "baseline": theirs}
        return [*rows, dict.fromkeys(rows[0]) | distance]

    def to_data(self) -> dict[str, Any]:
        """As `flatout backtest --json` prints it."""
        held, tried = self._record
        return (
            self._scores
            | self._verdict_data()
            | {
                "version": VERSION,
                "runs": len(self.predictions),
                "seed": self.seed,
                "in_range_share": held / tried,
                "cuts": [each._scores for each in (*self.earlier, self)],
                "fit": self.fit.to_data(),
            }
        )

    @property
    def _scores(self) -> dict[str, Any]:
        return {
            "cut": self.cut,
            "days": self.actual.days,
            "beats_baseline": self.beats_baseline,
            "scored_tickets": len(self.actual.lead_hours),
            "measures": self.rows(),
        }


def backtest(
    log: Log,
    people: People | None = None,
    *,
    cut: str | None = None,
    runs: int | None = None,
    seed: int = DEFAULT_SEED,
    engine: str | None = None,
    progress: Progress | None = None,
) -> Backtest:
    """Fits on what was known by a Monday, and scores a forecast of what came next.

    `cut`, such as "2026-03-02" or "8w", goes to the nearest Monday, and the rest is predicted. By
    default there are up to four cuts, each with 13 weeks to predict.
    """
    simulator = Simulator(seed=seed, engine=engine)
    tester = Backtester(log, people or {}, cut, runs)
    work = tester.work(simulator)
    return simulator.finish(work, progress and (lambda _: progress(tester.progress)))


class Backtester:
    def __init__(
        self, log: Log, people: People, cut: str | None = None, runs: int | None = None
    ) -> None:
        self._log = log = by_wall_clock(without_oddities(log)[0])
        # By way of a copy, so that what it takes to find them is not kept beside each cut's own.
        self._tickets = tickets = Log(log.header, *log.columns.values()).tickets
        self._people, self._runs = people, check_runs(runs, DEFAULT_RUNS)
        if self._runs > _MOST_RUNS:
            raise InputError(f"runs: a backtest keeps each run; give at most {_MOST_RUNS:,}")
        with located("cut"):
            given = None if cut is None else [(_monday(log, cut), log.header.horizon_us)]
        end_us = log.header.horizon_us
        self._spans = given or _quarters(tickets, end_us) or [_two_thirds(tickets, end_us)]
        if lack := _lack(tickets, *self._spans[-1]):
            raise InputError(f"a backtest cut on {_named(log, self._spans[-1][0])} {lack}")
        self.progress = 0.0

    def work(self, simulator: Simulator, max_events: int = limits.EVENTS) -> Work[Backtest]:
        latest = yield from self._at(*self._spans[-1], simulator, max_events)
        earlier = []
        for span in self._spans[:-1]:
            # Too little may have been known then. The latest cut has shown any other fault.
            with suppress(InputError):
                earlier.append((yield from self._at(*span, simulator, max_events)))
        return replace(latest, earlier=(*earlier,))

    def _at(
        self, cut_us: int, end_us: int, simulator: Simulator, max_events: int
    ) -> Work[Backtest]:
        fitted, past, still_open = yield from self._known_at(cut_us)
        predictions = []
        for number, normals in enumerate(_draws(self._runs, simulator.seed)):
            model = possible_model(fitted, number, normals)
            model = msgspec.structs.replace(model, horizon=Duration(end_us - cut_us))
            seed = simulator.seed + number
            tickets = run(model, seed=seed, engine=simulator.engine, max_events=max_events).tickets
            carried = sum(model.initial.values())
            predictions.append(Course.of(tickets, 0, model.horizon, carried).thinned())
            self.progress += 1 / (self._runs * len(self._spans))
            yield
        actual = Course.of(self._tickets, cut_us, end_us)
        baseline = past.repeated(actual.days, still_open)
        cut = _named(self._log, cut_us)
        return Backtest(cut, fitted, simulator.seed, actual, baseline, (*predictions,))

    def _known_at(self, cut_us: int) -> Work[tuple[Fit, Course, int]]:
        """The fit, the recent past and the open work. The cut log is let go before any run."""
        known = known_by(self._log, cut_us)
        fitted = yield from Fitter(known, self._people).work()
        past = Course.of(known.tickets, Window.of(known).start_us, cut_us)
        return fitted, past, int(known.tickets.open.sum())


def range_of(runs: Numbers) -> Numbers:
    """The 5th, 50th and 95th percentiles, placed so that nine more runs in ten fall within."""
    return np.asarray(np.percentile(runs, [5, 50, 95], axis=0, method="weibull"))


def _draws(runs: int, seed: int) -> list[dict[str, float]]:
    """For each cause of drift, even shares of a normal in an order of its own (Latin hypercube)."""
    normals = np.array([normal_quantile((at + 0.5) / runs) for at in range(runs)])
    shuffled = {
        cause: normals[np.argsort(Stream(seed, stream_key(f"drift {cause}")).uniforms(runs))]
        for cause in DRIFTING.values()
    }
    return [{cause: float(each[at]) for cause, each in shuffled.items()} for at in range(runs)]


def known_by(log: Log, t_us: int) -> Log:
    count = np.searchsorted(log.t_us, t_us)
    columns = (column[:count] for column in log.columns.values())
    return Log(replace(log.header, until_us=t_us), *columns)


def _lack(tickets: Tickets, cut_us: int, end_us: int) -> str | None:
    before = np.count_nonzero(tickets.deployed & (tickets.left_us < cut_us))
    is_within = (tickets.arrived_us >= cut_us) & (tickets.left_us < end_us)
    after = np.count_nonzero(tickets.deployed & is_within)
    if before >= FEWEST_FINISHED and after >= _FEWEST_TO_SCORE:
        return None
    return (
        f"has {before:,} finished tickets before it and {after:,} that arrive and finish after it; "
        f"it needs at least {FEWEST_FINISHED} and {_FEWEST_TO_SCORE}"
    )


def _quarters(tickets: Tickets, end_us: int) -> list[tuple[int, int]]:
    """The latest that can be scored, and that have at least as long before them."""
    if len(tickets.open) and not tickets.open.any():
        # An export of finished work lacks the tickets that were still open near its end.
        lead_us = int(np.percentile(tickets.left_us - tickets.arrived_us, 85))
        end_us = int(tickets.arrived_us[-1]) - min(lead_us, end_us // 4)
    cuts = range(end_us // WEEK * WEEK - QUARTER, QUARTER - 1, -QUARTER)
    spans = ((at, at + QUARTER) for at in cuts if not _lack(tickets, at, at + QUARTER))
    return sorted(islice(spans, _MOST_CUTS))


def _two_thirds(tickets: Tickets, end_us: int) -> tuple[int, int]:
    """From the Monday nearest to two thirds of the arrivals, of those with enough on both sides."""
    arrived_us = tickets.arrived_us
    wanted_us = int(arrived_us[2 * len(arrived_us) // 3]) if len(arrived_us) else 0
    weeks = range(1, max(math.ceil(end_us / WEEK), 2))
    mondays = sorted((week * WEEK for week in weeks), key=lambda t_us: abs(t_us - wanted_us))
    return next((at for at in mondays if not _lack(tickets, at, end_us)), mondays[0]), end_us


def _monday(log: Log, text: str) -> int:
    if not is_date(text):
        t_us: int = Duration.parse(text)
    elif first_day := date_at(log, 0):
        t_us = (parse_date(text) - first_day).days * DAY
    else:
        raise InputError("this log's times have no dates; give a duration, such as 8w")
    if not 0 < t_us < log.header.horizon_us:
        ends = (_named(log, each) for each in (0, log.header.horizon_us))
        raise InputError(f"{quoted(text)} is outside the history, {' to '.join(ends)}")
    # A model's week starts on a Monday.
    return WEEK * max(min(round(t_us / WEEK), (log.header.horizon_us - 1) // WEEK), 1)


def _named(log: Log, t_us: int) -> str:
    return str(date_at(log, t_us) or Duration(t_us))
