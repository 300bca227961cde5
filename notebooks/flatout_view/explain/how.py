"""What "How it works" asks: the run on screen, or the real SimPy engine with a leak let in."""

import inspect
import random
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

import flatout
from flatout import Log, Model
from flatout.engines.simpy_runtime import SimPyRuntime
from flatout.log.diff import first_difference
from flatout.spec import network
from flatout_view.bridge import Reply
from flatout_view.bridge.part import Part

Leak = Callable[[Any, Any], None]
"""Takes the luck of ci and of review in one run. The page shows its source."""


def no_leak(ci: Any, review: Any) -> None:
    """Every draw comes from the seed."""


def unseeded_draw(ci: Any, review: Any) -> None:
    """CI tosses a coin that the seed does not know."""
    ci.rework_draws.uniform = lambda *_: random.random()


def clock_read(ci: Any, review: Any) -> None:
    """A review takes up to 1 s more, by the wall clock."""
    drawn_us = review.work_us
    review.work_us = lambda *visit: drawn_us(*visit) + time.time_ns() // 1000 % 10**6


LEAKS: dict[str, Leak] = {"none": no_leak, "draw": unseeded_draw, "clock": clock_read}


class _LeakyRuntime(SimPyRuntime):
    def run_with(self, leak: Leak) -> Log:
        _, ci, review = self._factory.stations
        leak(ci.luck, review.luck)
        self.run_until(self._model.horizon)
        return self.log()


def answer(view: Part, request: dict[str, Any]) -> Reply:
    return _run_twice(LEAKS[request["leak"]]) if "leak" in request else _on_screen(view)


def _on_screen(view: Part) -> Reply:
    log = view.shown_log
    model = log.header.model or view.scenario.model
    run = {"engine": log.header.engine, "events": len(log), "hash": log.hash}
    drawn = {"model": model.to_data(), "network": network_of(model)}
    return Reply({**drawn, "horizon_us": int(log.header.horizon_us), **run})


def network_of(model: Model) -> dict[str, Any]:
    """The diagram's arrows and head counts. `Network` in how/contract.ts is the same type."""
    going: dict[tuple[int, int, float | None], list[str]] = defaultdict(list)
    for kind, route in zip(network.kinds_of(model), network.routes_of(model), strict=True):
        going[-1, route.first, None].append(kind.name)
        for at, station in enumerate(model.stations):
            is_reached = (
                not station.aside or at in route.back[at + 1 :] or station.name in model.initial
            )
            if is_reached and network.takes(station, kind):
                going[at, route.onward[at], None].append(kind.name)
                if chance := network.visit_of(station, kind).rework_chance:
                    going[at, route.back[at], chance].append(kind.name)
    everyone = len(network.kinds_of(model))
    arrows = [
        {
            "from": source,
            "to": to,
            "chance": chance,
            "kinds": kinds if len(kinds) < everyone else [],
        }
        for (source, to, chance), kinds in going.items()
    ]
    staff = [
        f"{pool.servers} {network.called(pool.role, 1 if pool.servers == 1 else 2)}"
        for pool in network.pools_of(model)
    ]
    return {"arrows": arrows, "staff": staff}


def _run_twice(leak: Leak) -> Reply:
    """Two days of the default model, twice, on one seed."""
    model = flatout.load("factory", ["horizon=2d"])
    left, right = (_LeakyRuntime(model).run_with(leak) for _ in range(2))
    difference = first_difference(left, right, context=2)
    runs = [
        {"hash": log.hash, "events": len(log), "deployed": log.metrics()["deployed"]}
        for log in (left, right)
    ]
    found = asdict(difference) if difference else None
    return Reply({"source": inspect.getsource(leak), "runs": runs, "difference": found})
