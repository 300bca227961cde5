"""A plan as a flat list of numbers that doubles hold exactly. The kernel's plan.rs reads it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TypeVar

from flatout.engines.plan import (
    DoorParameters,
    KindParameters,
    KindPlan,
    Plan,
    PlannedChange,
    StationParameters,
    StationPlan,
)
from flatout.spec.distributions import Time
from flatout.spec.hours import Hours
from flatout.spec.network import Visit
from flatout.spec.sizes import millionths

Words = list[float]
T = TypeVar("T")

_ORDERS = ("oldest", "newest", "random")


def listed(items: Sequence[Iterable[float]]) -> Words:
    return [len(items), *(word for item in items for word in item)]


def plan_words(plan: Plan) -> Words:
    ranks = sorted({kind.priority for kind in plan.kinds})
    return [
        plan.horizon_us,
        *_keys(plan.gap_key, plan.kind_key, plan.defect_key, plan.after_key, plan.size_key),
        plan.logs_sizes,
        *_door(plan.door),
        plan.backlog,
        *_hours(plan.arrival_hours),
        *_numbers(plan.mix),
        *listed([[pool.servers, *_hours(pool.hours)] for pool in plan.pools]),
        *listed([_station(station) for station in plan.stations]),
        *_numbers(plan.helping_order),
        *listed([_kind(kind, ranks.index(kind.priority)) for kind in plan.kinds]),
        *change_words(plan.changes),
    ]


def change_words(changes: Sequence[PlannedChange]) -> Words:
    def words(change: PlannedChange) -> Words:
        return [
            change.at_us,
            *_door(change.door),
            *_some_of(change.stations, _station_parameters),
            *listed(list(change.servers.items())),
            *_some_of(change.kinds, _kind_parameters),
        ]

    return listed([words(change) for change in changes])


def _numbers(numbers: Sequence[float]) -> Words:
    return [len(numbers), *numbers]


def _optional(item: T | None, words: Callable[[T], Words]) -> Words:
    return [0] if item is None else [1, *words(item)]


def _maybe(number: float | None) -> Words:
    return [0] if number is None else [1, number]


def _some_of(items: Mapping[int, T], words: Callable[[T], Words]) -> Words:
    return listed([[index, *words(item)] for index, item in items.items()])


def _keys(*keys: int) -> Words:
    return [half for key in keys for half in (key & 0xFFFFFFFF, key >> 32)]


def _time(time: Time) -> Words:
    return [time.shape, *_numbers(time.parameters)]


def _hours(hours: Hours | None) -> Words:
    return [*listed(hours.spans), *listed(hours.days_off)] if hours else [0, 0]


def _door(parameters: DoorParameters) -> Words:
    return [*_optional(parameters.gap, _time), parameters.wip_limit]


def _visit(visit: Visit) -> Words:
    return [*_time(visit.time), visit.drop_chance, visit.rework_chance]


def _station_parameters(parameters: StationParameters) -> Words:
    kinds = range(max(parameters.by_kind, default=-1) + 1)
    by_kind = listed([_optional(parameters.by_kind.get(kind), _visit) for kind in kinds])
    patience, per_deploy = _optional(parameters.patience, _time), _maybe(parameters.per_deploy)
    return [*_visit(parameters.visit), *by_kind, *patience, *per_deploy]


def _kind_parameters(parameters: KindParameters) -> Words:
    gap, after = (_optional(time, _time) for time in (parameters.gap, parameters.defect_after))
    size = [parameters.size, *_optional(parameters.size.drawn, _time)]
    cap = millionths(parameters.max_size or 0)
    return [*gap, parameters.defect_chance, *after, *_maybe(parameters.at_once), *size, cap]


def _station(station: StationPlan) -> Words:
    return [
        *_keys(station.time_key, station.drop_key, station.rework_key),
        *_keys(station.order_key, station.patience_key),
        *_station_parameters(station.parameters),
        *_numbers(station.pools),
        *_hours(station.departs),
        _ORDERS.index(station.order),
        station.size_power,
        *_maybe(station.same_as),
        *_maybe(station.pick_up_us),
        *_numbers(station.interrupts),
        station.prices_visits,
        station.batch,
        station.sized_rework,
        station.rework_effort,
        station.rework_limit,
        station.initial,
        *_numbers(station.initial_mix),
    ]


def _kind(kind: KindPlan, rank: int) -> Words:
    return [
        *_keys(kind.identity_key),
        rank,
        kind.route.first,
        *(stop for pair in zip(kind.route.onward, kind.route.back, strict=True) for stop in pair),
        kind.until,
        *_kind_parameters(kind.parameters),
        *_hours(kind.hours),
        kind.defect_kind,
        kind.sized_defects,
    ]
