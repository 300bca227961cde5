"""A control for each value in a model. `Control` in contract.ts is the same type."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from flatout import Model
from flatout.spec.dates import Holidays
from flatout.spec.distributions import Shape, Time
from flatout.spec.durations import DAY, HOUR, MINUTE, SECOND
from flatout.spec.hours import Hours
from flatout.spec.model import Kind, OwnValues, Pool, Station
from flatout.spec.network import called, visit_of
from flatout.spec.settings import can_change, eras

WHOLE_RUN = -1

_UNITS = [(DAY, "days", "d"), (HOUR, "h", "h"), (MINUTE, "min", "m"), (SECOND, "s", "s")]
_POINTS = {
    Shape.LOGNORMAL: ("median", "p90"),
    Shape.UNIFORM: ("low", "high"),
    Shape.TRIANGULAR: ("low", "mode", "high"),
}


@dataclass(frozen=True)
class Control:
    path: str
    label: str
    value: float | None
    min: float
    max: float
    step: float = 1
    unit: str = ""
    divisor: float = 1
    suffix: str = ""
    unlimited: bool = False
    station: int = WHOLE_RUN
    group: str = "Run"
    text: str | None = None
    placeholder: str = ""
    options: Sequence[str] = ()
    ticked: Sequence[str] | None = None
    steps: list[tuple[int, float | None]] | None = None
    main: bool = False
    at_least: str | None = None
    at_most: str | None = None


def controls(model: Model, base: Model, seed: int) -> list[Control]:
    """Units and ranges come from `base`, so that they hold still under a moving slider."""
    frames = {control.path: control for control in _controls(base, model)}
    own = list(_controls(model, base))
    shown = {c.path: _within(frames.get(c.path, c), c) for c in own}
    steps: dict[str, dict[int, float | None]] = {p: {} for p in shown if can_change(model, p)}
    for at, era in eras(model):
        for control in own if era is model else _controls(era, base):
            if control.path in steps:
                steps[control.path][int(at)] = _within(shown[control.path], control).value
    for path, values in steps.items():
        shown[path] = replace(shown[path], steps=list(values.items()))
    return [*shown.values(), Control("seed", "Seed", seed, 0, max(100, seed), main=True)]


def _within(frame: Control, control: Control) -> Control:
    if control.value is None:
        return (
            control if control.text is not None else replace(frame, value=None, label=control.label)
        )
    lengths = {suffix: length for length, _, suffix in _UNITS} | {"": 1}
    value = float(f"{control.value * lengths[control.suffix] / lengths[frame.suffix]:.12g}")
    value = value if value == int(value) else float(f"{value:.4g}")
    least, most = min(frame.min, value), max(frame.max, value)
    return replace(frame, label=control.label, value=value, min=least, max=most)


def _controls(model: Model, other: Model) -> Iterator[Control]:
    """An optional number has a control if either model uses it, so that zero does not remove it."""
    arrivals = model.arrivals
    if arrivals.every:
        yield from _times("arrivals.every", "Arrival gap", arrivals.every)
    if arrivals.hours or other.arrivals.hours:
        yield _hours("arrivals.hours", "Arrival hours", arrivals.hours)
    wip_limit = _count("wip_limit", "WIP limit", model.wip_limit, 1, "tickets")
    yield replace(wip_limit, unlimited=not arrivals.backlog, max=max(wip_limit.max, 50), main=True)
    yield replace(_duration("horizon", "Horizon", model.horizon), main=True)
    if model.start or other.start:
        yield _text("start", "Start", str(model.start or ""), "no date")
        yield _holidays("holidays", model.holidays)
    for kind in model.kinds:
        twin_kind = next((each for each in other.kinds if each.name == kind.name), kind)
        yield from _own_arrivals(kind, twin_kind)
        yield from (replace(control, group="Kinds") for control in _kind(kind, model))
    for pool in model.pools:
        twin_pool = next((each for each in other.pools if each.name == pool.name), pool)
        yield from (replace(c, group=f"Pool {pool.name}") for c in _pool(pool, twin_pool))
    for index, (station, twin) in enumerate(zip(model.stations, other.stations, strict=True)):
        own = [*_station(station, twin, model.kinds), *_routing(station, twin, model)]
        if station.name in model.initial | other.initial:
            waiting = model.initial.get(station.name, 0)
            own.append(_count(f"initial.{station.name}", "Waiting at first", waiting, 0, "tickets"))
        yield from (replace(control, station=index, group=station.name) for control in own)


def _own_arrivals(kind: Kind, twin: Kind) -> Iterator[Control]:
    if kind.every:
        yield from _times(f"kinds.{kind.name}.every", f"Gap of {kind.name}", kind.every)
    if kind.hours or twin.hours:
        yield _hours(f"kinds.{kind.name}.hours", f"Arrival hours of {kind.name}", kind.hours)


def _kind(kind: Kind, model: Model) -> Iterator[Control]:
    name, path = kind.name, f"kinds.{kind.name}"
    if kind.share is not None:
        yield _factor(f"{path}.share", f"{name} share", kind.share, unit="", least=0)
    yield _factor(f"{path}.size", f"{name} size", kind.size)
    yield _priority(f"{path}.priority", f"{name} priority", kind.priority)
    if defects := kind.defects:
        chance = _chance(f"{path}.defects.chance", f"{name} defect chance", defects.chance)
        yield replace(chance, main=True)
        delays = _times(f"{path}.defects.after", f"Delay of {name} defects", defects.after)
        yield from _folded(delays)
        kinds = [each.name for each in model.kinds]
        yield _one_of(f"{path}.defects.kind", f"{name} defects return as", defects.kind, kinds)


def _pool(pool: Pool, twin: Pool) -> Iterator[Control]:
    path = f"pools.{pool.name}"
    yield _servers(path, pool)
    if pool.hours or twin.hours:
        yield _hours(f"{path}.hours", "Hours", pool.hours)
    if pool.holidays or twin.holidays:
        yield _holidays(f"{path}.holidays", pool.holidays)
    yield from _cost_and_role(path, pool, twin)


def _station(station: Station, twin: Station, kinds: Sequence[Kind]) -> Iterator[Control]:
    name, rework = station.name, station.rework
    if not (station.pools or (station.delay and twin.delay)):
        yield _servers(name, station)
    yield from _times(f"{name}.time", "Time", station.time)
    if station.hours or twin.hours:
        yield _hours(f"{name}.hours", "Hours", station.hours)
    if station.departs or twin.departs:
        yield replace(
            _hours(f"{name}.departs", "Departures", station.departs, "at once"), main=True
        )
    if rework:
        yield replace(_chance(f"{name}.rework.chance", "Rework chance", rework.chance), main=True)
        if rework.effort != 1 or (twin.rework and twin.rework.effort != 1):
            yield _factor(f"{name}.rework.effort", "Rework effort", rework.effort)
        if rework.limit is not None:
            yield _count(f"{name}.rework.limit", "Rework limit", rework.limit, unit="times")
    if station.drop or twin.drop:
        yield _chance(f"{name}.drop", "Drop chance", station.drop)
    if station.batch:
        size = _count(f"{name}.batch.size", "Batch size", station.batch.size, 1, "tickets")
        yield replace(size, main=True)
    if station.patience:
        yield from _folded(_times(f"{name}.patience", "Patience", station.patience))
    for kind in kinds:
        yield from _folded(_own_values(station, twin, kind))
    yield from _cost_and_role(name, station, twin)


def _own_values(station: Station, twin: Station, kind: Kind) -> Iterator[Control]:
    path, visit = f"{station.name}.by_kind.{kind.name}", visit_of(station, kind)
    given = [each.by_kind.get(kind.name, OwnValues()) for each in (station, twin)]
    if any(own.time for own in given):
        yield from _times(f"{path}.time", f"Time for {kind.name}", visit.time)
    if station.rework and any(own.rework for own in given):
        yield _chance(
            f"{path}.rework.chance", f"Rework chance for {kind.name}", visit.rework_chance
        )
    if any(own.drop is not None for own in given):
        yield _chance(f"{path}.drop", f"Drop chance for {kind.name}", visit.drop_chance)


def _routing(station: Station, twin: Station, model: Model) -> Iterator[Control]:
    """Who comes to the station, who serves them, and in which order."""
    name, kinds = station.name, [kind.name for kind in model.kinds]
    if len(kinds) > 1:
        yield _some_of(f"{name}.only", "Visited by", station.only or kinds, kinds)
    if station.aside or twin.aside:
        is_aside = str(station.aside).lower()
        yield _one_of(f"{name}.aside", "Aside, off the line", is_aside, ("true", "false"))
    if station.pools:
        yield _some_of(f"{name}.pools", "Pools", station.pools, [pool.name for pool in model.pools])
        yield _priority(f"{name}.priority", "Priority", station.priority)
    if station.order != "oldest" or twin.order != "oldest":
        yield _one_of(f"{name}.order", "Served next", station.order, ("oldest", "newest", "random"))


def _servers(path: str, staff: Station | Pool) -> Control:
    word = called(staff.role)
    servers = None if staff.servers == "unlimited" else staff.servers
    count = _count(f"{path}.servers", word[0].upper() + word[1:], servers)
    return replace(count, unlimited=True, main=True)


def _cost_and_role(path: str, staff: Station | Pool, twin: Station | Pool) -> Iterator[Control]:
    for key, label in (("per_server_hour", "Cost on duty"), ("per_busy_hour", "Cost when busy")):
        price = getattr(staff.cost, key, 0)
        if price or getattr(twin.cost, key, 0):
            yield _factor(f"{path}.cost.{key}", label, price, unit="/h", least=0)
    if staff.role or twin.role:
        yield _text(f"{path}.role", "Role", staff.role or "", called(None, 1))


def _folded(controls: Iterator[Control]) -> Iterator[Control]:
    return (replace(control, main=False) for control in controls)


def _priority(path: str, label: str, priority: int) -> Control:
    return Control(path, label, priority, -5, 5)


def _hours(path: str, label: str, hours: Hours | None, without: str = "always") -> Control:
    return _text(path, label, "; ".join(hours.texts) if hours else "", without)


def _holidays(path: str, holidays: Holidays | None) -> Control:
    return _text(path, "Holidays", "; ".join(holidays.to_data()) if holidays else "", "none")


def _text(path: str, label: str, text: str, placeholder: str = "") -> Control:
    return Control(path, label, None, 0, 0, text=text, placeholder=placeholder)


def _one_of(path: str, label: str, chosen: str, options: Sequence[str]) -> Control:
    return replace(_text(path, label, chosen), options=options)


def _some_of(path: str, label: str, ticked: Sequence[str], options: Sequence[str]) -> Control:
    return replace(_text(path, label, ""), options=options, ticked=ticked)


def _times(path: str, label: str, time: Time) -> Iterator[Control]:
    if time.shape in _POINTS:
        paths = [None, *(f"{path}.{point}" for point in _POINTS[time.shape]), None]
        for at, point in enumerate(_POINTS[time.shape]):
            control = _duration(f"{path}.{point}", f"{label}, {point}", time.durations[at])
            is_main = point in ("median", "mode") or time.shape is Shape.UNIFORM
            yield replace(control, main=is_main, at_least=paths[at], at_most=paths[at + 2])
    else:
        shown = label if time.shape is Shape.FIXED else f"Mean {label[0].lower()}{label[1:]}"
        yield replace(_duration(f"{path}.mean", shown, time.mean_us), main=True)


def _duration(path: str, label: str, length_us: float) -> Control:
    fitting = (unit for unit in _UNITS if length_us >= 3 * unit[0])
    length, unit, suffix = next(fitting, _UNITS[-1])
    control = _factor(path, label, length_us / length, unit)
    step = min(control.step, 1) if control.max <= 500 else control.step
    return replace(control, suffix=suffix, step=step, min=step)


def _factor(path: str, label: str, value: float, unit: str = "×", least: int = 1) -> Control:
    """A slider up to about four times `value`, in round steps; it starts `least` steps above 0."""
    step = 10.0 ** math.floor(math.log10((value or 1) / 2.5))
    return Control(
        path, label, value, least * step, math.ceil((value or 1) * 4 / step) * step, step, unit
    )


def _count(path: str, label: str, value: int | None, least: int = 0, unit: str = "") -> Control:
    return Control(path, label, value, least, max(12, 3 * (value or 0)), unit=unit)


def _chance(path: str, label: str, chance: float) -> Control:
    return Control(path, label, chance * 100, 0, 95, unit="%", divisor=100)
