"""factory.py as marimo runs it, cell by cell."""

import runpy
from pathlib import Path
from textwrap import dedent

import flatout
from flatout.scenario import Scenario
from flatout.spec.loading import example_text
from tests.support.notebook import Notebook

NOTEBOOK = Path(__file__).parents[2] / "notebooks/factory.py"
EDITED = example_text("factory").replace("servers: 3", "servers: 5")


def test_its_cells_hold_the_model_the_run_and_charts_at_the_playhead():
    outputs, names = runpy.run_path(str(NOTEBOOK))["app"].run()
    assert dedent(names["FACTORY"]) == example_text("factory")
    assert names["log"].hash == flatout.run().hash
    assert names["source"].is_model
    queues, deploys = (each for each in outputs if type(each).__name__ == "Chart")
    state = names["log"].state("7d")
    assert queues.data.rows()[-1]["waiting"] == state.stations["review"].waiting
    assert deploys.data.rows()[-1]["deployed"] == state.deployed


def test_the_models_cell_gives_way_to_a_link_until_it_is_edited():
    assert Notebook("seed=7", text=EDITED).player.scenario == Scenario(edited=EDITED, seed=7)
    player = Notebook("example=wip-limit&seed=7").player
    assert player.scenario == Scenario("wip-limit", seed=7)
    assert player.start_from(EDITED) == Scenario(edited=EDITED, seed=7)
