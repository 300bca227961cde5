"""Records, turned into columns as they come, without the long texts that nothing reads."""

import json
from collections.abc import Callable
from datetime import date
from enum import Enum
from itertools import chain
from typing import Any

import numpy as np

from flatout import limits
from flatout.errors import InputError
from flatout.history.importing.table import (
    APART,
    BLOCK_ROWS,
    Column,
    FileTable,
    distinct,
    printable,
)

Record = dict[str, Any]

FEW_VALUES = 1_000_000
_SAMPLE = 100
_BATCH = 256
_SHORT_TEXT, _LONGEST_TEXT = 40, 300
_NO_VALUES = ("nan", "NaT", "<NA>")
_UNREAD = frozenset(
    [
        "body",
        "bodyText",
        "bodyHTML",
        "description",
        "descriptionData",
        "content",
        "text",
        "notes",
        "design",
        "acceptance_criteria",
        "comment",
        "comments",
        "worklog",
        "attachment",
        "renderedFields",
        "commits",
        "commit",
        "files",
        "statusCheckRollup",
        "reactionGroups",
        "avatarUrls",
        "avatarUrl",
        "_links",
        "historyMetadata",
        "issuelinks",
        "subtasks",
    ]
)
_UNREAD_IN_LISTS = _UNREAD | {
    *("authorAssociation", "author_association", "includesCreatedEdit", "node_id", "commit_id"),
    *("self", "url", "color", "fieldtype", "tmpFromAccountId", "tmpToAccountId"),
}
_OF_A_PERSON = ("login", "name", "displayName", "is_bot", "type", "__typename")
_PEOPLE = ("author", "user", "actor", "updateAuthor")
_compact: Callable[[Any], str] = json.JSONEncoder(
    separators=(",", ":"), default=str, skipkeys=True
).encode


class Records:
    def __init__(self) -> None:
        self.fields: Record = {}
        """Each key of the first records, with a value if any has one."""
        self._count = self._cells = self._values = 0
        self._batch: list[Record] = []
        self._batches: list[tuple[int, dict[str, str]]] = []
        self._blocks: list[tuple[int, dict[str, str]]] = []
        """A number of records, and each key's joined cells."""
        self.keys: dict[str, None] = {}

    def __len__(self) -> int:
        return self._count

    def append(self, record: Record) -> None:
        if self._count < _SAMPLE:
            inner = record.get("fields")
            for key, value in (record | (inner if isinstance(inner, dict) else {})).items():
                if self.fields.get(key := str(key)) is None:
                    self.fields[key] = value if isinstance(value, str | None) else True
        self._count += 1
        self._batch.append(_flat(record))
        self._values += len(record)
        if len(self._batch) == _BATCH:
            self._settle()

    def finish(self) -> None:
        self._settle()
        self._gather()

    def blocks_of(self, key: str) -> list[str]:
        return _cells(self._blocks, key)

    def _settle(self) -> None:
        batch, self._batch = self._batch, []
        keys = dict.fromkeys(chain.from_iterable(batch))
        self.keys |= keys
        if len(self.keys) > limits.IMPORT_COLUMNS:
            raise _too_varied()
        if batch:
            cells = {key: APART.join([record.get(key, "") for record in batch]) for key in keys}
            self._batches.append((len(batch), cells))
        if len(self._batches) * _BATCH >= BLOCK_ROWS:
            self._gather()

    def _gather(self) -> None:
        batches, self._batches = self._batches, []
        if batches:
            keys = {key for _, cells in batches for key in cells}
            joined = {key: APART.join(_cells(batches, key)) for key in keys}
            self._blocks.append((sum(size for size, _ in batches), joined))
            self._cells += len(keys) * self._blocks[-1][0]
            if self._cells > FEW_VALUES + 50 * self._values:
                raise _too_varied()


def _cells(parts: list[tuple[int, dict[str, str]]], key: str) -> list[str]:
    return [cells[key] if key in cells else APART * (size - 1) for size, cells in parts]


def table_of(file: str, lists: list[Records], size: int) -> FileTable:
    """`size` is that of their source, which the table may not dwarf."""
    for each in lists:
        each.finish()
    keys = list(dict.fromkeys(key for each in lists for key in each.keys))
    count = sum(map(len, lists))
    most_cells = min(100 * size, FEW_VALUES + 5 * size)
    if len(keys) > limits.IMPORT_COLUMNS or len(keys) * count > most_cells:
        raise _too_varied()
    columns = {key: Column([b for each in lists for b in each.blocks_of(key)]) for key in keys}
    # A null author leaves a bare key beside author.login.
    for key in {key.partition(".")[0] for key in keys if "." in key} & columns.keys():
        if not any(block.strip(APART) for block in columns[key].blocks):
            del columns[key]
    headers = distinct(map(printable, columns))
    return FileTable(file, headers, list(columns.values()), np.arange(1, count + 1))


def _too_varied() -> InputError:
    return InputError("its records have too few fields in common to be an export")


def _flat(record: Record) -> dict[str, str]:
    flat = {}
    for key, value in record.items():
        if not isinstance(value, dict):
            flat[str(key)] = _field(key, value)
        elif key == "fields":
            flat |= _jira_fields(value)
        elif key not in _UNREAD:
            flat |= {
                f"{key}.{k}": _field(k, v)
                for k, v in value.items()
                if not isinstance(v, dict) and not (k != "url" and str(k).endswith("_url"))
            }
    return flat


def _jira_fields(fields: Record) -> dict[str, str]:
    """Its REST shape, where a type, a status or a person is an object."""
    flat = {}
    for key, value in fields.items():
        named = value
        if isinstance(value, dict):
            named = next(filter(None, map(value.get, ("name", "value", "displayName", "key"))), "")
        flat[str(key)] = _field(key, named)
    match fields:
        case {"status": {"statusCategory": dict(category)}}:
            flat["statusCategory"] = cell_of(category.get("key") or category.get("name"))
    match fields:
        case {"issuetype": {"subtask": bool(is_sub_task)} as kind}:
            flat["issuetype.subtask"] = cell_of(is_sub_task)
            flat["issuetype.hierarchyLevel"] = cell_of(kind.get("hierarchyLevel"))
    return flat


def _field(key: object, value: Any) -> str:
    if type(value) is not str:
        return "" if value is None or key in _UNREAD else cell_of(value)
    if len(value) > _SHORT_TEXT and not value.startswith(("[{", '{"')):
        value = "" if key in _UNREAD else value[:_LONGEST_TEXT]
    return str(value).replace(APART, " ")


def _lean(value: Any) -> Any:
    if isinstance(value, str):
        return value[: 2 * _SHORT_TEXT]
    if isinstance(value, list):
        return list(map(_lean, value))
    if not isinstance(value, dict):
        return value
    return {
        key: {k: each[k] for k in _OF_A_PERSON if k in each}
        if key in _PEOPLE and isinstance(each, dict)
        else _lean(each)
        for key, each in value.items()
        if key not in _UNREAD_IN_LISTS and not str(key).endswith("_url")
    }


def cell_of(value: Any) -> str:
    if isinstance(value, Enum):
        value = value.value
    if isinstance(value, str):
        return value.replace(APART, " ")
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, np.ndarray):
        value = value.tolist()
    if isinstance(value, list | dict):
        return _compact(_lean(value))
    text = value.isoformat() if isinstance(value, date) else str(value)
    return "" if value is None or text in _NO_VALUES else text.replace(APART, " ")
