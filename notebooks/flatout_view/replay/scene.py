"""Everything that the view needs to replay one log. scene.ts reads it."""

from datetime import timedelta
from typing import Any

import numpy as np

from flatout import Log
from flatout.log.events import EventType
from flatout.log.fold import BLOCK
from flatout.log.header import Roster
from flatout.spec.hours import ALWAYS, Hours, merged
from flatout.spec.network import called
from flatout_view.replay.charts.series import chart_tables
from flatout_view.replay.floor.agents import supplies_of
from flatout_view.replay.moments import epoch_ms, epoch_of
from flatout_view.replay.packing import Table, pack

_INDEX = ("previous", "next", "origin", "arrivals", "entries", "exits", "offsets", "reach")


def pack_scene(log: Log) -> bytes:
    fold = {name: getattr(log.fold, name) for name in _INDEX}
    supplies, agents = supplies_of(log)
    sizes, usual_size = _sizes(log)
    meta = _meta(log) | {"supplies": supplies, "usual_size": usual_size}
    events = {name: column for name, column in log.columns.items() if name != "size"}
    tables = {"events": events, "fold": fold, "tickets": sizes, **agents, **chart_tables(log)}
    return pack(meta, tables)


def _sizes(log: Log) -> tuple[Table, float | None]:
    """Each ticket's, and the one that is drawn at the usual size. Nothing if all are alike."""
    model = log.header.model
    sizes = log.details.size if log.details.size_unit else log.tickets.size
    known = sizes[sizes > 0]
    # The model's own, so that a cap on size makes the pieces look smaller.
    own = [float(kind.size) for kind in model.kinds] if model else []
    if not len(known) or len({known.min(), known.max(), *own}) < 2:
        return {}, None
    return {"size": sizes.astype(np.float32)}, float(np.median(own or known))


def _meta(log: Log) -> dict[str, Any]:
    header, history = log.header, log.header.history
    epoch, model = epoch_of(header), header.model
    holidays = (
        model.holidays.spans_from(model.start) if model and model.start and model.holidays else []
    )
    return {
        "hash": log.hash,
        "horizon_us": header.horizon_us,
        "epoch_ms": epoch_ms(header),
        "zone": epoch.strftime("%Z") if epoch else "UTC",
        "named_zone": _named_zone(log),
        "is_history": history is not None,
        "stations": [_station(roster, len(header.stations)) for roster in header.rosters],
        "pools": [_pool(roster) for roster in header.shared_pools],
        "kinds": header.kinds,
        "ticket_names": (history and history.ticket_names) or None,
        "loops": _loops(log),
        "bypasses": _bypasses(log),
        "has_defects": bool(model and any(kind.defects for kind in model.kinds)),
        "has_interruptions": bool((log.type == EventType.INTERRUPT).any()),
        "has_conflicts": bool(log.conflicts.any()),
        "size_unit": log.details.size_unit,
        "holidays": merged(holidays),
        "block": BLOCK,
    }


def _station(roster: Roster, stations: int) -> dict[str, Any]:
    return {
        **_pool(roster),
        "batch": roster.batch,
        "pools": [at - stations for at in roster.pools if at >= stations],
        "departs": _duty(roster.departs) if roster.departs else None,
    }


def _pool(roster: Roster) -> dict[str, Any]:
    role = [called(roster.role, 1), called(roster.role)]
    return {"name": roster.name, "role": role, "staffing": roster.staffing, **_duty(roster.hours)}


def _duty(hours: Hours) -> dict[str, Any]:
    return {"shifts": None if hours == ALWAYS else hours.spans, "days_off": hours.days_off}


def _named_zone(log: Log) -> dict[str, Any] | None:
    history = log.header.history
    if not (history and history.zone):
        return None
    offset = history.epoch.utcoffset() or timedelta()
    return {"name": history.zone, "offset_ms": offset.total_seconds() * 1000}


def _loops(log: Log) -> list[tuple[int, int]]:
    reworks = np.flatnonzero(log.type == EventType.REWORK)
    sources, targets = log.station[log.fold.previous[reworks]], log.station[reworks]
    pairs = set(zip(sources.tolist(), targets.tolist(), strict=True))
    return sorted(pair for pair in pairs if pair[0] >= 0)


def _bypasses(log: Log) -> list[dict[str, Any]]:
    """Each way past a station that a ticket took, with the kinds that took it."""
    model = log.header.model
    if not (model and any(station.only or station.aside for station in model.stations)):
        return []
    comes = np.isin(log.type, (EventType.ARRIVE, EventType.ADMIT))
    # The tickets that wait somewhere at time 0 passed nothing by.
    comes &= log.id > sum(model.initial.values())
    moves = np.flatnonzero(comes | np.isin(log.type, (EventType.QUEUE, EventType.DEPLOY)))
    previous = log.fold.previous[moves]
    sources = np.where(previous < 0, -1, log.station[previous]).astype(np.int64)
    targets = np.where(log.type[moves] == EventType.DEPLOY, len(model.stations), log.station[moves])
    taken = np.stack([sources, targets, log.kind[log.fold.origin[moves]]], axis=1)
    kinds: dict[tuple[int, int], list[int]] = {}
    for source, target, kind in np.unique(taken[targets > sources + 1], axis=0).tolist():
        kinds.setdefault((source, target), []).append(kind)
    return [{"from": source, "to": to, "kinds": each} for (source, to), each in kinds.items()]
