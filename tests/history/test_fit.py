from datetime import date

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import flatout
from flatout.experiments.levers.moves import moves_of
from flatout.history.fitting.lengths import NEVER, Stays, lengths_of
from flatout.history.fitting.shifts import hours_of
from flatout.history.fitting.trace import starts
from flatout.history.fitting.what_if import NoHeadCountError
from flatout.log.events import RECORD, EventType
from flatout.log.header import Header, History
from flatout.spec.distributions import Shape
from flatout.spec.durations import DAY, HOUR, MINUTE, WEEK
from flatout.spec.loading import parse_model
from flatout.spec.random_models import random_model
from tests.history.stand_ins import stand_in
from tests.log.samples import public_data
from tests.support import made_up, teams

SHARES = (np.arange(300) + 0.5) / 300
ENDS = {"deploy": EventType.DEPLOY, "drop": EventType.DROP}


@pytest.fixture
def luck():
    return np.random.default_rng(1)


def history(stations, journeys, **header):
    """Each journey is (hour, station) pairs, and may end in (hour, "deploy" or "drop")."""
    events = []
    for number, journey in enumerate(sorted(journeys, key=lambda each: each[0][0]), 1):
        for step, (hour, place) in enumerate(journey):
            event = ENDS.get(place, EventType.ENTER if step else EventType.ARRIVE)
            at = journey[step - 1][1] if place == "drop" else place
            station = -1 if place == "deploy" else stations.index(at)
            events.append((int(hour * HOUR), event, number, station, -1, 0))
    events.sort(key=lambda event: event[0])
    origin = History("test", teams.EPOCH, events[-1][0] + 1, stations, **header)
    return flatout.Log.from_records(Header("test", None, origin), np.array(events, dtype=RECORD))


def values(fit):
    return {row["path"]: (row["value"], row["basis"], row["samples"]) for row in fit.rows()}


def test_a_history_worked_by_hand():
    def journey(n):
        t, start = 5 * n, [(5 * n, "build"), (5 * n + 1, "check")]
        if n % 10 == 0:
            return [*start, (t + 3, "drop")]
        if n % 10 < 4:
            return [*start, (t + 3, "build"), (t + 3.5, "check"), (t + 5.5, "deploy")]
        return [*start, (t + 3, "deploy")]

    still_open = [(200, "build"), (201, "check")]
    fit = flatout.fit(history(("build", "check"), [*map(journey, range(40)), still_open]))
    assert values(fit) == {
        "start": ("2026-01-14", "measured", 1),
        "horizon": ("14d", "assumed", 0),
        "arrivals.every": ("5h2m", "measured", 40),
        "build.servers": ("unlimited", "assumed", 0),
        "build.time": ("1h", "measured", 41),
        "check.servers": ("unlimited", "assumed", 0),
        "check.time": ("2h", "measured", 48),
        "check.rework.chance": ("0.25", "measured", 48),
        "check.rework.effort": ("0.5", "measured", 12),
        "check.drop": ("0.0769", "measured", 52),
        "initial.check": ("1", "measured", 1),
    }
    assert parse_model(fit.text) == fit.model


def test_a_run_with_starts_of_work_gives_its_own_model_back():
    truth = flatout.load("office-hours", ["review.servers=5"])
    model = flatout.fit(flatout.run(truth)).model
    assert model.station_names == truth.station_names
    assert model.arrivals.hours == truth.arrivals.hours
    assert model.arrivals.every.mean_us == pytest.approx(12 * MINUTE, rel=0.07)
    for found, real in zip(model.stations, truth.stations, strict=True):
        assert (found.servers, found.hours) == (real.servers, real.hours)
        assert found.time.mean_us == pytest.approx(real.time.mean_us, rel=0.07)
        if real.rework:
            assert found.rework.to == real.rework.to
            assert found.rework.chance == pytest.approx(real.rework.chance, abs=0.03)
            assert found.rework.effort == pytest.approx(real.rework.effort, abs=0.07)


@pytest.fixture
def pure_delay(luck):
    arrivals = np.cumsum(luck.exponential(2, 500))
    journeys = [[(t, "review"), (t + luck.lognormal(3, 0.8), "deploy")] for t in arrivals]
    return history(("review",), journeys, people={"review": (2,) * 7})


def test_a_pure_delay_is_not_mistaken_for_a_queue(pure_delay):
    fit = flatout.fit(pure_delay)
    assert fit.verdict.startswith("The history shows no queue, so it is no evidence")
    assert fit.model.station_names == ("review delay", "review")
    more = fit.what_if("review.servers=6", runs=10)
    assert more.rows()[0]["least_change"] > -0.25
    assert "no evidence that more people would help" in more.verdict
    fewer = fit.what_if("review.servers=1", runs=10)
    assert "the data cannot tell" in fewer.verdict
    assert fewer.rows()[0]["least_change"] < 0.05 < 1 < fewer.rows()[0]["most_change"]


def test_a_saved_fit_with_no_queue_says_that_the_data_cannot_tell(pure_delay):
    saved = parse_model(flatout.fit(pure_delay).text)
    advice = flatout.advise(saved, runs=5)
    verdicts = [
        flatout.replicate(saved, runs=5).headline,
        flatout.compare(saved, ["review.servers=1"], runs=5).to_data()["verdict"],
        advice.verdict,
        flatout.forecast(saved, by="1w", runs=19).verdict,
    ]
    for verdict in verdicts:
        assert "The effort at review is a guess, so the data cannot tell" in verdict
        assert "of capacity" not in verdict
        assert "not worth it" not in verdict
    [hire] = (each for each in advice.changes if each.move.hires)
    assert hire.judgement == "unproven: the data cannot tell"
    known = flatout.load(saved, ["review.time=1h", "review.guessed=false"])
    assert "review the busiest at 2" in flatout.replicate(known, runs=5).headline


def test_a_queue_that_tells_its_effort_is_no_guess():
    fit = flatout.fit(teams.imported(flatout.run(teams.SHORT_OF_REVIEWERS["round the clock"])))
    assert not any(station.guessed for station in fit.model.stations)


def test_work_that_is_never_finished_is_neither_said_to_level_off_nor_advised_on():
    model = flatout.fit(teams.drifting(3, drift=0, per_day=6)).model
    assert "work stale" in model.station_names
    headline = flatout.replicate(flatout.load(model, ["initial=none"]), runs=2).headline
    assert headline.startswith("The line keeps up")
    assert "does not keep growing" not in headline
    assert moves_of(model) == []


@pytest.mark.parametrize(("days_apart_lately", "gap_hours"), [(4, 96), (1, 24)])
def test_a_long_window_has_the_demand_of_its_last_quarter(days_apart_lately, gap_hours):
    days = np.append(np.arange(0, 700, 4), np.arange(700, 791, days_apart_lately))
    fit = flatout.fit(made_up.history(days, days + 10, days=791))
    assert fit.model.arrivals.every.mean_us == pytest.approx(gap_hours * HOUR, rel=0.15)


def test_drift_is_not_mistaken_for_a_queue():
    fits = (flatout.fit(teams.drifting(seed)) for seed in range(15))
    assert not any(fit.to_data()["queues"]["work"] for fit in fits)


@pytest.mark.parametrize("find", [public_data, stand_in])
@pytest.mark.parametrize("developers", [3, 5])
def test_a_board_cannot_tell_what_one_developer_would_do(find, developers):
    log = flatout.import_history(find("kanban-stages.csv")).log
    fit = flatout.fit(log, {"In Development": developers})
    verdict = fit.what_if("In Development.servers=1", runs=10).verdict
    assert "the data cannot tell" in verdict
    assert "p85 lead time changes by 0% to +" in verdict


def test_a_head_count_can_be_set_aside(pure_delay):
    assert flatout.fit(pure_delay).people == {"review": 2}
    assert flatout.fit(pure_delay, {"review": None}).people == {"review": None}


@pytest.mark.parametrize("option", ["review.servers=3", "horizon=9w,review.servers@7d=3"])
def test_a_head_count_at_a_delay_is_refused(pure_delay, option):
    with pytest.raises(NoHeadCountError, match=r"fit again .* --people review=") as refusal:
        flatout.fit(pure_delay, {"review": None}).what_if(option)
    assert refusal.value.stage == "review"


@pytest.mark.parametrize(
    ("people", "setting"),
    [
        ({"review": None}, "review.servers=3"),
        ({"review": None}, "review.servers@7d=3"),
        ({}, "review delay.servers=3"),
    ],
)
def test_a_saved_fit_refuses_it_too_unless_told_that_the_time_is_work(pure_delay, people, setting):
    saved, station = parse_model(flatout.fit(pure_delay, people).text), setting.partition(".")[0]
    with pytest.raises(flatout.InputError, match=f"{station} is a delay"):
        flatout.load(saved, [setting])
    flatout.load(saved, [f"{station}.delay=false", setting])


def test_a_run_that_starts_on_a_thursday_gives_its_own_hours_and_dates():
    truth = flatout.load("office-hours", ["horizon=6w", "start=2027-01-07"])
    fitted = flatout.fit(flatout.run(truth)).model
    assert fitted.start == date(2027, 2, 18)
    assert fitted.stations[-1].hours == truth.stations[-1].hours
    assert fitted.stations[-1].servers == truth.stations[-1].servers


def test_fates_worked_by_hand():
    """Of four, one moves on after 1 and one is dropped after 2. Two have waited 50 and 60."""
    is_open, is_dropped = np.array([[0, 0, 1, 1], [0, 1, 0, 0]], dtype=bool)
    stays = Stays(np.array([1.0, 2, 50, 60]), is_open, is_dropped, np.ones(4))
    fresh = stays.fresh(1)
    assert fresh.abandoned_share == pytest.approx(0.75)
    assert set(fresh.moving.quantiles_us) == {1}
    assert np.mean(fresh.abandoned.quantiles_us == NEVER) == pytest.approx(2 / 3)
    assert stays.remaining(np.array([1.5])).abandoned_share == 1
    assert stays.remaining(np.array([0.25])).moving.mean_us == 0.75


def test_abandoned_work_stays_in_progress_and_open_tickets_keep_their_ages():
    log = teams.drifting(3, drift=0, per_day=6)
    fit, still_open = flatout.fit(log), log.tickets.open.sum()
    model = flatout.load(parse_model(fit.text), ["horizon=13w"])
    assert {kind.name: kind.share for kind in model.kinds}["abandoned"] == pytest.approx(
        0.3, abs=0.05
    )
    assert sum(model.initial.values()) == still_open
    tickets = flatout.run(model).tickets
    # Nearly all that are open have been so for months, and never finish.
    assert tickets.deployed[:still_open].mean() < 0.1
    assert tickets.open.sum() - still_open == pytest.approx(0.15 * 6 * 91, rel=0.35)
    assert model.start == date(2025, 3, 31)


@pytest.mark.slow
def test_stale_pull_requests_are_not_taken_for_the_queue():
    truth = teams.SHORT_OF_REVIEWERS["round the clock"].to_data()
    forgotten = {"name": "forgotten", "only": ["stale"], "servers": "unlimited", "time": "500d"}
    truth["stations"].insert(0, forgotten)
    truth["kinds"] = [{"name": "human", "share": 0.8}, {"name": "stale", "share": 0.2}]
    truth["arrivals"]["every"] = {"exponential": "108m"}
    today, then, predicted = teams.true_and_predicted(flatout.load(truth), seed=42)
    assert then < 0.6 * today
    assert predicted == pytest.approx(then, rel=0.2)


@pytest.mark.slow
@pytest.mark.parametrize("has_starts", [True, False])
@pytest.mark.parametrize("order", ["oldest", "newest"])
def test_the_order_of_a_queue_is_found(order, has_starts):
    truth = flatout.load(teams.SHORT_OF_REVIEWERS["round the clock"], [f"review.order={order}"])
    log = flatout.run(truth)
    review = flatout.fit(log if has_starts else teams.imported(log)).model.stations[-1]
    assert review.order == order
    assert review.time.mean_us == pytest.approx(4 * HOUR, rel=0.15)


@pytest.mark.slow
@pytest.mark.parametrize("with_runs", [True, False])
def test_a_kind_that_skips_review_takes_no_reviewers_time(with_runs):
    truth = teams.SHORT_OF_REVIEWERS["round the clock"].to_data()
    truth["kinds"] = [{"name": "human", "share": 0.5}, {"name": "dependency bot", "share": 0.5}]
    truth = flatout.load(truth, ["review.only=[human]", "arrivals.every.mean=68m"])
    fit = flatout.fit(teams.imported(flatout.run(truth), with_runs=with_runs))
    review = next(each for each in fit.model.stations if each.name == "review")
    assert review.only == ("human",)
    assert review.time.mean_us == pytest.approx(4 * HOUR, rel=0.15)


def test_what_the_source_cannot_show_is_said_again():
    journeys = [[(n, "review"), (n + 2, "deploy")] for n in range(30)]
    fit = flatout.fit(history(("review",), journeys, caveats={"capped": "Rows may be missing."}))
    assert fit.notes[0] == "Rows may be missing."
    assert "# Rows may be missing." in fit.text


def test_ci_is_fitted_only_to_the_period_that_its_runs_cover():
    fit = flatout.fit(teams.imported(flatout.run(teams.QUICK_CI), with_runs=0.2, opens_at="ci"))
    assert float(values(fit)["ci.rework.chance"][0]) == pytest.approx(0.3, abs=0.06)
    assert "runs cover only" in fit.notes[0]


def test_where_the_data_cannot_tell_the_what_if_is_a_range():
    model = flatout.load("factory", ["horizon=1d", "arrivals.every.mean=33m"])
    tickets = flatout.run(model).tickets
    spans = zip(tickets.arrived_us / HOUR, tickets.left_us / HOUR, tickets.deployed, strict=True)
    journeys = [[(a, "review"), *[(b, "deploy")] * bool(done)] for a, b, done in spans]
    fit = flatout.fit(history(("review",), journeys), {"review": 1})
    assert not fit.is_clear
    assert "cannot tell queueing from delay" in fit.text
    row = fit.what_if("review.servers=2").rows()[0]
    assert row["most_change"] - row["least_change"] > 0.2


def test_unfinished_visits_count(luck):
    lengths, watched = luck.exponential(10 * HOUR, 4000), luck.uniform(0, 25 * HOUR, 4000)
    found = lengths_of(np.minimum(lengths, watched), lengths > watched)
    assert lengths[lengths <= watched].mean() < 7 * HOUR
    assert found.mean_us == pytest.approx(10 * HOUR, rel=0.07)
    curve = stats.ecdf(
        stats.CensoredData.right_censored(np.minimum(lengths, watched), lengths > watched)
    )
    assert curve.cdf.evaluate(np.median(found.quantiles_us)) == pytest.approx(0.5, abs=0.002)


@pytest.mark.parametrize(
    ("minutes", "shape"),
    [
        (np.full(300, 10.0), Shape.FIXED),
        (stats.lognorm.ppf(SHARES, 0.5, scale=20), Shape.LOGNORMAL),
        (stats.expon.ppf(SHARES, scale=30), Shape.EXPONENTIAL),
        (np.repeat([5.0, 90.0], 150), Shape.EMPIRICAL),
        (np.append(np.zeros(298), [500, 900]), Shape.EMPIRICAL),
    ],
)
def test_the_data_chooses_the_shape_and_the_mean_is_kept(minutes, shape):
    time = lengths_of(minutes * MINUTE, np.zeros(300, dtype=bool)).time()
    assert time.shape is shape
    assert time.mean_us == pytest.approx(minutes.mean() * MINUTE, rel=0.02)


def test_moments_all_over_the_week_show_no_hours(luck):
    assert all(hours_of(luck.integers(0, 9 * WEEK, 40), 1) is None for _ in range(50))


def test_bare_dates_show_only_days():
    days = np.array([day for day in range(70) if day % 7 < 5])
    assert hours_of(days * DAY, DAY).texts == ("mon-fri 00:00-24:00",)


@pytest.mark.parametrize("order", ["oldest", "newest"])
def test_the_trace_queues_as_the_engine_does(order):
    desk = {"name": "desk", "servers": 3, "time": {"exponential": "25m"}, "order": order}
    model = {"horizon": "9d", "arrivals": {"every": {"exponential": "10m"}}, "stations": [desk]}
    log = flatout.run(flatout.load(model, ["arrivals.every@3d=30d"]))
    is_start, tickets = log.type == EventType.START, log.tickets
    begun_us = log.t_us[is_start][np.argsort(log.id[is_start])]
    ready, work = (
        np.tile(us * 1.0, (2, 1)) for us in (tickets.arrived_us, tickets.left_us - begun_us)
    )
    found = starts(ready, work, 3, newest_first=order == "newest")
    np.testing.assert_array_equal(found, [begun_us, begun_us])


def test_activities_in_no_fixed_order_are_simplified_and_keep_their_mean_lead_time(luck):
    names = ("cut", "weld", "paint", "pack")
    journeys = [
        [*((7 * n + hour, str(luck.choice(names))) for hour in range(6)), (7 * n + 6, "deploy")]
        for n in range(100)
    ]
    fit = flatout.fit(history(names, journeys))
    assert "no fixed order" in fit.notes[0]
    assert sum(each.time.mean_us for each in fit.model.stations) == pytest.approx(
        6 * HOUR, rel=0.02
    )


def test_names_stay_names_in_the_file():
    names = ("arrivals", "a: b # c", "x\u2028horizon: 1d")
    journeys = [
        [*((n + i / 4, name) for i, name in enumerate(names)), (n + 1, "deploy")] for n in range(30)
    ]
    fit = flatout.fit(history(names, journeys))
    assert parse_model(fit.text).station_names == ("arrivals stage", *names[1:])


@pytest.mark.parametrize(
    ("tickets", "people", "message"),
    [
        (19, {}, "19 finished tickets, and a fit needs at least 20"),
        (20, {"reveiw": 2}, "did you mean review"),
        (20, {"review": 0}, "give 1 to 10,000"),
    ],
)
def test_refusals(tickets, people, message):
    log = history(("review",), [[(n, "review"), (n + 2, "deploy")] for n in range(tickets)])
    with pytest.raises(flatout.InputError, match=message):
        flatout.fit(log, people)


@pytest.mark.slow
def test_any_run_with_enough_tickets_gives_a_model_that_runs():
    logs = (flatout.run(random_model(seed)) for seed in range(80))
    fits = [flatout.fit(log) for log in logs if log.tickets.deployed.sum() >= 20]
    assert len(fits) > 20
    assert all(len(flatout.run(parse_model(fit.text))) for fit in fits)


STEPS = st.lists(
    st.tuples(st.sampled_from([0, 1, 24, 500]), st.sampled_from("abc")), min_size=1, max_size=4
)


@settings(max_examples=15, derandomize=True, deadline=None)
@given(st.lists(st.tuples(STEPS, st.sampled_from(["deploy", "drop", None])), max_size=5), STEPS)
def test_so_does_any_odd_history(odd, usual):
    def journey(start, steps, end):
        hours = start + np.cumsum([0, *(hours for hours, _ in steps)])
        return list(zip(hours, [*(place for _, place in steps), *[end] * bool(end)], strict=False))

    kinds = [*odd, (usual, "deploy")]
    log = history(tuple("abc"), [journey(24 * n, *each) for n in range(32) for each in kinds])
    if log.metrics()["lead_time_mean_hours"] is None:
        with pytest.raises(flatout.InputError, match="no durations to fit"):
            flatout.fit(log)
    else:
        assert len(flatout.run(parse_model(flatout.fit(log, {usual[-1][1]: 2}).text)))
