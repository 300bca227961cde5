"""Loops that take no time. The clock would creep on by microseconds until the events ran out."""

from collections.abc import Iterator

from flatout import limits
from flatout.spec import network
from flatout.spec.distributions import Time
from flatout.spec.durations import SECOND, WEEK
from flatout.spec.hours import ALWAYS
from flatout.spec.model import Kind, Model, Station
from flatout.spec.settings import Span

Loop = tuple[float, str]
"""The microseconds that one turn takes, and what is wrong."""


def timeless_loop(spans: list[Span], max_events: int) -> str | None:
    """What is wrong, if one would use up a run's events. A turn logs two at least."""
    for start, end, era in spans:
        for turn_us, problem in _loops(era):
            if turn_us < SECOND and 2 * (end - start) / turn_us > max_events:
                return f"from {start} on, {problem}" if start else problem
    return None


def _loops(model: Model) -> Iterator[Loop]:
    is_endless = network.is_endless(model)
    if not is_endless and all(_us(station.time) >= SECOND for station in model.stations):
        return
    pairs = list(zip(network.kinds_of(model), network.routes_of(model), strict=True))
    for kind, route in pairs:
        yield from _reworks(model, kind, route)
        if kind.at_once:
            yield from _refills(
                model, kind, route, _rivals(model, kind), f"kinds.{kind.name}.at_once"
            )
    if model.arrivals.backlog:
        # A kind that takes time would soon hold every place.
        places = model.wip_limit or 1
        found = [
            next(_refills(model, kind, route, places, "the backlog"), None)
            for kind, route in pairs
            if kind.share
        ]
        if all(found):
            yield max(filter(None, found))


def _refills(
    model: Model, kind: Kind, route: network.Route, places: float, source: str
) -> Iterator[Loop]:
    """A ticket that makes room for the next as soon as it has come."""
    at, turn_us, names = route.first, 0.0, []
    while at < network.until_of(model, kind) and turn_us < SECOND:
        station = model.stations[at]
        if station.patience and _us(station.patience) < SECOND and _can_fill(model, at, places):
            cause = f"a ticket that has to wait there gives up at once, and {source} brings another"
            problem = _problem(f"{station.name}.patience", cause, "a longer patience, or remove it")
            yield turn_us + _us(station.patience), problem
        visit = network.visit_of(station, kind)
        turn_us += WEEK if station.departs else _us(visit.time)
        names.append(station.name)
        if visit.drop_chance == 1:
            break
        at = route.onward[at]
    cause = f"a ticket takes no time at {', '.join(names)}, and {source} then brings another"
    yield turn_us, _problem(f"{names[0]}.time", cause, "the work a time, such as 10m")


def _reworks(model: Model, kind: Kind, route: network.Route) -> Iterator[Loop]:
    """A ticket that is sure to be sent back, by stations that take no time."""
    stops, at = [], route.first
    while at < len(model.stations):
        station = model.stations[at]
        visit = network.visit_of(station, kind)
        stops.append(at)
        if visit.drop_chance == 1:
            return
        if station.rework and station.rework.limit is None and visit.rework_chance == 1:
            target = route.back[at]
            loop = [model.stations[each] for each in {target, *stops} if each >= target]
            visits = [network.visit_of(each, kind) for each in loop]
            if not any(visit.drop_chance for visit in visits) and not any(map(_may_end, loop)):
                cause = "every ticket is sent back, and its work takes no time"
                problem = _problem(f"{station.name}.rework", cause, "a chance below 1, or a limit")
                yield sum(_us(visit.time) for visit in visits), problem
            return
        at = route.onward[at]


def _problem(path: str, cause: str, mend: str) -> str:
    return f"{path}: {cause}, so the model would loop in no time; give {mend}"


def _may_end(station: Station) -> bool:
    """Or may at least stop the loop from turning."""
    has_limit = station.rework is not None and station.rework.limit is not None
    return bool(has_limit or station.patience or station.departs or station.servers == 0)


def _rivals(model: Model, kind: Kind) -> float:
    """How many tickets may want a server at once, beside a kind with an endless supply."""
    is_alone = len(model.kinds) == 1 and not (kind.until or kind.defects or model.initial)
    return model.wip_limit or (kind.at_once or 0 if is_alone else limits.EVENTS)


def _can_fill(model: Model, index: int, places: float) -> bool:
    """Whether, at some time, one of `places` tickets would find no server."""
    station, everyone = model.stations[index], network.pools_of(model)
    shifts = [
        (places if pool.servers == "unlimited" else pool.servers, hours or ALWAYS)
        for pool in (everyone[at] for at in network.pools_serving(model)[index])
        for hours in [network.on_calendar(model, pool.hours, pool.holidays)]
    ]
    closings = {end for _, hours in shifts for _, end in hours.spans}
    closings |= {since for _, hours in shifts for since, _ in hours.days_off}
    fewest = min(
        sum(servers for servers, hours in shifts if hours.next_open(t_us) == t_us)
        for t_us in {0, *closings}
        if t_us < model.horizon
    )
    return bool(station.departs) or fewest * network.batch_size(station) < places


def _us(time: Time) -> float:
    return max(time.mean_us, 1)
