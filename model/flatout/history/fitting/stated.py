"""A stage's work as the user states it, where the history shows only elapsed time."""

import math
from typing import NamedTuple

import numpy as np

from flatout.errors import InputError
from flatout.history.fitting.draft import Basis, Value
from flatout.history.fitting.lengths import readable
from flatout.history.fitting.trace import starts
from flatout.history.fitting.visits import Numbers
from flatout.spec.distributions import Shape, Time
from flatout.spec.durations import DAY, HOUR, MINUTE, rounded
from flatout.spec.hours import DAYS, Hours
from flatout.spec.streams import Stream, stream_key

_WORKING_WEEK = 40 * HOUR
_LEEWAY = 1.25


class StatedWork(NamedTuple):
    time: Value
    explained: float
    """The share of the stage's elapsed time that this work and its queue account for."""
    clause: str
    hours: Value | None
    """Those of the people, where they are fewer than the stage's."""


def stated_work(
    stage: str,
    people: int,
    effort_us: int,
    ready: Numbers,
    *,
    stay_us: float,
    hours: Hours,
    has_queue: bool,
) -> StatedWork:
    """`ready` is when each visit began and `stay_us` their mean length, in time on duty."""
    # Tickets move round the clock in a team that spans zones, but nobody there works 168 hours.
    is_spread = hours.weekly_us > _LEEWAY * _WORKING_WEEK and not has_queue
    week_us = _WORKING_WEEK if is_spread else hours.weekly_us
    work_us = effort_us * hours.weekly_us / week_us
    who = f"{people:,} {'person has' if people == 1 else 'people have'}"
    clause = (
        f"a ticket takes {rounded(effort_us)} of work at {stage}, and {who} "
        f"{week_us / HOUR:.0f} hours a week {'each ' * (people > 1)}for it"
    )
    drawn = -work_us * np.log1p(-Stream(0, stream_key("stated work")).uniforms(len(ready)))
    load = len(ready) * work_us / (people * max(np.ptp(ready), 1))
    if load >= 1 and not has_queue:
        raise InputError(
            f"effort: if {clause}, they would be {load:.0%} busy, yet the history shows no queue; "
            "give less work or more people"
        )
    stated_us = float((starts(ready[None], drawn[None], people)[0] - ready + drawn).mean())
    if stated_us > _LEEWAY * stay_us and (has_queue or effort_us > stay_us or load > 0.5):
        raise InputError(
            f"effort: if {clause}, tickets would stay {rounded(stated_us)} there, but they stayed "
            f"{rounded(stay_us)}; give less work or more people"
        )
    given = Time(Shape.EXPONENTIAL, [max(readable(effort_us), 1)])
    time, roster = Value(given, Basis.ASSUMED, 0, "the work that was given"), None
    if is_spread:
        how = (
            f"a working week, spread over the {hours.weekly_us // HOUR} hours in which tickets move"
        )
        roster = Value(_working_week_within(hours, work_us), Basis.ASSUMED, 0, how)
    return StatedWork(time, min(stated_us / max(stay_us, 1), 1), clause, roster)


def _working_week_within(hours: Hours, work_us: float) -> Hours:
    """Shifts so frequent that a visit takes about `work_us`, as if its work were spread evenly."""
    period_us, days_by_shift = min(max(work_us, HOUR), 4 * HOUR), dict[str, list[str]]()
    for day, name in enumerate(DAYS):
        for opens_us, closes_us in hours.spans:
            start_us, end_us = max(opens_us - day * DAY, 0), min(closes_us - day * DAY, DAY)
            count = math.ceil((end_us - start_us) / period_us)
            edges_us = np.linspace(0, end_us - start_us, max(count, 0) + 1)
            # Rounded as a running total, so that the minutes add up to the week.
            duties = np.diff(np.round(edges_us * _WORKING_WEEK / hours.weekly_us / MINUTE))
            for edge_us, minutes in zip(edges_us, duties.astype(int), strict=False):
                first = int(start_us + edge_us) // MINUTE
                shift = "-".join(f"{at // 60:02}:{at % 60:02}" for at in (first, first + minutes))
                days_by_shift.setdefault(shift, []).append(name)
    return Hours(
        [
            f"{'mon-sun' if len(days) == len(DAYS) else ','.join(days)} {shift}"
            for shift, days in days_by_shift.items()
        ]
    )
