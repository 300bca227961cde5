"""The log in memory: a header and one NumPy column for each field of an event."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from flatout.log.events import NONE, EventType, record_type
from flatout.log.header import Header


@dataclass(frozen=True, eq=False, repr=False)
class Columns:
    header: Header
    t_us: NDArray[np.int64]
    type: NDArray[np.uint8]
    id: NDArray[np.int32]
    station: NDArray[np.int8]
    server: NDArray[np.int32]
    kind: NDArray[np.uint8]
    """The ticket's kind on its `arrive` event. On others, see `pool` and `brings_defect`."""
    size: NDArray[np.float64] | None = None
    """On each `arrive`, where tickets have sizes of their own. `Tickets.size` is always there."""

    @classmethod
    def from_records(cls, header: Header, records: NDArray[np.void]) -> Self:
        columns = [records[name].copy() for name in records.dtype.names or ()]
        for column in columns:
            column.flags.writeable = False  # the hash and the index are computed only once
        return cls(header, *columns)

    def __len__(self) -> int:
        return len(self.t_us)

    @property
    def columns(self) -> dict[str, NDArray[Any]]:
        return {
            name: getattr(self, name) for name in record_type(self.size is not None).names or ()
        }

    @cached_property
    def pool(self) -> NDArray[np.int16]:
        """On a `start`, whose `server` it is, as a position in `header.pools`. Otherwise NONE."""
        choices = np.full((len(self.header.stations), 256), NONE, dtype=np.int16)
        for row, roster in zip(choices, self.header.rosters, strict=True):
            row[: len(roster.pools)] = roster.pools
        return np.where(self.type == EventType.START, choices[self.station, self.kind], NONE)

    @property
    def cause(self) -> NDArray[np.int32]:
        """On a defect's `arrive`, the ticket whose deploy brought it. Otherwise NONE."""
        return np.where(self.type == EventType.ARRIVE, self.server, NONE)

    @property
    def brings_defect(self) -> NDArray[np.bool_]:
        """Whether the event is a deploy that brings a defect, even one due after the horizon."""
        found: NDArray[np.bool_] = (self.type == EventType.DEPLOY) & (self.kind != 0)
        return found

    @cached_property
    def may_interrupt(self) -> bool:
        """By its model, so that runs of one model have the same columns in their tables."""
        if self.header.model:
            return any(map(self.header.is_interruptible, range(len(self.header.stations))))
        return bool(np.any(self.type == EventType.INTERRUPT))

    @cached_property
    def conflicts(self) -> NDArray[np.bool_]:
        """Whether the event is a rework that only the deploys made meanwhile brought about."""
        found: NDArray[np.bool_] = (self.type == EventType.REWORK) & (self.kind != 0)
        return found

    @cached_property
    def resumes(self) -> NDArray[np.bool_]:
        """Whether the event is a `start` that takes up work that was set aside: no new visit."""
        set_aside = self.type == EventType.INTERRUPT
        if not set_aside.any():
            return set_aside  # type: ignore[no-any-return]
        previous, _ = ticket_links(self.id)
        found: NDArray[np.bool_] = (self.type == EventType.START) & set_aside[previous]
        return found

    def canonical_order(self) -> NDArray[np.intp]:
        """By time, then ticket, keeping each ticket's own order: the same from every engine."""
        return np.argsort(instant_numbers(self.t_us) << 32 | self.id, kind="stable")

    @cached_property
    def hash(self) -> str:
        """The run hash. Links keep it for ever; docs/semantics.md gives its bytes."""
        digest = hashlib.sha256(len(self.header.stations).to_bytes(4, "little"))
        for name in self.header.stations:
            encoded = name.encode()
            digest.update(len(encoded).to_bytes(4, "little") + encoded)
        digest.update(len(self).to_bytes(8, "little"))
        order = self.canonical_order()
        for column in self.columns.values():
            digest.update(column[order].tobytes())
        return digest.hexdigest()


def instant_numbers(t_us: NDArray[np.int64]) -> NDArray[np.int64]:
    """Numbers the instants, which leaves room beside them in one 64-bit sort key."""
    return np.cumsum(np.diff(t_us, prepend=t_us[:1]) != 0, dtype=np.int64)


def ticket_links(ids: NDArray[np.int32]) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """For each event, the same ticket's event before it (or -1) and after it (or the length)."""
    order = np.argsort(ids, kind="stable").astype(np.int32)
    same = ids[order[1:]] == ids[order[:-1]]
    earlier, later = order[:-1][same], order[1:][same]
    previous = np.full(len(ids), -1, dtype=np.int32)
    following = np.full(len(ids), len(ids), dtype=np.int32)
    previous[later], following[earlier] = earlier, later
    return previous, following
