"""A log up to a moment as tidy tables, for charts. docs/reference.md has their columns."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

import numpy as np
from numpy.typing import NDArray

from flatout.errors import InputError, quoted, suggestion
from flatout.frames import Row, Tabular, data_frame
from flatout.log import rows
from flatout.log.events import EventType
from flatout.log.fold import DOOR, busy_at, waiting_at
from flatout.log.tickets import Folded
from flatout.spec.durations import HOUR, MINUTE

_DOOR = "(the door)"


class TidyTable(dict[str, list[Row]], Tabular):
    """Rows, in the form that Altair takes as it is. `rows()` gives them, and `to_frame()` too."""

    columns: Sequence[str] | None = None
    """Which a table without rows has too."""

    def to_frame(self) -> Any:
        return data_frame(self.rows(), self.columns)

    def rows(self) -> list[Row]:
        return self["values"]


def tidy_table(log: Folded, name: str, until_us: int, points: int | None) -> TidyTable:
    if not isinstance(name, str) or name not in _TABLES:
        raise InputError(f"{quoted(name)} is no table; {suggestion(name, _TABLES)}")
    if points is not None and not (isinstance(points, int | np.integer) and points >= 2):
        raise InputError(f"points: {quoted(points)} is not valid; give 2 or more")
    is_before_all, until_us = until_us < 0, max(until_us, 0)
    if until_us < log.header.horizon_us:
        # A horizon excludes its own instant, and `until` includes it.
        header, count = replace(log.header, until_us=until_us + 1), log.fold.replayed(until_us)
        log = Folded(header, *(column[:count] for column in log.columns.values()))
    found = _TABLES[name](log, min(until_us, log.header.horizon_us), points)
    cells = () if is_before_all else found.rows
    table = TidyTable(
        values=[dict(zip(found.columns, map(_plain, row), strict=True)) for row in cells]
    )
    table.columns = found.columns
    return table


def _queues(log: Folded, until_us: int, points: int | None) -> rows.Records:
    places = {name: (waiting_at(at), busy_at(at)) for at, name in enumerate(log.header.stations)}
    door = {_DOOR: (DOOR,)} if (log.type == EventType.HOLD).any() else {}
    blocks = []
    for name, own in (door | places).items():
        if points:
            t_us = np.unique(np.linspace(0, until_us, points).round().astype(np.int64))
        else:
            t_us = np.unique(np.concatenate([[0, until_us], *(log.fold.series(p)[0] for p in own)]))
        waiting, *busy = (log.fold.count(place, t_us).tolist() for place in own)
        counts = {"waiting": waiting, "busy": busy[0] if busy else [0] * len(t_us)}
        moments = rows.time_columns(log.header, "time", t_us.tolist())
        blocks.append(_rows_of({**moments, "station": [name] * len(t_us), **counts}))
    return rows.Records(blocks[0].columns, (row for block in blocks for row in block.rows))


def _deploys(log: Folded, until_us: int, points: int | None) -> rows.Records:
    deploys = np.flatnonzero(log.type == EventType.DEPLOY)
    kept = _spread(len(deploys), points)
    t_us, arrived_us = log.t_us[deploys[kept]], log.t_us[log.fold.origin[deploys[kept]]]
    return _rows_of(
        {
            **rows.time_columns(log.header, "time", t_us.tolist()),
            **rows.identity_columns(log, log.id[deploys[kept]]),
            "deployed": (kept + 1).tolist(),
            "lead_time_hours": ((t_us - arrived_us) / HOUR).tolist(),
        }
    )


def _visits(log: Folded, until_us: int, points: int | None) -> rows.Records:
    """What has yet to happen is None, as is a start that a history does not know."""
    fold, last = log.fold, len(log) - 1
    is_waiting = (log.station >= 0) & (fold.place == waiting_at(log.station.astype(np.int16)))
    # A ticket that is held at the door was never at the station that its arrival names.
    is_waiting[fold.previous[log.type == EventType.HOLD]] = False
    joins = np.flatnonzero(is_waiting & (log.type != EventType.INTERRUPT))
    joins = joins[_spread(len(joins), points)]
    after = np.minimum(fold.next[joins], last)
    is_started = (fold.next[joins] <= last) & (log.type[after] == EventType.START)
    end = np.where(is_started, fold.next[after], fold.next[joins])
    joined_us, started_us = log.t_us[joins], log.t_us[after]
    interruptions, aside_us = _follow_interruptions(log, end)
    left_us, has_left = log.t_us[np.minimum(end, last)], end <= last
    return _rows_of(
        {
            **rows.identity_columns(log, log.id[joins]),
            "station": [log.header.stations[at] for at in log.station[joins].tolist()],
            "rework": (log.type[joins] == EventType.REWORK).tolist(),
            **rows.time_columns(log.header, "joined", joined_us.tolist()),
            **rows.time_columns(log.header, "started", rows.known(is_started, started_us)),
            **rows.time_columns(log.header, "left", rows.known(has_left, left_us)),
            "wait_minutes": rows.known(is_started, (started_us - joined_us + aside_us) / MINUTE),
            "service_minutes": rows.known(
                is_started & has_left, (left_us - started_us - aside_us) / MINUTE
            ),
            **({"interruptions": interruptions.tolist()} if log.may_interrupt else {}),
        }
    )


def _follow_interruptions(
    log: Folded, ends: NDArray[np.int32]
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Moves `ends` on to each visit's true end. Gives its interruptions, and time set aside."""
    counts, aside_us = np.zeros((2, len(ends)), dtype=np.int64)
    is_interrupt = np.append(log.type == EventType.INTERRUPT, False)
    resumes, following = np.append(log.resumes, False), np.append(log.fold.next, len(log))
    visits = np.flatnonzero(is_interrupt[ends])
    while len(visits):
        counts[visits] += 1
        aside_us[visits] += rows.ends_us(log, ends[visits]) - log.t_us[ends[visits]]
        after = following[ends[visits]]
        ends[visits] = np.where(resumes[after], following[after], after)
        visits = visits[is_interrupt[ends[visits]]]
    return counts, aside_us


def _tickets(log: Folded, until_us: int, points: int | None) -> rows.Records:
    table, kept = rows.ticket_table(log), set(_spread(len(log.fold.arrivals), points).tolist())
    chosen = (row for index, row in enumerate(table.rows) if index in kept)
    return rows.Records(table.columns, chosen)


def _spread(count: int, points: int | None) -> NDArray[np.int64]:
    return np.linspace(0, count - 1, min(count, points or count)).round().astype(np.int64)


def _rows_of(columns: Mapping[str, Sequence[Any]]) -> rows.Records:
    return rows.Records(list(columns), zip(*columns.values(), strict=True))


def _plain(cell: object) -> object:
    return cell.isoformat() if isinstance(cell, datetime) else cell


_TABLES: dict[str, Callable[[Folded, int, int | None], rows.Records]] = {
    "queues": _queues,
    "deploys": _deploys,
    "visits": _visits,
    "tickets": _tickets,
}
