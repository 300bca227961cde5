"""Who serves in a recorded program: what its author says, less what its events contradict."""

from collections.abc import Iterable, Mapping
from numbers import Integral

import msgspec
import numpy as np
from numpy.typing import NDArray

from flatout import limits
from flatout.errors import InputError, quoted, suggestion
from flatout.log.events import NONE, EventType
from flatout.log.fold import busy_at, waiting_at
from flatout.log.header import History
from flatout.log.log import Log
from flatout.spec.durations import SECOND
from flatout.spec.hours import Hours
from flatout.spec.model import Name
from flatout.spec.reader import located

Stations = Iterable[str] | Mapping[str, int | str | Iterable[str] | None]

NOT_A_NAME = f"is not a name; give one line of text, 1 to {limits.NAME_LENGTH} characters"
_BRIEFLY = 0.01  # of the time on duty


def text_of(name: str) -> str:
    """`str` would give "Kind.BUG" for the member of an enum that equals "bug"."""
    return str.__str__(name)


def is_name(value: object) -> bool:
    try:
        return isinstance(value, str) and bool(msgspec.convert(text_of(value), Name))
    except (msgspec.ValidationError, UnicodeError):
        return False


def is_whole(value: object, least: int, most: int) -> bool:
    is_whole = type(value) is int or (isinstance(value, Integral) and not isinstance(value, bool))
    return is_whole and least <= value <= most  # type: ignore[operator]


def staffed(
    outline: History,
    stations: Stations,
    pools: Mapping[str, int] | None,
    hours: Mapping[str, str | list[str]] | None,
) -> History:
    """`outline` with a `Recorder`'s arguments, once they are checked."""
    if isinstance(stations, set | frozenset):
        raise InputError("stations: a set has no order, which decides what is rework; give a list")
    names = _names("stations", stations, limits.STATIONS, "['code', 'review']")
    for key, mapping, example in (
        ("pools", pools, "12"),
        ("hours", hours, "'mon-fri 09:00-17:00'"),
    ):
        if not isinstance(mapping, Mapping | None):
            raise InputError(f"{key}: {quoted(mapping)} is not valid; give {{'team': {example}}}")
    shared = _names("pools", pools, limits.POOLS, "{'team': 12}") if pools else []
    counts = {name: _count("pools", name, (pools or {})[name]) for name in shared}
    for name in set(shared) & set(names):
        raise InputError(f"pools: {quoted(name)} is a station too; give the pool another name")
    servers = {}
    served_by: dict[str, tuple[str, ...]] = {}
    for name, given in stations.items() if isinstance(stations, Mapping) else ():
        if isinstance(given, str | list | tuple):
            served_by[text_of(name)] = _pools_of(name, given, shared)
        elif given is not None:
            servers[text_of(name)] = _count("stations", name, given)
    owners, texts = [*(name for name in names if name not in served_by), *shared], {}
    for name, spans in (hours or {}).items():
        if name not in owners:
            problem = f"{quoted(name)} is no pool, nor a station with servers of its own"
            raise InputError(f"hours: {problem}; {suggestion(name, owners)}")
        with located(f"hours of {name}"):
            texts[text_of(name)] = Hours.parse(spans).texts
    return msgspec.structs.replace(
        outline,
        stations=tuple(names),
        servers=servers | counts,
        pools=tuple(shared),
        served_by=served_by,
        hours=texts,
    )


def _names(key: str, given: object, most: int, example: str) -> list[str]:
    names = list(given) if isinstance(given, Iterable) else []
    for name in names:
        if not is_name(name):
            raise InputError(f"{key}: {quoted(name)} {NOT_A_NAME}")
    if isinstance(given, str) or not 1 <= len(set(names)) == len(names) <= most:
        raise InputError(
            f"{key}: {quoted(given)} is not valid; "
            f"give 1 to {most} different names, such as {example}"
        )
    return [text_of(name) for name in names]


def _count(key: str, name: str, count: object) -> int:
    if not is_whole(count, 1, limits.SERVERS):
        others = ", a pool's name or None" * (key == "stations")
        raise InputError(
            f"{key}: {quoted(count)} servers at {name} is not valid; "
            f"give 1 to {limits.SERVERS:,}{others}"
        )
    return int(count)  # type: ignore[call-overload, no-any-return]


def _pools_of(station: str, given: str | Iterable[str], pools: list[str]) -> tuple[str, ...]:
    names = [given] if isinstance(given, str) else list(given) or [""]
    for name in names:
        if name not in pools:
            mend = suggestion(name, pools) if pools else "give pools={'team': 12} too"
            raise InputError(f"stations: {quoted(name)} at {station} is no pool; {mend}")
    return tuple(dict.fromkeys(map(text_of, names)))


def credible_servers(log: Log) -> dict[str, int]:
    """The counts that give a true utilization. A station or a pool without one has none.

    Work that waits beside a free server shows hours or other duties that were not declared.
    """
    history, pools = log.header.history, log.header.pools
    assert history is not None
    times_us = np.unique(np.append(log.t_us, [0, history.horizon_us]))
    stations = range(len(history.stations))

    def count(place: int) -> NDArray[np.intp]:
        return log.fold.count(place, times_us[:-1])

    found: dict[str, int] = {}
    when_full: dict[str, NDArray[np.bool_]] = {}
    when_others_work: list[NDArray[np.bool_]] = []
    for at, pool in enumerate(pools):
        served = [station for station in stations if at in pools[station].pools]
        if not served or _works_off_duty(log, at):
            continue
        duty_us = np.diff(pool.hours.duty_before(times_us))
        has_queue = (sum(count(waiting_at(each)) for each in served) > 0) & (duty_us > 0)
        busy = np.sum([count(busy_at(each)) for each in served], axis=0)
        given = history.servers.get(pool.name)
        servers = given or int(log.server[log.station == at].max(initial=NONE)) + 1
        # In a pool, a ticket may wait for its own person while others are free.
        is_idle = has_queue & (busy < (servers if at in stations else 1))
        if duty_us[is_idle].sum() > _BRIEFLY * duty_us.sum():
            when_others_work.append(busy > 0)
        # The queue may prove a count: that which was busy whenever one waited.
        elif given or (servers and has_queue.any() and not is_idle.any()):
            found[pool.name] = servers
            if at in stations:
                when_full[pool.name] = has_queue & (busy == servers)
    # Whoever is missing at one station may be those who were counted at another, unless that was
    # full while the first was at work.
    return {
        name: servers
        for name, servers in found.items()
        if name not in when_full
        or all((when_full[name] & at_work).any() for at_work in when_others_work)
    }


def _works_off_duty(log: Log, pool: int) -> bool:
    """Work may pause overnight or run late, but if it starts and ends there the hours are wrong."""
    hours = log.header.pools[pool].hours
    has_ended = log.fold.next < len(log)
    starts = np.flatnonzero((log.type == EventType.START) & (log.pool == pool) & has_ended)

    def is_off_duty(t_us: NDArray[np.int64]) -> NDArray[np.bool_]:
        before, after = np.maximum(t_us - SECOND, 0), t_us + SECOND  # a program's clock rounds
        return np.asarray(hours.duty_before(before) == hours.duty_before(after))

    is_off = is_off_duty(log.t_us[starts]) & is_off_duty(log.t_us[log.fold.next[starts]])
    return bool(is_off.sum() > _BRIEFLY * len(starts))
