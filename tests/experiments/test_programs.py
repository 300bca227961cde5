"""Replications and comparisons of functions from a seed to a log."""

import random
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest
import simpy
from scipy import stats

import flatout
from flatout_view import show

MODEL = flatout.load("factory", {"horizon": "4d"})


def queue(seed, servers=1, minutes=5, until=3000, tickets=10**9, kind=None):
    """Arrivals every 10 minutes on average, at one station."""
    rng, env = random.Random(seed), simpy.Environment()
    record, people = flatout.Recorder(env, {"work": servers}), simpy.Resource(env, servers)

    def life(ticket, taken):
        with people.request() as turn:
            yield turn
            record.start(ticket)
            yield env.timeout(taken)
        record.deploy(ticket)

    def arrivals():
        for _ in range(tickets):
            yield env.timeout(rng.expovariate(1 / 10))
            env.process(life(record.arrive(kind), rng.expovariate(1 / minutes)))

    env.process(arrivals())
    env.run(until=until)
    return record.log()


def running(*settings):
    return lambda seed: flatout.run(flatout.load(MODEL, settings), seed=seed)


def test_a_function_that_runs_a_model_replicates_as_that_model_does():
    options = {"runs": 6, "seed": 7, "warmup": "1d"}
    ours, models = flatout.replicate(running(), **options), flatout.replicate(MODEL, **options)
    assert ours.values.keys() == models.values.keys()
    for name, values in models.values.items():
        np.testing.assert_allclose(ours.values[name], values, err_msg=name)
    assert (ours.model, ours.to_data()["runs"]) == (None, 6)


def test_the_interval_of_a_recorded_queue_holds_its_known_time_in_the_system():
    found = flatout.replicate(queue, runs=40, warmup="2h")
    low, high = found.metrics["lead_time_mean_hours"].ci95
    assert low < 10 / 60 < high < 1.25 * low  # 1 / (1/5 - 1/10) minutes
    assert "<table" in show(found)._repr_html_()


def test_a_precision_an_executor_and_progress_work_as_for_a_model():
    shares = []
    with ThreadPoolExecutor(2) as pool:
        found = flatout.replicate(queue, precision=0.018, executor=pool, progress=shares.append)
    rate = found.metrics["deploys_per_day"]
    assert found.runs > 30
    assert rate.half_width <= 0.018 * rate.mean
    assert shares[-1] == 1
    assert found.values["arrived"][-1] == queue(41 + found.runs).metrics()["arrived"]


@pytest.mark.parametrize(
    ("options", "overloaded"),
    [({}, False), ({"minutes": 14}, True), ({"servers": 500, "minutes": 450}, False)],
    ids=["keeps up", "falls behind", "holds much work, but steadily"],
)
def test_overload_is_told_from_the_runs(options, overloaded):
    assert flatout.replicate(partial(queue, **options), runs=10).overloaded is overloaded


def test_a_metric_that_only_some_runs_have_is_undefined_in_the_others():
    found = flatout.replicate(lambda seed: queue(seed, kind=f"kind{seed % 2}"), runs=4)
    own = [name for name in found.metrics if "kind0" in name]
    assert own
    assert {found.metrics[name].nulls for name in own} == {2}


def test_runs_that_would_not_fit_in_memory_are_refused_after_the_first():
    stations = [{"name": f"s{n}", "servers": 1, "time": "1m"} for n in range(64)]
    wide = {"horizon": "1d", "arrivals": {"every": "1h"}, "stations": stations}
    with pytest.raises(flatout.InputError, match=r"1,000,000 would keep .* GB.*give at most"):
        flatout.replicate(
            lambda seed: flatout.run(wide, seed=seed),
            runs=1_000_000,
            progress=lambda _: pytest.fail("it went on"),
        )


def test_a_program_that_ignores_its_seed_is_told_so():
    def stuck(_):
        return queue(1)

    assert "same run" in flatout.replicate(stuck, runs=2).headline
    assert "same run" in flatout.compare({"A": queue, "B": stuck}, runs=2).verdict
    assert "same run" not in flatout.replicate(queue, runs=2).headline


def test_functions_are_compared_as_the_same_options_of_a_model_are():
    # Each is overloaded, so that the models too are judged on their horizon.
    # Without a warm-up, only a model would know to leave its empty start out of its rates.
    how = {"runs": 8, "warmup": "6h"}
    options = {"Agents": "code.servers=6", "Reviewer": "review.time.mean=26m"}
    named = {name: running(setting) for name, setting in options.items()}
    ours = flatout.compare({"Today": running(), **named}, **how)
    models = flatout.compare(MODEL, [f"{name}: {each}" for name, each in options.items()], **how)
    assert (ours.best.name, ours.goal) == (models.best.name, models.goal)
    assert ours.best.name == "Reviewer"
    for one, other in zip(ours.options, models.options, strict=True):
        assert one.judged["deploys_per_day"].ci95 == pytest.approx(
            other.judged["deploys_per_day"].ci95
        )
    assert flatout.compare(running(), named, **how).to_data() == ours.to_data()
    assert "<svg" in show(ours)._repr_html_()


def test_the_intervals_are_paired_and_hold_together():
    metric, programs = "lead_time_p85_hours", [queue, partial(queue, minutes=4)]
    found = flatout.compare(dict(zip(["Today", "Quicker"], programs, strict=True)), runs=8)
    before, after = (
        [each(seed).metrics()["lead_time_km_p85_hours"] for seed in range(42, 50)]
        for each in programs
    )
    expected = stats.ttest_rel(after, before).confidence_interval(1 - 0.05 / 2)
    assert found.best.judged[metric].ci95 == pytest.approx(tuple(expected), rel=1e-4)


def test_another_horizon_is_not_like_for_like_unless_each_runs_until_its_work_is_done():
    shorter = flatout.compare(queue, {"Shorter": partial(queue, until=1000)}, runs=3)
    assert "not like for like" in shorter.verdict
    done = partial(queue, until=None, tickets=200)
    assert flatout.compare(done, {"Two": partial(done, servers=2)}, runs=8).best.name == "Two"


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: flatout.replicate(lambda _: None), r"seed 42, and not a log.*record\.log\(\)"),
        (lambda: flatout.replicate(lambda _: queue(1, kind=3)), "is not a name.*\n.*the seed 42"),
        (lambda: flatout.replicate(queue, engine="simpy"), "leave it out for a function"),
        (lambda: flatout.compare(queue, ["work.servers=2"]), "give functions by name"),
        (lambda: flatout.compare({"Today": queue}), "a baseline and 1 to 6 more"),
        (lambda: flatout.compare({"A": queue, "B": queue(1)}), "'B' is not a function"),
        (lambda: flatout.compare(queue, {"B": queue}, runs=1), "gives no interval"),
    ],
)
def test_a_misuse_says_what_to_give(call, message):
    with pytest.raises(flatout.InputError, match=message):
        call()
