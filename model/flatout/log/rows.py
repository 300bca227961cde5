"""A log as flat tables: one row an event, or one row a ticket."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from flatout.errors import InputError
from flatout.log.events import EVENT_NAMES, NONE, EventType
from flatout.log.fold import DOOR, busy_at, waiting_at
from flatout.log.header import Header
from flatout.log.tickets import Folded
from flatout.spec.dates import date_at
from flatout.spec.durations import HOUR, MINUTE

ROWS_AT_ONCE = 5_000

Block = dict[str, Sequence[object]]
"""Some consecutive rows, by column."""


class Records(NamedTuple):
    columns: list[str]
    rows: Iterable[Sequence[object]]


def event_table(log: Folded) -> Records:
    return _table(_event_block(log, part) for part in parts(len(log)))


def ticket_table(log: Folded) -> Records:
    by_ticket = np.argsort(log.id, kind="stable")
    firsts = np.concatenate([[0], np.cumsum(np.bincount(log.id)[1:])]).astype(np.intp)
    return _table(
        _ticket_block(log, part, by_ticket[firsts[part.start] : firsts[part.stop]])
        for part in parts(len(log.fold.arrivals))
    )


def parts(count: int) -> Iterator[slice]:
    """At least one, so that a table without rows still has its columns."""
    for start in range(0, max(count, 1), ROWS_AT_ONCE):
        yield slice(start, min(start + ROWS_AT_ONCE, count))


def ticket_name(header: Header, ticket: int) -> str | None:
    names = header.history.ticket_names if header.history else ()
    return names[ticket - 1] if ticket <= len(names) else None


def ends_us(log: Folded, events: NDArray[np.integer[Any]]) -> NDArray[np.int64]:
    """When the ticket of each event next moves, or the horizon."""
    following = log.fold.next[events]
    moved_us = log.t_us[np.minimum(following, len(log) - 1)]
    return np.where(following < len(log), moved_us, log.header.horizon_us)


def _table(blocks: Iterator[Block]) -> Records:
    first = next(blocks)

    def rows() -> Iterator[Sequence[object]]:
        yield from zip(*first.values(), strict=True)
        for block in blocks:
            yield from zip(*block.values(), strict=True)

    return Records(list(first), rows())


def _event_block(log: Folded, part: slice) -> Block:
    stations = dict(enumerate(log.header.stations))
    is_served = (log.server[part] != NONE) & (log.type[part] != EventType.ARRIVE)
    return {
        "t_us": log.t_us[part].tolist(),
        **time_columns(log.header, "time", log.t_us[part].tolist()),
        "type": [EVENT_NAMES[event] for event in log.type[part].tolist()],
        **identity_columns(log, log.id[part]),
        "station": [stations.get(station) for station in log.station[part].tolist()],
        **_pools(log, part),
        "server": known(is_served, log.server[part]),
        **({"conflict": log.conflicts[part].tolist()} if log.header.may_conflict else {}),
    }


def _pools(log: Folded, part: slice) -> Block:
    shared = dict(enumerate((p.name for p in log.header.shared_pools), len(log.header.stations)))
    return {"pool": [shared.get(pool) for pool in log.pool[part].tolist()]} if shared else {}


def _ticket_block(log: Folded, part: slice, events: NDArray[np.intp]) -> Block:
    header, tickets, count = log.header, log.tickets, part.stop - part.start
    arrived_us, admitted_us = tickets.arrived_us[part], tickets.admitted_us[part]
    left_us, deployed = tickets.left_us[part], tickets.deployed[part]
    cycles_us = log.cycle_times_us[part]
    rows, types = log.id[events] - 1 - part.start, log.type[events]
    places, stays_us = log.fold.place[events], ends_us(log, events) - log.t_us[events]

    def times(chosen: NDArray[np.bool_]) -> NDArray[np.intp]:
        return np.bincount(rows[chosen], minlength=count)

    def minutes(chosen: NDArray[np.bool_]) -> NDArray[np.float64]:
        return np.bincount(rows[chosen], stays_us[chosen], minlength=count) / MINUTE

    outcomes = np.select([deployed, tickets.dropped[part]], ["deployed", "dropped"], "open")
    block: Block = {
        **identity_columns(log, np.arange(part.start, part.stop) + 1),
        "outcome": outcomes.tolist(),
        **time_columns(header, "arrived", arrived_us.tolist()),
        **time_columns(header, "admitted", known(admitted_us < header.horizon_us, admitted_us)),
        **time_columns(header, "left", known(left_us < header.horizon_us, left_us)),
        "lead_time_hours": known(deployed, (left_us - arrived_us) / HOUR),
        "cycle_time_hours": known(cycles_us >= 0, cycles_us / HOUR),
        "reworks": times(types == EventType.REWORK).tolist(),
        "door_minutes": minutes(places == DOOR).tolist(),
    }
    if header.model and any(kind.defects for kind in header.model.kinds):
        causes = log.server[log.fold.arrivals[part]]
        marked = (types == EventType.DEPLOY) & (log.kind[events] != 0)
        block["defect_of"] = known(causes != NONE, causes)
        block["brings_defect"] = known(deployed, times(marked) > 0)
    if stored := header.history and header.history.details:
        details = log.details
        if stored.epic:
            block["epic"] = [details.epics[at] if at >= 0 else None for at in details.epic[part]]
        if stored.size:
            block["size"] = known(~np.isnan(details.size[part]), details.size[part])
    if header.may_conflict:
        block["conflicts"] = times(log.conflicts[events]).tolist()
    if log.may_interrupt:
        block["interruptions"] = times(types == EventType.INTERRUPT).tolist()
    for index, name in enumerate(header.stations):
        waiting, busy = places == waiting_at(index), places == busy_at(index)
        is_known = times(waiting & (types == EventType.ENTER)) == 0
        block[f"{name}.total_minutes"] = minutes(waiting | busy).tolist()
        block[f"{name}.wait_minutes"] = known(is_known, minutes(waiting))
        block[f"{name}.service_minutes"] = known(is_known, minutes(busy))
    for index, pool in enumerate(header.shared_pools, len(header.stations)):
        block[f"pools.{pool.name}.service_minutes"] = minutes(log.pool[events] == index).tolist()
    return block


def identity_columns(log: Folded, tickets: NDArray[np.integer[Any]]) -> Block:
    header = log.header
    block: Block = {"ticket": tickets.tolist()}
    if header.history and header.history.ticket_names:
        block["name"] = [ticket_name(header, ticket) for ticket in tickets.tolist()]
    if header.kinds:
        block["kind"] = [header.kinds[kind] for kind in log.tickets.kind[tickets - 1].tolist()]
    if log.size is not None:
        block["size"] = log.tickets.size[tickets - 1].tolist()
    return block


def time_columns(header: Header, name: str, times_us: Sequence[int | None]) -> Block:
    block: Block = {f"{name}_hours": [None if t is None else t / HOUR for t in times_us]}
    if header.history and not header.is_recorded:
        epoch = header.history.epoch
        block[f"{name}_utc"] = [None if t is None else _date(epoch, t) for t in times_us]
    elif start := header.start:
        block[f"{name}_date"] = [None if t is None else date_at(start, t) for t in times_us]
    return block


def _date(epoch: datetime, t_us: int) -> datetime:
    try:
        start = epoch.astimezone(UTC) if epoch.tzinfo else epoch.replace(tzinfo=UTC)
        return start + timedelta(microseconds=t_us)
    except OverflowError:
        raise InputError(f"the log's epoch, {epoch}, puts events outside the calendar") from None


def known(is_known: NDArray[np.bool_], values: NDArray[Any]) -> list[Any]:
    pairs = zip(is_known.tolist(), values.tolist(), strict=True)
    return [value if known else None for known, value in pairs]
