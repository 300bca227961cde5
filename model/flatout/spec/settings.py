"""Settings: a dotted path and a value. Commands, links and a model's changes all use these."""

import re
from collections.abc import Iterable, Iterator, Mapping
from datetime import date
from itertools import pairwise
from typing import Any

import msgspec

from flatout.errors import InputError, quoted, suggestion
from flatout.spec.dates import Moment
from flatout.spec.distributions import Shape, Time
from flatout.spec.features import ALL_KEYS
from flatout.spec.model import (
    Arrivals,
    Change,
    Kind,
    Model,
    Name,
    OwnValues,
    Part,
    Pool,
    Rework,
    Station,
)
from flatout.spec.rates import gap_of
from flatout.spec.reader import fields_of, located, read_part, read_value, without_none
from flatout.spec.sizes import DrawnSize, Size
from flatout.spec.yaml_text import parse_yaml

Settings = Mapping[str, Any] | Iterable[str]

RESERVED_NAMES = ("arrivals", "initial", "kinds")
_TOP_LEVEL = tuple(key for key in fields_of(Model) if key not in ("version", "stations", "changes"))
_NAMED_PARTS: dict[str, type[Kind | Pool]] = {"kinds": Kind, "pools": Pool}


def _pattern_of(places: Iterable[str]) -> str:
    """`stations.rework.to` matches that key at any station."""
    named = {"stations": ".+", "kinds": r"kinds\..+"}
    return "|".join(r"\.".join(named.get(key, key) for key in each.split(".")) for each in places)


_IS_NAME_REQUIRED = {
    place: field.required
    for place, (key, field) in ALL_KEYS.items()
    if key.names and without_none(field.type) == Name
}
_NAME_PATH = re.compile(_pattern_of(_IS_NAME_REQUIRED))
_TEXT_PATH = re.compile(
    _pattern_of(["name", "question", *filter(_IS_NAME_REQUIRED.get, _IS_NAME_REQUIRED)])
)
_CHANGEABLE = tuple(f"{place}." for place, (key, _) in ALL_KEYS.items() if key.can_change)


class _Opened(list[dict[str, Any]]):
    """Kinds or pools that settings are editing, and that may not be whole until the last."""


def parse_setting(text: str) -> tuple[str, Any]:
    """`review.servers=2` as a path and a value."""
    # A station's name may hold "=", and of values only free text does.
    is_free_text = text.startswith(("name=", "question="))
    path, equals, value = text.partition("=") if is_free_text else text.rpartition("=")
    if not equals or not path.strip():
        raise InputError(f"{quoted(text)} is not a setting; write it as review.servers=2")
    return path.strip(), parse_value(path.strip(), value)


def parse_value(path: str, text: str) -> Any:
    if not text.strip():
        raise InputError(f"{_shown(path)}: the value is missing; give one, or none to remove it")
    if _TEXT_PATH.fullmatch(path) or (_NAME_PATH.fullmatch(path) and text.strip() != "none"):
        return text.strip()
    with located(_shown(path)):
        return None if text.strip() == "none" else parse_yaml(text)


def split_time(path: str, start: date | None = None) -> tuple[str, Moment | None]:
    """`review.servers@7d` is `review.servers`, from day 7 on. A date counts from `start`."""
    untimed, at, time = path.rpartition("@")
    # Before the last key, an @ is part of a name.
    if not at or path.startswith("initial.") or re.search(r"\.[a-z]", time):
        return path, None
    with located(_shown(path)):
        moment = Moment.parse(time)
        return untimed, moment.counted_from(start) if start else moment


def pairs_of(settings: Settings) -> list[tuple[str, Any]]:
    if isinstance(settings, Mapping):
        return list(settings.items())
    return [parse_setting(text) for text in ([settings] if isinstance(settings, str) else settings)]


def with_settings(model: Model, settings: Iterable[tuple[str, Any]]) -> Model:
    """Applies the settings in order, then reads each part that they touched.

    So `review.rework.chance` and `review.rework.to` can add a rework together. Rules that span
    the model are left to `validation.check_model`.
    """
    top: dict[str, Any] = {}
    stations: dict[int, dict[str, Any]] = {}
    for path, value in settings:
        station, keys = split_path(model, path)
        if station is None:
            if keys[0] not in top:
                top[keys[0]] = _data_of(model, keys[0])
            _assign_top(top, keys, value, path)
        else:
            if station not in stations:
                stations[station] = _opened(model.stations[station])
            if keys[0] == "by_kind" and keys[1:]:
                kinds = [
                    kind["name"]
                    for kind in _listed(top.get("kinds", _data_of(model, "kinds")), "kinds")
                ]
                _assign_by_kind(stations[station], kinds, ".".join(keys[1:]), value, path)
            else:
                _assign(stations[station], Station, keys, value, path)
    fields = fields_of(Model)
    changed = {
        key: _absent(fields[key]) if value is None and not fields[key].required
        else read_value(value, fields[key].type, key)
        for key, value in top.items()
    }  # fmt: skip
    changed["stations"] = tuple(
        read_part(stations[index], Station, station.name) if index in stations else station
        for index, station in enumerate(model.stations)
    )
    return msgspec.structs.replace(model, **changed)


def as_gap(model: Model, path: str, value: Any) -> tuple[str, Any]:
    """`kinds.agent.rate=14 a day` as the setting of the gap that it means. Others are unchanged."""
    streams: dict[str, Arrivals | Kind] = {f"kinds.{kind.name}.rate": kind for kind in model.kinds}
    stream = (streams | {"arrivals.rate": model.arrivals}).get(path)
    if stream is None:
        return path, value
    with located(_shown(path)):
        gap = gap_of(value, stream.hours).durations[0]
    return f"{path.removesuffix('rate')}every.{'mean' if stream.every else 'exponential'}", str(gap)


def split_path(model: Model, path: str) -> tuple[int | None, list[str]]:
    """The station that `path` starts with, if any, and the keys below it."""
    station = _owner(model.station_names, path)
    first, _, rest = path.partition(".")
    # A station may be named `pools` or `start`.
    is_a_pools = first == "pools" and _owner(_names(model, "pools"), rest) is not None
    if station is not None and not (is_a_pools and model.stations[station].name == "pools"):
        return station, path[len(model.stations[station].name) + 1 :].split(".")
    if first in model.station_names and first not in _TOP_LEVEL:
        raise InputError(f"{first}: this is a station; name a key of it, as in {first}.servers")
    if first not in _TOP_LEVEL:
        mend = suggestion(first, [*model.station_names, *_TOP_LEVEL])
        for listing in _NAMED_PARTS:
            if first in _names(model, listing):
                mend = f"did you mean {listing}.{_shown(path)}?"
        raise InputError(f"{_shown(path)}: unknown station or key {quoted(first)}; {mend}")
    if not rest:
        return None, [first]
    return None, [first, *rest.split(".")] if first == "arrivals" else [first, rest]


def eras(model: Model) -> Iterator[tuple[int, Model]]:
    """The model in force from time 0, and then from each of its changes, in time order."""
    current = model
    yield 0, current
    for index, change in sorted(enumerate(model.changes), key=lambda pair: pair[1].at):
        with located(f"changes[{index}].set, at {change.at}"):
            current = _changed(current, change)
        yield change.at, current


Span = tuple[int, int, Model]
"""From when and until when a model is in force."""


def spans(model: Model) -> list[Span]:
    """The eras that last for some time before the horizon."""
    return [
        (start, end, era)
        for (start, era), (until, _) in pairwise([*eras(model), (model.horizon, model)])
        if (end := min(until, model.horizon)) > start
    ]


def can_change(model: Model, path: str) -> bool:
    """Whether the setting may be made during a run."""
    station, keys = split_path(model, path)
    place = "stations." * (station is not None) + _without_names(model, keys, path)
    return f"{place}.".startswith(_CHANGEABLE)


def _without_names(model: Model, keys: list[str], path: str) -> str:
    """`kinds.agent.every` as `kinds.every`."""
    holder, rest = keys[0], ".".join(keys[1:])
    if holder not in (*_NAMED_PARTS, "by_kind") or not rest:
        return ".".join(keys)
    listing = "pools" if holder == "pools" else "kinds"
    _, below = _named(_names(model, listing), rest, listing, path)
    return ".".join([holder, *below])


def _changed(model: Model, change: Change) -> Model:
    for path in change.set:
        if not can_change(model, path):
            raise InputError(
                f"{_shown(path)} cannot change during a run; "
                "only servers, times, sizes, chances, gaps, at_once and wip_limit can"
            )
        if lacking := _lacking(model, path):
            raise InputError(f"{_shown(path)}: {lacking}; give it one from the start")
    # In sorted order, because a log's header keeps no other.
    return with_settings(model, sorted(change.set.items(), key=lambda pair: pair[0]))


def _lacking(model: Model, path: str) -> str | None:
    """A change turns a value that is there; it cannot add a loop, a stream or a deadline."""
    station, keys = split_path(model, path)
    if station is not None and keys[0] in ("rework", "patience"):
        part = getattr(model.stations[station], keys[0])
        if isinstance(part, Rework) and getattr(part, keys[1]) is None:
            return f"the rework has no {keys[1]}, which may be 0"
        return None if part else f"the station has no {keys[0]}"
    if station is None and keys[0] == "kinds":
        index, (key, *_) = _named(_names(model, "kinds"), keys[1], "kinds", path)
        kind = model.kinds[index]
        if key in ("size", "max_size"):
            return None if kind.has_own_sizes else "the kind has no drawn size or max_size"
        return f"the kind has no {key}" if getattr(kind, key) is None else None
    return None


def _names(model: Model, listing: str) -> list[str]:
    return [part.name for part in getattr(model, listing)]


def _named(names: list[str], rest: str, listing: str, path: str) -> tuple[int, list[str]]:
    """Which kind or pool `rest` starts with, and the keys below it."""
    index = _owner(names, f"{rest}.")
    if index is None:
        mend = suggestion(rest.partition(".")[0], names)
        raise InputError(f"{_shown(path)}: unknown {listing.removesuffix('s')}; {mend}")
    return index, rest[len(names[index]) :].split(".")[1:]


def _owner(names: Iterable[str], path: str) -> int | None:
    """The longest of `names` that starts `path`, since a name may hold dots itself."""
    matches = [(len(name), at) for at, name in enumerate(names) if path.startswith(f"{name}.")]
    return max(matches)[1] if matches else None


def _absent(field: msgspec.structs.FieldInfo) -> Any:
    return field.default_factory() if callable(field.default_factory) else field.default


def _opened(part: Part) -> dict[str, Any]:
    """Its times and hours stay as they are, so that a change does not read long lists again."""
    fields = fields_of(type(part))
    return {
        key: _opened_value(value)
        for key, value in msgspec.structs.asdict(part).items()
        if value is not fields[key].default
    }


def _opened_value(value: object) -> object:
    if isinstance(value, dict):
        return {key: _opened_value(item) for key, item in value.items()}
    return _opened(value) if isinstance(value, Part) else value


def _listed(data: object, listing: str) -> list[dict[str, Any]]:
    """The kinds or the pools, which an earlier setting may have replaced whole."""
    if isinstance(data, _Opened):
        return data
    return _Opened(map(_opened, read_value(data or [], fields_of(Model)[listing].type, listing)))


def _data_of(model: Model, key: str) -> Any:
    match key:
        case "arrivals":
            return _opened(model.arrivals)
        case "kinds" | "pools":
            return _Opened(map(_opened, getattr(model, key)))
        case "initial":
            return dict(model.initial)
    return None


def _assign_top(top: dict[str, Any], keys: list[str], value: Any, path: str) -> None:
    match keys, top[keys[0]]:
        case ["wip_limit"], _ if value == "unlimited":
            top["wip_limit"] = None
        case [key], _:
            top[key] = value
        case ["arrivals", *rest], dict(arrivals):
            top["arrivals"] = dict(arrivals)
            _assign(top["arrivals"], Arrivals, rest, value, path)
        case ["initial", station], dict(counts):
            top["initial"] = {**counts, station: value}
        case ["kinds" | "pools" as listing, rest], list(parts):
            parts = top[listing] = _listed(parts, listing)
            index, below = _named([part["name"] for part in parts], rest, listing, path)
            if not below:
                key = "servers" if listing == "pools" else "share"
                raise InputError(f"{_shown(path)}: name a key of it, as in {_shown(path)}.{key}")
            _assign(parts[index], _NAMED_PARTS[listing], below, value, path)
        case _:
            raise InputError(f"{_shown(path)}: {keys[0]} has no keys; set {keys[0]} itself")


def _assign_by_kind(
    station: dict[str, Any], kinds: list[str], rest: str, value: Any, path: str
) -> None:
    index, keys = _named(kinds, rest, "kinds", path)
    given = station.get("by_kind")
    by_kind = station["by_kind"] = dict(given) if isinstance(given, dict) else {}
    own = by_kind.pop(kinds[index], None)
    if keys:
        own = dict(own) if isinstance(own, dict) else {}
        if keys[0] == "time" and keys[1:]:
            own["time"] = own.get("time") or station.get("time")  # which it has had until now
        _assign(own, OwnValues, keys, value, path)
    if keys or value is not None:
        by_kind[kinds[index]] = own if keys else value


def _assign(data: dict[str, Any], part: type[Part], keys: list[str], value: Any, path: str) -> None:
    key, *rest = keys
    fields = fields_of(part)
    if key not in fields or key == "name":
        known = [name for name in fields if name != "name"]
        raise InputError(f"{_shown(path)}: unknown key {quoted(key)}; {suggestion(key, known)}")
    if key != "assumed" and isinstance(data.get("assumed"), tuple):
        marks = (key, "rate") if key == "every" else (key,)
        data["assumed"] = tuple(each for each in data["assumed"] if each not in marks) or None
    kind = without_none(fields[key].type)
    if not rest:
        data[key] = value
    elif kind is Time:
        with located(_shown(path)):
            data[key] = _retimed(data.get(key), ".".join(rest), value)
    elif kind is Size:
        with located(_shown(path)):
            data[key] = _resized(data.get(key), ".".join(rest), value)
    elif isinstance(kind, type) and issubclass(kind, Part):
        data[key] = dict(data[key]) if isinstance(data.get(key), dict) else {}
        _assign(data[key], kind, rest, value, path)
    else:
        raise InputError(f"{_shown(path)}: {key} has no keys; set {key} itself")


def _resized(old: object, key: str, value: object) -> object:
    drawn = old.drawn if isinstance(old, Size) else old if isinstance(old, dict) else None
    if drawn is None and key == "mean":
        return value
    resized = _retimed(drawn or 1, key, value, DrawnSize)
    return resized.to_data() if isinstance(resized, Time) else resized


def _retimed(old: object, key: str, value: object, of: type[Time] = Time) -> object:
    if key in of.examples:
        return {key: value}
    if old is None:
        raise InputError("there is no time to change; set the whole time, such as 25m")
    if key.removeprefix("lognormal.") == "mean":
        time = old if isinstance(old, Time) else of.parse(old)
        stretched = time.with_mean(of.point.parse(value))
        # Rounding can put the other shapes out of range, so they are read again.
        return stretched if stretched.shape is Shape.EMPIRICAL else stretched.to_data()
    match key.removeprefix("lognormal."), old.to_data() if isinstance(old, Time) else old:
        case "median" | "p90" as name, {"lognormal": dict(given)}:
            return {"lognormal": {**given, name: value}}
        case "low" | "high" as name, {"uniform": [low, high]}:
            return {"uniform": [*({"low": low, "high": high} | {name: value}).values()]}
        case "low" | "mode" | "high" as name, {"triangular": [low, mode, high]}:
            points = {"low": low, "mode": mode, "high": high} | {name: value}
            return {"triangular": [*points.values()]}
    what = "time" if of is Time else "size"
    raise InputError(f"this {what} has no {quoted(key)}; set its mean, or the whole {what}")


def _shown(path: str) -> str:
    return path if path.isprintable() and len(path) <= 150 else quoted(path)
