"""Where finished tickets spent their lead time, and the most that each stage could save."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from flatout.log.claims import Claim, listed
from flatout.log.fold import DOOR, waiting_at
from flatout.log.tickets import Folded
from flatout.spec.durations import HOUR

STAGE_HEADS = ("Stage", "Share of lead time", "Cut in p85 if it took no time")
_AT_THE_DOOR = "the door"
_MOST_NAMED = 3
_WORTH_NAMING = 0.05
_NEARLY_ALL = 0.95

Spent = dict[str, NDArray[np.float64]]


class StageTime(NamedTuple):
    stage: str
    mean_hours: float
    share: float
    """Of all lead time."""
    p85_saving: float
    """The share by which p85 lead time would fall if the stage took no time at all."""

    @property
    def cells(self) -> tuple[str, str, str]:
        return self.stage, f"{self.share:.0%}", self.saving

    @property
    def saving(self) -> str:
        return "nearly all" if self.p85_saving > _NEARLY_ALL else f"{self.p85_saving:.0%}"


def stage_times(
    logs: Iterable[Folded], *, since_us: int = 0, stage_of: Callable[[str], str] = str
) -> list[StageTime]:
    """Of the tickets deployed from `since_us`, longest first. The logs have the same stations."""
    return times_by_stage(spent_by_station(logs, since_us), stage_of)


def spent_by_station(logs: Iterable[Folded], since_us: int = 0) -> Spent:
    """Each deployed ticket's microseconds at the door and at each station."""
    parts: dict[str, list[NDArray[np.float64]]] = {}
    for log in logs:
        for station, spent_us in _spent(log, since_us).items():
            parts.setdefault(station, []).append(spent_us)
    return {station: np.concatenate(each) for station, each in parts.items()}


def times_by_stage(by_station: Spent, stage_of: Callable[[str], str] = str) -> list[StageTime]:
    spent_us: Spent = {}
    for station, each in by_station.items():
        stage = stage_of(station)
        spent_us[stage] = spent_us.get(stage, 0) + each
    spent = {stage: each / HOUR for stage, each in spent_us.items()}
    lead = np.sum(list(spent.values()), axis=0)
    if not lead.any():
        return []
    p85 = np.percentile(lead, 85)
    found = (
        StageTime(
            stage,
            float(hours.mean()),
            float(hours.sum() / lead.sum()),
            float(1 - np.percentile(lead - hours, 85) / p85) if p85 else 0.0,
        )
        for stage, hours in spent.items()
        if hours.any()
    )
    return sorted(found, key=lambda each: -each.share)


def _spent(log: Folded, since_us: int) -> Spent:
    tickets, place = log.tickets, log.fold.place
    chosen = tickets.deployed & (tickets.left_us >= since_us)
    lasted_us = np.append(log.t_us, log.header.horizon_us)[log.fold.next] - log.t_us
    station = (place.astype(np.int64) - waiting_at(0)) // 2
    events = {_AT_THE_DOOR: place == DOOR} | {
        name: station == at for at, name in enumerate(log.header.stations)
    }
    return {
        stage: np.bincount(log.id[rows] - 1, lasted_us[rows], len(chosen))[chosen].astype(float)
        for stage, rows in events.items()
    }


def stage_claims(times: Sequence[StageTime], whose: str = "Tickets") -> list[Claim]:
    """Nothing where there is only one stage, since all of the time is then spent there."""
    if len(times) < 2:
        return []
    named = [each for each in times[:_MOST_NAMED] if each.share >= _WORTH_NAMING] or times[:1]
    first, *rest = named
    shares = [f"{first.share:.0%} of their lead time at {first.stage}"]
    shares += [f"{each.share:.0%} at {each.stage}" for each in rest]
    text = f"{whose} spend {listed(shares)}."
    if first.p85_saving <= _NEARLY_ALL:
        text += f" No change at {first.stage} can cut p85 lead time by more than {first.saving}."
    return [Claim(text, about=tuple(each.stage for each in named))]
