"""The section's controls as HTML. body.ts sends the `data-act` of what is pressed."""

from collections.abc import Collection, Mapping
from html import escape

from flatout_view.report.markup import paragraph


def heading(text: str) -> str:
    return f"<h3>{escape(text)}</h3>"


def press(text: str, act: str, kind: str = "") -> str:
    return f'<button type="button" class="{kind}" data-act="{act}">{escape(text)}</button>'


def submit(text: str, kind: str = "") -> str:
    return f'<button class="{kind}">{escape(text)}</button>'


def form(act: str, *parts: str, is_live: bool = False) -> str:
    """A live one is sent whenever a control changes."""
    return (
        f'<form data-act="{act}" autocomplete="off"{" data-live" * is_live}>{"".join(parts)}</form>'
    )


def row(*fields: str) -> str:
    return f'<div class="h-row">{"".join(fields)}</div>'


def box(label: str, name: str, value: str, attributes: str = 'type="text"') -> str:
    return _field(label, f'<input {attributes} name="{escape(name)}" value="{escape(value)}">')


def choice(label: str, name: str, chosen: str, texts: Mapping[str, str], kind: str = "") -> str:
    options = "".join(
        f'<option value="{escape(value)}"{" selected" * (value == chosen)}>{escape(text)}</option>'
        for value, text in texts.items()
    )
    return _field(label, f'<select name="{escape(name)}">{options}</select>', kind)


def ticks(label: str, name: str, chosen: Collection[str], texts: Mapping[str, str]) -> str:
    boxes = "".join(
        f'<label><input type="checkbox" name="{escape(name)}" value="{escape(value)}"'
        f"{' checked' * (value in chosen)}>{escape(text)}</label>"
        for value, text in texts.items()
    )
    return f'<div class="h-ticks" role="group" aria-label="{escape(label)}">{boxes}</div>'


def group(legend: str, *parts: str) -> str:
    return f"<fieldset><legend>{escape(legend)}</legend>{''.join(parts)}</fieldset>"


def fold(summary: str, *parts: str, is_open: bool = False) -> str:
    """body.ts keeps one open that the reader opened."""
    inside = "".join(parts)
    head = f"<details{' open' * is_open}><summary>{escape(summary)}</summary>"
    return f'{head}<div class="h-folded">{inside}</div></details>' if inside else ""


def command(text: str, name: str) -> str:
    copy = f'<button type="button" data-copy aria-label="Copy {escape(name)}">Copy</button>'
    return f'<div class="h-command"><code>{escape(text)}</code>{copy}</div>'


def bullets(texts: list[str]) -> str:
    items = "".join(f"<li>{paragraph(text, 'text')}</li>" for text in texts)
    return f'<ul class="h-bullets">{items}</ul>' if items else ""


def _field(label: str, control: str, kind: str = "") -> str:
    return f'<label class="h-field {kind}"><span>{escape(label)}</span>{control}</label>'
