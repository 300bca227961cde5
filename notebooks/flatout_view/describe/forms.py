"""A form for any part of a model, read off its type, so that a new key needs no form of its own."""

from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any, get_args

from msgspec import NODEFAULT, inspect

from flatout.spec.dates import Holidays, Moment
from flatout.spec.distributions import Shape, Time
from flatout.spec.durations import MINUTE, Duration
from flatout.spec.hours import Departures, Hours
from flatout.spec.keys import LISTINGS, key_of
from flatout.spec.model import Chance, Kind, Model, OwnValues, Part, Pool, Station
from flatout.spec.network import takes
from flatout.spec.rates import period_us, usual_period
from flatout.spec.reader import fields_of, without_none
from flatout.spec.renaming import part_within
from flatout.spec.sizes import MILLION, Size

Path = tuple[str, ...]

WORKS_AT, STOPS_AT = "works_at", "stops_at"
"""No keys: the stations' `pools` and `only`, as a pool and a kind see them."""
_NOT_THE_MODELS_OWN = ("version", "changes", "arrivals", *LISTINGS)
_OWN_TYPES: dict[Any, str] = {
    Time: "time",
    Size: "size",
    Duration: "duration",
    Moment: "duration",
    Hours: "hours",
    Departures: "departures",
    Holidays: "holidays",
    date: "date",
}


@dataclass(frozen=True)
class Field:
    """`Field` in contract.ts is the same type, and says what each type's value is."""

    path: Path
    label: str
    type: str
    value: Any = None
    help: str = ""
    unit: str = ""
    absent: str = ""
    """What an empty value means. Without it, the value cannot be emptied."""
    main: bool = True
    mark: str = ""
    options: list[tuple[str, str]] = field(default_factory=list)
    fields: list["Field"] = field(default_factory=list)
    first: Any = None
    """The value that it gets when it is switched on."""


def week_of(hours: Hours | None) -> dict[str, Any] | None:
    spans = (
        [[opens // MINUTE, -(-closes // MINUTE)] for opens, closes in hours.spans] if hours else []
    )
    return {"text": "; ".join(hours.texts), "spans": spans} if hours else None


def form_of(model: Model, part: Part) -> list[Field]:
    assumed = getattr(part, "assumed", ())
    fields = _Form(model, part).fields(type(part), part, ())
    shown = [each for each in fields if _applies(model, part, each.path[0])]
    marked = [replace(each, mark="assumed") if each.path[0] in assumed else each for each in shown]
    stations = [(name, name) for name in model.station_names]
    if isinstance(part, Pool):
        ticked = [station.name for station in model.stations if part.name in station.pools]
        said = "The stations that it serves, in place of their own people."
        works_at = Field((WORKS_AT,), "Works at", "names", ticked, said, options=stations)
        marked.append(replace(works_at, absent="nowhere"))
    if isinstance(part, Kind) and len(model.kinds) > 1:
        ticked = [station.name for station in model.stations if takes(station, part)]
        said = "It passes the other stations by."
        marked.append(Field((STOPS_AT,), "Stops at", "names", ticked, said, options=stations))
    return sorted(marked, key=lambda f: (f.type == "group", f.type in ("hours", "departures")))


def _applies(model: Model, part: Part, key: str) -> bool:
    """Leaves out what the model would refuse, or what could do nothing in it."""
    if getattr(part, key):
        return True
    if isinstance(part, Station):
        needs = {
            "servers": not part.pools,
            "hours": not part.pools,
            "role": not part.pools,
            "pools": model.pools,
            "priority": part.pools,
            "interruptible": part.pools,
            "only": len(model.kinds) > 1,
            "by_kind": model.kinds,
            "sized": model.kinds,
        }
        return bool(needs.get(key, True))
    if isinstance(part, Kind) and key in ("until", "role"):
        return part.at_once is not None
    return key != "hours" or getattr(part, "every", True) is not None


class _Form:
    def __init__(self, model: Model, owner: Part) -> None:
        self._model, self._owner = model, owner

    def fields(self, holder: type[Part], part: Part | None, path: Path) -> list[Field]:
        skipped = {"assumed", *(_NOT_THE_MODELS_OWN if holder is Model else ())}
        keys = (key for key in fields_of(holder) if key not in skipped)
        return [self._field(holder, key, getattr(part, key, None), (*path, key)) for key in keys]

    def _field(self, holder: type[Part], key: str, value: Any, path: Path) -> Field:
        info, words = fields_of(holder)[key], key_of(holder, key)
        annotation = without_none(info.type)
        is_set = value is not None and value != info.default and value != {}
        absent = "" if info.required or info.default not in (None, (), NODEFAULT) else "none"
        absent = "as the station's" if holder is OwnValues else absent and (words.absent or absent)
        main = words.main or is_set or info.required
        base = Field(path, words.label, "", value, words.help, words.unit, absent, main)
        names = self._names(key, words.names) if words.names else []
        if isinstance(kind := inspect.type_info(annotation), inspect.Metadata):
            kind = kind.type
        if isinstance(kind, inspect.DictType):
            inner = part_within(get_args(annotation)[1])
            each = [self._entry(inner, value.get(n), (*path, n)) for n, _ in names]
            return replace(base, type="group", value=True, absent="", fields=each)
        if inner := part_within(annotation):
            return self._group(base, inner)
        if words.names:
            is_list = isinstance(kind, inspect.VarTupleType)
            return replace(base, type="names" if is_list else "choice", options=names)
        if key == "every" and (value is None or value.shape is Shape.EXPONENTIAL):
            return self._rate(base)
        if annotation in _OWN_TYPES:
            return replace(base, type=_OWN_TYPES[annotation], value=_plain(value))
        if annotation == Chance:
            return replace(base, type="chance", unit="%")
        return _scalar(base, kind)

    def _names(self, key: str, listing: str) -> list[tuple[str, str]]:
        names = [part.name for part in getattr(self._model, listing)]
        if key == "to" and isinstance(self._owner, Station):
            names = names[: names.index(self._owner.name) + 1]
        return [(name, name) for name in names]

    def _entry(self, inner: type[Part] | None, value: Any, path: Path) -> Field:
        if inner is None:
            return Field(path, path[-1], "number", value, absent="none")
        fields = self.fields(inner, value, path)
        has_rework = getattr(self._owner, "rework", None)
        fields = [each for each in fields if has_rework or each.path[-1] != "rework"]
        return Field(path, path[-1], "group", True, fields=fields)

    def _group(self, base: Field, inner: type[Part]) -> Field:
        fields = self.fields(inner, base.value, base.path)
        if getattr(self._owner, "pools", ()):
            fields = [each for each in fields if each.path[-1] != "per_server_hour"]
        elif not isinstance(self._owner, Station):
            fields = [each for each in fields if each.path[-1] != "per_visit"]
        required = [each for each in fields if fields_of(inner)[each.path[-1]].required]
        if not required:
            return replace(base, type="group", value=True, absent="", fields=fields)
        first = {each.path[-1]: _first(each) for each in required}
        is_on = base.value is not None
        return replace(base, type="group", value=is_on, first=first, fields=fields * is_on)

    def _rate(self, base: Field) -> Field:
        hours = getattr(self._owner, "hours", None)
        period = usual_period(base.value.mean_us, hours) if base.value else "week"
        counts = {
            each: float(f"{period_us(each, hours) / max(base.value.mean_us, 1):.4g}")
            for each in (("day", "week") if base.value else ())
        }
        said = "How many arrive, at random. With hours, a day is a working day."
        return replace(base, type="rate", value={"counts": counts, "period": period}, help=said)


def _scalar(base: Field, kind: inspect.Type) -> Field:
    kinds = kind.types if isinstance(kind, inspect.UnionType) else (kind,)
    kinds = tuple(each.type if isinstance(each, inspect.Metadata) else each for each in kinds)
    words = [str(v) for each in kinds if isinstance(each, inspect.LiteralType) for v in each.values]
    if any(isinstance(each, inspect.IntType | inspect.FloatType) for each in kinds):
        if words:  # a count, or unlimited: an empty box stands for the word
            value = None if base.value in words else base.value
            return replace(base, type="number", value=value, absent=words[0], first=words[0])
        return replace(base, type="number", value=None if base.value is None else base.value + 0)
    if words:
        return replace(base, type="choice", options=[(word, word) for word in words])
    return replace(base, type="flag" if isinstance(kinds[0], inspect.BoolType) else "text")


def _first(required: Field) -> Any:
    if required.options:
        return required.options[0][0]
    return {"chance": 0.1, "number": 5}.get(required.type, "1d")


def _plain(value: Any) -> Any:
    if isinstance(value, Size):
        drawn = value.drawn
        points = [point / MILLION for point in drawn.durations] if drawn else [float(value)]
        shape = drawn.shape if drawn else Shape.FIXED
        return {"shape": shape.name.lower(), "points": points[:3], "mean": float(value)}
    if isinstance(value, Time):
        points = [int(point) for point in value.durations[:3]]
        return {"shape": value.shape.name.lower(), "points": points, "mean": value.mean_us}
    if isinstance(value, Hours):
        return week_of(value)
    if isinstance(value, Holidays):
        return [[str(first), str(last)] for first, last in value.ranges]
    return value if value is None else int(value) if isinstance(value, int) else str(value)
