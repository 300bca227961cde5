"""A board: a row for each ticket, and a column for when it entered each stage."""

from itertools import islice

import numpy as np

from flatout import limits
from flatout.errors import InputError
from flatout.history.importing import roles
from flatout.history.importing.dates.stamps import MISSING
from flatout.history.importing.formats.format import Context, Evidence, Format
from flatout.history.importing.recognising import by_values, headers
from flatout.history.importing.recognising.mapping import Draft
from flatout.history.importing.recognising.survey import Line, Survey, holds_dates
from flatout.history.importing.result import Mapping
from flatout.history.importing.roles import Role
from flatout.history.importing.table import BLANKS, Column
from flatout.history.importing.tickets.entries import entry_journeys
from flatout.history.importing.tickets.fates import dates_and_endings, fates
from flatout.history.importing.tickets.naming import valid_names
from flatout.history.importing.tickets.sheet import Sheet
from flatout.history.importing.tickets.visits import Journeys

_SAMPLE = 200


def _evidence(draft: Draft) -> Evidence:
    is_chosen = draft.chosen.get("stages") or draft.chosen.get("done")
    return Evidence.CHOSEN_ROLE if is_chosen else Evidence.FALLBACK


def _complete(draft: Draft) -> None:
    survey, mapping = draft.survey, draft.mapping
    if "started" not in draft.given:  # it is a stage like any other
        mapping.pop("started", None)
    by_values.add_fates(draft)
    line = _add_stages(survey, mapping, draft.given)
    by_values.add_twin_ending(draft, "done")
    draft.doubted = line.doubted
    if "id" not in mapping and survey.columns:
        _add_id(survey, mapping)
    if not draft.missing():
        _name_other_dates(survey, mapping, line)


def _add_stages(survey: Survey, mapping: Mapping, given: Mapping) -> Line:
    for role in ("done", "dropped"):  # a column of that name may hold a reason
        column = survey.columns.get(str(mapping.get(role)))
        if role not in given and column and not _may_be_dates(column):
            del mapping[role]
    others = [
        str(header) for role, header in mapping.items() if role not in ("done", "stages", "started")
    ]
    others += survey.table.other_drops
    done = str(given["done"]) if "done" in given else None
    if not given.get("stages"):
        line = survey.line(others, done)
        if done == "":
            line.done = None
    else:
        stages = list(given["stages"])
        if done is None:
            usual = mapping.get("done") or survey.line(others).done
            is_apart = usual and usual not in stages and not headers.is_ending(stages[-1])
            is_known = is_apart and (headers.is_ending(str(usual)) or len(stages) == 1)
            done = str(usual) if is_known else stages[-1] if len(stages) > 1 else ""
        line = Line([header for header in stages if header != done], done)
    mapping["stages"], mapping["done"] = line.stages, line.done or ""
    return line


def _may_be_dates(column: Column) -> bool:
    return holds_dates(column, serials=True) or bool(column.among(BLANKS).all())


def _add_id(survey: Survey, mapping: Mapping) -> None:
    """A board's first column names its tickets. Titles only put those of one moment in order."""
    first = survey.table.headers[0]
    names = list(islice(survey.columns[first], _SAMPLE))
    is_free = first not in (*mapping["stages"], *mapping.values())
    is_key = any(map(str.isdigit, "".join(names))) or max(map(len, names)) <= 3
    is_name = is_key or headers.holds_titles(first, survey.columns[first])
    if is_free and is_name and len(set(names)) > 0.9 * len(names):
        mapping["id"] = first


def _name_other_dates(survey: Survey, mapping: Mapping, line: Line) -> None:
    taken = [*mapping["stages"], mapping["done"], mapping.get("dropped"), *survey.table.other_drops]
    taken += [*survey.table.other_endings, mapping.get("started")]
    others = [
        header
        for header, column in survey.columns.items()
        if header not in taken and holds_dates(Column(column.blocks[:1]))
    ][:20]
    if others:
        reasons = {
            header: line.left_out.get(header) or survey.why_no_stage(header) for header in others
        }
        why = "; ".join(f"{header} is {reason}" for header, reason in reasons.items() if reason)
        survey.table.remarks.append(
            f"These columns hold dates and are not read as stages: {', '.join(others)}. "
            f"{why}{'. ' * bool(why)}If one is a stage, choose the columns for stages."
        )
    if endings := list(filter(headers.is_ending, mapping["stages"])):
        survey.table.warnings.append(
            f"A ticket is done at {mapping['done']}, and still open at {endings[-1]}. "
            f"If it is done at {endings[-1]}, choose that column for done."
        )
    elif not headers.is_ending(str(mapping["done"])):
        survey.table.warnings.append(
            f"No header is known to mean done, so a ticket is done at {mapping['done']}."
        )


def _read(sheet: Sheet, context: Context) -> Journeys:
    clock, chosen = context.clock, context.statuses
    stages = list(sheet.mapping["stages"])
    if len(stages) > limits.STATIONS:
        raise InputError(
            f"{len(stages)} stages are over the limit of {limits.STATIONS}; choose some"
        )
    if any(set(source.columns["stages"]) != set(stages) for source in sheet.sources()):
        raise InputError("the files have different stages; import them apart")
    entries, endings = dates_and_endings(sheet, clock, list(map(sheet.headed, stages)), "done")
    entered_us = np.array([sheet.readable(*pair) for pair in zip(entries, stages, strict=True)])
    left_us, is_dropped = fates(sheet, chosen, endings, entered_us.max(axis=0), stages)
    sheet.skip((entered_us == MISSING).all(axis=0), "it has no date in any stage before the last")
    journeys = entry_journeys(sheet, valid_names(stages), entered_us, left_us, is_dropped)
    is_done = sheet.used & (left_us != MISSING) & ~is_dropped
    if skipping := int((is_done & (entered_us == MISSING).any(axis=0)).sum()):
        sheet.remarks.append(
            f"A stage is blank in {skipping:,} of the {is_done.sum():,} done rows."
        )
    sheet.remarks.append("A stage that is blank or takes no time is skipped. Rework does not show.")
    return journeys


STAGES = Format(
    "stages",
    "stage dates",
    {
        "id": roles.ID,
        "stages": Role("when it entered each stage, in order", "", needed=True),
        "done": Role("when it was done", "Done", needed=True),
        **roles.FATE,
        **roles.DETAILS,
    },
    "give a row for each ticket, and a column of entry dates for each stage, the last being done",
    caps=(1000,),
    evidence=_evidence,
    complete=_complete,
    read=_read,
)
