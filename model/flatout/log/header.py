"""What a log says about its run, and what the layers above may know of the stations."""

import dataclasses
from dataclasses import dataclass, replace
from datetime import date, datetime
from functools import cached_property
from typing import Annotated, Any

from msgspec import Meta, field

from flatout import limits
from flatout.log.details import Captions, Choices, StoredDetails
from flatout.spec import network
from flatout.spec.hours import ALWAYS, Hours
from flatout.spec.model import Cost, Model, Name, Part, Pool, Station
from flatout.spec.settings import eras

SCHEMA = 2
RECORDED = "recorder"
"""The source and the engine of a log that a `Recorder` made."""

Steps = list[tuple[int, int | None]]
"""(from when, how many), starting at time 0. None is unlimited, or unknown."""


class History(Part, frozen=True):
    """Marks a log as imported or recorded, and stands in for the model that it lacks."""

    source: str
    epoch: datetime
    horizon_us: int
    stations: tuple[Name, ...]
    kinds: tuple[Name, ...] = ()
    ticket_names: tuple[str, ...] = ()
    people: dict[Name, tuple[Annotated[int, Meta(ge=0)], ...]] = field(default_factory=dict)
    """For each week from the epoch, how many people worked at a station, where the data says."""
    servers: dict[Name, Annotated[int, Meta(ge=1, le=limits.SERVERS)]] = field(default_factory=dict)
    """The stations and `pools` that are known to have had this many servers, in their `hours`."""
    zone: Name | None = None
    """The zone's name, where it has one: the epoch holds only its offset on that day."""
    dated: bool = True
    """False if the source's times were bare numbers, so that the epoch is arbitrary."""
    caveats: dict[Name, str] = field(default_factory=dict)
    """What the source cannot show, as sentences by topic, for whatever is made from the log."""
    details: StoredDetails | None = None
    choices: Choices | None = None
    pools: tuple[Name, ...] = ()
    """People whom several stations share. This and the rest come only from a recorder."""
    served_by: dict[Name, tuple[Name, ...]] = field(default_factory=dict)
    """The pools of each station that has no servers of its own."""
    hours: dict[Name, tuple[str, ...]] = field(default_factory=dict)
    """Of a station or a pool, as a model writes them."""
    interruptible: tuple[Name, ...] = ()
    """The stations where work was set aside."""


@dataclass(frozen=True)
class Roster:
    """When a station's own servers, or a shared pool's, could have worked."""

    staffing: Steps
    hours: Hours = ALWAYS
    """From the run's time 0, whichever weekday that is, and with its `days_off`."""
    batch: int = 1
    cost: Cost | None = None
    name: str = ""
    role: str | None = None
    pools: tuple[int, ...] = ()
    """Who serves a station, as positions in `Header.pools`: itself, or else shared pools."""
    departs: Hours | None = None


@dataclass(frozen=True)
class Header:
    engine: str
    seed: int | None
    origin: Model | History
    until_us: int | None = None
    """Set when the run was stopped before its horizon."""
    schema_1: dict[str, Any] | None = None
    """The header of a schema 1 log as it was, so that it can be written back whole."""
    captions: Captions | None = dataclasses.field(default=None, compare=False, repr=False)
    """Only a log that was just imported has them."""

    @property
    def model(self) -> Model | None:
        return self.origin if isinstance(self.origin, Model) else None

    @property
    def history(self) -> History | None:
        return self.origin if isinstance(self.origin, History) else None

    @property
    def caveats(self) -> dict[str, str]:
        return self.origin.caveats if isinstance(self.origin, History) else {}

    @property
    def may_conflict(self) -> bool:
        stations = self.model.stations if self.model else ()
        return any(each.rework and each.rework.per_deploy is not None for each in stations)

    def is_interruptible(self, station: int) -> bool:
        if isinstance(self.origin, History):
            return self.stations[station] in self.origin.interruptible
        return self.origin.stations[station].interruptible is not None

    @property
    def is_recorded(self) -> bool:
        return self.history is not None and self.history.source == RECORDED

    @property
    def horizon_us(self) -> int:
        if self.until_us is not None:
            return self.until_us
        origin = self.origin
        return int(origin.horizon) if isinstance(origin, Model) else origin.horizon_us

    @cached_property
    def stations(self) -> tuple[str, ...]:
        origin = self.origin
        return origin.station_names if isinstance(origin, Model) else origin.stations

    @cached_property
    def kinds(self) -> tuple[str, ...]:
        origin = self.origin
        return tuple(k.name for k in origin.kinds) if isinstance(origin, Model) else origin.kinds

    @property
    def start(self) -> date | None:
        """The date of a model's time 0, if it has one."""
        return self.model.start if self.model else None

    @cached_property
    def pools(self) -> list[Roster]:
        """The `rosters`, and then the `shared_pools`."""
        model = self.origin
        if isinstance(model, History):
            return _rosters_of(model)
        staffed: list[tuple[int, list[Station | Pool]]]
        staffed = [(at, [*era.stations, *era.pools]) for at, era in self._eras]
        pools = [
            Roster(
                _steps([(at, parts[index].servers or 0) for at, parts in staffed]),
                network.on_calendar(model, pool.hours, pool.holidays) or ALWAYS,
                cost=pool.cost,
                name=pool.name,
                role=pool.role,
            )
            for index, pool in enumerate(network.pools_of(model))
        ]
        for index, serving in enumerate(network.pools_serving(model)):
            station = model.stations[index]
            batch, departs = (
                network.batch_size(station),
                network.on_calendar(model, station.departs),
            )
            pools[index] = replace(pools[index], batch=batch, pools=serving, departs=departs)
        return pools

    @cached_property
    def rosters(self) -> list[Roster]:
        """One for each station. A station that uses shared pools has no servers of its own."""
        return self.pools[: len(self.stations)]

    @cached_property
    def shared_pools(self) -> list[Roster]:
        return self.pools[len(self.stations) :]

    @cached_property
    def wip_limits(self) -> Steps:
        return _steps([(at, era.wip_limit) for at, era in self._eras]) or [(0, None)]

    @cached_property
    def _eras(self) -> list[tuple[int, Model]]:
        if self.model is None:
            return []
        return [(int(at), era) for at, era in eras(self.model) if at < max(self.horizon_us, 1)]


def _rosters_of(history: History) -> list[Roster]:
    names = [*history.stations, *history.pools]

    def roster(index: int, name: str) -> Roster:
        shared = tuple(names.index(pool) for pool in history.served_by.get(name, ()))
        hours = Hours(list(history.hours[name])) if name in history.hours else ALWAYS
        serving = shared or (index,) * (index < len(history.stations))
        return Roster(
            [(0, 0 if shared else history.servers.get(name))], hours, name=name, pools=serving
        )

    return [roster(index, name) for index, name in enumerate(names)]


def _steps(values: list[tuple[int, int | str | None]]) -> Steps:
    steps: Steps = []
    for at, value in dict(values).items():  # of several at one time, the last stands
        count = value if isinstance(value, int) else None
        if not steps or steps[-1][1] != count:
            steps.append((at, count))
    return steps
