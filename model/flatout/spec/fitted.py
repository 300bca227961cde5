"""The stations and kinds that a fit adds for its own bookkeeping, which no reader should meet."""

import re
from collections.abc import Sequence

from flatout.spec.durations import FOR_EVER
from flatout.spec.model import Kind, Model

FITTED_NAME = "Fitted to history"
STALLED_NAME = f"{FITTED_NAME}, before it stalled"
"""A name goes wherever the model does, and so every answer about it can say so."""
_PART = re.compile(r"(.+) (?:delay|open|stale|at first|bypass|stage)(?: \d+)?")
_ONLY_WAITS = re.compile(
    r"backlog|icebox|to ?do|ready|wait|block|on hold|queue|selected|^(new|open|merge)$",
    re.IGNORECASE,
)


def is_fitted(model: Model) -> bool:
    return model.name in (FITTED_NAME, STALLED_NAME) or any(
        station.delay or station.guessed for station in model.stations
    )


def predates_stall(model: Model | None) -> bool:
    return model is not None and model.name == STALLED_NAME


def stage_of(model: Model, station: str) -> str:
    """The history's stage that a station is a part of, such as "review" for "review delay"."""
    found = _PART.fullmatch(station)
    if found and found[1] in model.station_names and is_fitted(model):
        return stage_of(model, found[1])
    return station


def delayed_stages(model: Model) -> list[str]:
    """Those at which nobody knows how much of the time is work."""
    whole = (each for each in model.stations if stage_of(model, each.name) == each.name)
    return [each.name for each in whole if each.delay or each.guessed]


def worked_at(stages: Sequence[str]) -> list[str]:
    """Without those whose names say that nobody works there, unless that is all of them."""
    return [stage for stage in stages if not _ONLY_WAITS.search(stage)] or list(stages)


def is_bookkeeping(model: Model, path: str) -> bool:
    """Whether a setting is of a station or a kind that only the fit knows."""
    real = {kind.name for kind in real_kinds(model)}
    hidden = [kind.name for kind in model.kinds if kind.name not in real]
    parts = [name for name in model.station_names if stage_of(model, name) != name]
    prefixes = [*(f"{name}." for name in parts), *(f"kinds.{name}." for name in hidden)]
    return path.startswith(tuple(prefixes)) or any(f".by_kind.{name}." in path for name in hidden)


def real_kinds(model: Model) -> tuple[Kind, ...]:
    """Without those that stand for abandoned work, and the one that stands for all the rest."""
    lost = {
        name
        for station in model.stations
        for name, own in station.by_kind.items()
        if station.delay and own.drop == 1
    }
    kept = tuple(kind for kind in model.kinds if kind.name not in lost)
    return () if lost and len(kept) == 1 else kept


def holds_work_for_ever(model: Model) -> bool:
    """As a fit does with the tickets that a team left open and forgot."""
    times = [own.time for station in model.stations for own in station.by_kind.values()]
    times += [station.time for station in model.stations]
    return any(max(time.durations) >= FOR_EVER for time in times if time)
