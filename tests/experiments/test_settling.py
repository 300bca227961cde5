"""Settled figures, against formulas and very long runs, and the headlines that tell of them."""

import math
import re

import pytest

import flatout
from flatout.engines.batches import run_batch
from flatout.experiments.runs.settling import look_ahead
from flatout.experiments.runs.trials import Simulator
from flatout.log.metric_table import LEAD_TIME

P50 = "lead_time_p50_hours"


def desk(minutes, horizon="7d", **more):
    """M/M/1, with a ticket every hour."""
    station = {"name": "desk", "servers": 1, "time": {"exponential": f"{minutes}m"}}
    arrivals = {"every": {"exponential": "1h"}}
    return flatout.load({"horizon": horizon, "arrivals": arrivals, "stations": [station]} | more)


def p85_hours(minutes):
    """The time in an M/M/1 queue is exponential."""
    return -math.log(0.15) / (60 / minutes - 1)


@pytest.mark.parametrize(("minutes", "horizon"), [(30, "6h"), (54, "7d"), (58, "14d")])
def test_settled_figures_are_those_of_the_formula_whatever_the_horizon(minutes, horizon):
    found = flatout.replicate(desk(minutes, horizon))
    assert found.settled[LEAD_TIME].mean == pytest.approx(p85_hours(minutes), rel=0.1)
    assert found.settled["wip_mean"].mean == pytest.approx(minutes / (60 - minutes), rel=0.1)
    assert found.metrics[LEAD_TIME].mean < 0.85 * p85_hours(minutes)
    assert found.settled.keys() == found.metrics.keys()
    assert f"within {found.settled[LEAD_TIME].mean:.1f} h" in found.headline
    assert ("months to settle" in found.headline) == (minutes == 58)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "settings"),
    [("office-hours", ["review.servers=5"]), ("skip-review", []), ("merge-queue", ["initial={}"])],
)
def test_settled_figures_are_within_a_tenth_of_very_long_runs(name, settings):
    model = flatout.load(name, settings)
    settled = flatout.replicate(model).settled
    long = flatout.replicate(flatout.load(model, ["horizon=3640d"]), runs=12, warmup="364d")
    for metric in (LEAD_TIME, P50, "lead_time_mean_hours", "wip_mean", "deploys_per_day"):
        assert settled[metric].mean == pytest.approx(long.metrics[metric].mean, rel=0.1)


def test_a_study_judges_the_settled_state():
    found = flatout.compare(desk(54), ["desk.time.mean=48m"], runs=60)
    assert found.baseline.mean(LEAD_TIME) == pytest.approx(p85_hours(54), rel=0.1)
    assert found.options[0].trial.mean(LEAD_TIME) == pytest.approx(p85_hours(48), rel=0.1)


def test_an_overloaded_baseline_is_not_blamed_for_its_empty_start():
    stations = [
        {"name": "desk", "servers": 1, "time": "75m"},
        {"name": "post", "servers": "unlimited", "time": "2d"},
    ]
    model = {"horizon": "14d", "arrivals": {"every": "1h"}, "stations": stations}
    (option,) = flatout.compare(model, ["desk.servers=2"], runs=2).options
    assert option.judged["deploys_per_day"].share == pytest.approx(0.25, abs=0.01)


def test_an_option_with_a_fork_is_not_flattered_by_a_settled_baseline():
    (option,) = flatout.compare(desk(54), ["desk.drop@3d=0"], runs=5).options
    assert option.judged[LEAD_TIME].ci95 == (0, 0)


def test_settled_counts_and_costs_are_for_the_models_own_horizon():
    priced = ["desk.cost.per_server_hour=10", "desk.hours=mon-fri 00:00-12:00", "horizon=14d"]
    settled = flatout.replicate(flatout.load(desk(15), priced), runs=20).settled
    assert settled["cost"].mean == pytest.approx(10 * 12 * 10)
    assert settled["arrived"].mean == pytest.approx(14 * 24, rel=0.03)


@pytest.mark.parametrize(
    "setting", ["desk.time.mean=61m", "initial.desk=3", "desk.servers@1d=2", "start=2027-01-04"]
)
def test_elsewhere_nothing_is_settled_and_lead_times_count_unfinished_tickets(setting):
    found = flatout.replicate(flatout.load(desk(54), [setting]), runs=10)
    assert found.settled is None
    assert found.shown.metrics[P50] == found.metrics["lead_time_km_p50_hours"]


def test_a_kind_that_is_never_served_takes_at_least_as_long_as_its_oldest_ticket_has_waited():
    kinds = [{"name": "first", "every": "1h", "priority": -1}, {"name": "last", "every": "2h"}]
    station = {"name": "desk", "servers": 1, "time": "1h"}
    found = flatout.replicate({"horizon": "2d", "kinds": kinds, "stations": [station]}, runs=2)
    assert found.metrics[f"kinds.last.{LEAD_TIME}"].mean is None
    assert "(last 46.0 h, first 1.0 h), and that is rising" in found.headline


def test_tickets_that_are_open_for_ever_are_no_part_of_a_lead_time():
    kinds = [{"name": "real", "every": "1h"}, {"name": "forgotten", "every": "2h"}]
    station = {"name": "desk", "servers": "unlimited", "time": "3h"}
    station["by_kind"] = {"forgotten": {"time": "3650d"}}
    model = {"horizon": "9d", "kinds": kinds, "stations": [station]}
    (option,) = flatout.compare(model, ["desk.time=2h"], runs=2).options
    assert option.judged[LEAD_TIME].mean == -1


def test_patience_does_not_bound_the_backlog_at_the_door():
    # Too few are let in for any to give up, and the door's queue grows too slowly for one run.
    settings = ["wip_limit=3", "desk.patience=2d", "desk.time.mean=63m"]
    model = flatout.load(desk(54), settings)
    found = flatout.replicate(model, runs=20)
    assert (found.overloaded, found.settled) == (True, None)
    assert found.headline.endswith("a day at the door.")
    impatient = flatout.replicate(flatout.load(model, ["wip_limit=30", "desk.patience=1h"]), runs=5)
    assert not impatient.overloaded


def test_a_forks_effect_on_each_kind_comes_from_the_same_runs_without_it():
    kinds = [{"name": "bug", "every": "2h"}, {"name": "story", "every": "2h"}]
    stations = [
        {"name": "code", "servers": "unlimited", "time": "1h"},
        {"name": "design", "servers": "unlimited", "time": "2h", "only": ["story"]},
    ]
    model = flatout.load({"horizon": "20d", "kinds": kinds, "stations": stations})
    assert "(story 3.0 h, bug 1.0 h)" in flatout.replicate(model, runs=2).headline
    forked = flatout.replicate(flatout.load(model, ["design.time@5d=4h"]), runs=2)
    assert forked.headline.endswith("day 5, story tickets take 2.0 h longer (85% within 5.0 h).")


def test_the_wait_for_a_train_is_named():
    found = flatout.replicate("release-train", runs=4)
    hours = re.search(r"wait ([\d.]+) h on average for the train at release", found.headline)
    assert hours[1] == f"{found.metrics['release.wait_minutes'].mean / 60:.1f}"


def test_two_stations_that_are_as_tight_are_the_bottleneck_together():
    found = flatout.replicate(flatout.load("factory", ["ci.rework.chance=0.5"]), runs=2)
    assert found.headline.startswith("The bottleneck is the agents at code and review together")


def _outlook_and_runs(model):
    made = []

    def run(batches):
        made.extend(each.runs for each in batches)
        return map(run_batch, batches)

    simulator = Simulator()
    return *simulator.finish(look_ahead(model, simulator.engine, run)), sum(made)


@pytest.mark.parametrize(("minutes", "overloaded"), [(20, False), (100, True)])
def test_a_line_that_is_plainly_steady_or_plainly_not_needs_few_pilot_runs(minutes, overloaded):
    # Too few are let in for any to give up, which only runs can show.
    model = flatout.load(desk(minutes, "200d"), ["wip_limit=3", "desk.patience=9d"])
    long_run, _, runs = _outlook_and_runs(model)
    assert (long_run.overloaded, runs) == (overloaded, 4)


def test_the_length_of_settled_runs_is_budgeted_with_the_agents_work():
    model = flatout.load("agent-team", ["kinds.agent.at_once=14"])
    _, settling, _ = _outlook_and_runs(model)
    events = len(flatout.run(settling.stretched(model)))
    assert settling.events_in_a_run(model) == pytest.approx(events, rel=0.2)
