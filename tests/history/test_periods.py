import numpy as np
import pytest

import flatout
from flatout.history.periods import Period
from tests.support.made_up import history, one_reviewer, team

P85 = "lead_time_p85_hours"
JUMP = [(0, 120, 10), (1, 30, 50)]  # seed, weeks, tickets a week


def test_a_period_of_four_tickets_worked_by_hand():
    log = history([0, 7, 8, 13], [9, 8, 20, 13.5])
    metrics = Period.of(log, "2024-01-08", "2024-01-14").metrics()
    assert (metrics["arrived"], metrics["deployed"], metrics["unfinished"]) == (3, 2, 1)
    assert metrics["deploys_per_day"] == pytest.approx(3 / 7)
    assert metrics["wip_mean"] == pytest.approx((2 + 1 + 6 + 0.5) / 7)
    assert Period.of(log).metrics() == log.metrics()


def test_a_periods_backlog_holds_older_tickets_and_its_lead_times_come_with_a_warning():
    log = history([0, 1, 7, 8], [30, 30, 8, 30])
    verdict = Period.of(log, "2024-01-08", "2024-01-14").verdict
    assert "the backlog is 3 at the end" in verdict
    assert "Of the 2 that arrived, it leaves 1 open" in verdict


def test_a_split_of_a_steady_team_worked_by_hand():
    arrived = np.arange(0, 84, 0.5)
    found = flatout.split(history(arrived, arrived + np.where(arrived < 42, 2, 1), days=84), "6w")
    data = found.to_data()["difference"]
    assert (data[P85]["before"], data[P85]["after"], data[P85]["mean"]) == (48, 24, -24)
    assert data["wip_mean"]["mean"] == pytest.approx(-2, abs=0.2)
    assert "p85 lead time fell from 48.0 h to 24.0 h" in found.verdict
    assert "deploys_per_day" not in found.changed
    assert "no proof of its cause" in found.verdict


@pytest.mark.slow
@pytest.mark.parametrize(
    ("weeks", "at", "kind"), [(26, "13w", {}), (40, "30w", {"abandoned": 0.3, "lead_days": 8})]
)
def test_with_no_change_it_claims_one_at_most_7_percent_of_the_time(weeks, at, kind):
    verdicts = [flatout.split(team(seed, weeks, **kind), at).verdict for seed in range(100)]
    assert sum("no detectable change" not in each for each in verdicts) <= 7


def test_it_finds_a_halved_p85_at_least_90_percent_of_the_time():
    found = [flatout.split(team(s, 26, weekly=30, faster=(91, 0.5)), "13w") for s in range(100)]
    assert sum(each.differences[P85].ci95[1] < 0 for each in found) >= 90


def test_unfinished_tickets_do_not_pass_for_a_speed_up():
    log = team(3, 60, weekly=100, lead_days=14)
    before, after = (
        Period.of(log, *ends).metrics()[P85] for ends in ((None, "52w"), ("52w", None))
    )
    fair = flatout.split(log, "52w").differences[P85]
    assert after < 0.75 * before
    assert fair.after == pytest.approx(fair.before, rel=0.1)


def test_nor_does_an_export_of_finished_work():
    tickets = team(4, 60, weekly=60, lead_days=7).tickets
    arrived, left = (t[tickets.deployed] / 86_400e6 for t in (tickets.arrived_us, tickets.left_us))
    found = flatout.split(history(arrived, left), "44w")
    assert not found.changed
    assert "export of finished work" in found.notes[0]


def test_work_that_gets_stuck_is_a_change():
    arrived = np.arange(0, 140, 0.2)
    is_stuck = (arrived >= 70) & (np.arange(len(arrived)) % 2 == 0)
    found = flatout.split(
        history(arrived, np.where(is_stuck, np.inf, arrived + 1), days=140), "10w"
    )
    assert {"deploys_per_day", "on_time_share"} <= set(found.changed)


def test_work_in_progress_that_starts_to_climb_is_a_change():
    settings = ["horizon=26w", "review.servers=2", "review.servers@13w=1"]
    found = flatout.split(flatout.run(flatout.load("factory", settings)), "13w")
    assert "backlog growth rose from 0" in found.verdict
    assert "mean work in progress rose from" in found.verdict


def test_one_that_climbed_before_too_is_told_but_not_tied_to_the_moment():
    found = flatout.split(team(0, 26, weekly=30, abandoned=0.3), "13w")
    assert not found.changed
    assert "Meanwhile mean work in progress rose from" in found.verdict
    wip = found.to_data()["difference"]["wip_mean"]
    assert wip["drifted"]
    assert wip["ci95"][0] >= -wip["before"]
    assert "Meanwhile" not in flatout.split(team(0, 26, weekly=30), "13w").verdict


def test_behind_a_queue_it_seldom_claims_a_change_and_mostly_finds_a_halved_p85():
    same, halved = (
        [flatout.split(one_reviewer(s, 52, weekly=84, is_halved=h), "26w") for s in range(30)]
        for h in (False, True)
    )
    assert sum(bool(each.changed) for each in same) <= 2
    assert sum(P85 in each.changed for each in halved) >= 27


def test_two_weeks_are_too_few_to_tell():
    found = flatout.split(flatout.run(), "7d")
    assert "too little to tell" in found.verdict
    assert {each.ci95 for each in found.differences.values()} == {None}


@pytest.mark.parametrize(
    ("at", "ends", "message"),
    [
        ("2030-01-01", {}, "split: '2030-01-01' is not within 1 January 2024 to 30 June 2024"),
        ("3d", {}, "a whole week on each side"),
        ("9w", {"since": "10w", "until": "8w"}, "from: '10w' is not before to"),
        ("9w", {"since": "2025-01-01"}, "outside the log"),
        ("9w", {"until": "soon"}, "to: 'soon' is not valid"),
    ],
)
def test_a_bad_period_names_its_cause(at, ends, message):
    with pytest.raises(flatout.InputError, match=message):
        flatout.split(team(0, 26), at, **ends)


def test_the_sides_are_equal_and_near_unless_their_ends_are_given():
    def weeks(at, **ends):
        found = flatout.split(team(0, 60), at, **ends).to_data()
        return found["before"]["days"] / 7, found["after"]["days"] / 7

    assert (weeks("30w"), weeks("54w")) == ((13, 13), (6, 6))
    assert (weeks("30w", since="10w"), weeks("30w", since="26w", until="50w")) == (
        (20, 20),
        (4, 20),
    )


def test_a_jump_in_pace_is_found_and_offered_and_is_not_blamed_on_other_dates():
    slow, fast = (team(s, w, weekly=n).tickets.arrived_us / 86_400e6 for s, w, n in JUMP)
    arrived = np.append(slow, fast + 7 * 120)
    log = history(arrived, arrived + 1, days=7 * 150)
    assert "deploys_per_day" in flatout.split(log, "120w").changed
    for week in (20, 60, 100):
        found = flatout.split(log, f"{week}w")
        assert "deploys_per_day" not in found.changed
    assert [each["at"] for each in found.to_data()["pace_changes"]] == ["2026-04-20"]
    assert "the pace changed around 20 April 2026" in found.pace_verdict


@pytest.mark.slow
def test_a_team_that_drifts_is_seldom_told_of_a_change_at_a_placebo_date():
    found = [flatout.split(team(seed, 150, weekly=60, drift=0.1), "75w") for seed in range(12)]
    assert sum(bool(each.changed) for each in found) <= 1
    assert any(each.differences["deploys_per_day"].has_drifted for each in found)


def test_a_gap_is_told_only_of_a_period_that_it_lies_in():
    gap = "There is a gap of 4 weeks with no new ticket, from 2024-02-01 to 2024-03-01."
    log = history(np.arange(700), np.arange(700) + 1.5, days=700, caveats={"gaps": gap})
    assert [gap in flatout.split(log, at).notes for at in ("10w", "80w")] == [True, False]
    assert [Period.of(log, at).caveats for at in ("1w", "80w")] == [[gap], []]
    assert gap not in flatout.forecast(log, by="4w").notes
