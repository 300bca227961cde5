"""Each issue's changes of status: from its own changelog, or from a list beside the issues."""

import json
import sys
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

import numpy as np

from flatout.history.importing.dates.clock import Clock
from flatout.history.importing.dates.stamps import MISSING
from flatout.history.importing.recognising.statuses import DONE, DROPPED, OPEN
from flatout.history.importing.roles import plain
from flatout.history.importing.table import APART, Column, Integers, Numbering
from flatout.history.importing.tickets.fates import Endings, Statuses, fates, outcome_in
from flatout.history.importing.tickets.naming import kinds_of, one_row_each
from flatout.history.importing.tickets.sheet import Sheet
from flatout.history.importing.tickets.transitions import skip_other_fields, stays
from flatout.history.importing.tickets.visits import Journeys


class Move(NamedTuple):
    at_us: int
    number: int
    """Jira's own, which rises with time."""
    left: str
    entered: str


def changelog_of(sheet: Sheet, joined: Sheet | None, clock: Clock) -> dict[int, list[Move]]:
    """Each row's changes of status, oldest first. Those of `joined` stand over a row's own."""
    found, is_cut = _Found(), np.zeros(len(sheet), np.bool_)
    replaced = _add_joined(found, sheet, joined) if joined else set()
    cells = zip(sheet.column("changelog"), sheet.headed("changelog.total"), strict=True)
    for row, (cell, total) in enumerate(cells if sheet.has("changelog") else ()):
        if cell.strip() and row not in replaced:
            count = found.add_listed(row, cell)
            is_cut[row] = count is None or (total.isdecimal() and count < int(total[:18]))
    [(times_us, _)] = clock.dates([Column.of(each.replace(APART, "") for each in found.times)])
    moves: dict[int, list[Move]] = {}
    for (row, number, left, entered), at_us in zip(found.moves, times_us.tolist(), strict=True):
        is_cut[row] |= at_us == MISSING
        if at_us != MISSING:
            moves.setdefault(row, []).append(Move(at_us, number, left, entered))
    sheet.mend(is_cut, "its changelog is cut short or cannot be read")
    if is_cut.any():
        sheet.caveats["partial_changelog"] = (
            f"Some changelogs are incomplete ({is_cut.sum():,}), so those tickets' stages and "
            "rework are too. Their lead times are not affected."
        )
    return {row: sorted(each, key=lambda move: move[:2]) for row, each in moves.items()}


class _Found:
    def __init__(self) -> None:
        self.moves: list[tuple[int, int, str, str]] = []
        self.times: list[str] = []

    def add(self, row: int, time: object, number: object, *sides: object) -> None:
        left, entered = (sys.intern(str(side or "").strip() or "Created") for side in sides)
        order = int(str(number)[:18]) if str(number).isdecimal() else 0
        self.moves.append((row, order, left, entered))
        self.times.append(str(time))

    def add_listed(self, row: int, cell: str) -> int | None:
        """Gives how many records the JSON has, or None if it cannot be read."""
        with suppress(ValueError, TypeError, LookupError, AttributeError, RecursionError):
            records = [each.get("node", each) for each in json.loads(cell)]
            for each in records:
                if "state" in each:  # Linear's stay in a state
                    self.add(row, each["startedAt"], None, *[each["state"]["name"]] * 2)
                    continue
                for item in each["items"]:
                    if "status" in (item.get("fieldId"), str(item.get("field")).lower()):
                        sides = item.get("fromString"), item.get("toString")
                        self.add(row, each["created"], each.get("id"), *sides)
            return len(records)
        return None


def _add_joined(found: _Found, sheet: Sheet, joined: Sheet) -> set[int]:
    """Gives the rows that it has changes for. It may name a ticket by its key or by its ID."""
    row_of: dict[str, int] = {}
    ids = [sheet.headed(h) for h in sheet.tables[0].headers if plain(h) in ("id", "issueid")]
    repeats: dict[int, list[int]] = {}
    for column in (*ids, sheet.column("id")):
        for row, name in enumerate(column.as_names().stripped()):
            if name and (first := row_of.setdefault(name, row)) != row:
                repeats.setdefault(first, []).append(row)
    rows = np.array([row_of.get(name, -1) for name in joined.column("id").as_names().stripped()])
    joined.skip(rows < 0, "its ticket is not among the issues")
    skip_other_fields(joined)
    cells = zip(*map(joined.column, ("changelog", "time", "from", "status")), strict=True)
    is_unread = np.zeros(len(joined), np.bool_)
    for at, (listed, time, left, entered) in enumerate(cells):
        for row in {int(rows[at]), *repeats.get(rows[at], ())} if joined.used[at] else ():
            if joined.has("changelog"):
                is_unread[at] = found.add_listed(row, listed) is None
            else:
                found.add(row, time, None, left, entered)
    joined.skip(is_unread, "its changes cannot be read")
    return {row for row, *_ in found.moves}


def changelog_journeys(
    sheet: Sheet,
    chosen: Statuses,
    moves: dict[int, list[Move]],
    created_us: Integers,
    endings: Endings,
) -> Journeys:
    changed_us = endings.changed_us.copy()
    for row, each in moves.items():
        if changed_us[row] == MISSING:
            changed_us[row] = each[-1].at_us
    left_us, dropped = fates(sheet, chosen, replace(endings, changed_us=changed_us), created_us, [])
    today, usual = sheet.column("status").stripped(), outcome_in(sheet)
    # The issues that are in a status today show what it means.
    shown = {today[row]: OPEN if left_us[row] == MISSING else DONE for row in sheet.kept().tolist()}
    entered = dict.fromkeys(move.entered for move in chain.from_iterable(moves.values()))
    outcomes = {name: chosen.get(name) or shown.get(name) or usual(name) for name in entered}
    finals = {name for name, outcome in outcomes.items() if outcome in (DONE, DROPPED)}
    for row, each in moves.items():
        if not today[row] and left_us[row] == MISSING and each[-1].entered in finals:
            left_us[row], dropped[row] = each[-1].at_us, outcomes[each[-1].entered] == DROPPED
    sheet.skip_backwards(created_us, left_us)
    rows, names = one_row_each(sheet, created_us, np.maximum(left_us, changed_us), "changelog")

    statuses, steps = Numbering(), []
    for ticket, row in enumerate(rows.tolist()):
        own, began_us = moves.get(row, []), int(created_us[row])
        is_placed = left_us[row] == MISSING and today[row]
        first = own[0].left if own else today[row] if is_placed else "Created"
        steps.append((ticket, statuses[first], began_us, True))
        steps += [
            (ticket, statuses[move.entered], max(move.at_us, began_us), move.entered not in finals)
            for move in own
            if left_us[row] == MISSING or move.at_us < left_us[row]
        ]
    ticket_of, status, at_us, is_open = np.array(steps, np.int64).T
    stations, visits = stays(
        sheet, list(statuses), ticket_of.astype(np.intp), status.astype(np.intp), at_us, is_open > 0
    )
    kinds, kind = kinds_of(sheet, rows)
    return Journeys(stations, visits, names, left_us[rows], dropped[rows], kinds, kind, rows)
