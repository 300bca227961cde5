"""What a pull request's timeline adds: when it was a draft, and what a dismissed review said."""

from typing import Any

import numpy as np

from flatout.history.importing.dates.clock import Clock
from flatout.history.importing.dates.stamps import MISSING
from flatout.history.importing.github.nested import records_in
from flatout.history.importing.table import APART, Column, Integers
from flatout.history.importing.tickets.sheet import Sheet

Span = tuple[int, int]
# By GraphQL's __typename, or REST's event.
_MAKES_READY = {
    "ReadyForReviewEvent": True,
    "ready_for_review": True,
    "ConvertToDraftEvent": False,
    "convert_to_draft": False,
}


def draft_spans(
    sheet: Sheet, clock: Clock, created_us: Integers, seen_us: Integers
) -> dict[int, list[Span]]:
    """When each row was a draft. One that still is, since nobody knows when, is from `seen_us`."""
    changes = _changes(sheet, clock)
    is_draft = sheet.column("draft").among(["true", "1"])
    spans: dict[int, list[Span]] = {}
    for row in {*changes, *np.flatnonzero(is_draft).tolist()}:
        own, began_us = sorted(changes.get(row, [])), int(created_us[row])
        since_us = began_us if own and own[0][1] else None
        for at_us, is_ready in own:
            if is_ready and since_us is not None and at_us > since_us:
                spans.setdefault(row, []).append((since_us, at_us))
            since_us = None if is_ready else since_us or max(at_us, began_us)
        if since_us is None and is_draft[row]:
            since_us = max(int(seen_us[row]), own[-1][0] if own else began_us)
        if since_us is not None:
            spans.setdefault(row, []).append((since_us, -MISSING))
    return spans


def _changes(sheet: Sheet, clock: Clock) -> dict[int, list[tuple[int, bool]]]:
    found: list[tuple[int, bool]] = []
    times = []
    for row, cell in enumerate(sheet.column("timeline") if sheet.has("timeline") else ()):
        for item in records_in(cell):
            # A query that asks for one type of item need not ask for its name.
            unnamed = "ReadyForReviewEvent" if item.keys() == {"createdAt"} else ""
            name = str(item.get("__typename") or item.get("event") or unnamed)
            if name in _MAKES_READY:
                found.append((row, _MAKES_READY[name]))
                times.append(str(item.get("createdAt") or item.get("created_at") or ""))
    for row, cell in enumerate(sheet.column("ready") if sheet.has("ready") else ()):
        found.append((row, True))
        times.append(cell)
    [(times_us, _)] = clock.dates([Column.of(each.replace(APART, "") for each in times)])
    changes: dict[int, list[tuple[int, bool]]] = {}
    for (row, is_ready), at_us in zip(found, times_us.tolist(), strict=True):
        if at_us != MISSING:
            changes.setdefault(row, []).append((at_us, is_ready))
    return changes


def verdict_before_dismissal(review: dict[str, Any], timeline: str) -> str | None:
    """GitHub overwrites a review's state when it is dismissed, as a new push may do."""
    for item in (review, *records_in(timeline)):
        named = item.get("review")
        is_same = isinstance(named, dict) and any(
            named.get(key) and named[key] == review.get(key) for key in ("id", "submittedAt")
        )
        if (item is review or is_same) and (state := item.get("previousReviewState")):
            return str(state).upper()
    return None
