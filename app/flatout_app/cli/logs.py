"""The commands that read saved logs."""

import json
from dataclasses import asdict
from typing import Annotated

import typer

import flatout
from flatout.errors import InputError, harmless, quoted
from flatout.experiments.forecast.ask import counted
from flatout.log.calendar import Calendar
from flatout.log.check import check as check_log
from flatout.log.diff import Event, first_difference
from flatout.log.fold import State
from flatout.spec.durations import Duration
from flatout.spec.reader import located
from flatout_app.cli.options import All, Json, LogPath, Warmup
from flatout_app.cli.output import number, print_json, print_metrics, print_table
from flatout_app.cli.runs import print_run


def stats(
    log: LogPath,
    warmup: Warmup = "0",
    since: Annotated[
        str | None,
        typer.Option("--from", metavar="WHEN", help="Measure from this date, or time in the log."),
    ] = None,
    until: Annotated[
        str | None, typer.Option("--to", metavar="WHEN", help="Measure to the end of this date.")
    ] = None,
    split: Annotated[
        str | None,
        typer.Option(metavar="WHEN", help="Compare what came after with what came before."),
    ] = None,
    in_full: All = False,
    as_json: Json = False,
) -> None:
    """Print a log's metrics, or compare the time after a change with the time before.

    \b
    flatout stats log.json --warmup 2d
    flatout stats history.json --from 2026-07-01 --to 2026-09-30
    flatout stats history.json --split 2026-10-05
    """
    if since is not None and warmup != "0":
        raise flatout.InputError("--warmup and --from both say where to start; give one")
    opened = flatout.open_log(log)
    if since is None and until is None and split is None:
        print_run(opened, warmup, as_json=as_json, in_full=in_full)
        return
    from flatout.history import periods  # only those who ask for a period pay for it

    since = since if warmup == "0" else warmup
    period = periods.Period.of(opened, since, until)
    compared = None if split is None else periods.split(opened, split, since=since, until=until)
    if as_json:
        data = {"hash": opened.hash, "events": len(opened), "period": period.to_data()}
        print_json(data | {"metrics": period.metrics()} | (compared.to_data() if compared else {}))
    elif compared:
        print(compared.verdict, end="\n\n")
        print_table(compared.cells())
        print("", *map(harmless, filter(None, [compared.pace_verdict, *compared.notes])), sep="\n")
    else:
        print(harmless(period.verdict), end="\n\n")
        print_metrics(period.metrics(), 0, in_full=in_full)
        method = "The table counts only the tickets that arrived in the period, as at its end."
        print(method, *map(harmless, period.caveats), sep="\n")


def state(
    log: LogPath,
    at: Annotated[
        str,
        typer.Option(
            metavar="TIME", help="The time since the run began, or a date in imported history."
        ),
    ],
    as_json: Json = False,
) -> None:
    """Print where the tickets are at one moment.

    \b
    flatout state log.json --at 7d
    flatout state history.json --at 2025-03-31T09:00
    """
    opened = flatout.open_log(log)
    now = _state(opened, at)
    if now.t_us > opened.header.horizon_us:
        end = Duration(opened.header.horizon_us)
        typer.echo(f"The log ends at {end}, so this is its last state.", err=True)
    if as_json:
        print_json(asdict(now))
        return
    calendar, when = Calendar.of(opened.header), f"At {Duration(now.t_us)}"
    if moment := calendar.moment(now.t_us):
        when = f"At {moment:%H:%M} on {calendar.words(now.t_us)}"
    door = f", {now.at_door:,} of them at the door" * bool(now.at_door)
    print(
        f"{when}, the log has {counted(now.arrived, 'ticket')}: {now.deployed:,} deployed, "
        f"{now.dropped:,} dropped and {now.arrived - now.deployed - now.dropped:,} open{door}.\n"
    )
    rows = [(name, number(s.waiting), number(s.busy)) for name, s in now.stations.items()]
    print_table([("station", "waiting", "busy"), *rows])


def _state(log: flatout.Log, at: str) -> State:
    calendar = Calendar.of(log.header)
    with located("at"):
        if calendar.time_of(at) < 0:
            raise InputError(f"{quoted(at)} is before the log begins, on {calendar.words(0)}")
    return log.state(at)


def check(log: LogPath, as_json: Json = False) -> None:
    """Check that a log obeys the rules of a run. Exits 1 if it does not.

    \b
    flatout check log.json
    """
    opened = flatout.open_log(log)
    faults = check_log(opened)
    if as_json:
        print_json({"ok": not faults, "events": len(opened), "faults": [asdict(f) for f in faults]})
    elif not faults:
        print(f"ok: {len(opened):,} events obey every rule")
    else:
        print(*(f"{fault.rule}: {fault}" for fault in faults), sep="\n")
    raise typer.Exit(1 if faults else 0)


def diff(left: LogPath, right: LogPath, as_json: Json = False) -> None:
    """Show the first event at which two logs part. Exits 1 if they do.

    \b
    flatout diff before.json after.json
    """
    logs = flatout.open_log(left), flatout.open_log(right)
    found = first_difference(*logs)
    if as_json:
        hashes = [log.hash for log in logs]
        print_json({"same": not found, "hashes": hashes, "difference": found and asdict(found)})
    elif found is None:
        print(f"The same run: {len(logs[0]):,} events, run hash {logs[0].hash}")
    else:
        print(f"The logs part after {found.event:,} events.")
        sides = [(" ", "both", found.before), ("<", left, found.left), (">", right, found.right)]
        for mark, title, events in sides:
            lines = [_described(event) for event in events] or ["(no events)"]
            print(f"\n{title}:", *(f"{mark} {line}" for line in lines), sep="\n")
        if found.headers:
            print("\nTheir headers differ in:")
        for path, values in list(found.headers.items())[:20]:
            print(
                f"  {json.dumps(path)[1:-1]}:", " against ".join(json.dumps(v)[:80] for v in values)
            )
    raise typer.Exit(1 if found else 0)


def _described(event: Event) -> str:
    """With every key that it has, since any of them may be the one that differs."""
    keys = dict.fromkeys(["station", "server", "kind", *event])
    shown = (key for key in keys if key in event and key not in ("t_us", "type", "id"))
    details = (key if event[key] is True else f"{key} {event[key]}" for key in shown)
    return "  ".join(
        [str(Duration(event["t_us"])), event["type"], f"ticket {event['id']}", *details]
    )
