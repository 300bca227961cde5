"""The open tickets as HTML: those to chase, an ageing chart, and a table to sort."""

import math
from collections.abc import Iterable, Sequence
from html import escape
from itertools import groupby

import numpy as np

from flatout import Log
from flatout.experiments.forecast.result import Chase, Forecast, OpenTicket, Reason
from flatout.history.forecasting.outcome import open_rows
from flatout.spec.durations import HOUR, rounded
from flatout_view.forecast.captions import ticket_html
from flatout_view.report.markup import actions, card, paragraph, tag
from flatout_view.report.plot import dot, level, plot
from flatout_view.report.scales import Scale, spread

_MOST_DOTS = 400
_MOST_ROWS = 200
_MOST_FOR_A_REASON, _MOST_IN_SIGHT = 5, 6
_REASONS = {
    Reason.HOLDS_EPIC: "Holding an epic open",
    Reason.WAITING: "Waiting longest for someone",
    Reason.QUIET: "Gone quiet",
}
_GOLDEN = 0.618034  # its multiples fill a column evenly, and a ticket keeps its place
_AGE_TICKS = {1: "1 h", 6: "6 h", 24: "1 d", 168: "1 w", 720: "30 d", 2184: "13 w", 8760: "1 y"}
_LIKELY, _UNLIKELY = 0.85, 0.5
_HEADS = {
    "ticket": "Ticket",
    "station": "Station",
    "age_hours": "Age",
    "chance": "Chance",
    "came": "What came",
}


def open_html(found: Forecast, log: Log | None, key: str, is_descending: bool) -> str:
    """`log` is the history that the forecast was made from. A model's tickets have no age.

    With no `key`, the oldest come first, but those that look abandoned last.
    """
    if found.setup or not log:
        cards = (
            f'<div class="a-cards">{_table_card(found, None, key, is_descending)}</div>'
            if found.open
            else ""
        )
        return cards and f"<h3>Open now</h3>{paragraph(found.open_verdict, 'text')}{cards}"
    if not found.open:
        return f"<h3>What to chase</h3>{paragraph(found.open_verdict, 'text')}"
    reasons = len({each.reason for each in found.chase})
    first = found.most_pressing(_MOST_IN_SIGHT // max(reasons, 1))
    cards = _ageing_card(found, log) + _table_card(found, log, key, is_descending)
    rest = _chase_cards(found, log) * (len(first) < len(found.chase))
    return (
        f"<h3>What to chase</h3>{paragraph(found.chase_verdict, 'text')}{_listed(first, log)}"
        f"<details><summary>Every open ticket</summary>{paragraph(found.open_verdict, 'text')}"
        f'{rest}<div class="a-cards">{cards}</div></details>'
    )


def chase_html(found: Forecast, log: Log) -> str:
    if not found.open:
        return paragraph(found.open_verdict, "text")
    said = paragraph(f"{found.open_verdict} {found.chase_verdict}", "text")
    return said + _chase_cards(found, log)


def _chase_cards(found: Forecast, log: Log) -> str:
    groups = groupby(found.most_pressing(_MOST_FOR_A_REASON), lambda each: each.reason)
    cards = "".join(card(_REASONS[reason], "", _listed(group, log)) for reason, group in groups)
    return f'<div class="a-cards">{cards}</div>' * bool(cards)


def _listed(chased: Iterable[Chase], log: Log) -> str:
    items = "".join(
        f"<li>{ticket_html(log, each.ticket, each.number)} <small>{escape(each.why)}</small></li>"
        for each in chased
    )
    return f'<ol class="f-list">{items}</ol>' * bool(items)


def _table_card(found: Forecast, log: Log | None, key: str, is_descending: bool) -> str:
    rows = open_rows(found, log)
    keys = [each for each in _HEADS if each in rows[0] and (log or each != "age_hours")]
    is_chosen, key = bool(key), key or "age_hours"
    key = key if key in keys else "chance"
    # Tickets go in the order of their arrival, since as texts APP-10 would come before APP-9.
    value = "number" if key == "ticket" else key
    values = [t.place for t in found.open] if key == "station" else [row[value] for row in rows]
    order = sorted(range(len(rows)), key=values.__getitem__, reverse=is_descending)
    if not is_chosen:  # or years of abandoned tickets would hide the work that is at risk
        order.sort(key=lambda at: found.open[at].likely_abandoned)
    way = f' aria-sort="{"descending" if is_descending else "ascending"}"'
    head = "".join(
        f'<th scope="col"{way * (each == key)}>'
        f'<button type="button" data-sort="{each}">{_HEADS[each]}</button></th>'
        for each in keys
    )
    body = "".join(
        _row(log, found.open[at], rows[at].get("came", ""), keys) for at in order[:_MOST_ROWS]
    )
    table = (
        '<div class="a-table f-open" tabindex="0" role="group" aria-label="Open tickets">'
        f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>"
    )
    shown = f" These are the first {_MOST_ROWS} of {len(rows):,}." * (len(rows) > _MOST_ROWS)
    if not is_chosen and any(each.likely_abandoned for each in found.open):
        shown = f" Those that look abandoned come last.{shown}"
    subtitle = f"The chance of being done {found.ask.deadline(found.by_us)}.{shown}"
    save = actions('<button type="button" data-save>Download the open tickets</button>')
    return card("Each ticket", subtitle, table + save)


def _row(log: Log | None, ticket: OpenTicket, came: str, keys: list[str]) -> str:
    mark = f" {tag('likely abandoned', 'plain')}" * ticket.likely_abandoned
    cells = {
        "station": escape(ticket.place),
        "age_hours": rounded(ticket.age_hours * HOUR),
        "chance": escape(ticket.chance_words),
        "came": came,
    }
    rest = "".join(f"<td>{cells[key]}</td>" for key in keys[1:])
    name = ticket_html(log, ticket.ticket, ticket.number)
    return f'<tr><th scope="row">{name}{mark}</th>{rest}</tr>'


def _ageing_card(found: Forecast, log: Log) -> str:
    held, tickets = {each.station for each in found.open}, log.tickets
    columns = [*(held - set(log.header.stations)), *(s for s in log.header.stations if s in held)]
    is_done = tickets.deployed & (tickets.left_us < found.ask.now_us)
    usual_hours = np.percentile((tickets.left_us - tickets.arrived_us)[is_done], 85) / HOUR
    # Ages run from minutes to years.
    y = Scale.over([0, math.log1p(max(found.open[0].age_hours, usual_hours, 1))])
    marks, drawn = "", _thinned(found.open)
    for each in drawn:
        across = columns.index(each.station) + 0.1 + 0.8 * (each.number * _GOLDEN % 1)
        spot = round(100 * across / len(columns), 2), y.at(math.log1p(each.age_hours))
        text = f"{each.ticket}, {rounded(each.age_hours * HOUR)} old: {each.chance_words}"
        marks += dot(spot, _kind(each), text, None, False)
    marks += level(y.at(math.log1p(usual_hours)), "a-theory")
    places = [round(100 * (at + 0.5) / len(columns), 2) for at in range(len(columns))]
    ages = [(y.at(math.log1p(hours)), text) for hours, text in _AGE_TICKS.items()]
    x_axis = "", list(zip(places, columns, strict=True))
    y_axis = "Age", [(0.0, "0"), *(tick for tick in ages if tick[0] <= 100)]
    legend = {
        "a-dot a-accent": f"{_LIKELY:.0%} or more",
        "a-dot a-higher": f"{_UNLIKELY:.0%} to {_LIKELY:.0%}",
        "a-dot a-bad": f"Under {_UNLIKELY:.0%}",
        "a-key-ring": "Likely abandoned",
        "a-key-theory": f"p85 lead time, {rounded(usual_hours * HOUR)}",
    }
    subtitle = "By station, coloured by chance."
    if len(drawn) < len(found.open):
        subtitle += f" {len(drawn):,} of the {len(found.open):,} tickets are drawn."
    return card(
        "Ageing", subtitle, plot(marks, found.open_verdict, x_axis, y_axis, "a-tall"), legend
    )


def _thinned(tickets: Sequence[OpenTicket]) -> list[OpenTicket]:
    """The abandoned are thinned apart, so that they do not crowd out the few that are alive."""
    groups = ([t for t in tickets if t.likely_abandoned == is_so] for is_so in (True, False))
    return [group[at] for group in groups if group for at in spread(len(group), _MOST_DOTS)]


def _kind(ticket: OpenTicket) -> str:
    if ticket.likely_abandoned:
        return "f-abandoned"
    if ticket.chance >= _LIKELY:
        return "a-accent"
    return "a-higher" if ticket.chance >= _UNLIKELY else "a-bad"
