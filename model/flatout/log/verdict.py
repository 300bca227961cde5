"""The result in plain words: the bottleneck, throughput against demand, and the backlog.

The figures come from the events. The diagnosis starts from the loads of the header's model as it
ends, because one run cannot tell overload from bad luck, or from a horizon that ends on a Sunday.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import msgspec
import numpy as np

from flatout.log.claims import (
    Claim,
    Says,
    deploy_rate,
    guess_claims,
    listed,
    rate_period,
    ticket_rate,
    worded,
)
from flatout.log.course import (
    SATURATED,
    Course,
    is_down_to_holidays,
    is_over_timetable,
    is_sure_to_fall_behind,
    is_telling,
    period_claims,
)
from flatout.log.header import Header
from flatout.log.metric_table import describe
from flatout.log.metrics import Metrics
from flatout.spec.durations import DAY, FOR_EVER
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
_WORTH_NAMING = 0.1
_ONLY_LONGER = "and only a longer run can tell if it clears"
_ENDLESS_VISITS = 1e9
_TIMETABLE_STEPS = 1010  # a prime number of gaps, so that they fall at all times of the week
_KEEPS_UP = "The line keeps up"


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
    is_slack = _busy(metrics, model, flow.tightest.stations[0]) < SATURATED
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
    if math.isinf(capacity):
        return Diagnosis(False, _KEEPS_UP)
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
    return Diagnosis(False, f"{_KEEPS_UP}{just}{load if is_exact else ''}")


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


def is_overloaded(
    metrics: Metrics,
    header: Header,
    *,
    still_growing: bool = False,
    course: Course | None = None,
    long_run: LongRun = UNKNOWN,
) -> bool:
    """As the run ends."""
    if course and (says := period_claims(course, header)[-1].says) is not Says.UNPROVEN:
        return says is Says.OVERLOADED
    return diagnose(metrics, header, still_growing=still_growing, long_run=long_run).overloaded


def headline(metrics: Metrics, header: Header, *, course: Course | None = None) -> str:
    """Of one log."""
    claims = headline_claims(metrics, header, course=course)
    return worded([*claims, *train_claims(metrics, header.model), *guess_claims(header.model)])


def headline_claims(
    metrics: Metrics,
    header: Header,
    *,
    still_growing: bool = False,
    course: Course | None = None,
    long_run: LongRun = UNKNOWN,
) -> list[Claim]:
    """Whether the line keeps up. With the `course` of a model that changes, in each period."""
    if not metrics["arrived"]:
        return [Claim("No ticket arrived in the time that was measured.")]
    if not has_durations(metrics, header):
        text = (
            f"This history has no durations: of {metrics['arrived']:,.0f} tickets, "
            f"{metrics['deployed']:,.0f} deploy and {metrics['dropped']:,.0f} are dropped, "
            "each as it arrives."
        )
        return [Claim(text)]
    if course:
        return period_claims(course, header)
    diagnosis = diagnose(metrics, header, still_growing=still_growing, long_run=long_run)
    says = Says.OVERLOADED if diagnosis.overloaded else Says.REMARK
    if diagnosis.is_in_doubt:
        says = Says.UNPROVEN
    elif diagnosis.cause.startswith(_KEEPS_UP):
        says = Says.KEEPS_UP
        if doubt := _why_it_is_not_seen_to_keep_up(metrics, long_run):
            says, diagnosis = Says.UNPROVEN, Diagnosis(False, doubt)
    elif diagnosis.overloaded and header.model and not long_run.overloaded:
        last = msgspec.structs.replace(final_era(header.model), changes=())
        growth = (metrics["backlog_growth_per_day"] or 0) * header.horizon_us / DAY
        is_seen = is_telling(last, header.horizon_us) and not is_down_to_holidays(
            last, 0, header.horizon_us, growth
        )
        if not (is_sure_to_fall_behind(last) or is_seen):
            cause = f"{diagnosis.cause}, perhaps only for hours or days off"
            says, diagnosis = Says.UNPROVEN, Diagnosis(True, cause)
    return [Claim(_sentence(metrics, header, diagnosis, says, long_run), says)]


def train_claims(metrics: Metrics, model: Model | None) -> list[Claim]:
    """A train is seldom busy, and so never the busiest, however long tickets wait for it."""
    if model is None or not (trains := [each for each in model.stations if each.departs]):
        return []
    queues = {name: metrics[f"{name}.queue_mean"] or 0 for name in model.station_names}
    train = max(trains, key=lambda station: queues[station.name])
    wait, share = (
        f"{train.name}.wait_minutes",
        queues[train.name] / (metrics["wip_mean"] or math.inf),
    )
    if share < _WORTH_NAMING or metrics[wait] is None:
        return []
    text = (
        f"Tickets wait {describe(wait).text(metrics[wait])} on average for the train at "
        f"{train.name}, which is {share:.0%} of their time in the line."
    )
    return [Claim(text, about=(train.name,))]


def _why_it_is_not_seen_to_keep_up(metrics: Metrics, long_run: LongRun) -> str:
    if 2 * (metrics["unfinished"] or 0) > (metrics["arrived"] or 0) and not long_run.is_settled:
        return "Demand is within capacity, but most tickets are still open as the run ends"
    return "" if metrics["deploys_per_day"] else "Nothing deploys, though demand is within capacity"


def _sentence(
    metrics: Metrics, header: Header, diagnosis: Diagnosis, says: Says, long_run: LongRun
) -> str:
    model, (period, days) = header.model, rate_period(metrics["arrivals_per_day"] or 0)
    deploys, arrivals = metrics["deploys_per_day"] or 0, metrics["arrivals_per_day"] or 0
    dropped = (metrics["dropped"] or 0) / (metrics["arrived"] or 1)
    opening = f"{diagnosis.cause}: " if model or len(header.stations) > 1 else ""
    flow = opening + deploy_rate(model, deploys, arrivals)
    if model and model.arrivals.backlog:
        return f"{flow} from an endless backlog."
    if model and says is Says.KEEPS_UP and not holds_work_for_ever(model):
        # Deploys trail arrivals by the tickets under way, which would read as falling behind.
        demand = ticket_rate(model, arrivals, "tickets that arrive", arrivals)
        if dropped >= 0.01:
            return f"{opening}of the {demand}, {dropped:.0%} are dropped and it ships the rest."
        return f"{opening}it ships the {demand}."
    flow += f" against demand of {arrivals * days:,.1f}"
    flow += f", {dropped:.0%} are dropped" if dropped >= 0.01 else ""
    where = " at the door" * bool(model and final_era(model).wip_limit)
    if diagnosis.overloaded and (growth := (metrics["backlog_growth_per_day"] or 0) * days) > 0:
        return f"{flow}, so the backlog grows by {growth:,.1f} a {period}{where}."
    if long_run.is_settled:
        return f"{flow}."
    outlook = f", and will grow{where}" * (model is not None and says is Says.OVERLOADED)
    return f"{flow}, and the backlog is {metrics['unfinished']:,.0f} at the end{outlook}."


def holds_work_for_ever(model: Model) -> bool:
    times = [own.time for station in model.stations for own in station.by_kind.values()]
    times += [station.time for station in model.stations]
    return any(max(time.durations) >= FOR_EVER for time in times if time)


def has_durations(metrics: Metrics, header: Header) -> bool:
    """False for an export with no times of ending, whose tickets all leave as they arrive."""
    if header.model or not (metrics["deployed"] or metrics["dropped"]):
        return True
    return bool(metrics["lead_time_mean_hours"] if metrics["deployed"] else metrics["wip_mean"])


def _has_piled_up(metrics: Metrics) -> bool:
    """Whether the backlog grew by more than chance can explain."""
    arrived, rate = metrics["arrived"] or 0, metrics["arrivals_per_day"] or math.inf
    return (metrics["backlog_growth_per_day"] or 0) / rate * arrived > 2 * math.sqrt(arrived)
