"""What the curve and the heat map both say of a sweep's points and axes."""

from dataclasses import replace
from functools import lru_cache
from itertools import product

from flatout.experiments.sweep.axes import Axis
from flatout.experiments.sweep.points import Point
from flatout.experiments.sweep.sweep import Sweep
from flatout.log.metric_table import LEAD_TIME, describe
from flatout.spec.durations import HOUR
from flatout_view.report.markup import capital, folded, load_button, with_interval
from flatout_view.report.scales import Scale, Ticks


def bottleneck_of(point: Point) -> str:
    return point.bottleneck or "keeps up"


def described(point: Point, metric: str) -> str:
    expected = point.expected(metric)
    return (
        f"{capital(point.place)}: {with_interval(metric, point.trial.estimate(metric))}"
        + ("" if expected is None else f"; theory {describe(metric).text(expected)}")
        + f"; {'bottleneck ' * bool(point.limit)}{bottleneck_of(point)}"
        + "; overloaded" * point.trial.overloaded
    )


def progress(sweep: Sweep, total: int) -> str:
    runs = f"{sweep.setup.runs:,} runs at each point, on the same seeds."
    return (
        runs if sweep.is_complete else f"{len(sweep.points):,} of {total:,} points so far. {runs}"
    )


def numeric_axis(axis: Axis, numbers: tuple[float, ...], span: Scale) -> tuple[str, Ticks]:
    """Its title, and ticks at round numbers."""
    title = ", ".join(filter(None, [axis.label, axis.unit]))
    if axis.unit == "%":
        return title, replace(span, factor=100).ticks()
    if not axis.is_duration:
        return title, span.ticks(whole=all(number.is_integer() for number in numbers))
    unit, per_hour = describe(LEAD_TIME).axis(numbers[-1] / HOUR)
    return f"{axis.label}, {unit}", replace(span, factor=per_hour / HOUR).ticks()


def tick_text(axis: Axis, index: int) -> str:
    """A range's even steps have more digits than an axis has room for."""
    if axis.numbers is None or axis.is_duration or axis.unit:
        return axis.said(axis.texts[index])
    number = axis.numbers[index]
    return f"{number:,.0f}" if abs(number) >= 100 else f"{number:.3g}"


def point_picker(sweep: Sweep) -> str:
    """Folded lists, by which a keyboard reaches the points that are no tab stop in the chart."""
    return _picker(sweep.axes) if sweep.is_complete else ""


@lru_cache(maxsize=2)
def _picker(axes: tuple[Axis, ...]) -> str:
    groups: dict[str, list[str]] = {}
    for texts in product(*(axis.texts for axis in axes)):
        pairs = list(zip(axes, texts, strict=True))
        settings = {k: v for axis, text in pairs for k, v in axis.settings(text).items()}
        said = [axis.said(text) for axis, text in pairs]
        name = ", ".join(f"{axis.label} {axis.said(text)}" for axis, text in pairs)
        button = load_button(name, settings, said[-1])
        groups.setdefault(said[0] if len(axes) == 2 else "", []).append(button)
    lists = {name: f'<div class="a-actions">{"".join(each)}</div>' for name, each in groups.items()}
    if len(axes) == 2:
        first, second = (axis.label for axis in axes)
        lists = {name: folded(f"{first} {name}, by {second}", each) for name, each in lists.items()}
    return folded("Load a point from a list", "".join(lists.values()))
