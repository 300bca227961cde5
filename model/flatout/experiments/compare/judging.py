"""One option against the baseline, and whether it truly helps."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from flatout.experiments.compare.differences import Difference, Finding, difference
from flatout.experiments.runs.trials import Setup, Trial
from flatout.log.claims import Claim, Says, listed, worded
from flatout.log.metric_table import COST, FAILURE_RATE, LEAD_TIME, THROUGHPUT, describe

_HIDDEN_SHARE = 0.01


@dataclass(frozen=True, eq=False)
class Option:
    """One option against the baseline."""

    option: str
    """As it was written."""
    settings: dict[str, str]
    """Empty for a model of its own."""
    trial: Trial
    baseline: Trial
    judged: dict[str, Difference]
    """Throughput, `output`, lead time and, where the model has them, defects and cost."""
    comparisons: int
    """How many intervals must hold together."""
    name: str
    output: str
    """What counts as shipping more: deploys, unless sizes differ or there are defects."""
    setup: Setup
    hidden_catch: str = ""

    def difference(self, metric: str) -> Difference:
        if metric in self.judged:
            return self.judged[metric]
        values = (self.baseline.values[metric], self.trial.values[metric])
        return difference(metric, *values, self.comparisons, self.judged[THROUGHPUT].tolerance)

    def against(self, other: "Option", metric: str, comparisons: int) -> Difference:
        values = (other.trial.values[metric], self.trial.values[metric])
        return difference(metric, *values, comparisons, self.judged[metric].tolerance)

    @property
    def weighed(self) -> dict[str, Difference]:
        """What a verdict speaks of. A count of deploys misleads where `output` is not that."""
        return {m: d for m, d in self.judged.items() if m != THROUGHPUT or m == self.output}

    @property
    def raises_defects(self) -> bool:
        return FAILURE_RATE in self.judged and self.judged[FAILURE_RATE].finding is Finding.WORSE

    @property
    def cuts_defects(self) -> bool:
        return FAILURE_RATE in self.judged and self.judged[FAILURE_RATE].finding is Finding.BETTER

    @property
    def raises_cost(self) -> bool:
        return COST in self.judged and self.judged[COST].finding is Finding.WORSE

    @property
    def has_a_catch(self) -> bool:
        return self.raises_defects or bool(self.hidden_catch)

    @property
    def catch(self) -> str:
        """As a clause."""
        if self.raises_defects:
            return self.judged[FAILURE_RATE].phrase(self.setup)
        return self.hidden_catch

    @property
    def clears_waiting_work(self) -> bool:
        """Whether it ships more of the work that there is, and not merely more that it brings."""
        if self.judged[self.output].finding is not Finding.BETTER or not self.is_like_for_like:
            return False
        return self._share_more("unfinished") < -_HIDDEN_SHARE

    @property
    def hides_work(self) -> bool:
        """Whether its lead time leaves out tickets that the baseline's has to count."""
        return bool(self._hidden_work)

    @property
    def is_like_for_like(self) -> bool:
        """A run of another length, or from another start, differs for that reason alone."""
        before, after = self.baseline.model, self.trial.model
        return (before.horizon, before.initial) == (after.horizon, after.initial)

    @cached_property
    def _hidden_work(self) -> str:
        if self.trial.overloaded:
            state = "still" if self.baseline.overloaded else "now"
            return f"The line is {state} overloaded, so its lead time leaves out a growing backlog."
        for fate in ("dropped", "unfinished"):
            if self._share_more(fate) > _HIDDEN_SHARE:
                return f"More tickets are {fate}, and its lead time leaves them out."
        arrivals = self.difference("arrivals_per_day")
        is_fewer = arrivals.is_detectable and (arrivals.share or 0) < -_HIDDEN_SHARE
        if is_fewer and not self.trial.model.arrivals.backlog:
            return "Fewer tickets arrive, and its lead time leaves out those that never do."
        return ""

    def _share_more(self, fate: str) -> float:
        runs = min(self.trial.runs, self.baseline.runs)
        after, before = (
            float(each.values[fate][:runs].sum() / (each.values["arrived"][:runs].sum() or 1))
            for each in (self.trial, self.baseline)
        )
        return after - before

    def helps(self, metric: str) -> bool:
        if self.judged[metric].finding is not Finding.BETTER or not self.is_like_for_like:
            return False
        costs_deploys = self.judged[self.output].finding is Finding.WORSE
        return metric != LEAD_TIME or not (self.hides_work or costs_deploys)

    @property
    def verdict(self) -> str:
        return worded(self.claims())

    def claims(self) -> list[Claim]:
        groups: dict[str, list[str]] = {}
        clauses = []
        for metric, found in self.weighed.items():
            if found.finding in (Finding.BETTER, Finding.WORSE, Finding.UNDEFINED):
                clauses.append(found.phrase(self.setup))
            else:
                groups.setdefault(_no_news(found), []).append(describe(metric).label)
        for form, labels in groups.items():
            clauses.append(form.format(listed(labels, "or" if "there is no" in form else "and")))
        text = "; ".join(clauses)
        opening = text if text[1].isdigit() else text[0].upper() + text[1:]
        return [Claim(f"{opening}."), *self._caveats()]

    def _caveats(self) -> list[Claim]:
        if not self.is_like_for_like:
            other = "It has another horizon or other initial tickets"
            return [Claim(f"{other}, so this is not like for like.")]
        if self.hides_work:
            says = Says.OVERLOADED if self.trial.overloaded else Says.REMARK
            return [Claim(self._hidden_work, says, (self.name,))]
        relief = Claim("The line is no longer overloaded.", Says.KEEPS_UP, (self.name,))
        return [relief] * self.baseline.overloaded

    def costs(self) -> list[Claim]:
        """What a verdict that names this option as the best must go on to say."""
        worse = [d.phrase(self.setup) for d in self.weighed.values() if d.finding is Finding.WORSE]
        short = Claim(
            "It is not enough to stop the backlog growing.", Says.OVERLOADED, (self.name,)
        )
        worse += filter(None, [self.hidden_catch])
        in_return = [Claim(f"In return, {listed(worse)}.")] if worse else []
        return in_return + [short] * self.trial.overloaded

    def finding(self, metric: str) -> str:
        """In words, with the catch if a better figure is no help."""
        found = self.judged[metric].finding
        if found is not Finding.BETTER or self.helps(metric):
            return str(found)
        return f"shorter, but {self.flaw}" if self.is_like_for_like else "not like for like"

    @property
    def flaw(self) -> str:
        """Why a better figure is no help."""
        if not self.is_like_for_like:
            return "is not like for like"
        return "hides work" if self.hides_work else "ships less"

    def to_data(self, metrics: Sequence[str]) -> dict[str, Any]:
        return {
            "option": self.option,
            "name": self.name,
            "settings": self.settings,
            "verdict": self.verdict,
            "findings": {name: str(found.finding) for name, found in self.judged.items()},
            "difference": {name: self.difference(name).to_data() for name in metrics},
        } | self.trial.to_data(metrics)

    def rows(self) -> list[dict[str, Any]]:
        return [
            {
                "option": self.name,
                "metric": name,
                "baseline": found.baseline,
                "value": self.trial.mean(name),
                "difference": found.mean,
                "ci95_low": found.ci95 and found.ci95[0],
                "ci95_high": found.ci95 and found.ci95[1],
                "finding": str(found.finding),
                "overloaded": self.trial.overloaded,
            }
            for name, found in self.judged.items()
        ]


def _no_news(found: Difference) -> str:
    if found.ci95 == (0, 0):
        return "there is no difference in {}"
    if found.finding is Finding.UNDETECTABLE:
        return "there is no detectable difference in {}"
    bound = f"too small to matter (within ±{100 * found.tolerance:g}%)"
    if found.is_detectable:
        return f"the difference in {{}} is {bound}"
    return f"there is no detectable difference in {{}}, and any is {bound}"
