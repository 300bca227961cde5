"""A table from data in memory. Each library is known by its methods, so none is imported."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from flatout.errors import InputError
from flatout.history.importing.files.json_records import document_table
from flatout.history.importing.table import FileTable
from flatout.spec.reader import located


def memory_table(data: Any, worksheet: str | None) -> FileTable:
    name = f"the {type(data).__name__}"
    with located(name):
        return document_table(name, _records(data), worksheet)


def _records(data: Any) -> Any:
    kind = type(data)  # a frame answers to the names of its columns too
    for method in ("get_log", "to_dicts", "to_pylist"):  # vidigi, polars and Arrow
        if hasattr(kind, method):
            return _records(getattr(data, method)())
    for method in ("to_dataframe", "collect"):  # vidigi's trials, and a lazy frame
        if hasattr(kind, method):
            return _records(getattr(data, method)())
    if hasattr(kind, "itertuples"):  # pandas, whose index may be the tickets' names
        if any(name is not None and name not in data.columns for name in data.index.names):
            data = data.reset_index()
        return data.to_dict("records")
    if isinstance(data, Mapping):
        columns = list(data.values())
        if len(columns) > 1 and all(_is_column(each, columns[0]) for each in columns):
            return [dict(zip(data, row, strict=True)) for row in zip(*columns, strict=True)]
        return dict(data)
    if isinstance(data, Iterable) and not isinstance(data, bytes | bytearray):
        records = [each._asdict() if hasattr(each, "_asdict") else each for each in data]
        if all(isinstance(each, Mapping | list) for each in records):
            return [dict(each) if isinstance(each, Mapping) else each for each in records]
    raise InputError(
        "it cannot be imported; give paths one by one, a name and its bytes, a data frame, "
        "a list of dicts or a vidigi logger"
    )


def _is_column(cells: Any, first: Any) -> bool:
    is_flat = isinstance(cells, list | np.ndarray) and not any(
        isinstance(cell, dict) for cell in cells
    )
    return is_flat and len(cells) == len(first)
