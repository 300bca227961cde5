"""What the charts cannot find by searching the log: its extremes and its running statistics.

Every table has a bounded size, and every row is exact at its own moment, so the view
(replay/charts/) can mix these rows with the detail that it looks up when zoomed in.
"""

from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from flatout import Log
from flatout.log.events import EventType
from flatout.log.fold import DOOR, waiting_at
from flatout.spec.durations import WEEK
from flatout.spec.hours import ALWAYS
from flatout_view.replay.packing import Table

Integers = NDArray[np.int64]

# A few to each pixel of a chart.
BUCKETS = 1024
# A long line of stations shares this many.
QUEUE_BUCKETS = 8 * BUCKETS
CHECKPOINTS = 4096
# A table with many columns or stations shares this many.
CELLS = 16 * CHECKPOINTS
DOOR_STATION = -1
# How a ticket can spend time at a station. Imported history may not say when work started.
ACTIVITIES = ("waiting", "working", "paused", "unknown", "interrupted")


def chart_tables(log: Log) -> dict[str, Table]:
    tickets = log.tickets
    deployed = np.flatnonzero(tickets.deployed)
    deployed = deployed[np.argsort(tickets.left_us[deployed], kind="stable")]
    deployed_us = tickets.left_us[deployed]
    lead_us = deployed_us - tickets.arrived_us[deployed]
    kept = thin(deployed_us, lead_us, log.header.horizon_us, BUCKETS)
    return {
        "queue_peaks": queue_peaks(log),
        "lead_times": {
            "t_us": deployed_us[kept],
            "lead_us": lead_us[kept],
            "id": (deployed[kept] + 1).astype(np.int32),
            "kind": tickets.kind[deployed[kept]],
        },
        "lead_percentiles": running_percentiles(lead_us),
        "stays": sample_stays(tickets.arrived_us, tickets.left_us),
        "time_spent": time_spent(log, deployed),
        "batch_sizes": batch_sizes(log),
        "people": people(log),
        **percentiles_by_kind(deployed_us, lead_us, tickets.kind[deployed], len(log.header.kinds)),
    }


def queue_peaks(log: Log) -> Table:
    """Each queue's highs and lows, the door's first, by station and then by time."""
    stations = np.arange(DOOR_STATION, len(log.header.stations), dtype=np.int32)
    buckets = min(BUCKETS, QUEUE_BUCKETS // len(stations))
    times, counts = [], []
    for station in stations.tolist():
        t_us, count = log.fold.series(DOOR if station == DOOR_STATION else waiting_at(station))
        kept = extremes(t_us, count, log.header.horizon_us, buckets)
        times.append(t_us[kept])
        counts.append(count[kept])
    return {
        "station": np.repeat(stations, [len(t) for t in times]),
        "t_us": np.concatenate(times),
        "count": np.concatenate(counts).astype(np.int32),
    }


def extremes(t_us: Integers, values: NDArray[Any], horizon_us: int, buckets: int) -> Integers:
    """The rows with the highest and the lowest value in each equal span of time, in order."""
    if len(t_us) == 0:
        return np.empty(0, np.int64)
    bucket = t_us // (horizon_us // buckets + 1)
    starts = np.flatnonzero(np.diff(bucket, prepend=-1))
    sizes = np.diff(starts, append=len(t_us))
    found = []
    for extreme in (np.maximum, np.minimum):
        hits = np.flatnonzero(values == np.repeat(extreme.reduceat(values, starts), sizes))
        found.append(hits[np.searchsorted(hits, starts)])
    return np.union1d(*found)


def thin(t_us: Integers, values: Integers, horizon_us: int, buckets: int) -> Integers:
    """The extremes, which outline a scatter, and an even sample, which shows its density."""
    return np.union1d(extremes(t_us, values, horizon_us, buckets), spread(len(t_us), buckets))


def spread(rows: int, limit: int) -> Integers:
    """Up to `limit` evenly spaced rows, the first and the last among them."""
    return np.linspace(0, rows - 1, min(rows, limit)).round().astype(np.int64)


def sample_stays(arrived_us: Integers, left_us: Integers) -> Table:
    """When some tickets came and went: an even sample, and the one that stayed longest."""
    kept = spread(len(arrived_us), BUCKETS)
    if len(kept):
        kept = np.union1d(kept, [np.argmax(left_us - arrived_us)])
    return {"arrived_us": arrived_us[kept], "left_us": left_us[kept]}


def checkpoints(total: int, limit: int) -> Integers:
    """Every count from 1 to `total`, or `limit` of them at most."""
    if total <= limit:
        return np.arange(1, total + 1)
    # A running statistic moves fastest at the start, so half of the checkpoints crowd there.
    early = np.geomspace(1, total, limit // 2).round().astype(np.int64)
    return np.union1d(early, spread(total, limit // 2) + 1)


def time_spent(log: Log, deployed_rows: Integers) -> Table:
    """The mean time of the first `deployed` tickets at the "door" and in each "ACTIVITY:STATION".

    `deployed_rows` are the tickets in the order of their deploys. Empty columns are left out.
    """
    names = ["door"]
    names += [f"{name}:{at}" for at in range(len(log.header.stations)) for name in ACTIVITIES]
    deployed = checkpoints(len(deployed_rows), min(CHECKPOINTS, CELLS // len(names)))
    first_counted = np.full(len(log.tickets.deployed), -1)
    first_counted[deployed_rows] = np.searchsorted(deployed, np.arange(len(deployed_rows)) + 1)

    stays = np.flatnonzero(log.tickets.deployed[log.id - 1] & (log.type != EventType.DEPLOY))
    event, station = log.type[stays], log.station[stays].astype(np.int64)
    from_us, until_us = log.t_us[stays], log.t_us[log.fold.next[stays]]
    paused_us = np.zeros_like(from_us)
    for at, roster in enumerate(log.header.pools):
        if roster.hours != ALWAYS:
            served = np.flatnonzero(log.pool[stays] == at)
            start, end = from_us[served], until_us[served]
            duty_before = roster.hours.duty_before
            paused_us[served] = end - start - (duty_before(end) - duty_before(start))

    column = 1 + len(ACTIVITIES) * station
    column[event == EventType.START] += ACTIVITIES.index("working")
    column[event == EventType.ENTER] += ACTIVITIES.index("unknown")
    column[event == EventType.INTERRUPT] += ACTIVITIES.index("interrupted")
    column[event == EventType.HOLD] = 0
    cell = first_counted[log.id[stays] - 1] * len(names) + column
    size, paused = len(deployed) * len(names), paused_us > 0
    to_paused = ACTIVITIES.index("paused") - ACTIVITIES.index("working")
    sums = np.bincount(cell, until_us - from_us - paused_us, size)
    sums = sums + np.bincount(cell[paused] + to_paused, paused_us[paused], size)
    means = sums.reshape(-1, len(names)).cumsum(axis=0) / deployed[:, None]
    columns = {name: mean for name, mean in zip(names, means.T, strict=True) if mean.any()}
    return {"deployed": deployed.astype(np.int32), **columns}


def batch_sizes(log: Log) -> Table:
    """The mean size of the batches started so far, by station and then by time."""
    batching = {
        at: roster.batch for at, roster in enumerate(log.header.rosters) if roster.batch > 1
    }
    stations, times, means = [np.empty(0, np.int32)], [np.empty(0, np.int64)], [np.empty(0)]
    for station, limit in batching.items():
        starts = (log.type == EventType.START) & ~log.resumes & (log.station == station)
        t_us, tickets = np.unique(log.t_us[starts], return_counts=True)
        # Servers fill up in turn, so only the last batch of an instant can be short.
        batches = -(-tickets // limit)
        kept = checkpoints(len(t_us), min(CHECKPOINTS, CELLS // len(batching))) - 1
        stations.append(np.full(len(kept), station, np.int32))
        times.append(t_us[kept])
        means.append((tickets.cumsum() / batches.cumsum())[kept])
    return {
        "station": np.concatenate(stations),
        "t_us": np.concatenate(times),
        "mean": np.concatenate(means),
    }


def people(log: Log) -> Table:
    """Over the week up to each moment, each shared pool's time on duty, and at work by station.

    The columns are "POOL" and "POOL:STATION", in microseconds, and "POOL:again" for picking
    interrupted work up again, which its station then lacks. Someone who is retiring, or in an
    unlimited pool, is on duty only while at work.
    """
    header = log.header
    shared = list(enumerate(header.shared_pools, len(header.stations)))
    if not shared:
        return {}
    count = len(shared) + sum(len(roster.pools) for roster in header.rosters)
    t_us = spread(header.horizon_us + 1, min(BUCKETS, CELLS // count))
    ends = np.stack([np.maximum(t_us - WEEK, 0), t_us])
    left_us = np.append(log.t_us, header.horizon_us)[log.fold.next]
    stations = header.model.stations if header.model else ()
    pick_up_us = np.array([each.interruptible or 0 for each in stations], np.int64)
    columns = {}
    for number, (at, pool) in enumerate(shared):
        starts = np.flatnonzero(log.pool == at)
        # A batch takes its server's time once.
        services = np.stack([log.t_us[starts], log.server[starts], left_us[starts]], axis=1)
        services, first = np.unique(services, axis=0, return_index=True)
        # From here on, the clock runs only while the pool is on duty.
        clock = pool.hours.duty_before
        weeks, stays = clock(ends), clock(services[:, ::2])
        eras = pairwise(clock(np.array([*(t for t, _ in pool.staffing), header.horizon_us])))
        duty = np.zeros(len(t_us), np.float32)
        for era, (_, servers) in zip(eras, pool.staffing, strict=True):
            beyond = stays[services[:, 1] >= (servers or 0)].clip(*era)
            duty += (servers or 0) * np.diff(weeks.clip(*era), axis=0)[0] + overlap(beyond, weeks)
        columns[f"{number}"] = duty
        is_resumed = log.resumes[starts[first]]
        if is_resumed.any() and pick_up_us.any():
            again = stays[is_resumed]
            ready = again[:, 0] + pick_up_us[log.station[starts[first[is_resumed]]]]
            again[:, 1] = stays[is_resumed, 0] = np.minimum(ready, again[:, 1])
            columns[f"{number}:again"] = overlap(again, weeks)
        for station in (s for s, roster in enumerate(header.rosters) if at in roster.pools):
            is_here = log.station[starts[first]] == station
            columns[f"{number}:{station}"] = overlap(stays[is_here], weeks)
    return {"t_us": t_us, **columns}


def overlap(stays: Integers, periods: Integers) -> NDArray[np.float32]:
    """How much of all the [from, until) rows of `stays` lies in each such column of `periods`."""

    def time_since(moments: Integers) -> NDArray[np.float64]:
        moments = np.sort(moments)
        passed = np.searchsorted(moments, periods)
        sums = np.append(0, moments.cumsum(dtype=float))
        total: NDArray[np.float64] = passed * periods.astype(float) - sums[passed]
        return total

    before, after = time_since(stays[:, 0]) - time_since(stays[:, 1])
    inside: NDArray[np.float32] = np.maximum(after - before, 0).astype(np.float32)
    return inside


def percentiles_by_kind(
    deployed_us: Integers, lead_us: Integers, kind: NDArray[Any], kinds: int
) -> dict[str, Table]:
    """A "lead_percentiles:KIND" for each of several kinds, with the time of each row."""
    tables: dict[str, Table] = {}
    for each in range(kinds if kinds > 1 else 0):
        own = np.flatnonzero(kind == each)
        table = running_percentiles(lead_us[own], max(BUCKETS // 4, CHECKPOINTS // kinds))
        tables[f"lead_percentiles:{each}"] = {
            **table,
            "t_us": deployed_us[own[table["deployed"] - 1]],
        }
    return tables


def running_percentiles(lead_us: Integers, rows: int = CHECKPOINTS) -> Table:
    """p50 and p85 of the first `deployed` lead times: after every deploy, or at checkpoints."""
    deployed = checkpoints(len(lead_us), rows)
    position = np.outer([0.50, 0.85], deployed - 1)
    ranks = np.stack([np.floor(position), np.ceil(position)]).astype(np.int64)
    below, above = smallest_of_prefix(lead_us, np.broadcast_to(deployed, ranks.shape), ranks)
    p50_us, p85_us = below + (above - below) * (position % 1)
    return {"deployed": deployed.astype(np.int32), "p50_us": p50_us, "p85_us": p85_us}


def smallest_of_prefix(values: Integers, length: Integers, rank: Integers) -> Integers:
    """`sorted(values[:length])[rank]` for many pairs at once, without a sort for each.

    This is a wavelet matrix: each pass splits the values by one bit of their place in sorted order,
    and each query follows its range into the half that holds its answer.
    """
    order = np.argsort(values)
    places = np.empty(len(values), np.int32)
    places[order] = np.arange(len(values))
    low, high = np.zeros_like(length), length
    zeros_before = np.zeros(len(values) + 1, np.int32)
    for bit in reversed(range(len(values).bit_length())):
        is_zero = places & (1 << bit) == 0
        np.cumsum(is_zero, out=zeros_before[1:])
        zeros = zeros_before[high] - zeros_before[low]
        among_zeros = rank < zeros
        rank = np.where(among_zeros, rank, rank - zeros)
        low, high = (
            np.where(among_zeros, zeros_before[end], zeros_before[-1] + end - zeros_before[end])
            for end in (low, high)
        )
        places = np.concatenate([places[is_zero], places[~is_zero]])
    return values[order[places[low]]]
