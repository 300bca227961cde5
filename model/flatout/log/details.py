"""What an import knows of each ticket beside its events, and the choices that it was made with."""

from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
from msgspec import Meta, field
from numpy.typing import NDArray

from flatout.spec.durations import LONGEST
from flatout.spec.model import Name, Part

UNKNOWN = -1
SizeUnit = Literal["lines", "points"]
_Moment = Annotated[int, Meta(ge=0, le=LONGEST)]


class StoredDetails(Part, frozen=True):
    """Item n of a list is ticket n + 1's, or null if unknown. A list that knows none is empty."""

    version: Literal[1]
    epics: tuple[Name, ...] = ()
    epic: tuple[Annotated[int, Meta(ge=0, le=2**31 - 1)] | None, ...] = ()
    """A position in `epics`."""
    size: tuple[Annotated[float, Meta(ge=0)] | None, ...] = ()
    size_unit: SizeUnit | None = None
    started_us: tuple[_Moment | None, ...] = ()
    """When work on it started."""
    active_us: tuple[_Moment | None, ...] = ()
    """When it was last touched, as of the export."""
    reviewer: tuple[Annotated[int, Meta(ge=0, le=2**31 - 1)] | None, ...] = ()
    """A number for the person who first approved it or asked for changes."""
    status: tuple[Name | None, ...] = ()
    """An open ticket's, as of an export that has no stages."""


class Choices(Part, frozen=True):
    """The arguments of `import_history`. A login or a title stands as a digest of it."""

    version: Literal[1]
    format: str | None = None
    columns: dict[str, str | list[str]] = field(default_factory=dict)
    date_order: str | None = None
    zone: str | None = None
    time_unit: str | None = None
    worksheet: str | None = None
    encoding: str | None = None
    statuses: dict[str, str] = field(default_factory=dict)
    logins: dict[str, str] = field(default_factory=dict)
    agent_prefixes: list[str] = field(default_factory=list)
    where: list[str] = field(default_factory=list)
    sub_tasks: bool = False
    start: str | None = None
    hours: list[str] = field(default_factory=list)
    keep_odd: bool = False


@dataclass(frozen=True)
class Captions:
    """From the user's own file, and never saved. Item n is ticket n + 1's, or "" if it has none."""

    titles: tuple[str, ...]
    links: tuple[str, ...]
    """Only http and https."""
    epics: dict[str, str]
    """The title of each epic whose title is known, by its name."""


@dataclass(frozen=True)
class Details:
    """Row n is ticket n + 1. What is not known is UNKNOWN, NaN for a size, or an empty text."""

    epics: tuple[str, ...]
    epic: NDArray[np.int64]
    size: NDArray[np.float64]
    size_unit: SizeUnit | None
    started_us: NDArray[np.int64]
    active_us: NDArray[np.int64]
    reviewer: NDArray[np.int64]
    status: tuple[str, ...]


def details_of(stored: StoredDetails | None, tickets: int) -> Details:
    """Of the first `tickets`, which are all that a log has if it was cut short."""
    stored = stored or StoredDetails(1)

    def whole(values: tuple[int | None, ...]) -> NDArray[np.int64]:
        column = np.full(tickets, UNKNOWN, np.int64)
        column[: len(values)] = [UNKNOWN if each is None else each for each in values[:tickets]]
        return column

    size = np.full(tickets, np.nan)
    size[: len(stored.size)] = np.array(stored.size[:tickets], np.float64)
    started_us, active_us, reviewer = map(
        whole, (stored.started_us, stored.active_us, stored.reviewer)
    )
    status = tuple(each or "" for each in (*stored.status, *[None] * tickets)[:tickets])
    epic, unit = whole(stored.epic), stored.size_unit
    return Details(stored.epics, epic, size, unit, started_us, active_us, reviewer, status)
