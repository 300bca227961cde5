"""The controls that choose which tickets count, and when their clock starts."""

from flatout.history.importing import Import
from flatout.history.importing.choices import is_veiled
from flatout.history.importing.tickets.filters import Filter
from flatout.history.lead_times import OFFICE_HOURS
from flatout_view.history.forms import box, choice, press, row, ticks
from flatout_view.history.reading import EXCLUDES, NEW_FILTER, TYPED, WHERE, Reading
from flatout_view.report.markup import shortened


def counting_html(reading: Reading, known: Import | None) -> str:
    """A choice that was made always has its control, so that it can be taken back."""
    values = known.values() if known else {}
    fields = [
        *_new_filter(reading, known, values),
        *_levels(reading, known),
        *_clock(reading, known),
    ]
    filters = [
        _filter(at, each, values.get(each.column)) for at, each in enumerate(reading.filters)
    ]
    return (row(*fields) if fields else "") + "".join(filters)


def _new_filter(
    reading: Reading, known: Import | None, values: dict[str, dict[str, int]]
) -> list[str]:
    if known is None:
        return []
    taken = {each.column for each in reading.filters}
    columns = {each: shortened(each, 60) for each in (*values, *known.headers) if each not in taken}
    return [choice("Add a filter", NEW_FILTER, "", {"": "Choose a column…"} | columns)]


def _filter(position: int, rule: Filter, counts: dict[str, int] | None) -> str:
    column = shortened(rule.column, 40)
    senses = {"": "is one of", "yes": "is none of"}
    sense = choice(column, EXCLUDES + rule.column, "yes" * rule.excludes, senses, "h-narrow")
    if counts is None and not any(map(is_veiled, rule.values)):
        typed = str(rule).partition("=")[2]
        picked = box(f"Values of {column}, with commas between", TYPED + rule.column, typed)
    else:
        texts = {
            each: f"{shortened(each, 40)} ({count:,})" for each, count in (counts or {}).items()
        }
        others = {each: "As chosen before" if is_veiled(each) else each for each in rule.values}
        texts |= {each: text or "(empty)" for each, text in others.items() if each not in texts}
        picked = ticks(f"Values of {column}", WHERE + rule.column, rule.values, texts)
    return row(sense, picked, press(f"Remove the filter on {column}", f"unfilter:{position}"))


def _levels(reading: Reading, known: Import | None) -> list[str]:
    reasons = " ".join(note.reason for note in known.notes) if known else ""
    warnings = " ".join(known.warnings) if known else ""
    fields = []
    if (chosen := reading.options.get("sub_tasks", "")) or "sub-task" in reasons:
        levels = {"": "Stories", "yes": "Sub-tasks, in their story's place"}
        fields.append(choice("Count", "sub_tasks", chosen, levels))
    if (chosen := reading.options.get("keep_odd", "")) or "Set aside" in warnings:
        texts = {"": "Set aside", "yes": "Kept"}
        fields.append(choice("Tickets with odd dates", "keep_odd", chosen, texts))
    return fields


def _clock(reading: Reading, known: Import | None) -> list[str]:
    fields, start = [], reading.options.get("start", "")
    stations = known.log.header.stations if known else ()
    if start or len(stations) > 1:
        found = f"Detected: {known.start}" if known and known.start else "When it is created"
        names = {each: each for each in (*stations, start) if each}
        fields.append(
            choice("Work starts at", "start", start, {"": "Detect it" if start else found} | names)
        )
    if (hours := reading.options.get("hours")) or (known and known.dates):
        fields.append(box("Working hours", "hours", hours or "; ".join(OFFICE_HOURS)))
    return fields
