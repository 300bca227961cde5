"""The command that holds every engine to the same runs."""

import json
import shutil
import sys
from collections import Counter
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

from flatout.conformance.agreement import Agreement, Mismatch, compare_paths
from flatout.conformance.ahead import asked_ahead
from flatout.conformance.corpus import RANDOM_MODELS, Case, corpus
from flatout.conformance.paths import EnginePath, LocalPath
from flatout.conformance.published_match import RUNS, Match, match_published
from flatout.engines.kernel import is_present
from flatout.engines.running import (
    NO_KERNEL,
    ON_NODE,
    RUST,
    SIMPY,
    complete_engines,
    node_absence,
    present_engines,
)
from flatout.errors import InputError
from flatout_app.cli.options import Json
from flatout_app.cli.output import number, print_json, print_table, progress_bar

_FEWEST_RUNS = 5
# Node idles until the thread that feeds it gets Python's lock, which by default takes 5 ms.
_SWITCH_SECONDS = 0.0005


def conform(
    models: Annotated[
        int, typer.Option(metavar="N", min=0, max=100_000, help="Random models in the corpus.")
    ] = RANDOM_MODELS,
    runs: Annotated[
        int,
        typer.Option(
            metavar="N",
            min=0,
            help="Runs at each CI failure chance, for the match with published. 0 skips it.",
        ),
    ] = RUNS,
    pyodide: Annotated[bool, typer.Option(help="Run in Pyodide too, if Node is present.")] = True,
    kernels: Annotated[
        list[Path] | None,
        typer.Option(
            "--kernel",
            metavar="FILE",
            help="Another build of the Rust kernel to check: a .wasm or a library. Repeatable.",
        ),
    ] = None,
    as_json: Json = False,
) -> None:
    """Check that every engine gives the same runs, natively and in Pyodide.

    \b
    flatout conform
    flatout conform --models 20 --runs 0 --no-pyodide
    """
    if 0 < runs < _FEWEST_RUNS:
        raise InputError(f"runs: {runs} is too few to compare; give 0, or {_FEWEST_RUNS} or more")
    builds = [_kernel_at(given) for given in kernels or []]
    cases = list(corpus(models))
    with ExitStack() as stack:
        paths, skipped = _paths(stack, cases, builds, with_pyodide=pyodide)
        for note in skipped:
            typer.echo(f"Skipped {note}.", err=True)
        # First, because it waits for no answer from Pyodide, which is already at work.
        with progress_bar("Matching the published engine") as progress:
            matches = match_published(complete_engines(), runs, progress) if runs else []
        with progress_bar("Running the corpus") as progress:
            results = compare_paths(LocalPath(SIMPY), paths, cases, progress)

    groups = Counter(case.group for case in cases)
    passed = all(each.holds for each in matches) and not any(r.first_mismatch for r in results)
    if as_json:
        data = {"passed": passed, "reference": SIMPY, "cases": groups, "skipped": skipped}
        published = [asdict(each) | {"holds": each.holds} for each in matches]
        print_json(data | {"paths": [_path_data(each) for each in results], "published": published})
    else:
        _print_agreement(results, groups)
        _print_matches(matches)
        print("\nPassed." if passed else "\nFailed.")
    if not passed:
        raise typer.Exit(1)


def _kernel_at(given: Path) -> Path:
    if not (given.is_file() and (given.suffix == ".wasm" or is_present(given.resolve()))):
        raise InputError(f"kernel: {given} is not a build of the Rust kernel for this machine")
    return given.resolve()


def _paths(
    stack: ExitStack, cases: list[Case], kernels: list[Path], *, with_pyodide: bool
) -> tuple[list[EnginePath], list[str]]:
    """Every path but the reference, and a note on each that is absent."""
    from flatout_app.pyodide_process import pyodide_paths

    paths: list[EnginePath] = [LocalPath(name) for name in present_engines() if name != SIMPY]
    skipped = [] if is_present() else [f"rust: {NO_KERNEL}"]
    if absence := node_absence():
        skipped.append(f"{' and '.join(ON_NODE)}: {absence}")
    modules = [each for each in kernels if each.suffix == ".wasm"]
    paths += [LocalPath(RUST, each) for each in kernels if each not in modules]
    if with_pyodide and shutil.which("node"):
        remote = stack.enter_context(pyodide_paths(modules, lambda m: typer.echo(m, err=True)))
        paths += asked_ahead(remote, cases, _side_thread(stack))
    elif modules:
        raise InputError("kernel: a .wasm runs only in Pyodide, which needs Node and --pyodide")
    elif with_pyodide:
        skipped.append("Pyodide: Node is not on PATH")
    return paths, skipped


def _side_thread(stack: ExitStack) -> Executor:
    stack.callback(sys.setswitchinterval, sys.getswitchinterval())
    sys.setswitchinterval(_SWITCH_SECONDS)
    thread = ThreadPoolExecutor(1)
    stack.callback(thread.shutdown, wait=False, cancel_futures=True)
    return thread


def _path_data(result: Agreement) -> dict[str, Any]:
    data: dict[str, Any] = {
        "path": result.path,
        "agreed": result.agreed,
        "refused": result.refused,
        "first_mismatch": None,
    }
    if found := result.first_mismatch:
        data["first_mismatch"] = vars(found.case) | {
            "model": found.case.model.to_data(),
            "reason": found.reason,
            "difference": found.difference and asdict(found.difference),
        }
    return data


def _print_agreement(results: list[Agreement], groups: Counter[str]) -> None:
    rows = [
        ["same hash and summary", *groups],
        [f"{SIMPY} (reference)", *map(str, groups.values())],
    ]
    for result in results:
        agreed, refused = result.agreed, result.refused
        rows.append([result.path, *(f"{agreed[name]}/{n}" for name, n in groups.items())])
        if refused:
            rows.append(["  refused, beyond the core", *(str(refused[name]) for name in groups)])
    print_table(rows)
    for result in results:
        if result.first_mismatch:
            _print_mismatch(result.path, result.first_mismatch)


def _print_mismatch(path: str, found: Mismatch) -> None:
    print(f"\n{path} first differs on {found.case.name}, seed {found.case.seed}: {found.reason}.")
    if difference := found.difference:
        print(f"The first differing event is number {difference.event + 1:,}:")
        for name, events in ((SIMPY, difference.left), (path, difference.right)):
            print(f"  {name}: {json.dumps(events[0]) if events else 'the log has ended'}")
    print(f"The model: {json.dumps(found.case.model.to_data())}")


def _print_matches(matches: list[Match]) -> None:
    if not matches:
        return
    rows = [["against published", "CI failures", "metric", "mean", "published", "margin", ""]]
    for each in matches:
        if each.metric == "deploys_per_day" or not each.holds:
            figures = map(number, (each.mean, each.published, each.margin))
            verdict = "" if each.holds else "differs"
            rows.append([each.engine, f"{each.failure_chance:.0%}", each.metric, *figures, verdict])
    print()
    print_table(rows)
    print(
        f"{sum(each.holds for each in matches)} of {len(matches)} means are within their margins."
    )
