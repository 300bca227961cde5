"""How many agents a team can take: a sweep that finds its own range, and its own target."""

import math
from collections.abc import Sequence
from dataclasses import replace

from flatout.errors import InputError
from flatout.experiments.advise.bisection import least
from flatout.experiments.by_kind import kinds_in, of_kind
from flatout.experiments.levers.crews import crews_of
from flatout.experiments.levers.overrides import held
from flatout.experiments.registry import Offer
from flatout.experiments.runs.trials import Simulator, Trial, Work
from flatout.experiments.sweep.sweep import Sweep
from flatout.experiments.sweep.sweeper import Sweeper, sweeping
from flatout.experiments.targets import Target
from flatout.log.claims import Claim, days_per_working_day
from flatout.log.metric_table import LEAD_TIME, output_of
from flatout.spec.durations import DAY, HOUR, Duration
from flatout.spec.model import Kind, Model
from flatout.spec.traffic import final_era

_RUNS = 20
_POINTS = 8
_MOST_AGENTS = 200
_SHARE = 0.85
_AS_LONG_AGAIN = 1.5
_OVER_A_WEEKEND = 3 * DAY
_PAST_THE_MISS = 1.5
_MAKE_NO_WORK = (
    "In this model agents only take the work that arrives. For agents that make work of their "
    "own, give a kind at_once, as the example agent-team does."
)


def absorbing(
    simulator: Simulator,
    model: Model,
    *,
    target: str | None = None,
    options: Sequence[str] = (),
    runs: int | None = None,
) -> Work[Sweep]:
    count, metric = simulator.count(runs, _RUNS), output_of([model])
    kinds = [kind for kind in model.kinds if kind.at_once is not None]
    if not kinds:
        path, size = _agents_who_take_work(model)
        over = f"{path}=1..{max(3 * size, _POINTS)}:{_POINTS}"
        found = yield from sweeping(simulator, model, over=[over], metric=metric, runs=count)
        return replace(found, _remarks=(Claim(_MAKE_NO_WORK),))
    agents = next((kind for kind in kinds if kind.role == "agent"), kinds[0])
    path = f"kinds.{agents.name}.at_once"
    # The sweep will expect its own runs, and this keeps the bar from filling before it starts.
    simulator.expect(_POINTS * count)

    def glimpse(goal: Target, number: int) -> Work[Trial | None]:
        if (varied := simulator.variant(model, held(model, {path: str(number)}))) is None:
            return None
        return (yield from goal.glimpse(simulator, varied, count))

    goal = (
        Target.parse(target) if target else _usual_target(model, (yield from glimpse(Target(1), 1)))
    )
    goal = goal.fitted_to(simulator.setup(model, count, count))

    def misses(number: int) -> Work[bool]:
        trial = yield from glimpse(goal, number)
        return trial is None or not goal.is_met(trial)

    most = max(_MOST_AGENTS, 2 * _last_count(model, agents))
    # A rate is missed with too few, so only a deadline says where to stop.
    miss = (yield from least(misses, _last_count(model, agents), most)) if goal.within_us else None
    top = math.ceil(_PAST_THE_MISS * miss) if miss else most if goal.within_us else most // 4
    over = f"{path}=1..{max(top, 4)}:{_POINTS}"
    sweeper = Sweeper(
        simulator, model, [over], metric=metric, target=str(goal), options=options, runs=count
    )
    yield from sweeper.climb()
    return (yield from sweeper.work())


def offers(_: Model) -> dict[str, Offer]:
    """The usual changes are tried anyway. The page adds those of an example's own question."""
    return {"options": Offer({})}


def _last_count(model: Model, agents: Kind) -> int:
    return next(k.at_once or 1 for k in final_era(model).kinds if k.name == agents.name)


def _agents_who_take_work(model: Model) -> tuple[str, int]:
    for crew in crews_of(model):
        if "agent" in (crew.pool.role or crew.pool.name).lower():
            return f"{crew.key}.servers", crew.size
    raise InputError(
        "the model has no agents to count; give a kind at_once, as the example agent-team does"
    )


def _usual_target(model: Model, with_one: Trial | None) -> Target:
    """That the commonest other kind takes half as long again as it does with one agent."""
    endless = {kind.name for kind in model.kinds if kind.at_once is not None}
    hours, kind = None, ""
    if with_one is not None:
        others = [name for name in kinds_in([with_one]) if name not in endless]
        kind = max(
            others, key=lambda name: with_one.mean(of_kind(name, "arrived")) or 0, default=""
        )
        hours = with_one.mean(of_kind(kind) if kind else LEAD_TIME)
    if not hours:
        raise InputError('no ticket ships with one agent; give a target, such as "85% within 3d"')
    deadline_us = _AS_LONG_AGAIN * hours * HOUR
    if days_per_working_day(model):  # or else the target would mostly count Fridays
        deadline_us = max(deadline_us, _OVER_A_WEEKEND)
    unit = DAY if deadline_us > DAY else HOUR
    return Target(_SHARE, Duration(math.ceil(deadline_us / unit) * unit), kind)
