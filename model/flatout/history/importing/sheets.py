"""From tables to the sheet of tickets, and the sheet that joins it if there is one."""

from flatout.errors import InputError
from flatout.history.importing.formats import FORMATS, format_of
from flatout.history.importing.formats.format import Evidence, Format
from flatout.history.importing.recognising.mapping import Chosen, Draft
from flatout.history.importing.recognising.refusals import missing_fields
from flatout.history.importing.recognising.survey import Survey
from flatout.history.importing.table import FileTable
from flatout.history.importing.tickets.sheet import Sheet


def sheets_of(tables: list[FileTable], given: Format | None, columns: Chosen) -> list[Sheet]:
    of_main = {role: header for role, header in columns.items() if "." not in role}
    groups: dict[Format, list[Survey]] = {}
    for survey in map(Survey, tables):
        layout = given or format_of(survey, of_main)[0]
        if len(tables) > 1 and (given or of_main):  # those choices are not about a file that joins
            own = format_of(survey, {})[0]
            layout = own if own.joins == layout.name else layout
        groups.setdefault(layout, []).append(survey)
        for beside in map(Survey, survey.table.beside):
            other, evidence = format_of(beside, {})
            if other.joins == layout.name and evidence >= Evidence.OWN_ROWS:
                groups.setdefault(other, []).append(beside)
                survey.table.unread_lists.remove(beside.table.lists[0])
        survey.table.beside = []
    main, *joined = sorted(groups, key=lambda each: FORMATS.get(each.joins or "") in groups)
    if len(joined) > 1 or (joined and joined[0].joins != main.name):
        found = ", and ".join(f"{g[0].table.file} holds {f.title}" for f, g in groups.items())
        raise InputError(
            f"{found}; import them apart, since only runs can join pull requests, and only "
            "changes of status can join issues"
        )

    def under(prefix: str) -> Chosen:
        chosen = columns.items() if prefix else ()
        return {r.removeprefix(prefix): header for r, header in chosen if r.startswith(prefix)}

    return [
        _sheet(main, groups[main], {**of_main, **under(main.prefix)}, is_joined=bool(joined)),
        *(_sheet(each, groups[each], under(each.prefix), is_joined=True) for each in joined),
    ]


def _sheet(layout: Format, surveys: list[Survey], columns: Chosen, *, is_joined: bool) -> Sheet:
    parts = []
    for survey in surveys:
        draft = Draft(survey, layout, columns, is_joined=is_joined)
        draft.wanted += layout.needed_to_join * is_joined
        draft.take_choices()
        layout.complete(draft)
        if draft.missing():
            raise missing_fields(draft)
        parts.append((survey.table, draft.filled()))
    return Sheet(layout, parts, list(columns))
