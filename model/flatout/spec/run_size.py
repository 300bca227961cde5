"""How many events a run will log, so that one past the limit is refused before it starts."""

from flatout.spec import network
from flatout.spec.durations import WEEK
from flatout.spec.hours import ALWAYS
from flatout.spec.model import Model
from flatout.spec.settings import Span, spans
from flatout.spec.traffic import (
    demand_per_us,
    last_feeders,
    share_not_defects,
    stations_that_see_all_demand,
    traffic,
    traffic_of_kind,
)


def expected_events(model: Model, its_spans: list[Span] | None = None) -> float:
    """It errs low, so that no run within a limit is refused."""
    total = float(sum(model.initial.values()))
    for start, end, era in its_spans or spans(model):
        span = end - start - sum(b - a for a, b in network.days_off(model, start, end))
        if span > 0:
            total += _events_in(era, span) + _supplied_events_in(era, span)
    return total


def _events_in(model: Model, span_us: int) -> float:
    flow = traffic(model)
    demand = demand_per_us(model) * share_not_defects(model)  # which may come after the horizon
    journey_us = sum(flow.work_us)
    admitted = demand
    if model.wip_limit is not None:
        admitted = min(demand, model.wip_limit * _duty(model) / journey_us, *flow.capacity_per_us)
    events = span_us * (admitted if model.arrivals.backlog else demand)
    for index, last in enumerate(last_feeders(model)[: stations_that_see_all_demand(model)]):
        if any(station.departs for station in model.stations[: last + 1]) and span_us < 2 * WEEK:
            break  # the first train may be a week away
        rate = min(admitted, *flow.capacity_per_us[: last + 1])
        # A journey that is long beside the run is mostly not made within it.
        made = span_us / (span_us + 2 * sum(flow.work_us[: last + 1]))
        events += 2 * flow.visits[index] * rate * span_us * made
    return events


def _supplied_events_in(model: Model, span_us: int) -> float:
    """Half of what the busiest kind with `at_once` would log if it had the line to itself."""
    most = 0.0
    for kind in model.kinds:
        if kind.at_once:
            flow, until = traffic_of_kind(model, kind), network.until_of(model, kind)
            places = min(kind.at_once, model.wip_limit or kind.at_once)
            held_us = sum(flow.work_us if model.wip_limit else flow.work_us[:until])
            rate = min(places * _duty(model) / held_us, *flow.capacity_per_us[:until])
            passed = min(rate, *flow.capacity_per_us)
            made = span_us / (span_us + 2 * sum(flow.work_us))
            most = max(most, (rate + 2 * passed * sum(flow.visits) * made) * span_us / 2)
    return most


def _duty(model: Model) -> float:
    """Tickets take longer off duty, or between trains, and hold their places meanwhile."""
    hours = [*(p.hours for p in network.pools_of(model)), *(s.departs for s in model.stations)]
    return min((each or ALWAYS).weekly_us / WEEK for each in hours)
