"""Verdicts that would be easy to get wrong, each on a model whose answer is plain."""

import pytest

import flatout
from flatout.experiments.levers.crews import crews_of
from flatout.experiments.levers.inputs import with_texts
from flatout.experiments.levers.overrides import held
from flatout.log.claims import Says
from flatout.log.metric_table import describe
from flatout.spec.traffic import final_era

LEAD_TIME = "lead_time_p85_hours"
OFFICE = ["mon-fri 09:00-17:00"]


def desk(time, every="1h", servers=1, **more):
    station = {"name": "desk", "servers": servers, "role": "clerk", "time": time}
    return {"horizon": "20d", "arrivals": {"every": every}, "stations": [station]} | more


def two_lanes(quick_share):
    """Each kind has its own station, so that its lead time is that station's time."""
    stations = [
        {"name": name, "only": [name], "servers": "unlimited", "time": time}
        for name, time in (("quick", "1h"), ("slow", "10h"))
    ]
    kinds = [{"name": "quick", "share": quick_share}, {"name": "slow", "share": 1 - quick_share}]
    return {"horizon": "20d", "arrivals": {"every": "1h"}, "kinds": kinds, "stations": stations}


def test_a_whole_part_holds_too():
    model = flatout.load("factory", ["ci.rework.chance@3d=0.5", "arrivals.every.mean@3d=5m"])
    settings = {"ci.rework": "{chance: 0.1, to: ci}", "arrivals": "{every: 1h}"}
    last = final_era(with_texts(model, held(model, settings)))
    assert (last.stations[1].rework.chance, last.arrivals.every.to_data()) == (0.1, "1h")


def test_repairs_that_no_longer_arise_are_not_hidden_work_but_lost_demand_is():
    defects = {"chance": 0.3, "kind": "fix", "after": "1h"}
    kinds = [{"name": "new", "share": 1, "defects": defects}, {"name": "fix", "share": 0}]
    model = desk({"exponential": "35m"}, {"exponential": "1h"}, kinds=kinds)
    options = ["Sound: kinds.new.defects.chance=0", "Less: arrivals.every.mean=80m"]
    found = flatout.compare(model, options, runs=10)
    assert [option.hides_work for option in found.options] == [False, True]
    assert found.best.name == "Sound"


def test_just_past_capacity_the_hire_that_ends_the_overload_is_the_advice():
    model = desk({"exponential": "605m"}, {"exponential": "1h"}, servers=10)
    found = flatout.compare(model, ["Hire: desk.servers=11", "wip_limit=5000"], runs=10)
    assert found.verdict.startswith("Hire helps most: the backlog stops growing")
    hire = next(c for c in flatout.advise(model, runs=10).changes if c.move.key == "desk.servers")
    assert hire.judgement == "worth it"


def test_a_rival_that_also_ends_the_overload_is_told_apart_by_its_wait():
    model = desk("70m", {"exponential": "1h"})
    found = flatout.compare(model, ["Quicker: desk.time=50m", "Hire: desk.servers=2"], runs=10)
    assert found.best.name == "Hire"
    assert "The backlog stops growing with Quicker too, but p85 lead time is then" in found.verdict


def test_advice_does_not_point_to_skipping_work_above_a_sound_change():
    advice = flatout.advise(flatout.load("shared-engineers", ["horizon=35d"]), runs=6)
    skipping = next(each for each in advice.changes if "agent tickets skip" in each.move.label)
    assert skipping.gain > advice.best.gain
    assert "skip" not in advice.verdict


def test_ends_that_are_far_apart_each_keep_a_unit_that_suits_them():
    assert describe(LEAD_TIME).phrases(240, 3) == ["10.0 d", "3.0 h"]
    assert describe(LEAD_TIME).phrases(240, 48) == ["10.0 d", "2.0 d"]


def test_a_p85_that_falls_while_every_kinds_rises_is_no_help():
    worse = "Mix: kinds.quick.share=0.95,kinds.slow.share=0.05,quick.time=2h,slow.time=12h"
    found = flatout.compare(two_lanes(0.5), [worse, "slow.time=11h"], runs=4)
    assert found.options[0].judged[LEAD_TIME].finding == "better"
    assert found.best is None
    assert "Mix only changes the mix of kinds" in found.verdict
    each = "rises from 1.0 h to 2.0 h for quick and rises from 10.0 h to 12.0 h for slow"
    assert each in found.options[0].verdict


def test_a_gain_for_one_kind_is_told_of_though_the_p85_of_all_stays_level():
    found = flatout.compare(two_lanes(0.5), ["Quicker: quick.time=30m", "slow.time=11h"], runs=4)
    assert "With Quicker, though, p85 lead time of quick falls by 30.0 min" in found.verdict
    curve = flatout.sweep(two_lanes(0.5), ["quick.time.mean=1h,3h"], metric=LEAD_TIME, runs=2)
    assert "rises from 1.0 h to 3.0 h for quick and stays near 10.0 h for slow" in curve.verdict
    assert curve.rows()[1][f"kinds.quick.{LEAD_TIME}"] == 3


def test_a_line_that_keeps_up_has_no_bottleneck_and_the_gain_stops():
    found = flatout.sweep(desk("150m"), ["desk.servers=1..6"], runs=2)
    assert [row["bottleneck"] for row in found.rows()] == ["desk"] * 2 + [None] * 4
    assert "The gain stops at 3: past that, the line already ships all the work" in found.verdict
    assert "desk.servers" not in found.verdict


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ([], "the bottleneck is review"),
        (["review.servers=3"], "the line already ships all the work that arrives"),
    ],
)
def test_a_control_that_has_no_effect_says_why(settings, reason):
    model = flatout.load("factory", settings)
    assert f"because {reason}." in flatout.sweep(model, ["code.servers=6,48"], runs=4).verdict
    busy = flatout.load(model, ["code.servers=6"])
    assert f"because {reason}." in flatout.compare(busy, ["code.servers=48"], runs=8).verdict


def test_people_who_are_half_idle_behind_a_wip_limit_are_no_bottleneck():
    model = desk("3h", servers=4, wip_limit=2)
    rows = flatout.sweep(model, ["desk.servers=4,5"], runs=2).rows()
    assert [row["bottleneck"] for row in rows] == ["wip_limit"] * 2


def test_a_saving_is_shown_as_a_fall():
    advice = flatout.advise(desk("30m"), runs=2)
    table = advice.tables()[0]
    assert (table.heads[1], table.rows[0][1]) == ("Change in p85 lead time", "−6.0 min")


def test_changes_that_add_hours_rank_by_what_they_gain_for_them_and_say_their_price():
    # Both ship in step with their hours, but the hire finds work for only half of them.
    model = flatout.load(desk("1h", "168m"), {"desk.hours": OFFICE, "horizon": "70d"})
    advice = flatout.advise(model, runs=2)
    paid = [each for each in advice.changes if each.option.extra_hours]
    assert [each.row()["extra_hours_per_week"] for each in paid] == [10, 40]
    assert paid[0].gain < paid[1].gain
    assert "one more clerk, for 40 more hours of people's time a week" in advice.verdict


def test_an_agent_is_no_head():
    assert [crew.are_people for crew in crews_of(flatout.load("flaky-ci"))] == [False, False, True]
    found = flatout.advise("factory", "50 deploys a day", runs=4)
    assert (found.best.servers["review"], found.best.cost) == (2, 2)
    agents = flatout.compare("factory", ["code.servers=9"], runs=2)
    assert agents.options[0].extra_hours == 0


def test_the_staffing_spends_agents_to_save_a_person():
    stations = [
        {"name": "code", "servers": 1, "role": "agent", "time": {"exponential": "2h"}},
        {"name": "review", "servers": 1, "role": "reviewer", "time": {"exponential": "30m"}},
    ]
    model = {"horizon": "30d", "arrivals": {"every": {"exponential": "1h"}}, "stations": stations}
    found = flatout.advise(model, "85% within 330m", runs=20)
    assert found.best.servers["review"] == 1
    assert found.claims()[0].says is Says.MEETS
