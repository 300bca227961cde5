"""What can be changed about agents that make work: their number, their sizes and their calls."""

from collections.abc import Iterator
from functools import partial
from math import inf
from typing import NamedTuple

from flatout.experiments.levers.inputs import Inputs, Unit, as_text, makers_name
from flatout.experiments.levers.overrides import held
from flatout.spec import network
from flatout.spec.durations import MINUTE, Duration
from flatout.spec.model import Kind, Model, Station
from flatout.spec.traffic import final_era

_USUAL_INTERRUPTION = Duration(10 * MINUTE)
_STEP = 0.25


class Change(NamedTuple):
    key: str
    label: str
    settings: dict[str, str]
    stations: tuple[str, ...] = ()


def agent_changes(model: Model, inputs: Inputs) -> Iterator[Change]:
    for kind in final_era(model).kinds:
        if kind.at_once is not None:
            yield from _more_and_fewer(model, inputs, kind, kind.at_once)
            yield from _answering_sooner(model, kind)
        yield from _cap(model, kind)
    for station in model.stations:
        if station.interruptible is not None:
            path, label = f"{station.name}.interruptible", f"protecting focus at {station.name}"
            yield Change(path, label, {path: "none"}, (station.name,))


def _more_and_fewer(model: Model, inputs: Inputs, kind: Kind, now: int) -> Iterator[Change]:
    path, step = f"kinds.{kind.name}.at_once", max(round(now * _STEP), 1)
    for by, word in ((step, "more"), (-step, "fewer")):
        if now + by >= 0:
            settings = inputs.throughout(path, partial(_moved, by))
            count = "one" if step == 1 else f"{step:,}"
            yield Change(path, f"{count} {word} {makers_name(model, kind, step)}", settings)


def _moved(by: int, _: object, count: float) -> str:
    return str(max(int(count) + by, 0))


def _cap(model: Model, kind: Kind) -> Iterator[Change]:
    """At the median, or at half of today's cap. Only where size makes a difference."""
    is_sized = any(s.sized or (s.rework and s.rework.sized) for s in model.stations)
    if kind.has_own_sizes and (is_sized or (kind.defects and kind.defects.sized)):
        cap = float(f"{min(kind.size.at(0.5), (kind.max_size or inf) / 2):.2g}")
        path, text = f"kinds.{kind.name}.max_size", as_text(Unit.NUMBER, cap)
        label = f"a cap of {text} on the size of {kind.name} tickets"
        yield Change(path, label, held(model, {path: text}))


def _answering_sooner(model: Model, kind: Kind) -> Iterator[Change]:
    """Where the kind waits for people who have other work, they set that aside at once."""
    names = model.station_names
    for station in model.stations[: names.index(kind.until) if kind.until else None]:
        others = [s for s in model.stations if s is not station and {*s.pools} & {*station.pools}]
        if station.only != (kind.name,) or not others:
            continue
        name, first = station.name, min(other.priority for other in others) - 1
        settings = {f"{name}.priority": str(first)} if station.priority > first else {}
        costs = [s.interruptible for s in model.stations if s.interruptible is not None]
        cost = max(costs, default=_USUAL_INTERRUPTION)
        settings |= {f"{s.name}.interruptible": str(cost) for s in others if _can_yield(s)}
        if settings:
            label = f"answering {network.called(kind.role or kind.name)} sooner at {name}"
            yield Change(f"{name}.priority", label, settings, (name,))


def _can_yield(station: Station) -> bool:
    return station.interruptible is None and not (station.batch or station.departs)
