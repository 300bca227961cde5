"""The notebook's `simulate`: calling it, and telling whether it has been changed."""

import dis
from collections.abc import Callable
from functools import lru_cache
from types import CodeType, FunctionType

import flatout
from flatout import InputError, Log, limits
from flatout.engines.runtime import check_size
from flatout.errors import quoted
from flatout.scenario import Scenario

Simulate = Callable[[Scenario], Log]

# Compiled apart, as a cell is: beside `import flatout`, Python would call `run` in another way.
_AS_WRITTEN: CodeType = compile(
    "lambda scenario: flatout.run(scenario.model, seed=scenario.run_seed)", "", "eval"
).co_consts[0]


def run_model(scenario: Scenario) -> Log:
    """Stands in for `simulate` where there is no notebook yet."""
    return flatout.run(scenario.model, seed=scenario.run_seed, max_events=limits.EVENTS_IN_PAGE)


def is_changed(simulate: Simulate) -> bool:
    """Judged by its code, since no few runs could show that it follows the model on every seed."""
    if simulate is run_model:
        return False
    if not isinstance(simulate, FunctionType) or simulate.__globals__.get("flatout") is not flatout:
        return True
    return _steps(simulate.__code__) != _steps(_AS_WRITTEN)


def run_of(scenario: Scenario, simulate: Simulate) -> Log:
    if not is_changed(simulate):
        return run_model(scenario)  # the same call, within what a browser has memory for
    check_size(scenario.model, limits.EVENTS_IN_PAGE)
    try:
        log = simulate(scenario)
    except (InputError, MemoryError):
        raise
    except Exception as error:
        raise InputError(f"simulate() failed: {type(error).__name__}: {error}") from error
    if not isinstance(log, Log):
        raise InputError(
            f"simulate() gave {quoted(log)}, and not a log; return what flatout.run() or a "
            "Recorder's log() gives"
        )
    return log


@lru_cache(maxsize=4)
def _steps(code: CodeType) -> list[tuple[str, object]]:
    return [(each.opname, each.argval) for each in dis.get_instructions(code)]
