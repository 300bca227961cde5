"""Endless supplies, sizes, conflicts and prices, worked by hand. Times are in minutes."""

import pytest

from flatout.engines.draws import Stream, stream_key
from flatout.log.supply import under_way_until
from flatout.spec.durations import MINUTE
from tests.engines.scenes import change, figures, stocked
from tests.engines.worked import line, lines_of, written_out


def supplied(*stations, kind, **keys):
    return line(*stations, every=None, kinds=[{"name": "agent", **kind}], **keys)


def seed_with_draws(label, low, high, *tickets):
    """The first seed in which each of these tickets' first draws lies between the two."""
    streams = (Stream(seed, stream_key(*label.split(":"))) for seed in range(100_000))
    draws = ([stream.uniform(ticket) for ticket in tickets] for stream in streams)
    return next(seed for seed, own in enumerate(draws) if low < min(own) and max(own) < high)


def test_a_supply_brings_the_next_in_the_instant_that_one_deploys(run):
    log = run(supplied(("a", 1, "10m"), kind={"at_once": 2}, horizon="21m"))
    assert written_out(log) == lines_of("""
        0   arrive 1 a, arrive 2 a, start 1 a 0
        10  deploy 1, arrive 3 a, start 2 a 0
        20  deploy 2, arrive 4 a, start 3 a 0
    """)


def test_with_until_the_next_comes_once_and_rework_does_not_take_it_back(run):
    stations = ("a", 2, "10m"), ("b", 1, "3m", {"rework": {"chance": 1, "to": "a", "limit": 1}})
    log = run(supplied(*stations, kind={"at_once": 1, "until": "b"}, horizon="27m"))
    assert written_out(log) == lines_of("""
        0   arrive 1 a, start 1 a 0
        10  queue 1 b, arrive 2 a, start 1 b 0, start 2 a 0
        13  rework 1 a, start 1 a 1
        20  queue 2 b, arrive 3 a, start 2 b 0, start 3 a 0
        23  queue 1 b, rework 2 a, start 1 b 0, start 2 a 1
        26  drop 1 b
    """)
    assert (under_way_until(log) / MINUTE).tolist() == [10, 20, 27]


def test_passing_the_until_station_by_counts_as_reaching_it(run):
    stations = ("a", 1, "10m"), ("b", 1, "1m", {"aside": True}), ("c", 1, "1h")
    log = run(supplied(*stations, kind={"at_once": 1, "until": "b"}, horizon="11m"))
    assert written_out(log)[2:] == lines_of("10 queue 1 c, arrive 2 a, start 1 c 0, start 2 a 0")


def test_a_lower_at_once_expels_nobody_and_a_higher_one_acts_at_once(run):
    changes = [change("5m", "kinds.agent.at_once", 1), change("35m", "kinds.agent.at_once", 2)]
    log = run(supplied(("a", 1, "10m"), kind={"at_once": 3}, changes=changes, horizon="36m"))
    assert written_out(log) == lines_of("""
        0   arrive 1 a, arrive 2 a, arrive 3 a, start 1 a 0
        10  deploy 1, start 2 a 0
        20  deploy 2, start 3 a 0
        30  deploy 3, arrive 4 a, start 4 a 0
        35  arrive 5 a
    """)


def test_beside_a_wip_limit_an_agent_stalls_at_the_door(run):
    log = run(supplied(("a", 2, "10m"), kind={"at_once": 2}, wip_limit=1, horizon="11m"))
    assert written_out(log) == lines_of("""
        0   arrive 1 a, arrive 2 a, hold 2, start 1 a 0
        10  deploy 1, arrive 3 a, admit 2 a, hold 3, start 2 a 0
    """)


def test_one_who_gives_up_is_replaced_in_that_instant(run):
    log = run(supplied(("a", 1, "1h", {"patience": "7m"}), kind={"at_once": 2}, horizon="15m"))
    assert written_out(log)[3:] == lines_of("7 drop 2 a, arrive 3 a\n 14 drop 3 a, arrive 4 a")


def test_initial_tickets_are_no_part_of_the_supply_and_are_not_split(run):
    kind = {"at_once": 1, "size": 4, "max_size": 2}
    log = run(supplied(("a", 1, "10m"), kind=kind, initial={"a": 1}, horizon="21m"))
    assert written_out(log) == lines_of("""
        0   arrive 1 a size=4, arrive 2 a size=2, start 1 a 0
        10  deploy 1, start 2 a 0
        20  deploy 2, arrive 3 a size=2, start 3 a 0
    """)


@pytest.mark.parametrize(
    ("size", "cap", "pieces"), [(5, 2, 3), (4, 2, 2), (2.1, 0.7, 3), (1, 2, 1)]
)
def test_a_large_ticket_arrives_as_the_fewest_equal_pieces_that_fit(run, size, cap, pieces):
    kinds = [{"name": "x", "share": 1, "size": size, "max_size": cap}]
    log = run(line(("a", "unlimited", "1m", {"sized": True}), kinds=kinds, horizon="19m"))
    assert log.tickets.size.tolist() == [size / pieces] * pieces
    assert log.tickets.arrived_us.tolist() == [10 * MINUTE] * pieces
    assert log.tickets.left_us.tolist() == [round((10 + size / pieces) * MINUTE)] * pieces
    assert log.metrics()["kinds.x.work_per_day"] == pytest.approx(size * 24 * 60 / 19)


@pytest.mark.parametrize("source", ["supply", "backlog"])
def test_the_pieces_of_an_endless_source_take_their_turns_whatever_the_cap_becomes(run, source):
    keys = {"changes": [change("1m", "kinds.agent.max_size", 9)], "horizon": "31m"}
    model = supplied(("a", 5, "10m"), kind={"at_once": 1, "size": 6, "max_size": 2}, **keys)
    if source == "backlog":
        model["kinds"][0] |= {"at_once": None, "share": 1}
        model |= {"arrivals": {"backlog": True}, "wip_limit": 1}
    assert written_out(run(model)) == lines_of("""
        0   arrive 1 a size=2, start 1 a 0
        10  deploy 1, arrive 2 a size=2, start 2 a 0
        20  deploy 2, arrive 3 a size=2, start 3 a 0
        30  deploy 3, arrive 4 a size=6, start 4 a 0
    """)


def test_each_piece_has_luck_of_its_own_and_the_first_has_the_wholes(run):
    def times(**cap):
        kinds = [{"name": "x", "share": 1, "size": 3, **cap}]
        model = line(("a", "unlimited", {"uniform": ["1m", "2m"]}), kinds=kinds, horizon="19m")
        return run(model).tickets.left_us.tolist()

    assert len(set(times(max_size=1))) == 3
    assert times(max_size=1)[:1] == times()


def test_a_drawn_size_is_its_quantile_in_whole_millionths(run):
    kinds = [{"name": "x", "share": 1, "size": {"uniform": [1, 3]}}]
    log = run(line(("a", 1, "1m"), kinds=kinds), 5)
    draws = Stream(5, stream_key("size"))
    sizes = [round(1 + 2 * draws.uniform(ticket), 6) for ticket in range(1, 6)]
    assert log.tickets.size.tolist() == sizes
    assert log.metrics()["work_per_day"] == pytest.approx(24 * sum(sizes))


@pytest.mark.parametrize(("power", "minutes"), [(True, 4), (2, 16), (0.5, 2), (0, 1)])
def test_time_grows_as_size_to_a_power_and_a_visit_costs_its_size(run, power, minutes):
    station = ("a", 1, "1m", {"sized": power, "cost": {"per_visit": 3, "per_busy_hour": 60}})
    log = run(stocked(1, station, kinds=[{"name": "x", "share": 1, "size": 4}]))
    assert log.tickets.left_us.tolist() == [minutes * MINUTE]
    cost = minutes + (12 if power else 3)
    assert figures(log, ["a.cost", "cost"]) == pytest.approx({"a.cost": cost, "cost": cost})


@pytest.mark.parametrize(("low", "high", "befalls"), [(0.7, 0.75, True), (0.75, 0.8, False)])
def test_a_half_at_size_one_is_three_quarters_at_size_two(run, low, high, befalls):
    defects = {"chance": 0.5, "sized": True, "kind": "x", "after": "1d"}
    kinds = [{"name": "x", "share": 1, "size": 2, "defects": defects}]
    log = run(stocked(1, ("a", 1, "1m"), kinds=kinds), seed_with_draws("defect:", low, high, 1))
    assert log.brings_defect.any() == befalls
    station = ("a", 1, "1m", {"rework": {"chance": 0.5, "sized": True, "to": "a"}})
    log = run(stocked(1, station, kinds=kinds), seed_with_draws("rework:a", low, high, 1))
    assert written_out(log)[2].startswith("1 rework") == befalls


def test_work_goes_stale_with_each_deploy_until_it_has_been_back(run):
    stations = (
        ("a", 2, "1m"),
        ("b", 1, "10m", {"rework": {"chance": 0, "to": "a", "per_deploy": 1}}),
    )
    assert written_out(run(stocked(2, *stations)))[4:] == lines_of("""
        1   queue 1 b, queue 2 b, start 1 b 0
        11  deploy 1, start 2 b 0
        21  rework 2 a conflict=true, start 2 a 0
        22  queue 2 b, start 2 b 0
        32  deploy 2
    """)


def test_a_deploy_in_the_instant_that_a_visit_ends_does_not_count(run):
    station = ("a", 2, "10m", {"rework": {"chance": 0, "to": "a", "per_deploy": 1}})
    assert written_out(run(stocked(2, station)))[4:] == lines_of("10 deploy 1, deploy 2")


@pytest.mark.parametrize(
    ("low", "high", "event"),
    [(0.15, 0.2, "rework 3 b"), (0.75, 0.8, "rework 3 b conflict=true"), (0.8, 0.85, "deploy 3")],
)
def test_after_two_deploys_at_a_half_each_a_chance_of_a_fifth_is_four_fifths(run, low, high, event):
    rework = {"chance": 0.2, "to": "b", "per_deploy": 0.5}
    stations = ("a", 2, "1m"), ("b", 1, "10m", {"rework": rework, "aside": True})
    model = line(*stations, every="1d", initial={"a": 2, "b": 1}, horizon="11m")
    log = run(model, seed_with_draws("rework:b", low, high, 3))
    assert written_out(log)[8] == f"10 {event}"


def test_a_kind_that_passes_the_target_by_is_refreshed_where_it_does_go_back(run):
    rework = {"chance": 0, "to": "code", "per_deploy": 1}
    stations = ("code", 1, "1m", {"aside": True, "only": "human"}), ("a", 2, "1m")
    kinds = [{"name": "agent", "share": 1}, {"name": "human", "share": 0}]
    model = line(*stations, ("b", 1, "10m", {"rework": rework}), kinds=kinds, every="1d")
    log = run(model | {"initial": {"a": 2}})
    assert written_out(log)[9::4] == lines_of("21 rework 2 a conflict=true\n 32 deploy 2")
