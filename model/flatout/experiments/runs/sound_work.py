"""What a line ships once its defects count against it."""

import numpy as np
from numpy.typing import NDArray

from flatout.log.metrics import Values
from flatout.spec.durations import DAY
from flatout.spec.model import Model
from flatout.spec.settings import eras


def sound_work(runs: NDArray[np.void], model: Model, warmup_us: int) -> Values:
    """Work deployed a day, less the deploys that bring a defect and those that repair one.

    A repair is a deploy too, so if it counted, a team would ship more by breaking more.
    """
    names, deploys = [kind.name for kind in model.kinds], runs["kinds"]["deploys"].astype(float)
    # A summary counts a run's defects together, so they are shared out as the chances have it.
    expected = deploys * _mean_chances(model, warmup_us)
    totals = expected.sum(axis=1, keepdims=True)
    failed = runs["defects"][:, None] * expected / np.where(totals, totals, 1)
    repairs = np.zeros_like(deploys)
    for at, kind in enumerate(model.kinds):
        if kind.defects:
            repairs[:, names.index(kind.defects.kind)] += failed[:, at]
    new_work = np.maximum(deploys - repairs, 0) * [kind.size for kind in model.kinds]
    sound = new_work * np.maximum(1 - failed / np.maximum(deploys, 1), 0)
    per_day: Values = sound.sum(axis=1) * DAY / (model.horizon - warmup_us)
    return per_day


def _mean_chances(model: Model, from_us: int) -> Values:
    """Each kind's chance of a defect, over the time that is measured."""
    starts, models = zip(*eras(model), strict=True)
    spans_us = np.diff(np.clip([*starts, model.horizon], from_us, model.horizon))
    chances = [[k.defects.chance if k.defects else 0 for k in each.kinds] for each in models]
    return np.average(chances, axis=0, weights=spans_us)
