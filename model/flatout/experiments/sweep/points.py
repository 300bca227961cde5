"""One point of a sweep."""

from dataclasses import dataclass
from functools import cached_property

from flatout.experiments.bottleneck import Bottleneck, bottleneck_of
from flatout.experiments.runs.trials import Trial
from flatout.experiments.theory.theory import Theory, theory

Place = tuple[int, ...]
"""An index along each axis."""


@dataclass(frozen=True, eq=False)
class Point:
    settings: dict[str, str]
    trial: Trial
    values: dict[str, str]
    """Each axis's, by its path: the settings, less those that only hold them."""
    place: str
    """As a sentence gives it: "where the number of reviewers is 2"."""
    words: tuple[str, ...]
    """Each axis's value, as people say it."""

    @cached_property
    def theory(self) -> Theory | None:
        """None for a function."""
        model = self.trial.header.model
        return theory(model) if model else None

    def expected(self, metric: str) -> float | None:
        return self.theory.metrics.get(metric) if self.theory else None

    @property
    def value(self) -> str:
        """On a curve."""
        return next(iter(self.values.values()))

    @property
    def said(self) -> str:
        """On a curve."""
        return self.words[0]

    @cached_property
    def limit(self) -> Bottleneck | None:
        return bottleneck_of(self.trial)

    @property
    def bottleneck(self) -> str | None:
        return self.limit.name if self.limit else None
