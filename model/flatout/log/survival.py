"""How long things last, when some have not ended yet: the product-limit estimator.

With one way to end, this is Kaplan and Meier's. With several, it is Aalen and Johansen's. Lengths
lie along the last axis, shortest first, either one by one or counted in bands.
"""

from typing import cast

import numpy as np
from numpy.typing import NDArray

Counts = NDArray[np.float64] | NDArray[np.int64]


def at_risk(seen: Counts) -> Counts:
    """How many last at least each length, given how many were last `seen` at it, ended or open."""
    return cast(Counts, np.cumsum(seen[..., ::-1], axis=-1)[..., ::-1])


def surviving(ended: Counts, risk: Counts) -> NDArray[np.float64]:
    """The share that outlasts each length."""
    return np.asarray(np.cumprod((risk - ended) / risk, axis=-1))


def ended_one_way(that_way: Counts, ended: Counts, risk: Counts) -> NDArray[np.float64]:
    """The share that has ended in one of the ways by each length."""
    after = surviving(ended, risk)
    before = np.concatenate([np.ones_like(after[..., :1]), after[..., :-1]], axis=-1)
    return np.asarray(np.cumsum(before * (that_way / risk), axis=-1))
