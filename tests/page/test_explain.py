"""What Python answers to the explainer's panels."""

import pytest

import flatout
from flatout_view.explain.widget import Explainer
from tests.support.calls import call
from tests.support.notebook import Notebook


@pytest.fixture
def ask():
    explainer = Notebook("seed=7&run=2&review.servers=2").explainer
    return lambda module, **request: call(explainer, "ask", module=module, request=request)


@pytest.mark.parametrize("leak", ["draw", "clock"])
def test_a_leak_parts_the_runs_anew_each_time_and_stays_in_the_lab(ask, leak):
    before = flatout.run(flatout.load("factory", ["horizon=2d"])).hash
    trials = [ask("how", leak=leak).data for _ in range(2)]
    assert len({before, *(run["hash"] for trial in trials for run in trial["runs"])}) == 5
    assert all(
        trial["difference"]["left"][0] != trial["difference"]["right"][0] for trial in trials
    )
    clean = ask("how", leak="none").data
    assert ([run["hash"] for run in clean["runs"]], clean["difference"]) == ([before] * 2, None)


def test_the_six_hours_are_of_the_replayed_run_or_of_the_default(ask):
    for on_screen, expected in ((True, (9, 2, "6h")), (False, (42, 1, "6h"))):
        run = ask("salabim", on_screen=on_screen).data["run"]
        model = run["model"]
        assert (run["seed"], model["stations"][2]["servers"], model["horizon"]) == expected


def test_without_a_site_python_serves_the_scripts_and_has_no_film(ask):
    assert b"Four layers" in call(Explainer(print), "asset", name="how.js").content
    assert "lacks" in call(Explainer(print), "asset", name="../explain.js").problem
    assert ask("salabim", on_screen=False).data["film"] is None
