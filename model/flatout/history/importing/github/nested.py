"""The records that a cell lists, such as a pull request's reviews."""

import ast
import json
from contextlib import suppress
from typing import Any

from flatout.history.importing.table import BLANKS

_LONGEST_LITERAL = 1_000_000


def records_in(cell: str) -> list[dict[str, Any]]:
    """From JSON, or from the Python literal that pandas writes in its place.

    What cannot be read is one empty record.
    """
    if cell == "[]" or cell.strip().lower() in BLANKS:
        return []
    with suppress(ValueError, RecursionError):
        return _unwrapped(json.loads(cell))
    failures = (ValueError, SyntaxError, TypeError, RecursionError, MemoryError)
    if cell.startswith("[{'") and len(cell) < _LONGEST_LITERAL:
        with suppress(*failures):
            return _unwrapped(ast.literal_eval(cell))
    return [{}]


def _unwrapped(value: Any) -> list[dict[str, Any]]:
    match value:
        case list():
            return [record for each in value for record in _unwrapped(each)]
        case {"nodes": inner} | {"edges": inner} | {"node": inner}:
            return _unwrapped(inner)
    return [value if isinstance(value, dict) else {}]
