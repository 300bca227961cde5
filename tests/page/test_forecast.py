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
from flatout_view.forecast.time_axis import time_axis
from tests.support.calls import call
from tests.support.made_up import MONDAY, history, team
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
    player, view = opened()
    assert (view.answer, view.styles) == ("", "")
    assert ask(view) == ""
    found = flatout.forecast(TEAM, by="4w")
    assert player.time_us == TEAM.header.horizon_us
    assert all(escape(text) in view.answer for text in (found.verdict, found.record.verdict))
    assert "What came:" not in view.answer
    alive_first = sorted(found.open, key=lambda each: each.likely_abandoned)
    assert (
        column(view, 0) == [each.ticket for each in alive_first] != [t.ticket for t in found.open]
    )
    assert view.open_now.count("likely abandoned") == sum(t.likely_abandoned for t in found.open)


def test_an_open_forecast_moves_on_to_a_history_that_is_opened_later():
    player, view = opened(None)
    ask(view, by="1d")
    assert view.subject["about"].startswith("Of the model “Software factory”.")
    player.open_log("team", TEAM)
    assert view.subject["about"] == "Of “team”."
    assert flatout.forecast(TEAM, by="1d").verdict in view.answer


def test_it_follows_the_playhead_and_tells_what_came():
    player, view = opened()
    player.time_us = 30 * WEEK
    ask(view, by="2w")
    assert flatout.forecast(TEAM, now="30w", by="2w").verdict in view.answer
    call(view, "seek", t_us=20 * WEEK)
    found, tickets = flatout.forecast(TEAM, now="20w", by="2w"), TEAM.tickets
    in_time = tickets.deployed & (tickets.left_us // (2 * WEEK) == 10)
    assert found.verdict in view.answer
    assert f"What came: {in_time.sum()} done by 2 June 2024." in view.answer
    saved = csv.DictReader(call(view, "save").content.decode("utf-8-sig").splitlines())
    came = [row["came"] == "done in time" for row in saved]
    assert came == [in_time[each.number - 1] for each in found.open]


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
    assert set(keys) - {"forecast"} == set(vars(Form())) - {"question", "ask"}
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
