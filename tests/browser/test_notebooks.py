"""The pages that hold a notebook in marimo's editor."""

import inspect
import runpy
from textwrap import dedent

import pytest
from playwright.sync_api import expect

import flatout
from flatout.engines import simpy_factory
from flatout.spec.loading import example_text
from flatout_site.sources import own_notebook
from tests.support.editor import (
    PATIENCE_MS,
    add_cell,
    cell,
    downloaded,
    link_to,
    replays,
    rewrite,
    settles,
    shows,
)
from tests.support.reader import Reader

DAY = 86_400
SMALL = 'import marimo\napp = marimo.App()\n@app.cell\ndef _():\n    "ran " + "here"\n'
OWN_CHART = """\
_rows = log.table("deploys", until=get_time())
mo.vstack([
    mo.md(f"Mine has {len(_rows.rows())} deploys"),
    alt.Chart(_rows, title="My chart").mark_tick().encode(x="time_hours:Q"),
])"""


pytestmark = pytest.mark.usefixtures("patience")


def test_the_app_shows_its_code_and_opens_as_a_notebook_that_can_be_edited(
    open_page, site_url, tmp_path
):
    opened = open_page(site_url + "?t=3d")
    reader = Reader(opened, ready="chart-queues")
    page = reader.page
    page.set_default_timeout(PATIENCE_MS)
    reader.press("Show code")
    expect(page.get_by_role("dialog")).to_contain_text("flatout.run(scenario.model")
    reader.press("Hide code")

    reader.type("Seed", 7)
    page.get_by_role("link", name="Open as a notebook").click()
    page.wait_for_url("**/notebook.html?*")
    replays(page, flatout.run(seed=7))
    settles(page)
    assert reader.seconds == 3 * DAY
    output = cell(page, "anywidget(player)").locator(".output-area").first
    assert output.evaluate("area => area.scrollHeight - area.clientHeight") <= 1
    expect(page.get_by_role("button", name="Markdown", exact=True)).to_be_visible()
    for needs_a_server in ("SQL", "Generate with AI"):
        expect(page.get_by_role("button", name=needs_a_server)).to_be_hidden()
    page.get_by_test_id("notebook-menu-dropdown").click()
    expect(page.get_by_role("menu")).to_contain_text("Restart kernel")
    expect(page.get_by_test_id("notebook-menu-dropdown-Export…")).to_have_css("display", "none")
    page.keyboard.press("Escape")

    add_cell(page, OWN_CHART)
    text = example_text("factory").replace("servers: 1,", "servers: 2,")
    rewrite(page, "FACTORY = ", f'FACTORY = """\\\n{text}"""')
    log = flatout.run(flatout.load("factory", ["review.servers=2"]), seed=7)
    replays(page, log)
    reader.scrub(9 * DAY)
    mine = f"Mine has {log.state('9d').deployed} deploys"
    shows(page, mine)
    cell(page, "My chart").scroll_into_view_if_needed()
    expect(cell(page, "My chart").locator(".marks")).to_be_visible()

    page.get_by_role("button", name="The SimPy engine").click()
    shows(page, inspect.getdoc(simpy_factory).splitlines()[0])
    settles(page)
    rewrite(page, "tables.show", "", run=False)
    page.keyboard.type("flatout.repl", delay=50)
    completions = page.locator(".cm-tooltip-autocomplete")
    expect(completions).to_contain_text("replicate")
    page.keyboard.press("Escape")
    rewrite(page, "flatout.repl", "flatout.load({'horizon': 'soon'})")
    shows(page, "model_from_data(")

    # Straight after typing, before marimo would have saved by itself.
    rewrite(page, "'soon'", "answer = 6 * 7", run=False)
    (tmp_path / "factory.py").write_text(downloaded(page))
    assert 'marimo.App(width="medium")' in (tmp_path / "factory.py").read_text()
    _, names = runpy.run_path(str(tmp_path / "factory.py"))["app"].run()
    assert (names["answer"], dedent(names["FACTORY"])) == (42, text)

    page.reload()
    replays(page, log)
    shows(page, mine)
    assert opened.errors == []
    with page.expect_navigation(url=site_url + "notebook.html"):
        reader.press("Reset")
    expect(page.get_by_role("button", name="Undo reset")).to_be_visible()
    assert "model=" not in page.url
    assert "My chart" not in downloaded(page)
    assert opened.outside_requests == []


def test_a_links_code_is_shown_and_runs_only_once_the_reader_agrees(open_page, site_url):
    opened, asked = open_page(site_url + "favicon.svg"), []
    page = opened.page
    page.set_default_timeout(PATIENCE_MS)
    page.context.on("request", lambda request: asked.append(request.url))
    page.goto(site_url + "notebook.html" + link_to(SMALL + "    # <b>\u202e"))
    expect(page.get_by_test_id("consent")).to_contain_text('"ran " + "here"')
    expect(page.get_by_test_id("consent")).to_contain_text("# <b>\\u{202e}")
    page.reload(wait_until="networkidle")
    assert [url for url in asked if "/assets/" in url or "/pyodide/" in url] == []

    # The Python that saves is slow to start, so an older save is still under way at the press.
    page.route("**/save-worker-*", lambda _: None)
    page.get_by_role("button", name="Run this notebook").click()
    shows(page, "ran here")
    rewrite(page, "ran", '"a draft"', run=False)
    page.keyboard.press("ControlOrMeta+s")
    rewrite(page, "a draft", '"passed " + "on"', run=False)
    page.get_by_role("button", name="Share notebook").click()
    expect(page.get_by_test_id("editor-status")).to_have_text("Saving…")
    page.unroute("**/save-worker-*")
    field = page.get_by_role("textbox", name="Link", exact=True)
    expect(field).to_be_visible()
    # Agreeing to one link's code is not agreeing to another's.
    page.goto(field.input_value())
    expect(page.get_by_test_id("consent")).to_contain_text('"passed " + "on"')
    page.get_by_role("link", name="No, open the site's own").click()
    expect(page.get_by_test_id("editor-status")).to_have_text("Edit any cell.")
    assert "FACTORY" in downloaded(page)
    assert opened.outside_requests == []


@pytest.mark.parametrize(
    ("fragment", "cause"),
    [(link_to(SMALL)[:-9], "cut short"), ("#code=2.AA", "newer Flatout")],
    ids=["cut", "newer"],
)
def test_a_link_whose_code_cannot_be_read_says_why(open_page, site_url, fragment, cause):
    page = open_page(f"{site_url}own-model.html{fragment}").page
    expect(page.get_by_role("alert")).to_contain_text(cause)


def test_your_own_model_is_replayed_replicated_and_changed_as_its_last_cell_invites(
    open_page, site_url
):
    path = own_notebook("own_model.py")
    source, factory = path.read_text(), runpy.run_path(str(path))["app"].run()[1]["factory"]
    opened = open_page(site_url + "own-model.html")
    page = opened.page
    page.set_default_timeout(PATIENCE_MS)
    replays(page, factory(42))
    shows(page, flatout.replicate(factory, runs=20).headline)
    assert "def factory" in downloaded(page)
    expect(page.get_by_test_id("editor-status")).to_have_text("Edit any cell.")

    line = "minutes = rng.expovariate(1 / 30)\n"
    hurry = "                if len(reviewing.queue) > 10:\n                    minutes *= 0.7\n"
    code = source[source.index("    def factory") : source.index("    return (factory,)")]
    code = dedent(code.replace(line, line + hurry))
    names = dict(factory.__globals__)
    exec(code, names)
    rewrite(page, "def factory", code)
    assert names["factory"](42).hash != factory(42).hash
    replays(page, names["factory"](42))
    page.get_by_role("button", name="Compare: one more").click()
    shows(page, "One more reviewer helps most")
    assert opened.errors == opened.outside_requests == []
