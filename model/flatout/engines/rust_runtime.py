"""The Rust kernel behind the runtime interface."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from flatout.engines.kernel import Kernel, Request
from flatout.engines.plan import Plan
from flatout.engines.plan_words import change_words, plan_words
from flatout.engines.runtime import SimulationRuntime
from flatout.log.events import record_type
from flatout.spec.keys import Reader


class RustRuntime(SimulationRuntime):
    engine = "rust-0.1.0"
    reader = Reader.RUST
    build: Path | None = None
    """A subclass may name another build of the kernel than the one installed."""

    def _begin(self, plan: Plan, seed: int) -> None:
        self._kernel = Kernel(self.build, self._max_events)
        self._kernel.ask(Request.BEGIN, [seed, self._kernel.max_events, *plan_words(plan)])
        self._replies: list[bytes] = []
        self._record = record_type(plan.logs_sizes)

    def _replan(self, plan: Plan, handled_us: int) -> None:
        pending = [change for change in plan.changes if change.at_us > handled_us]
        self._kernel.ask(Request.EXPECT, change_words(pending))

    def _step(self, end_us: int) -> int | None:
        reply = self._kernel.ask(Request.STEP, [end_us])
        self._replies.append(reply)
        return int(np.frombuffer(reply, dtype=self._record)["t_us"][0]) if reply else None

    def _run_until(self, end_us: int) -> None:
        self._replies.append(self._kernel.ask(Request.RUN_UNTIL, [end_us]))

    def _records(self) -> NDArray[np.void]:
        self._replies = [b"".join(self._replies)]
        return np.frombuffer(self._replies[0], dtype=self._record)
