"""Tables with a row for each change of status: each open status is a station."""

import numpy as np

from flatout import limits
from flatout.history.importing.dates.stamps import MISSING
from flatout.history.importing.questions import UnclearStatusError
from flatout.history.importing.recognising.statuses import DONE, DROPPED, resolution_outcome
from flatout.history.importing.table import BLANKS, Column, Integers, Mask, printable
from flatout.history.importing.tickets.fates import Meanings, Statuses, outcome_in
from flatout.history.importing.tickets.naming import kinds_of, labels
from flatout.history.importing.tickets.sheet import Sheet
from flatout.history.importing.tickets.steps import (
    by_ticket,
    changes,
    in_line,
    named,
    skip_shifted,
    untied,
)
from flatout.history.importing.tickets.visits import Journeys, Visits

_STATUS_FIELDS = ("status", "state", "system.state", "bug_status")


def skip_other_fields(sheet: Sheet) -> None:
    if sheet.has("field"):
        is_other = ~sheet.column("field").among([*_STATUS_FIELDS, ""])
        sheet.skip(is_other, "it changes another field than the status")


def status_journeys(
    sheet: Sheet,
    chosen: Statuses,
    ticket_role: str,
    status_role: str,
    t_us: Integers,
    created_us: Integers | None = None,
) -> Journeys:
    names, ticket = named(sheet, ticket_role)
    named(sheet, status_role)
    skip_shifted(sheet, ticket, t_us)
    values, codes = Column(sheet.column(status_role).blocks + sheet.column("from").blocks).coded()
    entered, exited = codes.reshape(2, -1)
    meanings = Meanings((values, entered[sheet.used]), chosen, outcome_in(sheet))
    is_final = np.array([outcome in (DONE, DROPPED) for outcome in meanings.outcomes])
    rows = _in_order(sheet.kept(), ticket, t_us, entered, exited, is_final)
    status, began_us, firsts = entered[rows], t_us[rows], changes(ticket[rows])
    _check_ending(sheet, status_role, meanings, status[np.roll(firsts, -1)])

    if created_us is not None:  # a changelog has no row for the status that a ticket is made in
        is_older = (created_us[rows] != MISSING) & (created_us[rows] < began_us)
        has_earlier = np.array([value.lower() not in BLANKS for value in values])[exited[rows]]
        if (unknown := int((firsts & has_earlier & ~is_older).sum())) and not sheet.has("created"):
            sheet.caveats["partial_changelog"] = (
                f"The file does not say when {unknown:,} tickets were created, so their lead times "
                "run from their first change of status."
            )
        at = np.flatnonzero(firsts & is_older)
        values = [*values, "Created"]
        is_final = np.append(is_final, False)
        status = np.insert(status, at, np.where(has_earlier[at], exited[rows[at]], len(values) - 1))
        began_us, rows = (
            np.insert(began_us, at, created_us[rows[at]]),
            np.insert(rows, at, rows[at]),
        )

    has_stay = np.isin(ticket, ticket[rows[~is_final[status]]])
    sheet.skip(~has_stay, "its ticket is never seen before it is finished")
    sheet.kept()
    rows, status, began_us = (each[has_stay[rows]] for each in (rows, status, began_us))
    firsts = changes(ticket[rows])
    number, lasts = np.cumsum(firsts) - 1, np.flatnonzero(np.roll(firsts, -1))
    last_stay = np.zeros(len(lasts), np.intp)
    np.maximum.at(last_stay, number[~is_final[status]], np.flatnonzero(~is_final[status]))
    left_us = np.where(last_stay < lasts, began_us[np.minimum(last_stay + 1, lasts)], MISSING)
    is_drop = np.array([*(outcome == DROPPED for outcome in meanings.outcomes), False])
    resolution = Meanings(sheet.column("resolution").coded(), chosen, resolution_outcome)
    dropped = is_drop[status[lasts]] | resolution.says(DROPPED)[rows[lasts]]
    meanings.report(sheet, sheet.header(status_role))
    resolution.report(sheet, sheet.header("resolution"), np.zeros(len(sheet), np.int64))
    stations, visits = stays(sheet, values, number, status, began_us, ~is_final[status])
    kinds, kind = kinds_of(sheet, rows[lasts])
    tickets = [names[each] for each in ticket[rows[lasts]].tolist()]
    last_us = int(began_us.max())
    return Journeys(
        stations, visits, tickets, left_us, dropped, kinds, kind, rows[lasts], last_us=last_us
    )


def _in_order(
    rows: Integers,
    ticket: Integers,
    t_us: Integers,
    entered: Integers,
    exited: Integers,
    is_final: Mask,
) -> Integers:
    """By ticket and time. Changes at one time follow from each other, or else the file's order."""
    by_file = rows[np.argsort(ticket[rows], kind="stable")]
    steps = np.sign(np.diff(t_us[by_file]))[np.diff(ticket[by_file]) == 0]
    rows = rows[::-1] if steps.sum() < 0 else rows
    rows = rows[by_ticket(ticket[rows], t_us[rows])]
    moments = changes(ticket[rows], t_us[rows])
    moment = np.cumsum(moments, dtype=np.int64) * len(is_final)
    follows = np.isin(moment + exited[rows], moment + entered[rows])
    return rows[untied(moments, follows.astype(np.int64), is_final[entered[rows]].astype(np.int64))]


def _check_ending(sheet: Sheet, role: str, meanings: Meanings, lasts: Integers) -> None:
    if DONE in meanings.outcomes:
        return
    counts = np.bincount(lasts, minlength=len(meanings.values))
    order = np.argsort(-counts, kind="stable").tolist()
    unknown = [at for at in order if counts[at] and meanings.outcomes[at] is None]
    if values := [printable(meanings.values[at])[:100] for at in unknown[:10]]:
        raise UnclearStatusError(
            f"no value of {sheet.header(role)} is known to mean done. Tickets are last seen in "
            f"{', '.join(values)}: say which of these mean done or dropped",
            values,
        )


def stays(
    sheet: Sheet,
    statuses: list[str],
    ticket: Integers,
    status: Integers,
    began_us: Integers,
    is_open: Mask,
) -> tuple[list[str], Visits]:
    """The stations and visits of steps in order. Each ticket has a step that `is_open`.

    A ticket that is finished and reopened stays where it was in between, and comes back as rework.
    """
    kept = is_open & changes(ticket, status)
    ticket, began_us = ticket[kept], began_us[kept]
    names, station = labels(sheet, statuses, status[kept], "statuses", limits.STATIONS)
    # Only first visits say how the line runs, since later ones are rework.
    new = np.sort(np.unique(ticket * np.int64(len(names)) + station, return_index=True)[1])
    line, _ = in_line(names, station[new], changes(ticket[new]), np.ones(len(new), np.bool_))
    sheet.remarks.append(
        "Each open status is a station, and a move to an earlier one is rework. "
        "A ticket leaves when it last enters a finished status from an open one."
    )
    return line, Visits(ticket, np.array([line.index(name) for name in names])[station], began_us)
