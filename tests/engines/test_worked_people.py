"""Waiting for one's own person, and interruptions, worked by hand. Times are in minutes."""

from itertools import pairwise

import pytest

from flatout.log.events import EventType
from flatout.log.trace import trace_events
from flatout.spec.durations import MINUTE
from tests.engines.scenes import OFFICE, change, figures, on_the_clock, sharing, stocked
from tests.engines.worked import line, lines_of, written_out


def team(servers, **keys):
    return [{"name": "p", "servers": servers, **keys}]


def test_a_ticket_waits_for_its_person_while_another_passes_it(run):
    stations = sharing("a", "10m", "p"), ("ci", 9, "1m"), sharing("b", "5m", "p", same_as="a")
    changes = [change("12m", "a.time", "1m"), change("1m", "a.time", "30m")]
    log = run(stocked(3, *stations, pools=team(2), changes=changes))
    assert written_out(log)[5:] == lines_of("""
        10  queue 1 ci, queue 2 ci, start 1 ci 0, start 2 ci 1, start 3 a p:0
        11  queue 1 b, queue 2 b, start 2 b p:1
        16  deploy 2
        40  queue 3 ci, start 1 b p:0, start 3 ci 0
        41  queue 3 b
        45  deploy 1, start 3 b p:0
        50  deploy 3
    """)


def test_the_same_station_anyone_at_first_and_then_the_same_one(run):
    rework = {"chance": 1, "to": "a", "limit": 1}
    station = ("a", 2, "10m", {"same_as": "a", "rework": rework})
    log = run(stocked(3, station, horizon="21m"))
    assert written_out(log)[5:] == lines_of("""
        10  rework 1 a, rework 2 a, start 2 a 1, start 3 a 0
        20  drop 2 a, rework 3 a, start 1 a 0
    """)


def test_a_ticket_waits_for_a_person_who_is_off_duty(run):
    pools = [*team(1, hours=OFFICE), {"name": "q", "servers": 1}]
    stations = sharing("a", "8h", "p"), sharing("b", "1h", "q", "p", same_as="a")
    assert written_out(run(stocked(1, *stations, pools=pools, horizon="2d"))) == on_the_clock("""
        mon 00:00  arrive 1 a
        mon 09:00  start 1 a p:0
        mon 17:00  queue 1 b
        tue 09:00  start 1 b p:0
        tue 10:00  deploy 1
    """)


@pytest.mark.parametrize(("is_back", "then"), [(False, "start 2 b p:0"), (True, "start 2 b p:1")])
def test_once_its_person_has_left_anyone_will_do_unless_they_come_back(run, is_back, then):
    stations = sharing("a", "10m", "p"), sharing("b", "10m", "p", same_as="a")
    changes = [change("5m", "pools.p.servers", 1), *[change("20m", "pools.p.servers", 2)] * is_back]
    log = run(stocked(2, *stations, pools=team(2), changes=changes, horizon="21m"))
    assert written_out(log)[4:] == lines_of(f"""
        10  queue 1 b, queue 2 b, start 1 b p:0
        20  deploy 1, {then}
    """)


def called(*minutes, code=None, answer=None, people=1, tickets=1, **keys):
    """Half an hour of code, waiting at time 0, and a question of 5 minutes at each of `minutes`."""
    kinds = [{"name": "work", "every": "100d"}, {"name": "ask", "every": f"{minutes[0]}m"}]
    gaps = [*(b - a for a, b in pairwise(minutes)), 100_000]
    changes = [
        change(f"{at}m", "kinds.ask.every", f"{gap}m")
        for at, gap in zip(minutes, gaps, strict=True)
    ]
    calm = {"only": "work", "priority": 1, "interruptible": "2m"} | (code or {})
    stations = (
        sharing("code", calm.pop("time", "30m"), "p", **calm),
        sharing("answer", "5m", "p", only="ask", **(answer or {})),
    )
    keys = {"pools": team(people), "changes": changes + keys.pop("changes", [])} | keys
    return line(*stations, every=None, kinds=kinds, initial={"code": tickets}, **keys)


def test_an_interruption_costs_its_time_and_is_neither_rework_nor_a_new_visit(run):
    log = run(called(10, code={"cost": {"per_visit": 1}}))
    assert written_out(log) == lines_of("""
        0   arrive 1 code, start 1 code p:0
        10  interrupt 1 code, arrive 2 answer, start 2 answer p:0
        15  deploy 2, start 1 code p:0
        37  deploy 1
    """)
    expected = {"code.utilization": 32 / 60, "code.wait_minutes": 5, "code.cost": 1}
    expected |= {"code.interruptions_per_day": 24, "flow_efficiency": 37 / 42}
    assert figures(log, expected) == pytest.approx(expected)
    visit, ticket = log.table("visits").rows()[0], log.table("tickets").rows()[0]
    assert (visit["wait_minutes"], visit["service_minutes"], visit["interruptions"]) == (5, 32, 1)
    assert (ticket["reworks"], ticket["interruptions"]) == (0, 1)
    trace = list(trace_events(log))
    assert [e["ts"] / MINUTE for e in trace if e["name"] == "set aside"] == [10, 15]
    assert [e["dur"] / MINUTE for e in trace if e.get("args", {}).get("resumed")] == [22]


def test_work_that_ends_in_that_instant_is_not_interrupted(run):
    assert written_out(run(called(30)))[2:] == lines_of("""
        30  deploy 1, arrive 2 answer, start 2 answer p:0
        35  deploy 2
    """)


def test_a_second_interruption_while_picking_up_costs_as_much_again(run):
    assert written_out(run(called(10, 16)))[5:] == lines_of("""
        15  deploy 2, start 1 code p:0
        16  interrupt 1 code, arrive 3 answer, start 3 answer p:0
        21  deploy 3, start 1 code p:0
        44  deploy 1
    """)


def test_two_questions_in_a_row_are_one_interruption_and_zero_costs_nothing(run):
    assert written_out(run(called(10, 12, code={"interruptible": 0})))[5:] == lines_of("""
        12  arrive 3 answer
        15  deploy 2, start 3 answer p:0
        20  deploy 3, start 1 code p:0
        40  deploy 1
    """)


@pytest.mark.parametrize("keys", [{"people": 2}, {"answer": {"priority": 1}}])
def test_nobody_is_interrupted_beside_a_free_server_or_for_an_equal_priority(run, keys):
    assert EventType.INTERRUPT not in run(called(10, **keys)).type


def test_only_the_same_person_takes_it_up_and_does_so_before_new_work(run):
    log = run(called(28, people=2, tickets=4, horizon="38m"))
    assert written_out(log)[6:] == lines_of("""
        28  interrupt 1 code, arrive 5 answer, start 5 answer p:0
        30  deploy 2, start 3 code p:1
        33  deploy 5, start 1 code p:0
        37  deploy 1, start 4 code p:0
    """)


def test_a_batch_is_set_aside_whole_and_takes_no_new_member(run):
    log = run(called(10, code={"batch": {"size": 2}}, tickets=3, horizon="38m"))
    assert written_out(log)[5:] == lines_of("""
        10  interrupt 1 code, interrupt 2 code, arrive 4 answer, start 4 answer p:0
        15  deploy 4, start 1 code p:0, start 2 code p:0
        37  deploy 1, deploy 2, start 3 code p:0
    """)
    expected = {"code.interruptions_per_day": 1440 / 38, "code.batches_per_day": 2 * 1440 / 38}
    assert figures(log, expected) == pytest.approx(expected)


def test_work_paused_overnight_is_interrupted_in_the_morning(run):
    model = called(20 * 60, code={"time": "9h"}, pools=team(1, hours=OFFICE), horizon="2d")
    assert written_out(run(model))[1:] == on_the_clock("""
        mon 09:00  start 1 code p:0
        mon 20:00  arrive 2 answer
        tue 09:00  interrupt 1 code, start 2 answer p:0
        tue 09:05  deploy 2, start 1 code p:0
        tue 10:07  deploy 1
    """)


def test_work_set_aside_at_closing_time_waits_for_the_morning_and_has_no_patience(run):
    code = {"time": "9h", "patience": "10h"}
    model = called(16 * 60 + 55, code=code, pools=team(1, hours=OFFICE), horizon="2d")
    assert written_out(run(model))[2:] == on_the_clock("""
        mon 16:55  interrupt 1 code, arrive 2 answer, start 2 answer p:0
        mon 17:00  deploy 2
        tue 09:00  start 1 code p:0
        tue 10:07  deploy 1
    """)


def test_one_who_has_left_finishes_what_they_set_aside_undisturbed(run):
    log = run(called(10, 20, changes=[change("12m", "pools.p.servers", 0)]))
    assert written_out(log)[5:] == lines_of("""
        15  deploy 2, start 1 code p:0
        20  arrive 3 answer
        37  deploy 1
    """)


def test_a_ticket_interrupts_its_own_person_though_another_is_free(run):
    stations = (
        sharing("code", "10m", "p", priority=1, interruptible="0"),
        ("ci", 9, "4m"),
        sharing("fix", "1m", "p", same_as="code"),
    )
    changes = [change("12m", "pools.p.servers", 2)]
    log = run(stocked(2, *stations, pools=team(1), changes=changes, horizon="16m"))
    assert written_out(log)[6:] == lines_of("""
        14  queue 1 fix, interrupt 2 code, start 1 fix p:0
        15  deploy 1, start 2 code p:0
    """)


def test_interrupting_work_can_be_interrupted_and_both_are_taken_up_in_order(run):
    kinds = [{"name": n, "every": every} for n, every in [("x", "9d"), ("y", "20m"), ("z", "22m")]]
    stations = (
        sharing("low", "25m", "p", only="x", priority=2, interruptible="1m"),
        sharing("mid", "5m", "p", only="y", priority=1, interruptible="1m"),
        sharing("top", "3m", "p", only="z"),
    )
    keys = {"pools": team(1), "initial": {"low": 1}, "horizon": "39m"}
    assert written_out(run(line(*stations, every=None, kinds=kinds, **keys)))[2:] == lines_of("""
        20  interrupt 1 low, arrive 2 mid, start 2 mid p:0
        22  interrupt 2 mid, arrive 3 top, start 3 top p:0
        25  deploy 3, start 2 mid p:0
        29  deploy 2, start 1 low p:0
        35  deploy 1
    """)


def test_one_let_in_as_another_gives_up_interrupts_a_microsecond_later(run):
    model = called(5, code={"patience": "10m"}, tickets=2, wip_limit=2)
    log = run(model)
    assert log.t_us[log.type == EventType.ADMIT].tolist() == [10 * MINUTE]
    assert log.t_us[log.type == EventType.INTERRUPT].tolist() == [10 * MINUTE + 1]
