"""The traffic equations: how often a ticket visits each station, and what each can pass.

They describe a usual week in the long run, so they see no holidays, and no ticket giving up.
Nor do they see the work of `at_once`, conflicts or interruptions, so with those a load is a floor.
"""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from flatout.spec import network
from flatout.spec.distributions import Time
from flatout.spec.durations import WEEK
from flatout.spec.features import unknown_to
from flatout.spec.hours import ALWAYS, Hours
from flatout.spec.keys import Reader
from flatout.spec.model import Arrivals, Kind, Model, Pool, Rework, Station
from flatout.spec.remembering import by_parts
from flatout.spec.settings import eras
from flatout.spec.sharing import groups
from flatout.spec.sizes import pieces_of, to_power

# A loop that never ends would make the equations singular.
_ALMOST_CERTAIN = 1 - 1e-12
_SIZE_CLASSES = 16


class Limit(NamedTuple):
    """A station's own servers, or shared pools and the stations that fill them."""

    stations: tuple[int, ...]
    pools: tuple[int, ...]
    """Positions in `model.pools`. None, if the limit is the station's own."""
    capacity_per_us: float


@dataclass(frozen=True)
class Traffic:
    """For one ticket let in, defects among them, at each station."""

    visits: list[float]
    work_us: list[float]
    capacity_per_us: list[float]
    """How many such tickets the station can pass, while its pools do their other work too."""
    sent_back: list[float]
    passed_on: list[float]
    """Or passed by. The last of these is the chance that the ticket deploys."""
    limits: list[Limit]
    """In the stations' order."""
    mix: list[float]
    """Each kind's share of the tickets."""

    @property
    def tightest(self) -> Limit:
        least = min(self.capacity_per_us)
        return next(each for each in self.limits if each.capacity_per_us * (1 - 1e-9) <= least)


@by_parts
def demand_per_us(model: Model) -> float:
    """New tickets of every kind, with the defects that they bring if all of them get through."""
    if model.arrivals.backlog:
        return math.inf
    weights = _arriving(model)
    own = sum(_rate(kind.every, kind.hours) for kind in model.kinds)
    tickets = sum(_in_pieces(model, _with_defects(model, weights))) / sum(weights)
    return (_rate(model.arrivals.every, model.arrivals.hours) + own) * tickets


@by_parts
def share_not_defects(model: Model) -> float:
    """Of all tickets, in the long run."""
    weights = _arriving(model)
    return sum(_in_pieces(model, weights)) / sum(_in_pieces(model, _with_defects(model, weights)))


@by_parts
def traffic(model: Model) -> Traffic:
    return _traffic(model, _with_defects(model, _arriving(model)))


def traffic_of_kind(model: Model, kind: Kind) -> Traffic:
    """If it had the line to itself."""
    known = _traffic_by_kind(model)
    if kind.name not in known:
        known[kind.name] = _traffic(model, [float(each is kind) for each in model.kinds])
    return known[kind.name]


@by_parts
def _traffic_by_kind(_: Model) -> dict[str, Traffic]:
    return {}


def _traffic(model: Model, wholes: list[float]) -> Traffic:
    """`wholes` is in proportion to each kind's tickets, before a cap on size splits them."""
    weights = _in_pieces(model, wholes)
    is_linear = all(s.sized in (0, 1) and not (s.rework and s.rework.sized) for s in model.stations)
    alike: defaultdict[tuple[object, ...], list[tuple[Kind, float, float]]] = defaultdict(list)
    journeys = {}
    for kind, whole, route in zip(
        network.kinds_of(model), wholes, network.routes_of(model), strict=True
    ):
        times = [network.visit_of(station, kind).time.mean_us for station in model.stations]
        for size, tickets in _size_classes(kind, is_linear=is_linear) if whole else ():
            journey = _journey(model, kind, route, size)
            key: tuple[object, ...] = (journey, is_linear or size, *times)
            alike[key].append((kind, size, whole * tickets))
            journeys[key] = journey
    totals = np.zeros((4, len(model.stations)))
    for key, members in alike.items():
        weight = sum(each for *_, each in members)
        size = sum(own * each for _, own, each in members) / weight
        totals += np.array(_flows(model, journeys[key], members[0][0], size)) * (
            weight / sum(weights)
        )
    visits, work_us, sent_back, passed_on = totals.tolist()
    limits = sorted(_limits(model, visits, work_us))
    capacity = [math.inf] * len(visits)
    for limit in limits:
        for index in limit.stations:
            capacity[index] = min(capacity[index], limit.capacity_per_us)
    mix = [weight / sum(weights) for weight in weights]
    return Traffic(visits, work_us, capacity, sent_back, passed_on, limits, mix)


def final_era(model: Model) -> Model:
    """The model in force at its horizon."""
    *_, last = (era for at, era in eras(model) if at < model.horizon)
    return last


def outgrows_capacity(model: Model) -> bool:
    """Whether, as the model ends, more work is sure to arrive than some station can pass."""
    return outgrown_limit(model) is not None


def outgrown_limit(model: Model) -> Limit | None:
    """The tightest, if it is outgrown even when every ticket that can give up does so at once."""
    last = final_era(model)
    if last.arrivals.backlog:
        return None
    least = _without_patience(last)
    flow = traffic(least)
    return flow.tightest if demand_per_us(least) >= min(flow.capacity_per_us) else None


def _without_patience(model: Model) -> Model:
    if not any(station.patience for station in model.stations):
        return model
    stations = tuple(
        Station(name=s.name, servers="unlimited", time=s.time, drop=1, only=s.only, aside=s.aside)
        if s.patience
        else s
        for s in model.stations
    )
    return msgspec.structs.replace(model, stations=stations)


def outgrows_wip_limit(model: Model) -> bool:
    """By Little's law, whether the work alone keeps more tickets open than the limit allows."""
    if model.wip_limit is None or model.arrivals.backlog or any(s.patience for s in model.stations):
        return False
    return demand_per_us(model) * sum(traffic(model).work_us) > model.wip_limit


def may_hide_overload(model: Model) -> bool:
    """Whether only runs can show that the backlog grows, because the equations are too kind."""
    last = final_era(model)
    return not last.arrivals.backlog and (
        last.wip_limit is not None
        or bool(unknown_to(last, Reader.THEORY))
        or any(s.batch or s.departs or s.pools or s.patience for s in last.stations)
    )


def has_failing_batches(station: Station) -> bool:
    return bool(station.batch) and sends_back(station)


def may_fall_behind(model: Model, index: int) -> bool:
    """Whether the station's queue can grow for ever though the equations do not say so."""
    station = model.stations[index]
    if station.patience:
        return False
    if unknown_to(model, Reader.THEORY):
        return True
    if index >= stations_that_see_all_demand(model) or has_failing_batches(station):
        return True
    # A train that is still out, or whose server is busy elsewhere, misses its departure.
    if station.departs and (station.batch or station.pools or sends_back(station)):
        return True
    # The equations cannot say how much of a pool such neighbours take.
    is_crowded = any(each.pools and (each.patience or each.departs) for each in model.stations)
    return bool(station.pools) and (is_crowded or shares_unevenly(model))


def shares_unevenly(model: Model) -> bool:
    """Servers who take work as it comes may leave the one station that only they can serve."""
    return len({frozenset(station.pools) for station in model.stations if station.pools}) > 1


def stations_that_see_all_demand(model: Model) -> int:
    """How many, from the first, get the same work however many tickets give up waiting."""
    impatient = [index for index, station in enumerate(model.stations) if station.patience]
    if not impatient:
        return len(model.stations)
    if any(kind.defects for kind in model.kinds):
        return 0
    return sum(last_feeder(model, index) < impatient[0] for index in range(impatient[0]))


def arrivals_on_days_off(model: Model, from_us: int, to_us: int) -> float:
    """How many tickets are expected while some or all of the servers are on holiday."""
    spans = np.array(network.days_off(model, from_us, to_us), dtype=np.int64).reshape(-1, 2)
    total = 0.0
    streams: list[Arrivals | Kind] = [model.arrivals, *model.kinds]
    for stream in streams:
        if stream.every:
            hours = network.on_calendar(model, stream.hours) or ALWAYS
            total += int(np.diff(hours.duty_before(spans)).sum()) / max(stream.every.mean_us, 1)
    return total


def _rate(every: Time | None, hours: Hours | None) -> float:
    return (hours or ALWAYS).weekly_us / WEEK / max(every.mean_us, 1) if every else 0.0


def _arriving(model: Model) -> list[float]:
    """In proportion to each kind's arrivals. Beside an endless backlog, no others count."""
    shares = [kind.share or 0.0 for kind in network.kinds_of(model)]
    if not any(shares) and not any(kind.every for kind in model.kinds):
        return [0.0 if kind.at_once is None else kind.at_once or 1.0 for kind in model.kinds]
    if model.arrivals.backlog or not any(kind.every for kind in model.kinds):
        return shares
    each_share = _rate(model.arrivals.every, model.arrivals.hours) / (sum(shares) or 1)
    pairs = zip(model.kinds, shares, strict=True)
    return [share * each_share + _rate(kind.every, kind.hours) for kind, share in pairs]


def _with_defects(model: Model, arriving: list[float]) -> list[float]:
    if not any(kind.defects for kind in model.kinds):
        return arriving
    names = [kind.name for kind in model.kinds]
    brings = np.zeros((len(names), len(names)))
    for index, (kind, route) in enumerate(zip(model.kinds, network.routes_of(model), strict=True)):
        for size, tickets in _size_classes(kind) if kind.defects else ():
            assert kind.defects is not None
            chance = kind.defects.chance
            chance = 1 - (1 - chance) ** size if kind.defects.sized else chance
            deploys = min(_flows(model, _journey(model, kind, route, size), kind, 1)[-1][-1], 1)
            brings[names.index(kind.defects.kind), index] += chance * deploys * tickets
    if any(kind.max_size for kind in model.kinds):
        # Pieces can each bring a defect, and so multiply for ever. Some generations stand for that.
        generations = [np.linalg.matrix_power(brings, n) @ arriving for n in range(8)]
        return [float(weight) for weight in np.sum(generations, axis=0)]
    solved = np.linalg.solve(np.eye(len(names)) - brings, arriving)
    return [max(weight, 0.0) for weight in solved.tolist()]


class _Exit(NamedTuple):
    drop: float
    rework: float
    rework_limit: int | None


class _Journey(NamedTuple):
    route: network.Route
    exits: tuple[_Exit, ...]


def _journey(model: Model, kind: Kind, route: network.Route, size: float) -> _Journey:
    def exit_of(station: Station) -> _Exit:
        _, drop, rework = network.visit_of(station, kind)
        if station.rework and station.rework.sized:
            rework = 1 - (1 - rework) ** size
        return _Exit(drop, rework, station.rework.limit if station.rework else None)

    return _Journey(route, tuple(map(exit_of, model.stations)))


def _size_classes(kind: Kind, *, is_linear: bool = False) -> list[tuple[float, float]]:
    """Sizes that stand for the kind's, each with how many such tickets one arrival makes."""
    wholes = [float(kind.size)]
    if kind.size.drawn and (kind.max_size or not is_linear):
        wholes = [kind.size.at((at + 0.5) / _SIZE_CLASSES) for at in range(_SIZE_CLASSES)]
    pieces = [pieces_of(size, kind.max_size) for size in wholes]
    return [(size / n, n / len(wholes)) for size, n in zip(wholes, pieces, strict=True)]


def _in_pieces(model: Model, wholes: list[float]) -> list[float]:
    return [
        whole * sum(tickets for _, tickets in _size_classes(kind)) if kind.max_size else whole
        for kind, whole in zip(network.kinds_of(model), wholes, strict=True)
    ]


def _flows(model: Model, journey: _Journey, kind: Kind, size: float) -> list[list[float]]:
    """For one ticket of a kind: its visits, its work, and how often it goes back and on."""
    visits, back, onward = _routing(journey)
    route = journey.route
    sent_back = [visit * chance for visit, chance in zip(visits, back, strict=True)]
    passes = visits.copy()
    passed_on = [float(index < route.first) for index in range(len(visits))]
    for index, station in enumerate(model.stations):
        if station.rework:
            passes[route.back[index]] += sent_back[index] * (station.rework.effort - 1)
        for passed in range(index, route.onward[index]):
            passed_on[passed] += visits[index] * onward[index]
    work_us = [
        weight * max(network.visit_of(s, kind).time.mean_us, 1) * to_power(size, s.sized)
        for s, weight in zip(model.stations, passes, strict=True)
    ]
    return [visits, work_us, sent_back, passed_on]


@lru_cache(maxsize=128)  # a model may have thousands of changes that leave its routes alone
def _routing(journey: _Journey) -> tuple[list[float], list[float], list[float]]:
    """The visits, and the chances that one ends in rework, and in moving on."""
    route, exits = journey
    back = [(1 - each.drop) * each.rework for each in exits]
    onward = [1 - each.drop - fails for each, fails in zip(exits, back, strict=True)]
    routing = np.zeros((len(exits), len(exits)))
    for index, (forward, target) in enumerate(zip(route.onward, route.back, strict=True)):
        routing[target, index] = back[index]
        if forward < len(exits):
            routing[forward, index] = onward[index]
    for index, (each, target) in enumerate(zip(exits, route.back, strict=True)):
        if each.rework_limit is not None:
            # Exact unless another limit shares the loop: its count is then taken as a chance.
            routing[target, index] = 0
            fails_again = back[index] * _visits_from(target, routing)[index]
            back[index] *= _share_sent_back(fails_again, each.rework_limit)
            routing[target, index] = back[index]
    return _visits_from(route.first, routing), back, onward


def _visits_from(start: int, routing: NDArray[np.float64]) -> list[float]:
    identity = np.eye(len(routing))
    solved = np.linalg.solve(identity - routing * _ALMOST_CERTAIN, identity[start])
    return [max(visits, 0.0) for visits in solved.tolist()]


def _share_sent_back(fails_again: float, limit: int) -> float:
    """Of all failures at a station, those within its limit."""
    if fails_again > 1 - 1e-9:
        return limit / (limit + 1)
    return (1 - fails_again**limit) / (1 - fails_again ** (limit + 1))


def _limits(model: Model, visits: list[float], work_us: list[float]) -> Iterator[Limit]:
    """Every batch is taken to be full, and shared work to go wherever it evens the load."""
    pools, serving = network.pools_of(model), network.pools_serving(model)
    shared_work = {}
    for index, station in enumerate(model.stations):
        own, batch = [pools[at] for at in serving[index]], network.batch_size(station)
        capacity = math.inf
        if work_us[index] > 0 and all(pool.servers != "unlimited" for pool in own):
            if station.departs:
                capacity = _seats_per_us(station, own) / visits[index]
            elif not station.pools:
                capacity = supply_of(own[0]) * batch / work_us[index]
            if station.pools and batch < network.ALL_THAT_WAITS:
                shared_work[index] = work_us[index] / batch
            elif station.departs and station.batch:
                capacity = min(capacity, supply_of(own[0]) * batch / work_us[index])
        if index not in shared_work or station.departs:
            yield Limit((index,), (), capacity)
    if shared_work:
        supply = {
            at: supply_of(pool) for at, pool in enumerate(pools) if pool.servers != "unlimited"
        }
        for stations, used, capacity in groups(shared_work, serving, supply):
            yield Limit(tuple(stations), tuple(at - len(model.stations) for at in used), capacity)


def supply_of(pool: Pool) -> float:
    """The servers on duty, on average, of a pool that is not unlimited."""
    return int(pool.servers) * ((pool.hours or ALWAYS).weekly_us / WEEK)


def _seats_per_us(station: Station, pools: list[Pool]) -> float:
    assert station.departs is not None
    trains = sum(int(pool.servers) * station.departs.count_within(pool.hours) for pool in pools)
    return trains * (station.batch.size if station.batch else math.inf) / WEEK if trains else 0.0


def last_feeder(model: Model, index: int) -> int:
    """The furthest station from which rework can lead back to station `index`."""
    return last_feeders(model)[index]


def last_feeders(model: Model) -> tuple[int, ...]:
    loops = tuple(station.rework if sends_back(station) else None for station in model.stations)
    return _last_feeders(model.station_names, loops)


def sends_back(station: Station) -> bool:
    """Whether any kind has a chance of rework there."""
    reworks = (station.rework, *(own.rework for own in station.by_kind.values()))
    goes_stale = bool(station.rework and station.rework.per_deploy)
    return goes_stale or any(rework and rework.chance for rework in reworks)


@lru_cache(maxsize=16)
def _last_feeders(names: tuple[str, ...], loops: tuple[Rework | None, ...]) -> tuple[int, ...]:
    lasts = list(range(len(names)))
    for later, rework in enumerate(loops):
        if rework:
            target = names.index(rework.to)
            lasts = [later if target <= last < later else last for last in lasts]
    return tuple(lasts)
