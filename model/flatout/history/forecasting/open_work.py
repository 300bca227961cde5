"""Each open ticket's chance: from its age, corrected for where it is and what kind it is."""

import numpy as np
from numpy.typing import NDArray

from flatout.experiments.forecast.result import OpenTicket
from flatout.history.forecasting.pace import Pace
from flatout.history.forecasting.weeks import Numbers
from flatout.history.oddities import Sifted
from flatout.log.fold import DEPLOYED, DOOR, DROPPED
from flatout.log.log import Log
from flatout.log.rows import ticket_name
from flatout.spec.durations import DAY, HOUR, WEEK

_DOOR_NAME = "(door)"
_EARLIER_LOOKS = 12
_PRIOR_TICKETS = 3
_MOST_LOWERINGS = 100
_YEAR_DAYS = 364
_FEWEST_STILL_DAYS = 28

Rows = NDArray[np.intp]


def open_tickets(
    log: Log, sifted: Sifted, pace: Pace, by_us: int, *, is_today: bool
) -> tuple[OpenTicket, ...]:
    """The oldest first. An export's statuses are known only of the day on which it ends."""
    rows, stations = _open_at(log, sifted, sifted.end_us)
    ages = -pace.lives.arrived[rows]
    chances, in_a_year = (
        _within(
            _chances(log, sifted, pace, rows, stations, pace.working_days(days)),
            pace.expected(days),
        )
        for days in ((by_us - sifted.end_us) / DAY, _YEAR_DAYS)
    )
    usual_days = np.percentile((pace.lives.left - pace.lives.arrived)[pace.lives.deployed], 85)
    idle_hours = _idle_us(log, sifted.rows[rows], sifted.end_us) / HOUR
    is_still = idle_hours >= 24 * max(usual_days, _FEWEST_STILL_DAYS)
    # Where every ticket of the export was done in the end, none was abandoned.
    abandoned = is_still & (np.maximum(chances, in_a_year) < 0.5) & ~log.tickets.deployed.all()
    names = (*log.header.stations, _DOOR_NAME)
    columns = (stations, (ages * DAY / HOUR).round(4), chances.round(4), abandoned)
    statuses = log.details.status if is_today else ("",) * len(log.details.status)
    return tuple(
        OpenTicket._make(
            (
                ticket_name(log.header, n) or n,
                names[station],
                *rest,
                n,
                round(idle, 4),
                statuses[n - 1],
            )
        )
        for n, idle, station, *rest in zip(
            *(each.tolist() for each in (sifted.rows[rows] + 1, idle_hours, *columns)), strict=True
        )
    )


def _idle_us(log: Log, rows: Rows, now_us: int) -> NDArray[np.int64]:
    """An export has only a ticket's last activity, which tells nothing if it is yet to come."""
    count = int(np.searchsorted(log.t_us, now_us))
    latest = np.flatnonzero(log.fold.next[:count] >= count)
    last_us = np.where(log.details.active_us < now_us, log.details.active_us, 0)
    last_us[log.id[latest] - 1] = np.maximum(last_us[log.id[latest] - 1], log.t_us[latest])
    return np.asarray(now_us - last_us[rows], np.int64)


def _open_at(log: Log, sifted: Sifted, t_us: int) -> tuple[Rows, Rows]:
    """The tickets open just before then, and their stations; the door comes after the last."""
    fold, count = log.fold, int(np.searchsorted(log.t_us, t_us))
    latest = np.flatnonzero(fold.next[:count] >= count)
    latest = latest[(fold.place[latest] != DEPLOYED) & (fold.place[latest] != DROPPED)]
    latest = latest[np.isin(log.id[latest] - 1, sifted.rows)]
    latest = latest[np.argsort(log.id[latest])]
    stations = np.where(fold.place[latest] == DOOR, len(log.header.stations), log.station[latest])
    return np.searchsorted(sifted.rows, log.id[latest] - 1), stations.astype(np.intp)


def _chances(
    log: Log, sifted: Sifted, pace: Pace, rows: Rows, stations: Rows, days: float
) -> Numbers:
    """A group's odds move by how its tickets fared against their chances at earlier moments."""
    lives, hazards, kinds = pace.lives, pace.hazards.latest, sifted.tickets.kind.astype(np.intp)
    chances: Numbers = hazards.chance(-lives.arrived[rows], days)[0]
    if len(log.header.stations) == 1 and not log.header.kinds:
        return chances
    tested = min(days, lives.span_days / 3)
    step = int(np.clip(lives.span_days / 7 / 2 / _EARLIER_LOOKS, 1, 4))
    looks = []
    for weeks_ago in int(np.ceil(tested / 7)) + step * np.arange(_EARLIER_LOOKS):
        earlier, places = _open_at(log, sifted, sifted.end_us - int(weeks_ago) * WEEK)
        expected = hazards.chance(-7.0 * weeks_ago - lives.arrived[earlier], tested)[0]
        came = lives.deployed[earlier] & (lives.left[earlier] < tested - 7 * weeks_ago)
        looks.append((places, kinds[earlier], expected, came))
    *groups_then, expected, came = (np.concatenate(each) for each in zip(*looks, strict=True))
    for then, now in zip(groups_then, (stations, kinds[rows]), strict=True):
        size = max(then.max(initial=0), now.max(initial=0)) + 1
        overall = _odds_ratios(np.zeros_like(then), expected, came, 1)
        ratios = _odds_ratios(then, _moved(expected, overall), came, size)
        chances, expected = _moved(chances, ratios[now]), _moved(expected, ratios[then])
    return chances


def _within(chances: Numbers, count: float) -> Numbers:
    """In a long queue each ticket's age promises more than the team can do for them all."""
    for _ in range(_MOST_LOWERINGS):
        if chances.sum() <= 1.001 * count:
            break
        chances = _moved(np.minimum(chances, 0.9999), np.array(count / chances.sum()))
    return chances


def _odds_ratios(groups: Rows, expected: Numbers, came: NDArray[np.bool_], size: int) -> Numbers:
    done, due, left, due_to_stay = (
        np.bincount(groups, each, size) + _PRIOR_TICKETS
        for each in (came, expected, ~came, 1 - expected)
    )
    return np.asarray(done / due * due_to_stay / left)


def _moved(chances: Numbers, odds_ratios: Numbers) -> Numbers:
    return np.asarray(chances * odds_ratios / (1 - chances + chances * odds_ratios))
