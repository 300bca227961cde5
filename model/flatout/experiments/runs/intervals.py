"""Student-t intervals. SciPy cannot load in the page, so the quantile is our own."""

import functools
import math
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from flatout.errors import InputError, quoted

# From here on, the expansion about the normal is within 1e-7 for any tail that we ask of it.
_MANY_DEGREES = 150


@dataclass(frozen=True)
class Estimate:
    """A mean over runs. Runs in which the metric was undefined are left out, and counted."""

    mean: float | None
    sd: float | None
    ci95: tuple[float, float] | None
    nulls: int

    @property
    def half_width(self) -> float | None:
        return None if self.ci95 is None else (self.ci95[1] - self.ci95[0]) / 2


def estimate(values: NDArray[np.float64], comparisons: int = 1) -> Estimate:
    """With several `comparisons`, intervals widen so that all hold together 95% of the time."""
    # Bare reductions: NumPy's mean and std cost the page more than the runs of a small model do.
    total = np.add.reduce
    defined = values[~np.isnan(values)] if math.isnan(total(values)) else values
    count, nulls = len(defined), len(values) - len(defined)
    if count < 2:
        return Estimate(float(defined[0]) if count else None, None, None, nulls)
    mean = float(total(defined)) / count
    sd = math.sqrt(total(np.square(defined - mean)) / (count - 1))
    half = t_quantile(1 - 0.025 / comparisons, count - 1) * sd / math.sqrt(count)
    return Estimate(mean, sd, (mean - half, mean + half), nulls)


def nine_in_ten(values: NDArray[np.float64]) -> tuple[float, float] | None:
    """The range that nine runs in ten fall in. None with fewer than two values."""
    ordered = np.sort(values[~np.isnan(values)])
    if len(ordered) < 2:
        return None
    ranks = np.arange(len(ordered))
    low, high = np.interp([0.05 * ranks[-1], 0.95 * ranks[-1]], ranks, ordered).tolist()
    return low, high


def parse_share(name: str, text: str) -> float:
    """From "50%" or "0.5". No share is over 1, so "50" is 50% too."""
    plain = text.strip()
    try:
        number = float(plain.removesuffix("%"))
        return number / (100 if plain.endswith("%") or number > 1 else 1)
    except ValueError:
        raise InputError(f"{name}: {quoted(text)} is not valid; give 1% or 0.01") from None


@functools.lru_cache(maxsize=1024)
def t_quantile(probability: float, degrees: int) -> float:
    """For a probability above a half."""
    if degrees >= _MANY_DEGREES:
        return _expansion(NormalDist().inv_cdf(probability), degrees)
    low, high = 0.0, math.pi / 2
    for _ in range(50):
        angle = (low + high) / 2
        low, high = (angle, high) if _within(angle, degrees) < 2 * probability - 1 else (low, angle)
    return math.sqrt(degrees) * math.tan(low)


def _within(angle: float, degrees: int) -> float:
    """The chance that |t| < sqrt(degrees) tan(angle): Abramowitz and Stegun's 26.7.3 and 26.7.4."""
    is_odd, cosine = degrees % 2, math.cos(angle)
    term, series = cosine if is_odd else 1.0, 0.0
    for power in range(is_odd, degrees - 1, 2):
        series += term
        term *= cosine * cosine * (power + 1) / (power + 2)
    return 2 / math.pi * (angle + math.sin(angle) * series) if is_odd else math.sin(angle) * series


def _expansion(z: float, degrees: int) -> float:
    """Abramowitz and Stegun's 26.7.5."""
    terms = [
        z,
        (z**3 + z) / 4,
        (5 * z**5 + 16 * z**3 + 3 * z) / 96,
        (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
        (79 * z**9 + 776 * z**7 + 1482 * z**5 - 1920 * z**3 - 945 * z) / 92160,
    ]
    return float(sum(term / degrees**power for power, term in enumerate(terms)))
