"""How many by when, from a history or from a model. docs/methods.md has the method."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from flatout.engines.running import Progress
from flatout.engines.runtime import DEFAULT_SEED
from flatout.errors import InputError
from flatout.experiments.forecast.from_runs import forecasting
from flatout.experiments.forecast.result import Forecast
from flatout.experiments.runs.trials import Simulator
from flatout.files import is_named_as_export, read_bytes
from flatout.history.forecasting.from_history import forecast_history
from flatout.log.calendar import When
from flatout.log.log import Log
from flatout.log.reading import open_log
from flatout.spec.loading import ModelSource, load
from flatout.spec.model import Model

__all__ = ["Forecast", "forecast"]

_LOG_OPENING = re.compile(rb'\{\s*"(events|header)"\s*:')


def forecast(
    source: Log | ModelSource,
    *,
    now: When | None = None,
    by: When | None = None,
    tickets: int | None = None,
    share: float = 1.0,
    since: When | None = None,
    skip: str | Iterable[str] = (),
    epic: str | None = None,
    runs: int | None = None,
    seed: int = DEFAULT_SEED,
    engine: str | None = None,
    progress: Progress | None = None,
) -> Forecast:
    """How many tickets will deploy `by` a moment, or when so many `tickets` will have.

    `source` is a log or a model, or a file of either. `now` is the start of its day, and nothing
    from then on is looked at; by default it is a log's end, or a model's start. A date in `by`
    includes its day, and a duration counts from `now`. `share` scales the count. A history's
    pace is learnt from the weeks `since` a date, without those in `skip`, such as
    "2026-12-21..2027-01-03". With `epic`, the verdict is about that epic. `runs`, `seed` and
    `engine` are for a model.
    """
    opened = open_source(source)
    if isinstance(opened, Log):
        if runs is not None or engine is not None:
            raise InputError("runs and engine are for a model; a log's forecast runs nothing")
        return forecast_history(opened, now, by, tickets, share, since=since, skip=skip, epic=epic)
    if since is not None or skip or epic is not None:
        raise InputError("from, skip and epic are for a history, and this is a model")
    simulator = Simulator(seed=seed, engine=engine)
    work = forecasting(simulator, opened, now=now, by=by, tickets=tickets, share=share, runs=runs)
    return simulator.finish(work, progress)


def open_source(source: Log | ModelSource) -> Log | Model:
    if isinstance(source, Log):
        return source
    if not isinstance(source, str | os.PathLike):
        return load(source)
    path = Path(source)
    try:
        return open_log(source) if holds_a_log(path) else load(source)
    except InputError as error:
        is_explained = is_named_as_export(path) or path.suffix.lower() in (".yaml", ".yml")
        if is_explained or not path.is_file():
            raise
        raise InputError(
            f"{error}. If this is an export, make a log of it with `flatout import` first"
        ) from None


def holds_a_log(path: Path) -> bool:
    """A log is gzipped, or is JSON that opens with a key that no model has."""
    if not path.is_file():
        return False
    head = read_bytes(path, 200)[:200]
    return head.startswith(b"\x1f\x8b") or bool(_LOG_OPENING.search(head.replace(b"\0", b"")))
