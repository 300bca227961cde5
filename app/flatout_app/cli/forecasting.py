"""The command that says how many by when."""

import json
from pathlib import Path
from typing import Annotated

import typer

import flatout
from flatout.engines.runtime import DEFAULT_SEED
from flatout.errors import harmless
from flatout.experiments.levers.overrides import texts_of, warned, warnings_of
from flatout.experiments.runs.intervals import parse_share
from flatout.files import is_same_file, write_atomically
from flatout.spec.durations import HOUR, rounded
from flatout.tables import csv_bytes
from flatout_app.cli.invocation import check_output
from flatout_app.cli.options import Engine, Json, Runs, Seed, Settings
from flatout_app.cli.output import engine_with_notice, print_json, print_table, progress_bar

_MOST_TICKETS_SHOWN = 15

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
    by: Annotated[
        str | None,
        typer.Option(metavar="WHEN", help="How many by the end of this date, or in this time."),
    ] = None,
    tickets: Annotated[
        int | None, typer.Option(metavar="N", help="When any N more will be done.")
    ] = None,
    now: Annotated[
        str | None,
        typer.Option(
            metavar="DATE",
            help="Forecast from the start of this day, and look at nothing later.",
            show_default="a log's end, a model's start",
        ),
    ] = None,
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
    flatout forecast factory --by 2w --set review.servers=2
    """
    from flatout.history.forecasting import open_source  # other commands start without it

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
            skip=skip or (),
            runs=runs,
            seed=seed,
            engine=engine,
            progress=progress,
        )
    data = warned(found.to_data(), warnings)
    if output and output.suffix.lower() == ".csv":
        write_atomically(output, [csv_bytes(found.rows())])
    elif output:
        write_atomically(output, [f"{json.dumps(data, indent=2)}\n".encode()])
    if as_json:
        print_json(data)
        return
    print(data["verdict"], *([found.record.verdict] if found.record else []), sep="\n\n")
    if found.open:
        _print_open(found)
    print("", *map(harmless, found.notes), sep="\n")


def _print_open(found: "flatout.Forecast") -> None:
    at_risk = sorted(found.open, key=lambda each: (each.likely_abandoned, each.chance))
    print(f"\n{found.open_verdict}\n")
    rows = [
        (
            str(each.ticket),
            each.station,
            rounded(each.age_hours * HOUR),
            each.chance_words,
            "likely abandoned" * each.likely_abandoned,
        )
        for each in at_risk[:_MOST_TICKETS_SHOWN]
    ]
    print_table([("ticket", "station", "age", "chance", ""), *rows])
    if more := len(at_risk) - len(rows):
        print(f"…and {more:,} more; -o open.csv saves them all.")
