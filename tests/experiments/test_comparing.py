import json
import re
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy import stats

import flatout
from flatout.experiments.compare.comparison import judge
from flatout.experiments.compare.differences import Finding, difference
from flatout.experiments.compare.options import Variant, split_option
from flatout.experiments.runs.trials import Simulator

STABLE = flatout.load("factory", ["review.servers=2", "code.servers=5", "horizon=4d"])
THROUGHPUT, LEAD_TIME = "deploys_per_day", "lead_time_p85_hours"


def test_a_difference_is_the_paired_t_interval_widened_for_every_judgement():
    found = flatout.compare(STABLE, ["code.servers=4", "review.servers=3"], runs=12, seed=5)
    before, after = (
        flatout.replicate(flatout.load(STABLE, each), runs=12, seed=5).shown.values[LEAD_TIME]
        for each in ([], ["code.servers=4"])
    )
    # Two options, each judged on two metrics.
    expected = stats.ttest_rel(after, before).confidence_interval(1 - 0.05 / 4)
    given = found.to_data()["options"][0]["difference"][LEAD_TIME]
    assert given["ci95"] == pytest.approx(tuple(expected))
    assert given["mean"] == pytest.approx(np.mean(after - before))


@pytest.mark.slow
def test_copies_on_independent_seeds_are_called_different_in_at_most_5_comparisons_in_100():
    model, runs, comparisons = flatout.load(STABLE, ["horizon=2d"]), 10, 600
    simulator = Simulator(seed=0)
    setup = simulator.setup(model, runs, runs)
    false_alarms = 0
    for first in range(0, 7 * runs * comparisons, 7 * runs):
        baseline, *copies = (
            simulator.finish(simulator.trial(model, runs, skip=first + runs * copy))
            for copy in range(7)
        )
        found = judge(
            setup,
            baseline,
            [(Variant("copy", "copy", {}, model), copy) for copy in copies],
            tolerance=0,
        )
        false_alarms += any(
            each.finding in (Finding.BETTER, Finding.WORSE)
            for option in found.options
            for each in option.judged.values()
        )
    assert 0 < false_alarms / comparisons <= 0.05


@pytest.mark.slow
def test_paired_intervals_cover_the_m_m_c_difference_95_times_in_100():
    desk = {
        "horizon": "20d",
        "arrivals": {"every": {"exponential": "10m"}},
        "stations": [{"name": "desk", "servers": 2, "time": {"exponential": "10m"}}],
    }
    two, three = (
        flatout.replicate(flatout.load(desk, [each]), runs=4000, warmup="1d").values
        for each in ("desk.servers=2", "desk.servers=3")
    )
    pairs = zip(*(each["desk.wait_minutes"].reshape(400, 10) for each in (two, three)), strict=True)
    intervals = [difference("wait", before, after, 1, 0).ci95 for before, after in pairs]
    # Erlang C: 10/3 minutes with two servers, and 5/11 with three.
    assert 0.92 < np.mean([low < 5 / 11 - 10 / 3 < high for low, high in intervals]) < 0.98


@pytest.mark.parametrize(
    ("changes", "finding"),
    [
        ([9, 10, 11], Finding.BETTER),
        ([-9, -10, -11], Finding.WORSE),
        ([0.9, 1, 1.1], Finding.TOO_SMALL),
        ([0, 0, 0], Finding.TOO_SMALL),
        ([-9, 1, 11], Finding.UNDETECTABLE),
        ([np.nan, np.nan, 1], Finding.UNDEFINED),
    ],
)
def test_what_is_said_of_a_difference(changes, finding):
    baseline = np.full(3, 100.0)
    assert difference(THROUGHPUT, baseline, baseline + changes, 1, 0.02).finding is finding


def test_the_verdict_names_the_option_that_helps_most():
    found = flatout.compare("factory", ["code.servers=6", "review.servers=2"])
    assert found.verdict.startswith("Having 2 reviewers helps most: throughput rises by")
    assert "too small to matter" in found.options[0].verdict


def test_the_tolerance_decides_what_is_too_small():
    strict, lax = (
        flatout.compare("factory", ["review.servers=2"], runs=20, tolerance=each).verdict
        for each in (0.02, 0.9)
    )
    assert strict.startswith("With 2 reviewers, throughput rises")
    assert "throughput is too small to matter (within ±90%)" in lax


def test_a_shorter_lead_time_from_dropping_tickets_is_no_help():
    busy = flatout.load(STABLE, ["code.servers=3", "horizon=14d"])
    found = flatout.compare(busy, ["code.drop=0.3", "review.servers=1"], runs=30)
    assert found.options[0].judged[LEAD_TIME].finding is Finding.BETTER
    assert found.best is None
    assert "setting the drop chance at code to 30% hides work" in found.verdict


@pytest.mark.parametrize(
    ("option", "caveat"),
    [
        ("horizon=3d", "not like for like"),
        ("initial.review=1", "not like for like"),
        ("arrivals.every.mean=25.4m", "Fewer tickets arrive"),
    ],
)
def test_an_option_cannot_win_by_counting_other_tickets(option, caveat):
    busy = flatout.load("factory", ["review.servers=2"])
    found = flatout.compare(busy, [f"code.servers=5,{option}"], runs=30, tolerance=0.05)
    assert found.options[0].judged[LEAD_TIME].finding is Finding.BETTER
    assert found.best is None
    assert caveat in found.verdict


def test_the_best_option_is_named_with_what_it_makes_worse():
    priced = flatout.load("factory", ["review.cost.per_server_hour=50"])
    found = flatout.compare(priced, ["review.servers=2", "review.time.mean=29m"], runs=10)
    assert "In return, cost rises by 16,800" in found.verdict
    slight = flatout.compare(priced, ["code.servers=4", "review.time.mean=27m"], runs=10)
    assert slight.verdict.endswith("It is not enough to stop the backlog growing.")


def test_engines_and_workers_give_the_same_comparison():
    def data(**how):
        found = flatout.compare(STABLE, ["code.servers=3"], runs=4, **how).to_data()
        return found | {"engine": None}

    with ThreadPoolExecutor(2) as pool:
        assert data(engine="simpy") == data(engine="rust") == data(executor=pool)


def test_commas_within_a_value_do_not_split_an_option():
    assert split_option("review.hours=mon,wed 09:00-17:00, code.time={uniform: [1m, 2m]}") == {
        "review.hours": "mon,wed 09:00-17:00",
        "code.time": "{uniform: [1m, 2m]}",
    }


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"options": []}, "there are 0 options; give 1 to 6"),
        ({"options": ["horizon=1d"] * 7}, "there are 7 options"),
        ({"options": ["more reviewers"]}, "is not a setting"),
        ({"options": ["reveiw.servers=2"]}, "review"),
        ({"options": ["horizon=1d"], "runs": 1}, "1 gives no interval"),
        ({"options": ["horizon=1d"], "tolerance": 2}, "tolerance"),
    ],
)
def test_a_bad_question_is_refused(arguments, message):
    with pytest.raises(flatout.InputError, match=message):
        flatout.compare(**arguments)


def test_options_have_names_may_be_models_and_are_merged_when_alike(tmp_path):
    data = flatout.load().to_data()
    data["stations"].append({"name": "security", "servers": 1, "time": "5m"})
    (tmp_path / "audited.json").write_text(json.dumps(data))
    long = "code.servers=4,review.servers=2,ci.rework.chance=10%,code.time.mean=40m"
    options = ["review.servers=2", "Hire: review.servers = 2", tmp_path / "audited.json", long]
    found = flatout.compare(options=options, runs=5)
    names = [option["name"] for option in found.to_data()["options"]]
    assert names == ["Hire", "audited.json", "Option 3"]
    assert found.options[1].trial.model.station_names[-1] == "security"


def test_a_cost_has_its_period_and_a_rate_its_working_day():
    verdict = flatout.compare("office-hours", ["review.servers=5"], runs=10).verdict
    assert re.search(r"cost at review rises by [0-9,]+ over 28d", verdict)
    assert "a working day" in verdict


def test_the_time_left_follows_the_pace_so_far():
    simulator = Simulator()
    assert simulator.time_left(10) == ""
    simulator.progress = 0.31
    assert simulator.time_left(10) == "About 25 seconds left."


def test_a_winner_that_costs_more_is_named_with_the_best_that_does_not():
    priced = flatout.load("factory", ["review.cost.per_server_hour=50"])
    options = ["hire one: review.servers=2", "Quicker: review.time.mean=27m"]
    found = flatout.compare(priced, options, runs=10)
    assert found.verdict.startswith("Hire one helps most")
    assert (
        "With Quicker, which adds no cost that the model counts, throughput rises" in found.verdict
    )
    assert "there is no difference in cost" in found.options[1].verdict
    assert found.tables()[0].rows[1][-1] == "+16,800"


def test_the_verdict_says_why_the_best_figure_does_not_win():
    found = flatout.compare("factory", ["review.time.mean=27m", "merge-queue"], runs=10)
    assert "merge-queue is better still, but it is not like for like" in found.verdict


def test_a_small_sure_gain_is_not_called_best_without_the_large_unsure_one():
    rare = {"lognormal": {"median": "1m", "p90": "1h"}}
    stations = [
        {"name": "desk", "servers": 1, "time": rare},
        {"name": "post", "servers": "unlimited", "time": "5h"},
    ]
    model = {"horizon": "20d", "arrivals": {"every": "3h"}, "stations": stations}
    options = ["Quicker: post.time=4h", "Hire: desk.servers=4"]
    found = flatout.compare(model, options, runs=4, seed=1)
    assert found.best.name == "Quicker"
    assert "There may be more to gain from Hire" in found.verdict
