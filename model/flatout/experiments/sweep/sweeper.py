"""Runs a sweep's points."""

import inspect
import math
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from functools import partial
from itertools import chain, pairwise, product, takewhile
from typing import Any

from flatout import limits
from flatout.engines.running import Progress
from flatout.engines.runtime import DEFAULT_SEED
from flatout.errors import InputError, quoted, suggestion
from flatout.experiments.by_kind import of_kind
from flatout.experiments.compare.options import OptionSource, Variant, read_options, self_contained
from flatout.experiments.levers.inputs import with_texts
from flatout.experiments.registry import Offer
from flatout.experiments.runs.replicator import Replicator, Source
from flatout.experiments.runs.settling import may_settle
from flatout.experiments.runs.trials import Setup, Simulator, Trial, Work
from flatout.experiments.sweep.axes import (
    Axis,
    argument_axis,
    default_axis,
    parse_axis,
    plain_value,
    usual_ranges,
)
from flatout.experiments.sweep.ceiling import Ceiling, stretch
from flatout.experiments.sweep.ceiling_search import CeilingSearch, Change
from flatout.experiments.sweep.points import Place, Point
from flatout.experiments.sweep.sweep import ALWAYS_GIVEN, Sweep
from flatout.experiments.targets import Target
from flatout.log.claims import listed
from flatout.log.log import Log
from flatout.log.metric_table import COST, FAILURE_RATE, THROUGHPUT, describe, output_of
from flatout.spec.examples import DEFAULT
from flatout.spec.loading import ModelSource, load
from flatout.spec.model import Model
from flatout.spec.network import pools_of
from flatout.spec.reader import located

_RUNS = {1: 100, 2: 20}
_POINTS = {1: 19, 2: 20}
_GRIDS = (3, 5, 10)
"""Points a side, in each picture on the way to the whole."""
_VERY_LONG = 12
"""In horizons. Such runs stop as soon as they plainly meet the target or miss it."""
_SEARCHED = 20
"""About how many points' worth of runs it takes to see what raises a target's ceiling."""

_Values = tuple[str, ...]


class Sweeper:
    """Runs points spread over the whole range first, so that a partial result is a coarse one."""

    def __init__(
        self,
        simulator: Simulator,
        source: Source,
        over: Sequence[str] = (),
        *,
        metric: str = THROUGHPUT,
        target: str | None = None,
        options: Sequence[str] = (),
        runs: int | None = None,
        hold: bool = True,
    ) -> None:
        self._simulator, self._source, self._metric, self._hold = simulator, source, metric, hold
        self.axes = _axes(source, [over] if isinstance(over, str) else list(over), hold)
        self._runs = simulator.count(runs, _RUNS[len(self.axes)])
        self._target = None if target is None else Target.parse(target)
        if options and target is None:
            raise InputError("options: these are tried against a target; give a target too")
        self._options: list[Variant] = []
        self._setup: Setup | None = None
        """Only a function's runs can tell it."""
        order, self.coarse_points = _coarse_to_fine([len(axis.texts) for axis in self.axes])
        """How many points make the first picture."""
        self._order = [
            tuple(a.texts[n] for a, n in zip(self.axes, at, strict=True)) for at in order
        ]
        self._points: dict[_Values, Point] = {}
        if not callable(source):
            self._set_up(simulator.setup(source, self._runs, self._runs))
            self._options = read_options(source, list(options), hold=hold) if options else []
            # A range that ends in a bad value is refused before any work.
            for corner in product(*({axis.texts[0], axis.texts[-1]} for axis in self.axes)):
                self._replicator(corner).check_room(self._runs, len(order))
        simulator.expect((len(order) + _SEARCHED * (target is not None)) * self._runs)

    @property
    def done(self) -> int:
        return len(self._points)

    def work(self) -> Work[Sweep]:
        yield from self._run(self._left)
        if self._target is None or len(self.axes) > 1:
            return self.result()
        while between := self._added(self._target):
            yield from self._run(between)
        found = self.result()
        self._simulator.draft = lambda: found
        if not (found.ceiling and found.ceiling.beyond) or callable(self._source):
            return found
        options = [
            Change(v.name, v.settings, v.model, words=v.words)
            for v in self._options
            if isinstance(v.model, Model)
        ]
        searched = yield from CeilingSearch(self._simulator, found.ceiling).work(options)
        return replace(found, ceiling=searched)

    def climb(self) -> Work[None]:
        """Runs a curve up to its first miss before the rest, so that a draft gives the ceiling.

        The points past that lie near the line's limit, and take the longest by far.
        """
        assert self._target is not None
        was_met = False
        for text in self.axes[0].texts:
            trial = yield from self._run_alone((text,))
            if was_met and not self._target.may_be_met(trial):
                break
            was_met |= self._target.is_met(trial)
        while between := self._added(self._target):
            for values in between:
                yield from self._run_alone(values)
        for values in self._left:
            yield from self._run_alone(values)

    def result(self) -> Sweep:
        assert self._setup is not None
        indices = [{text: at for at, text in enumerate(axis.texts)} for axis in self.axes]
        placed = ((tuple(map(dict.__getitem__, indices, v)), p) for v, p in self._points.items())
        points = dict(sorted(placed, key=lambda pair: pair[0]))
        texts = tuple(each.text for each in self._options)
        found = Sweep(
            self._setup, self.axes, self._metric, points, self._target, None, self._hold, texts
        )
        if not self._target or len(self.axes) > 1 or self._undecided(self._target):
            return found
        ceiling = Ceiling(self._setup, self._target, self.axes[0], self._first_points())
        return replace(found, ceiling=ceiling) if found.is_complete or ceiling.beyond else found

    def again(self, earlier: Sweep) -> Sweep | None:
        """The same points, for another metric or after one is loaded: a sweep overrides it."""
        if self._setup is None or self._target or earlier.target or earlier.axes != self.axes:
            return None
        model = self._setup.model
        is_alike = replace(earlier.setup, origin=model) == self._setup and all(
            self._metric in point.trial.values
            and with_texts(model, point.settings) == point.trial.model
            for point in earlier.points.values()
        )
        return replace(earlier, setup=self._setup, metric=self._metric) if is_alike else None

    def _set_up(self, setup: Setup) -> None:
        self._setup, self._target = setup, self._target and self._target.fitted_to(setup)

    def _run(self, wanted: Sequence[_Values]) -> Work[None]:
        waiting = iter(wanted)
        for trial in self._simulator.each(map(self._replicator, wanted), self._runs):
            if trial:
                self._add(next(waiting), trial)
            yield

    def _add(self, values: _Values, trial: Trial) -> None:
        if self._setup is None:
            self._set_up(trial.setup)
        if self._metric not in trial.values:
            mend = suggestion(self._metric, trial.values)
            raise InputError(f"unknown metric {quoted(self._metric)}; {mend}")
        self._points[values] = self._point(values, trial)
        if self.done >= self.coarse_points:
            self._simulator.draft = self.result

    def _run_alone(self, values: _Values) -> Work[Trial]:
        """With its pilot in steps, between which a page can draw."""
        simulator, source = self._simulator, self._source
        assert self._target is not None
        assert not callable(source)
        if may_settle(source):
            yield from simulator.look_ahead(with_texts(source, self._settings(values)))
        replicator = self._replicator(values)
        if replicator.settling and replicator.settling.horizon_us > _VERY_LONG * source.horizon:
            trial = yield from self._target.settled(simulator, replicator, self._runs)
        else:
            (trial,) = yield from simulator.advanced([replicator], self._runs)
        self._add(values, trial)
        yield
        return trial

    @property
    def _left(self) -> list[_Values]:
        return [values for values in self._order if values not in self._points]

    def _first_points(self) -> list[Point]:
        """Of a curve, in order, up to the first that has yet to be run."""
        places = ((text,) for text in self.axes[0].texts)
        return [self._points[at] for at in takewhile(self._points.__contains__, places)]

    def _added(self, target: Target) -> list[_Values]:
        """Puts the counts that are undecided on the axis."""
        if between := self._undecided(target):
            self.axes = (self.axes[0].with_values(between),)
        return [(text,) for text in between]

    def _undecided(self, target: Target) -> list[str]:
        """The counts halfway between neighbours of which just one meets the target, or may."""
        (axis,) = self.axes
        if not (axis.is_count and axis.is_range):
            return []
        points = self._first_points()
        gaps = set()
        for meets in (target.is_met, target.is_surely_met, target.may_be_met):
            if meeting := stretch(points, meets):
                gaps |= {points.index(meeting[0]) - 1, points.index(meeting[-1])}
        counts = (int(point.value) for point in points)
        pairs = [pair for at, pair in enumerate(pairwise(counts)) if at in gaps]
        return [str((low + high) // 2) for low, high in pairs if high - low > 1]

    def _settings(self, values: _Values) -> dict[str, str]:
        pairs = zip(self.axes, values, strict=True)
        return {k: v for axis, text in pairs for k, v in axis.settings(text).items()}

    def _point(self, values: _Values, trial: Trial) -> Point:
        pairs = list(zip(self.axes, values, strict=True))
        where = listed([f"the {axis.label} is {axis.said(text)}" for axis, text in pairs])
        by_path = {axis.path: text for axis, text in pairs}
        words = tuple(axis.said(text) for axis, text in pairs)
        return Point(self._settings(values), trial, by_path, f"where {where}", words)

    def _replicator(self, values: _Values) -> Replicator:
        source, settings = self._source, self._settings(values)
        with located(f"at {', '.join(map('='.join, settings.items()))}"):
            varied: Source = (
                partial(source, **{name: plain_value(text) for name, text in settings.items()})
                if callable(source)
                else with_texts(source, settings)
            )
            within_us = self._target.within_us if self._target else 0
            return self._simulator.replicator(varied, within_us=within_us)


def _axes(source: Source, texts: list[str], hold: bool) -> tuple[Axis, ...]:
    texts = texts if texts or callable(source) else [default_axis(source)]
    if not 1 <= len(texts) <= 2:
        raise InputError(f"there are {len(texts)} settings to sweep; give one or two")
    points = _POINTS[len(texts)]
    if callable(source):
        axes = tuple(argument_axis(text, points) for text in texts)
        try:
            inspect.signature(source).bind(0, **{axis.path: 0 for axis in axes})
        except TypeError as error:
            names = listed([axis.path for axis in axes])
            raise InputError(f"the function cannot take a seed and {names}: {error}") from None
    else:
        axes = tuple(parse_axis(text, source, points, hold=hold) for text in texts)
    if len({axis.path for axis in axes}) < len(axes):
        raise InputError(f"{quoted(axes[0].path)} is swept twice; give two settings")
    if (count := math.prod(len(axis.texts) for axis in axes)) > limits.SWEEP_POINTS:
        raise InputError(f"the sweep has {count:,} points; give at most {limits.SWEEP_POINTS:,}")
    return axes


def sweep(
    model: ModelSource | Callable[..., Log] = DEFAULT,
    over: Sequence[str] = (),
    *,
    metric: str = THROUGHPUT,
    target: str | None = None,
    options: Sequence[OptionSource] = (),
    runs: int | None = None,
    seed: int = DEFAULT_SEED,
    engine: str | None = None,
    warmup: str = "0",
    hold: bool = True,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> Sweep:
    """Runs the model over one or two ranges, with the same seeds at every point.

    A range is "ci.rework.chance=0..0.9", "code.time.mean=15m..1h:10" for ten points, or a list
    such as "review.servers=1,2,4". The default is the number of agents that make work, or else the
    first rework chance. Each value lasts through the model's own changes, unless `hold` is false.

    With a `target`, such as "85% of feature within 3d", it finds the most that still meets it, and
    which single change, or which of `options`, raises that most.

    It also takes a function from a seed to a log. A range then names one of its keywords.
    """
    simulator = Simulator(seed=seed, engine=engine, warmup=warmup, executor=executor)
    texts = self_contained([options] if isinstance(options, str) else options)
    request = {"over": over, "metric": metric, "target": target, "options": texts}
    source = model if callable(model) else load(model)
    return simulator.finish(sweeping(simulator, source, runs=runs, hold=hold, **request), progress)


def sweeping(simulator: Simulator, source: Source, **request: Any) -> Work[Sweep]:
    sweeper, earlier = Sweeper(simulator, source, **request), simulator.earlier
    if isinstance(earlier, Sweep) and (again := sweeper.again(earlier)):
        return again
    return (yield from sweeper.work())


def offers(model: Model) -> dict[str, Offer]:
    settings = {f"{path}={span}": label for path, (label, span) in usual_ranges(model).items()}
    names = [*ALWAYS_GIVEN[:-1], "unfinished"]
    names += [of_kind(kind.name) for kind in model.kinds] * (len(model.kinds) > 1)
    names += [COST] * any(each.cost for each in pools_of(model))
    names += [f"{s}.{key}" for s in model.station_names for key in ("wait_minutes", "utilization")]
    names += [f"pools.{pool.name}.utilization" for pool in model.pools]
    names += [output_of([model])]
    names += [FAILURE_RATE] * any(kind.defects for kind in model.kinds)
    return {
        "over": Offer(settings, [default_axis(model)]),
        "metric": Offer({name: describe(name).heading for name in names}),
    }


def _coarse_to_fine(sizes: list[int]) -> tuple[list[Place], int]:
    def grid(most: int) -> Iterator[Place]:
        counts = [min(most, size) for size in sizes]
        pairs = zip(counts, sizes, strict=True)
        return product(*([(2 * n + 1) * size // (2 * k) for n in range(k)] for k, size in pairs))

    grids = [list(grid(most)) for most in (*_GRIDS, max(sizes))]
    return list(dict.fromkeys(chain(*grids))), len(grids[0])
