"""What a format's module gives: how it is recognised, how it is read, and how to export it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import IntEnum

from flatout.history.importing.dates.clock import Clock
from flatout.history.importing.github.authors import Authors
from flatout.history.importing.recognising.mapping import Draft
from flatout.history.importing.result import Checks, Reviewer
from flatout.history.importing.roles import Layout
from flatout.history.importing.tickets.fates import Statuses
from flatout.history.importing.tickets.sheet import Sheet
from flatout.history.importing.tickets.visits import Journeys


class Evidence(IntEnum):
    """Why a table may have a format. The format with the strongest is taken."""

    NONE = 0
    FALLBACK = 1
    SOME_ROLES = 2
    NEEDED_ROLES = 3
    USUAL_SHAPE = 4
    KNOWN_TOOL = 5
    OWN_ROWS = 6
    """Its rows or nested fields are as in no other format."""
    CHOSEN_ROLE = 7
    OWN_HEADERS = 8


@dataclass
class Context:
    """What a reader is given beside its sheet, and what it finds beside the tickets."""

    clock: Clock
    statuses: Statuses
    authors: Authors
    joined: Sheet | None = None
    reviewers: list[Reviewer] = field(default_factory=list)
    ci: Checks | None = None


@dataclass(frozen=True, eq=False, kw_only=True)
class Format(Layout):
    evidence: Callable[[Draft], Evidence]
    complete: Callable[[Draft], None] = lambda _: None
    """Fills the roles that headers alone do not, and settles which are missing."""
    read: Callable[[Sheet, Context], Journeys]
    joins: str | None = None
    """The format whose tickets this one's rows can add to."""
    prefix: str = ""
    """Stands before its roles among the user's columns, when it joins."""
    needed_to_join: tuple[str, ...] = ()
