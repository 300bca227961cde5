"""Pull requests: GitHub's, and those of the tools that work alike."""

import numpy as np

from flatout.history.importing import roles
from flatout.history.importing.formats.format import Context, Evidence, Format
from flatout.history.importing.github.commands import GH_PR_LIST
from flatout.history.importing.github.pulls import pull_journeys
from flatout.history.importing.github.runs import Runs
from flatout.history.importing.recognising import by_values, headers
from flatout.history.importing.recognising.mapping import Draft
from flatout.history.importing.recognising.statuses import MERGES
from flatout.history.importing.recognising.words import phrase_of
from flatout.history.importing.roles import Role, plain
from flatout.history.importing.table import BLANKS, Column, Mask
from flatout.history.importing.tickets.sheet import Sheet
from flatout.history.importing.tickets.visits import Journeys

OWN_HEADERS = {"headrefname", "isdraft", "mergedat", "pullrequestkey", "pullrequestmergedat"}
_OF_GITHUB = {"authorlogin", "userlogin"}


def _evidence(draft: Draft) -> Evidence:
    survey, present = draft.survey, draft.survey.plain_headers
    if draft.chosen.get("merged"):
        return Evidence.CHOSEN_ROLE
    if survey.tool:
        return Evidence.KNOWN_TOOL if draft.is_of_tool else Evidence.NONE
    is_numbered = {"number", "createdat"} <= present and "completedat" not in present
    if present & (OWN_HEADERS | _OF_GITHUB) or is_numbered:
        return Evidence.USUAL_SHAPE
    _add_translated(draft)
    # A board may have a stage called Merged too, but it has others beside it.
    has_no_stage = all(header in draft.mapping.values() for header in survey.dated)
    ends_in_merge = has_no_stage and (draft.has("merged") or _closes_when_merged(draft))
    return Evidence.USUAL_SHAPE if ends_in_merge else Evidence.NONE


def _add_translated(draft: Draft) -> None:
    tests = {"created": headers.is_creation, "merged": headers.is_merge, "closed": _is_closing}
    by_values.add_by_subject(draft, tests)
    draft.mapping.setdefault("state", draft.survey.status_header)


def _is_closing(header: str) -> bool:
    return headers.is_closing(header) and "." not in header  # a milestone is closed too


def _closes_when_merged(draft: Draft) -> bool:
    """Whether Merged is a state that ends a ticket, and not a step on the way to Closed."""
    if not (draft.mapping.get("state") and draft.mapping.get("closed")):
        return False
    state, closed = (draft.survey.sample(str(draft.mapping[role])) for role in ("state", "closed"))
    is_merged = _is_merged(state)
    return bool(is_merged.any() and (~closed.among(BLANKS))[is_merged].mean() > 0.5)


def _is_merged(state: Column) -> Mask:
    values, codes = state.coded()
    return np.array([phrase_of(value) in {*MERGES, "true"} for value in values])[codes]


def _complete(draft: Draft) -> None:
    _add_translated(draft)
    survey, mapping = draft.survey, draft.mapping
    if mapping.get("merged"):
        return
    if "state" not in draft.given:
        flags = [header for header in survey.columns if plain(header) in ("merged", "ismerged")]
        mapping["state"] = flags[0] if flags else mapping["state"]
    state = survey.columns.get(str(mapping["state"]))
    if not mapping.get("closed"):
        draft.wanted.append("closed")
    elif state and ((survey.tool and survey.tool.statuses) or _is_merged(state).any()):
        draft.excused.add("merged")


def _read(sheet: Sheet, context: Context) -> Journeys:
    runs = Runs(context.joined, context.clock) if context.joined else None
    journeys, context.reviewers = pull_journeys(sheet, context.clock, runs, context.authors)
    context.ci = runs.checks() if runs else None
    return journeys


PULLS = Format(
    "github",
    "GitHub pull requests",
    {
        "id": Role(
            "the pull request's number",
            "number pull_request_key pr_number pr iid merge_request_id pull_request_id id url",
        ),
        "created": Role("when it was opened", f"createdAt {roles.CREATED}", needed=True),
        "merged": Role("when it was merged", roles.MERGED, needed=True),
        "closed": Role("when it was closed", "closedAt closed_date closed_on close_date closed"),
        "updated": roles.UPDATED,
        "state": Role("open, closed or merged", "state status"),
        "author": Role(
            "its author's login", "author.login user.login author author_name user creator login"
        ),
        "bot": Role("whether the author is a bot", "author.is_bot author.__typename user.type"),
        "draft": Role("whether it is a draft", "isDraft draft work_in_progress"),
        "branch": Role("its branch", "headRefName head.ref head_branch source_branch branch"),
        "reviews": Role("its reviews, as JSON", "reviews reviews.nodes reviews.edges"),
        "timeline": Role(
            "its changes from and to a draft, as JSON",
            "timelineItems timelineItems.nodes timelineItems.edges timeline",
        ),
        "ready": Role("when it was ready for review", "readyForReviewAt ready_for_review ready_at"),
        "epic": roles.EPIC,
        "size": Role(roles.SIZE.meaning, f"{roles.LINES} size"),
        "started": Role("when work on it started", "started_at first_commit_at first_commit_date"),
    },
    "if it is from GitHub, export it again with",
    GH_PR_LIST,
    caps=(30, 100, 1000),
    evidence=_evidence,
    complete=_complete,
    read=_read,
    needed_to_join=("branch",),
)
