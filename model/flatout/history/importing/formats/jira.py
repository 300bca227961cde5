"""Issues from Jira, or from any tracker with a first and a last date for each ticket."""

from itertools import islice

from flatout.history.importing import roles
from flatout.history.importing.formats import github_pulls
from flatout.history.importing.formats.format import Context, Evidence, Format
from flatout.history.importing.recognising import by_values, headers
from flatout.history.importing.recognising.mapping import Draft
from flatout.history.importing.roles import Role, plain
from flatout.history.importing.tickets.changelog import changelog_journeys, changelog_of
from flatout.history.importing.tickets.entries import entry_journeys
from flatout.history.importing.tickets.fates import dates_and_endings, fates
from flatout.history.importing.tickets.sheet import Sheet
from flatout.history.importing.tickets.visits import Journeys


def _evidence(draft: Draft) -> Evidence:
    survey = draft.survey
    if draft.chosen.get("resolved") and draft.has("created"):
        return Evidence.CHOSEN_ROLE
    if draft.has("created", "changelog"):
        return Evidence.OWN_ROWS
    if draft.is_of_tool or _lists_github_issues(draft):
        return Evidence.KNOWN_TOOL
    if draft.has("created", "resolved") and (len(survey.dated) <= 2 or _has_one_stage(draft)):
        return Evidence.NEEDED_ROLES
    if len(survey.dated) < 2 and (draft.has("created") or "issuekey" in survey.plain_headers):
        return Evidence.NEEDED_ROLES
    return Evidence.NONE


def _has_one_stage(draft: Draft) -> bool:
    line, usual = draft.survey.line([]), draft.mapping
    is_plain = (line.stages, line.done) == ([usual.get("created")], usual.get("resolved"))
    return is_plain and not draft.survey.drops


def _lists_github_issues(draft: Draft) -> bool:
    """GitHub's issues have the fields of pull requests, but other addresses and none is MERGED."""
    survey = draft.survey
    links = [header for header in survey.columns if plain(header) in ("url", "htmlurl")]
    is_apart = github_pulls.OWN_HEADERS.isdisjoint(survey.plain_headers)
    state = survey.columns.get("state") if "closedAt" in survey.columns else None
    is_unmerged = state and state.among(["closed"]).any() and not state.among(["merged"]).any()
    is_linked = any("/issues/" in cell for h in links for cell in islice(survey.columns[h], 1))
    return (
        is_apart
        and draft.has("created", "resolved")
        and (is_linked or bool(is_unmerged and not links and "reviews" not in survey.columns))
        and len(survey.dated) <= 2
    )


def _complete(draft: Draft) -> None:
    by_values.add_by_subject(draft, {"created": headers.is_creation, "resolved": headers.is_ending})
    by_values.add_fates(draft)
    by_values.add_twin_ending(draft, "resolved")
    filled, table = draft.filled().keys(), draft.survey.table
    if "status" in filled and "resolved" not in draft.given:  # the status says if it has ended
        endings = filter(headers.is_ending, draft.survey.dated)
        table.other_endings = [each for each in endings if each not in draft.mapping.values()]
    has_status = bool(filled & {"status", "category"})
    if draft.is_joined or "changelog" in filled or ("changed" in filled and has_status):
        draft.excused.add("resolved")


def _read(sheet: Sheet, context: Context) -> Journeys:
    clock, chosen = context.clock, context.statuses
    [created], endings = dates_and_endings(sheet, clock, [sheet.column("created")], "resolved")
    if any("pull_request.url" in table.headers for table in sheet.tables):
        sheet.skip(~sheet.headed("pull_request.url").among([""]), "it is a pull request")
    created_us = sheet.required(created, "created")
    if changelog := changelog_of(sheet, context.joined, clock):
        return changelog_journeys(sheet, chosen, changelog, created_us, endings)
    left_us, is_dropped = fates(sheet, chosen, endings, created_us, [])
    sheet.remarks.append("There are no dates of stages, so a ticket's whole life is one station.")
    return entry_journeys(sheet, ["work"], created_us[None], left_us, is_dropped)


JIRA = Format(
    "jira",
    "Jira issues",
    {
        "id": roles.ID,
        "created": Role(
            "when it was created",
            f"Created createdAt {roles.CREATED} erstellt création creada 作成日",
            needed=True,
        ),
        "resolved": Role("when it was resolved", roles.ENDED, needed=True),
        **roles.FATE,
        **roles.DETAILS,
        "changelog": Role(
            "its changes, as JSON",
            "changelog.histories changelog.values histories stateHistory.nodes stateHistory.edges",
        ),
    },
    "export it again with the dates on which each ticket was created and finished",
    caps=(1000, 10_000),
    evidence=_evidence,
    complete=_complete,
    read=_read,
)
