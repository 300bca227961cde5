"""Each ticket's stays, read from the events without the fold."""

from collections import defaultdict
from dataclasses import dataclass

from flatout.log.events import EVENT_NAMES

_DOING = {"hold": "held", "start": "served"}


@dataclass(slots=True)
class Stay:
    doing: str
    """One of held, waiting and served."""
    station: int
    kind: int
    since: int
    until: int
    ended_by: str | None = None
    """The type of the ticket's next event, or None if the horizon came first."""


def stays_of(log):
    """By ticket number, in time order."""
    tickets = defaultdict(list)
    horizon_us = int(log.header.horizon_us)
    columns = (column.tolist() for column in log.columns.values())
    for t_us, code, ticket, station, _, arrives_as, *_ in zip(*columns, strict=True):
        event, stays = EVENT_NAMES[code], tickets[ticket]
        if stays:
            stays[-1].until, stays[-1].ended_by = t_us, event
        kind = stays[0].kind if stays else arrives_as
        if event not in ("deploy", "drop"):
            stays.append(Stay(_DOING.get(event, "waiting"), station, kind, t_us, horizon_us))
    return dict(tickets)
