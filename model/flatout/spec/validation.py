"""The rules that span a model, and the two doors through which a checked model comes."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

import msgspec

from flatout import limits
from flatout.errors import InputError, quoted, suggestion
from flatout.spec.dates import Moment, parse_moment
from flatout.spec.distributions import Time
from flatout.spec.durations import DAY
from flatout.spec.model import VERSION, Change, Kind, Model, Station
from flatout.spec.network import pools_of, pools_serving, routes_of
from flatout.spec.reader import located, read_part
from flatout.spec.settings import (
    RESERVED_NAMES,
    Settings,
    as_gap,
    eras,
    pairs_of,
    split_time,
    with_settings,
)


def model_from_data(data: object) -> Model:
    if isinstance(data, dict):
        if "events" in data and "header" in data:
            raise InputError(
                "this is a log, not a model; `flatout fit` makes a model of it, "
                "and `flatout stats` measures it"
            )
        # Editors find a JSON file's schema through this key.
        data = {"version": VERSION} | {key: data[key] for key in data if key != "$schema"}
        version = data["version"]
        if isinstance(version, int) and version > VERSION:
            raise InputError(
                f"version: {quoted(version)} is newer than this Flatout, "
                f"which reads version {VERSION}; upgrade Flatout"
            )
    return check_model(read_part(data, Model, ""))


def apply_settings(model: Model, settings: Settings) -> Model:
    """A setting with a time, such as `review.servers@7d=2`, is added to the model's changes."""
    pairs = pairs_of(settings)
    if not pairs:
        return model
    untimed = [pair for pair in pairs if split_time(pair[0])[1] is None]
    model = with_settings(model, [pair for pair in untimed if not pair[0].endswith(".rate")])
    # A rate counts the hours of arrival, which another setting may have changed.
    if rates := [as_gap(model, *pair) for pair in untimed if pair[0].endswith(".rate")]:
        model = with_settings(model, rates)
    timed: dict[Moment, dict[str, object]] = {}
    for timed_path, value in pairs:
        path, at = split_time(timed_path)
        if at is not None:
            with located(timed_path):
                timed.setdefault(at.counted_from(model.start), {})[path] = value
    added = [Change(at, values) for at, values in timed.items()]
    return check_model(msgspec.structs.replace(model, changes=(*model.changes, *added)))


def add_change(model: Model, change: Change) -> Model:
    return check_model(msgspec.structs.replace(model, changes=(*model.changes, change)))


def check_model(model: Model) -> Model:
    """Returns the model with its dates counted from its start, and gaps in place of rates."""
    model = _with_dates_counted(model)
    if not 0 < model.horizon <= limits.HORIZON_DAYS * DAY:
        raise InputError(
            f"horizon: {model.horizon} is out of range; "
            f"give more than zero and at most 10 years ({limits.HORIZON_DAYS}d)"
        )
    _check_names("stations", model.station_names, RESERVED_NAMES)
    _check_names("kinds", [kind.name for kind in model.kinds], ())
    _check_names("pools", [pool.name for pool in model.pools], ())
    _check_rework(model)
    _check_known("initial", "station", list(model.initial), model.station_names)
    _check_values(model)
    _check_pools(model)
    _check_routes(model)
    _check_same_as(model)
    _check_assumed(model)
    _check_changes(model)
    return model


def _with_dates_counted(model: Model) -> Model:
    holidays = {"holidays": model.holidays}
    holidays |= {f"pools[{at}].holidays": pool.holidays for at, pool in enumerate(model.pools)}
    for path, given in holidays.items():
        if given and given.ranges and model.start is None:
            raise InputError(f"{path}: time 0 has no date; give one, such as start: 2027-01-04")
    changes = list(model.changes)
    for index, change in enumerate(changes):
        if any(path.endswith(".rate") for path in change.set):
            with located(f"changes[{index}].set, at {change.at}"):
                gaps = dict(as_gap(model, *pair) for pair in change.set.items())
            changes[index] = change = Change(change.at, gaps)  # noqa: PLW2901
        if isinstance(change.at, Moment) and change.at.when:
            with located(f"changes[{index}].at"):
                changes[index] = Change(change.at.counted_from(model.start), change.set)
    with located("horizon"):
        horizon = Moment(parse_moment(model.horizon, model.start))  # from here on it is a length
    return msgspec.structs.replace(model, horizon=horizon, changes=tuple(changes))


def _check_assumed(model: Model) -> None:
    for listing in ("stations", "pools", "kinds"):
        for index, part in enumerate(getattr(model, listing)):
            keys = [*part.__struct_fields__, *["rate"] * (listing == "kinds")]
            _check_known(f"{listing}[{index}].assumed", "key", part.assumed, keys)


def _check_values(model: Model) -> None:
    """The rules that a change could break."""
    kinds = [kind.name for kind in model.kinds]
    for index, station in enumerate(model.stations):
        _check_station(f"stations[{index}]", station, kinds)
    for index, kind in enumerate(model.kinds):
        _check_kind(f"kinds[{index}]", kind, model)
    _check_arrivals(model)
    _check_defects_end(model)


def _check_changes(model: Model) -> None:
    durations = 0
    for (_, before), (at, after) in pairwise(eras(model)):
        with located(f"the change at {at}"):
            for old, new in zip(before.kinds, after.kinds, strict=True):
                if old.at_once is not None and new.at_once is None:
                    raise InputError(f"kinds.{old.name}.at_once: missing; give 0 to stop them")
            _check_values(after)
            for old, new in zip(before.kinds, after.kinds, strict=True):
                if old.every and not new.every:
                    raise InputError(f"kinds.{old.name}.every: missing; give a gap, such as 25m")
        durations += sum(len(time.durations) for time in _times_sent(before, after) if time)
        if durations > limits.CHANGED_DURATIONS:
            raise InputError(
                f"changes: they repeat empirical lists of over {limits.CHANGED_DURATIONS:,} "
                "durations in all; shorten the lists, or make fewer changes"
            )


def _times_sent(before: Model, after: Model) -> Iterator[Time | None]:
    yield after.arrivals.every
    for old, new in zip(before.stations, after.stations, strict=True):
        if new is not old:
            yield from (new.time, new.patience)
            yield from (own.time or new.time for own in new.by_kind.values())
    if after.kinds is not before.kinds:
        for kind in after.kinds:
            yield from (kind.every, kind.size.drawn, kind.defects.after if kind.defects else None)


def _check_known(path: str, what: str, names: Sequence[str], known: Sequence[str]) -> None:
    for index, name in enumerate(names):
        if name not in known:
            parts = [part.strip() for part in re.split("[,;]", name)]
            is_a_list = all(part in known for part in parts) and len(parts) > 1
            mend = f"write a list as [{', '.join(parts)}]" if is_a_list else suggestion(name, known)
            raise InputError(f"{path}: unknown {what} {quoted(name)}; {mend}")
        if name in names[:index]:
            raise InputError(f"{path}: {quoted(name)} is listed twice; remove one")


def _check_station(path: str, station: Station, kinds: list[str]) -> None:
    if station.delay and station.servers != "unlimited":
        raise InputError(
            f"{path}.servers: {station.name} is a delay, whose time includes waiting, and a head "
            "count would turn that into work; change a station that has one, fit again with "
            f"today's (--people), or set {station.name}.delay=false if the time is all work"
        )
    if station.pools:
        by_the_hour = station.cost.per_server_hour if station.cost else 0
        own = {"servers": station.servers, "hours": station.hours}
        for key, value in (own | {"cost.per_server_hour": by_the_hour or None}).items():
            if value is not None:
                raise InputError(
                    f"{path}.{key}: {station.name} takes its servers from pools; "
                    f"remove this, and set pools.{station.pools[0]}.{key}"
                )
    elif station.servers is None:
        raise InputError(
            f"{path}.servers: missing; give a whole number from 0 to {limits.SERVERS:,}, "
            "or unlimited, or name the station's pools"
        )
    _check_known(f"{path}.only", "kind", station.only, kinds)
    _check_known(f"{path}.by_kind", "kind", list(station.by_kind), kinds)
    for name, values in station.by_kind.items():
        if values.rework and not station.rework:
            raise InputError(
                f"{path}.by_kind.{name}.rework: the station has no rework to say where it leads; "
                f"give it one, such as rework: {{chance: 0, to: {station.name}}}"
            )


def _check_kind(path: str, kind: Kind, model: Model) -> None:
    if kind.defects:
        known = [each.name for each in model.kinds]
        _check_known(f"{path}.defects.kind", "kind", [kind.defects.kind], known)
    if kind.every and kind.share:
        raise InputError(
            f"{path}.share: {kind.name} has arrivals of its own; remove either share or every"
        )
    if kind.at_once is not None and (kind.every or kind.share or kind.hours):
        key = "every" if kind.every else "share" if kind.share else "hours"
        raise InputError(
            f"{path}.{key}: {kind.name} has an endless supply, which brings a ticket whenever "
            f"there is room; remove either {key} or at_once"
        )
    if kind.until:
        _check_known(f"{path}.until", "station", [kind.until], model.station_names)
        if kind.at_once is None:
            raise InputError(
                f"{path}.until: it says when an endless supply brings its next ticket; "
                "give the kind an at_once, such as at_once: 6"
            )
    if kind.hours and not kind.every:
        raise InputError(
            f"{path}.hours: these are the hours of a kind's own arrivals; "
            "give it an every, or use arrivals.hours"
        )
    if kind.share is None and not kind.has_own_arrivals:
        defects = (other.defects for other in model.kinds if other.defects)
        if not any(each.kind == kind.name for each in defects):
            raise InputError(
                f"{path}.share: missing; give a finite number, zero or more, "
                "or arrivals of its own, such as every: {exponential: 25m} or at_once: 6"
            )


def _check_defects_end(model: Model) -> None:
    """A deploy brings one defect at most, so only a ring of certain defects never dies out."""
    certain = {k.name: k.defects.kind for k in model.kinds if k.defects and k.defects.chance == 1}
    for index, kind in enumerate(model.kinds):
        chain = [kind.name]
        while chain[-1] in certain and certain[chain[-1]] not in chain:
            chain.append(certain[chain[-1]])
        if certain.get(chain[-1]) == kind.name:
            raise InputError(
                f"kinds[{index}].defects.chance: every deploy brings another defect "
                f"({' to '.join([*chain, kind.name])}), so defects would multiply without bound; "
                "give a chance below 1"
            )


def _check_pools(model: Model) -> None:
    names = [pool.name for pool in model.pools]
    for index, pool in enumerate(model.pools):
        if pool.cost and pool.cost.per_visit:
            raise InputError(
                f"pools[{index}].cost.per_visit: a visit is to a station; give the price there"
            )
    for index, station in enumerate(model.stations):
        _check_known(f"stations[{index}].pools", "pool", station.pools, names)
        if station.name.startswith("pools.") and station.name.removeprefix("pools.") in names:
            raise InputError(
                f"stations[{index}].name: {quoted(station.name)} would be mistaken for the pool; "
                "choose another name"
            )
    for index, station in enumerate(model.stations):
        if station.departs:
            pools = (pools_of(model)[at] for at in pools_serving(model)[index])
            if not any(station.departs.count_within(pool.hours) for pool in pools):
                raise InputError(
                    f"stations[{index}].departs: nobody is on duty at any of these times, "
                    "so no train would leave; move one inside the hours"
                )


def _check_routes(model: Model) -> None:
    for index, route in enumerate(routes_of(model)):
        if route.first == len(model.stations):
            who = f"kinds[{index}]: {model.kinds[index].name}" if model.kinds else "stations: work"
            raise InputError(f"{who} passes every station by; see each station's only and aside")
        until = model.kinds[index].until if model.kinds else None
        if until and model.station_names.index(until) <= route.first:
            raise InputError(
                f"kinds[{index}].until: a ticket of {model.kinds[index].name} starts at "
                f"{model.station_names[route.first]}, so each would bring the next in no time, "
                "for ever; name a later station"
            )


def _check_same_as(model: Model) -> None:
    serving = pools_serving(model)
    for index, station in enumerate(model.stations):
        if station.same_as:
            path = f"stations[{index}].same_as"
            _check_known(path, "station", [station.same_as], model.station_names)
            if not {*serving[index]} & {*serving[model.station_names.index(station.same_as)]}:
                raise InputError(
                    f"{path}: nobody works at both {station.same_as} and {station.name}; "
                    "give the two stations a pool in common"
                )


def _check_names(path: str, names: Iterable[str], reserved: tuple[str, ...]) -> None:
    seen = set()
    for index, name in enumerate(names):
        place = f"{path}[{index}].name: {quoted(name)}"
        if name in seen:
            raise InputError(f"{place} is used twice; give each a name of its own")
        if name in reserved:
            raise InputError(f"{place} would be mistaken for the model's key; choose another name")
        if name != name.strip():
            raise InputError(f"{place} starts or ends with a space; remove it")
        seen.add(name)


def _check_rework(model: Model) -> None:
    names = model.station_names
    for index, station in enumerate(model.stations):
        if station.rework and station.rework.to not in names[: index + 1]:
            target = station.rework.to
            problem = "is a later station" if target in names else "is an unknown station"
            mend = suggestion(target, names[: index + 1])
            raise InputError(f"stations[{index}].rework.to: {quoted(target)} {problem}; {mend}")


def _check_arrivals(model: Model) -> None:
    arrivals = model.arrivals
    has_shares = not model.kinds or any(kind.share for kind in model.kinds)
    has_own = any(kind.has_own_arrivals for kind in model.kinds)
    if not has_shares and (arrivals.every or arrivals.backlog):
        mend = ", or remove arrivals" if has_own else ""
        raise InputError(f"kinds: every share is 0; give at least one kind a share above 0{mend}")
    if not arrivals.backlog:
        is_needed = has_shares or arrivals.hours or not has_own
        if arrivals.every is None and is_needed:
            raise InputError("arrivals.every: missing; give a gap, such as {exponential: 25m}")
    elif arrivals.every is not None or arrivals.hours is not None:
        key = "hours" if arrivals.every is None else "every"
        raise InputError(f"arrivals.{key}: an endless backlog has no gaps; remove one of the two")
    elif model.wip_limit is None:
        raise InputError("wip_limit: missing; an endless backlog needs one, such as wip_limit: 8")
