"""What each metric is called, what it is measured in, and which way is better.

metrics.py works the values out. Everything that shows one takes its words and its unit from here.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum, IntEnum
from functools import lru_cache

from flatout.spec.durations import DAY, HOUR, MINUTE, SECOND, Duration
from flatout.spec.model import Model
from flatout.spec.network import kinds_of

THROUGHPUT, WORK, LEAD_TIME = "deploys_per_day", "work_per_day", "lead_time_p85_hours"
COST, FAILURE_RATE, ON_TIME = "cost", "change_failure_rate", "on_time_share"
SOUND_WORK = "sound_work_per_day"
LEADING = (THROUGHPUT, "lead_time_p50_hours", LEAD_TIME, "unfinished")
"""Those that stand beside a headline."""
UNDEFINED = "–"


class Unit(Enum):
    """Each value is how an axis names the unit."""

    TICKETS = "tickets"
    PER_DAY = "a day"
    HOURS = "hours"
    MINUTES = "minutes"
    SHARE = "%"
    MONEY = "in money"


class Better(IntEnum):
    LOWER = -1
    NEITHER = 0
    HIGHER = 1


_MICROSECONDS = {Unit.HOURS: HOUR, Unit.MINUTES: MINUTE}
# The name, sign and length of each unit of time, and the duration from which it is used.
_TIME_UNITS = (
    ("days", "d", DAY, 7 * DAY),
    ("hours", "h", HOUR, HOUR),
    ("minutes", "min", MINUTE, MINUTE),
    ("seconds", "s", SECOND, 0),
)


@dataclass(frozen=True)
class Metric:
    name: str
    label: str
    """As it stands within a sentence."""
    unit: Unit
    better: Better = Better.NEITHER
    counts: str = "tickets"
    """What a rate is of."""

    @property
    def heading(self) -> str:
        """The label at the start of a line. A percentile such as p85 keeps its small letter."""
        return self.label if self.label[1:2].isdigit() else self.label[:1].upper() + self.label[1:]

    @property
    def column(self) -> str:
        """The heading of figures from `text`, with the unit where they do not carry it."""
        if self.unit is Unit.PER_DAY:
            return f"{self.heading}, {self.axis(0)[0]}"
        return f"{self.heading} over the period" if self.name == COST else self.heading

    def column_over(self, span_us: int) -> str:
        """As `column`, where the period that a cost is for is known."""
        is_known = self.name == COST and span_us
        return f"{self.heading} over {Duration(span_us)}" if is_known else self.column

    @property
    def is_time(self) -> bool:
        return self.unit in _MICROSECONDS

    def axis(self, largest: float) -> tuple[str, float]:
        """The unit that suits values up to `largest`, and the factor that takes a value to it."""
        if self.is_time:
            name, _, factor = self._time_unit(largest)
            return name, factor
        if self.unit is Unit.PER_DAY:
            return f"{self.counts} {self.unit.value}", 1
        return self.unit.value, 100 if self.unit is Unit.SHARE else 1

    def text(self, value: float | None, among: Sequence[float | None] = ()) -> str:
        """Such as "4.5 h". Figures that stand together pass each other as `among`, for one unit."""
        if value is None:
            return UNDEFINED
        sign, factor = self._sign_and_factor([value, *among])
        size = abs(value) * factor
        decimals = 1 if size >= 1 or not size or self.unit is Unit.SHARE else 2
        if self.unit is Unit.PER_DAY and 0.001 <= value < 0.01 and not among:
            decimals = 3  # a slow team does deploy
        is_count = self.unit is Unit.TICKETS and isinstance(value, int)
        if is_count or sign == " s" or (size >= 100 and not sign):
            decimals = 0
        minus = "−" if value < 0 and round(size, decimals) else ""
        return f"{minus}{size:,.{decimals}f}{sign}"

    def span(self, ends: tuple[float, float] | None, among: Sequence[float | None] = ()) -> str:
        """Such as "38.0 to 66.5 h"."""
        if ends is None:
            return UNDEFINED
        low, high = (self.text(end, [*ends, *among]) for end in ends)
        sign, _ = self._sign_and_factor([*ends, *among])
        return high if low == high else f"{low.removesuffix(sign)} to {high}"

    def signed(self, value: float | None, among: Sequence[float | None] = ()) -> str:
        """A difference, such as "+4.5 h"."""
        text = self.text(value, among)
        if value is None:
            return text
        return (f"+{text}" if value > 0 else text) if any(c in "123456789" for c in text) else "0"

    def phrase(self, value: float | None, among: Sequence[float | None] = ()) -> str:
        """As `text`, for a sentence, where no heading gives a rate its period."""
        is_rate = self.unit is Unit.PER_DAY and value is not None
        return self.text(value, among) + f" {self.unit.value}" * is_rate

    def phrases(self, *values: float | None) -> list[str]:
        """In one unit, unless that would make a fraction of one of them: "10.8 d" and "3.4 h"."""
        _, factor = self._sign_and_factor(values)
        are_near = all(abs(each) * factor >= 1 for each in values if each)
        return [self.phrase(each, values if are_near else ()) for each in values]

    def with_margin(
        self, mean: float | None, half_width: float | None, among: Sequence[float | None] = ()
    ) -> tuple[str, str]:
        """Such as "4.5" and "± 0.2 h". The margin carries the unit, and is never rounded away."""
        if mean is None or half_width is None:
            return self.text(mean, among), ""
        sign, factor = self._sign_and_factor([mean, *among])
        size = half_width * factor
        if size < 1e-9 or size >= 100:
            margin = f"{size:,.0f}"
        else:
            margin = f"{size:.1f}" if size >= 0.05 else f"{math.ceil(size * 100) / 100:.2f}"
        return self.text(mean, among).removesuffix(sign), f"± {margin}{sign}"

    def _sign_and_factor(self, values: Iterable[float | None]) -> tuple[str, float]:
        if not self.is_time:
            return ("%", 100) if self.unit is Unit.SHARE else ("", 1)
        _, sign, factor = self._time_unit(max(abs(each or 0) for each in values))
        return f" {sign}", factor

    def _time_unit(self, largest: float) -> tuple[str, str, float]:
        own = _MICROSECONDS[self.unit]
        name, sign, length, _ = next(u for u in _TIME_UNITS if abs(largest) * own >= u[3])
        return name, sign, own / length


_LOWER, _HIGHER = Better.LOWER, Better.HIGHER
_UNIT_SIZE = "tickets of size 1"
_UNFINISHED = "lead time counting unfinished tickets"

METRICS = {
    each.name: each
    for each in (
        Metric("arrived", "tickets that arrived", Unit.TICKETS),
        Metric("deployed", "tickets deployed", Unit.TICKETS, _HIGHER),
        Metric("dropped", "tickets dropped", Unit.TICKETS, _LOWER),
        Metric("unfinished", "unfinished tickets", Unit.TICKETS, _LOWER),
        Metric("arrivals_per_day", "demand", Unit.PER_DAY),
        Metric(THROUGHPUT, "throughput", Unit.PER_DAY, _HIGHER, "deploys"),
        Metric(WORK, "work deployed", Unit.PER_DAY, _HIGHER, _UNIT_SIZE),
        Metric("backlog_growth_per_day", "backlog growth", Unit.PER_DAY, _LOWER),
        Metric("lead_time_mean_hours", "mean lead time", Unit.HOURS, _LOWER),
        Metric("lead_time_p50_hours", "p50 lead time", Unit.HOURS, _LOWER),
        Metric(LEAD_TIME, "p85 lead time", Unit.HOURS, _LOWER),
        Metric("lead_time_km_p50_hours", f"p50 {_UNFINISHED}", Unit.HOURS, _LOWER),
        Metric("lead_time_km_p85_hours", f"p85 {_UNFINISHED}", Unit.HOURS, _LOWER),
        Metric("cycle_time_mean_hours", "mean cycle time", Unit.HOURS, _LOWER),
        Metric("cycle_time_p50_hours", "p50 cycle time", Unit.HOURS, _LOWER),
        Metric("cycle_time_p85_hours", "p85 cycle time", Unit.HOURS, _LOWER),
        Metric("oldest_open_hours", "age of the oldest open ticket", Unit.HOURS, _LOWER),
        Metric("wip_mean", "mean work in progress", Unit.TICKETS, _LOWER),
        Metric("flow_efficiency", "flow efficiency", Unit.SHARE, _HIGHER),
        Metric(FAILURE_RATE, "change failure rate", Unit.SHARE, _LOWER),
        Metric(COST, "cost", Unit.MONEY, _LOWER),
        Metric("cost_per_deploy", "cost per deploy", Unit.MONEY, _LOWER),
        # Of a station or a pool, after its name and a dot.
        Metric("wait_minutes", "wait", Unit.MINUTES, _LOWER),
        Metric("queue_mean", "mean queue", Unit.TICKETS, _LOWER),
        Metric("utilization", "utilization", Unit.SHARE),
        Metric("batches_per_day", "batches", Unit.PER_DAY, counts="batches"),
        Metric("interruptions_per_day", "interruptions", Unit.PER_DAY, _LOWER, "interruptions"),
        # Of a comparison, a target and a backtest.
        Metric(SOUND_WORK, "work deployed without defects", Unit.PER_DAY, _HIGHER, _UNIT_SIZE),
        Metric(ON_TIME, "share on time", Unit.SHARE, _HIGHER),
        Metric("wasserstein_hours", "error of lead times (Wasserstein)", Unit.HOURS, _LOWER),
    )
}


@lru_cache(maxsize=4096)
def describe(name: str) -> Metric:
    """The row of a metric, or of one such as `review.wait_minutes` or `kinds.agent.deployed`."""
    owner, _, own_name = name.rpartition(".")
    row = METRICS[own_name]
    if not owner:
        return row
    group, _, member = owner.partition(".")
    where = f"of {member}" if member and group in ("kinds", "pools") else f"at {owner}"
    return replace(row, name=name, label=f"{row.label} {where}")


def output_of(models: Iterable[Model | None]) -> str:
    """What counts as shipping more: deploys, unless sizes differ or there are defects."""
    kinds = [kind for model in models if model for kind in kinds_of(model)]
    if any(kind.defects for kind in kinds):
        return SOUND_WORK
    sizes = {kind.size for kind in kinds}
    return WORK if len(sizes) > 1 or any(kind.has_own_sizes for kind in kinds) else THROUGHPUT


def key_figures(values: Mapping[str, float | None]) -> dict[Metric, list[float | None]]:
    """The few metrics that a summary leads with, each with the `among` that gives them one unit."""

    def greatest(own_name: str) -> list[str]:
        names = [name for name in values if name.endswith(f".{own_name}") and values[name]]
        return sorted(names, key=lambda name: -(values[name] or 0))[:1]

    names = [THROUGHPUT, "arrivals_per_day", "lead_time_p50_hours", LEAD_TIME, "wip_mean"]
    names += [WORK] * (values.get(WORK) != values[THROUGHPUT])
    names += ["unfinished", *(name for name in ("dropped", FAILURE_RATE, COST) if values.get(name))]
    names += [*greatest("utilization"), *greatest("wait_minutes")]
    shown = [describe(name) for name in names if values.get(name) is not None]
    longest_us = max(
        ((values[each.name] or 0) * _MICROSECONDS.get(each.unit, 0) for each in shown), default=0
    )
    return {each: [longest_us / _MICROSECONDS.get(each.unit, 1)] for each in shown}
