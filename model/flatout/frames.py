"""Results as data frames, and as a notebook shows them."""

import importlib
import sys
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from html import escape
from typing import Any

from flatout.errors import InputError

Row = dict[str, Any]

_MOST_ROWS_SHOWN = 40
_LONGEST_CELL = 80


class Tabular(ABC):
    """A result that has a sentence and a table."""

    @abstractmethod
    def rows(self) -> list[Row]:
        """The table, as plain values."""

    def to_frame(self) -> Any:
        """`rows()` as a pandas DataFrame. Polars takes `rows()` as it is."""
        return data_frame(self.rows())

    @property
    def _caption(self) -> str:
        return str(getattr(self, "verdict", ""))

    def _repr_html_(self) -> str:
        return table_html(self._caption, self.rows())


def data_frame(rows: Iterable[object], columns: Sequence[str] | None = None) -> Any:
    try:
        # By name, because it is no dependency.
        pandas = importlib.import_module("pandas")
    except ModuleNotFoundError:
        if sys.platform == "emscripten":
            raise  # the editor then offers to load it
        raise InputError("a data frame needs pandas; run: pip install pandas") from None
    return pandas.DataFrame(rows, columns=columns)


def table_html(caption: str, rows: Sequence[Row]) -> str:
    columns, shown = _columns(rows), rows[:_MOST_ROWS_SHOWN]
    head = "".join(f'<th style="padding:0 .6em">{escape(column)}</th>' for column in columns)
    body = "".join(f"<tr>{''.join(_cell(row.get(key)) for key in columns)}</tr>" for row in shown)
    more = f"<p>…and {len(rows) - len(shown):,} more rows.</p>" if len(rows) > len(shown) else ""
    # Jupyter would otherwise typeset whatever lies between two dollar signs in a name.
    return (
        f'<div class="tex2jax_ignore mathjax_ignore"><p><strong>{escape(caption)}</strong></p>'
        f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>{more}</div>"
    )


def _columns(rows: Sequence[Row]) -> list[str]:
    return list(dict.fromkeys(key for row in rows for key in row))


def _cell(value: object) -> str:
    if isinstance(value, bool):
        value = "yes" if value else "no"
    if isinstance(value, int | float):
        text = f"{value:,}" if isinstance(value, int) else f"{value:,.2f}"
        return f'<td style="text-align:right;padding:0 .6em">{text}</td>'
    text = "" if value is None else str(value)
    text = text if len(text) <= _LONGEST_CELL else f"{text[:_LONGEST_CELL]}…"
    return f'<td style="text-align:left;padding:0 .6em">{escape(text)}</td>'
