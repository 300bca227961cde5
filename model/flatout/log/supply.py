"""Which tickets an endless supply brought, and for how long each counted against `at_once`."""

import numpy as np
from numpy.typing import NDArray

from flatout.log.events import NONE, EventType
from flatout.log.tickets import Folded
from flatout.spec import network

_JOINS = (EventType.QUEUE, EventType.REWORK)


def under_way_until(log: Folded) -> NDArray[np.int64]:
    """For each ticket, when it made room for the next, or the horizon. NONE if it never took any.

    It is under way from its arrival. Defects and `initial` tickets are no part of a supply.
    """
    model, tickets = log.header.model, log.tickets
    if model is None or not model.kinds:
        return np.full(len(tickets.kind), NONE, dtype=np.int64)
    until = np.array([network.until_of(model, kind) for kind in model.kinds])[tickets.kind]
    reached = np.isin(log.type, _JOINS) & (log.station >= until[log.id - 1])
    ends_us = tickets.left_us.copy()
    np.minimum.at(ends_us, log.id[reached] - 1, log.t_us[reached])
    is_supplied = np.array([kind.at_once is not None for kind in model.kinds])[tickets.kind]
    is_supplied &= log.cause[log.fold.arrivals] == NONE
    is_supplied[: sum(model.initial.values())] = False
    return np.where(is_supplied, ends_us, NONE)


def replaces_the_impatient(log: Folded) -> NDArray[np.bool_]:
    """For each ticket, whether a supply may have brought it for one that had just given up."""
    tickets, is_supplied = log.tickets, under_way_until(log) != NONE
    gave_up = (log.type == EventType.DROP) & (log.type[log.fold.previous] != EventType.START)
    at_that_time = np.isin(tickets.arrived_us, log.t_us[gave_up & is_supplied[log.id - 1]])
    return np.asarray(is_supplied & at_that_time)
