"""A station: who waits there, who serves them, and where they go next."""

from dataclasses import dataclass
from heapq import heapify, heappop, heappush

import simpy

from flatout.engines.draws import whole_us
from flatout.engines.plan import PoolPlan, StationParameters, StationPlan
from flatout.engines.simpy_factory.clock import Clock, Process
from flatout.engines.simpy_factory.door import Door
from flatout.engines.simpy_factory.luck import CONFLICT, DROPPED, PASSED, Luck
from flatout.engines.simpy_factory.tickets import ANYONE, Person, Queue, Ticket
from flatout.log.events import NONE, EventType
from flatout.spec.hours import ALWAYS, Hours


class Pool:
    """Numbered servers. simpy.Resource has no identity, hours or changing size."""

    def __init__(self, plan: PoolPlan) -> None:
        self.servers, self.hours = plan.servers, plan.hours
        self.free = [0]  # a heap, whose largest number has never been used

    def take(self, server: int) -> None:
        if server == self.free[0]:
            heappop(self.free)
        else:
            self.free.remove(server)
            heapify(self.free)
        if not self.free:
            self.free.append(server + 1)


@dataclass(slots=True)
class Service:
    """One person's work on a ticket or a batch. It keeps the parameters that it started with."""

    person: Person
    batch: list[Ticket]
    parameters: StationParameters
    work_us: int
    """What was left of it at `since_us`."""
    since_us: int = 0


@dataclass
class Line:
    """What the stations share."""

    clock: Clock
    door: Door
    pools: list[Pool]
    stations: list["Station"]
    impatient: list[tuple["Station", Ticket, int]]
    """Whose patience ends in this instant: where, who, and before which visit."""


class Station:
    def __init__(self, line: Line, index: int, plan: StationPlan, seed: int) -> None:
        self.line, self.clock, self.door = line, line.clock, line.door
        self.index, self.plan, self.parameters = index, plan, plan.parameters
        self.pools = [(at, line.pools[at]) for at in plan.pools]
        self.luck = Luck(index, plan, seed)
        self.queue = Queue()
        self.interruptible: dict[Person, tuple[Service, simpy.Process]] = {}
        self.set_aside: dict[Person, Service] = {}
        self.wakes_us = 0

    def join(self, ticket: Ticket, event: EventType, detail: int = 0) -> None:
        ticket.joined_us, ticket.cleared = self.clock.now, False
        self.wait(ticket)
        self.clock.log(event, ticket, self.index, NONE, detail)
        if ticket.is_under_way and self.index >= ticket.plan.until:
            self.door.release(ticket)

    def wait(self, ticket: Ticket) -> None:
        person = ANYONE if self.plan.same_as is None else self.person_for(ticket)
        if self.plan.order == "oldest":
            self.queue.put(ticket, ticket.joined_us, ticket.number, person)
        elif self.plan.order == "newest":
            self.queue.put(ticket, -ticket.joined_us, -ticket.number, person)
        else:
            turn = self.queue.last_turn.get(ticket.plan.priority, 0.0) + self.luck.lead(ticket)
            self.queue.put(ticket, turn, ticket.number, person)
        if self.parameters.patience:
            patience_us = self.luck.patience_us(ticket, self.parameters.patience)
            visit = ticket.visits[self.index]
            self.clock.env.process(self.lose_patience(ticket, visit, patience_us))

    def person_for(self, ticket: Ticket) -> Person:
        """Whoever last served it at `same_as`, unless they have left or do not work here."""
        assert self.plan.same_as is not None
        pool, server = person = ticket.served_by[self.plan.same_as]
        is_here = pool in self.plan.pools and server < self.line.pools[pool].servers
        return person if is_here else ANYONE

    def lose_patience(self, ticket: Ticket, visit: int, patience_us: int) -> Process:
        yield self.clock.env.timeout(patience_us)
        self.line.impatient.append((self, ticket, visit))
        self.clock.settle_later()

    def take_turn(self, may_interrupt: bool) -> None:
        """Phase 4: work that was set aside, then free servers, then interruptions."""
        if self.set_aside:
            self.resume()
        if self.plan.departs and not self.is_open(self.plan.departs):
            return
        for at, pool in self.pools:
            # A server numbered past the head count has retired, and takes no more work.
            while self.queue.length and (server := pool.free[0]) < pool.servers:
                if self.plan.same_as is not None and not self.queue.line_for(ANYONE):
                    wanted = (each for each in pool.free if self.queue.line_for((at, each)))
                    if (server := min(wanted, default=NONE)) == NONE:
                        break
                if pool.hours and not self.is_open(pool.hours):
                    break
                pool.take(server)
                self.start((at, server))
        if may_interrupt and self.plan.interrupts:
            for other in self.plan.interrupts:
                self.interrupt(self.line.stations[other])

    def is_open(self, hours: Hours | None) -> bool:
        """If it is not, the station also asks to be woken when it is."""
        now = self.clock.now
        opens_us = hours.next_open(now) if hours else now
        if opens_us > now and not now < self.wakes_us <= opens_us:
            self.wakes_us = opens_us
            self.clock.settle_at(opens_us)
        return opens_us == now

    def resume(self) -> None:
        for at, server in list(self.set_aside):
            pool = self.line.pools[at]
            if server in pool.free and self.is_open(pool.hours):
                pool.take(server)
                self.begin(self.set_aside.pop((at, server)))

    def interrupt(self, other: "Station") -> None:
        for at, pool in self.pools:
            for person in sorted(other.interruptible) if self.queue.length else ():
                is_here = person[0] == at and person[1] < pool.servers
                if is_here and self.queue.line_for(person) and self.is_open(pool.hours):
                    other.put_down(person)
                    self.start(person)

    def put_down(self, person: Person) -> None:
        assert self.plan.pick_up_us is not None
        service, process = self.interruptible.pop(person)
        process.interrupt()
        hours = self.line.pools[person[0]].hours or ALWAYS
        done_us = hours.duty_until(self.clock.now) - hours.duty_until(service.since_us)
        service.work_us = whole_us(service.work_us - done_us + self.plan.pick_up_us)
        self.set_aside[person] = service
        for ticket in service.batch:
            self.clock.log(EventType.INTERRUPT, ticket, self.index)

    def start(self, person: Person) -> None:
        batch = self.queue.take(self.plan.batch, person)
        work_us = self.luck.work_us(batch, self.parameters)
        for ticket in batch:
            ticket.visits[self.index] += 1
            ticket.served_by[self.index], ticket.effort = person, 1.0
        self.begin(Service(person, batch, self.parameters, work_us))

    def begin(self, service: Service) -> None:
        pool, server = service.person
        for ticket in service.batch:
            self.clock.log(EventType.START, ticket, self.index, server, self.plan.pools.index(pool))
        process = self.clock.env.process(self.serve(service))
        if self.plan.pick_up_us is not None:
            service.since_us = self.clock.now
            self.interruptible[service.person] = service, process

    def serve(self, service: Service) -> Process:
        pool = self.line.pools[service.person[0]]
        try:
            yield self.clock.timeout(service.work_us, pool.hours)
        except simpy.Interrupt:
            return
        self.interruptible.pop(service.person, None)
        heappush(pool.free, service.person[1])
        self.route(service.batch, service.parameters)
        self.clock.settle_later()

    def route(self, batch: list[Ticket], parameters: StationParameters) -> None:
        passed, any_failed = [], False
        for ticket in batch:
            fate = self.luck.fate(ticket, parameters, self.door.earlier_deploys)
            if fate is PASSED:
                passed.append(ticket)
            elif fate is DROPPED:
                self.door.drop(ticket, self.index)
            else:
                self.send_back(ticket, is_conflict=fate is CONFLICT)
                any_failed = True
        for ticket in passed:
            if any_failed:
                self.retry(ticket)
            else:
                self.send_to(ticket.plan.route.onward[self.index], ticket, EventType.QUEUE)

    def send_back(self, ticket: Ticket, *, is_conflict: bool) -> None:
        ticket.reworks[self.index] += 1
        if ticket.reworks[self.index] > self.plan.rework_limit:
            self.door.drop(ticket, self.index)
        else:
            ticket.effort = self.plan.rework_effort
            self.send_to(ticket.plan.route.back[self.index], ticket, EventType.REWORK, is_conflict)

    def retry(self, ticket: Ticket) -> None:
        ticket.cleared = True
        self.wait(ticket)  # with its old joining time, so it keeps its place
        self.clock.log(EventType.RETRY, ticket, self.index)

    def send_to(self, target: int, ticket: Ticket, event: EventType, detail: int = 0) -> None:
        ticket.deploys_seen[self.index] = self.door.earlier_deploys
        if target == len(self.line.stations):
            self.door.deploy(ticket)
        else:
            self.line.stations[target].join(ticket, event, detail)
