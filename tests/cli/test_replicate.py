import contextlib
import os
import signal
import subprocess
import sys

import pytest

SHORT = "replicate --set horizon=2d"


def test_the_json_has_the_fixed_shape(cli):
    data = cli("replicate --json").json
    assert (data["runs"], data["warmup"]) == (200, "0s")
    assert data["seconds"] > 0
    assert data["metrics"].keys() == cli("run --json").json["metrics"].keys()
    deploys = data["metrics"]["deploys_per_day"]
    assert deploys.keys() == {"mean", "sd", "ci95", "nulls"}
    assert deploys["ci95"][0] < deploys["mean"] < deploys["ci95"][1]


def test_run_and_replicate_tell_of_the_settled_state(cli):
    stable = "--set review.servers=2 --set code.servers=6 --set horizon=6h"
    data = cli(f"replicate {stable} --json").json
    assert data["settled"].keys() == data["metrics"].keys()
    settled, early = (data[key]["lead_time_p85_hours"]["mean"] for key in ("settled", "metrics"))
    assert settled > 1.2 * early
    for command in ("run", "replicate"):
        out = cli(f"{command} {stable}").out
        assert f"85% of tickets ship within {settled:.1f} h" in out
        assert "More agents ship no more" in out
        assert out.index("Nine runs in ten") < out.index("Mean")


@pytest.mark.slow
def test_any_workers_and_either_engine_give_the_same_result(cli):
    results = [
        cli(f"{SHORT} --runs 50 --warmup 6h --engine {engine} --workers {workers} --json").json
        for engine in ("rust", "simpy")
        for workers in (1, 3)
    ]
    assert all(each["metrics"] == results[0]["metrics"] for each in results)


def test_workers_do_not_change_how_many_runs_a_precision_takes(cli):
    one, three = (cli(f"replicate --precision 0.2% --workers {n} --json").json for n in (1, 3))
    assert one["runs"] == three["runs"] > 1000
    assert one["metrics"] == three["metrics"]


def test_the_text_says_what_overload_means_and_when_a_precision_is_missed(cli):
    done = cli("replicate --runs 40 --precision 0.01%")
    assert "so the backlog grows by" in done.out
    assert "not reached" in done.err


@pytest.mark.parametrize(
    "options",
    [
        "--runs 0",
        "--runs 1000001",
        "--workers 0",
        "--precision fine",
        "--precision 0",
        "--precision nan",
        "--precision 1e-9",
        "--precision 1e-300",
        "--precision 1% --metric deploys",
        "--precision 1% --set review.servers=0 --metric lead_time_mean_hours",
        "--warmup 3d",
        "--engine fast",
        f"--seed {2**53 - 1}",
    ],
)
def test_bad_options_exit_2_with_a_message(cli, options):
    done = cli(f"{SHORT} {options}")
    assert (done.code, done.out) == (2, "")
    assert done.err


ANNOUNCING_MAIN = """
from flatout.experiments.runs.replicator import Replicator
from flatout_app.cli import main

add = Replicator.add

def announce(self, outcome):
    Replicator.add = add
    print("working", flush=True)

Replicator.add = announce
main()
"""


@pytest.mark.slow
@pytest.mark.parametrize("workers", ["1", "2"])
@pytest.mark.parametrize("engine", ["rust", "simpy"])
def test_ctrl_c_stops_hours_of_work_without_a_traceback_or_an_orphan(engine, workers):
    options = [
        "--runs",
        "1000000",
        "--set",
        "horizon=200d",
        "--engine",
        engine,
        "--workers",
        workers,
    ]
    command = [sys.executable, "-c", ANNOUNCING_MAIN, "replicate", *options]
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
        # A background job inherits an ignored Ctrl+C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # noqa: PLW1509
    ) as process:
        try:
            assert process.stdout.readline() == b"working\n"
            os.killpg(process.pid, signal.SIGINT)  # as a terminal does
            # An orphan would hold the pipes open.
            out, err = process.communicate(timeout=30)
        finally:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
    assert (process.returncode, out, err.strip()) == (130, b"", b"")


@pytest.mark.parametrize("model", ["release-train", "shared-engineers", "factory"])
def test_stats_says_of_a_short_run_what_run_said(cli, model):
    ran = cli(f"run {model} --set horizon=3d -o short.json")
    assert (ran.code, cli("stats short.json").out) == (0, ran.out)


@pytest.mark.parametrize(
    ("settings", "is_said"),
    [("", False), ("--set code.priority=-9", True)],
)
def test_a_station_that_nothing_can_interrupt_is_named(cli, settings, is_said):
    headline = cli(f"replicate agent-team --set horizon=2d --runs 1 {settings} --json").json[
        "headline"
    ]
    assert ("Nothing interrupts code" in headline) == is_said
