import base64
import math
import zlib
from urllib.parse import parse_qsl

import pytest

import flatout
from flatout.scenario import Scenario, read_link
from flatout.spec.examples import example_paths
from flatout.spec.loading import example_text, parse_model
from flatout.spec.random_models import random_line
from flatout.spec.yaml_text import dump_yaml
from flatout_view.controls.parameters import controls
from flatout_view.player.shown import first_view
from flatout_view.replay.tables import tickets_at
from tests.support.calls import call, upload
from tests.support.controls import setting_text
from tests.support.made_up import team
from tests.support.notebook import Notebook, playing

DEFAULT_HASH = flatout.run().hash
BOMB = base64.urlsafe_b64encode(zlib.compress(b" " * 50_000_000)).decode()


def notices(player):
    return " ".join(notice["text"] for notice in player.panel["notices"])


def test_a_link_reads_like_the_command():
    player = playing("seed=7&review.servers=2&t=3d&utm_source=mail&theme=dark")
    expected = flatout.run(flatout.load("factory", ["review.servers=2"]), seed=7)
    assert player.shown.log.hash == expected.hash
    assert player.time_us == 3 * 86_400e6
    assert notices(player) == ""


def test_another_model_opens_at_its_middle_unless_the_playhead_was_moved():
    day, player = 86_400e6, playing()
    player.do_edit("horizon=20d")
    assert player.time_us == 7 * day
    player.do_edit("")
    player.do_edit("example=agent-flood")
    assert player.time_us == 10.5 * day
    player.time_us = 3 * day
    player.do_edit("")
    assert player.time_us == 3 * day


def test_a_picked_team_and_a_link_without_a_time_open_at_work():
    hour, player = 3600e6, playing()
    player.do_edit("example=agent-team")
    assert player.time_us == (28 * 24 + 11) * hour  # Monday, and not at midnight
    player.do_edit("")
    assert player.time_us == 7 * 24 * hour
    assert playing("example=agent-team").time_us == (28 * 24 + 11) * hour


def test_a_scenario_survives_its_link_with_its_comments():
    text = example_text("factory") + "# größer & 100%\n"
    scenario = Scenario(edited=text, settings={"code.time": "{uniform: [1m, 1h]}"}, seed=0)
    assert read_link(parse_qsl(scenario.query)).scenario == scenario
    assert parse_model(scenario.text) == scenario.model


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("seed=abc", "seed: 'abc' is not valid"),
        ("seed=9007199254740992", "seed: 9007199254740992 is not valid"),
        ("t=7", "t: 7 has no unit"),
        ("review.severs=2", "did you mean servers?"),
        ("review.servers=", "the value is missing"),
        ("model=%%%", "cut short or garbled"),
        ("model=é", "cut short or garbled"),
        pytest.param(f"model={BOMB}", "over the limit of 1 MB", id="bomb"),
        ("example=../schemas/model-1", "unknown example"),
        ("v=2", "links of version 1"),
        ("hash=<b>", "not a run hash"),
        ("horizon=3650d&arrivals.every=1m", "over the limit of 3,000,000"),
    ],
)
def test_a_damaged_link_gives_its_cause_and_the_default_run(query, cause):
    player = playing(query)
    assert player.shown.log.hash == DEFAULT_HASH
    assert "This link is damaged" in notices(player)
    assert cause in notices(player)


def test_the_page_says_when_it_got_a_different_run():
    assert notices(playing(f"hash={DEFAULT_HASH[:16]}")) == ""
    assert "different run" in notices(playing(f"seed=1&hash={DEFAULT_HASH[:16]}"))
    assert "'sed'" in notices(playing("sed=7"))


def test_a_refused_request_is_answered_and_leaves_the_run():
    player = playing("")
    assert "a chance from 0 to 1" in call(player, "edit", query="ci.rework.chance=2").problem
    assert player.shown.log.hash == DEFAULT_HASH


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(40))
def test_each_control_shows_the_value_that_it_was_given(seed):
    model = random_line(seed)
    text = dump_yaml(model.to_data())
    for control in controls(model, model, 1)[:-1]:
        if control.value is None:
            continue
        setting = setting_text(control, control.value)
        changed = Scenario(edited=text, settings={control.path: setting}).model
        again = {other.path: other.value for other in controls(changed, model, 1)}
        assert again[control.path] == pytest.approx(control.value, rel=1e-3)


def test_the_listing_holds_every_open_ticket_oldest_first():
    log = flatout.run()
    state = log.state("7d")
    count, rows = tickets_at(log, state.t_us)
    assert count == len(rows) == state.arrived - state.deployed
    numbers = [int(row["Ticket"]) for row in rows]
    assert numbers == sorted(numbers)
    waiting = [row for row in rows if (row["Station"], row["Status"]) == ("review", "waiting")]
    assert len(waiting) == state.stations["review"].waiting


def test_a_fork_keeps_the_past_shows_the_old_future_and_can_be_removed():
    player = playing("review.servers@7d=2")
    log, ghost = player.shown.log, player.shown.ghost
    assert ghost.hash == DEFAULT_HASH != log.hash
    assert log.state("6d23h") == ghost.state("6d23h")
    assert log.state("14d").deployed > ghost.state("14d").deployed
    panel = player.panel
    assert [fork["key"] for fork in panel["forks"]] == ["review.servers@7d"]
    steps = {control["path"]: control["steps"] for control in panel["controls"]}
    assert steps["review.servers"] == [(0, 1), (7 * 86_400_000_000, 2)]
    assert steps["horizon"] is None
    assert playing(panel["query"]).shown.log.hash == log.hash

    call(player, "edit", query="")
    assert (player.shown.log.hash, player.ghost) == (DEFAULT_HASH, b"")


def test_a_control_stays_when_its_value_reaches_zero():
    panel = playing("example=agent-flood&review.drop=0").panel
    assert {c["path"]: c["value"] for c in panel["controls"]}["review.drop"] == 0


@pytest.mark.parametrize("name", example_paths())
def test_each_example_poses_a_question_and_says_that_it_is_illustrative(name):
    panel = playing(f"example={name}").panel
    assert panel["question"].endswith("? Inputs are illustrative.")
    assert [example["name"] for example in panel["examples"] if example["chosen"]] == [name]
    assert "illustrative" in example_text(name)


def test_a_long_model_goes_in_the_fragment_and_the_view_can_open_it():
    times = ", ".join(f"{minutes * 7919 % 3001}s" for minutes in range(3000))
    long = Scenario(edited=example_text("factory").replace("10m", f"{{empirical: [{times}]}}"))
    address, _, fragment = long.link("https://example.org/?old#old", "ask=theory").partition("#")
    assert address == "https://example.org/?ask=theory"
    player = playing()
    call(player, "edit", query=f"{fragment}&t=1d&hash=ff", step="link")
    assert (player.scenario, player.time_us) == (long, 86_400e6)
    assert "different run" in notices(player)
    assert Scenario(seed=7).link("", "ask=theory") == "?seed=7&v=1&ask=theory"


def test_the_first_view_is_what_the_player_then_shows():
    query = "horizon=2d&review.servers@1d=2&t=3h"
    player, view = playing(query), first_view(query, math.inf)
    assert view == {name: getattr(player, name) for name in view}


def test_a_history_that_gave_way_to_the_model_comes_back_until_it_is_forgotten():
    player, history = playing("horizon=2d&t=3h"), team(1, 4)
    player.open_log("ours", history)
    player.time_us = 5e9
    call(player, "close_log")
    assert (player.shown.opened, player.time_us) == (None, 3 * 3600e6)
    call(player, "edit", query="seed=7")
    call(player, "reopen_history", run_time_us=7e9)
    assert (player.shown.log, player.source.title, player.time_us) == (history, "ours", 5e9)
    player.close_log()
    assert player.time_us == 7e9
    call(player, "reopen_history", run_time_us=0)
    assert player.shown.opened is None


def test_an_opened_log_leaves_the_scenario_in_the_link_and_a_bad_one_changes_nothing():
    page = Notebook("horizon=2d&seed=7")
    player, files, run = page.player, page.files, page.log
    upload(files, ("saved.json", call(Notebook("horizon=1d").files, "save").content))
    assert call(files, "open").go_to == "replay"
    opened = player.shown.log
    assert opened.header.horizon_us == 86_400e6
    assert [player.panel[key] for key in ("opened", "query", "hash", "controls")] == [
        *(True, "seed=7&horizon=2d&v=1", run.hash, [])
    ]
    upload(files, ("cut.json", b'{"events":[{"id":1'))
    assert call(files, "open").problem.startswith("cut.json: the log is cut short")
    assert page.log is opened
    call(player, "close_log")
    assert player.shown.log is run
