"""What a forecast says of named work: each epic's chance and dates, and their record."""

import math
from dataclasses import dataclass
from typing import Any

from flatout.experiments.forecast.ask import Ask, chance_words, counted, span_words
from flatout.log.claims import Claim, Says, listed
from flatout.spec.durations import DAY, HOUR

EPIC_LEVELS = (0.5, 0.85)
FEWEST_FINISHED = (3, 15)
"""How many earlier epics must have finished before a date is given at each level."""

_MOST_HOLDING = 10
_FEWEST_TO_TELL = 5
_FEWEST_TO_DOUBT, _SLACK = 8, 0.2

Dates = tuple[int | None, ...]
"""At each of EPIC_LEVELS, a time in the log, or None where the history cannot support one."""


@dataclass(frozen=True)
class Epic:
    """It is finished when it first has no open ticket, later additions included."""

    name: str
    done: int
    numbers: tuple[int, ...]
    """Of all its tickets so far."""
    open: tuple[str | int, ...]
    """Their names, the oldest first."""
    idle_us: int
    """Since one of its tickets was added or ended."""
    is_under_way: bool
    chance: float
    dates: Dates
    alone: Dates
    """When the team would finish so many tickets, if it did nothing else and none were added."""

    def words(self, ask: Ask, by_us: int, finished: int) -> str:
        """Where too few epics have `finished` for a date, `Epics.doubts` says so."""
        if not self.open:
            since = ask.calendar.words(ask.now_us - self.idle_us)
            return f"{self.name} is finished: it has had no open ticket since {since}."
        even, likely = (t_us and ask.deadline(t_us) for t_us in self.dates)
        text = (
            f"the chance that {self.name} is finished {ask.deadline(by_us)} is "
            f"{chance_words(self.chance)} ({self.done:,} done, {len(self.open):,} open)."
        )
        if even and likely:
            return f"{text} It is done {even} with 50% confidence, and {likely} with 85%."
        if even:
            unsaid = "; the history supports no 85% date" * (finished >= FEWEST_FINISHED[1])
            return f"{text} It is done {even} with 50% confidence{unsaid}."
        return text + " The history supports no date for it." * (finished >= FEWEST_FINISHED[0])

    def alone_words(self, ask: Ask) -> str:
        if (t_us := self.alone[1]) is None:
            return ""
        return (
            "If the team did nothing else and nothing were added, it could finish "
            f"{counted(len(self.open), 'ticket')} {ask.deadline(t_us)}. That is a best case, not "
            "a forecast."
        )

    def to_data(self, ask: Ask) -> dict[str, Any]:
        def plain(dates: Dates) -> dict[str, str | float | None]:
            return {f"{k:g}": ask.plain(t_us) for k, t_us in zip(EPIC_LEVELS, dates, strict=True)}

        return {
            "epic": self.name,
            "done": self.done,
            "open": len(self.open),
            "chance": self.chance,
            "quantiles": plain(self.dates),
            "if_nothing_else": plain(self.alone),
            "under_way": self.is_under_way,
            "idle_hours": round(self.idle_us / HOUR, 2),
            "held_open_by": list(self.open[:_MOST_HOLDING]),
        }


@dataclass(frozen=True)
class EpicRecord:
    """Of the epics that were under way at earlier moments, each forecast from what was known."""

    ahead_us: int
    moments: int
    asked: int
    said: float
    """The sum of the chances."""
    came: int
    dated: tuple[int, ...]
    """At each of EPIC_LEVELS, how many dates were given and have passed."""
    kept: tuple[int, ...]

    @property
    def is_poor(self) -> bool:
        tried = zip(EPIC_LEVELS, self.dated, self.kept, strict=True)
        return any(
            n >= _FEWEST_TO_DOUBT and kept < (level - _SLACK) * n for level, n, kept in tried
        )

    @property
    def verdict(self) -> str:
        if self.asked < _FEWEST_TO_TELL:
            return "This history is too short to test forecasts of its epics on."
        dates = [
            f"{kept:,} of {dated:,} at {level:.0%}"
            for level, dated, kept in zip(EPIC_LEVELS, self.dated, self.kept, strict=True)
            if dated
        ]
        return (
            f"At {counted(self.moments, 'earlier moment')} of this history, "
            f"{counted(self.asked, 'forecast')} of an epic, {span_words(self.ahead_us)} ahead, "
            f"gave a mean chance of {self.said / self.asked:.0%}, and "
            f"{self.came / self.asked:.0%} were finished."
        ) + (f" Of the dates that have passed, {listed(dates)} held." if dates else "")

    def to_data(self) -> dict[str, Any]:
        levels = [f"{level:g}" for level in EPIC_LEVELS]
        return {
            "verdict": self.verdict,
            "days": self.ahead_us / DAY,
            "asked": self.asked,
            "said": self.said / self.asked if self.asked else None,
            "came": self.came / self.asked if self.asked else None,
            "dated": dict(zip(levels, self.dated, strict=True)),
            "kept": dict(zip(levels, self.kept, strict=True)),
        }


@dataclass(frozen=True)
class Epics:
    each: tuple[Epic, ...]
    """Those with open tickets: the ones under way first, and then the likeliest."""
    finished: int
    """How many have been seen to finish, in the weeks that are learnt from."""
    record: EpicRecord

    def claims(self, ask: Ask, by_us: int) -> list[Claim]:
        chances = [epic.chance for epic in self.each if epic.is_under_way]
        dormant = len(self.each) - len(chances)
        text = "No epic is under way."
        if chances:
            is_none_likely = math.prod(1 - chance for chance in chances) > 0.5
            expected = "probably none" if is_none_likely else f"about {max(sum(chances), 1):,.0f}"
            text = (
                f"With {counted(len(chances), 'epic')} under way, the forecast has {expected} "
                f"finished {ask.deadline(by_us)}."
            )
        if dormant:
            text += f" {counted(dormant, 'other')} with open tickets "
            text += f"{'has' if dormant == 1 else 'have'} long been idle."
        return [Claim(text, Says.PROMISE), *self.doubts]

    @property
    def doubts(self) -> list[Claim]:
        if not self.each:
            return []
        if self.finished >= FEWEST_FINISHED[1]:
            text = "Epics of this history have often missed such dates."
            return [Claim(text, Says.UNPROVEN)] * self.record.is_poor
        # One that had no open ticket for a while counts, though it may be listed as open now.
        seen = (
            f"Only {counted(self.finished, 'epic')} in this history "
            f"{'have' if self.finished > 1 else 'has'} ever had every ticket closed"
            if self.finished
            else "No epic has finished in this history"
        )
        withheld = "no date at 85%" if self.finished >= FEWEST_FINISHED[0] else "no date"
        text = (
            f"{seen}, so there is little to learn from: a chance is rough, and {withheld} is given."
        )
        return [Claim(text, Says.UNPROVEN)]
