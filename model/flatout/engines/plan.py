"""A model compiled to numbers: no names, units or settings. Every engine runs a plan."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

from flatout.engines.draws import stream_key
from flatout.spec import network
from flatout.spec.distributions import Time
from flatout.spec.hours import Hours
from flatout.spec.model import Kind, Model, Order, Pool, Station
from flatout.spec.network import Route, Visit
from flatout.spec.settings import eras
from flatout.spec.sizes import Size

UNLIMITED = 2**31 - 1


@dataclass(frozen=True)
class StationParameters:
    """What a change can set at a station."""

    visit: Visit
    by_kind: dict[int, Visit]
    """For the kinds that have values of their own."""
    patience: Time | None
    per_deploy: float | None


@dataclass(frozen=True)
class KindParameters:
    """What a change can set for a kind."""

    gap: Time | None
    """Between its own arrivals, if it has any."""
    defect_chance: float
    defect_after: Time | None
    at_once: int | None
    size: Size
    max_size: float | None


@dataclass(frozen=True)
class DoorParameters:
    """What a change can set at the door."""

    gap: Time | None
    """Between the arrivals that kinds share, if there are any."""
    wip_limit: int


@dataclass(frozen=True)
class PoolPlan:
    servers: int
    hours: Hours | None


@dataclass(frozen=True)
class StationPlan:
    time_key: int
    drop_key: int
    rework_key: int
    order_key: int
    patience_key: int
    parameters: StationParameters
    pools: tuple[int, ...]
    departs: Hours | None
    order: Order
    size_power: float
    """0 if sizes make no difference to the time."""
    same_as: int | None
    pick_up_us: int | None
    """What an interruption adds to the work, if it can be interrupted."""
    interrupts: list[int]
    """The stations whose work this one may interrupt, the least urgent first."""
    prices_visits: bool
    batch: int
    sized_rework: bool
    rework_effort: float
    rework_limit: int
    initial: int
    initial_mix: list[float]
    """Like `Plan.mix`, for the tickets that are here at the start."""


@dataclass(frozen=True)
class KindPlan:
    identity_key: int
    """Its own nth arrival draws as ticket `identity_key + n`."""
    priority: int
    route: Route
    until: int
    """One of `at_once` makes room for the next on reaching this position, or any later one."""
    parameters: KindParameters
    hours: Hours | None
    defect_kind: int
    sized_defects: bool


@dataclass(frozen=True)
class PlannedChange:
    """Of stations, pools and kinds it has only those that may differ from before."""

    at_us: int
    door: DoorParameters
    stations: dict[int, StationParameters]
    servers: dict[int, int]
    kinds: dict[int, KindParameters]


@dataclass(frozen=True)
class Plan:
    horizon_us: int
    gap_key: int
    kind_key: int
    defect_key: int
    after_key: int
    size_key: int
    logs_sizes: bool
    door: DoorParameters
    backlog: bool
    arrival_hours: Hours | None
    mix: list[float]
    """A shared arrival is of the first kind whose bound its uniform is below."""
    kinds: list[KindPlan]
    pools: list[PoolPlan]
    """Each station's own, and then those that are shared."""
    stations: list[StationPlan]
    helping_order: list[int]
    changes: list[PlannedChange]
    """In time order."""


def compile_plan(model: Model) -> Plan:
    kinds = network.kinds_of(model)
    routes, serving = network.routes_of(model), network.pools_serving(model)
    return Plan(
        horizon_us=int(model.horizon),
        gap_key=stream_key("gap"),
        kind_key=stream_key("kind"),
        defect_key=stream_key("defect"),
        after_key=stream_key("after"),
        size_key=stream_key("size"),
        logs_sizes=network.logs_sizes(model),
        door=_door(model),
        backlog=model.arrivals.backlog,
        arrival_hours=network.on_calendar(model, model.arrivals.hours),
        mix=_bounds([kind.share or 0 for kind in kinds]),
        kinds=[_kind(model, *pair) for pair in zip(kinds, routes, strict=True)],
        pools=[
            PoolPlan(_servers(pool), network.on_calendar(model, pool.hours, pool.holidays))
            for pool in network.pools_of(model)
        ],
        stations=[_station(model, *pair) for pair in enumerate(serving)],
        helping_order=network.helping_order(model),
        changes=[
            _change(int(at), before, after)
            for (_, before), (at, after) in pairwise(eras(model))
            if at < model.horizon
        ],
    )


def _door(model: Model) -> DoorParameters:
    return DoorParameters(model.arrivals.every, model.wip_limit or UNLIMITED)


def _servers(pool: Pool | Station) -> int:
    return UNLIMITED if pool.servers == "unlimited" else pool.servers or 0


def _station_parameters(model: Model, station: Station) -> StationParameters:
    own = ((at, kind) for at, kind in enumerate(model.kinds) if kind.name in station.by_kind)
    by_kind = {at: network.visit_of(station, kind) for at, kind in own}
    per_deploy = station.rework.per_deploy if station.rework else None
    return StationParameters(network.visit_of(station, None), by_kind, station.patience, per_deploy)


def _kind_parameters(kind: Kind) -> KindParameters:
    chance, after = (kind.defects.chance, kind.defects.after) if kind.defects else (0.0, None)
    return KindParameters(kind.every, chance, after, kind.at_once, kind.size, kind.max_size)


def _change(at_us: int, before: Model, after: Model) -> PlannedChange:
    def turned(old: Sequence[object], new: Sequence[object]) -> list[int]:
        return [at for at, part in enumerate(new) if part is not old[at]]

    staffed: list[Station | Pool] = [*after.stations, *after.pools]
    return PlannedChange(
        at_us,
        _door(after),
        {
            at: _station_parameters(after, after.stations[at])
            for at in turned(before.stations, after.stations)
        },
        {at: _servers(staffed[at]) for at in turned([*before.stations, *before.pools], staffed)},
        {at: _kind_parameters(after.kinds[at]) for at in turned(before.kinds, after.kinds)},
    )


def _bounds(shares: list[float]) -> list[float]:
    # Not sum(), whose rounding differs between Python versions.
    running = list(accumulate(shares))
    return [share / running[-1] if running[-1] else 1.0 for share in running]


def _kind(model: Model, kind: Kind, route: Route) -> KindPlan:
    names = [each.name for each in model.kinds]
    return KindPlan(
        identity_key=stream_key("kind", kind.name),
        priority=kind.priority,
        route=route,
        until=network.until_of(model, kind),
        parameters=_kind_parameters(kind),
        hours=network.on_calendar(model, kind.hours),
        defect_kind=names.index(kind.defects.kind) if kind.defects else 0,
        sized_defects=bool(kind.defects and kind.defects.sized),
    )


def _initial_mix(model: Model, station: Station) -> list[float]:
    """By share among the kinds that the station takes; without shares, they are equally likely."""
    taken = [kind if network.takes(station, kind) else None for kind in network.kinds_of(model)]
    by_share = [(kind.share or 0.0) if kind else 0.0 for kind in taken]
    with_arrivals = [float(bool(kind and kind.has_own_arrivals)) for kind in taken]
    return _bounds(next(filter(any, (by_share, with_arrivals, [float(bool(k)) for k in taken]))))


def _station(model: Model, index: int, pools: tuple[int, ...]) -> StationPlan:
    station = model.stations[index]
    rework = station.rework
    return StationPlan(
        time_key=stream_key("time", station.name),
        drop_key=stream_key("drop", station.name),
        rework_key=stream_key("rework", station.name),
        order_key=stream_key("order", station.name),
        patience_key=stream_key("patience", station.name),
        parameters=_station_parameters(model, station),
        pools=pools,
        departs=network.on_calendar(model, station.departs),
        order=station.order,
        size_power=float(station.sized),
        same_as=model.station_names.index(station.same_as) if station.same_as else None,
        pick_up_us=station.interruptible,
        interrupts=network.interrupted_by(model, index),
        prices_visits=bool(station.cost and station.cost.per_visit),
        batch=network.batch_size(station),
        sized_rework=bool(rework and rework.sized),
        rework_effort=rework.effort if rework else 1.0,
        rework_limit=UNLIMITED if rework is None or rework.limit is None else rework.limit,
        initial=model.initial.get(station.name, 0),
        initial_mix=_initial_mix(model, station),
    )
