"""What a curve or a map shows, in sentences."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, takewhile

from flatout.experiments.answers import slow_to_settle
from flatout.experiments.bottleneck import longest_queue, why_no_more
from flatout.experiments.by_kind import kinds_in, kinds_sentence, of_kind
from flatout.experiments.compare.differences import Difference, Finding, difference
from flatout.experiments.registry import DEFAULT_TOLERANCE
from flatout.experiments.sweep.axes import Axis
from flatout.experiments.sweep.points import Point
from flatout.log.claims import Claim, Says, listed
from flatout.log.metric_table import LEAD_TIME, SOUND_WORK, THROUGHPUT, WORK, Metric

_OUTPUTS = (THROUGHPUT, WORK, SOUND_WORK)
_WORTH_CALLING_A_QUEUE = 0.1


def is_near(mean: float | None, value: float) -> bool:
    return mean is not None and abs(mean - value) <= DEFAULT_TOLERANCE * abs(value)


@dataclass(frozen=True)
class Shape:
    axes: Sequence[Axis]
    points: Sequence[Point]
    metric: Metric
    heading: str

    def claims(self) -> Iterator[Claim]:
        if not self._known:
            yield Claim(f"{self.metric.heading} is undefined at every point.")
            return
        yield from self._curve() if len(self.axes) == 1 else self._map()
        if unknown := len(self.points) - len(self._known):
            yield Claim(f"It is undefined at {unknown:,} of the points.")
        yield from self._whose_work()
        if self.metric.is_time and (slow := [p for p in self.points if p.trial.slow_to_settle]):
            worst = max(slow, key=lambda point: point.trial.mean(LEAD_TIME) or 0)
            yield from slow_to_settle(worst.trial, f"W{worst.place[1:]}")
        count = sum(point.trial.overloaded for point in self.points)
        if count and self.metric.is_time:
            where = f"at {count:,} of the {len(self.points):,} points"
            yield Claim(f"The line is overloaded {where}, where waits keep growing.")

    @cached_property
    def _known(self) -> list[tuple[float, Point]]:
        """In order along a curve, and from the least to the greatest in a map."""
        means = ((point.trial.mean(self.metric.name), point) for point in self.points)
        known = [(mean, point) for mean, point in means if mean is not None]
        return known if len(self.axes) == 1 else sorted(known, key=lambda pair: pair[0])

    def _curve(self) -> Iterator[Claim]:
        (axis,), (old, first), (new, last) = self.axes, self._known[0], self._known[-1]
        course = f"as the {axis.label} goes from {first.said} to {last.said}"
        if all(is_near(mean, old) for mean, _ in self._known):
            reason = self._why_flat(last)
            text = f"{self.heading} stays near {self.metric.phrase(old)} {course}"
            text += f", because {reason}." if reason else "."
            yield Claim(text, Says.LEVELS_OFF, (first.value, last.value))
            if self.metric.name in _OUTPUTS:
                return
        else:
            start, end = self.metric.phrases(old, new)
            yield Claim(f"{self.heading} goes from {start} to {end} {course}.")
            yield from self._turn() or self._plateau()
        yield self._bottlenecks_along()

    def _map(self) -> Iterator[Claim]:
        ends = (self._known[0], self._known[-1])

        def told(mean: float, point: Point) -> str:
            others = sum(is_near(each, mean) for each, _ in self._known) - 1
            alike = "1 other point gives" if others == 1 else f"{others:,} other points give"
            figure = self.metric.phrase(mean, [end for end, _ in ends])
            return f"{figure}, {point.place}" + f" ({alike} much the same)" * bool(others)

        yield Claim(f"{self.heading} goes from {told(*ends[0])}, to {told(*ends[1])}.")
        names = [name for name in dict.fromkeys(p.bottleneck for p in self.points) if name]
        keeping_up = sum(point.bottleneck is None for point in self.points)
        if not names:
            yield Claim("The line keeps up at every point.")
            return
        text = f"moves between {listed(names)}" if names[1:] else f"is {names[0]}"
        rest = f", and at {keeping_up:,} of the points the line keeps up"
        yield Claim(f"The bottleneck {text}{rest * bool(keeping_up)}.")

    def _change(self, before: Point, after: Point, metric: str) -> Difference:
        values = (before.trial.values[metric], after.trial.values[metric])
        return difference(metric, *values, len(self._known), DEFAULT_TOLERANCE)

    def _turn(self) -> list[Claim]:
        """Where the curve is better than at either end, plainly and by enough to matter."""
        top, point = max(self._known, key=lambda pair: pair[0] * self.metric.better)
        leads = (self._change(self._known[end][1], point, self.metric.name) for end in (0, -1))
        if any(lead.finding is not Finding.BETTER for lead in leads):
            return []
        return [Claim(f"It is best between them, with {self.metric.phrase(top)} at {point.said}.")]

    def _plateau(self) -> list[Claim]:
        """Where going further towards the better end gains nothing that matters."""
        if not self.metric.better:
            return []
        is_rising = (self._known[-1][0] - self._known[0][0]) * self.metric.better > 0
        from_best = self._known[::-1] if is_rising else self._known
        best, end = from_best[0]
        *further, (_, knee) = takewhile(lambda pair: is_near(pair[0], best), from_best)
        if not further:
            return []
        reason = self._why_flat(end)
        text = f"The gain stops at {knee.said}"
        text += f": {'past' if is_rising else 'below'} that, {reason}." if reason else "."
        return [Claim(text, Says.LEVELS_OFF, (knee.value, end.value))]

    def _why_flat(self, point: Point) -> str:
        if self.metric.name in _OUTPUTS or (self.metric.is_time and point.limit):
            return why_no_more(point.trial)
        if not self.metric.is_time:
            return ""
        trial, path = point.trial, self.axes[0].path
        longest, model = longest_queue(trial), trial.header.model
        if (trial.mean(f"{longest}.queue_mean") or 0) < _WORTH_CALLING_A_QUEUE:
            return "tickets hardly wait"
        pools = model.stations[model.station_names.index(longest)].pools if model else ()
        is_its_own = path.startswith((f"{longest}.", *(f"pools.{name}." for name in pools)))
        return "" if is_its_own else f"tickets wait mostly at {longest}"

    def _bottlenecks_along(self) -> Claim:
        stretches = [list(run) for _, run in groupby(self.points, lambda point: point.limit)]

        def clause(points: list[Point]) -> str:
            first, last = points[0], points[-1]
            state = f"the bottleneck is {first.bottleneck}" if first.limit else "the line keeps up"
            if first.limit and first.limit.key.endswith(".at_once"):
                state = f"output grows with {first.bottleneck}"
            if len(stretches) == 1:
                return f"{state} throughout"
            return f"{state} {f'from {first.said} to' if points[1:] else 'at'} {last.said}"

        text = "; ".join(map(clause, stretches))
        keys = dict.fromkeys(point.limit.key for point in self.points if point.limit)
        return Claim(f"{text[0].upper()}{text[1:]}.", Says.BOTTLENECK, tuple(keys))

    def _whose_work(self) -> Iterator[Claim]:
        first, last = self._known[0][1], self._known[-1][1]
        trials = (first.trial, last.trial)
        metric = self.metric.name if kinds_in(trials, self.metric.name) else LEAD_TIME
        kinds = kinds_in(trials, metric)
        moved = {kind: self._change(first, last, of_kind(kind, metric)).matters for kind in kinds}
        if text := kinds_sentence(*trials, moved, metric):
            yield Claim(text)
