"""Ranks the single changes, in rounds, so that runs go only to those that are still in question."""

from collections.abc import Callable, Iterable

from flatout.experiments.compare.comparison import Comparison, judge
from flatout.experiments.compare.differences import Finding
from flatout.experiments.compare.judging import Option
from flatout.experiments.compare.options import Variant
from flatout.experiments.levers.moves import Move
from flatout.experiments.runs.replicator import FEWEST_LONG_RUNS
from flatout.experiments.runs.trials import Setup, Simulator, Work

SCOUTING_RUNS = 3
_GROWTH = 4
_MOST_RUNNERS, _MOST_WITH_A_CATCH = 16, 8
# A change leaves the race when it is behind at 99%, as if five intervals had to hold together.
_CAUTION = 5


def undecided(found: Comparison) -> list[Option]:
    """Those that more runs could yet show to help, or that do."""
    settled = (Finding.TOO_SMALL, Finding.WORSE)
    goal = found.goal
    return [o for o in found.options if o.judged[goal].finding not in settled or o.helps(goal)]


def contenders(found: Comparison) -> list[Option]:
    """Those that could yet turn out to be the best, or tied with it."""
    if (best := found.best) is None:
        return undecided(found)

    def is_level(option: Option, leader: Option) -> bool:
        return found.lead_of(option, leader, _CAUTION).finding is not Finding.WORSE

    # One that would gain a proven anything without a catch would be put first.
    sounder = [each for each in undecided(found) if each.has_a_catch < best.has_a_catch]
    alike = [each for each in undecided(found) if each.has_a_catch == best.has_a_catch]
    live = [each for each in alike if each is best or is_level(each, best)]
    # Of those that add hours, only the one that gains most for them can come first.
    thriftiest = next((o for o in found.ranked if o in alike and o.extra_hours), None)
    if thriftiest and thriftiest.helps(found.goal) and any(each.extra_hours for each in live):
        live += [each for each in alike if each.extra_hours and is_level(each, thriftiest)]
    return [each for each in found.options if each in sounder or each in live]


def _front_runners(found: Comparison, *, is_first: bool) -> list[Option]:
    """Of a crowd, those that gain most at first, and later any that a verdict would name."""
    named = [option for option in (found.best, *found.rivals, *found._doubts) if option]
    if not is_first:
        return named
    goal = found.goal
    by_gain = sorted(found.options, key=lambda o: (not o.ends_overload, -o.judged[goal].gain))
    sound = [option for option in by_gain if not option.hidden_catch]
    return sound[:_MOST_RUNNERS] + [o for o in by_gain if o.hidden_catch][:_MOST_WITH_A_CATCH]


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
    is_crowd = len(variants) > _MOST_RUNNERS + _MOST_WITH_A_CATCH and first_runs < setup.runs
    runs, field = min(SCOUTING_RUNS if is_crowd else first_runs, setup.runs), set[str]()
    baseline, *trials = yield from simulator.trials(
        [setup.model, *(v.model for v in variants)], runs
    )
    while True:
        options = list(zip(variants, trials, strict=True))
        found = judge(setup, baseline, options, tolerance, among, weighs_hours=True)
        live = in_question(found)
        if is_crowd:
            field |= {option.name for option in _front_runners(found, is_first=not field)}
            live = [option for option in live if option.name in field]
        if runs >= max(enough_runs, min(first_runs, setup.runs)) and all(
            each is found.best and each.trial.has(runs) for each in live
        ):
            return found
        # Long runs are dear, so past the fewest that settle a figure they go only to a contest.
        are_long = baseline.replicator.share_of(setup.runs) < setup.runs
        if are_long and runs >= FEWEST_LONG_RUNS and contenders(found) == [found.best]:
            return found
        most = FEWEST_LONG_RUNS if are_long and runs < FEWEST_LONG_RUNS else setup.runs
        runs = min(first_runs if runs < first_runs else runs * _GROWTH, most)
        behind = [found.options.index(each) for each in live if not each.trial.has(runs)]
        if not behind and baseline.has(runs):
            return found
        replicators = [baseline.replicator, *(trials[at].replicator for at in behind)]
        baseline, *extended = yield from simulator.advanced(replicators, runs)
        for at, trial in zip(behind, extended, strict=True):
            trials[at] = trial
