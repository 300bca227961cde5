"""A run reduced to sums and order statistics: all that its metrics need, and nothing rounded.

A kernel can produce the same numbers without storing events, so both routes share metrics.py.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from flatout.log.columns import Columns
from flatout.log.events import EventType
from flatout.log.fold import DEPLOYED, DOOR, DROPPED, Fold, busy_at, waiting_at
from flatout.log.header import Header, Roster
from flatout.log.survival import at_risk, surviving
from flatout.log.tickets import Tickets

PERCENTILES = (50, 85)

_SPREAD = [("sum", "f8"), ("around", "f8", (len(PERCENTILES), 2))]
"""Of some durations: their sum, and the two that lie around each percentile."""
_GROUP = [
    *((name, "f8") for name in ("deploys", "arrived", "deployed", "dropped", "due", "on_time")),
    ("work", "f8"),
    ("lead_us", _SPREAD),
    ("survival_us", "f8", (len(PERCENTILES),)),
    ("oldest_open_us", "f8"),
]
"""`deploys` counts those in the window, and the rest count the tickets that arrived in it.

`work` sums the sizes of those deploys, in a log that has sizes.
"""
_STATION = [
    *((name, "f8") for name in ("started", "services", "interruptions")),
    *((name, "f8") for name in ("wait_us", "queued_us", "busy_us", "billed")),
]
"""`billed` is how many times the price of a visit is due, where a visit has one."""
_SIZE_UNITS = 2.0**40
_POOL = [("busy_us", "f8"), ("busy_off_roster_us", "f8")]
_TOTALS = ("defects", "open_at_start", "open_at_end", "admitted_us", "worked_us")

Times = NDArray[np.int64]


def summary_type(header: Header) -> np.dtype[np.void]:
    """Doubles only, so that a kernel can fill it as a flat array. Undefined is NaN."""
    return np.dtype(
        [
            *((name, "f8") for name in _TOTALS),
            ("cycle_us", _SPREAD),
            ("all", _GROUP),
            ("kinds", _GROUP, (len(header.kinds),)),
            ("stations", _STATION, (len(header.stations),)),
            (
                "pools",
                _POOL,
                (len(header.stations) + len(header.origin.pools),),
            ),
        ]
    )


def summarise(
    log: Columns, fold: Fold, tickets: Tickets, warmup_us: int, within_us: int = 0
) -> NDArray[np.void]:
    """An array of one summary. With `within_us`, it counts the tickets that meet that deadline."""
    horizon_us = log.header.horizon_us
    counted = tickets.arrived_us >= warmup_us
    age_us = tickets.left_us - tickets.arrived_us
    window = _Window(log, fold, warmup_us)
    at_start = fold.state(warmup_us)

    summaries = np.zeros(1, summary_type(log.header))
    summary = summaries[0]
    summary["defects"] = np.count_nonzero(log.brings_defect & (log.t_us >= warmup_us))
    summary["open_at_start"] = at_start.arrived - at_start.deployed - at_start.dropped
    summary["open_at_end"] = np.count_nonzero(tickets.open)
    admitted = ~np.isin(fold.place, (DOOR, DEPLOYED, DROPPED))
    summary["admitted_us"] = _total((window.ends - window.starts)[admitted])
    summary["worked_us"] = _worked_us(log, fold, counted & tickets.deployed, horizon_us)
    summary["cycle_us"] = _spread(
        (tickets.left_us - tickets.admitted_us)[counted & tickets.deployed]
    )

    deployed_in_window = tickets.deployed & (tickets.left_us >= warmup_us)
    is_due = tickets.arrived_us < (horizon_us - within_us if within_us else 0)
    is_on_time = is_due & (age_us <= within_us)

    def group(of_kind: NDArray[np.bool_] | bool) -> tuple[object, ...]:
        members = counted & of_kind
        deployed = members & tickets.deployed
        masks = [deployed_in_window & of_kind, members, deployed, members & tickets.dropped]
        masks += [members & is_due, deployed & is_on_time]
        leads_us, open_us = age_us[deployed], age_us[members & tickets.open]
        return (
            *(np.count_nonzero(mask) for mask in masks),
            0 if log.size is None else _total_size(tickets.size[masks[0]]),
            _spread(leads_us),
            _survival(leads_us, open_us),
            open_us.max() if len(open_us) else np.nan,
        )

    summary["all"] = group(True)
    for kind in range(len(log.header.kinds)):
        summary["kinds"][kind] = group(tickets.kind == kind)
    busy_us = np.zeros((len(log.header.pools), 2), dtype=object)  # exact, like `_sum`
    for station, roster in enumerate(log.header.rosters):
        services, own_us = window.services(station, roster), 0
        for choice, pool in enumerate(roster.pools):
            busy = window.busy(services[log.kind[services] == choice], log.header.pools[pool])
            busy_us[pool] += np.array(busy, dtype=object)
            own_us += busy[0]
        started, wait_us, queued_us = window.waits(station, counted)
        begun = np.count_nonzero((log.t_us[services] >= warmup_us) & ~log.resumes[services])
        counts = started, begun, window.interruptions(services)
        billed = window.billed(station, tickets)
        summary["stations"][station] = *counts, wait_us, queued_us, float(own_us), billed
    summary["pools"] = [(float(busy), float(off_roster)) for busy, off_roster in busy_us]
    return summaries


def _sum(values: Times) -> int:
    """Ten years' worth for millions of tickets overflows 64 bits."""
    return (int((values >> 32).sum()) << 32) + int((values & 0xFFFFFFFF).sum())


def _total(values: Times) -> float:
    """The exact sum, rounded once."""
    return float(_sum(values))


def _total_size(sizes: NDArray[np.float64]) -> float:
    """In whole units, so that the order of adding does not matter."""
    return _total((sizes * _SIZE_UNITS + 0.5).astype(np.int64)) / _SIZE_UNITS


def _spread(values: Times) -> tuple[float, NDArray[np.float64]]:
    if not len(values):
        return 0.0, np.full((len(PERCENTILES), 2), np.nan)
    last = len(values) - 1
    ranks = [(last * p // 100, min(last * p // 100 + 1, last)) for p in PERCENTILES]
    return _total(values), np.sort(values)[np.array(ranks)].astype(np.float64)


def _survival(finished_us: Times, open_us: Times) -> list[float]:
    """Kaplan-Meier: the ages by which each percentile has deployed, counting open tickets."""
    finished_us = np.sort(finished_us)
    still_open = len(open_us) - np.searchsorted(np.sort(open_us), finished_us)
    each = np.ones(len(finished_us), dtype=np.int64)
    undeployed = surviving(each, at_risk(each) + still_open)
    # The margin keeps a product that is exactly a half on paper from missing it by rounding.
    reached = (np.flatnonzero(undeployed <= (100 - p) / 100 + 1e-9) for p in PERCENTILES)
    return [float(finished_us[found[0]]) if len(found) else np.nan for found in reached]


def _events_into(fold: Fold, place: int) -> NDArray[np.int32]:
    return fold.entries[fold.offsets[place] : fold.offsets[place + 1]]


def _worked_us(log: Columns, fold: Fold, chosen: NDArray[np.bool_], horizon_us: int) -> float:
    if np.any(log.type == EventType.ENTER):
        return np.nan
    times = np.append(log.t_us, horizon_us)
    lengths = [np.zeros(0, dtype=np.int64)]
    for station, roster in enumerate(log.header.rosters):
        starts = _events_into(fold, busy_at(station))
        starts = starts[chosen[log.id[starts] - 1]]
        for choice, pool in enumerate(roster.pools):
            own, duty_before = (
                starts[log.kind[starts] == choice],
                log.header.pools[pool].hours.duty_before,
            )
            lengths.append(duty_before(times[fold.next[own]]) - duty_before(times[own]))
    return _total(np.concatenate(lengths))


@dataclass
class _Window:
    """Each event's stay in its place, cut to the time between the warm-up and the horizon."""

    log: Columns
    fold: Fold
    warmup_us: int

    def __post_init__(self) -> None:
        times = np.maximum(np.append(self.log.t_us, self.log.header.horizon_us), self.warmup_us)
        self.starts, self.ends = times[:-1], times[self.fold.next]

    def waits(self, index: int, counted: NDArray[np.bool_]) -> tuple[int, float, float]:
        log, fold = self.log, self.fold
        queued, starts = _events_into(fold, waiting_at(index)), _events_into(fold, busy_at(index))
        visits = starts[counted[log.id[starts] - 1]]
        # A start straight from another station, as schema 1 logs CI, had no wait.
        waited = visits[fold.place[fold.previous[visits]] == waiting_at(index)]
        return (
            len(visits) - int(np.count_nonzero(log.resumes[visits])),
            _total(log.t_us[waited] - log.t_us[fold.previous[waited]]),
            _total(self.ends[queued] - self.starts[queued]),
        )

    def interruptions(self, services: NDArray[np.int32]) -> int:
        ends = self.fold.next[services]
        ends = ends[ends < len(self.log)]
        is_counted = self.log.t_us[ends] >= self.warmup_us
        return int(np.count_nonzero(is_counted & (self.log.type[ends] == EventType.INTERRUPT)))

    def billed(self, index: int, tickets: Tickets) -> float:
        log, model, cost = self.log, self.log.header.model, self.log.header.rosters[index].cost
        if not (model and cost and cost.per_visit):
            return 0
        starts = _events_into(self.fold, busy_at(index))
        visits = starts[(log.t_us[starts] >= self.warmup_us) & ~log.resumes[starts]]
        is_sized = model.stations[index].sized
        return _total_size(tickets.size[log.id[visits] - 1]) if is_sized else len(visits)

    def services(self, index: int, roster: Roster) -> NDArray[np.int32]:
        """The starts at a station in time order, with only one for each batch."""
        log, starts = self.log, _events_into(self.fold, busy_at(index))
        if roster.batch == 1:
            return starts
        seats = np.column_stack([log.t_us[starts], log.kind[starts], log.server[starts]])
        return starts[np.unique(seats, axis=0, return_index=True)[1]]

    def busy(self, services: NDArray[np.int32], roster: Roster) -> tuple[int, int]:
        """Duty time spent serving: by all servers, and by those retiring or unlimited."""
        duty_before = roster.hours.duty_before
        starts, ends = self.starts[services], self.ends[services]
        servers, latest_end = self.log.server[services], np.maximum.accumulate(ends)
        off_roster = [np.zeros(0, dtype=np.int64)]
        horizon = (self.log.header.horizon_us, None)
        for (since, staff), (until, _) in pairwise([*roster.staffing, horizon]):
            part = slice(np.searchsorted(latest_end, since), np.searchsorted(starts, until))
            spans = np.clip([starts[part], ends[part]], since, until)
            first, last = spans[:, servers[part] >= (staff or 0)]
            off_roster.append(duty_before(last) - duty_before(first))
        return _sum(duty_before(ends) - duty_before(starts)), _sum(np.concatenate(off_roster))
