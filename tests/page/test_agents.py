"""Agents, sizes and interruptions, as the floor and the charts are given them."""

import numpy as np
import pytest
from playwright.sync_api import expect

import flatout
from flatout.log.fold import waiting_at
from flatout.scenario import Scenario
from flatout.spec.durations import DAY, HOUR, MINUTE
from flatout.spec.loading import parse_model
from flatout.spec.random_teams import random_team
from flatout_view.replay.charts.series import chart_tables
from flatout_view.replay.floor.agents import supplies_of
from flatout_view.replay.scene import pack_scene
from flatout_view.replay.tables import tickets_at
from tests.page.test_organisation import mounted, show  # noqa: F401

# The one person codes from 0. The agent calls at 1h, and is steered until 1h20m. Picking the code
# up again then takes 10m.
PAIR = """\
horizon: 2h
pools: [{name: team, servers: 1, role: engineer}]
kinds:
  - {name: feature, at_once: 1, size: 4}
  - {name: agent, at_once: 1, role: agent}
stations:
  - {name: code, only: [feature], pools: [team], priority: 2, interruptible: 10m, time: 9h}
  - {name: generate, only: [agent], servers: unlimited, time: 1h}
  - {name: steer, only: [agent], pools: [team], time: 20m}
"""


def test_peoples_time_has_steering_and_picking_work_up_again():
    log = flatout.run(parse_model(PAIR))
    minutes = {name: each[-1] / MINUTE for name, each in chart_tables(log)["people"].items()}
    assert minutes == pytest.approx({"t_us": 120, "0": 120, "0:0": 90, "0:2": 20, "0:again": 10})
    _, (feature, _) = tickets_at(log, HOUR)
    assert (feature["Status"], feature["Size"]) == ("interrupted", "4")


def test_each_agent_has_one_ticket_in_hand_as_their_number_changes():
    settings = ["horizon=9d", "kinds.agent.at_once@2d=7", "kinds.agent.at_once@4d=2"]
    (supply,), tables = supplies_of(flatout.run(flatout.load("agent-team", settings)))
    table = tables[f"agents:{supply['kind']}"]
    agent = np.repeat(np.arange(7), np.diff(table["offsets"]))
    start = flatout.load("agent-team").kinds[1].at_once
    for t_us, count in ((0, start), (3 * DAY, 7), (9 * DAY, 2)):
        in_hand = agent[(table["from_us"] <= t_us) & (t_us < table["until_us"])]
        assert len(in_hand) == len(set(in_hand)) == count


@pytest.mark.parametrize("seed", range(12))
def test_any_team_can_be_drawn_and_its_peoples_time_adds_up(seed):
    log = flatout.run(random_team(seed), seed=seed)
    assert pack_scene(log)
    people, metrics = chart_tables(log)["people"], log.metrics()
    for at, pool in enumerate(log.header.shared_pools if log.header.horizon_us <= 7 * DAY else []):
        worked = sum(each[-1] for name, each in people.items() if name.startswith(f"{at}:"))
        if (share := metrics[f"pools.{pool.name}.utilization"]) is not None:
            assert worked / people[f"{at}"][-1] == pytest.approx(share, rel=1e-4)


def test_the_floor_shows_agents_sizes_an_interruption_and_a_conflict(mounted):  # noqa: F811
    page, query = mounted, Scenario(edited=PAIR).query
    for t_us, words in ((30 * MINUTE, "1 working"), (70 * MINUTE, "0 working, 1 with a person")):
        show(page, query, t_us)
        expect(page.get_by_test_id("agents-agent")).to_have_text(words)
    expect(page.locator(".drawing .set-aside")).to_have_attribute("data-ticket", "1")
    expect(page.get_by_test_id("chart-people")).to_contain_text("Picking work up again")

    query = "example=agent-team&horizon=14d&kinds.agent.at_once=6"
    log = flatout.run(Scenario.from_link(query).model)
    conflict = np.flatnonzero(log.conflicts)[0]
    show(page, query, int(log.t_us[conflict]))
    expect(page.locator(f'.conflict[data-ticket="{log.id[conflict]}"]')).to_be_visible()
    sunday = 6 * DAY + 20 * HOUR
    show(page, query, sunday)
    working = log.state(sunday).stations["generate"].busy
    words = f"{working} working, {6 - working} waiting for a person"
    expect(page.get_by_test_id("agents-agent")).to_have_text(words)
    events = log.fold.occupants(waiting_at(log.header.stations.index("steer")), sunday)[:4]
    ids = sorted(log.id[events], key=lambda each: log.tickets.size[each - 1])
    small, large = (page.locator(f'[data-ticket="{ids[at]}"]').bounding_box() for at in (0, -1))
    assert small["width"] < large["width"]
