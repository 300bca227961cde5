"""The fitted arrivals and kinds of ticket."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from flatout.history.fitting.draft import Basis, Value, significant
from flatout.history.fitting.drift import doubt_of_demand
from flatout.history.fitting.lengths import lengths_of
from flatout.history.fitting.shifts import hours_of
from flatout.history.fitting.sizes import drawn_size, power_of, relative_sizes
from flatout.history.fitting.visits import Integers, Numbers
from flatout.history.fitting.window import QUARTER, Window
from flatout.log.log import Log
from flatout.spec.distributions import Shape
from flatout.spec.durations import HOUR
from flatout.spec.hours import ALWAYS

ORDINARY = "ordinary"
_FEWEST_FOR_A_SIZE = 10
_STANDARD_ERRORS = 3
_CHANCE_VARIANCES = 3


def arrivals(log: Log, window: Window) -> dict[str, Value]:
    t_us = log.tickets.arrived_us[window.has_ticket]
    hours = hours_of(t_us, window.grain_us) if window.has_weeks else None
    end_us = window.arrivals_end_us
    *gaps_us, since_last_us = np.diff((hours or ALWAYS).duty_before(np.append(t_us, end_us)))
    gaps = lengths_of(np.array(gaps_us, dtype=np.float64), np.zeros(len(gaps_us), dtype=np.bool_))
    growth = _growth(t_us, window)
    mean_us = max((sum(gaps_us) + since_last_us) / len(gaps_us) / growth, 1)
    stretched = (
        gaps.quantiles_us * mean_us / gaps.mean_us if gaps.mean_us else gaps.quantiles_us + mean_us
    )
    every = replace(gaps, quantiles_us=stretched).time((Shape.EXPONENTIAL,))
    doubt = doubt_of_demand(log.tickets.arrived_us, window)
    how = "gaps between arrivals" + f", at {growth:.2f} times their rate, as of late" * (
        growth != 1
    )
    found = {"every": Value(every, Basis.MEASURED, len(gaps_us), how, doubt)}
    if hours:
        found["hours"] = Value(hours, Basis.INFERRED, len(t_us), "from when tickets arrive")
    return found


def _growth(t_us: Integers, window: Window) -> float:
    """The last quarter's rate against a longer window's, as far as chance does not explain it."""
    # An export of only finished tickets lacks some of its last quarter.
    if window.length_us <= QUARTER or not window.has_open:
        return 1
    expected = len(t_us) * QUARTER / window.length_us
    excess = np.count_nonzero(t_us >= window.end_us - QUARTER) - expected
    by_chance = _CHANCE_VARIANCES * expected * (1 - QUARTER / window.length_us)
    return float(1 + (excess - by_chance / excess) / expected) if excess**2 > by_chance else 1


class Kinds(NamedTuple):
    values: dict[str, dict[str, Value]]
    """By the kind's name."""
    sizes: Numbers
    """Of each ticket."""
    are_drawn: bool
    """Whether the sizes are the tickets' own, and not only their kinds'."""


def kinds(log: Log, window: Window) -> Kinds:
    tickets, found = log.tickets, {}
    finished = tickets.deployed & window.has_ticket
    log_lead = np.log(tickets.left_us - tickets.arrived_us + max(window.grain_us, HOUR / 60))
    sizes, unit = relative_sizes(log, window.has_ticket) or (np.ones(len(log_lead)), "")
    if power := power_of(sizes[finished], log_lead[finished]):
        log_lead -= power * np.log(sizes)
    else:
        sizes = np.ones(len(log_lead))
    for index, name in enumerate(log.header.kinds or [ORDINARY] * bool(power)):
        is_kind = tickets.kind == index
        if not (count := int(np.count_nonzero(is_kind & window.has_ticket))):
            continue
        share = significant(count / np.count_nonzero(window.has_ticket))
        size = _size(log_lead[finished & is_kind], log_lead[finished], power or 1)
        sizes[is_kind] *= size.value
        if power:
            size = drawn_size(sizes[is_kind & window.has_ticket], unit, size.value)
        found[name] = {"share": Value(share, Basis.MEASURED, count, "of arrivals"), "size": size}
    return Kinds(found, sizes, bool(power))


def _size(own: Numbers, everyone: Numbers, power: float) -> Value:
    if len(own) >= _FEWEST_FOR_A_SIZE:
        more = float(own.mean() - everyone.mean())
        error = everyone.std() * math.sqrt(1 / len(own) - 1 / len(everyone))
        if abs(more) > _STANDARD_ERRORS * error > 0:
            size = significant(min(max(math.exp(min(more / power, 9)), 0.01), 100))
            return Value(size, Basis.INFERRED, len(own), "its lead times against all")
    return Value(1, Basis.ASSUMED, len(own), "no clear difference in lead time")
