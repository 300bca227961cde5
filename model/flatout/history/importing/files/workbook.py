"""A table from an Excel workbook."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from datetime import date
from itertools import islice
from typing import Any

from flatout import limits
from flatout.errors import InputError, quoted, suggestion
from flatout.history.importing.files.grid import TOP_ROWS, Row, filled, known_headers, table_from
from flatout.history.importing.files.unpacking import Allowance
from flatout.history.importing.questions import library
from flatout.history.importing.table import FileTable

WORKBOOK = "xl/workbook.xml"
_MOST_ROWS = 2**20
_MOST_ELEMENTS_HELD = 2**20
_DECLARATIONS = ["<!DOCTYPE".encode(code) for code in ("utf-8", "utf-16-le")]
_ZEROS = re.compile("0{2,30}")


def workbook_table(
    file: str, content: bytes, allowance: Allowance, worksheet: str | None
) -> FileTable:
    """Raises ValueError if it is damaged."""
    _check_parts(content)
    openpyxl = library("openpyxl")
    try:
        with warnings.catch_warnings(action="ignore"):  # of styles and the like, which go unread
            book = openpyxl.load_workbook(
                io.BytesIO(content), read_only=True, data_only=True, keep_links=False
            )
            return _table(
                file, {each.title: each for each in book.worksheets}, allowance, worksheet
            )
    except (InputError, MemoryError):
        raise
    except Exception as error:  # openpyxl has no error of its own for damage
        raise ValueError(file) from error


def _table(
    file: str, sheets: dict[str, Any], allowance: Allowance, chosen: str | None
) -> FileTable:
    def promise(name: str) -> tuple[bool, bool, int]:
        """Prefers a sheet of tickets to a cover or a summary."""
        top = list(islice(filled(_rows(sheets[name], allowance)), TOP_ROWS))
        known = max((known_headers(cells) for _, cells in top), default=0)
        return sheets[name].sheet_state == "visible", len(top) > 1, known

    if chosen is None:
        chosen = max(sheets, key=promise)
    elif chosen not in sheets:
        raise InputError(f"there is no worksheet {quoted(chosen)}; {suggestion(chosen, sheets)}")
    table = table_from(file, _rows(sheets[chosen], allowance))
    table.worksheet, table.worksheets = chosen, list(sheets)
    return table


def _rows(sheet: Any, allowance: Allowance) -> Iterator[Row]:
    sheet.reset_dimensions()  # many tools state them wrongly
    size, whole = 0, Allowance(allowance.limit)
    for number, row in enumerate(sheet.iter_rows(), 1):
        if number > _MOST_ROWS or len(row) > limits.IMPORT_COLUMNS:
            raise ValueError(number)
        cells = list(map(_text, row))
        # One shared text can fill a million cells, so the cells count as unpacked bytes too.
        size += len(cells) + sum(map(len, cells))
        whole.check(size)
        yield number, cells


def _text(cell: Any) -> str:
    match value := cell.value:
        case None:
            return ""
        case bool():
            return str(value).lower()
        case date():
            return value.isoformat()
        case int() | float():
            zeros = cell.number_format
            return str(value).removesuffix(".0").zfill(len(zeros) if _ZEROS.fullmatch(zeros) else 0)
    return str(value).replace("_x000D_", "")


def _check_parts(content: bytes) -> None:
    """Refuses XML that would swell in memory: entities, and elements that no row's end frees."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        for name in archive.namelist():
            if name.startswith(("xl/media/", "xl/pivotCache/", "xl/calcChain")):  # never read
                continue
            tail, held = b"", 0
            with archive.open(name) as source:
                while chunk := source.read(1 << 16):
                    held += chunk.count(b"<") - chunk.count(b"</")
                    if b"row>" in chunk or b"si>" in chunk:
                        held = 0
                    if held > _MOST_ELEMENTS_HELD or any(d in tail + chunk for d in _DECLARATIONS):
                        raise ValueError(name)
                    tail = chunk[-20:]
