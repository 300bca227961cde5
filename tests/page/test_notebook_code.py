"""The code that the editor opens, and the code that it hands on, give the run that was meant."""

import base64
import runpy
import zlib
from pathlib import Path
from textwrap import dedent

import marimo as mo
import pytest

import flatout
from flatout.scenario import Scenario
from flatout.spec.loading import example_text
from flatout_site.front_end import read_notebook
from flatout_site.sources import own_notebook
from flatout_view.editor.keeping import kept
from flatout_view.editor.opening import opening
from flatout_view.editor.source import Source, cell_text
from tests.support.notebook import Notebook

SITE = own_notebook("factory.py").read_text()
FACTORY = example_text("factory")
END = '\n\nif __name__ == "__main__":'
PACKED = (Path(__file__).parents[1] / "fixtures/code-link-1.txt").read_text().strip()
RELEASED = zlib.decompress(base64.urlsafe_b64decode(PACKED.partition("1.")[2] + "==")).decode()


def with_cells(code, *bodies):
    return code.replace(END, "".join(f"\n\n{cell_text(body)}\n" for body in bodies) + END)


def model_in(code):
    return dedent(Source(code).assigned("FACTORY").value)


def run_of(query):
    scenario = Scenario.from_link(query)
    return flatout.run(scenario.model, seed=scenario.run_seed)


def handed_on(code, notebook):
    return kept(code, {"player": notebook.player, "FACTORY": model_in(code)})


@pytest.fixture
def names_of(tmp_path):
    def run(code):
        (tmp_path / "mine.py").write_text(code)
        return runpy.run_path(str(tmp_path / "mine.py"))["app"].run()[1]

    return run


def test_the_models_cell_shows_the_links_scenario_and_an_edit_of_it_drops_nothing():
    query = "example=flaky-ci&seed=7&review.servers=3&review.servers@3d=1&v=1"
    found = opening(SITE, SITE, query)
    text = model_in(found["linked"])
    assert (text, found["is_a_choice"]) == (Scenario.from_link(query).text, False)
    notebook = Notebook(query, text=text)
    notebook.player.load(notebook.scenario.with_settings({"code.servers": 9, "horizon": "5d"}))
    # The edit changes the horizon again, and knows nothing of the nine agents.
    notebook.player.start_from(text.replace("horizon: 14d", "horizon: 6d"))
    assert notebook.player.shown.run.hash == run_of(f"{query}&code.servers=9&horizon=6d").hash


def test_a_link_to_the_default_model_is_made_to_name_it():
    assert opening(SITE, SITE, "review.servers=2&v=1")["example"] == "factory"
    assert opening(SITE, SITE, "example=flaky-ci")["example"] == ""


@pytest.mark.parametrize(
    ("old", "new"), [("servers: 3,", "servers: 8,"), ("seed=scenario.run_seed)", "seed=8)")]
)
def test_saved_edits_that_change_the_run_are_a_choice_and_are_never_lost(old, new):
    mine = with_cells(SITE.replace(old, new), "answer = 42")
    found = opening(mine, SITE, "review.servers=2&v=1")
    assert (found["is_a_choice"], found["own"]) == (True, mine)
    lines = found["linked"].splitlines()
    assert [line.strip()[0] for line in lines if new in line] == ["#"]
    assert "    answer = 42" in lines
    assert not opening(found["linked"], SITE, "review.servers=2&v=1")["is_a_choice"]
    assert not opening(mine, SITE, "")["is_a_choice"]


def test_a_model_that_came_with_an_earlier_link_gives_way_without_a_question():
    first = opening(with_cells(SITE, "answer = 42"), SITE, "example=flaky-ci")
    second = opening(first["linked"], SITE, "v=1", first["model"])
    assert not first["is_a_choice"]
    assert not second["is_a_choice"]
    assert model_in(second["linked"]) == FACTORY


def test_a_links_model_stays_text_in_the_cell():
    text = FACTORY + '# é """ + str(1 / 0) + """" \\N \\\n'
    found = opening(SITE, SITE, Scenario(edited=text, settings={"horizon": "3d"}).query)
    assert model_in(found["linked"]) == text.replace("14d", "3d")


@pytest.mark.parametrize(
    ("code", "query"), [("def (", "v=1"), (SITE, "model=cut"), (SITE, "x.y=1")]
)
def test_damaged_code_or_a_damaged_link_is_left_for_the_notebook_to_explain(code, query):
    assert opening(code, SITE, query)["linked"] == code


@pytest.mark.slow
def test_a_download_runs_the_scenario_that_was_on_screen(names_of):
    query = "example=flaky-ci&seed=7&run=2&review.servers=3&review.servers@3d=1"
    found = handed_on(SITE, Notebook(query))
    assert found["lost"] == []
    assert model_in(found["code"]) == Scenario.from_link(query).text
    assert names_of(found["code"])["log"].hash == run_of(query).hash


def test_a_link_wins_over_the_notebooks_own_seed_and_a_cell_can_change_that():
    from flatout_view.player.player import Player

    own = {"seed": 7, "settings": {"review.servers": 2}}
    assert Player("v=1").start_from(FACTORY, **own) == Scenario()
    player = Player("t=3d")
    player.start_from(FACTORY, **own)
    player.run_with(lambda each: flatout.run(each.model, seed=each.run_seed))
    assert player.shown.run.hash == run_of("seed=7&review.servers=2").hash
    assert player.start_from(FACTORY, seed=8) == Scenario(seed=8)


def test_a_download_keeps_what_was_typed_but_not_run():
    typed = SITE.replace("servers: 3,", "servers: 8,")
    player = Notebook("review.servers=2").player
    code = kept(typed, {"player": player, "FACTORY": FACTORY})["code"]
    expected = flatout.load("factory", ["code.servers=8", "review.servers=2"])
    assert Scenario(edited=model_in(code)).model == expected


def test_a_setting_that_a_cell_works_out_is_not_written_into_the_model():
    code = with_cells(SITE, "set_scenario(scenario.with_settings({'code.servers': 2 * 3}))")
    found = handed_on(code, Notebook("code.servers=6"))["code"]
    assert model_in(found) == FACTORY
    assert 'start_from(FACTORY, settings={"code.servers": "6"})' in found


@pytest.mark.parametrize(
    ("control", "shown"),
    [
        ("mo.ui.slider(1, 8, value=3, label='é')", 5),
        ("mo.ui.slider(1, 8, 1, 3)", 5),
        ("mo.ui.slider(steps=[1, 10, 100],)", 2),
        ("mo.ui.range_slider(0, 9)", [2, 4]),
        ("mo.ui.number(0, **{'step': 1})", 7),
        ("mo.ui.switch()", True),
        ("mo.ui.text('a')", 'say "b"\\'),
        ("mo.ui.dropdown({'one': 1, 'two': 2})", ["two"]),
        ("mo.ui.multiselect({'one': 1, 'two': 2})", ["two"]),
        ("mo.ui.radio({'one': 1, 'two': 2}, 'one')", "two"),
        ("mo.ui.date()", "2026-03-02"),
        ("mo.ui.datetime()", "2026-03-02T09:30:00"),
        ("mo.ui.date_range()", ("2026-03-02", "2026-03-09")),
        ("mo.ui.array([mo.ui.switch(), mo.ui.slider(1, 8)])", {"1": 4}),
        ("mo.ui.dictionary({'a': mo.ui.slider(1, 8)})", {"a": 4}),
        ("mo.md('{a}').batch(a=mo.ui.slider(1, 8))", {"a": 4}),
    ],
)
def test_a_controls_value_is_written_into_its_call(control, shown):
    live = eval(control)
    before = live.value
    live._update(shown)
    found = kept(cell_text(f"mine = {control}"), {"mine": live, "mo": mo})
    source = Source(found["code"])
    assert found["lost"] == []
    assert eval(source.text_of(source.assigned("mine"))).value == live.value != before


def test_a_control_that_no_one_call_makes_is_named():
    made = "[mo.ui.slider(1, 8) for _ in range(2)]"
    live = eval(made)
    live[1]._update(4)
    code = cell_text(f"mine = {made}")
    assert kept(code, {"mine": live}) == {"code": code, "lost": ["mine[1]"]}


@pytest.mark.slow
def test_a_notebook_of_an_earlier_release_runs_with_all_that_its_reader_wrote(names_of):
    mine = RELEASED.replace("seed=scenario.run_seed)", "seed=7)")
    mine = mine.replace("    import flatout\n", "    import math\n    import flatout\n")
    mine = mine.replace("page.Questions(player))", "page.Questions(player))  # my note")
    mine = with_cells(mine, "source = math.floor(log.metrics()['deployed'])")
    code = opening(mine, SITE, "")["own"]
    names, expected = names_of(code), run_of("review.servers=2&seed=7")
    assert (names["log"].hash, names["source"]) == (expected.hash, expected.metrics()["deployed"])
    assert "# mo.ui.anywidget(page.Questions(player))  # my note" in code
    assert opening(code, SITE, "")["own"] == code


def test_a_build_publishes_a_download_of_an_earlier_release_as_todays_notebook(tmp_path):
    (tmp_path / "mine.py").write_text(RELEASED)
    code = read_notebook(tmp_path / "mine.py").to_py()
    assert "player.run_with(" in code
    assert model_in(code) == FACTORY.replace("servers: 1,", "servers: 2,")


def test_an_earlier_releases_link_becomes_todays_notebook_with_its_model():
    code = opening(RELEASED, SITE, "")["own"]
    assert code == SITE.replace("servers: 1,", "servers: 2,")
