"""Times from columns of text: one order of day and month for all of them, and one zone."""

import re
from datetime import UTC, date, timedelta, timezone, tzinfo
from itertools import islice

import numpy as np

from flatout import limits
from flatout.errors import InputError, quoted
from flatout.history.importing.dates.stamps import (
    BLANK,
    LOCAL,
    MISSING,
    UNORDERED_LOCAL,
    UNREADABLE,
    Stamps,
    stamps_of,
)
from flatout.history.importing.questions import AmbiguousDatesError, MissingLibraryError
from flatout.history.importing.table import BLANKS, Column, Integers, Mask
from flatout.history.importing.zones import to_utc, zone_of
from flatout.spec.date_spellings import ZONE_HOURS
from flatout.spec.durations import DAY, HOUR, LONGEST, MINUTE, SECOND, WEEK

DATE_ORDERS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}
TIME_UNITS = {
    "milliseconds": 1000,
    "seconds": SECOND,
    "minutes": MINUTE,
    "hours": HOUR,
    "days": DAY,
    "weeks": WEEK,
}
UNDATED_EPOCH_US = 11_323 * DAY  # Monday 1 January 2001
_SHORT = {"day": "dmy", "month": "mdy", "year": "ymd", "ms": "milliseconds", "s": "seconds"}
_SHORT |= {"m": "minutes", "h": "hours", "d": "days", "w": "weeks"}

Times = tuple[Integers, Mask]
"""Microseconds since 1970 in UTC or MISSING, and which cells hold something that is no time."""


class Clock:
    """Holds the user's choices, and what the data has shown since."""

    def __init__(self, date_order: str | None, zone: str | None, time_unit: str | None) -> None:
        self._given_order = _choice("date order", date_order, list(DATE_ORDERS))
        self._given_unit = _choice("time unit", time_unit, list(TIME_UNITS))
        self.zone = zone_of(zone)
        self.date_order: str | None = None
        self.time_unit: str | None = None

    def dates(self, columns: list[Column]) -> list[Times]:
        stamps = [stamps_of(column) for column in columns]
        order = None
        if any(each.unordered.any() for each in stamps):
            order = self.date_order = (
                self._given_order or self.date_order or _order(stamps, columns)
            )
        return [self._settled(*pair, order) for pair in zip(stamps, columns, strict=True)]

    def dates_or_numbers(self, columns: list[Column], usual_unit: str | None) -> list[Times]:
        """A simulation counts its time in bare numbers, from 0."""
        unit = self._given_unit or usual_unit
        cells = [cell for column in columns for cell in islice(column, 200) if cell.strip()]
        numbers = [n for n in map(_number, cells) if not np.isnan(n)]
        if len(numbers) <= len(cells) / 2 or (not self._given_unit and min(numbers) > 9e8):
            return self.dates(columns)
        if unit is None:
            if min(numbers) > 25_000:
                return self.dates(columns)
            raise InputError(f"its times are bare numbers; give a time unit: {_listed(TIME_UNITS)}")
        self.time_unit = unit
        return [_counted(column, TIME_UNITS[unit]) for column in columns]

    def _settled(self, stamps: Stamps, column: Column, order: str | None) -> Times:
        us, unreadable = stamps.us, stamps.state == UNREADABLE
        if order:
            days = stamps.days(order)
            us[stamps.unordered] += np.maximum(days, 0) * DAY
            unreadable[stamps.unordered] = days == MISSING
        local = (stamps.state == LOCAL) | (stamps.state == UNORDERED_LOCAL)
        for rows, name in column.zones:
            if stated := _stated_zone(name):
                us[rows][local[rows]] = to_utc(us[rows][local[rows]], stated)
                local[rows] = False
        if self.zone is not UTC:
            us[local] = to_utc(us[local], self.zone)
        us[unreadable | (stamps.state == BLANK)] = MISSING
        return us, unreadable


def _stated_zone(name: str) -> tzinfo | None:
    """None if what a header has in brackets is no zone after all."""
    if (hours := ZONE_HOURS.get(name.lower())) is not None:
        return timezone(timedelta(hours=hours))
    try:
        return zone_of(name)
    except MissingLibraryError:
        raise
    except InputError:
        return None


def _listed(names: list[str] | dict[str, int]) -> str:
    *others, last = names
    return f"{', '.join(others)} or {last}"


def _choice(what: str, given: str | None, choices: list[str]) -> str | None:
    if not given:
        return None
    word = re.sub(r"[\W_]|first", "", given.lower())
    for choice in choices:
        if choice == _SHORT.get(word) or (len(word) > 1 and choice.startswith(word)):
            return choice
    raise InputError(f"{what}: {quoted(given)} is not valid; give {_listed(choices)}")


def _number(cell: str) -> float:
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        return np.nan


def _counted(column: Column, unit_us: int) -> Times:
    try:
        numbers = np.fromiter(map(float, column), np.float64)
    except ValueError:
        numbers = np.fromiter(map(_number, column), np.float64)
    valid = (numbers >= 0) & (numbers < 4 * LONGEST / unit_us)
    us = np.rint(np.where(valid, numbers, 0) * unit_us).astype(np.int64) + UNDATED_EPOCH_US
    return np.where(valid, us, MISSING), ~valid if valid.all() else ~valid & ~column.among(BLANKS)


def _order(stamps: list[Stamps], columns: list[Column]) -> str:
    """The one order in which every date is a date. Raises if there are several, or none."""
    days = {order: np.concatenate([each.days(order) for each in stamps]) for order in DATE_ORDERS}
    valid = {order: found != MISSING for order, found in days.items()}
    readable = valid["dmy"] | valid["mdy"] | valid["ymd"]
    if not readable.any():
        return "dmy"
    fits = [order for order in DATE_ORDERS if valid[order][readable].all()]
    # With a two-digit year, 16/04/18 reads either way round, but days taken as years span decades.
    spans = {order: int(np.ptp(days[order][readable])) for order in fits}
    if "ymd" in fits and len(fits) > 1:
        if spans["ymd"] > min(spans.values()):
            fits.remove("ymd")
        elif spans["ymd"] <= limits.HORIZON_DAYS:
            fits = [order for order in fits if spans[order] <= limits.HORIZON_DAYS]
    if fits and all(np.array_equal(days[order], days[fits[0]]) for order in fits):
        return fits[0]

    cells = [
        cell.strip()
        for each, column in zip(stamps, columns, strict=True)
        for cell, is_unordered in zip(column, each.unordered, strict=True)
        if is_unordered
    ]
    if fits:
        at = int(np.argmax(readable & (days[fits[0]] != days[fits[-1]])))
        problem = f"every date reads more than one way, such as {quoted(cells[at])}"
    else:
        fits = ["dmy", "mdy"]
        at, other = (int(np.argmax(readable & ~valid[order])) for order in fits[::-1])
        problem = (
            f"the dates are in two orders, as in {quoted(cells[at])} and {quoted(cells[other])}"
        )
    choices = {order: _spelled(int(days[order][at])) for order in fits}
    mends = " or ".join(f"{order} ({meaning})" for order, meaning in choices.items())
    raise AmbiguousDatesError(f"{problem}; give the date order: {mends}", cells[at], choices)


def _spelled(days: int) -> str:
    if days == MISSING:
        return "no date, so its row is skipped"
    day = date(1970, 1, 1) + timedelta(days)
    return f"{day.day} {day:%B %Y}"
