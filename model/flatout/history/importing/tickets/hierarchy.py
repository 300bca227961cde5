"""Epics hold stories, and stories hold sub-tasks. One level counts, and each keeps its epic."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from flatout.history.importing.recognising.headers import holds_titles
from flatout.history.importing.recognising.words import phrase_of, phrases, words_of
from flatout.history.importing.roles import plain
from flatout.history.importing.table import BLANKS, Column, Integers, Mask, Numbering
from flatout.history.importing.tickets.links import titles
from flatout.history.importing.tickets.sheet import Sheet

_EPICS = phrases(
    "epic, initiative, theme, capability, portfolio epic, epik, épica, épico, épique, epopée,"
    "эпик, эпика, エピック, 史诗, 长篇故事, 에픽, 큰틀"
)
_STORIES = phrases(
    "story, user story, product backlog item, requirement, historia, historia de usuario, história,"
    "récit, storia, verhaal, история, ストーリー, 故事, 스토리"
)
_SUB_TASKS = phrases(
    "unteraufgabe, teilaufgabe, sous-tâche, sottotask, sottoattività, deeltaak, podzadanie,"
    "underuppgift, deluppgift, подзадача, サブタスク, 子タスク, 子任务, 하위 작업, 부작업,"
    "subtask, subtarea, subtarefa, subtaak, subbug"
)
_OTHER_IDS = ("issueid", "id", "taskid", "gid", "uuid", "workitemid")
_NUMBERED_APART = ("milestone", "project", "version", "epicid")
_NO_ROW = -1


@dataclass(frozen=True)
class Epics:
    names: list[str]
    of_row: Integers
    """A position in `names`, or -1."""
    titles: dict[str, str]


def count_one_level(sheet: Sheet, *, sub_tasks: bool, is_asked_for: Mask) -> Epics | None:
    """Skips the epics, and the sub-tasks or else the stories that have some."""
    rows = _Rows(sheet)
    parents, epics = (rows.referred_to(role) for role in ("parent", "epic"))
    is_epic, is_sub_task = _levels(sheet, parents, epics.row)
    is_epic, is_sub_task = map(sheet.whole_tickets, (is_epic, is_sub_task))

    def leave_out(found: Mask, reason: str) -> None:
        found = found & ~is_asked_for & sheet.used
        if (sheet.used & ~found).any():  # a file of nothing else is about them
            sheet.skip(found, reason)

    leave_out(is_epic, "it is an epic, whose stories count in its place")
    if not sub_tasks:
        leave_out(is_sub_task, "it is a sub-task, whose story counts in its place")
    elif (is_sub_task & (parents.row != _NO_ROW)).any():
        is_split = _marked(parents.row[is_sub_task & sheet.used], len(sheet))
        leave_out(sheet.whole_tickets(is_split), "its sub-tasks count in its place")
    elif is_sub_task.any():
        sheet.warnings.append(
            "No column says which story a sub-task is part of, so the stories count too."
        )
    if not (sheet.has("epic") or sheet.has("parent")):
        return None
    return _epics(rows, parents, epics, is_epic, is_sub_task)


def stories_of(sheet: Sheet) -> Integers:
    """For a sub-task, the row of its story. For any other row, itself."""
    parents, epics = map(_Rows(sheet).referred_to, ("parent", "epic"))
    is_sub_task = _levels(sheet, parents, epics.row)[1]
    return np.where(is_sub_task & (parents.row != _NO_ROW), parents.row, np.arange(len(sheet)))


@dataclass(frozen=True)
class _References:
    """A column that names other tickets."""

    values: list[str]
    codes: Integers
    row: Integers
    """For each row, that of the ticket which it names, or _NO_ROW."""


class _Rows:
    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet
        self.names = sheet.column(sheet.layout.grouped_by or "id")

    def referred_to(self, role: str) -> _References:
        """A ticket may be named by its key, by its tool's own ID, or by its title."""
        sheet = self.sheet
        if not sheet.has(role):
            return _References([""], np.zeros(len(sheet), np.intp), np.full(len(sheet), _NO_ROW))
        values, codes = sheet.column(role).as_names().coded()
        values = ["" if value.lower() in BLANKS else value for value in values]
        found = dict.fromkeys(values, _NO_ROW)
        ids = [sheet.headed(h) for h in sheet.tables[0].headers if plain(h) in _OTHER_IDS]
        # Milestones and Shortcut's epics are numbered apart from tickets.
        is_apart = role == "epic" and any(w in plain(sheet.header(role)) for w in _NUMBERED_APART)
        by_title = titles(sheet) if role == "parent" else None
        for column in () if is_apart else filter(None, (by_title, *ids, self.names)):
            for row, cell in enumerate(column.as_names()):
                if (name := cell.strip()) and name in found:
                    found[name] = row
        named = np.array([found[value] for value in values], np.intp)[codes]
        if role == "epic" and "".join(values).isdigit() and (named != _NO_ROW).any():
            # Numbers that name tickets with epics of their own are only a coincidence.
            has_epic = np.array(list(map(bool, values)))[codes]
            if has_epic[np.unique(named[named != _NO_ROW])].mean() > 0.5:
                named[:] = _NO_ROW
        return _References(values, codes, np.where(named == np.arange(len(sheet)), _NO_ROW, named))


def _marked(rows: Integers, size: int) -> Mask:
    marked = np.zeros(size, np.bool_)
    marked[rows[rows != _NO_ROW]] = True
    return marked


def _levels(sheet: Sheet, parents: _References, epic: Integers) -> tuple[Mask, Mask]:
    """Which rows are epics, and which sub-tasks: by their types, and then by what they hold."""
    parent = parents.row
    kinds, kind = sheet.column("kind").coded() if sheet.has("kind") else ([""], 0 * parent)

    def typed(test: Callable[[str], bool]) -> Mask:
        return np.array(list(map(test, kinds)))[kind]

    own = sheet.tool.epics if sheet.tool else ()
    is_epic = typed(lambda name: phrase_of(name) in _EPICS or phrase_of(name) in own)
    is_sub_task = typed(lambda name: phrase_of(name) in _SUB_TASKS or "sub" in words_of(name))
    is_story = typed(lambda name: phrase_of(name) in _STORIES)
    if any("issuetype.subtask" in table.headers for table in sheet.tables):  # Jira's own word
        is_epic |= sheet.headed("issuetype.hierarchyLevel").among(map(str, range(1, 10)))
        is_sub_task |= sheet.headed("issuetype.subtask").among(["true"])
        is_story |= sheet.headed("issuetype.subtask").among(["false"])
    is_epic |= _marked(parent[is_story], len(sheet)) | _marked(epic[~is_sub_task], len(sheet))
    is_sub_task |= (parent != _NO_ROW) & ~is_epic[parent]
    if sheet.tool and (parts := sheet.tool.sub_tasks) and is_story.any():
        # A query leaves out the parent unless it is asked for, and may leave out the parent's row.
        is_named = np.array(list(map(bool, parents.values)))[parents.codes]
        is_untold = (parent == _NO_ROW) & (is_named | (not sheet.has("parent")))
        is_sub_task |= is_untold & typed(lambda name: phrase_of(name) in parts)
    return is_epic, is_sub_task & ~is_epic


def _epics(
    rows: _Rows, parents: _References, epics: _References, is_epic: Mask, is_sub_task: Mask
) -> Epics:
    sheet = rows.sheet
    is_titled = holds_titles(sheet.header("id"), rows.names)
    referred = {*parents.row.tolist(), *epics.row.tolist()} - {_NO_ROW}
    names = _cells(rows.names.as_names(), referred)
    names = {row: f"epic in row {sheet.rows[row]}" if is_titled else names[row] for row in names}
    numbers = Numbering({"": 0})

    def numbered(found: _References, *, may_be_named: bool) -> Integers:
        row_of = np.full(len(found.values), _NO_ROW)
        np.maximum.at(row_of, found.codes, found.row)
        pairs = zip(found.values, row_of.tolist(), strict=True)
        listed = [numbers[names.get(row) or value * may_be_named] for value, row in pairs]
        return np.array(listed)[found.codes]

    # A parent that is not in the file is taken for an epic, unless only its title is known.
    is_keyed = not holds_titles(sheet.header("parent"), Column.of(parents.values))
    is_under_epic = ~is_sub_task & ((parents.row == _NO_ROW) | is_epic[parents.row])
    by_parent = numbered(parents, may_be_named=is_keyed) * is_under_epic
    epic = numbered(epics, may_be_named=True)
    if "epic" not in sheet.chosen:
        epic = np.where(by_parent > 0, by_parent, epic)
    story = np.where(parents.row != _NO_ROW, parents.row, epics.row)
    for _ in range(3):  # a sub-task may have sub-tasks
        is_inherited = is_sub_task & (story != _NO_ROW) & ~is_epic[story]
        epic = np.where(
            is_inherited & ((epic[story] > 0) | (epics.row == story)), epic[story], epic
        )
    known = _cells(titles(sheet) or Column(), referred)
    return Epics(list(numbers)[1:], epic - 1, {names[row]: known[row] for row in known})


def _cells(column: Column, rows: set[int]) -> dict[int, str]:
    return {row: cell.strip() for row, cell in enumerate(column if rows else ()) if row in rows}
