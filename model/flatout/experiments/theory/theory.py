"""What queueing theory says of a model in the long run, without running it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from flatout.experiments.theory.closed_loop import closed_loop
from flatout.experiments.theory.waits import (
    APPROXIMATE,
    FULL,
    MEAN_VALUE,
    Method,
    Wait,
    has_defects,
    is_one_stream,
    limits_rework,
    sizes_differ,
    takes_batches,
    waits,
)
from flatout.experiments.theory.wording import (
    closed_verdict,
    door_notes,
    loops_of,
    organisation_notes,
    station_notes,
    verdict_of,
)
from flatout.frames import Tabular
from flatout.log.claims import listed
from flatout.log.course import SATURATED
from flatout.spec import network
from flatout.spec.durations import DAY, HOUR, MINUTE
from flatout.spec.examples import DEFAULT
from flatout.spec.features import unknown_to
from flatout.spec.keys import Reader
from flatout.spec.loading import ModelSource, load
from flatout.spec.model import Model, Station
from flatout.spec.traffic import (
    Traffic,
    demand_per_us,
    final_era,
    last_feeder,
    sends_back,
    stations_that_see_all_demand,
    supply_of,
    traffic,
)

VERSION = 1
WIP_LIMIT = "wip_limit"
"""The bottleneck, when the limit lets fewer tickets through than any station would."""

APPROXIMATION = (
    "Allen–Cunneen is best at high loads, and overstates short waits when arrivals are regular. "
    "Queues, WIP and lead time carry its error."
)


@dataclass(frozen=True)
class StationTheory:
    name: str
    visits: float | None
    """By one ticket that is let in."""
    load: float | None
    """Offered work over capacity. None with unlimited servers or none, or an endless backlog.

    Where servers are shared, it is that of its pools, with all their work.
    """
    capacity_per_day: float | None
    """The deploys a day that this station alone would allow."""
    wait_minutes: float | None
    method: Method | None
    reason: str | None
    """Why there is no method."""


@dataclass(frozen=True)
class PoolTheory:
    name: str
    load: float | None
    """As a station's. Pools that can take each other's work are taken to share it evenly."""
    capacity_per_day: float | None


@dataclass(frozen=True, repr=False)
class Theory(Tabular):
    model: Model
    stations: tuple[StationTheory, ...]
    bottleneck: str | None
    """What has least capacity: a station's name, "pools.NAME" or "wip_limit". None if nothing has.

    Sentences call it the bottleneck only where it `is_short`.
    """
    demand_per_day: float | None
    """With the defects that all of it would bring. None for an endless backlog or supply."""
    limit_per_day: float | None
    """The most deploys a day that the line can make. None if unlimited."""
    deploys_per_day: float | None
    """None where it hangs on who gives up, or on who is served under overload."""
    metrics: dict[str, float]
    """Under the simulation's names, and only those that theory can give."""
    notes: tuple[str, ...]
    verdict: str
    pools: tuple[PoolTheory, ...] = ()

    @property
    def is_silent(self) -> bool:
        """No formula covers the model, so a missing limit is unknown rather than endless."""
        return self.stations[0].visits is None

    @property
    def is_short(self) -> bool:
        """Whether more capacity at the `bottleneck` would ship more."""
        if self.bottleneck is None:
            return False
        loads = [each.load or 0 for each in self.stations] or [0]
        is_capped = (self.deploys_per_day or 0) >= (self.limit_per_day or 0) * FULL
        if self.demand_per_day is None:  # an endless supply may be too small to fill anything
            return (self.deploys_per_day or math.inf) >= SATURATED * (self.limit_per_day or 0)
        return is_capped or max(loads) >= FULL

    def rows(self) -> list[dict[str, Any]]:
        return [dict(vars(station)) for station in self.stations]

    def to_data(self) -> dict[str, Any]:
        return {
            "version": VERSION,
            "verdict": self.verdict,
            "bottleneck": self.bottleneck,
            "demand_per_day": self.demand_per_day,
            "limit_per_day": self.limit_per_day,
            "deploys_per_day": self.deploys_per_day,
            "stations": self.rows(),
            "pools": [dict(vars(pool)) for pool in self.pools],
            "metrics": dict(self.metrics),
            "notes": list(self.notes),
        }

    def __repr__(self) -> str:
        return f"<Theory. {self.verdict}>"


def theory(model: ModelSource = DEFAULT) -> Theory:
    """Loads, capacities and waits of the model that is in force at the horizon."""
    loaded = load(model)
    era = final_era(loaded)
    if unknown := unknown_to(era, Reader.THEORY):
        return _of_a_closed_loop(loaded, era) or _silence(loaded, unknown)
    flow, demand = traffic(era), demand_per_us(era)
    loads = [_load(demand, capacity) for capacity in flow.capacity_per_us]
    found = waits(era, flow, loads)
    bottleneck, most = _bottleneck(era, flow)

    def deploys_per_day(admitted_per_us: float) -> float | None:
        return _finite(admitted_per_us * flow.passed_on[-1] * DAY)

    stations = tuple(
        StationTheory(
            name=station.name,
            visits=flow.visits[index],
            load=None if _is_unlimited(era, index) else _finite(loads[index]),
            capacity_per_day=deploys_per_day(flow.capacity_per_us[index]),
            wait_minutes=None if wait.us is None else wait.us / MINUTE,
            method=wait.method,
            reason=wait.reason,
        )
        for index, (station, wait) in enumerate(zip(era.stations, found, strict=True))
    )
    capacities = {at: limit.capacity_per_us for limit in flow.limits for at in limit.pools}
    pools = tuple(
        PoolTheory(
            pool.name, _finite(_load(demand, capacities[at])), deploys_per_day(capacities[at])
        )
        if at in capacities
        else PoolTheory(pool.name, None, None)
        for at, pool in enumerate(era.pools)
    )
    deploys = deploys_per_day(min(demand, most)) if _deploys_are_known(era, demand, most) else None
    overall = {"arrivals_per_day": _finite(demand * DAY), "deploys_per_day": deploys}
    metrics = {name: value for name, value in overall.items() if value is not None}
    if has_defects(era) and (deploys is None or era.wip_limit or demand >= most * FULL):
        metrics.pop("arrivals_per_day", None)  # only those that deploy bring defects
    if era.wip_limit is None:
        metrics.update(_line_metrics(era, flow, demand, found))
        metrics.update(_station_metrics(era, flow, demand, found))
        metrics.update(_pool_metrics(era, flow, demand))
    notes = (*door_notes(era, demand, most), *station_notes(era, loads), *organisation_notes(era))
    if any(wait.method == APPROXIMATE for wait in found):
        notes = (*notes, APPROXIMATION)
    return Theory(
        model=loaded,
        stations=stations,
        bottleneck=bottleneck,
        demand_per_day=overall["arrivals_per_day"],
        limit_per_day=deploys_per_day(most) if flow.passed_on[-1] else 0.0,
        deploys_per_day=deploys,
        metrics=metrics,
        notes=(*_change_notes(loaded), *notes),
        verdict=verdict_of(era, bottleneck, demand, most, flow),
        pools=pools,
    )


def _of_a_closed_loop(loaded: Model, model: Model) -> Theory | None:
    if (found := closed_loop(model)) is None:
        return None
    flow, rate = traffic(model), found.admitted_per_us
    share = flow.passed_on[-1] * DAY
    metrics = {"arrivals_per_day": rate * DAY, "deploys_per_day": rate * share}
    metrics["wip_mean"] = found.tickets
    if flow.passed_on[-1] >= FULL:
        metrics |= {
            f"{of}_time_mean_hours": found.tickets / rate / HOUR for of in ("lead", "cycle")
        }
    stations, pools = [], {pool.name: PoolTheory(pool.name, None, None) for pool in model.pools}
    for at, station in enumerate(model.stations):
        visits, capacity = flow.visits[at], flow.capacity_per_us[at]
        load, allowed = _finite(capacity) and rate / capacity, _finite(capacity * share)
        wait = found.waiting[at] / (rate * visits) / MINUTE if visits else None
        reason = None if load else "no queue" if visits else "no ticket gets here"
        method = None if reason else MEAN_VALUE
        stations.append(StationTheory(station.name, visits, load, allowed, wait, method, reason))
        own = {"wait_minutes": wait, "queue_mean": found.waiting[at], "utilization": load}
        metrics |= {f"{station.name}.{k}": value for k, value in own.items() if value is not None}
        for pool in station.pools if load else ():
            pools[pool] = PoolTheory(pool, load, allowed)
            metrics[f"pools.{pool}.utilization"] = rate / capacity
    bottleneck, most = _bottleneck(model, flow)
    return Theory(
        model=loaded,
        stations=tuple(stations),
        bottleneck=bottleneck,
        demand_per_day=None,
        limit_per_day=_finite(most * share),
        deploys_per_day=rate * share,
        metrics=metrics,
        notes=_change_notes(loaded),
        verdict=closed_verdict(model, flow, rate),
        pools=tuple(pools.values()),
    )


def _change_notes(model: Model) -> tuple[str, ...]:
    text = "The model changes as it runs; this is the theory of its last settings."
    return (text,) * any(0 < change.at < model.horizon for change in model.changes)


def _silence(model: Model, unknown: list[str]) -> Theory:
    """For keys that the formulas would ignore, and so give the figures of another model."""
    stations = (
        StationTheory(name, None, None, None, None, None, unknown[0])
        for name in model.station_names
    )
    pools = tuple(PoolTheory(pool.name, None, None) for pool in model.pools)
    keys = unknown if len(unknown) <= 3 else [*unknown[:2], f"{len(unknown) - 2} other keys"]
    verdict = f"Only runs can tell how this model does, since no formula covers {listed(keys)}."
    return Theory(model, tuple(stations), None, None, None, None, {}, (), verdict, pools)


def _finite(value: float) -> float | None:
    return value if math.isfinite(value) else None


def _load(demand: float, capacity: float) -> float:
    return demand / capacity if capacity else math.inf


def _is_unlimited(model: Model, index: int) -> bool:
    pools = network.pools_of(model)
    return any(pools[at].servers == "unlimited" for at in network.pools_serving(model)[index])


def _is_a_line(model: Model) -> bool:
    """Whether an overloaded station simply passes on all that it can, and holds up nobody else."""
    return is_one_stream(model) and not any(s.pools or s.patience for s in model.stations)


def _deploys_are_known(model: Model, demand: float, most: float) -> bool:
    if any(station.patience for station in model.stations):
        return False
    return demand < most * FULL or model.wip_limit is not None or _is_a_line(model)


def _bottleneck(model: Model, flow: Traffic) -> tuple[str | None, float]:
    """What lets the fewest tickets in, and how many that is in a microsecond."""
    most = min(flow.capacity_per_us)
    # By Little's law, since a ticket holds its place at least as long as it is worked on.
    if model.wip_limit is not None and (places := model.wip_limit / sum(flow.work_us)) < most:
        return WIP_LIMIT, places
    if most == math.inf:
        return None, most
    if pools := flow.tightest.pools:
        return f"pools.{model.pools[pools[0]].name}", most
    return model.stations[flow.tightest.stations[0]].name, most


def _station_metrics(
    model: Model, flow: Traffic, demand: float, found: list[Wait]
) -> Iterator[tuple[str, float]]:
    for index, (station, wait) in enumerate(zip(model.stations, found, strict=True)):
        capacities = flow.capacity_per_us[: last_feeder(model, index) + 1]
        feeders = zip(model.stations, capacities, strict=False)
        is_throttled = any(_may_fall_behind(model, *feeder, demand) for feeder in feeders)
        passing = min(demand, *capacities[: index + 1])
        if wait.us is not None:
            yield f"{station.name}.wait_minutes", wait.us / MINUTE
            yield f"{station.name}.queue_mean", demand * flow.visits[index] * wait.us
        # An overload later in the same loop holds back some of the rework that would come here.
        is_known = passing <= min(capacities) and not is_throttled and not takes_batches(station)
        is_known &= _is_a_line(model) or _gets_all_its_work(model, flow, demand, index)
        if is_known and station.servers not in (0, "unlimited", None) and not station.departs:
            yield f"{station.name}.utilization", passing / capacities[index]


def _gets_all_its_work(model: Model, flow: Traffic, demand: float, index: int) -> bool:
    capacities = zip(model.stations, flow.capacity_per_us, strict=True)
    return (
        index < stations_that_see_all_demand(model)
        and demand < min(flow.capacity_per_us) * FULL
        and not any(_may_fall_behind(model, *each, demand) for each in capacities)
    )


def _pool_metrics(model: Model, flow: Traffic, demand: float) -> Iterator[tuple[str, float]]:
    """Only for a pool that does all its stations' work, since a share of it has no formula."""
    for pool in model.pools:
        served = {at: s for at, s in enumerate(model.stations) if pool.name in s.pools}
        is_known = all(
            len(station.pools) == 1
            and not takes_batches(station)
            and _gets_all_its_work(model, flow, demand, at)
            for at, station in served.items()
        )
        if is_known and pool.servers not in (0, "unlimited"):
            busy = {s.name: demand * flow.work_us[at] / supply_of(pool) for at, s in served.items()}
            yield from ((f"{name}.utilization", share) for name, share in busy.items())
            yield f"pools.{pool.name}.utilization", sum(busy.values())


def _may_fall_behind(model: Model, station: Station, capacity: float, demand: float) -> bool:
    """Whether demand needs batches, which retries or a large member make slower than we count."""
    is_slowed = sends_back(station) or sizes_differ(model, station) or bool(station.by_kind)
    if station.departs:  # a train that is still out misses the next
        return math.isfinite(capacity)
    size = network.batch_size(station)
    return size > 1 and is_slowed and demand * size >= capacity


def _line_metrics(
    model: Model, flow: Traffic, demand: float, found: list[Wait]
) -> Iterator[tuple[str, float]]:
    known = [wait.us for wait in found if wait.us is not None]
    if len(known) < len(found) or not flow.passed_on[-1]:
        return
    stays_us = [n * w + work for n, w, work in zip(flow.visits, known, flow.work_us, strict=True)]
    yield "wip_mean", demand * sum(stays_us)
    if not is_one_stream(model):
        if flow.passed_on[-1] >= FULL:  # or else those that deploy are not the usual mix
            yield from (
                (f"{each}_time_mean_hours", sum(stays_us) / HOUR) for each in ("lead", "cycle")
            )
        return
    lead_us = 0.0
    for loop in loops_of(model):
        stations = model.stations[loop]
        reworks = any(station.rework and station.rework.chance for station in stations)
        if reworks and any(station.drop or limits_rework(station) for station in stations):
            return  # the tickets that deploy go round less often than the rest
        lead_us += sum(stays_us[loop]) / (flow.passed_on[loop.start - 1] if loop.start else 1)
    yield "lead_time_mean_hours", lead_us / HOUR
    yield "cycle_time_mean_hours", lead_us / HOUR
