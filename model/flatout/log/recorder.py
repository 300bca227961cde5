"""A log of someone's own SimPy program, which says what happens to each ticket as it happens."""

import math
import struct
from collections.abc import Mapping
from datetime import UTC, datetime
from numbers import Real
from typing import Literal, Protocol

import msgspec
import numpy as np

from flatout import limits
from flatout.errors import InputError, quoted, suggestion
from flatout.log.events import NONE, RECORD, SIZED_RECORD, EventType
from flatout.log.header import RECORDED, Header, History
from flatout.log.log import Log
from flatout.log.recorded_staff import (
    NOT_A_NAME,
    Stations,
    credible_servers,
    is_name,
    is_whole,
    staffed,
    text_of,
)
from flatout.spec.durations import DAY, HOUR, LONGEST, MINUTE, SECOND, WEEK, Duration
from flatout.spec.sizes import LARGEST

Unit = Literal["seconds", "minutes", "hours", "days", "weeks"]

_UNITS = {"seconds": SECOND, "minutes": MINUTE, "hours": HOUR, "days": DAY, "weeks": WEEK}
_PACK_RECORD = struct.Struct("<qBibiB").pack
_NO_KIND = "other"
# A Monday, as in every undated log, so that weeks start at time 0.
_EPOCH = datetime(2001, 1, 1, tzinfo=UTC)


class Clock(Protocol):
    @property
    def now(self) -> float: ...


class Recorder:
    """Turns a SimPy program into a `Log`. Call it as things happen, and `log()` at the end.

    `stations` names the stages in order. As a dict, such as {"code": 3, "ci": None}, it also gives
    their servers, or which of `pools` serve there: {"code": "team"} with `pools={"team": 12}`.
    `hours` says when a station's or a pool's servers work: {"team": "mon-fri 09:00-17:00"}.
    `unit` is what 1 means on `env`'s clock. The log's time 0 is `env.now`, and a Monday's midnight.
    """

    def __init__(
        self,
        env: Clock,
        stations: Stations,
        unit: Unit = "minutes",
        *,
        pools: Mapping[str, int] | None = None,
        hours: Mapping[str, str | list[str]] | None = None,
    ) -> None:
        if not isinstance(unit, str) or unit not in _UNITS:
            raise InputError(f"unit: {quoted(unit)} is not valid; {suggestion(unit, _UNITS)}")
        if not hasattr(env, "now"):
            raise InputError(f"env: {quoted(env)} has no clock; give a simpy.Environment()")
        self._env, self._began, self._unit_us = env, env.now, _UNITS[unit]
        outline = History(RECORDED, _EPOCH, 1, (), dated=False)
        self._history = staffed(outline, stations, pools, hours)
        self._stations = self._history.stations
        self._records = bytearray()
        self._kinds: dict[str, int] = {}
        self._names: dict[int, str] = {}
        self._sizes: dict[int, float] = {}
        self._last: list[tuple[int, EventType, int]] = []
        """Each ticket's latest event: its time, type and station."""
        self._seats: dict[int, tuple[str, int]] = {}
        """The station or pool, and the server there, of each ticket that is served or set aside."""
        self._serving: dict[str, dict[int, int]] = {
            name: {} for name in (*self._stations, *self._history.pools)
        }
        """The ticket of each busy server."""

    def arrive(
        self,
        kind: str | None = None,
        name: object = None,
        station: str | None = None,
        *,
        size: float | None = None,
    ) -> int:
        """A new ticket waits at the first station, or at `station`. Gives the ticket's number."""
        ticket = len(self._last) + 1
        where = 0 if station is None else self._station("arrive", ticket, station)
        if size is not None and not _is_size(size):
            fault = (
                f"the size {quoted(size)} is not valid; give a number above 0, up to {LARGEST:,}"
            )
            raise self._misuse("arrive", ticket, fault)
        kind = _NO_KIND if kind is None else kind
        if not (isinstance(kind, str) and kind in self._kinds):
            if not is_name(kind):
                raise self._misuse("arrive", ticket, f"the kind {quoted(kind)} {NOT_A_NAME}")
            if len(self._kinds) == limits.KINDS:
                raise self._misuse("arrive", ticket, f"a log has at most {limits.KINDS} kinds")
            self._kinds[text_of(kind)] = len(self._kinds)
        self._add("arrive", ticket, EventType.ARRIVE, where, kind=self._kinds[kind])
        if name is not None:
            self._names[ticket] = str(name)
        if size is not None:
            self._sizes[ticket] = float(size)
        return ticket

    def start(self, ticket: int, server: int | None = None, *, pool: str | None = None) -> None:
        """Work on a waiting ticket begins, on the lowest free server unless `server` says which.

        Work that was set aside goes back to its server, if that is free. `pool` is for a station
        that several serve: by default, the first that has a free server.
        """
        event, station = self._open("start", ticket)
        name = self._stations[station]
        if event is EventType.START:
            mend = "call queue() to move it on first"
            raise self._misuse("start", ticket, f"it is already being served at {name}; {mend}")
        owners = self._history.served_by.get(name, (name,))
        if pool is not None and (pool not in owners or pool == name):
            raise self._misuse("start", ticket, f"{quoted(pool)} is no pool that serves {name}")
        owner, own = self._seats.get(ticket, (None, None))
        if owner and server is None and pool in (None, owner) and own not in self._serving[owner]:
            server = own
        else:
            owner = pool or next((each for each in owners if self._has_room(each)), owners[0])
        server = self._free_server(ticket, owner, server)
        self._add("start", ticket, EventType.START, station, server, owners.index(owner))
        self._serving[owner][server], self._seats[ticket] = ticket, (owner, server)

    def interrupt(self, ticket: int) -> None:
        """Work is set aside: the ticket frees its server, and waits here for the next `start`."""
        event, station = self._open("interrupt", ticket)
        if event is not EventType.START:
            fault = f"it is waiting at {self._stations[station]}, so there is no work to set aside"
            raise self._misuse("interrupt", ticket, fault)
        self._add("interrupt", ticket, EventType.INTERRUPT, station)

    def queue(self, ticket: int, station: str) -> None:
        """The ticket frees its server and waits at `station`. Only a later one is no rework."""
        _, source = self._open("queue", ticket)
        target = self._station("queue", ticket, station)
        self._add("queue", ticket, EventType.QUEUE if target > source else EventType.REWORK, target)

    def deploy(self, ticket: int) -> None:
        """The ticket frees its server, and is done."""
        event, station = self._open("deploy", ticket)
        if event is not EventType.START:
            raise self._misuse(
                "deploy",
                ticket,
                f"it is still waiting at {self._stations[station]}; call start() when work on it "
                "begins, or drop() if it is abandoned",
            )
        self._add("deploy", ticket, EventType.DEPLOY, NONE)

    def drop(self, ticket: int) -> None:
        """The ticket is abandoned, whether it was waiting or being served."""
        self._add("drop", ticket, EventType.DROP, self._open("drop", ticket)[1])

    def log(self) -> Log:
        """Everything so far. Its horizon is the clock's time, so call it after `env.run`."""
        records = np.frombuffer(bytes(self._records), dtype=RECORD).copy()
        now_us = self._now_us()
        if not 0 < now_us < LONGEST:
            cause = "is past a log's limit of 35 years" if now_us > 0 else "has not moved"
            raise InputError(f"log(): the clock {cause}; call it after env.run(until=...)")
        # By name, so that a kind has one number whichever arrives first.
        kinds = sorted(self._kinds)
        arrivals = records["type"] == EventType.ARRIVE
        numbers = np.array([kinds.index(kind) for kind in self._kinds], dtype=np.uint8)
        records["kind"][arrivals] = numbers[records["kind"][arrivals]]
        tickets = range(1, len(self._last) + 1) if self._names else ()
        if self._sizes:
            sizes = [self._sizes.get(ticket, 1.0) for ticket in range(1, len(self._last) + 1)]
            plain, records = records, np.zeros(len(records), SIZED_RECORD)
            records[list(RECORD.names or ())], records["size"][arrivals] = plain, sizes
        set_aside_at = np.unique(records["station"][records["type"] == EventType.INTERRUPT])
        history = msgspec.structs.replace(
            self._history,
            # A horizon is never reached, so an event of this very instant needs a little more.
            horizon_us=max(now_us, int(records["t_us"].max(initial=0)) + 1),
            kinds=() if kinds == [_NO_KIND] else tuple(kinds),
            ticket_names=tuple(self._names.get(ticket, str(ticket)) for ticket in tickets),
            interruptible=tuple(self._stations[station] for station in set_aside_at),
        )
        draft = Log.from_records(Header(RECORDED, None, history), records)
        history = msgspec.structs.replace(history, servers=credible_servers(draft))
        return Log(Header(RECORDED, None, history), **draft.columns)

    def _has_room(self, owner: str) -> bool:
        return len(self._serving[owner]) < self._history.servers.get(owner, math.inf)

    def _free_server(self, ticket: int, owner: str, wanted: int | None) -> int:
        serving, count = self._serving[owner], self._history.servers.get(owner)
        last, where = (count or limits.SERVERS) - 1, "at" if owner in self._stations else "in"
        if wanted is None:
            if self._has_room(owner):
                return next(each for each in range(len(serving) + 1) if each not in serving)
            fault = (
                f"no server of the {count:,} {where} {owner} is free; call start() once the "
                "request is granted, and queue(), interrupt(), deploy() or drop() when work ends"
            )
        elif not is_whole(wanted, 0, last):
            fault = f"{quoted(wanted)} is no server {where} {owner}; give 0 to {last:,}"
        elif wanted in serving:
            fault = f"server {wanted} {where} {owner} is still serving ticket {serving[wanted]}"
        else:
            return wanted
        raise self._misuse("start", ticket, fault)

    def _now_us(self) -> int:
        return round(min((self._env.now - self._began) * self._unit_us, LONGEST))

    def _add(
        self,
        call: str,
        ticket: int,
        event: EventType,
        station: int,
        server: int = NONE,
        kind: int = 0,
    ) -> None:
        now_us = self._now_us()
        if now_us >= LONGEST:
            raise self._misuse(call, ticket, "a log covers at most 35 years; check the unit")
        if len(self._records) >= limits.EVENTS * RECORD.itemsize:
            raise self._misuse(call, ticket, f"a log holds at most {limits.EVENTS:,} events")
        self._records += _PACK_RECORD(now_us, event, ticket, station, server, kind)
        if event is EventType.ARRIVE:
            self._last.append((now_us, event, station))
            return
        if self._last[ticket - 1][1] is EventType.START:
            owner, freed = self._seats[ticket]
            del self._serving[owner][freed]
        if event is not EventType.INTERRUPT:
            self._seats.pop(ticket, None)
        self._last[ticket - 1] = now_us, event, station

    def _open(self, call: str, ticket: int) -> tuple[EventType, int]:
        """The latest event and the station of a ticket that has arrived and not left."""
        if not is_whole(ticket, 1, len(self._last)):
            raise self._misuse(call, ticket, "there is no such ticket; give what arrive() returned")
        t_us, event, station = self._last[ticket - 1]
        if event is EventType.DEPLOY or event is EventType.DROP:
            fate = "deployed" if event is EventType.DEPLOY else "dropped"
            raise self._misuse(call, ticket, f"it was already {fate}, at {Duration(t_us)}")
        return event, station

    def _station(self, call: str, ticket: int, name: str) -> int:
        if name not in self._stations:
            fault = f"there is no station {quoted(name)}; {suggestion(name, self._stations)}"
            raise self._misuse(call, ticket, fault)
        return self._stations.index(name)

    def _misuse(self, call: str, ticket: object, fault: str) -> InputError:
        name = self._names.get(ticket) if isinstance(ticket, int) else None
        who = quoted(ticket) + (f" ({quoted(name)})" if name else "")
        return InputError(f"{call}() of ticket {who} at {Duration(self._now_us())}: {fault}")


def _is_size(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and 0 < float(value) <= LARGEST
