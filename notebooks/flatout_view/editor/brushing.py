"""The rows under a brush, for a chart of `log.table`. marimo filters only data frames."""

from collections.abc import Callable, Mapping
from datetime import datetime
from functools import cache
from typing import Any

Row = Mapping[str, Any]
Selection = Mapping[str, Mapping[str, Any]]
"""Vega's signals by name: for each field a range or some values, or else the points clicked."""

_POINTS, _ROW_NUMBER = "vlPoint", "_vgsid_"


@cache
def give_rows_when_brushed() -> None:
    from marimo._plugins.ui._impl.altair_chart import altair_chart

    chart: Any = altair_chart
    of_a_frame, applied_to_a_frame = chart._convert_value, chart.apply_selection

    def value(self: Any, selection: Selection) -> Any:
        if not _is_rows(self.dataframe):
            return of_a_frame(self, selection)
        self._chart_selection = selection
        return apply_selection(self, self.dataframe)

    def apply_selection(self: Any, table: Any) -> Any:
        if not _is_rows(table):
            return applied_to_a_frame(self, table)
        return selected(table["values"], self.selections)

    chart._convert_value, chart.apply_selection = value, apply_selection


def _is_rows(data: object) -> bool:
    return isinstance(data, dict) and isinstance(data.get("values"), list)


def selected(rows: list[Row], selection: Selection) -> list[Row]:
    """None while nothing is selected, as for a data frame."""
    signals = [each for name, each in selection.items() if each and not name.startswith("pan_zoom")]
    if not rows or not signals:
        return []
    tests = [_test_of(signal) for signal in signals]
    # Vega counts rows from 1.
    numbered = ({**row, _ROW_NUMBER: number} for number, row in enumerate(rows, 1))
    return [row for row, seen in zip(rows, numbered, strict=True) if all(f(seen) for f in tests)]


def _test_of(signal: Mapping[str, Any]) -> Callable[[Row], bool]:
    fields = {field: values for field, values in signal.items() if field != _POINTS}
    points = signal[_POINTS].get("or") if isinstance(signal.get(_POINTS), dict) else None
    if points and _ROW_NUMBER not in fields:
        return lambda row: any(
            all(_is_at(_cell(row, field), at) for field, at in point.items()) for point in points
        )
    is_brush = _POINTS not in signal
    return lambda row: all(
        _is_within(_cell(row, field), values, is_brush) for field, values in fields.items()
    )


def _cell(row: Row, field: str) -> Any:
    if field not in row:
        raise ValueError(
            f"the chart's selection is of {field!r}, which the chart works out itself; "
            "brush a chart of the table's own columns"
        )
    return row[field]


def _is_at(cell: Any, at: Any) -> bool:
    if isinstance(at, list):  # a histogram's bar
        return cell is not None and bool(at[0] <= _number(cell) < at[1])
    return bool(cell == at or (_is_number(at) and cell is not None and _number(cell) == at))


def _is_within(cell: Any, values: list[Any], is_brush: bool) -> bool:
    if is_brush and len(values) == 2 and all(map(_is_number, values)):
        return cell is not None and bool(min(values) <= _number(cell) <= max(values))
    return any(_is_at(cell, at) for at in values)


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _number(cell: Any) -> Any:
    """A table holds a date as text, and Vega gives it in whole milliseconds."""
    if not isinstance(cell, str):
        return cell
    return int(datetime.fromisoformat(cell).timestamp() * 1000)
