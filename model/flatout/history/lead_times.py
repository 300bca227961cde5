"""How long a history's finished tickets took: all of them, by size, and by kind of author."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from flatout.history.importing.zones import microseconds, to_local, zone_of
from flatout.log.log import Log
from flatout.spec.durations import DAY, HOUR, WEEK
from flatout.spec.hours import Hours

OFFICE_HOURS = ["mon-fri 09:00-17:00"]
_LINES = (10, 100, 1000)
_THURSDAY_US = 3 * DAY  # 1970 began on one, and hours begin on a Monday

Times = NDArray[np.int64]
Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Took:
    """One group's median and 85th percentile, by the calendar and in working time."""

    by: str
    """lead, cycle, size or kind. All but cycle are lead times."""
    group: str
    done: int
    p50_hours: float
    p85_hours: float
    working_p50_hours: float | None
    """None where the times have no dates, or no time of day."""
    working_p85_hours: float | None


def working_hours(log: Log) -> list[str]:
    history = log.header.history
    return (history.choices.hours if history and history.choices else []) or OFFICE_HOURS


def lead_times(log: Log) -> list[Took]:
    tickets = log.tickets
    if not (tickets.left_us > tickets.arrived_us)[tickets.deployed].any():
        return []
    rows = np.flatnonzero(tickets.deployed)
    left_us = tickets.left_us[rows]

    def spans(began_us: Times) -> list[Times]:
        ends = [_worked_before(log, each) for each in (began_us, left_us)]
        worked = [] if ends[0] is None or ends[1] is None else [ends[1] - ends[0]]
        return [left_us - began_us, *worked]

    def took(by: str, group: str, members: Mask, spans_us: list[Times]) -> Took:
        hours = [np.percentile(each[members] / HOUR, (50, 85)).tolist() for each in spans_us]
        (p50, p85), (working_p50, working_p85), *_ = *hours, (None, None)
        return Took(by, group, int(members.sum()), p50, p85, working_p50, working_p85)

    leads_us = spans(tickets.arrived_us[rows])
    groups = [("lead", "all", np.ones(len(rows), np.bool_), leads_us)]
    if log.knows_starts:
        cycles_us = log.cycle_times_us[rows]
        groups.append(("cycle", "all", cycles_us >= 0, spans(left_us - cycles_us.clip(0))))
    sizes = _size_bands(log.details.size[rows], log.details.size_unit)
    groups += [("size", name, members, leads_us) for name, members in sizes]
    kinds = [(name, tickets.kind[rows] == at) for at, name in enumerate(log.header.kinds)]
    if sum(members.any() for _, members in kinds) > 1:
        kinds.sort(key=lambda each: -each[1].sum())
        groups += [("kind", name, members, leads_us) for name, members in kinds]
    return [took(*group) for group in groups if group[2].any()]


def _worked_before(log: Log, t_us: Times) -> Times | None:
    history = log.header.history
    if history is None or not history.dated or "whole_days" in history.caveats:
        return None
    zone = zone_of(history.zone or f"{history.epoch:%z}")
    local_us = to_local(t_us + microseconds(history.epoch), zone)
    return Hours(working_hours(log)).duty_before(local_us + _THURSDAY_US + WEEK)


def _size_bands(size: NDArray[np.float64], unit: str | None) -> list[tuple[str, Mask]]:
    known = size[~np.isnan(size)]
    if len(np.unique(known)) < 2:
        return []
    thirds = np.quantile(known, (1 / 3, 2 / 3), method="lower")
    tops = _LINES if unit == "lines" else np.unique(thirds[thirds < known.max()])
    band = np.searchsorted(tops if len(tops) else [known.min()], size)
    bands = []
    for members in ((band == at) & ~np.isnan(size) for at in range(len(tops) + 2)):
        if members.any():
            least, most = size[members].min(), size[members].max()
            span = f"{least:,g}" if least == most else f"{least:,g} to {most:,.10g}"
            bands.append((f"{span} {str(unit).removesuffix('s' * (span == '1'))}", members))
    return bands
