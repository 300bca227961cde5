import gc
import json
import tracemalloc
from datetime import datetime
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import flatout
from flatout.history.scores import wasserstein
from flatout.spec.durations import DAY, HOUR
from tests.history.stand_ins import TICKETS, stand_in
from tests.log.samples import public_data
from tests.support import teams

EXPORTS = [
    "kanban-stages",
    "jira-created-finished",
    "process-log-production",
    "pull-requests-devlake",
]
GROWING = flatout.load("factory", ["horizon=3w"])
STEADY = flatout.load(GROWING, ["review.servers=2", "code.servers=6"])


def test_the_distance_is_scipys():
    first, second = (np.sort(np.random.default_rng(n).lognormal(n, 1, 50 * n)) for n in (1, 2))
    assert wasserstein(first, second) == pytest.approx(stats.wasserstein_distance(first, second))


def test_a_model_foresees_a_growing_queue_and_past_lead_times_do_not():
    log = flatout.run(GROWING)
    found = flatout.backtest(log, runs=20)
    assert (found.cut, found.beats_baseline) == ("14d", True)
    assert sum(found.fit.model.initial.values()) == pytest.approx(found.actual.wip[0], abs=1)
    later = log.tickets.deployed & (log.tickets.arrived_us >= 14 * DAY)
    lead_hours = (log.tickets.left_us - log.tickets.arrived_us)[later] / HOUR
    actual = {row["measure"]: row["actual"] for row in found.rows()}
    assert actual["lead_time_p85_hours"] == pytest.approx(np.percentile(lead_hours, 85))
    for name in ("deploys_per_day", "wip_mean"):
        assert actual[name] == pytest.approx(log.metrics("14d")[name])
    # A carried-over ticket would finish within minutes, at the head of the queue.
    assert found.predicted_lead_hours.min() > 24


def test_nothing_after_the_cut_reaches_the_forecast():
    def forecast(*settings):
        pulls = teams.as_github(flatout.run(flatout.load(STEADY, settings)), teams.EPOCH)
        log = flatout.import_history(("prs.json", json.dumps(pulls).encode())).log
        return flatout.backtest(log, cut="2026-01-12", runs=2)

    same, changed = forecast(), forecast("review.servers@7d=5", "arrivals.every.mean@7d=15m")
    assert same.fit.text == changed.fit.text
    assert same.actual.deployed[-1] < changed.actual.deployed[-1]


@pytest.mark.slow
@pytest.mark.parametrize("drift", [0, 0.3])
def test_nine_ranges_in_ten_hold_with_abandonment_and_with_or_without_drift(drift):
    found = [flatout.backtest(teams.drifting(seed, drift=drift), runs=30) for seed in range(10)]
    assert 0.82 <= np.mean([each.to_data()["in_range_share"] for each in found]) <= 0.97
    rows = [test.rows()[1] for each in found for test in (*each.earlier, each)]
    assert np.median([row["model"] / row["actual"] for row in rows]) == pytest.approx(1, abs=0.1)


def test_by_default_it_scores_several_quarters_and_a_cut_scores_all_the_rest():
    log = teams.drifting(0, weeks=130)
    found = flatout.backtest(log, runs=2)
    cuts = found.to_data()["cuts"]
    assert [each["cut"] for each in cuts] == [
        "2025-06-30",
        "2025-09-29",
        "2025-12-29",
        "2026-03-30",
    ]
    assert {each["days"] for each in cuts} == {91}
    assert cuts[-1]["measures"] == found.rows()
    assert found.verdict.startswith("In 4 tests of 13 weeks each")
    given = flatout.backtest(log, cut=cuts[0]["cut"], runs=2)
    assert (given.actual.days, given.earlier) == (364, ())
    assert given.fit.text == found.earlier[0].fit.text
    # What ends after a quarter is not counted in it.
    assert found.earlier[0].actual.deployed[-1] == pytest.approx(given.actual.deployed[15], abs=1)


@pytest.mark.slow
def test_memory_does_not_grow_with_the_runs():
    def peak(runs):
        log = teams.drifting(0, drift=0, weeks=26, per_day=100)
        gc.disable()  # arrays do not prompt a collection, so none may be needed
        tracemalloc.start()
        try:
            flatout.backtest(log, runs=runs).to_data()
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()
            gc.enable()

    peak(2)  # imports
    assert peak(20) < 1.3 * peak(2)


def test_it_says_plainly_when_the_model_does_no_better():
    slower = flatout.load(STEADY, ["ci.time@14d=5h"])
    found = flatout.backtest(flatout.run(slower), cut="2w", runs=20)
    assert "no better than reusing past ones" in found.verdict
    assert "outside its 90% range for work in progress, p50 and p85" in found.verdict


@pytest.mark.parametrize(
    ("horizon", "cut", "message"),
    [
        ("3w", "5w", "outside the history"),
        ("3w", "soon", "cut: .*give a duration"),
        ("3d", None, "needs at least 20 and 5"),
    ],
)
def test_refusals(horizon, cut, message):
    with pytest.raises(flatout.InputError, match=message):
        flatout.backtest(flatout.run(flatout.load(STEADY, [f"horizon={horizon}"])), cut=cut)


@pytest.mark.parametrize("name", EXPORTS)
def test_each_kind_of_export_is_scored_on_the_tickets_raised_after_the_cut(name):
    log = flatout.import_history(stand_in(f"{name}.csv")).log
    found = flatout.backtest(log, cut="2025-03-17", runs=10)
    later = (t for t in TICKETS if t.fate == "done" and t.raised >= datetime(2025, 3, 17))
    hours = sorted((each.ended - each.raised).days * 24 for each in later)
    assert sorted(found.actual.lead_hours) == hours
    # The team never changes, so neither the model nor its past is far out.
    assert max(found.distance_hours) < 0.75 * np.mean(hours)


@pytest.mark.slow
@pytest.mark.parametrize("name", EXPORTS)
def test_the_documented_figures_for_public_files_hold(name):
    root = Path(__file__).resolve().parents[2]
    found = flatout.backtest(flatout.import_history(public_data(f"{name}.csv")).log)
    distances = " / ".join(f"{hours:,.0f}" for hours in found.distance_hours)
    row = next(
        line for line in (root / "docs/methods.md").read_text().splitlines() if found.cut in line
    )
    assert distances in row
