"""A history in whole weeks counted back from now, and by the ages of its tickets.

Row r of every table is a week, and a sum that fades up to row r uses nothing later. So one pass
gives the forecast for now and for each earlier week, which are its errors and its record.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from flatout.history.oddities import Sifted
from flatout.spec.durations import DAY

Numbers = NDArray[np.float64]

AGE_EDGES = np.array([0, *(2.0 ** np.arange(-3, 14))])
"""In days. Each band of ages runs to the next edge, and the last has no end."""
TYPICAL_AGES = np.maximum(AGE_EDGES * 2**0.5, AGE_EDGES[1] / 2)
_CLOCK_CHANGE = 1.01 / 24


@dataclass(frozen=True)
class Lives:
    """What was known just before now. Times are days from now, so none is positive."""

    arrived: Numbers
    left: Numbers
    """0 for a ticket that is open."""
    deployed: NDArray[np.bool_]
    dropped: NDArray[np.bool_]
    span_days: float
    """How far back it learns from. A ticket that came earlier counts from then, at its age."""
    skipped: tuple[tuple[float, float], ...] = ()
    """The weeks that these spans touch are not learnt from."""

    @classmethod
    def of(
        cls, sifted: Sifted, since_us: int = 0, skipped_us: Iterable[tuple[int, int]] = ()
    ) -> Self:
        tickets, now_us = sifted.tickets, sifted.end_us
        return cls(
            (tickets.arrived_us - now_us) / DAY,
            (tickets.left_us - now_us) / DAY,
            tickets.deployed,
            tickets.dropped,
            max(now_us - max(sifted.start_us, since_us), 0) / DAY,
            tuple(((first - now_us) / DAY, (last - now_us) / DAY) for first, last in skipped_us),
        )

    @cached_property
    def is_used(self) -> NDArray[np.bool_]:
        """By week, the latest last."""
        ends = 7 * np.arange(1 - int(np.ceil(self.span_days / 7)), 1)
        found = np.ones(len(ends), np.bool_)
        for first, last in self.skipped:
            found &= (ends <= first + _CLOCK_CHANGE) | (ends - 7 >= last - _CLOCK_CHANGE)
        return found

    @cached_property
    def done_days(self) -> Numbers:
        """When tickets were done, in order, in the weeks that are learnt from."""
        days = np.sort(self.left[self.deployed & (self.left >= -self.span_days)])
        return days[self.is_used[np.floor(days / 7).astype(np.intp)]]


@dataclass(frozen=True)
class Weeks:
    ends: Numbers
    """In days from now, the last being 0."""
    days: Numbers
    """How much of each is learnt from."""
    done: Numbers
    """By week and band of age, as are the rest."""
    dropped: Numbers
    exposure: Numbers
    """The days that tickets spent open."""
    open: Numbers
    """At the week's end."""

    @classmethod
    def of(cls, lives: Lives) -> Self:
        count, bands = int(np.ceil(lives.span_days / 7)), len(AGE_EDGES)
        ends = 7 * np.arange(1 - count, 1, dtype=np.float64)
        ages, used, start = lives.left - lives.arrived, lives.is_used, -lives.span_days
        is_used = used[:, None].astype(np.float64)

        def week_of(times: Numbers) -> NDArray[np.intp]:
            """Now itself falls in a further row, which is left off."""
            return np.maximum(np.floor(times / 7).astype(np.intp) + count, 0)

        def by_week(times: Numbers, weights: Numbers | None = None) -> Numbers:
            return np.bincount(week_of(times), weights, count + 1)[:count].astype(np.float64)

        def by_week_and_age(chosen: NDArray[np.bool_]) -> Numbers:
            chosen = chosen & (lives.left >= start)
            cells = week_of(lives.left[chosen]) * bands + band_of(ages[chosen])
            return np.bincount(cells, minlength=count * bands).reshape(count, bands) * is_used

        # Tickets that are at least as old as each edge; a band is the difference of two.
        older, days_older = np.zeros((2, count, bands + 1))
        for band, edge in enumerate(AGE_EDGES):
            reach = ages > edge
            for moments, sign in ((lives.arrived[reach] + edge, 1), (lives.left[reach], -1)):
                times = np.maximum(moments, start)
                so_far = np.cumsum(by_week(times))
                older[:, band] += sign * so_far
                days_older[:, band] += sign * (7 * so_far - by_week(times, times % 7))
        return cls(
            ends,
            np.minimum(ends + lives.span_days, 7) * used,
            by_week_and_age(lives.deployed),
            by_week_and_age(lives.dropped),
            np.maximum(-np.diff(days_older), 0) * is_used,
            -np.diff(older),
        )


def band_of(ages: Numbers) -> NDArray[np.intp]:
    return np.searchsorted(AGE_EDGES, ages, side="right") - 1


def faded(table: Numbers, half_life_days: float) -> Numbers:
    """For each week, the sum of it and those before, each halved for every half-life of its age."""
    sums, reach = table.copy(), 1
    while reach < len(sums):
        sums[reach:] += 0.5 ** (7 * reach / half_life_days) * sums[:-reach]
        reach *= 2
    return sums
