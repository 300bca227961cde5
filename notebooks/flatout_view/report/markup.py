"""The HTML that answers share. A `text` is escaped here; other strings are markup already."""

import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from html import escape

from flatout.experiments.answers import OF_THE_MEAN, interval
from flatout.experiments.runs.intervals import Estimate
from flatout.log.metric_table import describe


def paragraph(text: str, kind: str = "note") -> str:
    return f'<p class="a-{kind}">{escape(text)}</p>'


def folded(text: str, body: str) -> str:
    return f"<details><summary>{escape(text)}</summary>{body}</details>"


def tag(text: str, tone: str) -> str:
    return f'<span class="a-tag a-{tone}">{escape(text)}</span>'


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"


def card(title: str, subtitle: str, body: str, legend: Mapping[str, str] | None = None) -> str:
    """`legend` gives the text for each class of key."""
    keys = "".join(
        f'<span><i class="a-key {kind}"></i>{escape(text)}</span>'
        for kind, text in (legend or {}).items()
    )
    return (
        f'<figure class="a-card"><figcaption><strong>{escape(title)}</strong>'
        f"<span>{escape(subtitle)}</span></figcaption>{body}"
        + (f'<div class="a-legend">{keys}</div>' if keys else "")
        + "</figure>"
    )


def with_interval(name: str, found: Estimate) -> str:
    if found.mean is None:
        return "undefined"
    metric = describe(name)
    ends = f" ({OF_THE_MEAN} {interval(metric, found.ci95, [found.mean])})" if found.ci95 else ""
    return f"{metric.text(found.mean)}{ends}"


def table(
    name: str, heads: Sequence[str], rows: Iterable[Sequence[str]], words: Collection[int] = ()
) -> str:
    """All are texts. A row starts with its name; columns are figures, but for those in `words`."""
    kinds = [' class="a-words"' if at in words else "" for at in range(len(heads))]
    head = "".join(f'<th scope="col"{kinds[at]}>{escape(t)}</th>' for at, t in enumerate(heads))
    # On a narrow screen a row is a list, in which each cell shows its own heading.
    cells = [f'{kind} data-head="{escape(text)}"' for kind, text in zip(kinds, heads, strict=True)]
    body = "".join(
        f'<tr><th scope="row">{escape(first)}</th>'
        + "".join(f"<td{cells[at]}>{escape(text)}</td>" for at, text in enumerate(rest, 1))
        + "</tr>"
        for first, *rest in rows
    )
    return (
        f'<div class="a-table" tabindex="0" role="group" aria-label="{escape(name)}">'
        f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>"
    )


def settings_attribute(settings: Mapping[str, str]) -> str:
    return f'data-settings="{escape(json.dumps(settings))}"'


def load_button(name: str, settings: Mapping[str, str], text: str = "Load") -> str:
    label = escape(f"{text}: {name}")
    attributes = f'type="button" {settings_attribute(settings)} aria-label="{label}"'
    return f"<button {attributes}>{escape(text)}</button>"


def option_buttons(name: str, index: int, settings: Mapping[str, str]) -> str:
    if not settings:  # another model cannot be laid over the scenario
        return ""
    label = escape(f"Replay side by side: {name}")
    return actions(
        f'<button type="button" data-option="{index}" aria-label="{label}">'
        "Replay side by side</button>",
        load_button(name, settings),
    )


def actions(*buttons: str) -> str:
    return f'<div class="a-actions">{"".join(buttons)}</div>'
