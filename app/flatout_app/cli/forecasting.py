"""The commands that say how many by when, and write the week's report of a history."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

import flatout
from flatout.engines.runtime import DEFAULT_SEED
from flatout.errors import harmless
from flatout.experiments.forecast.ask import chance_words
from flatout.experiments.levers.overrides import texts_of, warned, warnings_of
from flatout.experiments.runs.intervals import parse_share
from flatout.files import is_same_file, write_atomically
from flatout.spec.durations import HOUR, rounded
from flatout.tables import csv_bytes
from flatout_app.cli.invocation import check_output
from flatout_app.cli.options import Engine, Json, Runs, Seed, Settings
from flatout_app.cli.output import engine_with_notice, print_json, print_table, progress_bar

_MOST_SHOWN, _MOST_FOR_A_REASON = 10, 5
_NOT_ABOUT_PACE = (
    *("undated_drops", "whole_days", "drafts", "undated_reviews"),
    *("partial_ci", "ci_durations", "partial_changelog"),
)
"""Caveats that change no forecast. The import has printed them, and --json repeats them."""

By = Annotated[
    str | None,
    typer.Option(metavar="WHEN", help="How many by the end of this date, or in this time."),
]
EpicName = Annotated[
    str | None, typer.Option(metavar="NAME", help="When this epic will be finished.")
]
Now = Annotated[
    str | None,
    typer.Option(
        metavar="DATE",
        help="Forecast from the start of this day, and look at nothing later.",
        show_default="a log's end, a model's start",
    ),
]
Since = Annotated[
    str | None, typer.Option("--from", metavar="DATE", help="Learn the pace only from this day on.")
]
Skip = Annotated[
    list[str] | None,
    typer.Option(metavar="DATE..DATE", help="Do not learn from these weeks. Repeatable."),
]


def forecast(
    source: Annotated[
        str,
        typer.Argument(metavar="SOURCE", help="A saved log, a model file or an example's name."),
    ],
    by: By = None,
    tickets: Annotated[
        int | None, typer.Option(metavar="N", help="When any N more will be done.")
    ] = None,
    epic: EpicName = None,
    now: Now = None,
    share: Annotated[
        str,
        typer.Option(
            "--share", metavar="SHARE", help="Count only this share of what the team finishes."
        ),
    ] = "100%",
    since: Since = None,
    skip: Skip = None,
    settings: Settings = None,
    runs: Runs = None,
    seed: Seed = DEFAULT_SEED,
    engine: Engine = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "-o", "--output", metavar="FILE", help="Save the open tickets as .csv, or all as .json."
        ),
    ] = None,
    as_json: Json = False,
) -> None:
    """Forecast how many tickets will be done by a date, or when so many will be.

    \b
    flatout forecast history.json --by 2027-03-31
    flatout forecast history.json --tickets 40 --skip 2026-12-21..2027-01-03
    flatout forecast history.json --epic APP-12 --by 3m
    flatout forecast factory --by 2w --set review.servers=2
    """
    from flatout.history.forecasting import open_source  # other commands start without it
    from flatout.history.forecasting.outcome import open_rows, what_came

    check_output(output, (".csv", ".json"))
    if output and is_same_file(output, source):
        raise flatout.InputError(f"-o: {output} is the source itself; give another name")
    opened = open_source(source)
    warnings = []
    if isinstance(opened, flatout.Model):
        opened, engine = flatout.load(opened, settings or ()), engine_with_notice(engine)
        warnings = warnings_of(opened, texts_of(settings or ()))
    elif settings:
        raise flatout.InputError(
            "--set changes a model, and this is a log; make a model of it with `flatout fit`"
        )
    with progress_bar("Forecasting") as progress:
        found = flatout.forecast(
            opened,
            now=now,
            by=by,
            tickets=tickets,
            share=parse_share("share", share),
            since=since,
            epic=epic,
            skip=skip or (),
            runs=runs,
            seed=seed,
            engine=engine,
            progress=progress,
        )
    log = opened if isinstance(opened, flatout.Log) else None
    data = warned(found.to_data(), warnings)
    if output and output.suffix.lower() == ".csv":
        write_atomically(output, [csv_bytes(open_rows(found, log))])
    elif output:
        write_atomically(output, [f"{json.dumps(data, indent=2)}\n".encode()])
    if as_json:
        print_json(data)
        return
    alone = found.epic.alone_words(found.ask) if found.epic else ""
    said = (data["verdict"], what_came(found, log) if log else "", alone, found.record_verdict)
    print(*map(harmless, filter(None, said)), sep="\n\n")
    if found.epic:
        _print_tickets(found, f"What holds {found.epic.name} open:", set(found.epic.numbers))
    elif found.setup and found.open:
        _print_tickets(found, found.open_verdict, {each.number for each in found.open})
    elif log:
        _print_epics(found)
        _print_chase(found)
    caveats = log.header.caveats if log else {}
    unsaid = {caveats.get(topic) for topic in _NOT_ABOUT_PACE}
    print("", *(harmless(note) for note in found.notes if note not in unsaid), sep="\n")


def report_history(source: str, output: Path, *, as_json: bool, **asked: Any) -> None:
    """What `flatout report` does with a log. `asked` is as `flatout.forecast` takes it."""
    from flatout.history.forecasting.from_history import USUAL_SPAN
    from flatout.history.forecasting.last_week import last_week
    from flatout_view.forecast.weekly_report import weekly_report

    if is_same_file(output, source):
        raise flatout.InputError(f"-o: {output} is the source itself; give another name")
    log = flatout.open_log(source)
    asked.setdefault("by", USUAL_SPAN)
    week = last_week(log, flatout.forecast(log, **asked))
    write_atomically(output, [weekly_report(Path(source).name, log, week).encode()])
    if as_json:
        print_json({"forecast": week.now.to_data(), "last_week": week.to_data()})
    else:
        print(harmless(week.now.verdict), harmless(week.verdict), sep="\n\n")
    typer.echo(f"Wrote {output}.", err=True)


def _print_epics(found: "flatout.Forecast") -> None:
    if not (found.epics and found.epics.each):
        return
    print(f"\n{found.epics_verdict}\n")
    rows = [
        (
            each.name + " (idle)" * (not each.is_under_way),
            f"{each.done:,}",
            f"{len(each.open):,}",
            chance_words(each.chance),
            *(str(found.ask.plain(t_us) or "-") for t_us in each.dates),
        )
        for each in found.epics.each[:_MOST_SHOWN]
    ]
    print_table([("epic", "done", "open", "chance", "50% by", "85% by"), *rows])
    if more := len(found.epics.each) - len(rows):
        print(f"…and {more:,} more; --json has them all, and --epic NAME tells of one.")
    print(f"\n{found.epics.record.verdict}")


def _print_chase(found: "flatout.Forecast") -> None:
    if not found.open:
        return
    print(f"\n{found.open_verdict} {found.chase_verdict}")
    if pressing := found.most_pressing(_MOST_FOR_A_REASON):
        print()
        print_table(
            [("ticket to chase", "why"), *((str(each.ticket), each.why) for each in pressing)], {1}
        )
    print("\nAdd -o open.csv to save each open ticket's chance of being done.")


def _print_tickets(found: "flatout.Forecast", heading: str, numbers: set[int]) -> None:
    chosen = sorted((t for t in found.open if t.number in numbers), key=lambda each: each.chance)
    if not chosen:
        return
    print(f"\n{harmless(heading)}\n")
    rows = [
        (str(each.ticket), each.place, rounded(each.age_hours * HOUR), each.chance_words)
        for each in chosen[:_MOST_SHOWN]
    ]
    print_table([("ticket", "station", "age", "chance"), *rows])
    if more := len(chosen) - len(rows):
        print(f"…and {more:,} more; -o open.csv saves them all.")
