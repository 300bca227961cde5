"""The one reader of dates that people type: in a model, a flag, a link or a box of the page."""

import re
from contextlib import suppress
from datetime import date, datetime, timedelta, timezone
from typing import TYPE_CHECKING

from flatout.errors import InputError, quoted

if TYPE_CHECKING:
    from flatout.spec.date_spellings import Spelling

_LAST_YEAR = 9900  # leaves room in the calendar for the longest duration
_ISO = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")
# No duration starts with a word, ends in a year, or has a month's name between its numbers.
_MEANT_AS_DATE = re.compile(
    r"\d[-/]\d|\d\.\d+\.\d|[ ,]\d{4}\b(?!\s*[a-zµ])|^\d{4}(\d{4})?$|^[^\W\d]{3}"
    r"|^\d\d?[-/ ][^\W\d]{3,}[-/ ]\d\d(\d\d)?(\s+\d.*)?$",
    re.IGNORECASE,
)


def is_date(value: object) -> bool:
    """Whether it is meant as a date and not as a duration, rightly written or not."""
    if isinstance(value, str):
        return bool(_MEANT_AS_DATE.search(value.strip()))
    return isinstance(value, date)


def read_date(value: object, *, or_duration: bool = False) -> date:
    """A day, or a `datetime` if it has a time of day. It is spelled as an export's dates may be."""
    if isinstance(value, date):
        found: set[date] | None = {value}
    else:
        found = _readings(" ".join(value.split()) if isinstance(value, str) else "")
    if found is None and or_duration:
        raise InputError(
            f"{quoted(value)} is not valid; give a date as 2027-03-31, or a duration such as 4w"
        )
    if found is None:
        raise InputError(f"{quoted(value)} is not a date; write it as 2027-01-04 or 4 Jan 2027")
    if len(found) > 1:
        first, second = sorted(f"{each:%Y-%m-%d}" for each in found)
        raise InputError(f"{quoted(value)} reads two ways; write it as {first} or as {second}")
    if not found or min(found).year > _LAST_YEAR:
        mend = "check the year" if found else "write year-month-day"
        raise InputError(f"{quoted(str(value))} is not on the calendar; {mend}")
    return found.pop()


def _readings(text: str) -> set[date] | None:
    """None if it is not spelled as a date."""
    if _ISO.match(text):
        with suppress(ValueError):
            return {(date if len(text) == 10 else datetime).fromisoformat(text)}
    # Compiling its patterns would slow the start of every run.
    from flatout.spec.date_spellings import spelling_of

    letters = text.lower().encode(errors="replace").decode("latin-1")
    if (spelling := spelling_of(re.sub("[0-9]", "0", letters))) is None:
        return None
    digits = {name: letters[slice(*span)] for name, span in spelling.digits.items()}
    if "first" in digits:
        orders = [(digits["first"], digits["middle"]), (digits["middle"], digits["first"])]
    else:
        orders = [(digits.get("month", str(spelling.month)), digits["day"])]
    year = int(digits["year"])
    if len(digits["year"]) == 2:
        year += 2000 if year < 70 else 1900
    found = set()
    for month, day in orders:
        with suppress(ValueError):
            found.add(_with_time(date(year, int(month), int(day)), spelling, digits))
    return found


def _with_time(day: date, spelling: "Spelling", digits: dict[str, str]) -> date:
    if "hour" not in digits and spelling.zone_hours is None:
        return day
    names = ("hour", "minute", "second", "zone_hour", "zone_minute")
    hour, minute, second, zone_hour, zone_minute = (int(digits.get(name, 0)) for name in names)
    if spelling.half and hour <= 12:
        hour = hour % 12 + 12 * (spelling.half == "p")
    zone = None
    if spelling.zone_hours is not None:
        offset = spelling.zone_sign * timedelta(hours=zone_hour, minutes=zone_minute)
        zone = timezone(timedelta(hours=spelling.zone_hours) + offset)
    microsecond = int(digits.get("fraction", "").ljust(6, "0")[:6])
    return datetime(day.year, day.month, day.day, hour, minute, second, microsecond, zone)
