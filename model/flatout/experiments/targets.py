"""A target, as people say it: "85% within a day", or "55 deploys a day"."""

import math
import re
from dataclasses import dataclass, replace

from flatout.errors import InputError, quoted, suggestion
from flatout.experiments.by_kind import of_kind
from flatout.experiments.runs.intervals import estimate
from flatout.experiments.runs.replicator import Replicator
from flatout.experiments.runs.trials import Setup, Simulator, Trial, Work
from flatout.log.metric_table import ON_TIME, THROUGHPUT
from flatout.spec.durations import DAY, Duration
from flatout.spec.model import Model
from flatout.spec.reader import located
from flatout.spec.settings import spans
from flatout.spec.traffic import demand_per_us, traffic
from flatout.spec.words import duration_words

_NUMBER = r"([0-9]{1,12}(?:\.[0-9]{1,12})?)"
_SHARE = re.compile(
    rf"(?:p{_NUMBER}|{_NUMBER} ?(?:%|percent))(?: of (.+?))??(?: ship| deploy)? ?"
    r"(?:(?<![a-z])(?:within|in|under)(?![a-z])|<=?) ?(.+)"
)
_RATE = re.compile(rf"{_NUMBER}(?: deploys?| tickets?)? ?(?:a |per |/ ?)(d|day|w|week)")
_ROUNDS = (8, 32)
_GLIMPSE = 6
# Runs stop early only when the target is outside the 99.9% interval, as for 50 comparisons.
_CAUTION = 50
_LIKELY_DEADLINE = "85% within 1d"
_SHARE_OF_DEMAND = 0.95
_WORDS = {"a": 1, "an": 1, "half a": 0.5, "half an": 0.5} | {
    word: count
    for count, word in enumerate(
        ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"), start=1
    )
}


@dataclass(frozen=True)
class Target:
    at_least: float
    """A share of tickets, or deploys a day."""
    within_us: int = 0
    """0 for a target of deploys."""
    kind: str = ""
    """Whose deadline it is, if not every ticket's."""

    @classmethod
    def parse(cls, text: str) -> "Target":
        plain = " ".join(str(text).lower().split())
        with located("target"):
            if (rate := _RATE.fullmatch(plain)) and float(rate[1]):
                return cls(float(rate[1]) / (7 if rate[2][0] == "w" else 1))
            if (share := _SHARE.fullmatch(plain)) and 0 < float(share[1] or share[2]) <= 100:
                word, _, unit = share[4].rpartition(" ")
                deadline = Duration.parse(f"{_WORDS[word]} {unit}" if word in _WORDS else share[4])
                if deadline:
                    kind = "" if share[3] == "tickets" else share[3] or ""
                    return cls(float(share[1] or share[2]) / 100, deadline, kind)
            raise InputError(
                f'{quoted(text)} is not valid; write "85% within 1d", '
                '"85% of feature within 3d" or "55 deploys a day"'
            )

    @property
    def metric(self) -> str:
        return self.for_its_kind(ON_TIME) if self.within_us else THROUGHPUT

    def for_its_kind(self, metric: str) -> str:
        return of_kind(self.kind, metric) if self.kind else metric

    def fitted_to(self, setup: Setup) -> "Target":
        """With its kind as the model spells it. Refuses one that the runs could not judge."""
        if self.within_us >= setup.measured:
            raise InputError(
                f"target: no ticket has {Duration(self.within_us)} to ship in before the horizon, "
                f"{Duration(setup.header.horizon_us)}; give a longer horizon"
            )
        if not self.kind:
            return self
        kinds, typed = setup.header.kinds, self.kind.lower()
        spellings = {f"{k}{end}".lower(): k for end in (" tickets", "es", "s", "") for k in kinds}
        if typed not in spellings:
            mend = suggestion(self.kind, kinds) if kinds else "the model has no kinds"
            raise InputError(f"target: unknown kind {quoted(self.kind)}; {mend}")
        return replace(self, kind=spellings[typed])

    def check_counts(self, trial: Trial) -> None:
        if self.within_us and trial.mean(self.metric) is None:
            ticket = f"{self.kind} ticket".strip()
            raise InputError(
                f"target: in {trial.runs:,} runs no {ticket} arrives {Duration(self.within_us)} or "
                "more before the horizon, so none can be on time or late; give a longer horizon"
            )

    def glimpse(self, simulator: Simulator, model: Model, runs: int) -> Work[Trial]:
        """A few runs to the horizon. They start empty, so they flatter a deadline."""
        replicator = simulator.plain_replicator(model, within_us=self.within_us, is_a_trial=True)
        return (yield from simulator.advanced([replicator], min(_GLIMPSE, runs)))[0]

    def settled(self, simulator: Simulator, replicator: Replicator, runs: int) -> Work[Trial]:
        """Makes up to `runs` runs, and stops once they plainly meet the target or miss it."""
        for count in (*_ROUNDS, runs):
            (trial,) = yield from simulator.advanced([replicator], min(count, runs))
            ends = estimate(trial.values[self.metric], _CAUTION).ci95
            if trial.has(runs) or (ends and not ends[0] <= self.at_least <= ends[1]):
                break
        return trial

    def is_met(self, trial: Trial) -> bool:
        """An overloaded line would miss any deadline, if only it ran for longer."""
        return self._is_enough(trial, trial.mean(self.metric))

    def is_surely_met(self, trial: Trial) -> bool:
        """At the low end of the 95% interval."""
        return self._is_enough(trial, min(trial.estimate(self.metric).ci95 or [0]))

    def may_be_met(self, trial: Trial) -> bool:
        return self._is_enough(trial, max(trial.estimate(self.metric).ci95 or [0])) or self.is_met(
            trial
        )

    def _is_enough(self, trial: Trial, reached: float | None) -> bool:
        is_enough = reached is not None and reached >= self.at_least
        return is_enough and not (self.within_us and trial.overloaded)

    def amount(self, value: float) -> str:
        return f"{value:.1%}" if self.within_us else f"{value:,.1f}"

    def phrase(self, amount: str) -> str:
        if self.within_us:
            whose = f" of {self.kind}" * bool(self.kind)
            return f"{amount}{whose} within {Duration(self.within_us)}"
        return f"{amount} deploys a day"

    def words(self, amount: str = "") -> str:
        """For a sentence: "85% of feature tickets within 3 days"."""
        if not self.within_us:
            return self.phrase(amount or self._amount)
        whose = f"{self.kind} tickets".strip()
        return f"{amount or self._amount} of {whose} within {duration_words(self.within_us)}"

    @property
    def _amount(self) -> str:
        return f"{100 * self.at_least:g}%" if self.within_us else f"{self.at_least:g}"

    def __str__(self) -> str:
        return self.phrase(self._amount)


def likely_targets(model: Model) -> list[str]:
    """A deadline and, if the line falls short of its demand, a rate that would nearly meet it."""
    wanted = possible = 0.0
    for start, end, era in spans(model):
        flow, demand = traffic(era), demand_per_us(era)
        weight = (end - start) / model.horizon * DAY * flow.passed_on[-1]
        wanted += weight * demand
        possible += weight * min(demand, *flow.capacity_per_us)
    rate = _SHARE_OF_DEMAND * wanted
    if not max(0.1, possible) < rate < math.inf:
        return [_LIKELY_DEADLINE]
    decimals = 0 if rate >= 10 and math.floor(rate) > possible else 1
    return [_LIKELY_DEADLINE, f"{rate:.{decimals}f} deploys a day"]
