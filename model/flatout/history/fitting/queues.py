"""Whether a stage's history shows a queue, and whom that queue serves first."""

import math
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from flatout.history.fitting.visits import Flags, Integers, Numbers
from flatout.spec.streams import Stream, stream_key

_MOST_VISITS = 2000
_TELLING = 0.35
"""A rank correlation. Where people wait for attention and not in line, it stays below this."""
_STANDARD_ERRORS = 3
_FEWEST_PAIRS = 20
_OVERTAKEN_IN_A_LINE = 0.55
_LEFT_BEHIND = 0.5
_PARTS = 3
_OWN_OVERTAKES, _FEWEST_OVERTAKES = 0.6, 50
"""Simulated teams that are short of reviewers give 0.1 to 0.6, and of coders 0.65 to 1.1."""


class Order(StrEnum):
    OLDEST = "oldest"
    NEWEST = "newest"


class Queue(NamedTuple):
    order: Order
    is_sure: bool
    """False where there are signs of one, and too few visits to rule out chance."""


def queue_in(entered: Numbers, left: Numbers, is_scored: Flags) -> Queue | None:
    """In a delay, how long a ticket stays has nothing to do with the others.

    In a queue it stays longer the more it finds ahead of it or, if the newest go first, until those
    behind it have gone. The visits are in order of entry, and times count only hours on duty.
    """
    rows = np.flatnonzero(is_scored)[-_MOST_VISITS:]
    if len(rows) < _FEWEST_PAIRS:
        return None
    # Where times differ widely, the later often leaves first; in a line it seldom does.
    if later_first_share(entered, left) > _OVERTAKEN_IN_A_LINE:
        return Queue(Order.NEWEST, True) if _leave_last(entered[rows], left[rows]) else None
    ahead = np.searchsorted(entered, entered) - np.searchsorted(
        np.sort(left[left > entered]), entered, side="right"
    )
    ahead -= np.cumsum(np.append(0, left <= entered))[np.searchsorted(entered, entered)]
    pair = (ahead[rows] * 1.0, (left - entered)[rows])
    by_chance = _STANDARD_ERRORS / math.sqrt(len(rows))
    if _rank_correlation(*pair, _PARTS) > max(_TELLING, by_chance):
        return Queue(Order.OLDEST, True)
    is_possible = by_chance > _TELLING and _rank_correlation(*pair, 1) > _TELLING
    return Queue(Order.OLDEST, False) if is_possible else None


def _leave_last(entered: Numbers, left: Numbers) -> bool:
    """Whether long stays leave far fewer later tickets behind than if stays were shuffled."""

    def still_behind(stay: Numbers) -> Numbers:
        ends, longest = entered + stay, np.argsort(stay)[-len(stay) // 10 :, None]
        is_behind = (entered > entered[longest]) & (entered < ends[longest])
        return np.asarray(np.count_nonzero(is_behind & (ends >= ends[longest]), axis=1))

    shuffled = np.argsort(Stream(0, stream_key("fit order")).uniforms(len(left)))
    seen, by_chance = still_behind(left - entered), still_behind((left - entered)[shuffled])
    is_telling = seen.mean() < _LEFT_BEHIND * by_chance.mean()
    return bool(is_telling and len(seen) >= 10 and by_chance.mean() - seen.mean() > 1)


def later_first_share(entered: Numbers, served: Numbers) -> float:
    """Of two that wait together, how often the later is served first; 0 if few ever do."""
    entered, served = entered[-_MOST_VISITS:], served[-_MOST_VISITS:]
    together = (entered > entered[:, None]) & (entered < served[:, None]) & (served > entered)
    together &= served != served[:, None]
    pairs = np.count_nonzero(together)
    overtaken = np.count_nonzero(together & (served < served[:, None]))
    return float(overtaken / pairs) if pairs >= _FEWEST_PAIRS else 0.0


def are_served_in_turn(entered: Numbers, served: Numbers, person: Integers) -> bool:
    """Whether the queue is shown to be that of the people who end the visits.

    Each of them then takes tickets in turn, so a ticket is overtaken mostly by those that somebody
    else took. If the wait was elsewhere, it makes no difference who ended it.
    """
    entered, served, person = (
        entered[-_MOST_VISITS:],
        served[-_MOST_VISITS:],
        person[-_MOST_VISITS:],
    )
    together = (entered > entered[:, None]) & (entered < served[:, None])
    overtakes, is_same = together & (served < served[:, None]), person == person[:, None]
    own, others = (np.count_nonzero(overtakes & each) for each in (is_same, ~is_same))
    own_pairs, other_pairs = (np.count_nonzero(together & each) for each in (is_same, ~is_same))
    is_rarer = own * other_pairs < _OWN_OVERTAKES * others * own_pairs
    return bool(others >= _FEWEST_OVERTAKES and is_rarer)


def _rank_correlation(first: Numbers, second: Numbers, parts: int) -> float:
    """Within each part of the history, since two things that drift will seem related."""

    def ranks(values: Numbers) -> Numbers:
        ordered = np.sort(values)
        twice = np.searchsorted(ordered, values) + np.searchsorted(ordered, values, side="right")
        return np.asarray(twice - twice.mean())

    x, y = (
        np.concatenate([ranks(part) for part in np.array_split(each, parts)])
        for each in (first, second)
    )
    return float(x @ y / max(math.sqrt((x @ x) * (y @ y)), 1))
