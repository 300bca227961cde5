"""The week's report of a history, as one page to forward."""

import re
from collections import Counter
from html import escape

import numpy as np

from flatout import Log, __version__
from flatout.experiments.forecast.ask import counted, span_words
from flatout.experiments.forecast.result import Forecast
from flatout.history.forecasting.last_week import LastWeek
from flatout.history.lead_times import lead_times
from flatout.history.oddities import Sifted
from flatout.history.periods import Period
from flatout.log.claims import listed, worded
from flatout.log.stage_times import stage_claims, stage_times
from flatout.spec.durations import HOUR, WEEK, rounded
from flatout_view.forecast import forecast_css
from flatout_view.forecast.epics import burn_up_card, epics_table, holding_card
from flatout_view.forecast.fan import forecast_html
from flatout_view.forecast.open_now import chase_html
from flatout_view.report.markup import paragraph, table
from flatout_view.report.report import document

_KEY = re.compile(r"(.+(?=#)|[A-Za-z]\w*(?=-))")
_MOST_PROJECTS = 5
_RECENT_WEEKS = 13
_MOST_EPICS, _MOST_BURN_UPS, _MOST_CHANGES = 30, 4, 10


def weekly_report(title: str, log: Log, week: LastWeek) -> str:
    """`title` says whose history it is."""
    found, calendar = week.now, week.now.ask.calendar
    sifted = Sifted.of(log, found.ask.now_us)
    dates = f"{calendar.words(sifted.start_us)} to {calendar.words(sifted.end_us, is_end=True)}"
    about = f"The history of {counted(len(sifted.rows), 'ticket')}{_whose(log)}, from {dates}."
    choices = log.header.history and log.header.history.choices
    if choices and choices.where:
        about += f" It counts only those where {' and '.join(choices.where)}."
    sections = {
        "The forecast": forecast_html(found, log, folds_notes=False),
        "Since a week ago": _changes(week),
        "Epics": _epics(found, log),
        "What to chase": chase_html(found, log),
        "Where the time goes": _time(log, sifted),
    }
    body = "".join(
        f'<section><h2>{name}</h2><div class="a-answer">{markup}</div></section>\n'
        for name, markup in sections.items()
        if markup
    )
    header = (
        f"<header><p>The week's report, by Flatout {__version__}</p><h1>{escape(title)}</h1>"
        f"<p>{escape(about)}</p></header>\n"
    )
    return document(f"{title}: {dates}", header + body, forecast_css())


def _whose(log: Log) -> str:
    """A file's name seldom says, and its tickets' keys mostly do."""
    names = log.header.history.ticket_names if log.header.history else ()
    projects = Counter(found[1] for name in names if (found := _KEY.match(name)))
    return f" in {listed(sorted(projects))}" if 0 < len(projects) <= _MOST_PROJECTS else ""


def _changes(week: LastWeek) -> str:
    said = [each.words for each in week.epics[:_MOST_CHANGES]]
    if more := len(week.epics) - len(said):
        said.append(f"{counted(more, 'other epic')} moved too.")
    items = "".join(f"<li>{escape(text)}</li>" for text in said)
    return paragraph(week.verdict, "text") + f'<ul class="f-list">{items}</ul>' * bool(items)


def _epics(found: Forecast, log: Log) -> str:
    if not (found.epics and found.epics.each):
        return ""
    under_way = tuple(each for each in found.epics.each if each.is_under_way)
    markup = paragraph(found.epics_verdict, "text")
    if under_way:
        markup += epics_table(found, log, under_way[:_MOST_EPICS], has_buttons=False)
        markup += paragraph(found.epics.record.verdict) * (not found.epic)
    for epic in [each for each in under_way if each is not found.epic][:_MOST_BURN_UPS]:
        cards = burn_up_card(found, epic, log) + holding_card(found, epic, log)
        markup += f'<div class="a-cards">{cards}</div>'
    return markup


def _time(log: Log, sifted: Sifted) -> str:
    tickets, since_us = sifted.tickets, max(sifted.end_us - _RECENT_WEEKS * WEEK, 0)
    leads_us = (tickets.left_us - tickets.arrived_us)[
        tickets.deployed & (tickets.left_us >= since_us)
    ]
    if not len(leads_us):
        return paragraph(f"No ticket was finished in the last {_RECENT_WEEKS} weeks.", "text")
    known = Period(log, 0, min(sifted.end_us, log.header.horizon_us)).known
    stages, (p50, p85) = stage_times([known], since_us=since_us), np.percentile(leads_us, (50, 85))
    said = (
        f"Of the {counted(len(leads_us), 'ticket')} finished in the last {_RECENT_WEEKS} weeks, "
        f"half took up to {span_words(int(p50))}, and 85% up to {span_words(int(p85))}. "
    )
    said += worded(stage_claims(stages)) or "The history has one stage, so it cannot say where."
    markup = paragraph(said, "text")
    if len(stages) > 1:
        rows = [
            (each.stage, f"{each.share:.0%}", rounded(each.mean_hours * HOUR)) for each in stages
        ]
        markup += table("Time by stage", ("Stage", "Share of lead time", "Mean time"), rows)
    groups = [
        (
            each.group,
            f"{each.done:,}",
            rounded(each.p50_hours * HOUR),
            rounded(each.p85_hours * HOUR),
        )
        for each in lead_times(known)
        if each.by in ("size", "kind")
    ]
    heads = ("In the whole history", "Done", "Lead time, p50", "p85")
    return markup + table("Lead time by size and kind", heads, groups) * bool(groups)
