"""What every study's result can give, so that a command, a job or a tab needs to know no study."""

from abc import abstractmethod
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from flatout.experiments.registry import Request
from flatout.experiments.runs.trials import Setup, Trial
from flatout.log.claims import Claim, Verdict, standing_claims
from flatout.log.metric_table import UNDEFINED, Metric
from flatout.spec.model import Model

OF_THE_MEAN = "95% interval of the mean"


class Table(NamedTuple):
    """For people to read. A row starts with its name."""

    name: str
    heads: Sequence[str]
    rows: Sequence[Sequence[str]]
    words: Collection[int] = ()
    """The columns that hold words and not figures."""
    is_drawn: bool = False
    """Whether the study's picture shows the same, so that only a terminal needs it."""
    is_part: bool = False
    """Whether rows are left out, so that its name must be shown."""


class Provenance(NamedTuple):
    """How a result came about."""

    study: str
    request: Request
    question: str
    method: str
    variants: Sequence[tuple[str, Model]] = ()
    """The models beside the baseline whose first run a reader can check."""
    other_seeds: str = ""


class Answer(Verdict):
    if TYPE_CHECKING:

        @property
        def setup(self) -> Setup: ...

    @abstractmethod
    def tables(self) -> list[Table]: ...

    def details(self) -> list[Claim]:
        """What goes beneath the picture or the tables, though it be among the claims."""
        return []

    def opening(self) -> list[Claim]:
        """The verdict without its `details`."""
        details = self.details()
        return [claim for claim in self._all_claims() if claim not in details]

    @abstractmethod
    def provenance(self) -> Provenance: ...

    @abstractmethod
    def to_data(self) -> dict[str, Any]:
        """As the study's command prints it with `--json`."""

    def notes(self) -> list[str]:
        """What the command prints below the tables."""
        return []

    def _all_claims(self) -> list[Claim]:
        return [*standing_claims(self.setup.header.model), *self.claims()]

    def _common_data(self) -> dict[str, Any]:
        return self.setup.to_data() | self._verdict_data()


def slow_to_settle(trial: Trial, opening: str) -> list[Claim]:
    """Settled figures can lie months ahead."""
    text = f"{opening}, the line takes {trial.slow_to_settle} to settle at these figures."
    return [Claim(text)] * bool(trial.slow_to_settle)


def interval(
    metric: Metric,
    ends: tuple[float, float] | None,
    among: Sequence[float | None] = (),
    *,
    is_change: bool = False,
) -> str:
    form = metric.signed if is_change else metric.text
    if ends is None:
        return UNDEFINED
    return " to ".join(form(end, among or ends) for end in dict.fromkeys(ends))
