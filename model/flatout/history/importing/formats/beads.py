"""Beads, the tracker that agents keep in `.beads/issues.jsonl`."""

import json
from collections import Counter
from contextlib import suppress

from flatout.history.importing import roles
from flatout.history.importing.formats.format import Context, Evidence, Format
from flatout.history.importing.recognising import headers
from flatout.history.importing.recognising.mapping import Draft
from flatout.history.importing.recognising.statuses import DROPPED, OPEN
from flatout.history.importing.roles import Role
from flatout.history.importing.table import Column, printable
from flatout.history.importing.tickets.entries import entry_journeys
from flatout.history.importing.tickets.fates import dates_and_endings, fates
from flatout.history.importing.tickets.sheet import Sheet
from flatout.history.importing.tickets.visits import Journeys

_OWN_HEADERS = {"id", "title", "issue_type", "created_at", "status"}
_OWN_STATUSES = {"tombstone": DROPPED, "deferred": OPEN, "hooked": OPEN, "pinned": OPEN}
_STATUSES = {"open", "in_progress", "blocked", "closed", *_OWN_STATUSES}
# Agents keep their mail and their own state in the tracker too.
_NO_WORK = (
    "message",
    "event",
    "agent",
    "role",
    "rig",
    "gate",
    "molecule",
    "convoy",
    "merge-request",
)


def _evidence(draft: Draft) -> Evidence:
    """Another tracker's table may have these headers too, but with other states or endings."""
    survey = draft.survey
    if not survey.columns.keys() >= _OWN_HEADERS or survey.tool or "resolution" in survey.columns:
        return Evidence.NONE
    is_own = Counter(each in _STATUSES for each in survey.sample("status"))
    endings = set(filter(headers.is_ending, survey.dated))
    is_beads = is_own[True] > 4 * is_own[False] and endings <= {"closed_at"}
    return Evidence.KNOWN_TOOL if is_beads else Evidence.NONE


def _complete(draft: Draft) -> None:
    """A ticket's parent is one of its dependencies."""
    table, listed = draft.survey.table, draft.survey.columns.get("dependencies")
    if listed and "parent" not in draft.mapping:
        table.headers.append("dependencies.parent")
        table.columns.append(Column.of(list(map(_parent, listed))))
        draft.mapping["parent"] = table.headers[-1]


def _parent(dependencies: str) -> str:
    if "parent-child" in dependencies:
        with suppress(ValueError, TypeError, LookupError, RecursionError):
            listed = json.loads(dependencies)
            parents = [each["depends_on_id"] for each in listed if each["type"] == "parent-child"]
            return printable(str(parents[0]))
    return ""


def _read(sheet: Sheet, context: Context) -> Journeys:
    is_passing = sheet.headed("ephemeral").among(["true"]) | sheet.headed("wisp").among(["true"])
    is_note = sheet.column("kind").among(_NO_WORK) | sheet.column("status").among(["pinned"])
    sheet.skip(is_passing | is_note, "it is the agents' own record, and no piece of work")
    sheet.own_statuses = _OWN_STATUSES
    beginnings = [sheet.column("created")]
    [created], endings = dates_and_endings(sheet, context.clock, beginnings, "resolved")
    created_us = sheet.required(created, "created")
    left_us, is_dropped = fates(sheet, context.statuses, endings, created_us, [])
    return entry_journeys(sheet, ["work"], created_us[None], left_us, is_dropped)


BEADS = Format(
    "beads",
    "Beads issues",
    {
        "id": roles.ID,
        "created": Role("when it was created", "created_at", needed=True),
        "resolved": Role("when it was closed", "closed_at"),
        "dropped": Role("when it was deleted", "deleted_at"),
        # close_reason is a note on what was done, so there is no resolution.
        "status": roles.FATE["status"],
        "updated": roles.UPDATED,
        **roles.DETAILS,
    },
    "give the project's .beads/issues.jsonl, or the output of `bd export`",
    evidence=_evidence,
    complete=_complete,
    read=_read,
)
