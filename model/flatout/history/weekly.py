"""Two runs of weeks compared, with intervals that resample whole weeks."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from flatout.experiments.runs.intervals import t_quantile
from flatout.log.metric_table import LEAD_TIME, ON_TIME, THROUGHPUT
from flatout.log.survival import at_risk, ended_one_way
from flatout.log.tickets import Tickets
from flatout.spec.durations import HOUR, WEEK

Numbers = NDArray[np.float64]

_MEDIAN, _WIP, _GROWTH = "lead_time_p50_hours", "wip_mean", "backlog_growth_per_day"
MEASURES = {
    THROUGHPUT: 0.004,
    _MEDIAN: 0.02,
    LEAD_TIME: 0.02,
    ON_TIME: 0.002,
    _WIP: 0.002,
    _GROWTH: 0.002,
}
"""Each one's share of a 5% chance of a false alarm. Lead times are the most asked about."""

_PERCENTILES = {_MEDIAN: 0.5, LEAD_TIME: 0.85}
FEWEST_WEEKS = 3
_FEWEST_DONE = 10
_FEWEST_DEGREES = 4
_RESAMPLES = 400
_BAND = 0.08
_DRIFTING = 0.6
"""A correlation of each week with the next."""
_MOST_AGES = 400
_SHORTEST_HOURS = 1 / 60
_LEAST = {THROUGHPUT: 1 / 28, _WIP: 1 / 2}
"""Keeps the logarithm of a quiet time in bounds."""
_FEWEST_PLACEBOS = 4
_PLACEBO_CHANCE = 0.02


@dataclass(frozen=True)
class BeforeAndAfter:
    before: float | None
    after: float | None
    ci95: tuple[float, float] | None
    has_drifted: bool = False
    """The sides differ plainly, but it wanders as much within them, or at other dates."""

    @property
    def mean(self) -> float | None:
        return None if self.before is None or self.after is None else self.after - self.before

    @property
    def is_detectable(self) -> bool:
        return self.ci95 is not None and not self.ci95[0] <= 0 <= self.ci95[1]


@dataclass(frozen=True)
class _Measured:
    """One measure on one side."""

    value: float
    resampled: Numbers
    """Empty where there is too little to resample."""
    surprises: Numbers
    """How far each week lay from the rest, in any unit."""
    least_variance: float = 0.0


def differences(
    tickets: Tickets,
    at_us: int,
    weeks: tuple[int, int],
    within_us: int,
    filling: int = 0,
    elsewhere_us: Sequence[int] = (),
) -> dict[str, BeforeAndAfter]:
    """Of so many `weeks` before and after. All but the lead times leave out the first `filling`.

    A difference is a change only if it stands out from those at the moments `elsewhere_us`.
    """

    def sides(t_us: int, resamples: int, left_out: int = 0) -> list[dict[str, _Measured]]:
        earlier, later = _edges(t_us, weeks)
        return [
            _flow(tickets, edges_us[first:], resamples)
            | _lead_times(tickets, edges_us, within_us, resamples)
            for edges_us, first in ((earlier, left_out), (later, 0))
        ]

    before, after = sides(at_us, _RESAMPLES, filling)
    others = [sides(t_us, 0) for t_us in elsewhere_us]

    def compared(name: str, chance: float) -> BeforeAndAfter:
        found = _difference(name, before.get(name), after.get(name), chance)
        pairs = [(a[name].value, b[name].value) for a, b in others if name in a and name in b]
        found = _against_drift(name, found, pairs, chance)
        if name not in _PERCENTILES or found.ci95 is None:
            return found
        # No lead time here is longer than `within_us`, so none can have risen by more.
        return replace(found, ci95=(found.ci95[0], min(found.ci95[1], within_us / HOUR)))

    found = {name: compared(name, chance) for name, chance in MEASURES.items()}
    # As in Holm's test, a measure that has changed hands on its share: to p85, the noisiest.
    spare = sum(MEASURES[k] for k, each in found.items() if each.is_detectable and k != LEAD_TIME)
    return found | {LEAD_TIME: compared(LEAD_TIME, MEASURES[LEAD_TIME] + spare)}


def throughput_difference(
    tickets: Tickets, at_us: int, weeks: int, elsewhere_us: Sequence[int]
) -> BeforeAndAfter:
    """As `differences` gives it, for less work."""

    def sides(t_us: int, resamples: int) -> list[_Measured]:
        return [
            _flow(tickets, each, resamples)[THROUGHPUT] for each in _edges(t_us, (weeks, weeks))
        ]

    before, after = sides(at_us, _RESAMPLES)
    pairs = [(a.value, b.value) for a, b in (sides(t_us, 0) for t_us in elsewhere_us)]
    found = _difference(THROUGHPUT, before, after, MEASURES[THROUGHPUT])
    return _against_drift(THROUGHPUT, found, pairs, MEASURES[THROUGHPUT])


def _edges(at_us: int, weeks: tuple[int, int]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    edges_us = at_us + WEEK * np.arange(-weeks[0], weeks[1] + 1, dtype=np.int64)
    return edges_us[: weeks[0] + 1], edges_us[weeks[0] :]


def _against_drift(
    name: str, found: BeforeAndAfter, pairs: list[tuple[float, float]], chance: float
) -> BeforeAndAfter:
    """Widens the interval to what the same comparison gives at other dates of the history."""
    if found.ci95 is None or len(pairs) < _FEWEST_PLACEBOS:
        return found
    values = np.array([(found.before, found.after), *pairs], np.float64)
    is_ratio, least = name not in (ON_TIME, _GROWTH), _LEAST.get(name, _SHORTEST_HOURS)
    scaled = np.log(values + least) if is_ratio else values
    moves = np.abs(np.diff(scaled[1:]))
    # A real change at another date is no drift.
    spread = math.sqrt(np.mean(np.minimum(moves, 3 * np.median(moves)) ** 2))
    half = spread * t_quantile(1 - max(chance, _PLACEBO_CHANCE) / 2, len(pairs))
    ends = scaled[0, 1] + np.array([-half, half])
    low, high = (np.maximum(np.exp(ends) - least, 0) if is_ratio else ends) - values[0, 0]
    if name == ON_TIME:
        low, high = np.clip([low, high], -values[0, 0], 1 - values[0, 0])
    wider = replace(found, ci95=(min(float(low), found.ci95[0]), max(float(high), found.ci95[1])))
    return replace(
        wider, has_drifted=not wider.is_detectable and (found.is_detectable or found.has_drifted)
    )


def _weights(count: int, resamples: int) -> Numbers:
    """How often each week is drawn in each resample. The first row is the weeks as they were."""
    draws = np.random.default_rng(count).multinomial(count, np.full(count, 1 / count), resamples)
    return np.vstack([np.ones(count), draws])


def _flow(tickets: Tickets, edges_us: NDArray[np.int64], resamples: int) -> dict[str, _Measured]:
    count = len(edges_us) - 1
    weights = _weights(count, resamples)

    def mean_of(weekly: Numbers, least_variance: float = 0.0) -> _Measured:
        means = weights @ weekly / count
        return _Measured(float(means[0]), means[1:], weekly - means[0], least_variance)

    def weekly_count(times_us: NDArray[np.int64]) -> Numbers:
        return np.diff(np.searchsorted(np.sort(times_us), edges_us)).astype(np.float64)

    deploys = weekly_count(tickets.left_us[tickets.deployed])
    growth = weekly_count(tickets.arrived_us) - weekly_count(tickets.left_us[~tickets.open])
    open_us = _time_since(tickets.admitted_us, edges_us) - _time_since(tickets.left_us, edges_us)
    # A few weeks may agree by luck, but hardly to within one ticket.
    one_ticket = 1 / (7 * count) ** 2
    return {
        THROUGHPUT: mean_of(deploys / 7, one_ticket),
        _GROWTH: mean_of(growth / 7, one_ticket),
        _WIP: mean_of(np.diff(open_us) / WEEK),
    }


def _time_since(times_us: NDArray[np.int64], edges_us: NDArray[np.int64]) -> Numbers:
    """At each edge, the total time since those of `times_us` that have passed."""
    ordered = np.sort(times_us).astype(np.float64)
    passed = np.searchsorted(ordered, edges_us)
    return np.asarray(passed * edges_us.astype(float) - np.append(0, np.cumsum(ordered))[passed])


def _lead_times(
    tickets: Tickets, edges_us: NDArray[np.int64], within_us: int, resamples: int
) -> dict[str, _Measured]:
    """By Aalen and Johansen's estimate, in which an unfinished ticket counts up to its age."""
    own = slice(*np.searchsorted(tickets.arrived_us, edges_us[[0, -1]]))
    arrived_us, left_us = tickets.arrived_us[own], tickets.left_us[own]
    age_us = np.minimum(left_us, edges_us[-1]) - arrived_us
    is_seen = (left_us < edges_us[-1]) & (age_us <= within_us)
    is_done, is_dropped = is_seen & tickets.deployed[own], is_seen & tickets.dropped[own]
    if not len(arrived_us):
        return {}
    shares = np.linspace(0, 1, _MOST_AGES)
    ages_us = np.append(age_us[is_done], within_us)
    ages_us = np.unique(np.quantile(ages_us, shares, method="inverted_cdf"))
    shape = (len(edges_us) - 1, len(ages_us) + 1)
    cells = (arrived_us - edges_us[0]) // WEEK * shape[1] + np.searchsorted(ages_us, age_us)
    done, dropped, ended = (
        np.bincount(cells.astype(np.intp), chosen, shape[0] * shape[1]).reshape(shape)
        for chosen in (is_done, is_dropped, None)
    )
    risk = at_risk(ended)

    weights = _weights(shape[0], resamples)
    exposed = np.maximum(weights @ risk, 1)
    finished = weights @ done
    done_by = ended_one_way(finished, finished + weights @ dropped, exposed)[:, :-1]
    surprises = np.cumsum(done - risk * (finished[0] / exposed[0]), axis=1)

    share = np.minimum(done_by[:, -1], 1)  # a sum can pass it by rounding
    found = {ON_TIME: _Measured(share[0], share[1:], surprises[:, -1], (2 / len(arrived_us)) ** 2)}
    for name, percentile in _PERCENTILES.items() if is_done.any() else ():
        reached = np.argmax(done_by >= (percentile - 1e-9) * share[:, None], axis=1)
        hours = ages_us[reached] / HOUR
        if not resamples:
            found[name] = _Measured(float(hours[0]), hours[:0], hours[:0])
            continue
        resampled = hours[1:][share[1:] > 0] if is_done.sum() >= _FEWEST_DONE else hours[:0]
        # A resampled percentile's spread is itself noisy. Woodruff's steadier figure is its floor.
        shares_done = done_by / np.maximum(share, 1e-9)[:, None]
        around = np.searchsorted(shares_done[0], [percentile - _BAND, percentile + _BAND])
        slope = np.diff(np.log(ages_us[around] / HOUR + _SHORTEST_HOURS))[0] / (2 * _BAND)
        steadier = slope**2 * shares_done[1:, reached[0]].var() * shape[0] / max(shape[0] - 1, 1)
        found[name] = _Measured(float(hours[0]), resampled, surprises[:, reached[0]], steadier)
    return found


def _difference(
    name: str, before: _Measured | None, after: _Measured | None, chance: float
) -> BeforeAndAfter:
    """`chance` is that of a false alarm."""
    values = [float(side.value) if side else None for side in (before, after)]
    if not (before and after) or any(
        len(side.surprises) < FEWEST_WEEKS or not len(side.resampled) for side in (before, after)
    ):
        return BeforeAndAfter(values[0], values[1], None)
    carried = _carried_over(before.surprises, after.surprises)
    found = BeforeAndAfter(values[0], values[1], _interval(name, before, after, chance, carried))
    if found.is_detectable or carried < _DRIFTING:
        return found
    low, high = _interval(name, before, after, chance, carried=0)
    return replace(found, has_drifted=not low <= 0 <= high)


def _interval(
    name: str, before: _Measured, after: _Measured, chance: float, carried: float
) -> tuple[float, float]:
    is_time = name in _PERCENTILES
    variances, degrees = [], []
    for side in (before, after):
        weeks = len(side.surprises)
        worth = _independent_weeks(weeks, carried)
        resampled = np.log(side.resampled + _SHORTEST_HOURS) if is_time else side.resampled
        variances.append(max(resampled.var() * weeks / (worth - 1), side.least_variance, 1e-18))
        degrees.append(worth - 1)
    # Welch's degrees of freedom, and Zou and Donner's way to join two lopsided intervals.
    welch = sum(variances) ** 2 / sum(v**2 / d for v, d in zip(variances, degrees, strict=True))
    reach = t_quantile(1 - chance / 2, max(round(welch), _FEWEST_DEGREES))
    least, most = -math.inf if name == _GROWTH else 0, 1 if name == ON_TIME else math.inf
    margins = []
    for side, variance in zip((before, after), variances, strict=True):
        half, size = reach * math.sqrt(variance), side.value + _SHORTEST_HOURS
        if is_time:
            margins.append((-size * math.expm1(-half), size * math.expm1(min(half, 5))))
        else:
            margins.append((min(half, side.value - least), min(half, most - side.value)))
    (before_down, before_up), (after_down, after_up) = margins
    low = max(after.value - math.hypot(after_down, before_up), least)
    high = min(after.value + math.hypot(after_up, before_down), most)
    return float(low - before.value), float(high - before.value)


def _carried_over(*sides: Numbers) -> float:
    """The correlation of each week with the next: a long queue outlasts the week that made it."""
    weeks = sum(map(len, sides))
    correlations = [len(s) * (s[1:] @ s[:-1]) / (s @ s) for s in sides if s @ s > 1e-12]
    seen = float(sum(correlations)) / weeks
    # A short series understates it, by about this much (Marriott and Pope).
    return min(max(seen + len(sides) * (1 + 4 * seen) / weeks, 0), 0.99)


def _independent_weeks(weeks: int, carried: float) -> float:
    lags = np.arange(1, weeks)
    return max(weeks / (1 + 2 * float((1 - lags / weeks) @ carried**lags)), 1.5)
