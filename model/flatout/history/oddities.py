"""The rows of a history that say nothing of how its team works, and the time that it really covers.

An import sets most of them aside, but a log may have been stored with them.
"""

import re
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from msgspec import structs
from numpy.typing import NDArray

from flatout.log.calendar import Calendar
from flatout.log.claims import listed
from flatout.log.log import Log
from flatout.log.rows import ticket_name
from flatout.log.tickets import Tickets
from flatout.spec.durations import DAY, HOUR

Flags = NDArray[np.bool_]
Times = NDArray[np.int64]

_MOST_STRAYS = 6
"""Events at either end, or one in a hundred if that is more."""
_FEWEST_TO_JUDGE = 10
_LONG_WEEKEND_US = 4 * DAY
_YEAR_US = 365 * DAY
_INSTANT_US = HOUR // 4
_ZONE_STEP_US, _WIDEST_ZONES_US = HOUR // 4, 26 * HOUR
_FEWEST_SHIFTED = 5
_MOST_NAMED = 3
_GAP_DATES = re.compile(r"from (\d{4}-\d\d-\d\d) to (\d{4}-\d\d-\d\d)")


@dataclass(frozen=True)
class Sifted:
    """What was known of a log just before `end_us`, without its odd rows."""

    tickets: Tickets
    rows: NDArray[np.intp]
    """Where each of `tickets` is in the log's."""
    start_us: int
    """Tickets may have arrived earlier, but the history does not show what else happened then."""
    end_us: int
    notes: tuple[str, ...] = ()

    @classmethod
    def of(cls, log: Log, end_us: int) -> Self:
        known, notes = _known(log.tickets, end_us), []
        rows = np.arange(len(known.arrived_us))
        if not (_is_imported(log) and len(rows)):
            return cls(known, rows, int(known.arrived_us[0]) if len(rows) else end_us, end_us)
        repeated, migrated = _repeated(log, known), _migrated(known)
        if count := int(repeated.sum()):
            notes.append(f"{count:,} tickets are there twice, at shifted times, and count once.")
        if count := int(migrated.sum()):
            notes.append(
                f"{count:,} tickets arrived in bulk and already closed, as in a migration, and are "
                "left out."
            )
        rows = rows[~(repeated | migrated)]
        tickets = Tickets(**{name: each[rows] for name, each in vars(known).items()})
        return cls(tickets, rows, _start(tickets, end_us), end_us, (*notes,))


def without_oddities(log: Log) -> tuple[Log, list[str]]:
    """For what needs every event, as a fit does. A stray old ticket goes too. With notes."""
    if not (history := log.header.history) or not _is_imported(log) or log.header.until_us:
        return log, []
    sifted = Sifted.of(log, regular_end(log))
    old = _strays(sifted.tickets.arrived_us)
    rows, notes = sifted.rows[old:], [*said_of_strays(log), *sifted.notes]
    if old:
        which = "One ticket that arrived" if old == 1 else f"{old:,} tickets that arrived"
        notes.append(f"{which} long before all others {'is' if old == 1 else 'are'} left out.")
    if not notes:
        return log, []

    def of_rows(values: tuple[Any, ...]) -> tuple[Any, ...]:
        return tuple(values[row] for row in rows.tolist() if row < len(values))

    if details := history.details:
        lists = {k: v for k, v in structs.asdict(details).items() if isinstance(v, tuple)}
        details = structs.replace(
            details, **{k: of_rows(lists[k]) for k in lists.keys() - {"epics"}}
        )
    names, caveats = of_rows(history.ticket_names), _caveats(log, sifted.start_us, sifted.end_us)
    origin = structs.replace(
        history, horizon_us=sifted.end_us, ticket_names=names, details=details, caveats=caveats
    )
    is_kept = np.isin(log.id - 1, rows) & (log.t_us < sifted.end_us)
    columns = {name: column[is_kept] for name, column in log.columns.items()}
    columns["id"] = (np.searchsorted(rows, columns["id"] - 1) + 1).astype(np.int32)
    return Log(replace(log.header, origin=origin, captions=None), **columns), notes


def regular_end(log: Log) -> int:
    """The log's end or, where a few dates lie far past all others, the end of those others."""
    end_us, times_us = log.header.horizon_us, log.t_us
    if not (_is_imported(log) and len(log)) or end_us - times_us[-1] > DAY:
        return end_us
    strays = _strays(-times_us[::-1])
    return int(times_us[-1 - strays]) + 1 if strays else end_us


def _is_imported(log: Log) -> bool:
    return log.header.history is not None and not log.header.is_recorded


def _known(tickets: Tickets, end_us: int) -> Tickets:
    count = int(np.searchsorted(tickets.arrived_us, end_us))
    known = Tickets(**{name: each[:count] for name, each in vars(tickets).items()})
    has_left = known.left_us < end_us
    return replace(
        known,
        admitted_us=np.minimum(known.admitted_us, end_us),
        left_us=np.where(has_left & ~known.open, known.left_us, end_us),
        deployed=known.deployed & has_left,
        dropped=known.dropped & has_left,
    )


def _strays(times_us: Times) -> int:
    """How many of the first lie apart, by twice any gap in the year that follows."""
    most = min(max(_MOST_STRAYS, len(times_us) // 100), len(times_us) // _FEWEST_TO_JUDGE)
    gaps_us = np.diff(times_us)
    for last in np.flatnonzero(gaps_us[:most] > _LONG_WEEKEND_US)[::-1].tolist():
        until = np.searchsorted(times_us, times_us[last + 1] + _YEAR_US)
        later_us = gaps_us[last + 1 : until]
        if len(later_us) >= _FEWEST_TO_JUDGE - 2 and gaps_us[last] > 2 * later_us.max():
            return int(last) + 1
    return 0


def _start(tickets: Tickets, end_us: int) -> int:
    """A history covers the time in which it shows tickets ending, and the lead time before that."""
    arrived_us, has_left = tickets.arrived_us, ~tickets.open
    if not has_left.any():
        return int(arrived_us[0]) if len(arrived_us) else end_us
    left_us = np.sort(tickets.left_us[has_left])
    lead_us = np.median((tickets.left_us - arrived_us)[has_left])
    first_us = int(left_us[_strays(left_us)] - max(lead_us, 7 * DAY))
    return int(arrived_us[min(int(np.searchsorted(arrived_us, first_us)), len(arrived_us) - 1)])


def _migrated(tickets: Tickets) -> Flags:
    """Closed as they arrived, on days with far more of those than other weeks ever finish."""
    is_instant = ~tickets.open & (tickets.left_us - tickets.arrived_us <= _INSTANT_US)
    if not is_instant.any():
        return is_instant
    days = tickets.left_us // DAY
    ended = np.bincount(days[~tickets.open])
    instant = np.bincount(days[is_instant], minlength=len(ended))
    is_bulk = np.zeros(int(days.max()) + 1, np.bool_)
    for day in np.flatnonzero(instant > _FEWEST_TO_JUDGE).tolist():
        others = np.append(ended[: max(day - 3, 0)], ended[day + 4 :])
        others = others[others > 0]
        is_bulk[day] = len(others) >= 3 and instant[day] > 2 * np.percentile(others, 90) + 5
    return np.asarray(is_instant & is_bulk[days])


def _repeated(log: Log, tickets: Tickets) -> Flags:
    """One of each pair with one name, if many are as far apart as two time zones."""
    found = np.zeros(len(tickets.arrived_us), np.bool_)
    names = log.header.history.ticket_names[: len(found)] if log.header.history else ()
    if len(set(names)) == len(names):
        return found
    firsts: dict[str, int] = {}
    first = np.array([firsts.setdefault(name, row) for row, name in enumerate(names)])
    shift_us = tickets.arrived_us - tickets.arrived_us[first]
    is_shifted = (shift_us > 0) & (shift_us <= _WIDEST_ZONES_US) & (shift_us % _ZONE_STEP_US == 0)
    # With bare dates, two repositories' number 1 may well be a day apart.
    is_shifted &= shift_us != DAY
    if is_shifted.sum() >= _FEWEST_SHIFTED:
        later = np.flatnonzero(is_shifted)
        knows_more = tickets.open[first[later]] & ~tickets.open[later]
        found[np.where(knows_more, first[later], later)] = True
    return found


def said_of_strays(log: Log) -> list[str]:
    if (end_us := regular_end(log)) == log.header.horizon_us:
        return []
    numbers = np.unique(log.id[log.t_us >= end_us]).tolist()
    names = [ticket_name(log.header, number) or f"ticket {number}" for number in numbers]
    rest = len(names) - _MOST_NAMED
    calendar = Calendar.of(log.header)
    text = (
        f"{listed(names[:_MOST_NAMED] + [f'{rest:,} more'] * (rest > 0))} "
        f"{'has a date' if len(names) == 1 else 'have dates'} as late as "
        f"{calendar.words(int(log.t_us[-1]))}, long after all others. The history is taken to end "
        f"on {calendar.words(end_us, is_end=True)}."
    )
    return [text]


def caveats_within(log: Log, since_us: int, until_us: int) -> list[str]:
    """What the import said that the file cannot show, less a gap that lies at another time."""
    return list(_caveats(log, since_us, until_us).values())


def _caveats(log: Log, since_us: int, until_us: int) -> dict[str, str]:
    calendar, caveats = Calendar.of(log.header), dict(log.header.caveats)
    if calendar.origin and (gap := _GAP_DATES.search(caveats.get("gaps", ""))):
        first_us, last_us = (calendar.time_of(day) for day in gap.groups())
        if last_us <= since_us + DAY or first_us >= until_us:
            del caveats["gaps"]
    return caveats
