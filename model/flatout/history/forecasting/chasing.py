"""The open tickets that a lead can do something about today, the most pressing first."""

import re
from collections.abc import Sequence

import numpy as np

from flatout.experiments.forecast.ask import counted
from flatout.experiments.forecast.epics import Epic, Epics
from flatout.experiments.forecast.result import Chase, OpenTicket, Reason
from flatout.history.forecasting.weeks import Lives
from flatout.log.events import EventType
from flatout.log.log import Log
from flatout.spec.durations import DAY, HOUR

_WAITS_FOR_SOMEONE = re.compile(
    r"review|merge|approv|wait|block|hold|feedback|accept|verif|\bqa\b|\buat\b|test|patch"
    r"|ready(?! (for|to) (dev|work|start|sprint))(?!$)|\(door\)",
    re.IGNORECASE,
)
_NOT_BEGUN = re.compile(
    r"backlog|to ?do|icebox|^new$|^open$|triage|draft|selected|planned|unstarted|not started"
    r"|deferred|^ready( (for|to) (dev|work|start|sprint)|$)",
    re.IGNORECASE,
)
_LAST_FEW = 3
_QUIET_DAYS = 7


def to_chase(
    log: Log, lives: Lives, now_us: int, tickets: Sequence[OpenTicket], epics: Epics | None
) -> tuple[Chase, ...]:
    """One that looks abandoned is to close and not to chase, unless an epic waits for it."""
    ending = {
        number: epic
        for epic in (epics.each if epics else ())
        if epic.is_under_way and len(epic.open) <= min(_LAST_FEW, epic.done)
        for number in epic.numbers
    }
    leads_hours = (lives.left - lives.arrived)[lives.deployed] * DAY / HOUR
    median, p85 = np.percentile(leads_hours, (50, 85))
    waiting_hours, quiet_hours = min(median, 24), min(max(p85, 24), 24 * _QUIET_DAYS)
    waits_there = _waiting(log, now_us, tickets)
    found = []
    for ticket in tickets:
        idle = ticket.idle_hours
        if epic := ending.get(ticket.number):
            why = Reason.HOLDS_EPIC, _holding(epic)
        elif ticket.likely_abandoned:
            continue
        elif ticket.number in waits_there and idle >= waiting_hours:
            why = Reason.WAITING, _waited(ticket)
        elif idle >= quiet_hours and _has_begun(log, ticket, now_us):
            why = Reason.QUIET, f"has no recorded activity for {lasted(idle)}"
        else:
            continue
        found.append(Chase(ticket.ticket, ticket.number, *why, idle))
    order = list(Reason)
    return tuple(sorted(found, key=lambda each: (order.index(each.reason), -each.idle_hours)))


def _waiting(log: Log, now_us: int, tickets: Sequence[OpenTicket]) -> set[int]:
    """A run knows who is queueing. An export knows only a stage, whose name must tell."""
    count = int(np.searchsorted(log.t_us, now_us))
    latest = np.flatnonzero(log.fold.next[:count] >= count)
    served = set(log.id[latest[log.type[latest] == EventType.START]].tolist())
    knows_queues = log.header.model is not None or log.header.is_recorded
    stages = {
        name
        for name in {each.place for each in tickets}
        if knows_queues or _WAITS_FOR_SOMEONE.search(name)
    }
    return {each.number for each in tickets if each.place in stages} - served


def _has_begun(log: Log, ticket: OpenTicket, now_us: int) -> bool:
    """As far as the log can tell. Nobody is chased for a ticket in the backlog."""
    if log.knows_starts:
        return bool(0 <= log.details.started_us[ticket.number - 1] < now_us)
    is_told = ticket.status or len(log.header.stations) > 1
    return not (is_told and _NOT_BEGUN.search(ticket.place))


def _waited(ticket: OpenTicket) -> str:
    if ticket.status:  # the export does not say since when
        return f"is “{ticket.status}”, with no recorded activity for {lasted(ticket.idle_hours)}"
    return f"has waited {lasted(ticket.idle_hours)} at {ticket.station}"


def _holding(epic: Epic) -> str:
    if len(epic.open) == 1:
        return f"is the last open ticket of {epic.name}"
    return f"is one of the last {len(epic.open)} open tickets of {epic.name}"


def lasted(hours: float) -> str:
    return counted(int(hours // 24), "day") if hours >= 48 else counted(round(hours), "hour")
