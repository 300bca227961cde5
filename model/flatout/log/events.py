"""What can happen to a ticket. Each event says where the ticket is from then on."""

from enum import IntEnum

import numpy as np

NONE = -1
"""In the station and server columns, where an event has neither."""


class EventType(IntEnum):
    """The numbers are part of the run hash, so they never change."""

    ARRIVE = 0  # enters the system, and waits at a station
    HOLD = 1  # is kept at the door by the WIP limit
    ADMIT = 2  # is let in from the door, and waits at a station
    QUEUE = 3  # moves on, and waits at a station
    REWORK = 4  # is sent back, and waits at a station
    RETRY = 5  # waits again at the same station, because another ticket failed its batch
    ENTER = 6  # is at a station, and nobody knows when work on it starts (imported history)
    START = 7  # is being served at a station
    DEPLOY = 8  # is done
    DROP = 9  # is abandoned on leaving a station, or when its patience runs out there
    INTERRUPT = 10  # is set aside, and waits at the same station for the same server


EVENT_NAMES = tuple(event.name.lower() for event in EventType)

RECORD = np.dtype(
    [
        ("t_us", "<i8"),
        ("type", "u1"),
        ("id", "<i4"),
        ("station", "i1"),
        ("server", "<i4"),
        ("kind", "u1"),
    ]
)
"""One event as engines hand it over. The columns are hashed in this order, with these types.

Some facts borrow a column that their event has no other use for, so that a run without them keeps
its hash. `Columns.pool`, `cause`, `brings_defect` and `conflicts` read them.
"""
SIZED_RECORD = np.dtype([*RECORD.descr, ("size", "<f8")])
"""Where tickets have sizes of their own. It is 0 on any event but `arrive`."""


def record_type(has_sizes: bool) -> np.dtype[np.void]:
    return SIZED_RECORD if has_sizes else RECORD
