"""The section "Forecast", as its view drives it."""

import csv
import re
from html import escape
from pathlib import Path

import numpy as np
import pytest

import flatout
import flatout_view
from flatout.log.calendar import Calendar
from flatout.scenario import read_link
from flatout.spec.durations import DAY, WEEK
from flatout_view.forecast.asking import Form
from flatout_view.forecast.before_after import weeks_html
from flatout_view.forecast.keeping import unpacked
from flatout_view.forecast.time_axis import time_axis
from tests.support.calls import call, upload
from tests.support.made_up import MONDAY, epics_export, history, team
from tests.support.notebook import Notebook

TEAM = team(1, 40, abandoned=0.3)
MARKUP = '<img src=x>"'


def opened(log=TEAM):
    page = Notebook("horizon=1d")
    player, view = page.player, page.forecasts
    if log:
        player.open_log("team", log)
    return player, view


def ask(view, question="when", **form):
    assert call(view, "ask", form={"question": question, **form}).problem == ""
    return view.status["problem"]


def column(view, at):
    rows = re.findall(r'<tr><th scope="row">(.*?)</tr>', view.open_now)
    return [re.sub("<.*", "", row.split("<td>")[at]).strip() for row in rows]


def test_a_history_is_forecast_from_its_end_with_its_record_and_open_tickets():
    _, view = opened()
    assert (view.answer, view.styles) == ("", "")
    assert ask(view) == ""
    found = flatout.forecast(TEAM, by="4w")
    assert all(escape(text) in view.answer for text in (found.verdict, found.record.verdict))
    assert "What came:" not in view.answer
    alive_first = sorted(found.open, key=lambda each: each.likely_abandoned)
    assert (
        column(view, 0) == [each.ticket for each in alive_first] != [t.ticket for t in found.open]
    )
    assert view.open_now.count("likely abandoned") == sum(t.likely_abandoned for t in found.open)


def test_the_model_and_a_history_each_keep_their_own_question():
    player, view = opened(None)
    ask(view, by="1d")
    of_model = view.answer
    assert view.subject["about"].startswith("Of the model “Software factory”.")
    player.open_log("team", TEAM)
    ask(view, by="2024-12-01")
    assert (view.is_opened, view.subject["about"]) == (True, "Of “team”.")
    player.open_log("newer", newer := team(2, 41))
    assert flatout.forecast(newer, by="2024-12-01").verdict in view.answer
    player.close_log()
    assert view.answer == of_model


def test_a_run_is_forecast_from_the_playhead():
    page = Notebook("horizon=9d")
    ask(page.forecasts, source="log", by="1d")
    call(page.forecasts, "seek", t_us=7 * DAY)
    assert flatout.forecast(page.log, now="7d", by="1d").verdict in page.forecasts.answer


def test_a_history_looks_back_only_from_its_date_box_and_tells_what_came():
    player, view = opened()
    ask(view, by="2w")
    player.time_us = 30 * WEEK
    assert flatout.forecast(TEAM, by="2w").verdict in view.answer
    ask(view, by="2w", now="2024-05-20")
    found, tickets = flatout.forecast(TEAM, now="20w", by="2w"), TEAM.tickets
    in_time = tickets.deployed & (tickets.left_us // (2 * WEEK) == 10)
    assert found.verdict in view.answer
    assert f"What came: {in_time.sum()} done by 2 June 2024." in view.answer
    saved = csv.DictReader(call(view, "save").content.decode("utf-8-sig").splitlines())
    came = [row["came"] == "done in time" for row in saved]
    assert came == [in_time[each.number - 1] for each in found.open]


def board(weeks):
    return flatout.import_history(("board.csv", epics_export(0, 50, until_week=weeks))).log


def test_epics_and_tickets_have_their_titles_and_links_in_the_page_and_its_report():
    _, view = opened(log := board(45))
    found = flatout.forecast(log, by="4w")
    name, chased = found.epics.each[0].name, found.chase[0].ticket
    ask(view)
    assert f"Burn-up of {name}" in view.epics
    assert [name, name] in map(list, view.subject["epics"][: len(found.epics.each)])
    report = call(view, "report").content.decode()
    assert " tickets in APP, from 1 January 2024 to " in report
    for markup in (view.open_now, report):
        assert f'<a href="https://jira.example/{chased}"' in markup
        assert f"Mend &lt;b&gt;part&lt;/b&gt; {chased[4:]}<" in markup
    ask(view, epic=name, ask="tickets", **{"from": "2024-03-04"}, skip="2024-05-06..2024-05-19")
    asked = {"epic": name, "since": "2024-03-04", "skip": "2024-05-06..2024-05-19"}
    assert escape(flatout.forecast(log, **asked).verdict) in view.answer
    assert "If the team did nothing else" in view.answer


def test_a_kept_history_comes_back_whole_and_knows_its_newer_export():
    _, view = opened(log := board(40))
    ask(view)
    content = call(view, "keep").content
    player, later = opened(None)
    upload(later, ("kept", content))
    assert call(later, "recall").problem == ""
    ask(later)
    assert (later.kept, later.answer, later.open_now) == ("this", view.answer, view.open_now)
    assert later.shown_log.header == log.header
    for other, kept in ((board(41), "older"), (board(30), ""), (TEAM, "")):
        player.open_log("other", other)
        assert later.kept == kept
    upload(later, ("kept", content[:99]))
    assert "damaged" in call(later, "recall").problem


def test_a_history_that_the_first_format_kept_still_opens():
    title, log = unpacked((Path(__file__).parents[1] / "fixtures/kept-history-1.gz").read_bytes())
    assert (title, log.header.captions.titles[0]) == ("board.csv", "Mend <b>part</b> 1")
    assert log.hash.startswith("610a8fc6ae46")


def test_the_table_sorts_either_way():
    _, view = opened()
    ask(view)
    chances = [
        t.chance_words for t in sorted(flatout.forecast(TEAM, by="4w").open, key=lambda t: t.chance)
    ]
    for expected in (chances, chances[::-1]):
        call(view, "sort", key="chance")
        assert column(view, 3) == list(map(escape, expected))


def test_the_model_is_forecast_from_its_runs_and_follows_an_edit():
    player, view = opened(None)
    ask(view, ask="tickets", tickets="10", share="50%")
    player.do_edit("horizon=1d&initial.review=5")
    assert flatout.forecast(player.scenario.model, tickets=10, share=0.5).verdict in view.answer
    assert column(view, 1) == ["review"] * 5


@pytest.mark.parametrize(
    ("form", "problem"),
    [
        ({"by": "March"}, "give a date as"),
        ({"ask": "tickets", "tickets": "many"}, "give a whole number"),
        ({"share": "140%"}, "share"),
        ({"question": "split", "split": "2030-01-01"}, "is not within"),
    ],
)
def test_a_bad_question_takes_the_old_answer_away(form, problem):
    _, view = opened()
    ask(view)
    assert problem in ask(view, **form)
    assert view.answer == view.open_now == ""
    assert call(view, "save").problem


def test_a_split_starts_in_the_middle_and_gives_the_commands_verdict():
    _, view = opened()
    ask(view, "split")
    assert view.subject["defaults"]["split"] == "2024-05-20"
    assert escape(flatout.split(TEAM, "2024-05-20").verdict) in view.answer
    ask(view, "split", split="2024-07-01", since="2024-04-01")
    assert escape(flatout.split(TEAM, "2024-07-01", since="2024-04-01").verdict) in view.answer


def test_a_models_split_starts_at_its_first_change():
    player, view = opened(None)
    player.do_edit("horizon=9d&review.servers@7d=2&code.servers@3d=2")
    ask(view, "split")
    assert view.subject["defaults"]["split"] == "3d"


def test_years_of_open_tickets_do_not_flatten_the_weeks_deploys():
    arrived = np.arange(0, 700, 0.5)
    log = history(arrived, np.where(arrived % 7, np.inf, arrived + 1), days=700)
    deploys = re.search(r'a-curve" d="M\S+ \S+,(\S+)', weeks_html(log))[1]
    assert 100 - float(deploys) > 40


def test_the_forecasts_keys_are_the_views_and_are_no_fault_in_a_link():
    source = (Path(flatout_view.__file__).parent / "bridge/address.ts").read_text()
    keys = re.findall(r"\w+", re.search(r"FORECAST_KEYS = \[(.*?)\]", source, re.DOTALL)[1])
    assert set(keys) - {"forecast"} == set(Form.__struct_encode_fields__) - {"question", "ask"}
    assert read_link(dict.fromkeys(keys, "1")).ignored == ()


def test_names_and_caveats_stay_text():
    arrived = np.arange(60.0)
    named = {"stations": (MARKUP,), "ticket_names": (MARKUP,) * 60, "caveats": {"a": MARKUP}}
    log = history(arrived, arrived + 3, days=60, **named)
    _, view = opened(log)
    ask(view)
    shown = flatout_view.show(flatout.forecast(log, by="1w"))._repr_html_()
    for markup in (view.answer, view.open_now, shown):
        assert escape(MARKUP) in markup
        assert "<img" not in markup


@pytest.mark.parametrize(
    ("days", "texts"),
    [
        (3, "1 Jan,2 Jan,3 Jan,4 Jan"),
        (20, "1 Jan,8 Jan,15 Jan"),
        (1500, "2024,2025,2026,2027,2028"),
    ],
)
def test_a_dated_axis_has_round_dates(days, texts):
    _, (_, ticks) = time_axis(Calendar(MONDAY), 0, days * DAY)
    assert ",".join(text for _, text in ticks) == texts


def test_the_pages_python_with_its_short_integers_gives_the_same_answers(in_pyodide):
    code = """[
        flatout.forecast(flatout.load("factory", ["initial.ci=2"]), by="2d", runs=19).verdict,
        flatout.split(log := flatout.run(flatout.load("factory", ["horizon=12w"])), "6w").verdict,
        flatout.forecast(log, tickets=99).verdict,
    ]"""
    assert in_pyodide(f"import flatout\n{code}") == eval(code)
