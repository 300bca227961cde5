"""A sweep of two settings. It is redrawn as it refines, so what cannot change is made once."""

import math
from collections.abc import Callable
from functools import lru_cache
from html import escape
from itertools import groupby, pairwise
from typing import NamedTuple
from weakref import WeakKeyDictionary

from flatout.experiments.sweep.axes import Axis
from flatout.experiments.sweep.points import Point
from flatout.experiments.sweep.sweep import Sweep
from flatout.log.metric_table import Better, describe
from flatout_view.report.markup import card, shortened
from flatout_view.report.plot import button_attributes, label, plot, stretched
from flatout_view.report.points import (
    bottleneck_of,
    described,
    numeric_axis,
    point_picker,
    progress,
    tick_text,
)
from flatout_view.report.scales import Scale, Ticks, spread

# Lightness rises all the way, so the order holds in grey and without red or green.
_STOPS = ((38, 42, 104), (40, 96, 150), (34, 150, 146), (122, 198, 110), (246, 230, 104))
_STEPS_BETWEEN_STOPS = 12
_COLOURS = [
    "#"
    + "".join(f"{a + (b - a) * n // _STEPS_BETWEEN_STOPS:02x}" for a, b in zip(*pair, strict=True))
    for pair in pairwise(_STOPS)
    for n in range(_STEPS_BETWEEN_STOPS)
]
_NO_COLOUR = "#8a919b"
_RATIO_FOR_LOG_SCALE = 30
_TAB_STOPS_A_SIDE = 3
_MOST_LABELS = 8


class _Facts(NamedTuple):
    metric: str
    mean: float | None
    bottleneck: str
    overloaded: bool
    tooltip: str


_FACTS: WeakKeyDictionary[Point, _Facts] = WeakKeyDictionary()


def heat_map_html(sweep: Sweep, interactive: bool) -> str:
    """Cells are listed a column at a time, from the bottom left, as the sweep's points are."""
    across, up = sweep.axes
    columns, rows = len(across.texts), len(up.texts)
    run = {x * rows + y: _facts(point, sweep.metric) for (x, y), point in sweep.points.items()}
    nearest = _nearest(list(run), columns, rows)
    means = [facts.mean for facts in run.values() if facts.mean is not None]
    colour, key = _colouring(sweep.metric, means)
    cells = _cells(sweep, run, nearest, colour, interactive)
    names = [run[source].bottleneck for source in nearest]
    overloaded = [at for at, source in enumerate(nearest) if run[source].overloaded]
    hatching = "".join([f"M{at // rows} {rows - at % rows}l1-1" for at in overloaded])
    borders = _borders(names, rows)
    lines = (("a-hatching", hatching), ("a-casing", borders), ("a-border", borders))
    paths = "".join(f'<path class="a-line {kind}" d="{path}"/>' for kind, path in lines if path)
    marks = stretched(f'<g class="a-cells">{cells}</g>{paths}', columns, rows)

    legend = {"a-key-border": "the bottleneck moves"} if borders else {}
    if overloaded:
        legend["a-key-hatching"] = "overloaded: the backlog grows"
    if len(means) < len(run):
        legend["a-key-undefined"] = "undefined"
    title = _title(sweep, means)
    subtitle = f"{progress(sweep, columns * rows)} Each region is named after its bottleneck."
    subtitle += " Click a cell to load it." * interactive
    marks += _labels(names, columns, rows)
    chart = plot(marks, title, _axis(across, 5), _axis(up, 6), "a-tall a-heat")
    picker = point_picker(sweep) if interactive else ""
    return card(title, subtitle, chart + key, legend) + picker


def _facts(point: Point, metric: str) -> _Facts:
    if (facts := _FACTS.get(point)) is None or facts.metric != metric:
        trial, tooltip = point.trial, escape(described(point, metric))
        facts = _Facts(metric, trial.mean(metric), bottleneck_of(point), trial.overloaded, tooltip)
        _FACTS[point] = facts
    return facts


def _cells(
    sweep: Sweep,
    run: dict[int, _Facts],
    nearest: list[int],
    colour: Callable[[float | None], str],
    interactive: bool,
) -> str:
    """One shape for each point that has been run, over all the cells that it stands in for."""
    columns, rows = (len(axis.texts) for axis in sweep.axes)
    outlines = dict.fromkeys(run, "")
    left = 0
    for column, alike in groupby(nearest[at : at + rows] for at in range(0, len(nearest), rows)):
        width, bottom = len(list(alike)), rows
        for source, stack in groupby(column):
            height = len(list(stack))
            outlines[source] += f"M{left} {bottom}v-{height}h{width}v{height}z"
            bottom -= height
        left += width
    x_stops, y_stops = (_ends_and_between(count, _TAB_STOPS_A_SIDE) for count in (columns, rows))
    shapes = []
    for ((x, y), point), (at, facts) in zip(sweep.points.items(), run.items(), strict=True):
        button = button_attributes(point.settings, x in x_stops and y in y_stops) * interactive
        shapes.append(
            f'<path d="{outlines[at]}" {button} fill="{colour(facts.mean)}">'
            f"<title>{facts.tooltip}</title></path>"
        )
    return "".join(shapes)


def _ends_and_between(count: int, most: int) -> set[int]:
    return {round(n * (count - 1) / (most - 1)) for n in range(most)}


@lru_cache(maxsize=2)
def _neighbours(columns: int, rows: int) -> list[list[int]]:
    return [
        [
            a * rows + b
            for a, b in ((x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1))
            if 0 <= a < columns and 0 <= b < rows
        ]
        for x in range(columns)
        for y in range(rows)
    ]


def _nearest(run: list[int], columns: int, rows: int) -> list[int]:
    """For each cell, the one that was run and is the fewest steps away."""
    sources, neighbours, queue = [-1] * (columns * rows), _neighbours(columns, rows), list(run)
    for at in run:
        sources[at] = at
    for at in queue:
        for beside in neighbours[at]:
            if sources[beside] < 0:
                sources[beside] = sources[at]
                queue.append(beside)
    return sources


def _colouring(metric: str, means: list[float]) -> tuple[Callable[[float | None], str], str]:
    """A value's colour, and the key to it."""
    low, high = min(means, default=0), max(means, default=0)
    is_log = describe(metric).is_time and high > _RATIO_FOR_LOG_SCALE * low > 0
    last, span = len(_COLOURS) - 1, math.log(high / low) if is_log else high - low

    def colour(mean: float | None) -> str:
        if mean is None:
            return _NO_COLOUR
        rise = math.log(mean / low) if is_log else mean - low
        return _COLOURS[round(last * rise / span) if span else last // 2]

    if not span:
        return colour, ""
    middle = math.sqrt(low * high) if is_log else (low + high) / 2
    swatches = "".join(
        f'<rect x="{at}" width="1.5" height="1" fill="{each}"/>' for at, each in enumerate(_COLOURS)
    )
    unit = "" if describe(metric).is_time else f", {describe(metric).axis(high)[0]}"
    name = escape(f"{describe(metric).heading}{unit}{', on a log scale' * is_log}")
    ticks = "".join(
        f"<span>{describe(metric).text(value, [high])}</span>" for value in (low, middle, high)
    )
    return colour, (
        f'<div class="a-ramp"><span>{name}</span><svg class="a-colours" aria-hidden="true">'
        f"{stretched(swatches, len(_COLOURS), 1)}</svg><div>{ticks}</div></div>"
    )


def _borders(names: list[str], rows: int) -> str:
    path = []
    for at, name in enumerate(names):
        if at >= rows and names[at - rows] != name:
            path.append(f"M{at // rows} {rows - at % rows}v-1")
        if at % rows and names[at - 1] != name:
            path.append(f"M{at // rows} {rows - at % rows}h1")
    return "".join(path)


def _labels(names: list[str], columns: int, rows: int) -> str:
    """Each on the cell of its region that is nearest to the region's centre."""
    regions: dict[str, list[tuple[int, int]]] = {}
    for at, name in enumerate(names):
        regions.setdefault(name, []).append(divmod(at, rows))
    marks = ""
    for name, cells in sorted(regions.items(), key=lambda pair: -len(pair[1]))[:_MOST_LABELS]:
        mid_x, mid_y = (sum(side) / len(cells) for side in zip(*cells, strict=True))
        x, y = round(mid_x), round(mid_y)
        if names[x * rows + y] != name:
            x, y = min(cells, key=lambda cell: math.dist(cell, (mid_x, mid_y)))
        marks += label((100 * (x + 0.5) / columns, 100 * (y + 0.5) / rows), shortened(name, 16))
    return marks


def _axis(axis: Axis, most: int) -> tuple[str, Ticks]:
    count, numbers = len(axis.texts), axis.numbers
    if numbers and count > most:
        step = (numbers[-1] - numbers[0]) / (count - 1)
        if all(abs(after - before - step) < step / 20 for before, after in pairwise(numbers)):
            return numeric_axis(axis, numbers, Scale(numbers[0] - step / 2, numbers[-1] + step / 2))
    places = spread(count, most)
    return axis.label, [(round(100 * (at + 0.5) / count, 2), tick_text(axis, at)) for at in places]


def _title(sweep: Sweep, means: list[float]) -> str:
    name, metric = describe(sweep.metric).label, sweep.metric
    if not means:
        return f"There is no {name} to show"
    if min(means) == max(means):
        return f"Everywhere, {name} is {describe(metric).text(means[0])}"
    is_wanted = describe(metric).better is not Better.LOWER
    word, value = ("highest", max(means)) if is_wanted else ("lowest", min(means))
    point, *others = sweep.points_near(value)
    where = point.place
    if others:
        where = f"much the same at {1 + len(others):,} points"
    return f"The {word} {name}, {describe(metric).text(value)}, is {where}"
