"""A model's time, from lengths of which some have not ended yet."""

import math
from dataclasses import dataclass

import numpy as np

from flatout.history.fitting.visits import Flags, Integers, Numbers
from flatout.log.survival import at_risk, surviving
from flatout.spec.distributions import Shape, Time
from flatout.spec.durations import DAY, FOR_EVER, HOUR, LONGEST, MINUTE, SECOND
from flatout.spec.portable_math import normal_quantile

NEVER = float(FOR_EVER)
"""As long as any run, near enough."""

_GOLDEN = (math.sqrt(5) - 1) / 2
_POINTS = 1200
_SHARES = (np.arange(_POINTS) + 0.5) / _POINTS
_FEWEST_VALUES, _MOST_VALUES = 20, 60
_FEWEST_FOR_A_SHAPE = 20
_MISFIT = 1.2
"""Over the root of the sample size, about the 1% point of Lilliefors's test."""
_CLOSE_ENOUGH = 0.02


@dataclass(frozen=True)
class Lengths:
    quantiles_us: Numbers
    """At even shares."""
    ended: int
    unseen_share: float
    """The share of lengths that lie beyond all those that ended, and so are a guess."""

    @property
    def mean_us(self) -> float:
        return float(self.quantiles_us.mean())

    def mean_up_to(self, most_us: float) -> float:
        return float(np.minimum(self.quantiles_us, most_us).mean())

    def time(self, shapes: tuple[Shape, ...] = (Shape.LOGNORMAL, Shape.EXPONENTIAL)) -> Time:
        """The shape that fits best, if the data does not reject it; or else the data itself."""
        values_us = self.quantiles_us
        if values_us.std() <= _CLOSE_ENOUGH * self.mean_us:
            return Time(Shape.FIXED, [readable(self.mean_us)])
        if self.ended >= _FEWEST_FOR_A_SHAPE and values_us[0] > 0:
            misfit, time = min((self._tried(shape) for shape in shapes), key=lambda pair: pair[0])
            if misfit < max(_MISFIT / math.sqrt(self.ended), _CLOSE_ENOUGH):
                return time
        # The mean of each slice, not its middle, so that a long tail keeps its weight.
        slices = np.array_split(values_us, min(max(self.ended, _FEWEST_VALUES), _MOST_VALUES))
        return Time(Shape.EMPIRICAL, [readable(each.mean()) for each in slices])

    def _tried(self, shape: Shape) -> tuple[float, Time]:
        if shape is Shape.EXPONENTIAL:
            time = Time(shape, [readable(self.mean_us)])
        else:
            # The mean sets a station's load and the variance its queue, so both are kept.
            variance = math.log1p(float(self.quantiles_us.var()) / self.mean_us**2)
            time = lognormal(self.mean_us / math.exp(variance / 2), math.sqrt(variance))
        shares = (np.arange(100) + 0.5) / 100
        # An exponential's draw falls as its uniform rises.
        below = np.searchsorted(self.quantiles_us, sorted(map(time.quantile, shares))) / _POINTS
        return float(np.abs(below - shares).max()), time


def normal_quantiles() -> Numbers:
    """At the shares of `Lengths.quantiles_us`."""
    return np.array([normal_quantile(share) for share in _SHARES])


@dataclass(frozen=True)
class Fates:
    """What becomes of some visits: each moves on, or is abandoned."""

    moving: Lengths
    abandoned: Lengths
    """Until they are dropped, which may be never."""
    abandoned_share: float

    def mean_us(self, up_to_us: float) -> float:
        share = self.abandoned_share
        return (1 - share) * self.moving.mean_up_to(up_to_us) + share * self.abandoned.mean_up_to(
            up_to_us
        )


class Stays:
    """How long visits last and how they end, by Aalen and Johansen's estimate."""

    def __init__(
        self,
        values_us: Numbers,
        is_open: Flags,
        is_dropped: Flags,
        weights: Numbers,
        *,
        may_stay: bool = True,
    ) -> None:
        """`may_stay` allows that visits which outlast all others never end."""
        order = np.lexsort((is_open, values_us))
        values_us, has_ended, weights = values_us[order], ~is_open[order], weights[order]
        # The last to end leaves a trace of survivors, so that its hazard is finite.
        left = surviving(weights * has_ended * (1 - 1e-12), at_risk(weights))[has_ended]
        hazard = np.diff(-np.log(left), prepend=0)
        lengths_us, is_abandoned = values_us[has_ended], is_dropped[order][has_ended]
        self._unseen = 0.0
        if not (len(values_us) and has_ended[-1]):
            moves_on = has_ended & ~is_dropped[order]
            if may_stay and _have_stalled(values_us, moves_on):
                tail_us, tail_hazard, stay = np.array([NEVER]), np.array([50.0]), True
            else:
                self._unseen = math.exp(-hazard.sum())
                tail_us, stay = _beyond(values_us, has_ended), False
                tail_hazard = -np.log1p(-1 / (np.arange(_POINTS, 0, -1) + 1e-12))
            lengths_us, hazard = np.append(lengths_us, tail_us), np.append(hazard, tail_hazard)
            is_abandoned = np.append(is_abandoned, np.full(len(tail_us), stay))
        self._lengths_us, self._is_abandoned = lengths_us, is_abandoned
        self._hazard = np.append(0, np.cumsum(hazard))
        """Summed over the lengths before each, and then over all."""

    def fresh(self, moved: int, abandoned: int = 0) -> Fates:
        """Of a visit that begins now. The counts are the sizes of the samples."""
        chances = -np.diff(np.exp(-self._hazard))
        return self._fates(self._lengths_us, self._is_abandoned, chances, moved, abandoned)

    def remaining(self, ages_us: Numbers) -> Fates:
        """Of visits that have lasted this long already."""
        ages_us = np.sort(ages_us)[(_SHARES * len(ages_us)).astype(np.int64)]
        ends = self._ends(ages_us, np.arange(1, _POINTS + 1, dtype=np.float64) * _GOLDEN % 1)
        left_us = np.maximum(self._lengths_us[ends] - ages_us, 0)
        left_us[self._lengths_us[ends] == NEVER] = NEVER
        order = np.argsort(left_us)
        return self._fates(left_us[order], self._is_abandoned[ends][order], np.ones(_POINTS), 0, 0)

    def is_stale(self, ages_us: Numbers) -> Flags:
        """Whether an open visit of each age is more likely to be abandoned than to move on."""
        ends = self._ends(ages_us[:, None], (np.arange(9) + 0.5) / 9)
        return np.asarray(self._is_abandoned[ends].mean(axis=1) > 0.5)

    def _ends(self, ages_us: Numbers, shares: Numbers) -> Integers:
        passed = self._hazard[np.searchsorted(self._lengths_us, ages_us, side="right")]
        ends = np.searchsorted(self._hazard[1:], passed - np.log1p(-shares))
        return np.asarray(np.minimum(ends, len(self._lengths_us) - 1))

    def _fates(
        self, lengths_us: Numbers, is_abandoned: Flags, chances: Numbers, moved: int, abandoned: int
    ) -> Fates:
        def quantiles(rows: Flags) -> Numbers:
            if not rows.any():
                return np.zeros(_POINTS)
            so_far = np.cumsum(chances[rows])
            return np.asarray(lengths_us[rows][np.searchsorted(so_far, _SHARES * so_far[-1])])

        return Fates(
            Lengths(quantiles(~is_abandoned), moved, self._unseen),
            Lengths(quantiles(is_abandoned), abandoned, 0),
            float(chances[is_abandoned].sum() / chances.sum()),
        )


def lengths_of(values_us: Numbers, is_open: Flags) -> Lengths:
    """Of visits that all move on in the end, and count alike."""
    never, alike = np.zeros(len(is_open), dtype=np.bool_), np.ones(len(is_open))
    stays = Stays(values_us, is_open, never, alike, may_stay=False)
    return stays.fresh(int(np.count_nonzero(~is_open))).moving


def _have_stalled(values_us: Numbers, moves_on: Flags) -> bool:
    """Whether, past half the greatest age, visits move on less than once in that age."""
    oldest_us = values_us.max(initial=0)
    watched_us = np.maximum(values_us - oldest_us / 2, 0).sum()
    ends = np.count_nonzero(moves_on & (values_us > oldest_us / 2))
    return bool(watched_us > (ends + 0.5) * oldest_us)


def _beyond(values_us: Numbers, has_ended: Flags) -> Numbers:
    """Past the oldest, lengths end at the rate that the longest quarter of them did."""
    oldest_us = values_us.max(initial=0)
    if not has_ended.any():
        return np.full(_POINTS, oldest_us)
    long_us = np.quantile(values_us[has_ended], 0.75)
    ends = np.count_nonzero(has_ended & (values_us >= long_us))
    mean_us = min(np.maximum(values_us - long_us, 0).sum() / ends, oldest_us)
    return np.asarray(oldest_us - mean_us * np.log1p(-_SHARES))


def lognormal(median_us: float, sigma: float) -> Time:
    median = max(readable(median_us), 1)
    p90 = readable(median * math.exp(min(sigma, 7) * normal_quantile(0.9)))
    return Time(Shape.LOGNORMAL, [median, max(p90, median)])


def readable(length_us: float) -> int:
    """Rounded to a unit that is too small to matter."""
    least = SECOND if length_us >= 5 * SECOND else 1000
    step = next((unit for unit in (DAY, HOUR, MINUTE) if length_us >= 90 * unit), least)
    return min(round(length_us / step) * step, LONGEST)
