"""Tickets, and the queues that they wait in."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from heapq import heappop, heappush

from flatout.engines.plan import KindPlan

Person = tuple[int, int]
"""A pool, and a server's number in it."""
ANYONE: Person = (-1, -1)


@dataclass(slots=True)
class Ticket:
    number: int
    identity: int
    """What its draws are keyed by. Unlike its number, other streams of tickets leave it alone."""
    kind: int
    plan: KindPlan
    size: float
    joined_us: int
    visits: list[int]
    """How many it has started at each station."""
    reworks: list[int]
    """How often each station has sent it back."""
    served_by: list[Person]
    """Who last served it at each station."""
    deploys_seen: list[int]
    """How many deploys there had been when it last left each station, or else when it arrived."""
    is_under_way: bool = False
    """It counts against its kind's `at_once`."""
    effort: float = 1.0
    cleared: bool = False
    """It passed its draws in a batch that failed, and need not pass them again."""
    gave_up: bool = False


_Line = list[tuple[int, float, int, Ticket]]


class Queue:
    """Tickets in order of priority, then of their turns, and then of the tie-breaks of those.

    Each waits in the line for anyone or in that for one person, who serves both as one queue.
    """

    def __init__(self) -> None:
        self.length = 0
        self.last_turn: dict[int, float] = {}
        """For each priority, the latest that has been taken."""
        self._common: _Line = []
        self._own: defaultdict[Person, _Line] = defaultdict(list)

    def put(self, ticket: Ticket, turn: float, tie_break: int, person: Person = ANYONE) -> None:
        self.length += 1
        line = self._common if person is ANYONE else self._own[person]
        heappush(line, (ticket.plan.priority, turn, tie_break, ticket))

    def line_for(self, person: Person) -> _Line:
        """The one whose first ticket this person would serve next. It is empty if there is none."""
        common, own = self._common, self._own.get(person) if self._own else None
        while common and common[0][3].gave_up:
            heappop(common)
        while own and own[0][3].gave_up:
            heappop(own)
        return own if own and (not common or own[0] < common[0]) else common

    def take(self, most: int, person: Person = ANYONE) -> list[Ticket]:
        taken: list[Ticket] = []
        while self.length and len(taken) < most and (line := self.line_for(person)):
            priority, turn, _, ticket = heappop(line)
            self.length -= 1
            if turn > self.last_turn.get(priority, 0.0):
                self.last_turn[priority] = turn
            taken.append(ticket)
        return taken

    def remove(self, ticket: Ticket) -> None:
        self.length -= 1
        ticket.gave_up = True

    def regroup(self, person_for: Callable[[Ticket], Person]) -> None:
        """Everyone keeps their turn."""
        entries = [entry for line in (self._common, *self._own.values()) for entry in line]
        self._common, self._own, self.length = [], defaultdict(list), 0
        for _, turn, tie_break, ticket in entries:
            if not ticket.gave_up:
                self.put(ticket, turn, tie_break, person_for(ticket))
