"""One stage of the history as a model's stations: a delay, a staffed station, or both."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from enum import Enum
from functools import cached_property

import numpy as np

from flatout.errors import InputError
from flatout.experiments.runs.trials import Work
from flatout.history.fitting.abandonment import Abandonment, Remains
from flatout.history.fitting.demand import Kinds
from flatout.history.fitting.draft import Basis, Value, significant
from flatout.history.fitting.drift import doubt_of_demand, doubt_of_pace
from flatout.history.fitting.effort import Split, Splits, inferring
from flatout.history.fitting.lengths import Lengths, Stays, lengths_of, readable
from flatout.history.fitting.queues import Order, Queue, later_first_share, queue_in
from flatout.history.fitting.shifts import are_needed, hours_of
from flatout.history.fitting.sizes import power_of
from flatout.history.fitting.stated import stated_work
from flatout.history.fitting.trace import Trace, starts
from flatout.history.fitting.visits import End, Flags, Integers, Numbers, Visits
from flatout.history.fitting.window import Window
from flatout.log.events import NONE
from flatout.spec.distributions import Shape, Time
from flatout.spec.hours import ALWAYS, Hours

Keys = dict[str, Value]
"""A station's keys, beside its name and routing."""

FEWEST_VISITS = 30
_MOST_VISITS = 2000
_SLIGHT = 0.1
_OVERFULL = 1.1
_MOSTLY = 0.75
_IDLE_LOAD, _LIGHT_LOAD, _UNSEEN_LOAD = 0.02, 0.3, 0.6
"""Where no queue shows: the load that is assumed, one that makes none, and the most it could be."""


class Effort(Enum):
    """What a history says of how much of a stage's time is somebody's work."""

    NOT_ASKED = "it has no head count"
    MEASURED = "it has starts of work"
    INFERRED = "its queue tells"
    UNCLEAR = "its queue could be read in several ways"
    UNOWNED = "its queue may be that of other people, whom the history does not show"
    STATED = "the user said how much"
    UNSEEN = "it shows no queue"
    AT_MOST = "it shows no queue, and would not if all of its time were work"

    @property
    def is_guessed(self) -> bool:
        return self in (Effort.UNCLEAR, Effort.UNOWNED, Effort.UNSEEN, Effort.AT_MOST)


@dataclass(frozen=True)
class Stage:
    delay: Keys | None
    """Time that more servers cannot shorten."""
    staffed: Keys | None
    effort: Callable[[int], Value]
    """Of the rework that a station sends to the first of the two."""


@dataclass(frozen=True)
class FittedStage:
    stages: tuple[Stage, ...]
    """The best fit; then, if effort is not measured, those with the least and the most queueing."""
    effort: Effort
    has_queue: bool
    remains: Remains
    notes: list[str] = field(default_factory=list)
    assumption: str = ""
    """What the user stated, as a clause that follows "if"."""


class StageFitter:
    def __init__(
        self, name: str, visits: Visits, kinds: Kinds, window: Window, *, has_real_times: bool
    ) -> None:
        """`visits` are all those to this stage."""
        self._name, self._window = name, window
        self._all = visits = visits[np.argsort(visits.entered_us, kind="stable")]
        is_recent = visits.entered_us >= window.start_us
        self._is_recent = is_recent | ~is_recent.any()
        self._ended = visits[self._is_recent & (visits.end <= End.DEPLOYED) & ~visits.is_skipped]
        entered_us, left_us = self._ended.entered_us, self._ended.left_us
        hours = hours_of(left_us, window.grain_us) if has_real_times and window.has_weeks else None
        self._hours = hours if hours and are_needed(hours, entered_us, left_us) else None
        self._elapsed_us = self._duty(visits.left_us) - self._duty(visits.entered_us)
        self._power = self._power_of(kinds)
        self._sizes = kinds.sizes**self._power
        self._doubt = doubt_of_pace(visits, self._elapsed_us, window)
        self._abandonment = Abandonment(visits, self._elapsed_us, self._is_recent, window)

    @property
    def skipped_share(self) -> float:
        return float(self._all.is_skipped[self._is_recent].mean())

    def as_delay(self, why: str) -> FittedStage:
        found, effort = self._elapsed()
        time = Value(found.time(), Basis.MEASURED, found.ended, "elapsed time", self._doubt)
        stage = Stage(self._delay(time, why) | self._hours_key, None, effort)
        is_all_work = self._has_starts and (self._ended.started_us == self._ended.entered_us).all()
        return FittedStage(
            (stage,),
            Effort.MEASURED if is_all_work else Effort.NOT_ASKED,
            self._has_queue,
            self._abandonment.in_a_delay(self._doubt),
            self._unseen(found),
        )

    def with_effort(self, people: Value, effort_us: int) -> FittedStage:
        """The work and its queue are as stated, and a delay makes up the rest of the time."""
        if self._has_starts:
            raise InputError(f"effort: the history measures the work at {self._name}; leave it out")
        found, effort = self._elapsed()
        rows = self._is_recent & ~self._all.is_skipped & ~self._abandonment.is_abandoned
        stated = stated_work(
            self._name,
            people.value,
            effort_us,
            self._duty(self._all.entered_us[rows]),
            stay_us=found.mean_us * float(self._sizes[self._all.ticket[rows]].mean()),
            hours=self._hours or ALWAYS,
            has_queue=self._has_queue,
        )
        rest = replace(found, quantiles_us=found.quantiles_us * (1 - stated.explained))
        how = "elapsed time, less the stated work and its queue"
        delay = Value(rest.time(), Basis.INFERRED, found.ended, how, self._doubt)
        staffed = {"servers": people, "time": stated.time} | self._hours_key
        staffed |= {"hours": stated.hours} if stated.hours else {}
        stage = Stage(self._delay(delay) | self._hours_key, staffed, effort)
        remains = self._abandonment.in_a_delay(self._doubt)
        notes = self._unseen(found)
        return FittedStage((stage,), Effort.STATED, self._has_queue, remains, notes, stated.clause)

    def with_people(self, people: Value, *, may_be_others: bool) -> Work[FittedStage]:
        """`may_be_others` says that a queue here need not be these people's."""
        if self._has_starts:
            return self._from_starts(people)
        if len(self._ended) < FEWEST_VISITS:
            found = self.as_delay("too few visits to infer effort")
            found.notes.append(
                f"{self._name} has {len(self._ended)} finished visits, and inferring effort needs "
                f"{FEWEST_VISITS}; it is fitted as a delay."
            )
            return found
        if self._queue is None:
            return self._without_queue(people)
        trace = self._trace()
        splits = yield from inferring(trace, people.value)
        stages = (
            self._of_split(s, trace, people) for s in (splits.best, splits.least, splits.most)
        )
        is_clear = splits.is_clear and self._queue.is_sure
        effort = Effort.UNOWNED if may_be_others else Effort.INFERRED
        effort = effort if is_clear else Effort.UNCLEAR
        remains, notes = self._remains_of(self._queue.order), [self._said_of(splits, is_clear)]
        return FittedStage(tuple(stages), effort, self._has_queue, remains, notes)

    @cached_property
    def _has_starts(self) -> bool:
        return bool(len(self._ended) and np.mean(self._ended.started_us != NONE) > 1 - _SLIGHT)

    @cached_property
    def _queue(self) -> Queue | None:
        # A ticket that is abandoned lingers for reasons that say nothing of the others.
        rows = (self._all.left_us >= self._window.start_us) & ~self._all.is_skipped
        rows &= ~self._abandonment.is_abandoned
        entered, left = self._duty(self._all.entered_us[rows]), self._duty(self._all.left_us[rows])
        return queue_in(entered, left, (self._is_recent & ~self._all.is_open)[rows])

    @property
    def _has_queue(self) -> bool:
        return self._queue is not None and self._queue.is_sure

    def _remains_of(self, queue: Order) -> Remains:
        """Where the newest go first, old tickets are the queue's own work, and not abandoned."""
        return Remains() if queue is Order.NEWEST else self._abandonment.in_a_queue(self._doubt)

    def _elapsed(self) -> tuple[Lengths, Callable[[int], Value]]:
        # A queue's busy spells come and go, so its latest weeks foretell no more than the others.
        visits = self._all
        weights = self._window.weights(visits.entered_us, fading=not self._has_queue)
        lengths_us = self._elapsed_us / self._sizes[visits.ticket]

        def among(rows: Flags) -> Lengths:
            ends = visits.end[rows]
            stays = Stays(lengths_us[rows], ends == End.OPEN, ends == End.DROPPED, weights[rows])
            return stays.fresh(int(np.sum((ends <= End.DEPLOYED) & self._is_recent[rows]))).moving

        return self._first_visits(visits, among)

    def _without_queue(self, people: Value) -> FittedStage:
        """The elapsed time is known, and of effort only that it is too little to make a queue."""
        found, effort = self._elapsed()
        on_duty_us = np.ptp(self._duty(np.array([self._window.start_us, self._window.end_us])))
        full_us = people.value * on_duty_us / len(self._ended)
        remains, count = self._abandonment.in_a_delay(self._doubt), found.ended
        if np.mean(self._elapsed_us[self._is_recent]) <= _LIGHT_LOAD * full_us:
            time = Value(found.time(), Basis.INFERRED, count, "all the elapsed time", self._doubt)
            staffed = {"servers": people, "time": time} | self._sized_key | self._hours_key
            return FittedStage((Stage(None, staffed, effort),), Effort.AT_MOST, False, Remains())

        def stage(work_us: float) -> Stage:
            rest = replace(found, quantiles_us=np.maximum(found.quantiles_us - work_us, 0))
            delay = Value(rest.time(), Basis.MEASURED, count, "elapsed time", self._doubt)
            work = Time(Shape.EXPONENTIAL, [max(readable(work_us), 1)])
            time = Value(work, Basis.ASSUMED, 0, "a slight effort, since no queue shows")
            staffed = {"servers": people, "time": time} | self._hours_key
            return Stage(self._delay(delay) | self._hours_key, staffed, effort)

        best = stage(_IDLE_LOAD * min(full_us, float(np.median(found.quantiles_us))))
        most = stage(min(_UNSEEN_LOAD * full_us, found.mean_us))
        return FittedStage((best, best, most), Effort.UNSEEN, False, remains, self._unseen(found))

    def _from_starts(self, people: Value) -> FittedStage:
        recent, notes = self._all[self._is_recent], []
        served_us = np.where(recent.started_us == NONE, recent.left_us, recent.started_us)
        rows = recent.end != End.DROPPED
        newest = later_first_share(recent.entered_us[rows] * 1.0, served_us[rows] * 1.0) > _MOSTLY
        remains = self._remains_of(Order.NEWEST if newest else Order.OLDEST)
        rows = (recent.started_us != NONE) | recent.is_skipped
        if remains.abandoned:
            rows &= ~self._abandonment.is_abandoned[self._is_recent]
        visits, started_us = recent[rows], served_us[rows]
        ready, begun = self._duty(visits.entered_us), self._duty(started_us)
        work_us, waited_us = self._duty(visits.left_us) - begun, begun - ready
        at_once = _busy_servers(started_us[~visits.is_skipped], visits.left_us[~visits.is_skipped])
        if at_once > _OVERFULL * people.value:
            notes.append(
                f"People at {self._name} multitask, which a server cannot: it has {at_once} "
                f"servers, for {people.value} people."
            )
            people = Value(at_once, Basis.INFERRED, len(visits), "jobs under way at a busy time")
        queued_us = starts(ready[None], work_us[None], people.value, newest_first=newest)[0] - ready
        slight_us = _SLIGHT * (waited_us + work_us).mean()
        has_queue = bool(min(queued_us.mean(), waited_us.mean()) > slight_us)
        doubt = doubt_of_pace(visits, work_us, self._window)

        def among(lengths_us: Numbers) -> Callable[[Flags], Lengths]:
            return lambda rows: lengths_of(lengths_us[rows], visits.is_open[rows])

        def staffed(found: Lengths) -> Keys:
            time = Value(found.time(), Basis.MEASURED, found.ended, "start to end of work", doubt)
            keys = {"servers": people, "time": time} | self._hours_key
            return keys | _order_key(newest and has_queue, Basis.MEASURED, len(visits))

        if waited_us.mean() - queued_us.mean() <= slight_us and remains == Remains():
            found, effort = self._first_visits(visits, among(work_us))
            stage = Stage(None, staffed(found), effort)
        else:
            beyond_us = np.maximum(waited_us - queued_us, 0) / self._sizes[visits.ticket]
            found, effort = self._first_visits(visits, among(beyond_us))
            doubt_of_wait = doubt_of_pace(visits, beyond_us, self._window)
            how = "the wait that no queue explains"
            time = Value(found.time(), Basis.INFERRED, found.ended, how, doubt_of_wait)
            work = lengths_of(work_us, visits.is_open)
            stage = Stage(self._delay(time) | self._hours_key, staffed(work), effort)
        return FittedStage((stage,), Effort.MEASURED, has_queue, remains, notes)

    def _trace(self) -> Trace:
        everyone, is_newest_first = self._all, self._queue == (Order.NEWEST, True)
        if self._abandonment.lingers and not is_newest_first:
            everyone = everyone[~self._abandonment.is_abandoned]
        start_us = max(self._window.start_us, int(everyone.entered_us[-_MOST_VISITS:][0]))
        start_us = min(start_us, int(self._ended.entered_us[-FEWEST_VISITS]))
        visits = everyone[everyone.left_us >= start_us]
        visits = visits[np.arange(len(visits))[-2 * _MOST_VISITS :]]
        return Trace(
            entered_us=np.maximum(visits.entered_us, start_us),
            left_us=visits.left_us,
            is_repeat=visits.is_repeat,
            is_scored=(visits.entered_us >= start_us) & (visits.end != End.DROPPED),
            size=self._sizes[visits.ticket],
            hours=self._hours or ALWAYS,
            end_us=self._window.end_us,
            grain_us=self._window.grain_us,
            is_newest_first=is_newest_first,
        )

    def _of_split(self, split: Split, trace: Trace, people: Value) -> Stage:
        count = int(trace.is_scored.sum())
        # Elapsed times swing with the queue itself, so it is the pace of leaving that can tell.
        left_us = np.sort(self._all.left_us[self._all.end <= End.DEPLOYED])
        doubt = doubt_of_demand(left_us, self._window)
        delay = Value(split.delay, Basis.INFERRED, count, "delay, by simulation", doubt)
        work = Value(split.effort, Basis.INFERRED, count, "effort, by simulation", doubt)
        repeats, how = int(trace.is_repeat.sum()), "a repeat's delay, by simulation"
        factor = Value(_factor(split.repeat_factor), Basis.INFERRED, repeats, how)
        staffed = {"servers": people, "time": work} | self._hours_key
        staffed |= _order_key(trace.is_newest_first, Basis.INFERRED, count)
        return Stage(self._delay(delay), staffed, lambda _: factor)

    def _said_of(self, splits: Splits, is_clear: bool) -> str:
        least, best, most = (
            f"{s.queueing_share:.0%}" for s in (splits.least, splits.best, splits.most)
        )
        if is_clear:
            return (
                f"At {self._name}, about {best} of the time on duty is queueing ({least} to {most} "
                f"in the fits that match), at a load of {splits.best.load:.0%}."
            )
        unlike = "" if splits.matches else " No fit looks quite like it; work may not go in order."
        return (
            f"At {self._name}, the data cannot tell queueing from delay: queueing may be {least} "
            f"to {most} of the time on duty.{unlike} Read what-ifs as ranges."
        )

    def _first_visits(
        self, visits: Visits, among: Callable[[Flags], Lengths]
    ) -> tuple[Lengths, Callable[[int], Value]]:
        """The lengths of visits that are not rework, and how rework from each station compares."""
        first, most_us = among(~visits.is_repeat | visits.is_repeat.all()), self._window.length_us

        def effort(sender: int) -> Value:
            again = among(visits.sent_back_by == sender)
            if again.ended < 5:
                return Value(1, Basis.ASSUMED, again.ended, "too few repeats to measure")
            ratio = again.mean_up_to(most_us) / max(first.mean_up_to(most_us), 1)
            if _factor(ratio) < ratio / 2:
                return Value(1, Basis.ASSUMED, again.ended, "first visits take no time to scale")
            how = f"a repeat against {'any' if visits.is_repeat.all() else 'a first'} visit"
            return Value(_factor(ratio), Basis.MEASURED, again.ended, how)

        return first, effort

    def _power_of(self, kinds: Kinds) -> float:
        """A ticket that takes longer in review may not in CI."""
        rows = self._is_recent & (self._all.end <= End.DEPLOYED) & (self._elapsed_us > 0)
        logs, sizes = np.log(self._elapsed_us[rows]), kinds.sizes[self._all.ticket[rows]]
        if kinds.are_drawn:
            return power_of(sizes, logs)
        return int(rows.any() and (logs - np.log(sizes)).var() < logs.var())

    def _delay(self, time: Value, why: str = "more people do not shorten a delay") -> Keys:
        return {
            "servers": Value("unlimited", Basis.ASSUMED, 0, why),
            "time": time,
        } | self._sized_key

    @property
    def _sized_key(self) -> Keys:
        power = self._power == 1 or self._power
        value = Value(power, Basis.INFERRED, len(self._ended), "size shows in these times")
        return {"sized": value} if np.any(self._sizes != 1) else {}

    @property
    def _hours_key(self) -> Keys:
        value = Value(self._hours, Basis.INFERRED, len(self._ended), "from when visits end")
        return {"hours": value} if self._hours else {}

    def _duty(self, t_us: Integers) -> Numbers:
        hours: Hours = self._hours or ALWAYS
        return hours.duty_before(t_us).astype(np.float64)

    def _unseen(self, found: Lengths) -> list[str]:
        if found.unseen_share < _SLIGHT:
            return []
        share = f"{found.unseen_share:.0%}"
        return [f"At {self._name}, {share} of visits outlast all that have ended; that is a guess."]


def _order_key(is_newest_first: bool, basis: Basis, samples: int) -> Keys:
    value = Value(str(Order.NEWEST), basis, samples, "of two that wait, the later goes first")
    return {"order": value} if is_newest_first else {}


def _busy_servers(started_us: Integers, left_us: Integers) -> int:
    begun = np.searchsorted(np.sort(started_us), started_us, side="right")
    return int(
        np.quantile(begun - np.searchsorted(np.sort(left_us), started_us, side="right"), 0.9)
    )


def _factor(ratio: float) -> float:
    """Within what a model allows."""
    return significant(min(max(ratio, 1e-6), 1e6))
