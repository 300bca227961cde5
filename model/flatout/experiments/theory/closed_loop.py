"""A fixed number of tickets going round a line, as `at_once` keeps them: mean-value analysis.

Its usual recursion loses all its digits at a station with many servers. Convolving the stations'
distributions (Buzen's way) gives the same means, and subtracts nothing.
"""

import math
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from flatout.experiments.theory.waits import (
    efforts_differ,
    has_defects,
    keeps_hours,
    limits_rework,
    takes_batches,
)
from flatout.spec import network
from flatout.spec.distributions import Shape
from flatout.spec.features import unknown_to
from flatout.spec.keys import Reader
from flatout.spec.model import Kind, Model
from flatout.spec.traffic import traffic

_MOST_TICKETS = 2000
_ENDLESS_VISITS = 1e9

Weights = NDArray[np.float64]
"""In proportion to the chance of holding 0, 1, 2 … tickets."""


class ClosedLoop(NamedTuple):
    tickets: int
    admitted_per_us: float
    waiting: list[float]
    """The mean queue at each station."""


def closed_loop(model: Model) -> ClosedLoop | None:
    """None unless the answer is exact."""
    kind = _only_supply(model)
    if kind is None or not kind.at_once or kind.at_once > _MOST_TICKETS:
        return None
    flow, tickets = traffic(model), kind.at_once
    if not (_has_product_form(model, kind) and min(flow.capacity_per_us) and flow.passed_on[-1]):
        return None
    if max(flow.visits) > _ENDLESS_VISITS:
        return None
    # Any rate would do. One near the answer keeps the weights that matter from underflowing.
    guess = min(tickets / sum(flow.work_us), *flow.capacity_per_us)
    pools, counts = network.pools_of(model), np.arange(tickets + 1)
    servers = [pools[serving[0]].servers for serving in network.pools_serving(model)]
    busy = [np.minimum(counts, tickets if each == "unlimited" else each) for each in servers]
    weights = [_weights(guess * work, own) for work, own in zip(flow.work_us, busy, strict=True)]

    def joined(first: Weights, second: Weights) -> Weights:
        both: Weights = np.convolve(first, second)[: tickets + 1]
        both /= both.max()
        return both

    nothing = (counts == 0).astype(float)
    before = list(accumulate(weights, joined, initial=nothing))
    after = list(accumulate(reversed(weights), joined, initial=nothing))[::-1]
    waiting = []
    for at, own in enumerate(weights):
        chances = own * joined(before[at], after[at + 1])[::-1]
        waiting.append(float(chances @ (counts - busy[at]) / chances.sum()))
    return ClosedLoop(tickets, guess * float(before[-1][-2] / before[-1][-1]), waiting)


def _weights(offered: float, busy: NDArray[np.int64]) -> Weights:
    if not offered:
        return np.append(1.0, np.zeros(len(busy) - 1))
    logarithms = np.append(0, np.cumsum(math.log(offered) - np.log(busy[1:])))
    found: Weights = np.exp(logarithms - logarithms.max())
    return found


def _only_supply(model: Model) -> Kind | None:
    coming = [kind for kind in model.kinds if kind.at_once or kind.every or kind.share]
    is_plain = all(path.endswith(".at_once") for path in unknown_to(model, Reader.THEORY))
    is_closed = not (model.initial or model.wip_limit or has_defects(model))
    return coming[0] if len(coming) == 1 and is_plain and is_closed else None


def _has_product_form(model: Model, kind: Kind) -> bool:
    """Each queue has servers to itself, always on duty, with one exponential time for all work."""
    pools, serving = network.pools_of(model), network.pools_serving(model)
    used = [at for own in serving for at in own]
    if len(used) > len(set(used)) or len(used) > len(serving):
        return False
    for station, (at,) in zip(model.stations, serving, strict=True):
        pool = pools[at]
        if keeps_hours(pool.hours) or pool.holidays or takes_batches(station) or station.patience:
            return False
        is_exponential = network.visit_of(station, kind).time.shape is Shape.EXPONENTIAL
        varies = efforts_differ(model, station) or (station.sized and kind.size.drawn)
        if pool.servers != "unlimited" and (varies or not is_exponential):
            return False
    return sum(map(limits_rework, model.stations)) <= 1
