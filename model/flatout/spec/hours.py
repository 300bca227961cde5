"""Weekly working hours, and the arithmetic of time that only counts during them."""

import copy
import math
import re
from bisect import bisect_right
from collections.abc import Iterable
from itertools import accumulate
from typing import Self

import numpy as np
from numpy.typing import NDArray

from flatout.errors import InputError, quoted
from flatout.spec.durations import DAY, HOUR, MINUTE, WEEK

_DAY_NAMES = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
DAYS = tuple(name[:3] for name in _DAY_NAMES)
_SPAN = re.compile(r"([a-z,-]+) ([0-9]{1,2}):([0-5][0-9])-([0-9]{1,2}):([0-5][0-9])")
_DEPARTURE = re.compile(r"([a-z,-]+) ([01]?[0-9]|2[0-3]):([0-5][0-9])")
_EXAMPLE = '"mon-fri 09:00-17:00"'
_DEPARTURE_EXAMPLE = '"mon-thu 15:00"'


class Hours:
    """Time 0 is Monday 00:00, and every week is alike, so Sunday's night shift covers time 0.

    `starting_on` gives the same hours from another weekday, and with days off.
    """

    _wanted = f"a list of hours; write [{_EXAMPLE}]"

    def __init__(self, texts: list[str]) -> None:
        self.texts = tuple(texts)
        self._lay_out((span for text in texts for span in self._spans_of(text)), ())

    @staticmethod
    def _spans_of(text: str) -> list[tuple[int, int]]:
        return _spans(text)

    def _lay_out(
        self, spans: Iterable[tuple[int, int]], days_off: Iterable[tuple[int, int]]
    ) -> None:
        self.spans = merged(spans)
        """[open, close) within one week from time 0: sorted, and never touching."""
        self._opens = [start for start, _ in self.spans]
        self._duty_before = [0, *accumulate(end - start for start, end in self.spans)]
        self.weekly_us = self._duty_before[-1]
        self.days_off = merged(days_off)
        """[from, until) since time 0, likewise."""
        usual = [(self._usual_duty(since), self._usual_duty(end)) for since, end in self.days_off]
        self._lost = [0, *accumulate(end - since for since, end in usual)]
        """The duty that the first so many breaks take away."""
        self._duty_at_break = [
            since - lost for (since, _), lost in zip(usual, self._lost[:-1], strict=True)
        ]

    @classmethod
    def parse(cls, value: object) -> Self:
        texts = [text.strip() for text in value.split(";")] if isinstance(value, str) else value
        if not (isinstance(texts, list) and texts and all(isinstance(t, str) for t in texts)):
            raise InputError(f"{quoted(value)} is not {cls._wanted}")
        return cls(texts)

    def to_data(self) -> list[str]:
        return list(self.texts)

    @property
    def working_days(self) -> int:
        """On how many days of the week a shift starts."""
        listed = (_plain(text).partition(" ")[0] for text in self.texts)
        return len({day for days in listed for day in _days(days, days)})

    def starting_on(self, weekday: int, days_off: Iterable[tuple[int, int]]) -> Self:
        """For a run whose time 0 is the midnight that begins `weekday`. Monday is 0."""
        shifts = (-weekday * DAY, WEEK - weekday * DAY)
        spans = ((max(a + by, 0), min(b + by, WEEK)) for a, b in self.spans for by in shifts)
        moved = copy.copy(self)
        moved._lay_out((span for span in spans if span[0] < span[1]), days_off)
        return moved

    def next_open(self, t_us: int) -> int:
        """`t_us` itself if that is on duty, else the start of the next shift."""
        return self.after(t_us, 1) - 1

    def after(self, t_us: int, work_us: int) -> int:
        """The first moment by which `work_us` of duty, at least 1, has passed since `t_us`."""
        last_us = self.duty_until(t_us) + work_us - 1
        if self.days_off:
            last_us += self._lost[bisect_right(self._duty_at_break, last_us)]
        weeks, last_us = divmod(last_us, self.weekly_us)
        span = bisect_right(self._duty_before, last_us) - 1
        return weeks * WEEK + self._opens[span] + last_us + 1 - self._duty_before[span]

    def duty_until(self, t_us: int) -> int:
        """How much of [0, t) is on duty."""
        if self.days_off and (begun := bisect_right(self.days_off, (t_us, math.inf))):
            return self._usual_duty(max(t_us, self.days_off[begun - 1][1])) - self._lost[begun]
        return self._usual_duty(t_us)

    def duty_before(self, t_us: NDArray[np.int64]) -> NDArray[np.int64]:
        """`duty_until` for many times."""
        lost_us: NDArray[np.int64] | int = 0
        if self.days_off:
            since, until = np.array([(0, 0), *self.days_off], dtype=np.int64).T
            begun = np.searchsorted(since[1:], t_us, side="right")
            t_us, lost_us = np.maximum(t_us, until[begun]), np.array(self._lost, np.int64)[begun]
        weeks, within = np.divmod(t_us, WEEK)
        starts, ends = np.array(self.spans, dtype=np.int64).T
        span = np.maximum(np.searchsorted(starts, within, side="right") - 1, 0)
        partial = np.clip(within, starts[span], ends[span]) - starts[span]
        before = np.array(self._duty_before, dtype=np.int64)[span]
        total: NDArray[np.int64] = weeks * self.weekly_us + before + partial - lost_us
        return total

    def _usual_duty(self, t_us: int) -> int:
        """How much of [0, t) would be on duty without the days off."""
        weeks, within = divmod(t_us, WEEK)
        span = bisect_right(self._opens, within) - 1
        if span < 0:
            return weeks * self.weekly_us
        start, end = self.spans[span]
        return weeks * self.weekly_us + self._duty_before[span] + min(within, end) - start

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Hours):
            return False
        return (self.spans, self.days_off) == (other.spans, other.days_off)

    def __hash__(self) -> int:
        return hash((self.spans, self.days_off))

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.to_data()!r})"


class Departures(Hours):
    """When a train leaves. Each is a shift of one microsecond, so `next_open` finds the next."""

    _wanted = f"a list of departures; write [{_DEPARTURE_EXAMPLE}]"

    @staticmethod
    def _spans_of(text: str) -> list[tuple[int, int]]:
        match = _DEPARTURE.fullmatch(_plain(text))
        if not match:
            raise InputError(
                f"{quoted(text)} is not a departure; "
                f"write days and one time from 00:00 to 23:59, as {_DEPARTURE_EXAMPLE}"
            )
        of_day = int(match[2]) * HOUR + int(match[3]) * MINUTE
        return [(day * DAY + of_day, day * DAY + of_day + 1) for day in _days(match[1], text)]

    def count_within(self, hours: Hours | None) -> int:
        """How many in a week find a server with these hours on duty."""
        return sum(hours is None or hours.next_open(at) == at for at, _ in self.spans)


def _plain(text: str) -> str:
    return re.sub(r" ?([,-]) ?", r"\1", " ".join(text.lower().replace("\u2013", "-").split()))


def _spans(text: str) -> list[tuple[int, int]]:
    match = _SPAN.fullmatch(_plain(text))
    if not match:
        raise InputError(f"{quoted(text)} is not a span of hours; write it as {_EXAMPLE}")
    start, end = (int(match[i]) * HOUR + int(match[i + 1]) * MINUTE for i in (2, 4))
    if start >= DAY or end > DAY:
        raise InputError(f"{quoted(text)} has a time past the day's end; use 00:00 to 24:00")
    if start == end:
        raise InputError(f"{quoted(text)} ends as it starts; write a whole day as 00:00-24:00")
    if end < start:
        end += DAY
    spans = []
    for day in _days(match[1], text):
        opens, closes = day * DAY + start, day * DAY + end
        spans.append((opens, min(closes, WEEK)))
        if closes > WEEK:
            spans.append((0, closes - WEEK))
    return spans


def _days(listed: str, text: str) -> list[int]:
    def number(name: str) -> int:
        for day, whole_name in enumerate(_DAY_NAMES):
            if len(name) >= 3 and whole_name.startswith(name):
                return day
        raise InputError(f"{quoted(text)} has no day {quoted(name)}; use mon, tue, ... sun")

    days: set[int] = set()
    for part in listed.split(","):
        first, dash, last = part.partition("-")
        length = (number(last) - number(first)) % 7 if dash else 0
        days.update((number(first) + step) % 7 for step in range(length + 1))
    return sorted(days)


def merged(spans: Iterable[tuple[int, int]]) -> tuple[tuple[int, int], ...]:
    joined: list[tuple[int, int]] = []
    for start, end in sorted(spans):
        if joined and start <= joined[-1][1]:
            joined[-1] = (joined[-1][0], max(end, joined[-1][1]))
        else:
            joined.append((start, end))
    return tuple(joined)


ALWAYS = Hours(["mon-sun 00:00-24:00"])
