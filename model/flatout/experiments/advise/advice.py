"""Which single change helps most; or, given a target, which staffing meets it."""

import math
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Any, overload

from flatout.engines.running import Progress
from flatout.engines.runtime import DEFAULT_SEED
from flatout.errors import InputError
from flatout.experiments.advise.delays import Delays, delays_of
from flatout.experiments.advise.ranking import ranking, undecided
from flatout.experiments.advise.staffing import Staffing
from flatout.experiments.advise.staffing_search import StaffingSearch
from flatout.experiments.advise.wip_limit import WipAdvice, WipSearch
from flatout.experiments.answers import OF_THE_MEAN, Answer, Provenance, Table, interval
from flatout.experiments.bottleneck import why_no_more
from flatout.experiments.compare.comparison import PAIRED, Comparison
from flatout.experiments.compare.differences import Finding, check_tolerance
from flatout.experiments.compare.judging import Option
from flatout.experiments.levers.demand import makes_own_work
from flatout.experiments.levers.moves import Move, moves_of
from flatout.experiments.registry import DEFAULT_TOLERANCE, Offer
from flatout.experiments.runs.trials import Setup, Simulator, Work
from flatout.experiments.targets import Target, likely_targets
from flatout.log.claims import Claim, Says, listed
from flatout.log.metric_table import COST, LEAD_TIME, THROUGHPUT, Better, describe
from flatout.log.stage_times import STAGE_HEADS
from flatout.spec.examples import DEFAULT
from flatout.spec.fitted import delayed_stages
from flatout.spec.loading import ModelSource, load
from flatout.spec.model import Model
from flatout.spec.traffic import demand_per_us, final_era, traffic

DEFAULT_RUNS = 100
_FIRST_RUNS = 25
_MOST_IN_PARTS = 5


@dataclass(frozen=True, eq=False)
class Suggestion:
    move: Move
    option: Option
    goal: str

    @property
    def gain(self) -> float:
        """More shipped a day, or hours of p85 lead time less."""
        return self.option.judged[self.goal].gain

    @property
    def is_worth_it(self) -> bool:
        return self.option.helps(self.goal)

    @property
    def _is_slight(self) -> bool:
        """A gain that is proven, and whose interval alone reaches past the tolerance."""
        found = self.option.judged[self.goal]
        is_small = self.gain < found.tolerance * abs(found.baseline or 0)
        is_small &= not self.option.ends_overload
        return self.is_worth_it and is_small and not self.option.has_a_catch

    @property
    def is_useless(self) -> bool:
        """Shown to be so, which a difference that is merely undetectable is not."""
        finding = self.option.judged[self.goal].finding
        is_no_gain = finding in (Finding.TOO_SMALL, Finding.WORSE) and not self.is_worth_it
        has_a_use = self._is_quicker or self.option.other_gains
        return is_no_gain and not (self._rests_on_a_guess or has_a_use)

    @property
    def _is_quicker(self) -> bool:
        """Where the goal is to ship more."""
        return LEAD_TIME in self.option.weighed and self.option.helps(LEAD_TIME)

    @property
    def _rests_on_a_guess(self) -> bool:
        return any(
            s.guessed and s.name in self.move.stations for s in self.option.setup.model.stations
        )

    @property
    def extra_cost(self) -> float | None:
        """Over the horizon. None where the model does not price the change, and 0 if it is free."""
        if not self.move.is_priced:
            return None
        cost = self.option.judged[COST]
        return cost.mean if cost.is_detectable and (cost.mean or 0) > 0 else 0.0

    @property
    def gain_per_cost(self) -> float | None:
        """For each 1,000 of extra cost, if the change is worth it."""
        return 1000 * self.gain / self.extra_cost if self.extra_cost and self.is_worth_it else None

    @property
    def judgement(self) -> str:
        if self._is_slight:
            return f"helps, but by under {100 * self.option.judged[self.goal].tolerance:g}%"
        if self.is_worth_it:
            catch = "more defects" if self.option.raises_defects else "a catch"
            return "worth it" + f", with {catch}" * self.option.has_a_catch
        if self._rests_on_a_guess:
            return "unproven: the data cannot tell"
        finding = self.option.judged[self.goal].finding
        label, others = describe(self.goal).label, self.option.other_gains
        if self.option.cuts_defects and finding in (Finding.TOO_SMALL, Finding.UNDETECTABLE):
            return f"fewer defects, but no clear gain in {label}"
        if self._is_quicker:
            catch = ", with a catch" * self.option.has_a_catch
            return f"cuts {describe(LEAD_TIME).label}{catch}, but no clear gain in {label}"
        if others:
            return f"cuts {describe(others[0].metric).label}, but no clear gain in {label}"
        sooner = [k for k, found in self.option.kinds.items() if found.finding is Finding.BETTER]
        if sooner and self.option.has_makers and finding is Finding.WORSE:
            return f"a trade: ships less, but {listed(sooner)} tickets sooner"
        if finding is Finding.BETTER:
            verdict = "not enough" if self.option.trial.overloaded else "not worth it"
            return f"{verdict}: {self.option.finding(self.goal)}"
        return f"{'not worth it' if self.is_useless else 'unproven'}: {finding}"

    @property
    def gain_ci95(self) -> tuple[float, float] | None:
        ends = self.option.judged[self.goal].ci95
        return ends if ends is None or describe(self.goal).better > 0 else (-ends[1], -ends[0])

    def row(self) -> dict[str, Any]:
        low, high = self.gain_ci95 or (None, None)
        return {
            "change": self.move.label,
            "metric": self.goal,
            "gain": self.gain,
            "ci95_low": low,
            "ci95_high": high,
            "extra_cost": self.extra_cost,
            "gain_per_1000_cost": self.gain_per_cost,
            "extra_hours_per_week": self.option.extra_hours,
            "worth_it": self.is_worth_it,
            "judgement": self.judgement,
            "catch": self.option.catch or None,
        }


@dataclass(frozen=True, eq=False, repr=False)
class Advice(Answer):
    comparison: Comparison
    changes: tuple[Suggestion, ...]
    """Those without a catch first, and then by their gain, for each hour if they add hours."""
    wip: WipAdvice | None
    delays: Delays | None = None

    @property
    def setup(self) -> Setup:
        return self.comparison.setup

    @property
    def best(self) -> Suggestion | None:
        return next((each for each in self.changes[:1] if each.is_worth_it), None)

    @property
    def by_cost(self) -> list[Suggestion]:
        """Those that are worth it and priced, by gain per cost; the free ones first."""
        priced = [s for s in self.changes if s.is_worth_it and s.extra_cost is not None]
        return sorted(priced, key=lambda each: -(each.gain_per_cost or math.inf))

    @property
    def _catches(self) -> list[str]:
        """A sentence for each catch in the changes that are worth it."""
        labels: dict[str, list[str]] = {}
        for each in self.changes:
            if each.is_worth_it and each.move.catch:
                labels.setdefault(each.move.catch, []).append(each.move.label)
        return [f"The catch in {listed(names, 'or')}: {why}." for why, names in labels.items()]

    def claims(self) -> list[Claim]:
        if not (self.delays and (self.delays.dominate or not self.changes)):
            return self._of_changes()
        is_tried = self.best or not self.delays.unknown
        return [*self.delays.claims(), *(self._of_changes() if is_tried and self.changes else ())]

    def _of_changes(self) -> list[Claim]:
        if (best := self.best) is None:
            return [self._nothing_helps(), *self.comparison._other_gains()]
        opening = (
            "No single change gains much. The best" if best._is_slight else "The best single change"
        )
        claims = self.comparison._winner(opening + " is {}")
        if self.comparison.goal != LEAD_TIME and not self.comparison.baseline.overloaded:
            claims += self.comparison._other_gains()
        if self.by_cost and self.by_cost[0] is not best and not self.by_cost[0]._is_slight:
            thrifty = self.by_cost[0].move.label
            claims.append(Claim(f"Of the priced changes, {thrifty} gains most for its cost."))
        useless = [s.move for s in self.changes if s.move.hires and s.is_useless][:3]
        if useless:
            hires = listed([move.hires for move in useless], "or")
            if all(move.hires.startswith("servers ") for move in useless):
                hires = hires.replace(" servers ", " ")
            labels = tuple(move.label for move in useless)
            why = why_no_more(self.comparison.baseline)
            claims.append(Claim(f"More {hires} are not worth it: {why}.", Says.USELESS, labels))
        return claims

    def _nothing_helps(self) -> Claim:
        goal = self.comparison.goal
        label = describe(goal).label
        findings = {each.option.judged[goal].finding for each in self.changes}
        if not self.comparison.baseline.mean(THROUGHPUT):
            text = "No ticket deploys before the horizon, and no single change clearly mends that."
            return Claim(text, Says.UNPROVEN)
        if findings & {Finding.UNDETECTABLE, Finding.UNDEFINED}:
            return Claim(
                f"No single change makes a detectable difference to {label} that matters, "
                f"in {self.setup.runs:,} runs; more runs may find one.",
                Says.UNPROVEN,
            )
        tried = f"None of the {len(self.changes)} single changes tried"
        if Finding.BETTER in findings:
            return Claim(f"{tried} improves {label} without hiding work.", Says.NOTHING_HELPS)
        is_short = _short_stations(self.setup.model) > 1
        several = " More than one station is short, so set a target." * is_short
        return Claim(f"{tried} improves {label} enough to matter.{several}", Says.NOTHING_HELPS)

    def tables(self) -> list[Table]:
        times = self.delays.times if self.delays else []
        stages = Table("The stages", STAGE_HEADS, [each.cells for each in times], is_drawn=True)
        return [*[stages] * bool(times), *(self._change_tables() if self.changes else ())]

    def _change_tables(self) -> list[Table]:
        goal, cost = describe(self.comparison.goal), describe(COST)
        gains = [each.gain for each in self.changes]
        rates = [each.gain_per_cost for each in self.changes]
        is_priced = any(each.extra_cost is not None for each in self.changes)

        adds_hours = any(each.option.extra_hours for each in self.changes)

        def cells(change: Suggestion) -> list[str]:
            found, hours = change.option.judged[goal.name], change.option.extra_hours
            # A change that is not worth it has only noise to divide by its cost.
            rate = goal.text(change.gain_per_cost, rates) if change.extra_cost else "no extra cost"
            is_rated = change.is_worth_it and change.extra_cost is not None
            return [
                change.move.label,
                goal.signed(found.mean, gains),
                interval(goal, found.ci95, gains, is_change=True),
                *[cost.text(change.extra_cost), rate * is_rated] * is_priced,
                *[f"{hours:,.0f}" if hours else ""] * adds_hours,
                change.judgement,
            ]

        unit = "" if goal.is_time else f", {goal.axis(0)[0]}"
        heads = ["Change", f"Change in {goal.label}{unit}", OF_THE_MEAN]
        heads += [f"Extra cost over {self.setup.measured}", "Gain per 1,000"] * is_priced
        heads += ["Extra hours a week"] * adds_hours
        rows = [cells(each) for each in self.changes]
        leaders = [each.option for each in self.changes[:_MOST_IN_PARTS]]
        listing = Table("The changes", [*heads, "Judgement"], rows, {len(heads)})
        return [listing, *self.comparison._parts(leaders)]

    def notes(self) -> list[str]:
        wip = self.wip.verdict if self.wip else ""
        return list(filter(None, [start_note(self.setup.model), *self._catches, wip]))

    def provenance(self) -> Provenance:
        tolerance = self.comparison.tolerance
        method = PAIRED.format(100 * tolerance)
        method += f" A change that is plainly no help after {_FIRST_RUNS} runs gets no more."
        variants = [(s.move.label, s.option.trial.model) for s in self.changes[:_MOST_IN_PARTS]]
        question = "Which single change helps most?"
        return Provenance("advise", {"tolerance": tolerance}, question, method, variants)

    def to_data(self) -> dict[str, Any]:
        """As `flatout advise --json` prints it."""
        judged = self.changes[0].option.all_judged if self.changes else ()
        metrics = list(dict.fromkeys([THROUGHPUT, LEAD_TIME, COST, *judged]))
        return self._common_data() | {
            "tolerance": self.comparison.tolerance,
            "goal": self.comparison.goal,
            "baseline": self.comparison.baseline.to_data(metrics),
            "changes": [each.row() | each.option.to_data(metrics) for each in self.changes],
            "by_cost": [each.move.label for each in self.by_cost],
            "time_by_stage": self.delays and [each._asdict() for each in self.delays.times],
            "wip_limit": self.wip and self.wip.to_data(),
        }

    def rows(self) -> list[dict[str, Any]]:
        return [each.row() for each in self.changes]


@overload
def advise(
    model: ModelSource = ...,
    target: None = None,
    *,
    runs: int | None = ...,
    seed: int = ...,
    engine: str | None = ...,
    warmup: str = ...,
    tolerance: float = ...,
    executor: Executor | None = ...,
    progress: Progress | None = ...,
) -> Advice: ...
@overload
def advise(model: ModelSource, target: str, **options: Any) -> Staffing: ...
@overload
def advise(*, target: str, **options: Any) -> Staffing: ...
def advise(  # type: ignore[misc]
    model: ModelSource = DEFAULT,
    target: str | None = None,
    *,
    runs: int | None = None,
    seed: int = DEFAULT_SEED,
    engine: str | None = None,
    warmup: str = "0",
    tolerance: float = DEFAULT_TOLERANCE,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> Advice | Staffing:
    """Ranks the single changes by what they gain, and finds the smallest harmless WIP limit.

    With a `target`, such as "85% within 1d" or "55 deploys a day", it finds instead the cheapest
    staffing that meets it, and confirms that on fresh seeds.
    """
    simulator = Simulator(seed=seed, engine=engine, warmup=warmup, executor=executor)
    return simulator.finish(
        advising(simulator, load(model), target, runs=runs, tolerance=tolerance), progress
    )


def advising(
    simulator: Simulator,
    model: Model,
    target: str | None = None,
    *,
    runs: int | None = None,
    tolerance: float = DEFAULT_TOLERANCE,
) -> Work[Advice | Staffing]:
    setup = simulator.setup(model, runs, DEFAULT_RUNS)
    check_tolerance(tolerance)
    if target is not None:
        return (yield from StaffingSearch(simulator, setup, Target.parse(target)).work())
    delays = yield from delays_of(setup, simulator.max_events)
    moves = {move.label: move for move in moves_of(model)} if delays else changes_to_try(model)
    # In a delay, tickets do not hold each other up, so a WIP limit could only add a wait.
    # For agents that make work, their number is the limit to set.
    needs_none = (delays and delays.dominate) or makes_own_work(model)
    wip_search = None if needs_none else WipSearch(simulator, setup)
    simulator.expect(setup.runs * (1 + len(moves)) * 2 // 3)
    found = yield from ranking(
        simulator,
        setup,
        tolerance,
        moves.values(),
        undecided,
        first_runs=_FIRST_RUNS,
        enough_runs=setup.runs,
    )
    changes = tuple(Suggestion(moves[each.name], each, found.goal) for each in found.ranked)
    if moves and not changes:
        raise InputError("every change makes the model too large to run; give a shorter horizon")
    wip = (yield from wip_search.work(found.baseline)) if wip_search else None
    return Advice(found, changes, wip, delays)


def changes_to_try(model: Model) -> dict[str, Move]:
    """By label."""
    moves = {move.label: move for move in moves_of(model)}
    if not moves and (unknown := delayed_stages(model)):
        raise InputError(
            f"there is no change to test until the work at {listed(unknown[:3], 'or')} is known; "
            "fit the history again with how long it really takes, and how many people do it"
        )
    if not moves:
        raise InputError("the model has nothing to change: no station has a limit or takes time")
    return moves


def start_note(model: Model) -> str:
    count = sum(model.initial.values())
    start = f"These runs start with the model's {count:,} open ticket{'s' * (count > 1)}"
    return f"{start}, so they tell of the time to come." if count else ""


def gain_name(goal: str) -> str:
    metric = describe(goal)
    return (
        f"Gain in {metric.label}" if metric.better is Better.HIGHER else f"{metric.heading} saved"
    )


def offers(model: Model) -> dict[str, Offer]:
    return {"target": Offer({text: text for text in likely_targets(model)})}


def _short_stations(model: Model) -> int:
    last = final_era(model)
    demand = demand_per_us(last)
    return sum(capacity <= demand < math.inf for *_, capacity in traffic(last).limits)
