"""The roles that a column's values show, under a header that is not known."""

from collections.abc import Callable, Iterator, Mapping
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from flatout.history.importing.recognising import headers
from flatout.history.importing.recognising.mapping import Draft
from flatout.history.importing.recognising.statuses import (
    DONE,
    DROPPED,
    OPEN,
    is_free_text,
    resolution_outcome,
    status_outcome,
)
from flatout.history.importing.recognising.survey import Survey, holds_dates
from flatout.history.importing.recognising.tools import JIRA_COLUMNS
from flatout.history.importing.recognising.words import phrases, words_of
from flatout.history.importing.roles import plain
from flatout.history.importing.table import BLANKS, Mask

_SAMPLE = 200
_MOST_COLUMNS = 100
_MOST_VALUES = 30
_REASONS = phrases("reason, resolution, outcome, disposition, closure, close")


def add_fates(draft: Draft) -> None:
    """Fills the roles that say how a ticket ended, in a table with a row for each."""
    survey, mapping, taken = draft.survey, draft.mapping, draft.taken
    if "dropped" not in draft.given:
        _add_drops(draft)
    for role, find in (("status", _status_column), ("resolution", _resolution_column)):
        if role not in mapping and not (survey.tool and role in survey.tool.ignored):
            mapping[role] = find(survey, [*taken, *map(str, mapping.values())])
    if "changed" not in mapping:
        # In any language, the date of the change is named after the category.
        names = {*map(plain, [str(mapping.get("category", "")), *JIRA_COLUMNS["category"].split()])}
        names = {name for name in names if name and not headers.is_ending(name)}
        free = (header for header in survey.columns if header not in mapping.values())
        named = (header for header in free if any(name in plain(header) for name in names))
        mapping["changed"] = next((h for h in named if holds_dates(survey.sample(h))), "")


def add_by_subject(draft: Draft, tests: Mapping[str, Callable[[str], bool]]) -> None:
    """Fills the roles of dates whose headers are spelled in ways that no list has."""
    columns, mapping = draft.survey.columns, draft.mapping
    for role, test in tests.items():
        free = (h for h in columns if role not in mapping and test(h) and h not in mapping.values())
        if found := next((h for h in free if holds_dates(columns[h], serials=True)), None):
            mapping[role] = found


def _add_drops(draft: Draft) -> None:
    """A board may have several columns for them, such as Cancelled and Duplicate."""
    table, mapping = draft.survey.table, draft.mapping
    drops = [header for header in draft.survey.drops if header not in draft.taken]
    if drops and mapping.get("dropped") not in drops:
        mapping["dropped"] = drops[0]
    if others := [header for header in drops if header != mapping.get("dropped")]:
        table.other_drops = others
        table.remarks.append(f"A date under {' or '.join(others)} is a drop too.")


def add_twin_ending(draft: Draft, role: str) -> None:
    """Where two columns record the same ending, a date under either one ends a ticket."""
    ending, table = draft.mapping.get(role), draft.survey.table
    if role not in draft.given and ending in draft.survey.twin_endings:
        table.other_endings = [each for each in draft.survey.twin_endings if each != ending]
        table.remarks.append(f"A date under {table.other_endings[0]} ends a ticket too.")


def _status_column(survey: Survey, taken: list[str]) -> str:
    """One whose statuses agree with the dates of an ending."""
    has_ended = _has_ended(survey)
    for header, outcomes in worded(survey, taken, status_outcome) if has_ended.any() else ():
        is_wrong = np.where(has_ended, outcomes == OPEN, outcomes == DONE)
        is_known = outcomes[has_ended] != ""
        if 10 * is_wrong.sum() <= len(outcomes) and 2 * is_known.sum() > len(is_known):
            return header
    return ""


def _resolution_column(survey: Survey, taken: list[str]) -> str:
    """One that says how the finished tickets ended, and nothing of the others."""
    has_ended = _has_ended(survey)
    # Where the headers' language is known, Done and Not Needed under Docs are about the docs.
    if survey.status_header:
        taken = [h for h in survey.columns if h in taken or _REASONS.isdisjoint(words_of(h))]
    for header, outcomes in worded(survey, taken, resolution_outcome) if has_ended.any() else ():
        is_filled = ~survey.sample(header).among(BLANKS) & (outcomes != OPEN)
        is_known = np.isin(outcomes[has_ended], (DONE, DROPPED))
        is_agreed = 10 * (is_filled != has_ended).sum() <= len(outcomes)
        if is_agreed and 2 * is_known.sum() > len(is_known) and not headers.is_ending(header):
            return header
    return ""


def _has_ended(survey: Survey) -> Mask:
    blanks = [survey.sample(h).among(BLANKS) for h in survey.timed if headers.is_ending(h)]
    return ~np.array(np.all(blanks, axis=0), np.bool_)


def worded(
    survey: Survey, taken: list[str], outcome_of: Callable[[str], str | None]
) -> Iterator[tuple[str, NDArray[np.str_]]]:
    """The free columns of few values, one of which means done, and what each row's means."""
    free = [h for h in survey.columns if h not in taken and h not in survey.dated]
    for header in free[:_MOST_COLUMNS]:
        top = set(islice(survey.columns[header], _SAMPLE))
        if len(top) > _MOST_VALUES or headers.is_of_another(header) or headers.is_note(header):
            continue
        if DONE in map(outcome_of, top) and not is_free_text(top):
            values, codes = survey.sample(header).coded()
            yield header, np.array([outcome_of(value) or "" for value in values])[codes]
