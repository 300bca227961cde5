"""Settings in people's words: "from day 30, 45 agents", and never `kinds.agent.at_once@30d=45`."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from flatout.errors import InputError
from flatout.spec.dates import Moment, date_at
from flatout.spec.distributions import Time
from flatout.spec.durations import DAY, HOUR, MINUTE, SECOND, Duration
from flatout.spec.hours import Hours
from flatout.spec.keys import key_of
from flatout.spec.model import Arrivals, Chance, Kind, Model, OwnValues, Part, Pool, Station
from flatout.spec.network import called
from flatout.spec.rates import gap_of, rate_words, usual_period
from flatout.spec.reader import fields_of, read_value, without_none
from flatout.spec.settings import parse_value, split_path, split_time

_POINTS = {"median": "typical", "p90": "long", "low": "shortest", "mode": "likeliest"}
_POINTS |= {"high": "longest"}
_AS_NOUNS: dict[tuple[str, ...], str] = {
    ("aside",): "rework-only switch",
    ("only",): "kinds served",
    ("order",): "order of service",
    ("rework", "to"): "place for rework",
}
"""For the keys whose label, as a form has it, cannot stand in a sentence."""
_MOST_ITEMS = 6


@dataclass(frozen=True)
class Place:
    """Where a setting's path leads."""

    owner: Model | Arrivals | Kind | Pool | Station
    keys: tuple[str, ...]
    """Below the owner, without the kind of a `by_kind`, and without the point of a distribution."""
    holder: type[Part]
    """The type that has the last of `keys`."""
    point: str = ""
    """Such as "mean" or "p90"."""
    of: str = ""
    """The kind of a `by_kind`, or the station of an `initial`."""

    @property
    def annotation(self) -> Any:
        field = fields_of(self.holder).get(self.keys[-1])
        return without_none(field.type) if field else str

    @property
    def is_head_count(self) -> bool:
        return self.keys in (("servers",), ("at_once",))

    @property
    def is_rate(self) -> bool:
        return self.keys in (("every",), ("rate",)) and self.point in ("", "mean", "exponential")


def place_of(model: Model, path: str) -> Place:
    station, keys = split_path(model, split_time(path)[0])
    owner: Model | Arrivals | Kind | Pool | Station = model
    of = ""
    if station is not None:
        owner = model.stations[station]
    elif keys[0] == "arrivals" and keys[1:]:
        owner, keys = model.arrivals, keys[1:]
    elif keys[0] in ("kinds", "pools") and keys[1:]:
        owner, keys = _named(getattr(model, keys[0]), keys[1]) or (model, keys[:1])
    elif keys[0] == "initial" and keys[1:]:
        keys, of = keys[:1], keys[1]
    holder: type[Part] = type(owner)
    if keys[0] == "by_kind" and (found := _named(model.kinds, ".".join(keys[1:]))):
        holder, keys, of = OwnValues, found[1], found[0].name
    depth = 1
    while depth < len(keys) and keys[depth - 1] in fields_of(holder):
        inner = without_none(fields_of(holder)[keys[depth - 1]].type)
        if not (isinstance(inner, type) and issubclass(inner, Part)):
            break
        holder, depth = inner, depth + 1
    return Place(owner, tuple(keys[:depth]), holder, keys[-1] if keys[depth:] else "", of)


def _named(parts: tuple[Any, ...], rest: str) -> tuple[Any, list[str]] | None:
    """The longest name wins, since a name may hold dots itself."""
    matches = [part for part in parts if rest.startswith(f"{part.name}.")]
    part = max(matches, key=lambda each: len(each.name), default=None)
    return part and (part, rest[len(part.name) + 1 :].split("."))


def is_assumed(model: Model, path: str) -> bool:
    """Whether the model marks this input as a guess."""
    place = place_of(model, path)
    marks = ["every" if key == "rate" else key for key in getattr(place.owner, "assumed", ())]
    return place.keys[0] in marks and not place.of


def input_words(model: Model, path: str) -> str:
    """What a path is called: "reviewers", "time at review", "feature arrivals"."""
    place = place_of(model, path)
    owner = place.owner
    if place.is_head_count:
        return _people(model, place, 2)
    label = key_of(place.holder, place.keys[-1]).label
    label = label if label[:2].isupper() else label[0].lower() + label[1:]
    if place.point in _POINTS:
        label = f"{_POINTS[place.point]} {'gap' if place.keys == ('every',) else label}"
    if isinstance(owner, Station):
        label = _AS_NOUNS.get(place.keys, label.removesuffix(" at"))
        return f"{label} at {owner.name}" + f" for {place.of}" * bool(place.of)
    if isinstance(owner, Pool):
        return f"{label} in {owner.name}"
    if isinstance(owner, Kind):
        return f"{owner.name} {label}"
    return f"tickets waiting at {place.of} at first" if place.of else label


def value_words(model: Model, path: str, value: object) -> str:
    """Such as "14 a day", "25 min" or "20%"."""
    place = place_of(model, path)
    return _value(place, _read(place, path, value))


def setting_words(model: Model, path: str, value: object) -> str:
    """A clause that starts in lower case: "from day 30, 45 agents", "review takes 25 min"."""
    untimed, at = split_time(path, model.start)
    clause = _clause(model, untimed, value)
    return clause if at is None else f"from {moment_words(model, at)}, {clause}"


def settings_words(model: Model, settings: Mapping[str, object]) -> str:
    return "; ".join(setting_words(model, path, value) for path, value in settings.items())


def change_words(model: Model, settings: Mapping[str, object]) -> str:
    """What can be a sentence's subject: "having 4 reviewers", "setting the time at ci to 5 min"."""

    def one(timed: str, value: object) -> str:
        path, at = split_time(timed, model.start)
        place, clause = place_of(model, path), _clause(model, path, value)
        if place.is_head_count or place.is_rate or clause.startswith("no "):
            said = f"having {clause}"
        else:
            said = f"setting the {input_words(model, path)} to {value_words(model, path, value)}"
        return said if at is None else f"{said} from {moment_words(model, at)}"

    return " and ".join(one(path, value) for path, value in settings.items())


def moment_words(model: Model, at_us: int) -> str:
    """ "day 30", "day 7 at 09:30" or, where the model has a start, "6 Dec 2027"."""
    days, rest = divmod(int(at_us), DAY)
    when = model.start and date_at(model.start, at_us)
    day = f"{when.day} {when:%b %Y}" if when else f"day {days}"
    return f"{day} at {rest // HOUR:02}:{rest % HOUR // MINUTE:02}" if rest else day


def duration_words(length_us: float) -> str:
    """ "25 min", "4.5 h", "3 days"."""
    units = (("days", DAY, 2 * DAY), ("h", HOUR, 2 * HOUR), ("min", MINUTE, MINUTE))
    unit, length, _ = next((each for each in units if length_us >= each[2]), ("s", SECOND, 0))
    if length_us == HOUR:
        return "1 h"
    return (
        f"{length_us / length:,.{int(length_us < 100 * length)}f}".removesuffix(".0") + f" {unit}"
    )


def _clause(model: Model, path: str, given: object) -> str:
    place = place_of(model, path)
    owner, value = place.owner, _read(place, path, given)
    said = _value(place, value)
    if place.is_head_count and value is not None:
        return f"{said} {_people(model, place, 1 if value == 1 else 2)}"
    if place.is_rate and value is not None:
        return f"{said.replace(' a ', f' {_tickets(owner)} a ', 1)}"
    if place.keys == ("time",) and place.point in ("", "mean") and isinstance(owner, Station):
        return f"{owner.name} takes {said}" + f" for {place.of}" * bool(place.of)
    if place.keys == ("rework", "chance") and isinstance(owner, Station):
        return f"{owner.name} sends back {said}" + f" of {place.of} tickets" * bool(place.of)
    if place.keys == ("aside",) and isinstance(owner, Station):
        return f"{owner.name} {'takes only rework' if value else 'is a step of the line'}"
    if place.keys == ("only",) and isinstance(owner, Station) and value:
        return f"only {said} tickets go to {owner.name}"
    if place.keys == ("max_size",) and value is not None:
        return f"{_tickets(owner)} are split above size {said}"
    if value is None:
        return f"no {input_words(model, path)}"
    return f"{input_words(model, path)}: {said}"


def _tickets(owner: Part) -> str:
    return f"{owner.name} tickets" if isinstance(owner, Kind) else "tickets"


def _people(model: Model, place: Place, count: int) -> str:
    """With where they work, unless their role alone says so."""
    owner = place.owner
    name, role = getattr(owner, "name", ""), getattr(owner, "role", None)
    if isinstance(owner, Kind) and not role:
        return f"{name} ticket{'s' * (count != 1)} at once"
    others = [each for each in (*model.stations, *model.pools, *model.kinds) if each is not owner]
    counted = (o for o in others if getattr(o, "servers", 0) or getattr(o, "at_once", None))
    if role not in (None, "person") and all(
        getattr(each, "role", None) != role for each in counted
    ):
        return called(role, count)
    where = "in" if isinstance(owner, Pool) else "at" if isinstance(owner, Station) else "on"
    is_own_role = isinstance(owner, Kind) and name in (role, called(role))
    return called(role, count) + f" {where} {name}" * (not is_own_role)


def _read(place: Place, path: str, value: Any) -> Any:
    """As the model would hold it. What it would refuse stays as it is."""
    with suppress(InputError):
        value = parse_value(split_time(path)[0], value) if isinstance(value, str) else value
        if place.keys == ("rate",):
            return gap_of(value, getattr(place.owner, "hours", None))
        if value is None or isinstance(value, Duration):
            return value
        if place.point:
            return Duration.parse(value) if place.annotation is Time else value
        if place.keys[-1] in fields_of(place.holder):
            return read_value(value, place.annotation, path)
    return value


def _value(place: Place, value: Any) -> str:
    if value is None:
        return key_of(place.holder, place.keys[-1]).absent or "none"
    if isinstance(value, Time | Duration) and not (isinstance(value, Moment) and value.when):
        length_us = value.mean_us if isinstance(value, Time) else value
        if not place.is_rate:
            return duration_words(length_us)
        # In the period of the model's own rate, so that two values can be compared.
        hours, own = (getattr(place.owner, key, None) for key in ("hours", "every"))
        return rate_words(length_us, hours, usual_period(own.mean_us if own else length_us, hours))
    if place.annotation == Chance and isinstance(value, int | float):
        return f"{value * 100:.3g}%"
    return _plain(value)


def _plain(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, Hours):
        return " and ".join(value.texts)
    if hasattr(value, "to_data"):
        return _plain(value.to_data())
    if isinstance(value, dict):
        value = [f"{str(key).replace('_', ' ')} {_plain(item)}" for key, item in value.items()]
    if isinstance(value, list | tuple):
        return ", ".join(map(_plain, value[:_MOST_ITEMS])) + "…" * (len(value) > _MOST_ITEMS)
    return f"{value:,.4g}" if isinstance(value, float) and abs(value) < 1000 else str(value)
