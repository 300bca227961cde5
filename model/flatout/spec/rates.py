"""Arrivals as people count them, "40 a week", and the gap between two that the model holds."""

import math
import re

from flatout.errors import InputError, quoted
from flatout.spec.distributions import Shape, Time
from flatout.spec.durations import HOUR, LONGEST
from flatout.spec.hours import ALWAYS, Hours

_PERIOD = re.compile(r" ?(?:an? |per |each |/ ?)(hour|day|week|month)")
_RATE = re.compile(r"([0-9]{1,12}(?:\.[0-9]{0,20})?|\.[0-9]{1,20})" + _PERIOD.pattern)
_WEEKS_A_MONTH = 365.25 / 12 / 7


def period_us(period: str, hours: Hours | None) -> float:
    """How much of such a period tickets arrive in. With hours, a day is a working day."""
    hours = hours or ALWAYS
    weeks = {"day": 1 / hours.working_days, "week": 1, "month": _WEEKS_A_MONTH}
    return HOUR if period == "hour" else hours.weekly_us * weeks[period]


def gap_of(rate: object, hours: Hours | None) -> Time:
    """The tickets come at random, as they do when many people send them."""
    found = _RATE.fullmatch(" ".join(rate.lower().split())) if isinstance(rate, str) else None
    if not found:
        raise InputError(f"{quoted(rate)} is not a rate; write it as 12 a day or 40 a week")
    gap_us = period_us(found[2], hours) / float(found[1]) if float(found[1]) else math.inf
    if not 1 <= gap_us <= LONGEST:
        raise InputError(f"{quoted(rate)} is out of range; give from 0.01 a month to 1000000 a day")
    return Time(Shape.EXPONENTIAL, [math.floor(gap_us + 0.5)])


def split_rates(text: str) -> tuple[str, str]:
    """ "2 to 12 a day" as "2 to 12" and "day". The period is empty if it names none."""
    text = " ".join(text.lower().split())
    if len(periods := set(_PERIOD.findall(text))) > 1:
        raise InputError(f"{quoted(text)} mixes periods; write it as 2 to 12 a day")
    return _PERIOD.sub("", text), next(iter(periods), "")


def usual_period(gap_us: float, hours: Hours | None) -> str:
    """A week where there are working hours, unless that makes a large number."""
    most = 150 if hours else 7
    return "week" if period_us("week", hours) < most * gap_us else "day"


def rate_words(gap_us: float, hours: Hours | None, period: str = "") -> str:
    """To read: "4.8 a day"."""
    period = period or usual_period(gap_us, hours)
    rate = period_us(period, hours) / max(gap_us, 1)
    number = f"{rate:,.0f}" if rate >= 9.95 else f"{rate:.2g}"
    return f"{number} a {period}"


def exact_rate(gap: Time, hours: Hours | None) -> str | None:
    """A short text that `gap_of` reads as this very gap, if there is one."""
    for period in (usual_period(gap.mean_us, hours), "week", "day"):
        rate = f"{period_us(period, hours) / max(gap.mean_us, 1):.3f}".rstrip("0").rstrip(".")
        if float(rate) and gap_of(f"{rate} a {period}", hours) == gap:
            return f"{rate} a {period}"
    return None
