import json
import re
from dataclasses import replace
from xml.etree import ElementTree

import pytest

from flatout import load, replicate
from flatout.experiments.advise.advice import advise
from flatout.experiments.advise.sensitivity_search import sensitivity
from flatout.experiments.compare.study import compare
from flatout.experiments.sweep.sweeper import sweep
from flatout.experiments.theory.theory import theory
from flatout.spec.examples import example_paths
from flatout.spec.loading import parse_model
from flatout_view.report import answer_html

MARKUP = "<img>&'"
MARKED_UP = f"""
version: 1
horizon: 3d
arrivals: {{every: {{exponential: 25m}}}}
stations:
  - {{name: "{MARKUP}", servers: 1, time: {{exponential: 30m}}, cost: {{per_server_hour: 9}}}}
"""


def drawn(result, **options):
    """Parsed as XML, which refuses a stray bracket, ampersand or unclosed element."""
    return ElementTree.fromstring(answer_html(result, **options).replace("<br>", "<br/>"))


def having(root, kind):
    return [each for each in root.iter() if kind in each.get("class", "").split()]


def text_of(element):
    return "".join(element.itertext())


def percent(element, name):
    return float(element.get(name).removesuffix("%"))


def settings_of(element):
    return json.loads(element.get("data-settings"))


def studies(model, station):
    servers, time = f"{station}.servers=0,1,unlimited", f"{station}.time.mean=10m..1h:3"
    return [
        compare(model, [f"{station}.servers=2"], runs=2),
        sweep(model, [servers], metric="lead_time_p85_hours", runs=2),
        sweep(model, [servers, time], metric="lead_time_p85_hours", runs=2),
        advise(model, runs=2),
        advise(model, "85% within 1d", runs=2),
        sensitivity(model, "20 deploys a day", runs=2),
        theory(model),
    ]


@pytest.fixture(scope="module")
def grid():
    over = ["ci.rework.chance=0..0.9:8", "review.time.mean=10m..1h:6"]
    return sweep(load("factory", ["horizon=3d"]), over, runs=2)


@pytest.mark.parametrize("example", example_paths())
def test_every_example_opens_with_its_verdict(example):
    for result in (advise(example, runs=2), theory(example)):
        root = drawn(result, interactive=True)
        assert root[0].text == result.verdict
        assert root.findall(".//svg/title")


@pytest.mark.parametrize("servers", [0, 1])
def test_names_stay_text_whether_or_not_anything_ships(servers):
    model = parse_model(MARKED_UP)
    (name,) = model.station_names
    for result in studies(load(model, [f"{name}.servers={servers}"]), name):
        root = drawn(result, interactive=True)
        assert root[0].text == result.verdict
        assert name in text_of(root)
        assert not root.findall(".//img")
        assert not re.search("data-(settings|option)", answer_html(result))


def test_an_interval_is_drawn_to_the_scale_of_zero_and_the_tolerance():
    found = compare("factory", ["review.servers=2"], runs=5, tolerance=0.05)
    change, strip = found.options[0].judged["deploys_per_day"], having(drawn(found), "a-strip")[0]
    (zero,), (band,), (whisker,) = (
        having(strip, k) for k in ("a-rule", "a-tolerance", "a-whisker")
    )
    per_deploy = percent(band, "width") / (2 * 0.05 * change.baseline)
    ends = [(percent(whisker, end) - percent(zero, "x1")) / per_deploy for end in ("x1", "x2")]
    assert ends == pytest.approx(change.ci95, rel=0.01)


def test_advice_buttons_index_the_comparisons_options_and_not_the_ranking():
    found = advise(runs=3)
    rows = having(drawn(found, interactive=True), "a-with-buttons")[0][:-1]
    assert len(rows) == len(found.changes)
    for row, change in zip(rows, found.changes, strict=True):
        replay, loading = row.iter("button")
        assert found.comparison.options[int(replay.get("data-option"))] is change.option
        assert settings_of(loading) == change.move.settings


def test_gain_per_cost_is_given_only_for_changes_that_are_worth_it():
    found = advise(load("office-hours", ["code.cost.per_server_hour=5"]), runs=5)
    assert {change.is_worth_it for change in found.changes if change.extra_cost} == {True, False}
    for row, change in zip(drawn(found).find(".//tbody"), found.changes, strict=True):
        assert bool(row[4].text) == (change.is_worth_it and change.extra_cost is not None)


def test_a_curve_marks_overload_and_where_the_bottleneck_moves():
    found = sweep("factory", ["review.servers=1,2,3"], runs=2)
    root = drawn(found, interactive=True)
    dots = root.findall(".//g[@data-settings]")
    assert [settings_of(dot) for dot in dots] == [p.settings for p in found.points.values()]
    assert ["a-overloaded" in dot.get("class") for dot in dots] == [True, False, False]
    assert [label.text for label in having(root, "a-label")] == ["review", "keeps up"]
    (move,) = having(root, "a-move")
    assert percent(dots[0][1], "cx") < percent(move, "x1") < percent(dots[1][1], "cx")


def test_a_heat_map_has_few_tab_stops_and_lists_every_point(grid):
    root, settings = drawn(grid, interactive=True), [p.settings for p in grid.points.values()]
    (cells,) = having(root, "a-cells")
    assert [settings_of(cell) for cell in cells] == settings
    assert sum(cell.get("tabindex") == "0" for cell in cells) == 9
    assert [settings_of(each) for each in root.findall("details//button")] == settings
    assert {label.text for label in having(root, "a-label")} == {"code", "review", "keeps up"}


def test_a_missing_cell_takes_the_colour_and_region_of_its_nearest_point(grid):
    partial = replace(grid, points={place: grid.points[place] for place in ((0, 2), (7, 2))})
    root = drawn(partial)
    (cells,), (border,) = having(root, "a-cells"), having(root, "a-border")
    left, right = cells
    assert left.get("fill") != right.get("fill")
    assert (left.get("d"), right.get("d")) == ("M0 6v-6h4v6z", "M4 6v-6h4v6z")
    assert "2 of 48 points so far" in text_of(root)
    assert border.get("d") == "".join(f"M4 {y}v-1" for y in range(6, 0, -1))


def test_a_plateau_is_not_shown_as_one_best_point():
    found = sweep("factory", ["code.servers=4,5", "review.servers=1,2,3"], runs=2)
    assert "is much the same at 4 points" in text_of(drawn(found))
    assert "(3 other points give much the same)" in found.verdict


def test_a_heat_map_of_another_metric_shows_nothing_of_the_first(grid):
    drawn(grid)
    (cells,) = having(drawn(replace(grid, metric="lead_time_p85_hours")), "a-cells")
    assert all(" h (95%" in text_of(cell) or " min (95%" in text_of(cell) for cell in cells)


@pytest.mark.parametrize("over", [["wip_limit=2,4"], ["wip_limit=2,4", "code.servers=2,3"]])
def test_a_sweep_says_when_its_theory_is_only_a_bound(over, grid):
    assert "are an upper bound" in text_of(drawn(sweep("factory", over, runs=2)))
    assert "On the theory" not in text_of(drawn(grid))


def test_staffing_names_today_and_the_best_only_where_there_is_one():
    def labels(target):
        return {each.text for each in having(drawn(advise(target=target, runs=3)), "a-label")}

    assert labels("85% within 1d") == {"As modelled", "Best"}
    assert labels("99% within 1h") == {"As modelled"}


def test_each_wait_says_how_it_was_found_or_why_there_is_none():
    model = load("factory", ["review.servers=2"])
    found, simulated = theory(model), replicate(model, runs=2)
    root = drawn(found, simulated=simulated)
    assert len(having(root, "a-mean")) == len(having(root, "a-ring")) == 3
    assert found.stations[0].method in text_of(root)
    overloaded = theory("factory")
    assert f"no formula: {overloaded.stations[-1].reason}" in text_of(drawn(overloaded))


@pytest.mark.parametrize("interactive", [False, True])
def test_a_drawn_answer_says_which_effort_is_a_guess(interactive):
    model = load("factory", ["horizon=2d", "review.guessed=true"])
    found = compare(model, ["review.servers=2"], runs=4)
    assert found.verdict.startswith("The effort at review is a guess")
    assert found.verdict in text_of(drawn(found, interactive=interactive))
