"""The means to put an import right. Each control's name is one that `Reading` knows."""

from flatout.history.importing import (
    DATE_ORDERS,
    FORMATS,
    TIME_UNITS,
    AmbiguousDatesError,
    Import,
    QuestionError,
    UnclearStatusError,
)
from flatout.history.importing.choices import is_veiled
from flatout.history.importing.formats import PULLS
from flatout.history.importing.github.authors import AGENT_PREFIXES
from flatout_view.history.forms import box, choice, group, row
from flatout_view.history.reading import COLUMN, LOGIN, STATUS, Layout, Reading
from flatout_view.report.markup import capital, paragraph, shortened

_MOST_VALUES = 40
_MOST_REVIEWERS = 20
_MEANINGS = {"done": "Done", "dropped": "Dropped", "open": "Open"}
_ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "windows-1252": "Western European",
    "windows-1250": "Central European",
    "windows-1251": "Cyrillic",
    "windows-1253": "Greek",
    "windows-1254": "Turkish",
    "windows-1255": "Hebrew",
    "windows-1256": "Arabic",
    "windows-1257": "Baltic",
    "mac-roman": "Western European, from a Mac",
    "shift-jis": "Japanese",
    "gb18030": "Simplified Chinese",
    "big5": "Traditional Chinese",
    "cp949": "Korean",
}


def controls_html(reading: Reading, known: Import | None) -> str:
    """`known` is the last result from these files, so that a refused choice hides no control."""
    return "".join(
        [
            row(_zone(reading), _date_order(reading), *_file_options(reading, known)),
            _statuses(reading, known),
            _people(reading, known),
            *(_mapping(layout, reading) for layout in reading.layouts),
        ]
    )


def needs_an_answer(reading: Reading) -> bool:
    """Whether the files were refused, or something that the reader should check was guessed."""
    if reading.found is None:
        return True
    is_guessed = any((s.basis, s.read_as) == ("assumed", "done") for s in reading.found.statuses)
    return is_guessed or any("choose the" in each for each in reading.found.warnings)


def _group(legend: str, fields: list[str], note: str = "") -> str:
    grid = f'<div class="h-grid">{"".join(fields)}</div>'
    return group(legend, paragraph(note) if note else "", grid)


def _detection(chosen: str, found: str | None) -> dict[str, str]:
    return {"": f"Detected: {found}" if found and not chosen else "Detect it"}


def _file_options(reading: Reading, known: Import | None) -> list[str]:
    def chosen(name: str) -> str:
        return reading.options.get(name, "")

    titles = {name: capital(each.title.removeprefix("a ")) for name, each in FORMATS.items()}
    del titles["jira-changelog"]  # it only joins
    titles["vidigi"] = "vidigi's event log"
    seen = reading.found.format if reading.found else getattr(reading.refusal, "format", "")
    formats = _detection(chosen("format"), titles.get(seen)) | titles
    fields = [choice("Format", "format", chosen("format"), formats, "h-wide")]
    first = known.files[0] if known else None
    if sheets := first.worksheets if first else list(filter(None, [chosen("worksheet")])):
        sheet = chosen("worksheet") or (first and first.worksheet) or ""
        label = "List" if first and first.lists else "Worksheet"
        fields.append(choice(label, "worksheet", sheet, {"": "Detect it"} | {n: n for n in sheets}))
    if first is None or first.encoding:
        encodings = _detection(chosen("encoding"), first.encoding if first else None) | {
            name: text if name.startswith("utf") else f"{text} ({name})"
            for name, text in _ENCODINGS.items()
        }
        fields.append(choice("Encoding", "encoding", chosen("encoding"), encodings))
    unit = chosen("time_unit") or (known and known.time_unit) or ""
    if unit or not (known or isinstance(reading.refusal, QuestionError)):
        units = {"": "dates"} | {name: name for name in TIME_UNITS}
        fields.append(choice("Times are in", "time_unit", unit, units))
    return fields


def _date_order(reading: Reading) -> str:
    found, question = reading.found, reading.refusal
    chosen, orders = reading.options.get("date_order", ""), dict(DATE_ORDERS)
    if isinstance(question, AmbiguousDatesError):
        meanings = {key: f"{orders[key]}: {day}" for key, day in question.choices.items()}
        return choice("Date order", "date_order", "", {"": "Choose…"} | meanings, "h-wide h-asked")
    detected = "Detect it"
    if found and not chosen:
        detected = f"Detected: {orders[found.date_order]}" if found.date_order else "Not in doubt"
    return choice("Date order", "date_order", chosen, {"": detected} | orders)


def _zone(reading: Reading) -> str:
    """body.ts fills the list with the browser's zones."""
    zone, hint = reading.options.get("zone", "UTC"), 'type="text" list="h-zones" spellcheck="false"'
    return box("Time zone, by name or as +01:00", "zone", zone, hint)


def _statuses(reading: Reading, known: Import | None) -> str:
    """The guesses come first."""
    fields = {}
    if isinstance(question := reading.refusal, UnclearStatusError):
        for value in question.values:
            chosen, texts = reading.options.get(STATUS + value, ""), {"": "Choose…"} | _MEANINGS
            fields[value] = choice(shortened(value, 60), STATUS + value, chosen, texts, "h-asked")
    for each in sorted(known.statuses if known else [], key=lambda each: each.basis != "assumed"):
        name, is_guess = STATUS + each.value, each.basis == "assumed"
        label = f"{shortened(each.value, 40)} ({shortened(each.column, 20)}, {each.rows:,})"
        chosen = reading.options.get(name, "")
        usual = f"{'Assumed' if is_guess else 'Read as'} {each.read_as}"
        texts = {"": "Detect it" if chosen else usual} | _MEANINGS
        kind = "h-asked" if is_guess and each.read_as == "done" else ""
        fields.setdefault(each.value, choice(label, name, chosen, texts, kind))
    for name, chosen in reading.options.items():  # so that any choice can be taken back
        if (value := name.removeprefix(STATUS)) != name:
            label = "A value that was chosen before" if is_veiled(value) else value
            fields.setdefault(value, choice(label, name, chosen, {"": "Detect it"} | _MEANINGS))
    listed = list(fields.values())
    note = f"The first {_MOST_VALUES} of {len(listed)}." if len(listed) > _MOST_VALUES else ""
    return _group("What each status means", listed[:_MOST_VALUES], note) if listed else ""


def _people(reading: Reading, known: Import | None) -> str:
    if not (known and known.format == PULLS.name):
        return ""
    labels = {
        "agent_prefixes": "Further prefixes of agents' branches",
        "agents": "Agents' logins",
        "bots": "Other bots' logins",
    }
    boxes = [box(label, name, reading.options.get(name, "")) for name, label in labels.items()]
    note = f"Branches under {', '.join(AGENT_PREFIXES)} are agents'. Put commas between several."
    reviewers = [
        choice(
            f"{shortened(each.login, 40)} ({each.reviews:,})",
            LOGIN + each.login,
            "bot" if each.is_bot else "human",
            {"human": "A person", "bot": "A bot"},
        )
        for each in known.reviewers[:_MOST_REVIEWERS]
    ]
    busiest = f" These are the busiest of {len(known.reviewers):,}."
    said = "A bot's reviews do not count." + busiest * (len(known.reviewers) > _MOST_REVIEWERS)
    return _group("Agents and bots", boxes, note) + (
        _group("Reviewers", reviewers, said) if reviewers else ""
    )


def _mapping(layout: Layout, reading: Reading) -> str:
    headers = {"": "(none)"} | {header: shortened(header, 60) for header in layout.headers}
    fields = []
    for role, meaning in layout.roles.items():
        name, kind = layout.prefix + role, "h-asked" if role in layout.missing else ""
        value = reading.columns.get(name, layout.columns.get(role, ""))
        if role == "stages":
            fields += [
                choice(f"When it entered stage {number}", COLUMN + name, header, headers, kind)
                for number, header in enumerate([*value, ""], 1)
            ]
        else:
            fields.append(choice(capital(meaning), COLUMN + name, str(value), headers, kind))
    return _group(f"Columns of {layout.file}", fields)
