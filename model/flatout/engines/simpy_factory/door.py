"""Where tickets come from, the door that lets them in, and their leaving."""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

from flatout.engines.draws import Stream, defect_identity, piece_identity, whole_us
from flatout.engines.plan import Plan
from flatout.engines.simpy_factory.clock import Clock, Process
from flatout.engines.simpy_factory.tickets import ANYONE, Queue, Ticket
from flatout.log.events import NONE, EventType
from flatout.spec.sizes import hazard, pieces_of

SHARED_STREAM = -1

Piece = tuple[int, int, float]
"""A ticket that has no number yet: its kind, its identity and its size."""


class Arrival(NamedTuple):
    """Those of one instant are numbered in this order."""

    cause: int
    """The ticket whose deploy brought this defect, or NONE."""
    stream: int
    kind: int
    identity: int | None
    """None stands for as many of an endless supply as there is room for."""


class Door:
    def __init__(self, plan: Plan, seed: int, clock: Clock) -> None:
        self.plan, self.clock = plan, clock
        self.parameters = plan.door
        self.kinds = [kind.parameters for kind in plan.kinds]
        self.gap_draws = Stream(seed, plan.gap_key)
        self.kind_draws = Stream(seed, plan.kind_key)
        self.size_draws = Stream(seed, plan.size_key)
        self.defect_draws = Stream(seed, plan.defect_key)
        self.after_draws = Stream(seed, plan.after_key)
        self.queue = Queue()
        self.arrivals: list[Arrival] = []
        self.newcomers: dict[int, Ticket] = {}
        """Those that arrived in this instant and are still at the door, by number."""
        self.backlog = self.endless_backlog()
        self.supplies = [self.endless_supply(kind) for kind in range(len(plan.kinds))]
        self.under_way = [0] * len(plan.kinds)
        self.tickets_made = self.shared_made = self.admitted = 0
        self.deploys = 0
        self.earlier_deploys = 0
        """Those before this instant, so that the order within one does not matter."""

    def initial_ticket(self, station: int) -> Ticket:
        """It is under way already, so it skips the door, and is too late to be split."""
        kind, identity = self.next_shared(self.plan.stations[station].initial_mix)
        self.admitted += 1
        return self.arrive((kind, identity, self.size_of(kind, identity)), NONE, station)

    def shared_arrivals(self) -> Process:
        """Phase 2, like `own_arrivals` and `defect`, beside the ends of work."""
        while self.parameters.gap is not None:
            gap = self.parameters.gap.quantile(self.gap_draws.uniform(self.shared_made + 1))
            yield self.clock.timeout(whole_us(gap), self.plan.arrival_hours)
            self.expect(Arrival(NONE, SHARED_STREAM, *self.next_shared(self.plan.mix)))

    def next_shared(self, mix: list[float]) -> tuple[int, int]:
        """Its kind and its identity."""
        self.shared_made += 1
        kind = bisect_right(mix, self.kind_draws.uniform(self.shared_made)) if len(mix) > 1 else 0
        return kind, self.shared_made

    def own_arrivals(self, kind: int) -> Process:
        identity = self.plan.kinds[kind].identity_key
        while (gaps := self.kinds[kind].gap) is not None:
            identity += 1
            gap = gaps.quantile(self.gap_draws.uniform(identity))
            yield self.clock.timeout(whole_us(gap), self.plan.kinds[kind].hours)
            self.expect(Arrival(NONE, kind, kind, identity))

    def defect(self, cause: Ticket, after_us: int) -> Process:
        yield self.clock.env.timeout(after_us)
        kind = cause.plan.defect_kind
        self.expect(Arrival(cause.number, kind, kind, defect_identity(cause.identity)))

    def endless_backlog(self) -> Iterator[Piece]:
        while True:
            yield from self.pieces(*self.next_shared(self.plan.mix))

    def endless_supply(self, kind: int) -> Iterator[Piece]:
        for identity in count(self.plan.kinds[kind].identity_key + 1):
            yield from self.pieces(kind, identity)

    def pieces(self, kind: int, identity: int) -> Iterator[Piece]:
        size = self.size_of(kind, identity)
        pieces = pieces_of(size, self.kinds[kind].max_size)
        for piece in range(pieces):
            yield kind, piece_identity(identity, piece), size / pieces

    def size_of(self, kind: int, identity: int) -> float:
        size = self.kinds[kind].size
        return size.at(self.size_draws.uniform(identity)) if size.drawn else float(size)

    def expect(self, arrival: Arrival) -> None:
        self.arrivals.append(arrival)
        self.clock.settle_later()

    def has_room(self, kind: int) -> bool:
        return self.under_way[kind] < (self.kinds[kind].at_once or 0)

    def top_up(self, kind: int) -> None:
        if self.has_room(kind):
            self.expect(Arrival(NONE, kind, kind, None))

    def number_arrivals(self) -> None:
        """The end of phase 2."""
        for cause, _, kind, identity in sorted(self.arrivals):
            if identity is not None:
                for piece in self.pieces(kind, identity):
                    self.come_to_door(piece, cause)
                continue
            while self.has_room(kind):
                self.come_to_door(next(self.supplies[kind]), NONE).is_under_way = True
                self.under_way[kind] += 1
        self.arrivals.clear()

    def come_to_door(self, piece: Piece, cause: int) -> Ticket:
        ticket = self.arrive(piece, cause)
        self.newcomers[ticket.number] = ticket
        self.queue.put(ticket, ticket.joined_us, ticket.number)
        return ticket

    def arrive(self, piece: Piece, cause: int, station: int | None = None) -> Ticket:
        """At `station`, or else at the first that its kind visits."""
        self.tickets_made += 1
        kind, identity, size = piece
        number, plan, now = self.tickets_made, self.plan.kinds[kind], self.clock.now
        first = plan.route.first if station is None else station
        self.clock.record(now, EventType.ARRIVE, number, first, cause, kind, size)
        each = len(self.plan.stations)
        past = [0] * each, [0] * each, [ANYONE] * each, [self.earlier_deploys] * each
        return Ticket(number, identity, kind, plan, size, now, *past)

    def admit(self) -> Iterator[Ticket]:
        """Phase 3. Only a ticket that has to wait logs its `hold` and its `admit`."""
        for ticket in self.queue.take(self.parameters.wip_limit - self.admitted):
            self.admitted += 1
            if not self.newcomers.pop(ticket.number, None):
                ticket.joined_us = self.clock.now
                self.clock.log(EventType.ADMIT, ticket, ticket.plan.route.first)
            yield ticket
        while self.plan.backlog and self.admitted < self.parameters.wip_limit:
            self.admitted += 1
            yield self.arrive(next(self.backlog), NONE)

    def hold_newcomers(self) -> None:
        while self.newcomers:
            self.clock.log(EventType.HOLD, self.newcomers.popitem()[1], NONE)

    def release(self, ticket: Ticket) -> None:
        """Makes room for the next of its kind's supply."""
        ticket.is_under_way = False
        self.under_way[ticket.kind] -= 1
        self.top_up(ticket.kind)

    def drop(self, ticket: Ticket, station: int) -> None:
        self.leave(ticket)
        self.clock.log(EventType.DROP, ticket, station)

    def deploy(self, ticket: Ticket) -> None:
        self.leave(ticket)
        self.deploys += 1
        after, brings_defect = self.kinds[ticket.kind].defect_after, False
        if after and self.has_defect(ticket):
            after_us = whole_us(after.quantile(self.after_draws.uniform(ticket.identity)))
            self.clock.env.process(self.defect(ticket, after_us))
            brings_defect = True
        self.clock.log(EventType.DEPLOY, ticket, NONE, NONE, brings_defect)

    def has_defect(self, ticket: Ticket) -> bool:
        luck = self.defect_draws.uniform(ticket.identity)
        chance = self.kinds[ticket.kind].defect_chance
        if ticket.plan.sized_defects:
            return hazard(luck) < ticket.size * hazard(chance)
        return luck < chance

    def leave(self, ticket: Ticket) -> None:
        self.admitted -= 1
        if ticket.is_under_way:
            self.release(ticket)
