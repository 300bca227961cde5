"""A forecast as HTML: its sentence, the fan that continues the deploy curve, and its record."""

from collections.abc import Iterable, Sequence
from html import escape

import numpy as np
from numpy.typing import NDArray

from flatout import Log
from flatout.experiments.forecast.ask import span_words
from flatout.experiments.forecast.record import Record
from flatout.experiments.forecast.result import Forecast
from flatout.history.forecasting.from_history import end_of
from flatout.history.forecasting.outcome import deploys_of, what_came
from flatout.log.calendar import Calendar
from flatout_view.forecast.epics import burn_up_card, holding_card
from flatout_view.forecast.time_axis import time_axis
from flatout_view.report.markup import card, paragraph
from flatout_view.report.plot import Spot, area, dot, label, line, plot, stretched
from flatout_view.report.scales import Scale

_CURVE_STEPS = 200
_PAST_TO_FUTURE = 1.5

Counts = NDArray[np.int64]


def forecast_html(found: Forecast, log: Log | None = None, *, folds_notes: bool = True) -> str:
    """`log` is the history that it was made from, or a run of the model."""
    deploys_us = deploys_of(log) if log else np.zeros(0, np.int64)
    end_us = end_of(log) if log else found.ask.now_us
    came = what_came(found, log) if log else ""
    record = _record_card(found.record, found.ask.calendar) if found.record else ""
    said = paragraph(found.verdict, "verdict") + f'<p class="f-came">{escape(came)}</p>' * bool(
        came
    )
    notes = notes_html(found.notes, "What it assumes" * folds_notes)
    if not found.epic:
        cards = _fan_card(found, deploys_us, end_us) + record
        return f'{said}<div class="a-cards">{cards}</div>{notes}'
    cards = (
        burn_up_card(found, found.epic, log) + holding_card(found, found.epic, log) if log else ""
    )
    # The verdict itself says when this record is poor.
    remarks = [*filter(None, [found.record_verdict]), *found.notes]
    notes = notes_html(remarks, "Its record, and what it assumes" * folds_notes)
    return f'{said}<div class="a-cards">{cards}</div>{notes}'


def notes_html(notes: Sequence[str], fold: str) -> str:
    """`fold` is the text of the fold that hides them, if they are to have one."""
    items = "".join(f"<li>{escape(note)}</li>" for note in notes)
    listed = f'<ul class="f-notes">{items}</ul>' * bool(items)
    return (
        f"<details><summary>{escape(fold)}</summary>{listed}</details>"
        if fold and items
        else listed
    )


def _fan_card(found: Forecast, deploys_us: Counts, end_us: int) -> str:
    ask, until_us = found.ask, int(found.fan_us[-1])
    past_us = round(_PAST_TO_FUTURE * (until_us - ask.now_us)) if len(deploys_us) else 0
    since_us = max(ask.now_us - past_us, 0)

    def curve(first_us: int, last_us: int) -> tuple[Counts, Counts]:
        steps = _CURVE_STEPS if first_us < last_us and len(deploys_us) else 0
        times_us = np.linspace(first_us, last_us, steps).astype(np.int64)
        return times_us, np.searchsorted(deploys_us, times_us)

    so_far = int(np.searchsorted(deploys_us, ask.now_us))
    # With a share, the fan counts other tickets than the log does.
    past = curve(since_us, ask.now_us)
    came = curve(ask.now_us, min(until_us, end_us) if ask.share == 1 else 0)
    fan = found.fan + so_far
    x, x_axis = time_axis(ask.calendar, since_us, until_us)
    y = Scale.over([so_far, so_far + 1, int(fan.max()), *past[1][:1], *came[1][-1:]])

    def spots(times_us: Iterable[int], counts: Iterable[int]) -> list[Spot | None]:
        return [(x.at(t_us), y.at(count)) for t_us, count in zip(times_us, counts, strict=True)]

    lowest, low, middle, high, highest = (spots(found.fan_us, row) for row in fan)
    paths = area(lowest, highest) + area(low, high) + line(middle, "f-median")
    paths += line(low, "a-curve") + line(spots(*past), "f-past") + line(spots(*came), "f-later")
    marks = stretched(paths)
    if ask.now_us > since_us:
        marks += _rule(x.at(ask.now_us), 100)
    if (answer := found.answers[3 if ask.tickets else 1]) is not None:
        spot = x.at(found.by_us), y.at(so_far + (ask.tickets or answer))
        text = found.promises[1][1] + " more" * (not ask.tickets)
        marks += _rule(*spot)
        marks += dot(spot, "a-accent", text, None, False)
        marks += label((spot[0], 0), text, -8, "f-promise")
    legend = {
        "f-key f-past": "Deployed" * bool(len(past[0])),
        "f-key a-accent": "With 85% confidence",
        "f-key f-median": "50%",
        "a-key-band": "70% and 90% of outcomes",
        "f-key f-later": ("The run on screen" if found.setup else "What came") * bool(len(came[0])),
    }
    counted = "all tickets" if ask.share == 1 else "all tickets so far, and then only the share"
    chart = plot(marks, found.verdict, x_axis, ("Tickets deployed", y.ticks(whole=True)), "f-low")
    return card(
        "How many by when", f"Counts {counted}.", chart, {k: t for k, t in legend.items() if t}
    )


def _rule(x: float, height: float) -> str:
    return f'<line class="a-move" x1="{x}%" x2="{x}%" y1="{100 - height:.2f}%" y2="100%"/>'


def _record_card(record: Record, calendar: Calendar) -> str:
    cuts = record.cuts
    if len(cuts) < 2:
        return card("Its own record", record.verdict, "")
    x, x_axis = time_axis(calendar, cuts[0].at_us, cuts[-1].at_us)
    y = Scale.over([0, *(n for cut in cuts for n in (cut.promised, cut.usual, cut.actual))])
    marks = stretched(
        line([(x.at(cut.at_us), y.at(cut.usual)) for cut in cuts], "f-usual")
        + line([(x.at(cut.at_us), y.at(cut.promised)) for cut in cuts], "a-curve")
    )
    for cut in cuts:
        text = (
            f"From {calendar.words(cut.at_us)}: at least {cut.promised:,}, or {cut.usual:,} by "
            f"the usual method; {cut.actual:,} came"
        )
        kind = "a-good" if cut.actual >= cut.promised else "a-overloaded"
        marks += dot((x.at(cut.at_us), y.at(cut.actual)), kind, text, None, False)
    y_axis = f"Tickets done in the next {span_words(record.ahead_us)}", y.ticks(whole=True)
    legend = {
        "f-key a-accent": "Its 85% figure",
        "f-key f-usual": "The usual method's",
        "a-meets": "What came",
        "a-overloaded": "Fell short",
    }
    return card(
        "Its own record",
        record.verdict,
        plot(marks, record.verdict, x_axis, y_axis, "f-low"),
        legend,
    )
