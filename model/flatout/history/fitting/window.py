"""The recent part of a history that a model is fitted to, and the clock that it is read by."""

from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta
from typing import Self

import msgspec
import numpy as np

from flatout.errors import InputError
from flatout.history.fitting.visits import Flags, Integers, Numbers
from flatout.history.importing.zones import microseconds, to_local, zone_of
from flatout.log.header import History
from flatout.log.log import Log
from flatout.spec.durations import DAY, WEEK

FEWEST_FINISHED = 20
QUARTER = 13 * WEEK
_AMPLE_FINISHED = 200
_HALF_LIVES = 3
"""In the window, or in a quarter if that is longer."""


@dataclass(frozen=True)
class Window:
    start_us: int
    end_us: int
    arrivals_end_us: int
    """An export of only finished tickets says nothing of arrivals after its last one."""
    grain_us: int
    """A day where the history has bare dates."""
    has_ticket: Flags
    has_weeks: bool
    """False where times are bare numbers, which fall on no day or hour."""
    has_open: bool

    @classmethod
    def of(cls, log: Log) -> Self:
        """The last quarter, or as much more as it takes to hold 200 finished tickets."""
        tickets, end_us = log.tickets, log.header.horizon_us
        finished_us = tickets.arrived_us[tickets.deployed]
        if len(finished_us) < FEWEST_FINISHED:
            raise InputError(
                f"the history has {len(finished_us)} finished tickets, and a fit needs at least "
                f"{FEWEST_FINISHED} (100 or more is better); export a longer period"
            )
        if log.header.history and (tickets.left_us[tickets.deployed] == finished_us).all():
            raise InputError(
                "every finished ticket leaves as it arrives, so there are no durations to fit; "
                "export the times at which work ended too"
            )
        first_us = int(tickets.arrived_us[0])
        if tickets.arrived_us[-1] == first_us:
            raise InputError("every ticket arrives at one moment; a fit needs arrivals over time")
        start_us, last_us = first_us, end_us if tickets.open.any() else int(tickets.arrived_us[-1])
        if len(finished_us) > _AMPLE_FINISHED:
            start_us = max(min(last_us - QUARTER, int(finished_us[-_AMPLE_FINISHED])), first_us)
        start_us = max(start_us, ci_known_from(log))
        # Bare dates that carry an offset are an hour off midnight for half of the year.
        times_of_day = np.unique(log.t_us % DAY)
        has_bare_dates = len(times_of_day) <= 2 and 0 in times_of_day
        grain_us = DAY if has_bare_dates else 1
        has_weeks = log.header.history is None or log.header.history.dated
        return cls(
            start_us,
            end_us,
            last_us,
            grain_us,
            has_ticket=tickets.arrived_us >= start_us,
            has_weeks=has_weeks,
            has_open=bool(tickets.open.any()),
        )

    @property
    def length_us(self) -> int:
        return self.arrivals_end_us - self.start_us

    def weights(self, entered_us: Integers, *, fading: bool = True) -> Numbers:
        """The past fades. It is never quite gone, since only old visits tell of great ages."""
        half_life_us = max(self.length_us, QUARTER) / _HALF_LIVES
        faded = 0.5 ** np.minimum((self.end_us - entered_us) / half_life_us, 500)
        if not (fading and self.has_open):  # without open tickets, the latest are the quick ones
            return np.where(entered_us >= self.start_us, 1, 1e-9 * faded)
        return np.asarray(faded)


def ci_known_from(log: Log) -> int:
    """Where the CI runs cover only the later pull requests, the earlier would seem to skip CI."""
    stations = log.header.stations
    if "partial_ci" not in log.header.caveats or "ci" not in stations:
        return 0
    arrived_us = log.tickets.arrived_us
    tested = np.unique(log.id[log.station == stations.index("ci")]) - 1
    # A few old ones that were still open have runs too.
    is_tested = np.isin(np.arange(len(arrived_us)), tested)
    first = int(np.argmin(np.cumsum(np.append(0, np.where(is_tested, 1, -1)))[:-1]))
    has_enough = log.tickets.deployed[first:].sum() >= FEWEST_FINISHED
    return int(arrived_us[first]) if has_enough else 0


def date_at(log: Log, t_us: int) -> date | None:
    history = log.header.history
    if history and history.dated:
        return (history.epoch + timedelta(microseconds=t_us)).date()
    return None


def by_wall_clock(log: Log) -> Log:
    """By the clock on the team's wall, since a model's weeks have no summer time.

    Otherwise 09:00 would move by an hour in spring, and a bare Monday would become Sunday.
    """
    if start := log.header.start:
        return _from_monday(log, start)
    history = log.header.history
    if history is None or history.zone is None:
        return log
    try:
        zone = zone_of(history.zone)
    except InputError:  # the log was imported where more zones are known
        return log
    utc_us = np.append(log.t_us, log.header.horizon_us - 1) + microseconds(history.epoch)
    t_us = to_local(utc_us, zone) - microseconds(history.epoch.replace(tzinfo=None))
    # Time stands still through the hour that the clocks repeat.
    t_us = np.maximum.accumulate(np.maximum(t_us, 0))
    origin = msgspec.structs.replace(history, zone=None, horizon_us=int(t_us[-1]) + 1)
    return _retimed(log, origin, t_us[:-1])


def servers_in(log: Log) -> dict[str, int]:
    """At the end, at each station that the log knows to have had some of its own."""
    counts = (roster.staffing[-1][1] for roster in log.header.rosters)
    return {name: count for name, count in zip(log.header.stations, counts, strict=True) if count}


def _from_monday(log: Log, start: date) -> Log:
    """A run that starts on any weekday, as a history, whose time 0 is always a Monday."""
    header, early_us = log.header, start.weekday() * DAY
    epoch = datetime.combine(start - timedelta(start.weekday()), time(), UTC)
    horizon_us, stations, kinds = header.horizon_us + early_us, header.stations, header.kinds
    origin = History(header.engine, epoch, horizon_us, stations, kinds, servers=servers_in(log))
    return _retimed(log, origin, log.t_us + early_us)


def _retimed(log: Log, origin: History, t_us: Integers) -> Log:
    header = replace(log.header, origin=origin, until_us=None)
    return Log(header, t_us, log.type, log.id, log.station, log.server, log.kind)
