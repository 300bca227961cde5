"""The TypeScript engines behind the runtime interface.

They take no changes, so nothing can alter a run once it has begun. Node therefore does the whole
run when it is first needed, and stepping only uncovers it.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from flatout.engines import node_host
from flatout.engines.core_plan import LABELS, check_core, refusal, run_request
from flatout.engines.plan import Plan
from flatout.engines.runtime import SimulationRuntime
from flatout.log.events import RECORD
from flatout.spec.model import Change, Model


class NodeRuntime(SimulationRuntime):
    name: str

    def check_keys(self, model: Model) -> None:
        check_core(self.name, model)

    def dispatch(self, change: Change | Mapping[str, Any]) -> None:
        raise refusal(self.name, "changes")

    def _begin(self, plan: Plan, seed: int) -> None:
        self._request = run_request(self.name, self._model, seed, self._max_events)
        self._whole = np.empty(0, dtype=RECORD)
        self._times_us: NDArray[np.int64] | None = None
        self._uncovered = 0

    def _replan(self, plan: Plan, handled_us: int) -> None:
        raise refusal(self.name, "changes")

    def _step(self, end_us: int) -> int | None:
        times_us = self._run_once()
        if self._uncovered == len(times_us):
            return None
        instant = int(times_us[self._uncovered])
        self._run_until(instant + 1)
        return instant

    def _run_until(self, end_us: int) -> None:
        self._uncovered = int(np.searchsorted(self._run_once(), end_us))

    def _records(self) -> NDArray[np.void]:
        return self._whole[: self._uncovered]

    def _run_once(self) -> NDArray[np.int64]:
        if self._times_us is None:
            self._whole = np.frombuffer(node_host.records_of(self._request), dtype=RECORD)
            self._times_us = np.ascontiguousarray(self._whole["t_us"])
        return self._times_us


class TypeScriptRuntime(NodeRuntime):
    name = "ts"
    engine = LABELS[name]


class SimScriptRuntime(NodeRuntime):
    name = "simscript"
    engine = LABELS[name]


RUNTIMES: dict[str, type[SimulationRuntime]] = {
    each.name: each for each in (TypeScriptRuntime, SimScriptRuntime)
}
