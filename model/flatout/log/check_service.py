"""The rules of service, checked by replaying a log against its header's staffing and hours.

No server does two jobs, nobody waits beside an idle on-duty server who could serve them, and order
holds: in each queue, at the door, and among stations that share. No engine's code is used.
"""

from collections import Counter
from collections.abc import Iterator
from heapq import heappop, heappush
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from flatout.log.check_tickets import Fault
from flatout.log.check_waiting import (
    Finding,
    Turn,
    Waiting,
    level,
    levels,
    opening,
    rows_of,
    turn_of,
)
from flatout.log.events import NONE, EventType
from flatout.log.header import Roster
from flatout.log.log import Log
from flatout.log.supply import replaces_the_impatient
from flatout.spec import network
from flatout.spec.durations import Duration
from flatout.spec.model import Model, Order

Seat = tuple[int, int]
"""A pool's place among its station's, and a server in it: the lowest is taken first."""


def service_faults(log: Log, model: Model, is_personal: NDArray[np.bool_]) -> Iterator[Fault]:
    """`is_personal` marks the waits and starts whose order `check_people` judges."""
    personal, resumes = is_personal.tolist(), log.resumes.tolist()
    line = _Line(log, model)
    index = 0
    since_us = 0
    for t_us, events in groupby(rows_of(log), key=lambda row: row[0]):
        findings = list(line.idle_between(since_us, t_us))
        for row in events:
            findings += line.apply(*row, is_personal=personal[index], resumes=resumes[index])
            index += 1
        findings += line.end_instant(t_us)
        yield from (Fault(rule, index - 1, message) for rule, message in findings)
        since_us = t_us
    for rule, message in line.idle_between(since_us, log.header.horizon_us):
        yield Fault(rule, max(index - 1, 0), message)


class _Pool:
    def __init__(self, roster: Roster) -> None:
        self.roster = roster
        self.serving: dict[int, set[int]] = {}
        self.last_helped: tuple[int, int, str] = (-1, -1, "")
        """The time of its latest start, and the rank and name of the least station helped then."""
        self._freed: list[int] = []
        self._unseen = 0

    def lowest_free(self) -> int:
        """Every free server below `_unseen` is in the heap `_freed`, among some taken since."""
        while self._freed and self._freed[0] in self.serving:
            heappop(self._freed)
        while self._unseen in self.serving:
            self._unseen += 1
        return self._freed[0] if self._freed else self._unseen

    def is_open(self, t_us: int) -> bool:
        return self.roster.hours.next_open(t_us) == t_us

    def is_on_duty(self, server: int, t_us: int) -> bool:
        return self.is_open(t_us) and server < level(self.roster.staffing, t_us)

    def release(self, ticket: int, server: int) -> None:
        self.serving[server].discard(ticket)
        if not self.serving[server]:
            del self.serving[server]
            if server < self._unseen:
                heappush(self._freed, server)


class _Station:
    def __init__(
        self, roster: Roster, pools: list[_Pool], order: Order, rank: int, *, ties_are_known: bool
    ) -> None:
        self.name, self.roster, self.order, self.rank = roster.name, roster, order, rank
        self.pools = [pools[at] for at in roster.pools]
        self.is_shared = self.pools[0].roster is not roster
        self.ties_are_known = ties_are_known
        self.compared = 1 if order == "random" else 3 if ties_are_known else 2
        self.waiting = Waiting()
        self.started: list[tuple[Turn, Seat]] = []
        self.started_on: Counter[Seat] = Counter()

    def can_start(self, t_us: int) -> bool:
        return self.roster.departs is None or self.roster.departs.next_open(t_us) == t_us

    def start(self, t_us: int, turn: Turn, seat: Seat, *, resumes: bool) -> Iterator[Finding]:
        """Work that was set aside needs no train, and even a retiring server finishes it."""
        pool, server, ticket = self.pools[seat[0]], seat[1], abs(turn[2])
        self.started_on[seat] += 1
        tickets = pool.serving.setdefault(server, set())
        problems = []
        if len(tickets) >= min(self.started_on[seat], self.roster.batch):
            problems.append(f"while it has ticket {min(tickets)}")
        if not (pool.is_open(t_us) if resumes else pool.is_on_duty(server, t_us)):
            problems.append("while not on duty")
        if not (resumes or self.can_start(t_us)):
            problems.append("though no train leaves then")
        for problem in problems:
            who = f"at {Duration(t_us)}, server {server} of {pool.roster.name}"
            yield "servers", f"{who} takes ticket {ticket} {problem}"
        tickets.add(ticket)
        self.waiting.discard(turn)

    def order_of_starts(self, t_us: int) -> Iterator[Finding]:
        started, used = sorted(self.started), {seat for _, seat in self.started}
        where = f"at {Duration(t_us)}, at {self.name},"
        last, waiter = started[-1][0], self.waiting.first()
        if waiter and waiter[: self.compared] < last[: self.compared]:
            ahead = f"ticket {abs(last[2])} starts ahead of ticket {abs(waiter[2])}"
            yield "queue order", f"{where} {ahead}"
        if not self.ties_are_known:
            return
        seats, (choice, server) = [seat for _, seat in started], max(used)
        if (
            (self.order != "random" and seats != sorted(seats))
            or server > self.pools[choice].lowest_free()
            or any(self._had_a_server(pool, t_us) for pool in self.pools[:choice])
        ):
            yield "queue order", f"{where} tickets do not take the lowest free servers in turn"
        must_be_full = [seat for seat in used if waiter or seat != (choice, server)]
        if any(self.started_on[seat] < self.roster.batch for seat in must_be_full):
            yield "idle", f"{where} a batch starts with room for a ticket that waits"

    def _had_a_server(self, pool: _Pool, t_us: int) -> bool:
        return self._was_passed_over(pool, t_us) or pool.is_on_duty(pool.lowest_free(), t_us)

    def _was_passed_over(self, pool: _Pool, t_us: int) -> bool:
        return pool.last_helped[:2] > (t_us, self.rank)

    def order_of_help(self, t_us: int) -> Iterator[Finding]:
        for pool in self.pools:
            waiter = self._was_passed_over(pool, t_us) and self.waiting.first()
            if waiter and self.can_start(t_us):
                who = f"at {Duration(t_us)}, {pool.roster.name} helps {pool.last_helped[2]}"
                yield "queue order", f"{who} ahead of ticket {abs(waiter[2])} at {self.name}"

    def idle_between(self, from_us: int, to_us: int) -> Iterator[Finding]:
        waiter = self.waiting.first()
        if waiter is None:
            return
        for pool in self.pools:
            server = pool.lowest_free()
            for since_us, until_us, staff in levels(pool.roster.staffing, from_us, to_us):
                if (
                    server < staff
                    and (t_us := opening(pool.roster, self.roster, since_us, until_us)) < until_us
                ):
                    where = f"at {Duration(t_us)}, ticket {abs(waiter[2])} waits at {self.name}"
                    whose = f" of {pool.roster.name}" if self.is_shared else ""
                    yield "idle", f"{where} beside idle server {server}{whose}"
                    return


class _Line:
    def __init__(self, log: Log, model: Model) -> None:
        header, helping = log.header, network.helping_order(model)
        pools = [_Pool(roster) for roster in header.pools]
        # Schema 1 rounds its times and names no servers, so it cannot show how a tie was settled.
        known = header.schema_1 is None
        self.stations = [
            _Station(header.rosters[at], pools, s.order, helping.index(at), ties_are_known=known)
            for at, s in enumerate(model.stations)
        ]
        self.sharing = [station for station in self.stations if station.is_shared]
        self.kinds = network.kinds_of(model)
        self.wip_limits, self.is_backlog = header.wip_limits, model.arrivals.backlog
        self.initial = sum(model.initial.values())
        self.door = Waiting()
        self.let_in: dict[int, tuple[bool, Turn]] = {}
        """In this instant: whether each came from the backlog, and its turn at the door."""
        self.gave_up: list[tuple[_Station, Turn]] = []
        self.follows_a_drop = replaces_the_impatient(log).tolist()
        self.late: list[int] = []
        """Those that an endless supply brought in this instant, after patience ran out."""
        self.admitted = 0
        self.open: dict[int, tuple[Turn, int, Seat | None]] = {}
        """Each open ticket's turn, station and seat."""

    def apply(self, *row: int, is_personal: bool, resumes: bool) -> Iterator[Finding]:
        t_us, event, ticket, station, server, detail = row
        if event == EventType.ARRIVE:
            self.open[ticket] = (self.kinds[detail].priority, t_us, ticket), station, None
        turn, was_at, was_on = self.open.pop(ticket)
        if was_on:
            self.stations[was_at].pools[was_on[0]].release(ticket, was_on[1])
        if event in (EventType.DEPLOY, EventType.DROP):
            self.admitted -= 1
            if not was_on:
                self.gave_up.append((self.stations[was_at], turn))
            return
        if event in (EventType.ARRIVE, EventType.ADMIT):
            self.admitted += 1
            self.door.discard(turn)
            is_made = self.is_backlog and event == EventType.ARRIVE and server == NONE
            if event == EventType.ARRIVE and self.follows_a_drop[ticket - 1]:
                self.late.append(ticket)
            if ticket > self.initial:
                self.let_in[ticket] = is_made and not self.kinds[detail].has_own_arrivals, turn
        seat = None
        if event == EventType.HOLD:
            self.admitted -= 1
            self.let_in.pop(ticket, None)
            self.stations[was_at].waiting.discard(turn)
            turn = turn[0], t_us, ticket
            self.door.add(turn)
        elif event == EventType.START:
            seat = detail, server
            yield from self.stations[station].start(t_us, turn, seat, resumes=resumes)
            if not is_personal:
                self.stations[station].started.append((turn, seat))
        else:
            if event not in (EventType.RETRY, EventType.INTERRUPT):
                turn = turn_of(self.stations[station].order, turn[0], t_us, ticket)
            if not is_personal:
                self.stations[station].waiting.add(turn)
        self.open[ticket] = turn, station, seat

    def end_instant(self, t_us: int) -> Iterator[Finding]:
        """Starts are judged before patience ran out, so without those who took the freed places."""
        late = self._set_aside_the_late(t_us) if self.gave_up else []
        for station in self.sharing:
            for _, (choice, _) in station.started:
                pool = station.pools[choice]
                pool.last_helped = max(pool.last_helped, (t_us, station.rank, station.name))
        for station in self.sharing:
            yield from station.order_of_help(t_us)
        for station in self.stations:
            if station.started:
                yield from station.order_of_starts(t_us)
            if station.started_on:
                station.started, station.started_on = [], Counter()
        for station, turn in self.gave_up:
            yield from station.idle_between(t_us, t_us + 1)
            station.waiting.discard(turn)
        for station, turn in late:
            station.waiting.add(turn)
        self.gave_up.clear()
        if self.let_in:
            yield from self._order_at_the_door(t_us)

    def _set_aside_the_late(self, t_us: int) -> list[tuple[_Station, Turn]]:
        """Returns those of them who still wait."""
        before = self.admitted + len(self.gave_up) - len(self.let_in)
        supplied = {ticket for ticket in self.late if self.let_in.pop(ticket, None)}
        room = max(min(level(self.wip_limits, t_us) - before, len(self.let_in)), 0)
        others = sorted(self.let_in.values(), key=_door_order)[int(room) :]
        waiting = []
        if self.late:
            # Who came through the door when can no longer be told from their order.
            self.let_in.clear()
            self.late.clear()
        for ticket in {turn[2] for _, turn in others} | supplied:
            if ticket not in self.open:
                continue
            turn, at, seat = self.open[ticket]
            if seat:
                started = self.stations[at].started
                started[:] = [each for each in started if each != (turn, seat)]
            else:
                self.stations[at].waiting.discard(turn)
                waiting.append((self.stations[at], turn))
        return waiting

    def _order_at_the_door(self, t_us: int) -> Iterator[Finding]:
        (is_made, last), waiter = max(self.let_in.values(), key=_door_order), self.door.first()
        self.let_in.clear()
        where = f"at {Duration(t_us)}, ticket {last[2]} is let in"
        if self.admitted > level(self.wip_limits, t_us):
            yield "servers", f"{where} past the WIP limit"
        if waiter and (is_made or waiter < last):
            yield "queue order", f"{where} ahead of ticket {waiter[2]}"

    def idle_between(self, from_us: int, to_us: int) -> Iterator[Finding]:
        for station in self.stations:
            yield from station.idle_between(from_us, to_us)
        if self.is_backlog or self.door.first():
            for since_us, _, limit in levels(self.wip_limits, from_us, to_us):
                if self.admitted < limit:
                    yield (
                        "idle",
                        f"at {Duration(since_us)}, a ticket waits at the door despite room",
                    )
                    return


def _door_order(entrant: tuple[bool, Turn]) -> tuple[int, ...]:
    """The backlog's tickets come last, as they are made."""
    is_made, turn = entrant
    return (1, turn[2]) if is_made else (0, *turn)
