import json
from datetime import date, timedelta

import numpy as np
import pytest

import flatout
from flatout.history.backtesting import known_by
from flatout.history.forecasting.hazards import Hazards
from flatout.history.forecasting.weeks import AGE_EDGES, Lives, Weeks, band_of
from flatout.history.oddities import Sifted
from flatout.spec.durations import DAY, WEEK
from tests.support.made_up import MONDAY, history, team

TEAM = team(1, 60, drift=0.05, abandoned=0.3)


def day(number):
    return (MONDAY + timedelta(days=number)).date().isoformat()


def test_weeks_of_three_tickets_worked_by_hand():
    # One is done at 3 days old, one dropped at 1.5, and one is open and 6 days old on day 14.
    log = history([0, 6, 8], [3, 7.5, np.inf], [False, True, False], days=14)
    weeks = Weeks.of(Lives.of(Sifted.of(log, 14 * DAY)))
    assert weeks.exposure.sum(axis=1) == pytest.approx([3 + 1, 0.5 + 6])
    assert weeks.exposure[:, band_of(np.array(2.0))] == pytest.approx([1, 2])
    assert np.argwhere(weeks.done).tolist() == [[0, band_of(np.array(3.0))]]
    assert np.argwhere(weeks.dropped).tolist() == [[1, band_of(np.array(1.5))]]
    assert weeks.open.sum(axis=1).tolist() == [1, 1]
    assert weeks.open[1, band_of(np.array(6.0))] == 1


def test_constant_hazards_give_the_textbook_chance():
    ones = np.ones((1, len(AGE_EDGES)))
    found = Hazards(0.3 * ones, 0.1 * ones).chance(np.array([0, 5, 900]), 4.0)
    assert found == pytest.approx(np.full((1, 3), 0.75 * (1 - np.exp(-0.4 * 4))))


@pytest.mark.slow
@pytest.mark.parametrize("weeks", [4, 13])
def test_its_ranges_hold_on_teams_that_drift_and_abandon_work(weeks):
    in_range, kept, chances, came = [], [], [], []
    for seed in range(120):
        log = team(seed, 52 + weeks, drift=0.1, abandoned=0.3)
        found, tickets = flatout.forecast(log, now="52w", by=f"{weeks}w"), log.tickets
        actual = np.count_nonzero(tickets.deployed & (tickets.left_us >= 52 * WEEK))
        in_range.append(found.answers[0] <= actual <= found.answers[-1])
        kept.append(actual >= found.answers[1])
        chances += [each.chance for each in found.open]
        came += [tickets.deployed[each.number - 1] for each in found.open]
    assert 0.84 <= np.mean(in_range) <= 0.98
    assert 0.8 <= np.mean(kept) <= 0.95
    chances, came = np.array(chances), np.array(came)
    for low, high in ((0, 0.1), (0.1, 0.5), (0.5, 1)):
        band = (low <= chances) & (chances < high)
        assert came[band].mean() == pytest.approx(chances[band].mean(), abs=0.07)


@pytest.mark.parametrize("share", [1, 0.3])
@pytest.mark.parametrize("tickets", [1, 7, 150])
def test_when_agrees_with_how_many(tickets, share):
    dates = flatout.forecast(TEAM, tickets=tickets, share=share).quantiles
    assert list(dates.values()) == sorted(dates.values())
    for (_, when), opposite in zip(dates.items(), reversed(dates), strict=True):
        assert flatout.forecast(TEAM, by=when, share=share).quantiles[opposite] >= tickets
        if (eve := date.fromisoformat(when) - timedelta(days=1)).isoformat() >= day(420):
            assert flatout.forecast(TEAM, by=eve, share=share).quantiles[opposite] < tickets


def test_without_dates_it_gives_hours_that_agree_too():
    log = flatout.run()
    hours = flatout.forecast(log, tickets=100).quantiles["0.85"]
    assert flatout.forecast(log, by=f"{hours}h").quantiles["0.15"] == 100
    assert flatout.forecast(log, by=f"{hours - 0.02}h").quantiles["0.15"] == 99


def test_nothing_from_now_on_is_looked_at():
    whole, cut = (
        flatout.forecast(log, now=day(200), by=day(240)).to_data()
        for log in (TEAM, known_by(TEAM, 200 * DAY))
    )
    assert whole == cut
    assert (whole["now"], whole["by"], whole["days"]) == (day(200), day(240), 41)
    json.dumps(whole, allow_nan=False)


def test_its_record_is_what_it_would_have_said_and_what_came():
    record, tickets = flatout.forecast(TEAM, by="4w").to_data()["record"], TEAM.tickets
    assert record["cuts"] == 12
    for cut in record["forecasts"]:
        assert flatout.forecast(TEAM, now=cut["now"], by="4w").quantiles["0.15"] == cut["promised"]
        since_us = tickets.left_us - (date.fromisoformat(cut["now"]) - MONDAY.date()).days * DAY
        assert cut["actual"] == np.sum(tickets.deployed & (since_us >= 0) & (since_us < 4 * WEEK))


def test_a_team_that_keeps_shrinking_is_told_that_the_figure_fell_short():
    arrived = np.concatenate([7 * w + np.linspace(0, 6, round(900 * 0.88**w)) for w in range(40)])
    found = flatout.forecast(history(arrived, arrived + 0.5, days=280), by="13w")
    assert found.record.kept < len(found.record.cuts) / 2


def test_an_overloaded_line_is_forecast_at_its_capacity_and_not_its_demand():
    # 6 tickets arrive a day, and review passes 4.
    log = flatout.run(
        flatout.load("factory", ["horizon=26w", "arrivals.every.mean=4h", "review.time.mean=6h"])
    )
    found = flatout.forecast(log, by="8w")
    assert found.quantiles["0.5"] == pytest.approx(4 * 56, rel=0.12)
    assert sum(each.chance for each in found.open) == pytest.approx(4 * 56, rel=0.15)


def test_old_tickets_are_marked_as_likely_abandoned_and_new_ones_are_not():
    oldest, *_, newest = flatout.forecast(TEAM, by="4w").open
    assert (oldest.likely_abandoned, newest.likely_abandoned) == (True, False)
    assert oldest.chance < 0.02 < 0.5 < newest.chance
    assert oldest.ticket == f"T-{oldest.number}"


def test_of_two_tickets_of_one_age_the_one_that_is_further_on_has_the_better_chance():
    wait = {"servers": "unlimited", "time": {"exponential": "10d"}}
    stations = [{"name": "first", "drop": 0.5, **wait}, {"name": "last", **wait}]
    log = flatout.run({"horizon": "40w", "arrivals": {"every": "2h"}, "stations": stations})
    alike = [each for each in flatout.forecast(log, by="2w").open if 100 < each.age_hours < 400]
    first, last = (np.mean([t.chance for t in alike if t.station == s["name"]]) for s in stations)
    # Truly 0.5 * (1 - 2.4 / e^1.4) and 1 - 1 / e^1.4.
    assert (first, last) == pytest.approx((0.20, 0.75), abs=0.08)


def test_a_bulk_close_does_not_raise_the_forecast_but_release_days_count():
    steady = np.arange(0, 280, 0.5)
    arrived = np.append(steady, np.linspace(0, 100, 300))
    swept = flatout.forecast(
        history(arrived, np.append(steady + 1, [275] * 300), days=280), by="4w"
    )
    assert swept.quantiles["0.5"] == pytest.approx(56, rel=0.15)
    assert any("in bulk" in note for note in swept.notes)
    trains = flatout.forecast(history(steady, steady // 14 * 14 + 17, days=280), by="8w")
    assert trains.quantiles["0.5"] == pytest.approx(112, rel=0.15)


def test_nothing_is_promised_for_a_weekend_on_which_nobody_works():
    arrived = np.array([d + n / 20 for d in range(140) if d % 7 < 5 for n in range(10)])
    log = history(arrived, arrived + 0.1)
    weekend = flatout.forecast(log, now=day(138), by=day(139))
    assert weekend.quantiles["0.5"] == 0
    assert "no ticket can be promised by 19 May 2024" in weekend.verdict
    assert flatout.forecast(log, now=day(138), by=day(140)).quantiles["0.5"] >= 8


def test_a_short_history_widens_the_range_and_a_shorter_one_is_refused():
    short, long = (flatout.forecast(team(2, weeks), by="8w") for weeks in (3, 60))
    widths = [each.answers[-1] - each.answers[0] for each in (short, long)]
    assert widths[0] > 2 * widths[1]
    assert "widened" in " ".join(short.notes)
    assert "no record" in short.record.verdict
    with pytest.raises(flatout.InputError, match="too little history before 3 January 2024"):
        flatout.forecast(TEAM, now=day(2), by="1w")


def test_it_says_what_the_file_cannot_show():
    arrived = np.arange(0, 200, 0.25)
    arrived = arrived[arrived + 10 < 200]
    log = history(arrived, arrived + 10, caveats={"only_finished": "Only finished ones."})
    found = flatout.forecast(log, by="4w")
    assert found.quantiles["0.5"] == pytest.approx(112, rel=0.1)
    assert "Only finished ones." in found.notes
    assert "throughput alone" in " ".join(found.notes)
    assert "Nothing happened in the last 60" in flatout.forecast(log, now="260d", by="4w").verdict
    assert "take it as a guess" in flatout.forecast(log, by="52w").verdict


def test_the_last_day_of_a_history_of_bare_dates_is_not_forecast_again():
    rows = (f"T-{n},{day(n // 5)},{day(n // 5 + 2) if n < 690 else ''}" for n in range(700))
    log = flatout.import_history(("t.csv", "\n".join(["id,created,done", *rows]).encode())).log
    found = flatout.forecast(log, by="4w").to_data()
    assert (found["now"], found["by"]) == (day(140), day(167))
    assert found["quantiles"] == flatout.forecast(log, by=day(167)).quantiles


def test_a_record_says_where_it_promised_nothing():
    arrived = np.arange(0, 400, 10)
    record = flatout.forecast(history(arrived, arrived + 1.5), by="1d").record
    assert "In 26 of them the 85% figure was 0" in record.verdict


def test_an_export_is_sent_to_the_import(tmp_path):
    (path := tmp_path / "board.csv").write_text("id,created,done\nT-1,2024-01-01,2024-01-02\n")
    with pytest.raises(flatout.InputError, match="`flatout import` first"):
        flatout.forecast(path, by="4w")


def test_days_are_those_of_the_historys_zone():
    zoned = history(np.arange(80), np.arange(80) + 0.5, zone="Europe/London")
    found = flatout.forecast(zoned, now="2024-03-25", by="2024-03-31").to_data()
    assert (found["by"], found["days"]) == ("2024-03-31", pytest.approx(7 - 1 / 24))


def test_a_count_that_is_never_reached_is_null():
    found = flatout.forecast(TEAM, tickets=10**8)
    assert set(found.quantiles.values()) == {None}
    assert "cannot be promised" in found.verdict


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({}, "give either by"),
        ({"by": "4w", "tickets": 3}, "give either by"),
        ({"tickets": 0}, "tickets: 0 is not valid"),
        ({"tickets": 2.5}, "tickets: 2.5 is not valid"),
        ({"by": "01/04/2025"}, "by: '01/04/2025' reads two ways"),
        ({"by": "March"}, "give a date as"),
        ({"by": "2024-02-01"}, "not after the forecast's start, 24 February 2025"),
        ({"by": "2040-01-01"}, "over 10 years ahead"),
        ({"by": "9999-12-31"}, "check the year"),
        ({"by": "4w", "now": "2020-01-01"}, "too little history"),
        ({"by": "4w", "share": 40}, "share: 40 is not valid"),
        ({"by": "4w", "runs": 50}, "are for a model"),
    ],
)
def test_a_bad_question_names_its_cause(asked, message):
    with pytest.raises(flatout.InputError, match=message):
        flatout.forecast(TEAM, **asked)


def test_a_team_that_rests_at_the_years_end_is_forecast_to_rest_again():
    days = [MONDAY + timedelta(days=number) for number in range(715)]
    working = [n for n, d in enumerate(days) if (1, 3) <= (d.month, d.day) < (12, 23)]
    arrived = np.repeat(working, 10) + 0.4
    log = history(arrived, arrived + 0.1)
    over, before = (flatout.forecast(log, now=now, by="4w") for now in ("2025-12-15", "2025-11-15"))
    assert over.quantiles["0.5"] == pytest.approx(10 * (28 - 11), rel=0.08)
    assert before.quantiles["0.5"] == pytest.approx(10 * 28, rel=0.03)
    assert ["23 December" in " ".join(each.notes) for each in (over, before)] == [True, False]


@pytest.mark.parametrize(
    ("now", "by", "last"),
    [
        ("2024-03-18", "2w", "2024-03-31"),  # the clocks go forward
        ("2024-10-21", "1w", "2024-10-27"),  # and back
        ("30w", "4w", "2024-08-25"),
        ("2024-03-18T15:00", "2w", "2024-04-01"),
        ("2024-06-01", "3m", "2024-08-31"),
        ("2024-01-31T12:00", "1 month", "2024-02-29"),
    ],
)
def test_a_duration_ends_with_the_day_that_the_sentence_names(now, by, last):
    log = history(np.arange(0, 330, 0.2), np.arange(0, 330, 0.2) + 0.5, zone="Europe/London")
    one, other = (flatout.forecast(log, now=now, by=each).to_data() for each in (by, last))
    assert one == other
    assert one["by"] == last
    assert "will" not in one["verdict"]


def test_a_deadline_within_a_day_names_its_hour():
    assert "by 06:00 on 24 February 2025" in flatout.forecast(TEAM, by="6h").verdict


def test_a_number_of_tickets_means_any_and_so_does_a_share():
    assert "any 40 tickets, new ones too" in flatout.forecast(TEAM, tickets=40).verdict
    assert "not a list or an epic" in flatout.forecast(TEAM, by="4w", share=0.5).verdict


def test_a_team_whose_months_swing_is_promised_less_than_a_steady_one():
    def promised(weekly):
        arrived = np.concatenate([7 * w + np.linspace(0, 6, n) for w, n in enumerate(weekly)])
        return flatout.forecast(history(arrived, arrived + 0.5, days=364), by="4w").answers[1]

    bursts = [4] * 16 + [70] * 8 + [2] * 16 + [20] * 12
    assert promised(bursts) < 0.6 * promised([20] * 52)
