"""The epics as HTML: each one's chance and dates, and one's burn-up and what holds it open."""

from html import escape

import numpy as np

from flatout import Log
from flatout.experiments.forecast.ask import chance_words
from flatout.experiments.forecast.epics import Epic
from flatout.experiments.forecast.result import Forecast
from flatout.history.forecasting.chasing import lasted
from flatout.spec.durations import rounded
from flatout_view.forecast.captions import epic_title_html, ticket_html
from flatout_view.forecast.time_axis import time_axis
from flatout_view.report.markup import card, paragraph, tag
from flatout_view.report.plot import Spot, line, plot, stretched
from flatout_view.report.scales import Scale

_DATES = ("50% by", "85% by")
_MOST_ROWS = 100
_MOST_HOLDING = 5
_MOST_STEPS = 300


def epics_html(found: Forecast, log: Log) -> str:
    """For the page, where an epic's name is a button that asks about it."""
    if not (found.epics and found.epics.each):
        return ""
    markup = f"<h3>Epics</h3>{paragraph(found.epics_verdict, 'text')}"
    markup += epics_table(found, log, found.epics.each[:_MOST_ROWS], has_buttons=True)
    if found.epic:  # its burn-up and the record stand with the answer
        return markup
    more = paragraph(found.epics.record.verdict) + burn_up_card(found, found.epics.each[0], log)
    return f"{markup}<details><summary>Their record, and a burn-up</summary>{more}</details>"


def epics_table(found: Forecast, log: Log, epics: tuple[Epic, ...], *, has_buttons: bool) -> str:
    assert found.epics
    # A confidence at which no epic has a date gets no column.
    dated = [at for at in range(len(_DATES)) if any(each.dates[at] for each in epics)]

    def row(epic: Epic) -> str:
        name = escape(epic.name)
        if has_buttons:
            name = f'<button type="button" data-epic="{name}">{name}</button>'
        name += epic_title_html(log, epic.name)
        name += f" {tag('idle', 'plain')}" * (not epic.is_under_way)
        dates = (_date(found, epic.dates[at]) for at in dated)
        cells = (f"{epic.done:,}", f"{len(epic.open):,}", chance_words(epic.chance), *dates)
        return (
            f'<tr><th scope="row">{name}</th>{"".join(f"<td>{escape(c)}</td>" for c in cells)}</tr>'
        )

    heads = ["Epic", "Done", "Open", f"Chance {found.ask.deadline(found.by_us)}"]
    heads += [_DATES[at] for at in dated]
    head = "".join(f'<th scope="col">{escape(text)}</th>' for text in heads)
    body = "".join(map(row, epics))
    table = (
        '<div class="a-table f-open f-epics" tabindex="0" role="group" aria-label="Epics">'
        f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>"
    )
    shown = paragraph(f"These are {len(epics):,} of {len(found.epics.each):,}.")
    return table + shown * (len(epics) < len(found.epics.each))


def _date(found: Forecast, t_us: int | None) -> str:
    if t_us is None:
        return "unknown"
    moment = found.ask.calendar.moment(t_us - 1)
    return f"{moment.day} {moment:%b %Y}" if moment else rounded(t_us - found.ask.now_us)


def burn_up_card(found: Forecast, epic: Epic, log: Log) -> str:
    """A dropped ticket leaves the scope."""
    tickets, rows, now_us = log.tickets, np.array(epic.numbers) - 1, found.ask.now_us
    arrived_us, left_us = tickets.arrived_us[rows], tickets.left_us[rows]
    done_us, dropped_us = (
        np.sort(left_us[each[rows]]) for each in (tickets.deployed, tickets.dropped)
    )
    times_us = np.unique(np.concatenate([arrived_us, left_us[left_us < now_us], [now_us - 1]]))
    times_us = times_us[np.unique(np.linspace(0, len(times_us) - 1, _MOST_STEPS).astype(np.intp))]
    came, done, dropped = (
        np.searchsorted(t, times_us, "right") for t in (arrived_us, done_us, dropped_us)
    )
    x, x_axis = time_axis(found.ask.calendar, int(times_us[0]), now_us)
    y = Scale.over([0, int(came.max())])

    def steps(counts: list[int]) -> list[Spot | None]:
        pairs = zip(times_us.tolist(), [0, *counts], counts, strict=False)
        return [(x.at(t_us), y.at(count)) for t_us, *both in pairs for count in both]

    marks = line(steps((came - dropped).tolist()), "f-later") + line(
        steps(done.tolist()), "a-curve"
    )
    said = f"{epic.done:,} of {epic.done + len(epic.open):,} tickets are done."
    chart = plot(stretched(marks), said, x_axis, ("Tickets", y.ticks(whole=True)), "f-low")
    legend = {"f-key f-later": "Scope", "f-key a-accent": "Done"}
    return card(f"Burn-up of {epic.name}", said, chart, legend)


def holding_card(found: Forecast, epic: Epic, log: Log) -> str:
    own = set(epic.numbers)
    held = sorted((t for t in found.open if t.number in own), key=lambda each: -each.idle_hours)
    if not held:
        return ""
    has_stages = len(log.header.stations) > 1
    items = "".join(
        f"<li>{ticket_html(log, each.ticket, each.number)} <small>"
        + f"{escape(each.place)}, " * (has_stages or bool(each.status))
        + f"idle for {lasted(each.idle_hours)}</small></li>"
        for each in held[:_MOST_HOLDING]
    )
    items += f"<li>and {len(held) - _MOST_HOLDING:,} more</li>" * (len(held) > _MOST_HOLDING)
    alone = paragraph(text) if (text := epic.alone_words(found.ask)) else ""
    body = f'<ul class="f-list">{items}</ul>{alone}'
    return card("What holds it open", "Those that have been idle for longest come first.", body)
