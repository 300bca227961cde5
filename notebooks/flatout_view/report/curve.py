"""A sweep of one setting: the curve and its band, beside theory."""

from itertools import chain, groupby, pairwise

from flatout.experiments.answers import OF_THE_MEAN
from flatout.experiments.sweep.axes import Axis
from flatout.experiments.sweep.points import Point
from flatout.experiments.sweep.sweep import Sweep
from flatout.log.metric_table import describe
from flatout_view.report.markup import card, shortened
from flatout_view.report.plot import (
    MOST_TAB_STOPS,
    Spot,
    area,
    dot,
    label,
    level,
    line,
    plot,
    stretched,
)
from flatout_view.report.points import (
    bottleneck_of,
    described,
    numeric_axis,
    point_picker,
    progress,
)
from flatout_view.report.scales import Scale, Ticks, spread

_THEORY_HEADROOM = 1.5
_MOST_KINDS = 4
_WIDTH_OF_A_LETTER = 2.4
"""As a percentage of the narrowest chart."""


def curve_html(sweep: Sweep, interactive: bool) -> str:
    (axis,), metric = sweep.axes, sweep.metric
    places, across = _across(axis)
    points, xs = list(sweep.points.values()), [places[index] for (index,) in sweep.points]
    found = [point.trial.estimate(metric) for point in points]
    means, expected = [each.mean for each in found], [p.expected(metric) for p in points]
    lows, highs = ([each.ci95 and each.ci95[end] for each in found] for end in (0, 1))
    kinds = {k: name for k, name in sweep._by_kind.items() if name.endswith(f".{metric}")}
    drawn = list(kinds.items())[:_MOST_KINDS]
    by_kind = {kind: [point.trial.mean(name) for point in points] for kind, name in drawn}
    target = sweep.target if sweep.target and sweep.target.metric == metric else None
    is_deadline = bool(target and target.within_us)
    # An overloaded line's share so far would only go on falling, and would bend the curve back up.
    for at in (at for at, point in enumerate(points) if is_deadline and point.trial.overloaded):
        means[at], lows[at], highs[at] = 0, None, None
        for values in by_kind.values():
            values[at] = None
    y = _up(
        metric,
        [*means, *chain(*by_kind.values()), target.at_least if target else None],
        highs,
        expected,
    )

    def spots(values: list[float | None]) -> list[Spot | None]:
        return [None if v is None else (x, y.at(v)) for x, v in zip(xs, values, strict=True)]

    last = sweep.ceiling and sweep.ceiling.last
    marks = _ceiling(xs[points.index(last)], last.said) if last else _regions(points, xs)
    marks += level(y.at(target.at_least), "a-target") if target else ""
    if axis.numbers:
        paths = area(spots(lows), spots(highs)) + line(spots(means), "a-curve")
        marks += stretched(paths + line(spots(expected), "a-theory"))
    else:
        marks += _unjoined(spots(lows), spots(highs), spots(expected))
    for at, values in enumerate(by_kind.values()):
        marks += stretched(line(spots(values), f"a-kind a-kind-{at}"))
    stops = spread(len(axis.texts), MOST_TAB_STOPS)
    for (index,), point, spot in zip(sweep.points, points, spots(means), strict=True):
        kind = "a-overloaded" if point.trial.overloaded else "a-accent"
        settings = point.settings if interactive else None
        marks += dot(spot, kind, described(point, metric), settings, index in stops) if spot else ""

    legend = {"a-dot a-accent": "simulated mean", "a-key-band": OF_THE_MEAN}
    legend |= {f"a-key-kind a-kind-{at}": kind for at, kind in enumerate(by_kind)}
    if target:
        legend["a-key-target"] = f"target: {target.words()}"
    if any(value is not None for value in expected):
        legend["a-key-theory"] = "theory, with the notes below" if sweep.theory_notes else "theory"
    if any(point.trial.overloaded for point in points):
        legend["a-overloaded"] = "overloaded: the backlog grows" + ", and it misses" * is_deadline
    title = _title(sweep, means)
    subtitle = progress(sweep, len(axis.texts))
    subtitle += " Along the top is the bottleneck." * (
        not last and any(point.limit for point in points)
    )
    subtitle += " Click a point to load it." * interactive
    up = (f"{describe(metric).heading}, {y.unit}", y.ticks())
    chart = plot(marks, f"{title}. {sweep.verdict}", across, up, "a-tall a-headed")
    needs_picker = interactive and len(stops) < len(axis.texts) and not target
    picker = point_picker(sweep) if needs_picker else ""
    return card(title, subtitle, chart, legend) + picker


def _across(axis: Axis) -> tuple[list[float], tuple[str, Ticks]]:
    """Each value's place, and the axis."""
    count = len(axis.texts)
    if axis.numbers is None:
        places = [round(100 * (index + 0.5) / count, 2) for index in range(count)]
        return places, (axis.label, [(places[at], axis.texts[at]) for at in spread(count, 6)])
    scale = Scale.over(axis.numbers)
    return [scale.at(number) for number in axis.numbers], numeric_axis(axis, axis.numbers, scale)


def _up(
    metric: str, means: list[float | None], highs: list[float | None], expected: list[float | None]
) -> Scale:
    """Theory's waits shoot up near a load of 1, and must not flatten the curve."""
    top = _THEORY_HEADROOM * max((value or 0 for value in [*means, *highs]), default=0)
    return Scale.of_metric(metric, [0, *means, *highs, *(min(v, top) for v in expected if v)])


def _unjoined(lows: list[Spot | None], highs: list[Spot | None], theory: list[Spot | None]) -> str:
    """Values that are not numbers have nothing between them."""
    half = min(20 / max(len(lows), 1), 4)

    def sides(spots: list[Spot | None], reach: float) -> list[Spot | None]:
        pairs = (((x - reach, y), (x + reach, y), None) for x, y in filter(None, spots))
        return [spot for pair in pairs for spot in pair]

    bands = area(sides(lows, half / 2), sides(highs, half / 2))
    return stretched(bands + line(sides(theory, half), "a-theory"))


def _ceiling(x: float, value: str) -> str:
    upright = f'<line class="a-move" x1="{x:.2f}%" x2="{x:.2f}%" y2="100%"/>'
    return upright + label((x, 100), f"up to {value}", -8)


def _regions(points: list[Point], xs: list[float]) -> str:
    """A line wherever the bottleneck moves, and its name over each stretch."""
    edges = [0, *((left + right) / 2 for left, right in pairwise(xs)), 100]
    marks, start = "", 0
    for name, run in groupby(map(bottleneck_of, points)):
        stop = start + len(list(run))
        left, right = edges[start], edges[stop]
        if start:
            marks += f'<line class="a-move" x1="{left:.2f}%" x2="{left:.2f}%" y1="-20" y2="100%"/>'
        letters = max(int((right - left) / _WIDTH_OF_A_LETTER), 4)
        marks += label(((left + right) / 2, 100), shortened(name, letters), -8, "a-middle")
        start = stop
    return marks


def _title(sweep: Sweep, means: list[float | None]) -> str:
    name, metric = describe(sweep.metric).label, sweep.metric
    known = [(m, p) for m, p in zip(means, sweep.points.values(), strict=True) if m is not None]
    if not known:
        return f"There is no {name} to show"
    (least, _), (most, point) = (pick(known, key=lambda pair: pair[0]) for pick in (min, max))
    setting = sweep.axes[0].label
    if most - least <= 0.02 * abs(most):
        return f"The {setting} hardly moves {name}"
    steps = [after - before for (before, _), (after, _) in pairwise(known)]
    noise = 0.03 * (most - least)
    if sweep.axes[0].numbers and (min(steps) >= -noise or max(steps) <= noise):
        return f"As the {setting} goes up, {name} {'rises' if sum(steps) > 0 else 'falls'}"
    return f"The highest {name}, {describe(metric).text(most)}, is {point.place}"
