"""The JSON Schemas in public/schemas, made from the types that read models and logs."""

import json
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from flatout import limits
from flatout.files import write_atomically
from flatout.log.reading import Event, Event1, StoredHeader
from flatout.log.schema_1 import Params
from flatout.spec.dates import Holidays, Moment
from flatout.spec.distributions import Time
from flatout.spec.durations import Duration
from flatout.spec.hours import Departures, Hours
from flatout.spec.keys import key_of
from flatout.spec.model import Kind, Model
from flatout.spec.sizes import LARGEST, Size

_DURATION = {
    "description": "A number with a unit: 90s, 25m, 1.5h, 14d, 2w, 1h30m. Only 0 needs none.",
    "type": ["string", "integer"],
    "pattern": r"^\s*(0|(([0-9]+(\.[0-9]*)?|\.[0-9]+)\s*[a-zA-Z]+\s*)+)$",
    "minimum": 0,
    "maximum": 0,
}
_SIZE = {"type": "number", "minimum": 0, "maximum": LARGEST}
_DATE = "[0-9]{4}-[0-9]{2}-[0-9]{2}"
_DATED_MOMENT = {
    "description": "With a start: 2027-01-11, or 2027-01-11 15:00.",
    "type": "string",
    "pattern": rf"^{_DATE}([ T][0-9]{{2}}:[0-9]{{2}}(:[0-9.]+)?)?$",
}


class Log2(msgspec.Struct):
    """An event log, schema 2."""

    header: StoredHeader
    events: list[Event]


class Header1(msgspec.Struct):
    schema: Literal[1]
    engine: str
    seed: int
    params: Params


class Log1(msgspec.Struct):
    """An event log of the published factory, schema 1."""

    header: Header1
    events: list[Event1]


def json_schemas() -> dict[str, str]:
    """Each file's name and text."""
    types = {"model-1.json": _with_plain_defaults(), "log-2.json": Log2, "log-1.json": Log1}
    draft = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    schemas = {name: msgspec.json.schema(kind, schema_hook=_own) for name, kind in types.items()}
    model = schemas["model-1.json"]["$defs"]["Model"]
    model["properties"]["$schema"] = {"type": "string"}
    rate = {"type": "string", "description": key_of(Kind, "rate").help}
    for name in ("Arrivals", "Kind"):
        schemas["model-1.json"]["$defs"][name]["properties"]["rate"] = rate
    model["required"].remove("version")  # the reader supplies it
    return {name: json.dumps(draft | schema, indent=1) + "\n" for name, schema in schemas.items()}


def _with_plain_defaults() -> Any:
    """The model, but for the default size, which msgspec could not write."""

    def like(part: type, *field: Any) -> Any:
        same: dict[str, Any] = {"namespace": {"__doc__": part.__doc__}, "kw_only": part is Model}
        return msgspec.defstruct(part.__name__, [field], bases=(part,), **same)

    kind = like(Kind, "size", Size, 1.0)
    return like(Model, "kinds", Annotated[tuple[kind, ...], Meta(max_length=limits.KINDS)], ())  # type: ignore[valid-type]


def write_schemas(folder: Path) -> None:
    for name, text in json_schemas().items():
        write_atomically(folder / name, [text.encode()])


def _own(kind: type) -> dict[str, Any]:
    def keys(**properties: object) -> dict[str, Any]:
        closed = {"required": list(properties), "additionalProperties": False}
        return {"type": "object", "properties": properties} | closed

    def distributions(point: dict[str, Any]) -> list[dict[str, Any]]:
        points = {"type": "array", "items": point}
        return [
            keys(exponential=point),
            keys(lognormal=keys(median=point, p90=point)),
            keys(uniform=points | {"minItems": 2, "maxItems": 2}),
            keys(triangular=points | {"minItems": 3, "maxItems": 3}),
            keys(empirical=points | {"minItems": 1}),
        ]

    def one_or_more(example: str, least: int = 1) -> dict[str, Any]:
        text = {"type": "string", "examples": [example]}
        return {"oneOf": [text, {"type": "array", "items": text, "minItems": least}]}

    schemas: dict[type, dict[str, Any]] = {
        Moment: {"oneOf": [_DURATION, _DATED_MOMENT]},
        Duration: _DURATION,
        Time: {"oneOf": [_DURATION, *distributions(_DURATION)]},
        Size: {"oneOf": [_SIZE | {"exclusiveMinimum": 0}, *distributions(_SIZE)]},
        Hours: one_or_more("mon-fri 09:00-17:00"),
        Departures: one_or_more("mon-thu 15:00"),
        Holidays: one_or_more("2027-12-24..2028-01-02", least=0),
    }
    return dict(schemas[kind])
