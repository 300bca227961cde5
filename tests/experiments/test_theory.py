import json
import math

import pytest
from scipy import stats

import flatout
from flatout.experiments.theory.formulas import erlang_c
from flatout.experiments.theory.theory import theory
from flatout.experiments.theory.waits import APPROXIMATE, EXACT
from flatout.spec.distributions import Time, variability
from flatout.spec.examples import example_paths
from flatout.spec.random_models import random_model

OFFICE = ["mon-fri 09:00-17:00"]
SIZES = [{"name": "small", "share": 3, "size": 0.5}, {"name": "big", "share": 1, "size": 2.5}]
URGENT = [{"name": "hot", "share": 1, "priority": -1}, {"name": "cold", "share": 1}]


def exp(minutes):
    return {"exponential": f"{minutes}m"}


def station(servers, time, **more):
    return {"servers": servers, "time": time, **more}


def back(chance, to="a", **more):
    return {"chance": chance, "to": to, **more}


def line(*stations, **more):
    named = [{"name": name, **given} for name, given in zip("abcd", stations, strict=False)]
    model = {"version": 1, "horizon": "400d", "arrivals": {"every": exp(60)}, "stations": named}
    return flatout.load(model | more)


def simulated(model):
    return flatout.replicate(model, runs=30, warmup="21d").metrics


@pytest.mark.parametrize(
    ("servers", "offered", "chance"),
    [(1, 0.8, 0.8), (2, 1, 1 / 3), (3, 2, 4 / 9), (10, 8, 0.40918)],
)
def test_erlang_c_gives_the_textbook_values(servers, offered, chance):
    assert erlang_c(servers, offered) == pytest.approx(chance, abs=1e-5)


@pytest.mark.parametrize("offered", [1, 9_700, 9_900, 9_999.9])
def test_erlang_c_is_stable_for_ten_thousand_servers(offered):
    waiting = stats.poisson.pmf(10_000, offered) / (1 - offered / 10_000)
    expected = waiting / (waiting + stats.poisson.cdf(9_999, offered))
    assert erlang_c(10_000, offered) == pytest.approx(expected, rel=1e-8)


@pytest.mark.parametrize(
    "given",
    [
        "5m",
        exp(5),
        {"lognormal": {"median": "30m", "p90": "1h"}},
        {"uniform": ["10m", "50m"]},
        {"triangular": ["1m", "5m", "40m"]},
        {"empirical": ["1m", "2m", "9m", "1h"]},
    ],
)
def test_variability_is_that_of_the_draws(given):
    time = Time.parse(given)
    draws = [time.quantile((n + 0.5) / 20_000) for n in range(20_000)]
    assert variability(time) == pytest.approx(stats.variation(draws) ** 2, rel=0.005)


def test_review_limits_the_default_factory():
    found = theory()
    assert (found.bottleneck, found.limit_per_day) == ("review", pytest.approx(48))
    assert [s.load for s in found.stations] == [pytest.approx(0.8), None, pytest.approx(1.2)]
    assert [s.method for s in found.stations] == [EXACT, None, None]
    assert found.stations[2].reason == "overload"
    assert "lead_time_mean_hours" not in found.metrics


@pytest.mark.parametrize("chance", [0, 0.3, 0.49, 0.51, 0.7, 0.9, 1])
def test_the_bottleneck_moves_to_code_past_a_failure_chance_of_a_half(chance):
    found = theory(flatout.load(settings={"ci.rework.chance": chance}))
    assert found.deploys_per_day == pytest.approx(min(48, 96 * (1 - chance)))
    assert found.bottleneck == ("review" if chance < 0.5 else "code")


def test_a_fixed_time_halves_the_wait_as_pollaczek_and_khinchine_say():
    assert theory(line(station(1, exp(45)))).metrics["a.wait_minutes"] == pytest.approx(135)
    assert theory(line(station(1, "45m"))).metrics["a.wait_minutes"] == pytest.approx(67.5)


PRODUCT_FORMS = {
    "loop through a fixed delay": line(
        station(2, exp(60)), station("unlimited", "30m", rework=back(0.25)), station(1, exp(40))
    ),
    "drops between loops": line(
        station(1, exp(30), drop=0.3), station(2, exp(80), rework=back(0.3, "b"))
    ),
    "drops inside a limited loop": line(
        station(2, exp(50), drop=0.3), station(1, exp(30), rework=back(0.8, limit=2))
    ),
    "a limited loop inside another": line(
        station(2, exp(40), rework=back(0.4, limit=1)), station(1, exp(30), rework=back(0.5))
    ),
    "sizes and effort without a queue": line(
        station("unlimited", "1h", sized=True),
        station(1, exp(30), rework=back(0.3, effort=0.2)),
        kinds=SIZES,
    ),
    "priorities alone": line(station(2, exp(60), rework=back(0.3)), kinds=URGENT),
}


@pytest.mark.parametrize("name", PRODUCT_FORMS)
def test_exact_predictions_lie_within_the_interval_of_long_runs(name):
    model = PRODUCT_FORMS[name]
    found, runs = theory(model), simulated(model)
    assert {s.method for s in found.stations if s.load} == {EXACT}
    for metric, value in found.metrics.items():
        # Twice the 95% interval, since some sixty values are tested together.
        assert abs(runs[metric].mean - value) <= 2 * runs[metric].half_width, metric


SKEWED = {"lognormal": {"median": "70m", "p90": "3h"}}
APPROXIMATIONS = {
    "lognormal": line(station(2, SKEWED), station(1, exp(45))),
    "after a fixed time": line(station(1, "45m"), station(1, exp(48))),
    "regular arrivals": line(station(1, exp(51)), arrivals={"every": {"uniform": ["0", "2h"]}}),
    "sizes": line(station(2, exp(90), sized=True), kinds=SIZES),
    "effort": line(station(2, exp(80)), station("unlimited", "10m", rework=back(0.4, effort=0.3))),
    "a fixed time later in the loop": line(
        station(2, exp(70)), station(1, "30m", rework=back(0.25))
    ),
}


@pytest.mark.parametrize("name", APPROXIMATIONS)
def test_approximate_waits_are_within_a_fifth_at_loads_of_two_thirds_and_more(name):
    model = APPROXIMATIONS[name]
    found, runs = theory(model), simulated(model)
    assert {s.method for s in found.stations if s.load} == {APPROXIMATE}
    for metric, value in found.metrics.items():
        is_flow = metric.endswith(("per_day", "utilization"))
        assert value == pytest.approx(runs[metric].mean, rel=0.01 if is_flow else 0.2), metric


FLOWS = {
    "hours": line(station(2, exp(20), hours=OFFICE), station(1, exp(30), drop=0.2)),
    "overloaded hours": line(station(2, exp(20), drop=0.1), station(1, exp(30), hours=OFFICE)),
    "after an overload": line(station(1, exp(80), drop=0.2), station(1, exp(30), rework=back(0.3))),
    "overload late in a loop": line(station(2, exp(30)), station(1, exp(70), rework=back(0.3))),
    "a backlog without queues": line(
        station("unlimited", exp(120), rework=back(0.3)), arrivals={"backlog": True}, wip_limit=3
    ),
}


@pytest.mark.parametrize("name", FLOWS)
def test_flows_hold_where_no_wait_is_given(name):
    found, runs = theory(FLOWS[name]), simulated(FLOWS[name])
    for metric, value in found.metrics.items():
        if metric.endswith(("per_day", "utilization")):
            assert value == pytest.approx(runs[metric].mean, rel=0.015), metric


QUEUE = station(1, exp(20))


@pytest.mark.parametrize(
    ("model", "expected"),
    [
        (line(QUEUE, station(1, "20m"), QUEUE), [EXACT, APPROXIMATE, APPROXIMATE]),
        (line(QUEUE, station(1, "20m", rework=back(0))), [EXACT, APPROXIMATE]),
        (line(QUEUE, station(1, exp(60)), QUEUE), [EXACT, "overload", "overload at b"]),
        (line(QUEUE, station(1, exp(50), rework=back(0.3))), ["overload at b", "overload"]),
        (line(station(0, "1m"), QUEUE), ["overload", "overload at a"]),
        (
            line(QUEUE | {"hours": OFFICE, "servers": 5}, QUEUE),
            ["working hours", "working hours at a"],
        ),
        (line(QUEUE | {"hours": ["mon-sun 00:00-24:00"], "batch": {"size": 1}}), [EXACT]),
        (line(QUEUE, arrivals={"every": exp(60), "hours": OFFICE}), ["arrivals keep hours"]),
        (line(QUEUE | {"batch": {"size": 4}}, QUEUE), ["batches", "batches at a"]),
        (line(QUEUE, wip_limit=3), ["WIP limit"]),
        (line(QUEUE | {"drop": 1}, QUEUE), [EXACT, "no ticket gets here"]),
        (
            line(QUEUE, QUEUE | {"sized": True}, kinds=[SIZES[0], SIZES[1] | {"priority": 1}]),
            [EXACT, "priorities among sizes"],
        ),
    ],
)
def test_each_wait_has_its_method_or_a_reason(model, expected):
    stations = theory(model).stations
    assert [s.method or s.reason for s in stations] == expected
    assert all((s.wait_minutes is None) == (s.method is None) for s in stations)


@pytest.mark.parametrize(
    "model",
    [
        line(station(1, exp(50)), station(1, exp(50)), wip_limit=2),
        line(station(1, "4h", batch={"size": 4}, rework=back(0.2))),
    ],
)
def test_a_bound_is_called_one_and_holds(model):
    found = theory(model)
    assert "upper bound" in found.notes[0]
    assert simulated(model)["deploys_per_day"].ci95[1] < found.deploys_per_day


def test_a_crowded_door_that_favours_small_tickets_is_not_called_a_bound():
    kinds = [SIZES[0], SIZES[1] | {"priority": 1}]
    model = line(station(1, "90m", sized=True), kinds=kinds, wip_limit=2)
    found = theory(model)
    assert simulated(model)["deploys_per_day"].ci95[0] > found.deploys_per_day
    assert "approximate" in found.notes[0]
    assert "about 16.0" in found.verdict


def test_no_utilization_is_given_behind_batches_that_retries_may_jam():
    model = line(station(1, "4h", batch={"size": 8}, rework=back(0.3)), station(1, "30m"))
    assert simulated(model)["b.utilization"].mean < 0.4  # the traffic equations say 0.5
    assert "b.utilization" not in theory(model).metrics


@pytest.mark.parametrize("seed", range(60))
def test_flows_of_random_models_are_right_or_say_that_they_may_not_be(seed):
    steady = {"horizon": "280d", "changes": [], "initial": {}, "holidays": None}
    model = flatout.load(random_model(seed).to_data() | steady)
    found, runs = theory(model), flatout.replicate(model, runs=6, warmup="70d").metrics
    notes = " ".join(found.notes)
    for metric, value in found.metrics.items():
        if not metric.endswith(("per_day", "utilization")):
            continue
        excess, slack = value - runs[metric].mean, 0.02 * value + 2 * runs[metric].half_width
        if metric == "arrivals_per_day" or "approximate" not in notes:
            assert excess >= -slack, metric
            assert excess <= slack or (metric == "deploys_per_day" and "bound" in notes), metric


def test_a_tight_wip_limit_is_the_bottleneck():
    found = theory(line(station(5, "1h"), station(5, "2h"), wip_limit=1))
    assert (found.bottleneck, found.limit_per_day) == ("wip_limit", pytest.approx(8))


def test_nothing_limits_unlimited_servers():
    found = theory(line(station("unlimited", "2h", drop=0.25)))
    assert (found.bottleneck, found.limit_per_day, found.deploys_per_day) == (None, None, 18)
    assert found.metrics["lead_time_mean_hours"] == 2


def test_a_model_that_changes_is_judged_as_it_ends():
    found = theory(line(station(1, "2h"), changes=[{"at": "7d", "set": {"a.servers": 4}}]))
    assert found.limit_per_day == pytest.approx(48)
    assert "changes" in found.notes[0]


def test_any_model_gives_plain_finite_data():
    for model in [*example_paths(), *map(random_model, range(300))]:
        found = theory(model)
        json.dumps(found.to_data(), allow_nan=False)
        assert min(found.metrics.values(), default=0) >= 0
        assert (found.deploys_per_day or 0) <= (found.limit_per_day or math.inf)
        assert "inf" not in found.verdict.split()


def sharing_line(*stations, **servers):
    pools = [{"name": name, "servers": count} for name, count in servers.items()]
    shared = (station(None, {"exponential": time}, pools=names) for time, *names in stations)
    return line(*shared, pools=pools)


def test_a_pool_is_the_bottleneck_of_stations_that_would_each_keep_up_alone():
    model = sharing_line(("1h", "p"), ("90m", "p"), p=2)
    found = theory(model)
    assert (found.bottleneck, found.limit_per_day) == ("pools.p", pytest.approx(19.2))
    assert found.pools[0].load == found.stations[0].load == pytest.approx(1.25)
    assert found.verdict.startswith("The p pool limits the line to 19.2 deploys a day")
    assert [each.reason for each in found.stations] == ["shared servers"] * 2
    assert found.deploys_per_day is None  # it depends on which station is helped first
    hired = flatout.load(model, ["pools.p.servers=4"])
    busy = theory(hired).metrics["pools.p.utilization"]
    assert busy == pytest.approx(0.625)
    assert busy == pytest.approx(simulated(hired)["pools.p.utilization"].mean, rel=0.02)


@pytest.mark.parametrize(("time", "loads"), [("12m", [0.3, 0.3]), ("3h", [1 / 3, 3])])
def test_pools_share_out_the_work_that_either_can_do(time, loads):
    found = theory(sharing_line(("1h", "q", "p"), (time, "q"), p=3, q=1))
    assert [pool.load for pool in found.pools] == pytest.approx(loads)
    assert "pools.p.utilization" not in found.metrics


def test_routes_by_kind_and_defects_keep_erlang_c_exact():
    defects = {"chance": 0.25, "kind": "bug", "after": "1h"}
    kinds = [{"name": "work", "every": {"exponential": "1h"}, "defects": defects}, {"name": "bug"}]
    slow = {"exponential": "30m"}
    model = line(station(1, slow), station(1, slow, only="bug"), kinds=kinds, arrivals=None)
    found, runs = theory(model), simulated(model)
    assert found.demand_per_day == pytest.approx(30)
    assert [each.wait_minutes for each in found.stations] == pytest.approx([50, 30 / 7])
    for name, value in found.metrics.items():
        assert value == pytest.approx(runs[name].mean, abs=2 * runs[name].half_width), name


def test_theory_does_not_say_that_work_piles_up_where_tickets_give_up():
    found = theory(line(station(1, "2h", patience="1h")))
    assert found.verdict.endswith("so tickets give up.")
    assert (found.deploys_per_day, found.stations[0].wait_minutes) == (None, None)
    assert "a.utilization" not in found.metrics


def test_theory_does_not_say_that_tickets_give_up_where_they_cannot():
    impatient = station(1, "1m", patience="1h", rework=back(0.1))
    assert theory(line(station(1, "2h"), impatient)).verdict.endswith("so work piles up.")
    behind = theory(line(station(1, "1m", patience="1h"), station(1, "2h")))
    assert behind.verdict.endswith("so work piles up unless enough tickets give up.")


def test_pools_that_share_unevenly_have_only_an_upper_bound():
    assert (
        "allow at most " in theory(sharing_line(("1h", "q", "p"), ("12m", "q"), p=3, q=1)).verdict
    )


def test_a_trains_capacity_is_its_seats():
    found = theory(line(station(1, "1m", departs="mon-sun 10:00", batch={"size": 30})))
    assert (found.limit_per_day, found.stations[0].reason) == (pytest.approx(30), "departures")
