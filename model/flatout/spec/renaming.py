"""Follows a station, pool or kind to its new name, in a model's data and in settings."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, get_args, get_origin

from flatout.errors import InputError
from flatout.spec.keys import LISTINGS, Listing, key_of
from flatout.spec.model import Model, Part
from flatout.spec.reader import fields_of, without_none
from flatout.spec.settings import parse_value, split_time
from flatout.spec.words import place_of
from flatout.spec.yaml_text import dump_value


@dataclass(frozen=True)
class Renaming:
    model: Model
    """As it was before."""
    listing: Listing
    old: str
    new: str

    def concerns(self, path: str) -> bool:
        return self._start_in(path) is not None

    def path(self, path: str) -> str:
        at = self._start_in(path)
        return path if at is None else path[:at] + self.new + path[at + len(self.old) :]

    def setting(self, path: str, text: str) -> tuple[str, str]:
        """Its value may hold the name too, as in `ci.rework.to=code`."""
        try:
            place, value = place_of(self.model, path), parse_value(split_time(path)[0], text)
        except InputError:
            return self.path(path), text
        key = place.keys[-1]
        new = self.data({key: value}, place.holder)[key]
        if new != value:
            text = new if isinstance(new, str) else dump_value(new)
        return self.path(path), text

    def data(self, data: dict[str, Any], part: type[Part] = Model) -> dict[str, Any]:
        """Every mention of it in the data of a `part`."""
        return {key: self._value(part, key, value) for key, value in data.items()}

    def _value(self, part: type[Part], key: str, value: Any) -> Any:
        if key not in fields_of(part) or value is None:
            return value
        inner = part_within(fields_of(part)[key].type)
        if key == "set":
            return {self.path(path): each for path, each in value.items()}
        if key_of(part, key).names == self.listing:
            return self._names(value)
        if inner and isinstance(value, list):
            items = [self.data(item, inner) for item in value]
            if key == self.listing:
                return [item | {"name": self._names(item["name"])} for item in items]
            return items
        return self.data(value, inner) if inner and isinstance(value, dict) else value

    def _names(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {self._names(name): each for name, each in value.items()}
        if isinstance(value, list):
            return [self._names(name) for name in value]
        return self.new if value == self.old else value

    def _start_in(self, path: str) -> int | None:
        try:
            place = place_of(self.model, path)
        except InputError:
            return None
        owner = place.owner
        if any(p.name == self.old and p is owner for p in getattr(self.model, self.listing)):
            return 0 if self.listing == "stations" else len(self.listing) + 1
        if place.of != self.old:
            return None
        if owner is self.model:
            return len("initial.") if self.listing == "stations" else None
        return len(f"{getattr(owner, 'name', '')}.by_kind.") if self.listing == "kinds" else None


def renamings(before: Model, after: Model) -> Iterator[Renaming]:
    """Those that an edit of the text made: a new name in the place of one that is gone."""
    for listing in LISTINGS:
        old, new = ([part.name for part in getattr(model, listing)] for model in (before, after))
        for was, now in zip(old, new, strict=True) if len(old) == len(new) else ():
            if was not in new and now not in old:
                yield Renaming(before, listing, was, now)


def carried(settings: Mapping[str, str], renamed: Sequence[Renaming]) -> dict[str, str]:
    """Each renaming reads paths by the old model, so one path follows only one of them."""
    moved = ([each.setting(*pair) for each in renamed] + [pair] for pair in settings.items())
    return dict(next((new for new in each if new != each[-1]), each[-1]) for each in moved)


def part_within(annotation: Any) -> type[Part] | None:
    """The type of a key that holds one part, or a list of them."""
    core = without_none(annotation)
    while get_origin(core) not in (None, dict):
        core = get_args(core)[0]
    return core if isinstance(core, type) and issubclass(core, Part) else None
