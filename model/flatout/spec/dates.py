"""Dates. A model with a `start` may give one wherever it gives a moment."""

import re
from collections.abc import Iterable
from datetime import date, datetime, time, timedelta
from typing import Self

from flatout.errors import InputError, quoted
from flatout.spec.durations import DAY, LONGEST, Duration
from flatout.spec.typed_dates import is_date, read_date

_MICROSECOND = timedelta(microseconds=1)


def parse_date(value: object) -> date:
    """A whole day."""
    day = read_date(value)
    if isinstance(day, datetime):
        raise InputError(f"{quoted(str(value))} is not a date; write it as {day:%Y-%m-%d}")
    return day


def date_at(start: date, t_us: int) -> datetime:
    """The date and time of a moment in a run. A model's clock has no zone and no summer time."""
    return datetime.combine(start, time()) + int(t_us) * _MICROSECOND


class Moment(Duration):
    """A time since time 0. One that was written as a date keeps its date if `start` moves."""

    when: datetime | None = None

    @classmethod
    def parse(cls, value: object) -> Self:
        """A date has no length until `counted_from` gives it one."""
        if isinstance(value, Duration):
            return value if isinstance(value, cls) else cls(value)
        if not is_date(value):
            return super().parse(value)
        when = read_date(value, or_duration=True)
        if not isinstance(when, datetime):
            when = datetime.combine(when, time())
        if when.tzinfo:
            raise InputError(
                f"{quoted(str(value))} has a zone, and a model's clock has none; "
                "write it as 2027-01-04 or 2027-01-04 15:00"
            )
        return cls._dated(0, when)

    def counted_from(self, start: date | None) -> Self:
        if self.when is None:
            return self
        if start is None:
            raise InputError(
                f"{self} is a date, but time 0 has none; "
                "give the model a start, such as start: 2027-01-04, or write a duration such as 7d"
            )
        length_us = (self.when - date_at(start, 0)) // _MICROSECOND
        if not 0 <= length_us <= LONGEST:
            problem = "before" if length_us < 0 else "over 35 years after"
            raise InputError(f"{self} is {problem} the start, {start}; check its year")
        return self._dated(length_us, self.when)

    @classmethod
    def _dated(cls, length_us: int, when: datetime) -> Self:
        moment = cls(length_us)
        moment.when = when
        return moment

    def __str__(self) -> str:
        if self.when is None:
            return super().__str__()
        return re.sub(r"(T00:00)?:00$", "", self.when.isoformat())


def parse_moment(value: object, start: date | None) -> Moment:
    """A duration such as "7d", or with a `start` also "2027-01-11" or "2027-01-11 15:00"."""
    return Moment.parse(value).counted_from(start)


class Holidays:
    """Whole days off, as ranges that include both ends."""

    def __init__(self, ranges: Iterable[tuple[date, date]]) -> None:
        self.ranges = tuple(ranges)

    @classmethod
    def parse(cls, value: object) -> Self:
        items = value.split(";") if isinstance(value, str) else value
        return cls(map(_range, items if isinstance(items, list | tuple) else [items]))

    def to_data(self) -> list[str]:
        return [str(first) if first == last else f"{first}..{last}" for first, last in self.ranges]

    def spans_from(self, start: date) -> list[tuple[int, int]]:
        """[from, until) in microseconds, without what lies outside every run."""
        days = (((first - start).days, (last - start).days + 1) for first, last in self.ranges)
        spans = ((max(first * DAY, 0), min(end * DAY, LONGEST)) for first, end in days)
        return [(since, until) for since, until in spans if since < until]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Holidays) and self.ranges == other.ranges

    def __hash__(self) -> int:
        return hash(self.ranges)

    def __repr__(self) -> str:
        return f"Holidays({self.to_data()!r})"


def _range(item: object) -> tuple[date, date]:
    ends = item.split("..", 1) if isinstance(item, str) else [item]
    try:
        first, last = parse_date(ends[0]), parse_date(ends[-1])
    except InputError as error:
        raise InputError(f"{error}, and several days as 2027-12-24..2028-01-02") from None
    if last < first:
        raise InputError(f"{quoted(item)} ends before it starts; check its years")
    return first, last
