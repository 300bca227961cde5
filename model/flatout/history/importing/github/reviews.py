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

APPROVED, CHANGES_REQUESTED, COMMENTED, DISMISSED = range(4)
VERDICTS = (APPROVED, CHANGES_REQUESTED)
_STATES = {"APPROVED": APPROVED, "CHANGES_REQUESTED": CHANGES_REQUESTED, "DISMISSED": DISMISSED}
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
    """Only a verdict ends a round. A comment may be a question or praise, so it is no rework."""
    verdicts = (each for each in reviews if each.state in VERDICTS)
    return [Round(each.at_us, each.state == APPROVED) for each in verdicts]
