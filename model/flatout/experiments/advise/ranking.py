"""Ranks the single changes, in rounds, so that runs go only to those that are still in question."""

from collections.abc import Callable, Iterable

from flatout.experiments.compare.comparison import Comparison, judge
from flatout.experiments.compare.differences import Finding
from flatout.experiments.compare.judging import Option
from flatout.experiments.compare.options import Variant
from flatout.experiments.levers.moves import Move
from flatout.experiments.runs.trials import Setup, Simulator, Work

_GROWTH = 4
# A change leaves the race when it is behind at 99%, as if five intervals had to hold together.
_CAUTION = 5


def undecided(found: Comparison) -> list[Option]:
    """Those that more runs could yet show to help, or that do."""
    settled = (Finding.TOO_SMALL, Finding.WORSE)
    return [each for each in found.options if each.judged[found.goal].finding not in settled]


def contenders(found: Comparison) -> list[Option]:
    """Those that could yet turn out to be the best, or tied with it."""
    best = found.best
    return [
        each
        for each in undecided(found)
        if best is None
        or each is best
        or each.has_a_catch < best.has_a_catch  # any proven gain would put it first
        or (
            each.has_a_catch == best.has_a_catch
            and each.against(best, found.goal, _CAUTION).finding is not Finding.WORSE
        )
    ]


def ranking(
    simulator: Simulator,
    setup: Setup,
    tolerance: float,
    moves: Iterable[Move],
    in_question: Callable[[Comparison], list[Option]],
    *,
    first_runs: int,
    enough_runs: int,
    among: int = 0,
) -> Work[Comparison]:
    """A clear winner ends it after `enough_runs`. `among` counts the moves that these are from."""
    tried = ((move, simulator.variant(setup.model, move.settings)) for move in moves)
    variants = [
        Variant(m.label, m.label, m.settings, model, m.catch) for m, model in tried if model
    ]
    runs = min(first_runs, setup.runs)
    baseline, *trials = yield from simulator.trials(
        [setup.model, *(v.model for v in variants)], runs
    )
    while True:
        found = judge(setup, baseline, list(zip(variants, trials, strict=True)), tolerance, among)
        live = in_question(found)
        if runs >= enough_runs and all(
            each is found.best and each.trial.runs == runs for each in live
        ):
            return found
        runs = min(runs * _GROWTH, setup.runs)
        behind = [found.options.index(each) for each in live if each.trial.runs < runs]
        if not behind and baseline.runs == runs:
            return found
        replicators = [baseline.replicator, *(trials[at].replicator for at in behind)]
        baseline, *extended = yield from simulator.advanced(replicators, runs)
        for at, trial in zip(behind, extended, strict=True):
            trials[at] = trial
