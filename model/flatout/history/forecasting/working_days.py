"""How much of a usual day's work each day is good for.

That is little on a Sunday or at the year's end, and for some teams nothing until a sprint ends.
"""

from datetime import date

import numpy as np
from numpy.typing import NDArray

from flatout.history.forecasting.hazards import HALF_LIFE_DAYS
from flatout.history.forecasting.weeks import Lives, Numbers, faded

YEAR_END = "23 December to 2 January"
_BEFORE_NEW_YEAR, _YEAR_END_DAYS = 9, 11
_PRIOR_PACE, _PRIOR_DEPLOYS = 0.75, 15
_HOURS = 24
_OFF_CYCLE = 0.02
"""The deploys that each day of a sprint is credited with, before any is seen."""
_SLOWEST = 0.1
_USUAL_HALF_LIFE_DAYS = 28
_LONGEST_CYCLE_WEEKS = 6
_WEEKS_FOR_A_CYCLE = 24
_CYCLE_EVIDENCE = 10
"""Twice the log of the likelihood ratio, beyond 3 for each of its weeks, that shows a cycle."""


class WorkingDays:
    def __init__(self, daily: Numbers, lives: Lives, today: date | None, ahead: int) -> None:
        """`daily` has the deploys by week and day, up to `today`. Without one, no year ends."""
        days = np.arange(-daily.size, ahead + 1)
        self._is_year_end = np.zeros(len(days))
        if today:
            dates = np.datetime64(today) + days + _BEFORE_NEW_YEAR
            self._is_year_end[:] = (dates - dates.astype("M8[Y]")).astype(int) < _YEAR_END_DAYS
        known = np.clip(days[: daily.size] + 1 + lives.span_days, 0, 1).reshape(daily.shape)
        known *= lives.is_used[:, None]
        quiet = known * self._is_year_end[: daily.size].reshape(daily.shape)
        self.year_end_days: Numbers = quiet.sum(axis=1)
        """In each week."""
        deploys, days_seen = (
            faded(each.sum(axis=1), _USUAL_HALF_LIFE_DAYS)
            for each in (daily * (quiet == 0), known - quiet)
        )
        due = self.year_end_days * deploys / np.maximum(days_seen, 1)
        came = (daily * (quiet > 0)).sum(axis=1) * (days_seen >= 1)

        def lull(prior_pace: float) -> Numbers:
            pace = (came.cumsum() + prior_pace * _PRIOR_DEPLOYS) / (due.cumsum() + _PRIOR_DEPLOYS)
            return np.asarray(1 - np.clip(pace, _SLOWEST, 1))

        self.lull = lull(_PRIOR_PACE)
        """The share of a day's work that a coming year's end will take, as known in each week."""
        self.past_lull = lull(1)
        """Of those gone by. To assume one would flatter a team that worked through them."""
        self.cycle_weeks = _cycle_weeks(daily.sum(axis=1), (known - quiet).sum(axis=1) > 6)
        self._cycles = _cycles(daily, self.cycle_weeks)
        self._known, self._quiet = known, quiet
        hours = np.bincount((lives.done_days % 1 * _HOURS).astype(np.intp), minlength=_HOURS)
        hourly = hours[:_HOURS] * bool(today) + 1 / 4
        self._by_hour = np.append(0, hourly.cumsum() / hourly.sum())

    def within(self, week: int, days: Numbers) -> Numbers:
        """The working days in each of `days` from that week's end."""
        first, count = 7 * (week % len(self.lull) + 1), int(days.max()) + 1
        worth = np.resize(self._cycles[week], count)
        worth *= 1 - self.lull[week] * self._is_year_end[first : first + count]
        whole, rest = np.divmod(days, 1)
        worked = whole + np.interp(rest, np.linspace(0, 1, _HOURS + 1), self._by_hour)
        return np.asarray(np.interp(worked, np.arange(count + 1), np.append(0, worth.cumsum())))

    def past(self, week: int) -> Numbers:
        """What each day up to that week's end was good for."""
        until = week % len(self.lull) + 1
        usable = (self._known - self.past_lull[week] * self._quiet)[:until].ravel()
        return np.asarray(usable * np.resize(self._cycles[week][::-1], len(usable))[::-1])

    def lost(self, days: Numbers) -> Numbers:
        """By week, how many of the next `days` the year's end takes."""
        so_far = np.append(0, self._is_year_end.cumsum())
        first = 7 * np.arange(1, len(self.lull) + 1)[:, None]
        later = np.interp(first + days, np.arange(len(so_far)), so_far)
        return np.asarray(self.lull[:, None] * (later - so_far[first]))

    def shares(self, days: Numbers) -> Numbers:
        """By week, the working days in each of the next `days`, as a share of them."""
        whole, rest = np.divmod(np.ceil(days).astype(np.intp), self._cycles.shape[1])
        so_far = np.pad(self._cycles.cumsum(axis=1), ((0, 0), (1, 0)))
        in_cycles = (whole * self._cycles.shape[1] + so_far[:, rest]) / np.ceil(days)
        return np.asarray(in_cycles * (1 - self.lost(days) / days))


def _cycle_weeks(weekly: Numbers, is_whole: NDArray[np.bool_]) -> int:
    """The length of a sprint, if the recent weeks plainly repeat after so many; otherwise 1."""
    weeks = np.flatnonzero(is_whole)[-_WEEKS_FOR_A_CYCLE:]
    roots, scores = np.sqrt(weekly[weeks]), []
    for length in range(1, min(_LONGEST_CYCLE_WEEKS, len(weeks) * 2 // 5) + 1):
        phases = weeks % length
        means = np.bincount(phases, roots) / np.maximum(np.bincount(phases), 1)
        # Luck alone gives a count's root a variance of a quarter.
        variance = max(((roots - means[phases]) ** 2).mean(), 1 / 4)
        scores.append(len(weeks) * np.log(variance) + 3 * length + _CYCLE_EVIDENCE * (length > 1))
    return int(np.argmin(scores)) + 1 if scores else 1


def _cycles(daily: Numbers, length: int) -> Numbers:
    """By week, what each day of the cycle that follows it is good for."""
    weeks = np.arange(len(daily))
    by_phase = np.zeros((len(daily), length, 7))
    by_phase[weeks, weeks % length] = daily
    # A sprint's dates are moved more often than a weekend's.
    half_life_days = HALF_LIFE_DAYS / min(length, 3)
    seen = faded(by_phase, half_life_days)
    turns = faded((weeks[:, None] % length == np.arange(length)) * 1.0, half_life_days)
    seen = seen * (turns.max(axis=1, keepdims=True) / np.maximum(turns, 1e-9))[:, :, None]
    coming = (weeks[:, None] + 1 + np.arange(length)) % length
    worth = seen[weeks[:, None], coming].reshape(len(daily), -1) + (
        1 if length == 1 else _OFF_CYCLE
    )
    return np.asarray(worth / worth.mean(axis=1, keepdims=True))
