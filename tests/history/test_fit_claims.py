"""A fit, and advice on its model, claim only what the history shows."""

from datetime import datetime, timedelta

import pytest

import flatout
from flatout.history.fitting.stated import _working_week_within
from flatout.spec.durations import HOUR
from flatout.spec.hours import Hours
from flatout.spec.loading import parse_model
from flatout_view import show
from tests.support import teams

# Nobody queues. A third of a ticket's time is at build, and the rest at review.
UNQUEUED = {
    "horizon": "13w",
    "arrivals": {"every": {"exponential": "4h"}},
    "stations": [
        {"name": "build", "servers": "unlimited", "time": "10h"},
        {"name": "review", "servers": "unlimited", "time": teams.lognormal("15h", "40h")},
    ],
}


@pytest.fixture(scope="module")
def board():
    """As a board exports it: with the time that each ticket entered a stage, and no more."""
    rows = flatout.run(flatout.load(UNQUEUED, ["start=2026-01-05"])).table("visits").rows()
    tickets = {}
    for row in rows:
        name = f"T-{row['ticket']}"
        ticket = tickets.setdefault(name, {"id": name, "build": "", "review": ""})
        ticket[row["station"]] = str(row["joined_date"])
        ticket["Done"] = str(row["left_date"] or "") if row["station"] == "review" else ""
    return flatout.import_history(list(tickets.values()), format="stages").log


@pytest.mark.slow
@pytest.mark.parametrize("seed", [42, 1, 2])
def test_a_queue_for_coders_is_not_put_down_to_reviewers(seed):
    fit = flatout.fit(teams.imported(flatout.run(teams.SHORT_OF_CODERS, seed=seed)))
    more = fit.what_if("review.servers=3", runs=5).to_data()
    assert (fit.is_clear, more["clear"]) == (False, False)
    assert more["metrics"][0]["most_change"] >= 0
    for verdict in (fit.verdict, more["verdict"]):
        assert "cannot tell whose queue it is" in verdict
        assert "gh run list" in verdict


@pytest.mark.slow
def test_a_queue_that_reviewers_serve_in_turn_is_theirs():
    fit = flatout.fit(teams.imported(flatout.run(teams.SHORT_OF_REVIEWERS["office hours"])))
    more = fit.what_if("review.servers=3", runs=5).to_data()
    assert more["clear"]
    assert more["metrics"][0]["most_change"] < -0.2


def test_a_history_of_delays_says_where_the_time_goes_and_asks_for_the_rest(board):
    fit = flatout.fit(board)
    advice = flatout.advise(parse_model(fit.text), runs=5)
    for result in (fit, advice):
        review, build = result.to_data()["time_by_stage"]
        assert (review["stage"], build["stage"]) == ("review", "build")
        assert review["share"] == pytest.approx(2 / 3, abs=0.04)
        assert "how long th" in result.verdict
        assert "how many people" in result.verdict
    assert (advice.rows(), advice.to_data()["wip_limit"]) == ([], None)
    assert "Where the time goes" in show(advice)._repr_html_()
    staffing = flatout.advise(fit.model, "85% within 4h", runs=5).verdict
    assert "as a delay, which may be mostly waiting" in staffing
    assert "the work itself" not in staffing


def test_nobody_is_asked_how_much_work_a_backlog_is(board):
    model = parse_model(flatout.fit(board).text.replace("review", "Backlog"))
    assert "tickets stayed at build, but" in flatout.advise(model, runs=2).verdict


def test_once_the_work_is_stated_nobody_is_asked_about_a_stage_of_waiting(board):
    fit = flatout.fit(board, {"review": 3}, effort={"review": "1h"})
    verdict = flatout.advise(parse_model(fit.text.replace("build", "Backlog")), runs=2).verdict
    assert "Waiting that no queue explains" in verdict
    assert "fit it again" not in verdict


def test_a_what_if_rests_on_the_work_that_was_stated(board):
    # 42 tickets a week of an hour each are more than one person's 40 hours.
    fit = flatout.fit(board, {"review": 3}, effort={"review": "1h"})
    more, fewer = (fit.what_if(f"review.servers={count}", runs=10) for count in (4, 1))
    assert "if a ticket takes 1.0 h of work at review, and 3 people have 40 hours" in more.verdict
    assert more.rows()[0]["least_change"] > -0.03
    assert fewer.rows()[0]["least_change"] > 0.5
    assert more.rows()[0]["today"] == pytest.approx(board.metrics()[teams.P85], rel=0.15)
    changes = [row["change"] for row in flatout.advise(fit.model, runs=5).rows()]
    assert "20% less time at review" in changes
    assert not any("delay" in change or "build" in change for change in changes)


def test_a_hire_works_a_week_of_40_hours_and_the_work_is_as_it_was_stated(board):
    model = flatout.fit(board, {"review": 3}, effort={"review": "1h"}).model
    review = model.stations[model.station_names.index("review")]
    assert review.time.mean_us == HOUR
    priced = flatout.load(model, ["horizon=4w", "review.cost.per_server_hour=1"])
    assert flatout.run(priced).metrics()["cost"] == pytest.approx(3 * 40 * 4, abs=1)


@pytest.mark.parametrize(
    "hours", ["mon-fri 08:00-20:00", "mon-sun 18:00-09:00", "mon-sun 00:00-24:00"]
)
@pytest.mark.parametrize("work_hours", [0.1, 2.5, 30])
def test_a_working_week_lies_within_the_hours_in_which_tickets_move(hours, work_hours):
    whole = Hours([hours])
    week = _working_week_within(whole, work_hours * HOUR)
    assert week.weekly_us / HOUR == pytest.approx(40, abs=0.15)
    assert Hours([hours, *week.texts]) == whole


def test_one_day_of_late_merges_long_ago_is_not_what_merge_could_save():
    start, rows = datetime(2026, 1, 5, 9), []
    for number in range(100):
        opened = start + timedelta(number * 0.9)
        approved = opened + timedelta(20 if number % 10 == 9 else 1 + number % 4)
        merged = start + timedelta(34) if number < 7 else approved + timedelta(minutes=5)
        rows.append({"id": number, "review": opened, "merge": approved, "Done": merged})
    end = start + timedelta(90)
    rows = [{k: str(v) * (k == "id" or v < end) for k, v in row.items()} for row in rows]
    fit = flatout.fit(flatout.import_history(rows, format="stages").log)
    ours, advised = (
        {each["stage"]: each["p85_saving"] for each in result.to_data()["time_by_stage"]}
        for result in (fit, flatout.advise(fit.model, runs=10))
    )
    assert ours == pytest.approx(advised)
    assert ours["merge"] < 0.2


@pytest.mark.parametrize(
    ("people", "effort", "cause"),
    [
        ({"review": 2}, {"review": "4h"}, "busy, yet the history shows no queue"),
        ({}, {"review": "1h"}, "say how many people work at review too"),
        ({}, {"reveiw": "1h"}, "did you mean review"),
        ({"review": 2}, {"review": "soon"}, "effort at review"),
    ],
)
def test_work_that_cannot_be_so_is_refused(board, people, effort, cause):
    with pytest.raises(flatout.InputError, match=cause):
        flatout.fit(board, people, effort=effort)


def test_the_fits_own_stations_and_kinds_never_appear_in_advice():
    fit = flatout.fit(teams.drifting(3, drift=0, per_day=6), {"work": 4}, effort={"work": "2h"})
    assert {"work delay", "work stale"} <= set(fit.model.station_names)
    advice = flatout.advise(fit.model, runs=5)
    said = [advice.verdict, *advice.notes(), *(str(table) for table in advice.tables())]
    for word in ("work delay", "work stale", "work open", "abandoned", "ordinary", "WIP limit"):
        assert word not in " ".join(said)
