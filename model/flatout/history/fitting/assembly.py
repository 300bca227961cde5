"""Joins fitted stages into a line, with its kinds, rework, drops and open work."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from flatout import limits
from flatout.history.fitting.abandonment import Group
from flatout.history.fitting.demand import ORDINARY
from flatout.history.fitting.draft import Basis, Draft, Value, significant
from flatout.history.fitting.routes import Line, rework_target, unused
from flatout.history.fitting.stages import Effort, FittedStage, Keys, Stage
from flatout.history.fitting.visits import End, Integers
from flatout.history.fitting.window import Window
from flatout.log.log import Log
from flatout.spec.settings import RESERVED_NAMES

_MOST_ABANDONED = 0.98


class Assembly:
    def __init__(
        self,
        log: Log,
        line: Line,
        window: Window,
        fitted: Sequence[FittedStage],
        kinds: dict[str, Keys],
    ) -> None:
        self._log, self._line, self._window, self._fitted = log, line, window, fitted
        visits = line.visits
        self._over = visits[(visits.left_us >= window.start_us) & ~visits.is_open]
        self._repeats = visits[visits.is_repeat & (visits.entered_us >= window.start_us)]
        self._taken = {*RESERVED_NAMES, *line.names}
        self._parts: dict[tuple[str, str], str] = {}
        self.names = [self._part(n, "stage") if n in RESERVED_NAMES else n for n in line.names]
        lingering = [at for at, each in enumerate(fitted) if each.remains.abandoned]
        self._abandoned = {
            at: unused("abandoned", f"at {self.names[at][:80]}" * (len(lingering) > 1), kinds)
            for at in lingering[: limits.KINDS - max(len(kinds), 1)]
        }
        """By stage, the kind of the tickets that end there. Fate is drawn on arrival."""
        self._kinds = self._with_abandoned(kinds)

    @property
    def uncounted(self) -> dict[str, str]:
        """The stations of each stage that has no head count, with that stage's name in the log."""
        stages = {
            name: stop.stage
            for name, stop, each in zip(self.names, self._line.stops, self._fitted, strict=True)
            if each.effort is Effort.NOT_ASKED
        }
        parts = {part: stages[whole] for (whole, _), part in self._parts.items() if whole in stages}
        return stages | parts

    def draft(self, stages: Sequence[Stage]) -> Draft:
        room = limits.STATIONS - sum(bool(s.delay) + bool(s.staffed) for s in stages)
        stations: list[Draft] = []
        initial: dict[str, Value] = {}
        for index in range(len(stages)):
            remains = self._fitted[index].remains
            has_room = room >= (needed := bool(remains.carried) + bool(remains.stale))
            room -= needed * has_room
            for station, count in self._stations(index, stages, has_room=has_room):
                stations.append(station)
                initial |= {station["name"]: count} if count.value else {}
        kinds: list[Draft] = [{"name": name, **keys} for name, keys in self._kinds.items()]
        is_drawn = any(isinstance(each["size"].value, dict) for each in kinds if "size" in each)
        draft = {
            "kinds": kinds if len(kinds) > 1 or is_drawn else [],
            "stations": stations,
            "initial": initial,
        }
        return {key: part for key, part in draft.items() if part}

    def _stations(
        self, index: int, stages: Sequence[Stage], *, has_room: bool
    ) -> Iterator[tuple[Draft, Value]]:
        """Each with the tickets that it starts with."""
        stage, name, remains = stages[index], self.names[index], self._fitted[index].remains
        carried, stale = (remains.carried, remains.stale) if has_room else (None, None)
        way_in, way_out = self._way_in(index), self._rework(index, stages)
        drop = {} if index in self._abandoned else self._drop(index)
        counts = self._open(index, stage, sum(g.amount.value for g in (carried, stale) if g))
        if stage.delay:
            is_all_work = self._fitted[index].effort is Effort.MEASURED and not stage.staffed
            delay: Draft = {"name": self._first_name(index, stage)}
            delay |= ({} if is_all_work else {"delay": True}) | stage.delay | way_in
            if index in self._abandoned and remains.abandoned:
                own = {"time": remains.abandoned.time, "drop": 1}
                delay["by_kind"] = {self._abandoned[index]: own}
            yield delay | ({} if stage.staffed else way_out | drop), counts[0]
            if stale:
                held = self._holding(name, "stale", stale, delay)
                yield held | {"drop": 1}, stale.amount
            if carried:
                held = self._holding(name, "open", carried, delay)
                yield held | ({} if stage.staffed else way_out), carried.amount
        if stage.staffed:
            guessed = {"guessed": True} if self._fitted[index].effort.is_guessed else {}
            yield {"name": name, **guessed, **stage.staffed} | way_in | way_out | drop, counts[-1]

    def _holding(self, name: str, suffix: str, group: Group, delay: Draft) -> Draft:
        """A model's open tickets have no ages, so these wait apart, for the time they have left."""
        keys = {"name": self._part(name, suffix), "aside": True, "servers": "unlimited"}
        alike = {key: delay[key] for key in ("delay", "hours", "only") if key in delay}
        return keys | {"time": group.time} | alike

    def _first_name(self, index: int, stage: Stage) -> str:
        name = self.names[index]
        return self._part(name, "delay") if stage.delay and stage.staffed else name

    def _part(self, name: str, suffix: str) -> str:
        if (name, suffix) not in self._parts:
            self._parts[name, suffix] = unused(name, suffix, self._taken)
            self._taken.add(self._parts[name, suffix])
        return self._parts[name, suffix]

    def _way_in(self, index: int) -> Draft:
        stop, names = self._line.stops[index], self._log.header.kinds
        count = len(self._ends(index))
        if stop.only is not None:
            # Abandoned tickets go the way of the commonest kind at the stage where they end.
            kinds = [names[kind] for kind in sorted(stop.only) if names[kind] in self._kinds]
            kinds += [k for at, k in self._abandoned.items() if self._commonest(at) in stop.only]
            return {"only": Value(kinds, Basis.MEASURED, count, "the kinds that go this way")}
        how = "tickets come here only when sent back"
        return {"aside": Value(True, Basis.MEASURED, count, how)} if stop.is_aside else {}

    def _commonest(self, index: int) -> int:
        return int(np.bincount(self._log.tickets.kind[self._visitors(index)], minlength=1).argmax())

    def _visitors(self, index: int) -> Integers:
        tickets = np.unique(self._line.visits.ticket[self._line.visits.station == index])
        return np.asarray(tickets[self._window.has_ticket[tickets]])

    def _with_abandoned(self, kinds: dict[str, Keys]) -> dict[str, Keys]:
        if not self._abandoned:
            return kinds
        tickets, has_ticket = self._log.tickets, self._window.has_ticket
        count, names = int(has_ticket.sum()), self._log.header.kinds
        left = np.bincount(tickets.kind[has_ticket]) / count
        """Of all arrivals, those of each kind that no earlier stage has lost."""
        shares: dict[str, Value] = {}
        for index, name in self._abandoned.items():
            stop, group = self._line.stops[index], self._fitted[index].remains.abandoned
            assert group is not None
            on_way = np.array([stop.only is None or kind in stop.only for kind in range(len(left))])
            lost = min(group.amount.value, _MOST_ABANDONED) * left * on_way
            shares[name] = replace(group.amount, value=significant(lost.sum()))
            left = left - lost * (len(self._visitors(index)) / count if stop.is_aside else 1)
        # The rest are divided as the tickets that were not dropped are.
        rest = max(1 - sum(share.value for share in shares.values()), 1 - _MOST_ABANDONED)
        kept = np.bincount(tickets.kind[has_ticket], ~tickets.dropped[has_ticket])
        how = "of arrivals, and not abandoned"

        def share(kind: int) -> Keys:
            value = significant(rest * kept[kind] / kept.sum())
            return {"share": Value(value, Basis.MEASURED, int(kept[kind]), how)}

        ordinary = {
            name: keys | share(names.index(name) if names else 0) for name, keys in kinds.items()
        }
        return (ordinary or {ORDINARY: share(0)}) | {k: {"share": v} for k, v in shares.items()}

    def _rework(self, index: int, stages: Sequence[Stage]) -> Draft:
        if (target := rework_target(self._repeats, index)) is None:
            return {}
        sent = int(np.count_nonzero(self._repeats.sent_back_by == index))
        passed = int(np.count_nonzero(self._ends(index) != End.DROPPED))
        # A station that had so far sent everything back would never let a ticket go.
        chance = significant(sent / max(passed, sent + 1))
        return {
            "rework": {
                "chance": Value(chance, Basis.MEASURED, passed, "visits that were sent back"),
                "to": self._first_name(target, stages[target]),
                "effort": stages[target].effort(index),
            }
        }

    def _drop(self, index: int) -> Draft:
        ends = self._ends(index)
        if not (dropped := np.count_nonzero(ends == End.DROPPED)):
            return {}
        chance, how = significant(dropped / len(ends)), "visits that were abandoned"
        doubt = (1 / dropped - 1 / len(ends)) ** 0.5
        return {"drop": Value(chance, Basis.MEASURED, len(ends), how, doubt)}

    def _ends(self, index: int) -> Integers:
        return np.asarray(self._over.end[self._over.station == index])

    def _open(self, index: int, stage: Stage, held_apart: int) -> list[Value]:
        visits = self._line.visits
        is_here = visits.station == index
        count = min(int((is_here & visits.is_open).sum()) - held_apart, limits.TICKETS_AT_ONCE)
        if not (stage.delay and stage.staffed):
            return [Value(count, Basis.MEASURED, count, "open at the end")]
        # By Little's law, a delay holds what enters it in its own length of time.
        entered = np.count_nonzero(is_here & (visits.entered_us >= self._window.start_us))
        delayed = round(entered / self._window.length_us * stage.delay["time"].value.mean_us)
        fitted = self._fitted[index]
        is_queued = fitted.effort is Effort.UNCLEAR or (fitted.has_queue and not fitted.assumption)
        delayed = min(delayed, count) if is_queued else count
        how = "a share of those open at the end"
        return [Value(each, Basis.INFERRED, count, how) for each in (delayed, count - delayed)]
