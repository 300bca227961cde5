"""How many tickets will be done within so many days, as known at the end of each week."""

from datetime import date
from functools import cached_property
from statistics import NormalDist

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from flatout.experiments.forecast.ask import FURTHEST_US, LEVELS
from flatout.history.forecasting.hazards import HALF_LIFE_DAYS, Hazards
from flatout.history.forecasting.stalls import Stall
from flatout.history.forecasting.weeks import TYPICAL_AGES, Lives, Numbers, Weeks, faded
from flatout.history.forecasting.working_days import WorkingDays
from flatout.spec.durations import DAY

RATE_HALF_LIVES_DAYS = (5, 20, 80, 320)
FLOW_WEIGHT = 0.8
"""Of the open and coming tickets' chances, until errors say otherwise. Throughput has the rest."""
DRIFT = 0.22
"""The relative error that is expected of a forecast before any has been seen."""
REACH = 4
"""How much its square grows when a forecast looks as far ahead as the history goes back."""
PRIOR_WEIGHT = 4
"""How many observations DRIFT and CLUMPING are each worth."""
CLUMPING = 1.5
"""A count's variance over its mean, apart from drift, before any week has been seen."""
SWING = 0.6
"""Downward, drift's variance is at least this much of that between the last year's months."""
FEWEST_DONE = 5
SETTLED_DAYS = 56
"""Forecasts from less history than this say little of later ones' errors."""

# The count is worked out at these many days ahead, and interpolated between.
_AHEAD = np.array([1 / 8, 1, 3, 7, 14, 28, 56, 91, 182, 364, 728, 1456, FURTHEST_US / DAY + 7])
_GRID = np.concatenate([np.arange(0, 1, 1 / 24), np.arange(1, FURTHEST_US / DAY + 1)])
_EVEN_LEVELS = (np.arange(10) + 0.5) / 10
_ARRIVAL_MOMENTS = (np.arange(6) + 0.5) / 6
_NORMAL = np.array([NormalDist().inv_cdf(level) for level in LEVELS])
_SMALL_COUNT = 0.4  # keeps the cube root of a count near 0 about normal
_LEAST_DRIFT, _MOST_DRIFT = 0.1, 0.7
_MOST_SWING, _MOST_SKEW = 1.2, 3
_MONTHS_A_YEAR = 13
_LEAST_MISSES = 0.05
_FEWEST_OPEN_TO_MISS = 5
_WEEKS_BEFORE_BULK, _FEWEST_WEEKS_FOR_BULK = 13, 3
_BULK_HALF_LIFE_DAYS = 56


class Pace:
    def __init__(self, lives: Lives, today: date | None = None) -> None:
        self.lives, self.weeks = lives, Weeks.of(lives)
        weeks = self.weeks
        self.done_days = lives.done_days
        self.daily = _by_day(self.done_days, lives)
        """Deploys by week and day."""
        self.ordinary = _without_bulk(self.daily)
        self.days = WorkingDays(self.ordinary, lives, today, int(_AHEAD[-1]))
        kept = self.ordinary.sum(axis=1) / np.maximum(self.daily.sum(axis=1), 1)
        self.hazards = Hazards.of(weeks.done * kept[:, None], weeks.dropped, weeks.exposure)
        # What is there from the first instant is a stock of work, and no sign of more to come.
        arrivals = _by_day(lives.arrived[lives.arrived > -lives.span_days], lives)
        usual_arrivals = _without_bulk(arrivals).sum(axis=1)
        self.arrival_rate = self._rate(usual_arrivals)
        in_cycle = (
            self.days.past(-1).reshape(-1, 7).sum(axis=1) if self.days.cycle_weeks > 1 else None
        )
        self.throughput = self._rate(self.ordinary.sum(axis=1), in_cycle)
        usually_open = self._rate(weeks.exposure.sum(axis=1))
        self.lacks_open_work = (weeks.open.sum(axis=1) == 0) & (usually_open > _FEWEST_OPEN_TO_MISS)
        """As at the end of an export of finished tickets, whose last arrivals are missing too."""
        in_bulk = faded(arrivals.sum(axis=1) - usual_arrivals, _BULK_HALF_LIFE_DAYS)
        self._is_flooded = np.minimum(in_bulk, weeks.open.sum(axis=1)) > 7 * self.throughput
        """A backlog that was brought in at once looks young, and is no quicker for it."""

    def promises(self, week: int, days: Numbers, share: float = 1.0) -> NDArray[np.int64]:
        """By level, the count within each of `days` from that week's end."""
        grid = _GRID[: np.searchsorted(_GRID, days.max()) + 1]
        curves = self._curves(week, grid, share)
        return np.array([np.interp(days, grid, curve) for curve in curves]).astype(np.int64)

    def days_until(self, tickets: int, share: float) -> list[float | None]:
        """By level, when `promises` reaches so many. So "when" and "how many" always agree."""
        days = self.days_until_each(np.array([tickets]), share)[0]
        return [each if np.isfinite(each) else None for each in days.tolist()]

    def days_until_each(self, tickets: NDArray[np.int64], share: float = 1) -> Numbers:
        """By each of `tickets`, and by level. Infinite where so many are not reached."""
        found = []
        for curve in self._curves(-1, _GRID, share):
            after = np.minimum(np.searchsorted(curve, tickets), len(curve) - 1)
            part = (tickets - curve[after - 1]) / np.maximum(curve[after] - curve[after - 1], 1e-12)
            days = _GRID[after - 1] + part * (_GRID[after] - _GRID[after - 1])
            found.append(np.where(tickets <= curve[-1], days, np.inf))
        return np.column_stack(found)

    def _curves(self, week: int, days: Numbers, share: float) -> Numbers:
        """The count is taken as a gamma, whose cube root is nearly normal (Wilson and Hilferty)."""
        ahead = self.days.within(week, days)
        mean = share * self._means(week, days, ahead, np.array(LEVELS)) + _SMALL_COUNT
        drift = np.interp(np.log(np.maximum(ahead, 1e-9)), np.log(_AHEAD), self._drift[week])
        # A team whose months swing falls further than its errors show, but rises no further.
        least = SWING * self._swing(week) * (_NORMAL[:, None] <= 0)
        variance = np.maximum(drift, least) + self._clumping[week] / mean
        roots = 1 - np.minimum(variance, _MOST_SKEW) / 9 + _NORMAL[:, None] * np.sqrt(variance) / 3
        counts = mean * np.maximum(roots, 0) ** 3 - _SMALL_COUNT
        # A half is added so that rounding down rounds to the nearest; nothing is done in no time.
        counts = np.where(ahead > 0, np.maximum(counts + 0.5, 0), 0)
        # No count with so small a mean is reached so often (Markov).
        counts = np.minimum(counts, (mean - _SMALL_COUNT) / (1 - np.array(LEVELS))[:, None])
        return np.maximum.accumulate(counts, axis=1)

    def actual(self, since: Numbers, days: Numbers | float) -> NDArray[np.intp]:
        before, until = (np.searchsorted(self.done_days, each) for each in (since, since + days))
        return np.asarray(until - before)

    def expected(self, days: float) -> float:
        """The mean count from now, within so many days."""
        grid = np.linspace(0, days, 50)
        return float(self._means(-1, grid, self.days.within(-1, grid), _EVEN_LEVELS)[:, -1].mean())

    def working_days(self, days: float) -> float:
        return float(self.days.within(-1, np.array([days]))[0])

    def _swing(self, week: int) -> float:
        """The squared coefficient of variation of counts over about four weeks, beyond luck's."""
        until, cycle = week % len(self.daily) + 1, self.days.cycle_weeks
        weekly = self.ordinary[:until].sum(axis=1)[self.weeks.days[:until] > 6]
        length = cycle * max(4 // cycle, 1)
        count = min(len(weekly) // length, _MONTHS_A_YEAR)
        if count < 3:
            return 0
        sums = weekly[-count * length :].reshape(count, length).sum(axis=1)
        excess = (sums.var(ddof=1) - sums.mean()) / max(sums.mean(), 1) ** 2
        return float(np.clip(excess, 0, _MOST_SWING**2))

    def stall(self, week: int = -1) -> Stall:
        worth = self.days.past(week)
        return Stall.of(self.ordinary.ravel()[: len(worth)], worth, self.throughput, self._clumping)

    def _means(self, week: int, days: Numbers, ahead: Numbers, levels: Numbers) -> Numbers:
        """By level, the mean count in so many `days`, which have `ahead` working days."""
        usual, stall = np.interp(ahead, [0, *_AHEAD], [0, *self._expected[week]]), self.stall(week)
        # The tickets that pile up in a stall are no sign that more will be done.
        stalled = np.interp(np.minimum(stall.days_lost(levels)[:, None], days), days, ahead)
        before = max(week % len(self.daily) - (stall.days + 6) // 7, 0)
        resumed = self.throughput[before] * (ahead - (1 - stall.pace) * stalled)
        resumed = np.minimum(
            resumed, np.where(levels[:, None] > 0.5, np.inf, self.throughput[week] * ahead)
        )
        return np.asarray(usual - stall.chance * np.maximum(usual - resumed, 0))

    def _rate(self, weekly: Numbers, days: Numbers | None = None) -> Numbers:
        """For each working day."""
        rates = []
        for h in RATE_HALF_LIVES_DAYS:
            lost = self.days.past_lull * faded(self.days.year_end_days, h)
            worked = faded(self.weeks.days, h) - lost if days is None else faded(days, h)
            rates.append(faded(weekly, h) / np.maximum(worked, 1e-200))
        return np.asarray(np.mean(rates, axis=0))

    @cached_property
    def _expected(self) -> Numbers:
        """By week, and by each of _AHEAD."""
        chance = self.hazards.chance
        of_open = (self.weeks.open[:, :, None] * chance(TYPICAL_AGES[:, None], _AHEAD)).sum(axis=1)
        of_new = chance(np.zeros((1, 1)), _ARRIVAL_MOMENTS[:, None] * _AHEAD).mean(axis=1)
        flow = of_open + self.arrival_rate[:, None] * _AHEAD * of_new
        steady = self.throughput[:, None] * _AHEAD
        # Where a queue keeps growing, capacity sets the pace, and throughput is the better guide.
        is_judged = (_AHEAD >= 7) & (_AHEAD <= 91)
        of_flow, of_steady = (
            _once_known(faded(self._misses(each), HALF_LIFE_DAYS))[:, is_judged].sum(axis=1)
            + _LEAST_MISSES
            for each in (flow, steady)
        )
        odds = FLOW_WEIGHT / (1 - FLOW_WEIGHT) * (of_steady / of_flow) ** 2
        # What is open in a sprint depends on the day of the sprint.
        is_telling = ~(self.lacks_open_work | self._is_flooded) & (self.days.cycle_weeks == 1)
        weight = (odds / (1 + odds) * is_telling)[:, None]
        return np.asarray(weight * flow + (1 - weight) * steady)

    def is_learnt(self, days: Numbers) -> NDArray[np.bool_]:
        """By week, whether none of the next `days` is skipped."""
        skipped = np.cumsum(~self.lives.is_used)
        last = np.arange(len(skipped))[:, None] + np.ceil(days / 7).astype(np.intp)
        return np.asarray(skipped[np.minimum(last, len(skipped) - 1)] == skipped[:, None])

    def _misses(self, expected: Numbers) -> Numbers:
        """Squared relative errors. One wild miss, such as a bulk close, counts for at most 1."""
        actual = self.actual(self.weeks.ends[:, None], _AHEAD)
        expected = expected * self.days.shares(_AHEAD)
        errors = 3 * (np.cbrt((actual + _SMALL_COUNT) / (expected + _SMALL_COUNT)) - 1)
        return np.asarray(np.minimum(errors**2, 1) * self.is_learnt(_AHEAD))

    @cached_property
    def _clumping(self) -> Numbers:
        """A count's variance over its mean, from how much each week differs from the last."""
        weekly = self.ordinary.sum(axis=1)
        steps, sizes = np.zeros((2, len(weekly)))
        lag, is_used = self.days.cycle_weeks, self.lives.is_used
        later, earlier = slice(lag + 1, None), slice(1, -lag)
        are_used = is_used[later] & is_used[earlier]
        steps[later] = (weekly[later] - weekly[earlier]) ** 2 * are_used
        sizes[later] = (weekly[later] + weekly[earlier]) * are_used
        seen = faded(steps / np.maximum(sizes, 1), HALF_LIFE_DAYS) + PRIOR_WEIGHT * CLUMPING
        return np.asarray(
            np.maximum(seen / (faded(np.sign(sizes), HALF_LIFE_DAYS) + PRIOR_WEIGHT), 1)
        )

    @cached_property
    def _drift(self) -> Numbers:
        """The squared relative error that luck does not explain, from the method's own errors."""
        ends, mean = self.weeks.ends[:, None], self._expected + _SMALL_COUNT
        known_days = ends + self.lives.span_days
        unexplained = self._misses(self._expected) - self._clumping[:, None] / mean
        # Forecasts a week apart overlap, and together are worth one for each span that they cover.
        worth = (known_days >= SETTLED_DAYS) * self.is_learnt(_AHEAD) * 7 / np.maximum(_AHEAD, 28)
        sums, weights = (
            _once_known(faded(each, HALF_LIFE_DAYS)) for each in (worth * unexplained, worth)
        )
        prior = np.minimum(DRIFT**2 * (1 + REACH * _AHEAD / known_days), _MOST_DRIFT**2)
        drift = (sums + PRIOR_WEIGHT * prior) / (weights + PRIOR_WEIGHT)
        sampled = CLUMPING / (np.cumsum(self.daily.sum(axis=1))[:, None] + 1)
        return np.asarray(np.maximum(drift, _LEAST_DRIFT**2) + sampled)


def _once_known(table: Numbers) -> Numbers:
    """Moves each column down to the week by which a forecast so far ahead has been settled."""
    rows = np.arange(len(table))[:, None] - np.ceil(_AHEAD / 7).astype(np.intp)
    return np.where(rows >= 0, np.take_along_axis(table, np.maximum(rows, 0), axis=0), 0)


def _by_day(days: Numbers, lives: Lives) -> NDArray[np.intp]:
    """How many fall on each day of each week that is learnt from."""
    size = 7 * len(lives.is_used)
    daily = np.bincount(np.floor(days).astype(np.intp) + size, minlength=size).reshape(-1, 7)
    return daily * lives.is_used[:, None]


def _without_bulk(daily: NDArray[np.intp]) -> Numbers:
    """Cuts down a day on which a backlog was swept in or out. Release days recur, and so stay."""
    busiest = np.concatenate([np.zeros(52), daily.max(axis=1)])
    second_busiest = np.sort(sliding_window_view(busiest, 52)[:-1], axis=1)[:, -2]
    # The first weeks have too few before them, and are judged against each other.
    first = np.sort(daily[:_WEEKS_BEFORE_BULK].max(axis=1))
    second_busiest[:_WEEKS_BEFORE_BULK] = first[-2] if len(first) >= _FEWEST_WEEKS_FOR_BULK else 0
    can_tell = second_busiest > 0
    return np.minimum(daily, np.where(can_tell, 2 * second_busiest + 5, np.inf)[:, None])
