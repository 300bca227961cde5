"""What a line ships once its defects count against it."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from flatout.log.metrics import Values
from flatout.spec.durations import DAY
from flatout.spec.model import Kind, Model
from flatout.spec.settings import eras
from flatout.spec.sizes import pieces_of

_QUANTILES = 500


def sound_work(runs: NDArray[np.void], model: Model, warmup_us: int) -> Values:
    """Work deployed a day, less the deploys that bring a defect and those that repair one.

    A repair is a deploy too, so if it counted, a team would ship more by breaking more.
    """
    names, deploys = [kind.name for kind in model.kinds], runs["kinds"]["deploys"].astype(float)
    chances, failing_sizes = _mean_failures(model, warmup_us)
    # A summary counts a run's defects together, so they are shared out as the chances have it.
    expected = deploys * chances
    totals = expected.sum(axis=1, keepdims=True)
    failed = runs["defects"][:, None] * expected / np.where(totals, totals, 1)
    repairs = np.zeros_like(deploys)
    for at, kind in enumerate(model.kinds):
        if kind.defects:
            repairs[:, names.index(kind.defects.kind)] += failed[:, at]
    logged = runs["kinds"]["work"]
    work = np.where(logged > 0, logged, deploys * [kind.size for kind in model.kinds])
    each = np.maximum(deploys, 1)
    new_work = np.maximum(1 - repairs / each, 0) * work
    sound = new_work * np.maximum(1 - failing_sizes * failed / each, 0)
    per_day: Values = sound.sum(axis=1) * DAY / (model.horizon - warmup_us)
    return per_day


def _mean_failures(model: Model, from_us: int) -> Values:
    """Each kind's `_failures`, over the time that is measured."""
    starts, models = zip(*eras(model), strict=True)
    spans_us = np.diff(np.clip([*starts, model.horizon], from_us, model.horizon))
    figures = [[_failures(kind) for kind in each.kinds] for each in models]
    means: Values = np.average(figures, axis=0, weights=spans_us).T
    return means


@lru_cache(maxsize=256)
def _failures(kind: Kind) -> tuple[float, float]:
    """A ticket's chance of a defect, and how many times the mean size those that bring one are."""
    if not (kind.defects and kind.defects.sized and kind.defects.chance):
        return kind.defects.chance if kind.defects else 0, 1
    whole = np.array([kind.size.at((n + 0.5) / _QUANTILES) for n in range(_QUANTILES)])
    pieces = np.array([pieces_of(size, kind.max_size) for size in whole])
    sizes = whole / pieces
    failing = pieces * (1 - (1 - kind.defects.chance) ** sizes)
    larger = np.average(sizes, weights=failing) / np.average(sizes, weights=pieces)
    return float(failing.sum() / pieces.sum()), float(larger)
