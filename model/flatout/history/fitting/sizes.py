"""Tickets' own sizes, in lines or points, as a model's sizes: 1 is the median ticket."""

import math

import numpy as np

from flatout.history.fitting.draft import Basis, Value, significant
from flatout.history.fitting.visits import Flags, Numbers
from flatout.log.log import Log

_FEWEST = 30
_MOSTLY_KNOWN = 0.8
_STANDARD_ERRORS = 3
_STEEPEST = 2.0
_VALUES = 30
_LEAST, _MOST = 1e-4, 1e4


def power_of(sizes: Numbers, log_times: Numbers) -> float:
    """How steeply times grow with size, or 0 where chance could explain it."""
    logs = np.log(sizes)
    if len(logs) < _FEWEST or np.ptp(logs) < 1e-9:
        return 0
    logs -= logs.mean()
    slope = float(logs @ log_times / (logs @ logs))
    error = math.sqrt((log_times - slope * logs).var() / (logs @ logs))
    return significant(min(slope, _STEEPEST)) if slope > _STANDARD_ERRORS * error else 0


def relative_sizes(log: Log, is_recent: Flags) -> tuple[Numbers, str] | None:
    """Each ticket's, and what 1 stands for. One that is not known is 1."""
    size = log.details.size
    known = size[is_recent & ~np.isnan(size)]
    if len(known) < _MOSTLY_KNOWN * is_recent.sum() or not (known > 0).any():
        return None
    least = known[known > 0].min()  # an empty change is still a change
    median = float(np.median(np.maximum(known, least)))
    sizes = np.where(np.isnan(size), 1, np.maximum(size, least) / median)
    return sizes.clip(_LEAST, _MOST), f"1 is {median:,g} {log.details.size_unit}"


def drawn_size(sizes: Numbers, unit: str, factor: float) -> Value:
    """`factor` is already in `sizes`, and stands for what else makes this kind slow or quick."""
    shares = (np.arange(_VALUES) + 0.5) / _VALUES
    values = list(map(significant, np.quantile(sizes, shares, method="nearest").tolist()))
    size = {"empirical": values} if values[0] < values[-1] else values[0]
    if factor == 1:
        return Value(size, Basis.MEASURED, len(sizes), unit)
    how = f"{unit}, times {factor:.3g} for the rest of how its lead times differ"
    return Value(size, Basis.INFERRED, len(sizes), how)
