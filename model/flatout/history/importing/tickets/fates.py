"""Whether each ticket is done, dropped or open, and since when. A status outranks a date."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np

from flatout.errors import InputError, quoted
from flatout.history.importing.choices import is_veiled, veiled
from flatout.history.importing.dates.clock import Clock, Times
from flatout.history.importing.dates.stamps import MISSING
from flatout.history.importing.questions import UnclearStatusError
from flatout.history.importing.recognising.headers import (
    is_closing,
    is_merge,
    is_reopening,
    subject_of,
)
from flatout.history.importing.recognising.statuses import (
    DONE,
    DROPPED,
    OPEN,
    OUTCOMES,
    category_outcome,
    may_go_on,
    only_sounds_dropped,
    resolution_outcome,
    status_outcome,
)
from flatout.history.importing.recognising.words import phrase_of, words_of
from flatout.history.importing.result import Status
from flatout.history.importing.table import BLANKS, Column, Integers, Mask, keyword, printable
from flatout.history.importing.tickets.reasons import other_reasons, remark_on_archived
from flatout.history.importing.tickets.sheet import Sheet

_MOST_LISTED = 100
Basis = Literal["known", "chosen", "assumed"]


class Statuses:
    """The user's word on what values mean."""

    def __init__(self, chosen: Mapping[str, str]) -> None:
        for value, outcome in chosen.items():
            if outcome.strip().lower() not in OUTCOMES:
                raise InputError(
                    f"statuses: {quoted(outcome)} is not valid for {quoted(value)}; "
                    "give done, dropped or open"
                )
        self._chosen = {keyword(value): each.strip().lower() for value, each in chosen.items()}
        self._unused = {keyword(value): value for value in chosen if not is_veiled(value)}
        self._has_digests = any(map(is_veiled, chosen))

    def get(self, value: str) -> str | None:
        self._unused.pop(word := keyword(printable(value)), None)
        if self._has_digests and word not in self._chosen:
            word = veiled(word)
        return self._chosen.get(word)

    def unused(self) -> list[str]:
        return [f"No status or resolution is {quoted(value)}." for value in self._unused.values()]


class Meanings:
    """What each value of one column says."""

    def __init__(
        self,
        coded: tuple[list[str], Integers],
        chosen: Statuses,
        outcome_of: Callable[[str], str | None],
    ) -> None:
        self.values, self.codes = coded
        self.outcomes: list[str | None] = []
        self.bases: list[Basis] = []
        self.is_lone = np.bincount(self.codes, minlength=len(self.values)) == 1
        """Of each value: whether only one row has it, so that someone may have typed it."""
        for at, value in enumerate(self.values):
            given = chosen.get(value)
            self.outcomes.append(outcome := given or self.read(at, outcome_of))
            self.bases.append("chosen" if given else "known" if outcome else "assumed")

    def read(self, at: int, outcome_of: Callable[[str], str | None]) -> str | None:
        outcome = outcome_of(value := self.values[at])
        is_note = outcome == DROPPED and self.is_lone[at] and only_sounds_dropped(value)
        return None if is_note else outcome

    def says(self, outcome: str | None, basis: Basis | None = None) -> Mask:
        pairs = zip(self.outcomes, self.bases, strict=True)
        return np.array([o == outcome and basis in (None, b) for o, b in pairs])[self.codes]

    def where(self, test: Callable[[str], bool]) -> Mask:
        return np.array(list(map(test, self.values)))[self.codes]

    def shares(self, rows: Mask) -> list[float]:
        """For each value, the share of its rows that are among `rows`."""
        counts = np.bincount(self.codes, minlength=len(self.values))
        shares: list[float] = (np.bincount(self.codes, rows, len(counts)) / counts.clip(1)).tolist()
        return shares

    def assume(self, position: int, outcome: str) -> None:
        self.outcomes[position], self.bases[position] = outcome, "assumed"

    def report(self, sheet: Sheet, header: str, results: Integers | None = None) -> None:
        """`results` is each row's position in OUTCOMES, for the values that have no meaning."""
        counts = np.bincount(self.codes, minlength=len(self.values))
        order = sorted(np.flatnonzero(counts).tolist(), key=lambda v: (-counts[v], self.values[v]))
        listed = []
        for at in [each for each in order if _is_filled(self.values[each])][:_MOST_LISTED]:
            usual = (
                OPEN
                if results is None
                else OUTCOMES[np.bincount(results[self.codes == at]).argmax()]
            )
            value, outcome = printable(self.values[at])[:100], self.outcomes[at] or usual
            listed.append(Status(header, value, outcome, int(counts[at]), self.bases[at]))
        sheet.statuses += listed
        if guesses := [s.value for s in listed if (s.basis, s.read_as) == ("assumed", DONE)]:
            sheet.warnings.append(
                f"These values of {header} are not known, and count as done since their tickets "
                f"have a date for that: {', '.join(guesses[:5])}. If one means dropped, say so."
            )


def _is_filled(value: str) -> bool:
    return bool(phrase_of(value)) and value.lower() not in BLANKS


@dataclass(frozen=True)
class Endings:
    """The dates that can say when each ticket left."""

    role: str
    done_us: Integers
    dropped_us: Integers
    changed_us: Integers
    updated_us: Integers


def dates_and_endings(
    sheet: Sheet, clock: Clock, beginnings: list[Column], role: str
) -> tuple[list[Times], Endings]:
    """Read together, so that they share an order of day and month. `role` is the ending's."""
    roles = [each for each in (role, "dropped", "changed", "updated") if sheet.has(each)]
    drops = list(dict.fromkeys(header for table in sheet.tables for header in table.other_drops))
    twins = list(dict.fromkeys(header for table in sheet.tables for header in table.other_endings))
    others = [*drops, *twins, *filter(is_reopening, sheet.tables[0].headers)]
    times = clock.dates([*beginnings, *map(sheet.column, roles), *map(sheet.headed, others)])
    found = dict(zip(roles, times[len(beginnings) :], strict=False))
    absent = (np.full(len(sheet), MISSING), np.zeros(len(sheet), np.bool_))
    done_us, dropped_us = (sheet.ending(found.get(r, absent), r) for r in (role, "dropped"))
    for header, each in zip(others, times[len(beginnings) + len(roles) :], strict=True):
        if header in drops:
            dropped_us = np.maximum(dropped_us, sheet.ending(each, header))
        elif header in twins:
            done_us = np.where(done_us == MISSING, sheet.ending(each, header), done_us)
        elif not sheet.has("status"):  # which would know better
            is_stale = (done_us != MISSING) & (each[0] > done_us)
            sheet.mend(is_stale, f"its date under {header} is after its ending, so it is open")
            done_us[is_stale] = MISSING
    changed_us, updated_us = (found.get(each, absent)[0] for each in ("changed", "updated"))
    return times[: len(beginnings)], Endings(role, done_us, dropped_us, changed_us, updated_us)


def fates(
    sheet: Sheet, chosen: Statuses, endings: Endings, seen_us: Integers, stages: list[str]
) -> tuple[Integers, Mask]:
    """When each ticket left or MISSING, and which were dropped. `seen_us` is its last stage's."""
    left_us = np.maximum(endings.done_us, endings.dropped_us)
    is_dropped = endings.dropped_us > endings.done_us
    if not any(map(sheet.has, ("status", "category", "resolution"))):
        return left_us, is_dropped
    is_dated, ending = left_us != MISSING, sheet.header(endings.role)
    status, category, resolution = _meanings(sheet, chosen, is_dated, stages, ending)
    # Work that is followed only as far as a stage such as Review goes on after its date.
    goes_on = is_dated & (status_outcome(subject_of(ending)) == OPEN)
    is_open, is_done, is_abandoned = _verdicts(sheet, status, category, resolution)
    is_open &= ~goes_on | status.says(OPEN, "chosen")
    _check_reopened(sheet, status, is_open & is_dated, is_dated | is_done, ending)
    sheet.mend(
        is_open & is_dated, f"its status is an open one, so its date under {ending} is stale"
    )
    left_us[is_open] = MISSING
    is_chosen_done = status.says(DONE, "chosen") & (endings.done_us == MISSING)
    is_dropped = ~is_open & ((is_dropped & ~is_chosen_done) | is_abandoned)

    for header, reasons in other_reasons(sheet, ~is_open & (is_dated | is_done)):
        meanings = Meanings(reasons, chosen, resolution_outcome)
        is_dropped |= meanings.says(DROPPED)
        meanings.report(sheet, header)

    is_undated = ~is_open & ~is_dated & (is_done | is_dropped)
    left_us[is_undated] = endings.changed_us[is_undated]
    sheet.mend(
        is_undated & (left_us != MISSING),
        f"it has no {ending}, so it ends when its status last changed",
    )
    is_undated &= left_us == MISSING
    if is_merge(ending):  # what was closed without one was not merged
        is_dropped |= is_undated & ~status.says(DONE, "chosen") & ~status.where(is_merge)
    skip_undated(sheet, is_undated & ~is_dropped, "it is finished, with no date for that")
    drop_undated(sheet, is_undated & is_dropped, left_us, np.maximum(seen_us, endings.updated_us))
    remark_on_archived(sheet, left_us == MISSING)
    results = np.select([is_dropped, (left_us != MISSING) | is_undated], [1, 0], 2)
    for role, meanings in (("status", status), ("category", category), ("resolution", resolution)):
        meanings.report(sheet, sheet.header(role), results)
    return left_us, is_dropped


def outcome_in(sheet: Sheet) -> Callable[[str], str | None]:
    """What a status means in the sheet's tool."""
    return lambda value: sheet.own_statuses.get(phrase_of(value)) or status_outcome(value)


def _meanings(
    sheet: Sheet, chosen: Statuses, is_dated: Mask, stages: list[str], ending: str
) -> tuple[Meanings, Meanings, Meanings]:
    at_stage, usual = set(map(subject_of, stages)) - {""}, outcome_in(sheet)

    def outcome_of(value: str) -> str | None:
        if _is_filled(value) and subject_of(value) == subject_of(ending):
            return DONE
        return OPEN if subject_of(value) in at_stage else usual(value)

    status = Meanings(sheet.column("status").coded(), chosen, outcome_of)
    category = Meanings(sheet.column("category").coded(), chosen, category_outcome)
    resolution = Meanings(sheet.column("resolution").coded(), chosen, resolution_outcome)
    for at, share in enumerate(resolution.shares(is_dated)):
        is_typed = resolution.is_lone[at] and len(words_of(resolution.values[at])) > 2
        is_read_as_done = (resolution.outcomes[at], resolution.bases[at]) == (DONE, "known")
        if is_typed and is_read_as_done and not share:  # such as Fixed locally, awaiting QA
            resolution.outcomes[at], resolution.bases[at] = None, "assumed"
    # Where the words do not say, a status's tickets do: open ones seldom have an end or a reason.
    dated = status.shares(is_dated)
    has_reason = resolution.where(_is_filled)
    reasoned, finished = status.shares(has_reason), status.shares(category.says(DONE))
    is_telling = DONE in status.outcomes and is_dated[status.says(DONE)].mean() > 0.9
    for at, value in enumerate(status.values):
        if finished[at] or status.bases[at] == "chosen" or not _is_filled(value):
            continue
        if status.outcomes[at] is None:
            lacks_reason = DONE in resolution.outcomes and not reasoned[at]
            if (is_telling and dated[at] < 0.5) or lacks_reason:
                status.assume(at, OPEN)
            elif (
                dated[at] > 0.5
                and not reasoned[at]
                and status.read(at, resolution_outcome) == DROPPED
            ):
                status.assume(at, DROPPED)
        elif (
            may_go_on(value)
            and not dated[at]
            and not (len(words_of(value)) == 1 and subject_of(ending) in ("resolved", "resolution"))
        ):
            status.assume(at, OPEN)
    if not (sheet.tool or sheet.has("resolution")):
        _drop_unmerged(status, dated)
    return status, category, resolution


def _drop_unmerged(status: Meanings, dated: list[float]) -> None:
    """Where work ends as either Merged or Closed, what was closed was not merged."""
    done = [at for at, outcome in enumerate(status.outcomes) if outcome == DONE]
    merged = [at for at in done if is_merge(status.values[at]) and dated[at] > 0.5]
    closed = [at for at in done if is_closing(status.values[at]) and status.bases[at] == "known"]
    for at in closed if merged and len(merged) + len(closed) == len(done) else ():
        status.assume(at, DROPPED)


def _verdicts(
    sheet: Sheet, status: Meanings, category: Meanings, resolution: Meanings
) -> tuple[Mask, Mask, Mask]:
    """Which tickets are open, done and dropped, by these columns alone. The first outranks."""
    is_abandoned = status.says(DROPPED) | category.says(DROPPED) | resolution.says(DROPPED)
    is_flag = sheet.column("category").among(["false", "no"])  # cancelled is not completed either
    is_silent = status.says(None) & category.says(None)
    is_open = category.says(OPEN) & ~(is_flag & is_abandoned)
    is_open |= status.says(OPEN) & ~category.says(DONE) & ~category.says(DROPPED)
    is_open |= resolution.says(OPEN) & is_silent
    is_open &= ~status.says(DONE, "chosen") & ~status.says(DROPPED, "chosen")
    is_open |= status.says(OPEN, "chosen") | resolution.says(OPEN, "chosen")
    is_done = status.says(DONE) | category.says(DONE) | (resolution.says(DONE) & is_silent)
    return is_open, is_done, is_abandoned


def _check_reopened(sheet: Sheet, status: Meanings, stale: Mask, ended: Mask, ending: str) -> None:
    """A column such as State may be about something else, and call every ticket Active."""
    if stale.sum() > 1 and (stale == ended).all() and not status.says(OPEN, "chosen").any():
        values = [printable(status.values[at]) for at in np.unique(status.codes[stale])[:10]]
        if sheet.has("status") and not sheet.has("resolution") and not sheet.has("category"):
            raise UnclearStatusError(
                f"every ticket with a date under {ending} has an open {sheet.header('status')}: "
                f"{', '.join(values)}. Say which of these are open, or choose no column for status",
                values,
            )


def skip_undated(sheet: Sheet, rows: Mask, reason: str) -> None:
    if count := int((rows & sheet.used).sum()):
        sheet.caveats["undated_ends"] = (
            f"Finished tickets with no date for that are left out ({count:,}), so arrivals and "
            "throughput are too low."
        )
    sheet.skip(rows, reason)


def drop_undated(sheet: Sheet, rows: Mask, left_us: Integers, seen_us: Integers) -> None:
    """Skipped, they would hide the drops; left open, they would swell the work in progress."""
    left_us[rows] = seen_us[rows]
    sheet.mend(rows, "it was closed with no date for that, so it is dropped when it was last seen")
    if count := int((rows & sheet.used).sum()):
        sheet.caveats["undated_drops"] = (
            f"Tickets that were closed unfinished with no closing date ({count:,}) are dropped "
            "when they were last seen, so how long they stayed open is not known."
        )
