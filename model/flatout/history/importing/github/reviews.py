"""The reviews of pull requests, and which of them were rounds of review."""

from array import array
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from flatout.history.importing.dates.clock import Clock
from flatout.history.importing.dates.stamps import MISSING
from flatout.history.importing.github.authors import HUMAN, Authors, account_of, login_in
from flatout.history.importing.github.nested import records_in
from flatout.history.importing.github.timeline import verdict_before_dismissal
from flatout.history.importing.result import Reviewer
from flatout.history.importing.table import APART, Column, Integers, Mask, Numbering, printable
from flatout.history.importing.tickets.sheet import Sheet
from flatout.spec.durations import MINUTE

APPROVED, CHANGES_REQUESTED, COMMENTED, DISMISSED = range(4)
_STATES = {"APPROVED": APPROVED, "CHANGES_REQUESTED": CHANGES_REQUESTED, "DISMISSED": DISMISSED}
# GitHub saves each lone comment as a review, so one reading can leave many.
_ONE_SITTING_US = 15 * MINUTE
_TIMES = ("submittedAt", "submitted_at", "createdAt", "created_at")


class Review(NamedTuple):
    at_us: int
    state: int
    reviewer: int


class Round(NamedTuple):
    at_us: int
    approves: bool


class Reviews:
    """The submitted reviews by people other than the author, by row and then by time."""

    def __init__(self, rows: int, found: Integers) -> None:
        """`found` has a column for each review: its row, time, verdict and reviewer."""
        self._rows, self._found = rows, found[:, np.lexsort(found[::-1])]
        self.row, self.at_us, self.state, self.reviewer = self._found
        self._starts = np.searchsorted(self.row, np.arange(rows + 1))

    def within(self, is_used: Mask, from_us: Integers, to_us: Integers) -> "Reviews":
        row = self.row.astype(np.intp)
        kept = is_used[row] & (from_us[row] <= self.at_us) & (self.at_us <= to_us[row])
        return Reviews(self._rows, self._found[:, kept])

    def of(self, row: int) -> list[Review]:
        own = self._found[1:, self._starts[row] : self._starts[row + 1]]
        return list(map(Review._make, own.T.tolist()))

    def latest_us(self) -> Integers:
        """Of each row, or MISSING."""
        found_us = np.full(self._rows, MISSING)
        np.maximum.at(found_us, self.row.astype(np.intp), self.at_us)
        return found_us


def reviews_of(sheet: Sheet, clock: Clock, authors: Authors) -> tuple[Reviews, list[Reviewer]]:
    if not sheet.has("reviews"):
        return Reviews(len(sheet), np.zeros((4, 0), np.int64)), []
    found, people = array("q"), Numbering()
    counts: Counter[tuple[str, bool]] = Counter()
    unreadable = np.zeros(len(sheet), np.bool_)

    def times() -> Iterator[str]:
        cells = zip(*map(sheet.column, ("reviews", "author", "timeline")), strict=True)
        for row, (cell, author, timeline) in enumerate(cells):
            for record in records_in(cell) if sheet.used[row] else ():
                unreadable[row] |= "state" not in record
                login, is_bot = _reviewer(record)
                state = str(record.get("state")).upper()
                if state == "DISMISSED":
                    state = verdict_before_dismissal(record, timeline) or state
                is_own = login and account_of(login) == account_of(login_in(author))
                if state == "PENDING" or is_own:
                    continue
                is_bot = authors.kind_of(login, is_bot=is_bot) != HUMAN
                counts[printable(login), is_bot] += 1
                if not is_bot:
                    found.extend((row, MISSING, _STATES.get(state, COMMENTED), people[login]))
                    yield str(next(filter(None, map(record.get, _TIMES)), "")).replace(APART, "")

    [(times_us, undated)] = clock.dates([Column.of(times())])
    columns = np.array(found, np.int64).reshape(-1, 4).T
    columns[1], rows = times_us, columns[0].astype(np.intp)
    unreadable[rows[undated]] = True
    sheet.mend(unreadable, "a review cannot be read, and is left out")
    if untimed := int((~unreadable[rows] & (times_us == MISSING)).sum()):
        sheet.caveats["undated_reviews"] = (
            f"Reviews with no time are left out ({untimed:,} of {len(rows):,}), so approvals and "
            "rework are undercounted."
        )
    reviewers = [Reviewer(login, count, bot) for (login, bot), count in counts.items() if login]
    reviewers.sort(key=lambda each: (-each.reviews, each.login))
    return Reviews(len(sheet), columns[:, times_us != MISSING]), reviewers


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
