"""A cache for what a study asks of each variant many times. A model itself has no hash."""

from collections.abc import Callable
from functools import lru_cache, wraps
from operator import attrgetter
from typing import TypeVar

from flatout.spec.model import Model

T = TypeVar("T")
_all_but_the_horizon = attrgetter(*(key for key in Model.__struct_fields__ if key != "horizon"))


class _SameParts:
    """Equal for a model and its copy with another horizon. Holding it keeps the ids from reuse."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self._ids = tuple(map(id, _all_but_the_horizon(model)))

    def __hash__(self) -> int:
        return hash(self._ids)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _SameParts) and self._ids == other._ids


def by_parts(work_out: Callable[[Model], T]) -> Callable[[Model], T]:
    """For a function that does not depend on the horizon. Callers share its result."""

    @lru_cache(maxsize=32)
    def remembered(parts: _SameParts) -> T:
        return work_out(parts.model)

    @wraps(work_out)
    def ask(model: Model) -> T:
        return remembered(_SameParts(model))

    return ask
