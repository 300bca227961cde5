"""A table from rows of cells as people lay them out: under a title, with gaps and repeats."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice

import numpy as np

from flatout import limits
from flatout.errors import InputError
from flatout.history.importing.roles import KNOWN_HEADERS, plain
from flatout.history.importing.table import (
    APART,
    BLOCK_ROWS,
    Column,
    FileTable,
    Integers,
    distinct,
    printable,
)
from flatout.spec.date_spellings import spelling_of

Row = tuple[int, list[str]]
"""Its number, and its cells."""

TOP_ROWS = 60
TOO_WIDE = f"it is over the limit of {limits.IMPORT_COLUMNS:,} columns"
_VALUE = re.compile(r"\W*(\d[\d\W]*|.*\d[-/.:]\w+[-/.:]\d.*)?", re.DOTALL)
_BATCH_ROWS = 128  # so few that they are gone before the garbage collector looks
_MOST_PADDING = 50_000_000


def filled(rows: Iterable[Row]) -> Iterator[Row]:
    return (row for row in rows if "".join(row[1]).strip())


def known_headers(cells: list[str]) -> int:
    return len(KNOWN_HEADERS.intersection(plain(cell[:100]) for cell in cells))


def header_among(top: list[Row]) -> Row:
    """The first of the rows with no date, the most names and the fewest numbers."""

    def likeness(row: Row) -> tuple[bool, int]:
        cells = [cell for cell in row[1] if cell.strip()]
        names = sum(not _VALUE.fullmatch(cell[:100]) for cell in cells)
        has_date = any(spelling_of(re.sub("[1-9]", "0", cell[:100].lower())) for cell in cells)
        return len(cells) > 1 and not has_date, 2 * names - len(cells) + 2 * known_headers(cells)

    return max(top, key=likeness)


def table_from(file: str, rows: Iterator[Row]) -> FileTable:
    rows = filled(rows)
    top = list(islice(rows, TOP_ROWS))
    if not top:
        raise InputError("the file is empty")
    at, header = header_among(top)
    if len(header) > limits.IMPORT_COLUMNS:
        raise InputError(TOO_WIDE)
    table = FileTable(file, [], [Column() for _ in header], np.zeros(0, np.int64))
    if titles := [number for number, _ in top if number < at]:
        table.ignored["it is above the header"] = titles
    records = _records(table, at, header, chain((row for row in top if row[0] > at), rows))
    numbers = []
    while block := _block(records):
        numbers.append(block[0])
        for column, cells in zip(table.columns, block[1], strict=True):
            column.blocks.append(cells)
    if not numbers:
        raise InputError(f"it has no rows under its header, which seems to be row {at}")
    table.rows = np.concatenate(numbers)
    named = [
        (printable(name).strip(" '\"#") or f"column {position}", column)
        for position, (name, column) in enumerate(zip(header, table.columns, strict=True), 1)
        if name.strip() or any(block.strip(APART + " ") for block in column.blocks)
    ]
    table.headers = distinct(name for name, _ in named)
    table.columns = [column for _, column in named]
    return table


def _block(records: Iterator[Row]) -> tuple[Integers, list[str]] | None:
    """The next rows' numbers, and their joined cells in each column."""
    numbers: list[int] = []
    batches = []
    while len(numbers) < BLOCK_ROWS and (batch := list(islice(records, _BATCH_ROWS))):
        batch_numbers, cells = zip(*batch, strict=True)
        numbers += batch_numbers
        batches.append(list(map(APART.join, zip(*cells, strict=True))))
    if not numbers:
        return None
    return np.array(numbers, np.int64), list(map(APART.join, zip(*batches, strict=True)))


def _records(table: FileTable, last: int, header: list[str], rows: Iterator[Row]) -> Iterator[Row]:
    """Each as wide as the header, which is row `last`. A gap in the numbers is empty rows."""
    width, padding, join = len(header), 0, "".join
    repeat = join(header).strip()
    for row in rows:
        number, cells = row
        if number > last + 1:
            table.ignored.setdefault("it is empty", []).extend(range(last + 1, number))
        last = number
        if join(cells).strip() == repeat:
            table.ignored.setdefault("it repeats the header", []).append(number)
        elif len(cells) == width:
            yield row
        else:
            if join(cells[width:]).strip():
                reason = "it has more cells than the header, perhaps from a separator in a text"
                table.broken.setdefault(reason, []).append(number)
            elif join(header[len(cells) :]).strip():
                table.short.append(number)
            padding += max(width - len(cells), 0)
            if padding > _MOST_PADDING:
                raise InputError("most of its rows are far shorter than its header")
            yield number, cells[:width] + [""] * (width - len(cells))
