"""Results on stdout, progress on stderr."""

import json
import sys
import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

from flatout import Log
from flatout.engines.running import NO_KERNEL, SIMPY, Progress, choose_engine
from flatout.errors import harmless
from flatout.experiments.levers.overrides import warned
from flatout.log.claims import Claim, worded
from flatout.log.course import course_of
from flatout.log.metric_table import describe, key_figures
from flatout.log.metrics import Metrics, parse_warmup, shown_metrics
from flatout.log.verdict import headline

if TYPE_CHECKING:
    from flatout.experiments.answers import Answer

MORE = "--all lists every metric."
_QUIET_SECONDS = 0.5


def engine_with_notice(name: str | None) -> str:
    chosen = choose_engine(name)
    if name is None and chosen == SIMPY:
        notice = f"Running on SimPy, slower but with the same results: {NO_KERNEL}."
        print(notice, "For many runs of a simple model, try --engine ts.", file=sys.stderr)
    return chosen


def print_json(data: object) -> None:
    print(json.dumps(data, indent=2, allow_nan=False))


def number(value: float | None) -> str:
    if value is None:
        return "-"
    return f"{value:,}" if isinstance(value, int) else f"{value:z,.2f}"


def print_table(rows: Sequence[Sequence[str]], words: Collection[int] = ()) -> None:
    """Plain columns, so that grep can read it. The first and `words` keep to the left."""
    rows = [[harmless(cell) for cell in row] for row in rows]
    widths = [max(len(row[column]) for row in rows) for column in range(len(rows[0]))]
    for row in rows:
        cells = (
            cell.ljust(widths[at]) if at == 0 or at in words else cell.rjust(widths[at])
            for at, cell in enumerate(row)
        )
        print("  ".join(cells).rstrip())


def print_verdict(verdict: str, warnings: Sequence[Claim] = ()) -> None:
    print(harmless(worded([Claim(verdict), *warnings])), end="\n\n")


def print_answer(answer: "Answer", *, as_json: bool, warnings: Sequence[Claim] = ()) -> None:
    if as_json:
        print_json(warned(answer.to_data(), warnings))
        return
    print_verdict(worded(answer.opening()), warnings)
    for table in answer.tables():
        if table.is_part:
            print(f"{table.name}.")
        print_table([table.heads, *table.rows], table.words)
        print()
    setup = answer.setup
    runs = f"Up to {setup.runs:,} runs of each on {setup.engine}, on the seeds from {setup.seed}."
    below = dict.fromkeys([*(claim.text for claim in answer.details()), *answer.notes()])
    print(*map(harmless, below), runs, sep="\n")


def print_stats(
    log: Log, warmup: str, *, as_json: bool, in_full: bool = False, warnings: Sequence[Claim] = ()
) -> None:
    metrics = log.metrics(warmup)
    if as_json:
        print_json(warned({"hash": log.hash, "events": len(log), "metrics": metrics}, warnings))
        return
    warmup_us = parse_warmup(warmup, log.header.horizon_us, log.header.start)
    print_verdict(headline(metrics, log.header, course=course_of(log, warmup_us)), warnings)
    shown = metrics if in_full else shown_metrics(metrics, log.header)
    print_metrics(shown, log.header.horizon_us - warmup_us, in_full=in_full)
    if in_full or not log.header.history:  # only a run can be made again
        print_hash(log)


def print_hash(log: Log) -> None:
    print(f"{len(log):,} events, run hash {log.hash}")


def print_metrics(metrics: Metrics, span_us: int, *, in_full: bool) -> None:
    if in_full:
        rows = [(name, number(value), describe(name).label) for name, value in metrics.items()]
        print_table(rows, {2})
    else:
        figures = key_figures(metrics).items()
        print_table(
            [(m.column_over(span_us), m.text(metrics[m.name], unit)) for m, unit in figures]
        )
    print("", *[MORE] * (not in_full), sep="\n")


@contextmanager
def progress_bar(label: str) -> Iterator[Progress]:
    """A bar, with the time left, that appears only on a terminal once the work proves slow."""
    started = time.monotonic()
    with ExitStack() as stack:
        bar = None

        def report(done: float) -> None:
            nonlocal bar
            if bar is None and sys.stderr.isatty() and time.monotonic() > started + _QUIET_SECONDS:
                from rich.console import Console
                from rich.progress import Progress as Bar

                bar = stack.enter_context(Bar(console=Console(stderr=True), transient=True))
                bar.add_task(label, total=1)
            if bar is not None:
                bar.update(bar.task_ids[0], completed=done)

        yield report
