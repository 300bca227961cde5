"""What a fit says of itself."""

import math
from collections.abc import Mapping

from flatout.history.fitting.draft import Draft, values_of
from flatout.history.fitting.stages import Effort, FittedStage
from flatout.log.claims import Claim, Says, listed
from flatout.spec.portable_math import normal_quantile

WHOSE_QUEUE = (
    "the data cannot tell whose queue it is: a pull request that opens before it is ready waits "
    "for its author"
)
TO_FIND_OUT = (
    "To find out, import its CI runs too (gh run list), or use flatout fetch with a token, which "
    "also gives the time that each became ready."
)
_NOTABLE_DOUBT = 0.1
_UNSHOWN = (Effort.UNSEEN, Effort.AT_MOST)


def claims_of_queues(stages: Mapping[str, FittedStage]) -> list[Claim]:
    """What the history shows of queues, and what it cannot."""
    claims = []
    if unowned := [name for name, each in stages.items() if each.effort is Effort.UNOWNED]:
        text = f"Tickets queue before {named(unowned)}, but {WHOSE_QUEUE}. {TO_FIND_OUT}"
        claims.append(Claim(text, Says.UNPROVEN, tuple(unowned)))
    shows_any = any(each.has_queue or each.effort is Effort.UNCLEAR for each in stages.values())
    quiet = [name for name, each in stages.items() if each.effort in _UNSHOWN]
    if quiet or not (shows_any or any(each.assumption for each in stages.values())):
        at, there = (f" at {named(quiet)}", " there") if shows_any else ("", "")
        text = f"The history shows no queue{at}, so it is no evidence that more people would help"
        claims.append(Claim(f"{text}{there}.", Says.UNPROVEN, tuple(quiet)))
    return claims


def question_of(stage: str) -> Claim:
    work = "the work on a ticket" if stage == "work" else f"the work at {stage}"
    text = (
        f"To see what more people would do, say how long {work} really takes, and how many "
        "people do it."
    )
    return Claim(text, Says.UNPROVEN, (stage,))


def said_of_remains(stages: Mapping[str, FittedStage]) -> list[str]:
    notes = []
    lost = [
        f"{group.amount.value:.0%} at {name}"
        for name, each in stages.items()
        if (group := each.remains.abandoned)
    ]
    if lost:
        notes.append(
            f"Some tickets are dropped or never finished: {named(lost)}. They are a kind of their "
            "own, which counts as work in progress and takes nobody's time."
        )
    if held := [n for n, each in stages.items() if each.remains.carried or each.remains.stale]:
        notes.append(
            f"The tickets now open at {named(held)} keep their ages: they start at a station "
            'named "… open" or "… stale", for as long as tickets of those ages have stayed.'
        )
    return notes


def said_of_doubt(draft: Draft) -> list[str]:
    values = dict(values_of(draft))
    demand_doubt = values["arrivals.every"].doubt
    pace_doubt = max(value.doubt for path, value in values.items() if path.endswith(".time"))
    if max(demand_doubt, pace_doubt) < _NOTABLE_DOUBT:
        return []
    demand_by, pace_by = (
        f"up to {factor_of(doubt):.1f}" if factor_of(doubt) < 10 else "10 or more"
        for doubt in (demand_doubt, pace_doubt)
    )
    note = (
        f"By how the history moved, next quarter's demand may differ by a factor of {demand_by}, "
        f"and its times by {pace_by} (90%). A run of this model holds them still; a backtest's "
        "ranges do not."
    )
    return [note]


def factor_of(doubt: float) -> float:
    """The factor, either way, that holds nine times in ten."""
    return round(math.exp(normal_quantile(0.95) * doubt), 2)


def named(stations: list[str]) -> str:
    return listed(stations) if len(stations) <= 6 else f"{len(stations)} stations"
