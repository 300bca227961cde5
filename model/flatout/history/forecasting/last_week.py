"""What changed since the forecast of a week before, and whether pace or scope is the reason."""

from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Any

import numpy as np

from flatout.errors import InputError
from flatout.experiments.forecast.ask import chance_words, counted
from flatout.experiments.forecast.epics import Epic
from flatout.experiments.forecast.result import Forecast
from flatout.history.forecasting.from_history import answered
from flatout.history.oddities import Sifted
from flatout.log.claims import Claim, Says, Verdict
from flatout.log.log import Log
from flatout.spec.durations import WEEK

_NOTABLE_CHANCE = 0.05


@dataclass(frozen=True)
class EpicChange:
    epic: str
    added: int
    ended: int
    chance_before: float | None
    """None if it had no open ticket."""
    chance: float | None
    """None if it has none now, and so is finished."""

    @property
    def reason(self) -> str:
        is_growing = self.chance is not None and self.added >= max(self.ended, 1)
        return "scope" if is_growing else "pace"

    @property
    def words(self) -> str:
        if self.chance is None:
            return f"{self.epic} is finished."
        if self.chance_before is None:
            return f"{self.epic} has {counted(self.added, 'new ticket')}, and had none open."
        before, after = chance_words(self.chance_before), chance_words(self.chance)
        moved, rise = f"went from {before} to {after}", self.chance - self.chance_before
        facts = f"{counted(self.added, 'ticket')} added, and {self.ended:,} ended"
        if not (self.added or self.ended):
            facts = "none of its tickets ended"
        if abs(rise) < _NOTABLE_CHANCE:
            return f"{self.epic}'s chance is much the same, at {after}: {facts}."
        if rise > 0 and not (self.added or self.ended):
            return f"{self.epic}'s chance {moved}, by how other work went: {facts}."
        if rise < 0 and self.reason == "pace":
            facts += ", with a week less to go"
        # An epic that moves at all tends to end sooner than one that is still.
        if self.reason == "scope" and rise > 0:
            return f"{self.epic}'s scope grew ({facts}), but it is moving: its chance {moved}."
        return f"{self.epic}'s chance {moved}. The reason is {self.reason}: {facts}."


@dataclass(frozen=True, eq=False, repr=False)
class LastWeek(Verdict):
    now: Forecast
    before: Forecast | None
    """For the same deadline. None where the history was too short then."""
    arrived: int
    done: int
    epics: tuple[EpicChange, ...]

    def claims(self) -> list[Claim]:
        now, before = self.now, self.before
        done = counted(self.done, "ticket")
        facts = f"In the last week, {done} finished and {self.arrived:,} arrived"
        if before is None:
            return [Claim(f"{facts}. A week ago there was too little history for a forecast.")]
        _, low, usual, high, _ = (
            round(float(np.interp(now.ask.now_us, before.fan_us, row))) for row in before.fan
        )
        then, total = int(before.fan[2, -1]), self.done + self._median
        if low <= self.done <= high:
            says, pace = (
                Says.UNCHANGED,
                f"The week's pace was within the {low:,} to {high:,} forecast.",
            )
        else:
            way = "slower" if self.done < low else "faster"
            says, pace = (
                Says.CHANGED,
                f"The reason is pace: the week was {way} than the {usual:,} forecast.",
            )
        return [
            Claim(
                f"{facts}, so the open tickets went from {len(before.open):,} to {len(now.open):,}."
            ),
            Claim(
                f"A week ago, the middle forecast was {then:,} tickets "
                f"{now.ask.deadline(now.by_us)}. Counting the {self.done:,} done since, it is now "
                f"{total:,}. {pace}",
                says,
            ),
        ]

    @property
    def _median(self) -> int:
        return round(float(np.interp(self.now.by_us, self.now.fan_us, self.now.fan[2])))

    def rows(self) -> list[dict[str, Any]]:
        return [vars(each) | {"reason": each.reason} for each in self.epics]

    def to_data(self) -> dict[str, Any]:
        return self._verdict_data() | {
            "arrived": self.arrived,
            "done": self.done,
            "quantiles_before": self.before and self.before.quantiles,
            "epics": self.rows(),
        }


def last_week(log: Log, found: Forecast) -> LastWeek:
    ask, before = found.ask, None
    moment = ask.calendar.moment(ask.now_us)
    then_us = ask.calendar.time_of(moment - timedelta(weeks=1)) if moment else ask.now_us - WEEK
    with suppress(InputError):
        before = answered(log, replace(ask, now_us=then_us, by_us=found.by_us, tickets=None))
    sifted = Sifted.of(log, ask.now_us)
    tickets, epic = sifted.tickets, log.details.epic[sifted.rows]
    is_new, has_ended = tickets.arrived_us >= then_us, ~tickets.open & (tickets.left_us >= then_us)
    added, ended = (
        np.bincount(epic[each & (epic >= 0)], minlength=len(log.details.epics)).tolist()
        for each in (is_new, has_ended)
    )
    earlier, later = _chances(before), _chances(found)
    changes = [
        EpicChange(name, added[at], ended[at], earlier.get(name), later.get(name))
        for at, name in enumerate(log.details.epics if before else ())
        if added[at]
        or ended[at]
        or abs(earlier.get(name, 0) - later.get(name, 0)) >= _NOTABLE_CHANCE
    ]
    changes.sort(key=lambda each: -each.added - each.ended)
    done = int((has_ended & tickets.deployed).sum())
    return LastWeek(found, before, int(is_new.sum()), done, (*changes,))


def _chances(found: Forecast | None) -> dict[str, float]:
    epics: tuple[Epic, ...] = found.epics.each if found and found.epics else ()
    return {each.name: each.chance for each in epics}
