"""The model as typed data. Each description ends the message "give ...", and is in the schema."""

from datetime import date
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from flatout import limits
from flatout.spec.dates import Holidays, Moment
from flatout.spec.distributions import Time
from flatout.spec.durations import Duration
from flatout.spec.hours import Departures, Hours
from flatout.spec.sizes import LARGEST, Size

VERSION = 1


def _whole(least: int, most: int) -> Meta:
    return Meta(ge=least, le=most, description=f"a whole number from {least} to {most:,}")


def _text(longest: int) -> Meta:
    return Meta(
        # No control characters, which a terminal would obey, and no half of a surrogate pair.
        pattern=r"^[^\u0000-\u001f\u007f-\u009f\ud800-\udfff]*(?![\s\S])",
        min_length=1,
        max_length=longest,
        description=f"one line of text, 1 to {longest} characters; put a number in quotes",
    )


Name = Annotated[str, _text(limits.NAME_LENGTH)]
Chance = Annotated[float, Meta(ge=0, le=1, description="a chance from 0 to 1, such as 0.25")]
Factor = Annotated[float, Meta(gt=0, le=1e6, description="a number above 0, up to 1,000,000")]
Amount = Annotated[float, Meta(ge=0, le=1e12, description="a finite number, zero or more")]
Flag = Annotated[bool, Meta(description="true or false")]
Power = Annotated[
    bool | Annotated[float, Meta(ge=0, le=10)],
    Meta(description="true, false or a power from 0 to 10, such as 1.2"),
]
MaxSize = Annotated[
    float, Meta(ge=1e-6, le=LARGEST, description="a size from 0.000001 to 1,000,000")
]
Priority = Annotated[int, _whole(-1000, 1000)]
Order = Annotated[
    Literal["oldest", "newest", "random"], Meta(description="oldest, newest or random")
]
Names = Annotated[tuple[Name, ...], Meta(min_length=1, max_length=max(limits.KINDS, limits.POOLS))]
Servers = Annotated[
    Annotated[int, Meta(ge=0, le=limits.SERVERS)] | Literal["unlimited"],
    Meta(description=f"a whole number from 0 to {limits.SERVERS:,}, or unlimited"),
]


class Part(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    def to_data(self) -> dict[str, Any]:
        """Plain dicts, lists and text, as a model file holds them."""
        data: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(self, enc_hook=_plain))
        return data

    def __reduce__(self) -> tuple[Any, ...]:
        """Leaves defaults out. msgspec knows them by identity, so it would write out a copy."""
        names = self.__struct_fields__
        defaults = dict(zip(reversed(names), reversed(self.__struct_defaults__), strict=False))
        fields = msgspec.structs.asdict(self).items()
        given = {k: value for k, value in fields if value is not defaults.get(k, msgspec.NODEFAULT)}
        return _rebuilt, (type(self), given)


def _rebuilt(kind: type[Part], fields: dict[str, Any]) -> Part:
    return kind(**fields)


def _plain(value: Duration | Time | Size | Hours | Holidays) -> object:
    return str(value) if isinstance(value, Duration) else value.to_data()


class Rework(Part, frozen=True):
    """Sends some tickets back to this or an earlier station."""

    chance: Chance
    to: Name
    effort: Factor = 1.0
    limit: Annotated[int, _whole(0, 1_000_000)] | None = None
    sized: Flag = False
    per_deploy: Chance | None = None


class Batch(Part, frozen=True):
    """A free server takes up to `size` waiting tickets for one service time."""

    size: Annotated[int, _whole(1, limits.TICKETS_AT_ONCE)]


class Cost(Part, frozen=True):
    """The price of a server's hour on duty, of its hour busy, and of one visit to a station."""

    per_server_hour: Amount = 0.0
    per_busy_hour: Amount = 0.0
    per_visit: Amount = 0.0


class Pool(Part, frozen=True):
    """People or machines that several stations share."""

    name: Name
    servers: Servers
    hours: Hours | None = None
    holidays: Holidays | None = None
    cost: Cost | None = None
    role: Name | None = None
    assumed: Names = ()


class OwnRework(Part, frozen=True):
    """A kind's own chance of the station's rework."""

    chance: Chance


class OwnValues(Part, frozen=True):
    """What one kind has at a station in place of the station's values."""

    time: Time | None = None
    drop: Chance | None = None
    rework: OwnRework | None = None


class Station(Part, frozen=True, kw_only=True):
    """A queue, and either servers of its own or the pools that it shares."""

    name: Name
    servers: Servers | None = None
    pools: Names = ()
    time: Time
    hours: Hours | None = None
    sized: Power = False
    rework: Rework | None = None
    drop: Chance = 0.0
    batch: Batch | None = None
    cost: Cost | None = None
    role: Name | None = None
    priority: Priority = 0
    only: Names = ()
    aside: Flag = False
    delay: Flag = False
    guessed: Flag = False
    by_kind: dict[str, OwnValues] = {}
    departs: Departures | None = None
    order: Order = "oldest"
    patience: Time | None = None
    same_as: Name | None = None
    interruptible: Duration | None = None
    assumed: Names = ()


class Arrivals(Part, frozen=True):
    """Where tickets come from: one after each gap, or an endless backlog."""

    every: Time | None = None
    hours: Hours | None = None
    backlog: Flag = False


class Defects(Part, frozen=True):
    """Some of a kind's deploys return, after a time, as a new ticket of `kind`."""

    chance: Chance
    kind: Name
    after: Time
    sized: Flag = False


class Kind(Part, frozen=True):
    """A class of tickets, with a share of the arrivals, its own, or an endless supply."""

    name: Name
    share: Amount | None = None
    size: Size = Size(1)
    priority: Priority = 0
    every: Time | None = None
    hours: Hours | None = None
    defects: Defects | None = None
    at_once: Annotated[int, _whole(0, limits.SERVERS)] | None = None
    until: Name | None = None
    role: Name | None = None
    max_size: MaxSize | None = None
    assumed: Names = ()

    @property
    def has_own_sizes(self) -> bool:
        """Whether a ticket's size may differ from `size`, so that the log has to give it."""
        return self.size.drawn is not None or self.max_size is not None

    @property
    def has_own_arrivals(self) -> bool:
        return self.every is not None or self.at_once is not None


class Change(Part, frozen=True):
    """Settings that take effect during the run."""

    at: Moment
    set: Annotated[
        dict[str, Any], Meta(min_length=1, description="settings, such as {review.servers: 2}")
    ]


class Model(Part, frozen=True, kw_only=True):
    """A line of stations that each ticket visits in order before it deploys."""

    version: Annotated[Literal[1], Meta(description="1")]
    name: Name | None = None
    question: Annotated[str, _text(400)] | None = None
    start: date | None = None
    horizon: Moment
    holidays: Holidays | None = None
    arrivals: Arrivals = Arrivals()
    wip_limit: Annotated[int, _whole(1, limits.TICKETS_AT_ONCE)] | None = None
    kinds: Annotated[tuple[Kind, ...], Meta(max_length=limits.KINDS)] = ()
    pools: Annotated[tuple[Pool, ...], Meta(max_length=limits.POOLS)] = ()
    stations: Annotated[tuple[Station, ...], Meta(min_length=1, max_length=limits.STATIONS)]
    initial: dict[str, Annotated[int, _whole(0, limits.TICKETS_AT_ONCE)]] = {}
    changes: tuple[Change, ...] = ()

    @property
    def station_names(self) -> tuple[str, ...]:
        return tuple(station.name for station in self.stations)
