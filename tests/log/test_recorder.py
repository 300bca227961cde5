"""Someone's own SimPy program as a log."""

import csv
import random
from enum import Enum

import numpy as np
import pytest
import simpy

import flatout
from flatout.engines import published
from flatout.log.check import check
from flatout.log.events import EVENT_NAMES
from flatout.log.schema_1 import params_of
from flatout.spec.durations import HOUR, MINUTE


def recorder(stations=("code", "review"), **options):
    env = simpy.Environment()
    return env, flatout.Recorder(env, stations=stations, **options)


def events(log):
    columns = (log.t_us // MINUTE, log.type, log.id, log.station, log.server)
    return [(t, EVENT_NAMES[event], *rest) for t, event, *rest in zip(*columns, strict=True)]


def worked():
    env, record = recorder()
    first, second = record.arrive(kind="feature", name="APP-1"), record.arrive(kind="bug")
    record.start(first)
    record.start(second)
    env.run(until=10)
    record.queue(first, "review")
    record.start(first, server=2)
    third = record.arrive()
    record.start(third)
    env.run(until=30)
    record.queue(first, "code")
    record.queue(second, "code")
    record.drop(second)
    record.deploy(third)
    env.run(until=60)
    return record.log()


def test_a_run_worked_by_hand():
    log = worked()
    assert events(log) == [
        (0, "arrive", 1, 0, -1),
        (0, "arrive", 2, 0, -1),
        (0, "start", 1, 0, 0),
        (0, "start", 2, 0, 1),
        (10, "queue", 1, 1, -1),
        (10, "start", 1, 1, 2),
        (10, "arrive", 3, 0, -1),
        (10, "start", 3, 0, 0),
        (30, "rework", 1, 0, -1),
        (30, "rework", 2, 0, -1),
        (30, "drop", 2, 0, -1),
        (30, "deploy", 3, -1, -1),
    ]
    assert (log.header.horizon_us, check(log)) == (HOUR, [])
    metrics = log.metrics()
    assert (metrics["deploys_per_day"], metrics["kinds.bug.dropped"]) == (24, 1)
    assert metrics["kinds.other.lead_time_mean_hours"] == pytest.approx(1 / 3)


def test_a_recording_is_saved_and_exported_like_any_log(tmp_path):
    log = worked()
    flatout.save_log(log, tmp_path / "log.json.gz")
    again = flatout.open_log(tmp_path / "log.json.gz")
    assert (again.hash, again.header, again.metrics()) == (log.hash, log.header, log.metrics())
    frame = again.to_frame()
    assert list(frame["name"]) == ["APP-1", "2", "3"]
    assert list(frame["kind"]) == ["feature", "bug", "other"]
    flatout.export(log, tmp_path / "events.csv")
    columns = next(csv.reader((tmp_path / "events.csv").read_text().splitlines()))
    assert [name for name in columns if "utc" in name] == [], "a simulation has no dates"


def test_a_recording_of_the_published_program_gives_that_engines_metrics():
    env, record = recorder(["code", "ci", "review"])
    for minutes, event, ticket in published.simulate(params_of(flatout.load()), 42):
        if minutes > env.now:
            env.run(until=minutes)
        if event == "arrive":
            assert record.arrive() == ticket
        elif event == "deploy":
            record.deploy(ticket)
        if station := {"ci_start": "ci", "ci_fail": "code", "ci_pass": "review"}.get(event):
            record.queue(ticket, station)
        if event.endswith("_start"):
            record.start(ticket)
    env.run(until=20_160)
    expected = flatout.run(engine="published", seed=42).metrics()
    assert record.log().metrics() == pytest.approx(expected)


def one_station(stations, servers, *, opens=0):
    env, record = recorder(stations)
    people, rng = simpy.Resource(env, servers), random.Random(1)

    def ticket():
        yield env.timeout(rng.uniform(0, 90))
        number = record.arrive()
        yield env.timeout(max(opens - env.now, 0))
        with people.request() as turn:
            yield turn
            record.start(number)
            yield env.timeout(10)
        record.deploy(number)

    for _ in range(20):
        env.process(ticket())
    env.run(until=200)
    return record.log().metrics()["work.utilization"]


def test_utilization_needs_a_count_that_was_given_or_that_the_queue_proves():
    assert one_station(["work"], 2) == pytest.approx(0.5)
    assert one_station(["work"], 20) is None
    assert one_station({"work": 20}, 20) == pytest.approx(0.05)
    assert one_station(["work"], 2, opens=50) is None


def test_a_program_that_runs_until_nothing_is_left_keeps_its_last_event():
    env = simpy.Environment(initial_time=1_700_000_000)
    record = flatout.Recorder(env, ["work"], unit="seconds")
    record.start(np.int64(record.arrive()))
    env.timeout(1800)
    env.run()
    record.deploy(1)
    assert check(record.log()) == []
    assert record.log().metrics()["lead_time_mean_hours"] == 0.5


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda r: r.start(1), r"start\(\) of ticket 1 \('APP-1'\) at 5m: .* being served at code"),
        (lambda r: r.start(2), r"start\(\) of ticket 2 .* no server of the 1 at code is free"),
        (lambda r: r.start(2, server=0), "ticket 2 .* still serving ticket 1"),
        (lambda r: r.start(2, server=1), "ticket 2 .* 1 is no server at code; give 0 to 0"),
        (lambda r: r.start(9), r"start\(\) of ticket 9 .* no such ticket"),
        (lambda r: r.drop("APP-1"), r"drop\(\) of ticket 'APP-1' .* no such ticket"),
        (lambda r: r.deploy(None), r"deploy\(\) .* no such ticket"),
        (lambda r: r.deploy(2), r"deploy\(\) of ticket 2 .* still waiting at code"),
        (lambda r: r.queue(3, "review"), r"queue\(\) of ticket 3 .* already dropped, at 0s"),
        (lambda r: r.queue(1, "reveiw"), r"queue\(\) of ticket 1 .* did you mean review"),
        (lambda r: r.interrupt(2), r"interrupt\(\) of ticket 2 .* no work to set aside"),
        (lambda r: r.start(2, pool="team"), "'team' is no pool that serves code"),
        (lambda r: r.arrive(size=float("nan")), "the size nan is not valid"),
        (lambda r: r.arrive(kind=["a"]), r"arrive\(\) of ticket 4 .* is not a name"),
        (lambda r: r.arrive(kind="new", station="qa"), "ticket 4 .* no station 'qa'"),
    ],
)
def test_a_misuse_names_the_ticket_and_the_call_and_records_nothing(misuse, message):
    env, record = recorder({"code": 1, "review": None})
    record.start(record.arrive(name="APP-1"))
    record.arrive()
    record.drop(record.arrive())
    env.run(until=5)
    before = record.log()
    with pytest.raises(flatout.InputError, match=message):
        misuse(record)
    assert (record.log().hash, record.log().header) == (before.hash, before.header)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"stations": []}, "1 to 64 different names"),
        ({"stations": "code"}, "1 to 64 different names"),
        ({"stations": ["a", "a"]}, "1 to 64 different names"),
        ({"stations": ["a\nb"]}, "is not a name"),
        ({"stations": {"a", "b"}}, "a set has no order"),
        ({"stations": {"a": 0}}, "0 servers at a"),
        ({"stations": {"a": "taem"}, "pools": {"team": 2}}, "did you mean team"),
        ({"stations": {"a": "team"}}, "give pools="),
        ({"pools": {"code": 2}}, "is a station too"),
        ({"pools": ["team"]}, "is not valid"),
        ({"hours": {"team": "mon-fri 09:00-17:00"}}, "is no pool, nor a station"),
        ({"hours": {"code": "9 to 5"}}, "hours of code.*not a span of hours"),
        ({"unit": "minute"}, "did you mean minutes"),
    ],
)
def test_a_bad_recorder_is_refused(options, message):
    with pytest.raises(flatout.InputError, match=message):
        recorder(**options)


def test_an_enum_of_texts_names_stations_and_kinds_by_its_values():
    names = Enum("Names", {"CODE": "code", "BUG": "bug"}, type=str)
    env, record = recorder([names.CODE])
    record.arrive(kind=names.BUG, station=names.CODE)
    env.run(until=1)
    assert (record.log().header.stations, record.log().header.kinds) == (("code",), ("bug",))


@pytest.mark.parametrize("source", [worked, worked(), None], ids=["function", "log", "none"])
def test_what_needs_a_model_says_so(source):
    with pytest.raises(flatout.InputError, match="is not a model; give an example's name"):
        flatout.theory(source)


def test_a_function_whose_logs_have_dates_takes_a_date_as_its_warm_up():
    def program(seed):
        return flatout.run("release-train", seed=seed)

    assert flatout.replicate(program, runs=2, warmup="2027-12-06").to_data()["warmup"] == "7d"


def test_a_log_needs_a_clock_that_has_moved_and_not_too_far():
    env, record = recorder(unit="days")
    with pytest.raises(flatout.InputError, match=r"after env\.run"):
        record.log()
    env.run(until=1)
    assert record.log().metrics()["arrived"] == 0
    env.run(until=20_160)
    with pytest.raises(flatout.InputError, match="35 years; check the unit"):
        record.arrive()


def test_an_interruption_and_a_size_worked_by_hand(tmp_path):
    env, record = recorder({"code": "team", "review": "team"}, pools={"team": 2})
    large, small = record.arrive(size=3), record.arrive(station="review")
    record.start(large, server=1)
    env.run(until=10)
    record.interrupt(large)
    record.start(small, server=1)
    env.run(until=15)
    record.deploy(small)
    record.start(large)
    env.run(until=30)
    record.deploy(large)
    env.run(until=60)
    log = record.log()
    assert [each for each in events(log) if each[2] == large] == [
        (0, "arrive", 1, 0, -1),
        (0, "start", 1, 0, 1),
        (10, "interrupt", 1, 0, -1),
        (15, "start", 1, 0, 1),
        (30, "deploy", 1, -1, -1),
    ]
    metrics = log.metrics()
    assert (metrics["work_per_day"], metrics["code.interruptions_per_day"]) == (4 * 24, 24)
    assert (metrics["pools.team.utilization"], metrics["code.wait_minutes"]) == (30 / 120, 5)
    flatout.save_log(log, tmp_path / "log.json")
    again = flatout.open_log(tmp_path / "log.json")
    assert (again.hash, again.header, again.metrics()) == (log.hash, log.header, metrics)
    assert check(again) == []


OFFICE = "mon-fri 09:00-17:00"


def one_persons_week(stations, **options):
    """Each day they code for 5 hours and review for 2, of 8. The work has waited since midnight."""
    env, record = recorder(stations, unit="hours", **options)
    for day in range(5):
        ticket = record.arrive()
        env.run(until=24 * day + 9)
        record.start(ticket)
        env.run(until=24 * day + 14)
        record.queue(ticket, "review")
        record.start(ticket)
        env.run(until=24 * day + 16)
        record.deploy(ticket)
        env.run(until=24 * day + 24)
    env.run(until=168)
    return {k: value for k, value in record.log().metrics().items() if "utilization" in k}


def test_shared_people_with_hours_have_their_true_utilization_or_none():
    shared, pools = {"code": "team", "review": "team"}, {"team": 1}
    assert one_persons_week(shared, pools=pools, hours={"team": OFFICE}) == {
        "code.utilization": 5 / 8,
        "review.utilization": 2 / 8,
        "pools.team.utilization": 7 / 8,
    }
    assert set(one_persons_week(shared, pools=pools).values()) == {None}
    assert set(one_persons_week({"code": 1, "review": 1}).values()) == {None}
    own = one_persons_week({"code": 1, "review": None}, hours={"code": OFFICE})
    assert own["code.utilization"] == 5 / 8


def test_hours_that_the_work_contradicts_give_no_utilization_but_running_late_does():
    def busy(hours):
        shared = {"code": "team", "review": "team"}
        return one_persons_week(shared, pools={"team": 1}, hours={"team": hours})

    assert set(busy("mon-fri 10:00-12:00").values()) == {None}
    assert busy("mon-fri 09:00-15:00")["pools.team.utilization"] == 1


@pytest.mark.parametrize("stations", [["code", "review"], {"code": 1, "review": 1}])
def test_a_station_that_is_full_only_with_anothers_people_has_no_utilization(stations):
    """One person, who is never idle, sets code aside for two reviews."""
    env, record = recorder(stations)
    record.start(work := record.arrive())
    env.run(until=20)
    record.interrupt(work)
    for review in [record.arrive(station="review") for _ in range(2)]:
        record.start(review)
        env.run(until=env.now + 5)
        record.deploy(review)
    record.start(work)
    env.run(until=60)
    metrics = record.log().metrics()
    assert (metrics["code.utilization"], metrics["review.utilization"]) == (None, None)


def test_one_person_cannot_work_at_two_stations_at_once():
    _, record = recorder({"code": "a", "review": ["a", "b"]}, pools={"a": 1, "b": 1})
    record.start(record.arrive())
    record.start(record.arrive(station="review"))
    with pytest.raises(flatout.InputError, match="no server of the 1 in a is free"):
        record.start(record.arrive(station="review"))
