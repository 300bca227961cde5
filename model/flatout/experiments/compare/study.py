"""Comparing as a study, as a function of the library, and the options that the page offers."""

import os
from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import replace

from flatout.engines.running import Progress
from flatout.engines.runtime import DEFAULT_SEED
from flatout.experiments.compare.comparison import Comparison, judge
from flatout.experiments.compare.differences import check_tolerance
from flatout.experiments.compare.options import (
    OptionSource,
    option_text,
    read_options,
    self_contained,
)
from flatout.experiments.compare.program_trials import program_trials
from flatout.experiments.levers.moves import moves_of
from flatout.experiments.levers.overrides import held
from flatout.experiments.registry import DEFAULT_TOLERANCE, Offer
from flatout.experiments.runs.programs import Program
from flatout.experiments.runs.replicator import DEFAULT_RUNS
from flatout.experiments.runs.trials import Simulator, Work
from flatout.spec.examples import DEFAULT
from flatout.spec.loading import ModelSource, load
from flatout.spec.model import Model
from flatout.spec.network import pools_of

_FIRST_OPTIONS = 3
_MOST_SUGGESTIONS = 24


def compare(
    model: ModelSource | Program | Mapping[str, Program] = DEFAULT,
    options: Sequence[OptionSource] | Mapping[str, Program] = (),
    *,
    runs: int | None = None,
    seed: int = DEFAULT_SEED,
    engine: str | None = None,
    warmup: str = "0",
    tolerance: float = DEFAULT_TOLERANCE,
    hold: bool = True,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> Comparison:
    """Runs the model and up to six options on the same seeds, and judges the paired differences.

    An option is one or more settings, such as "review.servers=2,code.servers=4", or another model
    or its file. It may have a name: "Hire: review.servers=5". A difference whose whole interval
    lies within `tolerance` of the baseline is too small to matter. A setting lasts through the
    model's own changes, unless `hold` is false.

    It also takes functions from a seed to a log, by name and with the baseline first.
    """
    has_programs = isinstance(model, Mapping) and any(map(callable, model.values()))
    if callable(model) or has_programs or isinstance(options, Mapping):
        check_tolerance(tolerance)
        setup, baseline, trials, remarks = program_trials(
            model,
            options,
            runs=runs,
            seed=seed,
            engine=engine,
            warmup=warmup,
            executor=executor,
            progress=progress,
        )
        return replace(judge(setup, baseline, trials, tolerance), _remarks=remarks)
    simulator = Simulator(seed=seed, engine=engine, warmup=warmup, executor=executor)
    texts = self_contained([options] if isinstance(options, str | os.PathLike) else options)
    work = comparing(simulator, load(model), texts, runs=runs, tolerance=tolerance, hold=hold)
    return simulator.finish(work, progress)


def comparing(
    simulator: Simulator,
    model: Model,
    options: Sequence[str],
    *,
    runs: int | None = None,
    tolerance: float = DEFAULT_TOLERANCE,
    hold: bool = True,
) -> Work[Comparison]:
    variants = read_options(model, list(options), hold=hold)
    setup = simulator.setup(model, runs, DEFAULT_RUNS)
    check_tolerance(tolerance)
    simulator.expect(setup.runs * (1 + len(variants)))
    baseline, *trials = yield from simulator.trials(
        [model, *(v.model for v in variants)], setup.runs
    )
    found = judge(setup, baseline, list(zip(variants, trials, strict=True)), tolerance)
    return replace(found, _is_held=hold)


def offers(model: Model) -> dict[str, Offer]:
    """Staff and rework first, because a team can seldom just decide to be quicker."""
    moves = sorted(
        moves_of(model),
        key=lambda move: (
            bool(move.catch),
            move.key.endswith(".mean"),
            not move.key.endswith(".at_once"),
        ),
    )
    changes = {move.label: move.settings for move in moves[: _MOST_SUGGESTIONS - 1]}
    servers = sum(each.servers for each in pools_of(model) if each.servers != "unlimited")
    if limit := model.wip_limit // 2 if model.wip_limit else 2 * servers:
        changes[f"a WIP limit of {limit}"] = held(model, {"wip_limit": str(limit)})
    choices = {option_text(name, settings): name for name, settings in changes.items()}
    return {"options": Offer(choices, list(choices)[:_FIRST_OPTIONS])}
