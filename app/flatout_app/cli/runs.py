"""The commands that run a model as it is: once, many times, or for a film."""

import math
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

import flatout
from flatout.engines.running import PUBLISHED
from flatout.engines.runtime import DEFAULT_SEED
from flatout.experiments.levers.overrides import warned
from flatout.experiments.registry import STUDIES
from flatout.experiments.runs.intervals import Estimate
from flatout.experiments.runs.replicator import runs_needed
from flatout.experiments.runs.study import beside_one_run
from flatout.files import is_same_file, write_atomically
from flatout.log.claims import Claim
from flatout.log.metric_table import THROUGHPUT, key_figures
from flatout.log.metrics import Metrics, parse_warmup, shown_metrics
from flatout.spec.examples import DEFAULT
from flatout_app.cli.invocation import Invocation
from flatout_app.cli.options import (
    All,
    Engine,
    Json,
    ModelName,
    Runs,
    Scheduler,
    Seed,
    Settings,
    Warmup,
    Workers,
)
from flatout_app.cli.output import (
    MORE,
    number,
    print_hash,
    print_json,
    print_metrics,
    print_stats,
    print_table,
    print_verdict,
    progress_bar,
)
from flatout_app.extras import require


def run(
    model: ModelName = DEFAULT,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="LOG", help="Save the log; .gz compresses it."),
    ] = None,
    seed: Seed = DEFAULT_SEED,
    settings: Settings = None,
    engine: Engine = None,
    warmup: Warmup = "0",
    in_full: All = False,
    as_json: Json = False,
) -> None:
    """Run a model once, and print its metrics.

    \b
    flatout run
    flatout run team.yaml --seed 7 --set review.servers=2 -o log.json
    """
    call = Invocation(model, settings, seed, engine, warmup)
    parse_warmup(warmup, call.model.horizon, call.model.start)
    if output and is_same_file(output, model):
        raise flatout.InputError(f"{output} is the model itself; give the log another name")
    with progress_bar("Running") as progress:
        log = flatout.run(call.model, seed=seed, engine=call.chosen_engine, progress=progress)
    if output:
        flatout.save_log(log, output)
    said = call.warnings if as_json else call.remarks
    print_run(log, warmup, as_json=as_json, in_full=in_full, said=said, unforked=call.unforked)


def print_run(
    log: flatout.Log,
    warmup: str,
    *,
    as_json: bool,
    in_full: bool,
    said: Sequence[Claim] = (),
    unforked: flatout.Model | None = None,
) -> None:
    """One run cannot tell whether its line keeps up, so a model's is judged beside others."""
    header, others = log.header, None
    if header.model and not (as_json or header.until_us or header.engine == PUBLISHED):
        with suppress(flatout.InputError):  # too large to run again
            others = beside_one_run(header.model, header.seed or 0, warmup, unforked)
    if others is None:
        print_stats(log, warmup, as_json=as_json, in_full=in_full, warnings=said)
        return
    print_verdict(others.headline, said)
    if in_full:
        print_metrics(log.metrics(warmup), log.header.horizon_us - others.warmup_us, in_full=True)
    else:
        _print_figures(others.shown, shown_metrics(log.metrics(warmup), log.header))
    print_hash(log)


def replicate(
    model: ModelName = DEFAULT,
    runs: Runs = None,
    precision: Annotated[
        str | None,
        typer.Option(
            metavar="SHARE",
            help="Run until the interval is within this share of the mean, such as 1% or 0.01. "
            "--runs is then the most.",
        ),
    ] = None,
    metric: Annotated[
        str, typer.Option(metavar="NAME", help="The metric that --precision is about.")
    ] = THROUGHPUT,
    seed: Seed = DEFAULT_SEED,
    settings: Settings = None,
    engine: Engine = None,
    warmup: Warmup = "0",
    workers: Workers = None,
    scheduler: Scheduler = None,
    in_full: All = False,
    as_json: Json = False,
) -> None:
    """Run a model many times, and print its metrics' means and how much they vary.

    \b
    flatout replicate --set review.servers=2 --runs 1000
    flatout replicate office-hours --precision 1% --metric lead_time_p85_hours
    """
    call = Invocation(model, settings, seed, engine, warmup, workers, scheduler)
    study = STUDIES["replicate"]
    request = study.request({"runs": runs, "precision": precision, "metric": metric})
    started = time.perf_counter()
    found = call.answer(study, request)
    data = found.to_data()
    seconds, share = time.perf_counter() - started, request["precision"]
    if share and (needed := runs_needed(found, metric, share)) > found.runs:
        typer.echo(f"The precision was not reached: it takes about {needed:,} runs.", err=True)
    if as_json:
        print_json(warned({"seconds": seconds} | data, call.warnings))
    else:
        print_verdict(found.headline, call.remarks)
        if in_full:
            _print_every_metric(found)
        else:
            _print_figures(found.shown)
        print(f"{found.runs:,} run{'s' * (found.runs > 1)} on {found.engine} in {seconds:.2f} s.")


def _print_figures(shown: flatout.Replications, own: Metrics | None = None) -> None:
    """`own` are the metrics of one run, to stand beside them."""
    rows = [["", "Nine runs in ten", "Mean", *["This run"] * bool(own)]]
    for metric, means in key_figures(shown.means).items():
        among = [*means, *(shown.spread(metric.name) or ()), own.get(metric.name) if own else None]
        rows.append(
            [
                metric.column_over(shown.header.horizon_us - shown.warmup_us),
                metric.span(shown.spread(metric.name), among),
                metric.text(shown.metrics[metric.name].mean, among),
                *([metric.text(own.get(metric.name), among)] if own else []),
            ]
        )
    print_table(rows)
    start = " This run starts empty." * bool(own and shown.settling)
    print(f"\nFrom {shown.basis}.{start} {MORE}")


def _print_every_metric(found: flatout.Replications) -> None:
    heads = ["metric", "mean", "sd", "mean's 95% from", "to", "null runs"]
    rows = [[name, *_cells(estimate)] for name, estimate in found.metrics.items()]
    if settled := found.settled:
        heads.append("once settled")
        rows = [[*row, number(settled[row[0]].mean)] for row in rows]
    print_table([heads, *rows])
    print()


def _cells(estimate: Estimate) -> list[str]:
    values = [estimate.mean, estimate.sd, *(estimate.ci95 or (None, None))]
    # Enough decimals to show two digits of the interval's width.
    decimals = min(max(2, 1 - math.floor(math.log10(estimate.half_width or 1))), 6)
    cells = ("-" if value is None else f"{value:z,.{decimals}f}" for value in values)
    return [*cells, number(estimate.nulls) if estimate.nulls else ""]


def render(
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="The .webp file to write.")
    ],
    model: ModelName = DEFAULT,
    seed: Seed = DEFAULT_SEED,
    settings: Settings = None,
    as_json: Json = False,
) -> None:
    """Have salabim run a model's first six hours, and draw them as an animated WebP.

    \b
    flatout render -o factory.webp
    flatout render team.yaml --seed 7 -o team.webp
    """
    require("render", "flatout render")
    if output.suffix.lower() != ".webp":
        raise flatout.InputError(f"{output} would hold a WebP; give a name that ends in .webp")
    from flatout_view.explain import film

    made = film.render(flatout.load(model, settings or ()), seed)
    write_atomically(output, [made.webp])
    if as_json:
        print_json({"frames": film.FRAMES, "events": len(made.log), "hash": made.log.hash})
    else:
        print(
            f"{output}: {film.FRAMES} frames of {len(made.log):,} events, run hash {made.log.hash}"
        )
