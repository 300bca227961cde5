"""Metrics from summaries, for one run or for many at once. docs/reference.md defines each."""

import math
from collections.abc import Iterator, Mapping
from datetime import date

import numpy as np
from numpy.typing import NDArray

from flatout.errors import InputError
from flatout.log.header import Header, Roster
from flatout.log.summary import PERCENTILES
from flatout.spec.dates import parse_moment
from flatout.spec.durations import DAY, HOUR, MINUTE, Duration
from flatout.spec.fitted import holds_work_for_ever
from flatout.spec.reader import located

Metrics = dict[str, float | None]
Values = NDArray[np.float64]
"""One value for each run; NaN is undefined."""

ON_TIME = "on_time_share"

_COUNTS = ("arrived", "deployed", "dropped", "unfinished")


def parse_warmup(warmup: str, horizon_us: int, start: date | None = None) -> int:
    with located("warm-up"):
        warmup_us = parse_moment(warmup, start)
        if warmup_us and warmup_us >= horizon_us:
            raise InputError(
                f"{warmup_us} leaves nothing to measure; "
                f"give less than the horizon, {Duration(horizon_us)}"
            )
    return int(warmup_us)


def metrics_of_run(summary: NDArray[np.void], header: Header, warmup_us: int) -> Metrics:
    def plain(name: str, value: float) -> float | None:
        if math.isnan(value):
            return None
        return int(value) if name.rpartition(".")[2] in _COUNTS else value

    values = metrics_of_runs(summary, header, warmup_us)
    return {name: plain(name, float(value[0])) for name, value in values.items()}


def metrics_of_runs(runs: NDArray[np.void], header: Header, warmup_us: int) -> dict[str, Values]:
    span_us = header.horizon_us - warmup_us
    everyone = runs["all"]
    metrics = dict(_group(everyone))
    initial = sum(header.model.initial.values()) if header.model and not warmup_us else 0
    metrics["arrivals_per_day"] = _ratio((everyone["arrived"] - initial) * DAY, span_us)
    metrics["deploys_per_day"] = _ratio(everyone["deploys"] * DAY, span_us)
    kinds = header.model.kinds if header.model else ()
    groups = [runs["kinds"][:, at] for at in range(len(header.kinds))]
    sizes = [float(kind.size) for kind in kinds] or [1.0] * len(groups)
    works = [_work(group, size) for group, size in zip(groups, sizes, strict=True)]
    work = np.sum(works, axis=0) if works else _work(everyone, 1.0)
    metrics["work_per_day"] = _ratio(work * DAY, span_us)
    # A model without defects says nothing of them, which is not to say that there are none.
    has_defects = any(kind.defects for kind in kinds)
    metrics["change_failure_rate"] = _ratio(runs["defects"], everyone["deploys"] * has_defects)
    growth = runs["open_at_end"] - runs["open_at_start"]
    metrics["backlog_growth_per_day"] = _ratio(growth * DAY, span_us)
    metrics.update(_spread("cycle_time", runs["cycle_us"], everyone["deployed"]))
    metrics["wip_mean"] = _ratio(runs["admitted_us"], span_us)
    metrics["flow_efficiency"] = _ratio(runs["worked_us"], everyone["lead_us"]["sum"])

    busy_us = runs["pools"]["busy_us"]
    rostered_us = [_rostered_us(pool, warmup_us, header.horizon_us) for pool in header.pools]
    duty_us = runs["pools"]["busy_off_roster_us"] + rostered_us

    def utilization(busy: Values, pools: tuple[int, ...]) -> Values:
        is_limited = all(n is not None for at in pools for _, n in header.pools[at].staffing)
        return _ratio(busy, duty_us[:, pools].sum(axis=1) * is_limited)

    costs = []
    by_place: dict[str, Values] = {}
    for index, roster in enumerate(header.pools):
        name, busy = roster.name, busy_us[:, index]
        billed: Values | int = 0
        if index < len(header.stations):
            station = runs["stations"][:, index]
            busy, billed = station["busy_us"], station["billed"]
            by_place[f"{name}.wait_minutes"] = (
                _ratio(station["wait_us"], station["started"]) / MINUTE
            )
            by_place[f"{name}.queue_mean"] = _ratio(station["queued_us"], span_us)
            by_place[f"{name}.utilization"] = utilization(busy, roster.pools)
            if roster.departs or (header.model and header.model.stations[index].batch):
                by_place[f"{name}.batches_per_day"] = _ratio(station["services"] * DAY, span_us)
            if header.is_interruptible(index):
                interruptions = station["interruptions"] * DAY
                by_place[f"{name}.interruptions_per_day"] = _ratio(interruptions, span_us)
        else:
            name = f"pools.{name}"
            by_place[f"{name}.utilization"] = utilization(busy, (index,))
        if roster.cost:
            priced = duty_us[:, index] * roster.cost.per_server_hour
            by_the_hour = (priced + busy * roster.cost.per_busy_hour) / HOUR
            by_place[f"{name}.cost"] = by_the_hour + billed * roster.cost.per_visit
            costs.append(by_place[f"{name}.cost"])
    metrics["cost"] = np.sum(costs, axis=0) if costs else np.full(len(runs), np.nan)
    metrics["cost_per_deploy"] = _ratio(metrics["cost"], everyone["deploys"])
    metrics.update(by_place)
    for kind, group, work in zip(header.kinds, groups, works, strict=True):
        metrics.update((f"kinds.{kind}.{k}", v) for k, v in _group(group))
        metrics[f"kinds.{kind}.work_per_day"] = _ratio(work * DAY, span_us)
    return metrics


def _work(group: NDArray[np.void], size: float) -> Values:
    """The sizes in the log, or where it has none, the one that all these tickets have."""
    return np.where(group["work"] > 0, group["work"], group["deploys"] * size)


def on_time_shares(runs: NDArray[np.void], header: Header) -> dict[str, Values]:
    """Of all tickets and of each kind, for summaries that were made with a deadline."""
    groups = {f"kinds.{kind}.": runs["kinds"][:, at] for at, kind in enumerate(header.kinds)}
    groups = {"": runs["all"]} | groups
    return {owner + ON_TIME: _ratio(each["on_time"], each["due"]) for owner, each in groups.items()}


def counts_unfinished(header: Header) -> bool:
    """Not where open tickets may be abandoned: in a real team, and in a model that keeps those."""
    return not holds_work_for_ever(header.model) if header.model else header.is_recorded


def counting_unfinished(values: Mapping[str, Values], header: Header) -> dict[str, Values]:
    """The same metrics, but with percentiles of lead time that count unfinished tickets.

    Where too few have deployed to tell, a percentile is at least the age of the oldest open one.
    """
    found = dict(values)
    for name, survival in values.items() if counts_unfinished(header) else ():
        owner, is_survival, percentile = name.rpartition("lead_time_km_")
        if is_survival and "." not in percentile:
            lead, cycle = (f"{owner}{each}_time_{percentile}" for each in ("lead", "cycle"))
            least = np.fmax(values[f"{owner}oldest_open_hours"], values[lead])
            found[lead] = np.where(np.isnan(survival), least, survival)
            if cycle in values:  # the same figure, unless tickets wait at the door
                found[cycle] = np.where(values[cycle] == values[lead], found[lead], values[cycle])
    return found


def shown_metrics(metrics: Metrics, header: Header) -> Metrics:
    """One run's, `counting_unfinished`."""
    times = {k: np.array([value], float) for k, value in metrics.items() if k.endswith("_hours")}
    found = counting_unfinished(times, header).items()
    return metrics | {name: None if math.isnan(each[0]) else float(each[0]) for name, each in found}


def cycle_metrics(cycles_us: NDArray[np.int64]) -> Metrics:
    """For a history, in which only some finished tickets may have a known start."""
    hours = cycles_us / HOUR
    metrics: Metrics = {"cycle_time_mean_hours": float(hours.mean()) if len(hours) else None}
    for percentile in PERCENTILES:
        value = float(np.percentile(hours, percentile)) if len(hours) else None
        metrics[f"cycle_time_p{percentile}_hours"] = value
    return metrics


def _ratio(top: Values, bottom: Values | float) -> Values:
    ratio: Values = np.divide(top, bottom, out=np.full(len(top), np.nan), where=bottom != 0)
    return ratio


def _group(group: NDArray[np.void]) -> Iterator[tuple[str, Values]]:
    yield from ((name, group[name]) for name in ("arrived", "deployed", "dropped"))
    yield "unfinished", group["arrived"] - group["deployed"] - group["dropped"]
    yield from _spread("lead_time", group["lead_us"], group["deployed"])
    for column, percentile in enumerate(PERCENTILES):
        yield f"lead_time_km_p{percentile}_hours", group["survival_us"][:, column] / HOUR
    yield "oldest_open_hours", group["oldest_open_us"] / HOUR


def _spread(name: str, spread: NDArray[np.void], count: Values) -> Iterator[tuple[str, Values]]:
    yield f"{name}_mean_hours", _ratio(spread["sum"], count) / HOUR
    for row, percentile in enumerate(PERCENTILES):
        below, above = spread["around"][:, row].T
        fraction = (count - 1) * percentile % 100 / 100
        yield f"{name}_p{percentile}_hours", (below + (above - below) * fraction) / HOUR


def _rostered_us(roster: Roster, from_us: int, to_us: int) -> float:
    edges = np.clip([*(at for at, _ in roster.staffing), to_us], from_us, to_us)
    duty_us = np.diff(roster.hours.duty_before(edges)).tolist()
    return float(sum((n or 0) * us for (_, n), us in zip(roster.staffing, duty_us, strict=True)))
