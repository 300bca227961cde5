"""Whose work suffers. A p85 over mixed kinds can stay level while every kind's rises."""

from collections.abc import Iterable, Mapping

from flatout.experiments.runs.trials import Trial
from flatout.log.claims import listed
from flatout.log.metric_table import LEAD_TIME, describe
from flatout.spec.fitted import is_bookkeeping

_ALIKE = 0.1
_MOST_NAMED = 3


def of_kind(kind: str, metric: str = LEAD_TIME) -> str:
    return f"kinds.{kind}.{metric}"


def kinds_in(trials: Iterable[Trial], metric: str = LEAD_TIME) -> list[str]:
    """Those for which any of the trials has a figure. Empty unless there are several."""
    first, *others = trials
    prefix, suffix = "kinds.", f".{metric}"
    names = (n for n in first.values if n.startswith(prefix) and n.endswith(suffix))
    shared = (name for name in names if all(name in each.values for each in others))
    known = (n for n in shared if any(each.mean(n) is not None for each in (first, *others)))
    kinds = [name[len(prefix) : -len(suffix)] for name in known]
    if model := first.header.model:
        kinds = [kind for kind in kinds if not is_bookkeeping(model, of_kind(kind))]
    return kinds if len(kinds) > 1 else []


def differ(figures: Iterable[float | None]) -> bool:
    known = [each for each in figures if each is not None]
    return bool(known) and max(known) > (1 + _ALIKE) * min(known)


def kinds_levels(trial: Trial, metric: str = LEAD_TIME) -> str:
    """The kinds that fare worst first. Empty where they fare alike."""
    row = describe(metric)
    means = {kind: trial.mean(of_kind(kind, metric)) for kind in kinds_in([trial], metric)}
    worst = sorted(means, key=lambda kind: (means[kind] or 0) * row.better)[:_MOST_NAMED]
    figures = [f"{row.text(means[kind], [*means.values()])} for {kind}" for kind in worst]
    return f"By kind, {row.label} is {listed(figures)}." if differ(means.values()) else ""


def kinds_sentence(
    before: Trial,
    after: Trial,
    moved: Mapping[str, bool],
    metric: str = LEAD_TIME,
    *,
    always: bool = False,
) -> str:
    """Empty where one figure tells of all. `moved` says for each kind whether its change counts."""
    means = {k: (before.mean(of_kind(k, metric)), after.mean(of_kind(k, metric))) for k in moved}
    ends = {kind: (old, new) for kind, (old, new) in means.items() if old and new}
    are_unlike = any(map(differ, zip(*ends.values(), strict=True)))
    is_one_story = not any(map(moved.get, ends)) or (not are_unlike and all(map(moved.get, ends)))
    if not ends or (is_one_story and not always):
        return ""
    # Of many, the two that fare worst, and the one that fares best.
    worst = sorted(ends, key=lambda kind: ends[kind][0] / ends[kind][1])
    named = {*worst[: _MOST_NAMED - 1], worst[-1]}
    row = describe(metric)

    def clause(kind: str) -> str:
        old, new = row.phrases(*ends[kind])
        way = "rises" if ends[kind][1] > ends[kind][0] else "falls"
        if moved[kind] and old != new:
            return f"{way} from {old} to {new} for {kind}"
        return (
            f"{'shows no clear change' if differ(ends[kind]) else f'stays near {old}'} for {kind}"
        )

    return f"By kind, {row.label} {listed([clause(kind) for kind in ends if kind in named])}."
