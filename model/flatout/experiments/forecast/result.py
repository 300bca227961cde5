"""What a forecast answers, whether it comes from a history or from a model's runs."""

from collections import Counter
from dataclasses import dataclass
from enum import StrEnum
from itertools import groupby, islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from flatout.experiments.forecast.ask import LEVELS, Ask, chance_words, counted
from flatout.experiments.forecast.epics import Epic, Epics
from flatout.experiments.forecast.record import Record
from flatout.experiments.runs.trials import Setup
from flatout.log.claims import Claim, Says, Verdict, listed, worded
from flatout.spec.durations import DAY, HOUR
from flatout.spec.fitted import predates_stall

VERSION = 1
FAN_STEPS = 60


class OpenTicket(NamedTuple):
    ticket: str | int
    """Its name or, where it has none, its number."""
    station: str
    age_hours: float
    chance: float
    """Of being deployed by the forecast's `by_us`."""
    likely_abandoned: bool
    number: int
    idle_hours: float = 0
    """Since the last thing that is known to have happened to it."""
    status: str = ""
    """Today's, where an export has that and no stages."""

    @property
    def place(self) -> str:
        return self.status or self.station

    @property
    def chance_words(self) -> str:
        return chance_words(self.chance)


class Reason(StrEnum):
    """Why a ticket is worth chasing, the most pressing first."""

    HOLDS_EPIC = "holds an epic open"
    WAITING = "waiting"
    QUIET = "quiet"


class Chase(NamedTuple):
    ticket: str | int
    number: int
    reason: Reason
    why: str
    """Follows the ticket's name, in a sentence."""
    idle_hours: float


@dataclass(frozen=True, eq=False, repr=False)
class Forecast(Verdict):
    """How many tickets will deploy by a moment, or when so many will have. Its rows are `open`."""

    ask: Ask
    answers: tuple[int | None, ...]
    """At each of LEVELS, a count or a time in the log. None is not reached by `looked_until_us`."""
    looked_until_us: int
    by_us: int
    """What the open tickets' chances are about: the moment asked for, or the 85% one."""
    open: tuple[OpenTicket, ...]
    fan_us: NDArray[np.int64]
    fan: NDArray[np.int64]
    """The count from now, by level and by each of `fan_us`."""
    notes: tuple[str, ...]
    record: Record | None = None
    """A history's."""
    setup: Setup | None = None
    """A model's."""
    epics: Epics | None = None
    epic: Epic | None = None
    """The one that the verdict is about, if it is not about the count."""
    chase: tuple[Chase, ...] = ()
    is_as_of: bool = False
    """Whether a day was chosen in a history. It may be long past, so nothing "will" be done."""
    _doubts: tuple[Claim, ...] = ()
    """Too grave for the notes, which are lost when the verdict is forwarded."""

    @property
    def quantiles(self) -> dict[str, int | float | str | None]:
        """Counts or, for a number of tickets, dates; without dates, hours from now."""
        plain = [self.ask.plain(each) if self.ask.tickets else each for each in self.answers]
        return {f"{level:g}": each for level, each in zip(LEVELS, plain, strict=True)}

    @property
    def promises(self) -> list[tuple[float, str]]:
        """Each confidence that is worth quoting, and what can be said with it."""
        ask, found = self.ask, []
        for index in (2, 3, 4):
            if ask.tickets is None:
                text = f"at least {self.answers[-1 - index]:,}"
            elif (t_us := self.answers[index]) is None:
                text = f"not {ask.deadline(self.looked_until_us)}"
            else:
                text = ask.deadline(t_us)
            found.append((LEVELS[index], text))
        return found

    def claims(self) -> list[Claim]:
        if self.epic and self.epics:
            text = self._opened(self.epic.words(self.ask, self.by_us, self.epics.finished))
            doubts = [*self.epics.doubts, *self._doubts] if self.epic.open else []
            return [Claim(text, Says.PROMISE, (self.epic.name,)), *doubts]
        ask, claims = self.ask, [Claim(self._promise, Says.PROMISE)]
        if ask.tickets or ask.share < 1:
            which = counted(ask.tickets, "ticket") if ask.tickets else "tickets"
            claims.append(
                Claim(f"That means any {which}, new ones too, and not a list or an epic.")
            )
        if self.record and self.record.is_poor:
            claims.append(
                Claim("This history has often fallen short of that figure.", Says.UNPROVEN)
            )
        return [*claims, *self._doubts]

    @property
    def _promise(self) -> str:
        ask, deadline = self.ask, self.ask.deadline(self.by_us)
        even, likely, safe = (text for _, text in self.promises)
        count = self.answers[1] if ask.tickets is None else ask.tickets
        what = counted(count or 0, "more ticket")
        if count == 0:
            lead = f"no ticket can be promised {deadline} with 85% confidence"
            rest = f" (50%: {even})" if self.answers[2] else ", or even with 50%"
            return f"{self._opened(lead)}{rest}."
        if ask.tickets and self.answers[3] is None:
            lead = f"{what} cannot be promised {likely.removeprefix('not ')} with 85% confidence"
        else:
            what, when = (what, likely) if ask.tickets else (f"at least {what}", deadline)
            said = f"the forecast is {what} done" if self.is_as_of else f"{what} will be done"
            lead = f"{said} {when}, with 85% confidence"
        return f"{self._opened(lead)} (50%: {even}; 95%: {safe})."

    def _opened(self, lead: str) -> str:
        ask, opening = self.ask, ""
        if self.is_as_of:
            opening = f"As of {ask.calendar.words(ask.now_us)}"
        elif ask.calendar.origin:
            opening = f"Counting from {ask.calendar.words(ask.now_us)}"
        if ask.share < 1:
            opening = f"{opening or 'Counting'} with {ask.share * 100:.3g}% of the effort"
        if self.setup and predates_stall(self.setup.header.model):
            opening = f"{opening or 'Counting from now'}, and only if the stall ends at once"
        return f"{opening}, {lead}" if opening else lead[0].upper() + lead[1:]

    @property
    def open_verdict(self) -> str:
        count, expected = len(self.open), sum(each.chance for each in self.open)
        abandoned = sum(each.likely_abandoned for each in self.open)
        if not count:
            return "No ticket is open."
        done = f"about {expected:,.0f} of them" if expected > 0.5 else "probably none"
        return (
            f"With {counted(count, 'ticket')} open, the forecast has {done} "
            f"done {self.ask.deadline(self.by_us)}"
            + f", and {abandoned:,} look{'s' * (abandoned == 1)} abandoned" * bool(abandoned)
            + "."
        )

    @property
    def record_verdict(self) -> str:
        """Of the kind of forecast that the verdict makes. Empty for a model."""
        record = self.epics.record if self.epic and self.epics else self.record
        return record.verdict if record else ""

    @property
    def epics_verdict(self) -> str:
        return worded(self.epics.claims(self.ask, self.by_us)) if self.epics else ""

    @property
    def chase_verdict(self) -> str:
        counts = Counter(each.reason for each in self.chase)
        words = {
            Reason.HOLDS_EPIC: ("holds an epic open", "hold an epic open"),
            Reason.WAITING: ("waits for someone", "wait for someone"),
            Reason.QUIET: ("has gone quiet", "have gone quiet"),
        }
        parts = [f"{count:,} {words[reason][count > 1]}" for reason, count in counts.items()]
        return f"Of the open tickets, {listed(parts)}." if parts else "No ticket needs chasing."

    def most_pressing(self, each: int) -> list[Chase]:
        """At most so many for each reason, so that no long list hides another."""
        groups = groupby(self.chase, lambda chase: chase.reason)
        return [chase for _, group in groups for chase in islice(group, each)]

    def rows(self) -> list[dict[str, Any]]:
        return [each._asdict() for each in self.open]

    def to_data(self) -> dict[str, Any]:
        """As `flatout forecast --json` prints it."""
        ask = self.ask
        fan = {f"{level:g}": row for level, row in zip(LEVELS, self.fan.tolist(), strict=True)}
        data = (self.setup.to_data() if self.setup else {}) | {
            "version": VERSION,
            **self._verdict_data(),
            "source": "model" if self.setup else "history",
            "now": ask.calendar.text(ask.now_us),
            "by": ask.calendar.text(self.by_us, is_end=True),
            "days": (self.by_us - ask.now_us) / DAY,
            "tickets": ask.tickets,
            "share": ask.share,
            "quantiles": self.quantiles,
            "notes": list(self.notes),
            "record": self.record and self.record.to_data(ask.calendar),
            "open": self.rows(),
            "fan": {"hours": ((self.fan_us - ask.now_us) / HOUR).tolist(), "quantiles": fan},
        }
        if self.setup:
            return data
        data["chase"] = [each._asdict() | {"reason": str(each.reason)} for each in self.chase]
        data["epics"] = [each.to_data(ask) for each in self.epics.each] if self.epics else []
        return data | {"epics_record": self.epics and self.epics.record.to_data()}

    @property
    def _caption(self) -> str:
        return " ".join(filter(None, [self.verdict, self.record_verdict, *self.notes]))


def deadline_of(ask: Ask, answers: tuple[int | None, ...], looked_until_us: int) -> int:
    return ask.by_us or answers[3] or looked_until_us


def fan_times(ask: Ask, answers: tuple[int | None, ...], looked_until_us: int) -> NDArray[np.int64]:
    """From now to the moment asked for, or to the latest of the answers."""
    end_us = ask.by_us or max(filter(None, answers), default=looked_until_us)
    steps = np.arange(FAN_STEPS + 1, dtype=np.int64)
    return ask.now_us + (end_us - ask.now_us) * steps // FAN_STEPS


def counting_note(share: float) -> str:
    if share == 1:
        return "The forecast counts any ticket, including those that have yet to arrive."
    return (
        f"It counts each ticket that is done with a chance of {share * 100:.3g}%. A given list "
        "takes far longer than that suggests, since lists grow and their last tickets linger."
    )
