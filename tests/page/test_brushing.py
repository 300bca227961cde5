"""A brush on a chart of `log.table` gives the rows under it."""

from datetime import datetime

import altair as alt
import marimo as mo
import pandas as pd
import pytest

import flatout
from flatout_view.editor.brushing import give_rows_when_brushed, selected

ROWS = [
    {"hours": 1.0, "station": "code", "time": "2026-03-02T09:00:00+01:00"},
    {"hours": 2.0, "station": "ci", "time": "2026-03-03T09:00:00+01:00"},
    {"hours": 3.0, "station": "code", "time": "2026-03-04T09:00:00+01:00"},
    {"hours": None, "station": "review", "time": None},
]
SECOND_DAY_MS = datetime.fromisoformat("2026-03-03T08:00:00+00:00").timestamp() * 1000


@pytest.mark.parametrize(
    ("signal", "expected"),
    [
        ({}, []),
        ({"hours": [1.5, 3]}, [1, 2]),
        ({"hours": [3, 1.5], "station": ["code", "review"]}, [2]),
        ({"time": [SECOND_DAY_MS - 1, SECOND_DAY_MS + 1]}, [1]),
        ({"time": [SECOND_DAY_MS], "vlPoint": {"or": [{"time": SECOND_DAY_MS}]}}, [1]),
        ({"hours": [1, 3], "vlPoint": {"or": [{"hours": 1}, {"hours": 3}]}}, [0, 2]),
        ({"hours": [[1, 3]], "vlPoint": {"or": [{"hours": [1, 3]}]}}, [0, 1]),
        ({"_vgsid_": [1, 4], "vlPoint": [""]}, [0, 3]),
        ({"station": ["ci"], "vlPoint": {"or": [{"station": "ci"}]}}, [1]),
    ],
)
def test_each_kind_of_selection_gives_its_rows(signal, expected):
    zoomed = {"pan_zoom": {"hours": [0, 1]}}
    assert selected(ROWS, {"select": signal} | zoomed) == [ROWS[at] for at in expected]


def test_a_selection_of_what_the_chart_works_out_is_refused():
    with pytest.raises(ValueError, match="'__count', which the chart works out"):
        selected(ROWS, {"select": {"__count": [1, 2]}})


def test_a_brushed_table_gives_the_rows_that_its_data_frame_gives():
    give_rows_when_brushed()
    table, brush = flatout.run().table("deploys"), {"select_interval": {"time_hours": [24, 48]}}
    of_rows, of_frame = (
        mo.ui.altair_chart(alt.Chart(data).mark_tick().encode(x="time_hours:Q"))
        for data in (table, table.to_frame())
    )
    assert of_rows.value == []
    for chart in (of_rows, of_frame):
        chart._update(brush)
    assert 0 < len(of_rows.value) < len(table.rows())
    assert pd.DataFrame(of_rows.value).equals(of_frame.value.reset_index(drop=True))
    assert of_rows.apply_selection(table) == of_rows.value
