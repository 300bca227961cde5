"""How a run goes in each period between its model's changes, from counts at a few moments.

One growth rate over two regimes is true of neither, so a model that changes gets a claim for each.
"""

import math
from itertools import groupby, pairwise
from typing import NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from flatout.log.calendar import Calendar
from flatout.log.claims import Claim, Says, deploy_rate, rate_period, supplies_of, ticket_rate
from flatout.log.fold import DEPLOYED, DOOR, busy_at, waiting_at
from flatout.log.header import Header
from flatout.log.tickets import Folded
from flatout.spec.durations import DAY, WEEK
from flatout.spec.hours import Hours
from flatout.spec.model import Model
from flatout.spec.network import days_off, limit_name, on_calendar, pools_of
from flatout.spec.settings import eras
from flatout.spec.traffic import (
    arrivals_on_days_off,
    demand_per_us,
    may_fall_behind,
    may_hide_overload,
    outgrown_limit,
    outgrows_capacity,
    outgrows_wip_limit,
    traffic,
)

SAMPLED_DEPLOYED, SAMPLED_WIP, SAMPLED_DOOR, SAMPLED_QUEUES = range(4)
"""The columns of a sample. Each station's queue follows the first's."""
SATURATED = 0.9

_STEPS = 20
_MOST_PERIODS = 4
_MANY_TICKETS = 200
_NEARLY = 0.7  # a queue at exactly its capacity grows as a square root, which gives 0.5
_WIP_LIMIT = "the WIP limit"

Counts = NDArray[np.float64]


class Period(NamedTuple):
    start_us: int
    end_us: int
    model: Model | None
    """The one in force, without changes. None where several that differ are taken together."""


class Course(NamedTuple):
    periods: list[Period]
    counts: Counts
    """By period, step and a sample's column: one run's, or the mean of several."""
    runs: int = 1


def periods_of(model: Model, from_us: int, to_us: int) -> list[Period]:
    """Empty where the model as it ends is in force throughout."""
    if not any(from_us < change.at < model.horizon for change in model.changes):
        return []
    in_force = {max(int(at), from_us): era for at, era in eras(model) if at < to_us}
    periods = [
        Period(start, end, msgspec.structs.replace(in_force[start], changes=()))
        for start, end in pairwise([*in_force, to_us])
    ]
    if len(periods) <= _MOST_PERIODS:
        return periods
    first = _falls_behind(periods[0])
    turn = next((each for each in periods if _falls_behind(each) != first), None)
    kept = {each.start_us for each in (periods[0], turn, periods[-1]) if each}
    groups = (list(group) for _, group in groupby(periods, lambda p: {p.start_us} & kept))
    return [g[0] if len(g) == 1 else Period(g[0].start_us, g[-1].end_us, None) for g in groups]


def times_of(periods: list[Period]) -> NDArray[np.int64]:
    """When a course is sampled, by period and step."""
    # A count includes its own instant, and new agents' first tickets belong to the period after.
    edges = {
        after.start_us: after.start_us - 1
        for before, after in pairwise(periods)
        if before.model and after.model and supplies_of(before.model) != supplies_of(after.model)
    }
    spans = [(edges.get(start, start), edges.get(end, end)) for start, end, _ in periods]
    times = [[a + (b - a) * step // _STEPS for step in range(_STEPS + 1)] for a, b in spans]
    return np.array(times, dtype=np.int64).reshape(len(periods), _STEPS + 1)


def samples(log: Folded, times_us: NDArray[np.int64]) -> NDArray[np.intp]:
    stations = range(len(log.header.stations))
    queues = [log.fold.count(waiting_at(station), times_us) for station in stations]
    wip = np.sum([*queues, *(log.fold.count(busy_at(s), times_us) for s in stations)], axis=0)
    deployed, door = (log.fold.count(place, times_us) for place in (DEPLOYED, DOOR))
    return np.stack([deployed, wip, door, *queues], axis=-1)


def course_of(log: Folded, from_us: int = 0) -> Course | None:
    model = log.header.model
    periods = periods_of(model, from_us, log.header.horizon_us) if model else []
    return Course(periods, samples(log, times_of(periods)).astype(float)) if periods else None


def keeps_growing(series: Counts) -> bool:
    """Whether it rises at its end nearly as fast as before, and by a ticket or more."""
    if len(series) < 4:
        return False
    first, second, third, fourth = (float(part.mean()) for part in np.array_split(series, 4))
    rises = (second - first, third - second, fourth - third)
    return min(rises) >= 1 and rises[-1] >= _NEARLY * rises[0]


def is_telling(model: Model, span_us: int) -> bool:
    """In under a week, a night or a weekend looks like overload, and its end like relief."""
    return span_us >= WEEK or not (pauses_of(model) or any(p.holidays for p in model.pools))


def pauses_of(model: Model, *, trains: bool = True) -> list[Hours]:
    """Everything that makes one time of the week differ from another."""
    found = [model.arrivals.hours, *(kind.hours for kind in model.kinds)]
    found += [pool.hours for pool in pools_of(model)]
    found += [station.departs for station in model.stations] * trains
    return [each for each in found if each]


def is_down_to_holidays(model: Model, from_us: int, to_us: int, growth: float) -> bool:
    """Whether what came on days off, with luck, could be all that the backlog grew by."""
    piled = arrivals_on_days_off(model, from_us, to_us)
    return piled > 0 and growth <= piled + 2 * math.sqrt(demand_per_us(model) * (to_us - from_us))


def is_over_timetable(
    queue: float, joining_per_us: float, departs: Hours, times_us: NDArray[np.int64]
) -> bool:
    """Whether a train's mean queue at those times is twice what joined since the last one left."""
    left_us = [departs.after(0, n) if n else 0 for n in departs.duty_before(times_us).tolist()]
    return bool(queue > 2 * joining_per_us * np.mean(times_us - left_us))


def is_sure_to_fall_behind(model: Model) -> bool:
    return outgrows_capacity(model) or outgrows_wip_limit(model)


def period_claims(course: Course, header: Header, *, ends_behind: bool = False) -> list[Claim]:
    """One for each period, about the time at which it starts.

    `ends_behind` is whether longer runs of the last period's model were overloaded.
    """
    calendar, claims = Calendar.of(header), list[Claim]()
    for index, (period, counts) in enumerate(zip(course.periods, course.counts, strict=True)):
        if len(course.periods) == 1:
            opening = "The line"
        elif index == 0:
            opening = f"Until {calendar.words(period.end_us)} the line"
        else:
            opening = f"From {calendar.words(period.start_us)} it"
        before = claims[-1].says if claims else None
        will_grow = ends_behind and index == len(course.periods) - 1
        says, text = _Measured(period, counts, course.runs).told(before, will_grow)
        claims.append(Claim(f"{opening} {text}.", says, (calendar.text(period.start_us),)))
    return claims


def _falls_behind(period: Period) -> bool:
    return period.model is not None and is_sure_to_fall_behind(period.model)


class _Measured:
    def __init__(self, period: Period, counts: Counts, runs: int) -> None:
        self._period, self._counts, self._runs = period, counts, runs
        span_us = period.end_us - period.start_us
        self._days = span_us / DAY
        self._is_telling = period.model is not None and is_telling(period.model, span_us)
        self._backlog = counts[:, SAMPLED_WIP] + counts[:, SAMPLED_DOOR]
        self._queues = counts[:, SAMPLED_DOOR:]
        """The door's, and then each station's."""
        self._growth = float(self._backlog[-1] - self._backlog[0])
        self._per_day = float(np.ptp(counts[:, SAMPLED_DEPLOYED])) / self._days

    def told(self, before: Says | None, will_grow: bool) -> tuple[Says, str]:
        if (model := self._period.model) is None:
            first, last = self._backlog[[0, -1]]
            text = f"changes often, and the backlog goes from {first:,.0f} to {last:,.0f}"
            return Says.REMARK, text
        if model.arrivals.backlog:
            flow = f"{deploy_rate(model, self._per_day)} from an endless backlog"
            return Says.REMARK, f"is held up by {self._bottleneck(model)}: {flow}"
        demand, capacity = demand_per_us(model) * DAY, min(traffic(model).capacity_per_us) * DAY
        has_capacity = demand < capacity
        demand = self._demand_per_day(model)
        name, days = rate_period(demand)
        flow = self._flow(model, demand, has_capacity)
        pace = f"by {abs(self._growth) / self._days * days:,.1f} a {name}"
        if place := self._sure_to_fall_behind_at(model) or self._seen_to_fall_behind_at(model):
            result = f"grows {pace}" if self._growth > 0 else "will grow"
            if not (self._sure_to_fall_behind_at(model) or self._is_more_than_a_pause(model)):
                text = f"falls behind at {place}, perhaps only for hours or days off"
                return Says.UNPROVEN, f"{text}: {flow}, so the backlog {result}"
            if self._growth < 1 and math.isclose(demand, capacity):
                return Says.UNPROVEN, f"is at its limit, and the bottleneck is {place}: {flow}"
            state = "still falls" if before is Says.OVERLOADED else "falls"
            text = f"{state} behind, and the bottleneck is {place}: {flow}, so the backlog {result}"
            return Says.OVERLOADED, text
        if not has_capacity:
            return Says.REMARK, f"has more demand than capacity, and tickets give up: {flow}"
        waiting = self._queues.sum(axis=1)
        was_behind = before not in (None, Says.KEEPS_UP) and waiting[0] > 2
        if was_behind and waiting.min() > max(2, 0.1 * waiting[0]):
            return self._with_a_pile(model, flow, pace)
        arrivals = demand * self._days
        if self._growth > max(arrivals / 2, self._by_chance(model)):
            return Says.UNPROVEN, f"has the capacity, but leaves most tickets open: {flow}"
        if not self._per_day:
            return Says.UNPROVEN, "deploys nothing, though demand is within capacity"
        if self._is_full(model) and not (arrivals > _MANY_TICKETS and self._is_telling):
            return Says.UNPROVEN, f"is at its WIP limit, for too short a time to judge: {flow}"
        how = "catches up, and then " if was_behind else "still " * (before is Says.KEEPS_UP)
        if supplies := supplies_of(model):
            shipped = deploy_rate(model, self._per_day, demand)
            if will_grow:
                text = f"cannot keep up with {supplies} for long: {shipped}"
                return Says.OVERLOADED, f"{text}, and the backlog will grow"
            return Says.KEEPS_UP, f"{how}keeps up with {supplies}: {shipped}"
        return Says.KEEPS_UP, f"{how}keeps up {self._flow(model, demand, keeps_up=True)}"

    def _demand_per_day(self, model: Model) -> float:
        """The equations do not count what an endless supply brings."""
        came = self._per_day + self._growth / self._days
        return max(demand_per_us(model) * DAY, came * bool(supplies_of(model)))

    def _flow(
        self, model: Model, demand: float, has_capacity: bool = True, *, keeps_up: bool = False
    ) -> str:
        """Deploys beside what came and stayed, so that their difference is the backlog's growth."""
        _, days = rate_period(demand)
        shown, after = self._per_day + self._growth / self._days, ""
        is_impatient = any(station.patience for station in model.stations)
        if shown < 0 or (is_impatient and not has_capacity):
            shown, after = demand, " in a usual week"
        elif is_impatient or traffic(model).passed_on[-1] < 1 - 1e-6:
            after = " after drops"
        if days_off(model, self._period.start_us, self._period.end_us):
            after += " (the period has holidays)"
        if keeps_up:
            return f"with {ticket_rate(model, shown, 'tickets', demand)}{after}"
        deploys = deploy_rate(model, self._per_day, demand)
        return f"{deploys} against demand of {shown * days:,.1f}{after}"

    def _with_a_pile(self, model: Model, flow: str, pace: str) -> tuple[Says, str]:
        most = ("the door", *model.station_names)[int(self._queues[-1].argmax())]
        pile = f"{self._queues[-1].sum():,.0f} tickets still wait, most at {most}"
        is_seen = self._growth < -self._by_chance(model) and self._is_telling
        if may_hide_overload(model) and not is_seen:
            return Says.UNPROVEN, f"has yet to show that it can catch up: {flow}, and {pile}"
        if self._growth >= 0:
            return Says.CATCHING_UP, f"has the capacity to catch up, but {pile}"
        return Says.CATCHING_UP, f"is catching up: {flow}, and the backlog falls {pace}, but {pile}"

    def _sure_to_fall_behind_at(self, model: Model) -> str:
        if limit := outgrown_limit(model):
            is_exact = not any(station.patience for station in model.stations)
            return self._bottleneck(model) if is_exact else limit_name(model, *limit[:2])
        return _WIP_LIMIT * outgrows_wip_limit(model)

    def _seen_to_fall_behind_at(self, model: Model) -> str:
        is_steady = self._runs > 1 and keeps_growing(self._backlog)
        if not (is_steady or self._growth > self._by_chance(model)):
            return ""
        place = self._rises_most(model)
        if self._queues[_STEPS // 2 :, place].min() < 1:
            return ""
        if place == 0:
            return _WIP_LIMIT * self._is_full(model)
        station = model.stations[place - 1]
        shared = [at for at, pool in enumerate(model.pools) if pool.name in station.pools]
        return limit_name(model, [place - 1], shared) * may_fall_behind(model, place - 1)

    def _rises_most(self, model: Model) -> int:
        """Of `_queues`, among those where nobody gives up."""
        is_patient = [True, *(not station.patience for station in model.stations)]
        return int(np.where(is_patient, self._queues[-1] - self._queues[0], -np.inf).argmax())

    def _is_more_than_a_pause(self, model: Model) -> bool:
        """Whether the growth is more than a weekend, holidays or a train's timetable explain."""
        start_us, end_us, _ = self._period
        if not self._is_telling or is_down_to_holidays(model, start_us, end_us, self._growth):
            return False
        place = self._rises_most(model)
        departs = on_calendar(model, model.stations[place - 1].departs) if place else None
        return departs is None or is_over_timetable(
            self._queues[_STEPS // 2 :, place].mean(),
            demand_per_us(model) * traffic(model).visits[place - 1],
            departs,
            times_of([self._period])[0, _STEPS // 2 :],
        )

    def _by_chance(self, model: Model) -> float:
        """How much a backlog can grow by luck alone."""
        return 2 * math.sqrt(self._demand_per_day(model) * self._days)

    def _bottleneck(self, model: Model) -> str:
        flow = traffic(model)
        most_per_day = min(flow.capacity_per_us) * flow.passed_on[-1] * DAY
        if self._is_full(model) and self._per_day < SATURATED * most_per_day:
            return _WIP_LIMIT
        return limit_name(model, flow.tightest.stations, flow.tightest.pools)

    def _is_full(self, model: Model) -> bool:
        admitted = self._counts[_STEPS // 2 :, SAMPLED_WIP].mean()
        return bool(admitted >= SATURATED * (model.wip_limit or math.inf))
