"""Named epics, what to chase, and what changed in a week."""

import json
from datetime import timedelta

import numpy as np
import pytest

import flatout
from flatout.history.forecasting.epic_times import Courses
from flatout.history.forecasting.last_week import EpicChange, last_week
from flatout.history.forecasting.outcome import finish_of, what_came
from flatout.history.forecasting.weeks import Lives
from flatout.log.reading import parse_log
from flatout.log.writing import log_chunks
from flatout.spec.durations import WEEK
from tests.support.made_up import MONDAY, epics_export


def imported(content):
    return flatout.import_history(("board.csv", content)).log


def day(number):
    return "" if number is None else f"{MONDAY + timedelta(days=number):%Y-%m-%d %H:%M}"


def board(*rows, heads="id,epic,created,done"):
    """With a ticket a day for 20 weeks beside them. A number is a day."""
    gaps = "," * (heads.count(",") - 3)
    lines = [f"S-{n},,{day(n + 0.4)},{day(n + 0.9)}{gaps}" for n in range(140)]
    lines += [",".join(c if isinstance(c, str) else day(c) for c in row) for row in rows]
    return imported("\n".join([heads, *lines]).encode())


LOG = imported(epics_export(0, 70))


def test_an_epic_is_finished_when_it_first_has_no_open_ticket_worked_by_hand():
    # A third ticket comes before the second ends on day -10, and a fourth reopens it on day -3.
    arrived, left = np.array([-30.0, -28, -12, -3]), np.array([-25.0, -10, -6, 0])
    lives = Lives(arrived, left, left < 0, np.zeros(4, bool), 30)
    states = Courses(lives, np.zeros(4, np.int64)).states(np.array([-20.0, -4, 0]))
    assert states.at.tolist() == [-20, 0]
    assert (states.open.tolist(), states.size.tolist()) == ([1, 1], [2, 4])
    assert states.left.tolist() == [14, np.inf]
    assert states.idle == pytest.approx([5, 3], abs=1e-3)
    assert states.age == pytest.approx([10, 30], abs=1e-3)


@pytest.mark.slow
def test_chances_and_dates_hold_on_teams_whose_epics_grow_and_linger():
    said, came, kept = [], [], ([], [])
    for seed in range(5):
        log = imported(epics_export(seed, 130))
        for week in range(50, 100, 5):
            found = flatout.forecast(log, now=f"{week}w", by="4w")
            for epic in found.epics.each:
                done_us = finish_of(epic, log, week * WEEK)
                said.append(epic.chance)
                came.append(done_us < found.by_us)
                for held, t_us in zip(kept, epic.dates, strict=True):
                    held.extend([done_us < t_us] if t_us else [])
    assert np.mean(said) == pytest.approx(np.mean(came), abs=0.1)
    assert 0.35 <= np.mean(kept[0]) <= 0.7
    assert len(kept[1]) > 100
    assert np.mean(kept[1]) >= 0.8


def test_nothing_later_is_looked_at_and_the_json_has_each_epic_with_open_tickets():
    whole, cut = (
        flatout.forecast(log, now="50w", by="4w").to_data()
        for log in (LOG, imported(epics_export(0, 70, until_week=50)))
    )
    assert whole == json.loads(json.dumps(cut, allow_nan=False))
    is_open = (LOG.tickets.arrived_us < 50 * WEEK) & (LOG.tickets.left_us >= 50 * WEEK)
    names, counts = np.unique(
        LOG.details.epic[is_open & (LOG.details.epic >= 0)], return_counts=True
    )
    expected = {LOG.details.epics[at]: count for at, count in zip(names, counts, strict=True)}
    assert {each["epic"]: each["open"] for each in whole["epics"]} == expected
    for each in whole["epics"]:
        assert (
            each["if_nothing_else"]["0.5"] <= each["quantiles"]["0.5"] < each["quantiles"]["0.85"]
        )
    assert whole["epics_record"]["asked"] > 5


def test_the_sentence_is_about_the_chosen_epic_and_its_date_agrees_with_its_chance():
    epic = flatout.forecast(LOG, now="50w", by="4w").epics.each[-1]
    date = flatout.forecast(LOG, now="50w", by="4w").to_data()["epics"][-1]["quantiles"]["0.85"]
    found = flatout.forecast(LOG, now="50w", by=date, epic=epic.name.lower())
    assert f"the chance that {epic.name} is finished by" in found.verdict
    assert found.epic.chance == pytest.approx(0.86, abs=0.015)
    assert "of an epic" in found.record_verdict
    assert f"{epic.name} was finished by" in what_came(found, LOG)
    assert "APP-E0 is finished" in flatout.forecast(LOG, epic="APP-E0").verdict


def test_with_no_earlier_epic_it_says_so_and_gives_no_date():
    log = board(*((f"E-{n}", "Big", 130, None) for n in range(200)), ("F-1", "Small", 138, None))
    found = flatout.forecast(log, by="4w", epic="Big")
    assert "No epic has finished in this history" in found.verdict
    small, big = found.epics.each
    assert big.dates == small.dates == (None, None)
    assert big.chance < 0.05 < 0.2 < small.chance < 0.95


def test_an_epic_that_got_more_tickets_after_its_last_closed_is_not_called_finished():
    log = board(("E-1", "Again", 60, 100), ("E-2", "Again", 130, None))
    verdict = flatout.forecast(log, by="4w", epic="Again").verdict
    assert "Only 1 epic in this history has ever had every ticket closed" in verdict


@pytest.mark.parametrize(
    ("log", "asked", "message"),
    [
        (LOG, {"epic": "APP-E999"}, "epic: there is no epic 'APP-E999'; did you mean 'APP-E9'"),
        (LOG, {"epic": "Refunds"}, "a log keeps no titles, so give it as the forecast lists it"),
        (LOG, {"epic": "APP-E9", "tickets": 4}, "neither tickets nor a share"),
        (board(), {"epic": "APP-E9"}, "--column epic=HEADER"),
        ("factory", {"epic": "APP-E9"}, "are for a history"),
    ],
)
def test_a_bad_epic_names_its_cause(log, asked, message):
    with pytest.raises(flatout.InputError, match=message):
        flatout.forecast(log, **asked)


def test_what_to_chase_is_ranked_by_last_activity_and_never_by_any_that_is_to_come():
    log = board(
        *((f"D-{n}", "Nearly", 100, 110, 110) for n in range(3)),
        ("last", "Nearly", 100, None, 139),
        ("busy", "", 20, None, 139.5),
        ("quiet", "", 125, None, 126),
        ("quieter", "", 118, None, 120),
        ("dead", "", 10, None, 11),
        heads="id,epic,created,done,updated",
    )
    found = flatout.forecast(log, by="4w")
    assert [(each.ticket, each.reason) for each in found.chase] == [
        ("last", "holds an epic open"),
        ("quieter", "quiet"),
        ("quiet", "quiet"),
    ]
    assert [each.ticket for each in found.open if each.likely_abandoned] == ["dead"]
    then = {
        each.ticket: each.idle_hours for each in flatout.forecast(log, now="130d", by="4w").open
    }
    assert (then["busy"], then["quiet"]) == (110 * 24, 4 * 24)


def test_a_ticket_that_waits_for_review_is_chased_and_one_in_the_backlog_is_not():
    lines = [f"S-{n},{day(n)},{day(n + 0.2)},{day(n + 0.5)},{day(n + 0.9)}" for n in range(140)]
    lines += [f"idea,{day(125)},,,", f"slow,{day(120)},{day(126)},,"]
    lines += [f"wait-{n},{day(120)},{day(121)},{day(140 - n)}," for n in (3, 9)]
    log = imported("\n".join(["ID,Backlog,In Progress,Review,Done", *lines]).encode())
    chase = flatout.forecast(log, by="4w").chase
    assert [each.ticket for each in chase] == ["wait-9", "wait-3", "slow"]
    assert chase[0].why == "has waited 8 days at Review"


def test_without_stages_todays_status_says_whom_to_chase_but_not_in_a_look_back():
    lines = [f"S-{n},Done,{day(n)},{day(n + 0.9)}" for n in range(140)]
    statuses = ("To Do", "In Progress", "Blocked")
    lines += [f"T-{n},{status},{day(130 - n)}," for n, status in enumerate(statuses)]
    log = imported("\n".join(["Issue key,Status,Created,Resolved", *lines]).encode())
    for each in (log, parse_log(b"".join(log_chunks(log)))):
        blocked, quiet = flatout.forecast(each, by="4w").chase
        assert blocked.why == "is “Blocked”, with no recorded activity for 11 days"
        assert (quiet.ticket, quiet.reason) == ("T-1", "quiet")
    assert {each.status for each in flatout.forecast(log, now="135d", by="4w").open} == {""}


def test_nothing_looks_abandoned_where_every_ticket_was_finished():
    log = board(*((f"L-{n}", "", n, 139) for n in range(9)))
    found = flatout.forecast(log, now="130d", by="4w")
    assert len(found.open) == 9
    assert not any(each.likely_abandoned for each in found.open)


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ((1, 3, 0.19, 0.18), "is much the same, at 18%"),
        ((0, 0, 0.2, 0.3), "by how other work went"),
        ((0, 1, 0.5, 0.3), "The reason is pace"),
        ((4, 1, 0.5, 0.3), "The reason is scope"),
    ],
)
def test_a_reason_is_given_only_for_a_change_that_it_explains(change, said):
    assert said in EpicChange("E", *change).words


def test_a_week_is_told_with_its_reason():
    rows = [(f"G-{n}", "Grows", 131 if n < 2 else 136, None) for n in range(8)]
    rows += [(f"M-{n}", "Moves", 120, 136 if n else None) for n in range(5)]
    log = board(*rows, ("X-1", "Ends", 120, 137))
    week = last_week(log, flatout.forecast(log, now="140d", by="4w"))
    assert (week.done, week.arrived) == (7 + 4 + 1, 7 + 6)
    grows, moves, ends = week.epics
    assert (grows.reason, moves.reason, ends.words) == ("scope", "pace", "Ends is finished.")
    assert "6 tickets added, and 0 ended" in grows.words
    stopped = last_week(log, flatout.forecast(log, now="147d", by="4w"))
    assert "The reason is pace: the week was slower" in stopped.verdict
