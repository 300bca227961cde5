"""Supplies, sizes and people: their settings, and what is refused."""

import pickle

import pytest

import flatout
from flatout.spec.traffic import demand_per_us, traffic
from tests.engines.worked import line

TEAM = flatout.load("agent-team")


@pytest.mark.parametrize(
    ("settings", "size"),
    [
        (["size=0.25"], 0.25),
        (["size.p90=4"], {"lognormal": {"median": 2, "p90": 4}}),
        (["size={uniform: [1, 2]}", "size.mean=3"], {"uniform": [2, 4]}),
        (["size.triangular=[0, 1, 2]", "size.high=2.5"], {"triangular": [0, 1, 2.5]}),
        (["size=2", "size.mean=3"], 3),
        (["size={empirical: ['1.5', 2]}"], {"empirical": [1.5, 2]}),
    ],
)
def test_a_size_is_set_as_a_time_is_and_is_kept_whole(settings, size):
    model = flatout.load(TEAM, [f"kinds.agent.{setting}" for setting in settings])
    assert model.to_data()["kinds"][1]["size"] == size
    assert flatout.load(model.to_data()) == pickle.loads(pickle.dumps(model)) == model != TEAM


def test_sizes_with_one_mean_and_different_spreads_differ():
    sizes = ("2", "{uniform: [1, 3]}", "{uniform: [0, 4]}")
    one, two, three = (flatout.load(TEAM, [f"kinds.agent.size={size}"]) for size in sizes)
    assert one != two != three != one
    assert {float(model.kinds[1].size) for model in (one, two, three)} == {2}


@pytest.mark.parametrize(
    "setting",
    [
        "kinds.agent.at_once@30d=45",
        "kinds.agent.max_size@30d=2",
        "kinds.agent.size.median@30d=1",
        "kinds.agent.until=none",
        "review.rework.per_deploy@30d=2%",
        "review.same_as=none",
        "review.sized=true",
        "code.interruptible=0",
        "code.interruptible=none",
    ],
)
def test_each_value_has_a_setting_that_changes_the_run(setting):
    assert flatout.run(flatout.load(TEAM, [setting])).hash != flatout.run(TEAM).hash


@pytest.mark.parametrize(
    ("setting", "words"),
    [
        ("kinds.feature.at_once=3", "remove either every or at_once"),
        ("kinds.agent.at_once=-1", "a whole number from 0"),
        ("kinds.agent.at_once@7d=none", "give 0 to stop them"),
        ("kinds.feature.until=ci", "give the kind an at_once"),
        ("kinds.agent.until=reveiw", "did you mean review"),
        ("kinds.agent.until=generate", "each would bring the next in no time"),
        ("kinds.agent.size=0", "a number above 0"),
        ("kinds.agent.size={exponential: 5m}", "give a number"),
        ("kinds.agent.size={uniform: [0, 0]}", "always 0"),
        ("kinds.agent.size={uniform: [3, 1]}", "from small to large"),
        ("kinds.agent.size.mode=1", "this size has no 'mode'"),
        ("kinds.agent.max_size=0", "a size from"),
        ("kinds.feature.max_size@7d=1", "no drawn size or max_size; give it one from the start"),
        ("steer.rework.per_deploy@7d=1%", "no per_deploy"),
        ("review.sized=11", "a power from 0 to 10"),
        ("review.same_as=ci", "nobody works at both ci and review"),
        ("code.interruptible=10", "has no unit"),
        ("code.interruptible@7d=1m", "cannot change during a run"),
        ("pools.team.cost.per_visit=1", "a visit is to a station"),
    ],
)
def test_a_wrong_value_is_refused_with_its_cause(setting, words):
    with pytest.raises(flatout.InputError, match=words):
        flatout.load(TEAM, [setting])


BACKLOG = {"arrivals": {"backlog": True}, "wip_limit": 3}
SUPPLY = {"arrivals": {}, "kinds": [{"name": "x", "at_once": 3}]}
IMPATIENT = {"patience": 0}


@pytest.mark.parametrize(
    ("station", "keys", "cause"),
    [
        (("a", 2, "1h", IMPATIENT), BACKLOG, "a.patience: .* the backlog brings another"),
        (("a", 2, "1h", IMPATIENT), SUPPLY, "a.patience: .* kinds.x.at_once brings another"),
        (("a", 3, "1h", IMPATIENT | {"hours": "mon 00:00-17:00"}), BACKLOG, "a.patience"),
        (("a", 3, "1h", IMPATIENT), BACKLOG | {"changes": [{"at": "7d", "set": {"wip_limit": 4}}]},
         "from 7d on, a.patience"),
        (("a", 1, 0), BACKLOG, "a.time: a ticket takes no time"),
        (("a", 1, 0), SUPPLY, "a.time: a ticket takes no time"),
        (("a", 1, 0, {"rework": {"chance": 1, "to": "a"}}), {}, "a.rework: every ticket is sent"),
    ],
)  # fmt: skip
def test_a_model_that_would_loop_in_no_time_is_refused_with_its_real_cause(station, keys, cause):
    model = line(station, horizon="14d") | keys
    for ask in (flatout.run, flatout.replicate):
        with pytest.raises(flatout.InputError, match=f"{cause}.* would loop in no time"):
            ask(model)


def test_a_supply_of_tiny_tickets_is_not_told_to_lengthen_a_gap_that_it_lacks():
    kinds = [{"name": "x", "at_once": 2, "size": 1e-6}]
    model = line(("a", 2, "10m", {"sized": True}), horizon="14d", every=None, kinds=kinds)
    with pytest.raises(flatout.InputError, match="brings another, so check the times and sizes"):
        flatout.run(model)


@pytest.mark.parametrize(
    "model",
    [
        line(("a", 3, "1h", IMPATIENT), horizon="14d") | BACKLOG,
        line(("a", 3, "1h"), ("b", 1, "1h", IMPATIENT), horizon="14d") | SUPPLY,
        line(("a", 1, "1h", IMPATIENT), horizon="14d"),
        line(("a", 1, 0, {"rework": {"chance": 0.9, "to": "a"}}), horizon="14d"),
    ],
)
def test_a_model_that_only_looks_like_one_runs(model):
    assert flatout.run(model).metrics()["deployed"] > 100


def test_the_traffic_equations_count_pieces_powers_and_sized_rework():
    station = ("a", 1, "1m", {"sized": 2, "rework": {"chance": 0.5, "to": "a", "sized": True}})
    kinds = [{"name": "x", "share": 1, "size": 6, "max_size": 2}]
    model = flatout.load(line(station, kinds=kinds))
    assert demand_per_us(model) * 600e6 == pytest.approx(3)
    assert traffic(model).work_us == pytest.approx([4 * 2**2 * 60e6])


def test_theory_keeps_the_load_of_drawn_sizes_but_not_the_wait():
    kinds = [{"name": "x", "share": 1, "size": {"uniform": [1, 3]}}]
    [found] = flatout.theory(line(("a", 1, "3m", {"sized": True}), kinds=kinds)).stations
    assert (found.load, found.wait_minutes) == (pytest.approx(0.6), None)
