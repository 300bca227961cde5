"""The new work that a model is sent, whatever its line does with it."""

import numpy as np

from flatout.spec.hours import ALWAYS
from flatout.spec.model import Arrivals, Kind, Model
from flatout.spec.network import on_calendar
from flatout.spec.settings import spans


def makes_own_work(model: Model | None) -> bool:
    return model is not None and any(kind.at_once is not None for kind in model.kinds)


def tickets_sent(model: Model) -> float:
    """How many are expected by the horizon. Repairs and an endless supply do not count."""
    total = 0.0
    for start, end, era in spans(model):
        span = np.array([start, end])
        streams: list[Arrivals | Kind] = [era.arrivals, *era.kinds]
        for stream in streams:
            if stream.every:
                before, after = (on_calendar(model, stream.hours) or ALWAYS).duty_before(span)
                total += float(after - before) / max(stream.every.mean_us, 1)
    return total
