"""Theory in sentences: its verdict, and where its figures are less than exact."""

import math
from collections.abc import Iterator

from flatout.experiments.theory.waits import (
    FULL,
    efforts_differ,
    is_one_stream,
    keeps_hours,
    limits_rework,
    priorities_differ,
    sizes_differ,
    takes_batches,
)
from flatout.log.claims import supplies_of
from flatout.spec import network
from flatout.spec.durations import DAY
from flatout.spec.model import Model
from flatout.spec.traffic import (
    Traffic,
    last_feeder,
    outgrows_capacity,
    sends_back,
    shares_unevenly,
)


def loops_of(model: Model) -> Iterator[slice]:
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


def door_notes(model: Model, demand: float, most: float) -> Iterator[str]:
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


def station_notes(model: Model, loads: list[float]) -> Iterator[str]:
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
    for loop in loops_of(model):
        limited = [station.name for station in model.stations[loop] if limits_rework(station)]
        if len(limited) > 1:
            yield f"Rework limits at {' and '.join(limited)} interact, so visits are approximate."
        if limited and model.wip_limit is None and max(loads[loop]) > 1:
            yield (
                f"Under overload fewer tickets reach the rework limit at {limited[0]}, "
                "so utilization is approximate."
            )


def organisation_notes(model: Model) -> Iterator[str]:
    if shares_unevenly(model):
        yield "Pools are taken to share their work as evenly as they can, which is a best case."
    for station in model.stations:
        if station.departs:
            yield f"Each train at {station.name} is taken to be back in time for the next."
        if station.patience:
            yield f"Tickets that give up at {station.name} are counted as if they stayed."
    if any(each and each.ranges for each in (model.holidays, *(p.holidays for p in model.pools))):
        yield "These figures are for a week without holidays."


def verdict_of(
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
        subject = f"The station {name}" if name in model.station_names else f"T{name[1:]}"
        subject += f" limit{'s' * is_one}"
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


def closed_verdict(model: Model, flow: Traffic, admitted_per_us: float) -> str:
    share, most = flow.passed_on[-1] * DAY, min(flow.capacity_per_us)
    text = f"With {supplies_of(model)}, {_rate(admitted_per_us * share)} tickets deploy a day"
    if math.isinf(most):
        return f"{text}. Nothing ever waits, so more would ship more in proportion."
    name = network.limit_name(model, flow.tightest.stations, flow.tightest.pools)
    limit = f"the {_rate(most * share)} that {name} would allow"
    return f"{text}: {admitted_per_us / most:.0%} of {limit}."
