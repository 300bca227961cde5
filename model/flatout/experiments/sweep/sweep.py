"""One or two settings, each over a range: simulation beside theory at every point."""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, product
from typing import Any

from flatout.experiments.answers import OF_THE_MEAN, Answer, Provenance, Table, interval
from flatout.experiments.by_kind import kinds_in, of_kind
from flatout.experiments.runs.trials import Setup
from flatout.experiments.sweep.axes import Axis, plain_value
from flatout.experiments.sweep.ceiling import Ceiling
from flatout.experiments.sweep.points import Place, Point
from flatout.experiments.sweep.shape import Shape, is_near
from flatout.experiments.targets import Target
from flatout.experiments.theory.theory import APPROXIMATION
from flatout.log.claims import Claim, worded
from flatout.log.metric_table import COST, LEAD_TIME, THROUGHPUT, Unit, describe
from flatout.spec.network import called

ALWAYS_GIVEN = (THROUGHPUT, "lead_time_mean_hours", "lead_time_p50_hours", LEAD_TIME, COST)
_MOST_ROWS = 24
_MOST_KINDS = 4
_METHOD = (
    "Every point is run on the same seeds, and has its own 95% interval (Student's t). The theory "
    "comes from the traffic equations. A bottleneck is named only where more of it would ship more."
)


@dataclass(frozen=True, eq=False, repr=False)
class Sweep(Answer):
    setup: Setup
    axes: tuple[Axis, ...]
    metric: str
    points: dict[Place, Point]
    """In order. While the sweep is under way, only those that have been run."""
    target: Target | None = None
    ceiling: Ceiling | None = None
    """For a curve with a target, once it is known."""
    _is_held: bool = True
    _options: tuple[str, ...] = ()
    _remarks: tuple[Claim, ...] = ()

    @property
    def meets_up_to(self) -> float | str | None:
        """The last value, going up, that still meets the target."""
        last = self.ceiling and self.ceiling.last
        return plain_value(last.value) if last else None

    def details(self) -> list[Claim]:
        return [*(self.ceiling.details() if self.ceiling else ()), *map(Claim, self.notes())]

    @property
    def is_complete(self) -> bool:
        return len(self.points) == math.prod(len(axis.texts) for axis in self.axes)

    def claims(self) -> list[Claim]:
        if self.ceiling:
            return list(self.ceiling.claims())
        claims = self._shape()
        if self.target and self.is_complete:
            count = sum(self.target.is_met(point.trial) for point in self.points.values())
            where = f"{count:,} of the {len(self.points):,} points"
            claims.append(Claim(f"{self.target.words()} is met at {where}."))
        return [*claims, *self._remarks]

    def _shape(self) -> list[Claim]:
        metric = describe(self.metric)
        heading = metric.column_over(self.setup.measured) if self.metric == COST else metric.heading
        return list(Shape(self.axes, list(self.points.values()), metric, heading).claims())

    @cached_property
    def _by_kind(self) -> dict[str, str]:
        """Each kind's own metric or, where the kinds have none, its lead time."""
        trials = [point.trial for point in self.points.values()]
        metric = self.metric if kinds_in(trials, self.metric) and not self.target else LEAD_TIME
        return {kind: of_kind(kind, metric) for kind in kinds_in(trials, metric)}

    def tables(self) -> list[Table]:
        metric, points = describe(self.metric), self._telling_points()
        means = [point.trial.mean(metric.name) for point in points]
        of_kinds = [describe(name) for name in self._by_kind.values()][:_MOST_KINDS]
        has_theory = any(point.expected(metric.name) is not None for point in points)
        targets = [self.target] if self.target else []
        among = [point.trial.mean(each.name) for point in points for each in of_kinds]

        def cells(point: Point) -> list[str]:
            found = point.trial.estimate(metric.name)
            return [
                *point.words,
                metric.text(found.mean, means),
                interval(metric, found.ci95, means),
                *[metric.text(point.expected(metric.name), means)] * has_theory,
                *(
                    each.text(point.trial.mean(each.name), among)
                    + " so far" * (each.is_time and point.trial.overloaded)
                    for each in of_kinds
                ),
                *(_outcome(target, point) for target in targets),
                (point.bottleneck or "none") + ", overloaded" * point.trial.overloaded,
            ]

        name = "The points"
        if is_part := len(points) < len(self.points):
            name = f"{len(points)} of the {len(self.points):,} points: where the answer changes"
        heads = [
            *(axis.label for axis in self.axes),
            metric.column_over(self.setup.measured),
            OF_THE_MEAN,
            *["Theory"] * has_theory,
            *(each.column for each in of_kinds),
            *(f"Target: {target}" for target in targets),
        ]
        # Beside a missed target, a bare "Bottleneck" would read as the reason for the miss.
        limit = "What limits output" if targets else "Bottleneck"
        listing = Table(
            name, [*heads, limit], [cells(p) for p in points], {len(heads)}, is_part=is_part
        )
        if len(self.axes) == 1:
            return [*(self.ceiling.tables() if self.ceiling else ()), listing]
        return [self._grid(), listing] if self.is_complete else []

    def _grid(self) -> Table:
        (across, down), metric = self.axes, describe(self.metric)
        means = {place: point.trial.mean(self.metric) for place, point in self.points.items()}
        largest = [max(abs(mean or 0) for mean in means.values())]
        rows = [
            [
                down.said(text),
                *(metric.text(means[x, y], largest) for x in range(len(across.texts))),
            ]
            for y, text in enumerate(down.texts)
        ]
        return Table(
            metric.column_over(self.setup.measured),
            [f"{down.label} \\ {across.label}", *map(across.said, across.texts)],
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
        shape = [worded(self._shape())] if self.ceiling else []
        return shape + [f"On the theory: {note}" for note in self.theory_notes]

    def provenance(self) -> Provenance:
        settings = " and ".join(axis.label for axis in self.axes)
        request: dict[str, Any] = {"over": [axis.text for axis in self.axes], "metric": self.metric}
        question = f"How does {describe(self.metric).label} depend on {settings}?"
        if self.target:
            request |= {"target": str(self.target), "options": list(self._options)}
        if self.ceiling:
            role = self.axes[0].role
            goal = self.ceiling.target.words()
            question = f"How far can the {settings} go and still meet {goal}?"
            question = f"How many {called(role)} can this team take?" if role else question
        return Provenance("sweep", request | {"hold": self._is_held}, question, _METHOD)

    def points_near(self, value: float) -> list[Point]:
        """Those too close to it to matter. On a plateau, noise decides which is the extreme."""
        return [p for p in self.points.values() if is_near(p.trial.mean(self.metric), value)]

    @property
    def theory_notes(self) -> list[str]:
        """Where the theory of the metric is a bound or an approximation, at any point."""
        known = [
            p.theory for p in self.points.values() if p.theory and self.metric in p.theory.metrics
        ]
        is_flow = describe(self.metric).unit in (Unit.PER_DAY, Unit.SHARE)
        notes = dict.fromkeys(note for each in known for note in each.notes)
        return [note for note in notes if not (is_flow and note == APPROXIMATION)]

    def to_data(self) -> dict[str, Any]:
        """As `flatout sweep --json` prints it."""
        metrics = list(dict.fromkeys([self.metric, *ALWAYS_GIVEN, *self._by_kind.values()]))
        metrics += [self.target.metric] if self.target and self.target.metric not in metrics else []
        points = [
            {
                "settings": point.settings,
                "bottleneck": point.limit and point.limit.key,
                "theory": {name: point.expected(name) for name in metrics},
            }
            | self._meets(point)
            | point.trial.to_data(metrics)
            for point in self.points.values()
        ]
        return self._common_data() | {
            "metric": self.metric,
            "theory_notes": self.theory_notes,
            "axes": [{"path": axis.path, "values": list(axis.texts)} for axis in self.axes],
            "points": points,
            **({"target": str(self.target), "meets_up_to": None} if self.target else {}),
            **(self.ceiling.to_data() if self.ceiling else {}),
        }

    def _meets(self, point: Point) -> dict[str, bool]:
        return {"meets": self.target.is_met(point.trial)} if self.target else {}

    def rows(self) -> list[dict[str, Any]]:
        def row(point: Point) -> dict[str, Any]:
            found = point.trial.estimate(self.metric)
            return point.values | {
                self.metric: found.mean,
                "ci95_low": found.ci95 and found.ci95[0],
                "ci95_high": found.ci95 and found.ci95[1],
                "theory": point.expected(self.metric),
                **{name: point.trial.mean(name) for name in self._by_kind.values()},
                "bottleneck": point.limit and point.limit.key,
                "overloaded": point.trial.overloaded,
                **({t.metric: point.trial.mean(t.metric)} if (t := self.target) else {}),
                **self._meets(point),
            }

        return [row(point) for point in self.points.values()]

    def __repr__(self) -> str:
        return f"<Sweep of {len(self.points):,} points. {self.verdict}>"


def _outcome(target: Target, point: Point) -> str:
    if target.within_us and point.trial.overloaded:  # its share so far would only go on falling
        return "missed"
    reached = target.amount(point.trial.mean(target.metric) or 0)
    return f"{reached}, {'met' if target.is_met(point.trial) else 'missed'}"
