"""What every format is read into: tickets, and their visits to stations."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np

from flatout.history.importing.dates.stamps import MISSING
from flatout.history.importing.table import Integers, Mask

NOT_YET = MISSING + 1
"""In place of a start: the ticket is known to have only waited. MISSING is a start unknown."""


@dataclass(frozen=True)
class Visits:
    """Sorted by ticket, and each ticket's in the order that it made them. It has at least one."""

    ticket: Integers
    station: Integers
    began_us: Integers
    started_us: Integers | None = None
    server: Integers | None = None
    """NONE where the data names nobody; such work takes the lowest number that is free."""
    lingers: Mask | None = None
    """Marks a stay after the work has ended, which is no rework."""


@dataclass(frozen=True)
class Journeys:
    stations: list[str]
    visits: Visits
    names: list[str]
    left_us: Integers
    """MISSING for an open ticket."""
    dropped: Mask
    kinds: list[str]
    kind: Integers
    rows: Integers
    """The position in the sheet of a row that describes each ticket."""
    sightings: dict[str, tuple[Integers, Integers]] = field(default_factory=dict)
    """When somebody was seen working at each station, and a number for who."""
    reviewer_by_row: Integers | None = None
    """A number for who first approved each row of the sheet or sent it back, or -1."""
    last_us: int = MISSING
    """The last time in the data, if no event need have it."""

    @cached_property
    def firsts(self) -> Integers:
        """The position of each ticket's first visit."""
        counts = np.bincount(self.visits.ticket, minlength=len(self.names))
        return np.cumsum(counts) - counts

    def only(self, kept: Mask, last_us: int) -> "Journeys":
        of_kept = kept[self.visits.ticket]
        columns: dict[str, Any] = {
            k: v if v is None else v[of_kept] for k, v in vars(self.visits).items()
        }
        columns["ticket"] = (np.cumsum(kept) - 1)[columns["ticket"]]
        return replace(
            self,
            visits=Visits(**columns),
            names=list(compress(self.names, kept)),
            left_us=self.left_us[kept],
            dropped=self.dropped[kept],
            kind=self.kind[kept],
            rows=self.rows[kept],
            last_us=last_us,
        )
