import gzip
import json
from pathlib import Path

import pytest

from flatout.history.importing import GH_PR_LIST, GH_RUN_LIST
from tests.history.exports import BOARD, VIDIGI, at


@pytest.fixture
def board(cli):
    Path("board.csv").write_text(BOARD + "B-1,,2025-01-09,,,2025-01-08,\n", encoding="utf-8")


def test_import_prints_what_stats_does_and_what_it_understood(cli, board):
    printed = cli("import board.csv -o history.json.gz --json").json
    assert cli("stats history.json.gz --json").json.items() <= printed.items()
    assert (printed["format"], printed["counts"]["open"]) == ("stages", 2)
    assert printed["notes"][0]["rows"] == [6]
    assert cli("check history.json.gz").code == 0


def test_the_text_shows_the_mapping_and_each_skipped_row(cli, board):
    text = cli("import board.csv --column stages=Backlog --column stages=Review --column kind=").out
    assert "Stations: Backlog, Review\n" in text
    assert "1 row skipped: it finishes before it starts (board.csv: 6)" in text


def test_a_question_names_the_flag_that_answers_it(cli):
    Path("a.csv").write_text("id,created,resolved\n1,01/02/2025,03/02/2025\n")
    asked = cli("import a.csv -o a.json")
    assert (asked.code, "--date-order" in asked.err, Path("a.json").exists()) == (2, True, False)
    assert cli("import a.csv --date-order dmy --json").json["metrics"]["lead_time_p50_hours"] == 48


def test_missing_fields_print_the_command(cli):
    Path("prs.json").write_text(json.dumps([{"number": 1, "createdAt": at(1)}]))
    assert f"\n  {GH_PR_LIST}\n" in cli("import prs.json").err


def test_runs_without_ends_claim_no_durations(cli):
    Path("runs.json").write_text(json.dumps([{"conclusion": "success", "createdAt": at(1)}]))
    printed = cli("import runs.json --json").json
    assert (printed["metrics"]["lead_time_p50_hours"], printed["ci"]["successes"]) == (None, 1)


def test_the_log_never_replaces_the_export(cli, board):
    assert cli("import board.csv -o ./board.csv").code == 2
    assert Path("board.csv").read_bytes().startswith(b"ID,")


def test_state_takes_a_date_in_the_zone_of_the_log(cli, board):
    cli("import board.csv --zone +02:00 -o h.json")
    assert (
        cli("state h.json --at 2025-01-14 --json").json == cli("state h.json --at 8d --json").json
    )
    assert cli("state h.json --at 2025-01-13T23:59 --json").json["deployed"] == 0
    assert cli("state h.json --at 2025-01-13T22:00Z --json").json["deployed"] == 1
    assert "before the log begins" in cli("state h.json --at 2024-01-01").err


def test_state_takes_no_date_where_times_had_none(cli):
    Path("v.csv").write_text(VIDIGI)
    cli("import v.csv --time-unit hours -o v.json")
    assert "no dates" in cli("state v.json --at 2025-01-01").err


def test_the_manual_gives_the_same_gh_commands():
    manual = (Path(__file__).parents[2] / "docs" / "import.md").read_text(encoding="utf-8")
    assert GH_PR_LIST in manual
    assert GH_RUN_LIST in manual


def test_stats_give_no_times_for_runs_that_have_none(cli):
    runs = [{"createdAt": at(hour), "conclusion": "success"} for hour in (1, 2)]
    Path("runs.json").write_text(json.dumps(runs))
    cli("import runs.json -o log.json")
    metrics = cli("stats log.json --json").json["metrics"]
    assert (metrics["deployed"], metrics["lead_time_p50_hours"]) == (2, None)
    assert cli("stats log.json").out.startswith("This history has no durations")


def test_the_summary_opens_with_what_the_history_holds(cli):
    Path("board.csv").write_text(
        "ID,Created,Closed\nA,2025-01-06T09:00,2025-01-06T13:00\nB,2025-01-07T09:00,\n"
    )
    assert cli("import board.csv -o history.json").out.splitlines()[0] == (
        "The history has 2 tickets from 2025-01-06 to 2025-01-07: 1 done, 1 open and 0 dropped. "
        "Of those done, 85% took at most 4.0 h."
    )
    assert cli("state history.json --at 2025-01-06T10:00").out.startswith(
        "At 10:00 on 6 January 2025, the log has 1 ticket: 0 deployed, 0 dropped and 1 open."
    )


@pytest.mark.parametrize("command", ["forecast", "stats", "fit", "absorb", "report -o r.html"])
@pytest.mark.parametrize("name", ["Jira.CSV", "board.csv.gz"])
def test_an_export_in_place_of_a_log_or_a_model_is_sent_to_the_import(cli, command, name):
    content = BOARD.encode()
    Path(name).write_bytes(gzip.compress(content) if name.endswith(".gz") else content)
    done = cli(f"{command} {name}")
    said = f"flatout: {name}: this is an export; make a log of it with `flatout import` first"
    assert (done.code, done.err.strip()) == (2, said)
