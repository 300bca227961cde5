"""Which of some options helps most, from their runs on the same seeds as a baseline's."""

import heapq
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from flatout.experiments.answers import Answer, Provenance, Table, interval, slow_to_settle
from flatout.experiments.by_kind import kinds_in, of_kind
from flatout.experiments.compare.differences import Difference, Finding, difference
from flatout.experiments.compare.judging import PLAINLY_MORE, Option
from flatout.experiments.compare.options import (
    Variant,
)
from flatout.experiments.levers.demand import makes_own_work
from flatout.experiments.runs.trials import Setup, Trial
from flatout.log.claims import Claim, Says, listed
from flatout.log.metric_table import (
    COST,
    FAILURE_RATE,
    LEAD_TIME,
    SOUND_WORK,
    THROUGHPUT,
    describe,
    output_of,
)

PAIRED = (
    "Every option is run on the same seeds as the baseline, and the differences are taken seed by "
    "seed. The intervals are Student's t, widened so that all hold together 95% of the time "
    "(Bonferroni). A difference whose whole interval is within ±{:g}% is too small to matter."
)


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Answer):
    setup: Setup
    baseline: Trial
    options: tuple[Option, ...]
    tolerance: float
    _weighs_hours: bool = False
    """Whether those that add people's hours rank by what they gain for each hour."""
    _is_held: bool = True
    _remarks: tuple[Claim, ...] = ()

    @cached_property
    def goal(self) -> str:
        """A line that keeps up ships what arrives whatever is changed, so there speed decides."""
        output = self.options[0].output if self.options else THROUGHPUT
        if self.baseline.is_endless or makes_own_work(self.baseline.header.model):
            return output
        if self.baseline.overloaded:
            # Just past capacity there is little more to ship, and what hurts is the wait.
            relieving = (o for o in self.options if o.ends_overload and not o.has_a_catch)
            gains = [o.judged[output].share for o in relieving]
            return LEAD_TIME if gains and not _any_is_plain(gains) else output
        # It may keep up in the long run, and yet not work off its pile before the horizon.
        gains = [o.judged[output].share for o in self.options if o.ships_more_of_the_same]
        if _any_is_plain(gains):
            return output
        return output if gains and not any(o.helps(LEAD_TIME) for o in self.options) else LEAD_TIME

    @cached_property
    def _shipping_all(self) -> list[Option]:
        """Once settled, those that end an overload all ship what arrives, so speed decides."""
        goal = self.goal
        found = [
            o for o in self.options if o.ends_overload and o.trial.is_settled and not o.has_makers
        ]
        found.sort(key=lambda option: (option.has_a_catch, -option.judged[goal].gain))
        level = [o for o in found if not o.against(found[0], goal, o.comparisons).matters]
        return level * (goal != LEAD_TIME)

    @cached_property
    def ranked(self) -> list[Option]:
        """Those that help come first, without a catch before with one, and then by their gain."""
        goal = self.goal

        def rank(option: Option) -> tuple[int, float, float]:
            is_level = option in self._shipping_all
            gain = (self._shipping_all[0] if is_level else option).judged[goal].gain
            lead_time = (option.trial.mean(LEAD_TIME) or 0) * is_level
            return option.has_a_catch if option.helps(goal) else 2, -gain, lead_time

        paid = [o for o in self.options if self._weighs_hours and o.helps(goal) and o.extra_hours]
        paid.sort(key=lambda option: (option.has_a_catch, -option.gain_per_hour(goal)))
        rest = sorted((option for option in self.options if option not in paid), key=rank)
        return list(heapq.merge(rest, paid, key=rank))

    @cached_property
    def best(self) -> Option | None:
        return next((option for option in self.ranked[:1] if option.helps(self.goal)), None)

    def lead_of(self, first: Option, second: Option, comparisons: int = 0) -> Difference:
        """How far `first` is ahead of `second` on the goal, for the same hours if both add some."""
        count, goal = comparisons or first.comparisons, self.goal
        gain = first.judged[goal].gain > 0 and second.judged[goal].gain > 0
        if self._weighs_hours and gain and first.extra_hours and second.extra_hours:
            return first.against_for_its_hours(second, goal, count)
        are_level = first in self._shipping_all and second in self._shipping_all
        return first.against(second, LEAD_TIME if are_level else goal, count)

    @property
    def rivals(self) -> list[Option]:
        """The options that help, and that the best is not ahead of by enough to tell or matter."""
        if (best := self.best) is None:
            return []
        alike = [o for o in self.ranked[1:] if o.has_a_catch == best.has_a_catch]
        return [o for o in alike if o.helps(self.goal) and not self.lead_of(best, o).matters]

    @property
    def _doubts(self) -> list[Option]:
        """The options that seem to gain more than the best, but vary too much to be shown to."""
        goal = self.goal
        least = self.best.judged[goal].gain if self.best else -math.inf
        unsure = (o for o in self.ranked if o.judged[goal].finding is Finding.UNDETECTABLE)
        doubts = (o for o in unsure if o.judged[goal].gain > least and not o.has_a_catch)
        return [option for option in doubts if not option.helps(goal)]

    def claims(self) -> list[Claim]:
        if len(self.options) == 1:
            (only,) = self.options
            return [*only.claims(f"{only.opening}, "), *self._settling(only), *self._remarks]
        found = self._winner("{} helps most") or [self._no_winner(), *self._other_gains()]
        return [*found, *self._cheaper(), *self._remarks]

    def _winner(self, form: str) -> list[Claim]:
        if (best := self.best) is None:
            return []
        text = f"{form.format(best.label)}: {best.gain_phrase(self.goal)}."
        if re.match("[a-z]+ [a-z0-9]", best.label):  # words, and not a path or a file
            text = text[0].upper() + text[1:]
        claims = [Claim(text, Says.BEST, (best.name,))]
        if rivals := self.rivals:
            text = f"It is tied with {listed([option.label for option in rivals])}."
            claims.append(Claim(text, Says.TIED, tuple(option.name for option in rivals)))
        if doubts := self._doubts:
            which = listed([option.label for option in doubts], "or")
            text = f"There may be more to gain from {which}: more runs would tell."
            claims.append(Claim(text, Says.UNPROVEN, tuple(option.name for option in doubts)))
        return [*claims, *best.costs(), *self._passed_over(best)[:1], *self._settling(best)]

    def _settling(self, option: Option) -> list[Claim]:
        with_it = slow_to_settle(option.trial, option.opening)
        return with_it or slow_to_settle(self.baseline, "As modelled")

    def _passed_over(self, best: Option) -> list[Claim]:
        """The options that a reader of the table would take for better than the best."""
        goal, claims, rivals = self.goal, [], self.rivals
        for other in self.ranked:
            found = other.judged[goal]
            is_ahead = found.finding is Finding.BETTER and found.gain > best.judged[goal].gain
            are_level = {best, other} <= {*self._shipping_all}
            waits = [each.trial.mean(LEAD_TIME) or 0 for each in (other, best)]
            # A gain that only skips work or reorders it is no recommendation.
            if other in rivals or other.hidden_catch:
                continue
            if are_level and waits[0] > waits[1]:
                theirs, ours = describe(LEAD_TIME).phrases(*waits)
                text = f"The backlog stops growing with {other.label} too, but p85 lead time is "
                text += f"then {theirs}, against {ours}."
            elif are_level or not is_ahead:
                continue
            elif not other.helps(goal):
                text = f"The figure for {other.label} is better still, but it {other.flaw}."
            elif other.has_a_catch > best.has_a_catch:
                text = f"There is more to gain from {other.label}, but {other.catch}."
            else:
                text = f"There is more to gain from {other.label}{other.price}."
            claims.append(Claim(text))
        return claims

    def _other_gains(self) -> list[Claim]:
        """So that "no option helps" is not said of one that helps a kind, and hurts none."""
        gains = [(found, option) for option in self.options for found in option.other_gains]
        gains = [each for each in gains if each[0].metric != self.goal and each[1] is not self.best]
        if not gains:
            return []
        found, option = max(gains, key=lambda pair: abs(pair[0].share or 0))
        return [Claim(f"{option.opening}, though, {found.phrase(self.setup)}{option.price}.")]

    def _cheaper(self) -> list[Claim]:
        if (best := self.best) is None or not best.raises_cost:
            return []
        free = (o for o in self.ranked if o.helps(self.goal) and not (o.raises_cost or o.catch))
        if (other := next(free, None)) is None:
            return []
        gain = other.gain_phrase(self.goal)
        return [Claim(f"{other.opening}, which adds no cost that the model counts, {gain}.")]

    def _no_winner(self) -> Claim:
        findings = {option.judged[self.goal].finding for option in self.options}
        label, says = describe(self.goal).label, Says.NOTHING_HELPS
        better = [o for o in self.options if o.judged[self.goal].finding is Finding.BETTER]
        if findings == {Finding.TOO_SMALL}:
            text = f"No option helps: every difference in {label} is too small to matter."
        elif any(not option.is_like_for_like for option in better):
            text = f"No option improves {label} like for like."
        elif better:
            text = f"No option truly improves {label}: {better[0].label} {better[0].flaw}."
        elif findings & {Finding.UNDETECTABLE, Finding.UNDEFINED}:
            text = f"No option is shown to help: there is no detectable gain in {label}."
            says = Says.UNPROVEN
        else:
            text = f"No option improves {label}."
        return Claim(text, says)

    def tables(self) -> list[Table]:
        heads, rows = ["Option"], [["Baseline"], *([option.label] for option in self.options)]
        for name in self.options[0].weighed:
            metric, changes = describe(name), [option.judged[name] for option in self.options]
            means = [each.mean(name) for each in (self.baseline, *(o.trial for o in self.options))]
            ends = [end for change in changes for end in change.ci95 or ()]
            spans = ["", *(interval(metric, each.ci95, ends, is_change=True) for each in changes)]
            heads += [metric.column_over(self.setup.measured), "Difference of the means, 95%"]
            for row, mean, span in zip(rows, means, spans, strict=True):
                row.extend([metric.text(mean, means), span])
        return [Table("The options", heads, rows), *self._parts()]

    def _parts(self, options: Sequence[Option] = ()) -> list[Table]:
        """Lead time by kind, and cost by line, where there are several."""
        options, first = options or self.options, self.options[0]
        tables = []
        for name, parts in (("By kind", first.kinds.values()), ("By line", first.cost_lines)):
            metrics = [describe(part.metric) for part in parts]
            trials = {"Baseline": self.baseline} | {o.label: o.trial for o in options}
            means = [
                [t.mean(m.name) if m.name in t.values else None for m in metrics]
                for t in trials.values()
            ]
            among = [mean for row in means for mean in row]
            rows = [
                [label, *(m.text(mean, among) for m, mean in zip(metrics, row, strict=True))]
                for label, row in zip(trials, means, strict=True)
            ]
            heads = [name, *(each.column_over(self.setup.measured) for each in metrics)]
            tables += [Table(name, heads, rows)] * bool(metrics)
        return tables

    def notes(self) -> list[str]:
        verdicts = [f"{o.label}: {o.verdict}" for o in self.options if len(self.options) > 1]
        return verdicts + self._meanings

    @property
    def _meanings(self) -> list[str]:
        """The settings behind each name."""
        texts = {o.name: ",".join(map("=".join, o.settings.items())) for o in self.options}
        return [f"{name} is {text}" for name, text in texts.items() if text and "=" not in name]

    def provenance(self) -> Provenance:
        texts = [each.option for each in self.options]
        return Provenance(
            "compare",
            {"options": texts, "tolerance": self.tolerance, "hold": self._is_held},
            "Which option helps?" if len(texts) > 1 else "Does this option help?",
            PAIRED.format(100 * self.tolerance),
            [(o.name, o.trial.model) for o in self.options if o.trial.header.model],
        )

    def to_data(self) -> dict[str, Any]:
        """As `flatout compare --json` prints it."""
        shared = [
            name
            for name in self.baseline.values
            if all(name in option.trial.values for option in self.options)
        ]
        return self._common_data() | {
            "tolerance": self.tolerance,
            "goal": self.goal,
            "baseline": self.baseline.to_data(shared),
            "options": [option.to_data(shared) for option in self.options],
        }

    def rows(self) -> list[dict[str, Any]]:
        return [row for option in self.options for row in option.rows()]


def _any_is_plain(shares: Sequence[float | None]) -> bool:
    return any(share is None or share > PLAINLY_MORE for share in shares)


def judge(
    setup: Setup,
    baseline: Trial,
    options: Sequence[tuple[Variant, Trial]],
    tolerance: float,
    among: int = 0,
    *,
    weighs_hours: bool = False,
) -> Comparison:
    """Every interval that a verdict rests on is widened, so that all hold together (Bonferroni)."""
    trials = [baseline, *(trial for _, trial in options)]
    output = output_of(each.header.model for each in trials)
    has_defects = output == SOUND_WORK
    metrics = [*dict.fromkeys([THROUGHPUT, output]), LEAD_TIME]
    is_priced = any(trial.mean(COST) is not None for trial in trials)
    metrics += [FAILURE_RATE] * has_defects + [COST] * is_priced
    kinds = kinds_in(trials)
    lines = [*dict.fromkeys(n for t in trials for n in t.values if n.endswith(f".{COST}"))]
    lines = [n for n in lines if any(n in t.values and t.mean(n) for t in trials)]
    lines = lines * (len(lines) > 1)
    count = max(len(options), among) * (len(metrics) + len(kinds) + len(lines))

    def judged(trial: Trial, name: str, tolerance: float = tolerance) -> Difference:
        before, after = (t.values.get(name, np.zeros(t.runs)) for t in (baseline, trial))
        if name in (FAILURE_RATE, COST):  # undefined in a model that has none
            before, after = np.nan_to_num(before), np.nan_to_num(after)
        return difference(name, before, after, count, tolerance)

    def option(each: Variant, trial: Trial) -> Option:
        found = {name: judged(trial, name) for name in metrics}
        by_kind = {kind: judged(trial, of_kind(kind)) for kind in kinds}
        by_line = tuple(judged(trial, name) for name in lines)
        if any(line.matters for line in by_line):  # then the sum is not too small to matter
            found[COST] = judged(trial, COST, 0)
        rest = (by_kind, by_line, count, each.name, output, setup, each.catch, each.words)
        return Option(each.text, each.settings, trial, baseline, found, *rest)

    judged_options = tuple(option(*each) for each in options)
    return Comparison(setup, baseline, judged_options, tolerance, weighs_hours)
