"""Between a log's times and the dates or durations that people type and read."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from typing import Self

from flatout.errors import InputError, quoted
from flatout.log.header import Header
from flatout.spec.durations import DAY, LONGEST, Duration
from flatout.spec.typed_dates import is_date, read_date

When = str | date
"""A date, a date with a time, or a duration such as "4w"."""

_MICROSECOND = timedelta(microseconds=1)


@dataclass(frozen=True)
class Calendar:
    origin: datetime | None = None
    """Time 0, in the zone whose days count. None where there are no dates."""

    @classmethod
    def of(cls, header: Header) -> Self:
        if header.start:  # a model's clock has no summer time
            return cls(datetime.combine(header.start, time(), UTC))
        history = header.history
        if history is None or not history.dated:
            return cls()
        epoch = history.epoch if history.epoch.tzinfo else history.epoch.replace(tzinfo=UTC)
        if history.zone:
            try:
                import zoneinfo  # Pyodide may lack it, and its data

                return cls(epoch.astimezone(zoneinfo.ZoneInfo(history.zone)))
            except (ImportError, KeyError, ValueError, OSError):
                pass  # the epoch's offset is then at most an hour off
        return cls(epoch)

    def time_of(self, when: When, *, since_us: int = 0, whole_day: bool = False) -> int:
        """A duration counts from `since_us`. A date is its start or, with `whole_day`, its end."""
        if not is_date(when):
            return since_us + Duration.parse(when)
        moment = read_date(when, or_duration=True)
        if self.origin is None:
            raise InputError("there are no dates here; give a duration, such as 4w")
        if abs(moment.year - self.origin.year) * 365 * DAY > 2 * LONGEST:
            raise InputError(
                f"{quoted(str(when))} is too far from {self.origin:%Y}; check the year"
            )
        if not isinstance(moment, datetime):
            moment = datetime.combine(moment + timedelta(days=whole_day), time())
        moment = moment if moment.tzinfo else moment.replace(tzinfo=self.origin.tzinfo)
        return (moment.astimezone(UTC) - self.origin.astimezone(UTC)) // _MICROSECOND

    def moment(self, t_us: int) -> datetime | None:
        if self.origin is None:
            return None
        return (self.origin.astimezone(UTC) + t_us * _MICROSECOND).astimezone(self.origin.tzinfo)

    def end_of_day(self, t_us: int) -> int:
        """Of the day that has run up to `t_us`. Without dates, `t_us` itself."""
        moment = self.moment(t_us - 1)
        return t_us if moment is None else self.time_of(moment.date(), whole_day=True)

    def text(self, t_us: int, *, is_end: bool = False) -> str:
        """What `time_of` reads back. As an end, midnight is the day before it."""
        moment = self.moment(t_us)
        if moment is None:
            return str(Duration(t_us))
        if moment.time() == time():
            return (moment.date() - timedelta(days=is_end)).isoformat()
        return moment.isoformat()

    def words(self, t_us: int, *, is_end: bool = False) -> str:
        """For a sentence: "31 March 2027", or "day 14"."""
        moment = self.moment(t_us - is_end)
        return f"{moment.day} {moment:%B %Y}" if moment else f"day {round(t_us / DAY, 2):g}"
