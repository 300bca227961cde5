"""The command that turns a team's exports into a log."""

import shlex
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import flatout
from flatout.errors import InputError, quoted
from flatout.files import is_same_file
from flatout_app.cli.options import Json
from flatout_app.cli.output import print_json

if TYPE_CHECKING:
    from flatout.history.importing import QuestionError

_FLAGS = {"date_order": "--date-order ORDER", "columns": "--column ROLE=HEADER or --format NAME"}


def import_(
    files: Annotated[
        list[Path], typer.Argument(metavar="FILE...", help="JSON, CSV, TSV, xlsx or XES.")
    ],
    output: Annotated[
        Path | None,
        typer.Option("-o", "--output", metavar="LOG", help="Save the log; .gz compresses it."),
    ] = None,
    where: Annotated[
        list[str] | None,
        typer.Option(
            metavar="COLUMN=VALUES",
            help='Which rows count, such as "Team=Payments,Search" or "Type!=Bug". Repeatable.',
        ),
    ] = None,
    sub_tasks: Annotated[
        bool | None,
        typer.Option("--sub-tasks/--stories", help="Count a story's sub-tasks in its place."),
    ] = None,
    start: Annotated[
        str | None,
        typer.Option(
            metavar="STAGE",
            help="The stage or status at which cycle time starts.",
            show_default="the first after the backlog",
        ),
    ] = None,
    hours: Annotated[
        list[str] | None,
        typer.Option(
            "--hours",
            metavar="HOURS",
            help="The team's working hours. Repeatable.",
            show_default="mon-fri 09:00-17:00",
        ),
    ] = None,
    like: Annotated[
        Path | None,
        typer.Option(metavar="LOG", help="Make the choices that were made for this log."),
    ] = None,
    keep_odd: Annotated[
        bool | None,
        typer.Option(
            "--keep-odd/--set-aside-odd",
            help="Keep tickets with impossible dates, and blocks that arrive already closed.",
        ),
    ] = None,
    in_full: Annotated[
        bool, typer.Option("--all", help="Print every column, status, reviewer and note.")
    ] = False,
    format_name: Annotated[
        str | None,
        typer.Option(
            "--format",
            metavar="NAME",
            help="github, github-runs, stages, jira, beads, transitions, process or vidigi.",
            show_default="told by content",
        ),
    ] = None,
    column: Annotated[
        list[str] | None,
        typer.Option(metavar="ROLE=HEADER", help="Such as created=Opened. Repeatable."),
    ] = None,
    date_order: Annotated[
        str | None,
        typer.Option(metavar="ORDER", help="dmy, mdy or ymd.", show_default="told by the dates"),
    ] = None,
    zone: Annotated[
        str | None,
        typer.Option(
            "--zone",
            metavar="ZONE",
            help="The team's, such as Europe/Berlin or +01:00. Times without one are in it.",
            show_default="UTC",
        ),
    ] = None,
    time_unit: Annotated[
        str | None,
        typer.Option(
            metavar="UNIT",
            help="Of times that are bare numbers, such as hours.",
            show_default="minutes for vidigi",
        ),
    ] = None,
    worksheet: Annotated[
        str | None, typer.Option(metavar="NAME", help="Which sheet of a workbook, or list in JSON.")
    ] = None,
    encoding: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Such as windows-1251.", show_default="told by content"),
    ] = None,
    status: Annotated[
        list[str] | None,
        typer.Option(
            metavar="VALUE=MEANING",
            help="What a status or resolution means: done, dropped or open. Repeatable.",
        ),
    ] = None,
    agent_prefix: Annotated[
        list[str] | None,
        typer.Option(metavar="PREFIX", help="Of agents' branches, such as ai/. Repeatable."),
    ] = None,
    agent: Annotated[
        list[str] | None, typer.Option(metavar="LOGIN", help="A coding agent. Repeatable.")
    ] = None,
    bot: Annotated[
        list[str] | None,
        typer.Option(metavar="LOGIN", help="A bot, whose reviews do not count. Repeatable."),
    ] = None,
    human: Annotated[
        list[str] | None,
        typer.Option(metavar="LOGIN", help="A person who was taken for a bot. Repeatable."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Turn exports from GitHub, Jira, Beads, a board, a process log or vidigi into a log.

    \b
    flatout import prs.json runs.json -o history.json
    flatout import board.csv --date-order dmy --column done=Shipped
    flatout import jira.csv --where "Team=Payments" -o history.json
    flatout import newer.csv --like history.json -o history.json
    """
    from flatout.history.importing import QuestionError  # so that other commands start without it
    from flatout.history.lead_times import lead_times
    from flatout_app.cli.import_summary import print_summary

    if output and any(is_same_file(output, file) for file in files):
        raise InputError(f"-o: {output} is being imported; give the log another name")
    kinds = {"agent": agent, "bot": bot, "human": human}
    try:
        imported = flatout.import_history(
            *files,
            format=format_name,
            columns=_columns(column or []),
            date_order=date_order,
            zone=zone,
            time_unit=time_unit,
            worksheet=worksheet,
            encoding=encoding,
            statuses=_statuses(status or []),
            logins={login: kind for kind, given in kinds.items() for login in _listed(given)},
            agent_prefixes=_listed(agent_prefix),
            where=where or (),
            sub_tasks=sub_tasks,
            start=start,
            hours=hours or (),
            keep_odd=keep_odd,
            like=like,
        )
    except QuestionError as error:
        raise InputError(f"{error}\nTo choose, add {_flags(error)}.") from None
    log = imported.log
    if output:
        flatout.save_log(log, output)
    if as_json:
        figures = {"metrics": log.metrics(), "lead_times": list(map(asdict, lead_times(log)))}
        print_json({"hash": log.hash, "events": len(log)} | figures | imported.to_data())
        return
    print_summary(imported, in_full=in_full)
    print(f"Saved as {output}." if output else "Add -o history.json to save the log.")


def _flags(error: "QuestionError") -> str:
    from flatout.history.importing import MissingFieldsError, UnclearStatusError

    if isinstance(error, UnclearStatusError):
        return f"--status VALUE=MEANING, such as --status {shlex.quote(f'{error.values[0]}=done')}"
    if isinstance(error, MissingFieldsError) and error.candidates:
        return " or ".join(f"--column {shlex.quote(f'done={each}')}" for each in error.candidates)
    flags = _FLAGS[error.question]
    return f"{flags} or --encoding NAME" if "choose the encoding" in str(error) else flags


def _listed(given: list[str] | None) -> list[str]:
    return [each.strip() for text in given or [] for each in text.split(",") if each.strip()]


def _statuses(choices: list[str]) -> dict[str, str]:
    for choice in choices:
        if "=" not in choice:
            raise InputError(
                f"--status: {quoted(choice)} is not valid; give one such as Parked=dropped"
            )
    return {value: meaning for value, _, meaning in (each.rpartition("=") for each in choices)}


def _columns(choices: list[str]) -> dict[str, str | list[str]]:
    headers: dict[str, list[str]] = {}
    for choice in choices:
        role, equals, header = choice.partition("=")
        if not equals:
            raise InputError(f"--column: {quoted(choice)} is not valid; give ROLE=HEADER")
        headers.setdefault(role.strip().lower(), []).append(header)
    return {role: each[0] if len(each) == 1 else each for role, each in headers.items()}
