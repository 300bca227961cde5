"""Whether a team has all but stopped finishing tickets, and how long that may go on."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from flatout.history.forecasting.weeks import Numbers

_STALLED_PACE = 0.1
_LONGEST_DAYS = 182
_EVIDENCE = 7
"""The log of the likelihood ratio at which a stall is as likely as not."""
_HOLIDAY_DAYS = 7


@dataclass(frozen=True)
class Stall:
    chance: float
    """That it is one, and not luck."""
    days: int
    done: int
    due: float
    """How many the earlier pace would have finished in those days."""

    @classmethod
    def of(cls, done: Numbers, worth: Numbers, rates: Numbers, clumping: Numbers) -> Self:
        """The run of latest days that most looks like one, as in Page's CUSUM.

        `done` and `worth` are by day. The others are as they were known at each week's end.
        """
        days = np.arange(1, min(_LONGEST_DAYS, len(done) - 14) + 1)
        if not len(days):
            return cls(0, 0, 0, 0)
        before = (len(done) - days) // 7 - 1
        came, worked = (each[::-1][: len(days)].cumsum() for each in (done, worth))
        due = worked * rates[before]
        evidence = (due * (1 - _STALLED_PACE) + came * np.log(_STALLED_PACE)) / clumping[before]
        # A slow spell, with more than a quarter of the usual pace, is drift.
        evidence *= np.clip(2 - 8 * came / np.maximum(due, 1e-9), 0, 1)
        at = int(np.argmax(evidence))
        chance = 1 / (1 + np.exp(_EVIDENCE - max(evidence[at], 0)))
        return cls(float(chance), int(days[at]), round(came[at]), float(due[at]))

    def days_lost(self, levels: Numbers) -> Numbers:
        """How much longer it lasts, with each of these chances.

        A week may be a holiday. Beyond that it is as likely as not to last as long again.
        """
        return max(self.days - _HOLIDAY_DAYS, 0) * (1 / levels - 1)

    @property
    def pace(self) -> float:
        return min(self.done / self.due, 1) if self.due else 1
