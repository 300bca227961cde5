"""The sentences of a headline that say how long work takes, and whose."""

from collections.abc import Mapping

import numpy as np

from flatout.experiments.runs.intervals import estimate
from flatout.log.claims import Claim, listed
from flatout.log.header import Header
from flatout.log.metric_table import LEAD_TIME, THROUGHPUT, describe
from flatout.log.metrics import Metrics, Values
from flatout.spec.fitted import real_kinds

_KINDS_DIFFER = 1.15  # the slowest over the quickest
_MOST_KINDS = 4
_TOO_SMALL = 0.02
_P85 = describe(LEAD_TIME)


def lead_time_claims(
    means: Metrics, header: Header, *, is_settled: bool, slow_to_settle: str, is_rising: bool
) -> list[Claim]:
    """Only where the figures beside a headline leave something out: the state, or the kinds."""
    overall = means[LEAD_TIME]
    own = {kind: hours for kind in _kinds(header) if (hours := means.get(_metric_of(kind)))}
    if own and max(own.values()) < _KINDS_DIFFER * min(own.values()):
        own = {}
    if overall is None or not means["deployed"] or not (is_settled or own):
        return []
    slowest = sorted(own, key=own.__getitem__, reverse=True)
    named = [*slowest[:-1][: _MOST_KINDS - 1], *slowest[-1:]]
    among = [overall, *own.values()]
    by_kind = ", ".join(f"{kind} {_P85.text(own[kind], among)}" for kind in named)
    text = f"85% of tickets ship within {_P85.text(overall, among)}" + f" ({by_kind})" * bool(named)
    if slow_to_settle.startswith("over"):
        text = f"It takes {slow_to_settle} to settle. In that time {text}"
    elif slow_to_settle:
        text = f"It takes {slow_to_settle} to settle, and then {text}"
    elif is_settled:
        text = f"Once it has settled, {text}"
    elif is_rising:
        text = f"So far {text}, and that is rising"
    return [Claim(f"{text}.", about=tuple(named))]


def fork_claims(
    without: Mapping[str, Values], with_it: Mapping[str, Values], header: Header, since: str
) -> list[Claim]:
    """From runs on the same seeds, of the tickets that arrive from the change on."""
    metrics = {kind: _metric_of(kind) for kind in _kinds(header)}
    metrics = metrics if len(metrics) > 1 else {"": LEAD_TIME}
    metrics = {kind: name for kind, name in metrics.items() if name in without and name in with_it}

    def change(name: str) -> float:
        """0 unless it is both sure and worth telling."""
        found = estimate(with_it[name] - without[name], len(metrics) + 1)
        if found.mean is None or found.ci95 is None or found.ci95[0] <= 0 <= found.ci95[1]:
            return 0.0
        return found.mean * (abs(found.mean) > _TOO_SMALL * float(np.nanmean(without[name])))

    def clause(kind: str, is_first: bool) -> str:
        size, after = _P85.phrases(abs(changes[kind]), float(np.nanmean(with_it[metrics[kind]])))
        amount = f"{size} {'longer' if changes[kind] > 0 else 'less'}"
        if is_first:
            return f"{kind} tickets take {amount} (85% within {after})".strip()
        return f"{kind} tickets {amount} ({after})"

    if len(with_it[THROUGHPUT]) < 2:
        return []
    changes = {kind: hours for kind, name in metrics.items() if (hours := change(name))}
    largest = sorted(changes, key=lambda kind: -abs(changes[kind]))[:_MOST_KINDS]
    effects = [listed([clause(kind, kind == largest[0]) for kind in largest])] if largest else []
    if deploys := change(THROUGHPUT):
        more = f"{describe(THROUGHPUT).text(abs(deploys))} {'more' if deploys > 0 else 'fewer'}"
        effects.append(f"{more} tickets deploy a day")
    effect = ", and ".join(effects) or "lead times and deploys do not clearly differ"
    return [Claim(f"With the change on {since}, {effect}.", about=tuple(filter(None, largest)))]


def _kinds(header: Header) -> list[str]:
    return [kind.name for kind in real_kinds(header.model)] if header.model else list(header.kinds)


def _metric_of(kind: str) -> str:
    return f"kinds.{kind}.{LEAD_TIME}"
