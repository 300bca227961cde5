"""The section "Your history", as its view drives it."""

import json
import subprocess
import sys
from html import escape
from types import SimpleNamespace

import pytest

import flatout
from flatout import limits
from flatout.history.importing import GH_PR_LIST, as_github
from flatout.log.reading import parse_log
from flatout_view.history import reading, sample
from flatout_view.history.backtesting import _cuts, backtest_html
from tests.history.exports import BOARD, JIRA, VIDIGI
from tests.support.calls import call, upload
from tests.support.notebook import Notebook
from tests.support.teams import EPOCH, SLOW_CODING, drifting

MARKUP = '<img src=x>"'


class Page:
    def __init__(self):
        page = Notebook()
        self.player, self.view = page.player, page.history
        self.saved = {}
        self.refusal = ""

    def give(self, text, name="export.csv", then="read"):
        upload(self.view, (name, text.encode()), piece=100)
        self.act(then)

    def act(self, name, changed="", **forms):
        pairs = {k: list(v.items()) if isinstance(v, dict) else v for k, v in forms.items()}
        reply = call(self.view, "act", name=name, changed=changed, forms=pairs)
        self.refusal = reply.problem
        if reply.save_as:
            self.saved[reply.save_as] = reply.content

    def choose(self, name, *values):
        self.act("choose", name, choose=[(name, value) for value in values])

    def __getitem__(self, part):
        return self.view.parts.get(part, "")

    @property
    def problem(self):
        return self.refusal or self.view.status["problem"]


@pytest.fixture
def page():
    return Page()


def board(stage="Doing"):
    days = (f"2025-{month:02}-{day:02}" for month in (1, 2, 3) for day in range(1, 28))
    rows = [
        f"SECRET-{n},{day} 08:00,{day} 09:{n % 60:02},{day} 1{n % 9}:00"
        for n, day in enumerate(days)
    ]
    header = '"' + stage.replace('"', '""') + '"'
    return "\n".join([f"ID,Backlog,{header},Done", *rows])


@pytest.mark.slow
def test_nothing_of_it_is_imported_until_it_is_opened():
    code = (
        "import sys; from flatout_view.history.widget import YourHistory;"
        "view = YourHistory(print, print, print); assert not view.parts;"
        "print([name for name in sys.modules if 'history.' in name])"
    )
    found = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert found.stdout.strip() == "['flatout_view.history.widget']"


def test_a_file_is_replayed_as_soon_as_it_is_read_and_has_no_link(page):
    before = page.player.shown
    page.give(JIRA)
    assert "Read as Jira issues: 3 tickets, from 6 Jan 2025" in page["understood"]
    assert "needs at least 20" in page["people"]
    log = flatout.import_history(("export.csv", JIRA.encode())).log
    assert page.player.shown.log.hash == log.hash
    assert page.player.panel["opened"]
    assert "3 arrived, 1 deployed, 1 dropped and 1 still" in page.player.panel["headline"]
    page.act("save_log")
    assert parse_log(page.saved["flatout-history.json"]).hash == log.hash
    page.act("forget")
    assert page.player.shown.log.hash == before.log.hash
    assert list(page.view.parts) == ["welcome"]


def test_a_replay_follows_the_choices_and_a_bad_one_can_be_taken_back(page):
    page.give(BOARD)
    page.act("replay")
    page.choose("column:stages", "Backlog", "", "Review")
    assert page.player.shown.log.header.stations == ("Backlog", "Review")
    page.choose("zone", "Nowhere")
    assert escape("'Nowhere' is not known") in page["understood"]
    assert 'value="Nowhere"' in page["understood"]
    page.choose("zone", "+01:00")
    assert "is not known" not in page["understood"]
    assert b'"zone":"UTC+01:00"' in page.player.scene


def test_ambiguous_dates_are_asked_about_and_skipped_rows_are_listed(page):
    page.give("Key,Created,Resolved\nA,01/02/2025,03/04/2025\nB,05/05/2025,01/01/2025\n")
    assert "day first: 1 February 2025" in page["understood"]
    assert not page["replay"]
    page.choose("date_order", "mdy")
    assert "from 2 Jan 2025" in page["understood"]
    assert "1 skipped" in page["understood"]
    page.act("save_rows")
    assert b"export.csv,3,skipped,it finishes before" in page.saved["flatout-rows.csv"]


def test_missing_fields_come_with_the_command_and_can_be_chosen(page):
    pulls = [{"number": 1, "createdAt": "2025-01-06T09:00:00Z", "x": "2025-01-07T09:00:00Z"}]
    page.give(json.dumps(pulls))
    assert f"<code>{escape(GH_PR_LIST)}</code>" in page["understood"]
    page.choose("column:merged", "x")
    assert "Read as GitHub pull requests: 1 ticket," in page["understood"]


def test_runs_can_be_added_to_pull_requests(page):
    (_, pulls), (_, runs) = sample.sample_files()
    upload(page.view, ("a", pulls))
    page.act("read")
    assert " ci," not in page["replay"]
    upload(page.view, ("b", runs))
    page.act("add")
    assert " ci," in page["replay"]


def test_times_without_dates_get_none(page):
    page.give(VIDIGI)
    page.act("replay")
    assert b'"epoch_ms":null' in page.player.scene
    assert 'name="time_unit"' in page["understood"]


def test_too_many_events_and_faults_become_sentences(page, monkeypatch):
    monkeypatch.setattr(limits, "EVENTS_IN_PAGE", 5)
    page.give(BOARD)
    assert "and the page takes 5;" in page["understood"]
    assert not page["replay"]
    monkeypatch.setattr(reading, "import_history", lambda *_, **__: 1 / 0)
    page.give(BOARD)
    assert "a fault in Flatout: ZeroDivisionError" in page.problem


def test_the_model_reaches_the_link_only_by_consent_and_names_stay_text(page):
    page.give(board(MARKUP), name=MARKUP)
    before = page.player.shown
    page.act("fit", fit={})
    page.act("backtest", fit={}, backtest={"cut": ""})
    page.act("offer")
    page.act("save_model")
    text = page.saved["fitted.yaml"].decode()
    assert escape(text) in page["use"]
    assert page.player.shown is before
    for part in ("welcome", "understood", "replay", "people", "fit", "use"):
        assert "&lt;img" in page[part]
    assert "<img" not in "".join(page.view.parts.values())
    page.act("use")
    assert page.player.shown.scenario.edited == text
    assert "SECRET" not in text
    assert text.count("2025") == text.count("start: ") == 1


def test_the_fit_and_backtest_are_the_librarys(page):
    pulls = json.dumps(as_github(flatout.run(flatout.load(SLOW_CODING, ["horizon=3w"])), EPOCH))
    log = flatout.import_history(("f", pulls.encode())).log
    upload(page.view, ("f", pulls.encode()))
    page.act("read")
    assert 'name="station:review" value="2"' in page["people"]
    page.act("fit", fit={"station:review": "2"})
    assert "People active in a usual week" in page["fit"]
    assert escape(flatout.fit(log).what_if("review.servers=3").verdict) in page["what_ifs"]
    page.act("ask", ask={"option": "nowhere.servers=1"})
    assert "nowhere" in page.problem
    page.act("backtest", fit={}, backtest={"cut": "2026-01-20"})
    assert 'value="2026-01-19"' in page["cut"]
    page.act("backtest", fit={}, backtest={"cut": "2031-01-01"})
    assert "outside the history" in page.problem
    assert escape(flatout.backtest(log, cut="2026-01-19").verdict) in page["backtest"]
    assert page["backtest"].count('class="a-line h-baseline"') == 3


def test_an_emptied_head_count_makes_a_delay_whose_what_if_offers_to_fit_again(page):
    pulls = json.dumps(as_github(flatout.run(flatout.load(SLOW_CODING, ["horizon=2w"])), EPOCH))
    page.give(pulls)
    page.act("fit", fit={"station:review": ""})
    assert "People active" not in page["fit"]
    assert 'name="station:review" value=""' in page["people"]
    page.act("ask", ask={"option": "review.servers=1"})
    assert (page.problem, page["what_ifs"]) == ("", "")
    assert "People at review today" in page["option"]
    offer = {"option": "review.servers=1", "station:review": "3"}
    page.act("refit", fit={"station:review": ""}, refit=offer)
    assert 'name="station:review" value="3"' in page["people"]
    assert "People at review today" not in page["option"]
    assert "<b>cannot tell</b>" in page["what_ifs"]
    assert "The history&#x27;s own" in page["what_ifs"]


def test_a_backtest_lists_its_cuts():
    test = flatout.backtest(drifting(0), runs=2)
    html = backtest_html(test, has_dates=True)
    assert all(f'"row">{each.cut}<' in html for each in (*test.earlier, test))
    assert len(test.earlier) == 3


def test_the_errors_of_all_cuts_have_one_unit():
    cuts = [SimpleNamespace(cut="", rows=list, distance_hours=(h, h)) for h in (50.0, 300.0)]
    cuts[1].earlier = cuts[:1]
    assert [row[2] for row in _cuts(cuts[1])] == ["2.1 d", "12.5 d"]
