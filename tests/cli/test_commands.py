"""The commands that run models and read logs, through the entry point."""

import hashlib
import json
import subprocess
import sys
from pathlib import Path

import pytest

import flatout
from flatout.spec.loading import example_text
from tests.log.samples import data_of


def test_run_prints_the_hash_the_count_and_the_metrics_and_stats_repeats_them(cli):
    options = "--warmup 2d --json"
    result = cli(f"run --seed 7 --set review.servers=2 --set horizon=7d -o new.json.gz {options}")
    log = flatout.run(flatout.load("factory", ["review.servers=2", "horizon=7d"]), seed=7)
    assert (result.code, result.err) == (0, "")
    assert result.json == {"hash": log.hash, "events": len(log), "metrics": log.metrics("2d")}
    assert cli(f"stats new.json.gz {options}") == result


def test_run_reads_a_model_file_and_leads_with_the_verdict(cli):
    Path("team.yaml").write_text(example_text("factory").replace("review", "approval"))
    result = cli("run team.yaml")
    assert result.out.startswith("The bottleneck is approval")
    assert flatout.run("team.yaml").hash in result.out


def test_the_published_engine_writes_the_published_file(cli):
    assert cli("run --engine published --seed 42 -o old.json").code == 0
    assert hashlib.sha256(Path("old.json").read_bytes()).hexdigest().startswith("3dab9d604a3b4e76")
    assert cli("stats old.json --json").json["metrics"]["deployed"] == 647
    assert cli("state old.json --at 14d --json").json["deployed"] == 647
    assert cli("check old.json").code == 0


def test_state_gives_the_fold_at_one_moment(cli):
    state, result = flatout.run().state("7d"), cli("state log.json --at 7d --json").json
    review = state.stations["review"]
    assert (result["deployed"], list(result["stations"])) == (state.deployed, list(state.stations))
    assert result["stations"]["review"] == {"waiting": review.waiting, "busy": review.busy}
    last_row = cli("state log.json --at 7d").out.splitlines()[-1]
    assert last_row.split() == ["review", str(review.waiting), str(review.busy)]


def test_check_exits_1_and_names_the_rule_when_a_log_breaks_one(cli):
    passed = cli("check log.json --json")
    assert (passed.code, passed.json["ok"], passed.json["faults"]) == (0, True, [])
    data = data_of(flatout.run())
    data["header"]["model"]["stations"][2]["servers"] = 2
    Path("idle.json").write_text(json.dumps(data))
    failed = cli("check idle.json --json")
    assert (failed.code, failed.json["ok"], failed.json["faults"][0]["rule"]) == (1, False, "idle")
    assert cli("check idle.json").out.startswith("idle: events[")


def test_diff_exits_1_and_shows_where_and_why_two_logs_part(cli):
    same = cli("diff log.json log.json --json")
    assert (same.code, same.json["same"], same.json["difference"]) == (0, True, None)
    cli("run --set review.servers=2 -o two.json")
    parted = cli("diff log.json two.json --json")
    assert (parted.code, parted.json["same"]) == (1, False)
    assert parted.json["difference"]["right"][0]["server"] == 1
    text = cli("diff log.json two.json").out
    assert f"part after {parted.json['difference']['event']} events" in text
    assert "model.stations[2].servers: 1 against 2" in text


def test_diff_shows_the_size_when_nothing_else_differs(cli):
    for size in (1, 2):
        sizes = f"--set kinds.agent.size={size} --set kinds.agent.max_size=3"
        cli(f"run agent-team --set horizon=2h {sizes} -o {size}.json")
    text = cli("diff 1.json 2.json").out
    assert "kind agent  size 1.0" in text
    assert "kind agent  size 2.0" in text


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("run factroy", "did you mean factory?"),
        ("run absent.yaml", "cannot read absent.yaml"),
        ("run log.json", "this is a log, not a model"),
        ("absorb log.json", "`flatout fit` makes a model of it"),
        ("run --set review.severs=2 --json", "did you mean servers?"),
        ("run --set horizon=3000d --set arrivals.every=1s", "limit of 20,000,000"),
        ("run --seed -1", "seed: -1"),
        ("run --engine abacus", "unknown engine 'abacus'"),
        ("run --engine published --set wip_limit=3", "cannot run wip_limit"),
        ("run --warmup 14d", "leaves nothing to measure"),
        ("run -o absent/log.json", "cannot write absent/log.json"),
        ("run -o .", "cannot write ."),
        pytest.param(f"run -o {'x' * 300}", "too long", id="long name"),
        ("stats absent.json", "cannot read absent.json"),
        ("check .", "cannot read ."),
        ("diff log.json absent.json", "cannot read absent.json"),
        ("state log.json --at 7", "at: 7 has no unit"),
    ],
)
def test_bad_input_exits_2_with_one_line_on_stderr(cli, command, words):
    result = cli(command)
    assert (result.code, result.out, result.err.count("\n")) == (2, "", 1)
    assert words in result.err


def test_a_log_is_never_written_over_its_model(cli):
    Path("team.yaml").write_text(example_text("factory"))
    assert cli("run team.yaml -o ./team.yaml").code == 2
    assert Path("team.yaml").read_text() == example_text("factory")


def test_the_installed_command_exits_2_without_a_traceback_on_a_wrong_option():
    command = [Path(sys.executable).with_name("flatout"), "run", "--seed", "x"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (result.returncode, result.stdout) == (2, "")
    assert "--seed" in result.stderr
    assert "Traceback" not in result.stderr
