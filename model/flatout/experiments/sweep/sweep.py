"""One or two settings, each over a range: simulation beside theory at every point."""

import math
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, pairwise, product
from typing import Any

from flatout import limits
from flatout.engines.running import Progress
from flatout.engines.runtime import DEFAULT_SEED
from flatout.errors import InputError, quoted, suggestion
from flatout.experiments.answers import OF_THE_MEAN, Answer, Provenance, Table, interval
from flatout.experiments.compare.differences import Finding, difference
from flatout.experiments.levers.inputs import inputs_of, with_texts
from flatout.experiments.levers.overrides import overridden
from flatout.experiments.registry import DEFAULT_TOLERANCE, HOLD_IT, Offer
from flatout.experiments.runs.replicator import Replicator
from flatout.experiments.runs.trials import Setup, Simulator, Trial, Work
from flatout.experiments.sweep.axes import Axis, default_axis, parse_axis
from flatout.experiments.theory.beside_runs import bottleneck_name
from flatout.experiments.theory.theory import APPROXIMATION, Theory, theory
from flatout.log.claims import Claim, listed
from flatout.log.metric_table import COST, FAILURE_RATE, LEAD_TIME, THROUGHPUT, WORK, Unit, describe
from flatout.spec.examples import DEFAULT
from flatout.spec.loading import ModelSource, load
from flatout.spec.model import Model
from flatout.spec.network import pools_of
from flatout.spec.reader import located

_RUNS = {1: 100, 2: 20}
_POINTS = {1: 19, 2: 20}
_GRIDS = (3, 5, 10)
"""Points a side, in each picture on the way to the whole."""
_ALWAYS_GIVEN = (THROUGHPUT, "lead_time_mean_hours", "lead_time_p50_hours", LEAD_TIME, COST)
_MOST_ROWS = 24
_METHOD = (
    "Every point is run on the same seeds, and has its own 95% interval (Student's t). The theory "
    "and the bottleneck come from the traffic equations."
)

Place = tuple[int, ...]
"""An index along each axis."""


@dataclass(frozen=True, eq=False)
class Point:
    settings: dict[str, str]
    trial: Trial
    values: dict[str, str]
    """Each axis's, by its path: the settings, less those that only hold them."""

    @cached_property
    def theory(self) -> Theory:
        return theory(self.trial.model)

    @property
    def place(self) -> str:
        return ", ".join(map("=".join, self.values.items()))

    @property
    def bottleneck(self) -> str | None:
        return bottleneck_name(self.theory)


@dataclass(frozen=True, eq=False, repr=False)
class Sweep(Answer):
    setup: Setup
    axes: tuple[Axis, ...]
    metric: str
    points: dict[Place, Point]
    """In order. While the sweep is under way, only those that have been run."""

    @property
    def is_complete(self) -> bool:
        return len(self.points) == math.prod(len(axis.texts) for axis in self.axes)

    def claims(self) -> list[Claim]:
        metric = describe(self.metric)
        means = [(p.trial.mean(self.metric), p) for p in self.points.values()]
        known = [(mean, point) for mean, point in means if mean is not None]
        paths = {path: "" for axis in self.axes for path in axis.paths}
        warning = overridden(self.setup.model, paths, HOLD_IT)
        if not known:
            return [Claim(f"{metric.heading} is undefined at every point."), *warning]
        if len(self.axes) == 2:
            known.sort(key=lambda pair: pair[0])
        ends = (known[0], known[-1])
        first, last = (
            f"{metric.phrase(mean, [end for end, _ in ends])} at {point.place}{self._plateau(mean)}"
            for mean, point in ends
        )
        unknown = len(means) - len(known)
        gaps = f", and is undefined at {unknown:,} of the points" if unknown else ""
        heading = metric.column_over(self.setup.measured) if self.metric == COST else metric.heading
        texts = (
            f"{heading} goes from {first} to {last}{gaps}.",
            self._turn(known) if len(self.axes) == 1 else "",
            self._bottlenecks,
            self._overload,
        )
        return [*(Claim(text.strip()) for text in texts if text), *warning]

    def _turn(self, known: list[tuple[float, Point]]) -> str:
        """Where the curve is better than at either end, plainly and by enough to matter."""
        metric = describe(self.metric)
        top, point = max(known, key=lambda pair: pair[0] * metric.better)
        for _, end in (known[0], known[-1]):
            before, after = (each.trial.values[self.metric] for each in (end, point))
            lead = difference(self.metric, before, after, len(known), DEFAULT_TOLERANCE)
            if lead.finding is not Finding.BETTER:
                return ""
        return f"It is best between them, with {metric.phrase(top)} at {point.place}."

    def tables(self) -> list[Table]:
        metric, points = describe(self.metric), self._telling_points()
        means = [point.trial.mean(metric.name) for point in points]

        def cells(point: Point) -> list[str]:
            found = point.trial.estimate(metric.name)
            return [
                *point.values.values(),
                metric.text(found.mean, means),
                interval(metric, found.ci95, means),
                metric.text(point.theory.metrics.get(metric.name), means),
                (point.bottleneck or "none") + ", overloaded" * point.trial.overloaded,
            ]

        name = "The points"
        if is_part := len(points) < len(self.points):
            name = f"{len(points)} of the {len(self.points):,} points: where the answer changes"
        heads = [
            *(axis.label for axis in self.axes),
            metric.column_over(self.setup.measured),
            OF_THE_MEAN,
            "Theory",
        ]
        listing = Table(
            name, [*heads, "Bottleneck"], [cells(p) for p in points], {len(heads)}, is_part=is_part
        )
        if len(self.axes) == 1:
            return [listing]
        return [self._grid(), listing] if self.is_complete else []

    def _grid(self) -> Table:
        (across, down), metric = self.axes, describe(self.metric)
        means = {place: point.trial.mean(self.metric) for place, point in self.points.items()}
        largest = [max(abs(mean or 0) for mean in means.values())]
        rows = [
            [text, *(metric.text(means[x, y], largest) for x in range(len(across.texts)))]
            for y, text in enumerate(down.texts)
        ]
        return Table(
            metric.column_over(self.setup.measured),
            [f"{down.path} \\ {across.path}", *across.texts],
            rows,
            (),
            True,
        )

    def _telling_points(self) -> list[Point]:
        """All of a curve. Of a map, its corners and both sides of each kind of border."""
        if len(self.axes) == 1 or len(self.points) <= _MOST_ROWS:
            return list(self.points.values())
        states = {at: (p.bottleneck, p.trial.overloaded) for at, p in self.points.items()}
        borders: dict[object, list[tuple[Place, Place]]] = {}
        for (x, y), state in states.items():
            for beside in ((x + 1, y), (x, y + 1)):
                if states.get(beside, state) != state:
                    borders.setdefault(frozenset([state, states[beside]]), []).append(
                        ((x, y), beside)
                    )
        kept = set(product(*({0, len(axis.texts) - 1} for axis in self.axes)))
        each = max((_MOST_ROWS - len(kept)) // (2 * len(borders) or 1), 1)
        for pairs in borders.values():
            kept.update(chain(*pairs[:: math.ceil(len(pairs) / each)]))
        return [point for place, point in self.points.items() if place in kept]

    def notes(self) -> list[str]:
        return [f"On the theory: {note}" for note in self.theory_notes]

    def provenance(self) -> Provenance:
        settings = " and ".join(axis.label for axis in self.axes)
        request: dict[str, Any] = {"over": [axis.text for axis in self.axes], "metric": self.metric}
        is_held = any(len(axis.paths) > 1 for axis in self.axes)
        question = f"How does {describe(self.metric).label} depend on {settings}?"
        return Provenance("sweep", request | {"hold": is_held}, question, _METHOD)

    def points_near(self, value: float) -> list[Point]:
        """Those too close to it to matter. On a plateau, noise decides which is the extreme."""
        means = ((point, point.trial.mean(self.metric)) for point in self.points.values())
        slack = DEFAULT_TOLERANCE * abs(value)
        return [point for point, mean in means if mean is not None and abs(mean - value) <= slack]

    def _plateau(self, value: float) -> str:
        others = len(self.points_near(value)) - 1 if len(self.axes) == 2 else 0
        points = "1 other point gives" if others == 1 else f"{others:,} other points give"
        return f" ({points} much the same)" if others else ""

    @property
    def theory_notes(self) -> list[str]:
        """Where the theory of the metric is a bound or an approximation, at any point."""
        known = [p.theory for p in self.points.values() if self.metric in p.theory.metrics]
        is_flow = describe(self.metric).unit in (Unit.PER_DAY, Unit.SHARE)
        notes = dict.fromkeys(note for each in known for note in each.notes)
        return [note for note in notes if not (is_flow and note == APPROXIMATION)]

    @property
    def _overload(self) -> str:
        if not describe(self.metric).is_time:
            return ""
        count = sum(point.trial.overloaded for point in self.points.values())
        return (
            f" The line is overloaded at {count:,} of the {len(self.points):,} points, "
            "where times leave out a growing backlog."
        ) * bool(count)

    @property
    def _bottlenecks(self) -> str:
        points = list(self.points.values())
        names = [n for n in dict.fromkeys(p.bottleneck for p in points) if n is not None]
        if not names:
            return "No station limits it."
        if all(point.bottleneck == names[0] for point in points):
            return f"The bottleneck is {names[0]} throughout."
        if len(self.axes) == 2:
            places = names + ["no station"] * any(point.bottleneck is None for point in points)
            return f"The bottleneck moves between {listed(places)}."
        moves = [
            f"to {after.bottleneck or 'no station'} at {after.place}"
            for before, after in pairwise(points)
            if after.bottleneck != before.bottleneck
        ]
        return f"The bottleneck moves from {points[0].bottleneck or 'no station'} {listed(moves)}."

    def to_data(self) -> dict[str, Any]:
        """As `flatout sweep --json` prints it."""
        metrics = list(dict.fromkeys([self.metric, *_ALWAYS_GIVEN]))
        points = [
            {
                "settings": point.settings,
                "bottleneck": point.theory.bottleneck,
                "theory": {name: point.theory.metrics.get(name) for name in metrics},
            }
            | point.trial.to_data(metrics)
            for point in self.points.values()
        ]
        return self._common_data() | {
            "metric": self.metric,
            "theory_notes": self.theory_notes,
            "axes": [{"path": axis.path, "values": list(axis.texts)} for axis in self.axes],
            "points": points,
        }

    def rows(self) -> list[dict[str, Any]]:
        def row(point: Point) -> dict[str, Any]:
            found = point.trial.estimate(self.metric)
            return point.values | {
                self.metric: found.mean,
                "ci95_low": found.ci95 and found.ci95[0],
                "ci95_high": found.ci95 and found.ci95[1],
                "theory": point.theory.metrics.get(self.metric),
                "bottleneck": point.theory.bottleneck,
                "overloaded": point.trial.overloaded,
            }

        return [row(point) for point in self.points.values()]

    def __repr__(self) -> str:
        return f"<Sweep of {len(self.points):,} points. {self.verdict}>"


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
        hold: bool = False,
    ) -> None:
        texts = [over] if isinstance(over, str) else list(over) or [default_axis(model)]
        if len(texts) > 2:
            raise InputError(f"there are {len(texts)} settings to sweep; give one or two")
        self._simulator, self._metric = simulator, metric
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
                self._points[place] = Point(self._settings(place), trial, self._values(place))
                if self.done >= self.coarse_points:
                    self._simulator.draft = self.result
            yield
        return self.result()

    def result(self) -> Sweep:
        return Sweep(self.setup, self.axes, self._metric, dict(sorted(self._points.items())))

    def repeats(self, earlier: Sweep) -> bool:
        """True for another metric, and after a point is loaded: a sweep overrides its settings."""
        setup = self.setup
        is_alike = earlier.axes == self.axes and replace(earlier.setup, model=setup.model) == setup
        return is_alike and all(
            self._metric in point.trial.values
            and with_texts(setup.model, point.settings) == point.trial.model
            for point in earlier.points.values()
        )

    def _settings(self, place: Place) -> dict[str, str]:
        pairs = zip(self.axes, place, strict=True)
        return {k: v for axis, at in pairs for k, v in axis.settings(axis.texts[at]).items()}

    def _values(self, place: Place) -> dict[str, str]:
        return {axis.path: axis.texts[at] for axis, at in zip(self.axes, place, strict=True)}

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
    hold: bool = False,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> Sweep:
    """Runs the model over one or two ranges, with the same seeds at every point.

    A range is "ci.rework.chance=0..0.9", "code.time.mean=15m..1h:10" for ten points, or a list
    such as "review.servers=1,2,4". The default is the first rework chance, from 0 to 0.9.
    With `hold`, each value lasts through the model's own changes.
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
    names = [*_ALWAYS_GIVEN[:-1], "unfinished"]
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
