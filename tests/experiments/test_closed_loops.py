"""Models with `at_once`: their theory, their settled figures and their headlines."""

import pytest

import flatout

LOOP = {
    "horizon": "20d",
    "kinds": [{"name": "agent", "at_once": 2, "role": "agent"}],
    "stations": [
        {"name": "generate", "servers": "unlimited", "time": "2h"},
        {"name": "steer", "servers": 1, "time": {"exponential": "1h"}},
    ],
}

# The engineers' own work gets only what steering leaves.
SHARED = {
    "horizon": "30d",
    "pools": [{"name": "engineers", "servers": 2, "hours": ["mon-fri 09:00-17:00"]}],
    "kinds": [
        {"name": "feature", "every": {"exponential": "1d"}},
        {"name": "agent", "at_once": 1, "role": "agent"},
    ],
    "stations": [
        {"name": "code", "only": ["feature"], "pools": ["engineers"], "time": "6h", "priority": 2},
        {"name": "generate", "only": ["agent"], "servers": "unlimited", "time": "2h"},
        {"name": "steer", "only": ["agent"], "pools": ["engineers"], "time": "1h"},
    ],
}


def test_mean_value_analysis_worked_by_hand():
    # Alone, one is at steer a third of the time. So a second finds 1/3 there, and stays 4/3 h.
    found = flatout.theory(LOOP)
    assert found.deploys_per_day == pytest.approx(24 * 2 / (2 + 4 / 3))
    assert found.metrics["steer.wait_minutes"] == pytest.approx(20)
    assert found.verdict == (
        "With 2 agents, 14.4 tickets deploy a day: 60% of the 24.0 that steer would allow."
    )
    assert not found.is_short


@pytest.mark.parametrize(
    "settings",
    [
        ["kinds.agent.at_once=9", "steer.servers=3", "steer.rework={chance: 0.4, to: generate}"],
        ["kinds.agent.at_once=5", "generate.drop=0.3"],
        ["pools=[{name: team, servers: 2}]", "steer.servers=none", "steer.pools=team"],
    ],
)
def test_mean_value_analysis_agrees_with_settled_runs(settings):
    model = flatout.load(LOOP, settings)
    settled = flatout.replicate(model, runs=60).settled
    predicted = flatout.theory(model).metrics
    assert len(predicted) >= 8
    for name, value in predicted.items():
        assert settled[name].mean == pytest.approx(value, rel=0.04, abs=1e-9), name


def test_many_servers_and_tickets_lose_no_digits():
    found = flatout.theory(flatout.load(LOOP, ["kinds.agent.at_once=2000", "steer.servers=500"]))
    assert found.deploys_per_day == pytest.approx(500 * 24)
    assert found.metrics["steer.queue_mean"] == pytest.approx(2000 - 3 * 500)
    assert found.is_short


@pytest.mark.parametrize(
    "setting",
    [
        "steer.time=1h",
        "steer.hours=mon-fri 09:00-17:00",
        "steer.same_as=steer",
        "kinds.agent.until=steer",
        "kinds.agent.at_once=0",
        "steer.servers=0",
        "wip_limit=1",
    ],
)
def test_theory_is_silent_where_it_is_not_exact(setting):
    found = flatout.theory(flatout.load(LOOP, [setting]))
    assert (found.is_silent, found.metrics) == (True, {})


@pytest.mark.parametrize(
    ("settings", "opening"),
    [
        ([], "The line keeps up, with steer "),
        (["kinds.agent.at_once=12"], "The bottleneck is steer: 2"),
        (["kinds.agent.at_once=3", "kinds.agent.until=steer"], "With 3 agents, the bottleneck is"),
        (["kinds.agent.at_once@9d=4"], "Until day 9 the line keeps up with 2 agents: 14."),
    ],
)
def test_the_headline_counts_the_agents(settings, opening):
    found = flatout.replicate(flatout.load(LOOP, settings), runs=20)
    assert found.headline.startswith(opening)
    assert f"{found.model.kinds[0].at_once} agents" in found.headline
    assert found.overloaded == opening.startswith("With")


def test_the_headline_gives_the_measured_load_where_the_equations_miss_work():
    log = flatout.run("agent-team")
    busy = log.metrics()["pools.team.utilization"]
    assert f"{busy:.0%} busy" in log._repr_html_()


@pytest.mark.slow
def test_the_kind_that_is_served_last_settles_too():
    model = flatout.load("agent-team", ["kinds.agent.at_once=15"])
    metric = "kinds.feature.lead_time_p85_hours"
    long = flatout.replicate(flatout.load(model, ["horizon=1820d"]), runs=4, warmup="182d")
    settled = flatout.replicate(model, runs=40).settled
    assert settled[metric].mean == pytest.approx(long.metrics[metric].mean, rel=0.07)


@pytest.mark.slow
@pytest.mark.parametrize(("agents", "is_too_many"), [(2, False), (6, True)])
def test_a_fork_is_judged_as_the_team_that_it_ends_with(agents, is_too_many):
    always, forked = (
        flatout.replicate(flatout.load(SHARED, [f"kinds.agent.at_once{when}={agents}"]), runs=20)
        for when in ("", "@16d")
    )
    assert always.overloaded == forked.overloaded == is_too_many
    assert (f"From day 16 it cannot keep up with {agents} agents" in forked.headline) == is_too_many
