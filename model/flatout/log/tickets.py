"""The log as one row a ticket."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from flatout.errors import InputError
from flatout.log.check_tickets import ticket_faults
from flatout.log.columns import Columns
from flatout.log.details import UNKNOWN, Details, details_of
from flatout.log.events import EventType
from flatout.log.fold import Fold


@dataclass(frozen=True)
class Tickets:
    """Row n is ticket n + 1. A time that has not come by the horizon is the horizon."""

    arrived_us: NDArray[np.int64]
    admitted_us: NDArray[np.int64]
    left_us: NDArray[np.int64]
    deployed: NDArray[np.bool_]
    dropped: NDArray[np.bool_]
    kind: NDArray[np.uint8]
    size: NDArray[np.float64]
    """Its own, or else its kind's, or else 1."""

    @property
    def open(self) -> NDArray[np.bool_]:
        return ~(self.deployed | self.dropped)


class Folded(Columns):
    """A log with its indexes, which are made on first use."""

    @cached_property
    def fold(self) -> Fold:
        for fault in ticket_faults(self):
            raise InputError(f"the log is damaged: {fault}; `flatout check` lists its faults")
        return Fold(self)

    @cached_property
    def tickets(self) -> Tickets:
        return tickets_of(self, self.fold)

    @cached_property
    def details(self) -> Details:
        history = self.header.history
        return details_of(history.details if history else None, len(self.fold.arrivals))

    @property
    def knows_starts(self) -> bool:
        """Whether this is a history that says when work on its tickets started."""
        history = self.header.history
        return bool(history and history.details and history.details.started_us)

    @cached_property
    def cycle_times_us(self) -> NDArray[np.int64]:
        """From the start of work to the deploy, or UNKNOWN for a ticket that lacks either."""
        tickets = self.tickets
        started_us = self.details.started_us if self.knows_starts else tickets.admitted_us
        is_known = tickets.deployed & (started_us != UNKNOWN)
        return np.where(is_known, tickets.left_us - started_us, UNKNOWN)


def tickets_of(log: Columns, fold: Fold) -> Tickets:
    def having(event: EventType) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
        chosen = log.type == event
        return log.id[chosen] - 1, log.t_us[chosen]

    arrived_us = log.t_us[fold.arrivals]
    admitted_us = arrived_us.copy()
    admitted_us[having(EventType.HOLD)[0]] = log.header.horizon_us
    rows, times = having(EventType.ADMIT)
    admitted_us[rows] = times
    left_us = np.full(len(arrived_us), log.header.horizon_us, dtype=np.int64)
    deployed, dropped = np.zeros((2, len(arrived_us)), dtype=np.bool_)
    for event, ended in ((EventType.DEPLOY, deployed), (EventType.DROP, dropped)):
        rows, times = having(event)
        left_us[rows], ended[rows] = times, True
    kind, model = log.kind[fold.arrivals], log.header.model
    if log.size is not None:
        size = log.size[fold.arrivals]
    elif model and model.kinds:
        size = np.array([float(each.size) for each in model.kinds])[kind]
    else:
        size = np.ones(len(kind))
    return Tickets(arrived_us, admitted_us, left_us, deployed, dropped, kind, size)
