"""The single changes worth trying, from the keys that a model has."""

import json
from collections.abc import Iterator
from dataclasses import dataclass

from flatout import limits
from flatout.experiments.levers.agents import agent_changes
from flatout.experiments.levers.crews import Crew, crews_of
from flatout.experiments.levers.inputs import Inputs, Unit, as_text
from flatout.spec import network
from flatout.spec.durations import DAY, HOUR, MINUTE, WEEK
from flatout.spec.fitted import delayed_stages, is_bookkeeping, is_fitted
from flatout.spec.hours import ALWAYS, DAYS, Departures, Hours
from flatout.spec.model import Model, Station
from flatout.spec.traffic import final_era, outgrows_capacity, traffic

_LONGER_BY = 2 * HOUR
_WORKING_DAY = range(9 * HOUR, 17 * HOUR + 1, HOUR)
_WORKING_DAYS = 5
_MOST_BYPASSES = 12
_ONLY_REORDERS = "it only changes who waits, so some tickets wait longer"
_SKIPS_WORK = "the model counts no harm from the work that is skipped"
_ONLY_SOONER = "it only ships finished work before the horizon, and adds no capacity"
_LESS = (
    ("time.mean", "20% less time", 0.8),
    ("rework.chance", "half the rework", 0.5),
    ("drop", "half the drops", 0.5),
)


@dataclass(frozen=True)
class Move:
    """A single change."""

    key: str
    """The path of what it changes."""
    label: str
    """The same for this change in any variation of the model's times and chances."""
    settings: dict[str, str]
    is_priced: bool = False
    """Whether the model's prices cover what it takes to make the change."""
    stations: tuple[str, ...] = ()
    """Where it acts; empty for the whole line."""
    catch: str = ""
    """A downside that no metric shows, as a clause."""
    hires: str = ""
    """Whom it adds one of, such as "reviewers"."""
    kind: str = ""
    """The kind of ticket that it is for, where its key does not say."""


def moves_of(model: Model) -> list[Move]:
    inputs, crews = Inputs(model), {crew.key: crew for crew in crews_of(model)}
    found: list[Move] = []
    for station in model.stations:
        found += _for_crew(model, inputs, crews.pop(station.name)) if station.name in crews else []
        found += [*_less_work(inputs, station), *_batches(station), *_orders(model, station)]
    for crew in crews.values():
        found += _for_crew(model, inputs, crew)
    found += [*_longer_hours(model), *_departures(model), *_wip_limits(model, inputs)]
    # No new ticket reaches these.
    reached = {station.rework.to for station in model.stations if station.rework}
    aside = (s for s in model.stations if s.aside and not model.initial.get(s.name))
    idle = {station.name for station in aside} - reached
    found = [move for move in found if not (move.stations and idle.issuperset(move.stations))]
    prices_use = any(s.cost and (s.cost.per_visit or s.cost.per_busy_hour) for s in model.stations)
    for key, label, settings, where in agent_changes(model, inputs):
        found.append(Move(key, label, settings, prices_use and key.endswith(".at_once"), where))
    found += [*_for_kinds(model, inputs), *_bypasses(model)]
    return [move for move in found if _is_real(model, move)]


def _is_real(model: Model, move: Move) -> bool:
    """Less time in a fit's delay is the goal restated, and nothing that anybody can do."""
    if not is_fitted(model):
        return True
    unknown = delayed_stages(model)
    if is_bookkeeping(model, move.key) or is_bookkeeping(model, f"kinds.{move.kind}."):
        return False
    if move.key.endswith(".priority") and not move.stations:
        return any(s.servers != "unlimited" and s.name not in unknown for s in model.stations)
    return bool(move.hires) or ".rework." in move.key or set(unknown).isdisjoint(move.stations)


def _for_crew(model: Model, inputs: Inputs, crew: Crew) -> Iterator[Move]:
    if crew.size < limits.SERVERS:
        path, is_priced = f"{crew.key}.servers", crew.pool.cost is not None
        more = inputs.throughout(path, lambda _, count: str(int(count) + 1))
        where = tuple(model.station_names[at] for at in crew.stations)
        label, hires = f"one more {crew.name(1)}", crew.name()
        # "More trains are not worth it" would be read as more departures.
        if all(model.stations[at].departs for at in crew.stations):
            label, hires = f"{label} for the same departures", ""
        yield Move(path, label, more, is_priced, where, hires=hires)


def _less_work(inputs: Inputs, station: Station) -> Iterator[Move]:
    """For every kind alike, whether or not it has values of its own there."""
    name = station.name
    for key, less, factor in _LESS:
        paths = [f"{name}.{key}", *(f"{name}.by_kind.{kind}.{key}" for kind in station.by_kind)]
        paths = [path for path in paths if path in inputs.at() and inputs.at()[path].value]
        if settings := {k: v for path in paths for k, v in inputs.scaled(path, factor).items()}:
            yield Move(f"{name}.{key}", f"{less} at {name}", settings, stations=(name,))


def _batches(station: Station) -> Iterator[Move]:
    name, now = station.name, station.batch.size if station.batch else 0
    sizes = {now // 2, now - 1, now + 1, now * 3 // 2, now * 2} - {0, now} if now else set()
    for size in sorted(sizes):
        path, label = f"{name}.batch.size", f"batches of {size:,} at {name}"
        yield Move(path, label, {path: str(size)}, stations=(name,))


def _orders(model: Model, station: Station) -> Iterator[Move]:
    def move(key: str, label: str, value: object, catch: str = _ONLY_REORDERS) -> Move:
        path = f"{station.name}.{key}"
        return Move(path, label, {path: str(value)}, stations=(station.name,), catch=catch)

    name = station.name
    if station.order != "oldest":
        yield move("order", f"oldest first at {name}", "oldest", "")
    # Elsewhere it would only trade a better p85 for a far worse tail.
    if station.order == "random" or (station.patience and station.order == "oldest"):
        yield move("order", f"newest first at {name}", "newest")
    in_turn = (model.stations[at] for at in network.helping_order(model)) if station.pools else ()
    rivals = [other for other in in_turn if set(other.pools) & set(station.pools)]
    if rivals and rivals[0] is not station:
        yield move("priority", f"helping at {name} first", rivals[0].priority - 1, "")


def _longer_hours(model: Model) -> Iterator[Move]:
    """Never for a train: its work starts at its departures, whatever the hours."""
    serving = network.pools_serving(model)
    for at, pool in enumerate(network.pools_of(model)):
        served = [s for s, pools in zip(model.stations, serving, strict=True) if at in pools]
        if (
            pool.hours
            and pool.hours.weekly_us < WEEK
            and any(not (s.departs or s.delay) for s in served)
        ):
            is_shared = at >= len(model.stations)
            path = f"{'pools.' * is_shared}{pool.name}.hours"
            label = f"two more hours a day {'in' if is_shared else 'at'} {pool.name}"
            if is_shared and network.is_known_by_role(model, [pool]):
                label = f"two more hours a day for the {network.called(pool.role)}"
            where = tuple(station.name for station in served)
            yield Move(path, label, {path: _longer(pool.hours)}, pool.cost is not None, where)


def _departures(model: Model) -> Iterator[Move]:
    pools = network.pools_of(model)
    for station, serving in zip(model.stations, network.pools_serving(model), strict=True):
        if station.departs is None:
            continue
        name, rosters = station.name, [pools[at].hours or ALWAYS for at in serving]
        used = sorted({at // DAY for at, _ in station.departs.spans})
        idle = [[day] for day in range(_WORKING_DAYS) if day not in used]
        for choices in ([used], idle):
            if added := _best_departure(station.departs, choices, rosters):
                path, texts = f"{name}.departs", "; ".join([*station.departs.texts, added])
                label = f"one more departure at {name} ({added})"
                # A train that takes all that waits adds no capacity to a line that lacks it.
                is_roomy = not (station.batch or model.wip_limit)
                catch = _ONLY_SOONER * (is_roomy and outgrows_capacity(model))
                yield Move(path, label, {path: texts}, stations=(name,), catch=catch)


def _best_departure(now: Departures, choices: list[list[int]], rosters: list[Hours]) -> str:
    """Of each choice of days and each hour on duty, the one that shortens the mean wait most."""
    times = {at for at, _ in now.spans}
    clocks = sorted({at % DAY for at in times})
    is_by_day = _WORKING_DAY[0] <= clocks[0] and clocks[-1] <= _WORKING_DAY[-1]
    waits = {}
    for days in choices:
        for clock in _WORKING_DAY if is_by_day else range(0, DAY, HOUR):
            added = {day * DAY + clock for day in days}
            is_staffed = all(any(hours.next_open(at) == at for hours in rosters) for at in added)
            if is_staffed and not added & times:
                week = sorted(times | added)
                gaps = (b - a for a, b in zip(week, [*week[1:], week[0] + WEEK], strict=True))
                waits[f"{_days(days)} {_clock(clock)}"] = sum(gap**2 for gap in gaps)
    return min(waits, key=waits.__getitem__, default="")


def _days(days: list[int]) -> str:
    if len(days) > 2 and days[-1] - days[0] == len(days) - 1:
        return f"{DAYS[days[0]]}-{DAYS[days[-1]]}"
    return ",".join(DAYS[day] for day in days)


def _wip_limits(model: Model, inputs: Inputs) -> Iterator[Move]:
    """Only higher ones: `wip_limit.py` looks for a lower one, which never ships more."""
    limit = model.wip_limit or final_era(model).wip_limit
    if limit is None:
        return

    def times(factor: int) -> Move:
        settings = inputs.throughout("wip_limit", lambda _, n: str(int(n) * factor or "none"))
        label = f"a WIP limit of {as_text(Unit.COUNT, limit * factor)}"
        return Move("wip_limit", label if factor else "no WIP limit", settings)

    yield times(2)
    yield times(4 if model.arrivals.backlog else 0)


def _for_kinds(model: Model, inputs: Inputs) -> Iterator[Move]:
    for kind in model.kinds:
        others = [other.priority for other in model.kinds if other is not kind]
        if others and kind.priority >= min(others):
            path, label = f"kinds.{kind.name}.priority", f"serving {kind.name} tickets first"
            yield Move(path, label, {path: str(min(others) - 1)}, catch=_ONLY_REORDERS)
        if kind.defects and kind.defects.chance:
            path = f"kinds.{kind.name}.defects.chance"
            yield Move(path, f"half the defects in {kind.name} tickets", inputs.scaled(path, 0.5))


def _bypasses(model: Model) -> list[Move]:
    """Of many, those of the commonest kinds at the tightest stations. None skips its first stop."""
    if len(model.kinds) < 2:
        return []
    flow, routes, ranked = traffic(final_era(model)), network.routes_of(model), []
    for at, station in enumerate(model.stations):
        taken = [kind.name for kind in model.kinds if network.takes(station, kind)]
        if (
            len(taken) < 2
            or station.aside
            or (station.servers == "unlimited" and not station.departs)
        ):
            continue
        for kind, route, share in zip(model.kinds, routes, flow.mix, strict=True):
            if kind.name in taken and route.first < at and share:
                path, others = f"{station.name}.only", [n for n in taken if n != kind.name]
                settings = {path: json.dumps(others, ensure_ascii=False)}
                if kind.name in station.by_kind:
                    settings[f"{station.name}.by_kind.{kind.name}"] = "none"
                label = f"letting {kind.name} tickets skip {station.name}"
                where = (station.name,)
                move = Move(
                    path, label, settings, stations=where, catch=_SKIPS_WORK, kind=kind.name
                )
                ranked.append((flow.capacity_per_us[at] / share, move))
    return [move for _, move in sorted(ranked, key=lambda pair: pair[0])[:_MOST_BYPASSES]]


def _longer(hours: Hours) -> str:
    """The same hours, and two more after the last shift that ends on each day."""
    ends = {(end - 1) // DAY: end for _, end in hours.spans}
    days_by_clock: dict[int, list[str]] = {}
    for end in ends.values():
        days_by_clock.setdefault(end % DAY, []).append(DAYS[end // DAY % 7])
    extra = (
        f"{','.join(days)} {_clock(end)}-{_clock(end + _LONGER_BY)}"
        for end, days in days_by_clock.items()
    )
    return "; ".join([*hours.texts, *extra])


def _clock(us: int) -> str:
    return f"{us % DAY // HOUR:02}:{us % HOUR // MINUTE:02}"
