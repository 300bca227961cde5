"""A baseline and some options, run on the same seeds."""

import math
import os
import re
from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from flatout.engines.running import Progress
from flatout.engines.runtime import DEFAULT_SEED
from flatout.experiments.answers import Answer, Provenance, Table, interval
from flatout.experiments.compare.differences import Difference, Finding, check_tolerance, difference
from flatout.experiments.compare.judging import Option
from flatout.experiments.compare.options import (
    OptionSource,
    Variant,
    option_text,
    read_options,
    self_contained,
)
from flatout.experiments.compare.program_trials import program_trials
from flatout.experiments.levers.moves import moves_of
from flatout.experiments.levers.overrides import held, overridden
from flatout.experiments.registry import DEFAULT_TOLERANCE, HOLD_IT, Offer
from flatout.experiments.runs.programs import Program
from flatout.experiments.runs.replicator import DEFAULT_RUNS
from flatout.experiments.runs.trials import Setup, Simulator, Trial, Work
from flatout.log.claims import Claim, Says, listed
from flatout.log.metric_table import (
    COST,
    FAILURE_RATE,
    LEAD_TIME,
    SOUND_WORK,
    THROUGHPUT,
    WORK,
    describe,
)
from flatout.spec.examples import DEFAULT
from flatout.spec.loading import ModelSource, load
from flatout.spec.model import Model
from flatout.spec.network import pools_of

PAIRED = (
    "Every option is run on the same seeds as the baseline, and the differences are taken seed by "
    "seed. The intervals are Student's t, widened so that all hold together 95% of the time "
    "(Bonferroni). A difference whose whole interval is within ±{:g}% is too small to matter."
)
_PLAINLY_MORE = 0.1
_FIRST_OPTIONS = 3
_MOST_SUGGESTIONS = 24


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Answer):
    setup: Setup
    baseline: Trial
    options: tuple[Option, ...]
    tolerance: float
    _is_held: bool = False
    _remarks: tuple[Claim, ...] = ()

    @cached_property
    def goal(self) -> str:
        """A line that keeps up ships what arrives whatever is changed, so there speed decides."""
        output = self.options[0].output if self.options else THROUGHPUT
        if self.baseline.overloaded or self.baseline.model.arrivals.backlog:
            return output
        # It may keep up in the long run, and yet not work off its pile before the horizon.
        gains = [o.judged[output].share for o in self.options if o.clears_waiting_work]
        if any(share is None or share > _PLAINLY_MORE for share in gains):
            return output
        return output if gains and not any(o.helps(LEAD_TIME) for o in self.options) else LEAD_TIME

    @property
    def ranked(self) -> list[Option]:
        """Those that help come first, without a catch before with one, and then by their gain."""
        goal = self.goal

        def rank(option: Option) -> tuple[int, float]:
            return option.has_a_catch if option.helps(goal) else 2, -option.judged[goal].gain

        return sorted(self.options, key=rank)

    @cached_property
    def best(self) -> Option | None:
        return next((option for option in self.ranked[:1] if option.helps(self.goal)), None)

    def lead_of(self, first: Option, second: Option) -> Difference:
        """How far `first` is ahead of `second` on the goal."""
        return first.against(second, self.goal, first.comparisons)

    @property
    def rivals(self) -> list[Option]:
        """The options that help, and that the best is not ahead of by enough to tell or matter."""
        if (best := self.best) is None:
            return []
        alike = [o for o in self.ranked[1:] if o.has_a_catch == best.has_a_catch]
        helping = [o for o in alike if o.helps(self.goal)]
        return [o for o in helping if self.lead_of(best, o).finding is not Finding.BETTER]

    @property
    def _doubts(self) -> list[Option]:
        """The options that seem to gain more than the best, but vary too much to be shown to."""
        goal = self.goal
        least = self.best.judged[goal].gain if self.best else -math.inf
        unsure = (o for o in self.ranked if o.judged[goal].finding is Finding.UNDETECTABLE)
        return [o for o in unsure if o.judged[goal].gain > least and not o.has_a_catch]

    def claims(self) -> list[Claim]:
        paths = {path: "" for option in self.options for path in option.settings}
        ended = [overridden(self.setup.model, each.settings, HOLD_IT) for each in self.options]
        cut_short = {path: "" for found in ended for claim in found for path in claim.about}
        warning = overridden(self.setup.model, {p: "" for p in paths if p in cut_short}, HOLD_IT)
        warning += self._remarks
        if len(self.options) == 1:
            return [*self.options[0].claims(), *warning]
        return [*(self._winner("{} helps most") or [self._no_winner()]), *self._cheaper(), *warning]

    def _winner(self, form: str) -> list[Claim]:
        if (best := self.best) is None:
            return []
        gain = best.judged[self.goal]
        text = f"{form.format(best.name)}: {gain.phrase(self.setup)}."
        if re.match("[a-z]+ [a-z0-9]", best.name):  # words, and not a path or a file
            text = text[0].upper() + text[1:]
        claims = [Claim(text, Says.BEST, (best.name,))]
        if names := [option.name for option in self.rivals]:
            claims.append(Claim(f"It is tied with {listed(names)}.", Says.TIED, tuple(names)))
        if names := [option.name for option in self._doubts]:
            text = f"There may be more to gain from {listed(names, 'or')}: more runs would tell."
            claims.append(Claim(text, Says.UNPROVEN, tuple(names)))
        return [*claims, *best.costs(), *self._passed_over(best)[:1]]

    def _passed_over(self, best: Option) -> list[Claim]:
        """The options that a reader of the table would take for better than the best."""
        goal, claims = self.goal, []
        for other in self.ranked:
            found = other.judged[goal]
            if found.finding is Finding.BETTER and found.gain > best.judged[goal].gain:
                text = (
                    f"There is more to gain from {other.name}, but {other.catch}."
                    if other.helps(goal)
                    else f"The figure for {other.name} is better still, but it {other.flaw}."
                )
                claims.append(Claim(text))
        return claims

    def _cheaper(self) -> list[Claim]:
        if (best := self.best) is None or not best.raises_cost:
            return []
        free = (o for o in self.ranked if o.helps(self.goal) and not (o.raises_cost or o.catch))
        if (other := next(free, None)) is None:
            return []
        gain = other.judged[self.goal].phrase(self.setup)
        return [Claim(f"With {other.name}, which adds no cost that the model counts, {gain}.")]

    def _no_winner(self) -> Claim:
        findings = {option.judged[self.goal].finding for option in self.options}
        label, says = describe(self.goal).label, Says.NOTHING_HELPS
        better = [o for o in self.options if o.judged[self.goal].finding is Finding.BETTER]
        if findings == {Finding.TOO_SMALL}:
            text = f"No option helps: every difference in {label} is too small to matter."
        elif any(not option.is_like_for_like for option in better):
            text = f"No option improves {label} like for like."
        elif better:
            text = f"No option improves {label} without hiding work or shipping less."
        elif findings & {Finding.UNDETECTABLE, Finding.UNDEFINED}:
            text = f"No option is shown to help: there is no detectable gain in {label}."
            says = Says.UNPROVEN
        else:
            text = f"No option improves {label}."
        return Claim(text, says)

    def tables(self) -> list[Table]:
        heads, rows = ["Option"], [["Baseline"], *([option.name] for option in self.options)]
        for name in self.options[0].weighed:
            metric, changes = describe(name), [option.judged[name] for option in self.options]
            means = [each.mean(name) for each in (self.baseline, *(o.trial for o in self.options))]
            ends = [end for change in changes for end in change.ci95 or ()]
            spans = ["", *(interval(metric, each.ci95, ends, is_change=True) for each in changes)]
            heads += [metric.column_over(self.setup.measured), "Difference of the means, 95%"]
            for row, mean, span in zip(rows, means, spans, strict=True):
                row.extend([metric.text(mean, means), span])
        return [Table("The options", heads, rows)]

    def notes(self) -> list[str]:
        verdicts = [f"{o.name}: {o.verdict}" for o in self.options if len(self.options) > 1]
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
            [(each.name, each.trial.model) for each in self.options],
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


def compare(
    model: ModelSource | Program | Mapping[str, Program] = DEFAULT,
    options: Sequence[OptionSource] | Mapping[str, Program] = (),
    *,
    runs: int | None = None,
    seed: int = DEFAULT_SEED,
    engine: str | None = None,
    warmup: str = "0",
    tolerance: float = DEFAULT_TOLERANCE,
    hold: bool = False,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> Comparison:
    """Runs the model and up to six options on the same seeds, and judges the paired differences.

    An option is one or more settings, such as "review.servers=2,code.servers=4", or another model
    or its file. It may have a name: "Hire: review.servers=5". A difference whose whole interval
    lies within `tolerance` of the baseline is too small to matter. With `hold`, a setting lasts
    through the model's own changes.

    It also takes functions from a seed to a log, by name and with the baseline first.
    """
    has_programs = isinstance(model, Mapping) and any(map(callable, model.values()))
    if callable(model) or has_programs or isinstance(options, Mapping):
        check_tolerance(tolerance)
        setup, baseline, trials, remarks = program_trials(
            model,
            options,
            runs=runs,
            seed=seed,
            engine=engine,
            warmup=warmup,
            executor=executor,
            progress=progress,
        )
        return replace(judge(setup, baseline, trials, tolerance), _remarks=remarks)
    simulator = Simulator(seed=seed, engine=engine, warmup=warmup, executor=executor)
    texts = self_contained([options] if isinstance(options, str | os.PathLike) else options)
    work = comparing(simulator, load(model), texts, runs=runs, tolerance=tolerance, hold=hold)
    return simulator.finish(work, progress)


def comparing(
    simulator: Simulator,
    model: Model,
    options: Sequence[str],
    *,
    runs: int | None = None,
    tolerance: float = DEFAULT_TOLERANCE,
    hold: bool = False,
) -> Work[Comparison]:
    variants = read_options(model, list(options), hold=hold)
    setup = simulator.setup(model, runs, DEFAULT_RUNS)
    check_tolerance(tolerance)
    simulator.expect(setup.runs * (1 + len(variants)))
    baseline, *trials = yield from simulator.trials(
        [model, *(v.model for v in variants)], setup.runs
    )
    found = judge(setup, baseline, list(zip(variants, trials, strict=True)), tolerance)
    return replace(found, _is_held=hold)


def judge(
    setup: Setup,
    baseline: Trial,
    options: Sequence[tuple[Variant, Trial]],
    tolerance: float,
    among: int = 0,
) -> Comparison:
    """Every interval that a verdict rests on is widened, so that all hold together (Bonferroni)."""
    trials = [baseline, *(trial for _, trial in options)]
    sizes = {size for t in trials for size in [kind.size for kind in t.model.kinds] or [1.0]}
    has_defects = any(kind.defects for t in trials for kind in t.model.kinds)
    output = SOUND_WORK if has_defects else WORK if len(sizes) > 1 else THROUGHPUT
    output = output if output in baseline.values else THROUGHPUT
    metrics = [*dict.fromkeys([THROUGHPUT, output]), LEAD_TIME]
    metrics += [FAILURE_RATE] * has_defects + [COST] * (baseline.mean(COST) is not None)
    count = max(len(options), among) * len(metrics)

    def judged(trial: Trial, name: str) -> Difference:
        before, after = baseline.values[name], trial.values[name]
        if name == FAILURE_RATE:  # undefined in a model that has no defects
            before, after = np.nan_to_num(before), np.nan_to_num(after)
        return difference(name, before, after, count, tolerance)

    def option(each: Variant, trial: Trial) -> Option:
        found = {name: judged(trial, name) for name in metrics}
        rest = (count, each.name, output, setup, each.catch)
        return Option(each.text, each.settings, trial, baseline, found, *rest)

    return Comparison(setup, baseline, tuple(option(*each) for each in options), tolerance)


def offers(model: Model) -> dict[str, Offer]:
    """Staff and rework first, because a team can seldom just decide to be quicker."""
    moves = sorted(moves_of(model), key=lambda move: (bool(move.catch), move.key.endswith(".mean")))
    changes = {move.label: move.settings for move in moves[: _MOST_SUGGESTIONS - 1]}
    servers = sum(each.servers for each in pools_of(model) if each.servers != "unlimited")
    if limit := model.wip_limit // 2 if model.wip_limit else 2 * servers:
        changes[f"a WIP limit of {limit}"] = held(model, {"wip_limit": str(limit)})
    choices = {option_text(name, settings): name for name, settings in changes.items()}
    return {"options": Offer(choices, list(choices)[:_FIRST_OPTIONS])}
