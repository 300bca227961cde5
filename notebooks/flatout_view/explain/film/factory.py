"""The factory as salabim components. It takes our keyed draws, and so makes our run."""

from collections import Counter
from collections.abc import Iterator
from itertools import count
from typing import Any

import numpy as np
import salabim as sim

from flatout import Log, Model
from flatout.engines.draws import Stream, whole_us
from flatout.engines.plan import StationPlan, compile_plan
from flatout.log.events import NONE, RECORD, EventType
from flatout.log.header import Header
from flatout_view.explain.film.refusals import MOST_EVENTS, too_busy

# salabim asks for Tk even when it opens no window, except in its mode for browsers.
sim.salabim.pyodide = True

Process = Iterator[Any]
_AFTER_THE_INSTANT = 1  # salabim's events have priority 0 unless told


class _Environment(sim.Environment):
    def insert_frame(self, image: Any, number_of_frames: int = 1) -> None:
        # salabim leaves the edges of text translucent, which makes the file many times larger.
        super().insert_frame(image.convert("RGB"), number_of_frames)


class Ticket(sim.Component):
    def setup(self, factory: "Factory", number: int) -> None:
        self.factory, self.number = factory, number
        self.visits: Counter[int] = Counter()
        self.server = NONE
        self.work_us = 0
        self.was_sent_back = False

    def process(self) -> Process:
        factory, at, event, effort = self.factory, 0, EventType.ARRIVE, 1.0
        while at < len(factory.stations):
            station, visit = factory.stations[at], self.visits[at]
            plan = station.plan
            factory.record(event, self, at)
            station.join(self)
            yield self.passivate()
            factory.record(EventType.START, self, at, self.server)
            self.visits[at] += 1
            luck = factory.uniform(plan.time_key, self.number, visit)
            self.work_us = whole_us(plan.parameters.visit.time.quantile(luck) * effort)
            yield self.hold(self.work_us)
            station.release_server(self.server)
            if (
                factory.uniform(plan.rework_key, self.number, visit)
                < plan.parameters.visit.rework_chance
            ):
                at, event, effort = station.rework_to, EventType.REWORK, plan.rework_effort
                self.was_sent_back = True
            else:
                at, event, effort = at + 1, EventType.QUEUE, 1.0
        factory.record(EventType.DEPLOY, self, NONE)
        self.enter(factory.deployed)


class Station(sim.Component):
    """Hands out its servers once all else in the instant has happened, as our rule for ties has."""

    def setup(self, plan: StationPlan, servers: int, rework_to: int) -> None:
        self.plan, self.servers, self.rework_to = plan, servers, rework_to
        self.waiting = sim.Queue(env=self.env, monitor=False)
        self.serving: dict[int, Ticket] = {}

    def join(self, ticket: Ticket) -> None:
        ticket.enter_sorted(self.waiting, (self.env.now(), ticket.number))
        self.activate(priority=_AFTER_THE_INSTANT)

    def release_server(self, server: int) -> None:
        del self.serving[server]
        self.activate(priority=_AFTER_THE_INSTANT)

    def process(self) -> Process:
        while True:
            free = (server for server in count() if server not in self.serving)
            while self.waiting and len(self.serving) < self.servers:
                ticket = self.waiting.pop()
                ticket.server = next(free)
                self.serving[ticket.server] = ticket
                ticket.activate()
            yield self.passivate()


class Arrivals(sim.Component):
    def setup(self, factory: "Factory") -> None:
        self.factory = factory

    def process(self) -> Process:
        factory, gap = self.factory, self.factory.plan.door.gap
        assert gap is not None, "a backlog is refused"
        for number in count(1):
            yield self.hold(whole_us(gap.quantile(factory.uniform(factory.plan.gap_key, number))))
            factory.arrived = number
            Ticket(env=self.env, factory=factory, number=number)


class Factory:
    def __init__(self, model: Model, seed: int) -> None:
        self.model, self.seed, self.plan = model, seed, compile_plan(model)
        # An empty seed leaves the process's own generators alone.
        self.env = _Environment(blind_animation=True, yieldless=False, random_seed="")
        self.stations = [
            Station(env=self.env, plan=plan, servers=pool.servers, rework_to=back)
            for plan, pool, back in zip(
                self.plan.stations, self.plan.pools, self.plan.kinds[0].route.back, strict=True
            )
        ]
        self.deployed = sim.Queue(env=self.env, monitor=False)
        self.arrived = 0
        self._records: list[tuple[int, ...]] = []
        Arrivals(env=self.env, factory=self)

    def uniform(self, key: int, ticket: int, visit: int = 0) -> float:
        return Stream(self.seed, key).uniform(ticket, visit)

    def record(self, event: EventType, ticket: Ticket, station: int, server: int = NONE) -> None:
        if len(self._records) == MOST_EVENTS:
            raise too_busy()
        if (now := int(self.env.now())) < self.plan.horizon_us:
            self._records.append((now, event, ticket.number, station, server, 0))

    def log(self) -> Log:
        header = Header(f"salabim-{sim.__version__}", self.seed, self.model)
        return Log.from_records(header, np.array(self._records, dtype=RECORD))
