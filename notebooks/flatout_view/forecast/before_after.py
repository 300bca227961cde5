"""Did it help? The weeks to drag the marker over, and the comparison of its two sides."""

import numpy as np

from flatout import Log
from flatout.history.periods import Split
from flatout.log.calendar import Calendar
from flatout.log.metric_table import UNDEFINED
from flatout.spec.durations import WEEK
from flatout_view.forecast.fan import notes_html
from flatout_view.forecast.time_axis import time_axis
from flatout_view.report.markup import actions, card, paragraph, table
from flatout_view.report.plot import Spot, line, plot, stretched
from flatout_view.report.scales import Scale, Ticks

_LANE = 44
"""In percent of the chart's height."""


def weeks_html(log: Log) -> str:
    """The view lays the marker over the chart, whose axis runs from 0 to the log's end."""
    tickets, end_us = log.tickets, log.header.horizon_us
    edges_us = np.arange(0, end_us + 1, WEEK, dtype=np.int64)
    deploys = np.diff(np.searchsorted(np.sort(tickets.left_us[tickets.deployed]), edges_us))
    under_way = np.searchsorted(np.sort(tickets.admitted_us), edges_us)
    under_way -= np.searchsorted(np.sort(tickets.left_us), edges_us)
    x, x_axis = time_axis(Calendar.of(log.header), 0, end_us)
    # Each has a lane and a scale, since years of open tickets would flatten a week's deploys.
    below, below_ticks = _lane(int(deploys.max(initial=0)), 0)
    above, above_ticks = _lane(int(under_way.max()), 100 - _LANE)
    steps: list[Spot | None] = [
        (x.at(t_us), below.at(count))
        for at, count in enumerate(deploys)
        for t_us in edges_us[at : at + 2].tolist()
    ]
    wip: list[Spot | None] = [
        (x.at(t_us), above.at(count))
        for t_us, count in zip(edges_us.tolist(), under_way, strict=True)
    ]
    marks = stretched(line(wip, "f-usual") + line(steps, "a-curve"))
    description = "Deploys and work in progress, week by week"
    chart = plot(marks, description, x_axis, ("Tickets", below_ticks + above_ticks))
    legend = {
        "f-key f-usual": "Work in progress, above",
        "f-key a-accent": "Deployed in the week, below",
    }
    return card("Week by week", "Drag the marker to the day of the change.", chart, legend)


def _lane(most: int, bottom: float) -> tuple[Scale, Ticks]:
    """A scale on which 0 is at `bottom`, and `most` is within a lane's height of it."""
    own = Scale.over([0, 1, most])
    whole = own.high * 100 / _LANE
    ticks = own.ticks(whole=True)
    return Scale(-whole * bottom / 100, whole * (100 - bottom) / 100), [
        (bottom + at * _LANE / 100, text) for at, text in ticks[:: 1 + (len(ticks) > 3)]
    ]


def split_html(found: Split, *, has_buttons: bool = False) -> str:
    cells = [
        [name + f": {mark}" * bool(mark), *figures, low if low == UNDEFINED else f"{low} to {high}"]
        for name, *figures, low, high, mark in found.cells()[1:]
    ]
    heads = ("Measure", "Before", "After", "Difference", "95% interval")
    calendar = Calendar.of(found.after.log.header)
    offers = [
        f'<button type="button" data-split="{calendar.text(each.at_us)[:10]}">'
        f"Compare at {calendar.words(each.at_us)}</button>"
        for each in (found.pace_changes if has_buttons else ())
    ]
    return (
        paragraph(found.verdict, "verdict")
        + f'<div class="f-split">{table("Before and after", heads, cells)}</div>'
        + (paragraph(found.pace_verdict, "text") + actions(*offers)) * bool(found.pace_changes)
        + notes_html(found.notes, "How it is measured")
    )
