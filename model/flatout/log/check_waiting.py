"""What the checker's replays share: who waits in which order, and who is on duty when."""

from bisect import bisect_right
from collections.abc import Iterator
from heapq import heappop, heappush

from flatout.log.events import RECORD
from flatout.log.header import Roster, Steps
from flatout.log.log import Log
from flatout.spec.model import Order

Turn = tuple[int, int, int]
"""A ticket's priority, the time that it joined, and its number: the lowest goes first."""
Finding = tuple[str, str]
"""A rule, and how it was broken."""

_CHUNK = 100_000


def rows_of(log: Log) -> Iterator[tuple[int, ...]]:
    for start in range(0, len(log), _CHUNK):
        columns = (
            log.columns[name][start : start + _CHUNK].tolist() for name in RECORD.names or ()
        )
        yield from zip(*columns, strict=True)


def levels(steps: Steps, from_us: int, to_us: int) -> Iterator[tuple[int, int, float]]:
    """The stretches of [from, to), each with the count in force."""
    index = bisect_right(steps, from_us, key=lambda step: step[0]) - 1
    while from_us < to_us:
        count = steps[index][1]
        index += 1
        until_us = min(steps[index][0], to_us) if index < len(steps) else to_us
        yield from_us, until_us, float("inf") if count is None else count
        from_us = until_us


def level(steps: Steps, t_us: int) -> float:
    return next(levels(steps, t_us, t_us + 1))[2]


class Waiting:
    """Who waits, with the one whose turn is next at hand."""

    def __init__(self) -> None:
        self._turns: set[Turn] = set()
        self._heap: list[Turn] = []

    def add(self, turn: Turn) -> None:
        self._turns.add(turn)
        heappush(self._heap, turn)

    def discard(self, turn: Turn) -> None:
        self._turns.discard(turn)

    def first(self) -> Turn | None:
        while self._heap and self._heap[0] not in self._turns:
            heappop(self._heap)
        return self._heap[0] if self._heap else None


def turn_of(order: Order, priority: int, t_us: int, ticket: int) -> Turn:
    return (priority, -t_us, -ticket) if order == "newest" else (priority, t_us, ticket)


def opening(pool: Roster, station: Roster, t_us: int, until_us: int) -> int:
    """The first moment at which the pool is on duty and work may start, or one too late."""
    t_us = pool.hours.next_open(t_us)
    while station.departs and t_us < until_us and station.departs.next_open(t_us) != t_us:
        t_us = pool.hours.next_open(station.departs.next_open(t_us))
    return t_us
