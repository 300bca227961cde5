"""Claims about teams near a load of 1, with defects and mixed kinds, against plain long runs."""

import random

import numpy as np
import pytest

import flatout
from flatout.experiments.levers.inputs import with_texts
from flatout.experiments.runs.intervals import estimate
from flatout.log.claims import Says
from flatout.spec.durations import DAY
from flatout.spec.traffic import demand_per_us, traffic
from tests.experiments.test_claims import CAUTION, FRESH, SLACK, said

pytestmark = pytest.mark.slow

LEAD_TIME = "lead_time_p85_hours"
LOADS = (0.9, 0.97, 1.02, 1.2)


def team(load):
    """Review has that load. The sizes, defects and head counts differ from one load to the next."""
    draw = random.Random(round(100 * load))

    def kind(name, size):
        defects = {"chance": round(draw.uniform(0.1, 0.3), 2), "kind": "fix", "after": "1d"}
        return {"name": name, "share": 1, "size": size, "defects": defects}

    reviewers = draw.randint(3, 6)
    kinds = [kind("small", 0.5), kind("large", draw.randint(2, 3))]
    stations = [
        {"name": "code", "role": "agent", "servers": 4 * reviewers, "time": {"exponential": "3h"}},
        {"name": "review", "role": "reviewer", "servers": reviewers, "sized": True, "time": "3h"},
    ]
    data = {"horizon": "60d", "arrivals": {"every": {"exponential": "1h"}}, "stations": stations}
    model = flatout.load(data | {"kinds": [*kinds, {"name": "fix", "share": 0, "priority": -1}]})
    now = demand_per_us(model) / min(traffic(model).capacity_per_us)
    return flatout.load(model, [f"arrivals.every.mean={round(3600 * now / load)}s"])


def long_runs(model, settings=None, runs=12):
    longer = flatout.load(with_texts(model, settings or {}), ["horizon=720d"])
    return flatout.replicate(longer, runs=runs, seed=FRESH, warmup="180d").values


def rise(before, after, metric):
    """The interval of the change, as a share of the mean before."""
    ends = estimate(after[metric] - before[metric], CAUTION).ci95
    return np.array(ends) / before[metric].mean()


def grows(runs):
    return runs["backlog_growth_per_day"].mean() > 0.01 * runs["arrivals_per_day"].mean()


@pytest.mark.parametrize("load", LOADS)
def test_the_advice_helps_in_the_long_run_and_no_fall_in_defects_is_called_useless(load):
    model = team(load)
    advice, today = flatout.advise(model, runs=16), long_runs(model)
    best = long_runs(model, advice.best.move.settings)
    assert not advice.best.option.has_a_catch
    assert best[LEAD_TIME].mean() < 0.9 * today[LEAD_TIME].mean()
    assert grows(best) == bool(said(advice, Says.OVERLOADED))
    for change in advice.changes:
        assert "hides work" not in change.judgement, change.move.label
        if change.judgement.startswith("not worth it"):
            changed = long_runs(model, change.move.settings, runs=12)
            is_quicker = rise(today, changed, LEAD_TIME)[1] < -SLACK and not grows(changed)
            assert not is_quicker, change.move.label


@pytest.mark.parametrize("load", LOADS[:2])
def test_the_kinds_that_are_said_to_suffer_are_those_that_do(load):
    model = team(load)
    found = flatout.compare(model, ["kinds.large.priority=-2"], runs=16)
    today, changed = long_runs(model), long_runs(model, found.options[0].settings)
    kinds = [kind.name for kind in model.kinds]
    slower = [k for k in kinds if rise(today, changed, f"kinds.{k}.{LEAD_TIME}")[0] > SLACK]
    assert "small" in slower
    assert said(found, Says.SLOWER) == slower


@pytest.mark.parametrize("load", LOADS[::3])
def test_more_of_a_bottleneck_ships_more_and_nothing_does_where_none_is_named(load):
    model = team(load)
    reviewers = model.stations[1].servers
    found = flatout.sweep(model, [f"review.servers={reviewers - 1}..{reviewers + 3}"], runs=8)
    by_count = {point.value: long_runs(model, point.settings, 4) for point in found.points.values()}
    ample = long_runs(model, {"review.servers": "99", "code.servers": "99"}, 4)
    for point in found.points.values():
        gain = ample["deploys_per_day"].mean() / by_count[point.value]["deploys_per_day"].mean() - 1
        assert point.bottleneck == ("review" if gain > 0.005 else None), (point.value, gain)
    knee, end = (
        by_count[count]["deploys_per_day"].mean() for count in said(found, Says.LEVELS_OFF)
    )
    assert end == pytest.approx(knee, rel=SLACK)


def test_the_examples_most_agents_and_what_raises_it_hold_on_fresh_long_runs():
    model, path = flatout.load("agent-team"), "kinds.agent.at_once"
    options = ["Cap: kinds.agent.max_size=2", "Hire: pools.team.servers=13"]
    request = {"target": "85% of feature within 3d", "options": options, "runs": 6}
    data = flatout.sweep(model, [f"{path}=10..16:2"], **request).to_data()

    def on_time(count, settings=None):
        staffed = with_texts(model, (settings or {}) | {path: str(count), "horizon": "280d"})
        late = []
        for seed in range(FRESH, FRESH + 3):
            tickets = flatout.run(staffed, seed=seed).tickets
            due = (tickets.kind == 0) & (tickets.arrived_us > 28 * DAY)
            due &= tickets.arrived_us < 277 * DAY
            late += [
                ~tickets.deployed[due] | ((tickets.left_us - tickets.arrived_us)[due] > 3 * DAY)
            ]
        return 1 - np.concatenate(late).mean()

    low, high = data["meets_up_to_ci95"]
    assert 12 <= data["meets_up_to"] <= 16
    assert on_time(low) > 0.85 > on_time(high + 2)
    raised = {each["change"]: each for each in data["changes"]}
    assert raised["Cap"]["meets_up_to"] > raised["Hire"]["meets_up_to"] >= data["meets_up_to"]
    assert on_time(raised["Cap"]["meets_up_to"] - 3, raised["Cap"]["settings"]) > 0.85
