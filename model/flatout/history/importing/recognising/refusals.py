"""What to say of a table that lacks a column which its format needs."""

import re
from itertools import islice

from flatout.errors import quoted
from flatout.history.importing.dates.stamps import UNREADABLE, stamps_of
from flatout.history.importing.questions import MissingFieldsError
from flatout.history.importing.recognising.mapping import Draft
from flatout.history.importing.table import Column, FileTable

_YEAR = re.compile(r"(?<!\d)20\d\d(?!\d)")


def _date_like(table: FileTable) -> str | None:
    """A cell with a year and another number, in a spelling that is not known."""
    cells = [cell for column in table.columns[1:100] for cell in islice(column, 5)]
    dated = [c for c in cells if len(c) < 60 and _YEAR.search(c) and len(re.findall(r"\d+", c)) > 1]
    states = stamps_of(Column.of(dated)).state
    return dated[0] if dated and (states == UNREADABLE).all() else None


def missing_fields(draft: Draft) -> MissingFieldsError:
    survey, layout, missing = draft.survey, draft.layout, draft.missing()

    def described(name: str) -> str:
        role = layout.roles[name]
        return f"{role.headers.partition(' ')[0] or name} ({role.meaning})"

    table, tool = survey.table, survey.tool
    untied = layout.title.removeprefix("Jira ")  # any tracker's issues have that format
    command = None if tool else layout.command
    found = ", ".join(header[:40] for header in table.headers[:20])
    more = ", …" if len(table.headers) > 20 else ""
    message = (
        f"{table.file}: read as {f'an export from {tool.name}' if tool else untied}, "
        f"it lacks {' and '.join(map(described, missing))}. It has {found or 'no fields'}{more}. "
        + "If these are issues, choose the format jira. " * (missing == ["merged"] and not tool)
        + f"Choose the columns for {' and '.join(missing)}, or {(tool or layout).advice}"
        + (f"\n  {command}" if command else "")
    )
    if draft.doubted:
        message = (
            f"{table.file}: it lacks a header such as Done, and its dates do not show which column "
            f"says when a ticket was done. Choose the column for done: {' or '.join(draft.doubted)}"
        )
    elif "stages" in missing and not survey.dated and (cell := _date_like(table)):
        message = (
            f"{table.file}: its dates cannot be read, such as {quoted(cell)}; "
            "format them as 2025-03-31 14:30 and save it again"
        )
    if table.encoding and not table.encoding.startswith("utf"):
        first, newline, rest = message.partition("\n")
        message = (
            f"{first}. It was read as {table.encoding}: if it looks garbled, choose the encoding"
        )
        message += newline + rest
    return MissingFieldsError(
        message,
        file=table.file,
        format=layout.name,
        headers=table.headers,
        columns=draft.filled(),
        roles=layout.meanings,
        missing=missing,
        command=command,
        candidates=draft.doubted,
    )
