"""The dates at which a team's pace changed by more than it usually drifts."""

from dataclasses import dataclass

import numpy as np

from flatout.experiments.forecast.ask import moment_of
from flatout.history.weekly import BeforeAndAfter, throughput_difference
from flatout.log.calendar import Calendar
from flatout.log.tickets import Tickets
from flatout.spec.durations import WEEK, Duration

USUAL_WEEKS = 13
"""On each side of a date. Further away, a real team is another team."""
_FEWEST_WEEKS = 6
_MOST_PLACEBOS = 24
_MOST_TRIED, _MOST_OFFERED = 6, 3


@dataclass(frozen=True)
class PaceChange:
    at_us: int
    deploys_per_day: BeforeAndAfter


def placebos(at_us: int, weeks: tuple[int, int], first_us: int, end_us: int) -> list[int]:
    """The nearest other moments whose sides lie within the history, and do not cross this one."""
    before_us, after_us = (WEEK * each for each in weeks)
    step_us = WEEK * max(sum(weeks) // 4, 1)
    earlier = range(at_us - after_us, first_us + before_us - 1, -step_us)
    later = range(at_us + before_us, end_us - after_us + 1, step_us)
    return sorted([*earlier, *later], key=lambda t_us: abs(t_us - at_us))[:_MOST_PLACEBOS]


def pace_changes(
    tickets: Tickets, calendar: Calendar, first_us: int, end_us: int
) -> list[PaceChange]:
    """In order. Each is a whole number of weeks from time 0, which in a history is a Monday."""
    edges_us = np.arange(-(-first_us // WEEK) * WEEK, end_us + 1, WEEK, dtype=np.int64)
    so_far = np.searchsorted(np.sort(tickets.left_us[tickets.deployed]), edges_us)
    at = np.arange(_FEWEST_WEEKS, len(edges_us) - _FEWEST_WEEKS)
    weeks = np.minimum(np.minimum(at, len(edges_us) - 1 - at), USUAL_WEEKS)
    # The root of a count varies alike at any pace.
    steps = np.abs(
        np.sqrt(so_far[at + weeks] - so_far[at]) - np.sqrt(so_far[at] - so_far[at - weeks])
    )
    found = []
    for _ in range(_MOST_TRIED):
        if not steps.any():
            break
        best = int(np.argmax(steps))
        steps[np.abs(at - at[best]) <= USUAL_WEEKS] = 0
        at_us, side = int(edges_us[at[best]]), int(weeks[best])
        elsewhere_us = placebos(at_us, (side, side), first_us, end_us)
        if (moved := throughput_difference(tickets, at_us, side, elsewhere_us)).is_detectable:
            found.append(PaceChange(moment_of(calendar, str(Duration(at_us))), moved))
    return sorted(found[:_MOST_OFFERED], key=lambda each: each.at_us)
