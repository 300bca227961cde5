"""A row for each change of a ticket's status."""

import re
from itertools import islice

from flatout.history.importing import roles
from flatout.history.importing.formats.format import Context, Evidence, Format
from flatout.history.importing.recognising import by_values, headers
from flatout.history.importing.recognising.mapping import Draft
from flatout.history.importing.recognising.statuses import DONE, OPEN, status_outcome
from flatout.history.importing.recognising.survey import Survey, holds_dates
from flatout.history.importing.recognising.words import words_of
from flatout.history.importing.result import Mapping
from flatout.history.importing.roles import Role
from flatout.history.importing.table import BLANKS
from flatout.history.importing.tickets.sheet import Sheet
from flatout.history.importing.tickets.transitions import skip_other_fields, status_journeys
from flatout.history.importing.tickets.visits import Journeys

_SAMPLE = 200
_KEY = re.compile(r"#?([^\W\d]\w*[-_]|[A-Z]+)?\d+")
_SIDES = [
    pair.split("/")
    for pair in [
        "from/to",
        "old/new",
        "previous/new",
        "previous/next",
        "before/after",
        "von/nach",
        "von/zu",
        "alt/neu",
        "alter/neuer",
        "de/a",
        "de/para",
        "de/vers",
        "desde/hasta",
        "anterior/nuevo",
        "anterior/novo",
        "ancien/nouveau",
        "origen/destino",
        "origem/destino",
        "da/a",
        "van/naar",
    ]
]


def _evidence(draft: Draft) -> Evidence:
    if draft.chosen.get("time"):
        return Evidence.CHOSEN_ROLE
    _add_by_values(draft)
    return Evidence.OWN_ROWS if _lists_changes(draft.survey, draft.mapping) else Evidence.NONE


def _add_by_values(draft: Draft) -> None:
    survey, mapping = draft.survey, draft.mapping
    if not {"status", "from"} & draft.given.keys() and (sides := _sides(survey)):
        mapping["from"], mapping["status"] = sides  # any other status is today's
    if len(survey.dated) > 1 or not survey.columns:  # one of the dates may be an ending
        return
    if "status" not in mapping:
        found = by_values.worded(survey, list(map(str, mapping.values())), status_outcome)
        # More rows enter a finished status than leave one.
        ranked = sorted(
            ((outcomes == DONE).sum(), header) for header, outcomes in found if OPEN in outcomes
        )
        if ranked:
            mapping["status"] = ranked[-1][1]
    first = survey.table.headers[0]
    is_key = all(_KEY.fullmatch(cell.strip()) for cell in islice(survey.columns[first], _SAMPLE))
    if is_key and first not in mapping.values() and not headers.is_of_another(first):
        mapping.setdefault("id", first)


def _sides(survey: Survey) -> tuple[str, str] | None:
    """Two columns of statuses whose headers differ only as From and To do."""
    named = {words_of(header): header for header in survey.columns}
    for words, left in named.items():
        for old, new in (pair for pair in _SIDES if pair[0] in words):
            entered = named.get(tuple(new if word == old else word for word in words))
            if entered and any(map(status_outcome, islice(survey.columns[entered], _SAMPLE))):
                return left, entered
    return None


def _lists_changes(survey: Survey, usual: Mapping) -> bool:
    """A ticket has rows with different statuses, or a row says which status it left."""
    if not {"id", "status"} <= usual.keys():
        return False
    if "from" in usual and not holds_dates(survey.sample(str(usual["from"]))):
        return True
    tickets, statuses = (survey.sample(str(usual[role])).stripped() for role in ("id", "status"))
    pairs = set(zip(tickets, statuses, strict=True))
    if len(pairs) - len(set(tickets)) < max(1, len(set(tickets)) // 5) or "" in tickets:
        return False
    # Exports of one board from several days repeat its tickets too, but their endings differ.
    varying = _varying(survey, usual)
    return bool(varying) and not any(map(headers.is_ending, varying))


def _varying(survey: Survey, mapping: Mapping) -> list[str]:
    """The columns of dates that differ between the rows of a ticket, the fullest first."""
    tickets = survey.sample(str(mapping["id"])).stripped()
    dated = [
        header
        for header in survey.columns
        if holds_dates(survey.sample(header), serials=header == mapping.get("time"))
    ]
    counts = {h: len(set(zip(tickets, survey.sample(h), strict=True))) for h in dated}
    varying = [header for header in dated if counts[header] > len(set(tickets))]
    return sorted(varying, key=lambda header: survey.sample(header).among(BLANKS).sum())


def _complete(draft: Draft) -> None:
    _add_by_values(draft)
    if "time" not in draft.given and draft.mapping.get("id"):
        _add_time(draft.survey, draft.mapping)


def _add_time(survey: Survey, mapping: Mapping) -> None:
    """A changelog calls the time of a change `created` too, so the data decides."""
    varying = _varying(survey, mapping)
    if varying and mapping.get("time") not in varying:
        mapping["time"] = varying[0]
    if "time" not in mapping and "created" in mapping:
        mapping["time"] = mapping["created"]
    if "time" not in mapping:
        dated = [header for header, column in survey.columns.items() if holds_dates(column)]
        mapping["time"] = dated[0] if len(dated) == 1 else ""
    if mapping.get("created") in (*varying, mapping.get("time")):
        mapping.pop("created", None)


def _read(sheet: Sheet, context: Context) -> Journeys:
    skip_other_fields(sheet)
    time, created = context.clock.dates([sheet.column("time"), sheet.column("created")])
    t_us = sheet.required(time, "time")
    return status_journeys(sheet, context.statuses, "id", "status", t_us, created[0])


TRANSITIONS = Format(
    "transitions",
    "changes of status",
    {
        "id": Role(
            roles.ID.meaning, f"{roles.ID.headers} card_id card task_id story bug_id", needed=True
        ),
        "status": Role(
            "the status that it entered",
            "To_status to_state new_status new_state status_to to_string to_value new_value "
            f"to_list list_after to_column to_stage to {roles.STATUSES} stage column list",
            needed=True,
            by_tool=False,  # its Status is today's
        ),
        "time": Role(
            "when it entered that status",
            "Timestamp changed_at transition_date transitioned_at entered_at entered change_date "
            "changed_date changed date time when",
            needed=True,
        ),
        "from": Role(
            "the status that it left",
            "From_status from_state old_status old_state previous_status status_from from_string "
            "from_value old_value from_list list_before from_column from_stage from",
        ),
        "created": Role(
            "when the ticket was created", f"Created createdAt issue_created {roles.CREATED}"
        ),
        "field": Role("which field changed", "Field field_name"),
        "resolution": roles.RESOLUTION,
        **{role: roles.DETAILS[role] for role in ("kind", "epic", "parent", "size")},
    },
    "give a row for each change of status, with the ticket, its new status and the time",
    grouped_by="id",
    evidence=_evidence,
    complete=_complete,
    read=_read,
    joins="jira",
    prefix="changes.",
)
