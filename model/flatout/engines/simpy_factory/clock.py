"""SimPy's clock, with the log beside it."""

from collections.abc import Callable, Generator

import simpy
from simpy.events import EventPriority

from flatout.engines.simpy_factory.tickets import Ticket
from flatout.log.events import NONE, EventType
from flatout.spec.hours import Hours

Process = Generator[simpy.Event, None, None]
Record = Callable[[int, EventType, int, int, int, int, float], None]
"""Takes an event's time, type, ticket, station, server, kind and size, as in `SIZED_RECORD`."""
Ring = Callable[[simpy.Event], None]

EARLY, LATE = EventPriority(0), EventPriority(2)  # a timeout's priority is 1


class Alarm(simpy.Event):
    """A timeout with a priority of its own."""

    def __init__(
        self, env: simpy.Environment, delay: int, priority: EventPriority, ring: Ring
    ) -> None:
        super().__init__(env)
        self._ok, self._value = True, None
        self.callbacks.append(ring)
        env.schedule(self, priority, delay)


class Clock:
    def __init__(self, record: Record, settle: Ring) -> None:
        self.env = simpy.Environment()
        self.record, self._settle = record, settle
        self.now, self.is_settling = 0, False

    def run_until(self, end_us: int) -> None:
        peek, step = self.env.peek, self.env.step
        while (now := peek()) < end_us:
            self.now = now  # type: ignore[assignment]  # every delay is whole
            step()

    def timeout(self, work_us: int, hours: Hours | None) -> simpy.Timeout:
        """Work that pauses outside `hours`."""
        return self.env.timeout(hours.after(self.now, work_us) - self.now if hours else work_us)

    def log(
        self, event: EventType, ticket: Ticket, station: int, server: int = NONE, detail: int = 0
    ) -> None:
        self.record(self.now, event, ticket.number, station, server, detail, 0.0)

    def settle_later(self) -> None:
        """At the end of this instant."""
        if not self.is_settling:
            self.is_settling = True
            Alarm(self.env, 0, LATE, self._settle)

    def settle_at(self, t_us: int) -> None:
        Alarm(self.env, t_us - self.now, EARLY, lambda _: self.settle_later())
