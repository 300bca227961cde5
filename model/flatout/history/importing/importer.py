"""From files to an `Import`."""

from collections.abc import Iterable, Mapping
from functools import cache, partial

from msgspec.structs import replace

from flatout import limits
from flatout.errors import InputError, quoted, suggestion
from flatout.history.importing.caveats import caveats_of
from flatout.history.importing.choices import Like, choices_of, overridden, veiled_if_note
from flatout.history.importing.dates.clock import Clock
from flatout.history.importing.dates.stamps import MISSING
from flatout.history.importing.files.opening import Opener
from flatout.history.importing.files.unpacking import Allowance
from flatout.history.importing.formats import FORMATS, RUNS
from flatout.history.importing.formats.format import Context
from flatout.history.importing.github.authors import Authors, veiled_login
from flatout.history.importing.recognising.headers import holds_titles
from flatout.history.importing.recognising.mapping import Chosen
from flatout.history.importing.result import Counts, Import
from flatout.history.importing.sheets import sheets_of
from flatout.history.importing.tickets import filters
from flatout.history.importing.tickets.details import details_of
from flatout.history.importing.tickets.fates import Statuses
from flatout.history.importing.tickets.hierarchy import count_one_level, stories_of
from flatout.history.importing.tickets.journeys import log_of
from flatout.history.importing.tickets.oddities import set_aside
from flatout.history.importing.tickets.sheet import BACKWARDS, Sheet
from flatout.history.importing.tickets.visits import Journeys
from flatout.log.details import Choices
from flatout.spec.hours import Hours
from flatout.spec.reader import located

_SWAPPED = (
    "Rows that finish before they start can mean that a spreadsheet swapped day and month up to "
    "the 12th of each month. Other rows are then wrong too: import the file as it was exported."
)


def import_history(
    *files: object,
    format: str | None = None,  # noqa: A002
    columns: Chosen | None = None,
    date_order: str | None = None,
    zone: str | None = None,
    time_unit: str | None = None,
    worksheet: str | None = None,
    encoding: str | None = None,
    statuses: Mapping[str, str] | None = None,
    logins: Mapping[str, str] | None = None,
    agent_prefixes: Iterable[str] = (),
    where: Iterable[str] = (),
    sub_tasks: bool | None = None,
    start: str | None = None,
    hours: Iterable[str] = (),
    keep_odd: bool | None = None,
    like: Like | None = None,
    max_bytes: int = limits.IMPORT_BYTES,
) -> Import:
    """Reads exports into a log, and says what it understood. Each choice overrides a finding.

    A file is a path, a name and its bytes, a data frame, a list of dicts or a vidigi logger.
    Several must have one format, except that workflow runs may join pull requests, and changes of
    status may join issues. `statuses` says whether a value means done, dropped or open, and
    `logins` whether one is a human's, an agent's or a bot's. `where` lists filters such as
    "Team=Payments". `like` is an earlier import's log, whose choices are made again.
    """
    if not files:
        raise InputError("give a file to import")
    earlier = choices_of(like)
    given = {
        "format": format,
        "columns": {
            role: header or "" if isinstance(header, str | None) else list(header)
            for role, header in (columns or {}).items()
        },
        "date_order": date_order,
        "zone": zone,
        "time_unit": time_unit,
        "worksheet": worksheet,
        "encoding": encoding,
        "statuses": dict(statuses or {}),
        "logins": dict(logins or {}),
        "agent_prefixes": _listed(agent_prefixes),
        "where": list(map(str, filters.merged(earlier.where, _listed(where)))),
        "sub_tasks": None if sub_tasks is None else bool(sub_tasks),
        "start": start,
        "hours": _listed(hours) or None,
        "keep_odd": None if keep_odd is None else bool(keep_odd),
    }
    return _imported(files, overridden(earlier, given), Allowance(max_bytes))


def _listed(texts: Iterable[str]) -> list[str]:
    return [texts] if isinstance(texts, str) else list(texts)


def _imported(files: Iterable[object], choices: Choices, allowance: Allowance) -> Import:
    if choices.format and choices.format not in FORMATS:
        mend = suggestion(choices.format, FORMATS)
        raise InputError(f"format: {quoted(choices.format)} is not valid; {mend}")
    if choices.hours:
        with located("hours"):
            choices = replace(choices, hours=Hours.parse(";".join(choices.hours)).to_data())
    clock = Clock(choices.date_order, choices.zone, choices.time_unit)
    authors = Authors(choices.logins, choices.agent_prefixes)
    context = Context(clock, Statuses(choices.statuses), authors)
    opener = Opener(allowance, choices.worksheet, choices.encoding)
    tables = [opener.table(file) for file in files]
    allowance.check_rows(sum(len(table.rows) for table in tables))
    sheets = sheets_of(tables, FORMATS.get(choices.format or ""), choices.columns)
    main, context.joined = sheets[0], sheets[1] if sheets[1:] else None
    layout = FORMATS[main.layout.name]

    rules = list(map(filters.Filter.parse, choices.where))
    stories = stories_of(main) if rules and choices.sub_tasks else None
    where, is_asked_for = filters.apply(main, rules, stories)
    epics = None
    if "epic" in layout.roles:
        epics = count_one_level(main, sub_tasks=choices.sub_tasks, is_asked_for=is_asked_for)
    journeys = layout.read(main, context)
    if not (choices.keep_odd or clock.time_unit or layout is RUNS):
        journeys = set_aside(main, journeys, clock.zone)
    details = details_of(main, journeys, clock, epics, choices.start)

    main.warnings += context.statuses.unused()
    is_named, caveats = _may_keep_names(main), caveats_of(main, journeys, clock)
    caveats |= context.joined.caveats if context.joined else {}
    notes = [note for sheet in sheets for note in sheet.notes()]
    if clock.date_order in ("dmy", "mdy") and any(note.reason == BACKWARDS for note in notes):
        main.warnings.append(_SWAPPED)
    warnings = [each for sheet in sheets for each in sheet.warnings]
    remarks = [each for sheet in sheets for each in sheet.remarks]
    logins = {veiled_login(login): kind for login, kind in choices.logins.items()}
    statuses = {veiled_if_note(value): meaning for value, meaning in choices.statuses.items()}
    kept = replace(choices, logins=logins, statuses=statuses, where=list(map(str, where)))
    return Import(
        log=log_of(journeys, details, layout.name, clock, caveats, kept, is_named=is_named),
        files=[source for sheet in sheets for source in sheet.sources()],
        date_order=clock.date_order,
        zone=str(clock.zone),
        time_unit=clock.time_unit,
        counts=_counts(sheets, journeys),
        notes=notes,
        remarks=[*warnings, *remarks, *caveats.values()],
        ci=context.ci,
        statuses=main.statuses,
        reviewers=context.reviewers,
        warnings=warnings,
        start=details.start,
        values=cache(partial(filters.offered, main)),
    )


def _may_keep_names(sheet: Sheet) -> bool:
    """A log is made to be shared, and titles are not."""
    for role in ("id", "case"):
        if sheet.has(role) and holds_titles(sheet.header(role), sheet.column(role)):
            sheet.remarks.append(
                f"{sheet.header(role)} seems to hold titles, so the log numbers its tickets."
            )
            return False
    return True


def _counts(sheets: list[Sheet], journeys: Journeys) -> Counts:
    read, used = sum(map(len, sheets)), sum(int(sheet.used.sum()) for sheet in sheets)
    has_left = journeys.left_us != MISSING
    left, dropped = int(has_left.sum()), int((has_left & journeys.dropped).sum())
    return Counts(
        read, used, read - used, len(has_left), left - dropped, len(has_left) - left, dropped
    )
