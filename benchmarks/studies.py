"""What the searches cost as a line grows, and whether their shortcuts change the answer."""

import math
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import flatout
from benchmarks.measuring import Result
from flatout.experiments.advise.sensitivity import SWING, Sensitivity
from flatout.experiments.advise.sensitivity_search import Effort, varying_inputs
from flatout.experiments.runs.trials import Simulator
from flatout.log.claims import Says
from flatout_view.report.report import report_html

_TARGET = "85% within {hours}h"
_EXHAUSTIVE = Effort(first_runs=100, confirming_runs=100, inputs=10_000, moves=10_000)


def line(count: int, slowest: str = "28m") -> flatout.Model:
    """The second station is the busiest, and the others differ a little."""
    stations: list[dict[str, Any]] = [
        {
            "name": f"s{n}",
            "servers": 1 + n % 2,
            "time": {"exponential": f"{(12 + n % 5) * (1 + n % 2)}m"},
        }
        for n in range(count)
    ]
    stations[1] |= {"servers": 1, "time": {"exponential": slowest}}
    stations[-1] |= {"rework": {"chance": 0.1, "to": f"s{count - 2}"}}
    arrivals = {"every": {"exponential": "25m"}}
    return flatout.load({"horizon": "14d", "arrivals": arrivals, "stations": stations})


def measure() -> Iterator[Result]:
    studies: dict[str, Callable[[flatout.Model], object]] = {
        "sensitivity": flatout.sensitivity,
        "sensitivity, where one change is plainly best": _of_a_plain_bottleneck,
        "advise --target": _staffing,
    }
    for name, study in studies.items():
        small, large = (_cpu_seconds(partial(study, line(count))) for count in (4, 16))
        detail = f"{large:.1f} s against {small:.1f} s"
        yield Result(f"{name}: 16 stations against 4", large / small, detail, at_most=12)
    for name, slowest in (("an overloaded line", "28m"), ("one that keeps up", "22m")):
        small, large = (_cpu_seconds(partial(_report, line(count, slowest))) for count in (4, 40))
        detail = f"{large:.1f} s against {small:.1f} s"
        yield Result(f"report of {name}: 40 stations against 4", large / small, detail, at_most=12)
    yield Result(
        "advise --target: seconds for 64 stations", _cpu_seconds(lambda: _staffing(line(64)))
    )
    cases = [flatout.load("factory"), line(4), line(4, "50m"), line(6), line(6, "50m")]
    same = sum(_gist(flatout.sensitivity(model)) == _gist(_exhaustive(model)) for model in cases)
    what = f"of {len(cases)} small cases, those where an exhaustive search answers the same"
    yield Result(what, same, at_least=len(cases))


def _of_a_plain_bottleneck(model: flatout.Model) -> Sensitivity:
    return flatout.sensitivity(line(len(model.stations), "50m"))


def _report(model: flatout.Model) -> str:
    return report_html([flatout.advise(model), flatout.sensitivity(model)], "")


def _staffing(model: flatout.Model) -> object:
    return flatout.advise(model, _TARGET.format(hours=math.ceil(0.75 * len(model.stations))))


def _exhaustive(model: flatout.Model) -> Sensitivity:
    simulator = Simulator()
    return simulator.finish(varying_inputs(simulator, model, effort=_EXHAUSTIVE))


def _gist(found: Sensitivity) -> object:
    """The advice, whether it is safe, and which way each input that can flip it must err."""
    flips = {
        (swing.input.path, flip.factor > 1)
        for swing in found.swings
        for flip in swing.flips
        if abs(flip.factor - 1) <= SWING
    }
    is_safe = any(claim.says is Says.SAFE for claim in found.claims())
    return found.recommendation, found.ties, is_safe, flips


def _cpu_seconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started
