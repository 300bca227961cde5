"""Which ticket each agent has in hand, for agents.ts. An agent is one of a kind's `at_once`."""

import heapq
from typing import Any

import numpy as np

from flatout import Log
from flatout.experiments.levers.crews import crews_of
from flatout.log.events import NONE
from flatout.log.supply import under_way_until
from flatout.spec.network import called
from flatout_view.replay.packing import Table


def supplies_of(log: Log) -> tuple[list[dict[str, Any]], dict[str, Table]]:
    """`Supply` in scene.ts for each such kind, and a table "agents:KIND", by agent and by time."""
    model, tickets = log.header.model, log.tickets
    supplied = [
        (at, k) for at, k in enumerate(model.kinds if model else ()) if k.at_once is not None
    ]
    if not (model and supplied):
        return [], {}
    by_people = sorted({at for crew in crews_of(model) if crew.are_people for at in crew.stations})
    until_us = under_way_until(log)
    supplies: list[dict[str, Any]] = []
    tables: dict[str, Any] = {}
    for at, kind in supplied:
        rows = np.flatnonzero((tickets.kind == at) & (until_us != NONE))
        agent = np.array(_agents(tickets.arrived_us[rows].tolist(), until_us[rows].tolist()), int)
        rows = rows[np.argsort(agent, kind="stable")]
        # What is still under way at the horizon stays in hand there.
        ends_us = np.where(until_us[rows] == model.horizon, model.horizon + 1, until_us[rows])
        tables[f"agents:{at}"] = {
            "offsets": np.append(0, np.bincount(agent).cumsum()).astype(np.int32),
            "id": (rows + 1).astype(np.int32),
            "from_us": tickets.arrived_us[rows],
            "until_us": ends_us,
        }
        role = [called(kind.role, 1), called(kind.role)] if kind.role else ["under way"] * 2
        supplies.append({"kind": at, "role": role, "by_people": by_people})
    return supplies, tables


def _agents(from_us: list[int], until_us: list[int]) -> list[int]:
    """The log does not number agents. Each ticket takes the lowest number that is free."""
    busy: list[tuple[int, int]] = []
    free: list[int] = []
    agents = []
    for start, end in zip(from_us, until_us, strict=True):
        while busy and busy[0][0] <= start:
            heapq.heappush(free, heapq.heappop(busy)[1])
        agents.append(heapq.heappop(free) if free else len(busy))
        heapq.heappush(busy, (end, agents[-1]))
    return agents
