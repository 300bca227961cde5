"""How far each single change, or an error in the inputs, moves the most that meets a target."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from flatout.experiments.advise.bisection import least
from flatout.experiments.bottleneck import busiest_crew
from flatout.experiments.levers.crews import hours_added
from flatout.experiments.levers.inputs import Inputs
from flatout.experiments.levers.moves import moves_of
from flatout.experiments.runs.settling import Settling
from flatout.experiments.runs.trials import Simulator, Trial, Work
from flatout.experiments.sweep.ceiling import ERROR, Ceiling, Raise
from flatout.log.metric_table import FAILURE_RATE, LEAD_TIME, WORK
from flatout.spec.model import Model
from flatout.spec.settings import split_time

_EVENTS_FOR_A_TRY, _FEWEST_RUNS = 1_000_000, 3
_IDLED = 0.75
_FINALISTS = 4
_WORTH_SCOUTING = 6
_MOST_TIMES_HIGHER = 4
_MORE_DEFECTS = 1.1


class Change(NamedTuple):
    name: str
    settings: dict[str, str]
    model: Model
    catch: str = ""
    words: str = ""


class CeilingSearch:
    """For a ceiling that lies within its sweep's range."""

    def __init__(self, simulator: Simulator, found: Ceiling) -> None:
        self._simulator, self._found, self._model = simulator, found, found.setup.model
        first, last, following = (
            p.value for p in (found.meeting[0], found.meeting[-1], found.beyond[0])
        )
        self._ladder = list(found.axis.texts[found.axis.texts.index(first) :])
        if found.axis.is_count and int(following) == int(last) + 1:
            self._ladder = [*map(str, range(int(first), _MOST_TIMES_HIGHER * int(following) + 1))]
        self._today = self._ladder.index(last)

    def work(self, options: Sequence[Change]) -> Work[Ceiling]:
        """`options` are followed up whatever the first runs say of them."""
        raises, with_error = [], []
        for each in [*options, *(yield from self._promising(options))]:
            raises += [(yield from self._raise(each))]
        for each in self._errors():
            with_error += [(yield from self._raise(each))]
        raises.sort(
            key=lambda each: (each.steps <= 0, bool(each.catch), -each.steps, each.extra_hours)
        )
        return replace(self._found, raises=tuple(raises), with_error=tuple(with_error))

    def _variant(self, name: str, settings: dict[str, str], catch: str = "") -> list[Change]:
        model = self._simulator.variant(self._model, settings)
        return [Change(name, settings, model, catch)] if model else []

    def _promising(self, options: Sequence[Change]) -> Work[list[Change]]:
        """The changes that do most for the target where it is first missed, and the usual hire."""
        found, target = self._found, self._found.target
        moves = (move for move in moves_of(self._model) if move.key != found.axis.path)
        variants = [v for m in moves for v in self._variant(m.label, m.settings, m.catch)]
        variants = [v for v in variants if all(v.model != option.model for option in options)]
        at_miss = ((each, self._at(each.model, found.beyond[0].value)) for each in variants)
        tried = [(each, model) for each, model in at_miss if model]
        trials = []
        for _, model in tried:
            trials += [(yield from target.glimpse(self._simulator, model, found.setup.runs))]

        def promise(trial: Trial) -> tuple[bool, float, float]:
            wait = trial.mean(target.for_its_kind(LEAD_TIME)) or 0
            return not trial.overloaded, trial.mean(target.metric) or 0, -wait

        order = sorted(range(len(tried)), key=lambda at: promise(trials[at]), reverse=True)
        ranked = [tried[at][0] for at in order]
        sound = [each for each in ranked if not each.catch][:_FINALISTS]
        crew = busiest_crew(found.beyond[0].trial)
        hire = [
            e for e in ranked if crew and f"{crew.key}.servers" in e.settings and e not in sound
        ]
        return sound + hire + [each for each in ranked if each.catch][:1]

    def _errors(self) -> list[Change]:
        if (crew := busiest_crew(self._found.beyond[0].trial)) is None:
            return []
        inputs, names = Inputs(self._model), [self._model.station_names[at] for at in crew.stations]
        paths = [
            p
            for p, each in inputs.at().items()
            if each.station in names and p.endswith(".time.mean")
        ]
        if not paths or self._found.axis.path in paths:
            return []
        name = f"the {crew.name()} take"
        scaled = (
            {k: v for p in paths for k, v in inputs.scaled(p, 1 + by).items()}
            for by in (ERROR, -ERROR)
        )
        both = [variant for settings in scaled for variant in self._variant(name, settings)]
        return both if len(both) == 2 else []

    def _at(self, model: Model, value: str) -> Model | None:
        return self._simulator.variant(model, self._found.axis.settings(value))

    def _raise(self, change: Change) -> Work[Raise]:
        simulator, target = self._simulator, self._found.target
        trials: dict[int, Trial] = {}
        short, today = (self._found.meeting[at].trial.replicator.settling for at in (0, -1))

        def misses(settling: Settling | None, runs: int, rung: int) -> Work[bool]:
            if (model := self._at(change.model, self._ladder[rung - 1])) is None:
                return True
            replicator = simulator.plain_replicator(
                model, within_us=target.within_us, is_a_trial=True, settling=settling
            )
            affordable = int(_EVENTS_FOR_A_TRY / (replicator.events_in_a_run + 1))
            count = min(runs, max(affordable, _FEWEST_RUNS))
            trials[rung - 1] = yield from target.settled(simulator, replicator, count)
            return not target.is_met(trials[rung - 1])

        guess, top = self._today + 2, len(self._ladder)
        if short and today and today.horizon_us > _WORTH_SCOUTING * short.horizon_us:
            guess = (yield from least(partial(misses, short, _FEWEST_RUNS), guess, top)) or top
        # Near its own ceiling, each variant takes about as long to settle as the model does.
        first_miss = yield from least(partial(misses, today, self._found.setup.runs), guess, top)
        at = len(self._ladder) - 1 if first_miss is None else first_miss - 2
        said = self._found.axis.said(self._ladder[max(at, 0)])
        return Raise(
            change.name,
            change.settings,
            self._ladder[at] if at >= 0 else None,
            at - self._today,
            hours_added(self._model, change.model),
            change.catch
            or self._more_defects(trials.get(self._today + 1))
            or self._idles(trials.get(at), at),
            trials.get(at),
            f"under {said}" if at < 0 else said + " or more" * (first_miss is None),
            change.words or change.name,
        )

    def _idles(self, changed: Trial | None, at: int) -> str:
        """Any number of agents will meet a target for other work, if they only wait."""
        axis, today = self._found.axis, self._found.meeting[-1]
        if not (axis.role and changed and at > self._today and int(today.value)):
            return ""
        work = f"{split_time(axis.path)[0].removesuffix('at_once')}{WORK}"
        before = (today.trial.mean(work) or 0) / int(today.value)
        after = (changed.mean(work) or 0) / int(self._ladder[at])
        if after >= _IDLED * before:
            return ""
        return f"each {axis.role} then waits more, and ships {after / before:.0%} as much"

    def _more_defects(self, changed: Trial | None) -> str:
        """Where the target was first missed, since the mix of kinds moves the rate too."""
        if changed is None:
            return ""
        before, after = (
            self._found.beyond[0].trial.mean(FAILURE_RATE) or 0,
            changed.estimate(FAILURE_RATE),
        )
        if after.ci95 is None or after.ci95[0] <= _MORE_DEFECTS * before:
            return ""
        return f"the change failure rate rises from {before:.1%} to {after.mean:.1%}"
