"""Turns plain data into the model's types, or says where it is wrong and how to mend it.

msgspec judges each value. The walk is ours because its messages lack the value and the mend.
"""

import functools
import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from types import NoneType, UnionType
from typing import Annotated, Any, TypeVar, Union, get_args, get_origin

import msgspec

from flatout.errors import InputError, quoted, suggestion
from flatout.spec.dates import Holidays, Moment, parse_date
from flatout.spec.distributions import Time
from flatout.spec.durations import Duration
from flatout.spec.hours import Departures, Hours
from flatout.spec.keys import key_of
from flatout.spec.model import Chance, Change, Kind, Model, OwnValues, Part, Pool, Station
from flatout.spec.rates import gap_of
from flatout.spec.sizes import Size
from flatout.spec.yaml_text import dump_value, plain_scalar

P = TypeVar("P", bound=Part)
_PEOPLE = ("people", "engineers", "developers", "reviewers", "testers", "runners", "agents")
_EXAMPLES = {
    "rework": "`rework: {chance: 20%, to: code}`",
    "cost": "`cost: {per_server_hour: 90}`",
    "arrivals": "`arrivals: {rate: 40 a week}`",
    "defects": "`defects: {chance: 5%, kind: bug, after: 2d}`",
}
_PER = r"\d ?(an? |per |/ ?)(hour|day|week|month)"
_PERCENT = re.compile(r"([0-9]{1,9}(\.[0-9]{0,20})?|\.[0-9]{1,20}) ?%")


@contextmanager
def located(place: str) -> Iterator[None]:
    """Puts `place` before the message of an input error."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


@functools.cache
def fields_of(part: type[Part]) -> dict[str, msgspec.structs.FieldInfo]:
    return {field.name: field for field in msgspec.structs.fields(part)}


def without_none(annotation: Any) -> Any:
    if get_origin(annotation) in (Union, UnionType) and NoneType in get_args(annotation):
        return get_args(annotation)[0]
    return annotation


def read_part(data: object, part: type[P], path: str) -> P:
    fields = fields_of(part)
    if not isinstance(data, dict):
        required = [name for name, field in fields.items() if field.required] or list(fields)
        raise InputError(
            f"{path or 'the model'}: {quoted(data)} is not a mapping; "
            f"give keys and values, such as {', '.join(required)}"
        )
    if "rate" in data and "every" in fields:
        data = _with_gap(data, path)
    for key in data:
        if key not in fields:
            _refuse_stray_item(data, part, path)
            raise InputError(f"{_child(path, key)}: {_unknown(key, data, part)}")
    values = {}
    for name, field in fields.items():
        if data.get(name) is not None:
            values[name] = read_value(data[name], field.type, _child(path, name))
        elif field.required:
            raise InputError(f"{_child(path, name)}: missing; give {_wanted(field.type)}")
    return part(**values)


def _with_gap(data: dict[str, Any], path: str) -> dict[str, Any]:
    """`rate: 40 a week` is another way to write `every`."""
    rest = {key: value for key, value in data.items() if key != "rate"}
    if data["rate"] is None:
        return rest
    hours = rest.get("hours") and read_value(rest["hours"], Hours, _child(path, "hours"))
    with located(_child(path, "rate")):
        if rest.get("every") is not None:
            raise InputError("every says the same; remove one of the two")
        return rest | {"every": gap_of(data["rate"], hours or None)}


def _refuse_stray_item(data: dict[str, Any], part: type[Part], path: str) -> None:
    """What is added at the end of a file lands in its last list, whichever that is."""
    homes: dict[str, type[Part]] = {"stations": Station, "kinds": Kind, "pools": Pool}
    if part not in (*homes.values(), Change) or "name" not in data or "[" not in path:
        return
    strangers = [key for key in data if key not in fields_of(part)]
    for listing, home in homes.items():
        fields = fields_of(home)
        is_whole = all(name in data for name, field in fields.items() if field.required)
        is_own = all(name in data for name, field in fields_of(part).items() if field.required)
        if is_whole and all(key in fields for key in strangers) and (not is_own or home is Station):
            if part is Station:
                return  # one that lacks its time is still most likely a station
            raise InputError(
                f"{path}: this is a {listing.removesuffix('s')}, but it is listed under "
                f"{path.partition('[')[0]}; move it under {listing}:"
            )


def _unknown(key: object, data: dict[str, Any], part: type[Part]) -> str:
    """What is wrong with a key that `part` lacks, and its mend."""
    fields, word = fields_of(part), str(key)[:200].lower()
    known = [*fields, *["rate"] * ("every" in fields)]
    value = dump_value(data[str(key)]) if isinstance(data.get(str(key)), str | int | float) else ""
    value = value if 0 < len(value) <= 40 else "…"
    joined = re.fullmatch(r"(\w+)\s*[:= ]\s*(.{1,40})", str(key)[:200])
    if joined and joined[1] in known and data.get(str(key)) is None:
        return f"a key needs a colon and a space; write `{joined[1]}: {joined[2]}`"
    word = re.sub("[ -]", "_", word)
    for name in known:
        if word in key_of(part, name).also.split() and name not in data:
            meaning = f" for {value} {word}" if name == "servers" and word in _PEOPLE else ""
            if name in _EXAMPLES or value == "…":
                example = f", as in {_EXAMPLES[name]}" if name in _EXAMPLES else ""
                return f"unknown key; did you mean {name}{example}?"
            return f"unknown key; write `{name}: {value}`{meaning}"
    for name, field in fields.items():
        inner = without_none(field.type)
        if _is_part(inner) and word in fields_of(inner):
            return f"this belongs inside {name}; write `{name}: {{{word}: {value}}}`"
    if part is Model and word in fields_of(Station):
        return "this is a key of a station; indent it under one"
    if part is not Model and word in fields_of(Model):
        return "this is a key of the whole model; give it a line of its own, with no indentation"
    if part not in (Model, Station, Kind, Pool, Change) and word in fields_of(Station):
        return "this is a key of the station; close the braces before it, or indent it less"
    return f"unknown key; {suggestion(key, known)}"


def _is_part(annotation: Any) -> bool:
    core = without_none(annotation)
    return isinstance(core, type) and issubclass(core, Part)


def read_value(value: object, annotation: Any, path: str) -> Any:
    annotation = without_none(annotation)
    core, meta = _split(annotation)
    if core in (Moment, Duration, Time, Size, Hours, Departures, Holidays):
        if isinstance(value, core):
            return value
        with located(path):
            if path.endswith("every") and isinstance(value, str) and re.search(_PER, value[:99]):
                raise InputError(f"{quoted(value)} is a rate; write `rate: {value[:60]}`")
            return core.parse(value)
    if core is date:
        with located(path):
            return parse_date(value)
    if get_origin(core) is tuple:
        return _read_list(value, get_args(core)[0], meta, path)
    if get_origin(core) is dict and isinstance(value, dict) and not meta.description:
        item = get_args(core)[1]
        return {key: read_value(value[key], item, _child(path, key)) for key in value}
    if isinstance(core, type) and issubclass(core, Part):
        return read_part(value, core, path)
    # Where no text is wanted, "3" and 3.0 can only mean 3.
    meant = plain_scalar(value) if isinstance(value, str) and core is not str else value
    if annotation == Chance and isinstance(value, str) and _PERCENT.fullmatch(value):
        meant = float(f"{value.rstrip('% ')}e-2")  # the very number that 0.07 is, unlike 7 / 100
    if isinstance(meant, float) and meant.is_integer() and abs(meant) < 2**53:
        meant = int(meant)
    try:
        return msgspec.convert(meant, annotation)
    except (msgspec.ValidationError, UnicodeError):
        raise InputError(
            f"{path}: {quoted(value)} is not valid; give {_wanted(annotation)}"
            + f", or write {meant}%" * (annotation == Chance and meant in range(2, 101))
        ) from None


def _read_list(value: object, item: Any, meta: msgspec.Meta, path: str) -> tuple[Any, ...]:
    if isinstance(value, str) and _split(item)[0] is str:
        value = [value]  # one name needs no brackets
    if not isinstance(value, list | tuple):
        raise InputError(f"{path}: {quoted(value)} is not a list; start each item with '- '")
    if meta.min_length and not value:
        raise InputError(f"{path}: the list is empty; give at least one")
    if meta.max_length and len(value) > meta.max_length:
        raise InputError(f"{path}: {len(value)} are too many; the limit is {meta.max_length}")
    return tuple(read_value(each, item, f"{path}[{index}]") for index, each in enumerate(value))


def _split(annotation: Any) -> tuple[Any, msgspec.Meta]:
    if get_origin(annotation) is Annotated:
        core, meta = get_args(annotation)
        return core, meta
    return annotation, msgspec.Meta()


def _wanted(annotation: Any) -> str:
    core, meta = _split(annotation)
    if meta.description:
        return meta.description
    if core in (Moment, Duration):
        return "a duration, such as 14d"
    if core is Time:
        return "a duration or a distribution, such as 10m or {exponential: 45m}"
    if get_origin(core) is tuple:
        return "a list"
    if get_origin(core) is dict:
        if get_args(core)[1] is OwnValues:
            return "values for each kind, such as {agent: {time: 10m}}"
        return "a count for each station, such as {review: 12}"
    return f"a mapping with keys such as {', '.join(fields_of(core))}"


def _child(path: str, key: object) -> str:
    plain = isinstance(key, str) and key.isprintable() and 0 < len(key) <= 100
    name = str(key) if plain else quoted(key)
    return f"{path}.{name}" if path else name
