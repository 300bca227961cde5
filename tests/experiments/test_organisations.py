"""Studies of models with pools, roles, trains, kinds and defects."""

from itertools import product

import pytest

import flatout
from flatout.experiments.levers.inputs import inputs_of, with_texts
from flatout.experiments.levers.moves import moves_of
from flatout.experiments.runs.trials import Simulator
from flatout.experiments.targets import Target
from flatout.spec.random_models import random_model

OFFICE = "mon-fri 09:00-17:00"
TEAM = {
    "horizon": "14d",
    "arrivals": {"every": {"exponential": "3h"}},
    "kinds": [
        {"name": "feature", "share": 1, "defects": {"chance": 0.1, "kind": "fix", "after": "1d"}},
        {"name": "fix", "share": 0},
    ],
    "pools": [{"name": "berlin", "servers": 3, "role": "engineer", "hours": [OFFICE]}],
    "stations": [
        {"name": "code", "pools": ["berlin"], "time": {"exponential": "90m"}},
        {"name": "ci", "servers": 2, "role": "runner", "time": "10m"},
        {
            "name": "review",
            "pools": ["berlin"],
            "time": {"exponential": "45m"},
            "by_kind": {"fix": {"time": "10m"}},
            "order": "newest",
        },
        {
            "name": "ship",
            "servers": 1,
            "time": "5m",
            "departs": ["mon-thu 10:00"],
            "hours": [OFFICE],
        },
    ],
}


def test_the_changes_tried_come_from_the_models_keys():
    moves = {move.label: move.settings for move in moves_of(flatout.load(TEAM))}
    assert moves["one more engineer"] == {"pools.berlin.servers": "4"}
    assert moves["one more runner"] == {"ci.servers": "3"}
    assert moves["20% less time at review"] == {
        "review.time.mean": "36m",
        "review.by_kind.fix.time.mean": "8m",
    }
    assert moves["helping at code first"] == {"code.priority": "-1"}
    assert moves["oldest first at review"] == {"review.order": "oldest"}
    assert moves["one more departure at ship (mon-thu 16:00)"] == {
        "ship.departs": "mon-thu 10:00; mon-thu 16:00"
    }
    assert moves["one more server at ship for the same departures"] == {"ship.servers": "2"}
    assert "one more departure at ship (fri 16:00)" in moves
    assert moves["letting feature tickets skip review"] == {"review.only": '["fix"]'}
    assert "half the defects in feature tickets" in moves
    assert [label for label in moves if "hours" in label] == [
        "two more hours a day for the engineers"
    ]


@pytest.mark.parametrize("seed", range(40))
def test_every_change_tried_gives_another_model_that_loads(seed):
    model = random_model(seed)
    moves = moves_of(model)
    assert len({move.label for move in moves}) == len(moves)
    for move in moves:
        assert with_texts(model, move.settings).stations, move.label


def test_advice_hires_into_a_pool_and_ranks_a_shortcut_below_it():
    advice = flatout.advise(flatout.load(TEAM, ["pools.berlin.servers=2"]), runs=20)
    hire = next(c for c in advice.changes if c.move.label == "one more engineer")
    assert (hire.judgement, advice.comparison.goal) == ("worth it", "sound_work_per_day")
    assert not advice.best.option.has_a_catch
    assert "More runners are not worth it: the bottleneck is the engineers" in advice.verdict
    skipping = next(c for c in advice.changes if c.move.label.startswith("letting feature"))
    assert skipping.judgement == "worth it, with a catch"
    assert advice.changes.index(skipping) >= sum(c.judgement == "worth it" for c in advice.changes)
    # A last train empties the line before the horizon, and adds no capacity.
    assert not next(c for c in advice.changes if "(fri 16:00)" in c.move.label).is_worth_it
    assert any("no harm from the work that is skipped" in note for note in advice.notes())


def test_the_staffing_of_a_pool_is_the_smallest_of_all():
    model, target, simulator = flatout.load(TEAM), Target.parse("80% within 5d"), Simulator()

    def meets(runners, engineers):
        staffed = flatout.load(model, {"ci.servers": runners, "pools.berlin.servers": engineers})
        work = simulator.trial(staffed, 20, within_us=target.within_us)
        return target.is_met(simulator.finish(work))

    runners, engineers = min((c for c in product((1, 2), range(1, 8)) if meets(*c)), key=sum)
    found = flatout.advise(model, str(target), runs=20)
    assert found.best.servers == {"ci": runners, "ship": 1, "pools.berlin": engineers}
    assert f"1 runner, 1 at ship and {engineers} engineers" in found.verdict


def test_a_kinds_own_values_are_inputs_too():
    paths = {each.path for each in inputs_of(flatout.load(TEAM))}
    own = {"kinds.feature.defects.chance", "review.by_kind.fix.time.mean", "pools.berlin.servers"}
    assert own <= paths


def test_an_option_that_brings_defects_is_judged_on_the_work_without_them():
    model = flatout.load(TEAM, ["pools.berlin.servers=2"])
    hasty = "Haste: review.time.mean=35m,kinds.feature.defects.chance=60%"
    found = flatout.compare(model, [hasty, "Hire: pools.berlin.servers=3"], runs=20)
    assert found.options[0].judged["deploys_per_day"].finding == "better"
    assert not found.options[0].helps(found.goal)
    assert found.best.name == "Hire"
    assert "change failure rate rises" in found.options[0].verdict


@pytest.mark.parametrize("fix_share", [0, 0.25])
def test_a_repair_is_no_work_deployed_however_large_it_is(fix_share):
    defects = {"chance": 0, "kind": "fix", "after": "1m"}
    model = {
        "horizon": "40d",
        "arrivals": {"every": "1h"},
        "kinds": [
            {"name": "feature", "share": 1 - fix_share, "defects": defects},
            {"name": "fix", "share": fix_share, "size": 4},
        ],
        "stations": [{"name": "desk", "servers": "unlimited", "time": "1m"}],
    }
    options = [f"kinds.feature.defects.chance{when}=50%" for when in ("", "@20d")]
    throughout, halfway = flatout.compare(model, options, runs=10).options
    features = 24 * (1 - fix_share)
    assert throughout.judged["sound_work_per_day"].mean == pytest.approx(-features / 2, rel=0.05)
    assert halfway.judged["sound_work_per_day"].mean == pytest.approx(-features / 4, rel=0.05)


def test_no_change_is_tried_at_a_station_that_no_ticket_reaches():
    def stations(*settings):
        moves = moves_of(flatout.load("skip-review", settings))
        return {name for move in moves for name in move.stations}

    assert stations() == {"code", "review"}
    assert "ai-review" in stations("ai-review.aside=false") & stations("initial.ai-review=5")


def test_fewer_defects_are_not_called_worthless():
    model = flatout.load("skip-review", ["review.servers=6", "horizon=14d"])
    changes = {each.move.label: each for each in flatout.advise(model, runs=10).changes}
    assert changes["half the defects in small tickets"].judgement.startswith("fewer defects")
