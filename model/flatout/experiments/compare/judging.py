"""One option against the baseline, and whether it truly helps."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from flatout.experiments.bottleneck import bottleneck_of, why_no_more
from flatout.experiments.by_kind import kinds_levels, kinds_sentence
from flatout.experiments.compare.differences import Difference, Finding, difference
from flatout.experiments.levers.crews import hours_added, hours_phrase
from flatout.experiments.levers.demand import makes_own_work, tickets_sent
from flatout.experiments.runs.trials import Setup, Trial
from flatout.log.claims import Claim, Says, listed, worded
from flatout.log.metric_table import COST, FAILURE_RATE, LEAD_TIME, THROUGHPUT, describe
from flatout.log.metrics import counts_unfinished

PLAINLY_MORE = 0.1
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
    kinds: dict[str, Difference]
    """The lead time of each, where there are several."""
    cost_lines: tuple[Difference, ...]
    """Of each station or pool that has a price, where there are several."""
    comparisons: int
    """How many intervals must hold together."""
    name: str
    output: str
    """What counts as shipping more: deploys, unless sizes differ or there are defects."""
    setup: Setup
    hidden_catch: str = ""
    words: str = ""

    @property
    def label(self) -> str:
        """For people. Programs find it by `name`, which may be its settings."""
        return self.words or self.name

    @property
    def opening(self) -> str:
        """Of a sentence about what it does: "With 4 reviewers", "After setting…"."""
        label = self.label.removeprefix("having ")
        is_action = label == self.label and re.match("[a-z]+ing ", label)
        return f"{'After' if is_action else 'With'} {label}"

    def difference(self, metric: str) -> Difference:
        if metric in self.judged:
            return self.judged[metric]
        values = (self.baseline.values[metric], self.trial.values[metric])
        return difference(metric, *values, self.comparisons, self.judged[THROUGHPUT].tolerance)

    def against(self, other: "Option", metric: str, comparisons: int) -> Difference:
        values = (other.trial.values[metric], self.trial.values[metric])
        return difference(metric, *values, comparisons, self.judged[metric].tolerance)

    def against_for_its_hours(self, other: "Option", metric: str, comparisons: int) -> Difference:
        """As `against`, with the other's gain scaled to the hours that this one adds."""
        runs = min(other.trial.runs, self.baseline.runs)
        today, theirs = (each.values[metric][:runs] for each in (self.baseline, other.trial))
        scaled = today + (theirs - today) * self.extra_hours / other.extra_hours
        tolerance = self.judged[metric].tolerance
        found = difference(metric, scaled, self.trial.values[metric], comparisons, tolerance)
        return replace(found, baseline=self.judged[metric].baseline)

    @cached_property
    def extra_hours(self) -> float:
        return hours_added(self.baseline.header.model, self.trial.header.model)

    def gain_per_hour(self, metric: str) -> float:
        gain = self.judged[metric].gain
        # More hours must not make a loss look smaller.
        return gain / self.extra_hours if gain > 0 else gain

    @property
    def price(self) -> str:
        return hours_phrase(self.extra_hours)

    @property
    def weighed(self) -> dict[str, Difference]:
        """What a verdict speaks of. A count of deploys misleads where `output` is not that."""
        left_out = {THROUGHPUT} - {self.output}
        if self.has_makers and self.kinds:  # a lead time over all kinds would follow their mix
            left_out.add(LEAD_TIME)
        return {metric: found for metric, found in self.judged.items() if metric not in left_out}

    @property
    def has_makers(self) -> bool:
        """Whether agents make work of their own, so that what ships is no given."""
        return makes_own_work(self.baseline.header.model)

    @property
    def raises_defects(self) -> bool:
        return FAILURE_RATE in self.judged and self.judged[FAILURE_RATE].finding is Finding.WORSE

    @property
    def cuts_defects(self) -> bool:
        return FAILURE_RATE in self.judged and self.judged[FAILURE_RATE].finding is Finding.BETTER

    @property
    def raises_cost(self) -> bool:
        return COST in self.judged and self.judged[COST].finding is Finding.WORSE

    @cached_property
    def _harms(self) -> list[Difference]:
        """More defects, or a kind that waits plainly longer in a line that kept up."""
        slower = (d for d in self.kinds.values() if d.finding is Finding.WORSE)
        plainly = [d for d in slower if (d.share or 0) > PLAINLY_MORE]
        defects = [self.judged[FAILURE_RATE]] if self.raises_defects else []
        return defects + plainly * (not self.baseline.overloaded)

    @property
    def has_a_catch(self) -> bool:
        return bool(self._harms or self.hidden_catch) or self._starves_others

    @property
    def _starves_others(self) -> bool:
        return self.has_makers and self.trial.overloaded

    @property
    def catch(self) -> str:
        """As a clause."""
        if self._starves_others:
            return "the backlog grows"
        return self._harms[0].phrase(self.setup) if self._harms else self.hidden_catch

    @property
    def ships_more_of_the_same(self) -> bool:
        """Of the work that there is, and not merely more that it brings."""
        if self.judged[self.output].finding is not Finding.BETTER or not self.is_like_for_like:
            return False
        return self.cuts_defects or self._share_more("unfinished") < -_HIDDEN_SHARE

    @property
    def ends_overload(self) -> bool:
        """However little it gains by the horizon, the baseline's waits would grow for ever."""
        is_relieved = self.baseline.overloaded and self.is_like_for_like and not self.hides_work
        return is_relieved and (
            self.has_makers or self.judged[self.output].finding is not Finding.WORSE
        )

    @property
    def hides_work(self) -> bool:
        """Whether its lead time leaves out tickets that the baseline's has to count."""
        return bool(self._hidden_work)

    @property
    def is_like_for_like(self) -> bool:
        return self.trial.is_like(self.baseline)

    @cached_property
    def _hidden_work(self) -> str:
        if self.trial.overloaded:
            state = "still" if self.baseline.overloaded else "now"
            return f"The line is {state} overloaded, so its lead time leaves out a growing backlog."
        if self._share_more("dropped", ("dropped", "deployed")) > _HIDDEN_SHARE:
            return "More tickets are dropped, and its lead time leaves them out."
        if (
            not counts_unfinished(self.trial.header)
            and self._share_more("unfinished") > _HIDDEN_SHARE
        ):
            return "More tickets are unfinished, and its lead time leaves them out."
        if self._has_less_to_do:
            return "Fewer tickets arrive, so the line has less to do."
        return ""

    @property
    def _has_less_to_do(self) -> bool:
        arrivals = self.difference("arrivals_per_day")
        if not arrivals.is_detectable or (arrivals.share or 0) >= -_HIDDEN_SHARE:
            return False
        before, after = self.baseline.header.model, self.trial.header.model
        if before is None or after is None:
            return True
        # A repair that never arises is no loss, and what agents do not start is judged as output.
        if self.has_makers or any(kind.defects for kind in before.kinds):
            return tickets_sent(after) < (1 - _HIDDEN_SHARE) * tickets_sent(before)
        return not self.trial.is_endless

    def _share_more(self, fate: str, among: Sequence[str] = ("arrived",)) -> float:
        runs = min(self.trial.runs, self.baseline.runs)

        def share(trial: Trial) -> float:
            total = sum(trial.values[name][:runs].sum() for name in among)
            return float(trial.values[fate][:runs].sum() / (total or 1))

        return share(self.trial) - share(self.baseline)

    def helps(self, metric: str) -> bool:
        is_time = describe(metric).is_time
        if self.ends_overload and (is_time or (self.has_makers and metric == self.output)):
            return True
        if self.all_judged[metric].finding is not Finding.BETTER:
            return False
        return self.is_like_for_like and not (is_time and self.flaw)

    @cached_property
    def flaw(self) -> str:
        """Why a shorter lead time is no help, if it is none."""
        findings = {each.finding for each in self.kinds.values()}
        flaws = {
            "is not like for like": not self.is_like_for_like,
            "leaves the line overloaded": self.trial.overloaded,
            "hides work": self.hides_work,
            "ships less": self.judged[self.output].finding is Finding.WORSE,
            "only changes the mix of kinds": Finding.WORSE in findings
            and Finding.BETTER not in findings,
        }
        return next((flaw for flaw, applies in flaws.items() if applies), "")

    @property
    def other_gains(self) -> list[Difference]:
        """What it does for one kind, or for defects, at no other's expense."""
        found = [*self.kinds.values(), *(d for m, d in self.weighed.items() if m != COST)]
        if self.flaw or self.hidden_catch or any(d.finding is Finding.WORSE for d in found):
            return []
        return [d for d in found if d.finding is Finding.BETTER and d.metric != self.output]

    def finding(self, metric: str) -> str:
        """In words, with the reason where the figure alone would mislead."""
        found = self.all_judged[metric].finding
        if found is not Finding.BETTER:
            return "ends the overload" if self.helps(metric) else str(found)
        if self.helps(metric):
            return str(found)
        return f"shorter, but {self.flaw}" if self.is_like_for_like else "not like for like"

    def gain_phrase(self, metric: str) -> str:
        found = self.judged[metric]
        if not (self.ends_overload and (metric == LEAD_TIME or self.has_makers)):
            return found.phrase(self.setup) + self.price
        level = describe(metric).phrase(self.trial.mean(metric))
        return f"the backlog stops growing, and {describe(metric).label} is {level}{self.price}"

    @property
    def verdict(self) -> str:
        return worded(self.claims())

    def claims(self, opening: str = "") -> list[Claim]:
        groups: dict[str, list[str]] = {}
        clauses = []
        for metric, found in self.weighed.items():
            if metric == COST and self._cost_phrases:
                clauses += self._cost_phrases
            elif metric == LEAD_TIME and self._trend:
                clauses.append(self._trend)
            elif found.matters or found.finding is Finding.UNDEFINED:
                clauses.append(found.phrase(self.setup))
            else:
                groups.setdefault(_no_news(found), []).append(describe(metric).label)
        for form, labels in groups.items():
            clauses.append(form.format(listed(labels, "or" if "there is no" in form else "and")))
        text = opening + "; ".join(clauses)
        text = text if text[1].isdigit() else text[0].upper() + text[1:]
        hours = [Claim(f"It takes {self.price.removeprefix(', for ')}.")] * bool(self.price)
        return [Claim(f"{text}."), *self.kind_claims(), *hours, *self._caveats()]

    def kind_claims(self) -> list[Claim]:
        if self._trend:
            return [Claim(text) for text in [kinds_levels(self.trial)] if text]
        moved = {kind: found.matters for kind, found in self.kinds.items()}
        slower = tuple(k for k, found in self.kinds.items() if found.finding is Finding.WORSE)
        text = kinds_sentence(
            self.baseline, self.trial, moved, always=LEAD_TIME not in self.weighed
        )
        return [Claim(text, Says.SLOWER if slower else Says.REMARK, slower)] * bool(text)

    @property
    def _trend(self) -> str:
        """A lead time that has settled can exceed one that has only begun to grow."""
        metric, finding = describe(LEAD_TIME), self.judged[LEAD_TIME].finding
        level = metric.text(self.trial.mean(LEAD_TIME))
        if self.ends_overload and finding is not Finding.BETTER:
            return f"{metric.label} stops rising, at {level}"
        if self.trial.overloaded and not self.baseline.overloaded and finding is not Finding.WORSE:
            return f"{metric.label} reaches {level} and keeps rising"
        return ""

    @property
    def _cost_phrases(self) -> list[str]:
        """Line by line, since payroll would hide what agents spend."""
        return [line.phrase(self.setup, briefly=True) for line in self.cost_lines if line.matters]

    def _caveats(self) -> list[Claim]:
        if not self.is_like_for_like:
            other = "It has another horizon or other initial tickets"
            return [Claim(f"{other}, so this is not like for like.")]
        if self.hides_work:
            says = Says.OVERLOADED if self.trial.overloaded else Says.REMARK
            return [*self.why_no_effect(), Claim(self._hidden_work, says, (self.name,))]
        relief = Claim("The line is no longer overloaded.", Says.KEEPS_UP, (self.name,))
        return [relief] if self.baseline.overloaded else self.why_no_effect()

    def why_no_effect(self) -> list[Claim]:
        is_staffing = any(".servers" in path for path in self.settings)
        is_idle = not self.judged[LEAD_TIME].matters and not any(
            each.matters for each in self.kinds.values()
        )
        found = self.judged[self.output]
        if not self.settings or found.finding is not Finding.TOO_SMALL:
            return []
        if not (is_idle or (is_staffing and not self.extra_hours)):
            return []
        limit = bottleneck_of(self.trial)
        text = f"It changes nothing in what ships, because {why_no_more(self.trial)}."
        return [Claim(text, Says.BOTTLENECK, (limit.key,) if limit else ())]

    def costs(self) -> list[Claim]:
        """What a verdict that names this option as the best must go on to say."""
        found = dict(self.weighed)
        if self._trend:
            found.pop(LEAD_TIME, None)
        if dearer := [line for line in self.cost_lines if line.finding is Finding.WORSE]:
            del found[COST]
        worse = [d.phrase(self.setup) for d in found.values() if d.finding is Finding.WORSE]
        dearer.sort(key=lambda line: line.gain)
        worse += [line.phrase(self.setup, briefly=True) for line in dearer]
        worse += filter(None, [self.hidden_catch])
        in_return = [Claim(f"In return, {listed(worse)}.")] if worse else []
        short = Claim(
            "It is not enough to stop the backlog growing.", Says.OVERLOADED, (self.name,)
        )
        return [*self.kind_claims(), *in_return, *[short] * self.trial.overloaded]

    @cached_property
    def all_judged(self) -> dict[str, Difference]:
        parts = (*self.kinds.values(), *self.cost_lines)
        return self.judged | {each.metric: each for each in parts}

    def to_data(self, metrics: Sequence[str]) -> dict[str, Any]:
        return {
            "option": self.option,
            "name": self.name,
            "settings": self.settings,
            "verdict": self.verdict,
            "findings": {name: str(found.finding) for name, found in self.all_judged.items()},
            "extra_hours_per_week": self.extra_hours,
            "difference": {name: self.difference(name).to_data() for name in metrics},
        } | self.trial.to_data(metrics)

    def rows(self) -> list[dict[str, Any]]:
        return [
            {
                "option": self.name,
                "metric": name,
                "baseline": found.baseline,
                "value": self.trial.mean(name) if name in self.trial.values else None,
                "difference": found.mean,
                "ci95_low": found.ci95 and found.ci95[0],
                "ci95_high": found.ci95 and found.ci95[1],
                "finding": str(found.finding),
                "overloaded": self.trial.overloaded,
            }
            for name, found in self.all_judged.items()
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
