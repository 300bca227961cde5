"""The forecast of each epic that has open tickets, and the record of such forecasts."""

from difflib import get_close_matches

import numpy as np

from flatout.errors import InputError, quoted
from flatout.experiments.forecast.ask import LEVELS, Ask
from flatout.experiments.forecast.epics import (
    EPIC_LEVELS,
    FEWEST_FINISHED,
    Dates,
    Epic,
    EpicRecord,
    Epics,
)
from flatout.history.forecasting.epic_times import Courses, EpicTimes, Rows
from flatout.history.forecasting.pace import Pace
from flatout.history.forecasting.weeks import Lives, Numbers
from flatout.history.oddities import Sifted
from flatout.log.log import Log
from flatout.log.rows import ticket_name
from flatout.spec.durations import DAY

_STILL_DAYS = 91
"""An epic is under way until it has been still this long, or a quarter of a shorter history."""
_FEWEST_DAYS_TO_DATE = 28
"""In a younger history only the quick epics have had time to show how they end."""
_GRID_STEPS = 400
_MOST_MOMENTS = 8


def epics_of(log: Log, sifted: Sifted, pace: Pace, ask: Ask, by_us: int) -> Epics | None:
    lives, epic = pace.lives, log.details.epic[sifted.rows]
    if not (epic >= 0).any():
        return None
    courses, days_ahead = Courses(lives, epic), (by_us - ask.now_us) / DAY
    times, now = EpicTimes.learnt(courses, lives), courses.states(np.zeros(1))
    grid = _grid(lives.span_days)
    days = np.append(grid, days_ahead)
    alone_days = pace.days_until_each(now.open)[:, ::-1]
    # No epic is done sooner than the whole team could do as many tickets.
    most = np.array([_chance_within(days, each) for each in alone_days]).reshape(-1, len(days))
    chances = np.minimum(times.chances(now, days), most)
    dated_days = _days_until(chances[:, :-1], grid, times.finished)

    def dates(in_days: Numbers) -> Dates:
        return tuple(
            ask.promised(ask.now_us + int(d * DAY) + 1) if np.isfinite(d) else None for d in in_days
        )

    found, is_open = [], sifted.tickets.open
    for at, rows in enumerate(_members(epic, now.epic)):
        numbers = sifted.rows[rows] + 1
        found.append(
            Epic(
                log.details.epics[now.epic[at]],
                int(lives.deployed[rows].sum()),
                tuple(numbers.tolist()),
                tuple(ticket_name(log.header, n) or n for n in numbers[is_open[rows]].tolist()),
                round(now.idle[at] * DAY),
                bool(now.idle[at] < _still_days(lives.span_days)),
                round(float(chances[at, -1]), 4),
                dates(dated_days[at]),
                dates(alone_days[at, [LEVELS.index(level) for level in EPIC_LEVELS]]),
            )
        )
    found.sort(key=lambda each: (not each.is_under_way, -each.chance, each.name))
    return Epics((*found,), times.finished, _record(courses, lives, days_ahead))


def chosen_epic(log: Log, sifted: Sifted, epics: Epics | None, name: str) -> Epic:
    if epics is None:
        raise InputError(
            "no ticket of this history has an epic; import it with --column epic=HEADER"
        )
    names = [log.details.epics[at] for at in np.unique(log.details.epic[sifted.rows]) if at >= 0]
    alike = [each for each in names if each.casefold() == str(name).strip().casefold()]
    if not alike:  # a log has only a code for an epic that goes by a login or a title
        from flatout.history.importing.choices import short_name

        alike = [each for each in names if each == short_name("epic", str(name))]
    if not alike:
        raise InputError(f"there is no epic {quoted(name)}; {_mend(str(name), names, epics)}")
    meant = name if name in alike else alike[0]
    if found := [each for each in epics.each if each.name == meant]:
        return found[0]
    own = log.details.epic[sifted.rows] == log.details.epics.index(meant)
    done, idle_us = (
        sifted.tickets.deployed[own].sum(),
        sifted.end_us - sifted.tickets.left_us[own].max(),
    )
    numbers, never = tuple((sifted.rows[own] + 1).tolist()), (None,) * len(EPIC_LEVELS)
    return Epic(meant, int(done), numbers, (), int(idle_us), False, 1, never, never)


def _mend(name: str, names: list[str], epics: Epics) -> str:
    if nearest := get_close_matches(name[:200], names, n=1):
        return f"did you mean {quoted(nearest[0])}?"
    example = quoted(epics.each[0].name if epics.each else names[0])
    return f"a log keeps no titles, so give it as the forecast lists it, such as {example}"


def _members(epic: Rows, wanted: Rows) -> list[Rows]:
    order = np.argsort(epic, kind="stable").astype(np.int64)
    firsts, lasts = (np.searchsorted(epic[order], wanted + side) for side in (0, 1))
    return [order[first:last] for first, last in zip(firsts, lasts, strict=True)]


def _grid(span_days: float) -> Numbers:
    """A date is given only as far ahead as the history goes back."""
    return np.geomspace(1 / 24, span_days, _GRID_STEPS)


def _still_days(span_days: float) -> float:
    return min(_STILL_DAYS, max(span_days / 4, 14))


def _chance_within(days: Numbers, level_days: Numbers) -> Numbers:
    """From the days within which something is done with the chance of each of LEVELS."""
    known = np.isfinite(level_days)
    ends = np.append(level_days[known], 2 * level_days[-1] if known.all() else 1e6)
    return np.asarray(np.interp(days, [0, *ends], [0, *np.array(LEVELS)[known], 1]))


def _days_until(chances: Numbers, grid: Numbers, finished: int) -> Numbers:
    """By epic and level. Infinite where it is not reached, or the history shows too little."""
    reached = chances[:, None, :] >= np.array(EPIC_LEVELS)[:, None]
    is_given = reached.any(axis=2) & (finished >= np.array(FEWEST_FINISHED))
    is_given &= grid[-1] >= _FEWEST_DAYS_TO_DATE
    return np.where(is_given, grid[reached.argmax(axis=2)], np.inf)


def _record(courses: Courses, lives: Lives, days: float) -> EpicRecord:
    """Where the history is too short to test so many days, it tests fewer."""
    first = -3 / 4 * lives.span_days
    days = min(np.floor(days + 1 / 24) or days, max(np.floor(-first / 2), 1))
    step = max(days, (-days - first) / _MOST_MOMENTS)
    moments, asked, said, came = 0, 0, 0.0, 0
    dated, kept = np.zeros((2, len(EPIC_LEVELS)), np.int64)
    for moment in np.arange(-days, first, -step)[:_MOST_MOMENTS].tolist():
        then, span_days = courses.states(np.array([moment])), lives.span_days + moment
        if not (chosen := then.idle < _still_days(span_days)).any():
            continue
        times, grid = EpicTimes.learnt(courses, lives, moment), _grid(span_days)
        chances, left = times.chances(then, np.append(grid, days))[chosen], then.left[chosen]
        until = np.ceil(_days_until(chances[:, :-1], grid, times.finished))
        moments, asked = moments + 1, asked + len(left)
        said, came = said + float(chances[:, -1].sum()), came + int((left < days).sum())
        dated += (until <= -moment).sum(axis=0)
        kept += ((until <= -moment) & (left[:, None] < until)).sum(axis=0)
    counts = (tuple(each.tolist()) for each in (dated, kept))
    return EpicRecord(round(days * DAY), moments, asked, said, came, *counts)
