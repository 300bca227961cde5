"""The stations and kinds that a fit adds for its own bookkeeping, which no reader should meet."""

import re

from flatout.spec.model import Kind, Model

_PART = re.compile(r"(.+) (?:delay|open|stale|at first|bypass|stage)(?: \d+)?")


def is_fitted(model: Model) -> bool:
    """Whether some of its times are elapsed times or guesses, as only a fit writes them."""
    return any(station.delay or station.guessed for station in model.stations)


def stage_of(model: Model, station: str) -> str:
    """The history's stage that a station is a part of, such as "review" for "review delay"."""
    found = _PART.fullmatch(station)
    if found and found[1] in model.station_names and is_fitted(model):
        return stage_of(model, found[1])
    return station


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
