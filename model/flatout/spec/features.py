"""Which keys a model uses, and who understands each.

The keys are read off the model's types, so one that is added there is refused by every engine, and
silences theory, until it has a row in `keys.py`.
"""

from collections.abc import Collection, Iterator
from functools import cache
from typing import NamedTuple, get_args, get_origin

from msgspec.structs import FieldInfo

from flatout.spec.keys import ENGINES, Key, Reader, key_of
from flatout.spec.model import Batch, Model, Part, Station
from flatout.spec.reader import fields_of
from flatout.spec.remembering import by_parts
from flatout.spec.sizes import Size

_MAY_HOLD_PARTS = (Part, dict, tuple)

NO_EFFECT_ON_EVENTS = frozenset(
    {"version", "name", "question", "stations.role", "stations.delay", "stations.guessed"}
    | {"stations.cost.per_server_hour", "stations.cost.per_busy_hour", "stations.cost.per_visit"}
    | {"stations.assumed"}
)
SIMPLE_LINE = NO_EFFECT_ON_EVENTS | {
    "horizon",
    "arrivals.every",
    "stations.name",
    "stations.servers",
    "stations.time",
    "stations.sized",  # which does nothing until a kind has a size
    "stations.rework.chance",
    "stations.rework.to",
}
"""What every engine runs."""


def _rows(part: type[Part], holder: str) -> Iterator[tuple[str, tuple[Key, FieldInfo]]]:
    for name, field in fields_of(part).items():
        yield holder + name, (key_of(part, name), field)
        for inner in _part_types(field.type):
            yield from _rows(inner, f"{holder}{name}.")


def _part_types(annotation: object) -> list[type[Part]]:
    if get_origin(annotation) is None:
        return [annotation] if isinstance(annotation, type) and issubclass(annotation, Part) else []
    return [part for inner in get_args(annotation) for part in _part_types(inner)]


ALL_KEYS = dict(_rows(Model, ""))
"""By their place in any model, such as `stations.rework.limit`."""

KNOWN_TO = {place: key.known_to for place, (key, _) in ALL_KEYS.items()} | {
    "kinds.drawn_size": ENGINES | Reader.THEORY,
    "stations.size_power": ENGINES,
}
"""`drawn_size` is a `size` that is a distribution, and `size_power` a `sized` that is not 1."""


class Feature(NamedTuple):
    key: str
    """The same in every model: `stations.rework.limit`."""
    path: str
    """As this model's settings spell it: `ci.rework.limit`."""


@by_parts
def features(model: Model) -> tuple[Feature, ...]:
    """Each key whose value is not its default, after the key that holds it."""
    return tuple(_features(model, "", ""))


def unknown_to(model: Model, reader: Reader) -> list[str]:
    """The paths of the model's keys that `reader` would otherwise ignore."""
    return unsupported(model, _known_to(reader))


@cache
def _known_to(reader: Reader) -> frozenset[str]:
    return frozenset(key for key, readers in KNOWN_TO.items() if reader in readers)


def unsupported(model: Model, supported: Collection[str]) -> list[str]:
    """The paths of the features that are not `supported`, without those that lie inside them."""
    holders = _holders(frozenset(supported))
    paths = (
        path
        for key, path in features(model)
        if key not in supported
        and key not in holders
        and ("." not in key or key.rpartition(".")[0] in holders)
    )
    return list(dict.fromkeys(paths))


@cache
def _holders(keys: frozenset[str]) -> set[str]:
    return {key[:at] for key in keys for at, mark in enumerate(key) if mark == "."}


def _features(part: Part, key: str, path: str) -> Iterator[Feature]:
    for name, field in fields_of(type(part)).items():
        value = getattr(part, name)
        if value is field.default or value == field.default or _does_nothing(value):
            continue
        yield Feature(key + name, path + name)
        if isinstance(value, Size) and value.drawn:
            yield Feature(f"{key}drawn_size", path + name)
        if name == "sized" and value != 1:
            yield Feature(f"{key}size_power", path + name)
        if isinstance(value, _MAY_HOLD_PARTS):
            for place, inner in _parts_in(value, path + name):
                yield from _features(inner, f"{key}{name}.", f"{place}.")


def _does_nothing(value: object) -> bool:
    if isinstance(value, dict):
        return all(item == 0 for item in value.values())
    return isinstance(value, Batch) and value.size == 1


def _parts_in(value: object, path: str) -> Iterator[tuple[str, Part]]:
    if isinstance(value, Part):
        yield path, value
    elif isinstance(value, dict):
        yield from ((f"{path}.{k}", item) for k, item in value.items() if isinstance(item, Part))
    elif isinstance(value, tuple):
        for index, item in enumerate(value):
            if isinstance(item, Station):
                yield item.name, item
            elif isinstance(item, Part):
                yield f"{path}.{getattr(item, 'name', index)}", item
