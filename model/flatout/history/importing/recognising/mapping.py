"""Which format a table has, and which of its columns fills each role."""

from collections.abc import Mapping as AnyMapping
from collections.abc import Sequence
from itertools import islice

import numpy as np

from flatout.errors import InputError, quoted, suggestion
from flatout.history.importing.formats import (
    BEGINS,
    ENDS,
    JIRA,
    PROCESS,
    PULLS,
    RUNS,
    STAGES,
    TRANSITIONS,
    VIDIGI,
    Format,
    plain,
)
from flatout.history.importing.recognising import by_values, headers
from flatout.history.importing.recognising.refusals import missing_fields
from flatout.history.importing.recognising.survey import Line, Survey, holds_dates
from flatout.history.importing.result import Mapping
from flatout.history.importing.table import BLANKS, Column, FileTable, keyword

Choices = AnyMapping[str, str | Sequence[str] | None]
"""The user's header for each role; None or "" leaves a role empty."""

_ONLY_OF_PULLS = {"headrefname", "isdraft", "mergedat", "pullrequestkey", "pullrequestmergedat"}
_OF_GITHUB = {"authorlogin", "userlogin"}
_ONLY_OF_RUNS = {"conclusion", "workflowname", "workflowid"}
_SAMPLE = 200


def format_of(survey: Survey, chosen: Choices) -> Format:
    present = {plain(header) for header in survey.columns}

    def has(layout: Format, *roles: str) -> bool:
        usual = survey.usual(layout)
        return all(chosen.get(role) or role in usual for role in roles)

    if has(VIDIGI, "event_type") and (has(VIDIGI, "entity") or has(VIDIGI, "event", "time")):
        return VIDIGI
    if has(PROCESS, "case", "activity"):
        return PROCESS
    if present & _ONLY_OF_RUNS and ("createdat" in present or not survey.dated):
        return RUNS
    if chosen.get("stages"):
        return STAGES
    if chosen.get("time") or _lists_transitions(survey):
        return TRANSITIONS
    if survey.tool and survey.tool.layout and not chosen.get("done"):
        return survey.tool.layout
    if _lists_issues(survey) or (chosen.get("resolved") and has(JIRA, "created")):
        return JIRA
    dated, of_pulls = survey.dated, survey.usual(PULLS).values()
    has_ending = has(JIRA, "resolved") or any(map(headers.is_ending, survey.columns))
    # A board may have a stage called Merged too, but it has others beside it.
    if not survey.tool and (
        (all(header in of_pulls for header in dated) and has(PULLS, "merged"))
        or (dated == ["createdAt"] and not has_ending)
        or present & (_ONLY_OF_PULLS | _OF_GITHUB)
        or ({"number", "createdat"} <= present and "completedat" not in present)
    ):
        return PULLS
    if chosen.get("merged"):
        return PULLS
    if chosen.get("done"):
        return STAGES
    if has(JIRA, "created", "resolved") and (len(dated) <= 2 or _has_one_stage(survey)):
        return JIRA
    if len(dated) < 2 and (has(JIRA, "created") or "issuekey" in present):
        return JIRA
    is_process = has(PROCESS, "case") or has(PROCESS, "activity", "end")
    return PROCESS if is_process and (len(dated) < 2 or has(PROCESS, "start", "end")) else STAGES


def _has_one_stage(survey: Survey) -> bool:
    usual, line = survey.usual(JIRA), survey.line([])
    return not survey.drops and (line.stages, line.done) == (
        [usual["created"]],
        usual["resolved"],
    )


def _lists_issues(survey: Survey) -> bool:
    """GitHub's issues have the fields of pull requests, but other addresses and none is MERGED."""
    links = [header for header in survey.columns if plain(header) in ("url", "htmlurl")]
    is_apart = not _ONLY_OF_PULLS.intersection(map(plain, survey.columns))
    state = survey.columns.get("state") if "closedAt" in survey.columns else None
    is_unmerged = state and state.among(["closed"]).any() and not state.among(["merged"]).any()
    is_linked = any("/issues/" in cell for h in links for cell in islice(survey.columns[h], 1))
    return (
        is_apart
        and {"created", "resolved"} <= survey.usual(JIRA).keys()
        and (is_linked or bool(is_unmerged and not links and "reviews" not in survey.columns))
        and len(survey.dated) <= 2
    )


def _lists_transitions(survey: Survey) -> bool:
    """A ticket has rows with different statuses, or a row says which status it left."""
    usual = by_values.transition_columns(survey)
    if not {"id", "status"} <= usual.keys():
        return False
    if "from" in usual and not holds_dates(survey.sample(str(usual["from"]))):
        return True
    tickets, statuses = (survey.sample(str(usual[role])).stripped() for role in ("id", "status"))
    pairs = set(zip(tickets, statuses, strict=True))
    if len(pairs) - len(set(tickets)) < max(1, len(set(tickets)) // 5) or "" in tickets:
        return False
    # Exports of one board from several days repeat its tickets too, but their endings differ.
    varying = _varying(survey, usual)
    return bool(varying) and not any(map(headers.is_ending, varying))


def _varying(survey: Survey, mapping: Mapping) -> list[str]:
    """The columns of dates that differ between the rows of a ticket, the fullest first."""
    tickets = survey.sample(str(mapping["id"])).stripped()
    dated = [
        header
        for header in survey.columns
        if holds_dates(survey.sample(header), serials=header == mapping.get("time"))
    ]
    counts = {h: len(set(zip(tickets, survey.sample(h), strict=True))) for h in dated}
    varying = [header for header in dated if counts[header] > len(set(tickets))]
    return sorted(varying, key=lambda header: survey.sample(header).among(BLANKS).sum())


def mapping_of(
    survey: Survey, layout: Format, chosen: Choices, also: Sequence[str] = ()
) -> Mapping:
    """Raises if a role that the format needs, or one of `also`, has no column."""
    table = survey.table
    given = {role: _found(table, role, value) for role, value in chosen.items()}
    taken = [h for value in given.values() for h in ([value] if isinstance(value, str) else value)]
    usual = by_values.transition_columns(survey) if layout is TRANSITIONS else survey.usual(layout)
    mapping = {role: header for role, header in usual.items() if header not in taken} | given
    line = Line([])
    if layout is JIRA:
        _add_by_subject(survey, mapping)
    if layout in (STAGES, JIRA) and "dropped" not in given:
        _add_drops(survey, mapping, taken)
    if layout in (STAGES, JIRA):
        _add_by_values(survey, mapping, taken)
    if layout is PULLS and "merged" not in mapping and "state" not in given:
        flags = [header for header in survey.columns if plain(header) in ("merged", "ismerged")]
        mapping["state"] = flags[0] if flags else mapping.get("state", "")
    if layout is STAGES:
        line = _add_stages(survey, mapping, given)
    if layout is STAGES and "id" not in mapping and survey.columns:
        _add_id(survey, mapping)
    if layout is TRANSITIONS and "time" not in given and mapping.get("id"):
        _add_time(survey, mapping)
    if layout is PROCESS and "lifecycle" not in mapping:
        _add_lifecycle(survey, mapping)
    mapping = {role: mapping[role] for role in layout.roles if mapping.get(role)}
    if missing := _lacking(survey, layout, mapping, also):
        raise missing_fields(survey, layout, mapping, missing, line)
    if layout is STAGES:
        _name_other_dates(survey, mapping, line)
    return mapping


def _add_by_subject(survey: Survey, mapping: Mapping) -> None:
    """Fills the roles whose headers are spelled in ways that no list has."""
    for role, test in (("created", headers.is_creation), ("resolved", headers.is_ending)):
        free = [h for h in survey.columns if test(h) and h not in mapping.values()]
        dated = [h for h in free if holds_dates(survey.columns[h], serials=True)]
        if role not in mapping and dated:
            mapping[role] = dated[0]


def _add_by_values(survey: Survey, mapping: Mapping, taken: list[str]) -> None:
    finders = {"status": by_values.status_column, "resolution": by_values.resolution_column}
    for role, find in finders.items():
        if role not in mapping and not (survey.tool and role in survey.tool.ignored):
            mapping[role] = find(survey, [*taken, *map(str, mapping.values())])


def _add_drops(survey: Survey, mapping: Mapping, taken: list[str]) -> None:
    """A board may have several columns for them, such as Cancelled and Duplicate."""
    drops = [header for header in survey.drops if header not in taken]
    if drops and mapping.get("dropped") not in drops:
        mapping["dropped"] = drops[0]
    if others := [header for header in drops if header != mapping.get("dropped")]:
        survey.table.other_drops = others
        survey.table.remarks.append(f"A date under {' or '.join(others)} is a drop too.")


def _add_stages(survey: Survey, mapping: Mapping, given: Mapping) -> Line:
    for role in ("done", "dropped"):  # a column of that name may hold a reason
        column = survey.columns.get(str(mapping.get(role)))
        if role not in given and column and not _may_be_dates(column):
            del mapping[role]
    others = [str(header) for role, header in mapping.items() if role not in ("done", "stages")]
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


def _add_time(survey: Survey, mapping: Mapping) -> None:
    """A changelog calls the time of a change `created` too, so the data decides."""
    varying = _varying(survey, mapping)
    if varying and mapping.get("time") not in varying:
        mapping["time"] = varying[0]
    if "time" not in mapping and "created" in mapping:
        mapping["time"] = mapping["created"]
    if mapping.get("created") in (*varying, mapping.get("time")):
        mapping.pop("created", None)


def _add_lifecycle(survey: Survey, mapping: Mapping) -> None:
    """Under any header, a column that is mostly starts and completions."""
    for header in survey.columns:
        if header not in mapping.values():
            cells = [keyword(cell) for cell in islice(survey.columns[header], _SAMPLE)]
            begins, ends = (np.isin(cells, words).sum() for words in (BEGINS, ENDS))
            if begins and ends and 2 * (begins + ends) > len(cells):
                mapping["lifecycle"] = header
                return


def _lacking(survey: Survey, layout: Format, mapping: Mapping, also: Sequence[str]) -> list[str]:
    needed = [name for name, role in layout.roles.items() if role.needed or name in also]
    missing = [role for role in needed if role not in mapping]
    if layout is PULLS and "merged" in missing:
        state = survey.columns.get(str(mapping.get("state")))
        own = survey.tool.statuses if survey.tool else {}
        if "closed" not in mapping:
            missing.append("closed")
        elif state and (own or state.among(["merged", "true"]).any()):
            missing.remove("merged")
    if "resolved" in missing and (
        "changelog" in mapping or ("changed" in mapping and {"status", "category"} & mapping.keys())
    ):
        missing.remove("resolved")
    return missing


def _name_other_dates(survey: Survey, mapping: Mapping, line: Line) -> None:
    taken = [*mapping["stages"], mapping["done"], mapping.get("dropped"), *survey.table.other_drops]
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
        survey.table.remarks.append(
            f"A ticket is done at {mapping['done']}, and still open at {endings[-1]}. "
            f"If it is done at {endings[-1]}, choose that column for done."
        )
    elif not headers.is_ending(str(mapping["done"])):
        survey.table.remarks.append(
            f"No header is known to mean done, so a ticket is done at {mapping['done']}."
        )


def _found(table: FileTable, role: str, value: str | Sequence[str] | None) -> str | list[str]:
    if not value:
        return ""
    if role == "stages":
        is_listed = isinstance(value, str) and value not in table.headers
        names = (value.split(",") if is_listed else [value]) if isinstance(value, str) else value
        return list(dict.fromkeys(_header(table, role, name) for name in names))
    if not isinstance(value, str):
        if len(value) > 1:
            raise InputError(f"columns: {role} takes one column, not {len(value)}")
        value = value[0]
    return _header(table, role, value)


def _header(table: FileTable, role: str, name: str) -> str:
    matches = [header for header in table.headers if plain(header) == plain(name)]
    if name in table.headers or matches:
        return name if name in table.headers else matches[0]
    mend = suggestion(name, table.headers[:100])
    raise InputError(f"{table.file}: there is no column {quoted(name)} for {role}; {mend}")
