"""The log that tickets and their visits make."""

import heapq
from datetime import timezone

import numpy as np

from flatout import limits
from flatout.errors import InputError
from flatout.history.importing.dates.clock import UNDATED_EPOCH_US, Clock
from flatout.history.importing.dates.stamps import MISSING
from flatout.history.importing.table import Integers, printable
from flatout.history.importing.tickets.details import Found
from flatout.history.importing.tickets.naming import arrival_order
from flatout.history.importing.tickets.visits import NOT_YET, Journeys
from flatout.history.importing.zones import microseconds, moment, monday_before, zone_of
from flatout.log.details import Choices
from flatout.log.events import NONE, RECORD, EventType
from flatout.log.header import Header, History
from flatout.log.log import Log
from flatout.spec.durations import DAY, LONGEST, WEEK


def log_of(
    journeys: Journeys,
    details: Found,
    source: str,
    clock: Clock,
    caveats: dict[str, str],
    choices: Choices,
    *,
    is_named: bool,
) -> Log:
    """Unless `is_named`, the tickets are numbered, and their names only break ties."""
    visits = journeys.visits
    counts = np.bincount(visits.ticket, minlength=len(journeys.names))
    order = arrival_order(visits.began_us[np.cumsum(counts) - counts], journeys.names)
    columns = _events(journeys, counts, order)
    t_us = columns["t_us"]
    if len(t_us) > limits.EVENTS:
        raise InputError(f"the history is over the limit of {limits.EVENTS:,} events; export less")
    in_time = np.argsort(t_us, kind="stable")
    for name in columns:  # one at a time, so that each frees the room for the next
        columns[name] = columns[name][in_time]
    _number_servers(columns, in_time, t_us)

    first_us, last_us = int(columns["t_us"][0]), max(int(columns["t_us"][-1]), journeys.last_us)
    dated = clock.time_unit is None
    zone = clock.zone if dated else zone_of(None)
    epoch = monday_before(first_us if dated else UNDATED_EPOCH_US, zone)
    epoch_us = microseconds(epoch)
    horizon_us = last_us - epoch_us + 1
    if horizon_us > LONGEST:
        ends = f"from {moment(first_us, zone):%Y-%m-%d} to {moment(last_us, zone):%Y-%m-%d}"
        raise InputError(
            f"the history is longer than a log's {LONGEST // (365 * DAY)} years; "
            + (f"it runs {ends}, so look for a mistyped year" if dated else "check the time unit")
        )
    columns["t_us"] -= epoch_us
    names = np.array(journeys.names, dtype=object)[order].tolist()
    if not is_named:
        names = [f"ticket {number}" for number in range(1, len(names) + 1)]
    history = History(
        source=source,
        epoch=epoch,
        horizon_us=horizon_us,
        stations=tuple(journeys.stations),
        kinds=tuple(journeys.kinds),
        ticket_names=tuple(
            names if "".join(journeys.names).isprintable() else map(printable, names)
        ),
        people={
            station: _people(seen_us - epoch_us, who, horizon_us)
            for station, (seen_us, who) in journeys.sightings.items()
            if len(who)
        },
        zone=None if isinstance(zone, timezone) else str(zone),
        dated=dated,
        caveats=caveats,
        details=details.stored(order, epoch_us, horizon_us),
        choices=choices,
    )
    for column in columns.values():
        column.flags.writeable = False
    return Log(Header("import", None, history, captions=details.captions(order)), **columns)


def _events(journeys: Journeys, counts: Integers, order: Integers) -> dict[str, np.ndarray]:
    """Ticket by ticket in order of arrival, so that a stable sort by time is canonical."""
    visits, sizes = journeys.visits, counts[order]
    ends = np.cumsum(sizes)
    firsts = ends - sizes
    taken = np.repeat((np.cumsum(counts) - counts)[order] - firsts, sizes) + np.arange(ends[-1])
    station, began_us = visits.station.astype(np.int8)[taken], visits.began_us[taken]
    started_us = (
        np.full(len(taken), MISSING) if visits.started_us is None else visits.started_us[taken]
    )
    unknown, left_us = started_us == MISSING, journeys.left_us[order]

    opening = np.where(unknown, np.uint8(EventType.ENTER), np.uint8(EventType.QUEUE))
    opening[1:][station[1:] <= station[:-1]] = EventType.REWORK
    if visits.lingers is not None:
        opening[visits.lingers[taken]] = EventType.ENTER
    opening[firsts] = EventType.ARRIVE
    has_second, has_left = (
        (opening != EventType.ENTER) & (started_us != NOT_YET),
        left_us != MISSING,
    )
    events = has_second + np.int8(1)
    events[ends - 1] += has_left
    after = np.cumsum(events, dtype=np.int64)
    at = after - events

    columns = {name: np.zeros(after[-1], RECORD[name]) for name in RECORD.names or ()}
    columns["id"] = np.repeat(
        np.repeat(np.arange(1, len(order) + 1, dtype=np.int32), sizes), events
    )
    columns["station"] = np.repeat(station, events)
    columns["t_us"] = np.repeat(began_us, events)
    columns["type"][:], columns["server"][:] = EventType.ENTER, NONE
    columns["type"][at] = opening
    columns["kind"][at[firsts]] = journeys.kind[order]
    known = started_us > NOT_YET
    starts = at[known] + 1
    columns["t_us"][starts], columns["type"][starts] = started_us[known], EventType.START
    if visits.server is not None:
        columns["server"][starts] = visits.server[taken[known]]
    exits, dropped = after[ends - 1][has_left] - 1, journeys.dropped[order][has_left]
    columns["t_us"][exits] = left_us[has_left]
    columns["type"][exits] = np.where(dropped, EventType.DROP, EventType.DEPLOY)
    columns["station"][exits[~dropped]] = NONE
    return columns


def _number_servers(
    columns: dict[str, np.ndarray], in_time: Integers, by_ticket_us: Integers
) -> None:
    """Gives work that names nobody the lowest free number after those of the named."""
    station, server = columns["station"], columns["server"]
    nameless = np.flatnonzero((columns["type"] == EventType.START) & (server == NONE))
    if not len(nameless):
        return
    ids = np.empty_like(columns["id"])
    ids[in_time] = columns["id"]
    goes_on = np.append(ids[1:] == ids[:-1], False)
    ends_us = np.where(goes_on, np.roll(by_ticket_us, -1), -MISSING)[in_time]
    for each in np.unique(station[nameless]).tolist():
        starts = nameless[station[nameless] == each]
        unused = int(server[station == each].max()) + 1
        busy: list[tuple[int, int]] = []
        free: list[int] = []
        numbers = []
        for start_us, end_us in zip(
            columns["t_us"][starts].tolist(), ends_us[starts].tolist(), strict=True
        ):
            while busy and busy[0][0] <= start_us:
                heapq.heappush(free, heapq.heappop(busy)[1])
            numbers.append(heapq.heappop(free) if free else unused + len(busy))
            heapq.heappush(busy, (end_us, numbers[-1]))
        server[starts] = numbers


def _people(seen_us: Integers, who: Integers, horizon_us: int) -> tuple[int, ...]:
    weeks = -(-horizon_us // WEEK)
    within = (seen_us >= 0) & (seen_us < horizon_us)
    pairs = np.unique(who[within].astype(np.int64) * weeks + seen_us[within] // WEEK)
    return tuple(np.bincount((pairs % weeks).astype(np.intp), minlength=weeks).tolist())
