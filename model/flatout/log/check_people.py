"""The rules for tickets that wait for one person, and for interruptions. No engine's code is used.

`check_service` judges who takes the tickets that anyone may serve, and leaves these to this file.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from itertools import count, groupby, pairwise

import numpy as np
from numpy.typing import NDArray

from flatout.log.check_tickets import Fault
from flatout.log.check_waiting import Finding, Turn, Waiting, level, opening, rows_of, turn_of
from flatout.log.events import EventType
from flatout.log.log import Log
from flatout.spec import network
from flatout.spec.durations import Duration
from flatout.spec.model import Model

Person = tuple[int, int]
"""A position in `Header.pools`, and a server."""


class People:
    """Replays a log. Afterwards `is_personal` marks the waits and starts that it has judged."""

    def __init__(self, log: Log, model: Model) -> None:
        self.log, self.stations, self.kinds = log, model.stations, network.kinds_of(model)
        self.pools, self.helping = log.header.pools, network.helping_order(model)
        names = model.station_names
        self.same_as = [names.index(s.same_as) if s.same_as else None for s in model.stations]
        self.victims = [network.interrupted_by(model, at) for at in range(len(names))]
        self.steps = sorted({at for pool in self.pools for at, _ in pool.staffing})
        self.staff = [[level(pool.staffing, at) for pool in self.pools] for at in self.steps]
        self.in_use = {
            pool
            for at, station in enumerate(model.stations)
            if station.same_as or station.interruptible is not None or self.victims[at]
            for pool in self.pools[at].pools
        }
        self.open_lines: dict[tuple[int, int, int], list[Waiting]] = {}
        self.is_personal: NDArray[np.bool_] = np.zeros(len(log), dtype=np.bool_)
        self.lines: list[defaultdict[Person | None, Waiting]] = [
            defaultdict(Waiting) for _ in names
        ]
        self.set_aside: list[set[Person]] = [set() for _ in names]
        self.busy: dict[Person, int] = {}
        self.served_by: defaultdict[int, dict[int, Person]] = defaultdict(dict)
        self.turns: dict[int, Turn] = {}
        self.waits: dict[int, tuple[int, Person | None]] = {}
        """Where each ticket waits, and for whom."""
        self.with_person: dict[int, Person] = {}
        """Who serves each ticket, or has set it aside."""

    def faults(self) -> Iterator[Fault]:
        if not any(s.same_as or s.interruptible is not None for s in self.stations):
            return
        events, since_us, index = enumerate(rows_of(self.log)), 0, 0
        may_lag = False
        for t_us, instant in groupby(events, key=lambda event: event[1][0]):
            findings = list(self._idle(since_us, t_us, may_lag))
            self.starts: list[tuple[int, Person, Turn | None, Person | None]] = []
            self.interrupted: dict[Person, int] = {}
            self.gave_up = False
            for index, row in instant:
                findings += self._apply(index, *row)
            findings += self._end_instant(t_us)
            yield from (Fault(rule, index, message) for rule, message in findings)
            since_us, may_lag = t_us, self.gave_up
        for rule, message in self._idle(since_us, self.log.header.horizon_us, may_lag):
            yield Fault(rule, index, message)

    def _apply(self, index: int, *row: int) -> Iterator[Finding]:
        t_us, event, ticket, at, server, detail = row
        wait, had = self.waits.pop(ticket, None), self.with_person.pop(ticket, None)
        if wait:
            self.lines[wait[0]][wait[1]].discard(self.turns[ticket])
        elif had and event != EventType.START:
            self.busy.pop(had, None)
        if event == EventType.START:
            person = self.pools[at].pools[detail], server
            awaited = self._if_present(wait[1], t_us) if wait else had
            if awaited and awaited != person:
                whom = f"server {awaited[1]} of {self.pools[awaited[0]].name}"
                yield (
                    "same person",
                    f"at {Duration(t_us)}, ticket {ticket} does not wait for {whom}",
                )
            self.is_personal[index] = not wait or bool(wait[1]) or person in self.interrupted
            self.starts.append((at, person, self.turns[ticket] if wait else None, awaited))
            self.busy[person] = at
            self.with_person[ticket] = self.served_by[ticket][at] = person
            if not wait:
                self.set_aside[at].discard(person)
        elif event == EventType.INTERRUPT and had:
            self.is_personal[index], self.with_person[ticket] = True, had
            self.set_aside[at].add(had)
            self.interrupted[had] = at
        elif event in (EventType.DEPLOY, EventType.DROP):
            self.gave_up |= bool(wait)
            self.served_by.pop(ticket, None)
        elif event != EventType.HOLD:
            if event != EventType.RETRY:
                priority = self.kinds[self.log.tickets.kind[ticket - 1]].priority
                self.turns[ticket] = turn_of(self.stations[at].order, priority, t_us, ticket)
            same_as = self.same_as[at]
            own = None if same_as is None else self.served_by[ticket].get(same_as)
            own = own if own and own[0] in self.pools[at].pools else None
            self.is_personal[index], self.waits[ticket] = bool(own), (at, own)
            self.lines[at][own].add(self.turns[ticket])

    def _if_present(self, person: Person | None, t_us: int) -> Person | None:
        staff = self.staff[bisect_right(self.steps, t_us) - 1]
        return person if person and person[1] < staff[person[0]] else None

    def _first_for_anyone(self, at: int, t_us: int) -> Turn | None:
        """Of those who wait at a station for nobody, or for someone who has left."""
        lines, step = self.lines[at], bisect_right(self.steps, t_us)
        key = at, step, len(lines)  # no line is ever removed
        if key not in self.open_lines:
            self.open_lines[key] = [lines[p] for p in lines if not self._if_present(p, t_us)]
        return min(filter(None, (line.first() for line in self.open_lines[key])), default=None)

    def _first_for(self, at: int, person: Person, t_us: int) -> Turn | None:
        """Of those who wait at a station, the first that this person could start."""
        if person[0] not in self.pools[at].pools or not self._if_present(person, t_us):
            return None
        firsts = self.lines[at][person].first(), self._first_for_anyone(at, t_us)
        return min(filter(None, firsts), default=None)

    def _end_instant(self, t_us: int) -> Iterator[Finding]:
        when = f"at {Duration(t_us)},"
        for person, victim in self.interrupted.items():
            who = f"{when} server {person[1]} of {self.pools[person[0]].name} is interrupted"
            if person not in self.busy or victim not in self.victims[self.busy[person]]:
                yield "interruptions", f"{who} for nothing more urgent"
        for at, person, turn, awaited in self.starts:
            name, compared = self.stations[at].name, 1 if self.stations[at].order == "random" else 3
            if person in self.interrupted and not awaited and self._has_a_free_server(at, t_us):
                yield "interruptions", f"{when} {name} interrupts though a server is free"
            if turn and person in self.set_aside[at]:
                yield "queue order", f"{when} at {name}, new work starts before that set aside"
            if self.gave_up:
                continue  # those who came in their places came after the first starts
            first = self._first_for(at, person, t_us)
            if turn and first and first[:compared] < turn[:compared]:
                ahead = f"ticket {abs(turn[2])} starts ahead of ticket {abs(first[2])}"
                yield "queue order", f"{when} at {name}, {ahead}"
            for other in self.helping[: self.helping.index(at)]:
                is_wanted = self._first_for(other, person, t_us) and (
                    opening(self.pools[person[0]], self.pools[other], t_us, t_us + 1) == t_us
                )
                if person in self.set_aside[other] or (
                    is_wanted and person not in self.interrupted
                ):
                    yield "queue order", f"{when} {name} is helped before {self.pools[other].name}"

    def _lowest_free(self, pool: int) -> Person:
        return next((pool, server) for server in count() if (pool, server) not in self.busy)

    def _has_a_free_server(self, at: int, t_us: int) -> bool:
        return any(
            self._if_present(self._lowest_free(pool), t_us)
            and self.pools[pool].hours.next_open(t_us) == t_us
            for pool in self.pools[at].pools
        )

    def _idle(self, from_us: int, to_us: int, may_lag: bool) -> Iterator[Finding]:
        """After patience has run out, an interruption may come a microsecond late."""
        edges = [from_us, *(at for at in self.steps if from_us < at < to_us), to_us]
        openings = {at: self.pools[at].hours.next_open(from_us) for at in self.in_use}
        for at, station in enumerate(self.pools[: len(self.stations)]):
            for person in self.set_aside[at] - self.busy.keys():
                if (t_us := openings[person[0]]) < to_us:
                    where = f"at {Duration(t_us)}, work stays set aside at {station.name}"
                    yield "idle", f"{where} beside idle server {person[1]}"
            if self.same_as[at] is None and not self.victims[at]:
                continue
            wanted = [each for each, line in self.lines[at].items() if line.first()]
            if not wanted:
                continue
            people = {*filter(None, wanted)}
            if any(self._first_for_anyone(at, since_us) for since_us in edges[:-1]):
                people.update(map(self._lowest_free, station.pools))
                people |= {each for each, where in self.busy.items() if where in self.victims[at]}
            for person in sorted(people):
                is_busy = person in self.busy
                if is_busy and self.busy[person] not in self.victims[at]:
                    continue
                if openings[person[0]] >= to_us:
                    continue
                for since_us, until_us in pairwise(edges):
                    waiter = self._first_for(at, person, since_us)
                    earliest_us = max(since_us, from_us + (is_busy and may_lag))
                    pool = self.pools[person[0]]
                    if (
                        waiter
                        and (t_us := opening(pool, station, earliest_us, until_us)) < until_us
                    ):
                        where = (
                            f"at {Duration(t_us)}, ticket {abs(waiter[2])} waits at {station.name}"
                        )
                        state = "interruptible" if is_busy else "idle"
                        yield "idle", f"{where} beside {state} server {person[1]} of {pool.name}"
                        return
