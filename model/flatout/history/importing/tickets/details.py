"""Each ticket's epic, size, start of work and last activity, and its title and link."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from flatout import limits
from flatout.errors import InputError, quoted, suggestion
from flatout.history.importing.choices import short_name
from flatout.history.importing.dates.clock import Clock
from flatout.history.importing.dates.stamps import MISSING
from flatout.history.importing.recognising.headers import subject_of
from flatout.history.importing.recognising.statuses import is_free_text, precedes_work
from flatout.history.importing.roles import LINES, plain
from flatout.history.importing.table import BLANKS, Column, Integers, distinct, keyword, printable
from flatout.history.importing.tickets import links
from flatout.history.importing.tickets.filters import is_chosen_and_private
from flatout.history.importing.tickets.hierarchy import Epics
from flatout.history.importing.tickets.sheet import Sheet
from flatout.history.importing.tickets.steps import changes
from flatout.history.importing.tickets.visits import Journeys
from flatout.log.details import Captions, SizeUnit, StoredDetails

_REMOVED = {
    "additions": "deletions",
    "insertions": "deletions",
    "linesadded": "linesdeleted linesremoved",
    "addedlines": "deletedlines removedlines",
}
_THOUSANDS = re.compile(r"(?<=\d)[,. '\u00a0\u202f](?=\d{3}(?!\d))")
_LARGEST = 1e12
_LONGEST_TITLE = 200


@dataclass(frozen=True)
class Found:
    """Row n is the journeys' ticket n. Times are since 1970, and a column may be None."""

    epics: list[str]
    epic: Integers | None
    size: NDArray[np.float64] | None
    size_unit: SizeUnit | None
    start: str | None
    """The stage, status or column at which work starts."""
    started_us: Integers | None
    active_us: Integers | None
    reviewer: Integers | None
    statuses: list[str | None]
    titles: list[str]
    links: list[str]
    epic_titles: dict[str, str]

    def stored(self, order: Integers, epoch_us: int, horizon_us: int) -> StoredDetails | None:
        def times(found_us: Integers | None) -> tuple[int | None, ...]:
            if found_us is None:
                return ()
            return _listed(np.clip(found_us - epoch_us, 0, horizon_us - 1), found_us != MISSING)

        def _listed(values: NDArray[np.generic], is_known: NDArray[np.bool_]) -> tuple[int, ...]:
            column = values[order].astype(object)
            column[~is_known[order]] = None
            return tuple(column.tolist()) if is_known.any() else ()

        size = () if self.size is None else _listed(self.size, ~np.isnan(self.size))
        reviewers = () if self.reviewer is None else _listed(self.reviewer, self.reviewer >= 0)
        numbers: dict[int, int] = {}  # in the tickets' order, so that the rows' does not matter
        for who in reviewers:
            numbers.setdefault(who, len(numbers))
        details = StoredDetails(
            version=1,
            epics=tuple(self.epics),
            epic=() if self.epic is None else _listed(self.epic, self.epic >= 0),
            size=size,
            size_unit=self.size_unit if size else None,
            started_us=times(self.started_us),
            active_us=times(self.active_us),
            reviewer=tuple(None if who is None else numbers[who] for who in reviewers),
            status=tuple(self.statuses[at] for at in order.tolist()) if self.statuses else (),
        )
        return None if details == StoredDetails(1) else details

    def captions(self, order: Integers) -> Captions:
        def ordered(cells: list[str]) -> tuple[str, ...]:
            return tuple(map(cells.__getitem__, order.tolist())) if cells else ("",) * len(order)

        return Captions(ordered(self.titles), ordered(self.links), self.epic_titles)


def details_of(
    sheet: Sheet, journeys: Journeys, clock: Clock, epics: Epics | None, start: str | None
) -> Found:
    rows = journeys.rows
    epics = epics and _without_private_names(sheet, epics)
    names, epic, epic_titles = _epics_in_use(epics, rows) if epics else ([], None, {})
    size, unit = _sizes(sheet) if sheet.has("size") else (None, None)
    start, started_us = _starts(sheet, journeys, clock, start)
    active_us = None
    if sheet.has("updated"):
        active_us = clock.dates([sheet.column("updated")])[0][0][rows]
        last_move_us = np.maximum.reduceat(journeys.visits.began_us, journeys.firsts)
        active_us = np.where(active_us == MISSING, MISSING, np.maximum(active_us, last_move_us))
    return Found(
        epics=names,
        epic=epic,
        size=None if size is None else size[rows],
        size_unit=unit,
        start=start,
        started_us=started_us,
        active_us=active_us,
        reviewer=None if journeys.reviewer_by_row is None else journeys.reviewer_by_row[rows],
        statuses=_open_statuses(sheet, journeys),
        titles=[printable(each[:_LONGEST_TITLE]) for each in _at(links.titles(sheet), rows)],
        links=_at(links.links(sheet), rows),
        epic_titles=epic_titles,
    )


def _at(column: Column | None, rows: Integers) -> list[str]:
    return list(map(column.stripped().__getitem__, rows.tolist())) if column else []


def _open_statuses(sheet: Sheet, journeys: Journeys) -> list[str | None]:
    """Empty where stages say as much, or where the status says only that a ticket is open."""
    if len(journeys.stations) > 1 or not sheet.has("status"):
        return []
    is_open = (journeys.left_us == MISSING).tolist()
    found = [
        printable(cell)[: limits.NAME_LENGTH].strip() or None if is_so else None
        for cell, is_so in zip(_at(sheet.column("status"), journeys.rows), is_open, strict=True)
    ]
    counts = Counter(filter(None, found))
    notes = {each for each, count in counts.items() if count == 1 and is_free_text([each], 4)}
    found = [None if each in notes else each for each in found]
    return found if {keyword(each) for each in set(found) if each} - {"open", "opened"} else []


def _without_private_names(sheet: Sheet, epics: Epics) -> Epics:
    """Such a name becomes the epic's title, which is shown and never saved."""
    roles = [role for role in ("epic", "parent") if is_chosen_and_private(sheet, role, "epic")]
    private = {cell for role in roles for cell in sheet.column(role).as_names().stripped()}
    names = {name: short_name("epic", name) for name in epics.names if name in private}
    titles = epics.titles | {short: name for name, short in names.items()}
    return Epics([names.get(name, name) for name in epics.names], epics.of_row, titles)


def _epics_in_use(epics: Epics, rows: Integers) -> tuple[list[str], Integers, dict[str, str]]:
    used = sorted(set(epics.of_row[rows].tolist()) - {-1}, key=epics.names.__getitem__)
    position = np.full(len(epics.names) + 1, -1)
    position[used] = np.arange(len(used))
    room = limits.NAME_LENGTH - len(" (1000000)")
    names = distinct(printable(epics.names[at])[:room].strip() or "unnamed" for at in used)
    titles = {name: epics.titles.get(epics.names[at]) for name, at in zip(names, used, strict=True)}
    known = {name: printable(title[:_LONGEST_TITLE]) for name, title in titles.items() if title}
    return names, position[epics.of_row[rows]], known


def _sizes(sheet: Sheet) -> tuple[NDArray[np.float64], SizeUnit]:
    header = sheet.header("size")
    is_lines = plain(header) in map(plain, LINES.split()) or "merged" in sheet.layout.roles
    size, others = _numbers(sheet.column("size"), is_whole=is_lines)
    for each in sheet.tables[0].headers:
        if plain(each) in _REMOVED.get(plain(header), "").split():
            size += np.nan_to_num(_numbers(sheet.headed(each), is_whole=True)[0])
    if others:
        sheet.remarks.append(
            f"Sizes under {header} that are no numbers, such as {quoted(others[0])}, are unknown."
        )
    return size, "lines" if is_lines else "points"


def _numbers(column: Column, *, is_whole: bool) -> tuple[NDArray[np.float64], list[str]]:
    """With the values that are no size."""

    def number(cell: str) -> float:
        try:
            value = float((_THOUSANDS.sub("", cell) if is_whole else cell).replace(",", "."))
        except ValueError:
            return np.nan
        return value if 0 <= value <= _LARGEST else np.nan

    values, codes = column.coded()
    numbers = np.array(list(map(number, values)))
    unread = (values[at] for at in np.flatnonzero(np.isnan(numbers)))
    return numbers[codes], [value for value in unread if value.lower() not in BLANKS]


def _starts(
    sheet: Sheet, journeys: Journeys, clock: Clock, chosen: str | None
) -> tuple[str | None, Integers | None]:
    stations, visits = journeys.stations, journeys.visits
    if not chosen and sheet.has("started") and sheet.header("started") in stations:
        chosen = sheet.header("started")
    if not chosen and sheet.has("started"):
        started_us = clock.dates([sheet.column("started")])[0][0][journeys.rows]
        until_us = np.where(journeys.left_us == MISSING, -MISSING, journeys.left_us)
        within_us = np.clip(started_us, visits.began_us[journeys.firsts], until_us)
        return sheet.header("started"), np.where(started_us == MISSING, MISSING, within_us)
    if chosen:
        named = list(map(keyword, stations))
        if keyword(chosen) not in named:
            mend = suggestion(chosen, stations)
            if len(stations) == 1:
                mend = "the export has no stages, so choose the column for started, if it has one"
            raise InputError(f"start: {quoted(chosen)} is no stage or status here; {mend}")
        is_work = np.arange(len(stations)) >= named.index(keyword(chosen))
    elif "status" in sheet.layout.roles:
        is_work = ~np.array([precedes_work(s) or precedes_work(subject_of(s)) for s in stations])
    else:
        return None, None
    if not is_work.any() or (is_work.all() and not chosen):
        return None, None
    working = np.flatnonzero(is_work[visits.station])
    firsts = working[changes(visits.ticket[working])]
    started_us = np.full(len(journeys.names), MISSING)
    started_us[visits.ticket[firsts]] = visits.began_us[firsts]
    return stations[int(is_work.argmax())], started_us
