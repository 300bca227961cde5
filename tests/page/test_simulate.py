"""The notebook's `simulate` owns the run, and a cell may change the scenario."""

import asyncio
from datetime import timedelta

import numpy as np
import pytest

import flatout
from flatout.log.fold import DEPLOYED
from flatout.scenario import Scenario
from flatout_view.player.simulating import is_changed
from flatout_view.replay import runs
from tests.page.test_replications import sent
from tests.support.calls import call
from tests.support.notebook import Notebook, playing

SHORT = "horizon=1d"


@pytest.fixture(autouse=True)
def _few_runs(monkeypatch):
    monkeypatch.setattr(runs, "DEFAULT_RUNS", 5)


def written(body):
    names = {"flatout": flatout}
    exec(f"def simulate(scenario):\n    {body}", names)
    return names["simulate"]


AS_WRITTEN = "return flatout.run(scenario.model, seed=scenario.run_seed)"
SEED_7 = "return flatout.run(scenario.model, seed=7)"


def test_only_other_code_makes_a_changed_function():
    for same in (AS_WRITTEN, f"# A note\n    {AS_WRITTEN}", f"'A docstring'\n    {AS_WRITTEN}"):
        assert not is_changed(written(same))
    for other in ("42", "scenario.seed", "scenario.run_seed, engine='simpy'"):
        assert is_changed(written(AS_WRITTEN.replace("scenario.run_seed", other)))


def test_an_edit_is_run_once_and_so_is_a_fork(monkeypatch):
    page, made, run = Notebook(SHORT, written(AS_WRITTEN)), [], flatout.run
    monkeypatch.setattr(flatout, "run", lambda *a, **k: made.append(run(*a, **k)) or made[-1])
    for count, more in enumerate(["", "&code.servers@1h=2", "&code.servers@1h=1"], 1):
        call(page.player, "edit", query=f"{SHORT}&seed=3{more}")
        assert len(made) == count
        assert page.log is page.player.shown.run is page.files.shown_log is made[-1]
    assert page.player.shown.ghost is made[0]


def test_what_a_changed_function_returns_is_drawn_replicated_and_shared():
    page = Notebook(SHORT, written(SEED_7))
    player, hashes = page.player, []
    player.observe(lambda change: hashes.append(change["new"]["hash"]), "panel")
    call(player, "edit", query=f"{SHORT}&review.servers=2")
    expected = flatout.run(flatout.load("factory", [SHORT, "review.servers=2"]), seed=7)
    assert hashes == [page.log.hash] == [expected.hash]
    assert player.panel["needs_code"]
    meta, tables = sent(player)
    assert (meta["done"], meta["seed"]) == (5, None)
    assert set(tables["values"]["deploys_per_day"]) == {expected.metrics()["deploys_per_day"]}
    assert tables["low"]["deployed"][-1] == expected.metrics()["deployed"]
    assert "Every seed gave the same run" in meta["headline"]


def test_a_function_is_called_once_for_each_run_and_may_give_another_model():
    seeds, other = [], flatout.load("wip-limit", ["horizon=2d"])

    def simulate(scenario):
        seeds.append(scenario.run_seed)
        return flatout.run(other, seed=scenario.run_seed)

    _, tables = sent(Notebook("seed=10&run=2", simulate).player)
    assert seeds == [12, 10, 11, 13, 14]
    times_us = tables["samples"]["t_us"].astype(np.int64)
    counts = [flatout.run(other, seed=seed).fold.count(DEPLOYED, times_us) for seed in seeds]
    assert times_us[-1] == other.horizon
    assert np.allclose(tables["high"]["deployed"], np.percentile(counts, 95, axis=0))


def test_a_study_of_a_changed_function_says_that_it_needs_a_model():
    page = Notebook(SHORT, written(SEED_7))
    call(page.questions, "ask", query="ask=theory")
    call(page.forecasts, "ask", form={"question": "when"})
    for part in (page.questions, page.forecasts):
        assert "needs a model" in part.status["problem"]
        assert not part.answer
    page.simulate = written(AS_WRITTEN)
    page.rerun()
    assert page.questions.answer
    assert page.forecasts.answer


@pytest.mark.parametrize(
    ("result", "cause"), [("1 / 0", "failed: ZeroDivisionError"), ("None", "and not a log")]
)
def test_a_function_that_fails_leaves_the_last_run(result, cause):
    page = Notebook(SHORT, written(f"if scenario.seed == 1: return {result}\n    {SEED_7}"))
    assert cause in call(page.player, "edit", query="seed=1").problem
    assert page.player.scenario.seed == 42


def in_a_cell(change):
    """The scenarios that a cell sets, which reads `scenario` and so runs again after each."""

    async def run():
        player, told = playing(SHORT), []
        player.connect(on_edit=told.append)
        for turn in range(100):
            if len(told) < turn:
                break
            player.set_scenario(change(player.scenario))
        return told

    return asyncio.run(run())


def test_setting_the_scenario_from_a_cell_is_one_change_and_never_endless():
    (told,) = in_a_cell(lambda scenario: scenario.with_settings({"review.servers": 2}))
    assert told.model.stations[2].servers == 2
    with pytest.raises(flatout.InputError, match="would never end"):
        in_a_cell(
            lambda was: was.with_settings({"code.servers": was.model.stations[0].servers + 1})
        )


@pytest.mark.parametrize(
    ("path", "value", "text"),
    [
        ("review.servers", np.int64(2), "2"),
        ("ci.rework.chance", np.float64(0.125), "0.125"),
        ("review.time.mean", timedelta(minutes=42), "42m"),
        ("review.time", {"empirical": np.array(["5m", "1h"])}, "{empirical: [5m, 1h]}"),
    ],
)
def test_a_computed_value_is_written_as_a_link_would_have_it(path, value, text):
    assert Scenario().with_settings({path: value}).settings == {path: text}
