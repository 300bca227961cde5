"""A cache for what depends on a model's parts alone, which a study asks of each variant often."""

from collections.abc import Callable
from functools import lru_cache, wraps
from typing import TypeVar

from flatout.spec.model import Model

T = TypeVar("T")


class _SameParts:
    """Equal for a model and its copy with another horizon. Holding it keeps the ids from reuse."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self._ids = id(model.arrivals), id(model.kinds), id(model.pools), id(model.stations)

    def __hash__(self) -> int:
        return hash(self._ids)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _SameParts) and self._ids == other._ids


def by_parts(work_out: Callable[[Model], T]) -> Callable[[Model], T]:
    """For a function that reads only arrivals, kinds, pools and stations. Its result is shared."""

    @lru_cache(maxsize=32)
    def remembered(parts: _SameParts) -> T:
        return work_out(parts.model)

    @wraps(work_out)
    def ask(model: Model) -> T:
        return remembered(_SameParts(model))

    return ask
