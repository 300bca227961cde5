"""How long an epic takes to finish, learnt from the same history's epics at earlier moments.

The time left is log-logistic, and depends on how many tickets are open, how long the epic has been
still, how old it is and how much of it has ended. Growth and lingering tickets need no term of
their own, since they are in the times that earlier epics really took.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from flatout.history.forecasting.weeks import Lives, Numbers

Rows = NDArray[np.int64]

_MOMENTS = 120
_HALF_LIFE = 0.3
"""As a share of the history's length."""
_SHORTEST_UNIT_DAYS = 1 / 4
_SHORTEST_TIME, _STILL_UNIT = 0.01, 0.1
"""In units of the p85 lead time, as are all times in the regression."""
_USUAL_OPEN = 3
_PRIOR = np.array([1, np.log(2), 0.5, 0.3, 0.5, -1]) / 1.3
"""The logit's slope in log time; then what is taken off it for 1 and for each of `_traits`."""
_PRIOR_PRECISION = np.diag([20.0, 1, 8, 2, 2, 2])
_NEWTON_STEPS = 12
_DAY_S = 86_400
_NEVER_S = 2**32 - 1


@dataclass(frozen=True)
class States:
    """Epics at moments at which they had open tickets. Times are in days."""

    epic: Rows
    at: Numbers
    open: Rows
    size: Rows
    idle: Numbers
    age: Numbers
    left: Numbers
    """Until it first had no open ticket; infinite if that has not been seen."""


class Courses:
    """When each epic's tickets came and went, sorted by epic and time for searching all at once."""

    def __init__(self, lives: Lives, epic: Rows) -> None:
        own = epic >= 0
        self._first = float(np.floor(lives.arrived.min(initial=0))) - 1
        self.epics = np.unique(epic[own])
        has_ended = (lives.deployed | lives.dropped)[own]
        self._arrivals = np.sort(epic[own] << 32 | self._seconds(lives.arrived[own]))
        ends_s = np.where(has_ended, self._seconds(lives.left[own]), _NEVER_S)
        self._ends = np.sort(epic[own] << 32 | ends_s)
        came, went = (np.searchsorted(k, self._ends, "right") for k in (self._arrivals, self._ends))
        is_finish = (came == went) & (self._ends & _NEVER_S != _NEVER_S)
        self._finishes = np.union1d(self._ends[is_finish], self.epics << 32 | _NEVER_S)

    def states(self, moments: Numbers) -> States:
        """Just before each of the moments, which are days from now."""
        epic, at = np.repeat(self.epics, len(moments)), np.tile(moments, len(self.epics))
        # What is known of now is all before it, though it may be within the same second.
        keys = epic << 32 | self._seconds(at) + (at == 0)
        came, went = (np.searchsorted(each, keys) for each in (self._arrivals, self._ends))
        epic, at, keys, came, went = (each[came > went] for each in (epic, at, keys, came, went))
        first = np.searchsorted(self._arrivals, epic << 32)
        last = np.maximum(self._arrivals[came - 1], np.where(went > first, self._ends[went - 1], 0))
        finish = self._finishes[np.searchsorted(self._finishes, keys)]
        left = np.where(finish & _NEVER_S == _NEVER_S, np.inf, (finish - keys) / _DAY_S)
        idle, age = ((keys - each) / _DAY_S for each in (last, self._arrivals[first]))
        return States(epic, at, came - went, came - first, idle, age, left)

    def _seconds(self, days: Numbers) -> Rows:
        return np.round((np.maximum(days, self._first) - self._first) * _DAY_S).astype(np.int64)


@dataclass(frozen=True)
class EpicTimes:
    unit_days: float
    weights: Numbers
    covariance: Numbers
    finished: int
    """How many epics it has seen finish."""

    @classmethod
    def learnt(cls, courses: Courses, lives: Lives, now: float = 0) -> Self:
        """From what was known so many days from now."""
        span = lives.span_days + now
        leads = (lives.left - lives.arrived)[lives.deployed & (lives.left < now)]
        unit = max(float(np.percentile(leads, 85)) if len(leads) else 0, _SHORTEST_UNIT_DAYS)
        moments = now - span * np.arange(1, _MOMENTS + 1) / _MOMENTS
        weeks = np.maximum(np.floor(moments / 7).astype(np.intp), -len(lives.is_used))
        seen = courses.states(moments[lives.is_used[weeks]])
        ago = now - seen.at
        has_finished = seen.left < ago
        times = np.log(np.maximum(np.minimum(seen.left, ago) / unit, _SHORTEST_TIME))
        # An epic's moments are far from independent, so all together count once for each epic.
        worth = 0.5 ** (ago / (_HALF_LIFE * span))
        worth *= len(np.unique(seen.epic)) / max(worth.sum(), 1e-9)
        terms = np.column_stack([times, -_traits(seen, unit)])
        fitted = _fitted(terms, has_finished.astype(np.float64), worth)
        return cls(unit, *fitted, len(np.unique(seen.epic[has_finished])))

    def chances(self, states: States, days: Numbers) -> Numbers:
        """By epic, of being finished within each of `days`. The fit's own error flattens them."""
        traits, times = _traits(states, self.unit_days), np.log(days / self.unit_days)
        logits = self.weights[0] * times - (traits @ self.weights[1:])[:, None]
        variance = (
            self.covariance[0, 0] * times**2
            - 2 * (traits @ self.covariance[0, 1:])[:, None] * times
            + (traits @ self.covariance[1:, 1:] * traits).sum(axis=1)[:, None]
        )
        return _logistic(logits / np.sqrt(1 + np.pi / 8 * variance))


def _traits(states: States, unit_days: float) -> Numbers:
    still, age = (np.log1p(each / (_STILL_UNIT * unit_days)) for each in (states.idle, states.age))
    ended = 1 / 2 - states.open / states.size
    return np.column_stack(
        [np.ones(len(age)), np.log(states.open / _USUAL_OPEN), still, age, ended]
    )


def _fitted(terms: Numbers, has_finished: Numbers, worth: Numbers) -> tuple[Numbers, Numbers]:
    """The likeliest weights and their covariance, by Newton's method; the problem is concave."""
    weights, finishes = _PRIOR.copy(), worth @ has_finished
    for _ in range(_NEWTON_STEPS):
        chance = _logistic(terms @ weights)
        slope = terms.T @ (worth * (has_finished - (1 + has_finished) * chance))
        slope -= _PRIOR_PRECISION @ (weights - _PRIOR)
        slope[0] += finishes / weights[0]
        bend = terms.T * (worth * (1 + has_finished) * chance * (1 - chance)) @ terms
        bend += _PRIOR_PRECISION
        bend[0, 0] += finishes / weights[0] ** 2
        step = np.linalg.solve(bend, slope)
        weights += step / max(1, 2 * abs(step[0]) / weights[0], np.abs(step).max())
        if np.abs(step).max() < 1e-4:
            break
    return weights, np.asarray(np.linalg.inv(bend), np.float64)


def _logistic(logits: Numbers) -> Numbers:
    return np.asarray((1 + np.tanh(logits / 2)) / 2)
