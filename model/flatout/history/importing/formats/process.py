"""Process logs: a row for each activity of a case, or one for its start and one for its end."""

from collections import deque
from itertools import islice

import numpy as np

from flatout import limits
from flatout.history.importing.dates.clock import Clock
from flatout.history.importing.dates.stamps import MISSING
from flatout.history.importing.formats.format import Context, Evidence, Format
from flatout.history.importing.recognising.mapping import Draft
from flatout.history.importing.recognising.statuses import (
    DONE,
    DROPPED,
    OPEN,
    names_a_drop,
    status_outcome,
)
from flatout.history.importing.recognising.words import words_of
from flatout.history.importing.roles import Role
from flatout.history.importing.table import BLANKS, Integers, Mask, Numbering, keyword
from flatout.history.importing.tickets.fates import Meanings, Statuses
from flatout.history.importing.tickets.naming import kinds_of, labels
from flatout.history.importing.tickets.sheet import Sheet
from flatout.history.importing.tickets.steps import (
    by_ticket,
    changes,
    in_line,
    named,
    resources,
    skip_shifted,
    staffed,
    untied,
)
from flatout.history.importing.tickets.transitions import status_journeys
from flatout.history.importing.tickets.visits import Journeys, Visits

_STATUS_WORDS = {"status", "state"}
_SAMPLE = 200
# What a row may say of its activity.
_WAITS = ("schedule", "scheduled", "assign")
_BEGINS = ("start", "started", "begin", "began", "begun")
_ENDS = ("complete", "completed", "end", "ended", "finish", "finished", "stop", "done", "ate_abort")
_UNDONE = ("withdraw", "withdrawn", "autoskip", "manualskip")
_GIVEN_UP = ("ate_abort", "withdraw", "withdrawn")
_ABORTS = ("pi_abort", "abort_case")


def _evidence(draft: Draft) -> Evidence:
    if draft.has("case", "activity"):
        return Evidence.OWN_HEADERS
    is_begun = draft.has("case") or draft.has("activity", "end")
    if is_begun and (len(draft.survey.dated) < 2 or draft.has("start", "end")):
        return Evidence.SOME_ROLES
    return Evidence.NONE


def _complete(draft: Draft) -> None:
    """Under any header, a column that is mostly starts and completions is the lifecycle."""
    for header, column in draft.survey.columns.items():
        if header not in draft.mapping.values():
            cells = [keyword(cell) for cell in islice(column, _SAMPLE)]
            begins, ends = (np.isin(cells, words).sum() for words in (_BEGINS, _ENDS))
            if begins and ends and 2 * (begins + ends) > len(cells):
                draft.mapping.setdefault("lifecycle", header)


def _read(sheet: Sheet, context: Context) -> Journeys:
    clock, chosen = context.clock, context.statuses
    cases, case = named(sheet, "case")
    activities, activity = named(sheet, "activity")
    spellings = Numbering()
    alike_activity = np.array([spellings[keyword(name)] for name in activities])[activity]
    enabled_us, start_us, end_us, rows, awaited = _spans(sheet, clock, case, alike_activity)
    if (start_us == MISSING).all() and _are_statuses(sheet, activities, case, activity, end_us):
        sheet.remarks.append(
            f"{sheet.header('activity')} holds statuses, so each row is when a ticket entered one."
        )
        return status_journeys(sheet, chosen, "case", "activity", end_us)
    known_us = np.where(start_us == MISSING, end_us, start_us)
    rows = rows[by_ticket(case[rows], known_us[rows])]
    firsts, moments = changes(case[rows]), changes(case[rows], known_us[rows])
    stations, station = labels(sheet, activities, activity[rows], "activities", limits.STATIONS)
    stations, station = in_line(stations, station, firsts, moments)
    resource = resources(sheet)
    running = end_us == MISSING
    order = untied(moments, np.where(running, -MISSING, end_us)[rows], station, resource[rows])
    rows, station = rows[order], station[order]
    # Overlapping exports repeat rows, which would pass for rework.
    if sheet.file[-1]:
        alike = changes(*(key[rows] for key in (case, activity, start_us, end_us, resource)))
        is_new = sheet.file[rows] == sheet.file[rows[alike]][np.cumsum(alike) - 1]
        sheet.skip(rows[~is_new], "it repeats a row of another file")
        rows, station, firsts = rows[is_new], station[is_new], firsts[is_new]

    start_us, end_us, known_us = start_us[rows], end_us[rows], known_us[rows]
    ticket, heads = np.cumsum(firsts) - 1, np.flatnonzero(firsts)
    is_overtaken = running[rows] & (
        known_us < known_us[np.append(heads[1:], len(rows)) - 1][ticket]
    )
    sheet.mend(rows[is_overtaken], "it has no end, so it ends when the case's next work starts")
    until_us = np.where(running[rows], -MISSING, end_us)
    until_us[is_overtaken] = np.roll(known_us, -1)[is_overtaken]
    ended_us = _running_latest(until_us, ticket)
    free_us = np.where(firsts, known_us, np.roll(ended_us, 1))
    waiting = heads[enabled_us[rows[heads]] != MISSING]
    free_us[waiting] = np.minimum(enabled_us[rows[waiting]], known_us[waiting])
    sheet.mend(
        rows[free_us > known_us],
        "it starts before the case's earlier work ends, so that work is cut short there",
    )
    left_us = ended_us[np.append(heads[1:], len(rows)) - 1]
    server, sightings = staffed(stations, station, resource[rows], start_us, end_us)
    kinds, kind = kinds_of(sheet, rows[heads])
    sheet.remarks.append("A case counts as done at its last activity, unless that has no end.")
    lasts = rows[np.roll(firsts, -1)]
    dropped = _given_up(sheet, chosen, activities, activity[lasts])
    if sheet.has("lifecycle"):
        is_aborted = np.isin(case[rows[heads]], case[sheet.column("lifecycle").among(_ABORTS)])
        dropped |= is_aborted | sheet.column("lifecycle").among(_GIVEN_UP)[lasts]
        last_us = np.maximum.reduceat(np.maximum(start_us, end_us), heads)
        left_us = np.where(np.isin(case[rows[heads]], awaited) & ~dropped, -MISSING, left_us)
        left_us = np.where(is_aborted, last_us, left_us)
    if (start_us == MISSING).all():
        sheet.remarks.append("There are no starts, so each activity runs from the end of the last.")
    return Journeys(
        stations=stations,
        visits=Visits(ticket, station, np.minimum(free_us, known_us), start_us, server),
        names=[cases[each] for each in case[rows[heads]].tolist()],
        left_us=np.where(left_us == -MISSING, MISSING, left_us),
        dropped=dropped,
        kinds=kinds,
        kind=kind,
        rows=rows[heads],
        sightings=sightings,
        last_us=int(end_us.max()),
    )


def _given_up(sheet: Sheet, chosen: Statuses, activities: list[str], lasts: Integers) -> Mask:
    """Which cases end in an activity such as Cancelled."""
    endings = Meanings(
        (activities, lasts), chosen, lambda name: DROPPED if names_a_drop(name) else DONE
    )
    if (dropped := endings.says(DROPPED)).any() or "chosen" in endings.bases:
        endings.report(sheet, sheet.header("activity"))
    return dropped


def _are_statuses(
    sheet: Sheet, activities: list[str], case: Integers, activity: Integers, t_us: Integers
) -> bool:
    """By their header, or because some cases are last seen in a status such as In Progress."""
    if _STATUS_WORDS.intersection(words_of(sheet.header("activity"))):
        return True
    outcomes = [status_outcome(name) for name in activities]
    if DONE not in outcomes or 2 * outcomes.count(None) > len(outcomes):
        return False
    rows = sheet.kept()
    rows = rows[by_ticket(case[rows], t_us[rows])]
    lasts = np.unique(activity[rows[np.roll(changes(case[rows]), -1)]])
    return any(outcomes[last] == OPEN for last in lasts.tolist())


def _spans(
    sheet: Sheet, clock: Clock, case: Integers, activity: Integers
) -> tuple[Integers, Integers, Integers, Integers, list[int]]:
    """When each row was enabled, started and ended, and the rows that stand for a piece of work.

    Last come the cases whose next work is scheduled, and has yet to start.
    """
    roles = ["start", "end", *["enabled"] * sheet.has("enabled")]
    start, end, *enabled = clock.dates_or_numbers(list(map(sheet.column, roles)), None)
    enabled_us = enabled[0][0] if enabled else np.full(len(sheet), MISSING)
    start_us, end_us = sheet.readable(start, "start"), sheet.readable(end, "end")
    sheet.skip((start_us == MISSING) & (end_us == MISSING), "it has no time")
    sheet.skip_backwards(start_us, end_us)
    is_work, awaited = np.ones(len(sheet), np.bool_), []
    # pm4py may fill in a start that only repeats the row's one time.
    is_paired = not sheet.has("start") or (
        ((start_us == end_us) | (start_us == MISSING))[sheet.used].all()
        and sheet.column("lifecycle").among(_BEGINS).any()
    )
    if sheet.has("lifecycle") and is_paired:
        start_us[:] = MISSING
        lifecycle = sheet.column("lifecycle")
        starts = lifecycle.among(_BEGINS)
        waits = lifecycle.among(_WAITS)
        undone, given_up = lifecycle.among(_UNDONE), lifecycle.among(_GIVEN_UP)
        ends = lifecycle.among([*_ENDS, *_ABORTS, *BLANKS]) | undone
        sheet.skip(~starts & ~ends & ~waits, "it is neither a start nor a completion")
        rows = sheet.kept()
        begun: dict[tuple[int, int], deque[int]] = {}
        scheduled: dict[tuple[int, int], int] = {}
        worked, worked_us = rows[~(waits | undone)[rows]], np.full(case.max() + 1, MISSING)
        np.maximum.at(worked_us, case[worked], end_us[worked])
        for row in rows[np.lexsort([~starts[rows], ~waits[rows], end_us[rows]])].tolist():
            waiting = begun.setdefault(work := (case[row], activity[row]), deque())
            if waits[row]:
                is_work[row] = False
                scheduled.setdefault(work, end_us[row])
                continue
            if undone[row] and not waiting:
                # Work that never began is no visit, unless the case was left waiting for it.
                since_us = scheduled.get(work, end_us[row] - 1)
                if not (given_up[row] and worked_us[case[row]] <= since_us):
                    is_work[row] = False
                    scheduled.pop(work, None)
                    continue
            if starts[row] or not waiting:
                enabled_us[row] = scheduled.pop(work, enabled_us[row])
            if starts[row]:
                start_us[row], end_us[row] = end_us[row], MISSING
                waiting.append(row)
            elif waiting:
                start_us[row], is_work[waiting[0]] = start_us[waiting[0]], False
                enabled_us[row] = enabled_us[waiting.popleft()]
                scheduled.pop(work, None)  # it was handed on while under way
        awaited = [each for (each, _), at_us in scheduled.items() if at_us >= worked_us[each]]
        has_no_work = ~np.isin(case, case[sheet.used & is_work])
        sheet.skip(has_no_work, "its case is scheduled, and no work on it has started")
    skip_shifted(sheet, case, np.maximum(start_us, end_us))
    rows = sheet.kept()
    return enabled_us, start_us, end_us, rows[is_work[rows]], awaited


def _running_latest(t_us: Integers, ticket: Integers) -> Integers:
    """The latest of each ticket's times so far, by doubling the reach of each pass."""
    latest_us, reach = t_us.copy(), 1
    while (
        behind := (ticket[reach:] == ticket[:-reach]) & (latest_us[:-reach] > latest_us[reach:])
    ).any():
        latest_us[reach:][behind] = latest_us[:-reach][behind]
        reach *= 2
    return latest_us


PROCESS = Format(
    "process",
    "a process log",
    {
        "case": Role("the case's name", "case_id case:concept:name case case_name", needed=True),
        "activity": Role(
            "what was done", "activity concept:name activity_name task event", needed=True
        ),
        "enabled": Role(
            "when the work could have started",
            "enabled_time enable_time enabled_at enabled_timestamp enabled available_time "
            "ready_time queued_at queued_time queue_time arrival_time",
        ),
        "start": Role(
            "when the work started",
            "start_time start_timestamp start started started_at start_date",
        ),
        "end": Role(
            "when the work ended",
            "end_time time:timestamp end_timestamp complete_timestamp completion_time end ended "
            "ended_at end_date complete timestamp time",
            needed=True,
        ),
        "resource": Role("who did it", "resource org:resource resource_id performer"),
        "lifecycle": Role("whether the row is a start or an end", "lifecycle:transition lifecycle"),
        "kind": Role("the kind of case", "Type case:type case_type kind"),
    },
    "give a row for each activity, with case_id, activity, start_time, end_time and resource",
    grouped_by="case",
    evidence=_evidence,
    complete=_complete,
    read=_read,
)
