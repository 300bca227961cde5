"""Queueing theory: each station's load, and its wait beside the simulated one."""

from flatout.experiments.runs.intervals import Estimate
from flatout.experiments.theory.beside_runs import TheoryBesideRuns, bottleneck_name, method_of
from flatout.experiments.theory.theory import StationTheory, Theory
from flatout.experiments.theory.waits import APPROXIMATE, FULL
from flatout.log.metric_table import THROUGHPUT, UNDEFINED, describe
from flatout_view.report.markup import card, paragraph, with_interval
from flatout_view.report.scales import Scale
from flatout_view.report.strips import Strip, bar, ring, rule, strips, whisker

_WAIT = "wait_minutes"


def picture(found: TheoryBesideRuns, interactive: bool) -> str:
    notes = "".join(map(paragraph, found.theory.notes))
    loads = "" if found.theory.is_silent else _loads(found.theory)
    return f'{notes}<div class="a-cards">{loads}{_waits(found)}</div>'


def _percent(load: float | None) -> str:
    return UNDEFINED if load is None else f"{load:,.0%}"


def _loads(found: Theory) -> str:
    """An endless backlog has no load, so there the bars are capacities."""
    has_demand = found.demand_per_day is not None
    values = [each.load if has_demand else each.capacity_per_day for each in found.stations]
    known = [0, *(value for value in values if value is not None)]
    scale = Scale.over([1, *known], factor=100) if has_demand else Scale.over(known)

    def strip(station: StationTheory, value: float | None) -> Strip:
        capacity, is_tightest = station.capacity_per_day, station.name == found.bottleneck
        allows = (
            "no limit"
            if capacity is None
            else f"allows {describe(THROUGHPUT).text(capacity)} a day"
        )
        is_over = capacity == 0 or (station.load or 0) >= FULL
        text = _percent(value) if has_demand else describe(THROUGHPUT).text(value)
        remarks = ["bottleneck" if found.is_short else "busiest"] * is_tightest + [allows] * (
            has_demand or capacity is None
        )
        return Strip(
            station.name,
            "" if value is None else bar(scale, 0, value),
            f"load {text}; {allows}" if has_demand and value is not None else allows,
            "" if value is None else text,
            ", ".join(remarks),
            "bad" if is_over else "warning" if is_tightest else "plain",
        )

    name = bottleneck_name(found)
    title = f"The bottleneck is {name}" if found.is_short else "There is no bottleneck"
    title += f", and {name} has least to spare" * bool(name and not found.is_short)
    rows = map(strip, found.stations, values)
    if not has_demand:
        subtitle = "There is always more work, so the shortest bar is the most that can ship."
        return card(title, subtitle, strips(rows, scale, "Capacity, deploys a day"))
    subtitle = "Work offered, with rework, over capacity. Past 100% the queue grows without end."
    return card(title, subtitle, strips(rows, scale, "Load, %", rule(scale, 1)))


def _waits(both: TheoryBesideRuns) -> str:
    found, simulated = both.theory, both.simulated
    seen = [both.estimate(f"{station.name}.{_WAIT}") for station in found.stations]
    waits = [station.wait_minutes for station in found.stations]
    ends = [max(end, 0) for each in seen for end in each.ci95 or (each.mean or 0,)]
    scale = Scale.of_metric(_WAIT, [0, *waits, *ends])

    def strip(station: StationTheory, run: Estimate) -> Strip:
        wait = station.wait_minutes
        ends = run.ci95 and (max(run.ci95[0], 0), run.ci95[1])
        texts = [] if wait is None else [f"theory {describe(_WAIT).text(wait)}"]
        texts += [] if run.mean is None else [f"simulated {describe(_WAIT).text(run.mean)}"]
        beside = f"; simulated {with_interval(_WAIT, run)}" if simulated else ""
        return Strip(
            station.name,
            ("" if wait is None else ring(scale, wait)) + whisker(scale, run.mean, ends),
            f"theory {describe(_WAIT).text(wait)}, {method_of(station)}{beside}",
            ", ".join(texts),
            method_of(station),
            "accent",
        )

    methods = [station.method for station in found.stations if station.method]
    exact = len(methods) - methods.count(APPROXIMATE)
    counts = {"exactly": exact, "approximately": len(methods) - exact}
    ways = " and ".join(f"{way} at {count}" for way, count in counts.items() if count)
    stations = f"{len(waits)} station{'s' * (len(waits) > 1)}"
    title = (
        f"Theory gives the wait {ways} of {stations}" if ways else "No formula gives a wait here"
    )
    legend = {}
    if any(wait is not None for wait in waits):
        legend["a-key-ring"] = "theory"
    if simulated:
        legend["a-key-whisker a-accent"] = "simulated mean, and its 95% interval"
    rows = map(strip, found.stations, seen)
    return card(title, both.basis, strips(rows, scale, f"Mean wait a visit, {scale.unit}"), legend)
