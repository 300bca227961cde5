import asyncio
import csv
import io
import json
import re
import subprocess
import sys
from functools import partial
from pathlib import Path
from urllib.parse import parse_qs, parse_qsl, urlencode, urlsplit

import pytest

import flatout
from flatout.experiments.compare.options import read_options
from flatout.experiments.levers.inputs import inputs_of
from flatout.experiments.registry import LINK_KEYS
from flatout.spec.durations import HOUR
from flatout.spec.traffic import final_era
from flatout_view.bridge import runner
from flatout_view.questions import asking
from flatout_view.questions.suggestions import EXAMPLES_OPTIONS
from flatout_view.questions.wording import own_options
from flatout_view.report import answer_html
from tests.support.calls import call, start
from tests.support.notebook import Notebook

SHORT = "horizon=2d"


class Page:
    def __init__(self, query=""):
        page = Notebook(parse_qs(f"{SHORT}&{query}", keep_blank_values=True))
        self.player, self.view = page.player, page.questions
        if self.view.linked:
            self.ask(self.view.linked)

    def ask(self, query):
        self.act("ask", query=query)

    def act(self, name, **details):
        reply = call(self.view, name, **details)
        assert reply.problem == ""
        return reply

    def change(self, query):
        call(self.player, "edit", query=f"{SHORT}&{query}")

    def download(self, suffix):
        reply = self.act("download", suffix=suffix, page="https://example.org/flatout/")
        return reply.content.decode()

    @property
    def data(self):
        return json.loads(self.download("json"))

    async def awaited_data(self):
        """A press straight after a change gets the answer to that change."""
        replies = start(self.view, "download", suffix="json", page="")
        async with asyncio.timeout(60):
            while not replies:
                await asyncio.sleep(0.005)
        return json.loads(replies[0].content)


def model(*settings):
    return flatout.load("factory", [SHORT, *settings])


def as_json(result):
    return json.loads(json.dumps(result.to_data()))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("query", "library"),
    [
        ("ask=advise", lambda m: flatout.advise(m, seed=7)),
        ("ask=advise&target=50+a+day", lambda m: flatout.advise(m, "50 a day", seed=7)),
        (
            "ask=compare&option=review.servers=2&option=code.servers=6&tolerance=10%25",
            lambda m: flatout.compare(
                m, ["review.servers=2", "code.servers=6"], tolerance=0.1, seed=7
            ),
        ),
        ("ask=sweep", lambda m: flatout.sweep(m, seed=7)),
        ("ask=sensitivity", lambda m: flatout.sensitivity(m, seed=7)),
    ],
)
@pytest.mark.usefixtures("runs_made_once")
def test_a_links_question_gets_the_librarys_answer(query, library):
    page, expected = Page(f"seed=7&{query}"), library(model())
    assert page.data == as_json(expected)
    assert len(list(csv.DictReader(io.StringIO(page.download("csv"))))) == len(expected.rows())


def test_theory_stands_beside_the_replications():
    simulation = as_json(flatout.replicate(model()))
    assert Page("ask=theory").data == as_json(flatout.theory(model())) | {"simulation": simulation}


@pytest.mark.slow
def test_nothing_of_a_section_is_imported_until_it_is_opened():
    code = """
import sys
import flatout
from flatout.scenario import Scenario
from flatout_view.questions.widget import Questions
def loaded():
    names = ("questions.asking", "experiments.theory.theory", "experiments.sweep.sweep", "report")
    return [n for n in names if {f"flatout_view.{n}", f"flatout.{n}"} & set(sys.modules)]
view = Questions("", print)
view.show(Scenario(), flatout.run())
print(loaded(), "flatout.experiments.runs.trials" in sys.modules)
view.actions.do_ask("ask=theory")
print(loaded())
"""
    printed = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert printed == "[] False\n['questions.asking', 'experiments.theory.theory', 'report']\n"


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("ask=advice", "did you mean advise?"),
        ("ask=advise&target=soon", "target: 'soon' is not valid"),
        ("ask=compare&option=review.severs=2", "did you mean servers?"),
        ("ask=compare&option=", "there are 0 options"),
        ("ask=compare&tolerance=lots", "tolerance: 'lots' is not valid"),
        ("ask=sweep&over=ci.rework.chance=0..7", "ci.rework.chance=7"),
        ("ask=sweep&over=ci.rework.chanse=0..1", "did you mean chance?"),
        ("ask=sweep&metric=joy", "unknown metric 'joy'"),
    ],
)
def test_a_bad_question_is_named_and_can_be_mended(query, cause):
    page = Page(query)
    assert cause in page.view.status["problem"]
    assert page.view.answer == ""
    assert cause in call(page.view, "download", suffix="csv", page="").problem
    page.ask("ask=theory")
    assert page.view.answer
    assert page.view.status["problem"] == ""


def test_an_answer_and_its_pair_follow_the_scenario():
    page = Page("ask=compare&option=review.servers=2")
    page.act("pair", option=0)
    pair = page.view
    page.change("code.servers=5")
    assert page.data == as_json(flatout.compare(model("code.servers=5"), ["review.servers=2"]))
    assert pair.baseline == page.player.scene
    assert pair.option == Page("code.servers=5&review.servers=2").player.scene
    page.ask("")
    assert pair.baseline == b""


def test_a_loaded_point_is_told_of_while_it_is_on_screen():
    page = Page("ask=sweep&over=review.servers=1,2,3")
    first = page.player.shown.log.hash
    for servers in "23":
        page.act("load", settings={"review.servers": servers})
    assert page.player.shown.log.hash == flatout.run(model("review.servers=3")).hash
    assert page.data == as_json(flatout.sweep(model(), ["review.servers=1,2,3"]))
    page.change("review.servers=2")
    assert "2 reviewers" in page.view.loaded
    page.change("")
    assert (page.player.shown.log.hash, page.view.loaded) == (first, "")

    page.act("load", settings={"review.servers": "2"})
    page.change("code.servers=1")
    assert page.view.loaded == ""
    assert page.data == as_json(flatout.sweep(model("code.servers=1"), ["review.servers=1,2,3"]))


def test_another_metric_redraws_the_same_runs():
    over = ["code.servers=1,2", "review.servers=1,2"]
    query = f"ask=sweep&over={over[0]}&over={over[1]}"
    page = Page(query)
    page.ask(f"{query}&metric=unfinished")
    expected = flatout.sweep(model(), over, metric="unfinished")
    assert page.view.answer == answer_html(expected, interactive=True)


def test_the_reports_link_gives_the_same_answer():
    page = Page("seed=3&ask=compare")
    report = page.download("html").replace("&amp;", "&")
    link = "https://example.org/flatout/?" + report.split("https://example.org/flatout/?")[1]
    query = urlsplit(link.split('"')[0].split("<")[0]).query
    assert ("option", "one more reviewer: review.servers=2") in parse_qsl(query)
    assert Page(query).data == page.data


def test_a_saved_log_has_no_answers_until_it_is_closed():
    page = Page("ask=theory")
    answer = page.view.answer
    page.player.open_log("saved.json", flatout.run(model()))
    assert "saved log" in page.view.status["problem"]
    assert page.view.answer == ""
    page.player.close_log()
    assert page.view.answer == answer


def test_a_sweep_is_drawn_coarsely_first_and_stale_work_is_abandoned(monkeypatch):
    monkeypatch.setattr(runner, "_SLICE_SECONDS", 0.001)
    monkeypatch.setattr(asking, "_HEAD_START_SECONDS", 0)
    drawn = []
    monkeypatch.setattr(asking, "answer_html", lambda sweep, **_: drawn.append(sweep) or "drawn")
    over = ["code.servers=1..6", "review.servers=1..6"]

    async def read():
        page = Page()
        page.ask(f"ask=sweep&over={over[0]}&over={over[1]}")
        while not drawn:
            await asyncio.sleep(0.001)
        assert len(drawn[0].points) == 9
        assert 0 < page.view.status["progress"] < 1
        page.act("load", settings={"horizon": "3d"})
        assert "horizon: 3 days" in page.view.loaded
        page.change("seed=9")
        return await page.awaited_data()

    assert asyncio.run(read()) == as_json(flatout.sweep(model(), over, seed=9))
    assert [sweep.setup.seed for sweep in drawn if sweep.is_complete] == [9]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("query", "library"),
    [
        ("ask=advise", flatout.advise),
        ("ask=sensitivity", flatout.sensitivity),
        ("ask=sweep", flatout.sweep),
        ("ask=compare&option=wip_limit=9", partial(flatout.compare, options=["wip_limit=9"])),
    ],
)
@pytest.mark.usefixtures("runs_made_once")
def test_a_link_carries_the_runs_and_the_warm_up(query, library):
    page = Page(f"{query}&runs=3&warmup=6h")
    assert page.data == as_json(library(model(), runs=3, warmup="6h"))
    assert "runs=3&amp;warmup=6h" in page.download("html")
    page.ask(f"{query}&runs=2")
    assert (page.data["runs"], page.data["warmup"]) == (2, "0s")
    page.ask(f"{query}&runs=many")
    assert page.view.status["problem"].startswith("runs: 'many' is not valid")


def test_a_suggestion_keeps_its_words_true_when_the_scenario_changes():
    taken = ["one more reviewer: review.servers=2", "20% less time at ci: ci.time.mean=8m"]
    page = Page(urlencode([("ask", "compare"), *(("option", t) for t in [*taken, "wip_limit=9"])]))
    page.change("review.servers=3")
    more = "one more reviewer: review.servers=4"
    assert parse_qs(page.view.form["query"])["option"] == [more, taken[1], "wip_limit=9"]
    page.change("example=skip-review")
    assert parse_qs(page.view.form["query"])["option"] == [more, "wip_limit=9"]
    assert page.view.status["problem"] == ""


@pytest.mark.parametrize("name", EXAMPLES_OPTIONS)
def test_compare_starts_with_the_options_of_an_examples_own_question(name):
    page = Page(f"example={name}&ask=compare&runs=2")
    assert [each["name"] for each in page.data["options"]] == list(EXAMPLES_OPTIONS[name])


def test_the_address_knows_every_key_of_the_registry():
    source = (Path(asking.__file__).parents[1] / "bridge/address.ts").read_text()
    listed = re.search(r"TAB_KEYS = \[(.*?)\]", source, re.DOTALL)[1]
    assert set(re.findall(r"\w+", listed)) == set(LINK_KEYS)


@pytest.mark.usefixtures("runs_made_once")
def test_the_report_of_advice_says_how_sure_it_is_and_that_its_inputs_are_made_up():
    page = Page("ask=advise&runs=4")
    report = page.download("html")
    assert answer_html(flatout.sensitivity(model(), runs=4)) in report
    assert "inputs are illustrative" in report
    assert page.view.time_left == ""


def test_holding_is_offered_only_where_the_model_changes_by_itself():
    def keys(page):
        return [field["key"] for field in page.view.form["fields"]]

    question = "ask=compare&option=review.servers=3&runs=3"
    assert "hold" not in keys(Page(question))
    page = Page(f"review.servers@1d=1&{question}")
    assert "hold" in keys(page)
    assert page.data["options"][0]["settings"]["review.servers@1d"] == "3"
    page.ask(f"{question}&hold=no")
    assert page.data["options"][0]["settings"] == {"review.servers": "3"}


def test_a_sliders_setting_that_the_model_overrides_is_told_of_and_can_be_held():
    page = Page("example=agent-flood&horizon=9d&code.servers=1&ask=theory&runs=2")
    assert "The setting of agents ends at 7d" in page.view.answer
    assert "{&quot;code.servers@7d&quot;: &quot;1&quot;}" in page.view.answer
    assert page.data["warnings"][0].endswith("also set code.servers@7d=1.")
    page.act("load", settings={"code.servers@7d": "1"})
    assert "ends at" not in page.view.answer


def in_sight(page):
    return re.sub(r'data-settings="[^"]*"', "", page.view.answer)


def test_options_and_axes_are_shown_in_words():
    page = Page("ask=compare&runs=2&option=Hire:+review.servers=2&option=ci.rework.chance@1d=0.1")
    assert list(page.view.form["fields"][0]["words"].values()) == [
        ["Hire", "2 reviewers"],
        ["setting the rework chance at ci to 10% from day 1"],
    ]
    assert page.data["options"][1]["name"] == "ci.rework.chance@1d=0.1"
    assert not re.search(r"rework\.chance|review\.servers", in_sight(page))
    page.ask("ask=sweep&runs=2&over=ci.rework.chance=10%25+to+50%25:3&over=review.servers=1,2")
    assert page.data["axes"][0]["values"] == ["0.1", "0.3", "0.5"]
    assert not re.search(r"rework\.chance|review\.servers|is 0\.3\b", in_sight(page))
    assert "the ci rework chance is 30%" in in_sight(page)


def test_arrivals_are_swept_as_a_rate_which_is_held_through_a_change():
    over = "arrivals.rate=12+to+48:3"
    page = Page("example=agent-flood&arrivals.every.mean@1d=1h&ask=sweep&runs=2&over=" + over)
    offered = page.view.form["fields"][0]["choices"][0]
    assert offered == {"value": "arrivals.rate=16 to 96 a day", "label": "rate of arrivals"}
    assert page.data["axes"][0]["values"] == ["12 a day", "30 a day", "48 a day"]
    assert page.data["points"][2]["settings"] == {
        "arrivals.rate": "48 a day",
        "arrivals.every.mean@1d": "30m",
    }
    assert "as the rate of arrivals goes from 12 a day to 48 a day" in page.data["verdict"]
    assert "rate of arrivals, a day" in in_sight(page)


@pytest.mark.parametrize("name", ["factory", "agent-team", "shared-engineers", "skip-review"])
def test_an_option_of_ones_own_takes_a_value_as_the_page_words_it(name):
    model = flatout.load(name)
    for own in own_options(model):
        (option,) = read_options(model, [own["value"].replace("<value>", own["now"])], hold=False)
        assert own["now"].split()[0] in option.words
        assert "=" not in option.words
        pairs = zip(inputs_of(model), inputs_of(option.model), strict=True)
        assert all(new.value == pytest.approx(old.value, rel=0.05) for old, new in pairs)


def test_a_rate_is_held_through_a_change_of_its_gap():
    model = flatout.load("factory", ["arrivals.every.mean@7d=5m"])
    (option,) = read_options(model, ["arrivals.rate=24 a day"], hold=True)
    assert final_era(option.model).arrivals.every.mean_us == HOUR


def test_compares_options_do_not_stop_a_sweep():
    page = Page("ask=sweep&runs=2&over=review.servers=1,2&option=wip_limit=9")
    assert page.data == as_json(flatout.sweep(model(), ["review.servers=1,2"], runs=2))
    assert "option=wip_limit" in page.view.form["query"]
