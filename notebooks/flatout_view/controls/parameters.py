"""A control for each value that a model uses, read off its types. contract.ts has `Control` too."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cache
from typing import Any, Literal, NamedTuple, get_args, get_origin

from flatout import Model
from flatout.spec.dates import Holidays
from flatout.spec.distributions import Shape, Time
from flatout.spec.durations import DAY, HOUR, MINUTE, SECOND, Duration
from flatout.spec.hours import Hours
from flatout.spec.keys import LISTINGS, Key, key_of
from flatout.spec.model import Chance, Kind, OwnValues, Part, Priority, Station
from flatout.spec.network import called, is_endless, visit_of
from flatout.spec.rates import period_us, usual_period
from flatout.spec.reader import fields_of, without_none
from flatout.spec.settings import can_change, eras
from flatout.spec.sizes import MILLION, Size

WHOLE_RUN = -1

_UNITS = [(DAY, "days", "d"), (HOUR, "h", "h"), (MINUTE, "min", "m"), (SECOND, "s", "s")]
_POINTS = {
    Shape.LOGNORMAL: ("median", "p90"),
    Shape.UNIFORM: ("low", "high"),
    Shape.TRIANGULAR: ("low", "mode", "high"),
}
# These say what the model is. The form under "Edit" changes them.
_NO_CONTROL = {"version", "name", "question", "changes", "initial", "assumed", "by_kind"}
_NO_CONTROL |= {"arrivals", "backlog", "delay", "guessed", "sized", "to", *LISTINGS} - {"pools"}
_SUPPLY = ("at_once", "every", "hours")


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
    period_us: float = 0
    unlimited: bool = False
    station: int = WHOLE_RUN
    group: str = "Run"
    part: tuple[str, str] = ("", "")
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
    own = list(_Walk(model, base, base).controls())
    frames = {c.path: c for c in (own if model is base else _Walk(base, model, base).controls())}
    shown = {c.path: _within(frames.get(c.path, c), c) for c in own}
    steps: dict[str, dict[int, float | None]] = {p: {} for p in shown if can_change(model, p)}
    for at, era in eras(model):
        for control in own if era is model else _Walk(era, base, base).controls():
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
    ends = {"min": min(frame.min, value), "max": max(frame.max, value)}
    own: dict[str, Any] = {"label": control.label, "period_us": control.period_us, **ends}
    return replace(frame, value=value, **own)


class _Key(NamedTuple):
    name: str
    type: Any
    default: Any
    words: Key


@cache
def _keys(part: type[Part]) -> list[_Key]:
    skipped = _NO_CONTROL | ({"pools"} if part is Model else set())
    return [
        _Key(name, without_none(field.type), field.default, key_of(part, name))
        for name, field in fields_of(part).items()
        if name not in skipped
    ]


class _Walk:
    """An optional value has a control if `other` uses it too, so that zero does not remove it."""

    def __init__(self, model: Model, other: Model, base: Model) -> None:
        self._model, self._other, self._base = model, other, base

    def controls(self) -> Iterator[Control]:
        """First what brings work, which is what most questions are about."""
        model, other = self._model, self._other
        of_kinds = []
        for kind in sorted(model.kinds, key=lambda each: each.at_once is None):
            path = f"kinds.{kind.name}."
            for each in self._of(path, kind, _twin(other.kinds, kind)):
                if each.path[len(path) :].partition(".")[0] in _SUPPLY:
                    yield each
                else:
                    of_kinds.append(replace(each, group=kind.name, part=("kinds", kind.name)))
        yield from self._of("arrivals.", model.arrivals, other.arrivals)
        yield from sorted(self._of("", model, other), key=lambda each: each.path != "wip_limit")
        for pool in model.pools:
            own = list(self._of(f"pools.{pool.name}.", pool, _twin(other.pools, pool)))
            yield from (
                replace(c, group=f"Pool {pool.name}", part=("pools", pool.name)) for c in own
            )
        for index, (station, twin) in enumerate(zip(model.stations, other.stations, strict=True)):
            name = station.name
            own = [*self._of(f"{name}.", station, twin), *self._by_kind(station, twin)]
            if name in model.initial | other.initial:
                waiting = model.initial.get(name, 0)
                own.append(_count(f"initial.{name}", "Waiting at first", waiting, 0, "tickets"))
            yield from (replace(c, station=index, group=name, part=("stations", name)) for c in own)
        yield from of_kinds

    def _of(self, prefix: str, part: Part, twin: Part | None) -> Iterator[Control]:
        for key in _keys(type(part)):
            value, others = getattr(part, key.name), getattr(twin, key.name, key.default)
            is_used = value != key.default or others != key.default
            if isinstance(value, Part):
                yield from self._of(f"{prefix}{key.name}.", value, others)
            elif self._is_shown(part, twin, key.name, is_used=is_used):
                yield from self._controls(prefix + key.name, key, value, part)

    def _is_shown(self, part: Part, twin: Part | None, key: str, *, is_used: bool) -> bool:
        if isinstance(part, Station) and isinstance(twin, Station):
            if key == "servers":
                return not (part.pools or (part.delay and twin.delay))
            if key in ("only", "priority", "pools"):
                return len(self._model.kinds) > 1 if key == "only" else bool(part.pools)
        if key == "holidays" and isinstance(part, Model):
            return bool(part.start or self._other.start)
        return (
            is_used
            or key == "wip_limit"
            or (isinstance(part, Kind) and key in ("size", "priority"))
        )

    def _controls(self, path: str, key: _Key, value: Any, part: Part) -> Iterator[Control]:
        label, is_main = key.words.label, key.words.main
        if key.name in ("servers", "at_once"):
            # Beside "Agents", a count of unlimited machines would look like a second such control.
            is_aside = value == "unlimited" and is_endless(self._model)
            yield from (replace(c, main=not is_aside) for c in _head_count(path, value, part))
        elif key.name == "wip_limit":
            count = _count(path, label, value, 1, "tickets")
            is_optional = not self._model.arrivals.backlog
            yield replace(count, unlimited=is_optional, max=max(count.max, 50), main=True)
        elif key.name == "every":
            yield from self._rate(path, value, part)
        elif isinstance(value, Time | Size):
            yield from _points(path, label, value, is_main=is_main and key.name != "size")
        elif isinstance(value, Duration):
            yield replace(_duration(path, label, value), main=is_main)
        elif isinstance(value, int | float) and not isinstance(value, bool):
            yield replace(_number(path, key, value), main=is_main)
        elif worded := self._worded(path, key, value):
            is_of_arrivals = isinstance(part, Kind) and key.name == "hours"
            label += f" of {getattr(part, 'name', '')}" * is_of_arrivals
            yield replace(worded, label=label, main=key.name == "departs")

    def _worded(self, path: str, key: _Key, value: Any) -> Control | None:
        """For what is no number. A number that is absent has no control."""
        control = Control(path, "", None, 0, 0, text="", placeholder=key.words.absent)
        core = get_args(key.type)[0] if hasattr(key.type, "__metadata__") else key.type
        if key.words.names:
            names = [part.name for part in getattr(self._model, key.words.names)]
            if isinstance(value, tuple):
                return replace(control, options=names, ticked=value or names)
            return replace(
                control, text=value or "none", options=names + ["none"] * (key.default is None)
            )
        if core is bool:
            return replace(control, text=str(value).lower(), options=("true", "false"))
        if get_origin(core) is Literal:
            return replace(control, text=value, options=get_args(core))
        if isinstance(core, type) and issubclass(core, Hours | Holidays):
            return replace(control, text="; ".join(value.to_data()) if value else "")
        return replace(control, text=str(value or "")) if core in (str, date) else None

    def _rate(self, path: str, gap: Time | None, part: Any) -> Iterator[Control]:
        if gap:
            first = _twin(self._base.kinds, part) if isinstance(part, Kind) else self._base.arrivals
            period = usual_period((first.every or gap).mean_us, first.hours)
            length_us, name = period_us(period, part.hours), getattr(part, "name", "new")
            label = f"{name[0].upper()}{name[1:]} tickets"
            rate = _factor(f"{path}.mean", label, length_us / max(gap.mean_us, 1), f"a {period}")
            step = min(rate.step, 1) if rate.max <= 500 else rate.step
            yield replace(rate, period_us=length_us, step=step, min=step, main=True)

    def _by_kind(self, station: Station, twin: Station) -> Iterator[Control]:
        for kind in self._model.kinds if station.by_kind or twin.by_kind else ():
            path, visit = f"{station.name}.by_kind.{kind.name}", visit_of(station, kind)
            given = [each.by_kind.get(kind.name, OwnValues()) for each in (station, twin)]
            whose = f"for {kind.name}"
            if any(own.time for own in given):
                yield from _points(f"{path}.time", f"Time {whose}", visit.time, is_main=False)
            if station.rework and any(own.rework for own in given):
                yield _chance(
                    f"{path}.rework.chance", f"Rework chance {whose}", visit.rework_chance
                )
            if any(own.drop is not None for own in given):
                yield _chance(f"{path}.drop", f"Drop chance {whose}", visit.drop_chance)


def _twin(parts: Sequence[Any], part: Any) -> Any:
    return next((each for each in parts if each.name == part.name), part)


def _head_count(path: str, count: Any, part: Any) -> Iterator[Control]:
    is_supply = isinstance(part, Kind)
    if count is not None:
        word = f"{part.name} tickets at once" if is_supply and not part.role else called(part.role)
        control = _count(path, word[0].upper() + word[1:], None if count == "unlimited" else count)
        most = max(control.max, 30) if is_supply else control.max
        yield replace(control, unlimited=not is_supply, max=most)


def _number(path: str, key: _Key, value: float) -> Control:
    label, unit = key.words.label, key.words.unit
    if key.type == Chance:
        return _chance(path, label, value)
    if key.type == Priority:
        return Control(path, label, value, -5, 5)
    core, bounds = get_args(key.type)
    if core is int:
        return _count(path, label, int(value), bounds.ge, unit)
    return _factor(path, label, value, unit, least=int(bounds.ge != 0))


def _points(path: str, label: str, value: Time | Size, *, is_main: bool) -> Iterator[Control]:
    def control(path: str, label: str, point: float) -> Control:
        is_time = isinstance(value, Time)
        return _duration(path, label, point) if is_time else _factor(path, label, point / MILLION)

    drawn = value if isinstance(value, Time) else value.drawn
    if drawn is None:
        yield replace(control(path, label, MILLION * value), main=is_main)  # type: ignore[operator]
    elif drawn.shape in _POINTS:
        paths = [None, *(f"{path}.{point}" for point in _POINTS[drawn.shape]), None]
        for at, point in enumerate(_POINTS[drawn.shape]):
            own = control(f"{path}.{point}", f"{label}, {point}", drawn.durations[at])
            main = is_main and (point in ("median", "mode") or drawn.shape is Shape.UNIFORM)
            yield replace(own, main=main, at_least=paths[at], at_most=paths[at + 2])
    else:
        shown = label if drawn.shape is Shape.FIXED else f"Mean {label[0].lower()}{label[1:]}"
        yield replace(control(f"{path}.mean", shown, drawn.mean_us), main=is_main)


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
