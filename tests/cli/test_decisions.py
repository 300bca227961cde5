import csv
import json
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import pytest

import flatout
from flatout.scenario import read_link, read_question


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "study"),
    [
        (
            "compare --option review.servers=2",
            lambda **a: flatout.compare(options=["review.servers=2"], **a),
        ),
        (
            "sweep --over code.servers=2..4",
            lambda **a: flatout.sweep(over=["code.servers=2..4"], **a),
        ),
        (
            "sweep --over code.servers=2,3 --over review.servers=1,2",
            lambda **a: flatout.sweep(over=["code.servers=2,3", "review.servers=1,2"], **a),
        ),
        ("advise", flatout.advise),
        ("advise --target 50/day", lambda **a: flatout.advise(target="50/day", **a)),
        ("sensitivity", flatout.sensitivity),
    ],
)
@pytest.mark.usefixtures("runs_made_once")
def test_a_command_gives_the_librarys_answer(cli, command, study):
    found = study(model=flatout.load("factory", ["horizon=4d"]), runs=5, seed=3)
    command += " --set horizon=4d --runs 5 --seed 3"
    assert cli(f"{command} --json -o rows.csv").json == json.loads(json.dumps(found.to_data()))
    rows = list(csv.DictReader(Path("rows.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert [list(row) for row in rows] == [list(row) for row in found.rows()]
    assert cli(f"{command} -o answer.html").out.startswith(found.verdict)
    assert "<svg" in Path("answer.html").read_text()


@pytest.mark.parametrize(
    ("source", "settings"),
    [
        ("office-hours", ["horizon=7d"]),
        ("factory", ["review.servers=2", "review.servers=3"]),
        ("factory", ["code.time.mean=1h", "code.time=1m", "code.time.mean=2h"]),
        ("team.json", []),
        ("team.json", ["horizon=2d"]),
    ],
)
def test_a_reports_link_holds_its_model_and_question(cli, source, settings):
    Path("team.json").write_text(json.dumps(flatout.load("flaky-ci").to_data()))
    sets = "".join(f" --set {each}" for each in settings)
    done = cli(
        f"report {source}{sets} --seed 7 --runs 3 --option code.servers=5 --tolerance 5% "
        "--page https://example.org/team/ --json"
    )
    assert done.json["link"].startswith("https://example.org/team/?")
    pairs = parse_qsl(urlsplit(done.json["link"]).query)
    scenario, question = read_link(pairs).scenario, read_question(pairs)
    assert (scenario.model, scenario.seed) == (flatout.load(source, settings), 7)
    assert (question.ask, question.texts("option")) == ("compare", ["code.servers=5"])
    assert question.texts("runs") == ["3"]
    assert Path("report.html").is_file()


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("compare", "give 1 to 6"),
        ("compare --option horizon=1d --tolerance little", "tolerance"),
        ("advise -o advice.pdf", "must end in .csv or .json or .html"),
        ("sweep -o nowhere/curve.csv", "there is no folder nowhere"),
        ("report --page javascript:1", "--page"),
    ],
)
def test_bad_input_exits_2_before_any_work(cli, command, message):
    done = cli(command)
    assert (done.code, done.out) == (2, "")
    assert message in done.err


@pytest.mark.parametrize(
    "command",
    [
        "run",
        "replicate --runs 2",
        "theory --runs 2",
        "advise --runs 2",
        "forecast --by 1d --runs 19",
    ],
)
def test_a_setting_that_the_model_overrides_is_told_of_in_words_and_in_json(cli, command):
    command += " agent-flood --set horizon=8d --set code.servers=3"
    (warning,) = (data := cli(f"{command} --json").json)["warnings"]
    assert warning == (
        "The setting of code.servers ends at 7d, when the model's own change overrides it. "
        "For the whole run, also set code.servers@7d=3."
    )
    assert data.get("verdict", warning).endswith(warning)
    assert warning in cli(command).out.partition("\n")[0]


@pytest.mark.parametrize("mend", ["code.servers@7d=3", "horizon=7d"])
def test_a_setting_that_lasts_for_the_whole_run_has_no_warning(cli, mend):
    assert "warnings" not in cli(f"run agent-flood --set code.servers=3 --set {mend} --json").json


def test_a_report_tells_of_overridden_settings_and_of_what_a_named_option_is(cli):
    settings = "--set code.servers=3 --set arrivals.every=1h"
    long = "review.servers=2,ci.rework.chance=10%,code.time.mean=30m"
    cli(f"report agent-flood {settings} --runs 2 --option {long}")
    page = Path("report.html").read_text()
    assert "The settings of code.servers and arrivals.every end at 7d" in page
    assert "Option 1: 2 reviewers; ci sends back 10%; code takes 30 min." in page


def test_an_option_holds_through_the_models_own_changes(cli):
    command = "compare agent-flood --option arrivals.every.mean=75m --runs 4 --json"
    kept, ended = (cli(f"{command} {flag}").json for flag in ("", "--no-hold"))
    assert cli(f"{command} --hold").json == kept
    before = kept["baseline"]["metrics"]["lead_time_p85_hours"]["mean"]
    assert kept["options"][0]["difference"]["lead_time_p85_hours"]["mean"] < -0.9 * before
    assert ended["options"][0]["settings"] == {"arrivals.every.mean": "75m"}
    assert kept["verdict"].startswith("With 19 tickets a day, ")
    assert "dropped" not in kept["verdict"]


def test_a_reports_link_and_command_keep_no_hold(cli):
    done = cli("report agent-flood --option code.servers=3 --no-hold --runs 2 --json")
    assert "hold=no" in done.json["link"]
    assert "--no-hold" in Path("report.html").read_text()


def test_a_ceilings_details_follow_its_table_and_are_said_once(cli):
    over, target = "code.servers=1..4", "40/day"
    model = flatout.load("factory", ["horizon=4d", "review.cost.per_busy_hour=90"])
    found = flatout.sweep(model, over=[over], target=target, runs=5)
    settings = "--set horizon=4d --set review.cost.per_busy_hour=90"
    out = cli(f"sweep --over {over} --target {target} --runs 5 {settings}").out
    opening, _, rest = out.partition("\n\n")
    assert found.verdict.startswith(opening)
    assert opening != found.verdict
    assert [rest.count(claim.text) for claim in found.details()] == [1] * len(found.details())
