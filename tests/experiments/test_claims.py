"""Each claim of a verdict, checked by runs that it never saw."""

import math

import msgspec
import pytest

import flatout
from flatout.experiments.levers.inputs import Unit, inputs_of, with_texts
from flatout.experiments.levers.overrides import held
from flatout.experiments.runs.intervals import estimate
from flatout.experiments.runs.trials import Simulator
from flatout.experiments.targets import Target, likely_targets
from flatout.log.calendar import Calendar
from flatout.log.claims import Says
from flatout.log.header import Header
from flatout.log.metric_table import describe
from flatout.spec.durations import WEEK, Duration
from flatout.spec.examples import example_paths
from flatout.spec.random_models import random_model
from flatout.spec.settings import eras

pytestmark = pytest.mark.slow

FRESH = 500_000
RUNS = 40
# A check fails only outside its own 99.95% interval, and by more than twice the tolerance.
CAUTION, SLACK = 100, 0.04
MODELS = [*example_paths(), *range(1, 9)]


def model_of(source):
    return random_model(source) if isinstance(source, int) else flatout.load(source)


def said(result, says):
    return [name for claim in result.claims() if claim.says is says for name in claim.about]


def values(model, metric, runs=RUNS):
    """Higher is better."""
    simulator = Simulator(seed=FRESH)
    return simulator.finish(simulator.trial(model, runs)).values[metric] * describe(metric).better


def is_plainly_ahead(first, second, baseline):
    ends = estimate(first - second, CAUTION).ci95
    return ends is not None and ends[0] > SLACK * abs(estimate(baseline).mean or 0)


def check_advice(model):
    advice = flatout.advise(model, runs=RUNS)
    goal, changes = advice.comparison.goal, {each.move.label: each for each in advice.changes}
    baseline = values(model, goal)

    def fresh(label):
        return values(with_texts(model, changes[label].move.settings), goal)

    def is_dear(change):
        """Whether another gains more for each hour of people's time."""
        paid = (each for each in advice.changes if each.option.extra_hours and each.is_worth_it)
        return change.option.extra_hours and change is not next(paid, change)

    for label in said(advice, Says.BEST):
        best, hours = fresh(label), changes[label].option.extra_hours
        assert estimate(best - baseline).mean > 0 or changes[label].option.ends_overload
        for other, change in changes.items():
            is_fair = change.is_worth_it or change.judgement.startswith("unproven")
            is_fair &= not change.option.has_a_catch and not change.option.hides_work
            if not is_fair or other in (label, *said(advice, Says.TIED)):
                continue
            if hours and change.option.extra_hours:
                scaled = baseline + (fresh(other) - baseline) * hours / change.option.extra_hours
                assert not is_plainly_ahead(scaled, best, baseline), other
            elif not is_dear(change):
                assert not is_plainly_ahead(fresh(other), best, baseline), other
    for label in said(advice, Says.USELESS):
        assert not is_plainly_ahead(fresh(label), baseline, baseline), label
    if advice.claims()[0].says is Says.NOTHING_HELPS:
        check_that_nothing_helps(model, goal)
    return advice


def check_that_nothing_helps(model, goal):
    """Advice takes one step in each count. This takes others."""
    for each in inputs_of(model):
        if each.unit is Unit.COUNT and each.value:
            counts = {int(each.value) + step for step in (1, 2, 4)}
            options = [
                ",".join(map("=".join, held(model, {each.path: str(n)}).items())) for n in counts
            ]
            if not any(each.path in change.set for change in model.changes):
                for option in flatout.compare(model, options, runs=RUNS, seed=FRESH).options:
                    share = abs(option.judged[goal].share or 0)
                    assert not (option.helps(goal) and share > 0.1), option.name


@pytest.mark.parametrize("source", MODELS)
def test_the_best_change_is_best_or_tied_and_a_useless_one_is_useless(source):
    assert check_advice(model_of(source)).claims()


def test_nothing_helps_survives_a_wider_search():
    # Two stations are equally short, so neither ships more alone.
    stations = [{"name": name, "servers": 1, "time": "1h"} for name in ("one", "two")]
    model = flatout.load({"horizon": "7d", "arrivals": {"every": "30m"}, "stations": stations})
    advice = check_advice(model)
    assert advice.claims()[0].says is Says.NOTHING_HELPS
    assert "More than one station is short" in advice.verdict


def check_headline(model):
    """Each period's model, left as it is for ten times as long, and for at least ten weeks."""
    in_force = {Duration(at): era for at, era in eras(model)}
    checked = 0
    for claim in flatout.replicate(model, runs=RUNS).claims():
        if claim.says not in (Says.KEEPS_UP, Says.CATCHING_UP, Says.OVERLOADED):
            continue
        calendar = Calendar.of(Header("", None, model))
        start_us = calendar.time_of(claim.about[0]) if claim.about else model.horizon - 1
        era = in_force[max(at for at in in_force if at <= start_us)]
        is_weekly = any(word in str(era.to_data()) for word in ("hours", "departs"))
        half = Duration(
            5 * (math.ceil(model.horizon / WEEK) * WEEK if is_weekly else model.horizon)
        )
        lasting = msgspec.structs.replace(era, changes=(), initial={}, holidays=None)
        longer = flatout.load(lasting, {"horizon": Duration(2 * half)})
        late = flatout.replicate(longer, runs=10, seed=FRESH, warmup=str(half)).means
        growth = late["backlog_growth_per_day"] / (late["arrivals_per_day"] or math.inf)
        assert growth > 0 if claim.says is Says.OVERLOADED else growth < 0.02, (claim.text, growth)
        checked += 1
    return checked


def test_keeps_up_and_overloaded_agree_with_a_run_ten_times_as_long():
    sources = [*example_paths(), *range(100)]
    assert sum(check_headline(model_of(source)) for source in sources) >= 100


@pytest.mark.parametrize(
    ("example", "settings", "best"),
    [
        ("merge-queue", ["wip_limit=2"], "no WIP limit"),
        ("factory", ["review.servers=2", "initial.review=2000"], "one more reviewer"),
    ],
)
def test_advice_finds_what_really_holds_the_line_up(example, settings, best):
    advice = flatout.advise(flatout.load(example, settings), runs=10)
    assert (advice.best.move.label, advice.comparison.goal) == (best, "deploys_per_day")
    assert advice.best.option.judged["deploys_per_day"].share > 0.45


def test_the_batch_size_is_tried():
    keys = {change.move.key for change in flatout.advise("merge-queue", runs=2).changes}
    assert "merge.batch.size" in keys


def test_a_swept_value_holds_through_the_models_own_changes_unless_told_not_to():
    question = {"over": ["arrivals.every.mean=90m,2h"], "runs": 10}
    kept = flatout.sweep("agent-flood", **question)
    assert kept.rows()[0]["deploys_per_day"] == pytest.approx(16 * 0.95, rel=0.05)
    assert flatout.sweep("agent-flood", hold=False, **question).rows()[0]["deploys_per_day"] > 30


def test_twice_the_tickets_at_half_the_size_is_not_twice_the_work():
    halved = "arrivals.every.mean=7.5m,kinds.urgent.size=0.25,kinds.routine.size=0.55"
    model = flatout.load("agent-flood", ["arrivals.every.mean=15m", "code.servers=8"])
    found = flatout.compare(model, [f"Split: {halved}"], runs=10)
    (option,) = found.options
    assert option.judged["deploys_per_day"].share > 0.9
    assert found.goal == "work_per_day"
    assert abs(option.judged["work_per_day"].share) < 0.1
    assert "hroughput" not in found.verdict


def test_a_staffing_that_is_said_to_meet_its_target_does():
    found = flatout.advise("office-hours", "85% within 2d", runs=20)
    assert said(found, Says.MEETS) == [found.best.label]
    staffed = with_texts(found.setup.model, found.best.settings)
    again = flatout.advise(staffed, "85% within 2d", runs=20, seed=FRESH)
    assert again.today.trial.estimate("on_time_share").ci95[1] > 0.85
    assert "today" not in again.verdict
    for team in found.teams:
        if not team.meets and team.trial.mean("on_time_share") >= 0.85:
            assert team.outcome(found.target) != "misses it"


def test_a_suggested_rate_is_above_what_the_line_ships():
    rate = Target.parse(likely_targets(flatout.load("agent-flood"))[1]).at_least
    assert rate > flatout.replicate("agent-flood", runs=10).means["deploys_per_day"]


def test_a_target_for_which_no_ticket_is_eligible_is_refused():
    dated = flatout.load("factory", ["arrivals.every=13d12h", "start=2027-01-04"])
    with pytest.raises(flatout.InputError, match="none can be on time or late"):
        flatout.advise(dated, "85% within 1d", runs=2)
