"""Whether a line keeps up, and what holds it back if not.

It starts from the loads of the header's model as it ends, because one run cannot tell overload
from bad luck, or from a horizon that ends on a Sunday.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from flatout.log.claims import (
    guess_claims,
    listed,
)
from flatout.log.course import (
    SATURATED,
    is_over_timetable,
)
from flatout.log.header import Header
from flatout.log.metrics import Metrics
from flatout.spec.durations import DAY
from flatout.spec.features import unknown_to
from flatout.spec.hours import ALWAYS
from flatout.spec.keys import Reader
from flatout.spec.model import Model
from flatout.spec.network import limit_name
from flatout.spec.traffic import (
    Limit,
    Traffic,
    demand_per_us,
    final_era,
    has_failing_batches,
    may_fall_behind,
    outgrown_limit,
    outgrows_wip_limit,
    traffic,
)

THE_DOOR = -1

_AT_CAPACITY = 0.97
_AS_TIGHT = 1.01
_ONLY_LONGER = "and only a longer run can tell if it clears"
_ENDLESS_VISITS = 1e9
_TIMETABLE_STEPS = 1010  # a prime number of gaps, so that they fall at all times of the week
KEEPS_UP = "The line keeps up"


class LongRun(NamedTuple):
    """What longer runs have shown of a model, which a log alone cannot."""

    overloaded: bool | None = None
    """None where nothing is known."""
    grows_at: int | None = None
    """The station whose queue was seen to grow, or `THE_DOOR`."""
    is_settled: bool = False
    """Whether the metrics are those of the settled state."""


UNKNOWN = LongRun()


@dataclass(frozen=True)
class Diagnosis:
    overloaded: bool
    """Whether the backlog would grow for ever, so that there is no steady state."""
    cause: str
    is_in_doubt: bool = False
    """Neither the equations nor the runs can say whether it would."""


def diagnose(
    metrics: Metrics, header: Header, *, still_growing: bool = False, long_run: LongRun = UNKNOWN
) -> Diagnosis:
    """`still_growing` is for many runs, which can show a growth that in one would be chance."""
    if header.model is None:
        longest = max(header.stations, key=lambda name: metrics[f"{name}.queue_mean"] or 0)
        return Diagnosis(_has_piled_up(metrics), f"Work waits most at {longest}")
    model = final_era(header.model)
    flow = traffic(model)
    capacity, limit = min(flow.capacity_per_us), _name(model, flow.tightest)
    is_backlog, demand = model.arrivals.backlog, demand_per_us(model)
    is_known = long_run.overloaded is not None
    is_growing = bool(long_run.overloaded) if is_known else still_growing or _has_piled_up(metrics)
    is_pressed = is_backlog or is_growing
    if long_run.grows_at not in (None, THE_DOOR):
        return Diagnosis(True, f"The bottleneck is {_name_at(model, long_run.grows_at)}")

    # The equations see neither a WIP limit, nor the stations that `may_fall_behind`.
    is_full = (metrics["wip_mean"] or 0) >= SATURATED * (model.wip_limit or math.inf)
    is_full |= long_run.grows_at == THE_DOOR
    tightest, is_floor = flow.tightest.stations[0], bool(unknown_to(model, Reader.THEORY))
    if is_floor:  # the equations do not see all the work, so the runs must say who is busiest
        tightest = max(range(len(model.stations)), key=lambda at: _busy(metrics, model, at))
        limit = _name_at(model, tightest)
    is_slack = _busy(metrics, model, tightest) < SATURATED
    if is_pressed and is_full and capacity > 0 and is_slack:
        return Diagnosis(not is_backlog, "The WIP limit is the bottleneck")
    impatient = [station.name for station in model.stations if station.patience]
    doubt = None
    if is_backlog or not is_known:
        seen = _seen_to_fall_behind(metrics, header, model, is_pressed=is_pressed)
        if seen and not seen.is_in_doubt:
            return seen
        doubt = seen
    if impatient and (outgrown := outgrown_limit(model)):
        return Diagnosis(True, f"The bottleneck is {_name(model, outgrown)}")
    # Nobody gives up at the door, so patience inside does not bound the wait there.
    if is_full and not is_backlog and (long_run.grows_at or (impatient and is_growing)):
        return Diagnosis(True, f"The bottleneck is {limit}")
    if is_full and impatient and not (is_backlog or is_known):
        return Diagnosis(False, f"Work waits at the door, {_ONLY_LONGER}", is_in_doubt=True)
    if doubt and (impatient or demand < capacity) and not outgrows_wip_limit(model):
        return doubt

    if never_ends_rework(model):
        return Diagnosis(not is_backlog, "Rework never ends")
    if demand < capacity and outgrows_wip_limit(model):
        return Diagnosis(True, "The WIP limit is the bottleneck")
    if is_floor and (demand < capacity or is_backlog):
        return _from_the_runs(metrics, model, tightest, is_known=is_known)
    if math.isinf(capacity):
        return Diagnosis(False, KEEPS_UP)
    if impatient and not is_backlog and demand >= capacity:
        name = max(impatient, key=lambda name: metrics[f"{name}.queue_mean"] or 0)
        cause = f"Demand is over capacity, and tickets give up at {name}"
        return Diagnosis(still_growing and not is_known, cause)
    if demand >= capacity:
        return Diagnosis(not is_backlog, _bottlenecks(model, flow))
    just = ", but only just" * (demand > _AT_CAPACITY * capacity)
    load = f", with {limit} the busiest at {min(demand / capacity, 0.99):.0%} of capacity"
    is_exact = not impatient and not any(map(has_failing_batches, model.stations))
    is_exact &= not guess_claims(model)
    return Diagnosis(False, f"{KEEPS_UP}{just}{load if is_exact else ''}")


def _from_the_runs(metrics: Metrics, model: Model, index: int, *, is_known: bool) -> Diagnosis:
    """An endless supply ships more wherever it waits less, but little more unless that is full."""
    busiest, share = _name_at(model, index), _busy(metrics, model, index)
    has_demand = demand_per_us(model) > 0
    if model.arrivals.backlog or (share >= SATURATED and not has_demand):
        return Diagnosis(False, f"The bottleneck is {busiest}")
    if share >= SATURATED and not is_known:
        return Diagnosis(False, f"Work waits for {busiest}, {_ONLY_LONGER}", is_in_doubt=True)
    share = _busy_together(metrics, model, index)
    return Diagnosis(False, KEEPS_UP + f", with {busiest} {share:.0%} busy" * bool(share))


def _name(model: Model, limit: Limit) -> str:
    return limit_name(model, limit.stations, limit.pools)


def _name_at(model: Model, index: int) -> str:
    shared = [at for at, pool in enumerate(model.pools) if pool.name in model.stations[index].pools]
    return limit_name(model, [index], shared)


def _bottlenecks(model: Model, flow: Traffic) -> str:
    """Where several are as tight as each other, more of one alone would ship no more."""
    most = min(flow.capacity_per_us) * _AS_TIGHT
    tight = [each for each in flow.limits if each.capacity_per_us <= most]
    names = list(dict.fromkeys(_name(model, each) for each in (flow.tightest, *tight)))
    if names[1:]:
        return f"The bottleneck is {listed(names)} together"
    return f"The bottleneck is {names[0]}"


def _busy(metrics: Metrics, model: Model, index: int) -> float:
    """Of the least busy who could serve there."""
    station = model.stations[index]
    names = [f"pools.{pool}" for pool in station.pools] or [station.name]
    return min(metrics[f"{name}.utilization"] or 0 for name in names)


def _busy_together(metrics: Metrics, model: Model, index: int) -> float:
    """Of all who could serve there, by their hours."""
    hours = {
        pool.name: pool.servers * (pool.hours or ALWAYS).weekly_us
        for pool in model.pools
        if pool.name in model.stations[index].pools and isinstance(pool.servers, int)
    }
    if not sum(hours.values()):
        return _busy(metrics, model, index)
    busy = sum((metrics[f"pools.{name}.utilization"] or 0) * each for name, each in hours.items())
    return busy / sum(hours.values())


def _seen_to_fall_behind(
    metrics: Metrics, header: Header, model: Model, *, is_pressed: bool
) -> Diagnosis | None:
    """At a station that the equations are too kind to."""
    is_backlog, visits, doubt = model.arrivals.backlog, traffic(model).visits, None
    for index in _longest_lasting_queues(metrics, model):
        station, is_unsure = model.stations[index], may_fall_behind(model, index)
        busy = _busy(metrics, model, index)
        is_flat_out = is_unsure and busy > _AT_CAPACITY
        if is_pressed and (
            is_flat_out or _leaves_work_behind(metrics, header, index, visits[index])
        ):
            return Diagnosis(not is_backlog, f"The bottleneck is {_name_at(model, index)}")
        is_strained = is_pressed and (station.departs or busy > SATURATED)
        if is_unsure and not is_backlog and (is_flat_out or is_strained):
            doubt = Diagnosis(False, f"Work waits at {station.name}, {_ONLY_LONGER}", True)
    return doubt


def never_ends_rework(model: Model) -> bool:
    """With no limited station to be the bottleneck."""
    flow = traffic(model)
    return math.isinf(min(flow.capacity_per_us)) and max(flow.visits) > _ENDLESS_VISITS


def _longest_lasting_queues(metrics: Metrics, model: Model) -> list[int]:
    """Of the stations where nobody gives up, since only their queues can grow for ever."""
    queues = {
        index: metrics[f"{station.name}.queue_mean"] or 0
        for index, station in enumerate(model.stations)
        if not station.patience
    }
    return [index for index, queue in queues.items() if queue == max(queues.values())]


def _leaves_work_behind(metrics: Metrics, header: Header, index: int, visits: float) -> bool:
    """Whether more wait for a train than its timetable explains. Its idle hours say nothing."""
    departs = header.rosters[index].departs
    if departs is None:
        return False
    times_us = np.linspace(0, header.horizon_us, _TIMETABLE_STEPS).astype(np.int64)
    joining_per_us = (metrics["arrivals_per_day"] or 0) * visits / DAY
    queue = metrics[f"{header.stations[index]}.queue_mean"] or 0
    return is_over_timetable(queue, joining_per_us, departs, times_us)


def _has_piled_up(metrics: Metrics) -> bool:
    """Whether the backlog grew by more than chance can explain."""
    arrived, rate = metrics["arrived"] or 0, metrics["arrivals_per_day"] or math.inf
    return (metrics["backlog_growth_per_day"] or 0) / rate * arrived > 2 * math.sqrt(arrived)
