"""What a forecast is asked: from which moment, and by which, or for how many tickets."""

import math
import re
from calendar import monthrange
from dataclasses import dataclass
from datetime import date, time, timedelta
from typing import Self

import numpy as np

from flatout import limits
from flatout.errors import InputError, quoted
from flatout.log.calendar import Calendar, When
from flatout.spec.durations import DAY, HOUR, Duration, rounded
from flatout.spec.reader import located
from flatout.spec.typed_dates import is_date

LEVELS = (0.05, 0.15, 0.5, 0.85, 0.95)
"""Symmetric, so that each level of "when" is read from the opposite level of "how many"."""
FURTHEST_US = limits.HORIZON_DAYS * DAY

_MOST_TICKETS = 10**9
_MONTHS = re.compile(r"([0-9]{1,3}) *(m|mos?|months?|y|yrs?|years?)", re.IGNORECASE)
_MOST_BARE_MONTHS = 24
_MONTH_US = 2_629_800_000_000


@dataclass(frozen=True)
class Ask:
    """How many by a moment, or when so many."""

    calendar: Calendar
    now_us: int
    by_us: int | None
    tickets: int | None
    share: float
    since_us: int = 0
    """A history's pace is learnt from then on, and not from the weeks that `skipped_us` touch."""
    skipped_us: tuple[tuple[int, int], ...] = ()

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
            by_us = _deadline(calendar, now_us, by)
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

    def plain(self, t_us: int | None) -> str | float | None:
        """A promised time as JSON has it: a date or, without dates, hours from now."""
        if t_us is None:
            return None
        if self.calendar.origin:
            return self.calendar.text(t_us, is_end=True)
        return (t_us - self.now_us) / HOUR

    def deadline(self, t_us: int) -> str:
        if (moment := self.calendar.moment(t_us)) is None:
            return f"within {span_words(t_us - self.now_us)}"
        hour = f"{moment:%H:%M} on " * (t_us == self.by_us and moment.time() != time())
        return f"by {hour}{self.calendar.words(t_us, is_end=True)}"


def moment_of(calendar: Calendar, when: When) -> int:
    """A date is its start. So is a whole number of days from time 0, whatever the clocks did."""
    t_us = calendar.time_of(when)
    if is_date(when) or t_us % DAY or not calendar.origin:
        return t_us
    return calendar.time_of(calendar.origin.date() + timedelta(days=t_us // DAY))


def _deadline(calendar: Calendar, now_us: int, by: When) -> int:
    """Whole days, weeks and months run to the end of the day that the sentence names."""
    months, last = _months(calendar, by), calendar.moment(now_us - 1)
    if months is None and is_date(by):
        return calendar.time_of(by, whole_day=True)
    length_us = Duration.parse(by) if months is None else months * _MONTH_US
    if last is None or not 0 < length_us <= FURTHEST_US or (months is None and length_us % DAY):
        return now_us + length_us
    if months is None:
        return calendar.time_of(last.date() + timedelta(length_us // DAY), whole_day=True)
    year, month = divmod(12 * last.year + last.month - 1 + months, 12)
    day = date(year, month + 1, min(last.day, monthrange(year, month + 1)[1]))
    return calendar.time_of(day, whole_day=True)


def _months(calendar: Calendar, by: When) -> int | None:
    """Nobody sets a deadline three minutes away, so here "3m" is months."""
    if not (found := _MONTHS.fullmatch(str(by).strip())):
        return None
    count, unit = int(found[1]), found[2].lower()
    if unit == "m" and count > _MOST_BARE_MONTHS:
        if calendar.origin:
            raise InputError(f"{quoted(by)} reads two ways; write {count}min or {count} months")
        return None
    return count * (12 if unit.startswith("y") else 1)


def span_words(length_us: int) -> str:
    """Rounded up, since it is mostly a promise."""
    if length_us < HOUR:
        return rounded(length_us)
    name, unit_us = ("day", DAY) if length_us >= 2 * DAY else ("hour", HOUR)
    count = math.ceil(10 * length_us / unit_us) / 10
    return f"{count:,g} {name}{'s' * (count != 1)}"


def chance_words(chance: float) -> str:
    """Never 0% or 100%, which no forecast knows."""
    return "<1%" if chance < 0.01 else ">99%" if chance > 0.99 else f"{chance:.0%}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
