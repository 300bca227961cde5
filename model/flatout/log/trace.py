"""A log as Chrome trace events: a process for each station or pool, a thread for each server."""

from collections import defaultdict
from collections.abc import Iterator
from heapq import heappop, heappush
from itertools import count, groupby
from typing import Any

import numpy as np
from numpy.typing import NDArray

from flatout.log.events import EVENT_NAMES, NONE, EventType
from flatout.log.fold import DEPLOYED, DOOR, DROPPED, busy_at, waiting_at
from flatout.log.log import Log
from flatout.log.rows import ends_us, parts, ticket_name
from flatout.spec.network import called

TraceEvent = dict[str, Any]

_LINE, _FIRST_STATION = 1, 2
_FIRST_THREAD = 1000  # viewers take a thread with a process's number for its main thread
_WAITS: dict[int, str] = {EventType.ENTER: "visit", EventType.INTERRUPT: "set aside"}


def trace_events(log: Log) -> Iterator[TraceEvent]:
    yield from _process(_LINE, "The whole line")
    for place, name in ((DOOR, "at the door"), (DEPLOYED, "deployed"), (DROPPED, "dropped")):
        yield from _counter(log, _LINE, place, name)
    yield from _waits(log, _LINE, DOOR)
    threads = count(_FIRST_THREAD)
    for station, name in enumerate(log.header.stations):
        pid, queue = _FIRST_STATION + station, waiting_at(station)
        is_vague = (log.type[_entries(log, queue)] == EventType.ENTER).any()
        yield from _process(pid, name)
        yield from _counter(log, pid, queue, "waiting or in service" if is_vague else "queue")
        yield from _counter(log, pid, busy_at(station), "in service")
        yield from _waits(log, pid, queue)
        yield from _services(log, station, threads)
    for pool, roster in enumerate(log.header.shared_pools, len(log.header.stations)):
        yield from _process(_FIRST_STATION + pool, f"{roster.name} (pool)")
        yield from _services(log, pool, threads)


def _process(pid: int, name: str) -> Iterator[TraceEvent]:
    yield {"ph": "M", "pid": pid, "name": "process_name", "args": {"name": name}}
    yield {"ph": "M", "pid": pid, "name": "process_sort_index", "args": {"sort_index": pid}}


def _counter(log: Log, pid: int, place: int, name: str) -> Iterator[TraceEvent]:
    times_us, counts = log.fold.series(place)
    if not len(counts):
        return
    changes = np.diff(counts, prepend=0) != 0
    times_us, counts = times_us[changes], counts[changes]
    counter = {"ph": "C", "pid": pid, "name": name}
    if not len(times_us) or times_us[0]:
        yield counter | {"ts": 0, "args": {"tickets": 0}}
    for t_us, tickets in _rows(times_us, counts):
        yield counter | {"ts": t_us, "args": {"tickets": tickets}}


def _waits(log: Log, pid: int, place: int) -> Iterator[TraceEvent]:
    events = _entries(log, place)
    columns = events, log.type[events], log.id[events], log.t_us[events], ends_us(log, events)
    for event, cause, ticket, start_us, end_us in _rows(*columns):
        if start_us == end_us:
            continue
        # Viewers stack the spans of one name together, so the ticket goes in the arguments.
        name = _WAITS.get(cause, "wait")
        span = {"pid": pid, "tid": pid, "cat": name, "name": name, "id2": {"local": hex(event)}}
        after = "conflict" if log.conflicts[event] else EVENT_NAMES[cause]
        details = {"ticket": _label(log, ticket), "after": after}
        yield {"ph": "b", "ts": start_us, **span, "args": details | _cut_short(log, end_us)}
        yield {"ph": "e", "ts": end_us, **span}


def _services(log: Log, pool: int, threads: Iterator[int]) -> Iterator[TraceEvent]:
    """A shared server has one track, so its slices also say at which station it worked."""
    header, pid = log.header, _FIRST_STATION + pool
    events = np.flatnonzero(log.pool == pool)
    events = events[np.lexsort((log.server[events], log.t_us[events]))]
    columns = log.t_us[events], ends_us(log, events), log.server[events], log.station[events]
    servers: defaultdict[int, _Lanes] = defaultdict(_Lanes)
    tids: dict[tuple[int, int], int] = {}

    def slice_of(visit: tuple[int, ...]) -> tuple[int, ...]:
        return visit[:4] if header.rosters[visit[3]].batch > 1 else visit  # a batch is one slice

    for key, members in groupby(_rows(*columns, events), slice_of):
        start_us, end_us, server, station = key[:4]
        lane = servers[server].take(start_us, end_us)
        if (server, lane) not in tids:
            tids[server, lane] = tid = next(threads)
            title = (
                "service" if server == NONE else f"{called(header.pools[pool].role, 1)} {server}"
            )
            named = {"name": f"{title} ({lane + 1})" if lane else title}
            yield {"ph": "M", "pid": pid, "tid": tid, "name": "thread_name", "args": named}
        started = [event for *_, event in members]
        labels = [_label(log, ticket) for ticket in log.id[started].tolist()]
        name = labels[0] if len(labels) == 1 else f"batch of {len(labels)}"
        where = {} if station == pool else {"station": header.stations[station]}
        yield {
            "ph": "X",
            "ts": start_us,
            "dur": end_us - start_us,
            "pid": pid,
            "tid": tids[server, lane],
            "cat": "service",
            "name": " ".join([*where.values(), name]),
            "args": {"ticket": ", ".join(labels)} | where | _about_work(log, started, end_us),
        }


def _about_work(log: Log, starts: list[int], end_us: int) -> dict[str, Any]:
    about, end = _cut_short(log, end_us), log.fold.next[starts[0]]
    if log.size is not None:
        about["size"] = float(log.tickets.size[log.id[starts] - 1].max())
    if log.resumes[starts[0]]:
        about["resumed"] = True
    if end < len(log) and log.type[end] == EventType.INTERRUPT:
        about["interrupted"] = True
    return about


class _Lanes:
    """Slices on a track may not overlap, but in history one server can do two jobs at once."""

    def __init__(self) -> None:
        self._busy: list[tuple[int, int]] = []
        self._free: list[int] = []

    def take(self, start_us: int, end_us: int) -> int:
        while self._busy and self._busy[0][0] <= start_us:
            heappush(self._free, heappop(self._busy)[1])
        lane = heappop(self._free) if self._free else len(self._busy)
        heappush(self._busy, (end_us, lane))
        return lane


def _entries(log: Log, place: int) -> NDArray[np.int32]:
    return log.fold.entries[log.fold.offsets[place] : log.fold.offsets[place + 1]]


def _rows(*columns: NDArray[Any]) -> Iterator[tuple[int, ...]]:
    for part in parts(len(columns[0])):
        yield from zip(*(column[part].tolist() for column in columns), strict=True)


def _label(log: Log, ticket: int) -> str:
    return ticket_name(log.header, ticket) or f"#{ticket}"


def _cut_short(log: Log, end_us: int) -> dict[str, Any]:
    return {"unfinished": True} if end_us == log.header.horizon_us else {}
