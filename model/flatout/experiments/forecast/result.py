"""What a forecast asks and answers, whether it comes from a history or from a model's runs."""

import math
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from flatout import limits
from flatout.errors import InputError, quoted
from flatout.experiments.runs.trials import Setup
from flatout.frames import Tabular
from flatout.log.calendar import Calendar, When
from flatout.spec.durations import DAY, HOUR, rounded
from flatout.spec.reader import located

VERSION = 1
LEVELS = (0.05, 0.15, 0.5, 0.85, 0.95)
"""Symmetric, so that each level of "when" is read from the opposite level of "how many"."""
FURTHEST_US = limits.HORIZON_DAYS * DAY
FAN_STEPS = 60

_MOST_TICKETS = 10**9
_FEWEST_CUTS_TO_DOUBT = 8
_POOR_RECORD = 0.7


@dataclass(frozen=True)
class Ask:
    """How many by a moment, or when so many."""

    calendar: Calendar
    now_us: int
    by_us: int | None
    tickets: int | None
    share: float

    @classmethod
    def checked(
        cls, calendar: Calendar, now_us: int, by: When | None, tickets: int | None, share: float
    ) -> Self:
        if (by is None) == (tickets is None):
            raise InputError(
                "give either by (a date, or a duration such as 4w) for how many, "
                "or tickets (a number) for when"
            )
        if isinstance(share, bool) or not isinstance(share, int | float) or not 0 < share <= 1:
            raise InputError(
                f"share: {quoted(share)} is not valid; give more than 0, up to 1, such as 0.4"
            )
        if by is None:
            is_whole = isinstance(tickets, int | np.integer) and not isinstance(tickets, bool)
            if not (is_whole and tickets and 1 <= tickets <= _MOST_TICKETS):
                raise InputError(
                    f"tickets: {quoted(tickets)} is not valid; "
                    f"give a whole number from 1 to {_MOST_TICKETS:,}"
                )
            return cls(calendar, now_us, None, int(tickets), share)
        with located("by"):
            by_us = calendar.time_of(by, since_us=now_us, whole_day=True)
            if by_us <= now_us:
                raise InputError(
                    f"{quoted(str(by))} is not after the forecast's start, {calendar.words(now_us)}"
                )
            if by_us - now_us > FURTHEST_US:
                raise InputError(f"{quoted(str(by))} is over 10 years ahead; give an earlier one")
        return cls(calendar, now_us, by_us, None, share)

    def promised(self, t_us: int) -> int:
        """The end of the day, or of the hundredth of an hour, in which something is done."""
        if self.calendar.origin:
            return self.calendar.end_of_day(t_us)
        step_us = HOUR // 100
        return self.now_us + math.ceil((t_us - self.now_us) / step_us) * step_us

    def deadline(self, t_us: int) -> str:
        if self.calendar.origin:
            return f"by {self.calendar.words(t_us, is_end=True)}"
        return f"within {span_words(t_us - self.now_us)}"


class OpenTicket(NamedTuple):
    ticket: str | int
    """Its name or, where it has none, its number."""
    station: str
    age_hours: float
    chance: float
    """Of being deployed by the forecast's `by_us`."""
    likely_abandoned: bool
    number: int

    @property
    def chance_words(self) -> str:
        """Never 0% or 100%, which no forecast knows."""
        return (
            "<1%" if self.chance < 0.01 else ">99%" if self.chance > 0.99 else f"{self.chance:.0%}"
        )


@dataclass(frozen=True)
class Cut:
    """What "at least this many, with 85% confidence" was at an earlier moment, and what came."""

    at_us: int
    promised: int
    usual: int
    actual: int


@dataclass(frozen=True)
class Record:
    ahead_us: int
    cuts: tuple[Cut, ...]

    @property
    def kept(self) -> int:
        return sum(cut.actual >= cut.promised for cut in self.cuts)

    @property
    def usual_kept(self) -> int:
        return sum(cut.actual >= cut.usual for cut in self.cuts)

    @property
    def is_poor(self) -> bool:
        count = len(self.cuts)
        return count >= _FEWEST_CUTS_TO_DOUBT and self.kept < _POOR_RECORD * count

    @property
    def verdict(self) -> str:
        count = len(self.cuts)
        if not count:
            return "This history is too short to test the forecast on, so it has no record yet."
        empty = sum(not cut.promised for cut in self.cuts)
        return (
            f"Made at {count} earlier moment{'s' * (count > 1)} of this history, "
            f"{span_words(self.ahead_us)} ahead, the 85% figure held {self.kept} "
            f"time{'s' * (self.kept != 1)} ({self.kept / count:.0%}). The usual method, which "
            f"resamples past throughput, held {self.usual_kept} ({self.usual_kept / count:.0%})."
        ) + f" At {empty} of them the 85% figure was 0, which cannot fail." * bool(empty)

    def to_data(self, calendar: Calendar) -> dict[str, Any]:
        count = len(self.cuts)
        rows = [asdict(cut) for cut in self.cuts]
        return {
            "verdict": self.verdict,
            "days": self.ahead_us / DAY,
            "cuts": count,
            "kept": self.kept / count if count else None,
            "usual_kept": self.usual_kept / count if count else None,
            "forecasts": [{"now": calendar.text(row.pop("at_us")), **row} for row in rows],
        }


@dataclass(frozen=True, eq=False, repr=False)
class Forecast(Tabular):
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
    _doubts: tuple[str, ...] = ()
    """Too grave for the notes, which are lost when the verdict is forwarded."""

    @property
    def quantiles(self) -> dict[str, int | float | str | None]:
        """Counts or, for a number of tickets, dates; without dates, hours from now."""
        return {f"{k:g}": self._plain(each) for k, each in zip(LEVELS, self.answers, strict=True)}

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

    @property
    def verdict(self) -> str:
        ask = self.ask
        even, likely, safe = (text for _, text in self.promises)
        since = f" from {ask.calendar.words(ask.now_us)}" if ask.calendar.origin else ""
        whose = "" if ask.share == 1 else f" with {ask.share * 100:.3g}% of the effort"
        count = self.answers[1] if ask.tickets is None else ask.tickets
        what = f"{count:,} more ticket{'s' * (count != 1)}"
        if count == 0:
            lead = f"no ticket can be promised {ask.deadline(self.by_us)} with 85% confidence"
        elif ask.tickets is None:
            lead = f"at least {what} will be done {ask.deadline(self.by_us)}, with 85% confidence"
        elif self.answers[3] is None:
            lead = f"{what} cannot be promised {likely.removeprefix('not ')} with 85% confidence"
        else:
            lead = f"{what} will be done {likely}, with 85% confidence"
        text = f"Counting{since}{whose}, {lead}" if since or whose else lead
        doubt = " This history has often fallen short of that figure." * bool(
            self.record and self.record.is_poor
        )
        text = f"{text[0].upper()}{text[1:]} (50%: {even}; 95%: {safe}).{doubt}"
        return " ".join([text, *self._doubts])

    @property
    def open_verdict(self) -> str:
        count, expected = len(self.open), sum(each.chance for each in self.open)
        abandoned = sum(each.likely_abandoned for each in self.open)
        if not count:
            return "No ticket is open."
        return (
            f"Of {count:,} open ticket{'s' * (count > 1)}, about {expected:,.0f} will be done "
            f"{self.ask.deadline(self.by_us)}"
            + f", and {abandoned:,} look{'s' * (abandoned == 1)} abandoned" * bool(abandoned)
            + "."
        )

    def rows(self) -> list[dict[str, Any]]:
        return [each._asdict() for each in self.open]

    def to_data(self) -> dict[str, Any]:
        """As `flatout forecast --json` prints it."""
        ask = self.ask
        fan = {f"{level:g}": row for level, row in zip(LEVELS, self.fan.tolist(), strict=True)}
        return (self.setup.to_data() if self.setup else {}) | {
            "version": VERSION,
            "verdict": self.verdict,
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

    def _plain(self, answer: int | None) -> int | float | str | None:
        if answer is None or self.ask.tickets is None:
            return answer
        if self.ask.calendar.origin:
            return self.ask.calendar.text(answer, is_end=True)
        return (answer - self.ask.now_us) / HOUR

    @property
    def _caption(self) -> str:
        return " ".join(
            [self.verdict, *([self.record.verdict] if self.record else []), *self.notes]
        )

    def __repr__(self) -> str:
        return f"<Forecast. {self.verdict}>"


def span_words(length_us: int) -> str:
    """Rounded up, since it is mostly a promise."""
    if length_us < HOUR:
        return rounded(length_us)
    name, unit_us = ("day", DAY) if length_us >= 2 * DAY else ("hour", HOUR)
    count = math.ceil(10 * length_us / unit_us) / 10
    return f"{count:,g} {name}{'s' * (count != 1)}"


def deadline_of(ask: Ask, answers: tuple[int | None, ...], looked_until_us: int) -> int:
    return ask.by_us or answers[3] or looked_until_us


def fan_times(ask: Ask, answers: tuple[int | None, ...], looked_until_us: int) -> NDArray[np.int64]:
    """From now to the moment asked for, or to the latest of the answers."""
    end_us = ask.by_us or max(filter(None, answers), default=looked_until_us)
    steps = np.arange(FAN_STEPS + 1, dtype=np.int64)
    return ask.now_us + (end_us - ask.now_us) * steps // FAN_STEPS


def counting_note(share: float) -> str:
    if share == 1:
        return (
            "It counts any ticket, also those that have yet to arrive. "
            "For a list of your own, give the share of effort that goes to it."
        )
    return (
        f"It takes each ticket that is done to be yours with a chance of {share * 100:.3g}%, "
        "and yours to be as large as any other."
    )
