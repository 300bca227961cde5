"""The numbers in a model that can be turned, and the settings that turn them for a whole run."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from enum import StrEnum

from flatout import limits
from flatout.experiments.levers.crews import crews_of
from flatout.experiments.levers.overrides import changes_of
from flatout.spec.durations import LONGEST, MINUTE, SECOND, Duration
from flatout.spec.loading import load
from flatout.spec.model import Kind, Model, OwnValues, Station
from flatout.spec.network import called
from flatout.spec.settings import eras


class Unit(StrEnum):
    COUNT = "count"
    CHANCE = "chance"
    DURATION = "duration"
    NUMBER = "number"


@dataclass(frozen=True)
class Input:
    path: str
    label: str
    unit: Unit
    value: float
    """As the model starts. A duration is in microseconds, and no WIP limit is 0."""
    station: str | None = None

    @property
    def text(self) -> str:
        """Its value, as a setting gives it."""
        is_absent = self.path == "wip_limit" and not self.value
        return "none" if is_absent else as_text(self.unit, self.value)

    @property
    def span(self) -> str:
        """A range that is worth a look, as a sweep reads it."""
        match self.unit:
            case Unit.CHANCE if not self.path.endswith(".per_deploy"):
                return "0%..90%"
            case Unit.COUNT:
                least = 20 if self.path.endswith(("wip_limit", ".at_once")) else 6
                return f"1..{min(max(2 * int(self.value), least), limits.SERVERS)}"
        return f"{as_text(self.unit, self.value / 3)}..{as_text(self.unit, self.value * 2)}"


def as_text(unit: Unit, value: float) -> str:
    if unit is Unit.DURATION:
        step = SECOND if value >= MINUTE else 1
        return str(Duration(min(round(value / step) * step, LONGEST)))
    if unit is Unit.COUNT:
        return str(round(value))
    return f"{min(value, 1) if unit is Unit.CHANCE else value:.6f}".rstrip("0").rstrip(".")


def inputs_of(model: Model) -> list[Input]:
    found: list[Input] = []
    if model.arrivals.every:
        gap = model.arrivals.every.mean_us
        found.append(Input("arrivals.every.mean", "gap between arrivals", Unit.DURATION, gap))
    for kind in model.kinds:
        found += _inputs_of_kind(model, kind)
    head_counts = {}
    for crew in crews_of(model):
        label = f"number of {crew.name()}" if crew.pool.role else f"{crew.pool.name} servers"
        head_counts[crew.key] = Input(f"{crew.key}.servers", label, Unit.COUNT, crew.size)
    for station in model.stations:
        found += [head_counts.pop(station.name)] if station.name in head_counts else []
        found += _inputs_at(station)
    found += head_counts.values()
    return [*found, Input("wip_limit", "WIP limit", Unit.COUNT, model.wip_limit or 0)]


def makers_name(model: Model, kind: Kind, count: int = 2) -> str:
    """What those that a kind has `at_once` are called, such as "agents"."""
    if not kind.role:
        return f"{kind.name} ticket{'s' * (count != 1)} at once"
    roles = [each.role for each in model.kinds] + [crew.pool.role for crew in crews_of(model)]
    return called(kind.role, count) + f" on {kind.name} tickets" * (roles.count(kind.role) > 1)


def _inputs_of_kind(model: Model, kind: Kind) -> Iterator[Input]:
    path, name = f"kinds.{kind.name}", kind.name
    if kind.at_once is not None:
        label = f"number of {makers_name(model, kind)}"
        yield Input(f"{path}.at_once", label, Unit.COUNT, kind.at_once)
    if kind.size.drawn:
        yield Input(
            f"{path}.size.mean", f"mean size of {name} tickets", Unit.NUMBER, float(kind.size)
        )
    if kind.every:
        label = f"gap between {name} tickets"
        yield Input(f"{path}.every.mean", label, Unit.DURATION, kind.every.mean_us)
    if kind.defects:
        label = f"{name} defect chance"
        yield Input(f"{path}.defects.chance", label, Unit.CHANCE, kind.defects.chance)


def _inputs_at(station: Station) -> Iterator[Input]:
    def at(key: str, label: str, unit: Unit, value: float) -> Input:
        return Input(f"{station.name}.{key}", f"{station.name} {label}", unit, value, station.name)

    owners: list[tuple[str, str, Station | OwnValues]] = [("", "", station)]
    owners += [(f"by_kind.{kind}.", f" for {kind}", own) for kind, own in station.by_kind.items()]
    for key, whose, own in owners:
        if own.time and own.time.mean_us:
            yield at(f"{key}time.mean", f"mean time{whose}", Unit.DURATION, own.time.mean_us)
        if own.rework:
            yield at(f"{key}rework.chance", f"rework chance{whose}", Unit.CHANCE, own.rework.chance)
        if own.drop:
            yield at(f"{key}drop", f"drop chance{whose}", Unit.CHANCE, own.drop)
    if station.rework and station.rework.per_deploy:
        yield at("rework.per_deploy", "conflict chance", Unit.CHANCE, station.rework.per_deploy)
    if station.interruptible:
        yield at("interruptible", "cost of an interruption", Unit.DURATION, station.interruptible)
    if station.patience and station.patience.mean_us:
        yield at("patience.mean", "patience", Unit.DURATION, station.patience.mean_us)
    if station.batch:
        yield at("batch.size", "batch size", Unit.COUNT, station.batch.size)


def with_texts(model: Model, settings: Mapping[str, str]) -> Model:
    return load(model, [f"{path}={value}" for path, value in settings.items()])


def scaled(model: Model, path: str, factor: float) -> dict[str, str]:
    """The settings that multiply a time or a chance, from the start and after every change."""
    return Inputs(model).scaled(path, factor)


class Inputs:
    """A model's inputs in each of its periods, worked out once for many settings."""

    def __init__(self, model: Model) -> None:
        self._model, self._eras = model, dict(eras(model))
        self._by_era: dict[int | None, dict[str, Input]] = {}

    def at(self, start: int | None = None) -> dict[str, Input]:
        """By path: as the model is written, or from the change at `start`."""
        if start not in self._by_era:
            era = self._model if start is None else self._eras[start]
            self._by_era[start] = {each.path: each for each in inputs_of(era)}
        return self._by_era[start]

    def scaled(self, path: str, factor: float) -> dict[str, str]:
        return self.throughout(path, lambda unit, value: as_text(unit, value * factor))

    def throughout(self, path: str, text: Callable[[Unit, float], str]) -> dict[str, str]:
        """The settings that give an input a function of the value that it has in each period."""
        timed: dict[str, int | None] = {path: None}
        timed |= {f"{path}@{at}": at for at in changes_of(self._model, path)}
        found = {setting: self.at(start).get(path) for setting, start in timed.items()}
        return {setting: text(each.unit, each.value) for setting, each in found.items() if each}
