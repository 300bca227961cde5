"""The commands that run a model as it is: once, many times, or for a film."""

import math
import time
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

import flatout
from flatout.engines.runtime import DEFAULT_SEED
from flatout.experiments.levers.overrides import warned
from flatout.experiments.registry import STUDIES
from flatout.experiments.runs.intervals import NO_FORECAST, Estimate
from flatout.experiments.runs.replicator import runs_needed
from flatout.files import is_same_file, write_atomically
from flatout.log.metric_table import THROUGHPUT, Metric, key_figures
from flatout.log.metrics import parse_warmup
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
    print_json,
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
    print_stats(log, warmup, as_json=as_json, in_full=in_full, warnings=call.warnings)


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
        print_verdict(found.headline, call.warnings)
        _print_replications(found, in_full)
        print(f"{found.runs:,} run{'s' * (found.runs > 1)} on {found.engine} in {seconds:.2f} s.")


def _print_replications(found: flatout.Replications, in_full: bool) -> None:
    from flatout.experiments.answers import OF_THE_MEAN, interval

    def summary(metric: Metric, among: list[float | None]) -> list[str]:
        estimate = found.metrics[metric.name]
        low, high = np.nanquantile(found.values[metric.name], [0.05, 0.95])
        ends = (estimate.ci95, estimate.ci95 and (low, high))
        label = metric.column_over(found.model.horizon - found.warmup_us)
        return [
            label,
            metric.text(estimate.mean, among),
            *(interval(metric, e, among) for e in ends),
        ]

    if in_full:
        rows = [[name, *_cells(estimate)] for name, estimate in found.metrics.items()]
        print_table([["metric", "mean", "sd", "mean's 95% from", "to", "null runs"], *rows])
    else:
        rows = [summary(*figure) for figure in key_figures(found.means).items()]
        print_table([["", "Mean", OF_THE_MEAN, "Nine runs in ten"], *rows])
    print("", NO_FORECAST, found.steady_state, *[MORE] * (not in_full), sep="\n")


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
