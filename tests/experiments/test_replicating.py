from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import flatout
from flatout.spec.durations import DAY, Duration

STABLE = flatout.load("factory", ["review.servers=2", "code.servers=5"])
M_M_2 = {
    "horizon": "20d",
    "arrivals": {"every": {"exponential": "10m"}},
    "stations": [{"name": "desk", "servers": 2, "time": {"exponential": "10m"}}],
}


def test_each_value_is_that_of_the_run_on_its_seed():
    found = flatout.replicate(STABLE, runs=3, seed=7, warmup="1d")
    for index in range(3):
        metrics = flatout.run(STABLE, seed=7 + index, engine="simpy").metrics("1d")
        expected = [np.nan if value is None else value for value in metrics.values()]
        np.testing.assert_array_equal([found.values[name][index] for name in metrics], expected)


@pytest.mark.slow
def test_intervals_cover_the_m_m_2_wait_95_times_in_100():
    # Erlang C at half load: a third of tickets wait, for 10 minutes on average.
    intervals = [
        flatout.replicate(M_M_2, runs=10, seed=10 * trial, warmup="1d").metrics["desk.wait_minutes"]
        for trial in range(400)
    ]
    covered = np.mean([each.ci95[0] < 10 / 3 < each.ci95[1] for each in intervals])
    assert 0.92 < covered < 0.98


def test_runs_without_a_value_are_counted_as_null():
    found = flatout.replicate(flatout.load("factory", ["horizon=90m"]))
    idle = np.count_nonzero(found.values["deployed"] == 0)
    assert 0 < found.metrics["lead_time_mean_hours"].nulls == idle < found.runs


def test_a_precision_is_reached_without_many_more_runs_than_it_needs():
    found = flatout.replicate(STABLE, precision=0.002, metric="lead_time_mean_hours")
    lead_time = found.metrics["lead_time_mean_hours"]
    assert 0.0014 < lead_time.half_width / lead_time.mean <= 0.002
    assert found.metrics == flatout.replicate(STABLE, runs=found.runs).metrics


def test_workers_are_handed_a_bounded_amount_of_work_ahead():
    class Counting(ThreadPoolExecutor):
        submitted = 0

        def submit(self, *arguments):
            self.submitted += 1
            return super().submit(*arguments)

    def stop(done):
        raise KeyboardInterrupt

    with Counting(1) as pool:
        with pytest.raises(KeyboardInterrupt):
            flatout.replicate(runs=100_000, engine="simpy", executor=pool, progress=stop)
        pool.shutdown(cancel_futures=True)
    assert pool.submitted < 1000


def test_a_warm_up_is_suggested_for_a_known_transient_and_not_applied():
    # The backlog drains at 12 - 6 tickets an hour, so in about 3.5 days.
    model = flatout.load(M_M_2, ["initial.desk=500"])
    found = flatout.replicate(model)
    assert 3 * DAY < Duration.parse(found.suggested_warmup) < 6 * DAY
    assert found.settled is None
    assert found.metrics["desk.wait_minutes"].mean > 100

    warmed = flatout.replicate(model, warmup=found.suggested_warmup)
    assert warmed.metrics["desk.wait_minutes"].mean == pytest.approx(10 / 3, rel=0.05)


def test_an_overloaded_model_has_no_steady_state():
    found = flatout.replicate("factory")
    assert (found.overloaded, found.suggested_warmup) == (True, None)
    assert found.settled is found.to_data()["settled"] is None


def test_a_slow_growth_at_the_door_is_overload_though_one_run_could_not_tell():
    settings = ["wip_limit=4", "review.servers=3", "arrivals.every=26m"]
    found = flatout.replicate(flatout.load("factory", settings))
    assert (found.overloaded, found.suggested_warmup) == (True, None)
    assert found.headline.startswith("The WIP limit is the bottleneck")
    assert not flatout.replicate(flatout.load("factory", [*settings, "wip_limit=8"])).overloaded


def test_rework_without_end_is_overload_even_with_unlimited_servers():
    settings = ["code.servers=unlimited", "review.servers=unlimited", "ci.rework.chance=1"]
    assert flatout.replicate(flatout.load("factory", [*settings, "horizon=1d"]), runs=5).overloaded


def test_a_metric_that_has_only_been_zero_has_not_reached_a_precision():
    with pytest.raises(flatout.InputError, match="zero or undefined in 30 runs"):
        flatout.replicate(precision=0.05, metric="dropped")


def test_runs_that_would_not_fit_in_memory_are_refused_before_the_first():
    stations = [{"name": f"s{n}", "servers": 1, "time": "1m"} for n in range(64)]
    model = {"horizon": "1d", "arrivals": {"every": "1h"}, "stations": stations}
    with pytest.raises(flatout.InputError, match=r"1,000,000 would keep 1\.7 GB.*at most 5\d\d,"):
        flatout.replicate(model, runs=1_000_000, progress=pytest.fail)
    with pytest.raises(flatout.InputError, match="of each of 400 variants"):
        flatout.sweep(model, ["s0.servers=1..20", "s1.servers=1..20"], runs=10_000)


def test_summaries_give_way_to_metrics_without_changing_them(monkeypatch):
    whole = flatout.replicate("agent-flood", runs=7)
    monkeypatch.setattr("flatout.experiments.runs.replicator._MOST_RUNS_IN_A_BATCH", 2)
    monkeypatch.setattr("flatout.experiments.runs.replicator._MOST_SUMMARY_BYTES", 0)
    in_parts = flatout.replicate("agent-flood", runs=7)
    assert (in_parts.to_data(), in_parts.headline) == (whole.to_data(), whole.headline)
