"""What queueing theory says of a model in the long run, without running it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from flatout.experiments.theory.waits import (
    APPROXIMATE,
    FULL,
    Method,
    Wait,
    efforts_differ,
    has_defects,
    is_one_stream,
    keeps_hours,
    limits_rework,
    priorities_differ,
    sizes_differ,
    takes_batches,
    waits,
)
from flatout.frames import Tabular
from flatout.log.claims import listed
from flatout.spec import network
from flatout.spec.durations import DAY, HOUR, MINUTE
from flatout.spec.examples import DEFAULT
from flatout.spec.features import Reader, unknown_to
from flatout.spec.loading import ModelSource, load
from flatout.spec.model import Model, Station
from flatout.spec.traffic import (
    Traffic,
    demand_per_us,
    final_era,
    last_feeder,
    outgrows_capacity,
    sends_back,
    shares_unevenly,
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
    """With the defects that all of it would bring. None for an endless backlog."""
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
        return self.demand_per_day is None or is_capped or max(loads) >= FULL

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
        return _silence(loaded, unknown)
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
    notes = (*_door_notes(era, demand, most), *_notes(era, loads), *_organisation_notes(era))
    if any(wait.method == APPROXIMATE for wait in found):
        notes = (*notes, APPROXIMATION)
    if any(0 < change.at < loaded.horizon for change in loaded.changes):
        notes = ("The model changes as it runs; this is the theory of its last settings.", *notes)
    return Theory(
        model=loaded,
        stations=stations,
        bottleneck=bottleneck,
        demand_per_day=overall["arrivals_per_day"],
        limit_per_day=deploys_per_day(most) if flow.passed_on[-1] else 0.0,
        deploys_per_day=deploys,
        metrics=metrics,
        notes=notes,
        verdict=_verdict(era, bottleneck, demand, most, flow),
        pools=pools,
    )


def _silence(model: Model, unknown: list[str]) -> Theory:
    """For keys that the formulas would ignore, and so give the figures of another model."""
    stations = (
        StationTheory(name, None, None, None, None, None, unknown[0])
        for name in model.station_names
    )
    pools = tuple(PoolTheory(pool.name, None, None) for pool in model.pools)
    verdict = f"No formula covers {listed(unknown)}, so only runs can tell how this model does."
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
    for loop in _loops(model):
        stations = model.stations[loop]
        reworks = any(station.rework and station.rework.chance for station in stations)
        if reworks and any(station.drop or limits_rework(station) for station in stations):
            return  # the tickets that deploy go round less often than the rest
        lead_us += sum(stays_us[loop]) / (flow.passed_on[loop.start - 1] if loop.start else 1)
    yield "lead_time_mean_hours", lead_us / HOUR
    yield "cycle_time_mean_hours", lead_us / HOUR


def _loops(model: Model) -> Iterator[slice]:
    """The line, cut wherever no rework crosses."""
    start = 0
    while start < len(model.stations):
        stop = last_feeder(model, start) + 1
        yield slice(start, stop)
        start = stop


def _door_shifts_mix(model: Model, demand: float, most: float) -> bool:
    """Whether a door that never empties lets in tickets of another size than the mean."""
    is_crowded = model.wip_limit is not None and not model.arrivals.backlog and demand > most
    is_sized = any(sizes_differ(model, station) for station in model.stations)
    return is_crowded and is_sized and priorities_differ(model)


def _door_notes(model: Model, demand: float, most: float) -> Iterator[str]:
    if model.wip_limit is None:
        return
    if _door_shifts_mix(model, demand, most):
        yield "Priorities shift the mix of sizes at the door, so deploys a day are approximate."
    else:
        yield "A WIP limit can leave servers idle, so deploys a day are an upper bound."
    hours = (
        *(pool.hours for pool in network.pools_of(model)),
        *(s.departs for s in model.stations),
    )
    if any(map(keeps_hours, hours)):
        yield "Tickets hold their places off duty too, so that figure may be far too high."


def _notes(model: Model, loads: list[float]) -> Iterator[str]:
    for station, station_load in zip(model.stations, loads, strict=True):
        name = station.name
        if station.batch and takes_batches(station) and station.servers != "unlimited":
            fails = ", and leaves out the retries after a failure" if sends_back(station) else ""
            sizes = " of tickets of the mean size" if sizes_differ(model, station) else ""
            yield f"The capacity of {name} is an upper bound: it takes full batches{sizes}{fails}."
        favours = priorities_differ(model) and sizes_differ(model, station)
        if (
            model.wip_limit is None
            and station_load > 1
            and (favours or efforts_differ(model, station))
        ):
            yield (
                f"Overload shifts the mix of work at {name}, "
                "so deploys a day and utilization are approximate."
            )
    for loop in _loops(model):
        limited = [station.name for station in model.stations[loop] if limits_rework(station)]
        if len(limited) > 1:
            yield f"Rework limits at {' and '.join(limited)} interact, so visits are approximate."
        if limited and model.wip_limit is None and max(loads[loop]) > 1:
            yield (
                f"Under overload fewer tickets reach the rework limit at {limited[0]}, "
                "so utilization is approximate."
            )


def _organisation_notes(model: Model) -> Iterator[str]:
    if shares_unevenly(model):
        yield "Pools are taken to share their work as evenly as they can, which is a best case."
    for station in model.stations:
        if station.departs:
            yield f"Each train at {station.name} is taken to be back in time for the next."
        if station.patience:
            yield f"Tickets that give up at {station.name} are counted as if they stayed."
    if any(each and each.ranges for each in (model.holidays, *(p.holidays for p in model.pools))):
        yield "These figures are for a week without holidays."


def _verdict(
    model: Model, bottleneck: str | None, demand: float, most: float, flow: Traffic
) -> str:
    share, is_impatient = flow.passed_on[-1], any(s.patience for s in model.stations)
    if not share:
        return "No ticket ever deploys: each is dropped or sent back for ever."
    wanted, limit = (_rate(admitted * share * DAY) for admitted in (demand, most))
    if bottleneck is None:
        wanted = f"at most {wanted}" if is_impatient else wanted
        return f"Nothing limits this line, so it deploys what arrives and stays: {wanted} a day."
    subject, tightest = "The WIP limit holds", "the WIP limit"
    if most == min(flow.capacity_per_us):
        name = tightest = network.limit_name(model, flow.tightest.stations, flow.tightest.pools)
        is_one = name in model.station_names or name.endswith(" pool")
        subject = f"{name if name in model.station_names else f'T{name[1:]}'} limit{'s' * is_one}"
    if _door_shifts_mix(model, demand, most):
        limit = f"about {limit}"
    elif (
        model.wip_limit is not None
        or shares_unevenly(model)
        or any(map(takes_batches, model.stations))
    ):
        limit = f"at most {limit}"
    capped = f"{subject} the line to {limit} deploys a day"
    if not is_one_stream(model) and len(model.kinds) > 1:
        capped += " of this mix"
    if model.arrivals.backlog:
        return f"{capped}."
    if demand >= most * FULL:
        result = "work piles up"
        if is_impatient and not outgrows_capacity(model):
            loads = zip(model.stations, flow.capacity_per_us, strict=True)
            is_safe = all(s.patience or (demand < most and not s.departs) for s, most in loads)
            is_safe &= model.wip_limit is None  # nobody gives up at the door
            result = "tickets give up" if is_safe else f"{result} unless enough tickets give up"
        return f"{capped}, and demand is for {wanted}, so {result}."
    room = f"{limit} deploys a day" + " of this mix" * capped.endswith("mix")
    return (
        f"Demand is for {wanted} a day, which is {demand / most:.0%} of what the line can do: "
        f"{tightest} would allow {room}."
    )


def _rate(per_day: float) -> str:
    return f"{per_day:,.1f}" if per_day >= 1 else f"{per_day:.2g}"
