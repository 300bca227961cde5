"""GitHub's pull requests, with their reviews and their workflow runs where those are given."""

from array import array
from bisect import bisect_right
from datetime import UTC
from itertools import chain, compress

import numpy as np

from flatout.errors import InputError
from flatout.history.importing.dates.clock import Clock
from flatout.history.importing.dates.stamps import MISSING
from flatout.history.importing.github.authors import (
    AGENT,
    AUTOMATION,
    DEPENDENCY_BOT,
    HUMAN,
    KINDS,
    Authors,
    is_of_dependencies,
    login_in,
)
from flatout.history.importing.github.pull_route import (
    DRAFT,
    MERGE,
    REVIEW,
    STATIONS,
    route,
    with_drafts,
)
from flatout.history.importing.github.reviews import (
    APPROVED,
    VERDICTS,
    Reviews,
    reviews_of,
    rounds_of,
)
from flatout.history.importing.github.runs import NEVER, TRIGGER_US, Push, Runs
from flatout.history.importing.github.timeline import draft_spans
from flatout.history.importing.recognising.statuses import (
    DONE,
    DROPPED,
    MERGES,
    OPEN,
    status_outcome,
)
from flatout.history.importing.recognising.words import phrase_of
from flatout.history.importing.result import Reviewer
from flatout.history.importing.table import Column, Integers, Mask, printable
from flatout.history.importing.tickets.fates import drop_undated, skip_undated
from flatout.history.importing.tickets.links import repositories
from flatout.history.importing.tickets.naming import one_row_each
from flatout.history.importing.tickets.sheet import Sheet
from flatout.history.importing.tickets.visits import Journeys, Visits
from flatout.history.importing.zones import moment
from flatout.spec.durations import DAY

_MERGED = {*MERGES, "completed", "true"}


def pull_journeys(
    sheet: Sheet, clock: Clock, runs: Runs | None, authors: Authors
) -> tuple[Journeys, list[Reviewer]]:
    reviews, reviewers = reviews_of(sheet, clock, authors)
    created_us, left_us, dropped = _lives(sheet, clock, reviews)
    if runs:
        _check_period_of(runs, sheet, created_us, left_us)
    rows, names = one_row_each(sheet, created_us, left_us, growing="reviews")
    until_us = np.where(left_us == MISSING, NEVER, left_us)
    reviews = reviews.within(sheet.used, created_us, until_us)
    pushes = _joined(sheet, runs, created_us, until_us) if runs else {}
    drafts = draft_spans(sheet, clock, created_us, np.maximum(created_us, reviews.latest_us()))
    is_routed = reviews.latest_us() != MISSING
    is_routed[[*pushes, *drafts]] = True
    counts, flat = np.ones(len(sheet), np.intp), array("q")
    for row in np.flatnonzero(is_routed & sheet.used).tolist():
        life = int(created_us[row]), int(until_us[row])
        own = route(*life, rounds_of(reviews.of(row)), pushes.get(row, []))
        own = with_drafts(own, drafts.get(row, []), life[1])
        counts[row] = len(own)
        flat.extend(chain.from_iterable(own))
    ticket = np.repeat(np.arange(len(rows)), counts[rows])
    stops = np.full((3, len(ticket)), [[REVIEW], [0], [MISSING]])
    stops[1] = created_us[rows][ticket]
    stops[:, is_routed[rows][ticket]] = np.array(flat, np.int64).reshape(-1, 3).T

    is_station = np.array([DRAFT in stops[0], bool(pushes), bool(pushes), True, bool(pushes)])
    is_station[MERGE] |= APPROVED in reviews.state
    first_reviewer, is_verdict = np.full(len(sheet), -1), np.isin(reviews.state, VERDICTS)
    judged, first = np.unique(reviews.row[is_verdict], return_index=True)
    first_reviewer[judged] = reviews.reviewer[is_verdict][first]
    kinds, kind = _kinds(sheet, rows, authors)
    _remark(sheet, left_us[rows], without_runs=len(rows) - len(pushes) if runs else 0)
    journeys = Journeys(
        stations=list(compress(STATIONS, is_station)),
        visits=Visits(
            ticket, (np.cumsum(is_station) - 1)[stops[0].astype(np.intp)], stops[1], stops[2]
        ),
        names=names,
        left_us=left_us[rows],
        dropped=dropped[rows],
        kinds=kinds,
        kind=kind,
        rows=rows,
        sightings={"review": (reviews.at_us, reviews.reviewer)},
        reviewer_by_row=first_reviewer,
        last_us=int(reviews.at_us.max(initial=runs.last_us if runs else MISSING)),
    )
    return journeys, reviewers


def _lives(sheet: Sheet, clock: Clock, reviews: Reviews) -> tuple[Integers, Integers, Mask]:
    """When each was opened, when it left, and whether it left unmerged."""
    roles = ["created", "merged", "closed", *["updated"] * sheet.has("updated")]
    created, merged, closed, *updated = clock.dates(list(map(sheet.column, roles)))
    is_issue = sheet.headed("pull_request.url").among([""])  # REST lists the two together
    sheet.skip(is_issue & ~is_issue.all(), "it is an issue, not a pull request")
    created_us = sheet.required(created, "created")
    merged_us, closed_us = sheet.ending(merged, "merged"), sheet.ending(closed, "closed")
    states, state = sheet.column("state").coded()
    outcome = np.array([status_outcome(each) or "" for each in states])[state]
    is_merged = (merged_us != MISSING) | np.array([phrase_of(s) in _MERGED for s in states])[state]
    left_us = np.where(merged_us != MISSING, merged_us, closed_us)
    reopened = ~is_merged & (left_us != MISSING) & (outcome == OPEN)
    sheet.mend(reopened, "it was closed and opened again, so it counts as open")
    left_us[reopened] = MISSING
    skip_undated(sheet, is_merged & (left_us == MISSING), "it is merged, with no date for that")
    seen_us = np.maximum(created_us, updated[0][0]) if updated else created_us
    seen_us = np.maximum(seen_us, reviews.latest_us())
    is_closed = np.isin(outcome, (DONE, DROPPED))
    drop_undated(sheet, is_closed & (left_us == MISSING), left_us, seen_us)
    sheet.skip_backwards(created_us, left_us)
    return created_us, left_us, ~is_merged


def _check_period_of(runs: Runs, sheet: Sheet, created_us: Integers, left_us: Integers) -> None:
    """Pull requests from before or after the runs have CI that is not known. They all count."""
    is_early, is_late = created_us < runs.first_us - TRIGGER_US, created_us > runs.last_us
    has_left = sheet.used & (left_us != MISSING)
    missed_early = has_left & (left_us < runs.first_us) & (created_us < runs.first_us - DAY)
    missed_late = has_left & (created_us > runs.last_us + DAY)
    least = max(1, 0.02 * sheet.used.sum())
    outside = (is_early & (missed_early.sum() >= least)) | (is_late & (missed_late.sum() >= least))
    outside &= sheet.used
    if not outside.any() or runs.last_us == MISSING:
        return
    period = f"{moment(runs.first_us, UTC):%Y-%m-%d} to {moment(runs.last_us, UTC):%Y-%m-%d}"
    total, inside = int(sheet.used.sum()), int((sheet.used & ~outside).sum())
    if not inside:
        raise InputError(
            f"the runs cover {period}, when none of the pull requests was opened; "
            "export both again, or import the pull requests alone"
        )
    sheet.caveats["partial_ci"] = (
        f"The runs cover only {period}, since GitHub deletes old ones and `gh` stops at its "
        f"--limit. CI is known for the {inside:,} of {total:,} pull requests that were opened "
        "then; for the others, its time counts as review."
    )


def _joined(
    sheet: Sheet, runs: Runs, created_us: Integers, until_us: Integers
) -> dict[int, list[Push]]:
    """Each row's pushes. A branch's name can be used again, so the time decides."""
    on_branch: dict[tuple[str, str], list[int]] = {}
    found = runs.pushes()
    places = (repositories(sheet) or Column.blank(len(sheet))).stripped()
    is_placed = any(places) and any(place for place, _ in found)
    branches, rows = sheet.column("branch").stripped(), sheet.kept()
    numbers = sheet.column("id").as_names().stripped()
    for row in rows[np.argsort(created_us[rows], kind="stable")].tolist():
        for branch in (branches[row], f"#{numbers[row]}"):
            on_branch.setdefault((places[row] * is_placed, branch), []).append(row)
    joined: dict[int, list[Push]] = {}
    for (place, branch), pushes in sorted(found.items(), key=lambda each: each[0][1][:1] == "#"):
        pulls = on_branch.get((place * is_placed, branch), []) if branch else []
        openings = created_us[pulls].tolist()
        for push in pushes:
            following = bisect_right(openings, push.queued_us)
            if following and push.queued_us <= until_us[pulls[following - 1]]:
                row = pulls[following - 1]
                is_superseding = push.queued_us == created_us[row] and not push.is_merging
            elif following < len(pulls) and not push.is_merging:
                row, is_superseding = pulls[following], True
            else:
                continue
            if is_superseding:  # of the pushes before it opened, only the last matters
                joined[row] = []
            joined.setdefault(row, []).append(push)
    for row, pushes in joined.items():
        pushes.sort(key=lambda push: push.queued_us)
        if (
            len(pushes) > 1
            and pushes[0].ended_us <= created_us[row] >= pushes[1].queued_us - TRIGGER_US
        ):
            del pushes[0]
    unjoined = np.ones(len(runs.sheet), np.bool_)
    unjoined[[row for each in joined.values() for push in each for row in push.rows]] = False
    runs.sheet.skip(unjoined, "no pull request was open on the run's branch at that time")
    return joined


def _kinds(sheet: Sheet, rows: Integers, authors: Authors) -> tuple[list[str], Integers]:
    on_agents_branch = np.zeros(len(rows), np.bool_)
    if sheet.has("branch"):
        is_agents = np.fromiter(map(authors.is_agents, sheet.column("branch")), np.bool_)
        on_agents_branch = is_agents[rows]
    if not sheet.has("author") and not on_agents_branch.any():
        return [], np.zeros(len(rows), np.int64)
    logins, codes = sheet.column("author").coded()
    is_bot = sheet.column("bot").among(["true", "1", "bot"])
    table = [
        [KINDS.index(authors.kind_of(login_in(login), is_bot=b)) for b in (False, True)]
        for login in logins
    ]
    kind = np.array(table)[codes[rows], is_bot[rows].astype(np.int8)]
    by_branch = on_agents_branch & np.isin(kind, [KINDS.index(HUMAN), KINDS.index(AUTOMATION)])
    kind[by_branch] = KINDS.index(AGENT)
    if sheet.has("branch"):  # Renovate may run under any bot's account
        is_update = np.fromiter(map(is_of_dependencies, sheet.column("branch")), np.bool_)[rows]
        kind[is_update & (kind == KINDS.index(AUTOMATION))] = KINDS.index(DEPENDENCY_BOT)
    if by_branch.any():
        sheet.remarks.append(
            f"Pull requests that count as an agent's by their branch alone: {by_branch.sum():,}."
        )
    if unseen := authors.unseen():
        sheet.warnings.append(
            f"No author or reviewer has the login {printable(', '.join(unseen))}."
        )
    present = np.bincount(kind) > 0
    return [KINDS[each] for each in np.flatnonzero(present)], (np.cumsum(present) - 1)[kind]


def _remark(sheet: Sheet, left_us: Integers, without_runs: int) -> None:
    remarks = sheet.remarks
    if not sheet.has("reviews"):
        remarks.append("There are no reviews, so all of a pull request's time counts as review.")
    if not sheet.has("closed") and not sheet.has("state"):
        remarks.append("There is no closedAt, so one that was closed unmerged counts as open.")
    if (left_us == MISSING).all():
        sheet.warnings.append(
            "None is merged or closed: `gh pr list` needs --state all to give those."
        )
    is_untold = not sheet.has("timeline") and not sheet.has("ready")
    if is_untold and (sheet.column("draft").among(["true", "1"]) & sheet.used).any():
        sheet.caveats["drafts"] = (
            "This team uses drafts, and the export does not say when each became ready, so that "
            "time counts as review."
        )
    if without_runs:
        remarks.append(f"Pull requests with no run, which go straight to review: {without_runs:,}.")
