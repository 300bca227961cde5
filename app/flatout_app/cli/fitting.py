"""The commands that make a model of a history, and test it."""

import re
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

import flatout
from flatout.engines.runtime import DEFAULT_SEED
from flatout.errors import harmless, quoted
from flatout.files import is_same_file, write_atomically
from flatout.log.metric_table import describe
from flatout.log.stage_times import STAGE_HEADS, StageTime
from flatout_app.cli.options import Engine, Json, LogPath, Seed, VariantRuns
from flatout_app.cli.output import (
    engine_with_notice,
    print_json,
    print_table,
    print_verdict,
    progress_bar,
)

_BACKTEST_HEADS = {
    "actual": "Actual",
    "model": "Model",
    "model_low": "90% from",
    "model_high": "to",
    "baseline": "Reusing the past",
}
People = Annotated[
    list[str] | None,
    typer.Option(
        metavar="STATION=N",
        help="A head count, such as review=3; review=none sets the log's own aside. Repeatable.",
    ),
]


def fit(
    log: LogPath,
    output: Annotated[
        Path | None,
        typer.Option(
            "-o", "--output", metavar="MODEL", help="Write the model here, not to stdout."
        ),
    ] = None,
    people: People = None,
    efforts: Annotated[
        list[str] | None,
        typer.Option(
            "--effort",
            metavar="STATION=TIME",
            help="The work that a ticket really takes there, such as review=30m. Repeatable.",
        ),
    ] = None,
    options: Annotated[
        list[str] | None,
        typer.Option(
            "--option",
            metavar="SETTING[,SETTING…]",
            help="A what-if, tried in every fit that matches. Repeatable.",
            show_default="one more person at each staffed station",
        ),
    ] = None,
    runs: VariantRuns = None,
    seed: Seed = DEFAULT_SEED,
    engine: Engine = None,
    in_full: Annotated[
        bool, typer.Option("--all", help="Also print what the fit simplified or had to guess.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Write a model of the team that made a log, with each value marked by how sure it is.

    \b
    flatout import prs.json -o history.json
    flatout fit history.json --people review=3 --effort review=30m -o team.yaml
    """
    if output and is_same_file(output, log):
        raise flatout.InputError(f"-o: {output} is the log itself; give another name")
    history, heads, chosen = flatout.open_log(log), _head_counts(people), engine_with_notice(engine)
    with progress_bar("Fitting") as progress:
        found = flatout.fit(history, heads, effort=_efforts(efforts), progress=progress)
    if output:
        write_atomically(output, [found.text.encode()])
    what_ifs = [
        found.what_if(option, runs=runs, seed=seed, engine=chosen)
        for option in options or found.likely_options
    ]
    # Unasked, one that the history cannot settle would only repeat the fit's own verdict.
    verdicts = [each.verdict for each in what_ifs if options or in_full or not each.caution]
    verdicts += [each.baseline_note for each in what_ifs[:in_full]]
    if stage := found.unknown_stage:
        count, effort = found.people.get(stage) or 3, f"{stage}=30m"
        flags = shlex.join(["--people", f"{stage}={count}", "--effort", effort])
        verdicts.append(f"To state that work, add flags such as: {flags}")
    verdicts = [harmless(each) for each in verdicts]
    if as_json:
        print_json(found.to_data() | {"what_ifs": [each.to_data() for each in what_ifs]})
    elif output:
        print_verdict(found.verdict)
        _print_stages(found.time_by_stage)
        notes = (
            found.notes
            if in_full
            else [f"Saved as {output}. Add --all to see what the fit simplified."]
        )
        print(*verdicts, *map(harmless, notes), sep="\n\n")
    else:
        sys.stdout.buffer.write(found.text.encode())  # a model is UTF-8 on any terminal
        sys.stdout.buffer.flush()
        typer.echo("\n\n".join(verdicts), err=True, nl=bool(verdicts))


def backtest(
    log: LogPath,
    cut: Annotated[
        str | None,
        typer.Option(
            metavar="MONDAY",
            help="A date, or a duration such as 8w. All that follows it is predicted.",
            show_default="up to four cuts, 13 weeks apart",
        ),
    ] = None,
    people: People = None,
    runs: VariantRuns = None,
    seed: Seed = DEFAULT_SEED,
    engine: Engine = None,
    as_json: Json = False,
) -> None:
    """Fit a model to what was known at a cut, and score its forecast of what came next.

    \b
    flatout backtest history.json
    flatout backtest history.json --cut 2026-03-02 --people review=3
    """
    history, heads, chosen = flatout.open_log(log), _head_counts(people), engine_with_notice(engine)
    with progress_bar("Backtesting") as progress:
        found = flatout.backtest(
            history, heads, cut=cut, runs=runs, seed=seed, engine=chosen, progress=progress
        )
    if as_json:
        print_json(found.to_data())
        return
    print(found.verdict, end="\n\n")
    rows = [[f"The {found.actual.days:,.0f} days from {found.cut}", *_BACKTEST_HEADS.values()]]
    for row in found.rows()[:-1]:
        metric, values = describe(row["measure"]), [row[key] for key in _BACKTEST_HEADS]
        rows.append([metric.column_over(0), *(metric.text(each, values) for each in values)])
    print_table(rows)
    more = ["Add --json to see the earlier cuts."] * bool(found.earlier)
    caveats = (each for each in history.header.caveats.values() if each in found.fit.notes)
    print("", *caveats, *more, sep="\n")


def _print_stages(times: Sequence[StageTime]) -> None:
    if len(times) > 1:
        print_table([STAGE_HEADS, *(each.cells for each in times)])
        print()


def _efforts(texts: list[str] | None) -> dict[str, str]:
    efforts = {}
    for text in texts or ():
        station, _, time = (part.strip() for part in text.rpartition("="))
        if not (station and time):
            raise flatout.InputError(f"effort: {quoted(text)} is not valid; write it as review=30m")
        efforts[station] = time
    return efforts


def _head_counts(texts: list[str] | None) -> dict[str, int | None]:
    counts = {}
    for text in texts or ():
        if not (match := re.fullmatch(r"\s*(.+?)\s*=\s*(?:([0-9]{1,9})|none|)\s*", text)):
            raise flatout.InputError(f"people: {quoted(text)} is not valid; write it as review=3")
        counts[match[1]] = int(match[2]) if match[2] else None
    return counts
