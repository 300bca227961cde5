import json

import pytest

import flatout
from flatout.log.reading import parse_log
from flatout.spec.durations import Duration
from tests.engines.worked import line
from tests.log.naive import naive_metrics
from tests.log.samples import (
    IMPORTED,
    another_engines_log,
    public_data,
    random_log,
    random_team_log,
)

# Arrivals at 10, 20, ... 50; starts at 10, 25, 40 and 55; deploys at 25, 40 and 55.
ONE_SLOW_SERVER = line(("code", 1, "15m"))


def approximately(metrics):
    return {k: None if v is None else pytest.approx(v, rel=1e-9) for k, v in metrics.items()}


def chosen(metrics, expected):
    return {name: metrics[name] for name in expected}


def test_the_metrics_of_a_run_worked_by_hand():
    expected = {
        "arrived": 5,
        "deployed": 3,
        "dropped": 0,
        "unfinished": 2,
        "deploys_per_day": 72,
        "backlog_growth_per_day": 48,
        "lead_time_mean_hours": 20 / 60,
        "lead_time_p50_hours": 20 / 60,
        "lead_time_p85_hours": 23.5 / 60,
        "oldest_open_hours": 20 / 60,
        "flow_efficiency": 45 / 60,
        "code.wait_minutes": (0 + 5 + 10 + 15) / 4,
        "code.queue_mean": (5 + 10 + 15 + 10) / 60,
        "code.utilization": 50 / 60,
    }
    assert chosen(flatout.run(ONE_SLOW_SERVER).metrics(), expected) == pytest.approx(expected)


def test_warm_up_filters_tickets_by_arrival_and_rates_by_event_time():
    expected = {"arrived": 3, "deployed": 1, "deploys_per_day": 96, "code.utilization": 1}
    metrics = flatout.run(ONE_SLOW_SERVER).metrics(warmup="30m")
    assert chosen(metrics, expected) == pytest.approx(expected)


def test_a_warm_up_as_long_as_the_run_is_refused():
    with pytest.raises(flatout.InputError, match="warm-up: 1h leaves nothing"):
        flatout.run(ONE_SLOW_SERVER).metrics(warmup="60m")


def test_what_is_undefined_is_null():
    metrics = flatout.run(line(("code", "unlimited", "1m"), every="2h")).metrics()
    undefined = ["lead_time_p50_hours", "code.wait_minutes", "code.utilization", "cost"]
    assert [metrics[name] for name in undefined] == [None] * 4
    assert (metrics["arrived"], metrics["deploys_per_day"]) == (0, 0)


@pytest.mark.parametrize("seed", range(72))
def test_every_metric_agrees_with_a_naive_computation(seed):
    log = random_log(seed) if seed < 60 else random_team_log(seed)
    for warmup_us in (0, log.header.horizon_us // 3):
        metrics = log.metrics(str(Duration(warmup_us)))
        assert metrics == approximately(naive_metrics(log, warmup_us))


def test_imported_history_has_lead_times_but_no_utilization():
    expected = {"lead_time_p50_hours": 2, "review.utilization": None, "flow_efficiency": None}
    assert chosen(parse_log(json.dumps(IMPORTED).encode()).metrics(), expected) == expected


def test_the_articles_own_logs_give_its_numbers():
    simpy = flatout.open_log(public_data("published-simpy-seed42.json"))
    counts = simpy.metrics()["deployed"], simpy.metrics()["unfinished"]
    assert (len(simpy), *counts) == (5276, 647, 157)
    rust = flatout.open_log(public_data("published-rust-wasm-seed42.json"))
    assert (len(rust), round(rust.metrics()["deploys_per_day"], 2)) == (5014, 44.79)


def test_another_engines_log_in_the_articles_format_gives_its_numbers():
    log = parse_log(another_engines_log())
    expected = {"deployed": 2, "unfinished": 1, "deploys_per_day": 4, "lead_time_p50_hours": 1.5}
    assert (len(log), chosen(log.metrics(), expected)) == (17, expected)
