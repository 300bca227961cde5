"""Tickets and epics under their titles and links, which only a log that was just imported has."""

from html import escape

from flatout import Log
from flatout_view.report.markup import shortened

_LONGEST_TITLE = 90


def ticket_html(log: Log | None, name: str | int, number: int) -> str:
    captions, text = log.header.captions if log else None, escape(str(name))
    if captions is None:
        return text
    title, link = (
        (each[number - 1 : number] or [""])[0] for each in (captions.titles, captions.links)
    )
    if link.lower().startswith(("https://", "http://")):
        text = f'<a href="{escape(link)}" target="_blank" rel="noopener noreferrer">{text}</a>'
    return text + _title_html(title)


def epic_title_html(log: Log, name: str) -> str:
    return _title_html(log.header.captions.epics.get(name, "") if log.header.captions else "")


def _title_html(title: str) -> str:
    return f' <span class="f-title">{escape(shortened(title, _LONGEST_TITLE))}</span>' * bool(title)
