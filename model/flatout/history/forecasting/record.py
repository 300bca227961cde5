"""How the forecast would have fared at earlier moments of the same history."""

import numpy as np

from flatout.experiments.forecast.ask import LEVELS
from flatout.experiments.forecast.record import Cut, Record
from flatout.history.forecasting.pace import FEWEST_DONE, SETTLED_DAYS, Pace
from flatout.spec.durations import DAY

_MOST_CUTS = 26
_USUAL_WEEKS = 13
_USUAL_DRAWS = 500


def record_of(pace: Pace, now_us: int, days: float) -> Record:
    """Where the history is too short to test so many days, it tests fewer."""
    known_days = pace.weeks.ends + pace.lives.span_days
    could = np.flatnonzero(
        (known_days >= SETTLED_DAYS) & (np.cumsum(pace.daily.sum(axis=1)) >= FEWEST_DONE)
    )
    days = np.floor(days + 1 / 24) if days >= 7 else days
    room_days = -pace.weeks.ends[could[0]] if len(could) else 0
    days = min(days, max(room_days // 14, 1) * 7)
    settled = could[pace.weeks.ends[could] + days <= 0]
    settled = settled[pace.is_learnt(np.array([days]))[settled, 0]]
    step = int(np.clip(np.ceil(days / 7), 1, 4))
    weeks = settled[::-step][:_MOST_CUTS][::-1]
    ends = pace.weeks.ends[weeks]
    promised = [int(pace.promises(week, np.array([days]))[1, 0]) for week in weeks]
    columns = zip(
        ends.tolist(),
        promised,
        _usual(pace, weeks.tolist(), days),
        pace.actual(ends, days).tolist(),
        strict=True,
    )
    cuts = tuple(Cut(now_us + round(end) * DAY, *counts) for end, *counts in columns)
    return Record(round(days * DAY), cuts)


def _usual(pace: Pace, weeks: list[int], days: float) -> list[int]:
    """What flow tools promise with 85% confidence: days drawn from the last quarter's."""
    draws, whole_days, found = np.random.default_rng(0), max(round(days), 1), []
    for week in weeks:
        daily = pace.daily[: week + 1][pace.lives.is_used[: week + 1]][-_USUAL_WEEKS:]
        counts, how_often = np.unique(daily, return_counts=True)
        sums = draws.multinomial(whole_days, how_often / daily.size, _USUAL_DRAWS) @ counts
        found.append(int(np.sort(sums)[int(LEVELS[1] * _USUAL_DRAWS)] * days / whole_days))
    return found
