"""A table from JSON: a list of records, however it is wrapped, or a list of rows."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from flatout import limits
from flatout.errors import InputError, quoted
from flatout.history.importing.files.grid import known_headers, table_from
from flatout.history.importing.files.json_lists import Walk
from flatout.history.importing.files.json_stream import BETWEEN_DOCUMENTS, Stream
from flatout.history.importing.files.records import cell_of, table_of
from flatout.history.importing.table import FileTable, printable

_MOST_BESIDE = 5
_OF_LINEAR = re.compile(r"RATELIMITED|AUTHENTICATION_ERROR|userPresentableMessage|linear\.app")


def is_json(start: str) -> bool:
    return re.match(BETWEEN_DOCUMENTS + r'(\{\s*("|\}|$)|\[\s*([\[\]{]|$))', start) is not None


def json_table(file: str, pieces: Iterator[str], chosen: str | None) -> FileTable:
    walk = Walk()
    stream = Stream(pieces, walk.take)
    try:
        return _table(file, walk, stream.documents(), chosen, lambda: stream.size)
    except RecursionError:
        raise InputError("its JSON is nested too deeply to be an export") from None


def document_table(file: str, document: Any, chosen: str | None) -> FileTable:
    return _table(file, Walk(), [(document, False)], chosen, lambda: limits.IMPORT_BYTES)


def _table(
    file: str,
    walk: Walk,
    documents: Iterable[tuple[Any, bool]],
    chosen: str | None,
    size: Callable[[], int],
) -> FileTable:
    error, is_fetched = "", False
    for document, is_one_of_several in documents:
        error = _error_in(document) or error  # a later page may be where the rate limit struck
        is_fetched |= isinstance(document, dict) and "flatout_fetch" in document
        if not is_one_of_several and (rows := _rows(document)):
            return table_from(file, enumerate(([*map(cell_of, row)] for row in rows), 1))
        walk.visit(document, "", is_listed=is_one_of_several)
    taken, dated = walk.chosen(chosen)
    if not taken:
        reason = f" ({error})" if error else ""
        raise InputError(f"it lists nothing{reason}; export it again, with finished tickets too")
    table = table_of(file, [walk.lists[path] for path in taken], size())
    table.lists, table.error = [printable(path) for path in taken if path], error
    table.has_every_state = is_fetched
    table.has_more = walk.has_more or walk.total > len(table.rows)
    for path in [each for each in dated if each not in taken][:_MOST_BESIDE]:
        table.unread_lists.append(name := printable(path))
        table.beside.append(table_of(f"{file}, {name}", [walk.lists[path]], size()))
        table.beside[-1].lists = [name]
    if table.beside and table.lists:
        table.worksheet, table.worksheets = table.lists[0], dated[:100]
    return table


def _rows(document: Any) -> list[list[Any]] | None:
    """The header and the rows, where they are lists as in CSV."""
    match document:
        case {"columns": [str(), *_] as header, "data": list(rows)}:
            rows = [header, *rows]
        case {"values": [[str(), *_], *_] as rows} | ([[str(), *_], *_] as rows):
            pass
        case dict(columns) if len(columns) > 1:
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


def _error_in(document: Any) -> str:
    """What a service said beside its data. Raises if it gave none."""
    if not isinstance(document, dict):
        return ""
    if "header" in document and "events" in document:
        raise InputError("this is already a log; `flatout stats` reads it as it is")
    if "flatout_fetch" in document:
        if document["flatout_fetch"] != 1:
            raise InputError("a newer Flatout fetched it; upgrade, or fetch it again")
        return printable(str(document.get("partial") or ""))[:300]
    error = document.get("errorMessages") or document.get("errors")
    error = error or ("documentation_url" in document and document.get("message"))
    if not error and document.keys() <= {"message", "error", "error_description"}:  # as GitLab's
        error = list(document.values())
    if not error:
        return ""
    first = error[0] if isinstance(error, list) else error
    said = quoted(first.get("message", first) if isinstance(first, dict) else first)
    if not document.get("data"):
        raise InputError(f"it holds an error from {_service(document)}, {said}; export it again")
    return f"{_service(document)} also said {said}. Export it again, asking for fewer at a time."


def _service(document: dict[str, Any]) -> str:
    errors = str(document.get("errors"))[:2000]
    if "errorMessages" in document:
        return "Jira"
    if _OF_LINEAR.search(errors):
        return "Linear"
    is_githubs = "documentation_url" in document or re.search("'type': '[A-Z_]+'", errors)
    return "GitHub" if is_githubs else "its service"
