"""The reviews of pull requests, and which of them were rounds of review."""

import sys
from collections import Counter
from typing import Any, NamedTuple

import numpy as np

from flatout.history.importing.dates.clock import Clock
from flatout.history.importing.dates.stamps import MISSING
from flatout.history.importing.github.authors import HUMAN, Authors, account_of, login_in
from flatout.history.importing.github.nested import records_in
from flatout.history.importing.github.timeline import verdict_before_dismissal
from flatout.history.importing.result import Reviewer
from flatout.history.importing.table import APART, Column, Numbering, printable
from flatout.history.importing.tickets.sheet import Sheet
from flatout.spec.durations import MINUTE

APPROVED, CHANGES_REQUESTED, DISMISSED = "APPROVED", "CHANGES_REQUESTED", "DISMISSED"
# GitHub saves each lone comment as a review, so one reading can leave many.
_ONE_SITTING_US = 15 * MINUTE
_TIMES = ("submittedAt", "submitted_at", "createdAt", "created_at")


class Review(NamedTuple):
    at_us: int
    state: str
    reviewer: int


class Round(NamedTuple):
    at_us: int
    approves: bool


def reviews_of(
    sheet: Sheet, clock: Clock, authors: Authors
) -> tuple[dict[int, list[Review]], list[Reviewer]]:
    """Each row's submitted reviews by people other than its author, oldest first, and by whom."""
    if not sheet.has("reviews"):
        return {}, []
    found: list[tuple[int, str, str, str]] = []
    counts: Counter[tuple[str, bool]] = Counter()
    unreadable = np.zeros(len(sheet), np.bool_)
    cells = zip(*map(sheet.column, ("reviews", "author", "timeline")), strict=True)
    for row, (cell, author, timeline) in enumerate(cells):
        for record in records_in(cell) if sheet.used[row] else ():
            unreadable[row] |= "state" not in record
            login, is_bot = _reviewer(record)
            state = str(record.get("state")).upper()
            if state == DISMISSED:
                state = verdict_before_dismissal(record, timeline) or state
            if state == "PENDING" or (login and account_of(login) == account_of(login_in(author))):
                continue
            is_bot = authors.kind_of(login, is_bot=is_bot) != HUMAN
            counts[printable(login), is_bot] += 1
            if not is_bot:
                at = str(next(filter(None, map(record.get, _TIMES)), ""))
                found.append((row, at.replace(APART, ""), sys.intern(state), sys.intern(login)))
    [(times_us, undated)] = clock.dates([Column.of([at for _, at, _, _ in found])])
    unreadable[[found[position][0] for position in np.flatnonzero(undated)]] = True
    sheet.mend(unreadable, "a review cannot be read, and is left out")
    if untimed := sum(not unreadable[found[at][0]] for at in np.flatnonzero(times_us == MISSING)):
        sheet.caveats["undated_reviews"] = (
            f"Reviews with no time are left out ({untimed:,} of {len(found):,}), so approvals and "
            "rework are undercounted."
        )
    reviews: dict[int, list[Review]] = {}
    people = Numbering()
    for (row, _, state, login), at_us in zip(found, times_us.tolist(), strict=True):
        if at_us != MISSING:
            reviews.setdefault(row, []).append(Review(at_us, state, people[login]))
    reviewers = [Reviewer(login, count, bot) for (login, bot), count in counts.items() if login]
    reviewers.sort(key=lambda each: (-each.reviews, each.login))
    return {row: sorted(each) for row, each in reviews.items()}, reviewers


def _reviewer(record: dict[str, Any]) -> tuple[str, bool]:
    who = record.get("author") or record.get("user") or ""
    if not isinstance(who, dict):
        return str(who).lower(), False
    is_bot = who.get("is_bot") is True or "Bot" in (who.get("type"), who.get("__typename"))
    return str(who.get("login") or "").lower(), is_bot


def rounds_of(reviews: list[Review]) -> list[Round]:
    """A comment ends a round only if a further round follows it. A dismissal ends none."""
    rounds = []
    for position, (at_us, state, reviewer) in enumerate(reviews, 1):
        if state in (APPROVED, CHANGES_REQUESTED):
            rounds.append(Round(at_us, state == APPROVED))
        elif position < len(reviews) and state != DISMISSED:
            is_same_sitting = any(
                other.reviewer == reviewer and abs(other.at_us - at_us) <= _ONE_SITTING_US
                for other in [reviews[position], *_verdict_before(reviews, position - 1)]
            )
            if not is_same_sitting:
                rounds.append(Round(at_us, approves=False))
    return rounds


def _verdict_before(reviews: list[Review], position: int) -> list[Review]:
    before = reviews[max(position - 1, 0) : position]
    return [review for review in before if review.state in (APPROVED, CHANGES_REQUESTED)]
