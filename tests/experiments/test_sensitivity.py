"""What `sensitivity` claims, against running every change in full, with no race and no screen."""

import pytest

import flatout
from flatout.experiments.advise.sensitivity_search import Effort, varying_inputs
from flatout.experiments.compare.comparison import judge
from flatout.experiments.compare.options import Variant
from flatout.experiments.levers.inputs import scaled, with_texts
from flatout.experiments.levers.moves import moves_of
from flatout.experiments.registry import DEFAULT_TOLERANCE
from flatout.experiments.runs.trials import Simulator
from flatout.log.claims import Says
from flatout.spec.examples import example_paths
from flatout.spec.random_models import random_model

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("runs_made_once")]

RUNS, SEED, FRESH = 12, 42, 500_000
# Safety rests on the races at ±25% alone. This leaves out the wider search and the bisection.
ONLY_SAFETY = Effort(inputs=0, halvings=0)
# Enough for each example's own changes and trains to matter.
HORIZONS = {"agent-flood": "9d", "office-hours": "7d", "release-train": "14d"}
HORIZONS |= {"shared-engineers": "35d", "skip-review": "14d"}


def leaders(model, seed=SEED, runs=RUNS):
    """The best change, and then those that are tied with it."""
    simulator = Simulator(seed=seed)
    variants = [
        Variant(move.label, "", move.settings, with_texts(model, move.settings), move.catch)
        for move in moves_of(model)
    ]
    baseline, *trials = simulator.finish(
        simulator.trials([model, *(v.model for v in variants)], runs)
    )
    tried = list(zip(variants, trials, strict=True))
    found = judge(
        simulator.setup(model, runs, runs), baseline, tried, DEFAULT_TOLERANCE, weighs_hours=True
    )
    return [option.name for option in (found.best, *found.rivals) if option]


def varied(model, path, factor):
    return with_texts(model, scaled(model, path, factor))


def safety(model, runs=RUNS):
    simulator = Simulator()
    return simulator.finish(varying_inputs(simulator, model, runs=runs, effort=ONLY_SAFETY))


def safe_inputs(found):
    return [path for claim in found.claims() if claim.says is Says.SAFE for path in claim.about]


def check_safety(model):
    """Gives whether the advice was called safe."""
    found = safety(model)
    advised = {found.recommendation, *found.ties}
    for path in safe_inputs(found):
        for factor in (0.75, 1.25):
            assert advised & set(leaders(varied(model, path, factor), FRESH)), (model.name, path)
    for flip in (flip for swing in found.swings for flip in swing.flips):
        assert leaders(with_texts(model, flip.settings))[:1] != [found.recommendation], model.name
    return bool(safe_inputs(found))


def test_safe_holds_on_fresh_seeds_at_both_ends_of_every_input_of_the_examples():
    models = [flatout.load(name, {"horizon": HORIZONS.get(name, "3d")}) for name in example_paths()]
    assert 3 <= sum(map(check_safety, models)) < len(models)


def test_safe_holds_on_fresh_seeds_at_both_ends_of_every_input_of_random_models():
    models = [random_model(seed) for seed in (4, 7, 15, 17, 18, 19, 24)]
    assert 3 <= sum(map(check_safety, models)) < len(models)


def test_advice_that_a_20_percent_error_changes_is_not_called_safe():
    found = safety(flatout.load("merge-queue"), runs=24)
    slower = flatout.load("merge-queue", ["review.time.mean=30m"])
    assert leaders(slower, runs=24)[0] != found.recommendation
    assert "is not safe" in found.verdict


@pytest.mark.parametrize(
    "model",
    [
        flatout.load("factory", ["horizon=3d"]),
        flatout.load("merge-queue", ["horizon=2d"]),
        random_model(18),
    ],
    ids=["factory", "merge-queue", "random"],
)
def test_the_flips_are_those_of_an_exhaustive_search(model):
    found, advised = flatout.sensitivity(model, runs=16), leaders(model, runs=16)
    assert [found.recommendation, *found.ties] == advised

    def holds(path, factor):
        now = leaders(varied(model, path, factor), runs=16)
        return bool(now) and now[0] in advised and advised[0] in now

    for swing in found.swings:
        path, expected = swing.input.path, []
        for ladder in ((0.75, 0.5), (1.25, 2)):
            expected += [factor for factor in ladder if not holds(path, factor)][:1]
        assert len(swing.flips) == len(expected), path
        for flip, rung in zip(swing.flips, expected, strict=True):
            assert (abs(flip.factor - 1) <= 0.25) == (abs(rung - 1) <= 0.25)
            assert 0 < (flip.factor - 1) / (rung - 1) <= 1
            assert not holds(path, flip.factor)
    assert any(swing.flips for swing in found.swings)


def test_the_widest_swing_is_that_of_the_bottlenecks_time():
    widest = flatout.sensitivity(target="40 a day", runs=20).swings
    assert widest[0].input.path == "review.time.mean"
    assert widest[0].high.mean == pytest.approx(48 / 1.25, rel=0.03)


def test_a_change_without_a_catch_stays_in_the_race_behind_one_that_has_a_catch():
    model = flatout.load("shared-engineers", ["kinds.feature.every.mean=90m"])
    found = safety(model, runs=16)
    assert found.recommendation == leaders(model, runs=16)[0]
    assert "The catch" not in found.verdict


def test_too_few_runs_to_find_a_change_are_not_called_safe():
    model = flatout.load("factory", ["review.servers=2", "code.time.mean=20m", "horizon=1d"])
    found = safety(model, runs=2)
    assert found.verdict.startswith("No single change clearly helps.")
    assert found.claims()[-1].says is Says.UNPROVEN


def test_sensitivity_passes_over_a_variant_of_its_own_that_cannot_be_run():
    wide = "review.time={lognormal: {median: 1m, p90: 2d}}"
    assert flatout.sensitivity(flatout.load("factory", [wide, "horizon=1d"]), runs=2).swings
