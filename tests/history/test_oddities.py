"""Ordinary oddities in a stored log, which must not mislead a forecast, a split or a fit."""

import numpy as np
import pytest

import flatout
from flatout.spec.durations import DAY
from tests.support.made_up import history, team


def rows(seed, weeks, **kind):
    """A steady team's times in days, to be spoilt."""
    tickets = team(seed, weeks, **kind).tickets
    return tickets.arrived_us / DAY, np.where(tickets.open, np.inf, tickets.left_us / DAY)


def figures(log, by="4w", **asked):
    return np.array(flatout.forecast(log, by=by, **asked).answers)


def stalled(days, seed=0):
    arrived, left = rows(seed, 39)
    return history(arrived, np.where(left < 273 - days, left, np.inf), days=273)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("weeks", [6, 13, 39])
def test_no_single_row_moves_a_forecast_far(seed, weeks):
    arrived, left = (each + 728 for each in rows(seed, weeks))
    end = left[np.isfinite(left)].max()
    plain = figures(history(arrived, left))
    later = [end + days for days in (9, 40, 365, 9000)]
    odd = [(0, 3), (0, end - 30), (0, np.inf), (700, 705), (end - 1, end - 1)]
    for first, last in [*odd, *((end - 5, day) for day in later), *((d, np.inf) for d in later)]:
        found = figures(history(np.append(arrived, first), np.append(left, last)))
        assert found == pytest.approx(plain, rel=0.12, abs=2), (first, last)


def test_a_row_from_the_future_is_named_and_makes_no_false_fall():
    arrived, left = rows(0, 39)
    log = history(np.append(arrived, 0.1), np.append(left, 640))
    assert "T-1 has a date as late as 2 October 2025" in flatout.forecast(log, by="4w").verdict
    assert flatout.split(log, "30w").changed == []


@pytest.mark.parametrize("days", [9, 14, 28, 70])
def test_a_team_that_has_stopped_finishing_gets_less_and_is_told_why(days):
    usual, found = figures(stalled(0)), flatout.forecast(stalled(days), by="4w")
    assert (np.array(found.answers[:3]) < 0.85 * usual[:3]).all()
    assert "The team has stopped finishing: no ticket was done in the last" in found.verdict
    assert "stopped" not in flatout.forecast(stalled(0), by="4w").verdict


def test_one_ticket_does_not_end_a_stall():
    arrived, left = rows(0, 39)
    left = np.where(left < 252, left, np.inf)
    plain = figures(history(arrived, left, days=273))
    found = figures(history(np.append(arrived, 270), np.append(left, 271), days=273))
    assert found == pytest.approx(plain, rel=0.15, abs=3)


def test_skipping_a_stall_gives_the_usual_pace_back():
    found = flatout.forecast(stalled(28), by="13w", skip="2024-09-02..2024-09-29")
    assert found.quantiles["0.5"] == pytest.approx(13 * 20, rel=0.3)
    assert "stopped" not in found.verdict
    assert "without the weeks of 2 September 2024 to 29 September 2024" in found.notes[0]


def test_the_pace_is_learnt_only_from_the_chosen_weeks():
    arrived = np.append(np.arange(0, 210, 0.2), np.arange(210, 280, 0.5))
    log = history(arrived, arrived + 1, days=280)
    for asked in ({"since": "2024-08-05"}, {"skip": ["2024-01-01..2024-08-04"]}):
        assert figures(log, **asked)[2] == pytest.approx(56, abs=3) != figures(log)[2]


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"since": "2030-01-01"}, "0 finished tickets in 0 days.*learn from more of its weeks"),
        ({"skip": "2023-01-01..2030-01-01"}, "learn from more of its weeks"),
        ({"skip": "2024-05-01..2024-04-01"}, "skip: .* ends before it starts"),
        ({"skip": "2024-05-01.."}, "skip: .* write it as"),
    ],
)
def test_a_bad_choice_of_weeks_names_its_cause(asked, message):
    with pytest.raises(flatout.InputError, match=message):
        flatout.forecast(stalled(0), by="4w", **asked)


@pytest.mark.parametrize(("cycle", "weeks"), [(2, 12), (2, 40), (3, 39), (4, 40)])
def test_nothing_is_forecast_until_the_sprint_ends(cycle, weeks):
    arrived, left = rows(cycle, weeks)
    days = 7 * cycle
    log = history(arrived, np.ceil((left + 2.3) / days) * days - 2.3, days=7 * weeks)
    assert figures(log, f"{cycle - 1}w")[:4].tolist() == [0] * 4
    low, _, middle, _, high = figures(log, f"{cycle}w")
    assert middle == pytest.approx(20 * cycle, rel=0.25)
    assert low > 0.4 * middle > 0.2 * high


@pytest.mark.parametrize("day", [0.5, 30.5, 82.5])
@pytest.mark.parametrize("lead", [0, 0.001, np.inf])
def test_a_migration_moves_neither_a_forecast_nor_a_split(day, lead):
    arrived, left = rows(1, 12)
    block = day + np.arange(300) / 3000
    log = history(np.append(arrived, block), np.append(left, block + lead), days=84)
    assert figures(log)[2] == pytest.approx(figures(history(arrived, left, days=84))[2], rel=0.15)
    if lead < np.inf:
        assert flatout.split(log, "6w").changed == []


def test_the_same_tickets_at_shifted_times_count_once():
    arrived, left = rows(2, 26)
    both = np.append(arrived, arrived + 1 / 24)
    names = tuple(f"P-{n % len(arrived)}" for n in np.argsort(both, kind="stable"))
    hours = np.floor(both * 1440) / 1440 + 1e-12
    log = history(hours, np.append(left, left + 1 / 24), days=182, ticket_names=names)
    assert figures(log) == pytest.approx(figures(history(arrived, left, days=182)), rel=0.05)


@pytest.mark.parametrize(
    ("first", "last", "said"),
    [
        ([790], [1300], "has a date as late as"),
        ([0], [760], "long before"),
        ([780] * 300, [780] * 300, "migration"),
    ],
)
def test_odd_rows_do_not_move_a_fits_arrivals(first, last, said):
    arrived, left = (each + 728 for each in rows(0, 10, weekly=15))
    plain, odd = (
        flatout.fit(history(np.append(arrived, a), np.append(left, b)))
        for a, b in (([], []), (first, last))
    )
    rates = [flatout.run(each.model).metrics()["arrivals_per_day"] for each in (plain, odd)]
    assert rates[1] == pytest.approx(rates[0], rel=0.1)
    assert said in " ".join(odd.notes)


def test_a_fit_opens_with_a_stall_and_its_model_promises_nothing_of_today():
    fitted = flatout.fit(stalled(28))
    assert fitted.verdict.startswith("The team has stopped finishing")
    verdict = flatout.replicate(fitted.model, runs=2).headline
    assert "had stalled" in verdict
    assert "keeps up" not in verdict
    assert "only if the stall ends" in flatout.forecast(fitted.model, by="1w", runs=19).verdict
