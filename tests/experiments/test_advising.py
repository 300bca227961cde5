from itertools import product

import numpy as np
import pytest

import flatout
from flatout import limits
from flatout.engines.batches import Batch, run_batch
from flatout.experiments.runs.trials import Simulator
from flatout.experiments.targets import Target
from flatout.spec.durations import DAY, HOUR
from flatout.spec.random_models import random_line


def on_time_share(model, within_us, **options):
    simulator = Simulator(**options)
    return simulator.finish(simulator.trial(flatout.load(model), 2, within_us=within_us)).mean(
        "on_time_share"
    )


def test_the_first_advice_is_a_second_reviewer_and_more_agents_are_not_worth_it():
    advice = flatout.advise()
    assert advice.best.move.settings == {"review.servers": "2"}
    agents = next(each for each in advice.changes if each.move.key == "code.servers")
    assert not agents.is_worth_it
    assert "More agents are not worth it: the bottleneck is review." in advice.verdict
    # Quicker reviews would ship all that arrives too, but only just, and so days later.
    assert advice.changes[1].move.key == "review.time.mean"
    assert min(c.gain for c in advice.changes[:2]) > max(c.gain for c in advice.changes[2:])


def test_every_kind_of_change_is_tried_and_priced_ones_are_ranked_by_gain_per_cost():
    advice = flatout.advise("office-hours", runs=20)
    at_review = {s.move.key for s in advice.changes if s.move.key.startswith("review.")}
    assert at_review == {f"review.{k}" for k in ("servers", "time.mean", "rework.chance", "hours")}
    reviewer = next(each for each in advice.by_cost if each.move.key == "review.servers")
    assert reviewer.extra_cost == pytest.approx(90 * 35 * 4, rel=0.05)
    assert reviewer.gain_per_cost == pytest.approx(1000 * reviewer.gain / reviewer.extra_cost)


# With a backlog, a far higher limit would ship other tickets, and so unpair the runs.
@pytest.mark.parametrize(("example", "ample"), [("factory", "none"), ("wip-limit", 100)])
def test_the_wip_limit_is_the_smallest_that_costs_under_1_percent(example, ample):
    wip = flatout.advise(example, runs=30).wip

    def throughput(limit):
        model = flatout.load(example, [f"wip_limit={limit}"])
        return flatout.replicate(model, runs=30).shown.means["deploys_per_day"]

    assert throughput(wip.limit - 1) <= 0.99 * throughput(ample) < throughput(wip.limit)
    assert "cycle time" in wip.verdict
    assert "Context switching is not modelled" in wip.verdict


def test_on_time_counts_the_door_and_leaves_out_tickets_that_had_no_chance():
    # Tickets arrive at 1h, 2h, …, and leave at 3h, 5h, …: so ticket n takes n + 1 hours.
    line = {
        "horizon": "10h",
        "arrivals": {"every": "1h"},
        "wip_limit": 1,
        "stations": [{"name": "desk", "servers": 9, "time": "2h"}],
    }
    assert on_time_share(line, 4 * HOUR) == 3 / 5


def test_a_dropped_ticket_is_a_miss():
    line = {
        "horizon": "100d",
        "arrivals": {"every": "1h"},
        "stations": [{"name": "desk", "servers": 1, "time": "1m", "drop": 0.3}],
    }
    assert on_time_share(line, DAY) == pytest.approx(0.7, abs=0.03)


def test_the_kernel_counts_deadlines_as_the_fold_does():
    on_time = 0
    for seed in range(2000, 2030):
        model = random_line(seed)
        warmup_us, within_us = model.horizon // 7, model.horizon // 5
        folded, summed = (
            run_batch(Batch(model, engine, seed, 2, warmup_us, (), limits.EVENTS, within_us))
            for engine in ("simpy", "rust")
        )
        for name in ("due", "on_time"):
            for group in ("all", "kinds"):
                found = (each.summaries[group][name] for each in (summed, folded))
                np.testing.assert_array_equal(*found)
        on_time += folded.summaries["all"]["on_time"].sum()
    assert on_time > 100


@pytest.mark.slow
@pytest.mark.parametrize(
    ("target", "code_price", "review_price"),
    [
        ("85% within 4h", 10, 90),
        ("85% within 4h", 90, 10),
        ("70% within 3h", 40, 50),
        ("95% within 6h", 0, 50),
        ("55 deploys a day", 10, 90),
        ("40 deploys a day", 30, 30),
    ],
)
def test_the_staffing_search_equals_brute_force(target, code_price, review_price):
    prices = {"code": code_price, "review": review_price}
    model = flatout.load(
        "factory", {f"{name}.cost": {"per_server_hour": p} for name, p in prices.items()}
    )
    goal, simulator, runs = Target.parse(target), Simulator(), 30

    def meets(code, review):
        staffed = flatout.load(model, {"code.servers": code, "review.servers": review})
        return goal.is_met(
            simulator.finish(simulator.trial(staffed, runs, within_us=goal.within_us))
        )

    cheapest = min(
        (code * code_price + review * review_price, code + review)
        for code, review in product(range(1, 9), range(1, 7))
        if meets(code, review)
    )
    found = flatout.advise(model, target, runs=runs)
    code, review = found.best.servers.values()
    assert (code * code_price + review * review_price, code + review) == cheapest
    assert found.is_exhaustive
    assert found.confirmation.meets
    assert found.confirmation.trial.seed >= found.setup.seed + runs


def test_an_overloaded_staffing_never_meets_a_deadline():
    # In 14 days one reviewer's queue is not yet 5 days long, so every ticket is on time.
    found = flatout.advise(target="85% within 5d", runs=20)
    assert found.today.trial.mean("on_time_share") > 0.99
    assert not found.today.meets
    assert found.best.servers == {"code": 3, "review": 2}


@pytest.mark.parametrize(
    ("target", "reason"),
    [("70 deploys a day", "tickets arrive a day"), ("95% within 1h", "the work itself takes")],
)
def test_it_says_when_no_staffing_meets_the_target(target, reason):
    found = flatout.advise(target=target, runs=10)
    assert found.best is None
    assert found.verdict.startswith("No staffing meets")
    assert reason in found.verdict


@pytest.mark.parametrize(
    ("text", "target"),
    [
        ("85% within a day", Target(0.85, DAY)),
        ("85 % of tickets ship within two days", Target(0.85, 2 * DAY)),
        ("p95 < 36h", Target(0.95, 36 * HOUR)),
        ("55 deploys a day", Target(55)),
        ("70/week", Target(10)),
    ],
)
def test_targets_as_people_say_them(text, target):
    assert Target.parse(text) == target


@pytest.mark.parametrize("text", ["fast", "120% within 1d", "0 deploys a day", "85% within 20d"])
def test_a_bad_target_is_refused(text):
    with pytest.raises(flatout.InputError, match="target"):
        flatout.advise(target=text)


def test_a_deadline_under_an_endless_backlog_is_given_with_what_it_ships():
    model = flatout.load("factory", ["arrivals={backlog: true}", "wip_limit=6", "horizon=4d"])
    found = flatout.advise(model, "85% within 12h", runs=4)
    assert f"deploys {found.best.trial.mean('deploys_per_day'):.1f} a day, against" in found.verdict


@pytest.mark.parametrize(
    ("settings", "target", "opening"),
    [
        (["review.drop=1"], None, "No ticket deploys"),
        (["code.servers=unlimited", "review.servers=unlimited"], "9 a day", "Every station has"),
    ],
)
def test_a_line_with_nothing_to_choose_says_why(settings, target, opening):
    model = flatout.load("factory", ["horizon=2d", *settings])
    assert flatout.advise(model, target, runs=3).verdict.startswith(opening)


def test_a_change_that_the_runs_cannot_judge_is_not_called_worthless():
    model = flatout.load("factory", ["review.servers=2", "code.time.mean=20m", "horizon=1d"])
    changes = flatout.advise(model, runs=3).changes
    unsure = [each for each in changes if each.judgement.endswith("no detectable difference")]
    assert unsure
    assert all(each.judgement.startswith("unproven") for each in unsure)


def test_people_who_have_no_price_are_not_called_free():
    model = flatout.load("factory", ["code.cost.per_server_hour=10", "horizon=4d"])
    verdict = flatout.advise(model, "70% within 4h", runs=8).verdict
    assert "That leaves out the reviewers, for which the model has no price." in verdict
    assert "much the same cost" not in verdict


def test_a_gain_within_the_tolerance_is_not_called_worth_it():
    def judged(tolerance):
        advice = flatout.advise(
            flatout.load("wip-limit", ["horizon=4d"]), runs=8, tolerance=tolerance
        )
        return advice.best.judgement, advice.best.option.judged["deploys_per_day"].share

    judgement, share = judged(0.02)
    assert judgement == "worth it"
    assert judged(round(share + 0.01, 2))[0].startswith("helps, but by under")
