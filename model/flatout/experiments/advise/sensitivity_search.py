"""How sure the advice is, given that the model's inputs are guesses."""

import math
from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import replace
from enum import Enum, auto
from functools import partial
from typing import NamedTuple

from flatout.engines.running import Progress
from flatout.engines.runtime import DEFAULT_SEED
from flatout.experiments.advise import advice
from flatout.experiments.advise.ranking import SCOUTING_RUNS, contenders, ranking
from flatout.experiments.advise.sensitivity import (
    LADDERS,
    NOTHING,
    SWING,
    Flip,
    Sensitivity,
    Swing,
    value_text,
)
from flatout.experiments.advise.staffing_search import StaffingSearch
from flatout.experiments.compare.comparison import Comparison
from flatout.experiments.compare.differences import check_tolerance
from flatout.experiments.compare.judging import Option
from flatout.experiments.levers.inputs import Input, Inputs, Unit, inputs_of, scaled
from flatout.experiments.levers.moves import Move
from flatout.experiments.registry import DEFAULT_TOLERANCE
from flatout.experiments.runs.intervals import Estimate, estimate
from flatout.experiments.runs.trials import Setup, Simulator, Trial, Work
from flatout.experiments.targets import Target
from flatout.spec.durations import MINUTE
from flatout.spec.examples import DEFAULT
from flatout.spec.fitted import is_bookkeeping
from flatout.spec.loading import ModelSource, load
from flatout.spec.model import Model

offers = advice.offers


class Effort(NamedTuple):
    """Where the search stops. docs/methods.md gives the method."""

    first_runs: int = 8
    confirming_runs: int = 32
    """That a winner must have at ±25%, where safety is claimed."""
    inputs: int = 8
    """How many, the widest first, get all the runs and the search from half to double."""
    alone: int = 8
    """How many are tried one at a time. The rest are, only if the advice flips with them all."""
    moves: int = 12
    """How many changes compete in a varied model."""
    halvings: int = 4


EFFORT = Effort()


class _Step(Enum):
    NEAR = auto()
    FAR = auto()
    BISECTION = auto()


class _Recommendation(NamedTuple):
    text: str
    ties: tuple[str, ...]
    model: Model
    metric: str
    instead: Callable[[Model, Input, _Step], Work[str | None]]
    """What holds in a varied model, if this no longer does."""
    is_proven: bool = True
    catch: str = ""


def sensitivity(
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
) -> Sensitivity:
    """Moves each time and chance by ±25%, and finds where the advice of `advise` would flip."""
    simulator = Simulator(seed=seed, engine=engine, warmup=warmup, executor=executor)
    return simulator.finish(
        varying_inputs(simulator, load(model), target, runs=runs, tolerance=tolerance), progress
    )


def varying_inputs(
    simulator: Simulator,
    model: Model,
    target: str | None = None,
    *,
    runs: int | None = None,
    tolerance: float = DEFAULT_TOLERANCE,
    effort: Effort = EFFORT,
) -> Work[Sensitivity]:
    setup = simulator.setup(model, runs, advice.DEFAULT_RUNS)
    check_tolerance(tolerance)
    guesses = [each for each in inputs_of(model) if each.unit is not Unit.COUNT and each.value]
    guesses = [each for each in guesses if not is_bookkeeping(model, each.path)]
    goal = None if target is None else Target.parse(target).fitted_to(setup)
    deep = min(len(guesses), effort.inputs)
    each_try = setup.runs // 2 if goal else effort.first_runs * effort.moves + setup.runs
    simulator.expect(deep * (2 * setup.runs + 7 * each_try) + 2 * effort.first_runs * len(guesses))
    if goal is None:
        advised = yield from _the_best_change(simulator, setup, tolerance, effort)
    else:
        advised = yield from _the_staffing(simulator, setup, goal)

    within_us = goal.within_us if goal else 0
    centre = yield from simulator.trial(advised.model, setup.runs, within_us=within_us)
    swings = yield from _swings(simulator, centre, guesses, advised.metric, within_us, effort)
    swings = yield from _with_flips(simulator, advised, swings, effort)
    found = (advised.text, advised.metric, centre.estimate(advised.metric), tuple(swings))
    return Sensitivity(
        setup,
        goal,
        tolerance,
        advised.model,
        *found,
        advised.ties,
        advised.is_proven,
        advised.catch,
    )


def _with_flips(
    simulator: Simulator, advised: _Recommendation, swings: list[Swing], effort: Effort
) -> Work[list[Swing]]:
    """The narrow inputs matter only to a claim of safety, so they are tried many at a time."""
    found = list(swings)
    alone = max(effort.inputs, effort.alone)
    groups = [range(rank, rank + 1) for rank in range(min(alone, len(swings)))]
    groups += [range(alone, len(swings))] * (len(swings) > alone)
    while groups:
        group = groups.pop(0)
        is_safe = all(abs(flip.factor - 1) > SWING for swing in found for flip in swing.flips)
        if not (is_safe or group.start < effort.inputs):
            break
        if len(group) == 1:
            swing, rungs = swings[group.start], 2 if group.start < effort.inputs else 1
            sides = []
            for ladder in LADDERS:
                sides += [
                    (yield from _flip(simulator, advised, swing.input, ladder[:rungs], effort))
                ]
            flips = tuple(flip for flip, _ in sides if flip)
            found[group.start] = replace(swing, flips=flips, reach=(sides[0][1], sides[1][1]))
        elif (yield from _holds_with_all(simulator, advised, [swings[at].input for at in group])):
            for at in group:
                found[at] = replace(swings[at], reach=(1 - SWING, 1 + SWING))
        else:
            groups[:0] = [group[: len(group) // 2], group[len(group) // 2 :]]
    return found


def _holds_with_all(
    simulator: Simulator, advised: _Recommendation, guesses: list[Input]
) -> Work[bool]:
    """With all of them adding to the load, and then with all of them easing it."""
    inputs = Inputs(advised.model)
    for by in (SWING, -SWING):
        settings: dict[str, str] = {}
        for guess in guesses:
            eases = guess.path.endswith((".every.mean", ".drop"))
            settings |= inputs.scaled(guess.path, 1 - by if eases else 1 + by)
        model = simulator.variant(advised.model, settings)
        if model is None or (yield from advised.instead(model, guesses[0], _Step.NEAR)):
            return False
    return True


def _swings(
    simulator: Simulator,
    centre: Trial,
    guesses: list[Input],
    metric: str,
    within_us: int,
    effort: Effort,
) -> Work[list[Swing]]:
    """The widest first. A few runs of each input show which deserve them all."""
    inputs = Inputs(centre.model)
    tried = {
        (guess, by): simulator.variant(centre.model, inputs.scaled(guess.path, 1 + by))
        for guess in guesses
        for by in (-SWING, SWING)
    }
    models = {key: model for key, model in tried.items() if model}
    is_crowd = len(guesses) > 2 * max(effort.inputs, effort.alone)
    first = min(SCOUTING_RUNS if is_crowd else effort.first_runs, centre.runs)
    scouts = yield from simulator.trials(list(models.values()), first, within_us=within_us)
    ends = dict(zip(models, scouts, strict=True))

    def at(guess: Input, by: float) -> Estimate:
        if (end := ends.get((guess, by))) is None:
            return Estimate(None, None, None, centre.runs)
        if end.has(centre.runs) or (mean := centre.mean(metric)) is None:
            return end.estimate(metric)
        # The centre had the same luck on these few seeds, so that cancels.
        return estimate(end.values[metric] - centre.values[metric][: end.runs] + mean)

    def ranked() -> list[Swing]:
        swings = (Swing(each, at(each, -SWING), at(each, SWING), (), (1, 1)) for each in guesses)
        return sorted(swings, key=lambda swing: -swing.width)

    widest = [swing.input for swing in ranked()[: effort.inputs]]
    keys = [key for key in ends if key[0] in widest]
    full = yield from simulator.advanced([ends[key].replicator for key in keys], centre.runs)
    ends.update(zip(keys, full, strict=True))
    return ranked()


def _the_best_change(
    simulator: Simulator, setup: Setup, tolerance: float, effort: Effort
) -> Work[_Recommendation]:
    among = len(moves := advice.changes_to_try(setup.model))

    def race(
        model: Model,
        runners: list[Move],
        enough_runs: int,
        in_question: Callable[[Comparison], list[Option]] = contenders,
    ) -> Work[Comparison]:
        return ranking(
            simulator,
            replace(setup, origin=model),
            tolerance,
            runners,
            in_question,
            first_runs=effort.first_runs,
            enough_runs=enough_runs,
            among=among,
        )

    def leaders(found: Comparison) -> list[str]:
        """The best, and those that are tied with it."""
        live = contenders(found)
        return [o.name for o in (found.best, *found.rivals) if o is not None and o in live]

    base = yield from race(setup.model, list(moves.values()), setup.runs)
    advised = leaders(base)
    strongest = [option.name for option in base.ranked]

    usurpers: list[str] = []

    def until_it_leads(runs: int, found: Comparison) -> list[Option]:
        """Where no safety is claimed, a lead after `runs` need not be a sure one."""
        best, live = found.best, contenders(found)
        if best is None or best.name not in advised[:1] or not found.baseline.has(runs):
            return live
        # In a few runs, a small and steady gain is proven sooner than a large one.
        is_ahead = not found._doubts and all(o.has_a_catch >= best.has_a_catch for o in live)
        return [best] if is_ahead else live

    cares: dict[_Step, tuple[int, Callable[[Comparison], list[Option]]]] = {
        _Step.NEAR: (effort.confirming_runs, contenders),
        _Step.FAR: (0, partial(until_it_leads, effort.confirming_runs)),
        _Step.BISECTION: (0, partial(until_it_leads, 0)),
    }

    def instead(model: Model, guess: Input, step: _Step) -> Work[str | None]:
        varied = advice.changes_to_try(model)
        names = list(varied)
        if step is _Step.BISECTION and usurpers:
            names = [name for name in names if name in advised or name in usurpers]
        elif len(names) > effort.moves:
            # A new winner is an old runner-up, or acts on the input or where work now waits.
            scout = yield from simulator.trial(model, 2)
            crowded = max(model.station_names, key=lambda s: scout.mean(f"{s}.queue_mean") or 0)
            there = [n for n in names if {crowded, guess.station} & set(varied[n].stations)]
            likely = dict.fromkeys([*advised[:3], *strongest[:4], *there, *strongest])
            names = [name for name in likely if name in varied][: max(effort.moves, len(there) + 4)]
        found = yield from race(model, [varied[name] for name in names], *cares[step])
        now = leaders(found)
        if step is not _Step.BISECTION:
            usurpers[:] = now[:3]
        if now[:1] == advised[:1] or (now and advised and now[0] in advised and advised[0] in now):
            return None
        if not now:
            return f"{NOTHING} clearly helps"
        is_close = bool(advised) and advised[0] in now
        place = "just ahead, in a tie with it" if is_close else "best"
        return f"{now[0]} is {place}" + ", with a catch" * bool(found.best and found.best.catch)

    text = advised[0] if advised else NOTHING
    doubts = (not base._doubts, base.best.catch if base.best else "")
    return _Recommendation(text, tuple(advised[1:]), setup.model, base.goal, instead, *doubts)


def _the_staffing(simulator: Simulator, setup: Setup, target: Target) -> Work[_Recommendation]:
    found = yield from StaffingSearch(simulator, setup, target).work()
    is_met = found.best is not None

    def instead(model: Model, _: Input, __: _Step) -> Work[str | None]:
        replicator = simulator.replicator(model, within_us=target.within_us)
        if target.is_met((yield from target.settled(simulator, replicator, setup.runs))) == is_met:
            return None
        return f"it misses {target}" if is_met else f"enough servers meet {target}"

    if found.best is None:
        text = f"that no staffing meets {target}"
        return _Recommendation(text, (), found.unlimited.model, target.metric, instead)
    return _Recommendation(found.best.label, (), found.best.trial.model, target.metric, instead)


def _flip(
    simulator: Simulator,
    advised: _Recommendation,
    guess: Input,
    ladder: tuple[float, ...],
    effort: Effort,
) -> Work[tuple[Flip | None, float]]:
    """The nearest flip on one side, and the factor up to which it was sought."""

    def varied(factor: float) -> Model | None:
        return simulator.variant(advised.model, scaled(advised.model, guess.path, factor))

    holds = reach = 1.0
    most = 1 / guess.value if guess.unit is Unit.CHANCE else math.inf
    for rung in ladder:
        if (model := varied(factor := min(rung, most))) is None:
            return None, reach
        reach = rung
        if instead := (
            yield from advised.instead(model, guess, _Step.NEAR if rung == ladder[0] else _Step.FAR)
        ):
            break
        holds = factor
    else:
        return None, reach
    for _ in range(effort.halvings):
        middle = (holds + factor) / 2
        if (model := varied(middle)) and (
            found := (yield from advised.instead(model, guess, _Step.BISECTION))
        ):
            factor, instead = middle, found
        else:
            holds = middle
    # A search of a few steps cannot claim the seconds of ten minutes, unless they are the change.
    value = value_text(guess, factor, whole_minutes_from=10 * MINUTE)
    value = value_text(guess, factor) if value == value_text(guess, 1) else value
    return Flip(factor, value, scaled(advised.model, guess.path, factor), instead), reach
