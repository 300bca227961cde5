"""What was made of the files."""

from collections import Counter
from html import escape

from flatout import InputError
from flatout.history.importing import (
    FORMATS,
    GH_PR_LIST,
    GH_RUN_LIST,
    AmbiguousDatesError,
    Import,
    MissingFieldsError,
)
from flatout.history.importing.result import Note
from flatout.history.importing.tickets.filters import Filter
from flatout.history.lead_times import Took, lead_times
from flatout_view.history.counting_controls import counting_html
from flatout_view.history.forms import bullets, command, fold, form, press
from flatout_view.history.import_controls import controls_html, needs_an_answer
from flatout_view.history.reading import Reading
from flatout_view.replay.moments import period_of
from flatout_view.report.markup import actions, capital, paragraph, table

_MOST_RANGES = 12
_MOST_NOTES = 200
_MOST_KINDS = 5


def reading_html(latest: Reading, held: Reading | None) -> str:
    """`held` gave the history that is in use, which is not `latest` if that was refused."""
    found = held.found if held else None
    is_same = held is not None and held.files == latest.files
    said = _summary(found) if found else ""
    if latest.remark:
        said += paragraph(latest.remark, "text")
    if latest.like and latest.has_choices:
        like = paragraph(f"Read with the choices that were made for {latest.like}.", "text")
        said += f'<div class="h-source">{like}{press("Read it without them", "afresh")}</div>'
    if latest.refusal:
        said += _refusal(latest.refusal)
    if latest.refusal and held:
        kept = "as it was last read" if is_same else f"from {held.title}"
        said += paragraph(f"Meanwhile the history {kept} stays in use.", "text")
        said += actions(press("Undo this change", "revert"))
    known = found if is_same else None
    caveats = list(found.caveats.values()) if found else []
    return said + form(
        "choose",
        fold("How long tickets took", _times(found) if found else ""),
        fold("Which tickets count", counting_html(latest, known), is_open=_is_filtered_out(latest)),
        fold(f"What the export cannot show ({len(caveats)})", bullets(caveats)),
        fold(
            "How the files were read",
            _counts(found) if found else "",
            controls_html(latest, known),
            _notes(latest.found) if latest.found else "",
            is_open=needs_an_answer(latest),
        ),
        is_live=True,
    )


def _is_filtered_out(reading: Reading) -> bool:
    return reading.refusal is not None and bool(reading.filters or "start" in reading.options)


def replay_html(found: Import, is_shown: bool) -> str:
    names = found.log.header.stations
    stations = paragraph(f"Its stages are {', '.join(names)}.") if names[1:] else ""
    buttons = actions(
        press("Go to the replay", "replay")
        if is_shown
        else press("Replay this history", "replay", "primary"),
        press("Describe your team from it", "describe"),
        press("Download it as a log", "save_log"),
    )
    return f'<div class="h-source">{buttons}{stations}</div>'


def skipped_rows(found: Import) -> list[dict[str, object]]:
    return [
        {"file": note.file, "row": number, "action": note.action, "reason": note.reason}
        for note in found.notes
        for number in note.rows
    ]


def _summary(found: Import) -> str:
    counts, choices = found.counts, found.choices
    tickets = f"{counts.tickets:,} ticket{'s' * (counts.tickets != 1)}"
    tool = found.files[0].tool
    what = f"an export from {tool}" if tool not in (None, "Jira") else FORMATS[found.format].title
    fates = f"{counts.done:,} done, {counts.open:,} open and {counts.dropped:,} dropped"
    said = f"Read as {what}: {tickets}, {period_of(found.log)}; {fates}."
    chosen = [Filter.parse(each).sentence for each in choices.where]
    left_out = Counter[str]()
    for note in found.notes:
        left_out[note.reason] += len(note.rows) * (note.action == "skipped")
    sentences = [f"Only where {' and '.join(chosen)}."] * bool(chosen)
    if counts.skipped:
        [(reason, rows)] = left_out.most_common(1)
        why = "The reason" if rows == counts.skipped else "The commonest reason"
        sentences.append(f"Rows left out: {counts.skipped:,}. {why}: {reason}.")
    said = paragraph(said, "verdict") + (paragraph(" ".join(sentences)) if sentences else "")
    return said + bullets(found.warnings)


def _counts(found: Import) -> str:
    counts = found.counts
    figures = {"Rows read": counts.read, "Rows used": counts.used, "Rows skipped": counts.skipped}
    cells = "".join(f"<div><dt>{k}</dt><dd>{v:,}</dd></div>" for k, v in figures.items())
    said = f'<dl class="h-counts">{cells}</dl>'
    if (ci := found.ci) and ci.failure_share is not None:
        counted = f"{ci.failures + ci.successes:,} {'pushes' if ci.per == 'push' else 'runs'}"
        said += paragraph(f"CI failed on {ci.failure_share:.0%} of {counted}.", "text")
    return said


def _times(found: Import) -> str:
    rows = lead_times(found.log)
    kinds = [row for row in rows if row.by == "kind"]
    rows = [row for row in rows if row not in kinds[_MOST_KINDS:]]
    if not rows:
        return ""

    def cells(row: Took) -> list[str]:
        named = {"lead": "Lead time", "cycle": f"Cycle time, from {found.start}"}
        worked = row.working_p50_hours, row.working_p85_hours
        return [
            named.get(row.by, f"Lead time: {row.group}"),
            f"{row.done:,}",
            *map(_duration, (row.p50_hours, row.p85_hours)),
            *(f"{hours:,.1f} h" for hours in worked if hours is not None),
        ]

    heads = ["How long tickets took", "Done", "Median", "85% within"]
    if rows[0].working_p50_hours is not None:
        heads += ["Median, working hours", "85%, working hours"]
    return table("How long tickets took", heads, map(cells, rows))


def _duration(hours: float) -> str:
    return f"{hours / 24:,.1f} days" if hours >= 48 else f"{hours:.1f} h"


def _refusal(refusal: InputError) -> str:
    text, more = str(refusal), ""
    match refusal:
        case AmbiguousDatesError(example=example):
            text = f"What date is {example}? Choose the date order below."
        case MissingFieldsError(command=given):
            text = text.partition("\n")[0] + (":" if given else ".")
            more = command(given, "the command that gives these fields") if given else ""
    return f'<p class="h-question" role="alert">{escape(text)}</p>{more}'


def _notes(found: Import) -> str:
    if not found.notes:
        return _remarks(found)

    def cells(note: Note) -> list[str]:
        where = f"{note.file}: " if len(found.files) > 1 else ""
        return [
            capital(note.reason),
            f"{len(note.rows):,} {note.action}",
            where + _ranges(note.rows),
        ]

    heads = ["Reason", "Rows", "Row numbers"]
    listed = table("Rows that need a word", heads, map(cells, found.notes[:_MOST_NOTES]), words=[2])
    return listed + actions(press("Download every row number", "save_rows")) + _remarks(found)


def _remarks(found: Import) -> str:
    def remark(text: str) -> str:
        for given in (GH_PR_LIST, GH_RUN_LIST):
            if text.endswith(given):
                return bullets([text.removesuffix(given)]) + command(given, "this command")
        return bullets([text])

    shown = {*found.caveats.values(), *found.warnings}
    return "".join(remark(text) for text in found.remarks if text not in shown)


def _ranges(numbers: list[int]) -> str:
    runs: list[list[int]] = []
    for number in numbers:
        if runs and runs[-1][1] == number - 1:
            runs[-1][1] = number
        else:
            runs.append([number, number])
    texts = [f"{low}–{high}" if low < high else str(low) for low, high in runs[:_MOST_RANGES]]
    return ", ".join(texts + ["…"] * (len(runs) > _MOST_RANGES))
