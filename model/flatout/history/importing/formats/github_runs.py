"""GitHub's workflow runs, which join pull requests or stand alone."""

from flatout.history.importing import roles
from flatout.history.importing.formats.format import Context, Evidence, Format
from flatout.history.importing.github.commands import GH_RUN_LIST
from flatout.history.importing.github.runs import Runs
from flatout.history.importing.recognising.mapping import Draft
from flatout.history.importing.roles import Role
from flatout.history.importing.tickets.sheet import Sheet
from flatout.history.importing.tickets.visits import Journeys

_OWN_HEADERS = {"conclusion", "workflowname", "workflowid"}


def _evidence(draft: Draft) -> Evidence:
    survey = draft.survey
    is_timed_alike = "createdat" in survey.plain_headers
    if survey.plain_headers & _OWN_HEADERS and (is_timed_alike or not survey.dated):
        return Evidence.OWN_HEADERS
    return Evidence.NONE


def _read(sheet: Sheet, context: Context) -> Journeys:
    runs = Runs(sheet, context.clock)
    journeys, context.ci = runs.alone(), runs.checks()
    return journeys


RUNS = Format(
    "github-runs",
    "GitHub workflow runs",
    {
        "id": Role("the run's number", "databaseId id run_id"),
        "created": Role("when it was queued", f"createdAt {roles.CREATED}", needed=True),
        "started": Role("when it started", "startedAt run_started_at"),
        "updated": Role("when it ended", "updatedAt completed_at"),
        "conclusion": Role("success, failure or neither", "conclusion", needed=True),
        "event": Role("what set it off", "event"),
        "branch": Role("its branch", "headBranch branch"),
        "commit": Role("its commit", "headSha sha commit"),
        "attempt": Role("which attempt it is", "attempt run_attempt"),
    },
    "export it again with",
    GH_RUN_LIST,
    caps=(20, 1000, 10_000),
    evidence=_evidence,
    read=_read,
    joins="github",
    prefix="runs.",
    needed_to_join=("branch", "updated"),
)
