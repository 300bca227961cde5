"""A stage's work as the user states it, where the history shows only elapsed time."""

from typing import NamedTuple

import numpy as np

from flatout.errors import InputError
from flatout.history.fitting.draft import Basis, Value
from flatout.history.fitting.lengths import readable
from flatout.history.fitting.trace import starts
from flatout.history.fitting.visits import Numbers
from flatout.spec.distributions import Shape, Time
from flatout.spec.durations import HOUR, rounded
from flatout.spec.hours import Hours
from flatout.spec.streams import Stream, stream_key

_WORKING_WEEK = 40 * HOUR
_LEEWAY = 1.25


class StatedWork(NamedTuple):
    time: Value
    explained: float
    """The share of the stage's elapsed time that this work and its queue account for."""
    clause: str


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
    how = "the work that was given"
    how += f", spread over {hours.weekly_us // HOUR} hours a week" * is_spread
    time = Value(Time(Shape.EXPONENTIAL, [max(readable(work_us), 1)]), Basis.ASSUMED, 0, how)
    return StatedWork(time, min(stated_us / max(stay_us, 1), 1), clause)
