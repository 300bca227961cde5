"""Drives the SimPy factory an instant at a time, and keeps its events as packed bytes."""

import struct

import numpy as np
import simpy
from numpy.typing import NDArray

from flatout.engines.plan import Plan
from flatout.engines.runtime import SimulationRuntime, too_many_events
from flatout.engines.simpy_factory.factory import Factory
from flatout.log.events import SIZED_RECORD, record_type
from flatout.spec.keys import Reader

_pack_record = struct.Struct("<qBibiBd").pack


class SimPyRuntime(SimulationRuntime):
    engine = f"simpy-{simpy.__version__}"
    reader = Reader.SIMPY

    def _begin(self, plan: Plan, seed: int) -> None:
        events = self._events = bytearray()

        max_events, most_bytes = self._max_events, self._max_events * SIZED_RECORD.itemsize

        def record(*fields: float) -> None:
            events.extend(_pack_record(*fields))
            if len(events) > most_bytes:  # even within an instant, which can be as large as a run
                raise too_many_events(max_events)

        self._factory = Factory(plan, seed, record)

    def _replan(self, plan: Plan, handled_us: int) -> None:
        self._factory.expect([change for change in plan.changes if change.at_us > handled_us])

    def _step(self, end_us: int) -> int | None:
        logged = len(self._events)
        while (instant := self._factory.env.peek()) < end_us:
            self._run_until(int(instant) + 1)
            if len(self._events) > logged:
                return int(instant)
        return None

    def _run_until(self, end_us: int) -> None:
        self._factory.clock.run_until(end_us)

    def _records(self) -> NDArray[np.void]:
        records = np.frombuffer(bytes(self._events), dtype=SIZED_RECORD)
        return records[list(record_type(self._factory.plan.logs_sizes).names or ())]
