import base64
import hashlib
import html
import json
import re
import shlex
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from flatout import InputError, load, run
from flatout.experiments.advise.advice import advise
from flatout.experiments.advise.sensitivity_search import sensitivity
from flatout.experiments.compare.study import compare
from flatout.experiments.sweep.sweeper import sweep
from flatout.experiments.theory.theory import theory
from flatout.spec.loading import parse_model
from flatout_app.cli import app
from flatout_view.report import report_html

MODEL = load("factory", {"horizon": "4d", "question": "Is </title><script> safe?"})
HOW = {"runs": 3, "seed": 7, "warmup": "6h"}


@pytest.fixture(scope="module")
def results():
    return [
        compare(MODEL, ["review.servers=2,code.servers=4"], tolerance=0.05, **HOW),
        sweep(MODEL, ["code.time.mean=15m..1h:3"], metric="wip_mean", **HOW),
        advise(MODEL, **HOW),
        advise(MODEL, "85% within 1d", **HOW),
        sensitivity(MODEL, "85% within 1d", **HOW),
    ]


@pytest.fixture(scope="module")
def page(results):
    return report_html(results, "?ask=compare&v=1")


def contents(name, page):
    return re.findall(f"<{name}>(.*?)</{name}>", page, re.DOTALL)


def test_the_policy_allows_the_style_sheet_and_nothing_else(page):
    (styles,) = contents("style", page)
    digest = base64.b64encode(hashlib.sha256(styles.encode()).digest()).decode()
    assert f"default-src 'none'; style-src 'sha256-{digest}';" in page
    assert not re.search(r"<script|<link|<button| src=| style=|url\(|@import", page)
    assert html.unescape(contents("h1", page)[0]) == MODEL.question


def test_its_model_and_commands_give_the_same_answers_again(results, page, tmp_path, monkeypatch):
    text, commands = map(html.unescape, contents("pre", page))
    assert parse_model(text) == MODEL
    monkeypatch.chdir(tmp_path)
    (tmp_path / "model.yaml").write_text(text, encoding="utf-8")
    for command, result in zip(commands.splitlines(), results, strict=True):
        again = CliRunner().invoke(app, [*shlex.split(command)[1:], "--workers", "1", "--json"])
        assert json.loads(json.dumps(result.to_data())).items() <= json.loads(again.stdout).items()


def test_hashes_are_those_of_the_first_seed(results, page):
    hashes = dict(zip(contents("dt", page), contents("dd", page), strict=True))
    option, best = results[0].options[0], results[3].best
    models = {"Baseline": MODEL, option.option: option.trial.model, best.label: best.trial.model}
    for name, model in models.items():
        assert hashes[f"{name}, seed 7"] == run(model, seed=7).hash
    fresh = results[3].confirmation.trial.seed
    assert f"seeds 7 to 9; confirmed on {fresh} to {fresh + 5}," in page


@pytest.mark.parametrize(
    ("link", "is_anchor"),
    [
        ("https://example.org/?ask=advise&v=1", True),
        ('?ask="><b>', True),
        ("javascript:alert(1)", False),
        ("//example.org", False),
        ("file:///index.html?ask=advise", False),
    ],
)
def test_only_a_web_address_or_a_query_becomes_an_anchor(link, is_anchor):
    page = report_html([theory()], link)
    assert html.escape(link) in page
    assert re.findall('href="(.*?)"', page) == [html.escape(link)] * is_anchor


def test_a_report_of_nothing_is_refused():
    with pytest.raises(InputError, match="at least one result"):
        report_html([], "")


def test_it_needs_no_notebook_or_chart_library():
    code = (
        "import sys; sys.modules.update(dict.fromkeys(['marimo', 'anywidget', 'altair']));"
        "from flatout.experiments.theory.theory import theory;"
        "from flatout_view.report import report_html;"
        "print(report_html([theory()], '')[:15])"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "<!doctype html>\n"
