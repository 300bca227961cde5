"""Runs the benchmarks that are named, or all of them, and exits 1 if a target is missed."""

import importlib
import os
import platform
import sys

from benchmarks.measuring import Result

NAMES = (
    "engine",
    "replicate",
    "page_runs",
    "rivals",
    "load",
    "rerun",
    "dataflow",
    "scrub",
    "answers",
    "studies",
    "importing",
    "import_memory",
    "recovery",
    "forecasting",
    "splitting",
    "api",
)


def main(names: list[str]) -> int:
    if unknown := [name for name in names if name not in NAMES]:
        print(f"unknown benchmark {unknown[0]}; choose from {', '.join(NAMES)}", file=sys.stderr)
        return 2
    print(f"Python {platform.python_version()}, {os.cpu_count()} cores, {platform.machine()}")
    missed = 0
    for name in names or NAMES:
        print(f"\n{name}")
        for result in importlib.import_module(f"benchmarks.{name}").measure():
            print(f"  {result}", flush=True)
            missed += isinstance(result, Result) and not result.is_met  # the rest are remarks
    return 1 if missed else 0


sys.exit(main(sys.argv[1:]))
