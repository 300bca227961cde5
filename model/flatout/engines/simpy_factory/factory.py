"""An instant has five phases, so that no result depends on the order of scheduling.

1. Changes take effect. Shifts open and close, which a pool reads off its hours.
2. Work ends and tickets arrive. This only frees servers and puts tickets in queues.
3. The door admits tickets, as far as the WIP limit allows.
4. Waiting tickets take free servers, and then interrupt less urgent work.
5. Tickets whose patience has run out are dropped. If that frees places, 3 and 4 happen again.

Phase 1 is an early-priority event and the ends of work are ordinary timeouts. One late event
numbers the instant's arrivals and does the rest.
"""

from collections import deque

import simpy

from flatout.engines.plan import Plan, PlannedChange
from flatout.engines.simpy_factory.clock import EARLY, Alarm, Clock, Process, Record
from flatout.engines.simpy_factory.door import Door
from flatout.engines.simpy_factory.station import Line, Pool, Station


class Factory:
    def __init__(self, plan: Plan, seed: int, record: Record) -> None:
        self.plan, self.clock = plan, Clock(record, self.settle)
        self.env, self.door = self.clock.env, Door(plan, seed, self.clock)
        self.line = Line(self.clock, self.door, [Pool(pool) for pool in plan.pools], [], [])
        self.stations = self.line.stations
        self.stations += [Station(self.line, *pair, seed) for pair in enumerate(plan.stations)]
        self.helping_order = [self.stations[index] for index in plan.helping_order]
        self.expect(plan.changes)
        self.env.process(self.open())

    def open(self) -> Process:
        yield self.env.timeout(0)  # changes at time 0 come first
        for station in self.stations:
            for _ in range(station.plan.initial):
                station.wait(self.door.initial_ticket(station.index))
        self.env.process(self.door.shared_arrivals())
        for kind in range(len(self.plan.kinds)):
            self.env.process(self.door.own_arrivals(kind))
            self.door.top_up(kind)
        self.clock.settle_later()

    def expect(self, changes: list[PlannedChange]) -> None:
        self.changes = deque(changes)
        for change in changes:
            Alarm(self.env, change.at_us - self.clock.now, EARLY, self.apply_changes)

    def apply_changes(self, _: simpy.Event) -> None:
        """Phase 1."""
        while self.changes and self.changes[0].at_us == self.clock.now:
            change = self.changes.popleft()
            self.door.parameters = change.door
            for index, parameters in change.stations.items():
                self.stations[index].parameters = parameters
            for index, servers in change.servers.items():
                self.line.pools[index].servers = servers
            for index, kind_parameters in change.kinds.items():
                self.door.kinds[index] = kind_parameters
                self.door.top_up(index)
        for station in self.stations:
            if station.plan.same_as is not None:
                station.queue.regroup(station.person_for)  # people may have left, or come back
        self.clock.settle_later()

    def settle(self, _: simpy.Event) -> None:
        self.admit_and_start(may_interrupt=True)
        if self.line.impatient:
            self.drop_the_impatient()
            # Work that began in this instant cannot be set aside in it, so that waits 1 µs.
            self.admit_and_start(may_interrupt=False)
            if any(station.interruptible for station in self.stations):
                self.clock.settle_at(self.clock.now + 1)
        if self.door.newcomers:
            self.door.hold_newcomers()
        self.door.earlier_deploys = self.door.deploys
        self.clock.is_settling = False

    def admit_and_start(self, *, may_interrupt: bool) -> None:
        """The end of phase 2, and phases 3 and 4."""
        if self.door.arrivals:
            self.door.number_arrivals()
        if self.door.queue.length or self.plan.backlog:
            for ticket in self.door.admit():
                self.stations[ticket.plan.route.first].wait(ticket)
        for station in self.helping_order:
            if station.queue.length or station.set_aside:
                station.take_turn(may_interrupt)

    def drop_the_impatient(self) -> None:
        """Phase 5, for those whose visit has not started."""
        for station, ticket, visit in self.line.impatient:
            if ticket.visits[station.index] == visit:
                station.queue.remove(ticket)
                self.door.drop(ticket, station.index)
        self.line.impatient.clear()
