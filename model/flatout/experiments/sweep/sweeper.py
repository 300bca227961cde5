"""Runs a sweep's points."""

import math
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from itertools import chain, product
from typing import Any

from flatout import limits
from flatout.engines.running import Progress
from flatout.engines.runtime import DEFAULT_SEED
from flatout.errors import InputError, quoted, suggestion
from flatout.experiments.by_kind import of_kind
from flatout.experiments.levers.inputs import inputs_of, with_texts
from flatout.experiments.registry import Offer
from flatout.experiments.runs.replicator import Replicator
from flatout.experiments.runs.trials import Simulator, Trial, Work
from flatout.experiments.sweep.axes import default_axis, parse_axis
from flatout.experiments.sweep.points import Place, Point
from flatout.experiments.sweep.sweep import ALWAYS_GIVEN, Sweep
from flatout.log.claims import listed
from flatout.log.metric_table import COST, FAILURE_RATE, THROUGHPUT, WORK, describe
from flatout.spec.examples import DEFAULT
from flatout.spec.loading import ModelSource, load
from flatout.spec.model import Model
from flatout.spec.network import pools_of
from flatout.spec.reader import located

_RUNS = {1: 100, 2: 20}
_POINTS = {1: 19, 2: 20}
_GRIDS = (3, 5, 10)
"""Points a side, in each picture on the way to the whole."""


class Sweeper:
    """Runs points spread over the whole range first, so that a partial result is a coarse one."""

    def __init__(
        self,
        simulator: Simulator,
        model: Model,
        over: Sequence[str] = (),
        *,
        metric: str = THROUGHPUT,
        runs: int | None = None,
        hold: bool = True,
    ) -> None:
        texts = [over] if isinstance(over, str) else list(over) or [default_axis(model)]
        if len(texts) > 2:
            raise InputError(f"there are {len(texts)} settings to sweep; give one or two")
        self._simulator, self._metric, self._hold = simulator, metric, hold
        self.axes = tuple(parse_axis(text, model, _POINTS[len(texts)], hold=hold) for text in texts)
        if len({axis.path for axis in self.axes}) < len(self.axes):
            raise InputError(f"{quoted(self.axes[0].path)} is swept twice; give two settings")
        sizes = [len(axis.texts) for axis in self.axes]
        if math.prod(sizes) > limits.SWEEP_POINTS:
            raise InputError(
                f"the sweep has {math.prod(sizes):,} points; give at most {limits.SWEEP_POINTS:,}"
            )
        self.setup = simulator.setup(model, runs, _RUNS[len(texts)])
        self._order, self.coarse_points = _coarse_to_fine(sizes)
        """How many points make the first picture."""
        self._points: dict[Place, Point] = {}
        # A range that ends in a bad value is refused before any work.
        for corner in product(*({0, size - 1} for size in sizes)):
            self._replicator(corner).check_room(self.setup.runs, len(self._order))
        simulator.expect(len(self._order) * self.setup.runs)

    @property
    def done(self) -> int:
        return len(self._points)

    def work(self) -> Work[Sweep]:
        for trial in self._simulator.each(map(self._replicator, self._order), self.setup.runs):
            if trial:
                if self._metric not in trial.values:
                    mend = suggestion(self._metric, trial.values)
                    raise InputError(f"unknown metric {quoted(self._metric)}; {mend}")
                place = self._order[self.done]
                self._points[place] = self._point(place, trial)
                if self.done >= self.coarse_points:
                    self._simulator.draft = self.result
            yield
        return self.result()

    def result(self) -> Sweep:
        return Sweep(
            self.setup, self.axes, self._metric, dict(sorted(self._points.items())), self._hold
        )

    def repeats(self, earlier: Sweep) -> bool:
        """True for another metric, and after a point is loaded: a sweep overrides its settings."""
        setup = self.setup
        is_alike = earlier.axes == self.axes and replace(earlier.setup, origin=setup.model) == setup
        return is_alike and all(
            self._metric in point.trial.values
            and with_texts(setup.model, point.settings) == point.trial.model
            for point in earlier.points.values()
        )

    def _settings(self, place: Place) -> dict[str, str]:
        pairs = zip(self.axes, place, strict=True)
        return {k: v for axis, at in pairs for k, v in axis.settings(axis.texts[at]).items()}

    def _point(self, place: Place, trial: Trial) -> Point:
        texts = [(axis, axis.texts[at]) for axis, at in zip(self.axes, place, strict=True)]
        where = listed([f"the {axis.label} is {text}" for axis, text in texts])
        values = {axis.path: text for axis, text in texts}
        return Point(self._settings(place), trial, values, f"where {where}")

    def _replicator(self, place: Place) -> Replicator:
        settings = self._settings(place)
        with located(f"at {', '.join(map('='.join, settings.items()))}"):
            return self._simulator.replicator(with_texts(self.setup.model, settings))


def sweep(
    model: ModelSource = DEFAULT,
    over: Sequence[str] = (),
    *,
    metric: str = THROUGHPUT,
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
    such as "review.servers=1,2,4". The default is the first rework chance, from 0 to 0.9.
    Each value lasts through the model's own changes, unless `hold` is false.
    """
    simulator = Simulator(seed=seed, engine=engine, warmup=warmup, executor=executor)
    work = sweeping(simulator, load(model), over=over, metric=metric, runs=runs, hold=hold)
    return simulator.finish(work, progress)


def sweeping(simulator: Simulator, model: Model, *, metric: str, **request: Any) -> Work[Sweep]:
    sweeper, earlier = Sweeper(simulator, model, metric=metric, **request), simulator.earlier
    if isinstance(earlier, Sweep) and sweeper.repeats(earlier):
        return replace(earlier, setup=sweeper.setup, metric=metric)
    return (yield from sweeper.work())


def offers(model: Model) -> dict[str, Offer]:
    settings = {f"{each.path}={each.span}": each.label for each in inputs_of(model)}
    names = [*ALWAYS_GIVEN[:-1], "unfinished"]
    names += [of_kind(kind.name) for kind in model.kinds] * (len(model.kinds) > 1)
    names += [COST] * any(each.cost for each in pools_of(model))
    names += [f"{s}.{key}" for s in model.station_names for key in ("wait_minutes", "utilization")]
    names += [f"pools.{pool.name}.utilization" for pool in model.pools]
    names += [WORK] * (len({kind.size for kind in model.kinds}) > 1)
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
