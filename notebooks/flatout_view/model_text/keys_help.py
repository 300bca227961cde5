"""What the editor completes and explains, read off the model's types. See contract.ts."""

from typing import Any, get_args, get_origin

from msgspec import inspect

from flatout.spec.distributions import Time
from flatout.spec.hours import Departures, Hours
from flatout.spec.keys import key_of
from flatout.spec.model import Model, Part
from flatout.spec.reader import fields_of, without_none
from flatout.spec.renaming import part_within
from flatout.spec.sizes import DrawnSize, Size

_VALUES: dict[Any, list[str]] = {
    Time: ["30m", *list(Time.examples.values())[:4]],
    Size: ["2", *list(DrawnSize.examples.values())[:4]],
    Hours: ["[mon-fri 09:00-17:00]"],
    Departures: ["[mon-thu 15:00]"],
}
_DRAWN = {
    "exponential": "Varies at random around this mean. Most are shorter, and a few much longer.",
    "lognormal": "A typical value, the median, and a high one, the p90.",
    "uniform": "Anywhere between two values.",
    "triangular": "The least, the likeliest and the most.",
    "empirical": "One of these values, each as likely as the next.",
}
_POINTS = {"median": "Half are below this.", "p90": "Nine in ten are below this."}


def keys_help() -> dict[str, dict[str, Any]]:
    types = {
        "Drawn": {key: _entry(key.capitalize(), said, key) for key, said in _DRAWN.items()},
        "lognormal": {key: _entry(key.capitalize(), said) for key, said in _POINTS.items()},
    }
    due: list[type[Part]] = [Model]
    for part in due:
        keys = types[part.__name__] = {}
        for key, field in fields_of(part).items():
            annotation, words = without_none(field.type), key_of(part, key)
            by_name = get_origin(annotation) is dict
            inner = part_within(get_args(annotation)[1] if by_name else annotation)
            due += [inner] if inner and inner not in due else []
            name = inner.__name__ if inner else "Drawn" * (annotation in (Time, Size))
            values = _VALUES.get(annotation) or _words_in(inspect.type_info(annotation))
            own = {"names": words.names or "", "by_name": by_name, "values": values}
            keys[key] = _entry(words.label, words.help, name) | own
        if "every" in keys:
            rate = key_of(part, "rate")
            keys["rate"] = _entry(rate.label, rate.help) | {"values": ["40 a week", "12 a day"]}
    return types


def _entry(label: str, said: str, inner: str = "") -> dict[str, Any]:
    return {
        "label": label,
        "help": said,
        "inner": inner,
        "names": "",
        "by_name": False,
        "values": [],
    }


def _words_in(kind: inspect.Type) -> list[str]:
    match kind:
        case inspect.Metadata(type=inner):
            return _words_in(inner)
        case inspect.UnionType(types=kinds):
            return [word for each in kinds for word in _words_in(each)]
        case inspect.LiteralType(values=values):
            return [str(value) for value in values]
    return ["true", "false"] * isinstance(kind, inspect.BoolType)
