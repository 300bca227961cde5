import pytest

import flatout
from flatout.experiments.runs.trials import Simulator
from flatout.experiments.sweep.axes import parse_axis
from flatout.experiments.sweep.sweeper import Sweeper

FACTORY = flatout.load()


def test_the_default_curve_is_flat_near_48_and_then_falls_as_96_times_one_less_p():
    rows = flatout.sweep(runs=20).rows()
    chances = [float(row["ci.rework.chance"]) for row in rows]
    assert chances == pytest.approx([step / 20 for step in range(19)])
    for chance, row in zip(chances, rows, strict=True):
        assert row["theory"] == pytest.approx(min(48, 96 * (1 - chance)))
        # Where two stations are both near their limit, each starves the other a little.
        assert row["deploys_per_day"] == pytest.approx(row["theory"], rel=0.08)
        if chance != 0.5:
            assert row["bottleneck"] == ("review" if chance < 0.5 else "code")


def test_a_point_is_the_replication_of_its_settings():
    found = flatout.sweep(over=["code.servers=2,4", "review.servers=1..3"], runs=3, seed=9)
    point = found.points[1, 2]
    assert point.settings == {"code.servers": "4", "review.servers": "3"}
    alone = flatout.replicate(
        flatout.load(FACTORY, ["code.servers=4", "review.servers=3"]), runs=3, seed=9
    )
    assert point.trial.estimate("deploys_per_day") == alone.settled["deploys_per_day"]
    assert "The bottleneck moves between" in found.verdict


def test_a_map_starts_with_points_from_all_over_it():
    short = flatout.load(FACTORY, ["horizon=2h"])
    sweeper = Sweeper(Simulator(), short, ["code.servers=1..20", "review.servers=1..20"], runs=2)
    work = sweeper.work()
    while sweeper.done < sweeper.coarse_points:
        next(work)
    coarse = sweeper.result()
    assert not coarse.is_complete
    assert len({(x // 7, y // 7) for x, y in coarse.points}) == len(coarse.points) == 9
    while sweeper.done < 9 + 25:
        next(work)
    assert len({(x // 4, y // 4) for x, y in sweeper.result().points}) == 25


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("code.time.mean=15m..1h:4", ("15m", "30m", "45m", "1h")),
        ("review.servers=1..3", ("1", "2", "3")),
        ("review.servers = 4, 1, 2", ("1", "2", "4")),
        ("review.servers=1,unlimited", ("1", "unlimited")),
        ("review.servers@7d=1..2", ("1", "2")),
    ],
)
def test_ranges(text, values):
    assert parse_axis(text, FACTORY, 19).texts == values


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"over": ["review.servers=2"]}, "not two or more values"),
        ({"over": ["review.servers=a..b"]}, "is not a number"),
        ({"over": ["ci.rework.chance=0..2"]}, "at ci.rework.chance=2"),
        ({"over": ["review.server"]}, "review.servers"),
        ({"over": ["review.servers"] * 2}, "swept twice"),
        ({"over": ["review.servers"] * 3}, "give one or two"),
        ({"over": ["code.servers=1..99:99", "review.servers=1..99:99"]}, "9,801 points"),
        ({"metric": "deploys"}, "unknown metric"),
    ],
)
def test_a_bad_sweep_is_refused(arguments, message):
    with pytest.raises(flatout.InputError, match=message):
        flatout.sweep(**arguments)


def test_the_verdict_of_a_time_says_where_the_line_is_overloaded():
    found = flatout.sweep("factory", ["review.servers=1,2,3"], metric="lead_time_p85_hours", runs=2)
    assert "overloaded at 1 of the 3 points" in found.verdict


def test_a_curve_that_is_best_in_the_middle_says_where():
    prices = ["code.cost.per_server_hour=100", "review.cost.per_server_hour=10", "horizon=4d"]

    def claims(counts):
        over = [f"review.servers={counts}"]
        model = flatout.load("factory", prices)
        return flatout.sweep(model, over, metric="cost_per_deploy", runs=8).claims()

    assert claims("1,2,20")[1].text.endswith(" at 2.")
    assert "between them" not in claims("2,10,20")[1].text


def test_a_swept_cost_has_its_period():
    found = flatout.sweep("flaky-ci", ["ci.servers=2,3"], metric="cost", runs=2, warmup="4d")
    assert found.verdict.startswith("Cost over 10d goes from 960 to 1,440 as the number of runners")
    assert "Cost over 10d" in found.tables()[0].heads
