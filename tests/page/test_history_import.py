"""The import's controls in "Your history", and that nothing which is refused loses work."""

import json
import sys
from importlib import import_module

import pytest

import flatout
from flatout_view.history import actions
from tests.history.exports import BOARD, PULLS, pull, rows_of, run
from tests.history.five_tickets import CLOSED, CREATED, KEY, table
from tests.history.test_import_counting import BOARD as TIMED_BOARD
from tests.history.test_import_counting import JIRA
from tests.history.test_import_files import workbook
from tests.page.test_history import Page, board
from tests.support.calls import call, upload

RUNS = json.dumps([run("b1", "a", 1, 2)])
LATER = ("replay", "people", "fit", "what_ifs", "option", "use", "cut", "backtest")


@pytest.fixture
def page():
    return Page()


def shown(page):
    page.act("replay")
    return page.player.shown.log


def test_a_wrong_file_or_choice_leaves_the_history_and_all_that_was_made_of_it(page):
    page.give(board())
    page.act("fit", fit={})
    page.act("backtest", fit={}, backtest={"cut": ""})
    log, understood, made = shown(page), page["understood"], [page[part] for part in LATER]
    for mistake, words in [
        (lambda: page.give("%PDF", "a.pdf"), "this is a PDF"),
        (lambda: page.give("a,b\n1,2", then="add"), "it lacks"),
        (lambda: page.choose("zone", "Nowhere"), "is not known"),
        (lambda: page.choose("column:done", ""), "it lacks"),
    ]:
        mistake()
        assert words in page["understood"]
        assert "81 tickets" in page["understood"]
        assert ([page[part] for part in LATER], page.player.shown.log) == (made, log)
        page.act("revert")
        assert page["understood"] == understood
    page.choose("encoding", "windows-1252")  # which reads it no differently
    assert [page[part] for part in LATER] == made
    page.act("save_model")
    assert page.saved["fitted.yaml"]


def test_the_zone_starts_at_the_browsers_and_a_chosen_one_stays(page):
    upload(page.view, ("prs.json", json.dumps(PULLS).encode()))
    call(page.view, "act", name="read", forms={}, zone="Asia/Tokyo")
    assert shown(page).header.history.zone == "Asia/Tokyo"
    page.choose("zone", "Europe/Berlin")
    page.choose("zone", "Nowhere")
    page.give(RUNS, "runs.json", "add")
    assert shown(page).header.history.zone == "Europe/Berlin"
    page.give(BOARD)
    assert shown(page).header.history.zone == "Europe/Berlin"


def test_a_wrong_added_file_blocks_no_later_one_and_any_file_can_be_removed(page):
    page.give(json.dumps(PULLS), "prs.json")
    page.give(BOARD, "wrong.csv", "add")
    assert "Remove wrong.csv" in page["welcome"]
    page.give(RUNS, "runs.json", "add")
    assert "wrong.csv" not in page["welcome"]
    assert "ci" in shown(page).header.stations
    page.act("remove:1")
    assert "ci" not in shown(page).header.stations


@pytest.mark.parametrize("step", [1, -1])
def test_runs_and_pull_requests_join_in_either_order_when_dropped(page, step):
    for text, name in [(json.dumps(PULLS), "prs.json"), (RUNS, "runs.json")][::step]:
        page.give(text, name)
    assert shown(page).header.stations == ("code", "ci", "review", "merge")
    page.give(json.dumps([run("b1", "a", 1, 3)]), "newer.json")
    assert "prs.json, newer.json" in page["welcome"]


def test_a_status_is_shown_as_it_was_read_and_can_be_changed(page):
    statuses = "Done,Done,Open,Open,Parked"
    page.give(table({"Key": KEY, "Status": statuses, "Created": CREATED, "Resolved": CLOSED}))
    assert "Assumed done" in page["understood"]
    page.choose("status:Parked", "dropped")
    assert shown(page).metrics()["dropped"] == 1
    page.choose("status:Parked", "")
    assert shown(page).metrics()["dropped"] == 0


def test_an_unclear_status_is_asked_about(page):
    page.give("Key,Status,Time\nA,Doing,2025-01-06 09:00\nA,Baked,2025-01-07 09:00\n")
    assert 'name="status:Baked"' in page["understood"]
    page.choose("status:Baked", "done")
    assert shown(page).metrics()["deployed"] == 1


def test_agents_and_bots_can_be_marked(page):
    reviewed = pull(1, 1, 9, (2, "APPROVED", "linty"), branch="ai/x")
    page.give(json.dumps([reviewed, pull(2, 2, author="robo")]))
    assert 'name="login:linty"' in page["understood"]
    page.choose("login:linty", "bot")
    page.choose("agent_prefixes", "ai/, ml/")
    page.choose("agents", "robo")
    header = shown(page).header
    assert (header.stations, header.kinds) == (("review",), ("agent",))


def test_an_encoding_can_be_chosen_and_caveats_are_shown(page):
    upload(page.view, ("f", BOARD.replace("Review", "Проверка").encode("cp1251", "replace")))
    page.act("read")
    assert "Detected: windows-1252" in page["understood"]
    assert page["understood"].count("The dates are whole days") == 1
    page.choose("encoding", "windows-1251")
    assert "Проверка" in page["replay"]


@pytest.mark.parametrize("package", ["bytesense", "openpyxl"])
def test_a_missing_library_is_fetched_and_the_file_is_read_again(page, monkeypatch, package):
    content = (
        BOARD.encode("ascii", "replace") if package == "bytesense" else workbook(rows_of(BOARD))
    )
    module, fetched = import_module(package), []

    async def on_demand(name):
        fetched.append(name)
        monkeypatch.setitem(sys.modules, name, module)

    monkeypatch.setitem(sys.modules, package, None)
    monkeypatch.setattr(actions, "on_demand", on_demand)
    upload(page.view, ("f", content))
    page.act("read")
    assert fetched == [package]
    assert "4 tickets" in page["understood"]


def test_a_fit_and_a_backtest_are_stale_while_the_head_counts_are_others(page):
    page.give(board())
    counts, others = {"station:Doing": ""}, {"station:Doing": "3"}
    page.act("count", fit=others)
    assert not page["stale_fit"]
    page.act("fit", fit=counts)
    page.act("backtest", fit=counts, backtest={"cut": ""})
    page.act("count", fit=others)
    assert "other head counts" in page["stale_fit"]
    assert "other head counts" in page["stale_backtest"]
    page.act("count", fit=counts)
    assert page["stale_fit"] == page["stale_backtest"] == ""
    page.act("count", fit=others)
    page.act("fit", fit=others)
    assert page["stale_fit"] == page["stale_backtest"] == ""


def test_typed_head_counts_outlive_another_reading_of_the_file(page):
    page.give(board())
    page.act("count", fit={"station:Doing": "3"})
    page.choose("zone", "+02:00")
    assert 'name="station:Doing" value="3"' in page["people"]


def test_the_history_can_be_put_back_on_screen(page):
    page.give(board())
    page.player.close_log()
    assert call(page.view, "act", name="replay", forms={}).go_to == "replay"
    assert page.player.shown.log.header.history


def names(page):
    return shown(page).header.history.ticket_names


def test_filters_and_the_level_choose_which_tickets_count(page):
    team = "Custom field (Team)"
    page.give(JIRA)
    page.choose("filter", team)
    assert "Search (1)" in page["understood"]
    page.choose(f"where:{team}", "Payments", "Ads")
    assert names(page) == ("A-2", "A-6")
    page.choose(f"excludes:{team}", "yes")
    assert names(page) == ("A-3",)
    page.act("unfilter:0")
    page.choose("sub_tasks", "yes")
    page.choose("filter", "Issue key")
    page.choose("typed:Issue key", "A-4, A-6")
    assert names(page) == ("A-4", "A-6")


def test_the_start_can_be_chosen_and_times_are_shown_by_size(page):
    page.give(TIMED_BOARD)
    assert "Cycle time, from Build" in page["understood"]
    page.choose("start", "Check")
    assert shown(page).metrics()["cycle_time_mean_hours"] == 1
    page.give(JIRA)
    assert "Lead time: 8 points" in page["understood"]


NEWER = JIRA + "More,A-7,107,Story,2025-01-09 06:00,,,Payments,,,ann,1\n"


def test_a_newer_export_is_read_with_the_same_choices_and_stays_on_screen(page):
    page.give(JIRA, "old.csv")
    page.choose("filter", "Team")
    page.choose("typed:Team", "Payments")
    page.act("replay")
    page.give(NEWER, "new.csv")
    assert page.player.shown.log.header.history.ticket_names == ("A-2", "A-7")
    assert "the choices that were made for old.csv" in page["understood"]
    page.give(NEWER.replace("Payments", "Billing"), "renamed.csv")
    assert "no row has" in page["understood"]
    page.act("afresh")
    assert len(names(page)) == 4


def test_an_export_takes_the_choices_of_the_saved_log_on_screen(page):
    log = flatout.import_history(("f", JIRA.encode()), where=["Assignee=ann"]).log
    page.player.open_log("last week", log)
    page.give(NEWER)
    assert page.player.shown.log.header.history.ticket_names == ("A-2", "A-7")


@pytest.mark.parametrize("then", ["read", "add"])
def test_runs_that_cannot_join_never_block_pull_requests(page, then):
    page.give(RUNS.replace("2025", "2021"), "runs.json")
    page.give(json.dumps(PULLS), "prs.json", then)
    assert names(page) == ("1", "2", "3")
    assert "The runs are left out" in page["understood"]


def test_a_replaced_history_comes_back_with_its_choices_and_its_fit(page):
    page.give(board(), "ours.csv")
    page.choose("zone", "+02:00")
    page.act("fit", fit={})
    log, made = shown(page), [page[part] for part in ("understood", *LATER)]
    page.give(JIRA, "slip.csv")
    assert "Undo: go back to ours.csv" in page["welcome"]
    page.act("undo")
    assert ([page[part] for part in ("understood", *LATER)], page.player.shown.log) == (made, log)
    page.act("save_model")
    assert page.saved["fitted.yaml"]
