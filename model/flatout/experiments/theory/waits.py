"""Which formula, if any, gives the mean wait at each station of a line."""

from typing import Literal, NamedTuple

import numpy as np

from flatout.experiments.theory.formulas import leaving_variability, mean_wait
from flatout.spec import network
from flatout.spec.distributions import Shape, variability
from flatout.spec.durations import WEEK
from flatout.spec.hours import Hours
from flatout.spec.model import Kind, Model, Station
from flatout.spec.traffic import Traffic, last_feeder, sends_back

Method = Literal["Erlang C (exact)", "Mean-value analysis (exact)", "Allen–Cunneen (approximate)"]
EXACT: Method = "Erlang C (exact)"
MEAN_VALUE: Method = "Mean-value analysis (exact)"
APPROXIMATE: Method = "Allen–Cunneen (approximate)"

FULL = 1 - 1e-9
"""A load of 1, allowing for rounding. From here on a queue never settles."""


class Wait(NamedTuple):
    us: float | None = None
    method: Method | None = None
    reason: str | None = None


def waits(model: Model, flow: Traffic, loads: list[float]) -> list[Wait]:
    found = []
    gaps: list[float] = []
    for index, station in enumerate(model.stations):
        # Only the stations up to `last` shape the stream that this one sees.
        last = len(model.stations) - 1 if has_defects(model) else last_feeder(model, index)
        if not flow.visits[index]:
            found.append(Wait(reason="no ticket gets here"))
        elif station.departs:
            found.append(Wait(reason="departures"))
        elif station.servers is None:
            found.append(Wait(reason="shared servers"))
        elif station.servers == "unlimited":
            off_duty = keeps_hours(station.hours)
            found.append(Wait(reason="working hours") if off_duty else Wait(0, None, "no queue"))
        elif reason := _obstacle(model, loads, index, last):
            found.append(Wait(reason=reason))
        else:
            service_us = flow.work_us[index] / flow.visits[index]
            if _has_product_form(model, last):
                found.append(Wait(service_us * mean_wait(station.servers, loads[index]), EXACT))
                continue
            if not is_one_stream(model, last):
                found.append(Wait(reason="kinds or routes differ"))
                continue
            if len(gaps) <= last:
                gaps = _arriving_variability(model, flow, loads, last)
            serving = _serving_variability(model, flow, index)
            wait = mean_wait(station.servers, loads[index], gaps[index], serving)
            found.append(Wait(service_us * wait, APPROXIMATE))
    return found


def keeps_hours(hours: Hours | None) -> bool:
    return hours is not None and hours.weekly_us < WEEK


def takes_batches(station: Station) -> bool:
    return network.batch_size(station) > 1


def limits_rework(station: Station) -> bool:
    return sends_back(station) and station.rework is not None and station.rework.limit is not None


def sizes_differ(model: Model, station: Station) -> bool:
    return bool(station.sized) and len({kind.size for kind in _kinds(model)}) > 1


def priorities_differ(model: Model) -> bool:
    return len({kind.priority for kind in _kinds(model)}) > 1


def efforts_differ(model: Model, station: Station) -> bool:
    index, routes = model.stations.index(station), network.routes_of(model)
    return any(
        other.rework and other.rework.effort != 1 and any(r.back[at] == index for r in routes)
        for at, other in enumerate(model.stations)
        if sends_back(other)
    )


def has_defects(model: Model) -> bool:
    return any(kind.defects and kind.defects.chance for kind in model.kinds)


def is_one_stream(model: Model, last: int = -1) -> bool:
    """Whether, up to station `last`, tickets come in one stream and differ only in size."""
    stations = model.stations[: last + 1 or None]
    is_routed = any(station.only or station.aside or station.by_kind for station in stations)
    return not (is_routed or has_defects(model) or any(kind.every for kind in model.kinds))


def _kinds(model: Model) -> list[Kind]:
    returning = {kind.defects.kind for kind in model.kinds if kind.defects}
    return [kind for kind in model.kinds if kind.share or kind.every or kind.name in returning]


def _times_differ(model: Model, station: Station) -> bool:
    return sizes_differ(model, station) or any(own.time for own in station.by_kind.values())


def _obstacle(model: Model, loads: list[float], index: int, last: int) -> str | None:
    """Why no formula gives the wait, with the station's own reasons first."""
    if model.wip_limit is not None:
        return "WIP limit"
    for other in (index, *range(last + 1)):
        station = model.stations[other]
        where = "" if other == index else f" at {station.name}"
        if loads[other] >= FULL:
            return f"overload{where}"
        if keeps_hours(station.hours):
            return f"working hours{where}"
        for reason, holds in (
            ("departures", station.departs),
            ("batches", takes_batches(station)),
            ("shared servers", station.pools),
            ("patience", station.patience),
            ("drawn sizes", station.sized and any(kind.size.drawn for kind in model.kinds)),
        ):
            if holds:
                return f"{reason}{where}"
    if any(map(keeps_hours, (model.arrivals.hours, *(kind.hours for kind in model.kinds)))):
        return "arrivals keep hours"
    # An order of service that is blind to the length of the work leaves the mean wait as it is.
    if priorities_differ(model) and _times_differ(model, model.stations[index]):
        return "priorities among sizes"
    return None


def _has_product_form(model: Model, last: int) -> bool:
    """Whether the stations up to `last` are a Kelly network, whose queues are each M/M/c."""
    stations = model.stations[: last + 1]
    gaps = [each for each in (model.arrivals.every, *(k.every for k in model.kinds)) if each]
    if not gaps or any(every.shape is not Shape.EXPONENTIAL for every in gaps):
        return False
    if priorities_differ(model) and not is_one_stream(model, last):
        return False
    # Priorities are harmless only while nothing else tells tickets apart.
    if priorities_differ(model) and any(
        sizes_differ(model, station) or limits_rework(station) for station in stations
    ):
        return False
    return all(
        station.time.shape is Shape.EXPONENTIAL
        and not _times_differ(model, station)
        and not efforts_differ(model, station)
        for station in stations
        if station.servers != "unlimited"
    )


def _serving_variability(model: Model, flow: Traffic, index: int) -> float:
    """Of time * size * effort. They are independent, so their 1 + variability multiply."""
    station, visits = model.stations[index], flow.visits[index]
    effort = effort_squared = 1.0
    for other, returns in zip(model.stations, flow.sent_back, strict=True):
        if other.rework and other.rework.to == station.name:
            effort += returns / visits * (other.rework.effort - 1)
            effort_squared += returns / visits * (other.rework.effort**2 - 1)
    spread = (1 + variability(station.time)) * effort_squared / effort**2
    if sizes_differ(model, station):
        shares, size, size_squared = (
            sum((kind.share or 0) * kind.size**power for kind in model.kinds) for power in range(3)
        )
        spread *= size_squared * shares / size**2
    return spread - 1


def _arriving_variability(
    model: Model, flow: Traffic, loads: list[float], last: int
) -> list[float]:
    """Of the gaps at each station up to `last`, as in Whitt's Queueing Network Analyzer.

    A stream thinned to a share p has 1 - p + p * its variability; merged streams have the mean.
    """
    assert model.arrivals.every is not None  # a backlog has a WIP limit
    visits = flow.visits[: last + 1]
    weights, known = np.diag([visit or 1 for visit in visits]), np.zeros(last + 1)
    known[0] = variability(model.arrivals.every)
    for index, station in enumerate(model.stations[: last + 1]):
        if not visits[index]:
            continue
        own, inherited = 0.0, 1.0
        if isinstance(station.servers, int):
            serving = _serving_variability(model, flow, index)
            own, inherited = leaving_variability(station.servers, loads[index], serving)
        exits = [(index + 1, flow.passed_on[index])] if index < last else []
        if station.rework:
            exits.append((model.station_names.index(station.rework.to), flow.sent_back[index]))
        for target, tickets in exits:
            share = tickets / visits[index]
            known[target] += tickets * (1 - share + share * own)
            weights[target, index] -= tickets * share * inherited
    return [max(gap, 0.0) for gap in np.linalg.solve(weights, known).tolist()]
