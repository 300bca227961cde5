"""Someone's own programs on the same seeds, to be judged as a model's options are."""

from collections.abc import Mapping
from concurrent.futures import Executor

from flatout import limits
from flatout.engines.running import Progress
from flatout.errors import InputError, quoted
from flatout.experiments.compare.options import Variant
from flatout.experiments.runs.programs import ALL_ALIKE, Program
from flatout.experiments.runs.replicator import DEFAULT_RUNS
from flatout.experiments.runs.trials import Setup, Simulator, Trial
from flatout.log.claims import Claim

_EXAMPLE = 'compare({"Today": today, "One more": one_more})'


def program_trials(
    baseline: object,
    options: object,
    *,
    runs: int | None,
    seed: int,
    engine: str | None,
    warmup: str,
    executor: Executor | None,
    progress: Progress | None,
) -> tuple[Setup, Trial, list[tuple[Variant, Trial]], tuple[Claim, ...]]:
    """The last is what the verdict must add."""
    first, named = _baseline_and_options(baseline, options)
    simulator = Simulator(seed=seed, engine=engine, warmup=warmup, executor=executor)
    count = simulator.count(runs, DEFAULT_RUNS)
    simulator.expect(count * (1 + len(named)))
    found = simulator.finish(simulator.trials([first, *named.values()], count), progress)
    before, *after = found
    variants = (Variant(name, name, {}, program) for name, program in named.items())
    trials = list(zip(variants, after, strict=True))
    is_stuck = any(each.replications.ignores_seed for each in found)
    return before.setup, before, trials, (Claim(ALL_ALIKE),) * is_stuck


def _baseline_and_options(baseline: object, options: object) -> tuple[Program, dict[str, Program]]:
    if callable(baseline) and isinstance(options, Mapping):
        given = [("the baseline", baseline), *options.items()]
    elif isinstance(baseline, Mapping) and not options:
        given = list(baseline.items())
    else:
        raise InputError(f"give functions by name, with the baseline first: {_EXAMPLE}")
    for name, program in given:
        if not callable(program):
            raise InputError(
                f"{quoted(name)} is not a function from a seed to a log; for a model, give "
                "`lambda seed: flatout.run(model, seed=seed)`"
            )
    if not 1 <= len(given) - 1 <= limits.OPTIONS:
        raise InputError(f"give a baseline and 1 to {limits.OPTIONS} more functions: {_EXAMPLE}")
    return given[0][1], {str(name): program for name, program in given[1:]}
