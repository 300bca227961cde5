"""A table from CSV, with any separator."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import chain, islice

from flatout import limits
from flatout.errors import InputError
from flatout.history.importing.files.grid import (
    TOO_WIDE,
    TOP_ROWS,
    Row,
    filled,
    header_among,
    known_headers,
    table_from,
)
from flatout.history.importing.table import FileTable

_SEPARATORS = ",;\t|"
_RARE_SEPARATORS = " :~^\x1f"
_SAMPLE_CHARACTERS = 300_000
_PIECE_CHARACTERS = 50_000
_FEW_LINES = 1_100_000  # a spreadsheet may save all its empty rows
_MOST_LINES_IN_A_ROW = 2000
_MOST_SEPARATORS_IN_A_LINE = 5_000_000  # far over the limit, since a quoted text may hold many
_LINE_END = re.compile(r"\r\n?|\n")


def delimited_table(file: str, text: str) -> FileTable:
    lines = max(text.count("\n"), text.count("\r"))
    if lines > limits.IMPORT_LINES:
        raise InputError(
            f"it is over the limit of {limits.IMPORT_LINES:,} lines; export a shorter period"
        )
    # A line costs far more than its text, and no ticket fits in eight characters.
    if lines > _FEW_LINES + len(text) // 8:
        raise InputError(f"its {lines:,} lines are nearly all empty or too short to be an export's")
    usual_limit = csv.field_size_limit(2**31 - 1)
    try:
        separator = _separator(text[:_SAMPLE_CHARACTERS])
        try:
            return table_from(file, _rows(text, separator, strict=True))
        except csv.Error:
            return table_from(file, _rows_despite_quotes(text, separator))
    finally:
        csv.field_size_limit(usual_limit)


def _lines(text: str, separator: str) -> Iterator[str]:
    def pieces() -> Iterator[io.StringIO]:  # one for it all would take four bytes a character
        start = 0
        while start < len(text):
            found = _LINE_END.search(text, start + _PIECE_CHARACTERS)
            end = found.end() if found else len(text)
            if text.count(separator, start, end) > _MOST_SEPARATORS_IN_A_LINE:
                raise InputError(TOO_WIDE)
            yield io.StringIO(text[start:end], newline="")
            start = end

    return chain.from_iterable(pieces())


def _rows(text: str, separator: str, *, strict: bool) -> Iterator[Row]:
    lines = _lines(text, separator)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    return enumerate(reader, 1)


def _separator(sample: str) -> str:
    if stated := re.match(r'(?i)"?sep=([^"\r\n])', sample):
        return stated[1]

    def fit(separator: str) -> tuple[bool, int, float, int, int]:
        top = list(islice(filled(_rows(sample, separator, strict=False)), TOP_ROWS))
        if not top:
            return False, 0, 0, 0, 0
        at, header = header_among(top)
        alike = [len(cells) == len(header) for number, cells in top if number >= at]
        return len(header) > 1, known_headers(header), sum(alike) / len(alike), len(header), -at

    best = max(_SEPARATORS, key=fit)
    rare = max(_RARE_SEPARATORS, key=fit) if not fit(best)[1] else best
    # Split at its spaces, a title below a header in another language may seem to be the header.
    is_below = fit(best)[0] and fit(rare)[-1] < fit(best)[-1]
    return rare if fit(rare)[1] and not is_below else best


def _rows_despite_quotes(text: str, separator: str) -> Iterator[Row]:
    """A quote that never closes would swallow the rows after it, so there it is only a sign."""
    lines = list(_lines(text, separator))
    at = number = wasted = 0
    while at < len(lines):
        following = map(lines.__getitem__, range(at, min(at + _MOST_LINES_IN_A_ROW, len(lines))))
        reader = csv.reader(following, delimiter=separator, skipinitialspace=True, strict=True)
        try:
            cells = next(reader)
            at += reader.line_num
        except csv.Error:
            line = lines[at].rstrip("\r\n")
            if line.count('"') % 2:
                line = line.replace('\\"', '""')
            if line.count('"') % 2:
                cells = [cell.strip('"') for cell in line.split(separator)]
            else:
                line = line.replace('\\"', '""')
                cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
            at, wasted = at + 1, wasted + reader.line_num
            if wasted > 10 * (len(lines) + _MOST_LINES_IN_A_ROW):
                raise InputError(f"its quotes do not pair up, as on line {at}") from None
        number += 1
        yield number, cells
