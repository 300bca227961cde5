"""Whether a model settles, and how long a run must be to measure it once it has.

docs/methods.md gives the method. The answer depends on the model alone, never on a seed.
"""

import math
from collections.abc import Callable, Generator, Iterator
from dataclasses import replace
from typing import NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from flatout import limits
from flatout.engines.batches import Batch, Outcome
from flatout.log.course import (
    SAMPLED_DOOR,
    SAMPLED_WIP,
    is_sure_to_fall_behind,
    keeps_growing,
    pauses_of,
)
from flatout.log.diagnosis import LongRun, never_ends_rework
from flatout.log.header import Header
from flatout.log.metrics import Values
from flatout.spec.dates import Moment
from flatout.spec.distributions import Time, variability
from flatout.spec.durations import DAY, WEEK
from flatout.spec.fitted import holds_work_for_ever
from flatout.spec.hours import ALWAYS, Hours
from flatout.spec.model import Model
from flatout.spec.run_size import expected_events
from flatout.spec.traffic import (
    demand_per_us,
    final_era,
    may_fall_behind,
    traffic,
)

# A line's memory is the time in which its backlog forgets where it was. These count in memories.
_WARM_UP, _MEASURED, _LEAST_IN_ALL = 3, 24, 4
_LEAST_WEEKS = 8  # since each run ends with a weekend's tickets still open
_LEAST_TICKETS = 200
_LONGEST_US = limits.HORIZON_DAYS * DAY
_MOST_EVENTS = 1_500_000

_JOURNEYS_TO_FILL, _WORTH_LEAVING_OUT = 10, 0.01
_TOTALS = ("arrived", "deployed", "dropped", "cost")

_SAMPLES, _FINE_SAMPLES = 32, 12
_FIRST_PILOT_RUNS, _PILOT_RUNS, _LONG_PILOT_RUNS, _LONG_PILOT_EVENTS = 4, 16, 8, 200_000
_STEADY = 0.18  # the most that the runs' mean backlogs may differ, as a share of their mean
_TURNOVERS, _ENOUGH_OF_A_KIND = 20, 50
_STILL_RISING = 1.6  # last quarter over second: steady growth gives 2.3, and a load of 1 gives 1.5
_NEARLY_SETTLED = 0.95
_MONTH_US = 365.25 / 12 * DAY


class Settling(NamedTuple):
    """The runs that measure a settled state."""

    warmup_us: int
    horizon_us: int
    is_cut_short: bool = False
    """Whether the longest run that is allowed is too short to reach it."""
    undercount: float = 1.0
    """The events that a pilot had for each one expected, which leaves out most of agents' work."""

    def events_in_a_run(self, model: Model) -> float:
        return self.undercount * expected_events(self.stretched(model))

    def stretched(self, model: Model) -> Model:
        return msgspec.structs.replace(model, horizon=Moment(self.horizon_us))

    def sample_times_us(self, model: Model, *, finely: bool = False) -> list[int]:
        """Each at the same time of the week, so that no weekend's pile looks like growth.

        `finely` adds some during the warm-up.
        """
        unit = _unit_us(model)
        times = {self.horizon_us * step // _SAMPLES for step in range(1, _SAMPLES + 1)}
        times |= {self.warmup_us * step // _FINE_SAMPLES for step in range(_FINE_SAMPLES * finely)}
        return sorted({time // unit * unit for time in times} - {0})

    def time_taken(self, times_us: tuple[int, ...], mean_backlog: Values) -> str:
        """Such as "about 4 months". Empty where it takes under a month."""
        level = mean_backlog[np.array(times_us) > self.warmup_us].mean()
        taken_us = times_us[int(np.argmax(mean_backlog >= _NEARLY_SETTLED * level))]
        months = (self.horizon_us if self.is_cut_short else taken_us) / _MONTH_US
        length = f"{months:.0f} months" if months < 24 else f"{months / 12:.0f} years"
        length = f"{months * _MONTH_US / WEEK:.0f} weeks" if months < 1.5 else length
        return f"{'over' if self.is_cut_short else 'about'} {length}" if months >= 1 else ""


def may_settle(model: Model) -> bool:
    """A model that starts from a pile, on a date, or changes, asks about its own horizon."""
    return not (model.initial or model.changes or model.start)


def look_ahead(
    model: Model, engine: str, run: Callable[[list[Batch]], Iterator[Outcome]]
) -> Generator[None, None, tuple[LongRun, Settling | None]]:
    """What becomes of the model as it ends and, if it `may_settle` and does, how to measure it.

    It yields between the batches of any pilot runs.
    """
    usual = _in_a_usual_week(model)
    if is_sure_to_fall_behind(usual) or (never_ends_rework(usual) and not usual.arrivals.backlog):
        return LongRun(overloaded=True), None
    longest_us, journey_us = _longest_us(usual), _journey_us(usual)
    if holds_work_for_ever(usual) or _LEAST_IN_ALL * journey_us > longest_us:
        return LongRun(), None
    memory_us = max(journey_us, _queues_memory_us(usual))
    plan = _settling(usual, memory_us, longest_us)
    while not has_known_capacity(usual):
        pilot = yield from _piloting(usual, plan, engine, run)
        if any(kind.at_once for kind in usual.kinds):
            undercount = max(pilot.events / (expected_events(plan.stretched(usual)) + 1), 1)
            plan, longest_us = plan._replace(undercount=undercount), _longest_us(usual, undercount)
        is_last = plan.horizon_us + _unit_us(usual) > longest_us
        if pilot.is_sure_to_grow or (is_last and pilot.seems_to_grow):
            return LongRun(overloaded=True, grows_at=pilot.grows_most_at), None
        if is_last or pilot.is_steady:
            break
        longer = _settling(usual, 3 * plan.horizon_us / (_WARM_UP + _MEASURED), longest_us)
        plan = longer._replace(undercount=plan.undercount)
    return LongRun(overloaded=False), plan if may_settle(model) else None


def lengthened(model: Model, own: Settling, other: Settling) -> Settling:
    """Another model's runs, where they would serve this one too, so that the two stay paired."""
    is_longer = own.horizon_us <= other.horizon_us <= _longest_us(model, own.undercount)
    return other if is_longer and other.warmup_us % _unit_us(model) == 0 else own


def time_to_fill_us(model: Model) -> int:
    """When an overloaded line that starts empty ships all that it can. 0 if that is at once.

    A settled rival's rates leave the start out, so a gain over it would otherwise be too large.
    """
    horizon_us, journey_us, unit = int(model.horizon), _journey_us(model), _unit_us(model)
    if journey_us < _WORTH_LEAVING_OUT * horizon_us:
        return 0
    measured_us = max(horizon_us - int(_JOURNEYS_TO_FILL * journey_us), horizon_us // 2)
    return (horizon_us - measured_us // unit * unit) % horizon_us


def over_the_horizon(
    values: dict[str, Values], run: tuple[Header, int], wanted: tuple[Header, int]
) -> dict[str, Values]:
    """A longer run's counts and costs, for another's period. Each is a header and a warm-up."""

    def ratio(hours: Hours = ALWAYS) -> float:
        spans = (np.array([from_us, header.horizon_us]) for header, from_us in (run, wanted))
        long, short = (int(np.diff(hours.duty_before(span))[0]) for span in spans)
        return short / long if long else 0.0

    by_time = ratio()
    scaled = {k: v * by_time for k, v in values.items() if k.rpartition(".")[2] in _TOTALS}
    # People are paid for their hours, of which ten days may hold six or eight working days' worth.
    owners = [*run[0].stations, *(f"pools.{pool.name}" for pool in run[0].shared_pools)]
    lines = {
        name: values[name] * ratio(pool.hours)
        for owner, pool in zip(owners, run[0].pools, strict=True)
        if (name := f"{owner}.cost") in values
    }
    return values | scaled | lines | ({"cost": np.sum([*lines.values()], axis=0)} if lines else {})


def _in_a_usual_week(model: Model) -> Model:
    if may_settle(model):
        return model
    last = final_era(model)
    pools = tuple(msgspec.structs.replace(pool, holidays=None) for pool in last.pools)
    plain: dict[str, object] = {"changes": (), "initial": {}, "start": None, "holidays": None}
    return msgspec.structs.replace(last, pools=pools, horizon=Moment(int(last.horizon)), **plain)


def has_known_capacity(model: Model) -> bool:
    """Whether the traffic equations tell how near its limit the line is."""
    if model.wip_limit is not None or any(each.patience for each in model.stations):
        return False
    return not any(may_fall_behind(model, at) for at in range(len(model.stations)))


def _unit_us(model: Model) -> int:
    return WEEK if pauses_of(model) else 1


def _longest_us(model: Model, undercount: float = 1) -> int:
    events = Settling(0, _LONGEST_US, undercount=undercount).events_in_a_run(model)
    affordable_us = int(_LONGEST_US * _MOST_EVENTS / max(events, _MOST_EVENTS))
    return max(affordable_us, int(model.horizon), _LEAST_WEEKS * _unit_us(model))


def _settling(model: Model, memory_us: float, longest_us: int) -> Settling:
    """In steps from the horizon, so that models which differ a little are run alike."""
    unit = _unit_us(model)
    rate = min(demand_per_us(model), *traffic(model).capacity_per_us)
    wanted_us = max(_MEASURED * memory_us, _LEAST_WEEKS * unit, _LEAST_TICKETS / (rate or math.inf))
    steps = max(math.ceil(2 * math.log2(min(wanted_us, _LONGEST_US) / model.horizon)), 0)
    measured = math.ceil(int(model.horizon) * 2 ** (steps / 2) / unit)
    warmup = math.ceil(measured * _WARM_UP / _MEASURED)
    if warmup + measured <= (longest := longest_us // unit):
        return Settling(warmup * unit, (warmup + measured) * unit)
    warmup = math.ceil(min(max(_WARM_UP * memory_us / unit, longest / _MEASURED), longest / 4))
    return Settling(warmup * unit, longest * unit, _LEAST_IN_ALL * memory_us > longest_us)


def _journey_us(model: Model) -> float:
    """The memory of a line without queues. A long tail counts for more than its mean."""

    def weighed(time: Time | None) -> float:
        return time.mean_us * (1 + variability(time)) / 2 if time else 0.0

    flow = traffic(model)
    duty = min((hours.weekly_us / WEEK for hours in pauses_of(model, trains=False)), default=1)
    tails = (max(variability(time) for time in _times(model, at)) for at in range(len(flow.visits)))
    work_us = sum(work * (1 + tail) / 2 for work, tail in zip(flow.work_us, tails, strict=True))
    later = [station.patience for station in model.stations]
    later += [kind.defects.after for kind in model.kinds if kind.defects]
    return work_us / (duty or 1) + max(map(weighed, later))


def _queues_memory_us(model: Model) -> float:
    """A busy queue is a random walk, whose memory is its variance over the square of its drift."""
    flow, demand = traffic(model), demand_per_us(model)
    if any(station.patience for station in model.stations):
        return 0.0  # the equations cannot tell how many stay
    gaps = [each for each in (model.arrivals.every, *(k.every for k in model.kinds)) if each]
    arriving = max(map(variability, gaps), default=1.0)
    sizes = np.array([float(kind.size) for kind in model.kinds] or [1.0])
    of_sizes = float(np.dot(flow.mix, sizes**2) / np.dot(flow.mix, sizes) ** 2)

    def serving(at: int) -> float:
        of_times = 1 + max(map(variability, _times(model, at)))
        of_routes = max(1 / max(flow.visits[at], 1e-3), 1)
        return max(of_times * (of_sizes if model.stations[at].sized else 1) * of_routes - 1, 1)

    return max(
        (
            demand * (arriving + serving(at)) / (capacity - demand) ** 2
            for at, capacity in enumerate(flow.capacity_per_us)
            if demand < capacity < math.inf
        ),
        default=0.0,
    )


def _times(model: Model, at: int) -> list[Time]:
    station = model.stations[at]
    return [station.time, *(own.time for own in station.by_kind.values() if own.time)]


def _piloting(
    model: Model, plan: Settling, engine: str, run: Callable[[list[Batch]], Iterator[Outcome]]
) -> Generator[None, None, "_Pilot"]:
    """In rounds that double the runs, since most lines are plainly steady, or plainly not."""
    times_us, stretched = tuple(plan.sample_times_us(model)), plan.stretched(model)
    events = plan.events_in_a_run(model)
    runs = _LONG_PILOT_RUNS if events > _LONG_PILOT_EVENTS else _PILOT_RUNS
    size = next((n for n in (_FIRST_PILOT_RUNS, 2) if n * events < 2 * _LONG_PILOT_EVENTS), 1)
    first = Batch(stretched, engine, 0, size, plan.warmup_us, times_us, limits.EVENTS).planned()
    outcomes: list[Outcome] = []
    up_to = _FIRST_PILOT_RUNS
    while True:
        seeds = range(len(outcomes) * size, up_to, size)
        for outcome in run([replace(first, first_seed=seed) for seed in seeds]):
            outcomes.append(outcome)
            yield
        pilot = _Pilot(outcomes, times_us, plan.warmup_us, caution=runs / up_to)
        if up_to == runs or pilot.is_sure_to_grow or pilot.is_steady:
            return pilot
        up_to *= 2


class _Pilot:
    """A few runs, for a model whose capacity the traffic equations may overstate."""

    def __init__(
        self, outcomes: list[Outcome], times_us: tuple[int, ...], warmup_us: int, caution: float
    ) -> None:
        """`caution` is how many times plainer the evidence must be, with runs still to come."""
        self._caution, self._steady = caution, _STEADY / caution
        samples = np.concatenate([each.samples for each in outcomes])
        self._queues = samples[:, :, SAMPLED_DOOR:].mean(axis=0)
        self._backlog: NDArray[np.float64] = samples[:, :, [SAMPLED_WIP, SAMPLED_DOOR]].sum(axis=2)
        """By run and time."""
        self._measured = self._backlog[:, np.array(times_us) > warmup_us]
        summaries = np.concatenate([each.summaries for each in outcomes])
        self._arrived, self._kinds = summaries["all"]["arrived"].mean(), summaries["kinds"]
        started = summaries["stations"]["started"].sum(axis=1).mean()
        self.events = float(self._arrived + 2 * started) / (1 - warmup_us / times_us[-1])
        """In a run: an arrival for each ticket, and a start and an end for each visit."""
        _, self._early, _, self._late = (
            part.mean(axis=1) for part in np.array_split(self._backlog, 4, axis=1)
        )

    @property
    def is_sure_to_grow(self) -> bool:
        growth = self._late - self._early
        is_plain = growth.mean() > 3 * math.sqrt(self._caution) * growth.std()
        rising = self._backlog if self._caution > 1 else [self._backlog.mean(axis=0)]
        return is_plain and all(map(keeps_growing, rising))

    @property
    def seems_to_grow(self) -> bool:
        return bool(self._late.mean() > _STILL_RISING * self._early.mean() + 1)

    @property
    def grows_most_at(self) -> int:
        return int(np.argmax(self._queues[-1] - self._queues[len(self._queues) // 2])) - 1

    @property
    def is_steady(self) -> bool:
        levels, growth = self._measured.mean(axis=1), self._late - self._early
        by_chance = 2.5 * growth.std(ddof=1) / math.sqrt(len(growth))
        return bool(
            levels.std(ddof=1) <= max(self._steady * levels.mean(), 1 / self._caution)
            and growth.mean() <= by_chance
            and self._arrived >= _TURNOVERS * levels.mean()
            and self._each_kind_is_steady
        )

    @property
    def _each_kind_is_steady(self) -> bool:
        """The kind that is served last may be near its limit, yet a small part of the backlog."""
        kinds = self._kinds[:, self._kinds["arrived"].min(axis=0) >= _ENOUGH_OF_A_KIND]
        leads = kinds["lead_us"]["sum"] / np.maximum(kinds["deployed"], 1)
        return bool(np.all(leads.std(axis=0, ddof=1) <= self._steady * leads.mean(axis=0)))
