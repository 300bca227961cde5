"""A table from JSON: a list of records, however it is wrapped, or a list of rows."""

import json
import re
from datetime import date
from enum import Enum
from typing import Any

import msgspec
import numpy as np

from flatout import limits
from flatout.errors import InputError, quoted
from flatout.history.importing.files.grid import known_headers, table_from
from flatout.history.importing.files.json_lists import FEW_VALUES, NO_RECORDS, Record, records_in
from flatout.history.importing.formats import GH_PR_LIST
from flatout.history.importing.table import APART, Column, FileTable, distinct, printable

_BETWEEN_DOCUMENTS = re.compile(r"(?:[\s,]|//.*)*+")
_NO_VALUES = ("nan", "NaT", "<NA>")


def is_json(text: str) -> bool:
    return re.match(r'(?:\s|//.*)*+(\{\s*("|\}|$)|\[\s*([\[\]{]|$))', text) is not None


def json_table(file: str, text: str, chosen: str | None) -> FileTable:
    # Counted first, since an empty record takes 20 times the room of its text.
    if text.count("{") + text.count("[") > FEW_VALUES + len(text) // 8:
        raise InputError("its JSON is nearly all brackets, so it is no export")
    try:
        return documents_table(file, _documents(text), chosen, len(text))
    except RecursionError:
        raise InputError("its JSON is nested too deeply to be an export") from None


def documents_table(
    file: str, documents: list[Any], chosen: str | None, size: int = limits.IMPORT_BYTES
) -> FileTable:
    for document in documents:  # a later page may be where the rate limit struck
        _refuse_others(document)
    if rows := _rows(documents):
        return table_from(file, enumerate(([*map(_cell, row)] for row in rows), 1))
    found = records_in(documents, chosen)
    if not found.records:
        raise InputError(f"it lists nothing; for pull requests, run\n  {GH_PR_LIST}")
    table = table_of_records(file, list(map(_flat, found.records)), size)
    table.lists, table.has_more = [printable(path) for path in found.taken if path], found.has_more
    if others := [printable(path) for path in found.choices if path not in found.taken]:
        table.remarks.append(
            f"The JSON's tickets are read from {', '.join(table.lists) or 'its top level'}, "
            f"and not from {', '.join(others[:5])}."
        )
        if table.lists:
            table.worksheet, table.worksheets = table.lists[0], found.choices[:100]
    return table


def table_of_records(file: str, records: list[Record], size: int) -> FileTable:
    """`size` is that of their source, which the table may not dwarf."""
    keys = list(dict.fromkeys(key for record in records for key in record))
    most_cells = min(100 * size, FEW_VALUES + 5 * size)
    if len(keys) > limits.IMPORT_COLUMNS or len(keys) * len(records) > most_cells:
        raise InputError("its records have too few fields in common to be an export")
    # A null author leaves a bare key beside author.login.
    parents = {key.partition(".")[0] for key in keys if "." in key}
    keys = [key for key in keys if key not in parents or any(each.get(key) for each in records)]
    columns = [Column.of([_cell(record.get(key)) for record in records]) for key in keys]
    return FileTable(file, distinct(map(printable, keys)), columns, np.arange(1, len(records) + 1))


def _rows(documents: list[Any]) -> list[list[Any]] | None:
    """The header and the rows, where they are lists as in CSV."""
    match documents:
        case [{"columns": [str(), *_] as header, "data": list(rows)}]:
            rows = [header, *rows]
        case [{"values": [[str(), *_], *_] as rows}] | [[[str(), *_], *_] as rows]:
            pass
        case [dict(columns)] if len(columns) > 1:
            return _rows_of_columns(columns)
        case _:
            return None
    return [row if isinstance(row, list) else [row] for row in rows]


def _rows_of_columns(columns: dict[Any, Any]) -> list[list[Any]] | None:
    """pandas saves a frame as each column's cells by their index, unless it is told otherwise."""
    header, first = list(map(str, columns)), next(iter(columns.values()))
    if not all(isinstance(each, dict) and each.keys() == first.keys() for each in columns.values()):
        return None
    index = list(map(str, first))
    if not all(map(str.isdigit, index)) and known_headers(header) <= known_headers(index):
        return None
    rows = [header, *([each[key] for each in columns.values()] for key in first)]
    if all(map(str.isdigit, index)):
        return rows
    return [[name, *row] for name, row in zip(["ID", *index], rows, strict=True)]


def _documents(text: str) -> list[Any]:
    """Several, where pages were saved one after another or there is a record on each line."""
    try:
        return [msgspec.json.decode(text)]
    except (msgspec.DecodeError, UnicodeError):
        pass
    documents, at, decoder = [], 0, json.JSONDecoder(strict=False)
    while (gap := _BETWEEN_DOCUMENTS.match(text, at)) and gap.end() < len(text):
        try:
            document, at = decoder.raw_decode(text, gap.end())
        except json.JSONDecodeError as error:
            is_cut = error.pos >= len(text.rstrip()) or error.msg.startswith("Unterminated")
            problem = "cut short" if is_cut else "not valid"
            raise InputError(
                f"its JSON is {problem} at line {error.lineno}, column {error.colno} "
                f"({error.msg.lower()}); export it again"
            ) from None
        except ValueError:
            raise InputError("its JSON holds a number too long to read") from None
        documents.append(document)
        if len(documents) > FEW_VALUES + at // 8:
            raise InputError(NO_RECORDS)
    return documents


def _refuse_others(document: Any) -> None:
    if not isinstance(document, dict):
        return
    if "header" in document and "events" in document:
        raise InputError("this is already a log; `flatout stats` reads it as it is")
    if error := document.get("errorMessages"):
        raise InputError(f"it holds an error from Jira, {quoted(error)}; export it again")
    error = document.get("errors") or ("documentation_url" in document and document.get("message"))
    if error and not document.get("data"):
        raise InputError(f"it holds an error from GitHub, {quoted(error)}; export it again")


def _flat(record: Record) -> Record:
    flat = {}
    for key, value in record.items():
        if not isinstance(value, dict):
            flat[str(key)] = value
        elif key == "fields":  # Jira's REST shape, where a type or a status is an object
            flat |= {k: v.get("name") if isinstance(v, dict) else v for k, v in value.items()}
            match value:
                case {"status": {"statusCategory": dict(category)}}:
                    flat["statusCategory"] = category.get("key") or category.get("name")
        else:
            flat |= {f"{key}.{k}": v for k, v in value.items() if not isinstance(v, dict)}
    return flat


def _cell(value: Any) -> str:
    if isinstance(value, Enum):
        value = value.value
    if isinstance(value, str):
        return value.replace(APART, " ")
    if isinstance(value, np.ndarray):
        value = value.tolist()
    if isinstance(value, bool | list | dict):
        return json.dumps(value, default=str, skipkeys=True)
    text = value.isoformat() if isinstance(value, date) else str(value)
    return "" if value is None or text in _NO_VALUES else text.replace(APART, " ")
