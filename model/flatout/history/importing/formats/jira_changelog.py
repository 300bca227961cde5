"""What Jira Cloud's `changelog/bulkfetch` gives: the only whole changelog that it has."""

from flatout.errors import InputError
from flatout.history.importing.formats.format import Context, Evidence, Format
from flatout.history.importing.recognising.mapping import Draft
from flatout.history.importing.roles import Role
from flatout.history.importing.tickets.sheet import Sheet
from flatout.history.importing.tickets.visits import Journeys


def _evidence(draft: Draft) -> Evidence:
    return Evidence.OWN_HEADERS if draft.has("id", "changelog") else Evidence.NONE


def _read(sheet: Sheet, _: Context) -> Journeys:
    raise InputError(
        f"{sheet.tables[0].file} holds only changes, which do not say when an issue was created; "
        "give the issues from Jira's search with it"
    )


CHANGELOG = Format(
    "jira-changelog",
    "Jira's changelogs",
    {
        "id": Role("the issue's ID", "issueId", needed=True),
        "changelog": Role("its changes, as JSON", "changeHistories", needed=True),
    },
    "post the issues' keys to /rest/api/3/changelog/bulkfetch, and save every page",
    evidence=_evidence,
    read=_read,
    joins="jira",
    prefix="changes.",
)
