"""A model as one network of pools, stations and routes. The plain line is its simplest case.

Plans, headers, the checker and the traffic equations all read this, so none of them has to know
which station comes next, or whose hours apply.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from flatout.spec.dates import Holidays
from flatout.spec.distributions import Time
from flatout.spec.hours import ALWAYS, Hours, merged
from flatout.spec.model import Kind, Model, Pool, Station

EVERY_TICKET = Kind(name="ticket", share=1.0)
"""The one kind of a model that names none."""
ALL_THAT_WAITS = 2**31 - 1
_PLURALS = (
    (r"person$", "people"),
    (r"(?<=[^aeiou])y$", "ies"),
    (r"(ss|x|ch|sh)$", r"\1es"),
    (r"s$", "s"),  # it was given in the plural
)


@dataclass(frozen=True)
class Route:
    """Where one kind goes. A position past the last station is the deploy."""

    first: int
    onward: tuple[int, ...]
    """From each station."""
    back: tuple[int, ...]
    """From each station, when it is sent back."""


class Visit(NamedTuple):
    """What a station does with one kind."""

    time: Time
    drop_chance: float
    rework_chance: float


def kinds_of(model: Model) -> tuple[Kind, ...]:
    return model.kinds or (EVERY_TICKET,)


def is_endless(model: Model) -> bool:
    """Whether some work comes as fast as it leaves, so that its demand is not a given."""
    return model.arrivals.backlog or any(kind.at_once is not None for kind in model.kinds)


def logs_sizes(model: Model) -> bool:
    return any(kind.has_own_sizes for kind in model.kinds)


def until_of(model: Model, kind: Kind) -> int:
    """A ticket of `at_once` makes room for the next on reaching this position, or any later one."""
    return model.station_names.index(kind.until) if kind.until else len(model.stations)


def interrupted_by(model: Model, index: int) -> list[int]:
    """The stations whose work this one may interrupt, the least urgent first."""
    stations, urgent = model.stations, model.stations[index]
    return [
        at
        for at in reversed(helping_order(model))
        if stations[at].interruptible is not None
        and stations[at].priority > urgent.priority
        and {*stations[at].pools} & {*urgent.pools}
    ]


def pools_of(model: Model) -> list[Pool]:
    """First each station's own servers, none if it uses shared ones, and then the shared pools."""
    own = (
        Pool(name=s.name, servers=s.servers or 0, hours=s.hours, cost=s.cost, role=s.role)
        for s in model.stations
    )
    return [*own, *model.pools]


def pools_serving(model: Model) -> list[tuple[int, ...]]:
    """For each station, positions in `pools_of`, in the order in which it asks them."""
    shared = {pool.name: at for at, pool in enumerate(model.pools, len(model.stations))}
    return [
        tuple(shared[name] for name in station.pools) or (index,)
        for index, station in enumerate(model.stations)
    ]


def helping_order(model: Model) -> list[int]:
    """The stations, in the order in which they get a server that they share."""
    return sorted(range(len(model.stations)), key=lambda at: (model.stations[at].priority, -at))


def routes_of(model: Model) -> list[Route]:
    """One for each of `kinds_of`."""
    return [_route(model, kind) for kind in kinds_of(model)]


def takes(station: Station, kind: Kind) -> bool:
    return not station.only or kind.name in station.only


def visit_of(station: Station, kind: Kind | None) -> Visit:
    usual = Visit(station.time, station.drop, station.rework.chance if station.rework else 0.0)
    own = station.by_kind.get(kind.name) if kind else None
    if own is None:
        return usual
    return Visit(
        own.time or usual.time,
        usual.drop_chance if own.drop is None else own.drop,
        own.rework.chance if own.rework else usual.rework_chance,
    )


def batch_size(station: Station) -> int:
    if station.batch:
        return station.batch.size
    return ALL_THAT_WAITS if station.departs else 1


def on_calendar(model: Model, hours: Hours | None, own: Holidays | None = None) -> Hours | None:
    """Hours or departures as the run sees them: from its time 0, and without the holidays."""
    if model.start is None or (hours is None and own is None):
        return hours
    holidays = [each for each in (model.holidays if hours else None, own) if each]
    days_off = [span for each in holidays for span in each.spans_from(model.start)]
    return (hours or ALWAYS).starting_on(model.start.weekday(), days_off)


def days_off(model: Model, from_us: int, to_us: int) -> list[tuple[int, int]]:
    """The parts of that time that are a holiday of the model's, or of any pool's."""
    holidays = [model.holidays, *(pool.holidays for pool in model.pools)]
    spans = merged(
        span for each in holidays if each and model.start for span in each.spans_from(model.start)
    )
    within = ((max(since, from_us), min(until, to_us)) for since, until in spans)
    return [(since, until) for since, until in within if since < until]


def called(role: str | None, count: float = 2) -> str:
    """What `count` servers are called: "reviewer", "reviewers", or without a role "servers"."""
    word = role or "server"
    if count == 1:
        return word
    for ending, plural in _PLURALS:
        if re.search(ending, word):
            return re.sub(ending, plural, word)
    return f"{word}s"


def limit_name(model: Model, stations: Sequence[int], shared: Sequence[int]) -> str:
    """A station, or some of `model.pools`, as a sentence names them: "the engineers in berlin"."""
    if not shared:
        station = model.stations[stations[0]]
        if not station.role or station.role.startswith(station.name):
            return station.name  # "the reviewers at review" would say no more
        return f"the {called(station.role)} at {station.name}"
    *others, last = (model.pools[at].name for at in shared)
    names = f"{', '.join(others)} and {last}" if others else last
    roles = {model.pools[at].role for at in shared}
    if len(roles) > 1 or None in roles:
        return f"the {names} {'pools' if others else 'pool'}"
    people = called(roles.pop())
    is_plain = is_known_by_role(model, [model.pools[at] for at in shared])
    return f"the {people}" if is_plain else f"the {people} in {names}"


def is_known_by_role(model: Model, pools: Sequence[Pool]) -> bool:
    """Whether "the engineers" would name these and nobody else."""
    role = pools[0].role
    alike = [pool for pool in pools_of(model) if role and pool.role == role]
    return alike == list(pools) or [pool.name for pool in pools] == [called(role)]


def _route(model: Model, kind: Kind) -> Route:
    stations, names = model.stations, model.station_names
    stops = [len(stations)]  # the first stop at or after each position, from the last backwards
    for at in reversed(range(len(stations))):
        stops.append(at if takes(stations[at], kind) and not stations[at].aside else stops[-1])
    stops.reverse()

    def back(at: int) -> int:
        rework = stations[at].rework
        target = names.index(rework.to) if rework else at
        return target if takes(stations[target], kind) else min(stops[target], at)

    return Route(stops[0], tuple(stops[1:]), tuple(map(back, range(len(stations)))))
